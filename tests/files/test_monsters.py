"""Bestiaries: the 5e SRD API, Open5e, Foundry's packs, and the attacks in them."""

import json
from contextlib import suppress

import pytest
from files import bestiary
from files.bestiary import LINES, OLD_WEAPONS, actor, open5e_1, open5e_2, pack, page, srd, weapon
from files.reading import added, read, refusal
from hypothesis import given, settings
from hypothesis import strategies as st

from whosup import Fight, Refused
from whosup.cli import app
from whosup.files import json_values

FILES = {
    "SRD monster": srd(),
    "SRD file": [srd()],
    "Open5e monster": open5e_1(),
    "Open5e page": page(open5e_1()),
    "Open5e page, version 2": page(open5e_2()),
    "Monster.json": [bestiary.MONSTER_ROW],
    "Creature.json and its actions": pack([bestiary.CREATURE_ROW], bestiary.ACTION_ROWS),
    "Improved Initiative": bestiary.IMPROVED_INITIATIVE,
    "Foundry": pack(actor(OLD_WEAPONS)),
    "Foundry with activities": pack(actor(bestiary.NEW_WEAPONS)),
}


def commands(data, rule="dnd5e", **choices):
    members = read(data, rule, **choices).members
    lines = [each.line for sheet, joined in members for each in (sheet.command, *sheet.lessons(joined))]
    return [line.replace(" max_hp=52", "") for line in lines]


def attacks(data, rule="dnd5e"):
    return {own.name: own.stats for own in read(data, rule).sheets[0].learned}


@pytest.mark.parametrize("kind", FILES)
def test_every_tool_gives_the_same_monster(kind):
    assert commands(FILES[kind]) == LINES


def test_creatures_without_their_actions_say_where_those_are():
    roster = read([bestiary.CREATURE_ROW])
    assert roster.sheets[0].stats == {"bonus": "2", "hp": "52", "ac": "16"}
    assert any("CreatureAction.json" in note for note in roster.notes)
    assert "the monsters are in Creature.json" in refusal(bestiary.ACTION_ROWS)


def test_a_saved_initiative_bonus_wins_over_dexterity():
    assert read(open5e_2(initiative_bonus=7)).sheets[0].stats["bonus"] == "7"


def test_numbers_stand_in_for_a_missing_description():
    numbers = {"to_hit_mod": -1, "damage_die_count": 2, "damage_die_type": "D4", "damage_bonus": -1}
    second = open5e_2(actions=[{"name": "Nip", "attacks": [numbers]}])
    first = open5e_1(actions=[{"name": "Nip", "attack_bonus": -1, "damage_dice": "2d4", "damage_bonus": -1}])
    assert attacks(first) == attacks(second) == {"Nip": {"hit": "d20 - 1 >= target.ac", "deals": "2d4 - 1"}}


@pytest.mark.parametrize(
    ("text", "deals"),
    [
        (
            "Melee Attack Roll: +3, reach 5 ft. 6 (1d8 + 2) Cold damage. Then it takes 3 (1d6) more.",
            "1d8 + 2",
        ),
        ("_Ranged Spell Attack:_ +3 to hit, range 60 ft. _Hit:_ 1 (1d4 − 1) damage.", "1d4 - 1"),
        ("<i>Melee:</i> <b>+3 to hit</b>, 5 ft., one target, 5 (2d4) cold and it is slowed.", "2d4"),
        ("+3 to hit. Hit: 1 piercing damage plus 2 (1d4) fire damage.", "1 + 1d4"),
        (
            "+3 to hit. Hit: 4 (1d8) damage, or 5 (1d10) damage in two hands, plus 2 (1d4) damage.",
            "1d8 + 1d4",
        ),
        ("+3 to hit. Hit: 4 (1d8) damage, plus 2 (1d4) cold damage if it had advantage.", "1d8"),
        ("+3 to hit. Hit: 4 (1d8) damage, and a DC 11 save or take 7 (2d6) plus 3 (1d6) damage.", "1d8"),
        ("+3 to hit. Hit: The target is stuck. Each turn it takes 4 (1d8) damage.", None),
    ],
)
def test_an_attack_in_words(text, deals):
    [stats] = attacks(open5e_1(actions=[{"name": "Jab", "desc": text}])).values()
    assert (stats["hit"], stats.get("deals")) == ("d20 + 3 >= target.ac", deals)


