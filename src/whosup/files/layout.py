"""Where the table is in a file: which sheet, which row has the headings, and which rows are creatures."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from whosup.errors import Refused, quoted, unknown
from whosup.files import cells, columns
from whosup.files.columns import NAME
from whosup.files.grids import COLUMN_LIMIT, Grid
from whosup.rules.rule import Rule
from whosup.text import listed, name_key

_TITLE_ROWS = 50
_FIGURE = re.compile(r"[-+−]?\d[\d\s/+.,dD-]*")
_RULED = re.compile(r"[-–—=_:+`~\s]*")
_TOTAL = re.compile(r"(grand|sub|party)?totals?|sum|average")
_REMARK = re.compile(r"^[#*(]|^//|:( |$)|( \S+){6}")
_SECTIONS = {"party", "npcs", "allies", "heroes", "foes", "enemies", "monsters", "pcs", "players"}
_BULLET = re.compile(r"^([-*•–]|\d{1,3}[.)]) ")
_NOT_A_NAME = re.compile(r"[=<>{}\\@]|^/|://")
_PLAIN_NAME_HEADINGS = {"name", "names", "character", "characters", "charactername"}

RoleOf = Callable[[str], str | None]


@dataclass
class Layout:
    grid: Grid
    headings: list[str]
    roles: list[str] = field(default_factory=list)
    body: dict[int, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    chosen: Mapping[int, str] = field(default_factory=dict)
    """The roles that the user gave, by place."""

    def column(self, place: int) -> list[str]:
        return [row[place] for row in self.body.values() if any(row[place : place + 1])]

    def place(self, number: int) -> str:
        return f"{'entry' if self.grid.records else 'row'} {number}"


def lay_out(found: list[Grid], rule: Rule, sheet: str, asked: Mapping[str, str]) -> Layout:
    """`asked` has the user's roles, each for a heading or for a column's number."""
    by_heading = {columns.key(word): role for word, role in asked.items() if not word.isdecimal()}

    def role_of(heading: str) -> str | None:
        if word := by_heading.get(columns.key(heading)):
            return NAME if columns.key(word) == columns.key(NAME) else word
        return claim[0] if (claim := columns.recognised(rule, heading)) else None

    grid, top = _best(_candidates(found, sheet), role_of)
    layout = _bare_list(grid, role_of) or _table(grid, top, role_of)
    layout.chosen = _by_place(asked, layout.headings)
    layout.roles = columns.assign(rule, layout.headings, layout.chosen)
    if NAME not in layout.roles and (place := _unheaded_names(layout)) is not None:
        layout.roles[place] = NAME
    if layout.chosen and any(layout.headings) and not _merit(layout.headings, role_of):
        layout.notes.append(
            f"Row {top} is taken for the headings. If it is a combatant, put headings above it."
        )
    if others := [other.sheet for other in found if other.sheet != grid.sheet and other.rows]:
        layout.notes.insert(0, f"The sheet {grid.sheet} is read, and not {', '.join(others)[:300]}.")
    if not grid.records and NAME in layout.roles:
        _drop_asides(layout)
    return layout


def _unheaded_names(layout: Layout) -> int | None:
    """Find the names in a list with no heading, or in a table that has nothing in its corner."""
    filled = [place for place in range(len(layout.headings)) if layout.column(place)]
    if not filled or layout.headings[place := filled[0]] or place in layout.chosen:
        return None
    if len(filled) > 1 and not any(layout.roles):
        return None
    # Other programs number their rows in a column with no heading.
    column = layout.column(place)
    return place if 2 * sum(map(_could_be_a_name, column)) > len(column) else None


def _could_be_a_name(text: str) -> bool:
    return any(map(str.isalpha, text)) and not _NOT_A_NAME.search(text)


def _bare_list(grid: Grid, role_of: RoleOf) -> Layout | None:
    """Lay out a single column that has no heading, so that its first row is a combatant too."""
    rows = {number: row for number, row in grid.rows.items() if not _RULED.fullmatch("".join(row))}
    places = {place for row in rows.values() for place, cell in enumerate(row) if cell}
    if grid.records or len(places) != 1:
        return None
    place = places.pop()
    first, *rest = (row[place] for row in rows.values())
    # Further down, Monster or Hero is somebody's name, but Name is a heading below a title.
    if role_of(first) == NAME or _has_plain_name(rest):
        return None
    layout = Layout(
        grid, [""] * (place + 1), notes=[*grid.notes, "There is no heading, so every row is read."]
    )
    for number, row in rows.items():
        if _is_aside(name := _BULLET.sub("", row[place]), in_footer=False):
            layout.notes.append(_left_out(number, row))
        else:
            layout.body[number] = [*row[:place], name]
    # What is mostly sentences is no list of names.
    return layout if 2 * len(layout.body) >= len(rows) else None


def _by_place(asked: Mapping[str, str], headings: list[str]) -> dict[int, str]:
    places: dict[int, str] = {}
    for word, role in asked.items():
        meant = [n for n, heading in enumerate(headings) if word == str(n + 1)] or [
            n for n, heading in enumerate(headings) if heading and columns.key(word) == columns.key(heading)
        ]
        if not meant:
            raise unknown("column", word, filter(None, headings))
        places |= dict.fromkeys(meant, role)
    return places


def _candidates(found: list[Grid], sheet: str) -> list[Grid]:
    if not sheet:
        return [grid for grid in found if not grid.hidden]
    if named := [grid for grid in found if name_key(grid.sheet) == name_key(sheet)]:
        return named
    raise unknown("sheet", sheet, filter(None, (grid.sheet for grid in found)))


def _has_figures(row: list[str]) -> bool:
    return any(map(_FIGURE.fullmatch, row))


def _has_plain_name(row: list[str]) -> bool:
    return any(columns.key(cell) in _PLAIN_NAME_HEADINGS for cell in row)


def _merit(row: list[str], role_of: RoleOf) -> int:
    """How much a row looks like headings: 3 or more with the names and a stat."""
    roles = {role_of(cell) for cell in row if cell} - {None}
    # Data can have a word such as Monster in it too.
    return 0 if len(roles) < 2 and _has_figures(row) else len(roles) + (NAME in roles)


def _top(grid: Grid, role_of: RoleOf) -> tuple[int, int]:
    """The row with the headings, and its merit."""
    rows = list(grid.rows)[: 1 if grid.records else _TITLE_ROWS]
    merits = {number: _merit(grid.rows[number], role_of) for number in rows}
    # The first good one, for a later and better one may head a second table.
    good = (n for n in rows if merits[n] >= max(3, merits.get(n + 1, 0)) and not _has_figures(grid.rows[n]))
    top = next(good, None)
    if top is None:
        top = max(
            rows,
            key=lambda n: (merits[n], _has_plain_name(grid.rows[n]), min(3, sum(map(bool, grid.rows[n])))),
        )
    return top, merits[top]


def _best(found: list[Grid], role_of: RoleOf) -> tuple[Grid, int]:
    """The sheet or the separator that gives the most headings that make sense."""
    if not (tops := [(grid, *_top(grid, role_of)) for grid in found if grid.rows]):
        raise Refused(next((grid.fault for grid in found if grid.fault), "the roster is empty"))

    def rank(grid: Grid, top: int, merit: int) -> tuple[int, int]:
        if grid.records:
            return 0, 0
        if grid.sheet:
            return merit if max(grid.rows) > top else -1, 0
        return merit, len(grid.rows[top])

    grid, top, _ = max(tops, key=lambda entry: rank(*entry))
    if grid.fault:
        raise Refused(grid.fault)
    return grid, top


def _table(grid: Grid, top: int, role_of: RoleOf) -> Layout:
    layout = Layout(grid, list(grid.rows[top]), notes=list(grid.notes))
    body = {number: row for number, row in grid.rows.items() if number > top}
    if grid.records:
        layout.body = body
    elif _is_a_combatant(layout.headings, list(body.values()), role_of):
        layout.headings, layout.body = [""] * max(map(len, grid.rows.values())), dict(grid.rows)
    else:
        if _lost_its_corner(layout.headings, list(body.values()), role_of):
            layout.headings.insert(0, "")
        if (below := body.get(top + 1)) and _is_second_line(layout.headings, below, role_of):
            layout.headings = _joined(layout.headings, body.pop(top + 1), role_of)
        for number, row in grid.rows.items():
            if number < top and sum(map(bool, row)) > 2 and _has_figures(row):
                layout.notes.append(f"Row {number} is above the headings, and is left out.")
        _gather(layout, body, role_of)
    return layout


def _is_a_combatant(top: list[str], below: list[list[str]], role_of: RoleOf) -> bool:
    """Whether the row that is most like headings is not headings after all."""
    if not _merit(top, role_of):
        return _has_figures(top)
    # In "Ann, PC" over "Orc, Monster", PC is a side.
    return bool(below) and all(
        cells.side(cell) and all(cells.side("".join(row[place : place + 1])) for row in below)
        for place, cell in enumerate(top)
        if role_of(cell)
    )


def _lost_its_corner(headings: list[str], below: list[list[str]], role_of: RoleOf) -> bool:
    """Whether an empty first cell was trimmed away, which leaves the headings one cell short of the rows."""
    # The last row may have been trimmed at its end.
    widths = {len(row) for row in below[:-1] or below}
    if not headings[0] or widths != {len(headings) + 1} or not any(row[-1] for row in below):
        return False
    # Under "Name, HP", the extra cell in "Smith, John, 2" comes from a comma in the name.
    return NAME not in map(role_of, headings) or not any(_could_be_a_name(row[0]) for row in below)


def _is_second_line(headings: list[str], row: list[str], role_of: RoleOf) -> bool:
    names = [cell for heading, cell in zip(headings, row, strict=False) if role_of(heading) == NAME]
    return (
        bool(names)
        and all(not cell or (role_of(cell) == NAME and not cells.side(cell)) for cell in names)
        and (
            _merit(row, role_of) >= 3
            or all(columns.key(cell) in ("", *_PLAIN_NAME_HEADINGS) for cell in names)
        )
        and not _has_figures(row)
        and not all(map(cells.says_nothing, row))
    )


def _joined(upper: list[str], lower: list[str], role_of: RoleOf) -> list[str]:
    """HP over Current and Max, as "HP (Current)" and "HP (Max)"."""
    joined, group = [], ""
    for above, below in zip(upper, lower + [""] * len(upper), strict=False):
        group = above or group
        if cells.is_blank(below):
            joined.append(above)
        else:
            joined.append(below if role_of(below) or not group else f"{group} ({below})")
    return joined


def _gather(layout: Layout, body: dict[int, list[str]], role_of: RoleOf) -> None:
    """A further table has headings of its own. Its cells go under the first one's, or in new columns."""
    headings, places, last = layout.headings, list(range(len(layout.headings))), 0
    spilt = {}
    for number, row in body.items():
        if _RULED.fullmatch("".join(row)):
            continue
        if row == layout.headings or (not _has_figures(row) and _heads_a_table(row, headings, role_of)):
            places = _places(headings, row, role_of)
            if sum(map(bool, title := layout.body.get(last, []))) == 1 and last == number - 1:
                layout.notes.append(_left_out(last, title))
                del layout.body[last]
            continue
        moved = [""] * len(headings)
        for place, cell in zip(places, row, strict=False):
            moved[place] = cell
        layout.body[last := number], spilt[number] = moved, row[len(places) :]
    for number, row in layout.body.items():
        row += [""] * (len(headings) - len(row)) + spilt[number]


