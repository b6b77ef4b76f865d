"""Rosters made on the spot, and what is read from them."""

import json
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P
from openpyxl import Workbook

from whosup import Refused
from whosup.engine import loading
from whosup.files.grids import grids
from whosup.files.roster import Choices, load
from whosup.rules.reading import builtin_text


def read(data, rule="dnd5e", **choices):
    if isinstance(data, list | dict):
        data = json.dumps(data)
    found = grids(data.encode() if isinstance(data, str) else data, "file")
    return load(found, "file", loading.load(builtin_text(rule), rule), Choices(**choices))


def lines(roster):
    return [sheet.command.line.removeprefix("add ") for sheet in roster.sheets]


def added(data, rule="dnd5e", **choices):
    return lines(read(data, rule, **choices))


def refusal(data, rule="dnd5e", **choices):
    with pytest.raises(Refused) as caught:
        read(data, rule, **choices)
    assert caught.value.source == "file"
    return caught.value.cause


def saved(book):
    book.save(out := BytesIO())
    return out.getvalue()


def xlsx(*rows, merge=(), cells=None):
    sheet = Workbook().active
    for row in rows:
        sheet.append(row)
    for place, value in (cells or {}).items():
        sheet[place] = value
    for span in merge:
        sheet.merge_cells(span)
    return saved(sheet.parent)


def ods_cell(value, **more):
    if isinstance(value, bool):
        return TableCell(valuetype="boolean", booleanvalue=str(value).lower(), **more)
    if isinstance(value, int):
        return TableCell(valuetype="float", value=value, **more)
    if not isinstance(value, str):
        return TableCell(**more) if value is None else value
    cell = TableCell(valuetype="string", **more)
    cell.addElement(P(text=value))
    return cell


def ods(*rows, repeats=None):
    book, table = OpenDocumentSpreadsheet(), Table(name="Party")
    for number, values in enumerate(rows, 1):
        table.addElement(row := TableRow(numberrowsrepeated=(repeats or {}).get(number, 1)))
        for value in values:
            row.addElement(ods_cell(value))
    book.spreadsheet.addElement(table)
    return saved(book)


def patched(data, old, new):
    """A workbook with XML that the libraries will not write."""
    source, out = ZipFile(BytesIO(data)), BytesIO()
    assert any(old in source.read(name) for name in source.namelist())
    with ZipFile(out, "w", ZIP_DEFLATED) as archive:
        for name in source.namelist():
            archive.writestr(name, source.read(name).replace(old, new))
    return out.getvalue()
