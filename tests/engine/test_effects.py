import pytest
from playing import effects_seen, logged, play, refusal, seen

# Ann on 15, Bob on 10, Cy on 5, every round.
ROUNDS = "rules dnd5e; add Ann roll=15 hp=9; add Bob roll=10 hp=9; add Cy roll=5 hp=9; start"
# Ann on 6, 11, 16...; Bob on 8, 18, 28...
COUNT = "rules speed-cycle; add Ann hp=9 speed=5 roll=10; add Bob hp=9 speed=10 roll=8; start"


def acts_until_it_ends(fight):
    for acts in range(12):
        if not effects_seen(fight):
            assert logged(fight, "Daze ends on") == 1
            return acts
        play("go" if seen(fight).phase == "bids" else "act", fight)
    return None


@pytest.mark.parametrize(
    ("start", "commands", "acts"),
    [
        (ROUNDS, "effect Cy Daze until start of Bob", 1),
        (ROUNDS, "effect Cy Daze until end of Bob", 2),
        (ROUNDS, "effect Cy Daze until the end of Bob's next turn", 2),
        (ROUNDS, "effect Cy Daze until start of Ann", 3),
        (ROUNDS, "effect Cy Daze until end of Ann", 4),
        (ROUNDS, "effect Cy Daze until end of turn", 1),
        (ROUNDS, "act; effect Cy Daze for 1 round", 3),
        (ROUNDS, "act; effect Cy Daze for 12 seconds", 6),
        (ROUNDS, "effect Cy Daze", None),
        (ROUNDS, "effect Cy Daze until start of Bob; remove Bob", 1),
        (ROUNDS, "effect Cy Daze until end of Bob; damage Bob 9", 1),
        (ROUNDS, "act; effect Cy Daze until start of Ann; remove Ann", 2),
        (ROUNDS, "damage Bob 9; effect Cy Daze until start of Bob", 1),
        (ROUNDS, "effect Cy Daze until end of Bob; act; hold", 2),
        (ROUNDS, "effect Cy Daze until end of Bob; act; move Bob after Cy", 2),
        (COUNT, "effect Bob Daze for 5 counts", 2),
        (COUNT, "effect Bob Daze for 6 counts", 3),
        (COUNT, "effect Bob Daze for 1 round", 3),
        (COUNT, "effect Bob Daze for 5 seconds", 2),
        (COUNT, "effect Ann Daze until start of Bob; remove Bob", 1),
    ],
)
def test_when_an_effect_ends(start, commands, acts):
    assert acts_until_it_ends(play(f"{start}; {commands}")) == acts


def test_an_end_is_logged_on_its_own_count():
    fight = play(f"{COUNT}; effect Bob Daze for 3 counts; act; act")
    ends = [line for event in fight._table.history.done for line in event.lines if line.notice]
    assert [line.at for line in ends] == [9]


@pytest.mark.parametrize("lasts", ["until start of Ann", "until end of Ann", "for 1 round"])
def test_a_bonus_turn_does_not_run_an_effect_down(lasts):
    fight = play(
        f"rules hp-bid; add Ann hp=9 roll=12; add Bob hp=9 roll=3; start; go; effect Bob Daze {lasts}"
    )
    play("act; act; act", fight)
    assert fight.summary()["turns"][-1]["kind"] == "bonus"
    assert effects_seen(fight)
    assert not effects_seen(play("go; act", fight))


def test_clearing_one_bearer_leaves_the_others():
    fight = play(f"{ROUNDS}; effect Ann,Bob Bless for 10 rounds; clear Ann bless")
    assert [effect.on for effect in effects_seen(fight)] == [("Bob",)]
    assert logged(fight, "Bless ends on Ann")


def test_counts_need_a_count():
    assert "no counts" in refusal(play(ROUNDS), "effect Ann Daze for 5 counts")


def test_a_title_that_swallowed_a_second_name_is_pointed_out():
    fight = play("rules dnd5e; add Ann; add Bo; start; effect Ann and Bo Prone; effect Ann Bo Stunned")
    assert logged(fight, "put commas between their names") == 2
    assert logged(play("effect Ann,Bo Deaf and blind", fight), "put commas between their names") == 2
