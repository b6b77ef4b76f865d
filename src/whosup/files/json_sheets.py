"""Other tools' JSON, as tables with the headings that a spreadsheet would have."""

import re
from dataclasses import dataclass
from typing import Any

from whosup.errors import Refused
from whosup.files import foundry, improved_initiative, kinds
from whosup.files.json_values import Record, as_text, at, parsed

_VALUE_LIMIT = 600_000
_ENTRY_LIMIT = 5000
_FIELD_LIMIT = 500
_LIBRARY_SHEET = "Characters and creatures"


@dataclass(frozen=True)
class JsonSheet:
    name: str
    rows: list[list[str]]
    """The headings come first."""
    notes: list[str]


def is_json(text: str) -> bool:
    """Also below a comment or a title, where it is broken JSON and no table."""
    below = re.search(r'^[\s\[]*\{\s*"[^"\n]*"\s*:', text[:500], re.M)
    return bool(below or re.match(r'\s*(\{|\[\s*[\[\]{"])', text))


def sheets(text: str) -> list[JsonSheet]:
    """Return the file's creatures as one sheet, and each saved encounter in it as another."""
    # Parsed, a value takes up to a hundred times the room of its text.
    if sum(map(text.count, "[{,")) > _VALUE_LIMIT:
        raise Refused(f"the JSON is over the limit of {_VALUE_LIMIT:,} values")
    kinds.refuse_other_json(data := parsed(text))
    notes, encounters = list[str](), []
    if isinstance(data, dict) and improved_initiative.is_export(data):
        items = list(improved_initiative.library(data, notes))
        encounters = list(improved_initiative.encounters(data))
    else:
        items = _items(data)
    if len(items) > _ENTRY_LIMIT:
        raise Refused(f"the JSON is over the limit of {_ENTRY_LIMIT:,} entries")
    found = [_sheet(_LIBRARY_SHEET if encounters else "", items, notes)] if items else []
    # A long backup's library is worth having even where its encounters are too many to read.
    room, left_out = _ENTRY_LIMIT - len(items), []
    for title, combatants, remarks in encounters:
        if 0 < len(combatants) <= room:
            found.append(_sheet(title, combatants, remarks))
            room -= len(combatants)
        else:
            left_out.append(title)
    if not found:
        raise Refused(
            f"the JSON is over the limit of {_ENTRY_LIMIT:,} entries"
            if any(combatants for _, combatants, _ in encounters)
            else "there are no creatures in this JSON"
        )
    if left_out:
        found[0].notes.append(f"Encounters that are empty or over the limit: {', '.join(left_out)[:300]}.")
    return found


def _sheet(name: str, items: list[Any], notes: list[str]) -> JsonSheet:
    unread: dict[str, None] = {}
    records = [_record(item, place, notes, unread) for place, item in enumerate(items, 1)]
    if unread:
        notes.append(f"Not read from the stat blocks: {as_text(', '.join(unread))[:500]}.")
    headings = list(
        dict.fromkeys(key for record in records for key, value in record.items() if value is not None)
    )
    if len(records) * len(headings) > _VALUE_LIMIT:
        raise Refused("the JSON has far too many fields")
    rows = [[as_text(record.get(key)) for key in headings] for record in records]
    return JsonSheet(name, [[*map(as_text, headings)], *rows], notes)


def _items(data: Any) -> list[Any]:
    if isinstance(data, list):
        return data
    if isinstance(own := data.get("combatants"), dict):
        return [{"Name": name} | stats for name, stats in own.items() if isinstance(stats, dict)]
    lists = [
        value
        for key, value in data.items()
        if key.casefold() in ("combatants", "creatures", "actors", "characters")
    ]
    return [item for found in lists if isinstance(found, list) for item in found] if lists else [data]


def _record(item: Any, place: int, notes: list[str], unread: dict[str, None]) -> Record:
    if not isinstance(item, dict):
        raise Refused(f"entry {place} is not a creature")
    if len(item) > _FIELD_LIMIT:
        raise Refused(f"entry {place} is over the limit of {_FIELD_LIMIT} fields")
    if foundry.is_actor(item):
        return foundry.record(item, place, notes)
    if improved_initiative.is_creature(item):
        return improved_initiative.record(item, notes, unread)
    return {key: _unwrapped(value) for key, value in item.items()}


def _unwrapped(value: object) -> object:
    """Return the 17 of an armour class such as [{"type": "natural", "value": 17}]."""
    first = value[0] if isinstance(value, list) and value else value
    # Beside a maximum, the value is only half of what the field says.
    return value if at(first, "value") is None or at(first, "max") is not None else at(first, "value")
