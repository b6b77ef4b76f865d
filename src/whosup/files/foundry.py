"""An actor of Foundry's fifth edition system, as a row of a roster.

Foundry saves only what was entered. It works out maximum HP, AC and the initiative bonus whenever
it loads the actor, so the same sums are done here.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from whosup.errors import Refused, quoted
from whosup.files import columns, other_tools
from whosup.files.creatures import Creature
from whosup.files.foundry_attacks import Wielder
from whosup.files.json_values import Record, as_text, as_whole, at, each
from whosup.files.other_tools import DEXTERITY, FOUNDRY_SYSTEM
from whosup.rules.fields import PARTY

_INITIATIVE_FEATS = ("initiativeAlert", "jackOfAllTrades", "remarkableAthlete")
# Pathfinder, Starfinder and 3.5 have abilities and attributes too, beside these.
_SIGNS_OF_OTHER_GAMES = {"saves", "savingThrows", "perception", "bab", "eac", "fort"}
_BODY_ARMOUR = ("light", "medium", "heavy", "natural")
_AC_FORMULAS = {
    "natural": "@attributes.ac.flat",
    "default": "@attributes.ac.armor + @attributes.ac.dex",
    "mage": "13 + @abilities.dex.mod",
    "draconic": "13 + @abilities.dex.mod",
    "unarmoredMonk": "10 + @abilities.dex.mod + @abilities.wis.mod",
    "unarmoredBarb": "10 + @abilities.dex.mod + @abilities.con.mod",
    "unarmoredBard": "10 + @abilities.dex.mod + @abilities.cha.mod",
}
_ABILITIES = ("str", DEXTERITY, "con", "int", "wis", "cha")
# How an active effect changes a value, by Foundry's numbers. It applies them in this order.
_MULTIPLY, _ADD, _DOWNGRADE, _UPGRADE, _OVERRIDE = range(1, 6)
_JOINED = {_MULTIPLY: "({}) * ({})", _ADD: "{} + {}", _DOWNGRADE: "min({}, {})", _UPGRADE: "max({}, {})"}
_CHANGE_LIMIT = 20
_FORMULA_LENGTH = 1000

Changes = dict[str, list[tuple[int, str]]]
"""The mode and value of each change that effects make, by the path of what they change."""


def is_actor(item: dict[str, Any]) -> bool:
    return isinstance(_system(item), dict)


def is_bookkeeping(item: dict[str, Any]) -> bool:
    """Whether a line of a pack marks a deletion or an index, or is a folder that poses as an actor."""
    return any(key.startswith("$$") for key in item) or item.get("name") == "#[CF_tempEntity]"


def is_container(actor: dict[str, Any]) -> bool:
    return actor.get("type") in ("group", "encounter")


def creature(actor: dict[str, Any], place: int, notes: list[str]) -> Creature:
    _require_dnd5e(actor, place)
    read = _Actor(actor, notes)
    hp, max_hp = read.hit_points()
    row: Record = {
        "Name": actor.get("name"),
        "Side": PARTY if columns.key(as_text(actor.get("type"))) == "character" else None,
        "HP": hp,
        "Max HP": max_hp,
        "AC": read.armour_class(),
        "Dexterity": read.score(DEXTERITY),
        "Initiative bonus": read.initiative_bonus(),
        "Initiative advantage": "yes" if read.has_advantage() else None,
    }
    notes.append(
        "Of a Foundry actor only HP, AC, initiative, attack rolls and the number of legendary actions "
        "are read, and no spells."
    )
    legendary = as_whole(at(_system(actor), "resources", "legact", "max")) or 0
    return replace(read.wielder().armed(row, each(actor, "items")), legendary=max(0, legendary))


def _system(document: Any) -> Any:
    """Return an actor's or an item's own fields, which older versions kept under `data`."""
    return at(document, "system") or at(document, "data")


def _require_dnd5e(actor: dict[str, Any], place: int) -> None:
    game = as_text(at(actor, "_stats", "systemId") or at(actor, "flags", "exportSource", "system"))
    refusal = f"entry {place} is not a {FOUNDRY_SYSTEM} actor"
    advice = "put its stats in a spreadsheet instead"
    if game not in ("", FOUNDRY_SYSTEM):
        raise Refused(f"{refusal}: it is from another game in Foundry, {quoted(game)}; {advice}")
    system = _system(actor)
    abilities, attributes = system.get("abilities"), system.get("attributes")
    if not (isinstance(abilities, dict) and isinstance(attributes, dict)):
        raise Refused(f"{refusal}: it has no abilities and attributes, so it is an item or from another game")
    known = [ability for name in _ABILITIES if isinstance(ability := abilities.get(name), dict)]
    has_scores = not abilities or any("value" in ability for ability in known)
    if not game and (not has_scores or _SIGNS_OF_OTHER_GAMES & {*system, *attributes}):
        raise Refused(f"{refusal}: its stats are those of another game; {advice}")


def _is_attuned_if_needed(item: Any) -> bool:
    # Before `attuned` was a field of its own, 1 meant "required" and 2 "attuned".
    return bool(at(_system(item), "attuned")) or at(_system(item), "attunement") not in ("required", 1)


def _effects_in_force(actor: dict[str, Any]) -> Iterator[Any]:
    """Yield the actor's own effects, and those that the items in use pass on."""
    items = each(actor, "items")
    by_id = {as_text(at(item, "_id")): item for item in items if at(item, "_id")}
    copied = set()

    def in_use(item: Any) -> bool:
        return at(_system(item), "equipped") is not False and _is_attuned_if_needed(item)

    for effect in each(actor, "effects"):
        # Older versions keep a copy of an item's effects on the actor, which must not count twice.
        source = as_text(at(effect, "origin")).rpartition(".")[2]
        copied.add(source)
        if source not in by_id or in_use(by_id[source]):
            yield effect
    for item in items:
        if in_use(item) and not (at(item, "_id") and as_text(item["_id"]) in copied):
            yield from (effect for effect in each(item, "effects") if at(effect, "transfer"))