@pytest.mark.parametrize("dice", [["2d8+4"], ["2d8+4", "1d6", "1d12"]])
def test_the_sentence_wins_over_fields_with_too_little_or_too_much_damage(dice):
    damage = [{"damage_dice": each} for each in dice]
    bite = {"name": "Bite", "desc": bestiary.BITE, "attack_bonus": 6, "damage": damage}
    assert attacks(srd(actions=[bite]))["Bite"]["deals"] == "2d8 + 4 + 1d6"


def test_a_bonus_saved_as_0_does_not_replace_the_sentences():
    wrap = {"name": "Wrap", "desc": "+5 to hit. Hit: The target is stuck.", "attack_bonus": 0}
    assert attacks(open5e_1(actions=[wrap])) == {"Wrap": {"hit": "d20 + 5 >= target.ac"}}


def test_foes_with_no_attack_are_named():
    notes = read([srd(), srd(name="Eft", actions=[]), actor([], name="Ann", type="character")]).notes
    assert "No attack roll that deals damage was found for Eft." in notes


def with_multiattack(text):
    kinds = {"Hoof": ("Melee", 4), "Iron Glaive": ("Melee", 8), "Sling": ("Ranged", 6)}
    actions = [
        {"name": name, "desc": f"{reach} Attack: +3 to hit. Hit: 3 (1d{sides}) damage."}
        for name, (reach, sides) in kinds.items()
    ]
    blast = {"name": "Blast (Recharge 6)", "desc": "+3 to hit. Hit: 35 (10d6) damage."}
    return read(open5e_1(actions=[{"name": "Multiattack", "desc": text}, *actions, blast]))


@pytest.mark.parametrize(
    ("text", "turn"),
    [
        ("It attacks once with its glaive and twice with its hooves.", "GHH"),
        ("It makes two attacks, one with its hooves and one with its sling.", "HS"),
        ("It makes three Hoof attacks, or it makes two Iron Glaive attacks.", "GG"),
        ("It makes two attacks, using Hoof or Sling in any combination.", "SS"),
        ("It makes two melee attacks and bellows.", "GG"),
        ("It makes two ranged attacks.", "SS"),
        ("It makes three attacks, only one of which can be with its glaive.", "GSS"),
        ("It makes two Hoof attacks. It can replace one with three Sling attacks.", "HH"),
        ("It uses its sling twice.", "SS"),
        ("The hoof fiend makes two Sling attacks.", "SS"),
        ("The fiend slings once and attacks twice with its glaive.", "SGG"),
        ("The fiend bellows, if it's available, and makes 3 hoof attacks.", "HHH"),
        ("The fiend attacks four times.", "GGGG"),
        ("The fiend attacks with its sling three times.", "SSS"),
        ("Bellow then 3 Iron Glaives.", "GGG"),
        ("It makes two attacks, using Hoof and Sling in any combination.", "SS"),
        ("It makes three attacks, using any combination of hoof, sling, and glaive attacks.", "GGG"),
        ("It makes three Hoof attacks or uses Bellow twice.", "HHH"),
        ("It makes one Hoof attack and uses Bellow twice.", "H"),
        ("It uses Bellow and attacks twice.", "GG"),
        ("It attacks once with its glaive and once with its hoof or throws two sling stones.", "GH"),
        ("It makes two hoof attacks, two glaive attacks, or two sling attacks.", "GG"),
        ("It makes two attacks, one of which must be a glaive attack.", "GG"),
    ],
)
def test_a_multiattack_in_words(text, turn):
    titles = {"H": "Hoof", "G": "Iron Glaive", "S": "Sling"}
    assert with_multiattack(text).sheets[0].stats["does"] == " + ".join(map(titles.get, turn))


