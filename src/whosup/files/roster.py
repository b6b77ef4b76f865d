"""A roster's rows as combatants under one rule. Nothing in the file is passed over in silence."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from whosup.engine import decide
from whosup.engine.commands.combatants import COMBATANT_LIMIT, add
from whosup.engine.draft import Draft
from whosup.engine.history import History
from whosup.engine.state import Choice, Combatant, Counter, State
from whosup.engine.tokenize import Command
from whosup.errors import Refused, quoted
from whosup.files import cells, columns, initiative
from whosup.files.arming import Armoury
from whosup.files.columns import INITIATIVE, NAME
from whosup.files.creatures import LEGENDARY
from whosup.files.disk import read_bytes
from whosup.files.grids import ROW_LIMIT, Grid, grids
from whosup.files.layout import lay_out
from whosup.rules.fields import COMMON_STATS, Field, written
from whosup.rules.rule import Rule, require
from whosup.text import checked_name, listed, name_key

_FAULTS_WANTED = 50
_OPTIONS = {"copies": Field("copies", "number"), "lot": Field("lot", "number"), "mob": Field("mob", "flag")}


@dataclass(frozen=True)
class Sheet:
    """A row, as `add` would be told of it."""

    name: str
    stats: dict[str, str]
    learned: tuple[Choice, ...] = ()
    """Their named attacks."""
    counters: tuple[Counter, ...] = ()
    notes: str = ""

    @property
    def command(self) -> Command:
        return Command.of("add", [self.name], self.stats)

    @property
    def copies(self) -> int:
        return int(self.stats.get("copies", 1))

    def lessons(self, joined: Iterable[Combatant]) -> list[Command]:
        """Return the commands that give the named attacks and counters to those who joined from this row."""
        commands: list[Command] = []
        for who in joined:
            commands += (Command.of("learn", [who.name, own.name], own.stats) for own in self.learned)
            commands += (
                Command.of("counter", [who.name, own.title, own.most], {"refill": own.refill})
                for own in self.counters
            )
        return commands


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
class RosterRow:
    row: int
    cells: dict[str, str]
    """By role."""
    sheet: Sheet | None = None
    fault: str = ""
    lacks: str = ""
    """The required stat that the row has not got, if that is its fault."""


class _Lacking(Refused):
    def __init__(self, name: str, stat: str) -> None:
        super().__init__(f"{name} needs {stat}; give it a column, or fill it in")
        self.stat = stat


def read_grids(path: Path) -> list[Grid]:
    return grids(read_bytes(path), str(path))


class Roster:
    def __init__(
        self, found: list[Grid], rule: Rule, choices: Choices, taken: Collection[str] = (), fight: bool = True
    ) -> None:
        """`taken` has the keys of the names that are in the fight already.

        A roster that is not for a `fight` may be a whole bestiary, with more than a fight can hold.
        """
        self._for_fight = fight
        self.rule, self._choices, self._taken = rule, choices, taken
        self._fill = {self._field(key).name: text for key, text in choices.fill.items()}
        self.filled: set[str] = set()
        """The stats that some row lacked, and was given."""
        self.layout = layout = lay_out(found, rule, choices.sheet, choices.columns)
        self.notes, self.roles = list(layout.notes), initiative.preferring_bonus(layout, rule)
        self.shown = {
            place: heading or f"column {place + 1}"
            for place, heading in enumerate(layout.headings)
            if heading or self.sample(place)
        }
        """The headings of the columns that have anything in them, by place."""
        self.unused = [heading for place, heading in self.shown.items() if not self.roles[place]]
        self.boards = [Draft(rule, State(), seed=0)]
        """Fights that hold everyone so far, since a fight is the judge of what a stat may be."""
        self.size = 0
        """How many combatants there are, with copies."""
        self._armoury = Armoury(rule)
        self._rows: dict[str, int] = {}
        self.entries: list[RosterRow] = []
        self.faults: list[RosterRow] = []
        for number, row in layout.body.items() if NAME in self.roles else ():
            self.entries.append(entry := self._entry(number, row))
            self.faults += [entry] if entry.fault else []
            if len(self.faults) == _FAULTS_WANTED:
                break
        self.notes += self._armoury.notes
        self._note_totals()
        self._note_blanks()

    def _field(self, name: str) -> Field:
        return _OPTIONS.get(name.casefold()) or require("stat", self.rule.stats, name)

    def _entry(self, number: int, row: list[str]) -> RosterRow:
        given: dict[str, str] = {}
        edits = self._choices.edits.get(number, {})
        fault = "it has more cells than there are headings" if any(row[len(self.roles) :]) else ""
        for role, cell in zip(self.roles, row, strict=False):
            if role:
                given[role] = first = given.get(role) or cell
                if cell and cell != first and role not in edits:
                    fault = f"two columns give {columns.label(role)}, as {quoted(first)} and {quoted(cell)}"
        entry = RosterRow(number, given | dict(edits))
        if number in self._choices.skip:
            return entry
        try:
            if fault:
                raise Refused(fault)
            return replace(entry, sheet=self._sheet(number, entry.cells))
        except Refused as error:
            return replace(entry, fault=error.cause, lacks=error.stat if isinstance(error, _Lacking) else "")

    def _sheet(self, number: int, given: Mapping[str, str]) -> Sheet | None:
        for role, text in given.items():
            cells.need_value(text, columns.label(role))
        name, place = checked_name(given.get(NAME, "")), self.layout.place
        stats = self._stats(
            name, {role: text for role, text in given.items() if role != NAME and not cells.is_blank(text)}
        )
        if (copies := stats.get("copies", "1")) == "0":
            self.notes.append(f"There are 0 of {name}, so {place(number)} is left out.")
            return None
        if copies == "1":
            stats = {key: text for key, text in stats.items() if key not in ("copies", "mob")}
            if name_key(name) in self._taken:
                raise Refused(f"{quoted(name)} is already in the fight")
            if (first := self._rows.setdefault(name_key(name), number)) != number:
                raise Refused(f"{quoted(name)} is in {place(first)} too; rename one, or use a Qty column")
        for stat in self.rule.stats.values():
            if stat.required and stat.name not in stats:
                raise _Lacking(name, stat.name)
        sheet = Sheet(name, stats)
        if creature := self.layout.grid.creatures.get(number):
            learned, does = self._armoury.arm(name, creature)
            # An attack that the GM gave is the one that they want simulated.
            is_given = not does or {"does", "hit", "deals"} & stats.keys()
            counters = (Counter(LEGENDARY, creature.legendary, "turn"),) if creature.legendary else ()
            stats = stats if is_given else stats | {"does": does}
            sheet = Sheet(name, stats, learned, counters, creature.notes)
        self._add(sheet)
        return sheet

    def _add(self, sheet: Sheet) -> None:
        if self._for_fight and self.size + sheet.copies > COMBATANT_LIMIT:
            raise Refused(
                f"that is over the limit of {COMBATANT_LIMIT:,} combatants in a fight; "
                "import a bestiary into a group in the library, and bring foes in from there"
            )
        if self.size + sheet.copies > ROW_LIMIT:
            raise Refused(f"that is over the limit of {ROW_LIMIT:,} combatants in a roster")
        if len(self.boards[-1].combatants) + sheet.copies > COMBATANT_LIMIT:
            self.boards.append(Draft(self.rule, State(), seed=0))
        # One draft takes many rows, since a command each would copy the whole fight for each.
        add(self.boards[-1], sheet.command)
        self.size += sheet.copies

    def _stats(self, name: str, given: Mapping[str, str]) -> dict[str, str]:
        rule, stats = self.rule, dict[str, str]()
        for role, text in given.items():
            for key, value in self._cell(role, text).items() if role != INITIATIVE else ():
                if stats.setdefault(key, value) != value:
                    raise Refused(f"{key} is given twice, as {stats[key]} and {value}")
        if INITIATIVE in given:
            stats = self._from_initiative(name, given[INITIATIVE], stats) | stats
        if "max_hp" in stats:
            stats.setdefault("hp", stats["max_hp"])
        has = set(stats)
        for stat in rule.stats.values():
            if stat.sets and {stat.name, stat.sets} & has:
                has |= {stat.name, stat.sets}
                if stat.sets in stats and stat.name in stats and not _agrees(stat, stats):
                    self.notes.append(
                        f"{name}'s {stat.sets} is taken from its column, not from {stats.pop(stat.name)}."
                    )
        for key in self._fill.keys() - has:
            stats = self._cell(key, self._fill[key]) | stats
            self.filled.add(key)
        own = (key for key in rule.stats if key not in COMMON_STATS)
        return {key: stats[key] for key in (*own, *COMMON_STATS, *_OPTIONS) if key in stats}

    def _cell(self, role: str, text: str) -> dict[str, str]:
        stat = self._field(role)
        return (
            cells.health(text, self.rule.file.hp_below_zero)
            if role == "hp"
            else {stat.name: cells.stat_text(self.rule, stat, text)}
        )

    def _from_initiative(self, name: str, text: str, stats: Mapping[str, str]) -> dict[str, str]:
        added, found = cells.initiative(self.rule, text)
        for key in found.keys() & stats.keys():
            if found[key] != stats[key]:
                self.notes.append(f"{name}'s initiative says {text}; {key} is used, which is {stats[key]}.")
        parts = initiative.parts(self.rule)
        lacking = [key for key in parts if key not in stats]
        if added is not None:
            known = sum(int(stats.get(key, 0)) for key in parts)
            # With no column to say how the number divides, the first stat takes it all.
            found |= dict.fromkeys(lacking, "0") | dict.fromkeys(lacking[:1], str(added - known))
            if lacking[1:]:
                self.notes.append(f"No column divides initiative, so {lacking[0]} stands for all of it.")
            if not lacking and known != added:
                self.notes.append(
                    f"{name}'s initiative says {added}; {' + '.join(parts)} is used, which is {known}."
                )
        return found

    def _note_totals(self) -> None:
        if high := initiative.looks_rolled(self.rule, (entry.cells for entry in self.entries if entry.sheet)):
            self.notes.insert(
                0,
                f"The Initiative column looks like rolled totals ({listed(high, 3)}), but it is read as what "
                "is added to the dice. If they are rolls, leave the column out.",
            )

    def _note_blanks(self) -> None:
        """An empty cell in a column of numbers may be an oversight."""
        for name, stat in self.rule.stats.items():
            meant = name in self.roles or (stat.initiative and INITIATIVE in self.roles)
            if (
                meant
                and stat.kind == "number"
                and not stat.track
                and (name == "hp" or stat.default is not None)
            ):
                stand_ins = {name, *(other.name for other in self.rule.stats.values() if other.sets == name)}
                sheets = (entry.sheet for entry in self.entries if entry.sheet)
                if blank := [sheet.name for sheet in sheets if not stand_ins & sheet.stats.keys()]:
                    self.notes.append(
                        f"No {name} is given for {listed(blank)}, so it is {written(stat.default)}."
                    )
        self.notes = list(dict.fromkeys(self.notes))

    def sample(self, place: int) -> str:
        """The first thing in a column."""
        return next((row[place] for row in self.layout.body.values() if any(row[place : place + 1])), "")

    @property
    def fault(self) -> str:
        """The first reason why the roster cannot be used."""
        if NAME not in self.roles:
            found = ", ".join(filter(None, self.layout.headings))[:200]
            seen = f"the headings seem to be: {found}" if found else "there seem to be no headings"
            return f"no column has the names; head one Name or Character ({seen})"
        if self.faults:
            return f"{self.layout.place(self.faults[0].row)}: {self.faults[0].fault}"
        return "" if any(entry.sheet for entry in self.entries) else "there is nobody to add"

    @property
    def sheets(self) -> list[Sheet]:
        if self.fault:
            raise Refused(self.fault)
        return [entry.sheet for entry in self.entries if entry.sheet]

    def _members(self, joined: Iterable[Combatant]) -> Iterator[tuple[Sheet, list[Combatant]]]:
        in_order = iter(joined)
        return ((sheet, list(islice(in_order, sheet.copies))) for sheet in self.sheets)

    @property
    def members(self) -> Iterator[tuple[Sheet, list[Combatant]]]:
        """Each row's combatants, with copies numbered as they would be in an empty fight."""
        return self._members(who for board in self.boards for who in board.combatants.values())

    def join(self, history: History, title: str) -> None:
        """Add everyone to a fight, then give them attacks, counters and notes by the names that they got."""
        before = history.board.combatants
        history.add(decide.decide_all(history, title, [sheet.command for sheet in self.sheets], self.remarks))
        joined = (who for who in history.board.combatants.values() if who.id not in before)
        lessons: list[Command] = []
        for sheet, members in self._members(joined):
            lessons += sheet.lessons(members)
            lessons += (Command.of("notes", [who.name, sheet.notes]) for who in members if sheet.notes)
        if lessons:
            history.add(decide.decide_all(history, title, lessons))

    @property
    def remarks(self) -> list[str]:
        return [f"Columns not used: {', '.join(self.unused)}."] * bool(self.unused) + self.notes


def _agrees(stat: Field, stats: Mapping[str, str]) -> bool:
    try:
        return str(stat.in_formula(stat.read(stats[stat.name].partition("+")[0]))) == stats[str(stat.sets)]
    except Refused:
        return False


def _flags_that_help(roster: Roster) -> str:
    """Return how to mend the roster's fault from the command line, as a sentence to follow it."""
    if NAME not in roster.roles:
        return (
            ". To say which column has them, give whosup roster its heading or number, as in --column 1=name"
        )
    if roster.faults and (stat := roster.faults[0].lacks):
        return f". With whosup roster, that is --column HEADING={stat} or --fill {stat}=VALUE"
    return ""


def load(found: list[Grid], source: str, rule: Rule, choices: Choices, fight: bool = True) -> Roster:
    """A roster that can be used, or else a refusal that names the file."""
    try:
        if (roster := Roster(found, rule, choices, fight=fight)).fault:
            raise Refused(roster.fault + _flags_that_help(roster))
    except Refused as error:
        raise Refused(error.cause, source) from None
    return roster
