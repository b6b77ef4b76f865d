"""What has happened, for one viewer: the log, and the summary that programs read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from whosup.fight.board import Board
from whosup.fight.events import Event, Line
from whosup.fight.history import History
from whosup.fight.state import Combatant
from whosup.fight.viewer import Viewer


@dataclass(frozen=True)
class Entry:
    """A line of the log, in words."""

    at: int | None
    text: str
    detail: str
    notice: bool


def _readable(history: History, viewer: Viewer, lines: Iterable[Line]) -> Iterator[Entry]:
    board, at_start = history.board, history.at_start
    for line in lines:
        if not (viewer.gm or _is_public(line, at_start)):
            continue
        parts = [part if isinstance(part, str) else viewer.name(board, part) for part in line.parts]
        if None not in parts:
            detail = line.detail if viewer.gm or line.public_detail else ""
            yield Entry(line.at, "".join(map(str, parts)), detail, line.notice)


def _is_public(line: Line, at_start: Board) -> bool:
    """What the GM does before the start is secret, unless it is only about the party that starts."""
    prepared_for = [part for part in line.parts if isinstance(part, int)] if line.at is None else []
    return line.public and all(at_start.has(id) and at_start.known(id).party for id in prepared_for)


def entries(history: History, viewer: Viewer, events: Iterable[Event] | None = None) -> Iterator[Entry]:
    """The log of the commands that stand, or of these among them, oldest first."""
    lines = (line for event in (history.done if events is None else events) for line in event.lines)
    return _readable(history, viewer, lines)


def latest(history: History, viewer: Viewer, most: int, skip: int = 0) -> list[Entry]:
    """A page of the log, newest first. Its cost does not grow with the fight's length."""
    lines = (line for event in reversed(history.done) for line in reversed(event.lines))
    return list(islice(_readable(history, viewer, lines), skip, skip + most))


def moment(history: History, viewer: Viewer) -> dict[str, Any]:
    board = history.board
    now = board.now
    time = {"count": now.count} if board.rule.on_count else {"round": now.round}
    return {"phase": now.phase, "up": now.up and viewer.name(board, now.up.slot), **time}


def summary(history: History, viewer: Viewer) -> dict[str, Any]:
    """The object of `--json`. Its keys are promised to other programs."""
    board = history.board
    named = ((viewer.name(board, combatant.id), combatant) for combatant in board.combatants.values())
    return {
        "rules": board.rule.name,
        "turns": list(_turns(history, viewer)),
        **moment(history, viewer),
        "combatants": {name: stats(board, viewer, who) for name, who in named if name is not None},
    }


def stats(board: Board, viewer: Viewer, combatant: Combatant) -> dict[str, Any]:
    if not viewer.knows_numbers(board, combatant.id):
        return {}
    values = board.once("defaults", lambda: {name: stat.default for name, stat in board.rule.stats.items()})
    values = values | combatant.stats
    return {name: value for name, value in values.items() if value is not None or name == "hp"}


def _turns(history: History, viewer: Viewer) -> Iterator[dict[str, Any]]:
    board = history.board
    timed = {turn: times for event in history.done for turn, times in event.timed.items()}
    for taken in (taken for event in history.done for taken in event.taken):
        who = viewer.name(board, taken.who)
        if who is None or (taken.hidden and not viewer.gm):
            continue
        turn: dict[str, Any] = {"who": who, "action": taken.action, **taken.numbers}
        if taken.id in timed:
            turn["lands"], turn["end"] = timed[taken.id]
        if viewer.gm:
            turn |= {key: text for key, text in (("name", taken.name), ("note", taken.note)) if text}
        yield turn