@pytest.mark.parametrize(
    "text",
    ["It makes as many Hoof attacks as it has legs.", "It kicks once with each hoof.", "Ataca dos veces."],
)
def test_a_multiattack_that_cannot_be_counted_is_one_usual_attack_and_a_note(text):
    roster = with_multiattack(text)
    assert roster.sheets[0].stats["does"] == "Iron Glaive"
    assert any("could not be counted: Bog Wyrm" in note for note in roster.notes)


def test_of_the_srd_apis_choices_the_strongest_is_taken():
    options = [{"action_name": "Claw", "count": 2}, {"items": [{"action_name": "Bite", "count": 2}]}]
    multiattack = {"name": "Multiattack", "action_options": {"from": {"options": options}}}
    monster = srd(actions=[multiattack, *srd()["actions"][1:]])
    assert read(monster).sheets[0].stats["does"] == "Bite + Bite"


def test_titles_suit_the_rule_and_the_lab():
    names = ["Attack", "Hook, Line + Sinker", "Bite (Wolf Form)", "Bite (Bat Form)", "Axe +1"]
    actions = [{"name": name, "attack_bonus": bonus} for bonus, name in enumerate(names, 1)]
    assert [*attacks(srd(actions=actions))] == ["Attack 2", "Hook Line Sinker", "Bite", "Bite 2", "Axe +1"]


def test_an_attack_that_the_gm_gives_is_still_the_one_simulated():
    assert "does" not in read(srd(), fill={"deals": "1d6"}).sheets[0].stats


@pytest.mark.parametrize(
    ("system", "bonus", "deals"),
    [
        ({"actionType": "rwak"}, 4, "1d6 + 2"),
        ({"actionType": "rwak", "properties": ["fin"]}, 6, "1d6 + 4"),
        ({"actionType": "mwak", "proficient": False, "attackBonus": "1"}, 5, "1d6 + 4"),
        ({"actionType": "mwak", "magicalBonus": 2}, 8, "1d6 + 6"),
        ({"actionType": "mwak", "attack": {"bonus": "9", "flat": True}}, 9, "1d6 + 4"),
    ],
)
def test_foundrys_sums(system, bonus, deals):
    dart = weapon("Dart", damage={"parts": [["1d6[sharp] + @mod", ""]]}, **system)
    assert attacks(actor([dart])) == {"Dart": {"hit": f"d20 + {bonus} >= target.ac", "deals": deals}}


LASH = {"name": "Lash", "desc": "It can use 2 legendary actions to lash. +9 to hit. Hit: 5 (2d4) damage."}
LASH_2 = LASH | {"action_type": "LEGENDARY_ACTION", "parent": "own_bog"}


def with_fields(row, **fields):
    return row | {"fields": row["fields"] | fields}


def legendary_actor(most):
    wyrm = actor(OLD_WEAPONS)
    return wyrm | {"system": wyrm["system"] | {"resources": {"legact": {"value": 0, "max": most}}}}


@pytest.mark.parametrize(
    ("data", "most"),
    [
        (srd(legendary_actions=[LASH]), 3),
        (open5e_1(legendary_actions=[LASH], legendary_desc="It can take 1 legendary action."), 1),
        (open5e_1(legendary_actions=[LASH], legendary_desc="Legendary Action Uses: 4 (5 at home)."), 4),
        (open5e_1(legendary_actions=[{"name": "The wyrm has two legendary actions"}, LASH]), 2),
        (open5e_2(actions=[LASH_2, *open5e_2()["actions"]]), 3),
        ([with_fields(bestiary.MONSTER_ROW, legendary_actions_json=json.dumps([LASH]))], 3),
        ([bestiary.CREATURE_ROW, *bestiary.ACTION_ROWS, with_fields(bestiary.ACTION_ROWS[0], **LASH_2)], 3),
        (bestiary.IMPROVED_INITIATIVE | {"LegendaryActions": [{"Name": "Lash"}]}, 3),
        (legendary_actor(5), 5),
    ],
)
def test_legendary_actions_become_a_counter_and_no_attack(data, most):
    assert commands(data) == [*LINES, f'counter "Bog Wyrm" Legendary {most} refill=turn']


