"""The log reads as an account of the fight."""

import re
from pathlib import Path

import pytest
from playing import play, seen

from whosup import Fight
from whosup.engine.commands import VERBS
from whosup.engine.decide import check
from whosup.engine.tokenize import split
from whosup.views import log
from whosup.views.help import EXAMPLES

FIGHTS = sorted((Path(__file__).parents[2] / "examples").glob("*.fight"))
HUA = "rules sr-roundless; add Hua reaction=7 dice=2 side=party roll=8,10,12"


@pytest.mark.parametrize("path", FIGHTS, ids=lambda path: path.stem)
def test_no_example_logs_a_command_or_a_key(path):
    fight = Fight(seed=1)
    fight.play_file(path)
    assert [
        line for line in fight.log() if re.search(r"\w=|\w_\w|\b1 (round|count)s|[+−] [−-]\d", line)
    ] == []


@pytest.mark.parametrize(
    ("commands", "line"),
    [
        (HUA, "Hua joins (Reaction 7, Initiative dice 2, in the party, HP 10)"),
        (f"{HUA}; set Hua reaction=2 hidden=yes dice=2", "Hua: Reaction 7 → 2, now Hidden"),
        (f"{HUA}; set Hua reaction-=3", "Hua: Reaction 7 → 4"),
        (f"{HUA}; setting base=28", "Settings: Base 36 → 28"),
        (f"{HUA}; effect Hua Dazed for 1 rounds", "Dazed is on Hua for 1 round"),
        (f"{HUA}; effect Hua Dazed for 2 min", "Dazed is on Hua for 2 minutes"),
        ("rules dnd5e; add Rat hp=3 copies=2 mob=yes; set Rat ac=9", "Rat: AC none → 9"),
        ("rules dnd5e; add Rat hp=3 copies=2 mob=yes; damage Rat 2 1; set Rat hp=3", "Rat 2: HP 2 → 3"),
        ("rules dnd5e; add Ann roll=9; start; act", "Ann acts on 9"),
        ("rules dnd5e; add Ann roll=9; start; act cast", "Ann acts on 9: cast"),
        (f"{HUA}; start; act", "Hua acts: simple"),
    ],
)
def test_a_line_says_what_happened(commands, line):
    assert play(commands).log().count(line) == 1


@pytest.mark.parametrize(
    ("commands", "working"),
    [
        (f"{HUA}; start", "36 − Reaction 7 − rolled 8 = 21"),
        (f"{HUA}; start; act simple", "21 + 5 (simple) + 19 (36 − Reaction 7 − rolled 10) = 45"),
        (f"{HUA}; start; act simple lasts=2 wait=3", "21 + 2 (simple) + 3 = 26"),
        (
            f"{HUA}; start surprised=party",
            "36 − Reaction 7 − rolled 8 = 21, then + 30 (surprised) = 51",
        ),
        (
            f"{HUA}; set Hua reaction=30; start; act complex",
            "1 + 10 (complex) + 1 (36 − Reaction 30 − rolled 10 = −4, but at least 1) = 12",
        ),
        ("rules dnd5e; add Hua bonus=-1 roll=9; start", "rolled 9 − 1 (Initiative bonus) = 8"),
        ("rules dnd5e; add Hua roll=9; start; move Hua to 12", "rolled 9 + 3 (moved by the GM) = 12"),
        ("rules dragonbane; add Hua; deal Hua 6; start; move Hua to 2", "card 6 − 4 (moved by the GM) = 2"),
    ],
)
def test_a_sum_reads_as_it_is_said(commands, working):
    assert seen(play(commands)).up.why == working


@pytest.mark.parametrize(("side", "players_read"), [("party", "Fireball"), ("foes", "cast")])
@pytest.mark.parametrize(
    "casting",
    ["rules adnd-roundless; {}; start; act Fireball", "rules adnd2e; {}; start; declare Mira Fireball; go"],
)
def test_a_spell_is_named_but_a_foes_is_not_named_to_the_players(casting, side, players_read, tmp_path):
    mira = f"add Mira hp=9 side={side} lot=1 roll=9; learn Mira Fireball cast time=9; add Orc speed=1 roll=1"
    with Fight("Kept", seed=1, home=tmp_path) as fight:
        play(casting.format(mira) + "; damage Mira 1", fight)
    with Fight("Kept", home=tmp_path) as fight:
        assert "Mira's Fireball is spoiled" in fight.log()
        assert f"Mira's {players_read} is spoiled" in fight.log(players=True)
        assert ("Fireball" in str(fight.log(players=True))) == (side == "party")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("add Orc copies=3", "Orc 1 joins, and 2 more"),
        ("add Orc hp=7", "Orc joins"),
        ("damage Ann 4", "Ann takes 4 damage"),
        ("remove Ann", "Ann is removed"),
    ],
)
def test_undo_and_redo_say_what_they_will_do(command, words):
    fight = play(f"rules dnd5e; add Ann hp=4; {command}")
    assert (log.to_undo(fight._table.history), log.to_redo(fight._table.history)) == (words, "")
    play("undo", fight)
    assert (log.to_undo(fight._table.history), log.to_redo(fight._table.history)) == ("Ann joins", words)


@pytest.mark.parametrize("word", VERBS)
def test_help_has_examples_of_every_command_that_needs_words(word):
    assert word in EXAMPLES or VERBS[word].words[0] == 0
    for example in EXAMPLES.get(word, ()):
        check(command := split(example))
        assert command.verb == word
