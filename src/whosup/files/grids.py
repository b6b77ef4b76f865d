"""A roster file of any kind, as rows of text."""

import csv
import json
import re
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from io import BytesIO, TextIOWrapper
from zipfile import BadZipFile, ZipFile

from whosup.errors import Refused
from whosup.files import children, chummer, json_sheets, kinds
from whosup.files.creatures import Creature
from whosup.text import FILE_LIMIT, decode_with_notes, plain, size

ROW_LIMIT = 5000
COLUMN_LIMIT = 500
_FILLED_LIMIT = 200_000
_LINE_LIMIT = 2**20
_CELL_LENGTH = 2000
_UNPACKED_LIMIT = 100 * 1024 * 1024
_SECONDS = 10
_XLS = b"\xd0\xcf\x11\xe0"
_WORKBOOKS = (b"PK", _XLS)
_XLS_NOTE = "In an old .xls workbook, an error such as #REF! reads as an empty cell; xlsx keeps them apart."
_TOO_BIG = (
    f"that is over the limit of {ROW_LIMIT:,} rows, {COLUMN_LIMIT} columns or {_FILLED_LIMIT:,} filled cells"
)
_OPEN_QUOTE = "a double quote is opened and not properly closed"


@dataclass(frozen=True)
class Grid:
    rows: dict[int, list[str]]
    """By the number that a spreadsheet shows, without the empty ones."""
    sheet: str = ""
    hidden: bool = False
    records: bool = False
    """Made from another tool's file, so the first row is the headings and every other is a creature."""
    notes: tuple[str, ...] = ()
    fault: str = ""
    """Why this way of reading the file fails, should it be the right way."""
    creatures: Mapping[int, Creature] = field(default_factory=dict)
    """What another tool's file gives beyond the cells, such as attacks, by row."""


def _tidy(cell: str) -> str:
    # No name or stat is this long, so a longer cell is not used, or is refused whatever its end.
    return " ".join(plain(cell.strip()[:_CELL_LENGTH]).split()) if cell else ""


def _grid(rows: Iterable[list[str]], first: int = 1) -> Grid:
    kept: dict[int, list[str]] = {}
    number, filled = first - 1, 0
    try:
        for number, row in enumerate(rows, first):
            if not any(row):
                continue
            filled += len(row) - row.count("")
            if any(row[COLUMN_LIMIT:]) or len(kept) > ROW_LIMIT or filled > _FILLED_LIMIT:
                return Grid(kept, fault=_TOO_BIG)
            if any(cells := [*map(_tidy, row[:COLUMN_LIMIT])]):
                kept[number] = cells
    except csv.Error:
        return Grid(kept, fault=f"row {number + 1}: a cell is too long, or {_OPEN_QUOTE}")
    except Refused as error:
        return Grid(kept, fault=f"row {number + 1}: {error.cause}")
    return Grid(kept)


def grids(data: bytes, source: str) -> list[Grid]:
    """Each sheet of a workbook, or each way to split a text table. The headings will tell which is meant."""
    try:
        if len(data) > FILE_LIMIT:
            raise Refused(f"the file is over the limit of {size(FILE_LIMIT)}")
        kinds.refuse_other_binary(data)
        if data.startswith(_WORKBOOKS) and b"\0" in data:
            notes = [_XLS_NOTE] if data.startswith(_XLS) else []
            found = [
                replace(_grid(rows), sheet=name, hidden=hidden) for name, hidden, rows in _workbook(data)
            ]
        else:
            text, notes = decode_with_notes(data, source)
            found = _text_grids(text)
        return [replace(grid, notes=(*notes, *grid.notes)) for grid in found]
    except Refused as error:
        raise Refused(error.cause, source, error.line) from None


def _of_creatures(sheet: json_sheets.CreatureSheet) -> Grid:
    grid, creatures = _grid(sheet.rows(), 0), dict(enumerate(sheet.creatures, 1))
    return replace(grid, sheet=sheet.name, records=True, notes=tuple(sheet.notes), creatures=creatures)


def _text_grids(text: str) -> list[Grid]:
    if json_sheets.is_json(text):
        return [*map(_of_creatures, json_sheets.sheets(text))]
    if chummer.is_character(text):
        notes: list[str] = []
        return [_of_creatures(json_sheets.CreatureSheet("", [chummer.creature(text, notes)], notes))]
    kinds.refuse_other_text(text)
    if max(text.count("\n"), text.count("\r")) > _LINE_LIMIT:
        raise Refused(_TOO_BIG)
    # A spreadsheet can save a million empty rows after the last full one.
    data = text.encode().rstrip(b"\t;, \r\n")
    return [_grid(_split(data, mark)) for mark in [mark for mark in "\t;,|" if mark in text] or ","]


def _split(data: bytes, separator: str) -> Iterator[list[str]]:
    raw: list[str] = []

    def lines() -> Iterator[str]:
        for line in TextIOWrapper(BytesIO(data), "utf-8", newline=""):
            if len(line) > _LINE_LIMIT:
                raise Refused(f"it is over the limit of {size(_LINE_LIMIT)}")
            raw.append(line)
            yield line

    for row in csv.reader(lines(), delimiter=separator, skipinitialspace=True):
        # Loosely read, `"Big" Jim` is a name, but a quote that is never closed swallows what follows it.
        if raw[1:] or raw[0].count('"') % 2:
            tight = (re.sub(rf'" +(?=[{separator}\r\n]|$)', '"', line) for line in raw)
            try:
                next(csv.reader(tight, delimiter=separator, skipinitialspace=True, strict=True))
            except csv.Error:
                raise Refused(_OPEN_QUOTE) from None
        raw.clear()
        yield row


def _workbook(data: bytes) -> list[tuple[str, bool, list[list[str]]]]:
    # Imported here, so that the exact odds can read a scene where the workbook reader is not installed.
    from whosup.files import workbook_child

    damaged = "this is no workbook, or it is damaged, too large or has a password; save the roster as CSV"
    try:
        parts = ZipFile(BytesIO(data)).infolist() if data.startswith(b"PK") else []
        kinds.refuse_other_archive({part.filename for part in parts})
        if sum(part.file_size for part in parts) > _UNPACKED_LIMIT:
            raise Refused(f"unpacked, the workbook is over the limit of {size(_UNPACKED_LIMIT)}")
        child, env = children.command(workbook_child), children.environment()
        read = subprocess.run(child, env=env, input=data, capture_output=True, timeout=_SECONDS)
    except (BadZipFile, NotImplementedError, ValueError, subprocess.TimeoutExpired):
        raise Refused(damaged) from None
    if read.returncode == workbook_child.TOO_WIDE:
        raise Refused(
            f"the workbook spans over the limit of {workbook_child.CELL_LIMIT:,} cells; "
            "copy the roster to a new one"
        )
    if read.returncode:
        raise Refused(damaged)
    sheets: list[tuple[str, bool, list[list[str]]]] = json.loads(read.stdout)
    return sheets
