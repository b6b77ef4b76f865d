"""Against the rule as its text gives it, worked out here with no formula or engine."""

from fractions import Fraction
from itertools import product

import pytest

from whosup import Refused
from whosup.engine.loading import load
from whosup.lab.reports.fairness_report import fairness_report
from whosup.lab.scene.lineup import line_up
from whosup.lab.scene.reading import read_scene
from whosup.rules.reading import builtin_text

PARTY = "rules hp-bid\nadd Dwarf side=party fighter=yes acp=4 hp=2d8\nadd Elf side=party guile=yes hp=9"


def cures(text, *cures, vary="Dwarf.hp=1d8,2d8", before="Elf"):
    lineup = line_up(read_scene(text, "party", lambda name: load(builtin_text(name), name)))
    return fairness_report(lineup, "dwarf", before, vary, cures, 10).json["cures"]


def by_hand(dice, price=1, most=99):
    hps = [sum(faces) for faces in product(range(1, 9), repeat=dice)]
    cases = [(hp, d12 - 3) for hp in hps for d12 in range(1, 13)]
    # The elf's higher modifier wins a tie.
    ahead = sum(score + min(most, (hp - 1) // price) > d12 + 3 for hp, score in cases for d12 in range(1, 13))
    rounds = sum(min(10, (hp - 1) // (price * (10 - score))) for hp, score in cases if 10 - score <= most)
    bonus = Fraction(rounds, len(cases))
    return {
        "before": Fraction(ahead, 12 * len(cases)),
        "share": (10 + bonus) / (25 + bonus),
        "bonus_rounds": bonus,
    }


def test_each_cure():
    found = cures(PARTY, "price=2", "max_bid=3", "up to 1d8")
    assert found["as written"] == {"1d8": by_hand(1), "2d8": by_hand(2)}
    assert found["price=2"]["2d8"] == by_hand(2, price=2)
    assert found["max_bid=3"]["2d8"] == by_hand(2, most=3)
    assert found["up to 1d8"]["2d8"] == by_hand(1)


def test_a_bid_that_lasts_the_fight():
    found = cures("rules luck-bid\nadd Dwarf side=party hp=d4\nadd Orc pace=2", vary=None, before="Orc")
    assert found["as written"]["Dwarf"] == {"before": Fraction(1, 2), "share": 1, "bonus_rounds": 0}


@pytest.mark.parametrize(
    ("text", "cure", "cause"),
    [
        (PARTY, "up to 3d8", "not among the values"),
        (PARTY, "price=1..3", "one value"),
        (PARTY, "prise=2", 'did you mean "price"'),
        ("rules dnd5e\nadd Dwarf hp=3\nadd Elf", "ties=added", "no bids"),
    ],
)
def test_refusals(text, cure, cause):
    with pytest.raises(Refused, match=cause):
        cures(text, cure)


def test_a_typographic_minus_can_be_charted():
    found = cures(PARTY, vary="Dwarf.acp=−0,1")["as written"]
    assert found["−0"] == cures(PARTY, vary="Dwarf.acp=0")["as written"]["0"]
