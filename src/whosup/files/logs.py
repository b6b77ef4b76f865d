"""A fight's log as Markdown or CSV, in the GM's version or the players'."""

import re
from collections.abc import Collection, Iterator
from itertools import groupby

from whosup.engine.history import History
from whosup.engine.viewer import Viewer
from whosup.files.markdown import escaped
from whosup.files.spreadsheet import csv_bytes
from whosup.text import printable
from whosup.views import log
from whosup.views.log import LogEntry

KINDS = {"md": "text/markdown", "csv": "text/csv"}


def _entries(history: History, viewer: Viewer) -> Iterator[LogEntry]:
    return log.entries(history, viewer, None if _may_see(history, viewer) else ())


def _may_see(history: History, viewer: Viewer) -> bool:
    """Before the start, the players do not know whom they will meet."""
    return viewer.gm or not history.state.now.preparing


def _item(entry: LogEntry, names: Collection[str | None]) -> str:
    """Turns stand out by a bold name, and the sums stand back."""
    turn = re.match(r"(.+?)(?: acts\b| takes a bonus turn|: )", entry.text)
    who = turn[1] if turn and turn[1] in names else ""
    text = f"**{escaped(who)}**" * bool(who) + escaped(entry.text)[len(escaped(who)) :]
    return f"- {text} *({escaped(entry.detail)})*" if entry.detail else f"- {text}"


def _standing(history: History, viewer: Viewer) -> Iterator[str]:
    board = history.board
    for who in board.combatants.values() if _may_see(history, viewer) else ():
        if (name := viewer.name(board, who.id)) is not None:
            stats = log.known_stats(board, viewer, who)
            health = [f"{stats['hp']}/{stats.get('max_hp', '?')} HP"] if stats.get("hp") is not None else []
            yield f"- **{escaped(name)}:** {', '.join(health + ['down'] * who.down) or 'standing'}"


def _markdown(history: History, viewer: Viewer, title: str | None) -> Iterator[str]:
    rule, board = history.rule, history.board
    names = {viewer.name(board, id) for id in (*board.combatants, *board.slots, *board.gone)}
    # A fight's name can be a spoiler.
    yield f"# {escaped(title if title and viewer.gm else rule.file.title)}"

    def headings(entry: LogEntry) -> tuple[str, str]:
        return ("Before the fight", "") if entry.at is None else board.clock.log_headings(entry.at)

    for heading, within in groupby(_entries(history, viewer), lambda entry: headings(entry)[0]):
        yield from ("", f"## {heading}", "")
        for (_, subheading), entries in groupby(within, headings):
            items = [_item(entry, names) for entry in entries if entry.text != heading]
            yield from [f"- **{subheading}**", *(f"    {item}" for item in items)] if subheading else items
    if standing := list(_standing(history, viewer)):
        yield from ("", "## How it stands", "", *standing)


def _cell(text: str) -> str:
    """A note such as 3/4 would be opened as a date."""
    return f"'{text}" if re.fullmatch(r"\d[\d\s/.,:%eE-]*", text) else printable(text)


def log_file(history: History, viewer: Viewer, kind: str, title: str | None = None) -> bytes:
    if kind == "md":
        return "\n".join([*_markdown(history, viewer, title), ""]).encode()
    rows = ((entry.at, _cell(entry.text), _cell(entry.detail)) for entry in _entries(history, viewer))
    return csv_bytes([(history.board.clock.unit.title(), "What happened", "Detail"), *rows])
