"""The keys that tick targets in a dialog, and the order that they are listed in."""

import whosup
from whosup.engine.viewer import GM
from whosup.views import targets
from whosup.views.view import view
from whosup.web.templating import macros


def seen(script):
    with whosup.Fight(seed=1) as fight:
        fight.play(script.replace(";", "\n"))
        board = fight._table.history.board
        return board, view(board, GM)


def keys(whom):
    return [(target.member.name, target.key) for target in whom.listed]


def test_keys_follow_the_order_of_joining_and_the_list_follows_the_turn():
    script = """rules dnd5e; add Rat hp=1 roll=1; add Ann side=party hp=9 roll=20
        add Orc copies=2 mob=yes hp=9 roll=10; start; damage Rat 1"""
    whom = targets.lettered(*seen(script))
    assert keys(whom) == [("Orc 1", "c"), ("Orc 2", "e"), ("Ann", "b"), ("Rat", "a")]
    assert whom.keys_are_steady
    assert keys(targets.lettered(*seen(script), foes_first=False))[0] == ("Ann", "b")
    whom = targets.numbered(*seen(f"{script}; pass"))
    assert keys(whom) == [("Ann", "2"), ("Orc 1", "3"), ("Orc 2", "4"), ("Rat", "1")]


def test_nobodys_key_changes_when_a_mob_splits():
    fight = seen("rules dnd5e; add Orc copies=2 mob=yes; add Boss; start; split Orc 1")
    assert dict(keys(targets.lettered(*fight))) == {"Orc 1": "a", "Orc 2": "b", "Boss": "c"}
    assert dict(keys(targets.numbered(*fight))) == {"Orc 1": "1", "Orc 2": "2", "Boss": "3"}


def test_in_a_crowd_the_fallen_give_up_their_letters():
    whom = targets.lettered(*seen("rules dnd5e; add Rat copies=26 hp=1; damage Rat 1 1"))
    assert keys(whom)[0] == ("Rat 2", "a")
    assert keys(whom)[-3:] == [("Rat 25", "z"), ("Rat 26", ""), ("Rat 1", "")]
    assert not whom.keys_are_steady


def test_a_target_shows_their_temporary_hp():
    whom = targets.numbered(*seen("rules dnd5e; add Rat hp=7; temp Rat 3"))
    assert "<small>7+3 HP</small>" in macros("dialogs/targets.html").checklist(whom, "")


def test_no_letter_begins_a_named_amount():
    whom = targets.lettered(*seen("rules sr3; add Rat copies=16 reaction=1"))
    assert "".join(key for _, key in keys(whom)) == "abcefghijknopqrt"
