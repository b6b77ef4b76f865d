"""Formulas: reading, working out, rolling and explaining."""

import random
import re
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whosup.errors import Refused
from whosup.formula import dice
from whosup.formula.explain import Wording, explain, notation, verdict
from whosup.formula.grammar import parse
from whosup.formula.link import Formula, Vocabulary

NAMES = Vocabulary(
    numbers=frozenset({"dice", "dex", "zero", "die"}),
    words={"side": [], "stance": ["low", "High"], "mode": ["on", "off"]},
    fixed={"base": 36, "min_wait": 1, "mode": "on"},
    formulas={"half": "dex / 2", "loop": "1 + again", "again": "loop"},
    tables={"adjust": ((3, -1), (6, 0), (16, 2))},
)
ENV = {"dice": 2, "dex": 7, "zero": 0, "die": 8, "side": "Party", "stance": "High"}
SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=300)


def rolled(text, *faces):
    """The formula with these faces, all of which it must use, and the sides of the dice it picked up."""
    left, sides = list(faces), []
    thrown = dice.throw(NAMES.link(text), ENV, lambda size: sides.append(size) or left.pop(0))
    assert not left
    return thrown, sides


def totals(text):
    return set(dice.totals(dice.pool(NAMES.link(text), ENV)))


@pytest.mark.parametrize(
    ("text", "faces", "sides", "total"),
    [
        ("2d6", [5, 3], [6, 6], 8),
        ("2D6+1", [5, 3], [6, 6], 9),
        ("d20", [17], [20], 17),
        ("d%", [42], [100], 42),
        ("4d6kh3", [1, 6, 2, 5], [6] * 4, 13),
        ("4D6K3", [1, 6, 2, 5], [6] * 4, 13),
        ("2d20kl1", [15, 4], [20, 20], 4),
        ("2d20kh", [4, 15], [20, 20], 15),
        ("2d6kh5", [1, 2], [6, 6], 3),
        ("(dice)d6", [5, 3], [6, 6], 8),
        ("(dice + 1)d(die)kl2", [8, 1, 2], [8] * 3, 3),
        ("(zero)d6", [], [], 0),
        ("(d4)d6", [2, 6, 6], [4, 6, 6], 12),
        ("d6 × 10 − d4", [3, 1], [6, 4], 29),
        ("if dex > 5 then d4 else d8", [4], [4], 4),
        ("50%", [50], [100], 1),
        ("50%", [51], [100], 0),
        ("12.5%", [125], [1000], 1),
    ],
)
def test_dice_as_players_write_them(text, faces, sides, total):
    thrown, picked_up = rolled(text, *faces)
    assert (thrown.value(ENV), picked_up) == (total, sides)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2 + 3 * 4", 14),
        ("(2 + 3) * 4", 20),
        ("10 - 3 - 2", 5),
        ("7 / 2", 3),
        ("-7 / 2", -4),
        ("-(7 / 2)", -3),
        ("7 / 2 * 2", 6),
        ("+3 - -2", 5),
        ("BASE – Dex ÷ 2", 33),
        ("min(3, dex, 9) + max(1, 2)", 5),
        ("dex >= 7 and dex ≤ 7 and dex = 7 and dex == 7 and dex != 8", 1),
        ("dex > 7 or dex < 7", 0),
        ("not zero and dex", 1),
        ("yes or no and no", 1),
        ("(dex > 5) * 3", 3),
        ("if dex > 9 then 1 else if dex > 5 then 2 else 3", 2),
        ("if zero then 1 / zero else 4", 4),
        ("zero == 0 or 1 / zero", 1),
        ("side == 'party'", 1),
        ("side == ‘foes’", 0),
        ('stance != "low"', 1),
        ("mode == 'on'", 1),
        ("half + 1", 4),
        ("+".join("1" * 500), 500),
        ("(" * 50 + "1" + ")" * 50, 1),
    ],
    ids=lambda item: str(item)[:30],
)
def test_arithmetic_and_conditions(text, value):
    assert NAMES.link(text).value(ENV) == value


def test_a_tables_end_rows_reach_outward():
    found = [NAMES.link(f"adjust({number})").value(ENV) for number in (-9, 3, 5, 6, 15, 16, 99)]
    assert found == [-1, -1, -1, 0, 0, 2, 2]


