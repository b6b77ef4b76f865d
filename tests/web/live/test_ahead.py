"""What is drawn ahead is ready for the next press, and changes nothing that anyone sees or stores."""

import asyncio
import html
import random
import re
from contextlib import suppress

import pytest
import random_play

from whosup import Refused
from whosup.campaign.table import Table
from whosup.rules.reading import builtin_names
from whosup.store.database import Database
from whosup.web.live import broadcast, drawing
from whosup.web.live.ahead import Drawings
from whosup.web.live.drawing import Drawing
from whosup.web.live.render import Watching
from whosup.web.network import Network
from whosup.web.room import Room


@pytest.fixture
def database():
    with Database() as opened:
        yield opened


def every_screen(drawn):
    parts = ("gm", "display", "phones", *(slot.id for slot in drawn.seats.values()))
    return {part: drawn.regions(part) for part in parts}


def watched(database, commands):
    table = Table(database, "Alley", seed=1)
    table.play(commands.replace("; ", "\n"))
    drawings = Drawings(table)
    every_screen(drawings.present)
    return table, drawings


def was_drawn_ahead(table, drawings, command):
    ahead = list(drawings.draw_ahead())
    table.play(command)
    drawings.catch_up(table)
    return drawings.present in ahead


@pytest.mark.parametrize("name", builtin_names())
def test_in_random_play_the_screens_match_those_of_the_fight_as_it_was_saved(database, name):
    rng, foreseen = random.Random(name), 0
    table, drawings = watched(database, f"rules {name}")
    opening = iter(random_play.opening(rng, table.history.rule))
    for _ in range(200):
        command = next(opening, None) or random_play.command(rng, table.history.board)
        with suppress(Refused):
            foreseen += was_drawn_ahead(table, drawings, "act" if command.startswith("end") else command)
            reopened = Table(database, "Alley")
            assert table.history.state == reopened.history.state
            assert every_screen(drawings.present) == every_screen(Drawing(reopened))
        if foreseen == 3:
            break
    assert foreseen == 3


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("rule", ["dnd5e", "sr-roundless"])
def test_each_action_on_the_page_is_ready_before_it_is_pressed(database, rule, place):
    stats = "reaction=4" if rule == "sr-roundless" else ""
    table, drawings = watched(database, f"rules {rule}; add Ann side=party {stats}; add Orc {stats}; start")
    buttons = re.findall(r'data-do="(act [^"]+)"', drawings.present.regions("gm")["now"])
    assert was_drawn_ahead(table, drawings, html.unescape(buttons[place]))
    assert {"gm", "display", "phones"} < drawings.present.parts.keys()


def test_so_are_closing_the_bids_and_going_on_after_an_event(database):
    table, drawings = watched(database, "rules hp-bid; add Ann side=party hp=9; event Lair at 99; start")
    assert [was_drawn_ahead(table, drawings, command) for command in ("go", "land", "act")] == [True] * 3


@pytest.mark.parametrize(
    ("command", "foreseen", "logged"),
    [
        ("act", True, " acts on 20</span>"),
        ("act attack", True, " acts on 20: attack</span>"),
        ("act note=Charges", False, " acts on 20 <small>Charges</small>"),
    ],
)
def test_commands_that_differ_only_in_the_log_are_told_apart(database, command, foreseen, logged):
    table, drawings = watched(database, "rules dnd5e; add Ann side=party roll=20; add Orc roll=1; start")
    assert was_drawn_ahead(table, drawings, command) == foreseen
    assert logged in drawings.present.regions("gm")["log"]


def test_a_fight_that_another_process_has_deleted_has_nothing_ahead(database):
    table, drawings = watched(database, "rules dnd5e; add Ann side=party; start")
    database.run("DELETE FROM fights")
    with pytest.raises(Refused, match="deleted"):
        table.catch_up()
    assert list(drawings.draw_ahead()) == []


def test_a_server_that_has_had_time_ends_a_turn_without_drawing_or_patching(database, monkeypatch):
    table, _ = watched(database, "rules dnd5e; add Ann side=party roll=20; add Orc roll=1; start")
    live = broadcast.Broadcaster(Room(database), Network("127.0.0.1", 0))

    async def end_a_turn():
        with live.connected(Watching("gm", table.uid)) as screen:
            messages = screen.messages()
            await anext(messages)
            await live._drawing_ahead
            with monkeypatch.context() as forbidden:
                forbidden.setattr(drawing, "view", None)
                forbidden.setattr(broadcast, "patch", None)
                await live.change(lambda room: room.fight(table.uid).play("act"))
            return await asyncio.wait_for(anext(messages), 10)

    message = asyncio.run(end_a_turn())
    live.close()
    assert "Orc is up" in message
