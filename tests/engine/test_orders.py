"""Picks, decks, bags, steps and swaps at their edges. Whole fights are in the cases and the models."""

import json

import pytest
from playing import actors, logged, play, play_own, refusal, row, seen

from whosup.engine.viewer import DISPLAY, Viewer
from whosup.errors import Forbidden
from whosup.views.offers import offers
from whosup.web.access.permissions import players_command

PARTY = "add Ann side=party hp=5; add Bo side=party hp=5"


def choices(fight, players=False):
    return fight.summary(players=players).get("choices")


def from_phone(fight, name, line):
    board = fight._table.history.board
    slot = next(slot for slot in board.slots.values() if board.name(slot.id) == name)
    return players_command(board, slot, line).line


# Picking


def test_a_pick_of_someone_who_may_not_go_names_those_who_may():
    fight = play(f"rules lancer; {PARTY}; add Orc; start")
    assert refusal(fight, "pick Orc") == "Orc may not go now; pick one of Ann, Bo"
    assert "waits for a pick" in refusal(fight, "act")
    assert "waits for a pick" in refusal(fight, "go")


def test_a_pick_can_be_changed_until_they_act_and_the_next_pick_is_then_the_new_ones():
    fight = play(
        f"rules popcorn; {PARTY}; add Orc; add Wolf; start; pick Orc; act; pick Ann; pick Bo; pick Bo; act"
    )
    assert actors(fight) == ["Orc", "Bo"]
    assert choices(fight) == ["Ann", "Wolf"]
    assert seen(fight).waiting_for == "Bo picks who is next"


@pytest.mark.parametrize(
    ("change", "up", "left"),
    [
        ("remove Ann", "Bo", None),
        ("damage Bo 5", "Ann", None),
        ("remove Ann, Bo", "Orc", None),
        ("set Bo side=foes", "Ann", None),
        ("add Cy side=party", None, ["Ann", "Bo", "Cy"]),
    ],
)
def test_the_choices_follow_the_fight_while_a_pick_is_awaited(change, up, left):
    fight = play(f"rules lancer; {PARTY}; add Orc; start; {change}")
    assert (fight.up, choices(fight)) == (up, left)


def test_a_newcomer_can_take_the_turn_of_the_only_one_who_was_left():
    assert play(f"rules popcorn; {PARTY}; start; pick Ann; act; add Orc; pick Orc").up == "Orc"


def test_three_sides_go_round_and_settings_decide_who_opens():
    cast = "add Orc; add Ann side=party activations=2; add Elf side=fey"
    assert actors(play(f"rules lancer; {cast}; start" + "; act" * 6)) == [
        "Ann",
        "Orc",
        "Elf",
        "Ann",
        "Orc",
        "Elf",
    ]
    assert play(f"rules lancer opens=same; {cast}; start" + "; act" * 4).up == "Ann"
    assert play(f"rules popcorn pick_self=no; {PARTY}; start; pick Ann; act; act").up == "Ann"


@pytest.mark.parametrize(
    ("rule", "cast"),
    [
        ("dnd5e", "add Ann roll=9; add Bo roll=9; add Orc roll=3"),
        ("hackmaster", "add Ann roll=2 speed=9; add Bo roll=2 speed=9; add Orc roll=5 speed=9"),
    ],
)
def test_under_any_rule_a_pick_settles_a_tie_for_one_turn(rule, cast):
    fight = play(f"rules {rule} ties=added; {cast}; start")
    assert refusal(fight, "pick Orc") == "Orc may not go now; pick one of Ann, Bo"
    play("pick Bo; act; act; act; act", fight)
    assert actors(fight) == ["Bo", "Ann", "Orc", "Ann"]


def test_a_player_picks_only_when_the_pick_is_theirs_and_by_the_names_that_they_know():
    fight = play(
        f"rules popcorn; {PARTY}; add Boss alias=Stranger; add Ghost hidden=yes; start; pick Ann; act"
    )
    assert (choices(fight), choices(fight, players=True)) == (["Bo", "Boss", "Ghost"], ["Bo", "Stranger"])
    assert from_phone(fight, "Ann", "pick stranger") == "pick Boss"
    answers = set()
    for player, name in (("Bo", "Bo"), ("Ann", "Boss"), ("Ann", "Ghost"), ("Ann", "Nobody")):
        with pytest.raises(Forbidden) as caught:
            from_phone(fight, player, f"pick {name}")
        answers.add(caught.value.cause)
    assert len(answers) == 1


