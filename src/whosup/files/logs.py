"""A fight's log as Markdown or CSV, in the GM's version or the players'."""

import re
from collections.abc import Iterator

from whosup.fight import record
from whosup.fight.history import History
from whosup.fight.viewer import Viewer
from whosup.files.spreadsheet import csv_bytes
from whosup.text import printable

KINDS = {"md": "text/markdown", "csv": "text/csv"}


def _escaped(text: str) -> str:
    """Text that stays text, also at the start of a list item."""
    text = re.sub(r"[\\`*_\[\]|~#!@$]|^[-+]|(?<=\w):(?=/)|(?<=www)\.", r"\\\g<0>", printable(text))
    return (
        re.sub(r"^(\d+)([.)])", r"\1\\\2", text)
        .replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
    )


def _entries(history: History, viewer: Viewer) -> Iterator[record.Entry]:
    # Before the start, the players do not know whom they will meet.
    return record.entries(history, viewer, None if viewer.gm or history.state.now.phase != "setup" else ())


def _markdown(history: History, viewer: Viewer, title: str | None) -> Iterator[str]:
    rule, section = history.rule, ""
    # A fight's name can be a spoiler.
    yield f"# {_escaped(title if title and viewer.gm else rule.file.title)}"
    for entry in _entries(history, viewer):
        heading = (
            "Before the fight"
            if entry.at is None
            else "The fight"
            if rule.on_count
            else f"Round {entry.at}"
            if entry.at
            else "Surprise round"
        )
        if heading != section:
            yield from ("", f"## {heading}", "")
        section = heading
        count = f"**{entry.at}** " if rule.on_count and entry.at is not None else ""
        if entry.text != heading:
            yield f"- {count}{_escaped(entry.text)}" + (
                f" ({_escaped(entry.detail)})" if entry.detail else ""
            )


def log_file(history: History, viewer: Viewer, kind: str, title: str | None = None) -> bytes:
    if kind == "md":
        return "\n".join([*_markdown(history, viewer, title), ""]).encode()
    rows = ((entry.at, printable(entry.text), printable(entry.detail)) for entry in _entries(history, viewer))
    return csv_bytes([("Count" if history.rule.on_count else "Round", "What happened", "Detail"), *rows])
