"""Boards that never change, and what they keep so that a turn costs little to show.

A turn changes a few records of a crowded fight. `Snapshot.recall` notes each **fact** that some work
reads, such as one combatant's record. A later snapshot reuses the result if those facts are the same.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from operator import is_
from typing import Any, NamedTuple, TypeVar, cast

from whosup.engine.board import Board
from whosup.engine.records import Records
from whosup.engine.state import COMBATANTS, EFFECTS, GONE, SLOTS, Effect, Known, Now, State
from whosup.rules.rule import Rule

_T = TypeVar("_T")
_Call = tuple[Any, ...]
"""A function of a board, and its other arguments."""


class _Result(NamedTuple):
    value: Any
    read: dict[_Call, Any]
    """The facts that it was worked out from, in the order that they were read."""


class _Work(NamedTuple):
    results: dict[_Call, _Result]
    facts: dict[_Call, Any]


class _Facts(dict[_Call, Any]):
    """Each is worked out when it is first asked for. One that has not changed stays the same object."""

    def __init__(self, board: Board, earlier: Mapping[_Call, Any]) -> None:
        self._board, self._earlier = board, earlier

    def __missing__(self, call: _Call) -> Any:
        value = call[0](self._board, *call[1:])
        if (old := self._earlier.get(call, value)) is not value and old == value:
            value = old
        self[call] = value
        return value


class Snapshot(Board):
    """What one screen has worked out serves the next, and what `earlier` worked out may serve again."""

    def __init__(self, rule: Rule, state: State, earlier: "Snapshot | None" = None) -> None:
        super().__init__(rule, state)
        self.state = state
        self._known: dict[int, Known] = {}
        self._kept: dict[Hashable, Any] = {}
        self._results: dict[_Call, _Result] = {}
        self._earlier: _Work = earlier._work() if earlier and earlier.rule is rule else _Work({}, {})
        self._facts: _Facts = _Facts(self, self._earlier.facts)

    def _work(self) -> _Work:
        """A snapshot that no screen was drawn from hands on what it was given."""
        return _Work(self._results, dict(self._facts)) if self._results else self._earlier

    def once(self, key: Hashable, work: Callable[[], _T]) -> _T:
        if key not in self._kept:
            self._kept[key] = work()
        kept: _T = self._kept[key]
        return kept

    def fact(self, function: Callable[..., _T], *arguments: Hashable) -> _T:
        value: _T = self._facts[function, *arguments]
        return value

    def recall(self, function: Callable[..., _T], *arguments: Hashable) -> _T:
        call = (function, *arguments)
        if (result := self._results.get(call)) is None:
            result = self._earlier.results.get(call)
            if result is None or not self._still_true(result.read):
                tracer = _Tracer(self)
                result = _Result(function(tracer, *arguments), tracer.facts_read)
            self._results[call] = result
        value: _T = result.value
        return value

    def _still_true(self, read: dict[_Call, Any]) -> bool:
        """It stops at the first change, since a later fact may be about someone who has gone."""
        return all(map(is_, map(self._facts.__getitem__, read), read.values()))

    def known(self, id: int) -> Known:
        return self._known.get(id) or self._known.setdefault(id, super().known(id))


class _Tracer(Board):
    """A snapshot that notes what is read from it. It has no `tables` or `ids`, which it could not watch."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self.rule, self.over_sides = snapshot, snapshot.rule, {}
        self.facts_read: dict[_Call, Any] = {}
        self.now = cast(Now, _TracedNow(self))
        self.combatants, self.slots = self.table(COMBATANTS), self.table(SLOTS)
        self.effects, self.gone = self.table(EFFECTS), self.table(GONE)

    def fact(self, function: Callable[..., _T], *arguments: Hashable) -> _T:
        call = (function, *arguments)
        value: _T = self._snapshot._facts[call]
        self.facts_read[call] = value
        return value

    def once(self, key: Hashable, work: Callable[[], _T]) -> _T:
        # What `work` read is not known, so the result lasts for this snapshot alone.
        self.fact(_this_moment)
        return self._snapshot.once(key, work)

    def table(self, records: Records[_T]) -> Mapping[int, _T]:
        return _TracedTable(self, records)

    def known(self, id: int) -> Known:
        return self.fact(Snapshot.known, id)

    def effects_on(self, id: int) -> list[Effect]:
        return self.fact(Snapshot.effects_on, id)


class _TracedNow:
    def __init__(self, tracer: _Tracer) -> None:
        self._tracer = tracer

    def __getattr__(self, name: str) -> Any:
        return self._tracer.fact(_of_now, name)


class _TracedTable(Mapping[int, _T]):
    def __init__(self, tracer: _Tracer, records: Records[_T]) -> None:
        self._tracer, self._records = tracer, records

    def __getitem__(self, id: int) -> _T:
        record: _T | None = self._tracer.fact(_record, self._records, id)
        if record is None:
            raise KeyError(id)
        return record

    def __iter__(self) -> Iterator[int]:
        return iter(self._tracer.fact(_ids, self._records))

    def __len__(self) -> int:
        return len(self._tracer.fact(_ids, self._records))

    def __bool__(self) -> bool:
        return self._tracer.fact(_has_any, self._records)


def _this_moment(board: Board) -> object:
    return object()


def _of_now(board: Board, name: str) -> Any:
    return getattr(board.now, name)


def _record(board: Board, records: Records[Any], id: int) -> Any:
    return board.table(records).get(id)


def _ids(board: Board, records: Records[Any]) -> list[int]:
    return list(board.table(records))


def _has_any(board: Board, records: Records[Any]) -> bool:
    return bool(board.table(records))
