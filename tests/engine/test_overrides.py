"""The GM's say in any number, place or tie, and a character's own attacks."""

import pytest
from playing import actors, order, play, refusal

ROUNDS = "rules dnd5e ties=added; add Ann roll=15; add Bob roll=10; add Cy roll=10; add Di roll=2; start"
COUNT = "rules sr-roundless ties=added; add Ann reaction=5 roll=6;"
COUNT += "add Bob reaction=5 roll=3; add Cy reaction=5 roll=3; start"


@pytest.mark.parametrize(
    ("start", "commands", "expected"),
    [
        (ROUNDS, "move Cy before Bob", "Ann 15 Cy 10 Bob 10 Di 2"),
        (ROUNDS, "move Di to 12", "Ann 15 Di 12 Bob 10 Cy 10"),
        (ROUNDS, "move Di after Bob", "Ann 15 Bob 10 Di 10 Cy 10"),
        (ROUNDS, "move Di before Ann", "Di 15 Ann 15 Bob 10 Cy 10"),
        (ROUNDS, "move Ann after Cy", "Bob 10 Cy 10 Ann 10 Di 2"),
        (ROUNDS, "reroll Di 20", "Ann 15 Di 20 Bob 10 Cy 10"),
        (ROUNDS, "act; move Ann to 1", "Bob 10 Cy 10 Di 2"),
        (COUNT, "move Cy before Bob", "Ann 25 Cy 28 Bob 28"),
        (COUNT, "move Bob to 40", "Ann 25 Cy 28 Bob 40"),
        (COUNT, "move Ann after Bob", "Bob 28 Ann 28 Cy 28"),
        (COUNT, "reroll Cy 5", "Ann 25 Cy 26 Bob 28"),
        (COUNT, "act lasts=1 wait=1", "Ann 27 Bob 28 Cy 28"),
        (COUNT, "act roll=1", "Bob 28 Cy 28 Ann 60"),
    ],
)
def test_the_order_after(start, commands, expected):
    fight = play(f"{start}; {commands}")
    assert " ".join(f"{name} {number}" for name, number in order(fight)) == expected


def test_a_move_lasts_while_the_roll_does():
    fight = play(f"{ROUNDS}; move Cy before Bob" + "; act" * 8)
    assert actors(fight) == ["Ann", "Cy", "Bob", "Di"] * 2


def test_the_count_never_runs_backwards():
    assert "already 25" in refusal(play(COUNT), "move Bob to 24")


def test_named_attacks_and_spells():
    fight = play(
        'rules adnd-roundless; add Mage weapon="Long Sword +2" roll=1,1,1,1; learn Mage Fireball cast time=7;'
        "learn Mage Dart attack weapon=dart; start; act fireball; act; act dart; act attack"
    )
    turns = [(turn["action"], turn["lands"] - turn["start"]) for turn in fight.summary()["turns"]]
    assert turns == [("cast", 8), ("cast", 8), ("attack", 3), ("attack", 4)]
    assert 'did you mean "Fireball"' in refusal(fight, "act firebal")
    assert "no action" in refusal(play("forget Mage Fireball", fight), "act fireball")


def test_ending_is_undone_like_anything_else():
    fight = play(f"{ROUNDS}; act; end")
    assert fight.up is None
    assert "has ended" in refusal(fight, "act")
    assert play("undo", fight).up == "Bob"


def test_renaming_rewrites_the_past():
    assert actors(play(f'{ROUNDS}; act; rename Ann "Ann the Bold"')) == ["Ann the Bold"]
