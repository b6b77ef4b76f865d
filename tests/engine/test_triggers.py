"""Variables, triggers, life states and decimals."""

import pytest
from playing import actors, logged, play, play_own, refusal, row, seen

from whosup import Refused
from whosup.engine.loading import load
from whosup.lab.odds.warnings import warnings

TOP = 'format = 1\ntitle = "T"\n'
FIXED = TOP + '[stats.dex]\ndefault = 0\n[rounds]\nscore = "dex"\n'
COUNT = TOP + '[stats.dex]\ndefault = 0\n[count]\nround = 10\nfirst = "9 - dex"\nwait = 7\n'
CAST = "add Ann side=party dex=9 hp=50; add Bo side=party dex=5 hp=50; add Orc dex=7 hp=50; start"


def trigger(when, name="t", **keys):
    return f'[triggers.{name}]\nwhen = "{when}"\n' + "".join(
        f"{key} = {value}\n" for key, value in keys.items()
    )


def reminders(fight):
    return [reminder["text"] for reminder in fight.summary()["reminders"]]


def stat(fight, name):
    return [stats[name] for stats in fight.summary()["combatants"].values()]


@pytest.mark.parametrize("clock", [FIXED, COUNT], ids=["rounds", "count"])
@pytest.mark.parametrize(
    ("when", "commands", "times"),
    [
        ("turn starts", "act", [1, 0, 1]),
        ("turn starts", "hold; resume Ann", [1, 0, 1]),
        ("turn ends", "act; pass", [1, 0, 1]),
        ("turn ends", "hold", [0, 0, 0]),
        ("acts", "act; pass", [1, 0, 0]),
        ("holds", "hold", [1, 0, 0]),
        ("resumes", "hold; resume Ann", [1, 0, 0]),
        ("takes damage", "damage Bo, Orc 1; damage Orc 0", [0, 1, 1]),
        ("deals damage", "damage Bo, Orc 1; damage Ann 1", [2, 0, 0]),
        ("is healed", "heal Bo 1", [0, 1, 0]),
        ("heals", "heal Bo 1", [1, 0, 0]),
        ("goes down", "damage Orc 50; damage Orc 1", [0, 0, 1]),
        ("drops someone", "damage Orc 50; damage Orc 1", [1, 0, 0]),
        ("round starts", "damage Bo 50; act; act; act; act", [2, 1, 2]),
        ("round ends", "damage Bo 50; act; act; act; act", [1, 0, 1]),
    ],
)
def test_each_event_happens_to_the_right_combatants(clock, when, commands, times):
    if clock is FIXED:
        commands = commands.replace("act; act; act; act", "act; act")
    fight = play_own(clock + "[variables.n]\n" + trigger(when, set='{ n = "n + 1" }'), f"{CAST}; {commands}")
    assert stat(fight, "n") == times


def test_a_turn_that_is_put_back_does_not_start_twice():
    rule = FIXED + trigger("turn starts", damage=1)
    fight = play_own(rule, "setting ties=added; add Ann hp=9; add Bo hp=9; start; pick Bo; act")
    assert (fight.up, stat(fight, "hp")) == ("Ann", [8, 8])


def test_a_variable_of_the_fight_is_set_once_a_round_and_read_by_everyone():
    rule = (
        TOP
        + "[rounds]\nscore = \"if side == 'party' then tide else 1\"\n"
        + '[variables.tide]\nof = "fight"\nmax = 2\n'
    )
    fight = play_own(
        rule + trigger("round ends", set='{ tide = "tide + 2" }'),
        "add Ann side=party; add Orc; start" + "; act" * 5,
    )
    assert (actors(fight), fight.summary()["variables"]) == (["Orc", "Ann", "Ann", "Orc", "Ann"], {"tide": 2})
    assert refusal(fight, "setting tide=3") == "tide is at most 2, not 3"
    assert row(play("setting tide=0", fight), "Ann").number == 0


def test_a_score_follows_the_rest_of_the_side():
    rule = FIXED.replace('score = "dex"', 'score = "best(dex) + 100 * standing + 1000 * enemy.fallen"')
    fight = play_own(rule, CAST)
    assert [row(fight, name).number for name in ("Bo", "Orc")] == [209, 107]
    assert [row(play("damage Ann 50", fight), name).number for name in ("Bo", "Orc")] == [105, 1107]


@pytest.mark.parametrize(
    ("affects", "hp"), [("them", [50, 50, 37]), ("the other", [43, 50, 46]), ("their enemies", [43, 43, 46])]
)
def test_whoever_is_affected_sees_the_other_party(affects, hp):
    rule = FIXED + trigger(
        "takes damage", affects=f'"{affects}"', damage='"other.dex"', once='"in the fight"'
    )
    assert stat(play_own(rule, f"{CAST}; damage Orc 4"), "hp") == hp


