"""Reading JSON that another program wrote, where any value may be missing or of another type."""

import json
from typing import Any

from whosup.errors import Refused

Record = dict[str, object]
"""One creature, by the headings that a spreadsheet would have."""


def parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        raise Refused("the JSON is nested too deeply") from None
    except json.JSONDecodeError as error:
        raise Refused(f"this is not valid JSON: {error.msg.removesuffix(' at')}", line=error.lineno) from None
    except ValueError:
        raise Refused("a number in the JSON is too long") from None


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
