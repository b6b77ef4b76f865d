"""What the phones and the display say of foes' wounds, death saves and who is next."""

import pytest

import whosup
from whosup.engine.viewer import DISPLAY
from whosup.views import wording
from whosup.views.view import view


def seen(script):
    with whosup.Fight(seed=1) as fight:
        fight.play(script.replace(";", "\n"))
        board = fight._table.history.board
        return view(board, DISPLAY), board.rule


FOES = "rules dnd5e; add Ann side=party hp=9; add Ogre hp=10; add Rat copies=4 mob=yes hp=4; start"


@pytest.mark.parametrize(
    ("commands", "ogre", "rats"),
    [
        ("damage Ogre 9; damage Rat 1 3", "", ""),
        ("damage Rat 1 4; damage Rat 2 3", "", "1 of 4 down"),
        ("screens health=yes", "unhurt", "all unhurt"),
        ("screens health=yes; damage Ogre 4; damage Rat 1 1", "hurt", "1 of 4 hurt"),
        ("screens health=yes; damage Ogre 5; damage Rat 2", "bloodied", "all bloodied"),
        (
            "screens health=yes; damage Rat 1; damage Rat 1-2 9; damage Rat 3 1",
            "unhurt",
            "2 of 4 down, 1 bloodied",
        ),
    ],
)
def test_how_hurt_the_foes_are(commands, ogre, rats):
    shown, _ = seen(f"{FOES}; {commands}")
    assert [wording.health(row)[1] for row in shown.rows] == ["", ogre, rats]


def test_those_who_are_down_are_still_named():
    shown, _ = seen(f"{FOES}; add Spy hp=1 hidden=yes; damage Ann,Ogre,Spy 10; damage Rat 1-3 4")
    assert wording.fallen(shown) == "Ann · Ogre · Rat 1–3"
    assert wording.wounded_foes(shown) == [("down", "Ogre · Rat 1–3")]


def test_numbered_names_are_gathered():
    names = ["Orc 5", "Orc 1", "Agent 007", "Orc 2", "Orc 3", "Rat 9", "Rat 10", "Orc ²", "12"]
    assert wording.in_runs(names) == "Agent 007 · Orc ² · 12 · Orc 1–3, 5 · Rat 9, 10"


def test_death_saves_are_marks_while_they_are_dying():
    shown, rule = seen(
        "rules dnd5e death_saves=yes; add Ann side=party hp=9; add Bo side=party hp=9; start;"
        "damage Ann 9; react Ann success; damage Ann 1; damage Ann 1"
    )
    marks = [wording.marks(row.members[0], rule) for row in shown.rows]
    assert marks == [{"successes": (1, 3), "failures": (2, 3)}, {}]


ROUNDS = "rules dnd5e; add Ann side=party roll=20; add Orc roll=15; add Bo side=party roll=10; start"
COUNT = "rules sr-roundless; add Ann side=party reaction=9 roll=6; add Bo side=party reaction=1 roll=1; start"


@pytest.mark.parametrize(
    ("script", "told"),
    [
        (ROUNDS, ["Orc"]),
        (f"{ROUNDS}; act", ["Bo"]),
        (f"{ROUNDS}; act; act", ["Ann"]),
        # The orc's turn goes on after Ann has cut into it.
        (f"{ROUNDS}; hold; resume Ann", []),
        ("rules dnd5e; add Ann side=party real=yes; add Bo side=party roll=10; start", []),
        ("rules popcorn; add Ann side=party; add Bo side=party; add Cy side=party; start; pick Ann", []),
        # How soon Ann goes again depends on what she does.
        (COUNT, []),
        (f"{COUNT}; move Bo after Ann", ["Bo"]),
        ("rules feng-shui; add Ann side=party speed=9 roll=6; add Bo side=party speed=7 roll=6; start", []),
    ],
)
def test_only_someone_who_is_sure_to_be_next_is_told_so(script, told):
    shown, _ = seen(script)
    assert [row.name for row in shown.rows if wording.own_status(shown, row)[0] == "You're next"] == told


def test_an_interrupted_turn_counts_among_those_before_a_player():
    three = "add Bo side=party roll=20; add Orc roll=10; add Ann side=party roll=5"
    shown, _ = seen(f"rules dnd5e; {three}; start; hold; resume Bo")
    [ann] = (row for row in shown.rows if row.name == "Ann")
    assert wording.own_status(shown, ann)[0].startswith("Second in line")
