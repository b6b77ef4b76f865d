"""Run as a script: a workbook on standard input, and its sheets as JSON on standard output.

It has a process to itself, since a tiny workbook can make the reader ask for gigabytes and abort.
"""

import io
import json
import sys
from contextlib import suppress
from datetime import date, time, timedelta

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

_MEMORY_LIMIT = 400 * 1024 * 1024
_CELL_LIMIT = 1_000_000


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.12g}"
    return (
        cell.isoformat()
        if isinstance(cell, date | time)
        else f"{cell} long"
        if isinstance(cell, timedelta)
        else str(cell)
    )


def main() -> None:
    if sys.platform != "win32":
        import resource

        # macOS has the limit, and may refuse to set it.
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_LIMIT, _MEMORY_LIMIT))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    book, sheets, cells = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read())), {}, 0
    for about in book.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            sheet = book.get_sheet_by_name(about.name)
            last_row, last_column = sheet.end or (0, 0)
            if (cells := cells + (last_row + 1) * (last_column + 1)) > _CELL_LIMIT:
                sys.exit(1)
            sheets[about.name] = [[*map(_text, row)] for row in sheet.to_python(skip_empty_area=False)]
    json.dump(sheets, sys.stdout)


if __name__ == "__main__":
    main()
