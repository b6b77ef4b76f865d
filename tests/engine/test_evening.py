"""Temporary HP, counters, effects that act, events and free rolls. Each result is worked out in its test."""

import re

import pytest
from playing import actors, logged, order, play, play_own, refusal, row, seen

from whosup import Refused
from whosup.engine.loading import load
from whosup.engine.viewer import DISPLAY
from whosup.lab.odds.warnings import warnings
from whosup.rules.reading import builtin_names

OWN = 'format = 1\ntitle = "Mine"\n'
PAIR = "add Ana hp=20 ac=15 roll=18 side=party; add Bor hp=20 roll=5"
DND = f"rules dnd5e; {PAIR}; start"
DYING = f"rules dnd5e death_saves=yes; {PAIR}; add Cy hp=9 roll=2 side=party; start; act; damage Ana 20"
# Hua is up on 36 - 7 - 8 = 21. A complex action lasts 10, so she is next on 21 + 10 + 36 - 7 - 10 = 50.
COUNT = "rules sr-roundless; add Hua reaction=7 dice=2 roll=8,10,10,10 side=party; start"


def saves(*results):
    """From Bor's turn in DYING, one save on each of Ana's turns, and then on to Bor's again."""
    return "; ".join(f"act; act; react Ana {result}; pass" for result in results)


def stat(fight, name, key="hp"):
    return fight.summary()["combatants"][name][key]


def effects(fight):
    return [(effect["name"], *effect["on"]) for effect in fight.summary()["effects"]]


def left(fight, name):
    return fight.summary()["counters"][name]


def stops_and_turns(fight, most):
    told = []
    for _ in range(most):
        told.append((seen(fight).up.name, seen(fight).time))
        play("land" if seen(fight).up.is_stop else "act", fight)
    return told


@pytest.mark.parametrize("rule", builtin_names())
def test_they_work_under_every_rule_before_the_start(rule):
    fight = play(f"rules {rule}")
    needed = [
        name for name, field in fight._table.history.rule.stats.items() if field.required and name != "hp"
    ]
    play(f"add Ana hp=20 ac=12 {' '.join(f'{name}=5' for name in needed)}", fight)
    play("temp Ana 4; counter Ana Arrows 3; spend Ana arrows; effect Ana Ward ac+=2; damage Ana 6", fight)
    play("event Watch in 2 rounds; dice 2d6; set Ana ac+=1; start", fight)
    assert [stat(fight, "Ana", key) for key in ("hp", "temp_hp", "ac")] == [18, 0, 15]
    assert left(fight, "Ana")["Arrows"] == 2


def test_temporary_hp_end_at_0_and_are_never_bid():
    assert stat(play(f"{DND}; temp Ana 5; temp Ana 0; damage Ana 1"), "Ana") == 19
    fight = play("rules hp-bid; add Ana hp=3 side=party; add Bor hp=3; temp Ana 9; start")
    assert "at most 2" in refusal(fight, "bid Ana 3")


def test_temporary_hp_do_not_take_stun():
    fight = play(f"{COUNT}; temp Hua 5; damage Hua 3 track=stun")
    assert (stat(fight, "Hua", "stun"), stat(fight, "Hua", "temp_hp")) == (3, 5)


def test_a_rule_keeps_its_own_stats_of_these_names():
    rule = 'format = 1\ntitle = "Mine"\n[rounds]\nscore = "temp_hp + hurts + before"\n'
    rule += "".join(f"[stats.{name}]\ndefault = 1\n" for name in ("temp_hp", "hurts", "before"))
    fight = play_own(rule, "add Ana hp=9 temp_hp=4; temp Ana 2; damage Ana 3; effect Ana Up hurts+=5; start")
    assert (stat(fight, "Ana"), stat(fight, "Ana", "temp_hp"), order(fight)) == (8, 4, [("Ana", 11)])


