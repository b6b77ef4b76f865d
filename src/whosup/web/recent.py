"""Holding the last few of something in memory, until a page asks for one by its id."""

import secrets
from typing import TypeVar

_T = TypeVar("_T")


def keep(recent: dict[str, _T], thing: _T, most: int) -> str:
    """Give the thing an id that cannot be guessed, and forget the oldest if there are now too many."""
    recent[id := secrets.token_hex(8)] = thing
    if len(recent) > most:
        del recent[next(iter(recent))]
    return id