def test_players_are_not_told_whose_turn_it_is_if_they_can_see_none_of_that_side():
    fight = play("rules lancer; add Ann side=party; add Imp copies=2 side=Strahd hidden=yes; start; act")
    assert (seen(fight).waiting_for, seen(fight, DISPLAY).waiting_for) == ("Strahd's turn", "Over to the GM")
    assert seen(play("set Imp 1 hidden=no", fight), DISPLAY).waiting_for == "Foes' turn"


def test_a_removed_combatants_slot_stays_for_their_side():
    cast = "add Ann side=party roll=1s; add Boss roll=3s; add Imp roll=1a"
    assert play(f"rules genesys; {cast}; start; remove Boss").up == "Imp"


@pytest.mark.parametrize(
    ("typed", "shown"), [("2s1a", "2s1a"), ("SSA", "2s1a"), ("2a", "0s2a"), ("0", "0s0a")]
)
def test_symbols_are_read_as_people_write_them(typed, shown):
    assert row(play(f"rules genesys; add Ann real=yes; start; roll Ann {typed}"), "Ann").label == shown


def test_symbols_that_the_dice_cannot_show_are_refused():
    fight = play("rules genesys; add Ann real=yes; start")
    assert refusal(fight, "roll Ann 5s").endswith("cannot show 5s0a")
    assert refusal(fight, "roll Ann 21") == 'a roll needs symbols, such as 2s1a, not "21"'


# Decks


def test_a_card_that_the_deck_lacks_or_that_is_out_is_refused():
    fight = play("rules savage-worlds; add Ann; add Bo real=yes; deal Ann 10h; start")
    assert refusal(fight, "deal Bo 1S").startswith('the deck has no card "1S"')
    assert refusal(fight, "deal Bo 10♥") == "10♥ is out of the deck"
    assert refusal(fight, "act").startswith("nobody is up: the fight waits for the cards of Bo; use deal")
    assert play("deal Bo Black_Joker", fight).up == "Bo"


@pytest.mark.parametrize("change", ["remove Bo", "damage Bo 5", "set Bo real=no", "go", "deal Bo"])
def test_the_fight_does_not_wait_for_a_card_for_ever(change):
    assert (
        play(f"rules savage-worlds; {PARTY}; set Bo real=yes; deal Ann black-joker; start; {change}").up
        == "Ann"
    )


def test_a_queued_card_that_is_out_is_dropped_with_a_notice():
    fight = play(f"rules savage-worlds; {PARTY}; deal Ann AS; deal Bo AS 2C; start")
    assert (row(fight, "Bo").cards, logged(fight, "next card AS is dropped")) == (("2♣",), 1)


@pytest.mark.parametrize("seed", range(8))
def test_the_program_never_draws_a_card_that_is_queued_for_another(seed):
    fight = play(f"rules dragonbane; {PARTY}; deal Bo 1 2 3 4 5 6 7 8 9; start", seed=seed)
    assert row(fight, "Ann").cards == ("10",)


def test_a_deck_that_runs_out_takes_back_the_used_cards_but_not_those_in_hand():
    rule = 'format = 1\ntitle = "Five"\n[deck]\ncards = 5\nreshuffle = false'
    fight = play_own(rule, "add Orc copies=4; start")
    for _ in range(10):
        assert len({each.cards for each in seen(fight).rows}) == 4
        play("act; act; act; act", fight)
    assert logged(fight, "The deck has run out") >= 8


@pytest.mark.parametrize("more", ["add Imp", "set Orc 1 ferocity=2", "heal Fallen 1"])
def test_an_eleventh_card_is_refused_however_it_would_be_needed(more):
    fight = play("rules dragonbane; add Orc copies=10; add Fallen hp=0/3; start")
    assert "needs 11 cards a round, and the deck has 10. Make mobs" in refusal(fight, more)


@pytest.mark.parametrize("rule", ["savage-worlds", "dragonbane", "troika"])
def test_undo_buys_no_redraw(rule):
    fight = play(f"rules {rule}; {PARTY}; add Cy side=party; start")
    first = actors(play("act;" * 12, fight)), fight.log()
    assert (actors(play("undo;" * 13 + "start;" + "act;" * 12, fight)), fight.log()) == first


def test_a_round_in_which_everyone_holds_goes_on_when_one_resumes():
    fight = play(f"rules savage-worlds; {PARTY}; deal Ann AS 5H; deal Bo KS; start; hold; hold")
    assert (fight.summary()["round"], fight.up) == (2, None)
    assert play("resume Ann; act", fight).summary()["round"] == 3
    assert [row(fight, name).cards for name in ("Ann", "Bo")] == [("5♥",), ()]