def test_more_than_is_left_cannot_be_spent():
    fight = play(f'{DND}; counter Bor "Level 3" 2; spend Bor Level 3')
    assert refusal(fight, "spend Bor Level 3 2") == "Bor has only 1 Level 3 left"
    assert left(play("refill Bor Level 3", fight), "Bor")["Level 3"] == 2


def test_each_counter_refills_at_its_own_moment():
    fight = play(DND)
    for when in ("turn", "round", "rest", "never"):
        play(f"counter Bor {when} 1 refill={when}; spend Bor {when}", fight)
    play("spend Ana reaction; act", fight)
    assert left(fight, "Bor") == {"Reaction": 1, "turn": 1, "round": 0, "rest": 0, "never": 0}
    assert left(fight, "Ana") == {"Reaction": 0}
    play("act", fight)
    assert left(fight, "Bor") == {"Reaction": 1, "turn": 1, "round": 1, "rest": 0, "never": 0}
    assert left(fight, "Ana") == {"Reaction": 1}


def test_on_the_count_a_round_is_its_worth_of_counts():
    fight = play(f"{COUNT}; counter Hua Pool 4 refill=round; spend Hua Pool 4")
    fight = play("effect Hua Dazed until end of round; event Bell at 29; act complex", fight)
    assert (left(fight, "Hua"), effects(fight)) == ({"Pool": 0}, [("Dazed", "Hua")])
    assert (left(play("land", fight), "Hua"), effects(fight)) == ({"Pool": 4}, [])


def test_a_counter_of_0_takes_away_even_the_rules():
    assert "Ana" not in play(f"{DND}; counter Ana reaction 0").summary()["counters"]


def test_effects_add_up_and_leave_the_stat_as_it_was():
    fight = play(f"{DND}; effect Ana Shield ac+=5; effect Ana Slow ac-=2; set Ana ac+=1")
    assert stat(fight, "Ana", "ac") == 19
    assert stat(play("clear Ana", fight), "Ana", "ac") == 16


def test_an_effect_that_ends_moves_its_bearer_back_before_they_act():
    # Haste puts Bor on 5 + 10, ahead of Cy. It ends on Ana's place in round 2, so Cy is then before him.
    fight = play(
        f"{DND}; add Cy roll=9; effect Bor Haste for 1 round bonus+=10; act; act; act; act; act; act"
    )
    assert actors(fight) == ["Ana", "Bor", "Cy", "Ana", "Cy", "Bor"]


def test_a_raised_maximum_can_be_healed_to_and_is_lost_with_the_effect():
    fight = play(f"{DND}; effect Ana Aid max_hp+=5; heal Ana 9")
    assert (stat(fight, "Ana"), stat(fight, "Ana", "max_hp")) == (25, 25)
    play("damage Ana 1; clear Ana Aid", fight)
    assert (stat(fight, "Ana"), stat(fight, "Ana", "max_hp")) == (20, 20)


def test_an_effect_can_put_someone_down_while_it_lasts():
    rule = f'{OWN}down = "might < 1"\n[stats.might]\ndefault = 3\n[rounds]\nscore = "might"\n'
    fight = play_own(
        rule, "add Ana might=5; add Bor; start; effect Bor Weak might-=3 until end of round; act"
    )
    assert (logged(fight, "Bor is down"), logged(fight, "Bor is up again")) == (1, 1)
    assert (seen(fight).time, order(fight)) == (2, [("Ana", 5), ("Bor", 3)])


def test_a_bid_from_a_raised_stat_is_paid_once():
    rule = f'{OWN}[stats.grit]\ndefault = 6\n[rounds]\nscore = "1"\n[bids]\npays = "grit"\n'
    fight = play_own(rule, "add Ana; effect Ana Rally grit+=4; start; bid Ana 2; go; clear Ana")
    assert stat(fight, "Ana", "grit") == 4


