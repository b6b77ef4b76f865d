"""Other tools' JSON, as tables with the headings that a spreadsheet would have."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

from whosup.errors import Refused
from whosup.files import foundry, improved_initiative, kinds, monsters, obsidian, stat_block_text
from whosup.files.creatures import ATTACK_LIMIT, LEGENDARY, Creature, StatedAttack, distinct
from whosup.files.json_values import VALUE_LIMIT, as_text, as_whole, at, documents, each
from whosup.text import listed

_ENTRY_LIMIT = 5000
_TOO_MANY = f"the JSON is over the limit of {_ENTRY_LIMIT:,} entries"
_OTHER_ROW_LIMIT = 50_000
"""For what lies between the creatures: Open5e's actions, and a pack's older versions of its actors."""
_FEATURE_MODELS = {"creatureaction": "ACTION", "creaturetrait": "TRAIT"}
_FIELD_LIMIT = 500
_LIBRARY_SHEET = "Characters and creatures"
_LISTS = ("combatants", "creatures", "actors", "characters", "results")


@dataclass(frozen=True)
class CreatureSheet:
    name: str
    creatures: Sequence[Creature]
    notes: list[str]

    def rows(self) -> list[list[str]]:
        """The headings come first."""
        records = [creature.fields for creature in self.creatures]
        headings = dict.fromkeys(
            key for record in records for key, value in record.items() if value is not None
        )
        if len(records) * len(headings) > VALUE_LIMIT:
            raise Refused("the JSON has far too many fields")
        return [
            [*map(as_text, headings)],
            *([as_text(record.get(key)) for key in headings] for record in records),
        ]


def is_json(text: str) -> bool:
    """Also below a comment or a title, where it is broken JSON and no table."""
    below = re.search(r'^[\s\[]*\{\s*"[^"\n]*"\s*:', text[:500], re.M)
    return bool(below or re.match(r'\s*(\{|\[\s*[\[\]{"])', text))


def sheets(text: str) -> list[CreatureSheet]:
    """Return the file's creatures as one sheet, and each saved encounter or party in it as another."""
    rest = documents(text)
    kinds.refuse_other_json(first := next(rest))
    if isinstance(first, dict) and improved_initiative.is_export(first):
        read = _export
    elif obsidian.is_settings(first):
        read = _players
    else:
        notes, is_pack = list[str](), isinstance(first, dict)
        items = (item for data in chain([first], rest) for item in _items(data, notes))
        if (sheet := _Reader(notes, is_pack).sheet("", items)).creatures:
            return [sheet]
        raise Refused("there are no creatures in this JSON")
    if list(islice(rest, 1)):
        raise Refused("there is more JSON after the end of this export; import one file at a time")
    return read(first)


def _export(data: dict[str, Any]) -> list[CreatureSheet]:
    notes: list[str] = []
    items = list(improved_initiative.library(data, notes))
    encounters = list(improved_initiative.encounters(data))
    found = [_Reader(notes).sheet(_LIBRARY_SHEET if encounters else "", items)] if items else []
    # A long backup's library is worth having even where its encounters are too many to read.
    room, left_out = _ENTRY_LIMIT - len(items), []
    for title, combatants, remarks in encounters:
        if 0 < len(combatants) <= room:
            found.append(_Reader(remarks).sheet(title, combatants))
            room -= len(combatants)
        else:
            left_out.append(title)
    if not found:
        has_any = any(combatants for _, combatants, _ in encounters)
        raise Refused(_TOO_MANY if has_any else "there are no creatures in this JSON")
    if left_out:
        found[0].notes.append(f"Encounters that are empty or over the limit: {', '.join(left_out)[:300]}.")
    return found


def _players(data: dict[str, Any]) -> list[CreatureSheet]:
    if not (players := obsidian.players(data)):
        raise Refused("this file of Obsidian's initiative tracker has no players; add them in its settings")
    parties = [(name[:80] or "Party", members) for name, members in obsidian.parties(data) if members]
    groups, titles = [("All players" if parties else "", players), *parties], Counter[str]()
    if sum(len(members) for _, members in groups) > _ENTRY_LIMIT:
        raise Refused(_TOO_MANY)
    return [
        CreatureSheet(distinct(title, titles), [*map(obsidian.creature, members)], [obsidian.NOTE])
        for title, members in groups
    ]


def _items(data: Any, notes: list[str]) -> list[Any]:
    if not isinstance(data, dict):
        return data if isinstance(data, list) else [data]
    if isinstance(own := data.get("combatants"), dict):
        return [_own_output(data, name, stats) for name, stats in own.items() if isinstance(stats, dict)]
    if data.get("next") and (count := as_whole(data.get("count"))) and "results" in data:
        notes.append(
            f"Open5e has {count:,} of these. For all at once, put limit={count} in the page's address."
        )
    lists = [value for key, value in data.items() if key.casefold() in _LISTS]
    return [item for found in lists if isinstance(found, list) for item in found] if lists else [data]


def _own_output(data: dict[str, Any], name: str, stats: dict[str, Any]) -> Creature:
    """Read a combatant as `whosup roster --json` prints it."""
    attacks = [
        StatedAttack(as_text(at(attack, "title")), as_text(at(attack, "hit")), as_text(at(attack, "deals")))
        for attack in each(data.get("attacks"), name)[:ATTACK_LIMIT]
    ]
    fields = {"Name": name} | {key: _unwrapped(value) for key, value in stats.items()}
    return Creature(fields, attacks, legendary=max(0, as_whole(at(data, "counters", name, LEGENDARY)) or 0))


