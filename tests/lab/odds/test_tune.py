from fractions import Fraction
from math import log, sqrt

import pytest

PAIR = "rules sr-roundless;add Guard reaction=4;add Street reaction=12 dice=4"


def rates(lab, fight, *words):
    return [Fraction(rate) for rate in lab.each("rate", fight, *words).values()]


def test_misfit_is_the_root_mean_square_of_the_log_ratios(lab):
    wanted = rates(lab, PAIR, "--rules", "sr2")
    for trial in lab.json("tune", PAIR, "--vary", "base=20..40..10", "--like", "sr2")["curve"]:
        got = rates(lab, PAIR, "--set", f"base={trial['settings']['base']}")
        misfit = sqrt(sum(log(a / b) ** 2 for a, b in zip(got, wanted, strict=True)) / 2)
        assert trial["misfit"] == pytest.approx(misfit)


def test_identical_combatants_count_once(lab):
    words = "--vary", "base=20..40", "--like", "sr2"
    alone, crowd = (lab.json("tune", f, *words) for f in (PAIR, f"{PAIR};add Orc reaction=4 copies=9 hp=2d6"))
    assert (crowd["best"], crowd["misfit"]) == (alone["best"], alone["misfit"])


def test_several_settings_find_a_rule_again(lab):
    vary = "--vary", "base=20..30", "--vary", "MIN_WAIT=1,3,5", "--vary", "wounds=yes,no"
    found = lab.json("tune", PAIR, *vary, "--like", "sr-roundless base=24 min_wait=3")
    assert (found["best"], found["misfit"]) == ({"base": 24, "min_wait": 3, "wounds": True}, 0)
    assert len(found["curve"]) == 11 * 3 * 2


def test_a_rule_in_rounds_is_tuned_too(lab):
    found = lab.json("tune", PAIR, "--rules", "sr2", "--vary", "step=3..15", "--like", "sr-minus7")
    assert (found["best"], found["warnings"]) == ({"step": 7}, [])


@pytest.mark.parametrize(
    ("target", "base"),
    [
        ("Guard every 4.05 seconds", 43),
        ("the guard acts once in 81/2 counts", 43),
        ("Guard every 1.35 rounds", 43),
        ("Street acts twice as often as the Guard", 39),
        ("Street 2x as Guard", 39),
        ("Guard 0.5 times as often as Street", 39),
    ],
)
def test_targets(lab, target, base):
    # The Guard's cycle is base - 2.5 counts; Street's is base - 21, so it is half of that at 39.5.
    assert lab.json("tune", PAIR, "--vary", "base=30,39,43,50", "--target", target)["best"] == {"base": base}


def test_of_two_crossings_the_one_at_the_best_fit_is_told(lab):
    # With Street on the floor, the ratio passes 2 again between 14 and 15.
    found = lab.json("tune", PAIR, "--vary", "base=10..60", "--target", "Street twice as often as Guard")
    assert found["straddle"] == [{"base": 39}, {"base": 40}]


def test_two_targets_are_met_by_two_settings(lab):
    targets = "--target", "Guard every 30 counts", "--target", "Street every 20 counts"
    found = lab.json("tune", PAIR, "--vary", "base=31..34", "--vary", "min_wait=13..17", *targets)
    assert found["best"]["min_wait"] == 15
    assert found["misfit"] < 0.02
    assert "Street is on the floor" in found["warnings"][0]


def test_a_search_that_tells_nothing_says_so(lab):
    found = lab.json("tune", PAIR, "--vary", "surprise=0..5", "--like", "sr2")
    assert any("changes nobody's rate" in warning for warning in found["warnings"])
    found = lab.json("tune", PAIR, "--vary", "base=40..45", "--like", "sr2")
    assert any("at an end of its range" in note for note in found["notes"])


def test_settings_that_stop_the_count_are_passed_over(lab):
    words = "--set", "min_wait=0", "--action", "free", "--target", "Guard every 10 counts"
    found = lab.json("tune", PAIR, "--vary", "base=0..20..10", *words)
    assert [trial["misfit"] is None for trial in found["curve"]] == [True, True, False]
    assert "never stops" in lab.refusal("tune", PAIR, "--vary", "base=0..3", *words)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--vary base=1..9", "say what to match"),
        ("--like sr2 --vary base", "like base=10..60"),
        ("--like sr2 --vary base=9..1", "must rise"),
        ("--like sr2 --vary base=1..9..0", "must rise"),
        ("--like sr2 --vary base=1..x", "whole number"),
        ("--like sr2 --vary bass=1..9", 'did you mean "base"'),
        ("--like sr2 --vary min_wait=-3..3", "at least 0"),
        ("--like sr2 --vary base=1..9 --vary Base=3,4", "twice"),
        ("--like sr2 --vary base=-1000000000..1000000000", "the limit is 3,000"),
        ("--like sr2 --vary base=1..999 --vary simple=1..999", "the limit is 3,000"),
        ("--vary base=1..9 --target soon", "a target is like"),
        ("--vary base=1..9 --target Gard_every_3_seconds", 'did you mean "Guard"'),
        ("--vary base=1..9 --target Guard_every_0_seconds", "above 0"),
        ("--rules sr2 --vary step=1..9 --target Guard_every_3_counts", "has no count"),
        ("--rules splittermond --vary round=1..9 --target Guard_every_3_seconds", "how long a second is"),
    ],
)
def test_slips(lab, words, cause):
    words = [word.replace("_", " ") if "every" in word else word for word in words.split()]
    assert cause in lab.refusal("tune", PAIR, *words)
