"""The bag, against known values and against drawing a small bag in every order."""

from collections import Counter
from fractions import Fraction
from itertools import permutations, product

import pytest

TROIKA = "rules troika;add Odo side=party;add Wren side=party tokens=5;add Ogre tokens=3;add Imp tokens=1"


@pytest.mark.parametrize("others", ["", ";add Orc tokens=8 copies=3"])
def test_own_tokens_give_each_number_of_turns_alike(lab, others):
    found = lab.each("within", TROIKA + others, "--within", 1)
    assert found["Odo"] == {str(turns): "1/3" for turns in range(3)}
    assert found["Wren"] == {str(turns): "1/6" for turns in range(6)}


def test_a_pool_is_one_share_of_the_bag(lab):
    found = lab.json("odds", TROIKA, "--within", 1)
    assert found["sides"]["foes"] == {"rate": "2", "first": "4/11", "within": dict.fromkeys("01234", "1/5")}
    assert any("pool their tokens (foes)" in note for note in found["notes"])
    assert "sides" not in lab.json("odds", "rules troika;add Odo side=party;add Ogre")


def own_bag(lab, ends, more=""):
    lab.rule(f'[stats.tokens]\ndefault = 1\n[bag]\ntokens = "tokens"\nend_tokens = {ends}\n{more}')
    return "rules own.toml;add A tokens=3;add B;add C tokens=2"


def chances(counts):
    counts = Counter(counts)
    return {str(key): str(Fraction(ways, counts.total())) for key, ways in counts.items()}


@pytest.mark.parametrize("ends", [0, 1, 2])
def test_two_rounds_against_every_order_of_a_small_bag(lab, ends):
    rounds = ["".join(order).partition(".")[0] for order in set(permutations("AAABCC" + "." * ends))]
    for name, within in lab.each("within", own_bag(lab, ends), "--within", 2).items():
        turns = [drawn.count(name) for drawn in rounds]
        assert within == chances(map(sum, product(turns, repeat=2)))


def test_places_against_every_order_of_a_small_bag(lab):
    orders = [list(dict.fromkeys(order)) for order in set(permutations("AAABCC"))]
    found = lab.json("odds", own_bag(lab, 0))["combatants"]
    for name, own in found.items():
        places = chances(order.index(name) for order in orders)
        assert (own["first"], own["places"]) == (places["0"], [places[place] for place in "012"])
    assert found["A"]["beats"]["C"] == {"win": "3/5", "tie": "0", "loss": "2/5"}


def test_a_limit_on_turns_and_a_surprise_round(lab):
    fight = own_bag(lab, 1, '[rounds]\nhas_turn = "taken < 2"')
    assert lab.each("within", fight, "--within", 1)["A"] == {"0": "1/4", "1": "1/4", "2": "1/2"}
    # Only B's token and the end token are in the surprise round's bag.
    fight += ";start surprised=A,C"
    assert lab.each("first", fight) == {"A": "1/4", "B": "7/12", "C": "1/6"}
    assert lab.each("within", fight, "--within", 0)["B"] == {"0": "1/2", "1": "1/2"}


def test_rolled_tokens_have_a_rate_but_no_order(lab):
    found = lab.json("odds", "rules troika;add A side=party tokens=1d4;add B")
    assert found["combatants"]["A"] == {"rate": "5/4", "share": "5/9"}
    assert any("Who goes first is not worked out" in note for note in found["notes"])
