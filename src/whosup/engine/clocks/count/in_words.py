"""How the count works under one rule, in words for its players."""

from collections.abc import Iterator

from whosup.formula.link import Formula
from whosup.formula.prose import constant
from whosup.rules.prose import RuleProse


def count_in_words(prose: RuleProse, first: Formula, surprise: Formula, bid_counts: Formula) -> Iterator[str]:
    rule = prose.rule
    yield "There are no rounds. The GM counts upwards, and you act when the count reaches your number."
    yield from prose.rolling()
    yield f"Your first turn is on this count: {prose.amount(first.tree)}."
    waits = {action.wait.tree for action in rule.actions.values()}
    takes_time = any(constant(action.lasts.tree) != 0 for action in rule.actions.values())
    length = "It lasts for the counts listed for it, if any." if takes_time else "It takes no time."
    yield f"On your turn, choose an action. {length}"
    if len(waits) > 1:
        yield "When it is over you wait, for as long as is listed for it, and then it is your turn again."
    elif constant(wait := waits.pop()) == 0:
        yield "Your next turn comes as soon as the action is over."
    else:
        yield f"When it is over, you wait this many counts for your next turn: {prose.amount(wait)}."
    for cost in prose.bidding(f"takes {prose.amount(bid_counts.tree)} off the count of your next turn"):
        yield f"While you wait, you may bid at any time. {cost}"
    yield f"If you are surprised, your first turn is this many counts late: {prose.amount(surprise.tree)}."
