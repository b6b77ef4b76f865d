import json

import pytest
from files.reading import added, lines, read, refusal


def block(name, dex=14, **more):
    return {"Name": name, "HP": {"Value": 9, "Notes": "(2d8)"}, "Abilities": {"Dex": dex}} | more


def actor(init, key="system", dex=14, **more):
    abilities = {"dex": {"value": dex}, "wis": {"value": 18}}
    system = {"abilities": abilities, "attributes": {"init": init, "hp": {"value": 7, "max": 9}}}
    return {"name": "Ann", "type": "character", key: system} | more


def test_a_stat_blocks_bonus_is_dexterity_plus_its_modifier():
    ann = block("Ann", 16.0, InitiativeModifier=2, InitiativeAdvantage=True, Player="player")
    assert added([ann, block("Orc", 9)]) == ["Ann bonus=5 advantage=yes side=party hp=9", "Orc bonus=-1 hp=9"]


def test_walking_speed_is_no_weapons_speed_and_what_is_not_read_is_listed():
    roster = read(block("Ann", Speed=["30 ft."], Source="My own"), "adnd-roundless")
    assert lines(roster) == ["Ann dex=14 hp=9"]
    assert roster.remarks == [
        "Columns not used: Initiative bonus.",
        "No attack roll that deals damage was found for Ann.",
        "Not read from the stat blocks: Source.",
    ]
    assert "Speed: 30 ft." in roster.sheets[0].notes


def test_a_backup_with_old_and_new_keys():
    backup = {
        "ImprovedInitiative.Creatures": '["a", "b"]',
        "ImprovedInitiative.Creatures.a": json.dumps(block("Orc as it was")),
        "ImprovedInitiative.Creatures.b": json.dumps(block("Orc", 8)),
        "ImprovedInitiative.Creatures.c": "undefined",
        "ImprovedInitiative.PlayerCharacters.x": json.dumps(block("Ann", 3)),
        "ImprovedInitiative.PlayerCharacters.y": json.dumps(block("Bob", Player="")),
        "ImprovedInitiative.User.SkipIntro": "true",
        "Creatures.a": block("Orc"),
        "PersistentCharacters.p": {"Name": "Ann", "CurrentHP": 4, "StatBlock": block("Ann")},
        "Spells.s": {"Name": "Light"},
    }
    roster = read(backup)
    assert lines(roster) == [
        "Ann bonus=2 side=party hp=4 max_hp=9",
        "Orc bonus=2 hp=9",
        '"Orc (2)" bonus=-1 hp=9',
        "Bob bonus=2 side=party hp=9",
    ]
    assert "Not read from the backup: Spells, User." in roster.notes
    assert "An older copy of Ann is left out." in roster.notes


def test_an_encounter_keeps_who_is_hidden_and_hurt():
    orcs = [
        {"StatBlock": block("Orc"), "IndexLabel": 1, "CurrentHP": -2, "Hidden": False},
        {"StatBlock": block("Orc"), "IndexLabel": 2, "CurrentHP": 9, "Hidden": True},
    ]
    assert added({"Name": "Cave", "Combatants": orcs}) == [
        '"Orc 1" bonus=2 hp=0 max_hp=9',
        '"Orc 2" bonus=2 hp=9 max_hp=9 hidden=yes',
    ]


def encounter(title, *names):
    return {"Name": title, "Combatants": [{"StatBlock": block(name), "IndexLabel": None} for name in names]}


def test_each_exported_encounter_is_a_sheet():
    export = {
        "SavedEncounters": ["a", "b", "c", "d"],
        "SavedEncounters.a": encounter("Nobody"),
        "SavedEncounters.b": encounter("Cave", "Orc", "Orc"),
        "SavedEncounters.c": encounter("Bridge", "Troll"),
        "SavedEncounters.d": encounter("Cave", "Bat"),
        "ImprovedInitiative.SavedEncounters.c": json.dumps(encounter("Old bridge", "Ogre")),
    }
    roster = read(export)
    assert lines(roster) == ["Orc bonus=2 hp=9", '"Orc (2)" bonus=2 hp=9']
    assert "The sheet Cave is read, and not Bridge, Cave (2)." in roster.notes
    assert "Encounters that are empty or over the limit: Nobody." in roster.notes
    assert added(export, sheet="bridge") == ["Troll bonus=2 hp=9"]
    assert added(export, sheet="Cave (2)") == ["Bat bonus=2 hp=9"]


def test_a_backup_gives_its_library_first_and_its_encounters_when_asked():
    cave = {"Name": "Cave", "Combatants": [{"StatBlock": block("Orc"), "CurrentHP": 4, "Hidden": True}]}
    backup = {"SavedEncounters.a": cave, "Creatures.b": block("Elf")}
    assert added(backup) == ["Elf bonus=2 hp=9"]
    assert added(backup, sheet="Cave") == ["Orc bonus=2 hp=4 max_hp=9 hidden=yes"]


def test_a_records_armour_class_may_be_a_list():
    assert added([{"name": "Orc", "armor_class": [{"type": "hide", "value": 13}]}]) == ["Orc ac=13"]


@pytest.mark.parametrize(
    ("data", "bonus"),
    [
        (actor({"ability": "", "bonus": ""}), 2),
        (actor({"bonus": "+3"}, dex=9), 2),
        (actor({"bonus": "1 + -2"}), 1),
        (actor({"bonus": "1"}, dex=None), 1),
        (actor({"ability": "wis", "bonus": "1"}), 5),
        (actor({"bonus": "@abilities.wis.mod"}), 6),
        (actor({"bonus": "@prof"}, items=[{"type": "class", "system": {"levels": 5}}]), 5),
        (actor({"bonus": "3"}, "data"), 5),
        (actor({"value": 3, "bonus": 0}, "data"), 5),
        (actor({"value": 3, "bonus": 3, "mod": 2, "total": 5}, "data"), 5),
    ],
)
def test_an_actors_bonus(data, bonus):
    assert added(data) == [f"Ann bonus={bonus} side=party hp=7 max_hp=9"]


def test_a_bonus_to_ability_checks_counts():
    data = actor({"bonus": "1"})
    data["system"]["bonuses"] = {"abilities": {"check": "+1"}}
    assert read(data).sheets[0].stats["bonus"] == "4"


@pytest.mark.parametrize(
    "data",
    [
        actor({}, flags={"dnd5e": {"initiativeAlert": True}}),
        actor({}, items=[{"effects": [{"changes": [{"key": "system.attributes.init.bonus"}]}]}]),
        actor({"roll": {"mode": -1}}),
        block("Ann", InitiativeSpecialRoll="take-ten"),
    ],
)
def test_what_is_not_counted_is_noted(data):
    assert "not counted" in read(data).notes[0]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (actor({"bonus": "1d4"}), 'entry 1: bonus needs a whole number, not "2 + 1d4"'),
        ({"name": "Sword", "system": {"price": 1}}, "entry 1 is not a dnd5e actor"),
        ([block("Ann"), 7], "entry 2 is not a creature"),
        ({"ImprovedInitiative.Creatures.a": "{oops"}, "in ImprovedInitiative.Creatures.a, this is not valid"),
        ("// Ann\n" + json.dumps(block("Ann"), indent=1), "not valid JSON"),
        (dict.fromkeys(range(501), 1), "limit of 500 fields"),
        ([], "there are no creatures"),
    ],
)
def test_refusals(data, cause):
    assert cause in refusal(data)
