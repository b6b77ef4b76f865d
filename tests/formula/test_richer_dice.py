"""Dice that count hits, explode, reroll, drop or have faces of their own."""

import random
from collections import Counter
from fractions import Fraction

import icepool
import pytest
from icepool import Die, d4, d6, d10

from whosup.errors import Refused
from whosup.formula.chances import Budget, TooMuchWork, distribution
from whosup.formula.dice import throw, totals
from whosup.formula.explain import explain, notation
from whosup.formula.link import Vocabulary
from whosup.formula.slips import bounds


def hits(die, goal):
    return die.map(lambda face: int(face >= goal))


def exploding_hits(depth):
    return Die([0, 0, 0, 0, 1, 1 + exploding_hits(depth - 1) if depth else 1])


SAME_AS = {
    "8d6cs>=5": 8 @ hits(d6, 5),
    "3d6cs<3": 3 @ (1 - hits(d6, 3)),
    "4d6cs=6": 4 @ hits(d6, 6),
    "3d6>=10": hits(3 @ d6, 10),
    "d6!=1": hits(d6, 2),
    "d6!": d6.explode(depth=9),
    "d1!": Die([10]),
    "2d4! + 1": 2 @ d4.explode(depth=9) + 1,
    "d6!>=8": hits(d6.explode(depth=9), 8),
    "3d10!kh2": d10.explode(depth=9).pool(3).highest(2).sum(),
    "3d6!cs>=5": 3 @ exploding_hits(9),
    "d6r1": d6.reroll([1], depth=1),
    "2d6ro<3": 2 @ d6.reroll([1, 2], depth=1),
    "2d6rr<=2": 2 @ Die([3, 4, 5, 6]),
    "d4r1!": d4.reroll([1], depth=1).explode(depth=9),
    "4d6dl1": d6.pool(4).highest(3).sum(),
    "4d6dh1": d6.pool(4).lowest(3).sum(),
    "4d6r1dl1": d6.reroll([1], depth=1).pool(4).highest(3).sum(),
    "2d6dl3": Die([0]),
    "4d[-1,0,1]": 4 @ Die([-1, 0, 1]),
    "2d[0, 0, 10] - d[1,100]": 2 @ Die([0, 0, 10]) - Die([1, 100]),
    "(d3)d[2,7]": icepool.d(3) @ Die([2, 7]),
}


def link(text, **names):
    return Vocabulary(**names).link(text)


def chances(weights):
    return {value: Fraction(ways, sum(weights.values())) for value, ways in weights.items() if ways}


@pytest.mark.parametrize("text", SAME_AS)
def test_the_exact_odds_the_totals_and_the_notation_agree_with_icepool(text):
    node, expected = link(text), chances(dict(SAME_AS[text].items()))
    assert chances(distribution(node, {}, Budget())) == expected
    assert set(totals(node)) == expected.keys()
    low, high = bounds(node, {})
    assert low <= min(expected) <= max(expected) <= high
    assert link(notation(node)) == node


@pytest.mark.parametrize("text", SAME_AS)
def test_rolled_dice_fall_as_icepool_says(text):
    rng, node, expected = random.Random(text), link(text), chances(dict(SAME_AS[text].items()))
    rolled = Counter(throw(node, {}, lambda sides: rng.randint(1, sides)).value({}) for _ in range(2000))
    assert rolled.keys() <= expected.keys()
    # Four standard deviations, at the worst.
    assert all(abs(rolled[value] / 2000 - chance) < 0.045 for value, chance in expected.items())


def test_six_dice_average_two_hits():
    odds = chances(distribution(link("6d6cs>=5"), {}, Budget()))
    assert (sum(value * chance for value, chance in odds.items()), odds[0]) == (2, Fraction(64, 729))


@pytest.mark.parametrize(
    ("text", "faces", "working"),
    [
        ("3d6cs>=5", [5, 2, 6], "rolled 2 [5, 2, 6: 2 hits]"),
        ("2d6!", [6, 6, 1, 3], "rolled 16 [6+6+1, 3]"),
        ("d6!", [6] * 10, "rolled 60 [6+6+6+6+6+6+6+6+6+6]"),
        ("2d6r1", [1, 1, 4], "rolled 5 [1→1, 4]"),
        ("3d6dl1", [2, 5, 3], "rolled 8 [5, 3; not 2]"),
    ],
)
def test_a_roll_shows_its_dice(text, faces, working):
    assert explain(throw(link(text), {}, lambda sides: faces.pop(0)), {}) == working


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("d6rr<7", "without end"),
        ("4d6kh3dl1", "twice"),
        ("d[]", "should list whole numbers"),
        ("d[1.5]", "should list whole numbers"),
        ("d[boost]", 'no die "boost"'),
        ("1000d1000!", "20,000 ways"),
    ],
)
def test_dice_that_cannot_be_rolled_are_refused(text, cause):
    with pytest.raises(Refused, match=cause):
        totals(link(text))


def test_odds_that_would_take_too_long_are_refused():
    for text in ("1000d1000!", "500d100!kh200"):
        with pytest.raises(TooMuchWork):
            distribution(link(text), {}, Budget())


def test_a_name_that_looks_like_the_new_dice_is_still_a_name():
    node = link(
        "d6r1 + (D6cs>=5) + d6dl1(1)", numbers=frozenset({"d6r1", "d6cs"}), tables={"d6dl1": ((0, 7),)}
    )
    assert node.value({"d6r1": 40, "d6cs": 5}) == 48
