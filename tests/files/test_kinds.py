"""Files that are not the usual roster: each is read right, or refused as what it is."""

from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from files.reading import added, lines, read, refusal

ROOT = Path(__file__).parents[2]


def archive(part):
    with ZipFile(out := BytesIO(), "w") as zipped:
        zipped.writestr(part, "")
    return out.getvalue()


OTHERS = {
    "XML": ('<?xml version="1.0"?>\n<party><pc name="Ann"/></party>', "this is XML"),
    "bare XML": ("<compendium>\n<name>\nAnn\n</name>\n</compendium>", "this is XML"),
    "XML in UTF-16": ("<party><name>Ann</name></party>".encode("utf-16"), "this is XML"),
    "XML as xls": ('<?xml version="1.0"?><Workbook xmlns="urn:x:office:spreadsheet"><Table>', "saved as XML"),
    "HTML as xls": ("<table>\n<tr><td>Name</td></tr></table>", "a web page"),
    "HTML": ("<!DOCTYPE html>\n<html><body>", "a web page"),
    "PDF": (b"%PDF-1.4\nName\nAnn", "a PDF"),
    "picture": (b"\x89PNG\r\n\x1a\n\0\0", "a picture"),
    "Word": (archive("word/document.xml"), "a Word document"),
    "Numbers": (archive("Index/Document.iwa"), "Apple's Numbers"),
    "fight file": ("rules dnd5e\nadd Ann\nadd Bob\nstart", "a fight file"),
    "rule file": ((ROOT / "src/whosup/rules/builtin/dnd5e.toml").read_bytes(), "a rule file"),
    "export": ({"kind": "whosup fight", "format": 1, "name": "Alley", "fight": {}}, "whosup fights import"),
}


@pytest.mark.parametrize("kind", OTHERS)
def test_another_kind_of_file_is_refused_as_what_it_is(kind):
    data, cause = OTHERS[kind]
    assert cause in refusal(data)


def test_a_roster_that_only_resembles_another_kind_is_read():
    assert added("<Our party>\nName,HP\nRules Lawyer,9\nAdd Venture,8") == [
        '"Rules Lawyer" hp=9',
        '"Add Venture" hp=8',
    ]


def test_an_xls_keeps_its_merged_cells_and_says_what_it_cannot_show():
    """The file has Side and Name, with "party" merged down over Ann and Bob but not Orc."""
    roster = read((Path(__file__).parent / "merged.xls").read_bytes())
    assert lines(roster) == ["Ann side=party", "Bob side=party", "Orc"]
    assert "#REF!" in roster.notes[0]


@pytest.mark.parametrize(
    ("text", "encoding", "noted"),
    [
        ("Name\nMichał", "cp1250", True),
        ('[{"Name": "Zoë"}]', "cp1252", True),
        ("Name\nMichael", "cp1250", False),
        ("Name\nMichał", "utf-8", False),
        ("Name\nMichał", "utf-16", False),
    ],
)
def test_an_encoding_that_was_assumed_is_named(text, encoding, noted):
    assert any("Windows-1252" in note for note in read(text.encode(encoding)).notes) == noted
