"""Run as a script: a workbook on standard input, and its sheets as JSON on standard output.

It has a process to itself, since a tiny workbook can make the reader ask for gigabytes and abort.
Calamine gives the values. It reads an error, and a formula that was never worked out, as an empty
cell, and knows no merged cells in an ods, so a survey of the XML finds those first.
"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, time
from io import BytesIO
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

CELL_LIMIT = 1_000_000
TOO_WIDE = 3
"""The exit status past that limit."""
_TEXT_LIMIT = 10_000_000
_MEMORY_LIMIT = 190 * 1024 * 1024


@dataclass
class _Survey:
    """Rows and columns count from 0."""

    height: int = 0
    width: int = 0
    valueless: dict[tuple[int, int], str] = field(default_factory=dict)
    merged: set[tuple[int, int, int]] = field(default_factory=set)
    """The first row, the column and the last row."""

    def reach(self, height: int, width: int) -> None:
        self.height, self.width = max(self.height, height), max(self.width, width)
        if self.height * self.width > CELL_LIMIT:
            sys.exit(TOO_WIDE)


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _attributes(element: Element) -> dict[str, str]:
    return {_local(name): value for name, value in element.items()}


def _place(reference: str) -> tuple[int, int]:
    letters, column = reference.rstrip("0123456789"), 0
    for letter in letters.upper():
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(reference[len(letters) :]) - 1, column - 1


def _xlsx_parts(archive: ZipFile) -> Iterator[tuple[str, str]]:
    links = {
        link.get("Id"): link.get("Target", "")
        for link in fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    }
    for sheet in map(_attributes, fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")):
        yield sheet["name"], "xl/" + re.sub("^/?xl/", "", links[sheet["id"]])


def _survey_xlsx(archive: ZipFile, surveys: dict[str, _Survey]) -> None:
    for name, part in _xlsx_parts(archive):
        survey, row = surveys[name], -1
        for _, element in iterparse(archive.open(part)):
            if (tag := _local(element.tag)) == "mergeCell":
                corners = [*map(_place, element.attrib["ref"].split(":"))]
                survey.merged.add((*corners[0], corners[-1][0]))
            elif tag == "row":
                row, column = int(element.get("r", row + 2)) - 1, -1
                for cell in element:
                    column = _place(cell.attrib["r"])[1] if "r" in cell.attrib else column + 1
                    if not (held := {_local(child.tag): child.text for child in cell}):
                        continue
                    survey.reach(row + 1, column + 1)
                    if cell.get("t") == "e":
                        survey.valueless[row, column] = held.get("v") or "#N/A"
                    elif "f" in held and not held.get("v") and not ("v" in held and cell.get("t") == "str"):
                        survey.valueless[row, column] = f"={held['f'] or '...'}"
                element.clear()


def _survey_ods(archive: ZipFile, surveys: dict[str, _Survey]) -> None:
    survey, row = _Survey(), 0
    for _, element in iterparse(archive.open("content.xml")):
        if (tag := _local(element.tag)) == "table":
            surveys[_attributes(element).get("name", "")], survey, row = survey, _Survey(), 0
        elif tag == "table-row":
            rows, column = int(_attributes(element).get("number-rows-repeated", 1)), 0
            for cell in element:
                about = _attributes(cell)
                columns, kind = int(about.get("number-columns-repeated", 1)), about.get("value-type")
                if kind or "formula" in about:
                    survey.reach(row + rows, column + columns)
                    shown = "".join(cell.itertext()).strip()
                    if shown and (kind in (None, "error") or about.get("string-value") == ""):
                        survey.valueless[row, column] = shown
                    elif not (kind or len(cell)):
                        survey.valueless[row, column] = "=" + about["formula"].partition("=")[2]
                if "number-rows-spanned" in about:
                    survey.merged.add((row, column, row + int(about["number-rows-spanned"]) - 1))
                column += columns
            row += rows
            element.clear()


def _surveys(data: bytes) -> dict[str, _Survey]:
    surveys = defaultdict[str, _Survey](_Survey)
    if data.startswith(b"PK"):
        archive = ZipFile(BytesIO(data))
        if "content.xml" in archive.namelist():
            _survey_ods(archive, surveys)
        elif "xl/workbook.xml" in archive.namelist():
            _survey_xlsx(archive, surveys)
    if sum(survey.height * survey.width for survey in surveys.values()) > CELL_LIMIT:
        sys.exit(TOO_WIDE)
    return surveys


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.12g}"
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)


def _rows(book: CalamineWorkbook, name: str, survey: _Survey) -> list[list[str]]:
    sheet = book.get_sheet_by_name(name)
    survey.reach(*(last + 1 for last in sheet.end or (0, 0)))
    rows = [[*map(_text, row)] for row in sheet.to_python(skip_empty_area=False)]
    rows += [[] for _ in range(survey.height - len(rows))]
    for row in rows:
        row += [""] * (survey.width - len(row))
    for (number, column), text in survey.valueless.items():
        rows[number][column] = text
    # An xls has no XML to survey, but calamine knows its merged cells.
    survey.merged |= {(first, column, last) for (first, column), (last, _) in sheet.merged_cell_ranges or ()}
    # A cell merged downwards holds for each row beside it. One merged across is a title.
    for first, column, last in survey.merged:
        for row in rows[first + 1 : last + 1] if column < survey.width else ():
            if any(row):
                row[column] = rows[first][column]
    return rows


def main() -> None:
    if sys.platform != "win32":
        import resource

        # macOS has the limit, and may refuse to set it.
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_LIMIT, _MEMORY_LIMIT))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    data = sys.stdin.buffer.read()
    surveys, book = _surveys(data), CalamineWorkbook.from_filelike(BytesIO(data))
    sheets = [
        (about.name, about.visible != SheetVisibleEnum.Visible, _rows(book, about.name, surveys[about.name]))
        for about in book.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet
    ]
    # One long shared text can stand in every cell.
    if sum(len(cell) for _, _, rows in sheets for row in rows for cell in row) > _TEXT_LIMIT:
        sys.exit(1)
    sys.stdout.write(json.dumps(sheets))


if __name__ == "__main__":
    main()
