"""The attacks among a Foundry actor's items. Foundry adds the ability and proficiency only as it rolls."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from whosup.files import other_tools, stat_blocks
from whosup.files.creatures import (
    ATTACK_LIMIT,
    Creature,
    StatedAttack,
    against_ac,
    armed,
    plain_dice,
    title_of,
)
from whosup.files.json_values import Record, as_text, at, each
from whosup.files.other_tools import DEXTERITY

_KINDS = ("mwak", "rwak", "msak", "rsak")
"""Melee or ranged, and weapon or spell. An actor's own bonuses to attacks are kept under these."""
_LINK = re.compile(r"\[\[/item ([^\[\]]*)\]\](?:\{([^{}]*)\})?")
_ITEM_LIMIT = 500


@dataclass(frozen=True)
class _Roll:
    """One attack, whichever version of Foundry saved it."""

    kind: str
    ability: str
    bonus: object
    flat: bool
    """The bonus is the whole of what is added to the die."""
    damage: list[str]


@dataclass(frozen=True)
class Wielder:
    system: Any
    references: Mapping[str, int | None]
    arithmetic: Callable[[object], str]
    """Puts numbers in place of a formula's references."""

    def armed(self, fields: Record, all_items: list[Any]) -> Creature:
        items = [item for item in all_items[:_ITEM_LIMIT] if at(item, "type") in ("weapon", "feat")]
        found = (self._attack(item, roll) for item in items for roll in _first_roll(_own(item)))
        attacks = list(dict.fromkeys(found))[:ATTACK_LIMIT]
        names = {as_text(item.get("_id")): as_text(item.get("name")) for item in items}
        texts = [
            _LINK.sub(
                lambda link: names.get(link[1].removeprefix(".")) or link[2] or link[1],
                as_text(at(_own(item), "description", "value"))[:5000],
            )
            for item in items
            if stat_blocks.is_multiattack(item.get("name"))
        ]
        return armed(fields, attacks, [stat_blocks.multiattack_in(text, attacks) for text in texts[:3]])

    def _modifier(self, own: Any, roll: _Roll) -> int:
        properties = at(own, "properties")
        finesse = at(properties, "fin") or "fin" in each(own, "properties")
        if roll.ability == "spellcasting" or (not roll.ability and roll.kind.endswith("sak")):
            abilities = [as_text(at(self.system, "attributes", "spellcasting")) or "int"]
        elif roll.ability:
            abilities = [roll.ability]
        elif finesse or (at(own, "activities") and at(own, "type", "value") == "natural"):
            abilities = ["str", DEXTERITY]
        else:
            abilities = [DEXTERITY if roll.kind == "rwak" else "str"]
        return max(self.references.get(f"abilities.{ability}.mod") or 0 for ability in abilities)

    def _number(self, formula: object) -> int:
        return other_tools.worked_out(self.arithmetic(formula)) or 0

    def _attack(self, item: Any, roll: _Roll) -> StatedAttack:
        own, extra = _own(item), at(self.system, "bonuses", roll.kind)
        modifier, magic = self._modifier(own, roll), self._number(at(own, "magicalBonus"))
        bonus = self._number(roll.bonus)
        if not roll.flat:
            proficiency = 0 if at(own, "proficient") in (0, False) else self.references.get("prof") or 0
            bonus += modifier + proficiency + magic + self._number(at(extra, "attack"))
        parts = [re.sub(r"@mod\b", str(modifier), part) for part in roll.damage]
        if parts:
            parts[0] += f" + {magic}"
            parts.append(as_text(at(extra, "damage")))
        return StatedAttack(
            title_of(item.get("name")),
            against_ac(bonus),
            plain_dice(map(self.arithmetic, parts)),
            ranged=roll.kind.startswith("r"),
            limited=bool(at(own, "recharge", "value") or at(own, "uses", "max")),
        )


def _own(item: Any) -> Any:
    return at(item, "system") or at(item, "data")


def _first_roll(own: Any) -> Iterator[_Roll]:
    """Yield an item's attack, if it has one. Since version 4 of the system, it is one of its activities."""
    activities = at(own, "activities")
    for activity in activities.values() if isinstance(activities, dict) else ():
        if at(activity, "type") == "attack":
            yield _from_activity(own, activity)
            return
    if (kind := at(own, "actionType")) in _KINDS:
        parts = [
            as_text(part[0]) for part in each(at(own, "damage"), "parts") if part and isinstance(part, list)
        ]
        bonus, flat = at(own, "attack", "bonus") or at(own, "attackBonus"), bool(at(own, "attack", "flat"))
        yield _Roll(kind, as_text(at(own, "ability")), bonus, flat, parts)


def _from_activity(own: Any, activity: Any) -> _Roll:
    attack, weapon = at(activity, "attack"), as_text(at(own, "type", "value"))
    reach = at(attack, "type", "value") or ("ranged" if weapon.endswith("R") else "melee")
    is_spell = at(attack, "type", "classification") == "spell"
    parts = [_formula(part) for part in each(at(activity, "damage"), "parts")]
    if at(activity, "damage", "includeBase") is not False and (base := _formula(at(own, "damage", "base"))):
        adds_modifier = (
            re.search(r"d\d", base) and "@mod" not in base and not (is_spell and weapon == "natural")
        )
        parts.insert(0, f"{base} + @mod" if adds_modifier else base)
    kind = ("r" if reach == "ranged" else "m") + ("sak" if is_spell else "wak")
    return _Roll(kind, as_text(at(attack, "ability")), at(attack, "bonus"), bool(at(attack, "flat")), parts)


def _formula(damage: Any) -> str:
    if at(damage, "custom", "enabled"):
        return as_text(at(damage, "custom", "formula"))
    count, sides, bonus = (as_text(at(damage, key)).strip() for key in ("number", "denomination", "bonus"))
    dice = f"{count}d{sides}" if count and sides not in ("", "0") else ""
    return " + ".join(filter(None, (dice, bonus.removeprefix("+"))))