@pytest.mark.parametrize(
    "data",
    [
        srd(legendary_actions=[]),
        open5e_1(legendary_actions="", legendary_desc=""),
        [with_fields(bestiary.MONSTER_ROW, legendary_actions_json="null")],
        legendary_actor(0),
        legendary_actor(None),
    ],
)
def test_an_empty_place_for_legendary_actions_gives_no_counter(data):
    assert commands(data) == LINES


def test_each_copy_regains_its_legendary_actions_on_its_turn(tmp_path):
    (file := tmp_path / "wyrm.json").write_text(json.dumps(srd(actions=[], legendary_actions=[LASH])))
    fight = Fight(seed=1)
    fight.play(f'rules dnd5e\nadd Ann bonus=30\nroster "{file}" copies=2\nstart')

    def left():
        return [fight.summary()["counters"][f"Bog Wyrm {n}"]["Legendary"] for n in (1, 2)]

    fight.play('spend "Bog Wyrm 1" Legendary 2')
    assert left() == [1, 3]
    fight.play("pass\npass")
    assert left() == [3, 3]


def test_foundry_links_to_an_item_by_its_bare_id_too():
    assert commands(pack(actor(OLD_WEAPONS)).replace("/item .", "/item ")) == LINES


def test_foundrys_die_with_no_sides_leaves_its_bonus():
    base = {"number": 1, "denomination": 0, "bonus": "1"}
    sting = weapon("Sting", damage={"base": base}, activities={"a": {"type": "attack"}})
    assert attacks(actor([sting]))["Sting"]["deals"] == "1"


def test_a_pack_has_only_the_last_version_of_those_not_deleted():
    lines = [
        actor([], _id="a", name="Old name"),
        actor([], _id="b", name="Gone"),
        {"$$indexCreated": {"fieldName": "name"}},
        {"_id": "c", "name": "The Band", "type": "group", "system": {"members": []}},
        actor([], _id="d", name="Eft"),
        actor([], _id="a", name="Newt"),
        {"$$deleted": True, "_id": "b"},
    ]
    roster = read(pack(*lines).replace("\n", "\r\n"))
    assert [sheet.name for sheet in roster.sheets] == ["Newt", "Eft"]
    assert "Left out, since they are no creatures: The Band." in roster.notes


def test_a_broken_line_of_a_pack_is_named():
    with pytest.raises(Refused, match="file:3: this is not valid JSON"):
        read(pack(actor([]), actor([])) + '{"name": oops}\n')


def test_namesakes_are_numbered():
    names = ["Eft", "Eft (2)", "eft", "Eft"]
    roster = read([srd(name=name) for name in names])
    assert [sheet.name for sheet in roster.sheets] == ["Eft", "Eft (2)", "eft (3)", "Eft (4)"]


def test_odd_monsters_come_in_with_what_they_have():
    odd = [srd(name="A", armor_class=[], actions=None), open5e_1(name="B", hit_points=None, actions="")]
    assert added(odd) == ["A bonus=2 hp=52", "B bonus=2 ac=16"]
    assert "entry 3, which has no name" in " ".join(read([*odd, srd(name=None)]).notes)


def test_a_page_says_how_to_get_the_rest():
    assert any("limit=900" in note for note in read(page(open5e_1()) | {"count": 900, "next": "p2"}).notes)


def test_the_apis_list_of_names_is_refused_as_such():
    assert "has no stats" in refusal({"count": 1, "results": [{"index": "a", "name": "A", "url": "/a"}]})


@pytest.mark.parametrize("shape", [json.dumps, lambda all: json.dumps(page(*all)), lambda all: pack(*all)])
def test_a_long_list_is_read_entry_by_entry(shape, monkeypatch):
    monkeypatch.setattr(json_values, "VALUE_LIMIT", 400)
    monkeypatch.setattr(json_values, "_WINDOW", 1000)
    text = shape([srd(name=f"Eft {n}", hit_points=n) for n in range(1, 41)])
    assert [sheet.stats["hp"] for sheet in read(text).sheets] == [str(n) for n in range(1, 41)]
    assert "not valid JSON" in refusal(text[:-100])


def whosup(capsys, *words):
    app(list(map(str, words)), prog_name="whosup", standalone_mode=False)
    return capsys.readouterr().out


