"""From the first release's library, where characters were text matched by name, to today's.

It reads and writes plain JSON, so that later changes to the records cannot change what it does.
The old tables are left as they were.
"""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any
from uuid import uuid4

from whosup.errors import Refused
from whosup.rules.load import builtin_names, builtin_text, load
from whosup.rules.rule import Rule
from whosup.text import name_key

Run = Callable[..., list[Any]]
Json = dict[str, Any]

_IN_A_FIGHT = "fight TEXT NOT NULL REFERENCES fights ON DELETE CASCADE"
_TABLES = (
    "CREATE TABLE library (id TEXT PRIMARY KEY, key TEXT NOT NULL UNIQUE, body TEXT NOT NULL)",
    """CREATE TABLE deletions (
        id INTEGER PRIMARY KEY AUTOINCREMENT, whole INTEGER NOT NULL, body TEXT NOT NULL)""",
    f"""CREATE TABLE links ({_IN_A_FIGHT}, combatant INTEGER NOT NULL, party TEXT NOT NULL,
        body TEXT NOT NULL, UNIQUE (fight, combatant, party))""",
    f"""CREATE TABLE carried ({_IN_A_FIGHT}, step INTEGER NOT NULL, character TEXT NOT NULL,
        copy INTEGER NOT NULL, change TEXT NOT NULL, UNIQUE (fight, step, character, copy))""",
)
_DAMAGED = (ValueError, LookupError, TypeError, AttributeError)


def is_due(run: Run) -> bool:
    return not run("SELECT 1 FROM sqlite_master WHERE name = 'library'")


def upgrade(run: Run) -> None:
    for table in _TABLES:
        run(table)
    groups = run("SELECT key, body FROM groups")
    rules = dict(_rules(run)) if groups else {}
    for key, body in groups:
        # One damaged row must not lock the GM out of everything else.
        with suppress(*_DAMAGED):
            group = _group(json.loads(body), rules)
            run("INSERT INTO library VALUES (?, ?, ?)", group["id"], key, json.dumps(group))
            for (fight,) in run("SELECT fight FROM enlisted WHERE party = ?", key):
                with suppress(*_DAMAGED):
                    _link_by_name(run, fight, group)


def _rules(run: Run) -> Iterator[tuple[str, Rule]]:
    for name, text in [
        *((name, builtin_text(name)) for name in builtin_names()),
        *run("SELECT key, text FROM rules"),
    ]:
        with suppress(Refused):
            yield name, load(text, name)


def _group(old: Json, rules: dict[str, Rule]) -> Json:
    # Wounds may have come from a fight under any rule, but to the group's own the word may be no wound.
    tracks = {track for rule in rules.values() for track in rule.tracks}
    if own := rules.get(name_key(old["rule"])):
        tracks = (tracks - own.stats.keys()) | set(own.tracks)
    characters = [_character(sheet, old["party"], tracks) for sheet in old.get("sheets", ())]
    return {
        "id": uuid4().hex,
        "name": old["name"],
        "party": old["party"],
        "rule": old["rule"],
        "characters": characters,
    }


def _character(sheet: Json, party: bool, tracks: set[str]) -> Json:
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


def _link_by_name(run: Run, fight: str, group: Json) -> None:
    places: dict[str, Json] = {}
    for character in group["characters"]:
        name, copies = character["name"], character["copies"]
        names = [f"{name} {number}" for number in range(1, copies + 1)] if copies else [name]
        places |= {
            name_key(name): {"character": character["id"], "copy": at} for at, name in enumerate(names)
        }
    for combatant in _combatants(run, fight):
        if combatant["stats"].get("side") == "party" and (place := places.get(name_key(combatant["name"]))):
            link = {"combatant": combatant["id"], "group": group["id"], **place}
            link |= {"stats": combatant["stats"], "learned": combatant.get("learned", [])}
            run(
                "INSERT INTO links VALUES (?, ?, ?, ?)", fight, combatant["id"], group["id"], json.dumps(link)
            )


def _combatants(run: Run, fight: str) -> list[Json]:
    """Those in a fight now, by the commands that have not been undone."""
    done: list[Json] = []
    undone: list[Json] = []
    for (body,) in run("SELECT body FROM events WHERE fight = ? ORDER BY place", fight):
        event = json.loads(body)
        if event.get("kind") == "undo":
            undone.append(done.pop())
        else:
            done.append(undone.pop() if event.get("kind") == "redo" else event)
    latest = {id: record for event in done for id, record in event.get("combatants", {}).items()}
    return list(filter(None, latest.values()))
