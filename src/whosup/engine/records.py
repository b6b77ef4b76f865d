"""A fight's state is tables of records, and an event lists the fields that changed in them.

Any module can declare a table of its own with `Records`. Undo, saving and exports then cover it.
"""

from collections.abc import Iterable, Mapping
from dataclasses import MISSING, dataclass, fields
from functools import cached_property
from typing import Any, Generic, TypeVar

_T = TypeVar("_T")

Tables = Mapping[str, Mapping[int, Any]]
Patch = dict[str, Any]
"""New values by field. For a field that is a dict it holds the changed keys, with None for a removed one."""
Changes = dict[str, dict[int, Patch | None]]
"""By table, then by id. None removes a record."""

NO_RECORDS: Mapping[int, Any] = {}
TABLES: dict[str, "Records[Any]"] = {}


@dataclass(frozen=True, eq=False)
class Records(Generic[_T]):
    """A table of one dataclass. Its name and the dataclass's field names are what gets saved.

    A table that is `per_slot` has a record for each place in the order, under the slot's id. A member
    who splits from a mob gets a copy of the mob's. A table about the whole fight uses the id 0.
    """

    name: str
    kind: type[_T]
    per_slot: bool = False

    def __post_init__(self) -> None:
        TABLES[self.name] = self

    @cached_property
    def blank(self) -> _T:
        """What is read where no record has been written yet."""
        return self.kind()

    @cached_property
    def defaults(self) -> Patch:
        return {
            field.name: field.default if field.default_factory is MISSING else field.default_factory()
            for field in fields(self.kind)  # type: ignore[arg-type]
        }

    def patched(self, old: _T | None, patch: Patch) -> _T:
        values = self.defaults if old is None else vars(old)
        new = values | patch
        for name, value in patch.items():
            if type(value) is dict:
                new[name] = {key: item for key, item in (values[name] | value).items() if item is not None}
        return self.kind(**new)

    def difference(self, old: _T | None, new: _T) -> Patch:
        values = self.defaults if old is None else vars(old)
        patch = {name: value for name, value in vars(new).items() if value != values[name]}
        for name, value in patch.items():
            if type(value) is dict:
                patch[name] = {
                    key: value.get(key)
                    for key in values[name] | value
                    if value.get(key) != values[name].get(key)
                }
        return patch


def changes_between(before: Tables, after: Tables, touched: Iterable[tuple[str, int]]) -> Changes:
    """How the `touched` records differ. Each is given as its table's name and its id."""
    changes: Changes = {}
    for name, id in touched:
        old, new = before.get(name, NO_RECORDS).get(id), after[name].get(id)
        if new != old:
            changes.setdefault(name, {})[id] = None if new is None else TABLES[name].difference(old, new)
    return changes


def with_changes(tables: Tables, changes: Changes) -> Tables:
    new = dict(tables)
    for name, patches in changes.items():
        new[name] = table = dict(tables.get(name, NO_RECORDS))
        for id, patch in patches.items():
            if patch is None:
                del table[id]
            else:
                table[id] = TABLES[name].patched(table.get(id), patch)
    return new
