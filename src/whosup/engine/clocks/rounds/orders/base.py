"""The interface of an order. The round clock does all else, from holding a turn to ending an effect."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from whosup.engine.board import Board
from whosup.engine.clocks.rounds.earning import Earned, Earning
from whosup.engine.clocks.waits import DICE, Pile, Wait
from whosup.engine.draft import Draft
from whosup.engine.state import Slot
from whosup.engine.viewer import Viewer
from whosup.formula.link import Formula
from whosup.rules.build import Linker
from whosup.rules.model import Section

ORDERS: list[type["Order"]] = []
"""Every order that has a section of its own."""


class Order:
    """This base is the usual order, in which the best-ranked turn is next."""

    key: ClassVar[str] = ""
    section: ClassVar[type[Section]] = Section
    """The name and the keys of the order's section in a rule file."""
    goes_by_rank = True
    """False if `choose` may pass over the best-ranked turn. A rule then needs no score."""
    has_turn: ClassVar[str] = "taken == 0"
    """Who has a turn left in the round, unless the rule file says otherwise."""
    foreseeable = True
    """False if screens cannot even list the turns that are left in the round."""
    formulas: Sequence[Formula] = ()

    def __init_subclass__(cls) -> None:
        if cls.key:
            ORDERS.append(cls)

    def __init__(self, linker: Linker, earning: Earning) -> None:
        self.earning = earning

    def choose(self, board: Board) -> Slot | Wait | None:
        """Who of the slots that are `due` goes next, or what that waits for. None ends the round."""
        slot = board.first_due()
        return DICE if slot and slot.owed else slot

    def piles(self, board: Board, viewer: Viewer) -> Iterable[Pile]:
        return ()

    def open_round(self, draft: Draft) -> None:
        """A round opens, and nobody has entered it yet."""

    def placed(self, draft: Draft, slot: Slot) -> None:
        """A standing slot's score and next turn have been worked out, for the first time or again."""

    def prepare(self, draft: Draft) -> None:
        """Nobody is up, and `choose` is about to be asked. Anything random is drawn here."""

    def turn_begins(self, draft: Draft, slot: Slot, turn: Earned) -> Earned:
        """A slot is now up. Returns its turn, which the order may put on another number."""
        return turn

    def turn_put_back(self, draft: Draft) -> None:
        """The latest turn to begin is to be chosen afresh."""

    def takes_back(self, draft: Draft, slot: Slot) -> bool:
        """Whoever is up holds. Returns True if the order takes their turn back, so that they hold nothing."""
        return False
