"""Who is first, each place and each pair, against trying every fall of the dice and every lot."""

import random
from collections import Counter
from fractions import Fraction
from itertools import permutations, product

import pytest

from whosup.lab.odds import race

D6, D12, D20 = range(1, 7), range(1, 13), range(1, 21)


def places_by_force(falls, lots=None):
    """`falls` are equally likely, and each gives everyone's rank."""
    size, seen = len(falls[0]), Counter()
    for ranks, lot in product(falls, lots or list(permutations(range(size)))):
        seen.update(enumerate(sorted(range(size), key=lambda who: (ranks[who], lot[who]))))
    total = seen.total() // size
    return [[Fraction(seen[place, who], total) for place in range(size)] for who in range(size)]


def check(lab, fight, falls, lots=None, depth=1):
    found = lab.json("odds", fight)["combatants"]
    wanted, names = places_by_force(falls, lots), list(found)
    assert [list(map(Fraction, own["places"])) for own in found.values()] == wanted
    assert [Fraction(own["first"]) for own in found.values()] == [row[0] for row in wanted]
    assert list(lab.each("first", fight, "--floats").values()) == pytest.approx([row[0] for row in wanted])
    for a, b in permutations(range(len(names)), 2):
        pairs = [(ranks[a][:depth], ranks[b][:depth]) for ranks in falls]
        seen = Counter("win" if x < y else "tie" if x == y else "loss" for x, y in pairs)
        beats = found[names[a]]["beats"][names[b]]
        assert beats == {word: str(Fraction(seen[word], len(falls))) for word in ("win", "tie", "loss")}


@pytest.mark.parametrize("seed", range(25))
def test_random_ranks(seed):
    rng = random.Random(seed)
    dice = [[(rng.randrange(4),) for _ in range(rng.randint(1, 3))] for _ in range(rng.randint(1, 5))]
    ranks, wanted = [Counter(die) for die in dice], places_by_force(list(product(*dice)))
    assert race.places(ranks) == wanted
    assert race.first(ranks) == [row[0] for row in wanted]
    assert race.first_in_floats(ranks) == pytest.approx([row[0] for row in wanted])


@pytest.mark.parametrize(
    ("settings", "options", "lots"),
    [
        ("", ("", "", ""), None),
        ("ties=added", ("lot=3", "lot=2", "lot=1"), [(0, 1, 2)]),
        ("", ("lot=3", "lot=1", "lot=1"), [(2, 0, 1)]),
        ("", ("", "", "lot=500"), [(1, 2, 0), (2, 1, 0)]),
    ],
    ids=["lots", "added", "fixed", "one-fixed"],
)
def test_ties(lab, settings, options, lots):
    fight = "rules sr2 {};add A reaction=4 {};add B reaction=4 {};add C reaction=4 {}"
    falls = [[(-4 - die,) for die in dice] for dice in product(D6, repeat=3)]
    check(lab, fight.format(settings, *options), falls, lots)


def test_the_rules_own_ties_come_before_the_lot(lab):
    fight = "rules sr-roundless;add A reaction=3 lot=1;add B reaction=4;add C reaction=4"
    falls = [[(33 - a, -3), (32 - b, -4), (32 - c, -4)] for a, b, c in product(D6, repeat=3)]
    check(lab, fight, falls)


def test_a_mob_is_one_place(lab):
    fight = "rules dnd5e;add A bonus=2;add Orc copies=5 mob=yes"
    check(lab, fight, [[(-a - 2,), (-b,)] for a, b in product(D20, repeat=2)])
    assert lab.json("odds", fight)["combatants"]["Orc"]["members"] == [f"Orc {n}" for n in range(1, 6)]


def test_sides_share_a_roll(lab):
    fight = "rules labyrinth-lord;add A side=party;add B side=party;add C;add D side=wolves"
    check(lab, fight, [[(-a,), (-a,), (-c,), (-d,)] for a, c, d in product(D6, repeat=3)])


def test_a_free_for_all(lab):
    fight = "rules labyrinth-lord;" + ";".join(f"add N{n} side=s{n}" for n in range(12))
    assert set(lab.each("first", fight).values()) == {"1/12"}


def test_an_ambush(lab):
    fight = "rules hp-bid;add A hp=5 side=party acp=2;add B hp=5 speed=7;add C hp=5 guile=yes"
    falls = [[(0, 2 - a, 2), (int(b <= 7), -b, 0), (0, -c - 3, -3)] for a, b, c in product(D12, repeat=3)]
    check(lab, f"{fight};start surprised=foes", falls, depth=2)


def test_a_sides_roll_is_made_again_after_a_surprise_round(lab):
    lab.rule(
        '[rolls.r]\ndice = "d3"\neach = "round"\nby = "side"\n[rounds]\nscore = "r"\n'
        '[surprise.wary]\nacts = "score == 3"'
    )
    fight = "rules own.toml;add A side=party;add B side=party;add C;start surprised=B,C"
    falls = [
        [(0, -p0), (0, -3) if p0 == 3 else (1, -p1), (0, -3) if f0 == 3 else (1, -f1)]
        for p0, p1, f0, f1 in product((1, 2, 3), repeat=4)
    ]
    check(lab, fight, falls, depth=2)


def test_surprise_on_the_count(lab):
    fight = "rules hackmaster surprise=4;add A;add B modifier=-2;start surprised=B"
    check(lab, fight, [[(a,), (max(1, b - 2) + 4,)] for a, b in product(D12, repeat=2)])


def test_first_is_to_land_not_to_begin(lab):
    fight = "rules sr-roundless lands=end;add A reaction=8 does=complex;add B reaction=4 does=free"
    falls = [[(38 - a, 0), (32 - b, 1)] for a, b in product(D6, repeat=2)]
    check(lab, fight, falls)


def test_many_alike_are_equally_likely(lab):
    first = lab.each("first", "rules sr2;add A reaction=5 dice=2 copies=200")
    assert set(first.values()) == {"1/200"}


def test_whoever_has_no_turn_is_never_first(lab):
    lab.rule('[rolls.r]\ndice = "d6"\neach = "round"\n[rounds]\nscore = "r"\nhas_turn = "taken < r - 5"')
    first = lab.each("first", "rules own.toml;add A;add B")
    assert sum(map(Fraction, first.values())) == 1 - Fraction(5, 6) ** 2
