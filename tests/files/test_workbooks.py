from datetime import date

import pytest
from files.reading import added, lines, ods, ods_cell, patched, read, refusal, saved, xlsx
from odf.table import CoveredTableCell, TableCell
from openpyxl import Workbook

HEAD = ["Name", "HP"]


@pytest.mark.parametrize("book", [xlsx, ods])
def test_a_workbook_with_a_title_and_gaps(book):
    rows = [["Our party"], [None], [None, "Character", "Initiative", "Health", "Hidden", "Qty", "Notes"]]
    rows += [[None, "Zoë", "7+2D6", "8/10", True], [None], [None, "Guard", 3, 10, False, 2, "bored"]]
    roster = read(book(*rows), "sr2")
    assert lines(roster) == [
        "Zoë reaction=7 dice=2 hp=8 max_hp=10 hidden=yes",
        "Guard reaction=3 hp=10 hidden=no copies=2",
    ]
    assert roster.unused == ["Notes"]


def test_the_empty_rest_of_an_ods_sheet_is_no_burden():
    rest = [ods_cell(None, numbercolumnsrepeated=16384)]
    assert added(ods(HEAD, ["Ann", 9], rest, repeats={3: 1_048_000})) == ["Ann hp=9"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (
            xlsx(HEAD, ["Ann", date(2026, 12, 15)]),
            'hp is "2026-12-15", which the spreadsheet has made a date',
        ),
        (ods(HEAD, ["Ann", TableCell(valuetype="date", datevalue="2026-12-15")]), "made a date"),
        (xlsx(HEAD, ["Ann", "#DIV/0!"]), 'hp is "#DIV/0!", a spreadsheet\'s error'),
        (xlsx(HEAD, ["Ann", "=4+5"]), 'hp is "=4+5", a formula with no saved value'),
        (ods(HEAD, ["Ann", TableCell(formula="of:=4+5")]), 'hp is "=4+5", a formula with no saved value'),
        (
            patched(
                ods(HEAD, ["Ann", ods_cell("#REF!", formula="of:=[.Z1]")]),
                b'table:formula="',
                b'office:string-value="" xmlns:calcext="urn:calcext" table:formula="',
            ),
            "a spreadsheet's error",
        ),
    ],
    ids=["xlsx date", "ods date", "xlsx error", "xlsx formula", "ods formula", "ods error"],
)
def test_a_cell_without_a_value_is_not_taken_for_an_empty_one(data, cause):
    said = refusal(data)
    assert said.startswith("row 2: ")
    assert cause in said


def test_a_formula_gives_its_saved_value_and_an_unused_error_does_no_harm():
    data = xlsx([*HEAD, "Loot"], ["Ann", "=4+5", "#REF!"])
    assert added(patched(data, b"</f><v />", b"</f><v>9</v>")) == ["Ann hp=9"]


def test_a_cell_merged_downwards_holds_for_each_row():
    expected = ["Ann side=party", "Bob side=party", "Orc"]
    rows = [["Party"], ["Side", "Name"], ["party", "Ann"], [None, "Bob"], [None, "Orc"]]
    assert added(xlsx(*rows, merge=["A1:B1", "A3:A4"])) == expected
    rows[2][0], rows[3][0] = ods_cell("party", numberrowsspanned=2), CoveredTableCell()
    assert added(ods(*rows)) == expected


def test_headings_on_two_lines():
    data = xlsx(["Name", "HP", None], [None, "Current", "Max"], ["Ann", 9, 12], merge=["A1:A2", "B1:C1"])
    assert added(data) == ["Ann hp=9 max_hp=12"]


def test_one_sheet_is_read_and_the_others_are_named():
    book = Workbook()
    sheets = {
        "Template": [[*HEAD, "AC", "Qty"]],
        "Old": [[*HEAD, "AC"], ["Gone", 1, 1]],
        "Party": [HEAD, ["Ann", 9]],
        "Foes": [HEAD, ["Orc", 15]],
        "Words": [["word"]] * 5100,
    }
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book["Old"].sheet_state = "hidden"
    roster = read(data := saved(book))
    assert lines(roster) == ["Ann hp=9"]
    assert roster.notes == ["The sheet Party is read, and not Template, Old, Foes, Words."]
    assert added(data, sheet="foes") == ["Orc hp=15"]
