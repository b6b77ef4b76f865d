"""Nothing that a lab command is given is dropped in silence."""

import json

import pytest

from whosup.cli import app

PAIR = "rules hp-bid;add Ann side=party hp=9 deals=1;add Orc hp=9"


def said(capsys, *words):
    app([*map(str, words), "--json"], prog_name="whosup", standalone_mode=False)
    printed = capsys.readouterr()
    return json.loads(printed.out), printed.err


def test_a_repeated_flag_is_told_of_and_its_last_value_is_used(lab, capsys):
    words = ["odds", lab.file(PAIR), "--set", "price=2", "--set", "ties=added"]
    once, quiet = said(capsys, *words, "--rules", "dnd5e")
    twice, warning = said(capsys, *words, "--rules", "sr2", "--rules=dnd5e")
    assert (twice, quiet) == (once, "")
    assert "only --rules dnd5e is used" in warning


@pytest.mark.parametrize(
    ("words", "warning"),
    [
        ("odds --set price=2 --set Price=3", "price=3 is used and price=2 is not"),
        ("compare --rules dnd5e --rules dnd5e", "more than once"),
        ("simulate --fights 1 --vary price=1 --rules sr2 --rules hp-bid", "only --rules hp-bid"),
        ("compare --rules dnd5e --within 1 --within 2", "only --within 2"),
        ("tune --vary price=1,2 --like sr2 --like dnd5e", "only --like dnd5e"),
        ("fairness --who Orc --who Ann --before Orc", "only --who Ann"),
        ("duel --foe best --foe never", "only --foe never"),
        ("simulate --fights 1 --number 3", "--number"),
        ("simulate --fights 1 --watch Ann", "--watch"),
    ],
)
def test_what_is_not_used_is_told_of(lab, capsys, words, warning):
    assert warning in said(capsys, *words.split(), lab.file(PAIR))[1]


def test_those_added_after_the_start_are_said_to_be_left_out(lab):
    assert "added after start is left out" in lab.json("odds", f"{PAIR};start;add Imp")["notes"][0]