def test_triggers_that_loop_are_refused_and_change_nothing():
    rule = FIXED + trigger("takes damage", "thorns", affects='"the other"', damage=1)
    assert "(thorns) set each other off without end" in refusal(play_own(rule, CAST), "damage Orc 1")
    # Among the weak it stops by itself, if the trigger asks that its owner still stands.
    weak = play_own(rule + 'only_if = "hp > 0"', CAST.replace("hp=50", "hp=3") + "; damage Orc 1")
    assert stat(weak, "hp") == [1, 3, 0]


def test_triggers_that_never_let_anyone_act_are_refused():
    rule = FIXED + trigger("turn starts", damage=99) + trigger("goes down", "up", heal=9)
    assert "20,000 times in one command" in refusal(play_own(rule, "add Ann hp=5"), "start")


@pytest.mark.parametrize(("clock", "turns"), [(FIXED, "Ann Bo Orc Ann Orc"), (COUNT, "Ann Bo Orc Ann Bo")])
def test_a_trigger_makes_a_turn_later(clock, turns):
    fight = play_own(clock + trigger("takes damage", later='"amount"'), f"{CAST}; damage Orc 3" + "; act" * 5)
    assert actors(fight) == turns.split()


def test_a_mob_is_told_once_and_stays_together():
    rule = FIXED + trigger("round starts", later=1, remind='"has {hp} HP"')
    fight = play_own(rule, "add Rat copies=3 mob=yes hp=2; start; act; act")
    assert (reminders(fight), actors(fight)) == (["Rat: has 2 HP"], ["Rat", "Rat"])


def test_a_reminder_is_the_gms_until_it_is_seen_and_never_stops_the_order():
    fight = play(
        "rules gurps; add Ann side=party hp=10 speed=6; add Orc hp=10; start; damage Orc 12; act; act"
    )
    assert (fight.up, reminders(fight)) == ("Ann", ["Orc: roll HT for consciousness"])
    assert "consciousness" not in str([fight.summary(players=True), fight.log(players=True)])
    assert "hanging on" not in str(fight.log(players=True))
    assert "reminders" not in play("seen", fight).summary()
    assert refusal(fight, "seen") == "there are no reminders"


def test_life_states_follow_hp_both_ways():
    fight = play("rules gurps; add Ann hp=10; add Ghost; start; damage Ann 59")
    assert [row(fight, name).members[0].state for name in ("Ann", "Ghost")] == ["hanging on", ""]
    assert (row(play("damage Ann 1", fight), "Ann").doing, logged(fight, "Ann is dead")) == ("down", 1)
    assert (stat(play("heal Ann 99", fight), "hp"), logged(fight, "Ann is up again")) == ([10, None], 1)


def test_decimals_are_exact():
    fight = play(
        "rules gurps; add Ann speed=6,25; add Bo speed=6.5; add Cy speed=6.0; "
        "start; move Cy to 6.3; act; act; act"
    )
    assert [(turn["who"], turn["score"]) for turn in fight.summary()["turns"]] == [
        ("Bo", 6.5),
        ("Cy", 6.3),
        ("Ann", 6.25),
    ]
    assert (stat(fight, "speed"), row(fight, "Ann").why) == ([6.25, 6.5, 6], "Basic Speed 6.25")
    assert (
        refusal(fight, "set Ann speed=6.125") == 'speed needs a number with at most 2 decimals, not "6.125"'
    )
    assert refusal(fight, "set Ann speed=-0.5") == "speed is at least 0, not -0.5"


def test_a_decisive_attack_resets_a_score_that_the_gm_has_moved():
    fight = play("rules exalted3; add Ann roll=2; add Orc roll=1; start; move Ann to 20; act decisive")
    assert stat(fight, "initiative") == [3, 4]


def test_a_rules_own_names_keep_their_meaning():
    words = ["round", "now", "standing", "fallen", "state", "action", "card", "amount"]
    rule = TOP + "".join(f"[stats.{word}]\ndefault = 100\n" for word in words)
    rule += f'[tables.best]\n"0+" = 5\n[rounds]\nscore = "{" + ".join(words)} + best(1)"'
    assert row(play_own(rule, "add Ann; start"), "Ann").number == 805


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FIXED + trigger("round begins", say='"x"'), 'did you mean "round ends"|did you mean "round starts"'),
        (FIXED + trigger("acts"), "this trigger does nothing"),
        (FIXED + trigger("acts", damage='"amount"'), "amount is not known at the moment"),
        (FIXED + trigger("acts", set='{ dx = "1" }'), 'there is no variable or stat "dx"'),
        (FIXED + trigger("acts", say='"x"', actions='["shoot"]'), 'there is no action "shoot"'),
        (
            FIXED + '[rolls.die]\ndice = "d6"\neach = "round"\n' + trigger("round starts", say='"{die}"'),
            "die is not known at the moment .* and settings, and score, taken, spent, sustaining$",
        ),
        (FIXED + '[states.dead]\nwhen = "round > 3"', "round is not known at the moment"),
        (FIXED + '[steps.a]\nactions = ["attack"]', "this needs declare"),
        (FIXED + "[steps.a]\noptional = true", "the last step has no later one"),
        (COUNT + "[deck]\ncards = 10", r"only works in a rule with a \[rounds\] section"),
        (TOP + '[bag]\n[picking]\nby = "side"', "cannot have both"),
        (TOP + '[deck]\ncards = "ten"', "should be a number of cards"),
        (TOP + "[deck]\ncards = { a = 1, A = 2 }", "two cards have the same name"),
        (TOP + '[picking]\nby = "side slots"', "needs a score"),
        (FIXED + '[bids]\npays = "edge"', 'there is no number stat or variable "edge"'),
    ],
)
def test_a_mistake_in_a_new_section_is_named(text, message):
    with pytest.raises(Refused, match=message):
        load(text, "mine")


