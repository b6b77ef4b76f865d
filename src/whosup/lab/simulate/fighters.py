"""Who fights, and the dice that they roll. The tables and the referee both ask here."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from whosup.errors import Refused
from whosup.fight.board import Env
from whosup.fight.state import Choice
from whosup.formula.chances import Budget, distribution, summed
from whosup.formula.link import Names
from whosup.lab.attacks import Attack, attack_of
from whosup.lab.falls import Falls, combine
from whosup.lab.lineup import Lineup

TURNS_EACH = 500
"""The default cap on a fight, for each combatant in it."""
POINTS_LIMIT = 100
"""No tactic bids more than this."""


@dataclass(frozen=True)
class Tactic:
    aim: str
    reserve: int | None
    """The HP that they will not bid. None is half of what they start with."""

    def floor(self, start_hp: int) -> int:
        return (start_hp + 1) // 2 if self.reserve is None else self.reserve


class Fighter:
    def __init__(self, falls: Falls) -> None:
        self.falls, self.entrant, self.name = falls, falls.entrant, falls.entrant.name
        self.pattern: tuple[Choice, ...] = falls.declared[:1] or self.entrant.actions
        self.attacks: list[Attack] = [attack_of(falls.rule, self.entrant, choice) for choice in self.pattern]
        stats = self.entrant.stats
        aim, _, careful = str(stats.get("tactic") or "never").partition("-")
        reserve = stats.get("reserve")
        self.tactic = Tactic(
            aim, max(1, int(reserve)) if careful and reserve is not None else None if careful else 1
        )

    def healths(self) -> list[tuple[tuple[int, int], int]]:
        """Each HP and most HP that they can start with, and its weight."""
        stats, dice = self.entrant.stats, self.entrant.members[0].rolled_from.get("hp")
        if dice is None:
            return [((int(stats["hp"] or 0), int(stats["max_hp"] or 0)), 1)]
        rolled = distribution(Names().link(dice), {}, Budget())
        return sorted(summed(((max(1, hp), max(1, hp)), ways) for hp, ways in rolled.items()).items())

    def rolls(
        self, env: Env, each: str, by_side: bool = False, reads: Collection[str] | None = None
    ) -> list[tuple[dict[str, int], int]]:
        """Each joint fall of the rolls of one life and owner; only of those in `reads`, if given."""
        self.falls.budget = Budget()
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
    """A lineup as individuals: the members of a mob roll and act apart."""

    def __init__(self, lineup: Lineup, cap: int | None = None) -> None:
        self.lineup, self.rule = lineup, lineup.rule
        apart = [replace(e, name=m.name, members=(m,), mob=False) for e in lineup.entrants for m in e.members]
        self.sides = sorted(
            dict.fromkeys(entrant.side for entrant in apart), key=lambda side: side != "party"
        )
        if len(self.sides) < 2:
            raise Refused("a fight needs two sides; give someone side=party")
        self.fighters = [Fighter(Falls(self.rule, entrant, Budget())) for entrant in apart]
        if not any(attack.deals for fighter in self.fighters for attack in fighter.attacks):
            raise Refused("nobody can hurt anyone; give them attacks, such as hit=50% deals=1d6")
        self.cap = TURNS_EACH * len(apart) if cap is None else cap
        by_lot = self.rule.chosen["ties"] == "lot"
        drawn = [who for who, entrant in enumerate(apart) if by_lot and entrant.lot is None]
        fixed = sorted(set(range(len(apart))) - set(drawn), key=lambda who: (by_lot and apart[who].lot, who))
        self.lots, self.fixed_lots = [*fixed, *drawn], len(fixed)

    def side_of(self, fighter: Fighter) -> int:
        return self.sides.index(fighter.entrant.side)

    @property
    def opens_with_surprise(self) -> bool:
        return any(fighter.entrant.surprised for fighter in self.fighters)