def test_a_swap_by_the_rule_is_only_with_someone_later_who_has_not_begun_one():
    cards = "deal Ann 1; deal Bo 3; deal Troll 5 9"
    fight = play(f"rules dragonbane; {PARTY}; add Troll ferocity=2; {cards}; start")
    assert refusal(fight, "swap Bo Troll") == "under this rule only whoever is up may swap"
    play("swap Ann Bo", fight)
    assert refusal(fight, "swap Bo Ann").endswith("they have already begun a swap this round")
    assert from_phone(fight, "Bo", "swap Troll card=9") == "swap Bo Troll card=9"
    assert actors(play("swap Bo Troll card=9; act; act; act; act", fight)) == ["Troll", "Ann", "Troll", "Bo"]


def test_a_swap_of_scores_lasts_one_round_and_trades_ties_too():
    cast = "add Ann roll=15; add Bo roll=9; add Cy roll=9; add Orc roll=2"
    fight = play(f"rules dnd5e ties=added; {cast}; start; swap Ann Cy" + "; act" * 8)
    assert actors(fight) == ["Cy", "Bo", "Ann", "Orc", "Ann", "Bo", "Cy", "Orc"]
    assert refusal(play("act", fight), "swap Ann Orc") == "Ann has no turn to come that they could swap"


def test_a_swap_on_the_count_trades_the_next_turns():
    cast = "add Ann roll=2 speed=10; add Bo roll=5 speed=10; add Orc roll=5 speed=10"
    fight = play(f"rules hackmaster ties=added; {cast}; start; swap Ann Orc; act; act; act")
    assert [(turn["who"], turn["start"]) for turn in fight.summary()["turns"]] == [
        ("Orc", 2),
        ("Bo", 5),
        ("Ann", 5),
    ]


# The bag


def bag(fight, viewer=DISPLAY):
    return {chip.label: chip.count for chip in seen(fight, viewer).piles[0].chips}


def test_players_count_only_the_tokens_of_those_whom_they_can_see():
    cast = "add Orc tokens=3; add Ghost tokens=5 hidden=yes; add Spy side=party hidden=yes; add V side=Vecna"
    fight = play(f"rules troika; add Ann side=party; {cast}; draw Ann; start")
    assert bag(fight) == {"Ann": 1, "Foes": 5, "End of round": 1}
    assert "Vecna" not in json.dumps([repr(seen(fight, DISPLAY).piles), fight.log(players=True)])


@pytest.mark.parametrize(("setting", "left"), [("stay", 4), ("leave", 2)])
def test_the_tokens_of_the_fallen_stay_or_leave(setting, left):
    fight = play(f"rules troika fallen_tokens={setting}; {PARTY}; add Orc copies=2 hp=1; draw Ann; start")
    assert bag(play("damage Orc 1 1", fight))["Foes"] == left


def test_a_real_bag_is_waited_for_and_refuses_a_token_that_it_lacks():
    fight = play("rules troika; add Ann side=party tokens=1 real=yes; add Orc; start; draw Ann; act")
    assert refusal(fight, "act").startswith("nobody is up: the fight waits for a token; use draw")
    assert refusal(fight, "draw Ann") == "the bag has no token left for Ann"
    assert refusal(fight, "draw Dragon").startswith('there is no token "Dragon"')
    assert play("draw end", fight).summary()["round"] == 2


def test_a_bag_with_no_tokens_to_use_does_not_spin():
    fight = play("rules troika; add Ann tokens=0; start")
    assert (fight.up, fight.summary()["round"]) == (None, 1)
    assert play("add Orc tokens=9; draw foes", fight).summary()["phase"] == "pick"


def test_naming_a_pooled_foe_gives_them_the_turn_and_the_pick_can_still_change():
    fight = play("rules troika; add Orc copies=2; draw Orc 2; start")
    assert (fight.up, play("pick Orc 1", fight).up) == ("Orc 2", "Orc 1")


# Steps and simultaneous turns


def test_the_dropped_take_their_simultaneous_turn_and_no_other():
    fight = play(
        f"rules labyrinth-lord ties=added; {PARTY}; add Orc hp=1; roll party 3 6; roll foes 3; start"
    )
    play("damage Orc 1; act; act", fight)
    assert (fight.up, row(fight, "Orc").lingers) == ("Orc", True)
    assert actors(play("act; act; act; act", fight)) == ["Ann", "Bo", "Orc", "Ann", "Bo", "Ann"]


