"""CSV that a spreadsheet opens as it was meant."""

import csv
from collections.abc import Iterable
from io import StringIO

_STARTS_A_FORMULA = ("=", "+", "-", "@")


def _cell(value: object) -> object:
    risky = isinstance(value, str) and (
        value.lstrip().startswith(_STARTS_A_FORMULA) or value[:1] in ("\t", "\r")
    )
    return f"'{value}" if risky else value


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    """With a byte order mark, without which Excel misreads any accent."""
    out = StringIO()
    csv.writer(out).writerows(map(_cell, row) for row in rows)
    return out.getvalue().encode("utf-8-sig")