def test_turns_are_counted_for_each_bearer():
    # Ana is in the middle of her turn, which therefore does not count.
    fight = play(f"{DND}; effect Ana,Bor Poison for 2 turns hurts=2; act; act; act")
    assert effects(fight) == [("Poison", "Ana", "Bor")]
    assert effects(play("act", fight)) == [("Poison", "Ana")]
    assert effects(play("act; act", fight)) == []
    assert (stat(fight, "Ana"), stat(fight, "Bor")) == (16, 16)


def test_an_effect_that_kills_takes_the_turn_with_it():
    fight = play(f"{DND}; effect Bor Acid hurts=20 remind=Scream; act")
    assert (fight.summary()["up"], fight.summary()["round"]) == ("Ana", 2)
    assert [reminder["text"] for reminder in fight.summary()["reminders"]] == ["Bor: Scream"]


def test_an_effect_hurts_each_member_of_a_mob_and_lists_them():
    fight = play(f"{DND}; add Rat hp=5 roll=9 copies=2 mob=yes; effect Rat Fire hurts=2; act")
    assert (stat(fight, "Rat 1"), stat(fight, "Rat 2")) == (3, 3)
    assert effects(fight) == [("Fire", "Rat 1", "Rat 2")]


@pytest.mark.parametrize(
    ("length", "first", "last"),
    [
        ("until end of round", 2, 2),
        ("for 1 hour", 601, 601),
        ("for 1d4 rounds", 2, 5),
        ("for a minute", 11, 11),
        ("1d4 rounds", 2, 5),
    ],
)
def test_lengths(length, first, last):
    ends = {
        row(play(f"{DND}; effect Bor Hex {length}", seed=seed), "Bor").effects[0].count for seed in range(20)
    }
    assert ends == set(range(first, last + 1))


@pytest.mark.parametrize("ending", ["drop Ana", "remove Ana", "set Ana hp=0"])
def test_a_sustained_effect_ends_with_its_sustainer(ending):
    fight = play(f"{DND}; add Cy; effect Bor Held by=Ana; effect Bor Held by=Cy; effect Bor Held by=Ana")
    assert effects(fight) == [("Held", "Bor")] * 2
    assert [effect.by for effect in row(play(ending, fight), "Bor").effects] == ["Cy"]


@pytest.mark.parametrize(("damage", "dc"), [(3, 10), (21, 10), (23, 11)])
def test_the_concentration_save(damage, dc):
    fight = play(f"{DND}; effect Bor Held by=Ana; temp Ana 9; damage Bor 1; damage Ana {damage}")
    assert [each["text"] for each in fight.summary()["reminders"]] == [f"Ana: concentration save, DC {dc}"]


def test_each_blow_has_its_own_concentration_save():
    fight = play(f"{DND}; set Ana hp=99; effect Bor Held by=Ana; damage Ana 30; damage Ana 3; damage Ana 3")

    def due():
        return [each["text"][-5:] for each in fight.summary()["reminders"]]

    assert due() == ["DC 15", "DC 10", "DC 10"]
    play(f"seen {fight.summary()['reminders'][1]['number']}", fight)
    assert due() == ["DC 15", "DC 10"]
    play("; ".join(["damage Ana 1"] * 15), fight)
    assert due() == ["DC 15", *["DC 10"] * 11]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("effect Ana Big ac=3", "write ac+=N or ac-=N"),
        ("effect Ana Big ac += 3", "without spaces"),
        ("effect Ana Big hp+=3", "use temp"),
        ("effect Ana Big side+=3", "not a number"),
        ("effect Ana Fire hurts=lots", "whole number or dice"),
        ("effect Ana Fire by=Nobody", "Nobody"),
        ("effect Ana Fire for 0 turns", "more than 0"),
        ("set Bor ac+=1", "has no ac"),
        ("drop Ana", "sustains nothing"),
        ("counter Ana Ki 3 refill=often", "turn, round, rest"),
        ("counter Ana Ki -1", "at least 0"),
        ("spend Ana Reaction -1", "at least 1"),
        ("temp Ana -3", "at least 0"),
        ("event Lair at noon", "whole number"),
        ("event Lair in 0 rounds", "more than 0"),
        ("cancel Lair", "no event"),
        ("dice 7", "no dice"),
        ("dice 5000d6", "limit"),
        ("attack Ana", "no roll to hit"),
        ("rejoin Ana Bor", "not a mob"),
    ],
)
def test_refusals(command, cause):
    assert cause in refusal(play(DND), command)


