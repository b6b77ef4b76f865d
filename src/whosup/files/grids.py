"""A roster file of any kind, as rows of text."""

import csv
import json
import subprocess
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import BytesIO, StringIO
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from whosup.errors import Refused
from whosup.files import other_tools
from whosup.text import FILE_LIMIT, decode, plain, size

ROW_LIMIT = 5000
COLUMN_LIMIT = 500
_UNPACKED_LIMIT = 100 * 1024 * 1024
_SECONDS = 10
_WORKBOOKS = (b"PK", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Grid:
    rows: dict[int, list[str]]
    """By the number that a spreadsheet shows, without the empty ones."""
    sheet: str = ""
    unit: str = "row"
    notes: tuple[str, ...] = ()
    fault: str = ""
    """Why this way of reading the file fails, should it be the right way."""


def _numbered(rows: Iterable[list[str]], first: int = 1) -> dict[int, list[str]]:
    kept: dict[int, list[str]] = {}
    for number, row in enumerate(rows, first):
        if not any(row):
            continue
        if any(row[COLUMN_LIMIT:]) or len(kept) == ROW_LIMIT:
            raise Refused(f"that is over the limit of {ROW_LIMIT:,} rows or {COLUMN_LIMIT} columns")
        if any(cells := [" ".join(plain(cell).split()) for cell in row[:COLUMN_LIMIT]]):
            kept[number] = cells
    return kept


def grids(data: bytes, source: str) -> list[Grid]:
    """Each sheet of a workbook, or each way to split a text table. The headings will tell which is meant."""
    try:
        if len(data) > FILE_LIMIT:
            raise Refused(f"the file is over the limit of {size(FILE_LIMIT)}")
        if data.startswith(_WORKBOOKS) and b"\0" in data:
            return [Grid(_numbered(rows), name) for name, rows in _workbook(data).items()]
        text = decode(data, source)
        if other_tools.is_json(text):
            table, notes = other_tools.table(text)
            return [Grid(_numbered(table, 0), unit="entry", notes=tuple(notes))]
        return list(_delimited(text))
    except Refused as error:
        raise Refused(error.cause, source, error.line) from None


def _delimited(text: str) -> Iterator[Grid]:
    if text.count("\n") + text.count("\r") > 2 * 2**20:
        raise Refused(f"that is over the limit of {ROW_LIMIT:,} rows")
    for separator in [mark for mark in "\t;,|" if mark in text] or [","]:

        def rows(strict: bool, separator: str = separator) -> Iterator[list[str]]:
            return csv.reader(
                StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
            )

        try:
            found, fault = _numbered(rows(strict=False)), ""
        except csv.Error:
            raise Refused("a cell is too long; is a double quote opened and never closed?") from None
        whole = 0
        try:
            for whole, _ in enumerate(rows(strict=True), 1):  # noqa: B007
                pass
        except csv.Error:
            # Loosely read, a quote that is never closed swallows the rows after it.
            swallowed = any(
                "\n" in cell or "\r" in cell
                for number, row in enumerate(rows(False))
                if number == whole
                for cell in row
            )
            fault = f"row {whole + 1}: a double quote is opened and not properly closed" if swallowed else ""
        yield Grid(found, fault=fault)


def _workbook(data: bytes) -> dict[str, list[list[str]]]:
    try:
        if (
            data.startswith(b"PK")
            and sum(part.file_size for part in ZipFile(BytesIO(data)).infolist()) > _UNPACKED_LIMIT
        ):
            raise Refused(f"unpacked, the workbook is over the limit of {size(_UNPACKED_LIMIT)}")
        child = [sys.executable, "-P", str(Path(__file__).with_name("workbook_child.py"))]
        read = subprocess.run(child, input=data, capture_output=True, timeout=_SECONDS, check=True).stdout
    except (BadZipFile, NotImplementedError, ValueError, subprocess.SubprocessError):
        raise Refused(
            "the workbook is damaged, has a password, or spans over a million cells; save it as CSV"
        ) from None
    if len(read) > FILE_LIMIT:
        raise Refused(f"the workbook's text is over the limit of {size(FILE_LIMIT)}")
    sheets: dict[str, list[list[str]]] = json.loads(read)
    return sheets
