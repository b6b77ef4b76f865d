"""Which `Outcomes` goes with which clock."""

from whosup.engine.clocks.count.timing import CountTiming
from whosup.formula.chances import Budget
from whosup.lab.odds.count import CountOutcomes
from whosup.lab.odds.outcomes import Outcomes
from whosup.lab.odds.rounds import RoundOutcomes
from whosup.lab.scene.lineup import Entrant
from whosup.rules.rule import Rule


def outcomes_of(rule: Rule, entrant: Entrant, budget: Budget) -> Outcomes:
    return (CountOutcomes if isinstance(rule.clock, CountTiming) else RoundOutcomes)(rule, entrant, budget)