@pytest.mark.parametrize(("settings", "foes"), [("simultaneous=no", 3), ("", 2)])
def test_otherwise_the_dropped_lose_their_turn(settings, foes):
    start = (
        f"rules labyrinth-lord ties=added {settings}; {PARTY}; add Orc hp=1; roll party 3; roll foes {foes}"
    )
    assert actors(play(f"{start}; start; damage Orc, Bo 5; act; act")) == ["Ann", "Ann"]


@pytest.mark.parametrize(("foes", "spoiled"), [(5, 1), (3, 0)])
def test_only_the_side_that_won_spoils_a_spell(foes, spoiled):
    start = f"rules bx; add Ann side=party hp=9; add Orc; roll party 3; roll foes {foes}; start"
    assert (
        logged(play(f"{start}; declare Ann cast; declare Orc shoot; go; damage Ann 1"), "spoiled") == spoiled
    )


def test_go_lets_everyone_who_could_be_picked_wait_for_a_later_step():
    rule = 'format = 1\ntitle = "T"\n[picking]\nby = "side"\n[steps.fast]\noptional = true\n[steps.slow]'
    fight = play_own(rule, f"{PARTY}; add Orc; start; go; act; pick Bo; act; act")
    assert [(turn["who"], turn["step"]) for turn in fight.summary()["turns"]] == [
        ("Orc", "fast"),
        ("Bo", "slow"),
        ("Ann", "slow"),
    ]


# Bids


def test_a_side_bids_through_each_member_who_may():
    cast = "add Ann side=party hp=9 roll=1; add Bo side=party hp=2 roll=1; add Orc hp=9 roll=2"
    fight = play(f"rules ll-bid; {cast}; start; bid party 2; go")
    assert [stats["hp"] for stats in fight.summary()["combatants"].values()] == [7, 2, 9]
    assert fight.up == "Ann"


def test_a_bid_on_the_count_never_brings_a_turn_before_the_present():
    fight = play(
        "rules sr-roundless-bid; add Ann reaction=9 roll=6; add Orc reaction=3 roll=1; start; bid Orc 9"
    )
    assert (row(fight, "Orc").number, fight.summary()["combatants"]["Orc"]["hp"], fight.up) == (21, 1, "Ann")
    assert refusal(fight, "bid Ann 1") == "Ann cannot bid just now: they are not waiting for a turn"
    assert "can bid at most 0" in refusal(fight, "bid Orc 1")


def test_hp_bid_can_roll_every_round():
    fight = play("rules hp-bid reroll=yes; add Ann hp=5 roll=3,8; start; go; act; go; act")
    assert [turn["score"] for turn in fight.summary()["turns"]] == [3, 8]


def test_splittermonds_ini_and_opening_ties():
    cast = "add Ann intuition=2 roll=4; add Bo intuition=5 ini=7 roll=3; start"
    assert play(f"rules splittermond ties=added; {cast}").up == "Ann"
    fight = play(f"rules splittermond ties=added intuition_ties=yes; {cast}")
    assert (fight.up, fight.summary()["count"]) == ("Bo", 4)


# Cards that are dealt once, or by a roll, or from a real deck

HEAD = 'format = 1\ntitle = "Mine"\n'
DEALT_ONCE = HEAD + '[deck]\ncards = 4\neach = "fight"\n[rounds]\norder = "low"'
BY_ROLL = HEAD + '[rolls.quick]\ndice = "d4"\neach = "round"\n[deck]\ncards = 6\nhand = "quick"'


def cards(fight):
    return [(turn["who"], turn["card"]) for turn in fight.summary()["turns"]]


def test_cards_that_are_dealt_once_are_kept_and_so_is_a_swap():
    fight = play_own(DEALT_ONCE, "add Ann; add Bo; deal Ann 1; deal Bo 3; start; act; act; swap Ann Bo")
    play("act; act; act", fight)
    assert cards(fight) == [("Ann", "1"), ("Bo", "3"), ("Bo", "1"), ("Ann", "3"), ("Bo", "1")]
    assert [(step.name, step.next_round) for step in seen(fight).order] == [("Bo", True), ("Ann", True)]


def test_the_card_of_the_fallen_can_go_to_a_newcomer_and_is_then_not_theirs():
    four = "; ".join(f"add {name} hp=1; deal {name} {card}" for card, name in enumerate("ABCD", 1))
    fight = play_own(DEALT_ONCE, f"{four}; start; damage B 1; add E; remove D; heal B 1")
    play("act; act; act; act", fight)
    assert cards(fight) == [("A", "1"), ("E", "2"), ("C", "3"), ("B", "4")]


