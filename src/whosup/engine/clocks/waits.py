"""When a clock needs someone's input it gives a `Wait`, which describes itself to every screen."""

from dataclasses import dataclass
from itertools import takewhile

from whosup.engine.board import Board
from whosup.engine.draft import Draft
from whosup.engine.state import Slot
from whosup.engine.viewer import Viewer
from whosup.errors import Refused


@dataclass(frozen=True)
class Answer:
    """A button. It sends `verb`, then the name of whoever answers, then `word` if there is one."""

    label: str
    verb: str
    word: str = ""
    note: str = ""
    chosen: bool = False


@dataclass(frozen=True)
class Question:
    """What a wait asks of one slot."""

    awaited: bool = False
    """The fight is still waiting for this slot's answer."""
    status: tuple[str, str] | None = None
    """A headline for the player's phone, and a line to go under it."""
    answers: tuple[Answer, ...] = ()
    most: int = 0
    """The highest number that may be given as an answer, if the answer is a number of points."""
    offer: int | None = None
    """The number that has been given."""
    excuse: str = ""
    """Why nothing is asked of this slot, such as "cannot bid"."""


@dataclass(frozen=True)
class Buy:
    points: int
    cost: int
    left: int
    gains: str


@dataclass(frozen=True)
class Bidding:
    most: int
    price: int
    hp: int
    buys: tuple[Buy, ...]
    """The cheapest bid for each thing that a bid can get."""


class Wait:
    phase = "turns"
    """What the API reports as the fight's phase. Only during "turns" can a held turn cut in."""
    noun = ""
    """What is awaited, such as "bids"."""
    headline = ""
    hint = ""
    """How to answer at the prompt."""
    order_label = "Order unknown"
    """The heading for turns that the answers could still move."""
    closing: Answer | None = None
    """The GM's button for going on without the missing answers. It calls `close`."""

    def ask(self, board: Board, viewer: Viewer, slot: Slot) -> Question:
        """What is asked of a standing slot, as far as this viewer may know it."""
        return Question()

    def bidding(self, board: Board, viewer: Viewer, slot: Slot) -> Bidding | None:
        """What each number of points would buy. That is slow to work out, so `ask` leaves it out."""
        return None

    def why_nobody_is_up(self, board: Board) -> str:
        return f"{self.noun} are open until go" if self.closing else f"the fight waits for {self.noun}"

    def close(self, draft: Draft) -> None:
        raise Refused("no bids or declarations are open")

    def close_if_answered(self, draft: Draft) -> None:
        """The GM has typed `act` or the like. A wait that has all of its answers may step aside."""


class DiceWait(Wait):
    hint = "roll NAME N, or roll to let the program do it"

    def _rollers(self, board: Board) -> list[int]:
        """The slots whose missing roll could make them next."""
        return board.once(
            "rollers", lambda: [s.id for s in takewhile(lambda slot: slot.owed, board.in_order())]
        )

    def ask(self, board: Board, viewer: Viewer, slot: Slot) -> Question:
        return Question(awaited=bool(slot.owed) and slot.id in self._rollers(board))

    def why_nobody_is_up(self, board: Board) -> str:
        names = ", ".join(map(board.name, self._rollers(board)[:5]))
        return f"the fight waits for the dice of {names}; use roll"


DICE = DiceWait()
