"""Stats and settings as the log tells them."""

import re
from collections.abc import Mapping

from whosup.rules.fields import PARTY, Field, Value, written


def values_in_words(fields: Mapping[str, Field], values: Mapping[str, Value]) -> str:
    """Such as "in the party, HP 15, Fighter, Weapon: long sword"."""
    return ", ".join(_value(fields[name], value) for name, value in values.items() if value is not None)


def _value(field: Field, value: Value) -> str:
    if field.name == "side" and value == PARTY:
        return "in the party"
    if value is True:
        return field.label
    text = re.sub(r" *>= *target\.ac$", " against AC", written(value))
    return f"{field.label} {text}" if field.kind == "number" else f"{field.label}: {text}"


def changes_in_words(fields: Mapping[str, Field], old: Mapping[str, Value], new: Mapping[str, Value]) -> str:
    """Such as "Reaction 4 → 2, no longer Hidden". It is empty if nothing differs."""
    return ", ".join(_change(fields[name], old[name], now) for name, now in new.items() if now != old[name])


def _change(field: Field, old: Value, new: Value) -> str:
    if isinstance(new, bool):
        return f"{'now' if new else 'no longer'} {field.label}"
    return f"{field.label} {written(old)} → {written(new)}"