def test_a_change_is_relative_and_a_signed_value_is_not():
    fight = play(f"{DND}; set Ana bonus=3; set Ana bonus-=1; set Bor bonus=3; set Bor bonus=+2 hp-=25")
    assert [stat(fight, "Ana", "bonus"), stat(fight, "Bor", "bonus"), stat(fight, "Bor")] == [2, 2, 0]


def test_half_is_of_one_roll():
    for seed in range(8):
        fight = play(f"{DND}; damage Ana,Bor 3d6 half=Bor", seed=seed)
        assert 20 - stat(fight, "Bor") == (20 - stat(fight, "Ana")) // 2


def test_an_event_comes_after_the_turns_tied_with_it():
    fight = play(
        f"rules dnd5e; {PAIR}; event Lair at 18 repeat=yes; event Bell at 20; event Gong at 0; start"
    )
    round_1 = [("Bell", 1), ("Ana", 1), ("Lair", 1), ("Bor", 1), ("Gong", 1)]
    assert stops_and_turns(fight, 8) == [*round_1, ("Ana", 2), ("Lair", 2), ("Bor", 2)]
    assert stops_and_turns(play("cancel lair", fight), 2) == [("Ana", 3), ("Bor", 3)]


def test_an_event_whose_number_has_passed_waits_for_the_next_round():
    fight = play(f"{DND}; act; event Lair at 20; event Watch in 1 round")
    assert stops_and_turns(fight, 5) == [("Bor", 1), ("Lair", 2), ("Ana", 2), ("Bor", 2), ("Watch", 2)]


def test_events_on_the_count():
    fight = play(f"{COUNT}; event Grenade at 50; event Drip at 25 repeat=yes; act complex")
    assert stops_and_turns(fight, 4) == [("Drip", 25), ("Hua", 50), ("Grenade", 50), ("Drip", 55)]
    assert "never runs backwards" in refusal(fight, "event Late at 3")


def test_act_goes_past_an_event_as_past_a_landing():
    fight = play(f"{DND}; event Lair at 10 repeat=yes; act")
    assert fight.summary()["up"] is None
    assert actors(play("act; act", fight)) == ["Ana", "Bor", "Ana"]


def test_where_people_pick_an_event_ends_the_round():
    fight = play("rules popcorn; add Ana; add Bor; event Lair at 20; start; pick Ana; act; act")
    assert (seen(fight).up.name, seen(fight).time) == ("Lair", 1)


def test_players_learn_of_an_event_only_when_it_happens():
    fight = play(f"{DND}; event Watch at 10; event Poison at 9 secret=yes")
    assert "Watch" not in repr((seen(fight, DISPLAY), fight.summary(players=True), fight.log(players=True)))
    assert seen(play("act", fight), DISPLAY).up.name == "Watch"
    assert "Poison" not in repr((seen(play("land", fight), DISPLAY), fight.log(players=True)))


def test_free_rolls_change_no_other_roll():
    cast = "rules sr2; add Ana reaction=5 dice=1d3; add Bor reaction=5 hp=99 deals=d6"
    fights = [
        play(f"{cast}; {extra}; start; damage Bor 2d6; act; act; act; act")
        for extra in ("note none", "dice 3d6; dice d6 by=Ana; attack Bor")
    ]
    assert fights[0].summary() == fights[1].summary()


