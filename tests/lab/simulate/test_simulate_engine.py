"""The kernels play the very fights that the engine does, and the tracker replays them."""

from pathlib import Path

import pytest
from simulating import ON_THE_ENGINE, Maker, cast_of, check_against_the_engine, check_the_replay, on_engine

from whosup.campaign.rulebook import load_file
from whosup.engine.loading import load
from whosup.lab.simulate.run import simulate
from whosup.rules.reading import builtin_names, builtin_text

EXAMPLES = Path(__file__).parents[3] / "examples"
RULES = [*builtin_names(), *sorted(path.stem for path in EXAMPLES.glob("*.toml"))]


def own(text):
    return load(f'format = 1\ntitle = "Own"\n{text}', "own")


@pytest.mark.parametrize("name", RULES)
def test_a_known_rule(name, tmp_path):
    rule = load(builtin_text(name), name) if name in builtin_names() else load_file(EXAMPLES / f"{name}.toml")
    for seed in range(3):
        cast = Maker(f"{name} {seed}").cast(rule)
        if name in ON_THE_ENGINE or (
            name == "sr-roundless-bid" and any(f.tactic.aim != "never" for f in cast.fighters)
        ):
            assert simulate(cast, 1, seed).untabled
        else:
            check_against_the_engine(cast, 2, seed)
    check_the_replay(cast, seed, tmp_path)


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("clock", ["count", "rounds"])
def test_a_generated_rule(clock, seed, tmp_path):
    maker = Maker(seed)
    cast = maker.cast(maker.rule(clock))
    check_against_the_engine(cast, 2, seed)
    check_the_replay(cast, seed, tmp_path)


@pytest.mark.parametrize("rule", ["adnd-roundless", "adnd2e", "hp-bid surprise_damage=damage*2"])
def test_a_lane_keeps_nothing_from_its_last_fight(rule):
    pair = "add A side=party hp=d4 deals=d2 does=cast,attack tactic=bonus;add B hp=d4 deals=d2 does=cast"
    check_against_the_engine(cast_of(f"rules {rule};{pair};start surprised=A", cap=6), 70, 1)


@pytest.mark.parametrize(
    ("rule", "stats"),
    [
        # A bid for a second turn goes by the cost of their own action, not the default one's.
        (
            '[rounds]\nscore = 1\nhas_turn = "score > spent"\n[actions.slow]\ncost = 9\n'
            "[actions.quick]\ncost = 2\n[bids]",
            "does=quick tactic=bonus",
        ),
        # Hurt after a turn, they have another, which no single amount of HP earns.
        ('[rounds]\nscore = "hp"\nhas_turn = "taken == (hp < 9)"', ""),
        # What a bidder must keep does not bar a bid that is free.
        (
            '[rounds]\nscore = 0\nhas_turn = "taken <= min(1, score)"\n[bids]\nprice = 0\nkeep = 20',
            "tactic=bonus",
        ),
        # The last two standing bid themselves down together.
        ('down = "hp < 3"\n[rounds]\nscore = 0\nhas_turn = "taken <= score / 7"\n[bids]', "tactic=bonus"),
    ],
)
def test_a_corner(rule, stats):
    fight = f"rules own;add A side=party hp=9 deals=d2 {stats};add B hp=9 deals=d2 {stats}"
    check_against_the_engine(cast_of(fight, own(rule), cap=20), 3, 1)


def test_a_surprise_round_for_nobody_does_not_use_up_the_bids():
    rule = own('[rounds]\nscore = 0\n[bids]\neach = "fight"\nin_surprise = true')
    pair = "add A side=party hp=3 deals=1 tactic=first lot=2;add B hp=1 deals=9 lot=1"
    assert simulate(cast_of(f"rules own;{pair};start surprised=all", rule), 1, 1).wins["party"] == 1


UNTABLED = {
    "dice or costs change with HP": '[rolls.r]\ndice = "d(hp)"\neach = "round"\n[rounds]\nscore = "r"',
    "sums with arrival": 'ties = ["arrival / 2"]\n[count]\nround = 1\nwait = 1',
    "divides by zero": '[rounds]\nscore = "12 / (hp - 3)"',
    "cells": '[rolls.r]\ndice = "d1000"\neach = "fight"\n[rounds]\nscore = "r"\nhas_turn = "taken < score"',
}


@pytest.mark.parametrize("why", UNTABLED)
def test_a_rule_that_cannot_be_tabled_runs_on_the_engine_and_says_so(why):
    cast = cast_of(
        "rules own;add A side=party hp=4 deals=4;add B hp=4 hit=0 deals=4", own(UNTABLED[why]), 1001
    )
    said = []
    outcome = simulate(cast, 1, 1, say=said.append)
    assert why in outcome.untabled
    assert said == [f"This runs on the fight engine, which is far slower, because {outcome.untabled}."]
    assert outcome.wins == {"party": 1, "foes": 0}


def test_a_mob_shares_its_rolls_and_its_lot():
    """With one turn played, the hero has it half the time, not a quarter."""
    cast = cast_of(
        "rules dnd5e;add Hero side=party hp=9 deals=1;add Rat copies=3 mob=yes hp=1 deals=1", cap=1
    )
    firsts = simulate(cast, 4000, 1).tallies
    assert firsts["Hero"]["turns"] == pytest.approx(2000, abs=110)
    assert firsts["Rat 2"]["turns"] == firsts["Rat 3"]["turns"] == 0


def test_a_mob_keeps_together_on_the_count():
    fight = "rules sr-roundless;add A side=party reaction=3 hp=99 deals=0;add Rat reaction=9 copies=2 mob=yes"
    for seed in range(3):
        turns = on_engine(cast_of(fight, cap=60), 1, seed).tallies
        assert turns["Rat 1"]["turns"] - turns["Rat 2"]["turns"] in (0, 1)