def _heads_a_table(row: list[str], headings: list[str], role_of: RoleOf) -> bool:
    # "Foes, Orcs, Mob" under "Side, Name, Notes" has a side and a name where they belong.
    under = {role_of(heading): cell for heading, cell in zip(headings, row, strict=False)}
    if cells.side(under.get("side", "")) and not role_of(under.get(NAME, "")):
        return False
    # "Brom, PC, Fighter" has two headings in it, but begins with something else.
    first = next(filter(None, row))
    return _merit(row, role_of) >= 3 and (first == "#" or role_of(first) is not None)


def _places(headings: list[str], row: list[str], role_of: RoleOf) -> list[int]:
    """Where each of another table's columns belongs. `headings` gains those that are new."""
    if row == headings[: len(row)]:
        return list(range(len(row)))
    free = {place: role_of(heading) or columns.key(heading) for place, heading in enumerate(headings)}
    places = []
    for heading in row:
        same = [n for n, kind in free.items() if kind == (role_of(heading) or columns.key(heading))]
        place = min(same, key=lambda n: headings[n] != heading, default=len(headings))
        if free.pop(place, None) is None:
            headings.append(heading)
        places.append(place)
    if len(headings) > COLUMN_LIMIT:
        raise Refused(f"that is over the limit of {COLUMN_LIMIT} columns")
    return places


