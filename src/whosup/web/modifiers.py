"""Where each action would lead with the modifiers that the GM has typed for this turn."""

from whosup.engine.draft import Draft
from whosup.engine.history import History
from whosup.engine.parse_stats import with_stats
from whosup.engine.tokenize import Command, split
from whosup.errors import Refused
from whosup.views import previews


def results(history: History, modifiers: str) -> list[str]:
    """The words for each action's button, in order. `modifiers` is key=value pairs, as `act` takes them."""
    board = history.board
    if board.now.up is None:
        return []
    slot = board.slots[board.now.up.slot]
    choices, draft = previews.choices(board, slot), Draft(history.rule, history.state, history.seed)
    try:
        typed = (split(f"act {modifiers}") or Command("act")).options
        if typed.keys() & board.clock.overrides.keys() - board.rule.stats.keys():
            return ["as timed below"] * len(choices)
        modified = [with_stats(draft, board.lead(slot), choice, typed) for choice in choices]
    except Refused as error:
        return [error.cause] * len(choices)
    return [previews.option(board, slot, choice).result for choice in modified]
