"""The duel's values against a slow solver that shares no code with it: the blog's rule by hand, and HiGHS."""

from dataclasses import dataclass, field
from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy.optimize import brentq, linprog

CLOSE = {"abs": 1e-9, "rel": 0}


def highs(matrix):
    if matrix.min(axis=1).max() >= matrix.max(axis=0).min():
        return matrix.min(axis=1).max()
    rows, columns = matrix.shape
    solved = linprog(
        [0] * rows + [-1],
        A_ub=np.c_[-matrix.T, np.ones(columns)],
        b_ub=np.zeros(columns),
        A_eq=[[1] * rows + [0]],
        b_eq=[1],
        method="highs",
        options={"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10},
    )
    return -solved.fun


@dataclass(eq=False)
class Oracle:
    """A state is both HP, who is unaware, and whether it is the surprise round."""

    scores: tuple
    lot: int = 0
    hit: tuple = (0.5, 0.5)
    sides: tuple = (6, 6)
    price: int = 1
    keep: int = 1
    most: tuple = (99, 99)
    bonus_at: int = 10
    times: int = 1
    acts_above: tuple = (-99, -99)
    surprise_bids: bool = False
    known: dict = field(default_factory=dict)

    def turns(self, bids, surprise):
        scores = [score + bid for score, bid in zip(self.scores, bids, strict=True)]
        order = sorted((0, 1), key=lambda side: (-scores[side], side != self.lot))
        if surprise:
            return [side for side in order if scores[side] > self.acts_above[side]]
        return order + [side for side in order if scores[side] >= self.bonus_at]

    def play(self, hp, unaware, turns, worth):
        if min(hp) <= 0:
            return float(hp[0] > 0)
        if not turns:
            return worth((hp, unaware, False))
        side, *rest = turns
        unaware = unaware - {side}
        total = (1 - self.hit[side]) * self.play(hp, unaware, rest, worth)
        for face in range(1, self.sides[side] + 1) if self.hit[side] else ():
            harm = face * (self.times if 1 - side in unaware else 1)
            hurt = (hp[0] - harm * side, hp[1] - harm * (1 - side))
            total += self.hit[side] / self.sides[side] * self.play(hurt, unaware, rest, worth)
        return total

    def entry(self, state, bids, own_value):
        hp, unaware, surprise = state
        left = tuple(have - bid * self.price for have, bid in zip(hp, bids, strict=True))
        turns = self.turns(bids, surprise)
        return self.play(left, unaware, turns, lambda then: own_value if then == state else self.value(then))

    def matrix(self, state):
        """As a function of the state's own value."""
        hp, _, surprise = state
        shut = surprise and not self.surprise_bids
        sizes = [
            1 if shut else 1 + max(0, min(self.most[n], (hp[n] - self.keep) // self.price)) for n in (0, 1)
        ]
        entries = np.array([self.entry(state, bids, 0) for bids in np.ndindex(*sizes)]).reshape(sizes)
        slope = np.zeros(sizes)
        slope[0, 0] = self.entry(state, (0, 0), 1) - entries[0, 0]
        return lambda value: entries + slope * value

    def value(self, state):
        if state not in self.known:
            matrix = self.matrix(state)
            self.known[state] = brentq(lambda v: highs(matrix(v)) - v, -0.01, 1.01, xtol=1e-13)
        return self.known[state]

    def win(self, *hp, surprise=False):
        return self.value((hp, frozenset((0, 1) if self.times > 1 else ()), surprise))


def fight(hp, rolls, settings="", own="", foe="", attack="hit=50% deals=1d6"):
    return (
        f"rules hp-bid ties=added {settings}; add A hp={hp[0]} {attack} {own}"
        f"; add B hp={hp[1]} {attack} {foe}; roll A {rolls[0]}; roll B {rolls[1]}"
    )


def mixes(state):
    return [{int(points): chance for points, chance in mix.items()} for mix in state["bids"]]


def test_nine_and_nine_needs_mixed_bids(lab):
    found = lab.json("duel", fight((2, 3), (9, 9)))
    assert found["win"] == pytest.approx(Oracle((9, 9)).win(2, 3), **CLOSE)
    [start] = [state for state in found["bids"] if state["hp"] == [2, 3]]
    assert [len(mix) for mix in mixes(start)] == [2, 2]


@pytest.mark.parametrize(
    ("rolls", "hit", "sides"), [((9, 9), 50, 6), ((7, 8), 90, 4), ((3, 2), 100, 8), ((12, 8), 5, 3)]
)
def test_no_best_reply_gains_in_any_state(lab, rolls, hit, sides):
    found = lab.json("duel", fight((6, 6), rolls, attack=f"hit={hit}% deals=1d{sides}"))
    oracle = Oracle(rolls, hit=(hit / 100,) * 2, sides=(sides,) * 2)
    assert found["win"] == pytest.approx(oracle.win(6, 6), **CLOSE)
    assert [row["win"] for row in found["growth"][:6]] == pytest.approx(
        [oracle.win(hp, hp) for hp in range(1, 7)], **CLOSE
    )
    assert len(found["bids"]) == 36
    for state in found["bids"]:
        value = oracle.win(*state["hp"])
        matrix = oracle.matrix((tuple(state["hp"]), frozenset(), False))(value)
        own, foe = ([mix.get(n, 0) for n in range(matrix.shape[s])] for s, mix in enumerate(mixes(state)))
        assert (own @ matrix).min() >= value - 1e-9
        assert (matrix @ foe).max() <= value + 1e-9


@pytest.mark.parametrize(
    ("settings", "same"),
    [
        ("price=2", {"price": 2}),
        ("keep=0", {"keep": 0}),
        ("keep=3", {"keep": 3}),
        ("max_bid=1", {"most": (1, 1)}),
        ("bonus_at=9", {"bonus_at": 9}),
        ("surprise_damage=damage*2", {"times": 2}),
    ],
)
def test_settings(lab, settings, same):
    found = lab.json("duel", fight((5, 4), (8, 9), settings))["win"]
    assert found == pytest.approx(Oracle((8, 9), **same).win(5, 4), **CLOSE)
    assert abs(found - Oracle((8, 9)).win(5, 4)) > 1e-4 or settings == "keep=0"


@pytest.mark.parametrize(("bids", "times"), list(product((False, True), (1, 2))))
@pytest.mark.parametrize(("surprised", "acts_above"), [("A", (5, -99)), ("B", (-99, 5)), ("all", (5, 5))])
def test_the_surprise_round(lab, surprised, acts_above, bids, times):
    settings = f"surprise_bids={'yes' if bids else 'no'} surprise_damage=damage*{times}"
    text = fight((4, 4), (5, 4), settings, attack="hit=50% deals=1d3")
    oracle = Oracle((5, 4), sides=(3, 3), times=times, acts_above=acts_above, surprise_bids=bids)
    found = lab.json("duel", f"{text}; start surprised={surprised}")
    assert found["win"] == pytest.approx(oracle.win(4, 4, surprise=True), **CLOSE)


def test_the_higher_modifier_wins_ties_whatever_the_lot(lab):
    found = lab.json("duel", fight((3, 4), (9, 6), foe="guile=yes"))
    assert found["win"] == pytest.approx(Oracle((9, 9), lot=1).win(3, 4), **CLOSE)


@pytest.mark.parametrize(
    ("own", "foe", "lots"),
    [("", "", (0, 1)), ("lot=1", "lot=2", (0,)), ("lot=2", "lot=1", (1,)), ("", "lot=7", (1,))],
)
def test_the_lot(lab, own, foe, lots):
    found = lab.json("duel", fight((3, 2), (4, 4), own=own, foe=foe).replace("ties=added", ""))
    assert found["win"] == pytest.approx(np.mean([Oracle((4, 4), lot).win(3, 2) for lot in lots]), **CLOSE)


def test_open_rolls_and_rolled_hp_are_averaged(lab):
    text = "rules hp-bid ties=added; add A hp=2d2 hit=50% deals=1d6; add B hp=2 hit=50% deals=1d6; roll B 8"
    oracles = [Oracle((roll, 8)) for roll in range(1, 13)]
    expected = np.mean([oracle.win(hp, 2) for oracle in oracles for hp in (2, 3, 3, 4)])
    assert lab.json("duel", text)["win"] == pytest.approx(expected, **CLOSE)


@pytest.mark.parametrize(("stat", "read"), [("ac=1d2", "target.ac"), ("hp=1d2", "target.max_hp")])
def test_a_rolled_stat_that_an_attack_reads_is_averaged(lab, stat, read):
    def win(stats):
        foe = f"add B {stats} {'hp=2' * ('hp' not in stats)} hit=50% deals=1"
        text = f'rules hp-bid; add A hp=3 hit="d4 > {read}" deals=1; {foe}; roll A 9; roll B 9'
        return lab.json("duel", text)["win"]

    each = [win(stat.replace("1d2", face)) for face in "12"]
    assert each[0] > each[1]
    assert win(stat) == pytest.approx(np.mean(each), **CLOSE)


@pytest.mark.parametrize("rolls", [(8, 9), (9, 3), (2, 11)])
def test_against_a_foe_who_never_bids_no_policy_does_better(lab, rolls):
    states = list(product((1, 2, 3), (1, 2)))

    def win(policy):
        oracle = Oracle(rolls, sides=(3, 3))
        for hp in states:
            state, bids = (hp, frozenset(), False), (policy[hp], 0)
            gone = oracle.entry(state, bids, 0)
            oracle.known[state] = gone / (1 + gone - oracle.entry(state, bids, 1))
        return oracle.win(3, 2)

    wins = [win(dict(zip(states, bids, strict=True))) for bids in product(*(range(a) for a, _ in states))]
    found = lab.json("duel", fight((3, 2), rolls, attack="hit=50% deals=1d3"), "--foe", "never")
    assert (found["win"], found["never"]) == pytest.approx((max(wins), wins[0]), **CLOSE)
    assert found["gain"] == pytest.approx(max(wins) - wins[0], **CLOSE)


def test_a_round_that_nearly_always_comes_back_is_not_cut_short(lab):
    found = lab.json("duel", fight((1, 1), (5, 4), attack='hit="d1000 == 1" deals="d1000 == 1"'))
    assert found["win"] == pytest.approx(1 / (2 - 1e-6), abs=1e-14, rel=0)


@pytest.mark.parametrize(("who", "most"), [("side == 'party'", (99, 0)), ("yes", (99, 99))])
@pytest.mark.parametrize("pace", [1, 2])
def test_bids_made_once_last_the_fight(lab, who, most, pace):
    bids = f'[bids]\neach = "fight"\nwho = "{who}"'
    lab.rule(f'[stats.pace]\ndefault = 0\n[rounds]\nscore = "pace"\n{bids}')

    @cache
    def unbid(a, b):
        return Oracle((a, pace + b), hit=(0.9, 0.9), most=(0, 0), bonus_at=99).win(5 - a, 4 - b)

    matrix = np.array([[unbid(a, b) for b in range(4 if most[1] else 1)] for a in range(5)])
    text = f"; add A hp=5 side=party hit=90% deals=1d6; add B hp=4 pace={pace} hit=90% deals=1d6"
    for rule in ["own.toml ties=added"] + ["luck-bid"] * (not most[1]):
        assert lab.json("duel", f"rules {rule}{text}")["win"] == pytest.approx(highs(matrix), **CLOSE)
