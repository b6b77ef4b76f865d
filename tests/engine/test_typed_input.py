"""What the GM types is used, or else the GM is told."""

import pytest
from playing import actors, effects_seen, logged, order, play, refusal, row

from whosup.engine.viewer import GM, Viewer
from whosup.views import previews

ROUNDS = "rules dnd5e; add Ana roll=20 hp=30; add Bor roll=10 hp=30; add Kobold copies=5 mob=yes roll=5 hp=30"
ROUNDS += "; start"


def effects(fight):
    return [(effect.name, ", ".join(effect.on), effect.until) for effect in effects_seen(fight)]


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("note orc #2 flees", "orc #2 flees"),
        ("note #2 flees with hp=3", "#2 flees with hp=3"),
        ("note loot # a comment", "loot"),
        ("pass note=Dithers", "Ana passes (Dithers)"),
        ("hold note=Waits", "Ana holds (Waits)"),
    ],
)
def test_notes_are_logged_whole(command, line):
    assert play(f"{ROUNDS}; {command}").log()[-1] == line


def test_a_number_sign_that_swallows_part_of_a_command_is_told_of():
    assert logged(play(f"{ROUNDS}; add Orc #2 hp=5"), '"#2 hp=5" was read as a comment')
    assert not logged(play(f"{ROUNDS}; add Orc # 2 more later"), "comment")


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("Ana Stun 2 rounds", ("Stun", "Ana", "ends in round 3")),
        ("Ana Hold Person (1 minute)", ("Hold Person", "Ana", "ends in round 11")),
        ("Ana Stun, 12s", ("Stun", "Ana", "ends in round 3")),
        ("Ana Exhaustion 2", ("Exhaustion 2", "Ana", "")),
        ("Kobold 1-3 Prone", ("Prone", "Kobold 1, Kobold 2, Kobold 3", "")),
        ("Kobold 1 - 2 Prone", ("Prone", "Kobold 1, Kobold 2", "")),
        ("Kobold 1, 3 Prone", ("Prone", "Kobold 1, Kobold 3", "")),
        ("Ana, Kobold 4-5 Prone 1 round", ("Prone", "Ana, Kobold 4, Kobold 5", "ends in round 2")),
        ("Kobold 2,Ana Prone", ("Prone", "Kobold 2, Ana", "")),
        ("Kobold 1-5 Prone", ("Prone", "Kobold", "")),
    ],
)
def test_an_effect_as_people_type_it(command, expected):
    assert effects(play(f"{ROUNDS}; effect {command}")) == [expected]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("effect Kobold 7 Prone", "Kobold has no member 7"),
        ("effect Ana, Bx Prone", 'no combatant "Bx"'),
        ("effect Ana for 2 rounds", "the title is empty"),
        ("damage Kobold 7 5", 'no combatant "Kobold 7"'),
    ],
)
def test_a_slip_in_a_name_is_refused(command, cause):
    assert cause in refusal(play(ROUNDS), command)


@pytest.mark.parametrize(
    ("title", "notice"),
    [
        ("Stun two turns", "lasts until you clear it"),
        ("Stun 3 days", "lasts until you clear it"),
        ('"Stun 2 rounds"', "lasts until you clear it"),
        ("Bor Bless", "put commas between their names"),
    ],
)
def test_a_title_that_may_have_swallowed_something_is_told_of(title, notice):
    assert logged(play(f"{ROUNDS}; effect Ana {title}"), notice)


@pytest.mark.parametrize(
    ("command", "hurt", "left"),
    [
        ("Bor 1d1 + 3", "Bor", 26),
        ("Bor 1d1 +3", "Bor", 26),
        ("Bor 1d1+ 3", "Bor", 26),
        ("Kobold 2 2 * (1d1 + 2)", "Kobold 2", 24),
        ("Kobold 2 +3", "Kobold 2", 27),
        ("Kobold 2 + 3", "Kobold 5", 25),
    ],
)
def test_damage_may_be_a_sum_with_spaces(command, hurt, left):
    assert play(f"{ROUNDS}; damage {command}").summary()["combatants"][hurt]["hp"] == left


def test_an_effect_on_a_mob_stays_on_a_member_who_splits_off():
    fight = play(f"{ROUNDS}; effect Kobold Prone; split Kobold 2")
    assert effects(fight) == [("Prone", "Kobold, Kobold 2", "")]
    wounded = play("rules sr3; add M reaction=9 copies=3 mob=yes; start; effect M Prone; damage M 2 6")
    assert [effect.name for effect in row(wounded, "M 2").effects] == ["Prone"]


def test_rejoining_a_mob_does_not_catch_its_effect():
    fight = play(f"{ROUNDS}; split Kobold 5; effect Kobold Prone; rejoin Kobold 5")
    assert effects(fight) == [("Prone", "Kobold 1, Kobold 2, Kobold 3, Kobold 4", "")]


def test_an_effect_is_cleared_from_part_of_a_mob():
    fight = play(f"{ROUNDS}; effect Kobold Prone; clear Kobold 1-3 Prone")
    assert effects(fight) == [("Prone", "Kobold 4, Kobold 5", "")]


def test_an_effect_follows_the_turn_of_a_member_who_splits_off():
    fight = play(f"{ROUNDS}; effect Ana Dazed until end of Kobold 2; move Kobold 2 to 1; act; act; act")
    assert (fight.up, len(effects(fight))) == ("Kobold 2", 1)
    assert effects(play("act", fight)) == []


