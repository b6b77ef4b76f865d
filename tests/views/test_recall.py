"""A view that reuses earlier work is the same as one made from nothing."""

import random
from contextlib import suppress

import pytest
import random_play

from whosup import Fight, Refused
from whosup.engine.board import Board
from whosup.engine.viewer import DISPLAY, GM, Viewer
from whosup.rules.reading import builtin_names
from whosup.views.view import view


def all_that_is_seen(board):
    views = [view(board, viewer) for viewer in (GM, DISPLAY, Viewer(seat=min(board.slots, default=None)))]
    return [vars(seen) | {"wait": type(seen.wait)} for seen in views], board.clock.listed(board)


@pytest.mark.parametrize("name", builtin_names())
def test_in_random_play_no_view_is_out_of_date(name):
    rng, done = random.Random(name), 0
    with Fight(seed=1) as fight:
        fight.play(f"rules {name}")
        history = fight._table.history
        opening = iter(random_play.opening(rng, history.rule))
        for _ in range(60):
            with suppress(Refused):
                fight.play(next(opening, None) or random_play.command(rng, history.board))
                done += 1
            history = fight._table.history
            assert all_that_is_seen(history.board) == all_that_is_seen(Board(history.rule, history.state))
    assert done > 10


def test_a_turn_leaves_the_rows_of_bystanders_alone():
    with Fight(seed=1) as fight:
        fight.play("rules dnd5e\nadd Ana roll=20\nadd Bo roll=10\nadd Cy roll=1\nstart\neffect Cy Blessed")
        history = fight._table.history
        before = view(history.board, GM).rows
        fight.play("act")
        after = view(history.board, GM).rows
    assert [old is new for old, new in zip(before, after, strict=True)] == [False, False, True]
