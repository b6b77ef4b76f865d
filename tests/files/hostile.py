"""Files that must be refused, each with words from its refusal."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from files.reading import ods, ods_cell, xlsx


def _unpacks_to(megabytes):
    with (
        ZipFile(out := BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/sharedStrings.xml", "w") as part,
    ):
        for _ in range(megabytes):
            part.write(b" " * 2**20)
    return out.getvalue()


HOSTILE = {
    "oversized": (lambda: b"a" * (20 * 2**20 + 1), "limit of 20 MiB"),
    "binary": (lambda: bytes(range(256)), "not a plain text file"),
    "long": (lambda: b"Name\n" + b"Ann\n" * 6000, "limit of 5,000 rows"),
    "wide": (lambda: b"Name,HP\n" + b"a," * 600, "500 columns"),
    "one line": (lambda: b"a," * 2**20, "limit of 1 MiB"),
    "deep JSON": (lambda: b"[" * 100_000, "nested too deeply"),
    "deep JSON in a string": (lambda: b'{"Creatures.a": "' + b"[" * 100_000 + b'"}', "nested too deeply"),
    "flat JSON": (lambda: b'["a"' + b',"ab"' * 700_000 + b"]", "limit of 600,000 values"),
    "cut JSON": (lambda: b'[{"Name": "An', "not valid JSON"),
    "long list of creatures": (lambda: b"[" + b'{"name":"a"},' * 700_000 + b"]", "limit of 5,000 entries"),
    "one huge creature": (lambda: b'[{"a":[' + b"[]," * 700_000 + b"1]}]", "limit of 600,000 values"),
    "long XML": (lambda: b"<character>" + b"<a/>" * 400_000, "limit of 300,000 tags"),
    "wide XML": (lambda: b"<character " + b'a="" ' * 400_000 + b">", "limit of 300,000 tags"),
    "deep XML": (lambda: b"<character>" + b"<a>" * 200_000, "limit of 100 levels"),
    "XML with entities": (
        lambda: b'<!DOCTYPE character [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]><character>&b;</character>',
        "DOCTYPE or entities",
    ),
    "cut XML": (lambda: b"<character>\n<alias>An", "not valid XML"),
    "cut workbook": (lambda: xlsx(["Name"], ["Ann"])[:900], "damaged"),
    "other archive": (lambda: _unpacks_to(0), "no workbook"),
    "unpacks": (lambda: _unpacks_to(101), "unpacked, the workbook is over the limit of 100 MiB"),
    "far cell": (lambda: xlsx(["Name"], ["Ann"], cells={"XFD1048576": 1}), "limit of 1,000,000 cells"),
    "repeats": (
        lambda: ods([ods_cell("a", numbercolumnsrepeated=16_000)], repeats={1: 1_000_000}),
        "limit of 1,000,000 cells",
    ),
}
