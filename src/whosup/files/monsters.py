"""The monsters of the 5e SRD API and of Open5e, whose first version has the same names for its fields."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from whosup.errors import Refused
from whosup.files import other_tools, stat_blocks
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

_DEXTERITY = (("dexterity",), ("ability_score_dexterity",), ("ability_scores", "dexterity"))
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
NOTE = (
    "Of a monster only HP, AC, initiative, attack rolls and the number of legendary actions are read, "
    "and no spells or breath weapons."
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


def creature(monster: dict[str, Any]) -> Creature:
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
    legendary = _actions(monster, "legendary_actions")
    return with_actions(fields, _actions(monster, "actions"), legendary, monster.get("legendary_desc"))


def _actions(monster: dict[str, Any], kind: str) -> list[Any]:
    try:
        saved = monster.get(f"{kind}_json")
        return each({kind: parsed(saved)} if isinstance(saved, str) else monster, kind)
    except Refused:
        return []


def with_actions(
    fields: Record, listed: Sequence[Any], legendary: Sequence[Any] = (), preamble: object = None
) -> Creature:
    """Arm a monster with those of its actions that it takes on its own turn, and count its legendary ones."""
    actions = [
        action
        for action in listed[:_ACTION_LIMIT]
        if isinstance(action, dict) and action.get("action_type") in (None, "ACTION")
    ]
    # Open5e's second version lists them by name.
    actions.sort(key=lambda action: as_whole(action.get("order_in_statblock")) or 0)
    multiattacks = [action for action in actions if stat_blocks.is_multiattack(action.get("name"))]
    found = (_attack(action) for action in actions if action not in multiattacks)
    attacks = [attack for attack in found if attack][:ATTACK_LIMIT]
    monster = armed(fields, attacks, [_multiattack(action, attacks) for action in multiattacks[:3]])
    # Open5e's second version has every kind of action in one list.
    legendary = [
        *legendary,
        *(action for action in listed if at(action, "action_type") == "LEGENDARY_ACTION"),
    ]
    # Some books give the number as if it were one of the actions.
    words = (at(action, key) for action in legendary[:_ACTION_LIMIT] for key in ("name", "desc"))
    return replace(monster, legendary=stat_blocks.legendary_in([preamble, *words])) if legendary else monster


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
