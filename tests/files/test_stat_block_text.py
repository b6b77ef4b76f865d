"""An imported creature's stat block, as the GM reads it in its notes."""

import json

import pytest
from files.bestiary import NUMBERS, pack, srd
from files.reading import read

from whosup import Fight
from whosup.engine.notes import lines_of

SCORES = {"strength": 18, "dexterity": 9, "wisdom": 12}
SLIME, BELCH, ROLL = "It cannot be held.", "Everyone nearby takes 4d6 damage.", "It moves 10 feet."
EXPECTED = [
    "Large dragon",
    "Speed: walk 20, swim 40",
    "Abilities: Str 18 (+4), Dex 9 (-1), Wis 12 (+1)",
    "Saves: Str +6, Dex +0",
    "Skills: Sleight Of Hand +3",
    "Damage immunities: acid, poison",
    "Senses: darkvision 60, passive perception 11",
    "Languages: Gurgles",
    "Challenge: 1/2",
    f"Slimy (3/Day): {SLIME}",
    "Actions:",
    f"Belch (Recharge 5–6): {BELCH}",
    "Legendary actions:",
    f"Roll (Costs 2 actions): {ROLL}",
]


def said(name, desc, **more):
    return {"name": name, "desc": desc, **more}


def proficiency(name, value):
    return {"value": value, "proficiency": {"name": name}}


SRD = (
    NUMBERS
    | SCORES
    | {
        "size": "Large",
        "type": "dragon",
        "speed": {"walk": "20", "swim": "40"},
        "proficiencies": [
            proficiency("Saving Throw: STR", 6),
            proficiency("Saving Throw: DEX", 0),
            proficiency("Skill: Sleight of Hand", 3),
        ],
        "damage_immunities": ["acid", {"name": "poison"}],
        "condition_immunities": [],
        "senses": {"darkvision": "60", "passive_perception": 11},
        "languages": "Gurgles",
        "challenge_rating": 0.5,
        "special_abilities": [said("Slimy", SLIME, usage={"type": "per day", "times": 3})],
        "actions": [said("Belch", BELCH, usage={"type": "recharge on roll", "min_value": 5})],
        "legendary_actions": [said("Roll (Costs 2 actions)", ROLL)],
    }
)
OPEN5E_ROW = (
    NUMBERS
    | SCORES
    | {
        "size": "Large",
        "type": "Dragon",
        "speed_json": json.dumps({"walk": 20, "swim": 40}),
        "strength_save": 6,
        "dexterity_save": 0,
        "wisdom_save": None,
        "skills_json": json.dumps({"sleight_of_hand": 3}),
        "damage_immunities": "acid, poison",
        "senses": "darkvision 60, passive perception 11",
        "languages": "Gurgles",
        "challenge_rating": "1/2",
        "special_abilities_json": json.dumps([said("Slimy (3/Day).", SLIME)]),
        "actions_json": json.dumps([said("Belch (Recharge 5–6)", BELCH)]),
        "reactions_json": "null",
        "legendary_actions_json": json.dumps([said("Roll (Costs 2 actions)", ROLL)]),
    }
)
LEGENDARY = said("Roll", ROLL, action_type="LEGENDARY_ACTION", legendary_action_cost=2)
OPEN5E_2 = NUMBERS | {
    "size": {"name": "Large"},
    "type": {"name": "Dragon"},
    "speed": {"walk": 20, "swim": 40, "unit": "feet"},
    "ability_scores": SCORES,
    "saving_throws": {"strength": 6, "dexterity": 0},
    "skill_bonuses": {"sleight_of_hand": 3},
    "resistances_and_immunities": {"damage_immunities_display": "acid, poison"},
    "darkvision_range": 60,
    "passive_perception": 11,
    "languages": {"as_string": "Gurgles"},
    "challenge_rating": 0.5,
    "traits": [said("Slimy (3/Day)", SLIME)],
    "actions": [LEGENDARY, said("Belch", BELCH, usage_limits={"type": "RECHARGE_ON_ROLL", "param": 5})],
}
OPEN5E_2_ROWS = {
    "creature": NUMBERS
    | {f"ability_score_{name}": score for name, score in SCORES.items()}
    | {
        "size": "large",
        "type": "dragon",
        "walk": 20.0,
        "swim": 40.0,
        "hover": False,
        "saving_throw_strength": 6,
        "saving_throw_dexterity": 0,
        "skill_bonus_sleight_of_hand": 3,
        "skill_bonus_stealth": None,
        "damage_immunities": ["acid", "poison"],
        "darkvision_range": 60.0,
        "passive_perception": 11,
        "languages_desc": "Gurgles",
        "challenge_rating": "0.500",
    },
    "creaturetrait": said("Slimy (3/Day)", SLIME),
    "creatureaction": said("Belch", BELCH, action_type="ACTION", uses_type="RECHARGE", uses_param=5),
}
IMPROVED_INITIATIVE = {
    "Name": "Bog Wyrm",
    "HP": {"Value": 52},
    "Type": "Large dragon",
    "Speed": ["walk 20", "swim 40"],
    "Abilities": {"Str": 18, "Dex": 9, "Wis": 12},
    "Saves": [{"Name": "Str", "Modifier": 6}, {"Name": "Dex", "Modifier": 0}],
    "Skills": [{"Name": "Sleight of Hand", "Modifier": 3}],
    "DamageImmunities": ["acid", "poison"],
    "Senses": ["darkvision 60", "passive perception 11"],
    "Languages": ["Gurgles"],
    "Challenge": "1/2",
    "Traits": [{"Name": "Slimy", "Content": SLIME, "Usage": "3/Day"}],
    "Actions": [{"Name": "Belch", "Content": BELCH, "Usage": "Recharge 5–6"}],
    "LegendaryActions": [{"Name": "Roll (Costs 2 actions)", "Content": ROLL}],
}
FILES = {
    "SRD": SRD,
    "Open5e's Monster.json": [{"model": "api.monster", "fields": OPEN5E_ROW}],
    "Open5e's API, version 2": OPEN5E_2,
    "Open5e's Creature.json": pack(
        *(
            [{"model": f"api_v2.{model}", "pk": "bog", "fields": fields | {"parent": "bog"}}]
            for model, fields in (*OPEN5E_2_ROWS.items(), ("creatureaction", LEGENDARY))
        )
    ),
    "Improved Initiative": IMPROVED_INITIATIVE,
}


