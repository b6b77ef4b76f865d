"""The library, from format 1 to format 2.

In format 1 a kept character was text, matched to a combatant by name. In format 2 it has an id, typed
stats and a health for each copy, and a link says which combatant stands for it.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from uuid import uuid4

from whosup.rules import toml
from whosup.rules.declared import Mistake
from whosup.rules.reading import builtin_names, builtin_text
from whosup.store.migrations.from_1_events import Json
from whosup.text import name_key


def stats_of_rules(saved: Iterable[tuple[str, str]]) -> dict[str, dict[str, bool]]:
    """For each rule, built in or saved: its stats, and whether each is a track that wounds fill."""
    rules = {}
    for name, text in [*((name, builtin_text(name)) for name in builtin_names()), *saved]:
        with suppress(Mistake, AttributeError):
            stats = toml.read(text).get("stats", {}).items()
            rules[name] = {key: str(stat.get("track")).casefold() in ("true", "yes") for key, stat in stats}
    return rules


def _need_only(record: Json, *keys: str) -> None:
    """What a damaged key holds must not be dropped as if it had never been there."""
    if strangers := record.keys() - set(keys):
        raise LookupError(strangers)


def group(old: Json, rules: dict[str, dict[str, bool]]) -> Json:
    _need_only(old, "name", "party", "rule", "sheets")
    # Wounds may have come from a fight under any rule, but to the group's own the word may be no wound.
    is_track = {name: True for stats in rules.values() for name, track in stats.items() if track}
    tracks = {name for name, track in (is_track | rules.get(name_key(old["rule"]), {})).items() if track} - {
        "hp"
    }
    characters = [_character(sheet, old["party"], tracks) for sheet in old.get("sheets", ())]
    return {
        "id": uuid4().hex,
        "name": old["name"],
        "party": old["party"],
        "rule": old["rule"],
        "characters": characters,
    }


def _character(sheet: Json, party: bool, tracks: set[str]) -> Json:
    _need_only(sheet, "name", "stats", "learned")
    for own in sheet.get("learned", ()):
        _need_only(own, "title", "action", "stats")
    stats = _typed(sheet.get("stats", {}))
    copies, mob = stats.pop("copies", None), str(stats.pop("mob", "no")).casefold() in ("true", "yes", "y")
    copies = None if copies is None else int(copies)
    if both := re.fullmatch(r"(\d+) ?/ ?(\d+)", str(stats.get("hp"))):
        stats |= {"hp": int(both[1]), "max_hp": int(both[2])}
    health = {
        key: stats.pop(key) for key in ("hp", "max_hp", *tracks) if party and type(stats.get(key)) is int
    }
    if "hp" in health and "max_hp" not in stats:
        health["max_hp"] = max(health["hp"], health.get("max_hp", 0))
    elif "max_hp" in health and "hp" not in stats:
        health.setdefault("hp", health["max_hp"])
    learned = [
        {"action": own["action"], "stats": _typed(own.get("stats", {})), "name": own["title"]}
        for own in sheet.get("learned", ())
    ]
    identity = {"id": uuid4().hex, "name": sheet["name"], "copies": copies, "mob": mob}
    return identity | {
        "stats": stats,
        "learned": learned,
        "health": [health] * (copies or 1) if party else [],
    }


def _typed(stats: dict[str, str]) -> Json:
    """Only a value that would be written back as the very same text changes its type."""
    flags = {"yes": True, "no": False}
    return {
        key: int(text) if re.fullmatch(r"0|-?[1-9][0-9]{0,9}", text) else flags.get(text, text)
        for key, text in stats.items()
    }


def links(party: Json, combatants: list[Json]) -> Iterator[Json]:
    places: dict[str, tuple[Json, int]] = {}
    for character in party["characters"]:
        name, copies = character["name"], character["copies"]
        names = [f"{name} {number}" for number in range(1, copies + 1)] if copies else [name]
        places |= {name_key(name): (character, copy) for copy, name in enumerate(names)}
    for who in combatants:
        if who["given"].get("side") == "party" and name_key(who["name"]) in places:
            character, copy = places[name_key(who["name"])]
            # Wounds had reached the sheet, but whatever else differs is a change that is still to be kept.
            known = character["stats"] | {key: who["given"].get(key) for key in character["health"][copy]}
            titles = {own["name"] for own in character["learned"]}
            yield {
                "combatant": who["id"],
                "group": party["id"],
                "character": character["id"],
                "copy": copy,
                "name": who["name"],
                "stats": {key: known[key] for key in who["given"] if key in known},
                "learned": [own for own in who["learned"] if own["name"] in titles],
            }
