import csv
from io import StringIO

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from playing import play
from typer.testing import CliRunner

from whosup import Fight
from whosup.cli import app
from whosup.engine.tokenize import quote
from whosup.engine.viewer import DISPLAY, GM
from whosup.files.logs import log_file

SECRETS = """rules hp-bid bids=sealed
add Ann hp=20 side=party roll=12
add Lurker hp=9 hidden=yes roll=1
add Dracula hp=7391 alias=Stranger roll=2
start; go; act note=Bluffing; damage Dracula 4; act note=Scheming; act; act; bid Dracula 3"""
MARKERS = ["Lurker", "Dracula", "7391", "7387", "takes 4", "Scheming", "bids 3", "Vampire night"]


def log(fight, kind="md", viewer=GM):
    return log_file(fight._table.history, viewer, kind, "Vampire night").decode("utf-8-sig")


@pytest.mark.parametrize("kind", ["md", "csv"])
def test_the_players_version_keeps_every_secret(kind):
    fight = play(SECRETS)
    assert fight.summary()["phase"] == "bids"
    assert [marker for marker in MARKERS[:-1] if marker not in log(fight, kind)] == []
    players = log(fight, kind, DISPLAY)
    assert "Stranger acts" in players.replace("*", "")
    assert [marker for marker in MARKERS if marker in players] == []


def test_before_the_start_the_players_learn_of_nobody():
    assert "Ogre" not in log(play("rules dnd5e; add Ogre hp=9"), viewer=DISPLAY)


def test_rounds_are_headings_and_turns_stand_out():
    text = log(play("rules sr2; add Ann reaction=4 roll=5; start; damage Ann 1; act"))
    assert text.startswith("# Vampire night\n\n## Before the fight\n")
    assert "\n## Round 1\n\n- Ann has initiative 9 *(Reaction 4 + rolled 5 = 9)*\n" in text
    assert "\n- **Ann** acts on 9\n" in text
    assert text.endswith("## How it stands\n\n- **Ann:** 9/10 HP\n")


def test_each_count_is_given_once():
    text = log(play("rules sr-roundless; add Hua reaction=7 dice=2 roll=8,10; start; act simple"))
    assert text.count("- **Count 21**\n    - **Hua** acts: simple") == text.count("Count 21") == 1


PIECES = [*"\\`*_[]()<>&#!|~-+=:.1a ", "&amp;", "<b>", "[1]", "](x)", "1.", "http://x.test", "**", "    "]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).filter(str.strip))
@example("[1](x)")
@example("[1]: x")
@example("_a_ a_a")
@example("<script>")
def test_names_and_notes_stay_text_in_markdown(typed):
    typed, fight = " ".join(typed.split()), Fight(seed=1)
    fight.play(f"rules dnd5e\nadd {quote(typed)}\nstart\nact note={quote(typed)}")
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(log(fight))
    assert {token.tag for token in tokens} == {"", "h1", "h2", "ul", "li", "p"}
    assert max(token.level for token in tokens) == 3
    lines = [token.children for token in tokens if token.children]
    assert {part.tag for line in lines for part in line} == {"", "strong", "em"}
    texts = ["".join(part.content for part in line if part.type == "text") for line in lines]
    assert any(text.startswith(f"{typed} joins") for text in texts)
    assert any(text.startswith(f"{typed} acts ") and text.endswith(f" ({typed})") for text in texts)


@pytest.mark.parametrize("typed", ["=1+1", "+1", "-1", "@A1", "12/15", "007"])
def test_cells_stay_text(typed):
    rows = list(csv.reader(StringIO(log(play(f'rules dnd5e; add "=A1"; start; act note="{typed}"'), "csv"))))
    assert rows[0] == ["Round", "What happened", "Detail"]
    [(round, what, _)] = [row for row in rows if row[2] == f"'{typed}"]
    assert (round, what[:5]) == ("1", "'=A1 ")


def test_the_command_writes_a_file_or_a_saved_fight(tmp_path):
    def whosup(*words):
        return CliRunner().invoke(app, [*map(str, words)], SECRETS.replace(";", "\n"), catch_exceptions=False)

    assert "Lurker joins" in whosup("log", "-", "--seed", 1).stdout
    whosup("play", "-", "--fight", "Night")
    whosup("log", "--fight", "night", "--players", "--out", out := tmp_path / "log.CSV")
    assert out.read_bytes().startswith(b"\xef\xbb\xbfRound,")
    assert "Stranger" in out.read_text("utf-8")
    assert "Lurker" not in out.read_text("utf-8")
