"""What Foundry works out when it loads an actor, and so leaves out of the file."""

import pytest
from files.reading import read, refusal


def actor(*items, hp=None, ac=None, init=None, details=None, **more):
    """Dexterity gives +3, Constitution +2 and Wisdom +1."""
    abilities = {"dex": {"value": 16}, "con": {"value": 14}, "wis": {"value": 12}}
    attributes = {"hp": {"value": 5, "max": None} | (hp or {}), "ac": ac, "init": init}
    system = {"abilities": abilities, "attributes": attributes, "details": details}
    return {"name": "Ann", "type": "character", "system": system, "items": list(items)} | more


def levels(name, die, *rolls):
    step = {"type": "HitPoints", "value": {str(level): roll for level, roll in enumerate(rolls, 1)}}
    fields = {
        "identifier": name,
        "levels": len(rolls),
        "hd": {"denomination": die},
        "advancement": {"a": step},
    }
    return {"type": "class", "system": fields}


def gear(kind, value, **more):
    fields = {
        "type": {"value": kind},
        "equipped": more.pop("equipped", True),
        "armor": {"value": value} | more,
    }
    return {"type": "equipment", "system": fields}


def effect(key, value, mode=2, **more):
    return {"transfer": True, "changes": [{"key": f"system.{key}", "mode": mode, "value": value}]} | more


def granting(*effects, **fields):
    return {"_id": "ring", "type": "feat", "system": fields, "effects": list(effects)}


def stat(data, name):
    return read(data).sheets[0].stats.get(name)


FIGHTER = levels("fighter", "d10", "max", "avg", 3)  # 10 + 6 + 3, and 2 a level: 25
TOUGH = effect("attributes.hp.bonuses.level", "2")
OLD_STEPS = [{"type": "ItemGrant"}, {"type": "HitPoints", "value": {"1": "max", "2": 7}}]


@pytest.mark.parametrize(
    ("data", "most"),
    [
        (actor(FIGHTER), 25),
        (actor(FIGHTER, hp={"max": 40}), 40),
        (actor(FIGHTER, levels("wizard", "d6", "avg")), 31),
        (actor({"type": "class", "system": {"levels": 2, "hitDice": "d8", "advancement": OLD_STEPS}}), 19),
        (actor({"type": "class", "system": {"levels": 2, "hitDice": "d8"}}), 17),
        (actor(FIGHTER, hp={"bonuses": {"level": "1", "overall": "@classes.fighter.levels * 2"}}), 34),
        (actor(FIGHTER, granting(TOUGH)), 31),
        (actor(FIGHTER, granting(TOUGH), effects=[TOUGH | {"origin": "Actor.a.Item.ring"}]), 31),
        (actor(FIGHTER, granting(TOUGH | {"disabled": True})), 25),
        (actor(FIGHTER, granting(TOUGH | {"transfer": False})), 25),
        (actor(FIGHTER, granting(TOUGH, equipped=False)), 25),
        (actor(FIGHTER, granting(TOUGH, attunement="required", attuned=False)), 25),
        (actor(FIGHTER, granting(effect("abilities.con.value", "19", mode=4))), 31),
        (actor(FIGHTER, granting(effect("abilities.con.value", "3", mode=5))), 6 + 2 + 1),
    ],
)
def test_maximum_hp_comes_from_class_levels_and_constitution(data, most):
    assert (stat(data, "hp"), stat(data, "max_hp")) == ("5", str(most))


@pytest.mark.parametrize(
    ("data", "ac"),
    [
        (actor(gear("shield", 2), ac={"calc": "natural", "flat": 13}), 15),
        (actor(gear("shield", 2, equipped=False), ac={"calc": "natural", "flat": 13}), 13),
        (actor(gear("shield", 2), ac={"calc": "flat", "flat": 13}), 13),
        (actor(ac={"value": 14}), 14),
        (actor(ac={"calc": "default"}), 13),
        (actor(gear("light", 11), gear("shield", 2, magicalBonus=1), ac={"calc": "default"}), 17),
        (actor(gear("medium", 14, dex=2), ac={"calc": "default"}), 16),
        (actor(gear("heavy", 18), granting(effect("attributes.ac.bonus", "+1")), ac={"calc": "default"}), 19),
        (actor(granting(effect("attributes.ac.calc", "unarmoredMonk", mode=5)), ac={"calc": "default"}), 14),
        (actor(ac={"calc": "custom", "formula": "12 + min(2, @abilities.dex.mod)"}), 14),
    ],
)
def test_armour_class_is_worked_out(data, ac):
    assert stat(data, "ac") == str(ac)


@pytest.mark.parametrize(
    ("formula", "added"),
    [("@prof * 2", 12), ("2*@attributes.prof - 1", 11), ("floor(@prof / 4)", 1), ("(@prof + 1)[Alert]", 7)],
)
def test_an_initiative_formula_is_worked_out(formula, added):
    assert stat(actor(init={"bonus": formula}, details={"cr": 17}), "bonus") == str(3 + added)


@pytest.mark.parametrize(
    ("data", "note"),
    [
        (actor(), "has no maximum HP and no class"),
        (actor({"type": "class", "system": {"levels": 2, "hitDice": "d8"}}), "their average is used"),
        (actor(FIGHTER, hp={"bonuses": {"overall": "@scale.luck"}}), '"@scale.luck", is not counted'),
        (actor(FIGHTER, ac={"calc": "custom", "formula": "10 + @luck"}), "cannot be worked out"),
    ],
)
def test_what_cannot_be_worked_out_is_noted(data, note):
    assert note in read(data).notes[0]


@pytest.mark.parametrize(
    "data",
    [
        actor(_stats={"systemId": "pf1"}),
        actor(flags={"exportSource": {"system": "sw5e"}}),
        {"name": "Ann", "system": {"abilities": {"dex": {"mod": 3}}, "attributes": {"hp": {"value": 6}}}},
        {"name": "Ann", "data": {"abilities": {"dex": {"value": 16}}, "attributes": {"savingThrows": {}}}},
        {"name": "Ann", "system": {"attributes": {"agility": {"die": 8}}}},
    ],
)
def test_an_actor_of_another_game_is_refused(data):
    assert "another game" in refusal(data)