def test_an_effect_ends_with_the_turn_whose_action_split_its_member_off():
    fight = play(
        "rules sr-roundless; add M reaction=9 copies=3 mob=yes; effect M Aim until end of M 2; start"
    )
    assert effects(play("damage M 2 6; act", fight)) == []


def test_an_effect_that_waits_for_a_removed_member_ends_with_the_mobs_turn():
    fight = play(f"{ROUNDS}; effect Ana Dazed until start of Kobold 2; remove Kobold 2; act")
    assert (len(effects(fight)), effects(play("act", fight))) == (1, [])


def test_an_effect_given_again_takes_the_place_of_the_old_one():
    fight = play(f"{ROUNDS}; effect Ana,Bor Bless for 1 round; effect Ana bless for 3 rounds; act; act; act")
    assert effects(fight) == [("bless", "Ana", "ends in round 4")]
    assert [line for line in fight.log() if "ends on" in line] == ["Bless ends on Bor"]


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        (f"{ROUNDS}; reroll Ana 2", [("Bor", 10), ("Kobold", 5), ("Ana", 2)]),
        (f"{ROUNDS}; reroll Ana 18", [("Ana", 18), ("Bor", 10), ("Kobold", 5)]),
        (f"{ROUNDS}; hold; resume Ana; reroll Ana 2", [("Ana", 20), ("Kobold", 5)]),
        (
            "rules labyrinth-lord; add A side=party; add B side=party; add Orc; roll party 6; roll foes 3;"
            "start; reroll party 1",
            [("Orc", 3)],
        ),
        # 36 − 5 − the die.
        (
            "rules sr-roundless; add Ana reaction=5 roll=6; add Bo reaction=5 roll=4; start; reroll Ana 1",
            [("Bo", 27), ("Ana", 30)],
        ),
    ],
)
def test_correcting_the_roll_of_whoever_is_up_chooses_the_turn_afresh(commands, expected):
    assert order(play(commands))[: len(expected)] == expected


def test_a_corrected_roll_moves_the_landing_that_came_with_the_turn():
    fight = play(
        "rules adnd-roundless ties=added; add Ana roll=1; add Bo roll=4; start; act; act; reroll Ana 9"
    )
    assert order(fight) == [("Bo", 9), ("Ana", 14)]
    assert fight.summary()["turns"][0]["lands"] == row(fight, "Ana").lands == 14


HEALED = "rules dnd5e; add Ana roll=20 hp=5; add Bo roll=15 hp=5; add Cy roll=10; add Di roll=5; start;"
HEALED += "damage Bo 5; act; heal Bo 1"


def test_someone_healed_after_their_place_is_offered_the_turn_once():
    fight = play(HEALED)
    assert logged(fight, "Bo's place in this round has passed") == 1
    assert row(fight, "Bo").missed
    play("resume Bo; act; damage Bo 1; heal Bo 1", fight)
    assert "not holding" in refusal(fight, "resume Bo")
    assert actors(play("act; act; act; act", fight)) == ["Ana", "Bo", "Cy", "Di", "Ana", "Bo"]


def test_the_offer_lapses_if_an_edit_gives_them_a_place_still_to_come():
    assert "not holding" in refusal(play(f"{HEALED}; set Bo bonus=-8"), "resume Bo")


def test_the_offer_lapses_with_the_round():
    assert "not holding" in refusal(play(f"{HEALED}; act; act"), "resume Bo")


@pytest.mark.parametrize("who", ["Ana", "Di"])
def test_nothing_is_offered_to_someone_who_has_acted_or_is_still_to_come(who):
    assert not row(play(f"{HEALED}; set {who} hp=5; damage {who} 5; heal {who} 5"), who).missed


def test_a_missed_turn_leaves_the_later_ones_as_they_were():
    fight = play(
        "rules sr2; add Ana reaction=20 roll=6; add Bo reaction=18 roll=4 hp=10; add Cy reaction=14 roll=6;"
        "start; damage Bo 10; act; heal Bo 10; resume Bo" + "; act" * 7
    )
    turns = [(turn["who"], turn["score"]) for turn in fight.summary()["turns"]]
    assert turns == [
        ("Ana", 26),
        ("Bo", 22),
        ("Cy", 20),
        ("Ana", 16),
        ("Bo", 12),
        ("Cy", 10),
        ("Ana", 6),
        ("Bo", 2),
    ]


@pytest.mark.parametrize(
    ("settings", "more", "gm", "gain"),
    [
        ("", "note Nothing", False, "before every foe"),
        ("", "add Rat hp=1 real=yes", False, "before Orc"),
        ("bids=sealed", "note Nothing", False, "before Orc unless they outbid you"),
        ("bids=sealed", "bid Orc 1", True, "before every foe"),
    ],
)
def test_a_bid_preview_promises_only_what_is_known(settings, more, gm, gain):
    fight = play(
        f"rules hp-bid {settings}; add Ana side=party hp=9 roll=3; add Orc hp=9 roll=4 lot=1; start; {more}"
    )
    board = fight._table.history.board
    ana = board.slots[board.ids["ana"]]
    first = previews.bidding(board, GM if gm else Viewer(seat=ana.id), ana).buys[0]
    assert (first.points, first.gains) == (3 if gm else 2, gain)
