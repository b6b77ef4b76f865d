from collections import Counter

from playing import order, play, refusal, row, seen

# Ann's first turn is on 36 - 7 - 2d6, so 17 to 27.
ANN = "rules sr-roundless; add Ann reaction=7 dice=2 real=yes side=party"


def test_the_fight_goes_on_while_the_roll_cannot_matter():
    fight = play(f"{ANN}; add Cat reaction=14 roll=6,1; start")
    assert fight.up == "Cat"
    assert not seen(fight).awaited
    assert play("act", fight).up is None
    assert [(row.name, row.owed.dice) for row in seen(fight).awaited] == [("Ann", "2d6")]
    assert "dice of Ann" in refusal(fight, "act")
    assert order(play("roll Ann 12", fight))[0] == ("Ann", 17)


def test_a_tie_that_the_roll_cannot_win_is_not_waited_for():
    assert play(f"{ANN}; add Cat reaction=13 roll=6; start").up == "Cat"
    assert play(f"{ANN}; add Cat reaction=1 dice=3 roll=18; start").up is None


def test_the_gm_may_roll_instead():
    fight = play(f"{ANN}; start; roll")
    assert fight.up == "Ann"
    assert 17 <= fight.summary()["count"] <= 27


def test_nothing_is_called_next_while_a_roll_could_come_first():
    fight = play(f"{ANN}; add Cat reaction=14 roll=6; add Dog reaction=10 roll=6; start")
    assert [(step.name, step.sure) for step in seen(fight).order] == [("Ann", False), ("Dog", False)]


def test_a_late_roll_fills_in_its_turn():
    fight = play("rules adnd-roundless; add Ann speed=2 real=yes; start; act")
    assert fight.summary()["turns"][0]["lands"] is None
    assert play("roll Ann 5", fight).summary()["turns"][0]["lands"] == 7


def test_in_rounds_only_a_roll_that_could_come_first_is_waited_for():
    fight = play("rules dnd5e; add Ann real=yes; add Cat bonus=5 roll=20; add Dog roll=10; start")
    assert fight.up == "Cat"
    assert play("act", fight).up is None
    assert play("roll Ann 3", fight).up == "Dog"


def test_changing_the_dice_drops_the_queue_and_says_so():
    fight = play(f"{ANN}; roll Ann 12; set Ann dice=1")
    assert "next rolls (12) are dropped" in fight.log()[-1]


def test_undo_never_buys_a_reroll():
    fight = play("rules sr-roundless; add Ann reaction=7 dice=20; setting base=200; start; act")
    first = order(fight)
    play("undo; add Cat reaction=0 dice=0; damage Cat 1d6; remove Cat; act", fight)
    assert order(fight) == first


def test_a_sides_queue_outlasts_the_member_who_held_it():
    fight = play("rules labyrinth-lord; add Ann side=party; add Bob side=party; roll party 6 1 2; start")
    play("remove Ann; act; act", fight)
    assert [turn["score"] for turn in fight.summary()["turns"]] == [6, 1]
    assert row(fight, "Bob").number == 2


def test_the_programs_dice_are_fair_from_round_to_round():
    fight = play("rules labyrinth-lord; add Ann; start" + "; act" * 600)
    faces = Counter(turn["score"] for turn in fight.summary()["turns"])
    # Each face is expected 100 times, with a standard deviation of 9.
    assert sorted(faces) == [1, 2, 3, 4, 5, 6]
    assert all(65 < times < 135 for times in faces.values())