def test_a_roll_decides_how_many_cards_and_real_dice_come_before_any_card():
    fight = play_own(BY_ROLL, "add Ann real=yes; add Bo roll=4; start")
    assert not logged(fight, " draws ")
    play("roll Ann 2; deal Ann 6 1" + "; act" * 6, fight)
    assert cards(fight) == [("Ann", "6"), *(("Bo", card) for card in "5432"), ("Ann", "1")]


def test_good_rolls_that_empty_the_deck_stop_nothing():
    fight = play_own(BY_ROLL, "add Ann roll=4; add Bo roll=4; start" + "; act" * 6)
    assert sorted(actors(fight)) == ["Ann"] * 4 + ["Bo"] * 2
    assert fight.summary()["round"] == 2


def test_a_score_that_is_not_the_cards_own_is_logged_beside_it():
    rule = HEAD + '[deck]\ncards = 6\n[rounds]\nscore = "card + 10"'
    assert logged(play_own(rule, "add Ann; deal Ann 2; start; act"), "Ann acts on 12, with 2")


@pytest.mark.parametrize("then", ["deal Ann 3", "damage Ann 5", "remove Ann", "set Ann real=no", "go"])
def test_the_program_deals_once_the_real_cards_are_in(then):
    fight = play("rules dragonbane; add Orc copies=9; add Ann hp=5 real=yes; start")
    assert not logged(fight, " draws ")
    assert row(fight, "Ann").doing == row(fight, "Orc 1").doing == "waiting"
    play(then, fight)
    assert all(row(fight, f"Orc {n}").cards for n in range(1, 10))
    assert fight.summary()["up"]


def test_a_real_card_that_must_be_drawn_again_is_told_of():
    fight = play("rules savage-worlds; add Ann real=yes quick=yes; start; deal Ann 3H")
    assert logged(fight, "Ann turns up 3♥, and draws again")


def test_a_held_turn_pays_for_a_parry():
    fight = play("rules dragonbane; add Ann; add Orc; deal Ann 1; start; hold; react Ann parry")
    assert "no turn left" in refusal(fight, "react Ann dodge")
    assert "hold" in refusal(fight, "resume Ann")


# What players can tell, and what they can change


def test_a_shuffle_does_not_tell_the_players_of_a_hidden_joker():
    fight = play("rules savage-worlds; add Ann side=party; add Ghost hidden=yes; deal Ghost red-joker")
    play("deal Ann 9S 8S; start; act; act", fight)
    assert logged(fight, "shuffled")
    assert not [line for line in fight.log(players=True) if "shuffled" in line]


@pytest.mark.parametrize(
    "setup",
    [
        "rules troika; add Orc tokens=1; add Ghost hidden=yes; draw foes foes; start; pick Orc; act",
        "rules genesys; add Orc; add Ghost hidden=yes; roll Ghost 3s; roll Orc 1s; start",
    ],
)
def test_a_hidden_foes_token_or_slot_is_not_announced_as_the_foes_turn(setup):
    fight = play(setup)
    assert (seen(fight).waiting_for, seen(fight, DISPLAY).waiting_for) == ("Foes' turn", "Over to the GM")


def test_undoing_and_adding_someone_changes_the_next_token_only_to_theirs():
    for seed in range(30):
        fight = play(f"rules troika; {PARTY}; add Cy side=party; draw Ann; start; act", seed=seed)
        before = fight.summary()["round"], fight.summary()["up"]
        after = play("undo; add Rat tokens=1; act", fight).summary()
        assert after["up"] == "Rat" or (after["round"], after["up"]) == before or before[0] > 1


def test_a_player_cannot_give_away_a_turn_in_which_a_blow_was_struck():
    fight = play(f"rules popcorn; {PARTY}; add Orc; start; pick Ann; act; pick Orc")
    assert from_phone(fight, "Ann", "pick Bo") == "pick Bo"
    play("damage Ann 3", fight)
    with pytest.raises(Forbidden):
        from_phone(fight, "Ann", "pick Bo")
    assert play("pick Bo", fight).summary()["up"] == "Bo"


def test_two_foes_with_one_alias_each_have_their_own_button():
    fight = play("rules popcorn; add Ann side=party; add Vampire alias=Cultist; add Thug alias=Cultist")
    board = play("start; pick Ann; act", fight)._table.history.board
    [offer] = offers(board, Viewer(seat=min(board.slots)))
    assert [from_phone(fight, "Ann", button.line) for button in offer.buttons] == [
        "pick Vampire",
        "pick Thug",
    ]


def test_those_who_are_still_to_go_are_listed_as_they_were_added():
    fight = play("rules popcorn; add Ann lot=3; add Bo lot=1; add Cy lot=2; start")
    assert [step.name for step in seen(fight).order] == ["Ann", "Bo", "Cy"]
