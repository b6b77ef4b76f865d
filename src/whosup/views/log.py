"""What has happened, for one viewer: the log, and the summary that programs read."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from whosup.engine import counters, schedule
from whosup.engine.board import Board
from whosup.engine.events import Event, Line, fold
from whosup.engine.history import History
from whosup.engine.state import REMINDERS, Combatant, Counter, Effect
from whosup.engine.supplied import fight_variables
from whosup.engine.viewer import GM, Viewer
from whosup.errors import Refused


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
        if (text := _text(board, viewer, line)) is not None:
            detail = line.detail if viewer.gm or line.public_detail else ""
            stamp = "" if line.at is None else board.clock.stamp(line.at)
            yield LogEntry(line.at, stamp, text, detail, line.notice)


def _text(board: Board, viewer: Viewer, line: Line) -> str | None:
    """None if the line names someone whom the viewer must not know of."""
    own = line.parts if viewer.gm else line.for_players or line.parts
    parts = [part if isinstance(part, str) else viewer.name(board, part) for part in own]
    return None if None in parts else "".join(map(str, parts))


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


def to_undo(history: History) -> str:
    """What undo would take back, in the log's words, or nothing."""
    return _headline(history.board, history.done[-1]) if len(history.done) > 1 else ""


def to_redo(history: History) -> str:
    """What redo would do again, in the log's words, or nothing."""
    if not history.undone:
        return ""
    # Only the fight after the event can name someone who joins in it.
    event = history.undone[-1]
    return _headline(Board(history.rule, fold(history.state, event)), event)


def _headline(board: Board, event: Event) -> str:
    """The first line of what the GM asked for, rather than of what followed from it."""
    line = min(event.lines, key=lambda line: line.notice, default=None)
    if not (line and (text := _text(board, GM, line))):
        return "the last step"
    others = {other.parts[0] for other in event.lines if _deed(other) == _deed(line)} - {line.parts[0]}
    return f"{text}, and {len(others)} more" if others and _deed(line) else text


def _deed(line: Line) -> str:
    """What someone does in a line that begins with their name, such as "takes" or "joins"."""
    who, *rest = line.parts
    return "".join(str(rest[0]).split()[:1]) if isinstance(who, int) and rest else ""


def roll_result(event: Event) -> dict[str, str]:
    """What a `dice` command rolled, for its sender. A hidden character's roll is in no public log."""
    line = event.lines[0]
    rolled, _, result = str(line.parts[-1]).removeprefix(" rolls ").rpartition(": ")
    return {"dice": rolled, "result": result, "working": line.detail}


def moment(history: History, viewer: Viewer) -> dict[str, Any]:
    board = history.board
    now, wait = board.now, board.clock.wait(board)
    told: dict[str, Any] = {
        "phase": now.phase,
        "up": now.up and viewer.name(board, now.up.slot),
        board.clock.unit: now.time,
    }
    if wait and wait.choices:
        told |= {
            "phase": "pick",
            "choices": [name for id in wait.choices if (name := viewer.name(board, id))],
        }
    return told


def reminders(board: Board, viewer: Viewer) -> dict[int, str]:
    """What the rule has told the GM, and they have yet to see, by the number that `seen` takes."""
    waiting = board.table(REMINDERS).values() if viewer.gm else ()
    return {r.id: f"{board.name(r.about)}: {r.text}" if r.about else r.text for r in waiting}


def shown_variables(board: Board, viewer: Viewer) -> dict[str, int]:
    """The rule's variables for the whole fight."""
    shown = board.rule.file.variables
    return {name: value for name, value in fight_variables(board).items() if viewer.gm or shown[name].show}


def summary(history: History, viewer: Viewer) -> dict[str, Any]:
    """The object of `--json`. Its keys are promised to other programs."""
    board = history.board
    named = {name: who for who in board.combatants.values() if (name := viewer.name(board, who.id))}
    counted = {name: known_counters(board, viewer, who) for name, who in named.items()}
    only_if_any = {
        "reminders": [{"number": id, "text": text} for id, text in reminders(board, viewer).items()],
        "variables": shown_variables(board, viewer),
        "events": [
            {"title": event.title, "when": board.clock.describe(board, event.at)}
            for event in (schedule.upcoming(board) if viewer.gm else ())
        ],
    }
    return {key: value for key, value in only_if_any.items() if value} | {
        "rules": board.rule.name,
        "turns": list(_turns(history, viewer)),
        **moment(history, viewer),
        "combatants": {
            name: _with_temp_hp(known_stats(board, viewer, who), who) for name, who in named.items()
        },
        "counters": {
            name: {counter.title: left for counter, left in own} for name, own in counted.items() if own
        },
        "effects": [
            {"name": effect.name, "on": on}
            for effect in known_effects(board, viewer, board.effects.values())
            if (on := [name for id in board.individuals(effect.on) if (name := viewer.name(board, id))])
        ],
    }


def _with_temp_hp(stats: dict[str, Any], combatant: Combatant) -> dict[str, Any]:
    """A rule's own stat of that name keeps its meaning."""
    return stats | {"temp_hp": stats.get("temp_hp", combatant.temp_hp)} if stats else stats


def known_counters(board: Board, viewer: Viewer, combatant: Combatant) -> list[tuple[Counter, int]]:
    """Each counter that the viewer may know of, with how many are left."""
    theirs = counters.of(board, combatant).values() if viewer.knows_numbers(board, combatant.id) else ()
    return [(each, counters.left(combatant, each)) for each in theirs if viewer.gm or not each.secret]


def known_effects(board: Board, viewer: Viewer, effects: Iterable[Effect]) -> list[Effect]:
    """Those that the viewer knows of, the oldest first. Players are told of none until the fight starts."""
    told = {e.id: e for e in effects if viewer.gm or not (e.secret or board.now.preparing)}
    return [told[id] for id in sorted(told)]


def _defaults(board: Board) -> dict[str, Any]:
    return {name: stat.default for name, stat in board.rule.stats.items()}


def known_stats(board: Board, viewer: Viewer, combatant: Combatant) -> dict[str, Any]:
    if not viewer.knows_numbers(board, combatant.id):
        return {}
    values: dict[str, Any] = board.fact(_defaults) | board.stats(combatant)
    for name in (name for name in board.rule.worked_out if board.rule.stats[name].variable):
        # A start that cannot be worked out is reported when the order needs it.
        with suppress(Refused):
            values[name] = board.worked_out(combatant, name)
    values |= {
        name: float(values[name]) for name in board.rule.decimal_stats if isinstance(values[name], str)
    }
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
