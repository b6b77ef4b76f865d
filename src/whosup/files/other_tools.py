"""Other tools' JSON, as a table with the headings that a spreadsheet would have.

Improved Initiative's stat blocks, encounters and backups; Foundry's dnd5e actors; and plain records.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from whosup.errors import Refused
from whosup.files import columns
from whosup.rules.fields import PARTY
from whosup.text import name_key

_VALUE_LIMIT = 600_000
_ENTRY_LIMIT = 5000
_FIELD_LIMIT = 500
_CREATURE_KEY = re.compile(
    r"(?P<old>ImprovedInitiative\.)?(?P<list>PersistentCharacters|PlayerCharacters|Creatures)(\.(?P<id>.*))?",
    re.S,
)
# With the bookkeeping, which nobody would miss.
_IMPROVED_READ = re.compile(
    r"Name|Alias|IndexLabel|Player|(Current|Max)?HP|AC|Hidden|Initiative(Modifier|Advantage|SpecialRoll)"
    r"|StatBlock|\w*(Id|Version)|Path|LastUpdateMs"
)
_FOUNDRY_FEATS = ("initiativeAlert", "jackOfAllTrades", "remarkableAthlete")
_REFERENCE = re.compile(r"@(?:abilities\.(\w+)\.mod|(?:attributes\.)?prof)(?![\w.])")

Record = dict[str, object]


def is_json(text: str) -> bool:
    """Also below a comment or a title, where it is broken JSON and no table."""
    below = re.search(r'^[\s\[]*\{\s*"[^"\n]*"\s*:', text[:500], re.M)
    return bool(below or re.match(r'\s*(\{|\[\s*[\[\]{"])', text))


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        raise Refused("the JSON is nested too deeply") from None
    except json.JSONDecodeError as error:
        raise Refused(f"this is not valid JSON: {error.msg.removesuffix(' at')}", line=error.lineno) from None
    except ValueError:
        raise Refused("a number in the JSON is too long") from None


def table(text: str) -> tuple[list[list[str]], list[str]]:
    """The rows, with the headings first, and notes on what was left out."""
    # Parsed, a value takes up to a hundred times the room of its text.
    if sum(map(text.count, "[{,")) > _VALUE_LIMIT:
        raise Refused(f"the JSON is over the limit of {_VALUE_LIMIT:,} values")
    notes, unread = list[str](), dict[str, None]()
    if len(items := _items(_parsed(text), notes)) > _ENTRY_LIMIT:
        raise Refused(f"the JSON is over the limit of {_ENTRY_LIMIT:,} entries")
    records = [_record(item, place, notes, unread) for place, item in enumerate(items, 1)]
    if unread:
        notes.append(f"Not read from the stat blocks: {_cell(', '.join(unread))[:500]}.")
    headings = list(
        dict.fromkeys(key for record in records for key, value in record.items() if value is not None)
    )
    if not records or len(records) * len(headings) > _VALUE_LIMIT:
        raise Refused(
            "the JSON has far too many fields" if records else "there are no creatures in this JSON"
        )
    return [
        [*map(_cell, headings)],
        *([_cell(record.get(key)) for key in headings] for record in records),
    ], notes


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.12g}"
    text = "" if value is None else "(a list or object)" if isinstance(value, list | dict) else str(value)
    return text.encode(errors="replace").decode()


def _at(item: Any, *path: str) -> Any:
    for key in path:
        item = item.get(key) if isinstance(item, dict) else None
    return item


def _each(item: Any, key: str) -> list[Any]:
    return found if isinstance(found := _at(item, key), list) else []


def _items(data: Any, notes: list[str]) -> list[Any]:
    if isinstance(data, list):
        return data
    if any(map(_CREATURE_KEY.fullmatch, data)) and any("." in key for key in data):
        return list(_backup(data, notes))
    if isinstance(own := data.get("combatants"), dict):
        return [{"Name": name} | stats for name, stats in own.items() if isinstance(stats, dict)]
    lists = [
        value
        for key, value in data.items()
        if key.casefold() in ("combatants", "creatures", "actors", "characters")
    ]
    return [item for found in lists if isinstance(found, list) for item in found] if lists else [data]


def _backup(data: dict[str, Any], notes: list[str]) -> Iterator[Any]:
    """The newer keys come first, since the older ones may hold the same creatures as they once were."""
    ids, names = set[tuple[bool, str]](), Counter[str]()
    keys = filter(None, map(_CREATURE_KEY.fullmatch, data))
    for key in sorted(keys, key=lambda key: (bool(key["old"]), key["list"] != "PersistentCharacters")):
        value, player = data[key[0]], key["list"] != "Creatures"
        try:
            value = _parsed(value) if isinstance(value, str) and value != "undefined" else value
        except Refused as error:
            raise Refused(f"in {_cell(key[0])[:80]}, {error.cause}") from None
        # A bare list's key holds the ids of its items, or the items themselves.
        for item in value if isinstance(value, list) else [value]:
            if not isinstance(item, dict):
                continue
            id, name = (
                key["id"] or _cell(item.get("Id")),
                _cell(item.get("Name") or _at(item, "StatBlock", "Name")),
            )
            if (id and (player, id) in ids) or (key["list"] == "PlayerCharacters" and names[name_key(name)]):
                notes.append(f"An older copy of {name[:80]} is left out.")
                continue
            ids.add((player, id))
            names[name_key(name)] += 1
            if name and (count := names[name_key(name)]) > 1:
                notes.append(f"Another {name[:80]} is named {name[:80]} ({count}).")
                name = f"{name} ({count})"
            yield item | {"Name": name} | ({"Player": "player"} if player else {})
    lists = (key.removeprefix("ImprovedInitiative.") for key in data if not _CREATURE_KEY.fullmatch(key))
    if others := {key.partition(".")[0] for key in lists}:
        notes.append(f"Not read from the backup: {_cell(', '.join(sorted(others)))[:300]}.")


def _record(item: Any, place: int, notes: list[str], unread: dict[str, None]) -> Record:
    if not isinstance(item, dict):
        raise Refused(f"entry {place} is not a creature")
    if len(item) > _FIELD_LIMIT:
        raise Refused(f"entry {place} is over the limit of {_FIELD_LIMIT} fields")
    if isinstance(system := item.get("system") or item.get("data"), dict):
        if not isinstance(system.get("abilities"), dict) or "attributes" not in system:
            raise Refused(f"entry {place} is not a dnd5e actor: it has no abilities and attributes")
        return _foundry(item, system, notes)
    if (
        any(isinstance(item.get(key), dict) for key in ("StatBlock", "Abilities", "HP"))
        or "InitiativeModifier" in item
    ):
        return _improved(item, notes, unread)
    return item


def _modifier(score: object) -> int | None:
    text = _cell(score).strip() or "10"
    return (int(text) - 10) // 2 if text.isdecimal() and len(text) < 10 else None


def _sum(score: object, *bonuses: object) -> object:
    """An ability's modifier plus bonuses. What is no number stays text, for the row's refusal to show."""
    parts = [re.sub(r"\s", "", _cell(bonus)).replace("+-", "-").replace("−", "-") for bonus in bonuses]
    modifier = _modifier(score)
    if modifier is None:
        return f"the modifier of {_cell(score)}"
    if all(re.fullmatch(r"([-+]?\d{1,9}([-+]\d{1,9}){0,99})?", part) for part in parts):
        return modifier + sum(int(term) for part in parts for term in re.findall(r"[-+]?\d+", part))
    return " + ".join([str(modifier), *filter(None, parts)])


def _improved(item: dict[str, Any], notes: list[str], unread: dict[str, None]) -> Record:
    block = item["StatBlock"] if isinstance(item.get("StatBlock"), dict) else item
    hp, armour = (
        _at(block, key, "Value") if isinstance(block.get(key), dict) else block.get(key)
        for key in ("HP", "AC")
    )
    dexterity, now, special = (
        _at(block, "Abilities", "Dex"),
        item.get("CurrentHP"),
        block.get("InitiativeSpecialRoll"),
    )
    numbered = f"{block.get('Name')} {item['IndexLabel']}" if item.get("IndexLabel") else block.get("Name")
    name = item.get("Alias") or item.get("Name") or numbered
    if special and special != "advantage":
        notes.append(f"{_cell(name)[:80]}'s special roll, {_cell(special)[:80]}, is not counted.")
    if dexterity is None:
        notes.append(f"{_cell(name)[:80]} has no Dexterity, so its modifier is 0.")
    read: Record = {
        "Name": name,
        "Side": PARTY
        if "player" in (name_key(_cell(part.get("Player"))) for part in (block, item))
        else None,
        "HP": hp if now is None else now,
        "Max HP": None if now is None else item.get("MaxHP") or hp,
        "AC": armour,
        "Hidden": item.get("Hidden") or None,
        "Dexterity": dexterity,
        "Initiative bonus": _sum(dexterity, block.get("InitiativeModifier")),
        "Initiative advantage": "yes" if block.get("InitiativeAdvantage") or special == "advantage" else None,
    }
    rest = (
        key
        for part in (block, item)
        for key, value in part.items()
        if value and not _IMPROVED_READ.fullmatch(key)
    )
    # These are not made columns: Speed here is how far they walk, and no rule's stat.
    unread.update(dict.fromkeys(rest))
    return read


def _proficiency(actor: dict[str, Any], system: dict[str, Any]) -> object:
    """Foundry works it out from the levels or the challenge rating, and no longer saves it."""
    items = _each(actor, "items")
    classes = (item.get("system") or item.get("data") for item in items if _at(item, "type") == "class")
    levels = [_at(system, "details", "cr"), *(_at(part, "levels") for part in classes)]
    known = [level for level in levels if isinstance(level, int | float) and 0 <= level < 100]
    return (max(1, int(sum(known))) + 7) // 4 if known else _at(system, "attributes", "prof")


def _foundry(actor: dict[str, Any], system: dict[str, Any], notes: list[str]) -> Record:
    initiative, armour, hp = (_at(system, "attributes", key) for key in ("init", "ac", "hp"))
    name, abilities = _cell(actor.get("name"))[:80], system["abilities"]
    ability, added = abilities.get(_cell(_at(initiative, "ability")) or "dex"), _at(initiative, "bonus")
    # Before the bonus was a string, what the user typed was in `value`. A file with `total` has it in both.
    typed = _at(initiative, "value")
    bonuses = (
        [added] if isinstance(added, str) else [typed] if typed and "total" in initiative else [added, typed]
    )
    bonuses += [_at(ability, "bonuses", "check"), _at(system, "bonuses", "abilities", "check")]

    def value(reference: re.Match[str]) -> str:
        score = _at(abilities, reference[1] or "", "value")
        known = (score and _modifier(score)) if reference[1] else _proficiency(actor, system)
        return reference[0] if known is None else _cell(known)

    flags = _at(actor, "flags", "dnd5e")
    if any(_at(flags, feat) for feat in _FOUNDRY_FEATS) or _changes_initiative(actor):
        notes.append(f"{name} has a feature or an effect that changes initiative, which is not counted.")
    if _at(initiative, "roll", "mode") == -1:
        notes.append(f"{name}'s disadvantage on initiative is not counted.")
    if _at(ability, "value") is None:
        notes.append(f"{name} has no score for initiative's ability, so its modifier is 0.")
    notes.append("Of a Foundry actor only HP, a fixed AC and initiative are read, and no items or effects.")
    return {
        "Name": actor.get("name"),
        "Side": PARTY if columns.key(_cell(actor.get("type"))) == "character" else None,
        "HP": _at(hp, "value"),
        "Max HP": _at(hp, "max"),
        "AC": _at(armour, "flat") if _at(armour, "calc") in ("flat", "natural") else _at(armour, "value"),
        "Dexterity": _at(abilities, "dex", "value"),
        "Initiative bonus": _sum(
            _at(ability, "value"), *(_REFERENCE.sub(value, _cell(bonus)[:1000]) for bonus in bonuses)
        ),
        "Initiative advantage": "yes"
        if _at(flags, "initiativeAdv") or _at(initiative, "roll", "mode") == 1
        else None,
    }


def _changes_initiative(actor: dict[str, Any]) -> bool:
    return any(
        re.search(r"attributes\.init|\.initiative|abilities\.dex\.value", _cell(_at(change, "key")))
        for owner in (actor, *_each(actor, "items"))
        for effect in _each(owner, "effects")
        if not _at(effect, "disabled")
        for change in _each(effect, "changes")
    )
