"""What every lab command takes: files, saved fights, other rules, settings and actions."""

import json
import subprocess
import sys

import pytest

from whosup import Fight

HUA = "rules sr-roundless base=30;add Hua reaction=7 dice=2 side=party"


def test_from_standard_input_in_a_new_process():
    fight = f"{HUA};roll Hua 8 10 12;start;act simple;no such command".replace(";", "\n")
    command = [sys.executable, "-m", "whosup", "odds", "-", "--json"]
    run = subprocess.run(command, input=fight, capture_output=True, text=True, timeout=60)
    assert json.loads(run.stdout)["combatants"]["Hua"]["rate"] == "10/7"


def test_a_saved_fight_is_read_as_far_as_its_start(lab):
    with Fight("Alley") as fight:
        fight.play(
            f"{HUA};add Slip reaction=1;undo;start;act;setting base=50;add Late reaction=3".replace(";", "\n")
        )
    assert json.loads(lab.run("odds", "--fight", "alley", "--json")) == lab.json("odds", HUA)
    assert "either a fight file or --fight" in lab.refusal("odds", HUA, "--fight", "Alley")


def test_set_wins_over_the_file(lab):
    assert lab.each("rate", HUA, "--set", "BASE=36") == {"Hua": "10/9"}


def test_does_wins_over_action(lab):
    fight = f"{HUA};add Ninja reaction=7 dice=2 does=free,simple,simple"
    assert lab.each("rate", fight, "--action", "complex") == {"Hua": "15/13", "Ninja": "45/29"}


def test_a_named_action_is_its_owners_alone(lab):
    fight = "rules hackmaster;add Mage;add Orc;learn Mage Sleep cast time=4"
    assert lab.each("rate", fight, "--action", "sleep") == {"Mage": "5/2", "Orc": "1"}


def test_another_rule_ignores_and_lists_what_it_does_not_know(lab):
    fight = f"{HUA} does=free;add Orc reaction=3;roll Hua 8 10 12;start surprised=Orc"
    words = "--rules", "dnd5e", "--set", "min_wait=2", "--action", "complex"
    found = lab.json("odds", fight, *words)
    assert set(found["ignored"]) == {
        "base",
        "reaction",
        "dice",
        "roll Hua 8 10 12",
        "min_wait",
        "free",
        "complex",
    }
    assert found["combatants"]["Hua"]["first"] == "1"
    assert "dnd5e has no use for: base, reaction" in lab.run("odds", lab.file(fight), *words)


def test_a_stat_that_another_rule_needs_is_filled_in_and_said(lab):
    found = lab.json("odds", "rules dnd5e;add A", "--rules", "sr2")
    assert "sr2 needs reaction; whoever has none is given 8." in found["notes"]


def test_a_file_without_a_rules_line(lab):
    assert lab.each("rate", "add A reaction=7 dice=2", "--rules", "sr2") == {"A": "23/12"}
    assert "give --rules" in lab.refusal("odds", "add A reaction=7")


@pytest.mark.parametrize("words", [(), ("--rules", "sr-roundless")], ids=["unnamed", "named"])
@pytest.mark.parametrize(
    ("fight", "line", "cause"),
    [
        ("rules sr-roundless step=7;add A reaction=3", 1, 'no setting "step"'),
        (f"{HUA};add A reaction=3 dise=2", 3, 'did you mean "dice"'),
        (f"{HUA};# A comment;add A reaction=3 does=simple,dance;start", 4, 'no action "dance"'),
        (f"{HUA};roll Hua 13", 3, "cannot show 13"),
        (f"{HUA};start surprised=Nobody", 3, "Nobody"),
        (f"{HUA};dance", 3, "no command"),
    ],
)
def test_the_files_own_rule_refuses_a_slip_at_its_line(lab, fight, line, cause, words):
    said = lab.refusal("odds", fight, *words)
    assert said.startswith(f"{lab.folder / 'party.fight'}:{line}: ")
    assert cause in said


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--set", "bas=3"), 'did you mean "base"'),
        (("--set", "base"), "setting=value"),
        (("--set", "base=high"), "whole number"),
        (("--action", "dance"), 'no action "dance"'),
        (("--action", ",".join(["free"] * 21)), "at most 20"),
        (("--rules", "sr2 base=3"), 'no setting "base"'),
        (("--rules", "sr9"), "sr9"),
        (("--out", "odds.pdf"), ".png, .svg, .html, .csv"),
    ],
)
def test_a_slip_on_the_command_line(lab, words, cause):
    assert cause in lab.refusal("odds", HUA, *words)


def test_what_is_left_out_is_said(lab):
    fight = (
        f"{HUA};roll Hua 8;add Dead reaction=1 hp=0;add Orc reaction=3 copies=3 mob=yes;set Orc 2 reaction=9"
    )
    notes = " ".join(lab.json("odds", fight)["notes"])
    assert all(words in notes for words in ("down: Dead", "queued rolls", "members of Orc differ"))
    assert "nobody standing" in lab.refusal("odds", "rules sr2;start")


def test_compare_gives_each_rules_odds(lab):
    rules = ["sr-roundless", "sr2", "sr2 step=7"]
    found = lab.json("compare", HUA, *(f"--rules={rule}" for rule in rules), "--within", 20)["rules"]
    assert found == {rule: lab.json("odds", HUA, "--rules", rule, "--within", 20) for rule in rules}
    assert [odds["combatants"]["Hua"]["rate"] for odds in found.values()] == ["10/7", "23/12", "29/12"]


def test_one_rule_is_compared_with_the_files_own_and_each_takes_the_settings_it_knows(lab):
    found = lab.json("compare", HUA, "--rules", "sr2", "--set", "step=7", "--set", "base=36")["rules"]
    rates = {rule: odds["combatants"]["Hua"]["rate"] for rule, odds in found.items()}
    assert rates == {"sr-roundless": "10/9", "sr2": "29/12"}
    assert 'no setting "stride"' in lab.refusal("compare", HUA, "--rules", "sr2", "--set", "stride=7")


def test_one_characters_spell_is_spelt_as_loosely_as_any_action(lab):
    fight = 'rules dnd5e; add A; add B; learn A "Fire ball"'
    assert lab.json("odds", fight, "--action", "fireball") == lab.json("odds", fight, "--action", "Fire ball")
