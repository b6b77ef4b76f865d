"""Dice as people write them, in every place that reads dice."""

import pytest
from playing import play, play_own, refusal

from whosup import Refused
from whosup.formula.grammar import parse
from whosup.formula.link import Vocabulary


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2W6", "2d6"),
        ("W20+5", "d20 + 5"),
        ("4w6kh3", "4d6kh3"),
        ("2 d 6", "2d6"),
        ("d6x10", "d6 * 10"),
        ("2W6 X 10", "2d6 * 10"),
        ("(1d4+1)x10", "(1d4 + 1) * 10"),
        ("1d8 + 3 slashing", "1d8 + 3"),
        ("1d8+3 Slashing damage", "1d8 + 3"),
        ("2d6[fire] + 1d4 (cold)", "2d6 + 1d4"),
        ("7 (2d6)", "2d6"),
        ("7 (1d8 + 3) piercing damage plus 3 (1d6) fire damage", "(1d8 + 3) + 1d6"),
    ],
)
def test_it_is_read_as_what_was_meant(written, meant):
    assert parse(written) == parse(meant)


@pytest.mark.parametrize(
    "text", ["d20 advantage", "2d6 str", "4d6 drop lowest", "2 (1d6)", "3(d6)", "1d4 rounds"]
)
def test_a_word_or_number_that_could_change_the_roll_is_not_skipped(text):
    with pytest.raises(Refused, match="cannot be read"):
        parse(text)


def test_a_rules_own_names_and_words_are_not_dice():
    names = Vocabulary(numbers=frozenset({"w6", "d6x2", "fire", "a1x2"}), words={"kind": ["2w6"]})
    env = {"w6": 1, "d6x2": 10, "fire": 100, "a1x2": 1000, "kind": "2W6"}
    assert names.link("w6 + d6x2 + 2 * fire + a1x2 + (kind == '2w6')").value(env) == 1212


@pytest.mark.parametrize("dice", ["4dF", "dF", "3d6!!", "2d6!p", "4d6b3", "d20adv", "1d6e+2"])
@pytest.mark.parametrize("command", ["dice {}", "damage Orc {}", "set Orc hp={}", "set Orc deals={}"])
def test_a_notation_that_is_lacking_is_refused_as_such(command, dice):
    cause = refusal(play("rules dnd5e; add Orc hp=9"), command.format(dice))
    assert "a dice notation that whosup does not know" in cause


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("damage Orc 2 2W6", "damage Orc 2 2d6"),
        ("damage Orc 2 d6 x 10", "damage Orc 2 d6*10"),
        ("damage Orc 2 1d8 + 3 slashing", "damage Orc 2 1d8+3"),
        ("damage Orc 1, 2 7 (2d6) fire damage", "damage Orc 1, 2 2d6"),
        ("damage Orc 2 5 fire", "damage Orc 2 5"),
        ('set Orc 2 hp="7 (2d6)"', "set Orc 2 hp=7"),
        ('set Orc 2 hp="2d6 + 3 (9 hp)"', "set Orc 2 hp=9"),
        ("set Orc 2 hp=d6x10", "set Orc 2 hp=d6*10"),
        ("effect Orc 2 Dazed for 1W4 rounds", "effect Orc 2 Dazed for 1d4 rounds"),
    ],
)
def test_a_command_does_what_its_plain_form_does(written, meant):
    one, other = (play(f"rules dnd5e; add Orc hp=99 copies=2; {line}") for line in (written, meant))
    assert one.log() == other.log()


def test_a_kind_of_damage_that_has_its_own_track_is_not_taken_from_hp():
    rule = 'format = 1\ntitle = "T"\n[stats.poison]\ndefault = 0\ntrack = true\n[rounds]\nscore = "1"'
    assert "track=poison" in refusal(play_own(rule, "add Ann hp=9"), "damage Ann 3 poison")


def test_a_rule_file_rolls_them_too():
    rule = 'format = 1\ntitle = "T"\n[rolls.luck]\ndice = "1W6x10"\neach = "fight"\n[rounds]\nscore = "luck"'
    assert play_own(rule, "add Ann roll=40; start; act").summary()["turns"][0]["score"] == 40


def test_a_roster_reads_them_too(tmp_path):
    (path := tmp_path / "foes.csv").write_text(
        "Name,HP,Deals\nA,7 (2W6),1d8 + 3 slashing\nB,3W1,2W6\nC,d1x10,7 (2d6)\n"
    )
    foes = play(f'rules dnd5e; roster "{path.as_posix()}"; attack A; attack B; attack C').summary()[
        "combatants"
    ]
    assert [foe["hp"] for foe in foes.values()] == [7, 3, 10]


def test_a_rosters_max_hp_keeps_the_printed_number(tmp_path):
    (path := tmp_path / "foes.csv").write_text("Name,Max HP\nA,7 (2d6)\n")
    assert play(f'rules dnd5e; roster "{path.as_posix()}"').summary()["combatants"]["A"]["hp"] == 7
