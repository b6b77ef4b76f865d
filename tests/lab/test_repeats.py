"""Nothing that a lab command is given is dropped in silence."""

import json

import pytest
import typer

from whosup.cli import app
from whosup.cli.odds import odds
from whosup.cli.repeats import WarnsOfRepeats

PAIR = "rules hp-bid;add Ann side=party hp=9 deals=1;add Orc hp=9"


def said(program, capsys, *words):
    program([*map(str, words), "--json"], prog_name="whosup", standalone_mode=False)
    printed = capsys.readouterr()
    return json.loads(printed.out), printed.err


def test_a_repeated_flag_is_told_of_and_its_last_value_is_used(lab, capsys):
    program = typer.Typer()
    program.command(cls=WarnsOfRepeats)(odds)
    words = [lab.file(PAIR), "--set", "price=2", "--set", "ties=added"]
    once, quiet = said(program, capsys, *words, "--rules", "dnd5e")
    twice, warning = said(program, capsys, *words, "--rules", "sr2", "--rules=dnd5e")
    assert (twice, quiet) == (once, "")
    assert "only --rules dnd5e is used" in warning


@pytest.mark.parametrize(
    ("words", "warning"),
    [
        ("odds --set price=2 --set Price=3", "price=3 is used and price=2 is not"),
        ("compare --rules dnd5e --rules dnd5e", "more than once"),
        ("simulate --fights 1 --number 3", "--number"),
        ("simulate --fights 1 --watch Ann", "--watch"),
    ],
)
def test_what_is_not_used_is_told_of(lab, capsys, words, warning):
    assert warning in said(app, capsys, *words.split(), lab.file(PAIR))[1]


def test_those_added_after_the_start_are_said_to_be_left_out(lab):
    assert "added after start is left out" in lab.json("odds", f"{PAIR};start;add Imp")["notes"][0]
