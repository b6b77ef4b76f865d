"""Parties and groups of foes, kept from fight to fight. These records are a saved format."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property
from typing import Any
from uuid import uuid4

from whosup.engine.state import Choice, Combatant, Counter, Stats
from whosup.errors import Refused, quoted, unknown
from whosup.store.checksums import StoreFailed, intact, sealed, verified
from whosup.store.codec import read_record, record_json
from whosup.store.database import Database
from whosup.text import free_name, name_key

GROUP_LIMIT = 5000
_DELETIONS_KEPT = 100
_NAMES_OF_A_DELETION = 50

Health = dict[str, int]
"""`hp`, `max_hp`, any other track that has wounds in it, and keys that begin with `SPENT` or `FALLEN`."""
SPENT = "spent "
"""Before the key of a counter, for how much of it is spent."""
FALLEN = "fallen "
"""Before a variable that tells the dead from the dying, such as failed saves. It lasts until they have HP."""
CounterChanges = dict[str, tuple[Counter | None, Counter | None]]
"""What each counter was, and what it became."""


def new_id() -> str:
    return uuid4().hex


@dataclass(frozen=True)
class Character:
    """A kept party member or foe. It has the stats of every rule that it has been played under."""

    id: str
    name: str
    stats: Stats = field(default_factory=dict)
    """A number that is still to be rolled is kept as its dice, such as "3d6"."""
    learned: tuple[Choice, ...] = ()
    copies: int | None = None
    mob: bool = False
    health: tuple[Health, ...] = ()
    """In a party, one for each copy. Foes have none, since they join every fight unhurt."""
    counters: dict[str, Counter] = field(default_factory=dict)
    notes: str = ""

    @property
    def wounds(self) -> Health:
        """The part of their health that is stats. Of several copies, it is the first's."""
        health = next(iter(self.health), {})
        return {key: value for key, value in health.items() if not key.startswith((SPENT, FALLEN))}

    def left(self, key: str, counter: Counter) -> int:
        """How much of a counter they have. Of several copies, it is the first's."""
        return max(0, counter.most - next(iter(self.health), {}).get(SPENT + key, 0))


@dataclass(frozen=True)
class Group:
    id: str
    name: str
    party: bool
    rule: str
    """The rule whose stats its forms ask for."""
    characters: tuple[Character, ...] = ()

    @cached_property
    def _by_key(self) -> dict[str, Character]:
        return {key: kept for kept in reversed(self.characters) for key in (kept.id, name_key(kept.name))}

    def find(self, id_or_name: str) -> Character | None:
        return self._by_key.get(name_key(id_or_name))

    def require(self, id_or_name: str) -> Character:
        if found := self.find(id_or_name):
            return found
        raise Refused(f"that character is not in {self.name}; reload the page to see who is")

    def free_name(self, wanted: str) -> str:
        return free_name(wanted, lambda name: self.find(name) is not None)

    def with_characters(self, changed: Iterable[Character]) -> "Group":
        """Each takes the place of the character with its id, or else joins at the end."""
        characters = {kept.id: kept for kept in (*self.characters, *changed)}
        if len(characters) > GROUP_LIMIT:
            raise Refused(f"that is over the limit of {GROUP_LIMIT:,} in a group")
        return replace(self, characters=tuple(characters.values()))


@dataclass(frozen=True)
class Link:
    """Says which kept character a combatant in some fight is."""

    combatant: int
    group: str
    character: str
    copy: int = 0
    name: str = ""
    stats: Stats = field(default_factory=dict)
    learned: tuple[Choice, ...] = ()
    counters: dict[str, Counter] = field(default_factory=dict)
    used: dict[str, int] = field(default_factory=dict)
    notes: str = ""
    """The combatant as it was when the library last heard of it, to tell what has changed since."""

    def heard(self, who: Combatant) -> "Link":
        return replace(self.settled(who), name=who.name, learned=who.learned, notes=who.notes)

    def settled(self, who: Combatant) -> "Link":
        """With nothing left to pass on when the fight starts."""
        return replace(self, stats=who.given, counters=who.counters, used=who.used)

    def as_heard(self, who: Combatant) -> Combatant:
        return replace(who, given=self.stats, counters=self.counters, used=self.used)