STEPS = TOP + '[rounds]\ndeclare = "one"\n[actions.a]\n[actions.b]\n'


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (TOP + "[deck]\ncards = 4", ["The deck is too small"]),
        (TOP + "[deck]\ncards = 20\nhand = 5", ["The deck is too small"]),
        (TOP + '[deck]\ncards = 9\nredraw = "card < 10"', ["Every card would be redrawn"]),
        (FIXED + trigger("takes damage", damage=1), ["The trigger t can set itself off."]),
        (
            FIXED + trigger("takes damage", heal=1) + trigger("is healed", "u", damage=1),
            ["The trigger t can set itself off, by way of u."],
        ),
        (FIXED + trigger("takes damage", damage=1, once='"for each combatant"'), []),
        (FIXED + trigger("turn starts", damage=1), []),
        (STEPS + "[steps.x]\n[steps.y]", ["Nobody can reach the step y"]),
        (
            STEPS + '[steps.x]\nactions = ["a"]\n[steps.y]\nactions = ["a"]\n[steps.z]',
            ["Nobody can reach the step y"],
        ),
        (
            STEPS + '[steps.x]\nwho = "hidden"\n[steps.y]\nwho = "hidden"\n[steps.z]',
            ["Nobody can reach the step y"],
        ),
        (STEPS + "[steps.x]\nwho = false\n[steps.y]", ["Nobody can reach the step x"]),
        (STEPS + "[steps.x]\noptional = true\n[steps.y]", []),
    ],
)
def test_checking_a_rule_finds_what_loads_but_cannot_be_meant(text, found):
    told = warnings(load(text, "mine"))
    assert [warning[: len(start)] for warning, start in zip(told, found, strict=True)] == found


def test_lowering_a_whole_mobs_score_is_one_blow():
    fight = play("rules exalted3; add Ann; add Orc copies=3 mob=yes; roll Ann 5; roll Orc 1; start")
    play("damage Orc 4 track=initiative", fight)
    # Her 5 + 3, then 4 + 1 for the blow and 5 for the crash.
    assert (row(fight, "Ann").number, row(fight, "Orc").number) == (18, 0)


def test_a_variable_of_the_fight_that_is_not_shown_is_on_no_screen():
    fight = play_own(FIXED + '[variables.doom]\nof = "fight"\nstart = 3\nshow = false', "add Ann; start")
    assert (seen(fight).variables, fight.summary()["variables"]) == ({}, {"doom": 3})


def test_copies_can_join_a_rule_that_reads_a_sides_best():
    rule = '[rolls.r]\ndice = "d6"\neach = "fight"\n[rounds]\nscore = "r + best(hp)"'
    assert play_own(TOP + rule, 'add Orc copies=2 hp=5;roll "Orc 1" 1;roll "Orc 2" 6;start').up == "Orc 2"


def test_a_declared_action_that_reads_the_enemy_follows_their_wounds():
    """Bo's score is the foes' HP, which fall from 9 to 2, below Orc's 5."""
    rule = (
        '[stats.pace]\ndefault = 0\n[rounds]\ndeclare = "one"\nscore = "pace + declared"\n'
        '[actions.hit]\n[actions.gloat]\nadds = "enemy.total(hp)"'
    )
    party = "add Ann side=party pace=20;add Bo side=party;add Orc hp=9 pace=5"
    assert play_own(TOP + rule, f"{party};start;declare Bo gloat;go;damage Orc 7;act").up == "Orc"


def test_a_sides_real_roll_leaves_everyone_their_kept_card():
    rule = (
        '[rolls.r]\ndice = "d6"\neach = "round"\nby = "side"\n[deck]\ncards = 10\neach = "fight"\n'
        '[rounds]\nscore = "card + r"\nlive = false'
    )
    first_round = "add Ann real=yes;add Bo real=yes;start;roll Ann 1;deal Ann 2;deal Bo 9;act;act"
    assert play_own(TOP + rule, f"{first_round};roll Ann 1").up == "Bo"
