"""TOML as GMs type it, with the line of each key."""

import re
import tomllib
from typing import Any

from whosup.rules.declared import Mistake
from whosup.text import lines, plain

LINE_LIMIT = 2000
_KEY_PARTS = 8

_PART = r"""(?:[\w-]++|"(?:[^"\\]|\\.)*+"|'[^']*+')"""
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+{_PART}[ \t]*+){{{_KEY_PARTS}}}")
_DEFINITION = re.compile(r"\s*+(?:\[([^\]]++)\]|([^=#]++)=)")
_STRING = re.compile(r"""("(?:[^"\\]|\\.)*+"?)""")
_SPACES_AND_DASHES = str.maketrans(dict.fromkeys("\u00a0\u202f\u3000", " ") | dict.fromkeys("−–", "-"))

_HINTS = {
    ("Invalid value", "Expected newline"): 'formulas and words go in "quotes"',
    ("Illegal character '\\n'", "Unterminated string"): "a quote is opened and never closed",
    ("Cannot declare", "Cannot overwrite"): "this is given twice",
    ("Expected '='", "Expected ']'", "Invalid initial", "Invalid statement"): (
        'a line is key = value, a [section] or a # comment; a key with a space or an accent needs "quotes"'
    ),
}


def read(text: str) -> dict[str, Any]:
    rows = lines(text.removeprefix("\ufeff"))
    try:
        return _loads(rows)
    except Mistake as as_typed:
        # Curly quotes in a valid file are the author's own. In any other they may be a phone's.
        try:
            return _loads([_straightened(row) for row in rows])
        except Mistake as straightened:
            raise max(straightened, as_typed, key=lambda mistake: mistake.line or 0) from None


def mended(text: str) -> str:
    """The text that `read` took a file for, which any other TOML library will take too."""
    rows = lines(text.removeprefix("\ufeff"))
    try:
        _loads(rows)
    except Mistake:
        rows = [_straightened(row) for row in rows]
    return "\n".join(rows)


def _straightened(row: str) -> str:
    if row.isascii() or len(row) > LINE_LIMIT or _is_valid(row):
        return row
    pieces = _STRING.split(plain(row))
    return "".join(
        text if place % 2 else text.translate(_SPACES_AND_DASHES) for place, text in enumerate(pieces)
    )


def _is_valid(row: str) -> bool:
    try:
        _loads([row])
    except Mistake:
        return False
    return True


def _loads(rows: list[str]) -> dict[str, Any]:
    for number, row in enumerate(rows, 1):
        if len(row) > LINE_LIMIT:
            raise Mistake((), f"the line is over the limit of {LINE_LIMIT:,} characters", number)
        # tomllib's memory grows with the square of a dotted key's length, and adds up over lines.
        if _DEEP_KEY.search(row):
            raise Mistake((), f"the key is over the limit of {_KEY_PARTS} parts", number)
    try:
        return tomllib.loads("\n".join(rows))
    except RecursionError:
        raise Mistake((), "its brackets are nested too deeply") from None
    except ValueError as error:
        place = re.search(r" \(at (?:line (\d+), column \d+|end of document)\)", str(error))
        cause = str(error).replace(place[0], "") if place else str(error)
        cause = next((hint for starts, hint in _HINTS.items() if cause.startswith(starts)), cause)
        line = int(place[1]) if place and place[1] else len(rows)
        raise Mistake((), f"this line cannot be read: {cause}", line) from None


def line_of(text: str, key: tuple[str, ...]) -> int | None:
    """The line that comes nearest to defining `key`. tomllib keeps no positions."""
    section: list[str] = []
    best, found = 0, None
    for number, row in enumerate(lines(plain(text)) if key else (), 1):
        if not (match := _DEFINITION.match(row)):
            continue
        path = [step.strip().strip("\"'") for step in (match[1] or match[2]).split(".")]
        section, path = (path, path) if match[1] else (section, section + path)
        shared = min(len(path), len(key))
        if best < shared and tuple(path[:shared]) == key[:shared]:
            best, found = shared, number
    return found