@pytest.mark.parametrize(
    ("text", "faces", "working"),
    [
        ("36 - 7 - 2d6", [5, 3], "36 − 7 − rolled 8 [5, 3] = 21"),
        ("max(min_wait, base - dex - 2d6)", [5, 3], "36 − dex 7 − rolled 8 [5, 3] = 21"),
        ("max(min_wait, 9 - dex - d6)", [5], "9 − dex 7 − rolled 5 = −3, but at least 1"),
        ("min(10, dex + d6)", [6], "dex 7 + rolled 6 = 13, but at most 10"),
        ("min(99, d6)", [6], "rolled 6"),
        ("min(dex, d6)", [6], "the lower of dex 7 and rolled 6 = 6"),
        ("10 + max(3, d6)", [1], "10 + (rolled 1, but at least 3) = 13"),
        ("d6 + adjust(3)", [4], "rolled 4 − 1 (adjust) = 3"),
        ("9 - adjust(3)", [], "9 + 1 (adjust) = 10"),
        ("4d6kh3", [1, 6, 2, 5], "rolled 13 [6, 5, 2; not 1]"),
        ("30d6", [2] * 30, "rolled 60 [30 dice]"),
        ("d6 + zero + adjust(18)", [4], "rolled 4 + adjust 2 = 6"),
        ("20 - (dex + 1)", [], "20 − (dex 7 + 1) = 12"),
        ("2 * (dex / 2)", [], "2 × (dex 7 ÷ 2) = 6"),
        ("dex", [], "dex 7"),
        ("d6 + zero", [4], "rolled 4"),
        ("half", [], "dex 7 ÷ 2 = 3"),
    ],
)
def test_a_roll_shows_its_sum(text, faces, working):
    assert explain(rolled(text, *faces)[0], ENV) == working


def test_a_named_roll_is_shown_by_its_faces():
    assert (
        explain(NAMES.link("die + dex"), ENV, Wording({"dex": "Dexterity"}, {"die": "rolled 8"}))
        == "rolled 8 + Dexterity 7 = 15"
    )


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("zero or dex > die", "zero: no; dex 7 is not above die 8"),
        ("zero or dex < die", "dex 7 is below die 8"),
        ("zero != 0 and 1 / zero > 1", "zero 0 is 0"),
        ("dex or 1 / zero", "dex: yes"),
        ("side != 'foes'", "side is Party"),
    ],
)
def test_a_condition_gives_the_parts_that_decided_it(text, why):
    assert verdict(NAMES.link(text), ENV) == why


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "is empty"),
        ("1 +", "lacks something at its end"),
        ("max(1, 2", "lacks a closing bracket"),
        ("if dex then 1", "if ... then ... else"),
        ("1 + if dex then 1 else 0", "put brackets round"),
        ("dex * 1.5", "numbers are whole"),
        ("2 x dex", "multiply with *"),
        ("dice d6", "goes in brackets"),
        ("1 < dex < 9", "join two comparisons"),
        ("2d6?", 'from "?" on'),
        ("__import__('os')", "cannot be read"),
        ("dexx", 'did you mean "dex"'),
        ("ajust(3)", 'did you mean "adjust"'),
        ("adjust", "is a table"),
        ("adjust(1, 2)", "looks up one number"),
        ("side + 1", "side == 'party'"),
        ("side > 'a'", "by == or !="),
        ("dex == 'high'", "dex is a number"),
        ("stance == 'hihg'", 'did you mean "High"'),
        ("loop", "loop uses again uses loop"),
        ("1 / zero", "divides by zero"),
        ("d0", "at least 1 side"),
        ("(zero - 1)d6", "-1 dice"),
        ("2d6kh0", "at least 1 die"),
        ("101%", "at most 100%"),
        ("1001d6", "limit of 1,000 dice"),
        ("600d6 + 600d6", "limit of 1,000 dice"),
        ("(dice * 501)d6", "limit of 1,000 dice"),
        ("9" * 900 + "d6", "limit of 1,000,000,000"),
        ("d1001", "limit of 1,000 sides"),
        ("d(die * 200)", "limit of 1,000 sides"),
        ("1" + " " * 1000, "limit of 1,000 characters"),
        ("(" * 51 + "1" + ")" * 51, "limit of 50 levels"),
        ("(" * 499 + "1" + ")" * 499, "limit of 50 levels"),
        ("-" * 990 + "dex", "limit of 50 levels"),
        ("not " * 240 + "dex", "limit of 50 levels"),
        ("*".join(["999999999"] * 99), "too large"),
    ],
    ids=lambda item: item[:30],
)
def test_a_bad_formula_is_refused_with_its_cause(text, cause):
    with pytest.raises(Refused, match=re.escape(cause)):
        dice.throw(NAMES.link(text), ENV, lambda sides: 1).value(ENV)


