"""Improved Initiative's stat blocks, encounters, exports and backups."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from whosup.errors import Refused
from whosup.files import columns, monsters, other_tools, stat_block_text
from whosup.files.creatures import Creature, distinct
from whosup.files.json_values import Record, as_text, at, each, parsed
from whosup.rules.fields import PARTY
from whosup.text import name_key

_CREATURE_KEY = re.compile(
    r"(?P<old>ImprovedInitiative\.)?(?P<list>PersistentCharacters|PlayerCharacters|Creatures)(\.(?P<id>.*))?",
    re.S,
)
_ENCOUNTER_KEY = re.compile(r"(?P<old>ImprovedInitiative\.)?SavedEncounters(\.(?P<id>.*))?", re.S)
# With the bookkeeping, which nobody would miss.
_FIELDS_READ = re.compile(
    r"Name|Alias|IndexLabel|Player|(Current|Max)?HP|AC|Hidden|Initiative(Modifier|Advantage|SpecialRoll)"
    r"|StatBlock|\w*(Id|Version)|Path|LastUpdateMs|Abilities|Saves|Skills"
)
_SRD_KEYS = {
    "Type": "type",
    "Speed": other_tools.MOVEMENT,
    "DamageVulnerabilities": "damage_vulnerabilities",
    "DamageResistances": "damage_resistances",
    "DamageImmunities": "damage_immunities",
    "ConditionImmunities": "condition_immunities",
    "Senses": "senses",
    "Languages": "languages",
    "Challenge": "challenge_rating",
}
_KINDS = {
    "Traits": "TRAIT",
    "Actions": "ACTION",
    "BonusActions": "BONUS_ACTION",
    "Reactions": "REACTION",
    "LegendaryActions": "LEGENDARY_ACTION",
    "MythicActions": "MYTHIC_ACTION",
}


def is_export(data: dict[str, Any]) -> bool:
    """An export or a backup keeps each thing under a key of its own, such as "Creatures.a1b2"."""
    return any(map(_is_read, data)) and any("." in key or key == "SavedEncounters" for key in data)


def is_creature(item: dict[str, Any]) -> bool:
    nested = any(isinstance(item.get(key), dict) for key in ("StatBlock", "Abilities", "HP"))
    return nested or "InitiativeModifier" in item


def _is_read(key: str) -> bool:
    return bool(_CREATURE_KEY.fullmatch(key) or _ENCOUNTER_KEY.fullmatch(key))


def _stored(data: dict[str, Any], key: str) -> list[dict[str, Any]]:
    """Return the things under one key of an export. Older versions saved them as JSON inside a string."""
    value = data[key]
    try:
        value = parsed(value) if isinstance(value, str) and value != "undefined" else value
    except Refused as error:
        raise Refused(f"in {as_text(key)[:80]}, {error.cause}") from None
    # A bare list's key holds the ids of its items, or the items themselves.
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def _name(item: dict[str, Any]) -> str:
    kind, number = as_text(at(item, "StatBlock", "Name")), as_text(item.get("IndexLabel") or None)
    return as_text(item.get("Alias") or item.get("Name") or f"{kind} {number}".strip())


def _distinct(name: str, seen: Counter[str], notes: list[str]) -> str:
    """Count a name among those seen, and number it if it is there already."""
    if (free := distinct(name, seen)) != name:
        notes.append(f"Another {name[:80]} is named {free[-90:]}.")
    return free


def encounters(data: dict[str, Any]) -> Iterator[tuple[str, list[Any], list[str]]]:
    """Yield each saved encounter's title, its combatants, and notes on them."""
    ids, titles = set[str](), Counter[str]()
    keys = filter(None, map(_ENCOUNTER_KEY.fullmatch, data))
    for key in sorted(keys, key=lambda key: bool(key["old"])):
        if key["id"] and key["id"] in ids:
            continue
        ids.add(key["id"])
        for encounter in _stored(data, key[0]):
            notes, names = list[str](), Counter[str]()
            combatants = [
                item | {"Alias": _distinct(_name(item), names, notes)} if isinstance(item, dict) else item
                for item in each(encounter, "Combatants") or each(encounter, "Creatures")
            ]
            title = " ".join(as_text(encounter.get("Name") or key["id"]).split())[:80] or "Encounter"
            yield _distinct(title, titles, notes), combatants, notes


