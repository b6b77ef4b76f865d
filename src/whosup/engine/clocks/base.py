"""The interface of a clock. Commands, views and the lab go through it, and never ask which clock it is."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar, Literal, NamedTuple

from whosup.engine.board import Board, Env
from whosup.engine.clocks.waits import Bidding, Offer, PickWait, Pile, Question, Wait
from whosup.engine.draft import Draft
from whosup.engine.names import Who
from whosup.engine.schedule import Scheduled
from whosup.engine.state import Choice, Moment, Rank, Slot, Stats, Stop, Tie, Turn, TurnKind
from whosup.engine.viewer import Viewer
from whosup.errors import Refused
from whosup.formula.tree import Node
from whosup.rules.build import Linker
from whosup.rules.model import Section
from whosup.rules.prose import RuleProse
from whosup.rules.rule import ClockRules, Reaction, Rule


class Step(NamedTuple):
    """A turn or a stop that is still to come."""

    slot: int
    """For an event, this is the event's id."""
    rank: Rank
    number: int | None
    """The count, or the number that the turn is on. It is None while it hangs on a roll."""
    kind: TurnKind | Literal["landing", "event", "roll"]
    why: str = ""
    nth: int = 1
    """Which of the slot's turns in the round it is."""
    next_round: bool = False
    sure: bool = True
    """No answer that is still missing could put anything else here."""
    tied: bool = False
    card: str = ""
    step: str = ""
    """The name of the round's step that it is in, such as "missiles"."""


@dataclass(frozen=True)
class Position:
    """Where a slot stands in the order, for its row on a screen."""

    number: int | None
    """Its next count, or its score."""
    why: str
    since: int | None = None
    busy_until: int | None = None
    """When its last action began, and when that is over."""
    landing: Stop | None = None
    spoiled: bool = False
    missed: bool = False
    """It was healed after its place had passed, and the GM may still give it that turn."""
    surprise: tuple[str, str] = ("", "")
    """How surprise affects it, and the reason, which gives its stats away."""
    cards: tuple[str, ...] = ()


