"""What one row says of a mob whose members differ. A lone combatant is a mob of one."""

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple, TypeVar

from whosup.text import without_number
from whosup.views.records import Member, Row, SeenCounter, SeenEffect

_T = TypeVar("_T", bound=Hashable)


class SomeMembers(NamedTuple):
    """Those of a row of whom something is true."""

    names: str
    """As a command names them."""
    label: str
    """Their numbers, such as "2, 4". It is empty when they are the whole row."""


def _some_of(row: Row, names: list[str]) -> SomeMembers:
    if names == [member.name for member in row.standing] or not row.mob:
        return SomeMembers(row.name, "")
    return SomeMembers(",".join(names), ", ".join(name.removeprefix(f"{row.name} ") for name in names))


def _members_by_fact(row: Row, facts_of: Callable[[Member], Iterable[_T]]) -> dict[_T, SomeMembers]:
    holders: dict[_T, list[str]] = {}
    for member in row.standing:
        for fact in facts_of(member):
            holders.setdefault(fact, []).append(member.name)
    return {fact: _some_of(row, names) for fact, names in holders.items()}


def counters(row: Row) -> dict[SeenCounter, SomeMembers]:
    """Members with as much left of a counter spend it together."""
    return _members_by_fact(row, lambda member: member.counters)


def disguises(row: Row) -> dict[str, SomeMembers]:
    """Who is hidden from the players, and who goes by an alias."""

    def of(member: Member) -> list[str]:
        alias = str(member.stats.get("alias") or "")
        alias = without_number(alias) if row.mob else alias
        return ["hidden"] * bool(member.stats.get("hidden")) + [f"seen as {alias}"] * bool(alias)

    return _members_by_fact(row, of)


def bearers(row: Row, effect: SeenEffect) -> SomeMembers:
    everyone = row.name in effect.on
    return _some_of(row, [member.name for member in row.standing if everyone or member.name in effect.on])


def effect_title(row: Row, effect: SeenEffect) -> str:
    """Such as "Prone", or "Prone on 2, 4"."""
    some = row.mob and bearers(row, effect).label
    return f"{effect.name} on {some}" if some else effect.name


def armour_class(row: Row) -> str:
    """Such as "15", or "15–20"."""
    values = sorted({int(member.stats["ac"] or 0) for member in row.standing if "ac" in member.stats})
    return f"{values[0]}–{values[-1]}" if values[1:] else "".join(map(str, values))
