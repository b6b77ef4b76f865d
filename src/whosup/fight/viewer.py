"""Who is looking, and what they may know. Every view, log and summary asks here."""

from dataclasses import dataclass

from whosup.fight.board import Board


@dataclass(frozen=True)
class Viewer:
    gm: bool = False
    seat: int | None = None
    """The id of the character or mob that a player runs."""

    def name(self, board: Board, id: int) -> str | None:
        """What they call someone, or None if they must not know of them."""
        known = board.known(id)
        return known.name if self.gm else known.shown

    def knows_numbers(self, board: Board, id: int) -> bool:
        """HP, stats, and the sums that would give those away."""
        return self.gm or board.known(id).party


GM = Viewer(gm=True)
DISPLAY = Viewer()
