"""Reading JSON that another program wrote, where any value may be missing or of another type."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from whosup.errors import Refused

Record = dict[str, object]
"""One creature, by the headings that a spreadsheet would have."""

VALUE_LIMIT = 600_000
"""For what is parsed at once, since a value then takes up to a hundred times the room of its text."""
_WINDOW = 1_000_000
_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"\s*")
# The brackets and commas of a list, and the start and the end of a page of an API.
_BETWEEN_ENTRIES = re.compile(r'(?:[\s,\[\]}]++|\{[^{}\[\]]{0,2000}"results"\s*:\s*\[)*+')


@contextmanager
def _refusing(text: str, start: int = 0) -> Iterator[None]:
    """`start` is the place in `text` of the piece that is being parsed."""
    try:
        yield
    except RecursionError:
        raise Refused("the JSON is nested too deeply") from None
    except json.JSONDecodeError as error:
        line = text.count("\n", 0, start) + error.lineno
        raise Refused(f"this is not valid JSON: {error.msg.removesuffix(' at')}", line=line) from None
    except ValueError:
        raise Refused("a number in the JSON is too long") from None


def _is_small(text: str) -> bool:
    return sum(map(text.count, "[{,")) <= VALUE_LIMIT


def parsed(text: str) -> Any:
    with _refusing(text):
        return json.loads(text)


def documents(text: str) -> Iterator[Any]:
    """Yield a file's JSON values, of which a Foundry pack has one a line. There is at least one.

    A list that is too long to parse at once is given entry by entry.
    """
    return _one_after_another(text) if _is_small(text) else _entries(text)


def _after(pattern: re.Pattern[str], text: str, place: int) -> int:
    return found.end() if (found := pattern.match(text, place)) else place


def _one_after_another(text: str) -> Iterator[Any]:
    place = 0
    while (place := _after(_SPACE, text, place)) < len(text):
        with _refusing(text):
            value, place = _DECODER.raw_decode(text, place)
        yield value


def _entries(text: str) -> Iterator[Any]:
    """The parser is shown only a window of the text, which bounds the memory that one entry can take."""
    too_big = f"the JSON is over the limit of {VALUE_LIMIT:,} values, and is no list of creatures"
    place, start, window = _after(_BETWEEN_ENTRIES, text, 0), 0, ""
    while text.startswith("{", place):
        if place >= start + len(window) - _WINDOW and start + len(window) < len(text):
            start, window = place, text[place : place + 2 * _WINDOW]
            if not _is_small(window):
                break
        with _refusing(text, start):
            try:
                value, end = _DECODER.raw_decode(window, place - start)
            except json.JSONDecodeError as error:
                is_cut = error.pos > len(window) - 10 or error.msg.startswith("Unterminated")
                if is_cut and start + len(window) < len(text):
                    break
                raise
        yield value
        if (place := _after(_BETWEEN_ENTRIES, text, start + end)) == len(text):
            return
    raise Refused(too_big)


def as_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.12g}"
    text = "" if value is None else "(a list or object)" if isinstance(value, list | dict) else str(value)
    return text.encode(errors="replace").decode()


def as_whole(value: object) -> int | None:
    """Return a whole number, whether it was saved as 3, 3.0 or "3"."""
    text = as_text(value).strip()
    return int(text) if text.removeprefix("-").isdecimal() and len(text) < 10 else None


def at(item: Any, *path: str) -> Any:
    for key in path:
        item = item.get(key) if isinstance(item, dict) else None
    return item


def each(item: Any, key: str) -> list[Any]:
    return found if isinstance(found := at(item, key), list) else []
