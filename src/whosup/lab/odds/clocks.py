"""Which `Outcomes`, and which way of working out the opening order, go with which clock and order."""

from whosup.engine.clocks.count.timing import CountTiming
from whosup.engine.clocks.rounds.orders.bag import BagOrder
from whosup.engine.clocks.rounds.orders.picked import PickedOrder
from whosup.engine.clocks.rounds.queries import RoundQueries
from whosup.formula.chances import Budget
from whosup.lab.odds.count import CountOutcomes
from whosup.lab.odds.openings import Opening, by_scores
from whosup.lab.odds.outcomes import Outcomes
from whosup.lab.odds.round_bag import BagOutcomes, by_tokens
from whosup.lab.odds.round_deck import DeckOutcomes, by_cards
from whosup.lab.odds.round_picks import by_picks
from whosup.lab.odds.rounds import RoundOutcomes, rounds_of
from whosup.lab.scene.lineup import Entrant, Lineup
from whosup.rules.rule import Rule


def outcomes_of(rule: Rule, entrant: Entrant, budget: Budget, wounded: bool = False) -> Outcomes:
    if isinstance(rule.clock, CountTiming):
        return CountOutcomes(rule, entrant, budget, wounded)
    clock = rounds_of(rule)
    kind = DeckOutcomes if clock.deck else BagOutcomes if isinstance(clock.order, BagOrder) else RoundOutcomes
    return kind(rule, entrant, budget, wounded)


def opening_of(
    lineup: Lineup, everyone: list[Outcomes], budget: Budget, floats: bool, in_full: bool
) -> Opening:
    """`everyone` has each entrant's outcomes. `in_full` asks for places and pairs too."""
    if isinstance(clock := lineup.rule.clock, RoundQueries):
        if isinstance(clock.order, PickedOrder):
            return by_picks(lineup, clock.order, everyone, budget, floats)
        if isinstance(clock.order, BagOrder):
            return by_tokens(lineup, everyone, budget, in_full)
        if clock.deck:
            return by_cards(lineup, everyone, budget, in_full)
    return by_scores(lineup, everyone, budget, floats, in_full)