class _Reader:
    """Takes entries one at a time and keeps only what is used, so that a long file fits in memory."""

    def __init__(self, notes: list[str], is_pack: bool = False) -> None:
        self._notes, self._is_pack = notes, is_pack
        self._found: dict[int | str, Creature] = {}
        """By the id that the tool gives it, or else by its place."""
        self._of_tools: set[int | str] = set()
        self._actions: dict[str, list[Any]] = defaultdict(list)
        """Open5e's actions and traits, by the id of their creature."""
        self._unarmed: list[str] = []
        """The ids of Open5e's creatures whose actions are rows of their own."""
        self._unread: dict[str, None] = {}
        self._left_out: list[str] = []

    def sheet(self, name: str, items: Iterable[Any]) -> CreatureSheet:
        for place, item in enumerate(items, 1):
            self._take(item, place)
            if len(self._found) > _ENTRY_LIMIT or place > _ENTRY_LIMIT + _OTHER_ROW_LIMIT:
                raise Refused(_TOO_MANY)
        self._join_actions()
        creatures = list(self._with_distinct_names())
        self._note_harmless(creatures)
        if self._left_out:
            self._notes.append(f"Left out, since they are no creatures: {listed(self._left_out)}.")
        if self._unread:
            self._notes.append(f"Not read from the stat blocks: {as_text(', '.join(self._unread))[:500]}.")
        return CreatureSheet(name, creatures, list(dict.fromkeys(self._notes)))

    def _take(self, item: Any, place: int) -> None:
        if isinstance(item, Creature):
            self._found[place] = item
        elif not isinstance(item, dict):
            raise Refused(f"entry {place} is not a creature")
        elif len(item) > _FIELD_LIMIT:
            raise Refused(f"entry {place} is over the limit of {_FIELD_LIMIT} fields")
        elif model := monsters.model_of(item):
            self._take_row(model, item, place)
        elif foundry.is_actor(item) or foundry.is_bookkeeping(item):
            self._take_actor(item, place)
        elif monsters.is_monster(item):
            self._take_monster(place, item, place)
        elif improved_initiative.is_creature(item):
            self._keep(place, improved_initiative.creature(item, self._notes, self._unread))
        else:
            monsters.refuse_index(item)
            self._found[place] = Creature({key: _unwrapped(value) for key, value in item.items()})

    def _keep(self, key: int | str, creature: Creature) -> None:
        self._found[key] = creature
        self._of_tools.add(key)

    def _take_monster(self, key: int | str, monster: dict[str, Any], place: int) -> None:
        if as_text(monster.get("name")).strip():
            self._keep(key, monsters.creature(monster))
            self._notes.append(monsters.NOTE)
        else:
            self._left_out.append(f"entry {place}, which has no name")

    def _take_row(self, model: str, row: dict[str, Any], place: int) -> None:
        fields = row["fields"]
        if kind := _FEATURE_MODELS.get(model):
            self._actions[as_text(fields.get("parent"))].append(stat_block_text.with_kind(fields, kind))
        elif model == "creature" and (id := as_text(row.get("pk"))) and id not in self._found:
            self._take_monster(id, fields, place)
            self._unarmed.append(id)
        elif model in ("monster", "creature"):
            self._take_monster(place, fields, place)

    def _take_actor(self, actor: dict[str, Any], place: int) -> None:
        # Foundry adds a line to a pack for each change, so the last line with an id is the one that holds.
        key = (as_text(actor.get("_id")) if self._is_pack else "") or place
        if foundry.is_bookkeeping(actor):
            self._found.pop(key, None)
        elif foundry.is_container(actor):
            self._left_out.append(as_text(actor.get("name"))[:80])
        else:
            self._keep(key, foundry.creature(actor, place, self._notes))

    def _join_actions(self) -> None:
        for id in self._actions.keys() & self._unarmed & self._found.keys():
            self._found[id] = monsters.with_features(self._found[id], self._actions[id])
        if self._actions and not self._found:
            raise Refused("this file of Open5e's has only actions; the monsters are in Creature.json")
        if self._unarmed and not self._actions:
            self._notes.append(
                "Open5e's Creature.json has no attacks. To get them, import a page of its API instead, "
                "or join this file and CreatureAction.json into one."
            )

    def _note_harmless(self, creatures: list[Creature]) -> None:
        """Some public bestiaries have lost attacks, which would otherwise show only in a simulated fight."""
        if self._unarmed and not self._actions:
            return
        of_tools = (each for key, each in zip(self._found, creatures, strict=True) if key in self._of_tools)
        foes = (each for each in of_tools if not each.fields.get("Side"))
        if names := [as_text(each.fields.get("Name"))[:80] for each in foes if not each.routine]:
            self._notes.append(f"No attack roll that deals damage was found for {listed(names)}.")

    def _with_distinct_names(self) -> Iterator[Creature]:
        """A bestiary has several books' goblins. In a GM's own table, a name given twice is a slip."""
        seen, renamed = Counter[str](), []
        for key, creature in self._found.items():
            name = as_text(creature.fields.get("Name")).strip()
            if key in self._of_tools and (free := distinct(name, seen)) != name:
                renamed.append(free)
                creature = replace(creature, fields=creature.fields | {"Name": free})
            yield creature
        if renamed:
            self._notes.append(f"Those who share a name are numbered: {listed(renamed, 5)}.")


def _unwrapped(value: object) -> object:
    """Return the 17 of an armour class such as [{"type": "natural", "value": 17}]."""
    first = value[0] if isinstance(value, list) and value else value
    # Beside a maximum, the value is only half of what the field says.
    found = value if at(first, "value") is None or at(first, "max") is not None else at(first, "value")
    # As text, so that a long file's lists and objects are not all kept at once.
    return None if found is None else as_text(found)
