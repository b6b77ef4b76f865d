"""Actions within a span, against following every fall of the dice."""

import random
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product

import pytest

D6, D10, D12 = range(1, 7), range(1, 11), range(1, 13)
TWO_D6 = [a + b for a, b in product(D6, D6)]


def by_force(first, pattern, span):
    """Each of `pattern` lists an action's equally likely (lands, next), as counts from its start."""

    @cache
    def from_turn(start, place):
        found, falls = Counter(), pattern[place]
        for (lands, following), ways in Counter(falls).items():
            later = (
                from_turn(start + following, (place + 1) % len(pattern)) if start + lands <= span else {-1: 1}
            )
            found.update({n + 1: chance * Fraction(ways, len(falls)) for n, chance in later.items()})
        return found

    return mixed([from_turn(start, 0) for start in first])


def mixed(parts):
    return {n: Fraction(sum(part.get(n, 0) for part in parts), len(parts)) for n in set().union(*parts)}


def check(lab, fight, span, wanted, *words):
    exact = lab.each("within", fight, "--within", span, *words)["A"]
    assert exact == {str(n): str(chance) for n, chance in wanted.items()}
    rough = lab.each("within", fight, "--within", span, "--floats", *words)["A"]
    assert all(isinstance(chance, float) and chance > 0 for chance in rough.values())
    assert rough.keys() <= exact.keys()
    assert [rough.get(str(n), 0) for n in wanted] == pytest.approx(list(wanted.values()), abs=2e-12)


@pytest.mark.parametrize("span", [0, 16, 17, 27, 28, 100, 400])
def test_one_action_over_and_over(lab, span):
    waits = [29 - roll for roll in TWO_D6]
    wanted = by_force(waits, [[(0, 5 + wait) for wait in waits]], span)
    check(lab, "rules sr-roundless;add A reaction=7 dice=2", span, wanted)


@pytest.mark.parametrize("span", [0, 9, 60, 200])
def test_a_pattern_that_lands_at_its_end_on_the_floor(lab, span):
    waits = [max(1, 9 - roll) for roll in TWO_D6]
    pattern = [[(lasts, lasts + wait) for wait in waits] for lasts in (0, 10, 5)]
    fight = "rules sr-roundless base=16 lands=end;add A reaction=7 dice=2"
    check(lab, fight, span, by_force(waits, pattern, span), "--action", "free,complex,simple")


def test_an_action_whose_length_is_rolled(lab):
    pattern = [[(max(1, roll + more),) * 2 for roll in D10] for more in (-2, 1)]
    fight = "rules adnd-roundless;add A dex=18 speed=0 time=3 does=attack,cast;start surprised=A"
    check(lab, fight, 70, by_force([10], pattern, 70))


@pytest.mark.parametrize("span", [0, 3, 40])
def test_a_first_turn_below_zero_from_a_roll_made_once(lab, span):
    wanted = by_force([1 - roll for roll in D6], [[(0, 3)]], span)
    check(lab, "rules splittermond;add A intuition=9 speed=3", span, wanted)


def test_a_roll_made_once_holds_for_every_wait(lab):
    lab.rule(
        '[rolls.knack]\ndice = "d3"\neach = "fight"\n[rolls.luck]\ndice = "d2"\neach = "action"\n'
        '[count]\nround = 12\nfirst = "knack"\nwait = "2 * knack + luck - 1"'
    )
    wanted = mixed([by_force([k], [[(0, 2 * k), (0, 2 * k + 1)]], 30) for k in (1, 2, 3)])
    check(lab, "rules own.toml;add A", 30, wanted)
    rate = sum(12 / (2 * k + Fraction(1, 2)) for k in (1, 2, 3)) / 3
    assert lab.each("rate", "rules own.toml;add A") == {"A": str(rate)}


@pytest.mark.parametrize("seed", range(30))
def test_random_tables_with_gaps(lab, seed):
    rng = random.Random(seed)
    spans = {"first": range(-20, 30), "lands": (0, 0, 1, 7), "wait": (1, 2, 3, 9, 25, 10**9)}
    rows = {name: rng.choices(values, k=3) for name, values in spans.items()}
    lab.rule(
        "".join(f"[tables.{name}_of]\n1 = {a}\n2 = {b}\n3 = {c}\n" for name, (a, b, c) in rows.items())
        + '[rolls.r]\ndice = "d3"\neach = "action"\n[count]\nround = 10\nfirst = "first_of(r)"\n'
        'lands = "lands_of(r)"\nwait = "wait_of(r)"\n[actions.quick]\n[actions.slow]\nlasts = 4'
    )
    does, span = rng.choices(["quick", "slow"], k=rng.randint(1, 3)), rng.randrange(70)
    falls = list(zip(rows["lands"], rows["wait"], strict=True))
    pattern = [[(at, max(at, 4 * (action == "slow")) + wait) for at, wait in falls] for action in does]
    check(lab, f"rules own.toml;add A does={','.join(does)}", span, by_force(rows["first"], pattern, span))


def evenly(values):
    return {value: Fraction(ways, len(values)) for value, ways in Counter(values).items()}


@pytest.mark.parametrize("rounds", [0, 1, 3])
def test_rounds_rolled_anew(lab, rounds):
    turns = [len(range(8 + roll, 0, -7)) for roll in D6]
    wanted = evenly([sum(each) for each in product(turns, repeat=rounds)])
    check(lab, "rules sr-minus7;add A reaction=8", rounds, wanted)


def test_rounds_on_one_roll_after_an_ambush(lab):
    wanted = evenly([(roll > 7) + 4 * (1 + (roll >= 10)) for roll in D12])
    check(lab, "rules hp-bid;add A hp=5 speed=7;add B hp=5;start surprised=A", 4, wanted)


@pytest.mark.parametrize(("rule", "span"), [("sr-roundless", 6000), ("sr2", 400)])
def test_floats_agree_far_out_where_their_ends_are_cut(lab, rule, span):
    fight = f"rules {rule};add A reaction=9 dice=3"
    exact = {
        int(n): Fraction(chance) for n, chance in lab.each("within", fight, "--within", span)["A"].items()
    }
    assert sum(exact.values()) == 1
    check(lab, fight, span, exact)
