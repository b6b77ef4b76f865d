"""When a clock needs someone's input it gives a `Wait`, which describes itself to every screen."""

from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from whosup.engine.board import Board
from whosup.engine.draft import Draft
from whosup.engine.state import Slot
from whosup.engine.viewer import Viewer
from whosup.errors import Refused, with_hint
from whosup.rules.fields import PARTY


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
    choosable: bool = False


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
    purse: int
    currency: str
    buys: tuple[Buy, ...]
    """The cheapest bid for each thing that a bid can get."""


@dataclass(frozen=True)
class Button:
    """One tap that sends `verb` and `words`, where an integer is an id. The GM names the `owner` first."""

    label: str | int
    verb: str
    words: tuple[str | int, ...] = ()
    owner: int | None = None
    card: str = ""
    """The face of the card that goes with the label, or that stands in for it."""
    options: tuple[tuple[str, str], ...] = ()
    disabled: bool = False
    """It only keeps its place, so that the others do not move under a finger."""


@dataclass(frozen=True)
class Offer:
    """Buttons that one viewer may press just now."""

    heading: str
    buttons: tuple[Button, ...]
    awaited: bool = False
    """The fight waits until one of them is pressed."""


@dataclass(frozen=True)
class Chip:
    label: str
    count: int = 1
    party: bool | None = None
    """None for something that is nobody's."""
    state: Literal["", "now", "spent"] = ""


@dataclass(frozen=True)
class Pile:
    """Something that lies on the table, such as what is left in a bag."""

    title: str
    chips: tuple[Chip, ...] = ()


def side_name(viewer: Viewer, side: str) -> str:
    """What the GM calls a side may give a secret away, so to players every other side is the foes."""
    return side[:1].upper() + side[1:] if viewer.gm or side == PARTY else "Foes"


class Wait:
    phase = "turns"
    """What the API reports as the fight's phase. Only during "turns" can a held turn cut in."""
    noun = ""
    """What is awaited, such as "bids"."""
    headline = ""
    hint = ""
    """How to answer at the prompt."""
    order_label = ""
    """The heading for turns that the answers could still move, in place of the clock's own."""
    closing: Answer | None = None
    """The GM's button for going on without the missing answers. It calls `close`."""

    choices: tuple[int, ...] = ()
    """The slots that may be picked, if a pick is what is awaited."""
    about = ""
    """A line to go under the headline, in place of the names of those who are awaited."""

    def headline_for(self, board: Board, viewer: Viewer) -> str:
        return self.headline

    def offers(self, board: Board, viewer: Viewer) -> list[Offer]:
        return []

    def ask(self, board: Board, viewer: Viewer, slot: Slot) -> Question:
        """What is asked of a standing slot, as far as this viewer may know it."""
        return Question()

    def bidding(self, board: Board, viewer: Viewer, slot: Slot) -> Bidding | None:
        """What each number of points would buy. That is slow to work out, so `ask` leaves it out."""
        return None

    def why_nobody_is_up(self, board: Board) -> str:
        return f"{self.noun} are still open" if self.closing else f"the fight waits for {self.noun}"

    def close(self, draft: Draft) -> None:
        raise Refused("no bids or declarations are open")

    def close_if_answered(self, draft: Draft) -> None:
        """The GM has typed `act` or the like. A wait that has all of its answers may step aside."""


@dataclass(frozen=True)
class DiceWait(Wait):
    everyone: bool = False
    """Every missing roll is awaited, and not just those that could make their owner next."""

    hint = "roll NAME N, or roll to let the program do it"

    def _rollers(self, board: Board) -> list[int]:
        """The slots whose missing roll could make them next."""
        soonest = filter if self.everyone else takewhile
        return board.once("rollers", lambda: [s.id for s in soonest(lambda s: s.owed, board.in_order())])

    def ask(self, board: Board, viewer: Viewer, slot: Slot) -> Question:
        return Question(awaited=bool(slot.owed) and slot.id in self._rollers(board))

    def why_nobody_is_up(self, board: Board) -> str:
        names = ", ".join(map(board.name, self._rollers(board)[:5]))
        return f"the fight waits for the dice of {names}"


DICE = DiceWait()


@dataclass(frozen=True)
class PickWait(Wait):
    """Someone must say which of several takes the turn. The GM always may."""

    choices: tuple[int, ...] = ()
    side: str = ""
    """The side whose turn it is, and whose players may pick."""
    picker: int | None = None
    """The slot that names who is next."""
    owner: int | None = None
    """Whose token or slot gave the side this turn."""

    noun, hint, about = "a pick", "pick NAME", "Choose who takes the next turn."

    def ask(self, board: Board, viewer: Viewer, slot: Slot) -> Question:
        return Question(choosable=slot.id in self.choices)

    def _seen(self, board: Board, viewer: Viewer) -> list[int]:
        return [id for id in self.choices if viewer.name(board, id)]

    def headline_for(self, board: Board, viewer: Viewer) -> str:
        unseen_foe = self.owner and self.side != PARTY and not viewer.name(board, self.owner)
        if unseen_foe or not self._seen(board, viewer):
            return "Over to the GM"
        if self.side:
            name = side_name(viewer, self.side)
            return f"{name}'{'s' * (not name.endswith('s'))} turn"
        picker = self.picker and viewer.name(board, self.picker)
        return f"{picker} picks who is next" if picker else "Who goes next?"

    def offers(self, board: Board, viewer: Viewer) -> list[Offer]:
        seat = board.slots.get(viewer.seat or 0)
        if not (viewer.gm or (seat and (seat.id == self.picker or board.side(seat) == self.side))):
            return []
        if (up := board.now.up) and up.under_way and not viewer.gm:
            return []
        buttons = tuple(
            Button(id, "pick", (id,)) for id in self._seen(board, viewer) if not up or id != up.slot
        )
        heading = "Or give this turn to" if up else "Tap who goes"
        return (
            [Offer(heading, buttons, awaited=not up)]
            if buttons and (not up or viewer.name(board, up.slot))
            else []
        )

    def why_nobody_is_up(self, board: Board) -> str:
        return "the fight waits for a pick"

    def close(self, draft: Draft) -> None:
        raise with_hint(self.why_nobody_is_up(draft), f"use {self.hint}")
