import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playing import play, refusal, seen

from whosup import Fight, Refused
from whosup.engine.commands import VERBS
from whosup.engine.tokenize import quote, split

RUNNING = "rules sr-roundless; add Ann reaction=5 roll=3; add Orc reaction=3 copies=2 mob=yes; start"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("atc", 'did you mean "act"'),
        ("act simpel", 'did you mean "simple"'),
        ("damage An 3", 'did you mean "Ann"'),
        ("damage Ann -3", "at least 0"),
        ("damage Ann lots", "whole number or dice"),
        ("damage Ann 2.5", "whole number or dice"),
        ("damage Ann 50%", "whole number or dice"),
        ("damage Ann 1/0", "divides by zero"),
        ("damage Ann 3 track=luck", "no track"),
        ("damage Ann", "write it like this"),
        ('add "Bob reaction=3', "never closed"),
        ("add Bob", "needs reaction="),
        ("add Bob the Bold reaction=3", "quotes"),
        ("add Bob reaction=3 reaction=4", "given twice"),
        ("add Bob reaction=3 hidden=maybe", "yes or no"),
        ("add Bob reaction=3 copies=998", "1,000 combatants"),
        ("add Bob reaction=3 dice=1001", "1,000 dice"),
        ("add Bob reaction=3 hp=d1001", "1,000 sides"),
        (f"add {'B' * 201} reaction=3", "200 characters"),
        (f"note {'x' * 65536}", "64 KiB"),
        (f"set Ann reaction={'9' * 5000}", "limit"),
        ("set Ann deals=d6+luck", 'no name "luck"'),
        ("rules sr2", "already has its rule"),
        ("start", "already started"),
        ("bid Ann 3", "no bids"),
        ("resume Ann", "not holding"),
        ("redo", "nothing to redo"),
        ("act; act; atc", "no command"),
    ],
    ids=lambda text: text[:40],
)
def test_a_refusal_names_its_cause_and_changes_nothing(command, cause):
    assert cause in refusal(play(RUNNING), command)


WORDS = [
    *VERBS,
    "Ann",
    "Orc",
    '"Orc 1"',
    "all",
    "foes",
    "simple",
    "to",
    "before",
    "for",
    "until",
    "end",
    "of",
]
WORDS += ["0", "3", "-1", "999999999", "d6", ",", '""', "=", "hp=", "hp=0", "max_hp=", "max_hp=0", "side="]
WORDS += [
    "reaction=",
    "dice=0",
    "dice=",
    "copies=2",
    "roll=,",
    "note=",
    "surprised=",
    "rounds",
    "alias=",
    "lot=",
]


@settings(max_examples=300)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(list(VERBS)), st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=4)
        ),
        max_size=8,
    )
)
def test_no_words_give_a_traceback(commands):
    fight = play(RUNNING)
    for verb, words in commands:
        before = fight.summary()
        try:
            fight.play(" ".join([verb, *words]))
        except Refused:
            assert fight.summary() == before
        seen(fight)


@given(st.text(st.characters(categories=["L", "N", "P", "S"], max_codepoint=0x17F), min_size=1))
def test_any_text_can_be_quoted(text):
    assert split(f"note {quote(text)}").words == [text]


@pytest.mark.parametrize("name", ["D'Artagnan", "Orc#2", "start", r"C:\orcs", "[bold]Ann", "7"])
def test_names_need_no_quotes(name):
    assert play(f"rules dnd5e; add {name}; START; damage {name.upper()} 1 # ouch").up == name


@pytest.mark.parametrize("rule", ["sr-roundless", "sr2", "hp-bid", "adnd2e"])
def test_an_empty_fight_stands_still(rule):
    fight = play(f"rules {rule}; start")
    assert fight.up is None
    assert "nobody is up" in refusal(fight, "act")


def own_rule(tmp_path, body):
    (tmp_path / "own.toml").write_text(f'format = 1\ntitle = "Own"\n[stats.x]\ndefault = 1\n{body}')
    return play(f'rules "{tmp_path / "own.toml"}"; add Ann; add Bob')


def test_a_formula_that_divides_by_zero_is_named(tmp_path):
    fight = own_rule(tmp_path, '[rounds]\nscore = "10 / x"')
    assert "rounds.score" in refusal(play("start", fight), "set Ann x=0")


def test_a_count_that_never_advances_still_takes_one_turn_a_command(tmp_path):
    fight = own_rule(tmp_path, "[count]\nround = 10")
    assert len(play("start; act; act; act", fight).summary()["turns"]) == 3
    assert fight.summary()["count"] == 0


def test_a_round_that_never_ends_does_not_hang(tmp_path):
    fight = play("start; act; add Cy", own_rule(tmp_path, '[rounds]\nscore = "x"\nhas_turn = "yes"'))
    assert fight.summary()["round"] == 1
    assert seen(fight).order


def test_commands_before_rules():
    with pytest.raises(Refused, match="begins with: rules"):
        Fight().play("add Ann")
