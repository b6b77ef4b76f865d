"""Who is looking, and what they may know. Every view, log and summary asks here."""

from dataclasses import dataclass

from whosup.engine.board import Board
from whosup.engine.state import Slot


@dataclass(frozen=True)
class Viewer:
    gm: bool = False
    seat: int | None = None
    """The id of the character or mob that a player runs."""

    def name(self, board: Board, id: int) -> str | None:
        """What they call someone, or None if they must not know of them."""
        known = board.known(id)
        if self.gm:
            return known.name
        return known.shown or (board.passes_for(id) if self._plays(board, id) else None)

    def _plays(self, board: Board, id: int) -> bool:
        """A player keeps sight of their own character while it is hidden from the others."""
        own = board.slots.get(self.seat or 0)
        return own is not None and (id == own.id or id in own.members)

    def runs(self, slot: Slot) -> bool:
        """Whether they give this slot's answers, and so may know even its sealed ones."""
        return self.gm or self.seat == slot.id

    def knows_numbers(self, board: Board, id: int) -> bool:
        """Whether they may see someone's HP and stats, and the sums that would give those away."""
        return self.gm or board.known(id).party


GM = Viewer(gm=True)
DISPLAY = Viewer()
