"""A roster's rows as combatants under one rule. Nothing in the file is passed over in silence."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from whosup.errors import Refused, quoted, unknown
from whosup.fight import decide
from whosup.fight.events import Event
from whosup.fight.history import History
from whosup.fight.words import quote
from whosup.files import cells, columns
from whosup.files.columns import INITIATIVE, NAME
from whosup.files.grids import Grid, grids
from whosup.rules.fields import Field, written
from whosup.rules.rule import Rule, require
from whosup.store.groups import Sheet
from whosup.text import checked_name, name_key, read_bytes

_TITLE_ROWS = 50
_FAULTS_WANTED = 50
_OPTIONS = {"copies": Field("copies", "number"), "lot": Field("lot", "number"), "mob": Field("mob", "flag")}


@dataclass(frozen=True)
class Choices:
    """The user's say in how a file is read."""

    columns: Mapping[str, str] = field(default_factory=dict)
    """A role for a heading, or for a column's number; an empty one leaves it out."""
    fill: Mapping[str, str] = field(default_factory=dict)
    """Stats for the rows that have none."""
    edits: Mapping[int, Mapping[str, str]] = field(default_factory=dict)
    skip: Collection[int] = ()
    sheet: str = ""


@dataclass(frozen=True)
class Entry:
    row: int
    cells: dict[str, str]
    """By role."""
    sheet: Sheet | None = None
    fault: str = ""


def add_line(sheet: Sheet) -> str:
    return " ".join(
        ["add", quote(sheet.name), *(f"{key}={quote(text)}" for key, text in sheet.stats.items())]
    )


def read_grids(path: Path) -> list[Grid]:
    return grids(read_bytes(path), str(path))


