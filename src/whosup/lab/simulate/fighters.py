"""Who fights, and how they choose. The kernel and the referee both ask here."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from whosup.engine.state import Choice
from whosup.errors import Refused
from whosup.formula.chances import Budget, Weights, distribution, summed
from whosup.formula.link import Formula, Vocabulary
from whosup.formula.tree import BIGGEST
from whosup.lab.odds.clocks import outcomes_of
from whosup.lab.odds.outcomes import Outcomes
from whosup.lab.scene.attacks import Attack, DiceBudget, attack_of
from whosup.lab.scene.lineup import Lineup

TURNS_EACH, TURNS_PER_HP, HP_COUNTED = 500, 20, 2500
"""The default cap on a fight: so many turns for each combatant, and for each of their HP, up to a total."""
LENGTHS = 101
"""Fights are counted by their length in rounds, with all the longest in the last."""
DRAWN_LOTS = 2**14
"""How many lots there are to draw. Two who draw the same go in the order added."""


class PickPolicy(NamedTuple):
    """Whoever has the lowest measure is picked: so much for each turn taken this round, and for each HP."""

    about: str
    per_turn: int = 0
    per_hp: int = 0
    by_chance: bool = True
    """Ties are settled by chance, and not by the order added."""


PICKS = {
    "fair": PickPolicy("whoever has had the fewest turns this round", per_turn=1),
    "random": PickPolicy("anyone, at random"),
    "first": PickPolicy("the first in the order added", by_chance=False),
    "weakest": PickPolicy("whoever has the fewest HP", per_hp=1),
    "strongest": PickPolicy("whoever has the most HP", per_hp=-1),
}


@dataclass(frozen=True)
class Tactic:
    aim: str
    """One of never, first, bonus and formula."""
    reserve: int | None
    """The HP that they will not bid. None is half of what they start with."""
    formula: Formula | None = None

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
        text, reserve = str(stats.get("tactic") or "never"), stats.get("reserve")
        kept = None if reserve is None else max(1, int(reserve))
        if text in falls.rule.stats["tactic"].options:
            aim, _, careful = text.partition("-")
            self.tactic = Tactic(aim, kept if careful else 1)
        else:
            self.tactic = Tactic("formula", kept or 1, falls.rule.tactic_formula(text))

    @cached_property
    def hp_terms(self) -> tuple[int, int]:
        """What to take off their HP as each fight starts, and their maximum, or 0 if that is the roll."""
        stats, dice = self.entrant.stats, self.entrant.members[0].rolled_from.get("hp")
        hp, most = int(stats["hp"] or 0), int(stats["max_hp"] or 0)
        if dice is None:
            return most - hp, most
        return (0, most) if most > max(_totals(dice)) else (most - hp, 0)

    def health(self, total: int | None) -> tuple[int, int]:
        """The HP and the maximum that they start with, if their HP are rolled and come to `total`."""
        lost, most = self.hp_terms
        return (most - lost, most) if total is None else (max(1, total - lost), most or total)

    def healths(self) -> list[tuple[tuple[int, int], int]]:
        """Each HP and maximum that they can start with, and its weight."""
        if (dice := self.entrant.members[0].rolled_from.get("hp")) is None:
            return [(self.health(None), 1)]
        return sorted((self.health(total), ways) for total, ways in _totals(dice).items())


class Cast:
    """A lineup as individuals: the members of a mob share dice and a lot, and each has a turn."""

    def __init__(self, lineup: Lineup, cap: int | None = None, picks: str = "fair") -> None:
        self.lineup, self.rule, self.picks = lineup, lineup.rule, picks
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
        places = {lead: place for place, lead in enumerate(fixed, 1)}
        self.lots = [places.get(lead, 0) for lead in self.leads]
        """For each fighter, their lot, or 0 if it is drawn anew for each fight."""
        self.turns = [choice for fighter in self.fighters for choice in fighter.pattern]
        """Every step of everyone's pattern."""
        self.has_bidders = bool(self.rule.bids) and any(f.tactic.aim != "never" for f in self.fighters)

    def side_of(self, fighter: Fighter) -> int:
        return self.sides.index(fighter.entrant.side)
