"""One invented monster, as each tool would save it.

The Bog Wyrm has 52 HP, AC 16 and Dexterity 14, and makes one bite and two claw attacks in a turn.
"""

import json

MULTIATTACK = "The wyrm gurgles. Then it makes three attacks: one with a bite and two with muddy claws."
BITE = "Melee Weapon Attack: +6 to hit, 10 ft. Hit: 13 (2d8 + 4) piercing damage plus 3 (1d6) mud damage."
CLAW = "Melee Weapon Attack: +6 to hit, reach 5 ft., one target. Hit: 7 (1d6 + 4) slashing damage."
BELCH = "Everyone nearby makes a DC 13 saving throw, or takes 14 (4d6) damage."
ACTIONS = {"Multiattack": MULTIATTACK, "Bite": BITE, "Claw": CLAW, "Belch (Recharge 6)": BELCH}

LINES = [
    'add "Bog Wyrm" bonus=2 hp=52 ac=16 does="Bite + Claw + Claw"',
    'learn "Bog Wyrm" Bite hit="d20 + 6 >= target.ac" deals="2d8 + 4 + 1d6"',
    'learn "Bog Wyrm" Claw hit="d20 + 6 >= target.ac" deals="1d6 + 4"',
]
NUMBERS = {"name": "Bog Wyrm", "hit_points": 52, "hit_dice": "8d10", "armor_class": 16}


def srd(**changes):
    counts = [("Gurgle", 1), ("Bite", "1"), ("Claws", 2)]
    grip = {"choose": 1, "from": {"options": [{"damage_dice": "1d6+4"}, {"damage_dice": "1d8+4"}]}}
    venom = {"damage_dice": "9d6", "dc": {"dc_value": 11}}
    actions = [
        {"name": "Multiattack", "actions": [{"action_name": name, "count": n} for name, n in counts]},
        {"name": "Bite", "attack_bonus": 6, "damage": [{"damage_dice": "2d8+4"}, {"damage_dice": "1d6"}]},
        {"name": "Claw.", "attack_bonus": 6, "damage": [grip, venom]},
        {"name": "Belch", "desc": BELCH, "damage": [{"damage_dice": "4d6"}]},
    ]
    armour = [{"type": "natural", "value": 16}, {"type": "condition", "value": 12}]
    more = {"index": "bog-wyrm", "armor_class": armour, "dexterity": 14, "speed": {"walk": "20 ft."}}
    return NUMBERS | more | {"actions": actions} | changes


def _described(**more):
    return [{"name": name, "desc": text, **more} for name, text in ACTIONS.items()]


def open5e_1(**changes):
    # As in the real thing, the fields lack the bonus to damage that the description has.
    actions = _described(attack_bonus=0, damage_dice="2d8")
    return NUMBERS | {"slug": "bog-wyrm", "dexterity": 14, "actions": actions} | changes


def open5e_2(**changes):
    reaction = {"name": "Lash", "desc": CLAW, "action_type": "REACTION"}
    actions = [reaction, *_described(action_type="ACTION", attacks=[])]
    scores = {"ability_scores": {"dexterity": 14}, "initiative_bonus": None}
    return NUMBERS | scores | {"key": "own_bog-wyrm", "actions": actions} | changes


def page(*results):
    return {"count": len(results), "next": None, "previous": None, "results": results}


MONSTER_ROW = {
    "model": "api.monster",
    "pk": "bog-wyrm",
    "fields": NUMBERS | {"dexterity": 14, "actions_json": json.dumps(_described())},
}
CREATURE_ROW = {
    "model": "api_v2.creature",
    "pk": "own_bog",
    "fields": NUMBERS | {"ability_score_dexterity": 14},
}
ACTION_ROWS = [
    {"model": "api_v2.creatureaction", "fields": fields} for fields in _described(parent="own_bog")
]

IMPROVED_INITIATIVE = {
    "Name": "Bog Wyrm",
    "HP": {"Value": 52},
    "AC": {"Value": 16},
    "Abilities": {"Dex": 14},
    "Actions": [{"Name": name, "Content": text} for name, text in ACTIONS.items()],
}


def actor(items, **changes):
    system = {
        "abilities": {"str": {"value": 18}, "dex": {"value": 14}},
        "attributes": {"hp": {"value": 52, "max": 52}, "ac": {"calc": "flat", "flat": 16}},
        "details": {"cr": 3},
    }
    text = "<p>It makes one [[/item .b]] attack and two [[/item .c]]{claw} attacks.</p>"
    multiattack = {"name": "Multiattack", "type": "feat", "system": {"description": {"value": text}}}
    return {
        "_id": "w",
        "name": "Bog Wyrm",
        "type": "npc",
        "system": system,
        "items": [multiattack, *items],
    } | changes


def weapon(name, **system):
    return {"_id": name[0].lower(), "name": name, "type": "weapon", "system": system}


def _dice(number, denomination):
    return {"number": number, "denomination": denomination, "bonus": ""}


def _activity(*parts):
    return {
        "a": {"type": "attack", "attack": {"ability": ""}, "damage": {"includeBase": True, "parts": parts}}
    }


OLD_WEAPONS = [
    weapon("Bite", actionType="mwak", damage={"parts": [["2d8 + @mod", "piercing"], ["1d6", "mud"]]}),
    weapon("Claw", actionType="mwak", ability="str", damage={"parts": [["1d6 + @mod", "slashing"]]}),
]
NEW_WEAPONS = [
    weapon("Bite", damage={"base": _dice(2, 8)}, activities=_activity(_dice(1, 6))),
    weapon("Claw", damage={"base": _dice(1, 6)}, activities=_activity()),
]


def pack(*lines):
    return "".join(f"{json.dumps(line)}\n" for line in lines)