class ClockQueries(ClockRules, ABC):
    """A clock's part of the rule, and the questions that it answers. None of them changes the fight."""

    key: ClassVar[str]
    section: ClassVar[type[Section]]
    """The name and the keys of the clock's section in a rule file."""
    more_sections: ClassVar[Mapping[str, type[Section]]] = {}
    """Other sections that only this clock can play. Any one of them is enough to choose the clock."""
    unit: ClassVar[str]
    """What time is told in, such as "round". It is also the time's key in JSON."""
    about: ClassVar[str]
    move_label: ClassVar[str]
    deadline: ClassVar[str]
    nothing_to_come: str
    """Words for the screens and the lab's reports."""
    round_in_units = ""
    """A round's worth in words, such as "30 counts", where time is not told in rounds."""
    overrides: ClassVar[Mapping[str, str]] = {}
    """The options by which `act` can fix a number that the rule would work out, with their labels."""
    has_surprise_round: ClassVar[bool] = False
    has_extra_turns: ClassVar[bool] = False
    has_timeline: ClassVar[bool] = False
    unsure_label = "Order unknown"
    """The heading for turns whose order is not settled."""
    example_card = ""
    """The name of one of the rule's cards, if it has any."""
    by_rank = True
    """False where people or a bag decide who is next."""
    numbered = True
    """False where turns have no numbers, as when they come out of a bag."""

    @abstractmethod
    def __init__(self, linker: Linker) -> None: ...

    @abstractmethod
    def in_words(self, prose: RuleProse) -> Iterator[str]:
        """How the order works, step by step, for a handout to the players."""

    def in_a_round(self, rule: Rule, unit: str) -> Fraction:
        """How many counts, rounds, seconds or minutes make a round's worth of time."""
        known = {"round": Fraction(1), self.unit: Fraction(self.round_length)}
        if rule.seconds:
            lengths = {"second": 1, "minute": 60, "hour": 3600}
            known |= {name: Fraction(rule.seconds, length) for name, length in lengths.items()}
        if unit in known:
            return known[unit]
        lack = "has no counts" if unit == "count" else "does not say how long a second is"
        raise Refused(f"this rule {lack}; use {' or '.join(f'{name}s' for name in known)}")

    @abstractmethod
    def round(self, board: Board) -> int:
        """The round or, without rounds, which round's worth of time it is."""

    @abstractmethod
    def present(self, board: Board) -> int:
        """The number that the present or the latest turn is on."""

    def inputs(self, board: Board, slot: Slot) -> Env:
        """The values of `trigger_inputs` for a slot."""
        return {}

    def face(self, card: str) -> str:
        """How a card is drawn on a screen, such as "10♥" for 10H."""
        return card

    @abstractmethod
    def time_label(self, board: Board) -> str: ...

    @abstractmethod
    def stamp(self, time: int) -> str:
        """A time in a few characters, for the margin of the log."""

    @abstractmethod
    def log_headings(self, time: int) -> tuple[str, str]:
        """The heading, and perhaps a subheading, that a downloaded log puts over the lines of this time."""

    @abstractmethod
    def when(self, board: Board, step: Step) -> str:
        """When a step comes, as a player would say it: "in 4 counts", "on 12"."""

    def on(self, turn: Turn) -> str:
        """Where a turn is in its round, such as "on 12". It is empty if the time says all there is to say."""
        return ""

    @abstractmethod
    def waiting(self, board: Board) -> Wait | None:
        """What the fight waits for. This is asked only while it runs with nobody up and no stop."""

    def wait(self, board: Board) -> Wait | None:
        return board.fact(_wait)

    def ask(self, board: Board, viewer: Viewer, slot: Slot) -> Question:
        """What a standing slot is asked just now."""
        return wait.ask(board, viewer, slot) if (wait := self.wait(board)) else Question()

    def bidding(self, board: Board, viewer: Viewer, slot: Slot) -> Bidding | None:
        return wait.bidding(board, viewer, slot) if (wait := self.wait(board)) else None

    def takes_bids(self, board: Board) -> bool:
        return True

    def may_bid(self, board: Board, slot: Slot) -> bool:
        """Whether a slot's place in the order lets it bid, while bids are taken."""
        return True

    def alternatives(self, board: Board) -> PickWait | None:
        """Who could have the turn that is up, if anyone else could: by default, those tied with it."""
        if (up := board.now.up) is None or up.cuts_in:
            return None
        waiting = (slot for slot in board.slots.values() if not slot.owed and not board.begun(slot))
        tied = [slot.id for slot in waiting if slot.due and slot.due.untied == up.rank.untied]
        return PickWait(tuple(sorted({up.slot, *tied}))) if tied else None

    def offers(self, board: Board, viewer: Viewer) -> list[Offer]:
        """The buttons that this viewer has for deciding the order."""
        wait = self.wait(board) or board.once("alternatives", lambda: self.alternatives(board))
        return wait.offers(board, viewer) if wait else []

    def piles(self, board: Board, viewer: Viewer) -> list[Pile]:
        return []

    def may_defer(self, turn: Turn) -> bool:
        """Whether passing would put this turn off until later in the round, and not lose it."""
        return False

    def check_swap(self, board: Board, one: Slot, other: Slot) -> None:
        """Refuse a swap that the rule does not allow."""

    @abstractmethod
    def steps(self, board: Board, slot: Slot) -> Iterator[Step]:
        """What is known to be coming for a slot that is due and owes no roll, the soonest first."""

    def next_round(self, board: Board, slots: list[Slot]) -> list[Step]:
        """The first turn of each in the next round, if that is known already."""
        return []

    @abstractmethod
    def position(self, board: Board, slot: Slot) -> Position: ...

    def listed(self, board: Board) -> list[Slot]:
        """Every slot, in the order of the GM's list."""
        return sorted(board.slots.values(), key=lambda slot: not board.known(slot.id).party)

    @abstractmethod
    def preview(self, board: Board, slot: Slot, choice: Choice) -> tuple[str, Node | None]:
        """Where an action would leave whoever is up, in words, and the dice that they would roll for it."""

    @abstractmethod
    def number(self, board: Board, slot: Slot) -> int | None:
        """The number that `move` would change."""

    @abstractmethod
    def tie(self, board: Board, slot: Slot) -> Tie: ...

    @abstractmethod
    def after(self, board: Board, rounds: Fraction) -> Moment:
        """When an effect that begins now and lasts so many rounds' worth would end."""

    @abstractmethod
    def end_of_round(self, board: Board) -> Moment:
        """When the present round, or round's worth of time, will be over."""

    @abstractmethod
    def moment_at(self, board: Board, number: int) -> Moment:
        """When this count, or this number in a round, next comes."""

    @abstractmethod
    def describe(self, board: Board, at: Moment) -> str:
        """When an event comes, such as "on count 40" or "on 20 in round 2"."""

    @abstractmethod
    def foresee(self, board: Board, event: Scheduled) -> Step | None:
        """An event's place among the turns to come, if those are known so far ahead."""

    @abstractmethod
    def next_turn_moment(self, board: Board, slot: Slot) -> Moment: ...

    @abstractmethod
    def can_spoil(self, board: Board, slot: Slot) -> bool:
        """Whether damage now would spoil an action of this slot's."""

    @abstractmethod
    def why_not_rejoin(self, board: Board, own: Slot, mob: Slot) -> str | None:
        """Why the member in the slot `own` cannot take the mob's place in the order just now."""

    def declared(self, board: Board, slot: Slot) -> tuple[Choice, ...]:
        """The actions that a slot chose before its roll."""
        return ()

    def takes_declarations(self, board: Board) -> bool:
        return False

    def rolling_with(self, board: Board, slot: Slot) -> Stats | None:
        """The stats that a slot's latest rolls were asked for with, if later edits must not change them."""
        return None


