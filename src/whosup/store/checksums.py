"""SQLite does not notice a flipped bit in a value, so each row that matters ends with a checksum."""

from collections.abc import Sequence
from typing import Any
from zlib import crc32

from whosup.errors import Refused


class StoreFailed(Refused):
    """The store, not the command, was at fault."""


def sealed(*values: object) -> tuple[object, ...]:
    return *values, crc32("\0".join(map(str, values)).encode())


def intact(row: Sequence[Any]) -> bool:
    return bool(sealed(*row[:-1])[-1] == row[-1])


def verified(row: Sequence[Any], what: str) -> Sequence[Any]:
    """A row's values without its checksum."""
    if not intact(row):
        raise damaged(what)
    return row[:-1]


def damaged(what: str) -> StoreFailed:
    return StoreFailed(f"{what} is damaged; bring it back from an export or a backup")
