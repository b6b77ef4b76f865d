"""Interrupted turns in the players' order, the HP bar, and labels."""

import pytest

import whosup
from whosup.engine.viewer import DISPLAY
from whosup.views import wording
from whosup.views.view import view
from whosup.web.templating import macros


def seen(script):
    with whosup.Fight(seed=1) as fight:
        fight.play(script.replace(";", "\n"))
        board = fight._table.history.board
        return view(board, DISPLAY), board.rule


CUT_IN_TWICE = """rules dnd5e; add Ann side=party roll=20; add Bo side=party roll=15
    add Orc roll=10 {}; add Rat roll=5; start; hold; hold; resume Ann; resume Bo"""


@pytest.mark.parametrize(
    ("orc", "order"),
    [
        ("", [("Ann", "interrupted"), ("Orc", "interrupted"), ("Rat",)]),
        ("alias=Ann", [("Ann", "interrupted"), ("Ann", "interrupted"), ("Rat",)]),
        ("hidden=yes", [("Ann", "interrupted"), ("Rat",)]),
    ],
)
def test_interrupted_turns_come_first_and_the_latest_of_them_first(orc, order):
    shown, rule = seen(CUT_IN_TWICE.format(orc))
    steps = [step for step in wording.after_this_turn(shown) if not step.next_round]
    assert [(step.name, *wording.tags(step)) for step in steps] == order
    for html in (macros("phone.html").order(shown), macros("display.html").stage(shown, [], rule)):
        assert html.count("interrupted") == len(order) - 1


@pytest.mark.parametrize(
    ("blow", "is_low"), [("4", False), ("5", True), ("9 track=stun", False), ("10 track=stun", True)]
)
def test_the_bar_is_red_for_the_bloodied_and_for_those_who_are_down(blow, is_low):
    shown, _ = seen(f"rules sr3; add Ann side=party reaction=3 hp=10; start; damage Ann {blow}")
    assert ('class="low"' in macros("parts.html").bar(shown.rows[0].lead)) == is_low


def test_ties_are_offered_in_words_and_sent_as_they_are_typed():
    html = macros("fields.html").settings(seen("rules dnd5e")[1])
    assert 'value="lot">At random<' in html
    assert 'value="added">First added<' in html


def test_a_sheet_folds_away_the_variables_that_the_rule_does_not_show():
    _, rule = seen("rules dnd5e death_saves=yes")
    in_sight, folded = macros("fields.html").stats(rule, editing=True).split("What the rule keeps count of")
    assert ('name="failures"' in in_sight, 'name="failures"' in folded) == (False, True)