def _left_out(number: int, row: list[str]) -> str:
    return f"Row {number}, {quoted(next(filter(None, row)))}, is taken for a note and left out."


def _drop_asides(layout: Layout) -> None:
    """Totals, titles of sections, comments, footnotes, and a template's unused rows."""
    body, at = layout.body, layout.roles.index(NAME)
    full = {number for number, row in body.items() if sum(map(bool, row)) > 1}
    end = max(full, default=None)
    # Lone cells that a gap parts from the end of the table.
    footer = next((n for n in body if end and n > end and n - 1 not in body), None)
    nameless = []
    for number, row in list(body.items()):
        first, name = next(filter(None, row)), row[at]
        if not name and all(
            cells.says_nothing(c) for c, role in zip(row, layout.roles, strict=False) if role
        ):
            nameless.append(str(number))
            del body[number]
        elif number in full:
            if _TOTAL.fullmatch(columns.key(name or first)):
                layout.notes.append(_left_out(number, body.pop(number)))
        elif (
            first.startswith("# ")
            or columns.key(first) in _SECTIONS
            or (full and _is_aside(first, footer is not None and number >= footer))
        ):
            layout.notes.append(_left_out(number, body.pop(number)))
        elif full and name:
            layout.notes.append(f"Row {number} has only a name, {quoted(name)}.")
    if nameless:
        layout.notes.append(f"Rows with no name and no stats are left out: {listed(nameless)}.")


def _is_aside(text: str, in_footer: bool) -> bool:
    key = columns.key(text)
    return bool(key in _SECTIONS or _TOTAL.fullmatch(key) or _REMARK.search(text)) or (
        in_footer and (text.count(" ") > 1 or key in ("note", "notes"))
    )
