"""Parties and groups of foes, kept from fight to fight. These records are a saved format."""

from dataclasses import dataclass, field, replace
from functools import cache

from pydantic import TypeAdapter, ValidationError

from whosup.errors import Refused, unknown
from whosup.store.database import Database, StoreFailed
from whosup.text import name_key

SHEET_LIMIT = 1000


@dataclass(frozen=True)
class Learned:
    title: str
    action: str
    stats: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Sheet:
    """A combatant as `add` would be told of them. Stats stay as typed, so any rule can read them."""

    name: str
    stats: dict[str, str] = field(default_factory=dict)
    learned: tuple[Learned, ...] = ()


@dataclass(frozen=True)
class Group:
    name: str
    party: bool
    rule: str
    """The rule whose stats its form asks for."""
    sheets: tuple[Sheet, ...] = ()

    def sheet(self, name: str) -> Sheet | None:
        return next((sheet for sheet in self.sheets if name_key(sheet.name) == name_key(name)), None)

    def with_sheets(self, new: list[Sheet]) -> "Group":
        """Each takes the place of any sheet of its name."""
        sheets = {name_key(sheet.name): sheet for sheet in (*self.sheets, *new)}
        if len(sheets) > SHEET_LIMIT:
            raise Refused(f"that is over the limit of {SHEET_LIMIT:,} in a group")
        return replace(self, sheets=tuple(sheets.values()))

    def without(self, name: str) -> "Group":
        return replace(self, sheets=tuple(s for s in self.sheets if name_key(s.name) != name_key(name)))


@cache
def _format() -> TypeAdapter[Group]:
    return TypeAdapter(Group)


class Groups:
    def __init__(self, database: Database) -> None:
        self._run = database.run

    def _read(self, where: str, *values: str) -> list[Group]:
        rows = self._run(f"SELECT body FROM groups {where}", *values)
        try:
            return [_format().validate_json(body) for (body,) in rows]
        except ValidationError:
            raise StoreFailed("a saved party or group is damaged") from None

    def all(self) -> list[Group]:
        return self._read("ORDER BY key")

    def named(self, name: str) -> Group | None:
        return next(iter(self._read("WHERE key = ?", name_key(name))), None)

    def require(self, name: str) -> Group:
        if group := self.named(name):
            return group
        raise unknown("party or group", name, (group.name for group in self.all()))

    def save(self, group: Group) -> None:
        self._run(
            "INSERT INTO groups VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET body = excluded.body",
            name_key(group.name),
            _format().dump_json(group, exclude_defaults=True).decode(),
        )

    def delete(self, name: str) -> None:
        self._run("DELETE FROM groups WHERE key = ?", name_key(self.require(name).name))

    def enlist(self, fight: str, group: Group) -> None:
        """Note that this party's wounds are those of its members in that fight."""
        self._run("INSERT OR IGNORE INTO enlisted VALUES (?, ?)", fight, name_key(group.name))

    def enlisted(self, fight: str) -> list[Group]:
        return self._read("JOIN enlisted ON party = key WHERE fight = ?", fight)
