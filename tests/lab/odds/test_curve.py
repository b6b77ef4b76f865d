"""What a stat is worth, and when wounds count."""

from fractions import Fraction

import pytest

BURDEN = """
[stats.slots]
default = 0
[rolls.die]
dice = "d20"
each = "round"
[rounds]
score = "die - slots"
"""
# Under sr2 a score of 11 or more earns a second turn, and 1, 3 and 6 boxes of damage take off 1, 2 and 3.
STREET = "rules sr2;add Hua reaction=8;add Guard reaction=4"


def along(lab, key, who, fight, *words):
    found = lab.json("odds", fight, "--vary", *words)["curve"]
    return {point["value"]: point["combatants"][who][key] for point in found}


def said(lab, fight, *words):
    return " ".join(lab.run("odds", lab.file(fight), *words).split())


def test_each_slot_costs_a_chance_to_go_first(lab):
    lab.rule(BURDEN)
    fight = "rules own.toml ties=added;add Knight;add Orc"
    # The Knight wins ties, so with s slots he is first in 1 + 2 + ... + (20 - s) of the 400 rolls.
    expected = {slots: str(Fraction((20 - slots) * (21 - slots), 800)) for slots in range(15)}
    assert along(lab, "first", "Knight", fight, "Knight.slots=0..14") == expected
    assert (
        "each extra point of slots takes about 3% off Knight's chance to go first, "
        "which goes from 52% at slots=0 to 5% at slots=14. How often they act does not change."
    ) in said(lab, fight, "--vary", "Knight.slots=0..14")


def test_a_setting_and_a_span(lab):
    within = along(lab, "within", "Hua", STREET, "step=10,20", "--within", 1)
    assert within == {10: {"1": "1/3", "2": "2/3"}, 20: {"1": "1"}}


def test_a_sweep_over_hp_shows_the_death_spiral(lab):
    by_penalty = {0: "5/3", 1: "3/2", 2: "4/3", 3: "7/6"}
    expected = {hp: by_penalty[(hp < 10) + (hp < 8) + (hp < 5)] for hp in range(1, 13)}
    assert along(lab, "rate", "Hua", STREET, "Hua.hp=0..12") == expected
    assert along(lab, "rate", "Hua", STREET, "Hua.stun=0,3,10") == {0: "5/3", 3: "4/3"}
    text = said(lab, STREET, "--vary", "Hua.hp=0..10")
    assert "each HP lost costs Hua about 4% of their turns: from 1.67 turns a round at 10 HP to 1.17" in text
    assert "death spiral" in text
    assert "With Hua.hp at 0, someone is down" in text


def test_wounds_count_only_when_asked_and_are_not_ignored_in_silence(lab):
    hurt = STREET + ";add Twin reaction=8;damage Hua 3"
    assert lab.each("rate", hurt) == {"Hua": "5/3", "Guard": "1", "Twin": "5/3"}
    assert lab.each("rate", hurt, "--wounded") == {"Hua": "4/3", "Guard": "1", "Twin": "5/3"}
    assert "Wounds take Hua from 1.67 turns a round to 1.33" in lab.run("odds", lab.file(hurt), "--wounded")
    assert along(lab, "rate", "Hua", hurt, "Hua.reaction=8,9", "--wounded") == {8: "4/3", 9: "3/2"}
    compared = lab.json("compare", hurt, "--rules", "sr2 wounds=no", "--wounded")["rules"]
    assert [found["combatants"]["Hua"]["rate"] for found in compared.values()] == ["4/3", "5/3"]
    assert "The wounds of Hua are ignored" in lab.json("odds", hurt)["notes"][0]


@pytest.mark.parametrize("rule", ["sr2 wounds=no", "sr5", "dnd5e"])
def test_a_wound_that_changes_nothing_is_not_mentioned(lab, rule):
    stats = {"sr2": "reaction=4", "sr5": "reaction=4 intuition=3"}.get(rule.split()[0], "")
    assert "wounds of" not in said(lab, f"rules {rule};add Hua hp=10 {stats};damage Hua 2")


def test_a_wound_is_taken_off_every_roll_of_the_hit_dice(lab):
    lab.rule('[rounds]\nscore = "hp"\nhas_turn = "taken < hp"')
    assert lab.each("rate", "rules own.toml;add A hp=d4+4;damage A 2", "--wounded") == {"A": "9/2"}


@pytest.mark.parametrize(
    ("fight", "vary", "reason"),
    [
        (STREET, "Hua.ac=1..3", "the rule never reads it"),
        ("rules exalted3;add A hp=9;add B", "A.hp=1..9", "none of the formulas behind these odds reads it"),
        ("rules hp-bid;add A hp=9;add B hp=9", "price=1..3", 'It does change "Cost of a bonus turn"'),
        ("rules sr2;add A reaction=1", "step=20..22", "The rule's order does use it"),
    ],
)
def test_a_flat_curve_says_why(lab, fight, vary, reason):
    assert reason in said(lab, fight, "--vary", vary)


@pytest.mark.parametrize(
    ("vary", "cause"),
    [
        ("Hua.reaction=3", "two values or more"),
        ("Hua.hp=0,1", "too few values"),
        ("Hua.raection=1..3", 'did you mean "reaction"'),
    ],
)
def test_slips(lab, vary, cause):
    assert cause in lab.refusal("odds", STREET, "--vary", vary)
