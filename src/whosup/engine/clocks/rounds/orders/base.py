"""The interface of an order. The round clock does all else, from holding a turn to ending an effect."""

from collections.abc import Sequence
from typing import ClassVar

from whosup.engine.board import Board
from whosup.engine.clocks.rounds.earning import Earning
from whosup.engine.clocks.rounds.state import PLACES
from whosup.engine.clocks.waits import DICE, Wait
from whosup.engine.draft import Draft
from whosup.engine.state import Slot
from whosup.formula.link import Formula
from whosup.rules.build import Linker
from whosup.rules.model import Section

ORDERS: list[type["Order"]] = []
"""Every order that has a section of its own. A rule with none of those sections goes by score."""


class Order:
    key: ClassVar[str] = ""
    section: ClassVar[type[Section]] = Section
    """The name and the keys of the order's section in a rule file."""
    goes_by_rank = True
    """False if `choose` may pass over the best-ranked turn. Screens then show no turn to come as sure."""
    repeats = False
    """A score holds from one round to the next, unless the rule rolls or declares in between."""
    formulas: Sequence[Formula] = ()

    def __init_subclass__(cls) -> None:
        if cls.key:
            ORDERS.append(cls)

    def __init__(self, linker: Linker, earning: Earning) -> None:
        self.earning = earning

    def enter(self, draft: Draft, slot: Slot) -> None:
        """Give a standing slot its roll or card, as a round opens or as the slot joins one."""

    def score(self, draft: Draft, slot: Slot) -> None:
        """Set the score that earns and ranks a slot's turns, after something about the slot has changed."""
        draft.edit(PLACES, slot.id).base = 0

    def choose(self, board: Board) -> Slot | Wait | None:
        """Who of the slots that are `due` goes next, or what that waits for. None ends the round."""
        slot = board.first_due()
        return DICE if slot and slot.owed else slot

    def turn_begins(self, draft: Draft, slot: Slot) -> None:
        """The slot that `choose` gave is now up."""
