"""What earlier releases saved still opens and plays on. The files in saved/ are never made again."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import whosup
from whosup.campaign.bringing import bring
from whosup.campaign.groups import rest
from whosup.campaign.table import Table
from whosup.store import database, export
from whosup.store.migrations import from_1_library
from whosup.web.access.seats import phone_id
from whosup.web.room import CommandRequest, Room

SAVED = Path(__file__).parents[1] / "saved"
FIRST = SAVED / "1"


def cut_to(expected, actual):
    """A later release may add keys."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        return {key: cut_to(expected[key], value) for key, value in actual.items() if key in expected}
    if isinstance(expected, list) and len(expected) == len(actual):
        return [cut_to(*pair) for pair in zip(expected, actual, strict=True)]
    return actual


def check(summary, expected):
    assert list(summary["combatants"]) == list(expected["combatants"])
    assert cut_to(expected, summary) == expected


def test_the_present_formats_have_their_samples():
    assert (SAVED / str(database.FORMAT) / "whosup.sqlite").exists()
    assert (SAVED / str(export.FORMAT) / "count.json").exists()


@pytest.mark.parametrize("version", ["1", "2"])
@pytest.mark.parametrize("source", ["database", "export"])
@pytest.mark.parametrize("name", ["count", "rounds"])
def test_a_saved_fight_opens_plays_on_and_undoes_to_its_beginning(home, name, source, version):
    """Each version's samples hold the same two fights."""
    expected = json.loads((FIRST / "expected.json").read_text(encoding="utf-8"))[name]
    if source == "database":
        shutil.copyfile(SAVED / version / "whosup.sqlite", home / "whosup.sqlite")
    else:
        whosup.SavedFights().restore((SAVED / version / f"{name}.json").read_text(encoding="utf-8"))
    with whosup.Fight(name) as fight:
        check(fight.summary(), expected["summary"])
        check(fight.summary(players=True), expected["players"])
        assert fight.log() == expected["log"]
        fight.play("\n".join(expected["then"]))
    with whosup.Fight(name) as fight:
        check(fight.summary(), expected["after"])
        while fight.summary()["combatants"]:
            fight.play("undo")
        assert len(fight.log()) == 1


@pytest.mark.parametrize("version", ["1", "2"])
def test_a_saved_database_keeps_its_rule_library_seats_and_ids(home, version):
    shutil.copyfile(SAVED / version / "whosup.sqlite", home / "whosup.sqlite")
    with database.Database() as opened:
        room = Room(opened)
        repeated = room.gm_command(room.on_table(), CommandRequest("act Cleave", "cleave"))
        assert (repeated.status, repeated.body["log"]) == (200, ["Dagna: attack on 12"])
        assert room.player_command(phone_id("pips-phone"), CommandRequest("damage 2")).status == 200
        with room.changing(table := Table(opened, "Next")):
            table.apply("rules ranks")
            for group in room.library.all():
                bring(table, room.library, group, group.characters)
    with whosup.Fight("Next") as fight:
        fight.play("start\nforget Dagna Cleave")
        there = fight.summary()["combatants"]
    assert list(there) == ["Dagna", "Pip", "Wolf 1", "Wolf 2", "Wolf 3"]
    assert [(there[name]["hp"], there[name]["max_hp"]) for name in ("Dagna", "Pip")] == [(6, 14), (5, 7)]


@pytest.mark.parametrize(
    ("stats", "rested"),
    [
        (
            {"hp": "12/15", "weapon": "Short Bow +1"},
            [{"hp": 15, "max_hp": 15, "weapon": "short bow", "plus": 1}],
        ),
        ({"hp": "3", "max_hp": "9", "stun": "2", "alias": "007"}, [{"hp": 9, "alias": "007"}]),
        ({"hp": "4d1", "copies": "2", "mob": "yes", "hidden": "yes"}, [{"hp": 4, "hidden": True}] * 2),
    ],
)
def test_a_version_1_sheet_is_rested_and_brought_whole(home, stats, rested):
    shutil.copyfile(FIRST / "whosup.sqlite", home / "whosup.sqlite")
    old = {"name": "Old", "party": True, "rule": "adnd2e", "sheets": [{"name": "Bo", "stats": stats}]}
    with closing(sqlite3.connect(home / "whosup.sqlite")) as first_release, first_release:
        first_release.execute("INSERT INTO groups VALUES ('old', ?), ('damaged', '{')", [json.dumps(old)])
    with database.Database() as opened:
        room = Room(opened)
        rest(room.library, group := room.library.require("Old"), room.rule_of(group))
        with room.changing(table := Table(opened, "Next")):
            table.apply("rules adnd2e")
            group = room.library.require("Old")
            assert bring(table, room.library, group, group.characters).unused == set()
    with whosup.Fight("Next") as fight:
        assert cut_to(rested, list(fight.summary()["combatants"].values())) == rested


def test_a_version_1_fight_has_not_yet_kept_what_differs_from_the_sheet():
    sheet = {"name": "Bo", "stats": {"hp": "9", "init": "1"}}
    party = from_1_library.group({"name": "Old", "party": True, "rule": "dnd5e", "sheets": [sheet]}, {})
    given = {"side": "party", "hp": 4, "max_hp": 9, "init": 3}
    [link] = from_1_library.links(party, [{"id": 1, "name": "bo", "given": given, "learned": []}])
    assert link["stats"] == {"hp": 4, "max_hp": 9, "init": 1}