def test_a_bestiary_is_printed_but_does_not_fit_in_a_fight(tmp_path, capsys):
    (file := tmp_path / "all.json").write_text(
        json.dumps([*({"name": f"Eft {n}"} for n in range(1000)), srd()])
    )
    printed = json.loads(whosup(capsys, "roster", file, "--rules", "dnd5e", "--json"))
    assert (len(printed["combatants"]), list(printed["attacks"])) == (1001, ["Bog Wyrm"])
    assert "entry 1001: that is over the limit of 1,000 combatants in a fight" in refusal(file.read_text())


def test_what_is_printed_gives_the_same_monster(tmp_path, capsys):
    (file := tmp_path / "wyrm.json").write_text(json.dumps(srd()))
    assert whosup(capsys, "roster", file, "--rules", "dnd5e").splitlines() == LINES
    again = read(whosup(capsys, "roster", file, "--rules", "dnd5e", "--json")).sheets[0]
    assert (again.stats["does"], again.learned) == ("Bite + Claw + Claw", read(srd()).sheets[0].learned)


def test_the_json_lists_legendary_actions_and_reads_them_back(tmp_path, capsys):
    wyrm = open5e_1(legendary_actions=[LASH], legendary_desc="It can take 2 legendary actions.")
    (file := tmp_path / "two.json").write_text(json.dumps([wyrm, open5e_1(name="Eft")]))
    printed = whosup(capsys, "roster", file, "--rules", "dnd5e", "--json")
    assert json.loads(printed)["counters"] == {"Bog Wyrm": {"Legendary": 2}}
    assert [line for line in commands(printed) if line.startswith("counter")] == [
        'counter "Bog Wyrm" Legendary 2 refill=turn'
    ]


def test_copies_learn_under_the_names_that_they_get_and_one_undo_takes_all_back(tmp_path):
    (file := tmp_path / "wyrm.json").write_text(json.dumps(srd()))
    fight = Fight(seed=1)
    fight.play(f'rules dnd5e\nadd "Bog Wyrm" copies=1 hp=1\nstart\nroster "{file}" copies=2 mob=yes')
    taught = [line for line in fight.log() if "learns" in line]
    assert [sum(f"Bog Wyrm {n} learns" in line for line in taught) for n in (1, 2, 3)] == [0, 2, 2]
    fight.play("undo")
    assert list(fight.summary()["combatants"]) == ["Bog Wyrm 1"]


def test_the_lab_gives_an_imported_monster_its_multiattack(tmp_path, capsys):
    """Against AC 17 half of the attacks hit, and all three together average 16.5 + 7.5 + 7.5."""
    (tmp_path / "wyrm.json").write_text(json.dumps(srd()))
    (fight := tmp_path / "a.fight").write_text(
        "rules dnd5e\nadd Ann side=party hp=99 ac=17 bonus=-30\nroster wyrm.json"
    )
    found = json.loads(whosup(capsys, "simulate", fight, "--cap", 1, "--seed", 1, "--json"))
    assert found["combatants"]["Ann"]["lost_to_blows"] == pytest.approx(31.5 / 2, abs=0.2)


JUNK = st.sampled_from(
    [None, "", "x", "Multiattack", -1, 2.5, 10**30, True, [], [None], [[]], {}, "9d0", "\0"]
)


def spoilt(value, data):
    """The same JSON with one value, anywhere in it, replaced."""
    if not value or not isinstance(value, list | dict | tuple) or not data.draw(st.integers(0, 7)):
        return data.draw(JUNK)
    copy = dict(value) if isinstance(value, dict) else list(value)
    key = data.draw(st.sampled_from(list(copy) if isinstance(copy, dict) else range(len(copy))))
    copy[key] = spoilt(copy[key], data)
    return copy


WHOLE = [srd(), open5e_2(), bestiary.MONSTER_ROW, actor(OLD_WEAPONS), actor(bestiary.NEW_WEAPONS)]


@settings(max_examples=100)
@given(st.sampled_from(WHOLE), st.data())
def test_a_damaged_monster_gives_combatants_or_a_refusal(whole, data):
    with suppress(Refused):
        assert commands([spoilt(whole, data)])
