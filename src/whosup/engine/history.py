"""A fight is its log. This works out the present state from the log, undo and redo included."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy

from whosup.engine.board import Board
from whosup.engine.events import Event, fold, merged
from whosup.engine.loading import with_settings
from whosup.engine.snapshot import Snapshot
from whosup.engine.state import State
from whosup.errors import Refused
from whosup.rules.rule import Rule

# Keeping every state of a long, crowded fight would cost hundreds of megabytes.
_KEEP_EVERY = 64


class History:
    def __init__(self, rule: Rule, seed: int, events: Iterable[Event] = ()) -> None:
        self._rule, self.seed = rule, seed
        self.log: list[Event] = []
        """All that was ever done, undo and redo too."""
        self.done: list[Event] = []
        """The commands that stand."""
        self.undone: list[Event] = []
        self.turn_began = 0
        """The log's length when the present turn, stop or wait came up. It never repeats."""
        self._states: list[State | None] = [State()]
        self.state = State()
        self._board: Snapshot | None = None
        self._at_start = self.state
        for event in events:
            self.add(event)

    @property
    def rule(self) -> Rule:
        """The rule with the present settings."""
        return with_settings(self._rule, self.state.settings)

    @property
    def board(self) -> Board:
        if self._board is None or self._board.state is not self.state:
            self._board = Snapshot(self.rule, self.state, self._board)
        return self._board

    @property
    def at_start(self) -> Board:
        """The fight just after `start` or, if it has not started, as it is now."""
        state = self._at_start
        return (
            self.board
            if self.state.now.preparing
            else Board(with_settings(self._rule, state.settings), state)
        )

    @contextmanager
    def as_one(self, command: str) -> Iterator[None]:
        """The events added inside become one event, known by `command`."""
        length, depth, state, turn_began = len(self.log), len(self.done), self.state, self.turn_began
        yield
        if len(events := self.log[length:]) < 2:
            return
        if any(event.kind != "do" for event in events):
            raise Refused("undo and redo cannot be sent together with other commands")
        del self.log[length:], self.done[depth:], self._states[depth + 1 :]
        event, self.state, self.turn_began = merged(command, events, state, self.state), state, turn_began
        self.add(event)

    def add(self, event: Event) -> None:
        before = _moment(self.state)
        if event.kind == "undo":
            self.undone.append(self.done.pop())
            self._states.pop()
            self.state = self._restore()
        elif event.kind == "redo":
            self._step(self.undone.pop())
        else:
            self.undone.clear()
            self._step(event)
        self.log.append(event)
        if _moment(self.state) != before:
            self.turn_began = len(self.log)

    def rewound(self, length: int) -> "History":
        """This history as it was with so many events."""
        return self if length == len(self.log) else History(self._rule, self.seed, self.log[:length])

    def branch(self) -> "History":
        """A copy, to which events can be added without changing this history."""
        other = copy(self)
        other.log, other.done, other.undone = self.log.copy(), self.done.copy(), self.undone.copy()
        other._states = self._states.copy()
        return other

    def adopt(self, branch: "History") -> None:
        """Take over a branch's board, and all that it worked out, once both have added the same event."""
        self.state = self._states[-1] = branch.state
        self._board = branch._board

    def _step(self, event: Event) -> None:
        preparing, self.state = self.state.now.preparing, fold(self.state, event)
        if preparing:
            self._at_start = self.state
        self.done.append(event)
        self._states.append(self.state)
        if (old := len(self.done) - _KEEP_EVERY) > 0 and old % _KEEP_EVERY:
            self._states[old] = None

    def _restore(self) -> State:
        place = len(self.done)
        while (state := self._states[place]) is None:
            place -= 1
        for later in range(place, len(self.done)):
            self._states[later + 1] = state = fold(state, self.done[later])
        return state


def _moment(state: State) -> object:
    now = state.now
    return now.phase, now.time, now.up and now.up.id, now.stop, 0 if now.up else now.answered
