"""Who fights, and the dice that they roll. The tables and the referee both ask here."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate

from whosup.engine.board import Env
from whosup.engine.state import Choice
from whosup.errors import Refused
from whosup.formula.chances import Budget, Weights, distribution, summed
from whosup.formula.link import Vocabulary
from whosup.formula.tree import BIGGEST
from whosup.lab.odds.clocks import outcomes_of
from whosup.lab.odds.outcomes import Outcomes, combine
from whosup.lab.scene.attacks import Attack, DiceBudget, attack_of
from whosup.lab.scene.lineup import Lineup

TURNS_EACH, TURNS_PER_HP, HP_COUNTED = 500, 20, 2500
"""The default cap on a fight: so many turns for each combatant, and for each of their HP, up to a total."""


@dataclass(frozen=True)
class Tactic:
    aim: str
    reserve: int | None
    """The HP that they will not bid. None is half of what they start with."""

    def floor(self, start_hp: int) -> int:
        return (start_hp + 1) // 2 if self.reserve is None else self.reserve


@lru_cache(maxsize=64)
def _totals(dice: str) -> Weights[int]:
    rolled = distribution(Vocabulary().link(dice), {}, DiceBudget())
    return summed((max(1, min(BIGGEST, total)), ways) for total, ways in rolled.items())


class Fighter:
    def __init__(self, falls: Outcomes) -> None:
        self.falls, self.entrant, self.name = falls, falls.entrant, falls.entrant.name
        self.pattern: tuple[Choice, ...] = falls.declared[:1] or self.entrant.actions
        self.strikes: list[list[tuple[Choice, Attack]]] = [
            [(choice, attack_of(falls.rule, self.entrant, choice)) for choice in self.entrant.strikes(step)]
            for step in range(len(self.pattern))
        ]
        """For each step of the pattern, the attacks that it makes."""
        self.attacks = [attack for strikes in self.strikes for _, attack in strikes]
        stats = self.entrant.stats
        aim, _, careful = str(stats.get("tactic") or "never").partition("-")
        reserve = stats.get("reserve")
        self.tactic = Tactic(
            aim, max(1, int(reserve)) if careful and reserve is not None else None if careful else 1
        )

    def healths(self) -> list[tuple[tuple[int, int], int]]:
        """Each HP and most HP that they can start with, and its weight."""
        stats, dice = self.entrant.stats, self.entrant.members[0].rolled_from.get("hp")
        hp, most = int(stats["hp"] or 0), int(stats["max_hp"] or 0)
        if dice is None:
            return [((hp, most), 1)]
        totals = _totals(dice)
        if most > max(totals):
            return sorted(((total, most), ways) for total, ways in totals.items())
        # Damage from before the start is taken off every roll.
        return sorted(((max(1, total - most + hp), total), ways) for total, ways in totals.items())

    @property
    def likeness(self) -> Hashable:
        """Equal for fighters who can share their tables."""
        entrant = self.entrant
        stats = {name: value for name, value in entrant.stats.items() if name not in ("hp", "max_hp")}
        sheet = repr((stats, entrant.actions, entrant.follow_ups))
        return sheet, tuple(self.healths()), entrant.surprised, entrant.opportunist

    def rolls(
        self, env: Env, each: str, by_side: bool = False, reads: Collection[str] | None = None
    ) -> list[tuple[dict[str, int], int]]:
        """Each joint fall of the rolls of one life and owner; only of those in `reads`, if given."""
        self.falls.budget = DiceBudget()
        wanted = (
            roll for roll in self.falls.rule.rolls.values() if (roll.each, roll.by_side) == (each, by_side)
        )
        dice = {
            r.name: dict(sorted(self.falls.roll(r, env).items()))
            for r in wanted
            if reads is None or r.name in reads
        }
        return list(combine(dice, self.falls.budget))


class Cast:
    """A lineup as individuals: the members of a mob share dice and a lot, and each has a turn."""

    def __init__(self, lineup: Lineup, cap: int | None = None) -> None:
        self.lineup, self.rule = lineup, lineup.rule
        apart = [replace(e, name=m.name, members=(m,), mob=False) for e in lineup.entrants for m in e.members]
        self.sides = sorted(
            dict.fromkeys(entrant.side for entrant in apart), key=lambda side: side != "party"
        )
        if len(self.sides) < 2:
            raise Refused("a fight needs two sides; give someone side=party")
        self.fighters = [Fighter(outcomes_of(self.rule, entrant, Budget())) for entrant in apart]
        if not any(attack.deals for fighter in self.fighters for attack in fighter.attacks):
            raise Refused("nobody can hurt anyone; give them attacks, such as hit=50% deals=1d6")
        hp = sum(fighter.healths()[-1][0][0] for fighter in self.fighters)
        self.cap = TURNS_EACH * len(apart) + TURNS_PER_HP * min(hp, HP_COUNTED) if cap is None else cap
        firsts = accumulate((len(entrant.members) for entrant in lineup.entrants), initial=0)
        self.leads = [lead for e, lead in zip(lineup.entrants, firsts, strict=False) for _ in e.members]
        """For each fighter, the first of their mob, or themselves."""
        by_lot = self.rule.chosen["ties"] == "lot"
        drawn = [who for who in dict.fromkeys(self.leads) if by_lot and apart[who].lot is None]
        fixed = sorted(set(self.leads) - set(drawn), key=lambda who: (by_lot and apart[who].lot, who))
        self.lots, self.fixed_lots = [*fixed, *drawn], len(fixed)

    def side_of(self, fighter: Fighter) -> int:
        return self.sides.index(fighter.entrant.side)
