"""Where each action would lead with the modifiers that the GM has typed for this turn."""

from dataclasses import replace

from whosup.errors import Refused
from whosup.fight import previews
from whosup.fight.draft import Draft
from whosup.fight.history import History
from whosup.fight.state import Choice
from whosup.fight.typed import with_stats
from whosup.fight.words import Command, split

_TIMES = ("lasts", "lands", "wait")


def results(history: History, modifiers: str) -> list[str]:
    """The words for each action's button, in order. `modifiers` is key=value pairs, as `act` takes them."""
    board = history.board
    if board.now.up is None:
        return []
    slot = board.slots[board.now.up.slot]
    lead, usual = board.lead(slot), board.usual_choice(slot)
    choices = [*map(Choice, board.rule.actions), *lead.learned]
    draft = Draft(history.rule, history.state, history.seed)
    try:
        typed = (split(f"act {modifiers}") or Command("act")).options
        if any(key in _TIMES and key not in board.rule.stats for key in typed):
            return ["as timed below"] * len(choices)
        modified = [with_stats(draft, lead, usual if c.label == usual.label else c, typed) for c in choices]
    except Refused as error:
        return [error.cause] * len(choices)
    # An action with stats of its own is what a named attack is, so each is previewed as one.
    named = tuple(replace(choice, name=f"#{place}") for place, choice in enumerate(modified))
    draft.change(lead, learned=named)
    return [option.result for option in previews.options(draft, slot)[-len(named) :]]