def test_the_gms_rolls_are_secret_unless_shown():
    fight = play(f"{DND}; dice 1d1+41; dice 1d1 + 76 show=yes")
    assert [line for line in fight.log(players=True) if "rolls" in line] == ["The GM rolls 1d1 + 76: 77"]
    assert logged(fight, "42") == 1


def test_an_attack_rolls_the_attackers_side_and_hurts_nobody():
    fight = play(f'{DND}; learn Bor Bite hit="1d1 + 4 >= target.ac" deals=3d1+2; attack Bor bite')
    assert (logged(fight, "Bor rolls Bite: 5 to hit, 5 damage"), stat(fight, "Ana")) == (1, 20)


@pytest.mark.parametrize("die", ["d20", "2d20kh1", "2d20kl1"])
def test_an_attack_names_a_natural_20_or_1_and_no_other_roll(die):
    fight = play(f'{DND}; learn Bor Bite hit="1d1 + {die} + 4 >= target.ac"' + "; attack Bor bite" * 200)
    totals = re.findall(r"rolls Bite: (.*?) \(rolled", "\n".join(fight.log()))
    named = {"25 to hit": " (natural 20)", "6 to hit": " (natural 1)"}
    assert any("natural" in total for total in totals)
    for total in totals:
        bare = total.partition(" (")[0]
        assert total == bare + named.get(bare, "")


def test_a_newcomer_takes_the_mobs_place():
    fight = play(f"{DND}; add Rat hp=5 roll=9 copies=2 mob=yes; add Pup hp=5 roll=1; rejoin Pup Rat")
    assert order(fight) == [("Ana", 18), ("Rat", 9), ("Bor", 5)]
    assert [member.name for member in row(fight, "Rat").members] == ["Rat 1", "Rat 2", "Pup"]


@pytest.mark.parametrize(
    ("commands", "state", "hp"),
    [
        (saves("success", "failure", "success", "failure"), "dying", 0),
        (saves("success", "success", "success"), "stable", 0),
        (saves("failure", "natural 1"), "dead", 0),
        (saves("natural 1", "natural 20"), "", 1),
        ("damage Ana 1; damage Ana 19", "dying", 0),
        ("damage Ana 1; damage Ana 1; damage Ana 1", "dead", 0),
        ("damage Ana 20", "dead", 0),
        (f"heal Ana 5; damage Ana 24; {saves('natural 1')}", "dying", 0),
        ("heal Ana 5; damage Ana 25", "dead", 0),
        (f"{saves('natural 1')}; heal Ana 1; damage Ana 1; {saves('natural 1')}", "dying", 0),
        (f"{saves('natural 1', 'success', 'success', 'success')}; damage Ana 1", "dying", 0),
        ("damage Ana 1; react Ana critical hit", "dying", 0),
        (f"{saves('failure')}; damage Ana 1; react Ana critical hit", "dead", 0),
        (f"damage Ana 1; react Ana critical hit; {saves('failure')}", "dead", 0),
        ("react Ana failure; setting death_saves=no", "", 0),
    ],
)
def test_death_saves(commands, state, hp):
    fight = play(f"{DYING}; {commands}")
    assert (row(fight, "Ana").members[0].state, stat(fight, "Ana")) == (state, hp)
    assert ("Ana" in actors(play("act; act; act", fight))[1:]) == (state == "dying" or hp > 0)


def test_a_turn_has_one_death_save_which_an_undo_gives_back():
    fight = play(f"{DYING}; act; act; react Ana failure")
    assert (fight.up, row(fight, "Ana").reactions) == ("Ana", ())
    assert "only one a turn" in refusal(fight, "react Ana failure")
    play("undo; react Ana success; pass", fight)
    assert (stat(fight, "Ana", "successes"), stat(fight, "Ana", "failures")) == (1, 0)
    assert row(fight, "Ana").reactions == ()
    assert len(row(play("act; act", fight), "Ana").reactions) == 4


