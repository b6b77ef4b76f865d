"""The order in which a fight opens, and how it is worked out where each entrant's own dice decide it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations, product
from math import prod
from typing import Any

from whosup.formula.chances import Budget, TooMuchWork, Weights
from whosup.lab.odds import race
from whosup.lab.odds.action_counts import Chance
from whosup.lab.odds.outcomes import EVALUATION, Inexact, Outcomes, Shared
from whosup.lab.odds.race import NEVER, SortKey
from whosup.lab.scene.lineup import Lineup

PAIRS_LIMIT = 30
"""With more entrants than this, places and pairs are left out: nobody could read them."""

Worlds = list[tuple[int, list[Weights[SortKey]]]]


@dataclass
class Opening:
    """What is known of the order of everyone's first actions. Lists are in the lineup's order."""

    first: Sequence[Chance] | None = None
    places: list[list[Fraction]] | None = None
    beats: dict[tuple[int, int], tuple[Fraction, ...]] = field(default_factory=dict)
    """Win, tie and loss for the earlier added of each pair."""
    chosen: bool = False
    """People choose the order."""
    first_slot: Sequence[Chance] | None = None
    """The chance of earning the first slot, which anyone on their side may then take."""
    sides: dict[str, Chance] = field(default_factory=dict)
    """Each side's chance to open, where a side chooses which of its members goes."""
    side_turns: dict[str, Weights[int]] = field(default_factory=dict)
    """A side's turns in one round, where its members share them."""
    jokers: list[Fraction] | None = None
    any_joker: Fraction | None = None
    notes: list[str] = field(default_factory=list)
    gap_explained: bool = False

    @contextmanager
    def leaving_out(self) -> Iterator[None]:
        """Keep what has been worked out when the rest cannot be, and note why."""
        try:
            yield
        except (Inexact, TooMuchWork) as error:
            why = error.cause if isinstance(error, Inexact) else "it is past the work budget for exact odds"
            what = "Who goes first is" if self.first is None else "The places after the first are"
            self.notes.append(f"{what} not worked out, since {why}. Simulated fights can show it.")
            self.gap_explained = True


def by_side(lineup: Lineup, values: Sequence[Any]) -> dict[str, Any]:
    """Add up a figure over each side's members."""
    totals: dict[str, Any] = {}
    for entrant, value in zip(lineup.entrants, values, strict=True):
        totals[entrant.side] = totals.get(entrant.side, 0) + value
    return totals


def need_own_rolls(lineup: Lineup) -> None:
    if any(roll.by_side for roll in lineup.rule.rolls.values()):
        raise Inexact("each side shares a roll as well")


def surprise_round(lineup: Lineup) -> str | None:
    """The kind of surprise, if the fight opens with a surprise round."""
    return lineup.surprise if any(entrant.surprised for entrant in lineup.entrants) else None


def worlds(
    lineup: Lineup, everyone: list[Outcomes], budget: Budget
) -> Iterator[tuple[int, list[Weights[SortKey]]]]:
    """The entrants' ranks for each fall of the rolls that sides share. Given that, they are independent."""
    sides: dict[str, list[tuple[Shared, int]]] = {}
    sizes, surprise = Counter(falls.entrant.side for falls in everyone), surprise_round(lineup)
    for falls in everyone:
        if (side := falls.entrant.side) not in sides:
            # Someone alone on a side shares with nobody, so a free-for-all is one world.
            sides[side] = list(falls.side_rolls(surprise)) if sizes[side] > 1 else [(Shared({}, {}), 1)]
    budget.spend(EVALUATION * len(everyone) * prod(map(len, sides.values())), "every mix of the sides' rolls")
    known: dict[tuple[int, str], Weights[SortKey]] = {}
    for mix in product(*sides.values()):
        shared = {side: rolls for side, (rolls, _) in zip(sides, mix, strict=True)}
        ranks: list[Weights[SortKey]] = []
        for place, falls in enumerate(everyone):
            rolls = shared[falls.entrant.side]
            if (key := (id(falls), repr(rolls))) not in known:
                known[key] = falls.first_landings(rolls, surprise)
            budget.spend(30 * len(known[key]), f"ranking {len(everyone):,} combatants")
            lot = lot_rank(lineup, place)
            ranks.append({rank if rank == NEVER else rank + lot: ways for rank, ways in known[key].items()})
        yield prod(ways for _, ways in mix), ranks


def lot_rank(lineup: Lineup, place: int) -> SortKey:
    lot = lineup.entrants[place].lot
    return (place,) if lineup.rule.chosen["ties"] != "lot" else (1,) if lot is None else (0, lot, place)


def _averaged(worlds: Worlds, results: list[Any]) -> list[Any]:
    if len(worlds) == 1:
        return list(results[0])
    total = sum(ways for ways, _ in worlds)
    shares = [Fraction(ways, total) for ways, _ in worlds]
    return [sum(a * b for a, b in zip(shares, column, strict=True)) for column in zip(*results, strict=True)]


def first(worlds: Worlds, budget: Budget, floats: bool = False) -> list[Chance]:
    exact, rough = map(sum, zip(*(race.first_steps(ranks) for _, ranks in worlds), strict=True))
    budget.spend(rough if floats else exact, f"who is first among {len(worlds[0][1]):,}", floats=rough)
    return _averaged(worlds, [race.first_in_floats(r) if floats else race.first(r) for _, r in worlds])


def by_scores(
    lineup: Lineup, everyone: list[Outcomes], budget: Budget, floats: bool, in_full: bool
) -> Opening:
    """`in_full` asks for places and pairs too, if they fit the budget."""
    found, size = list(worlds(lineup, everyone, budget)), len(everyone)
    opening = Opening(first(found, budget, floats))
    if in_full and size <= PAIRS_LIMIT and sum(race.order_steps(ranks) for _, ranks in found) <= budget.left:
        places = [race.places(ranks) for _, ranks in found]
        opening.places = [_averaged(found, [world[who] for world in places]) for who in range(size)]
        for one, other in combinations(range(size), 2):
            duels = [race.duel(ranks[one], ranks[other], race.NUMBER_DEPTH) for _, ranks in found]
            opening.beats[one, other] = tuple(_averaged(found, duels))
    return opening
