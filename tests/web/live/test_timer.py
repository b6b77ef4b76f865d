"""The turn timer is one clock for every screen, and tells the players nothing that they may not know."""

import re

import pytest

from whosup.web.live import timer

FIGHT = (
    "rules dnd5e; add Ann side=party hp=9 roll=20; add Spy hidden=yes hp=9 roll=15; add Orc hp=9 roll=10;"
    "add Thief side=party hp=9 roll=5; screens timer=60"
)


@pytest.fixture
def clock(monkeypatch):
    """The server's seconds, which pass only when the test adds to them."""
    now = [1000.0]
    monkeypatch.setattr(timer, "monotonic", lambda: now[0])
    return now


def elapsed(browser, path):
    """What a page that is opened now would count on from, or None if it has no timer."""
    token = re.search(r'data-turn-token="(\w+)"', browser.page(path))
    return token and browser.get("/timer", params={"turn": token[1]}).json()["elapsed"]


def test_every_screen_has_the_same_time_and_only_a_new_turn_restarts_it(evening, clock):
    evening.play(f"{FIGHT}; remove Spy")
    phone = evening.phone("Ann")
    phone.screen("/play/live")
    screens = ((evening.gm, evening.path()), (phone, "/play"), (phone, "/display"))
    assert [elapsed(*screen) for screen in screens] == [None] * 3
    evening.play("start")
    for command, seconds in (
        ("damage Orc 1d4", 25),
        ("dice d20", 50),
        ("undo", 75),
        ("screens timer=90", 100),
        ("move Thief after Ann", 125),
        ("act", 0),
        ("add Rat roll=1", 25),
        ("screens timer=0", None),
        ("screens timer=30", 0),
    ):
        clock[0] += 25
        evening.play(command)
        assert [elapsed(*screen) for screen in screens] == [seconds] * 3, command


def test_two_turns_in_a_row_are_timed_apart(evening, clock):
    evening.play("rules troika; add Ann side=party; draw Ann Ann; screens timer=60; start")
    assert elapsed(evening.gm, "/display") == 0
    clock[0] += 10
    assert evening.play("act")["up"] == "Ann"
    assert elapsed(evening.gm, "/display") == 0


def test_a_hidden_turn_is_timed_only_for_those_who_know_of_it(evening, clock):
    evening.play(FIGHT)
    ann, thief = evening.phone("Ann"), evening.phone("Thief")
    ann.screen("/play/live")
    screens = ((evening.gm, evening.path()), (ann, "/play"), (thief, "/play"), (ann, "/display"))
    evening.play("set Thief hidden=yes; start; act")
    clock[0] += 7
    assert [elapsed(*screen) for screen in screens] == [7, None, None, None]
    evening.play("set Spy hidden=no")
    assert [elapsed(*screen) for screen in screens] == [0] * 4
    evening.play("act; act")
    clock[0] += 3
    assert [elapsed(*screen) for screen in screens] == [3, None, 3, None]


@pytest.mark.parametrize(("seconds", "messages"), [(0, 0), (60, 2)])
def test_the_timer_is_sent_once_a_turn_and_never_while_it_is_off(evening, seconds, messages):
    evening.play(f"{FIGHT}; remove Spy; screens timer={seconds}; start")
    screen = evening.phone("Ann").screen("/play/live")
    evening.play("damage Ann 1; act; damage Ann 1; act; damage Ann 4")
    screen.until("takes 4")
    assert sum('"timer"' in message for message in screen.sent[1:]) == messages
