"""Other tools' JSON, as a table with the headings that a spreadsheet would have.

Improved Initiative's stat blocks, encounters and backups; Foundry's dnd5e actors; and plain records.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from whosup.errors import Refused
from whosup.rules.fields import PARTY

_BRACKET_LIMIT = 500_000
_CREATURE_KEY = re.compile(
    r"(ImprovedInitiative\.)?(PersistentCharacters|PlayerCharacters|Creatures)(\..*)?", re.S
)

Record = dict[str, object]


def is_json(text: str) -> bool:
    return re.match(r'\s*(\{|\[\s*[\[\]{"])', text) is not None


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        raise Refused("the JSON is nested too deeply") from None
    except json.JSONDecodeError as error:
        raise Refused(f"this is not valid JSON: {error.msg}", line=error.lineno) from None
    except ValueError:
        raise Refused("a number in the JSON is too long") from None


def table(text: str) -> tuple[list[list[str]], list[str]]:
    """The rows, with the headings first, and notes on what was left out."""
    if text.count("[") + text.count("{") > _BRACKET_LIMIT:
        raise Refused(f"the JSON is over the limit of {_BRACKET_LIMIT:,} lists and objects")
    notes: list[str] = []
    records = [_record(item, place, notes) for place, item in enumerate(_items(_parsed(text), notes), 1)]
    headings = list(
        dict.fromkeys(key for record in records for key, value in record.items() if value is not None)
    )
    if not records or len(records) * len(headings) > _BRACKET_LIMIT:
        raise Refused(
            "the JSON has far too many fields" if records else "there are no creatures in this JSON"
        )
    return [
        [*map(_cell, headings)],
        *([_cell(record.get(key)) for key in headings] for record in records),
    ], notes


def _cell(value: object) -> str:
    text = "" if value is None else "(a list or object)" if isinstance(value, list | dict) else str(value)
    return text.encode(errors="replace").decode()


def _at(item: Any, *path: str) -> Any:
    for key in path:
        item = item.get(key) if isinstance(item, dict) else None
    return item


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
    return lists[0] if lists and isinstance(lists[0], list) else [data]


def _backup(data: dict[str, Any], notes: list[str]) -> Iterator[Any]:
    """The newer keys come first, since the older ones may hold the same creatures as they once were."""
    ids, names = set[tuple[str, str]](), set[str]()
    for key in sorted(
        filter(_CREATURE_KEY.fullmatch, data),
        key=lambda key: (key.startswith("Imp"), "Persistent" not in key),
    ):
        try:
            value = _parsed(data[key]) if isinstance(data[key], str) else data[key]
        except Refused as error:
            raise Refused(f"in {_cell(key)[:80]}, {error.cause}") from None
        # A bare list's key holds the ids of its items, or the items themselves.
        for item in (
            item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)
        ):
            id, name = (_cell(item.get(field) or _at(item, "StatBlock", field)) for field in ("Id", "Name"))
            if (id, name) in ids and (id or key.startswith("Imp")):
                continue
            ids.add((id, name))
            name = f"{name} ({len(names) + 1})" if name.casefold() in names else name
            names.add(name.casefold())
            player = {"Player": "player"} if "Characters" in key else {}
            yield player | item | {"Name": name}
    if others := {
        key.removeprefix("ImprovedInitiative.").partition(".")[0]
        for key in data
        if not _CREATURE_KEY.fullmatch(key)
    }:
        notes.append(f"Not read from the backup: {_cell(', '.join(sorted(others)))[:300]}.")


def _record(item: Any, place: int, notes: list[str]) -> Record:
    if not isinstance(item, dict):
        raise Refused(f"entry {place} is not a creature")
    if isinstance(_at(item.get("system") or item.get("data"), "attributes"), dict):
        return _foundry(item, notes)
    if (
        any(isinstance(item.get(key), dict) for key in ("StatBlock", "Abilities", "HP"))
        or "InitiativeModifier" in item
    ):
        return _improved(item)
    return item


def _sum(score: object, *bonuses: object) -> object:
    """An ability's modifier plus bonuses. What is no number stays text, for the row's refusal to show."""
    parts = [re.sub(r"\s", "", _cell(bonus)) for bonus in bonuses]
    with suppress(ValueError):
        if all(re.fullmatch(r"([-+]?\d{1,9}([-+]\d{1,9})*)?", part) for part in parts):
            added = sum(int(term) for part in parts for term in re.findall(r"[-+]?\d+", part))
            return (int(_cell(score) or 10) - 10) // 2 + added
    return f"the modifier of {_cell(score)} + {' + '.join(filter(None, parts)) or 0}"


def _improved(item: dict[str, Any]) -> Record:
    block = item["StatBlock"] if isinstance(item.get("StatBlock"), dict) else item
    hp, armour = (
        _at(block, key, "Value") if isinstance(block.get(key), dict) else block.get(key)
        for key in ("HP", "AC")
    )
    dexterity, now = _at(block, "Abilities", "Dex"), item.get("CurrentHP")
    numbered = f"{block.get('Name')} {item['IndexLabel']}" if item.get("IndexLabel") else block.get("Name")
    return {
        "Name": item.get("Alias") or item.get("Name") or numbered,
        "Side": PARTY if (block.get("Player") or item.get("Player")) == "player" else None,
        "HP": hp if now is None else max(0, now) if isinstance(now, int) else now,
        "Max HP": None if now is None else hp,
        "AC": armour,
        "Dexterity": dexterity,
        "Initiative bonus": _sum(dexterity, block.get("InitiativeModifier")),
        "Initiative advantage": "yes"
        if block.get("InitiativeAdvantage") or block.get("InitiativeSpecialRoll") == "advantage"
        else None,
    }


def _foundry(actor: dict[str, Any], notes: list[str]) -> Record:
    system = actor.get("system") or actor["data"]
    initiative, armour, hp = (_at(system, "attributes", key) for key in ("init", "ac", "hp"))
    scores = (
        {_cell(key)[:3]: _at(ability, "value") for key, ability in system["abilities"].items()}
        if isinstance(system.get("abilities"), dict)
        else {}
    )
    if not scores:
        raise Refused(f"{_cell(actor.get('name'))[:80]} is not a dnd5e actor: it has no abilities")
    dexterity, added = _at(system, "abilities", "dex", "value"), _at(initiative, "bonus")
    # Before the bonus was a string, what the user typed was in `value`.
    bonuses = [added] if isinstance(added, str) else [added, _at(initiative, "value")]
    flags = _at(actor, "flags", "dnd5e")
    if any(_at(flags, feat) for feat in ("initiativeAlert", "jackOfAllTrades", "remarkableAthlete")):
        notes.append(
            f"{_cell(actor.get('name'))[:80]} has a feature that adds to initiative, which is not counted."
        )
    return {
        "Name": actor.get("name"),
        "Side": PARTY if actor.get("type") == "character" else None,
        "HP": _at(hp, "value"),
        "Max HP": _at(hp, "max"),
        "AC": _at(armour, "flat") if _at(armour, "calc") in ("flat", "natural") else _at(armour, "value"),
        "Dexterity": dexterity,
        "Initiative bonus": _sum(scores.get(_cell(_at(initiative, "ability")), dexterity), *bonuses),
        "Initiative advantage": "yes"
        if _at(flags, "initiativeAdv") or _at(initiative, "roll", "mode") == 1
        else None,
    }