@dataclass(frozen=True)
class Carried:
    """What one command of a fight did to a kept character, as `note_carried` or `note_given` wrote it."""

    step: int
    character: str
    copy: int
    change: str


@dataclass(frozen=True)
class _Given:
    counters: CounterChanges = field(default_factory=dict)


@dataclass(frozen=True)
class Deletion:
    """What the library's page says of something that can be restored."""

    id: int
    group: str
    names: tuple[str, ...]
    """The first few of those who were deleted or replaced."""
    whole: bool


def _group(row: Sequence[Any]) -> Group:
    """A damaged group reads as an empty one that says so. It can be deleted, and the others used."""
    id, key, body, _ = map(str, row)
    if intact(row):
        return read_record(Group, body)
    return Group(id, f"{key} (damaged)", party='"party":false' not in body, rule="")


class Library:
    def __init__(self, database: Database) -> None:
        self._run, self._put, self.writing = database.run, database.put, database.writing
        self._warn = database.warn
        self._parsed: dict[str, tuple[Sequence[Any], Group]] = {}
        # A deletion never changes, and its id is never used again.
        self._deletions: dict[int, Deletion] = {}

    def _read(self, row: Sequence[Any]) -> Group:
        """A bestiary takes far longer to parse than to fetch, so a row is parsed only when it has changed."""
        if row[0] not in self._parsed or self._parsed[row[0]][0] != row:
            self._parsed[row[0]] = row, _group(row)
        return self._parsed[row[0]][1]

    def all(self) -> list[Group]:
        return list(map(self._read, self._run("SELECT * FROM library ORDER BY key")))

    def ids(self) -> dict[str, str]:
        """The key of each group's name, by the group's id. No group is parsed."""
        return {str(id): str(key) for id, key in self._run("SELECT id, key FROM library ORDER BY key")}

    def find(self, id_or_name: str) -> Group | None:
        rows = self._run("SELECT * FROM library WHERE ? IN (id, key)", name_key(id_or_name))
        return next(map(self._read, rows), None)

    def linked(self, id: str) -> Group | None:
        """The party that a link points to. If it is damaged this refuses, so that no wound goes astray."""
        for row in self._run("SELECT * FROM library WHERE id = ?", id):
            if not intact(row):
                raise StoreFailed(f"the party {quoted(str(row[1]))} is damaged; delete it from the library")
            return self._read(row)
        return None

    def require(self, id_or_name: str) -> Group:
        if group := self.find(id_or_name):
            return group
        raise unknown("party or group", id_or_name, (group.name for group in self.all()))

    def save(self, group: Group) -> None:
        if self._run("SELECT 1 FROM library WHERE key = ? AND id != ?", name_key(group.name), group.id):
            raise Refused(f"there is already a party or group called {quoted(group.name)}")
        self._put("library", *(values := (group.id, name_key(group.name), record_json(group))))
        self._parsed[group.id] = sealed(*values), group

    def discard(self, group: Group, whole: bool) -> None:
        """Keep a copy of what is being deleted or replaced, so that it can be restored."""
        self._run("INSERT INTO deletions (whole, body) VALUES (?, ?)", whole, record_json(group))
        self._run("DELETE FROM deletions WHERE id <= last_insert_rowid() - ?", _DELETIONS_KEPT)
        if whole:
            self._run("DELETE FROM library WHERE id = ?", group.id)
            self._parsed.pop(group.id, None)

    def deletions(self) -> list[Deletion]:
        """The latest first."""
        found = []
        for id, whole in self._run("SELECT id, whole FROM deletions ORDER BY id DESC"):
            if id not in self._deletions and (group := self._deleted(id)):
                names = tuple(kept.name for kept in group.characters[:_NAMES_OF_A_DELETION])
                self._deletions[id] = Deletion(id, group.name, names, bool(whole))
            if id in self._deletions:
                found.append(self._deletions[id])
        return found

    def _deleted(self, id: int) -> Group | None:
        for (body,) in self._run("SELECT body FROM deletions WHERE id = ?", id):
            try:
                return read_record(Group, body)
            except StoreFailed:
                self._warn("a deleted party, group or character")
        return None

    def take_deletion(self, id: int) -> Group:
        """The group with only the characters that were deleted."""
        if id not in (deletion.id for deletion in self.deletions()) or (group := self._deleted(id)) is None:
            raise Refused("that has already been restored")
        self._run("DELETE FROM deletions WHERE id = ?", id)
        return group

    def links(self, fight: str) -> list[Link]:
        """The oldest first."""
        rows = self._run("SELECT * FROM links WHERE fight = ? ORDER BY rowid", fight)
        return [read_record(Link, verified(row, "this fight's link to the library")[-1]) for row in rows]

    def link(self, fight: str, link: Link) -> None:
        self._put("links", fight, link.combatant, link.group, record_json(link))

    def unlink(self, fight: str, combatant: int) -> None:
        self._run("DELETE FROM links WHERE fight = ? AND combatant = ?", fight, combatant)

    def all_carried(self, fight: str) -> list[Carried]:
        sql = "SELECT CAST(step AS INT), character, CAST(copy AS INT), change FROM carried WHERE fight = ?"
        rows = self._run(sql, fight)
        return [Carried(step, str(character), copy, str(change)) for step, character, copy, change in rows]

    def put_carried(self, fight: str, carried: Carried) -> None:
        self._run("INSERT OR REPLACE INTO carried VALUES (?, ?, ?, ?, ?)", fight, *astuple(carried))

    def note_carried(self, fight: str, step: int, link: Link, change: Health) -> None:
        """Record how the `step`th command of a fight changed a kept character, for an undo to reverse.

        A negative step stands for the undo of that command, and is for a redo to reverse.
        """
        self.put_carried(fight, Carried(step, link.character, link.copy, json.dumps(change)))

    def take_carried(self, fight: str, step: int, link: Link) -> Health | None:
        where, key = "fight = ? AND step = ? AND character = ? AND copy = ?", (link.character, link.copy)
        rows = self._run(f"SELECT change FROM carried WHERE {where}", fight, step, *key)
        self._run(f"DELETE FROM carried WHERE {where}", fight, step, *key)
        with suppress(ValueError, TypeError):
            return next((json.loads(change) for (change,) in rows), None)
        self._warn("the record of a wound")
        return {}

    def note_given(self, fight: str, step: int, link: Link, changes: CounterChanges) -> None:
        """Record what the next undo or redo of a command must do to the counters on a sheet.

        The row is told apart from that of `note_carried` by a negative copy.
        """
        self.put_carried(fight, Carried(step, link.character, ~link.copy, record_json(_Given(changes))))

    def given(self, fight: str, step: int, link: Link) -> CounterChanges | None:
        sql = "SELECT change FROM carried WHERE (fight, step, character, copy) = (?, ?, ?, ?)"
        for (change,) in self._run(sql, fight, step, link.character, ~link.copy):
            with suppress(StoreFailed):
                return read_record(_Given, change).counters
            self._warn("the record of a counter")
        return None

    def forget_carried(self, fight: str, step: int) -> None:
        """A new command has taken the place of one that was undone."""
        self._run("DELETE FROM carried WHERE fight = ? AND step IN (?, ?)", fight, step, -step)

    def settle(self, character: Character, spared: Callable[[str], bool] = lambda key: False) -> None:
        """Their health has been set afresh, so an undo must now change only the keys that are `spared`."""
        sql = "SELECT rowid, change FROM carried WHERE character = ? AND copy >= 0 AND change != '{}'"
        for row, change in self._run(sql, character.id):
            left = {}
            with suppress(ValueError, TypeError, AttributeError):
                left = {key: amount for key, amount in json.loads(change).items() if spared(key)}
            self._run("UPDATE carried SET change = ? WHERE rowid = ?", json.dumps(left), row)
