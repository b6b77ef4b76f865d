import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from playing import play
from prompt_toolkit.document import Document

from whosup import Fight, SavedFights
from whosup.campaign.rulebook import Rulebook
from whosup.cli.completion import CommandCompleter
from whosup.rules.reading import builtin_names, builtin_text
from whosup.store.database import Database

ROOT = Path(__file__).parents[2]
FIGHT = 'rules sr-roundless\nadd "Zoë D\'Or" reaction=7 dice=2\nstart\nact note="one two"\n'


def whosup(*arguments, given=b"", **env):
    command = [sys.executable, "-m", "whosup", *map(str, arguments)]
    run = subprocess.run(command, input=given, capture_output=True, env=os.environ | env, timeout=60)
    return run.returncode, *(text.decode().replace(os.linesep, "\n") for text in (run.stdout, run.stderr))


def test_hansens_example_is_printed_with_its_sums():
    _, out, _ = whosup("play", ROOT / "examples" / "hansen.fight")
    assert "36 − Reaction 7 − rolled 8 = 21" in out
    assert "Hua is up" in out


@pytest.mark.parametrize(
    "saved",
    [
        FIGHT.replace("\n", "\r\n").encode("utf-8-sig"),
        FIGHT.replace("\n", "\r\n").encode("utf-16"),
        FIGHT.encode("cp1252"),
        FIGHT.replace(' "', " “").replace('="', "=“").replace('"', "”").replace("'", "’").encode(),
    ],
    ids=["bom", "utf-16", "cp1252", "curly"],
)
def test_a_file_as_people_save_it(saved):
    _, out, _ = whosup("play", "-", "--json", "--seed", 4, given=saved)
    assert json.loads(out) == play(FIGHT, seed=4).summary()


def test_a_refusal_names_file_and_line(tmp_path):
    (file := tmp_path / "bad.fight").write_text("rules sr2\n\n# a comment\nadd Ann reacton=3\n")
    assert whosup("play", file) == (
        1,
        "",
        f'{file}:4: there is no stat "reacton"; did you mean "reaction"?\n',
    )


def test_a_missing_or_empty_file(tmp_path):
    assert "cannot be read" in whosup("play", tmp_path / "none.fight")[2]
    assert whosup("play", "-")[2].startswith("-:1: there is no fight here")


def test_names_are_never_markup_or_escapes():
    fight = 'rules dnd5e\nadd "[red]Ann[/] :smile: \x1b[2J"\nstart\n'
    _, out, _ = whosup("play", "-", given=fight.encode(), PYTHONIOENCODING="cp437")
    assert r"[red]Ann[/] :smile: \x1b[2J is up" in out
    assert "\x1b" not in out + whosup("play", "-", given=(fight + "remove \x1b[2Jx").encode())[2]


def test_the_prompt_always_saves_and_can_be_resumed():
    status, out, _ = whosup("play", given=b"rules dnd5e\nadd Ann roll=9\nadd Bob roll=3\nstart\nhelp move\n")
    [name] = SavedFights().names()
    assert status == 0
    assert "Ann is up" in out and "move NAME to N" in out
    assert "Undone: Bob acts on " in whosup("play", "--fight", name, given=b"act\nact\nundo\nquit\n")[1]
    with Fight(name) as fight:
        assert fight.up == "Bob"


def test_listing_showing_and_saving_rules(tmp_path):
    assert all(name in whosup("rules")[1].split() for name in builtin_names()[:1] + builtin_names()[-1:])
    shown = whosup("rules", "show", "sr2")[1]
    assert shown == builtin_text("sr2")
    (file := tmp_path / "mine.toml").write_text(shown.replace("default = 10", "default = 5", 1), "utf-8")
    assert whosup("rules", "save", file)[0] == 0
    fight = play("rules Mine; add Ann reaction=9 roll=3; start; act; act")
    assert [turn["score"] for turn in fight.summary()["turns"]] == [12, 7]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("res", ["resume"]),
        ("rules adnd-", ["adnd-roundless"]),
        ("damage o", ['"Old Tom"']),
        ('damage Ann,"old', ['"Old Tom"']),
        ("act f", ["Fireball"]),
        ("set Ann pro", ["proficiency="]),
        ("set Ann weapon=long", ['"long sword"', '"long bow"']),
        ("start surprised=pa", ["party"]),
        ("move Ann before O", ['"Old Tom"']),
    ],
)
def test_completion(typed, offered):
    fight = play('rules adnd-roundless; add Ann dex=12; add "Old Tom"; learn Ann Fireball cast; start')
    completer = CommandCompleter(lambda: fight._table, Rulebook(Database()), {})
    assert [choice.text for choice in completer.get_completions(Document(typed), None)] == offered