def test_each_blow_at_0_hp_can_be_marked_as_critical_once():
    fight = play(DYING)
    assert "critical hit" not in row(fight, "Ana").reactions
    assert "critical hit" in row(play("damage Ana 1", fight), "Ana").reactions
    assert stat(play("react Ana critical hit", fight), "Ana", "failures") == 2
    assert "has just taken at 0 HP" in refusal(fight, "react Ana critical hit")
    for later in ("act; act", "heal Ana 1; damage Ana 1"):
        assert "critical hit" not in row(play(f"{DYING}; damage Ana 1; {later}"), "Ana").reactions


def test_only_the_dying_are_offered_death_saves_and_foes_just_die():
    fight = play(f"{DYING}; damage Bor 20")
    assert (len(row(fight, "Ana").reactions), row(fight, "Cy").reactions) == (4, ())
    assert row(fight, "Bor").doing == "down"


@pytest.mark.parametrize(("rule", "hp"), [("sr2", 5), ("sr-roundless", 5), ("sr5", 8)])
def test_stun_overflows_only_with_the_setting(rule, hp):
    own = "reaction=4" + " intuition=3" * (rule == "sr5")
    blows = f"add Hua {own}; start; damage Hua 7 track=stun; damage Hua 8 track=stun"
    assert stat(play(f"rules {rule}; {blows}"), "Hua") == 10
    assert stat(play(f"rules {rule} stun_overflows=yes; {blows}"), "Hua") == hp


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        ('[counters.Ki]\nonly_with = "monk"', "yes-or-no setting"),
        ('[counters.Ki]\nonly_with = "monks"\nmost = "wis"', "wis"),
        ("[counters.Ki]\n[counters.ki]", "same title"),
        ('[states.out]\nwhen = "hp < 1"\nshows = ["saves"]', "variable"),
    ],
)
def test_mistakes_in_a_rule_are_found_even_in_a_part_that_is_off(part, cause):
    with pytest.raises(Refused, match=cause):
        load(
            f'format = 1\ntitle = "Mine"\n[settings.monks]\ndefault = false\n[rounds]\nscore = "1"\n{part}',
            "mine",
        )


def test_a_stat_that_only_an_optional_part_reads_is_not_called_idle():
    parts = (
        '[settings.monks]\ndefault = false\n[stats.wis]\ndefault = 1\nusual = [1, 5]\n[rounds]\nscore = "1"\n'
    )
    assert len(warnings(load(OWN + parts, "mine"))) == 1
    assert warnings(load(f'{OWN}{parts}[counters.Ki]\nonly_with = "monks"\nmost = "wis"', "mine")) == []


def test_foes_health_is_a_word_and_only_if_the_gm_allows():
    fight = play(DND)
    assert row(fight, "Bor", DISPLAY).members[0].health == ""
    words = [
        row(play(command, fight), "Bor", DISPLAY).members[0].health
        for command in ("screens health=yes", "damage Bor 9", "damage Bor 1", "damage Bor 10")
    ]
    assert words == ["unhurt", "hurt", "bloodied", "down"]


def test_players_are_told_no_secrets():
    fight = play(f"{DND}; counter Ana Taint 7 secret=yes; spend Ana Taint; counter Ana Taint 8")
    play("counter Bor Legendary 3; temp Bor 77; notes Ana a spy; effect Ana Curse hurts=1 secret=yes", fight)
    play(
        'effect Bor Rage bonus+=1 remind="flees next"; add Imp hidden=yes; effect Ana Hex by=Imp; act; act',
        fight,
    )
    told = repr((seen(fight, DISPLAY), fight.summary(players=True), fight.log(players=True)))
    secrets = ("Taint", "Legendary", "77", "spy", "Curse", "Bonus +1", "flees", "Imp")
    assert [word for word in secrets if word in told] == []
    assert "Hex" in told
