"""What is still exact where people choose who goes: which side opens, though not which of its members."""

from dataclasses import replace

from whosup.engine.clocks.rounds.orders.picked import PickedOrder
from whosup.formula.chances import Budget, summed
from whosup.lab.odds import openings
from whosup.lab.odds.openings import Opening, by_side
from whosup.lab.odds.outcomes import Outcomes
from whosup.lab.odds.race import NEVER, SortKey
from whosup.lab.odds.round_deck import by_cards
from whosup.lab.odds.rounds import rounds_of
from whosup.lab.scene.lineup import Lineup
from whosup.text import name_key


def by_picks(
    lineup: Lineup, order: PickedOrder, everyone: list[Outcomes], budget: Budget, floats: bool
) -> Opening:
    clock = rounds_of(lineup.rule)
    if order.by == "last actor" or (order.by == "side slots" and _partly_surprised(lineup)):
        best = Opening()
    elif clock.deck:
        best = by_cards(lineup, everyone, budget, in_full=False)
    elif clock.numbered:
        best = openings.by_scores(lineup, everyone, budget, floats, in_full=False)
    else:
        best = _by_turn_of_side(lineup, order, everyone, budget, floats)
    note = (
        "People choose the order under this rule, so there are no odds for each one's place in it. "
        "How often each acts does not depend on those choices."
    )
    return replace(
        best,
        first=None,
        first_slot=best.first if order.by == "side slots" else None,
        sides=by_side(lineup, best.first) if best.first else {},
        chosen=True,
        notes=[note, *best.notes],
    )


def _partly_surprised(lineup: Lineup) -> bool:
    """Whether someone could take the slot of a surprised ally."""
    caught = {(e.side, e.surprised and not e.opportunist) for e in lineup.entrants}
    tested = lineup.opens_with_surprise and bool(lineup.rule.surprise)
    return tested or len(caught) > len({side for side, _ in caught})


def _by_turn_of_side(
    lineup: Lineup, order: PickedOrder, everyone: list[Outcomes], budget: Budget, floats: bool
) -> Opening:
    """With no scores, the rule's first side opens, or else the earliest added that has someone ready."""
    sides = [entrant.side for entrant in lineup.entrants]

    def key(rank: SortKey, place: int) -> SortKey:
        ready, added = (rank[:3], place) if order.by == "side" else (rank[:1], sides.index(sides[place]))
        return rank if rank == NEVER else (*ready, name_key(sides[place]) != order.first_side, added, place)

    worlds = [
        (ways, [summed((key(rank, n), w) for rank, w in own.items()) for n, own in enumerate(ranks)])
        for ways, ranks in openings.worlds(lineup, everyone, budget)
    ]
    return Opening(openings.first(worlds, budget, floats))
