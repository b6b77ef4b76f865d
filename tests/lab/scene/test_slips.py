"""Formulas that can be worked out but are not what was meant: old books' ranges, and fixed comparisons."""

import re
from itertools import product

import pytest

from whosup import Fight, Refused
from whosup.engine.loading import load
from whosup.formula.ranges import BookRange
from whosup.lab.odds.warnings import warnings
from whosup.rules.reading import builtin_names, builtin_text

PAIR = "rules dnd5e;add Ann side=party hp=9 deals=1d6;add Orc hp=9"


def told(*commands):
    """The warnings in the GM's log. The players' log must have none."""
    fight = Fight(seed=1)
    fight.play("\n".join(["rules hp-bid", "add Ann side=party hp=9", *commands]))
    assert not [line for line in fight.log(players=True) if line.startswith("In ")]
    return [line for line in fight.log() if line.startswith("In ")]


@pytest.mark.parametrize(
    "pair",
    [
        "1-6:1d6",
        "2-8:2d4",
        "3-18:3d6",
        "2-7:1d6+1",
        "2-5:1d4+1",
        "3-12:3d4",
        "2-12:2d6",
        "1-3:1d3",
        "4-9:1d6+3",
        "2-20:2d10",
        "5-30:5d6",
        "0-3:1d4-1",
        "1-100:1d100",
        "4-14:2d6+2",
        "1-2:1d2",
        "3-9:2d4+1",
    ],
)
def test_a_range_gives_the_dice_that_the_books_mean(pair):
    typed, dice = pair.split(":")
    assert BookRange(*map(int, typed.split("-"))).dice == dice


def test_the_dice_for_any_range_have_its_ends():
    for low, spread in product(range(25), range(1, 50)):
        count, sides, plus = re.fullmatch(r"(\d+)d(\d+)(.*)", BookRange(low, low + spread).dice).groups()
        assert int(count) + int(plus or 0) == low
        assert int(count) * int(sides) + int(plus or 0) == low + spread


@pytest.mark.parametrize(
    "command",
    [
        "add Orc copies=3 hp=5 deals=2-8",
        "set Ann deals=2–8",
        'learn Ann Smite deals="2 - 8 + acp"',
        "add Orc hp=5 ac=2-8",
    ],
)
def test_the_tracker_warns_the_gm_once_of_a_range(command):
    [warning] = told(command)
    assert "write 2d4" in warning


@pytest.mark.parametrize(
    "command",
    ["add Orc hp=2-8", "damage Ann 2-8", "heal Ann 2–8", 'add Orc deals="2 to 8"', 'set Ann hp="2 to 8"'],
)
def test_a_refused_range_comes_with_its_dice(command):
    with pytest.raises(Refused, match="write 2d4"):
        told(command)


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [
        ("6d6>=5", "always true"),
        ("d20 + 4 >= 5", "always true"),
        ("d20 > 20", "never true"),
        ("price > 0", "price > 0 is always true"),
        ("2 * d6 == 7", "never true"),
        ("4d6kh3 > 18", "never true"),
        ("d6 + (target.hp < 0)", "never true"),
        ("if hp == hp then d6 else d8", "always true"),
        ("max(3, d6) / 2 >= 1", "always true"),
    ],
)
def test_a_comparison_that_cannot_vary_is_warned_of(formula, verdict):
    [warning] = told(f'set Ann deals="{formula}"')
    assert verdict in warning


@pytest.mark.parametrize(
    "formula",
    ["100%", "0%", "d20 >= 20", "d6 == d6", "6d6>=7", "d20 + 30 >= target.ac", "8-2", "1d6+1-2", "price > 1"],
)
def test_a_sound_formula_is_left_alone(formula):
    assert told(f'set Ann hit="{formula}"') == []


def test_the_lab_refuses_a_range_that_its_answer_would_rest_on(lab):
    for command in ("simulate", "duel"):
        assert re.search("Orc has deals=2-8.*write 2d4", lab.refusal(command, f"{PAIR} deals=2-8"))
    assert "write 2d4" in lab.refusal("simulate", PAIR, "--vary", "Orc.deals=2-8", "--fights", 1)
    assert "hit=50%" in lab.refusal("simulate", f"{PAIR} deals=1 hit=11-20")
    assert re.search(":3: ac cannot be a range.*write 3d6", lab.refusal("odds", f"{PAIR} ac=3-18"))
    assert "write 2d4" in lab.json("odds", f"{PAIR} deals=2-8")["warnings"][0]
    assert lab.json("odds", f"{PAIR} deals=2-8;set Orc deals=2d4")["warnings"] == []


def test_a_simulation_warns_of_a_fixed_comparison(lab):
    assert "6d6 >= 5 is always true" in lab.run("simulate", lab.file(f"{PAIR} deals=6d6>=5"), "--fights", 1)


def test_rules_check_finds_slips_in_a_rule_file(lab):
    rule = lab.rule(
        '[settings.edge]\ndefault = 0\n[rolls.die]\ndice = "1d6"\neach = "round"\n'
        '[rolls.pool]\ndice = "6d6>=5"\neach = "round"\n[formulas]\nlucky = "die > 6"\n'
        '[rounds]\norder = "high"\nscore = "die + pool + lucky + (edge > 0) + (1-6)"\n'
    )
    found = re.findall(r"Warning: In ([\w.]+), (.*?) is ", lab.run("rules", "check", rule))
    assert sorted(found) == [
        ("formulas.lucky", "die > 6"),
        ("rolls.pool.dice", "6d6 >= 5"),
        ("rounds.score", "1-6"),
    ]


@pytest.mark.parametrize("name", builtin_names())
def test_no_built_in_rule_has_a_slip(name):
    assert [each for each in warnings(load(builtin_text(name), name)) if each.startswith("In ")] == []
