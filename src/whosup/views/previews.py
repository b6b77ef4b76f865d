"""What each action of whoever is up would do. Nothing here draws a die or changes the fight."""

from dataclasses import dataclass

from whosup.engine.board import Board
from whosup.engine.clocks.waits import Bidding
from whosup.engine.parse_stats import ATTACK_STATS
from whosup.engine.state import Choice, Slot
from whosup.engine.viewer import Viewer
from whosup.errors import Refused
from whosup.views.records import Owed


@dataclass(frozen=True)
class Option:
    label: str
    about: str
    result: str
    usual: bool
    dice: Owed | None
    """The real dice that would be rolled for the action."""


def choices(board: Board, slot: Slot) -> list[Choice]:
    """A slot's actions, with the usual one as it was last taken or declared."""
    usual = board.usual_choice(slot)
    lead = board.lead(slot)

    def is_offered(own: Choice) -> bool:
        # A monster's bite is rolled from its card. To end the turn with, it is no different from any attack.
        only_dice = own.stats and own.stats.keys() <= set(ATTACK_STATS) and not board.in_party(lead)
        return not only_dice and board.allows(lead, own)

    allowed = (own for own in board.choices(slot) if own.label == usual.label or is_offered(own))
    return [usual if own.label == usual.label else own for own in allowed]


def options(board: Board, slot: Slot) -> list[Option]:
    """A slot has options only while it is up."""

    def work() -> list[Option]:
        return [option(board, slot, choice) for choice in choices(board, slot)]

    return board.once(("options", slot.id), work) if board.now.up and board.now.up.slot == slot.id else []


def bidding(board: Board, viewer: Viewer, slot: Slot) -> Bidding | None:
    return board.clock.bidding(board, viewer, slot)


def option(board: Board, slot: Slot, choice: Choice) -> Option:
    try:
        result, pool = board.clock.preview(board, slot, choice)
    except Refused as error:
        result, pool = error.cause, None
    dice = Owed.of(board, pool) if pool and board.stat(board.lead(slot), "real") and not slot.queue else None
    return Option(
        choice.label,
        board.rule.actions[choice.action].about,
        result,
        choice == board.usual_choice(slot),
        dice,
    )
