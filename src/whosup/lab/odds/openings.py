"""When each entrant's first action lands, as a distribution over ranks in the engine's own order."""

from collections import Counter
from collections.abc import Iterator
from itertools import product
from math import prod

from whosup.formula.chances import Budget, Weights
from whosup.lab.odds.outcomes import EVALUATION, Outcomes, Shared
from whosup.lab.odds.race import NEVER, SortKey
from whosup.lab.scene.lineup import Lineup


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
