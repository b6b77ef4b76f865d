"""Records as the JSON of format 2, and back. A field that this release does not know is never dropped."""

from collections.abc import Callable
from dataclasses import fields
from functools import cache
from types import GenericAlias
from typing import Any, TypeVar, get_args, get_origin

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

import whosup.engine.decide  # noqa: F401  (This loads every module that declares a table.)
from whosup.engine.events import Event
from whosup.engine.records import TABLES
from whosup.store.checksums import StoreFailed

_T = TypeVar("_T")
_NO_STRANGERS = ConfigDict(extra="forbid")


def _optional_keys(name: str, kinds: dict[str, Any]) -> Any:
    return with_config(_NO_STRANGERS)(TypedDict(name, kinds, total=False))  # type: ignore[operator]


def _patch_of(record: Any) -> Any:
    """Any of a record's fields, where None under a key of a dict removes that key."""
    kinds = {field.name: field.type for field in fields(record)}
    for name, kind in kinds.items():
        if get_origin(kind) is dict:
            kinds[name] = GenericAlias(dict, (str, get_args(kind)[1] | None))
    return _optional_keys(record.__name__, kinds)


@cache
def event_schema() -> TypeAdapter[dict[str, Any]]:
    changes = {name: dict[int, _patch_of(records.kind) | None] for name, records in TABLES.items()}  # type: ignore[misc]
    kinds = {field.name: field.type for field in fields(Event)} | {
        "changes": _optional_keys("Changes", changes)
    }
    return TypeAdapter(_optional_keys("Event", kinds))


record_schema: Callable[[type], TypeAdapter[Any]] = cache(
    lambda kind: TypeAdapter(kind | None, config=_NO_STRANGERS)
)
_BLANK_EVENT = Event("")


def event_json(event: Event) -> str:
    filled = {
        f.name: value
        for f in fields(event)
        if (value := getattr(event, f.name)) != getattr(_BLANK_EVENT, f.name)
    }
    return event_schema().dump_json({"command": ""} | filled, exclude_defaults=True).decode()


def read_event(text: str) -> Event:
    return Event(**_read(event_schema(), text))


def record_json(record: object) -> str:
    return record_schema(type(record)).dump_json(record, exclude_defaults=True).decode()


def read_record(kind: type[_T], text: str) -> _T:
    record: _T = _read(record_schema(kind), text)
    return record


def _read(schema: TypeAdapter[_T], text: str) -> _T:
    # The text has passed its checksum, so some whosup wrote it just like this.
    try:
        return schema.validate_json(text)
    except ValidationError:
        raise written_later() from None


def written_later(unknown: str = "it has fields that this one does not know") -> StoreFailed:
    return StoreFailed(f"this was saved by a later whosup ({unknown}); update this one")