class Roster:
    def __init__(self, found: list[Grid], rule: Rule, choices: Choices) -> None:
        self.rule, self._choices = rule, choices
        self.grid, top = self._best(found)
        self.notes = list(self.grid.notes)
        if others := [grid.sheet for grid in found if grid.sheet != self.grid.sheet and grid.rows]:
            self.notes.append(f"The sheet {self.grid.sheet} is read, and not {', '.join(others)}.")
        body = {number: row for number, row in self.grid.rows.items() if number > top}
        self._width = len(self.grid.rows[top])
        self.headings = self.grid.rows[top]
        self.roles = self._roles(body)
        filled = {place for row in body.values() for place, cell in enumerate(row) if cell}
        self.unused = [
            h or f"column {n + 1}"
            for n, h in enumerate(self.headings)
            if not self.roles[n] and (h or n in filled)
        ]
        self.history = History(rule, seed=0, events=[Event("rules", settings=dict(rule.chosen))])
        """A fight with everyone in it so far, since the fight is the judge of what a stat may be."""
        self._rows: dict[str, int] = {}
        self.entries: list[Entry] = []
        for number, row in self._without_asides(body).items():
            self.entries.append(self._entry(number, row))
            if self.entries[-1].fault and sum(bool(entry.fault) for entry in self.entries) == _FAULTS_WANTED:
                break

    def _asked(self, place: int, heading: str) -> str | None:
        wanted = (str(place + 1), columns.key(heading))
        return next(
            (role for word, role in self._choices.columns.items() if columns.key(word) in wanted and word),
            None,
        )

    def _best(self, found: list[Grid]) -> tuple[Grid, int]:
        """The sheet or separator, and the row, that give the most headings that make sense."""
        if sheet := self._choices.sheet:
            if not (named := [grid for grid in found if name_key(grid.sheet) == name_key(sheet)]):
                raise unknown("sheet", sheet, filter(None, (grid.sheet for grid in found)))
            found = named

        def merit(grid: Grid, number: int) -> tuple[int, ...]:
            row = grid.rows[number]
            roles = {
                known[0] for heading in row if heading and (known := columns.recognised(self.rule, heading))
            }
            # Data can look like headings too, so nothing but more of them beats an earlier row.
            return len(roles) + (NAME in roles), not roles and sum(map(bool, row)) > 1, -number, len(row)

        tops = [(grid, number) for grid in found for number in list(grid.rows)[:_TITLE_ROWS]]
        if not tops:
            raise Refused("the roster is empty")
        grid, top = max(tops, key=lambda top: merit(*top))
        if grid.fault:
            raise Refused(grid.fault)
        return grid, top

    def _roles(self, body: Mapping[int, list[str]]) -> list[str]:
        every = {columns.key(role): role for role in columns.roles(self.rule)}
        for word in self._choices.columns:
            if not any(
                columns.key(word) in (str(n + 1), columns.key(h)) for n, h in enumerate(self.headings)
            ):
                raise unknown("column", word, filter(None, self.headings))
        claims: list[tuple[str, int] | None] = []
        for place, heading in enumerate(self.headings):
            if (asked := self._asked(place, heading)) is None:
                claims.append(columns.recognised(self.rule, heading))
            elif asked and columns.key(asked) not in every:
                raise unknown("stat", asked, map(columns.label, every.values()))
            else:
                claims.append((every[columns.key(asked)], -1) if asked else None)
        best = {
            role: min(rank for other, rank in filter(None, claims) if other == role)
            for role, _ in filter(None, claims)
        }
        roles = [claim[0] if claim and best[claim[0]] == claim[1] else "" for claim in claims]
        parts = [name for name, stat in self.rule.stats.items() if stat.initiative]
        if set(parts + [*(cells.dice_stat(self.rule) or ())][:1]) <= set(roles):
            roles = [role if role != INITIATIVE else "" for role in roles]
        if (
            NAME not in roles
            and not self.headings[0]
            and self._asked(0, "") is None
            and any(row[0] for row in body.values())
        ):
            roles[0] = NAME
        return roles

    def _without_asides(self, body: Mapping[int, list[str]]) -> dict[int, list[str]]:
        """Without repeated headings, rules, totals, comments and footnotes."""
        full = [number for number, row in body.items() if sum(map(bool, row)) > 1]
        # Lone cells that a gap parts from the end of the table.
        footer = next((n for n in body if full and n > full[-1] and n - 1 not in body), None)
        kept = {}
        for number, row in body.items():
            first = next(filter(None, row))
            if [*map(columns.key, row)] == [*map(columns.key, self.headings)] or (
                not columns.key("".join(row)) and "--" in first
            ):
                continue
            aside = columns.key(first) in ("total", "totals", "sum") or (
                first.startswith("#") and number not in full
            )
            if aside or (footer is not None and number >= footer):
                self.notes.append(
                    f"{self._place(number).capitalize()}, {quoted(first)}, is taken for a note and left out."
                )
            else:
                kept[number] = row
        return kept

    def _place(self, number: int) -> str:
        return f"{self.grid.unit} {number}"

    def _entry(self, number: int, row: list[str]) -> Entry:
        given: dict[str, str] = {}
        fault = "it has more cells than there are headings" if any(row[self._width :]) else ""
        for role, cell in zip(self.roles, row, strict=False):
            if role and given.setdefault(role, cell) != cell:
                fault = f"two columns give {columns.label(role)}, as {quoted(given[role])} and {quoted(cell)}"
        entry = Entry(number, given | dict(self._choices.edits.get(number, {})))
        if number in self._choices.skip:
            return entry
        try:
            if fault:
                raise Refused(fault)
            return replace(entry, sheet=self._sheet(number, entry.cells))
        except Refused as error:
            return replace(entry, fault=error.cause)

    def _sheet(self, number: int, given: Mapping[str, str]) -> Sheet | None:
        name = checked_name(given.get(NAME, ""))
        stats = self._stats(
            name, {role: text for role, text in given.items() if role != NAME and not cells.is_blank(text)}
        )
        if stats.get("copies") == "0":
            self.notes.append(f"There are 0 of {name}, so {self._place(number)} is left out.")
            return None
        stats = {
            k: v
            for k, v in stats.items()
            if (k, v) != ("copies", "1") and (k != "mob" or int(stats.get("copies", 1)) != 1)
        }
        if "copies" not in stats and self._rows.setdefault(name_key(name), number) != number:
            raise Refused(
                f"{quoted(name)} is in {self._place(self._rows[name_key(name)])} too; use a Qty column"
            )
        line = add_line(sheet := Sheet(name, stats))
        if command := decide.read(line):
            self.history.add(decide.decide(self.history, command, line))
        for role in self.roles:
            stat = self.rule.stats.get(role)
            if stat and stat.kind == "number" and stat.default and role not in stats:
                self.notes.append(f"{name} has no {role}, so it is {written(stat.default)}.")
        return sheet

    def _stats(self, name: str, given: Mapping[str, str]) -> dict[str, str]:
        rule, stats = self.rule, dict[str, str]()
        for role, text in given.items():
            if role == "hp":
                stats = cells.health(text) | stats
            elif role != INITIATIVE:
                stats[role] = cells.stat_text(
                    rule, _OPTIONS.get(role) or require("stat", rule.stats, role), text
                )
        if INITIATIVE in given:
            stats = self._from_initiative(name, given[INITIATIVE], stats) | stats
        for stat in rule.stats.values():
            if (
                stat.sets in stats
                and stat.name in stats
                and not _agrees(stat, stats[stat.name], stats[str(stat.sets)])
            ):
                self.notes.append(
                    f"{name}'s {stat.sets} is taken from its column, not from {stats.pop(stat.name)}."
                )
        for key, text in self._choices.fill.items():
            stats.setdefault(key if key in _OPTIONS else require("stat", rule.stats, key).name, text)
        return {key: stats[key] for key in (*rule.stats, *_OPTIONS) if key in stats}

    def _from_initiative(self, name: str, text: str, stats: Mapping[str, str]) -> dict[str, str]:
        added, found = cells.initiative(self.rule, text)
        parts = [key for key, stat in self.rule.stats.items() if stat.initiative]
        lacking = [key for key in parts if key not in stats]
        if added is not None:
            known = sum(int(stats.get(key, 0)) for key in parts)
            # With no column to say how the number divides, the first stat takes it all.
            found |= dict.fromkeys(lacking, "0") | dict.fromkeys(lacking[:1], str(added - known))
            if not lacking and known != added:
                self.notes.append(
                    f"{name}'s initiative says {added}; {' + '.join(parts)} is used, which is {known}."
                )
        return found

    @property
    def fault(self) -> str:
        """The first reason why the roster cannot be used."""
        if NAME not in self.roles:
            found = ", ".join(filter(None, self.headings))[:200]
            return f"no column has the names; head one Name or Character (the headings seem to be: {found})"
        if bad := next((entry for entry in self.entries if entry.fault), None):
            return f"{self._place(bad.row)}: {bad.fault}"
        return "" if any(entry.sheet for entry in self.entries) else "there is nobody below the headings"

    @property
    def sheets(self) -> list[Sheet]:
        if self.fault:
            raise Refused(self.fault)
        return [entry.sheet for entry in self.entries if entry.sheet]

    @property
    def remarks(self) -> list[str]:
        return [f"Columns not used: {', '.join(self.unused)}."] * bool(self.unused) + self.notes


def _agrees(stat: Field, picked: str, number: str) -> bool:
    try:
        return str(stat.in_formula(stat.read(picked.partition("+")[0]))) == number
    except Refused:
        return False


def load(found: list[Grid], source: str, rule: Rule, choices: Choices) -> Roster:
    """A roster that can be used, or else a refusal that names the file."""
    try:
        if (roster := Roster(found, rule, choices)).fault:
            raise Refused(roster.fault)
    except Refused as error:
        raise Refused(error.cause, source) from None
    return roster
