"""What has happened, for one viewer: the log, and the summary that programs read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from whosup.engine.board import Board
from whosup.engine.events import Event, Line
from whosup.engine.history import History
from whosup.engine.state import Combatant
from whosup.engine.viewer import Viewer


@dataclass(frozen=True)
class LogEntry:
    """A line of the log, in words."""

    at: int | None
    stamp: str
    """The time, in a few characters."""
    text: str
    detail: str
    notice: bool


def _readable(history: History, viewer: Viewer, lines: Iterable[Line]) -> Iterator[LogEntry]:
    board, at_start = history.board, history.at_start
    for line in lines:
        if not (viewer.gm or _is_public(line, at_start)):
            continue
        parts = [part if isinstance(part, str) else viewer.name(board, part) for part in line.parts]
        if None not in parts:
            detail = line.detail if viewer.gm or line.public_detail else ""
            stamp = "" if line.at is None else board.clock.stamp(line.at)
            yield LogEntry(line.at, stamp, "".join(map(str, parts)), detail, line.notice)


def _is_public(line: Line, at_start: Board) -> bool:
    """What the GM does before the start is secret, unless it is only about the party that starts."""
    prepared_for = [part for part in line.parts if isinstance(part, int)] if line.at is None else []
    return line.public and all(at_start.has(id) and at_start.known(id).party for id in prepared_for)


def entries(history: History, viewer: Viewer, events: Iterable[Event] | None = None) -> Iterator[LogEntry]:
    """The log of the commands that stand, or of these among them, oldest first."""
    lines = (line for event in (history.done if events is None else events) for line in event.lines)
    return _readable(history, viewer, lines)


def latest(history: History, viewer: Viewer, most: int, skip: int = 0) -> list[LogEntry]:
    """A page of the log, newest first. Its cost does not grow with the fight's length."""
    lines = (line for event in reversed(history.done) for line in reversed(event.lines))
    return list(islice(_readable(history, viewer, lines), skip, skip + most))


def moment(history: History, viewer: Viewer) -> dict[str, Any]:
    board = history.board
    now = board.now
    return {"phase": now.phase, "up": now.up and viewer.name(board, now.up.slot), board.clock.unit: now.time}


def summary(history: History, viewer: Viewer) -> dict[str, Any]:
    """The object of `--json`. Its keys are promised to other programs."""
    board = history.board
    named = ((viewer.name(board, combatant.id), combatant) for combatant in board.combatants.values())
    return {
        "rules": board.rule.name,
        "turns": list(_turns(history, viewer)),
        **moment(history, viewer),
        "combatants": {name: known_stats(board, viewer, who) for name, who in named if name is not None},
    }


def known_stats(board: Board, viewer: Viewer, combatant: Combatant) -> dict[str, Any]:
    if not viewer.knows_numbers(board, combatant.id):
        return {}
    values = board.once("defaults", lambda: {name: stat.default for name, stat in board.rule.stats.items()})
    values = values | board.stats(combatant)
    return {name: value for name, value in values.items() if value is not None or name == "hp"}


def _turns(history: History, viewer: Viewer) -> Iterator[dict[str, Any]]:
    board = history.board
    amended = {turn: numbers for event in history.done for turn, numbers in event.amended.items()}
    for taken in (taken for event in history.done for taken in event.taken):
        who = viewer.name(board, taken.who)
        if who is None or (taken.hidden and not viewer.gm):
            continue
        turn: dict[str, Any] = {
            "who": who,
            "action": taken.action,
            **taken.numbers,
            **amended.get(taken.id, {}),
        }
        if viewer.gm:
            turn |= {key: text for key, text in (("name", taken.name), ("note", taken.note)) if text}
        yield turn
