"""The GM's notes on a combatant. A command is one line, so in notes a ¶ stands for a new line."""

from collections.abc import Iterable

from whosup.text import plain

NOTES_LIMIT = 10_000
_NEW_LINE = "¶"


def as_notes(lines: Iterable[str]) -> str:
    return f" {_NEW_LINE} ".join(filter(None, map(str.strip, lines)))


def cut_to_fit(notes: str) -> str:
    notes, end = plain(notes), " (cut short)"
    return notes if len(notes) <= NOTES_LIMIT else notes[: NOTES_LIMIT - len(end)] + end


def lines_of(notes: str) -> list[str]:
    return list(filter(None, map(str.strip, notes.split(_NEW_LINE))))