def _changes(effects: Iterator[Any]) -> Changes:
    found: Changes = {}
    for effect in effects:
        for change in [] if at(effect, "disabled") else each(effect, "changes"):
            path = as_text(at(change, "key")).partition(".")[2]
            if (mode := as_whole(at(change, "mode"))) in (*_JOINED, _OVERRIDE):
                found.setdefault(path, []).append((mode or 0, as_text(at(change, "value"))))
    return found


def _changed(saved: object, changes: list[tuple[int, str]]) -> str:
    """Return a saved value with effects' changes to it, as one formula."""
    text = as_text(saved).strip()
    for mode, value in sorted(changes[:_CHANGE_LIMIT], key=lambda change: change[0]):
        text = value if mode == _OVERRIDE else _JOINED[mode].format(text or "0", value or "0")
    return text


def _hit_dice_rolled(levels: int, fields: Any, is_first_class: bool) -> tuple[list[int], bool]:
    """Return the HP that each level of a class gave, and whether the file recorded them."""
    die = as_text(at(fields, "hd", "denomination") or at(fields, "hitDice"))
    sides = as_whole(die.removeprefix("d")) or 0
    named = {"max": sides, "avg": sides // 2 + 1}
    # A list in older versions, and an object by id in newer ones.
    steps = at(fields, "advancement")
    for step in steps.values() if isinstance(steps, dict) else each(fields, "advancement"):
        if at(step, "type") == "HitPoints" and isinstance(taken := at(step, "value"), dict) and taken:
            return [named.get(as_text(roll)) or as_whole(roll) or 0 for roll in taken.values()], True
    usual = [named["max" if is_first_class and not level else "avg"] for level in range(levels)]
    return usual if sides else [], False


class _Actor:
    def __init__(self, actor: dict[str, Any], notes: list[str]) -> None:
        self._actor, self._system, self._notes = actor, _system(actor), notes
        self._name = as_text(actor.get("name"))[:80]
        self._changes = _changes(_effects_in_force(actor))
        self._classes = [
            (item, levels)
            for item in self._items("class")
            if 0 < (levels := as_whole(at(_system(item), "levels")) or 0) < 100
        ]
        self._level = sum(levels for _, levels in self._classes)
        self._references: dict[str, int | None] = {"details.level": self._level}
        """What each @reference in a formula stands for."""
        for item, levels in self._classes:
            id = at(_system(item), "identifier") or as_text(item.get("name")).casefold().replace(" ", "-")
            self._references[f"classes.{as_text(id)}.levels"] = levels
        self._references |= dict.fromkeys(("prof", "attributes.prof"), self._proficiency())
        for name in _ABILITIES:
            self._references[f"abilities.{name}.value"] = as_whole(self.score(name))
            self._references[f"abilities.{name}.mod"] = other_tools.modifier(self.score(name))

    def wielder(self) -> Wielder:
        return Wielder(self._system, self._references, self._arithmetic)

    def _items(self, kind: str) -> list[Any]:
        return [item for item in each(self._actor, "items") if at(item, "type") == kind]

    def _proficiency(self) -> int | None:
        rating = at(self._system, "details", "cr")
        if not (isinstance(rating, int | float) and 0 <= rating < 100):
            if not self._classes:
                return as_whole(at(self._system, "attributes", "prof"))
            rating = 0
        return (max(1, int(rating), self._level) + 7) // 4

    def _arithmetic(self, formula: object) -> str:
        """Return a formula of Foundry's with numbers in place of its references."""

        def number(reference: re.Match[str]) -> str:
            known = self._references.get(reference[1])
            return reference[0] if known is None else str(known)

        text = re.sub(r"@((?:classes\.[\w-]+)?[\w.]+)", number, as_text(formula)[:_FORMULA_LENGTH])
        # A label such as [Alert] adds nothing, and whosup's division rounds down already.
        return re.sub(r"\[[^\]]*\]|\b(?:Math\.)?floor(?=\()", "", text).strip()

    def _with_effects(self, path: str) -> str:
        return _changed(at(self._system, *path.split(".")), self._changes.get(path, []))

    def _bonus(self, formula: object, to: str) -> int:
        if (value := other_tools.worked_out(self._arithmetic(formula))) is None:
            self._notes.append(f"{self._name}'s bonus to {to}, {quoted(as_text(formula))}, is not counted.")
        return value or 0

    def score(self, ability: str) -> object:
        saved = at(self._system, "abilities", ability, "value")
        if as_whole(saved) is None:
            return saved
        return (
            other_tools.worked_out(self._arithmetic(self._with_effects(f"abilities.{ability}.value")))
            or saved
        )

    def hit_points(self) -> tuple[object, object]:
        """Return the present and the maximum HP. A saved maximum overrides the one from class levels."""
        now, most = (at(self._system, "attributes", "hp", key) for key in ("value", "max"))
        if most is None and (most := self._hp_from_levels()) is None and now is not None:
            self._notes.append(f"{self._name} has no maximum HP and no class, so the present HP is used.")
        return now, most

    def _hp_from_levels(self) -> int | None:
        first = at(self._system, "details", "originalClass")
        classes = sorted(self._classes, key=lambda entry: entry[0].get("_id") != first)
        rolls: list[int] = []
        for item, levels in classes:
            gained, recorded = _hit_dice_rolled(levels, _system(item), is_first_class=not rolls)
            if gained and not recorded:
                self._notes.append(f"{self._name}'s hit dice are not recorded, so their average is used.")
            rolls += gained
        if not rolls:
            return None
        constitution = self._references["abilities.con.mod"] or 0
        a_level, overall = (
            self._bonus(self._with_effects(f"attributes.hp.bonuses.{key}"), "HP")
            for key in ("level", "overall")
        )
        return sum(max(1, roll + constitution) for roll in rolls) + a_level * self._level + overall

    def armour_class(self) -> object:
        saved = at(self._system, "attributes", "ac")
        method = self._with_effects("attributes.ac.calc")
        if method != "custom" and method not in _AC_FORMULAS:
            # Foundry takes any method that it does not know for a flat AC, which nothing adds to.
            flat, old = at(saved, "flat"), at(saved, "value")
            return flat if old is None or method == "flat" else old
        formula = _AC_FORMULAS.get(method) or self._with_effects("attributes.ac.formula")
        armour, dexterity = self._worn(_BODY_ARMOUR), self._references["abilities.dex.mod"] or 0
        if _equipment_kind(armour) == "heavy":
            dexterity = 0
        elif (cap := as_whole(at(_system(armour), "armor", DEXTERITY))) is not None:
            dexterity = min(dexterity, cap)
        self._references |= {
            "attributes.ac.flat": as_whole(at(saved, "flat")),
            "attributes.ac.armor": self._protection(armour) or 10,
            "attributes.ac.dex": dexterity,
        }
        if not (base := other_tools.worked_out(self._arithmetic(formula))):
            self._notes.append(f"{self._name}'s AC, {quoted(formula)}, cannot be worked out and is left out.")
            return None
        bonus, least = (
            self._bonus(self._with_effects(f"attributes.ac.{key}"), "AC") for key in ("bonus", "min")
        )
        return max(least, base + self._protection(self._worn(("shield",))) + bonus)

    def _worn(self, kinds: tuple[str, ...]) -> Any:
        equipped = (item for item in self._items("equipment") if at(_system(item), "equipped"))
        return next((item for item in equipped if _equipment_kind(item) in kinds), None)

    def _protection(self, item: Any) -> int:
        """Return what a suit of armour or a shield gives, with its magic."""
        armour = at(_system(item), "armor")
        enchantments = _changes(
            effect
            for effect in each(item, "effects")
            if at(effect, "type") == "enchantment" and at(effect, "origin")
        )
        magic = _changed(at(armour, "magicalBonus"), enchantments.get("armor.magicalBonus", []))
        plain = as_whole(at(armour, "value")) or 0
        return plain + self._bonus(magic, "AC") if _is_attuned_if_needed(item) else plain

    def initiative_bonus(self) -> int | str:
        initiative = at(self._system, "attributes", "init")
        ability = as_text(at(initiative, "ability")) or DEXTERITY
        added, typed = at(initiative, "bonus"), at(initiative, "value")
        # Before the bonus was a string, what the user typed was in `value`. With `total`, it is in both.
        bonuses = (
            [added]
            if isinstance(added, str)
            else [typed]
            if typed and "total" in initiative
            else [added, typed]
        )
        bonuses.append(at(self._system, "abilities", ability, "bonuses", "check"))
        bonuses.append(at(self._system, "bonuses", "abilities", "check"))
        if self._has_initiative_feature():
            self._notes.append(
                f"{self._name} has a feature or an effect that changes initiative, which is not counted."
            )
        if at(initiative, "roll", "mode") == -1:
            self._notes.append(f"{self._name}'s disadvantage on initiative is not counted.")
        if self.score(ability) is None:
            self._notes.append(f"{self._name} has no score for initiative's ability, so its modifier is 0.")
        return other_tools.initiative_bonus(self.score(ability), *map(self._arithmetic, bonuses))

    def _has_initiative_feature(self) -> bool:
        return any(at(self._actor, "flags", FOUNDRY_SYSTEM, feat) for feat in _INITIATIVE_FEATS) or any(
            re.search(r"attributes\.init|\.initiative", as_text(at(change, "key")))
            for owner in (self._actor, *each(self._actor, "items"))
            for effect in each(owner, "effects")
            if not at(effect, "disabled")
            for change in each(effect, "changes")
        )

    def has_advantage(self) -> bool:
        mode = at(self._system, "attributes", "init", "roll", "mode")
        return bool(mode == 1 or at(self._actor, "flags", FOUNDRY_SYSTEM, "initiativeAdv"))


def _equipment_kind(item: Any) -> object:
    return at(_system(item), "type", "value") or at(_system(item), "armor", "type")