def notes(data):
    return lines_of(read(data).sheets[0].notes)


@pytest.mark.parametrize("kind", FILES)
def test_every_tool_gives_the_same_stat_block(kind):
    assert notes(FILES[kind]) == EXPECTED


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("<p>_Hit:_ **3** &amp; more\x00</p>", ["Jab: Hit: 3 & more"]),
        ("If HP <5 and AC >3, it\nflees.", ["Jab: If HP <5 and AC >3, it flees."]),
        ("It casts:\n\n- **At will:** light", ["Jab: It casts:", "At will: light"]),
    ],
)
def test_a_description_is_plain_text_in_its_own_lines(text, lines):
    assert notes(NUMBERS | {"actions": [said("Jab", text)]}) == ["Actions:", *lines]


@pytest.mark.parametrize(
    ("kind", "heading"),
    [(" Bonus action ", "Bonus actions:"), ("VILLAIN_ACTION", "Other actions:"), (" ", "Actions:")],
)
def test_no_action_is_lost_for_how_its_kind_is_written(kind, heading):
    jab = said("Jab", "It jabs.", action_type=kind)
    rows = [
        {"model": "api_v2.creature", "pk": "bog", "fields": NUMBERS},
        {"model": "api_v2.creatureaction", "fields": jab | {"parent": "bog"}},
    ]
    for data in (NUMBERS | {"actions": [jab]}, rows):
        assert notes(data) == [heading, "Jab: It jabs."]


def test_one_too_long_for_notes_is_cut_short_and_still_joins_the_fight(tmp_path):
    (path := tmp_path / "wyrm.json").write_text(json.dumps(srd(actions=[said("Jab", "far " * 900)] * 9)))
    with Fight() as fight:
        fight._table.play(f"rules dnd5e\nroster {path.name}", folder=tmp_path)
        [wyrm] = fight._table.history.board.combatants.values()
    assert 9990 < len(wyrm.notes) <= 10_000
    assert wyrm.notes.endswith(" (cut short)")