def _wait(board: Board) -> Wait | None:
    now = board.now
    return board.clock.waiting(board) if now.running and not (now.up or now.stop) else None


class Clock(ClockQueries, ABC):
    """What commands do to a clock."""

    @abstractmethod
    def start(self, draft: Draft) -> None: ...

    @abstractmethod
    def advance(self, draft: Draft) -> Turn | Stop | Wait | None:
        """Nobody is up: move on to whatever comes next. None means that nobody can act."""

    @abstractmethod
    def give_turn(self, draft: Draft, slot: Slot) -> Turn:
        """Begin the turn that a slot has due, because it is next or has been picked."""

    @abstractmethod
    def place(self, draft: Draft, slot: Slot) -> None:
        """Set when a standing slot is `due`, after something about it has changed."""

    @abstractmethod
    def join(self, draft: Draft, slot: Slot) -> None:
        """Bring in a newcomer."""

    def revive(self, draft: Draft, slot: Slot) -> None:
        """Bring back someone who was healed from down."""
        self.join(draft, slot)

    @abstractmethod
    def withdraw(self, draft: Draft, slot: Slot, announce: bool) -> None:
        """Forget what a slot had to come, because it is down or the fight is over."""

    @abstractmethod
    def split_off(self, draft: Draft, own: Slot, owed_a_turn: bool) -> None:
        """Adjust the copy of a mob's records that a member has just left it with."""

    @abstractmethod
    def act(self, draft: Draft, turn: Turn, choice: Choice, note: str, fixed: Mapping[str, int]) -> None:
        """End a turn with an action. `fixed` has any of the `overrides`."""

    @abstractmethod
    def decline(self, draft: Draft, turn: Turn) -> None: ...

    def defer(self, draft: Draft, turn: Turn) -> None:
        """Put off a turn that `may_defer` allows."""

    def hold(self, draft: Draft, turn: Turn) -> None:
        draft.slot(draft.slots[turn.slot]).held = self.set_aside(draft, turn)

    def set_aside(self, draft: Draft, turn: Turn) -> Turn:
        """Make sure that a turn which is held or lost does not come straight back."""
        return turn

    @abstractmethod
    def resume(self, draft: Draft, slot: Slot) -> None:
        """Let a slot cut in with the turn that it holds, or else with the one that it missed."""

    @abstractmethod
    def put_back(self, draft: Draft, turn: Turn, to_reroll: bool = False) -> None:
        """Make a turn that has begun one that is still to come."""

    @abstractmethod
    def react(self, draft: Draft, slot: Slot, reaction: Reaction, cost: int) -> None: ...

    @abstractmethod
    def rolled(self, draft: Draft, slot: Slot) -> None:
        """A roll that was owed has come, or a roll has been corrected."""

    @abstractmethod
    def move(self, draft: Draft, slot: Slot, number: int) -> None: ...

    @abstractmethod
    def shift(self, draft: Draft, slot: Slot, later: int, why: str) -> None:
        """Make a slot's next turn come so much later or, if that is negative, sooner."""

    @abstractmethod
    def move_beside(self, draft: Draft, slot: Slot, turn: Turn, before: bool) -> bool:
        """Move a slot to just before or after a turn that has begun. Returns False if it has no place yet."""

    def pin(self, draft: Draft, slot: Slot, pin: int) -> None:
        """Settle a slot's ties: the lowest pin goes first."""
        draft.slot(slot).pin = pin

    @abstractmethod
    def swap(self, draft: Draft, one: Slot, other: Slot, card: str | None) -> None:
        """Trade the places of two slots that are due. `card` says which of the other's cards is meant."""

    def redraw(self, draft: Draft, slot: Slot) -> bool:
        """Give a slot new cards for this round. Returns False if the rule has none."""
        return False

    @abstractmethod
    def bid(self, draft: Draft, who: Who, points: int) -> None:
        """Take a bid that `who` can afford."""

    @abstractmethod
    def spoil(self, draft: Draft, slot: Slot) -> None: ...
