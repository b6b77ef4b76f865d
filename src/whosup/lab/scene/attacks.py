"""What an action does when nobody plays it: attacks, by the stats hit, deals and target."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import inf

from whosup.engine.board import Env
from whosup.engine.state import Choice
from whosup.errors import Refused
from whosup.formula.chances import Budget, TooMuchWork, Weights, distribution, mixture, summed
from whosup.formula.link import Formula
from whosup.formula.ranges import range_within
from whosup.formula.tree import Number
from whosup.lab.scene.lineup import Entrant, Lineup
from whosup.rules.rule import Rule
from whosup.text import listed


class DiceBudget(Budget):
    """For dice that are drawn from a table of all their outcomes."""

    def spend(self, steps: float, what: str, bits: float = 0, floats: float = inf) -> None:
        try:
            super().spend(steps, what, bits)
        except TooMuchWork:
            raise TooMuchWork(f"{what} gives too many outcomes to play; use fewer or smaller dice") from None


@dataclass(frozen=True)
class Attack:
    hit: Formula | None
    """None always hits."""
    deals: Formula | None
    """None does no harm."""
    target: str

    @cached_property
    def reads(self) -> frozenset[str]:
        return frozenset().union(*(formula.reads for formula in (self.hit, self.deals) if formula))

    def damage(self, own: Env, target: Env) -> Weights[int]:
        """With a miss as 0, in rising order."""
        env = own | {f"target.{name}": value for name, value in target.items()}

        def rolled(formula: Formula | None, otherwise: int) -> Weights[int]:
            try:
                return distribution(formula.tree, env, DiceBudget()) if formula else {otherwise: 1}
            except TooMuchWork:
                raise
            except Refused as error:
                raise formula.fault(error, env) if formula else error from None

        hits = summed((bool(value), ways) for value, ways in rolled(self.hit, 1).items())
        dealt = summed((max(0, value), ways) for value, ways in rolled(self.deals, 0).items())
        return dict(sorted(mixture((ways, dealt if hit else {0: 1}) for hit, ways in hits.items()).items()))


def attack_of(rule: Rule, entrant: Entrant, choice: Choice) -> Attack:
    stats = entrant.stats | choice.stats
    if stats.get("hp") is None:
        raise Refused(f"{entrant.name} needs hp= to fight")
    hit, deals = (
        rule.attack_formula(name, str(stats[name])) if stats.get(name) else None for name in ("hit", "deals")
    )
    if hit and (range_within(hit.tree) or (isinstance(hit.tree, Number) and hit.tree.number not in (0, 1))):
        raise Refused(f'{entrant.name} has hit={stats["hit"]}; write it like hit=50% or hit="d20 >= 11"')
    if deals and (found := range_within(deals.tree)):
        raise Refused(f"{entrant.name} has deals={stats['deals']}, but {found}; {found.advice}")
    return Attack(hit, deals, str(stats.get("target") or "random"))


def with_named_attacks(lineup: Lineup) -> Lineup:
    """Let those who would hurt nobody use their first named attack that has both `hit` and `deals`."""

    def armed(entrant: Entrant) -> Entrant:
        named = [own for own in entrant.members[0].learned if own.stats.get("hit") and own.stats.get("deals")]
        is_armed = any((entrant.stats | choice.stats).get("deals") for choice in entrant.choices)
        return entrant if is_armed or not named else replace(entrant, actions=(named[0],), follow_ups=())

    return replace(lineup, entrants=tuple(map(armed, lineup.entrants)))


def missing_defences(lineup: Lineup, by_side: bool = True) -> list[str]:
    """Warn of targets who lack a stat that attacks on them read, such as an AC. It counts as 0.

    Without `by_side`, everyone is everyone else's foe, as in a duel.
    """
    rule, attackers = lineup.rule, dict[str, set[str]]()
    teams = [(entrant.side if by_side else entrant.name, entrant) for entrant in lineup.entrants]
    for team, entrant in teams:
        for choice in entrant.choices:
            for name in attack_of(rule, entrant, choice).reads:
                if name.startswith("target."):
                    attackers.setdefault(name.removeprefix("target."), set()).add(team)
    warnings = []
    for name, hostile in sorted(attackers.items()):
        stat = rule.stats[name]
        if stat.kind != "number" or stat.default is not None or stat.otherwise:
            continue
        targets = (who for team, entrant in teams if hostile - {team} for who in entrant.members)
        if lacking := [who.name for who in targets if who.given.get(name) is None]:
            warnings.append(
                f"No {name} is given for {listed(lacking)}, so attacks on them count it as 0 and may "
                f"hit every time. Set their {name} to get true figures."
            )
    return warnings


def surprise_damage(rule: Rule, own: Env, dealt: int) -> int:
    """What a blow does to someone unaware."""
    return max(0, rule.surprise_attack(own | {"damage": dealt})) if rule.surprise_attack and dealt else dealt
