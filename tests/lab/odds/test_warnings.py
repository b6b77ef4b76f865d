"""What `whosup rules check` finds odd."""

import pytest

from whosup.rules.reading import builtin_names, builtin_text

ROLL = '[rolls.r]\ndice = "{}"\neach = "{}"\n'
QUICK = "[stats.quick]\ndefault = 1\nusual = [0, 5]\n"
BONUS = '[rounds]\nscore = "r + quick"\nextra_turns = "bonus"\nhas_turn = "taken < 1 + (score >= {})"'


def warnings(lab, rule):
    return [line.removeprefix("Warning: ") for line in lab.run("rules", "check", rule).splitlines()[1:]]


@pytest.mark.parametrize("name", builtin_names())
def test_every_built_in_rule_is_checked_in_full(lab, name):
    assert not [line for line in warnings(lab, name) if "budget" in line or "With usual stats" in line]


def test_the_floor_of_a_low_base(lab):
    (lab.folder / "low.toml").write_text(builtin_text("sr-roundless").replace("default = 36", "default = 25"))
    # 25 - 15 - 4d6 is 1 or less unless the dice show under 9.
    assert warnings(lab, lab.folder / "low.toml") == [
        "For someone with Reaction 15, Initiative dice 4, free is on the floor in 94.6% of rolls: "
        "its wait is already the shortest that the rule allows."
    ]


@pytest.mark.parametrize(("base", "count"), [(26, 0), (24, 0), (23, 1)])
def test_the_floor_is_told_above_one_roll_in_ten(lab, base, count):
    wait = f'[count]\nround = 10\nwait = "max(0, {base} - quick - r)"'
    assert len(warnings(lab, lab.rule(QUICK + ROLL.format("d20", "action") + wait))) == count


@pytest.mark.parametrize(
    ("needed", "said"),
    [
        (1, ["For someone with any usual stats, a bonus turn is certain."]),
        (6, ["For someone with Quick 5, a bonus turn is certain."]),
        (7, ["For someone with Quick 0, a bonus turn is out of reach."]),
        (12, ["For someone with any usual stats, a bonus turn is out of reach."]),
    ],
)
def test_a_bonus_that_is_certain_or_out_of_reach(lab, needed, said):
    assert warnings(lab, lab.rule(QUICK + ROLL.format("d6", "round") + BONUS.format(needed))) == said


def test_a_sound_rule_has_no_warning(lab):
    assert warnings(lab, lab.rule(QUICK + ROLL.format("d20", "round") + BONUS.format(15))) == []


@pytest.mark.parametrize(("score", "cause"), [("1", "no formula uses it"), ("quick / 6", "200 trials")])
def test_a_stat_that_changes_nothing(lab, score, cause):
    [said] = warnings(lab, lab.rule(f'{QUICK}[rounds]\nscore = "{score}"'))
    assert said.startswith("The stat quick")
    assert cause in said


def test_a_formula_that_fails_for_usual_stats(lab):
    [said] = warnings(lab, lab.rule(f'{QUICK}[count]\nround = 10\nwait = "60 / quick"'))
    assert "divides by zero" in said


def test_the_far_corner_of_many_stats_is_tried(lab):
    names = [f"s{n}" for n in range(12)]
    stats = "".join(f"[stats.{name}]\ndefault = false\n" for name in names)
    rule = lab.rule(f'{stats}[count]\nround = 10\nwait = "max(1, 13 - {" - ".join(names)})"')
    assert "on the floor in 100%" in warnings(lab, rule)[0]


def test_dice_past_the_budget_are_said_to_be_unchecked(lab):
    rule = lab.rule(ROLL.format("1000d1000", "action") + '[count]\nround = 10\nwait = "r"')
    assert "not checked" in warnings(lab, rule)[0]
