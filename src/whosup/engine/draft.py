"""One command's working copy of the state. If the command is refused, the copy is thrown away."""

from collections import deque
from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import count
from typing import NamedTuple, TypeVar

from whosup.engine.board import Board
from whosup.engine.events import Audience, Event, Line, Taken
from whosup.engine.records import NO_RECORDS, TABLES, Records, changes_between
from whosup.engine.state import COMBATANTS, EFFECTS, NOW, SLOTS, Choice, Combatant, Slot, State
from whosup.formula.die import Die
from whosup.rules.model import When
from whosup.rules.rule import Rule
from whosup.text import name_key

_T = TypeVar("_T")


@dataclass(frozen=True)
class Happening:
    """Something that the rule's triggers may be waiting for."""

    when: When
    to: tuple[int, ...] = ()
    """The combatants to whom it happens. For the start or the end of a round that is left to the trigger."""
    other: int | None = None
    """The other party to a blow."""
    amount: int = 0
    track: str = "hp"
    before: int = 0
    excess: int = 0
    """What the track held before the blow or the healing, and how much of the amount it had no room for."""
    action: Choice | None = None
    card: int = 0
    causes: tuple[str, ...] = ()
    """The chain of triggers that led to it."""


class Veiled(NamedTuple):
    """Part of a line of the log that the players read in full only if the line is about the party."""

    in_full: str
    otherwise: str


class Draft(Board):
    def __init__(self, rule: Rule, state: State, seed: int) -> None:
        self._tables = {name: dict(state.tables.get(name, NO_RECORDS)) for name in TABLES}
        super().__init__(rule, replace(state, tables=self._tables))
        self.before, self.settings, self._seed = state, state.settings, seed
        self.stale: set[int] = set()
        """The slots whose place in the order must be worked out again."""
        self.affected: set[int] = set()
        """The combatants whose stats an effect has just begun or ceased to change."""
        self.lines: list[Line] = []
        self.taken: list[Taken] = []
        self.amended: dict[int, dict[str, int]] = {}
        self.joined: set[str] = set()
        """The keys of the names that this command has added."""
        self.nudged = False
        """The GM has done something that could give a round with no turns another try."""
        self.happenings: deque[Happening] = deque()
        """What has happened that triggers have yet to hear of."""
        self.causes: tuple[str, ...] = ()
        """The trigger that is running, after those that set it off."""
        self.trigger_runs = 0
        self._drawn: dict[str, int] = {}
        self._touched: dict[tuple[str, int], None] = {}
        self.now = self.edit(NOW)

    def put(self, records: Records[_T], id: int, record: _T) -> _T:
        self._tables[records.name][id], self._touched[records.name, id] = record, None
        if records.per_slot:
            self.stale.add(id)
        if records in (COMBATANTS, SLOTS):
            self.over_sides.clear()
        elif records is EFFECTS:
            self._effects_changed()
        return record

    def drop(self, records: Records[_T], id: int) -> None:
        self._tables[records.name].pop(id, None)
        self._touched[records.name, id] = None
        self.over_sides.clear()
        if records is EFFECTS:
            self._effects_changed()

    def _effects_changed(self) -> None:
        self._effects_on = None
        self.over_sides.clear()

    def edit(self, records: Records[_T], id: int = 0) -> _T:
        """The record as it now is, to change in place: `draft.edit(PLACES, slot.id).taken += 1`."""
        record = self.table(records).get(id)
        is_own = (records.name, id) in self._touched
        return self.put(records, id, record if record and is_own else records.patched(record, {}))

    def slot(self, slot: Slot) -> Slot:
        """This slot as it now is, to change in place."""
        return self.edit(SLOTS, slot.id)

    def put_combatant(self, combatant: Combatant) -> Combatant:
        self.stale.add(combatant.slot)
        return self.put(COMBATANTS, combatant.id, combatant)

    def put_aside(self, combatant: Combatant) -> None:
        """Keep a change that cannot move a combatant in the order, such as to their notes."""
        self.put(COMBATANTS, combatant.id, combatant)

    def copy_slot(self, slot: Slot, id: int) -> Slot:
        """Make a slot with this id that starts out with the same records, in every table."""
        for records in TABLES.values():
            if records.per_slot and slot.id in self.table(records):
                self.put(records, id, records.patched(self.read(records, slot.id), {}))
        self.slots[id].id = id
        return self.slots[id]

    def drop_slot(self, slot: Slot) -> None:
        for records in TABLES.values():
            if records.per_slot:
                self.drop(records, slot.id)

    def new_id(self) -> int:
        self.now.serial += 1
        return self.now.serial

    def _is_heard(self, when: When) -> bool:
        """Effects and counters act as a turn starts, whatever the rule."""
        return when in self.rule.triggers or when == "turn starts"

    def happen(self, happening: Happening) -> None:
        if self.now.running and self._is_heard(happening.when):
            self.happenings.append(replace(happening, causes=self.causes))

    def happen_to(self, slot: Slot, when: When, action: Choice | None = None, card: int = 0) -> None:
        if self._is_heard(when):
            members = self.standing(slot) or [self.lead(slot)]
            self.happen(Happening(when, tuple(member.id for member in members), action=action, card=card))

    def die(self, owner: str, purpose: str) -> Die:
        """The next dice of one stream. Nothing else that happens, undone or not, can change them."""
        stream = f"{name_key(owner)}|{purpose}"
        ordinal = self._drawn.get(stream) or self.before.drawn.get(stream, 0)
        self._drawn[stream] = ordinal + 1
        places = count()

        def face(sides: int) -> int:
            digest = blake2b(f"{self._seed}|{stream}|{ordinal}|{next(places)}".encode(), digest_size=8)
            return int.from_bytes(digest.digest()) % sides + 1

        return face

    def say(
        self,
        *parts: str | int | Veiled,
        detail: str = "",
        to: Audience = "all",
        notice: bool = False,
        open: bool = True,
    ) -> None:
        """Log a line. Its detail is for the GM, and for the players too if `open` and about the party."""
        about = [self.known(part) for part in parts if isinstance(part, int)]
        party = bool(about) and about[0].party
        public = all(known.shown for known in about) and (to == "all" or (to == "party" and party))
        at = None if self.now.preparing else self.now.time
        in_full = tuple(part.in_full if isinstance(part, Veiled) else part for part in parts)
        veiled = tuple(part.otherwise if isinstance(part, Veiled) else part for part in parts)
        for_players = veiled if public and not party and veiled != in_full else ()
        self.lines.append(Line(in_full, at, detail, public, public and party and open, notice, for_players))

    def backdate(self, first_line: int, time: int) -> None:
        """Stamp the log's lines, from this one on, with another time than the one they were said at."""
        self.lines[first_line:] = [replace(line, at=time) for line in self.lines[first_line:]]

    def event(self, command: str) -> Event:
        return Event(
            command,
            settings=None if self.settings == self.before.settings else self.settings,
            changes=changes_between(self.before.tables, self._tables, self._touched),
            drawn=self._drawn,
            lines=tuple(self.lines),
            taken=tuple(self.taken),
            amended=self.amended,
        )
