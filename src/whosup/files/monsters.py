"""The monsters of the 5e SRD API and of Open5e, whose first version has the same names for its fields."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from whosup.engine.notes import as_notes, cut_to_fit
from whosup.errors import Refused
from whosup.files import other_tools, stat_block_text, stat_blocks
from whosup.files.creatures import (
    ATTACK_LIMIT,
    Creature,
    Routine,
    StatedAttack,
    against_ac,
    armed,
    plain_dice,
    strongest,
    title_of,
)
from whosup.files.json_values import Record, as_text, as_whole, at, each, parsed

_DEXTERITY = stat_block_text.places_of("dexterity")
_SIGNS = {
    "index",
    "slug",
    "key",
    "challenge_rating",
    "hit_dice",
    "actions",
    *(path[0] for path in _DEXTERITY),
}
_OWN_HEADINGS = {"side", "team", "copies", "qty", "quantity", "hidden", "initiative", "init", "bonus"}
_ACTION_LIMIT = 100
_KINDS = {
    "special_abilities": "TRAIT",
    "traits": "TRAIT",
    "actions": "ACTION",
    "bonus_actions": "BONUS_ACTION",
    "reactions": "REACTION",
    "legendary_actions": "LEGENDARY_ACTION",
}
NOTE = (
    "A monster's HP, AC, initiative, attack rolls and number of legendary actions are used. "
    "The rest, such as spells and breath weapons, is only for you to read on its card."
)


def is_monster(item: dict[str, Any]) -> bool:
    """A flat record with headings of a GM's own, such as a side, is left to be read as a table."""
    if _OWN_HEADINGS & item.keys() and not any(isinstance(value, list | dict) for value in item.values()):
        return False
    numbers = {"hit_points", "armor_class"} & item.keys()
    return bool(numbers) and len(numbers) + len(_SIGNS & item.keys()) >= 3


def refuse_index(item: dict[str, Any]) -> None:
    if item.keys() == {"index", "name", "url"}:
        raise Refused(
            "this is the 5e SRD API's list of names, which has no stats; "
            "save one monster's page, or 5e-SRD-Monsters.json from its database"
        )


def model_of(item: dict[str, Any]) -> str:
    """Return the kind of a row in Open5e's repository, such as "creature", or nothing for anything else."""
    return as_text(item.get("model")).rpartition(".")[2] if isinstance(item.get("fields"), dict) else ""


def creature(saved: dict[str, Any]) -> Creature:
    monster = saved | dict(_unpacked(saved))
    armour = monster.get("armor_class")
    armour = next(iter(armour), None) if isinstance(armour, list) else armour
    dexterity = next((score for path in _DEXTERITY if (score := at(monster, *path)) is not None), None)
    bonus = as_whole(monster.get("initiative_bonus"))
    fields: Record = {
        "Name": monster.get("name"),
        "HP": monster.get("hit_points"),
        "AC": armour.get("value") if isinstance(armour, dict) else armour,
        "Dexterity": dexterity,
        "Initiative bonus": other_tools.initiative_bonus(dexterity) if bonus is None else bonus,
    }
    features = [
        stat_block_text.with_kind(feature, kind)
        for key, kind in _KINDS.items()
        for feature in each(monster, key)[:_ACTION_LIMIT]
        if isinstance(feature, dict)
    ]
    unarmed = Creature(fields, notes=stat_block_text.numbers(monster))
    return with_features(unarmed, features, monster.get("legendary_desc"))


def _unpacked(saved: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Open5e's repository keeps lists as JSON inside a string, under keys such as `actions_json`."""
    for key in (other_tools.MOVEMENT, "skills", *_KINDS):
        if isinstance(text := saved.get(f"{key}_json"), str):
            with suppress(Refused):
                yield key, parsed(text)


def with_features(unarmed: Creature, features: Sequence[dict[str, Any]], preamble: object = None) -> Creature:
    """Give a monster its traits and actions, each of which has an `action_type`.

    The actions of its own turn arm it, the legendary ones are counted, and all go into its notes.
    """
    actions, legendary = (stat_block_text.of_kind(features, kind) for kind in ("ACTION", "LEGENDARY_ACTION"))
    multiattacks = [action for action in actions if stat_blocks.is_multiattack(action.get("name"))]
    found = (_attack(action) for action in actions if action not in multiattacks)
    attacks = [attack for attack in found if attack][:ATTACK_LIMIT]
    monster = armed(unarmed.fields, attacks, [_multiattack(action, attacks) for action in multiattacks[:3]])
    # Some books give the number as if it were one of the actions.
    words = (action.get(key) for action in legendary for key in ("name", "desc"))
    return replace(
        monster,
        legendary=stat_blocks.legendary_in([preamble, *words]) if legendary else 0,
        notes=cut_to_fit(as_notes([unarmed.notes, *stat_block_text.features(features)])),
    )


def _attack(action: dict[str, Any]) -> StatedAttack | None:
    """The sentence comes first. The fields may lack some of its damage, or add what is dealt only later."""
    limited = any(action.get(key) for key in ("usage", "usage_limits", "uses_type"))
    stated = stat_blocks.attack_in(action.get("name"), action.get("desc"), limited)
    if stated and stated.deals:
        return stated
    numbers = next(iter(each(action, "attacks")), action)
    bonus = as_whole(at(numbers, "attack_bonus" if numbers is action else "to_hit_mod"))
    # Actions with no attack roll are often saved with a bonus of 0.
    if bonus is None or not (bonus or not action.get("desc") or numbers is not action):
        return stated
    attack = stated or StatedAttack(title_of(action.get("name")), limited=limited)
    return replace(attack, hit=against_ac(bonus), deals=plain_dice(_damage(numbers)) or attack.deals)


def _damage(numbers: Any) -> Iterator[str]:
    for part in each(numbers, "damage"):
        # A choice, such as one hand or two. Early files have the list directly under "from".
        part = next(iter(each(at(part, "from"), "options") or each(part, "from")), part)
        if not at(part, "dc"):
            yield _with_bonus(at(part, "damage_dice"), at(part, "damage_bonus"))
    yield _with_bonus(at(numbers, "damage_dice"), at(numbers, "damage_bonus"))
    for kind in ("damage", "extra_damage"):
        if count := at(numbers, f"{kind}_die_count"):
            dice = f"{as_text(count)}{as_text(at(numbers, f'{kind}_die_type'))}"
            yield _with_bonus(dice, at(numbers, f"{kind}_bonus"))


def _with_bonus(dice: object, bonus: object) -> str:
    return f"{as_text(dice)}+{as_whole(bonus) or 0}" if dice else ""


def _multiattack(action: dict[str, Any], attacks: Sequence[StatedAttack]) -> Routine:
    options = each(at(action, "action_options", "from"), "options")[:ATTACK_LIMIT]
    always = _counted(each(action, "actions"), attacks)
    chosen = strongest(_counted(each(option, "items") or [option], attacks) for option in options)
    return [*always, *chosen] or stat_blocks.multiattack_in(action.get("desc"), attacks)


def _counted(items: list[Any], attacks: Sequence[StatedAttack]) -> Routine:
    routine: list[StatedAttack] = []
    for item in items[:ATTACK_LIMIT]:
        named = stat_blocks.named_by(as_text(at(item, "action_name")), attacks)
        routine += [*named] * min(as_whole(at(item, "count")) or 0, ATTACK_LIMIT)
    return routine
