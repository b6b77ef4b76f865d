"""Figures worked out apart from the program."""

import pytest

THREE = "rules sr-roundless;add A reaction=3;add B reaction=7 dice=2;add C reaction=12 dice=4"


def test_complex_actions_in_30_counts(lab):
    assert lab.each("rate", THREE, "--action", "complex") == {"A": "60/79", "B": "15/16", "C": "38880/25921"}


def test_turns_a_round_in_passes(lab):
    assert lab.each("rate", THREE, "--rules", "sr2") == {"A": "1", "B": "23/12", "C": "493/162"}


@pytest.mark.parametrize(("action", "base"), [("complex", 22), ("simple", 29)])
def test_the_base_nearest_to_passes(lab, five_speeds, action, base):
    found = lab.json("tune", five_speeds, "--vary", "base=10..60", "--like", "sr2", "--action", action)
    assert found["best"] == {"base": base}
    assert [trial["settings"]["base"] for trial in found["curve"]] == list(range(10, 61))
    assert ("Samurai is on the floor in 95%" in found["warnings"][0]) == (base == 22)


def test_the_bases_either_side_of_one_action_in_30_counts(lab):
    fight = "rules sr-roundless;add A reaction=3"
    words = "--vary", "base=10..60", "--target", "A every 30 counts"
    assert lab.json("tune", fight, *words)["straddle"] == [{"base": 31}, {"base": 32}]
    said = lab.run("tune", lab.file(fight), *words)
    assert "base=31 gives a turn every 29.5 counts, and base=32 gives a turn every 30.5 counts" in said


def test_a_bonus_turn_without_bidding(lab):
    fight = "rules hp-bid;add Thief hp=9 guile=yes;add Mage hp=9;add Cleric hp=9 acp=3"
    assert lab.each("bonus", fight) == {"Thief": "1/2", "Mage": "1/4", "Cleric": "0"}
    assert lab.each("rate", fight) == {"Thief": "3/2", "Mage": "5/4", "Cleric": "1"}


def test_d20_plus_5_against_d20(lab):
    beats = lab.each("beats", "rules dnd5e;add A bonus=5;add B")
    assert beats["A"] == {"B": {"win": "7/10", "tie": "3/80", "loss": "21/80"}}
    assert beats["B"] == {"A": {"win": "21/80", "tie": "3/80", "loss": "7/10"}}


def test_acting_when_surprised(lab):
    fight = "rules hp-bid;add A hp=9 guile=yes;add B hp=9 concealed=yes;add C hp=9 weapon=halberd acp=1"
    assert lab.each("surprise", fight) == {"A": "1", "B": "1", "C": "1/6"}
    assert lab.each("surprise", f"{fight};start surprise=stumble") == {"A": "1", "B": "0", "C": "0"}


def test_the_price_of_a_bonus_turn(lab):
    # A d12 of 1 to 6 is 6 to 1 points short with Guile, and only 4 may be bought.
    costs = lab.each("bonus_cost", "rules hp-bid price=2 max_bid=4;add A hp=9 guile=yes")["A"]
    assert costs == {"0": "1/2", "2": "1/12", "4": "1/12", "6": "1/12", "8": "1/12", "none": "1/6"}


def test_seconds_shares_and_the_floor(lab):
    fight = "rules sr-roundless;add A reaction=3;add Orc reaction=3 copies=3 mob=yes"
    assert lab.each("seconds", fight) == {"A": "69/20", "Orc": "69/20"}
    assert lab.each("share", fight) == {"A": "1/4", "Orc": "3/4"}
    # 8 - 3 - d6 is 1 or less on 4 to 6; so is d10 + 2 - 5 on 1 to 4.
    assert lab.each("floor", fight, "--set", "base=8")["A"] == "1/2"
    assert lab.each("floor", "rules adnd-roundless;add A speed=2 dex=25")["A"] == "2/5"


def test_a_floor_inside_a_choice(lab):
    lab.rule(
        '[stats.heavy]\ndefault = false\n[rolls.r]\ndice = "d6"\neach = "action"\n'
        '[count]\nround = 10\nwait = "if heavy then max(3, r) else 0"\n[actions.hit]\nlasts = 2'
    )
    assert lab.each("floor", "rules own.toml;add A heavy=yes;add B") == {"A": "1/2", "B": "0"}


def test_a_rolled_stat_is_averaged_over(lab):
    # 30 over a cycle of 37.5 less the Reaction, for each of 1 and 2.
    assert lab.each("rate", "rules sr-roundless;add A reaction=1d2") == {"A": "4320/5183"}


def test_wounds_are_left_out(lab):
    fight = "rules sr-roundless;add A reaction=3;damage A S;damage A M track=stun"
    assert lab.each("rate", fight) == {"A": "20/23"}