def library(data: dict[str, Any], notes: list[str]) -> Iterator[Any]:
    """Yield an export's characters and creatures.

    The newer keys come first, since the older ones may hold the same creatures as they once were.
    """
    ids, names = set[tuple[bool, str]](), Counter[str]()
    keys = filter(None, map(_CREATURE_KEY.fullmatch, data))
    for key in sorted(keys, key=lambda key: (bool(key["old"]), key["list"] != "PersistentCharacters")):
        player = key["list"] != "Creatures"
        for item in _stored(data, key[0]):
            id, name = (
                key["id"] or as_text(item.get("Id")),
                as_text(item.get("Name") or at(item, "StatBlock", "Name")),
            )
            if (id and (player, id) in ids) or (key["list"] == "PlayerCharacters" and names[name_key(name)]):
                notes.append(f"An older copy of {name[:80]} is left out.")
                continue
            ids.add((player, id))
            name = _distinct(name, names, notes)
            yield item | {"Name": name} | ({"Player": "player"} if player else {})
    lists = (key.removeprefix("ImprovedInitiative.") for key in data if not _is_read(key))
    if others := {key.partition(".")[0] for key in lists}:
        notes.append(f"Not read from the backup: {as_text(', '.join(sorted(others)))[:300]}.")


def creature(item: dict[str, Any], notes: list[str], unread: dict[str, None]) -> Creature:
    """`unread` gains the fields that are left out."""
    block = item["StatBlock"] if isinstance(item.get("StatBlock"), dict) else item
    hp, armour = (
        at(block, key, "Value") if isinstance(block.get(key), dict) else block.get(key)
        for key in ("HP", "AC")
    )
    dexterity, now, special = (
        at(block, "Abilities", "Dex"),
        item.get("CurrentHP"),
        block.get("InitiativeSpecialRoll"),
    )
    name = _name(item)
    if special and special != other_tools.ADVANTAGE:
        notes.append(f"{name[:80]}'s special roll, {as_text(special)[:80]}, is not counted.")
    if dexterity is None:
        notes.append(f"{name[:80]} has no Dexterity, so its modifier is 0.")
    read: Record = {
        "Name": name,
        "Side": PARTY
        if "player" in (columns.key(as_text(part.get("Player"))) for part in (block, item))
        else None,
        "HP": hp if now is None else now,
        "Max HP": None if now is None else item.get("MaxHP") or hp,
        "AC": armour,
        "Hidden": item.get("Hidden") or None,
        "Dexterity": dexterity,
        "Initiative bonus": other_tools.initiative_bonus(dexterity, as_text(block.get("InitiativeModifier"))),
        "Initiative advantage": "yes"
        if block.get("InitiativeAdvantage") or special == other_tools.ADVANTAGE
        else None,
    }
    rest = (
        key
        for part in (block, item)
        for key, value in part.items()
        if value and not (_FIELDS_READ.fullmatch(key) or key in _SRD_KEYS or key in _KINDS)
    )
    unread.update(dict.fromkeys(rest))
    # None of these is made a column: Speed here is how far they walk, and no rule's stat.
    numbers = stat_block_text.numbers(_as_in_the_srd(block))
    return monsters.with_features(Creature(read, notes=numbers), _features(block))


def _as_in_the_srd(block: dict[str, Any]) -> dict[str, Any]:
    def bonuses(key: str) -> Record:
        return {as_text(at(item, "Name")): at(item, "Modifier") for item in each(block, key)}

    return {
        **{theirs: block.get(key) for key, theirs in _SRD_KEYS.items()},
        **{name: at(block, "Abilities", name[:3].title()) for name in stat_block_text.ABILITIES},
        "saving_throws": bonuses("Saves"),
        "skills": bonuses("Skills"),
    }


def _features(block: dict[str, Any]) -> list[Record]:
    return [
        {"action_type": kind, "name": at(own, "Name"), "desc": at(own, "Content"), "usage": at(own, "Usage")}
        for key, kind in _KINDS.items()
        for own in each(block, key)
    ]
