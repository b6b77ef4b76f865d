"""Files that people mistake for rosters, each refused as what it is."""

import re
from collections.abc import Collection

from whosup.errors import Refused

_WANTED = "save the roster as CSV, xlsx or ods"
_PASTE = "copy its table into a spreadsheet, and save that as CSV"
OTHER_XML = f"this is XML, but no Chummer 5 character; {_WANTED}"
_BY_FIRST_BYTES = {
    rb"%PDF-": f"this is a PDF; {_PASTE}",
    rb"\{\\rtf": f"this is a word processor's document; {_PASTE}",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP": f"this is a picture; {_WANTED}",
    rb"\]\0\0": "this is compressed, as Chummer's .chum5lz files are; save the character as .chum5",
    rb"\x1f\x8b": "this is compressed; if it is a whole backup, use Restore a backup on the start page",
    rb"SQLite format 3\0": f"this is a database; {_WANTED}",
}
_BY_PART = {
    "word/document.xml": f"this is a Word document; {_PASTE}",
    "Index/Document.iwa": "this is a file of Apple's Numbers or Pages; export the roster from there as CSV",
}
# The first that fits is the one. Many programs save a web page or XML under a name that ends in .xls.
_BY_TEXT = {
    r"\A\s*<\?xml.*(<workbook|<office:document)": "this is a spreadsheet saved as XML; "
    f"open it, and {_WANTED}",
    r"\A\s*<.*<(html|table)\b|\A\s*<(!doctype html|html|table)\b": "this is a web page (HTML), whatever "
    f"its name ends in; open it in a spreadsheet, and {_WANTED}",
    r"\A\s*(<\?xml|<!--|<!doctype|<([\w:.-]+)[\s>].*?(</\2>|<[\w:.-]+[\s>/]))": OTHER_XML,
    r"^format *= *\d+\s.*^\[[a-z.]+\]": "this is a rule file, not a roster",
    r"^rules +[^\s,;]+( [^\n\t]*)?\r?$.*^(add|roster) |^add [^\n\t]* \w+=": "this is a fight file, "
    "not a roster; play it with whosup play",
}
_TEXT_SAMPLE = 4000


def refuse_other_binary(data: bytes) -> None:
    for start, cause in _BY_FIRST_BYTES.items():
        if re.match(start, data, re.S):
            raise Refused(cause)


def refuse_other_archive(parts: Collection[str]) -> None:
    """`parts` has the names of the files in a zip archive."""
    for part, cause in _BY_PART.items():
        if part in parts:
            raise Refused(cause)


def refuse_other_text(text: str) -> None:
    for pattern, cause in _BY_TEXT.items():
        if re.search(pattern, text[:_TEXT_SAMPLE], re.I | re.M | re.S):
            raise Refused(cause)


def refuse_other_json(data: object) -> None:
    if isinstance(data, dict) and data.get("kind") == "whosup fight":
        raise Refused(
            "this is a whole fight that whosup exported, not a roster; "
            "bring it back with whosup fights import, or with Import an exported fight on the first page"
        )
