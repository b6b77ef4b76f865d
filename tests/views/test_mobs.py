"""One row speaks truly of a mob whose members differ."""

import pytest

from whosup import Fight
from whosup.engine.viewer import DISPLAY, GM
from whosup.views import mobs
from whosup.views.view import view


def row_after(commands, viewer=GM):
    with Fight(seed=1) as fight:
        fight.play(
            f"rules dnd5e; add Goblin copies=5 mob=yes hp=7 ac=15; start; {commands}".replace("; ", "\n")
        )
        return view(fight._table.history.board, viewer).rows[0]


@pytest.mark.parametrize("viewer", [GM, DISPLAY])
def test_an_effect_names_its_bearers_and_leaves_with_the_last_of_them(viewer):
    row = row_after(
        "effect Goblin Blessed; effect Goblin 2,Goblin 4 Prone; effect Goblin 5 Prone; "
        "effect Goblin 1 Burning; damage Goblin 1 7",
        viewer,
    )
    assert [mobs.effect_title(row, each) for each in row.effects] == [
        "Blessed",
        "Prone on 2, 4",
        "Prone on 5",
    ]
    assert [mobs.bearers(row, each).names for each in row.effects] == [
        "Goblin",
        "Goblin 2,Goblin 4",
        "Goblin 5",
    ]


def test_members_with_as_much_left_spend_together():
    row = row_after("counter Goblin Arrows 3; spend Goblin 5 Arrows; damage Goblin 1 7")
    assert {(each.title, each.left): share.names for each, share in mobs.counters(row).items()} == {
        ("Reaction", 1): "Goblin",
        ("Arrows", 3): "Goblin 2,Goblin 3,Goblin 4",
        ("Arrows", 2): "Goblin 5",
    }


@pytest.mark.parametrize(("then", "shown"), [("note x", "15–20"), ("damage Goblin 1 7", "15")])
def test_the_armour_class_covers_all_who_are_standing(then, shown):
    assert mobs.armour_class(row_after(f"effect Goblin 1 Shield ac+=5; {then}")) == shown


def test_the_gm_is_told_who_is_hidden_or_in_disguise():
    row = row_after("set Goblin 5 alias=Child; set Goblin 3 hidden=yes")
    assert {said: share.label for said, share in mobs.disguises(row).items()} == {
        "hidden": "3",
        "seen as Child": "5",
    }


@pytest.mark.parametrize(
    ("commands", "name"),
    [
        ("set Goblin 1 alias=Child", "Goblin"),
        ("set Goblin alias=Monk; set Goblin 1 alias=", "Monk"),
        ("set Goblin hidden=yes; set Goblin 5 hidden=no alias=Child", "Child"),
    ],
)
def test_players_know_a_mob_by_what_most_of_it_is_called(commands, name):
    assert row_after(commands, DISPLAY).name == name


def test_a_hidden_members_effect_is_not_on_the_players_row():
    commands = "add Ann side=party; set Goblin 3 hidden=yes; effect Goblin 3,Ann Prone"
    assert len(row_after(commands).effects) == 1
    assert row_after(commands, DISPLAY).effects == ()