def test_the_limits_themselves_are_allowed():
    assert dice.throw(parse("1000d1000".ljust(1000)), {}, lambda sides: sides).value({}) == 1_000_000
    assert dice.totals(parse("1000d1000")) == range(1000, 1_000_001)


@pytest.mark.parametrize("step", ["f{0} + f{0}", "-f{0}"])
def test_named_formulas_cannot_get_round_the_limits(step):
    formulas = {f"f{n + 1}": step.format(n) for n in range(99)} | {"f0": "1"}
    with pytest.raises(Refused, match="limit of 2,000 parts or 100 levels"):
        Vocabulary(formulas=formulas).link("f99")


def test_an_error_in_play_names_the_formula():
    with pytest.raises(Refused, match=r"rounds\.score cannot be worked out: it divides by zero"):
        Formula("rounds.score", NAMES.link("1 / zero"))(ENV)


@pytest.mark.parametrize(
    "text", ["2d4", "3d4kh2", "d4 - d3 + dex", "d4 * 10 + d3", "max(d4, d3)", "-d4 / 2", "(d2)d3"]
)
def test_totals_agree_with_trying_every_face(text):
    def total(faces):
        left = iter(faces)
        return dice.throw(NAMES.link(text), ENV, lambda sides: min(sides, next(left))).value(ENV)

    assert totals(text) == set(map(total, product(range(1, 5), repeat=3)))


@pytest.mark.parametrize(
    "text",
    ["d1000 * d1000", "+".join(["(d99*d99>0)"] * 80), "(d100)d1000", "600d6 + 600d6", "(999d999)d6"],
    ids=len,
)
def test_totals_refuse_more_work_than_their_limit(text):
    with pytest.raises(Refused, match="limit"):
        totals(text)


def test_a_pool_is_written_as_players_would():
    picked = dice.pool(NAMES.link("if dex > 5 then (dice)d20kl1 + half else d4"), ENV)
    assert notation(picked) == "2d20kl1 + 3"


def formulas(leaves, shapes):
    def grow(parts):
        return st.builds(str.format, st.sampled_from(shapes), parts, parts, parts)

    return st.recursive(st.sampled_from(leaves), grow, max_leaves=14)


SUMS = ["{} + {}", "{} - {}", "{} * {}", "{} / {}", "({})", "-{}", "max({}, {})", "min({}, {}, {})"]
LOGIC = ["({} > {})", "({} or {})", "({} and {})", "(not {})", "(if {} then {} else {})"]
ANY = formulas(
    ["0", "3", "999999999", "dex", "zero", "half", "base", "d6", "3d4kl2", "(side == 'party')", "(5%)"],
    [*SUMS, *LOGIC, "adjust({})", "({})d6", "2d({})kh1"],
)
SOUP = st.lists(st.sampled_from([*"()+-*/<=!,.%'\" dk019²٣İ", "if", "then", "else", "dex", "max", "kh"])).map(
    "".join
)


@settings(SEEDED, max_examples=600)
@given(ANY | SOUP | st.text(), st.integers())
def test_any_text_gives_a_value_or_a_refusal(text, seed):
    generator = random.Random(seed)
    try:
        node = NAMES.link(text)
        thrown = dice.throw(dice.pool(node, ENV), {}, lambda sides: generator.randint(1, sides))
        value, shows = thrown.value({}), dice.totals(dice.pool(node, ENV))
    except Refused as error:
        assert error.cause
    else:
        assert type(value) is int
        assert value in shows


@SEEDED
@given(ANY)
def test_whatever_has_a_value_can_be_explained_and_written_out(text):
    try:
        node = NAMES.link(text)
        thrown = dice.throw(node, ENV, lambda sides: sides)
        value = thrown.value(ENV)
    except Refused:
        return
    assert explain(thrown, ENV)
    assert verdict(thrown, ENV)
    assert dice.throw(NAMES.link(notation(node)), ENV, lambda sides: sides).value(ENV) == value


@SEEDED
@given(formulas(["0", "2", "7", "d6"], SUMS[:6]))
def test_the_sum_that_is_shown_adds_up(text):
    try:
        thrown = dice.throw(parse(text), {}, lambda sides: 5)
        value = thrown.value({})
    except Refused:
        return
    sides = explain(thrown, {}).replace("rolled ", "").split(" = ")
    assert {parse(side).value({}) for side in sides} == {value}
