"""Exact distributions, against icepool."""

import operator
import random
from fractions import Fraction

import icepool
import pytest

from whosup.errors import Refused
from whosup.formula.chances import Budget, TooMuchWork, distribution
from whosup.formula.link import Vocabulary

NAMES = Vocabulary(
    numbers=frozenset({"level"}),
    formulas={"luck": "d4 - 1"},
    tables={"band": ((1, -2), (4, 0), (9, 5))},
)
JOINS = {
    "({} + {})": operator.add,
    "({} - {})": operator.sub,
    "({} * {})": operator.mul,
    "({} / max(1, {}))": lambda a, b: a // max(1, b),
    "({} / min(-1, {}))": lambda a, b: a // min(-1, b),
    "min({}, {})": min,
    "max({}, {})": max,
    "({} < {})": operator.lt,
    "({} >= {})": operator.ge,
    "({} == {})": operator.eq,
    "({} != {})": operator.ne,
    "({} and {})": lambda a, b: bool(a and b),
    "({} or {})": lambda a, b: bool(a or b),
    "(-{})": operator.neg,
    "(not {})": operator.not_,
    "band({})": lambda a: -2 if a < 4 else 0 if a < 9 else 5,
    "(if {} > 3 then {} else {})": lambda a, b, c: b if a > 3 else c,
    "({} - {} + {})": lambda a, b, c: a - b + c,
    "max({}, {}, {})": max,
    "({} and {} and {})": lambda a, b, c: bool(a and b and c),
}


def leaf(rng):
    count, sides, keep = rng.randint(1, 4), rng.randint(1, 6), rng.randint(1, 5)
    die, zero = icepool.d(sides), icepool.Die([0])
    return rng.choice(
        [
            lambda: (str(keep), zero + keep),
            lambda: ("level", zero + 2),
            lambda: ("luck", icepool.d4 - 1),
            lambda: ("25%", icepool.Die([1, 0, 0, 0])),
            lambda: (f"{count}d{sides}", count @ die),
            lambda: (f"{count}d{sides}kh{keep}", die.pool(count).highest(keep).sum()),
            lambda: (f"{count}d{sides}kl{keep}", die.pool(count).lowest(keep).sum()),
            lambda: (f"{count}d{sides}dl{keep}", die.pool(count).highest(max(0, count - keep)).sum()),
            lambda: (f"{count}d{sides}cs>={keep}", count @ die.map(lambda face: int(face >= keep))),
            lambda: (
                f"{count}d[-1,0,0,3]kl{keep}",
                icepool.Die([-1, 0, 0, 3]).pool(count).lowest(keep).sum(),
            ),
            lambda: (f"(d3 - 1)d{sides}", (icepool.d(3) - 1) @ die),
            lambda: ("(level)d(d4)", icepool.d4.map(lambda n: 2 @ icepool.d(n))),
            lambda: (f"(d4)d{sides}kh2", icepool.d4.map(lambda n: die.pool(n).highest(2).sum())),
        ]
    )()


def formula(rng, depth):
    if depth == 0:
        return leaf(rng)
    shape, join = rng.choice(list(JOINS.items()))
    texts, dice = zip(*(formula(rng, rng.randrange(depth)) for _ in range(shape.count("{}"))), strict=True)
    return shape.format(*texts), icepool.map(lambda *values: int(join(*values)), *dice, star=False)


def chances(weights):
    total = sum(weights.values())
    return {outcome: Fraction(ways, total) for outcome, ways in weights.items() if ways}


def ours(text):
    return chances(distribution(NAMES.link(text), {"level": 2}, Budget()))


@pytest.mark.parametrize("seed", range(8))
def test_random_formulas(seed):
    rng = random.Random(seed)
    for _ in range(40):
        text, die = formula(rng, rng.randrange(4))
        assert ours(text) == chances(dict(die.items())), text


def test_large_pools():
    assert ours("40d20") == chances(dict((40 @ icepool.d20).items()))
    assert ours("30d10kl4") == chances(dict(icepool.d10.pool(30).lowest(4).sum().items()))


def test_a_part_that_is_never_reached_cannot_fail():
    assert ours("if d6 > 6 then d6 / 0 else 1") == ours("d6 or d6 / 0") == {1: 1}
    with pytest.raises(Refused, match="divides by zero"):
        ours("6 / (d6 - 1)")


def test_a_long_run_of_conditions():
    assert ours(" or ".join(["luck"] * 120))[0] == Fraction(1, 4**120)


@pytest.mark.parametrize(
    "text",
    ["1000d1000", "(d1000)d(d1000)", "(d300)d300", "500d100kh250", "d1000 * 1000000 + d1000 * 1000 + d1000"],
)
def test_too_much_is_refused(text):
    with pytest.raises(TooMuchWork, match="whosup simulate"):
        ours(text)
