"""Damage to one thing is told of, and leaves everything else usable."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import whosup
from whosup.campaign.rulebook import Rulebook
from whosup.store.database import Database
from whosup.store.fights import Fights
from whosup.store.library import Library

SAVED = Path(__file__).parents[1] / "saved"
EXPECTED = json.loads((SAVED / "1" / "expected.json").read_text("utf-8"))
both_formats = pytest.mark.parametrize("version", ["1", "2"])


def install(home, version, *statements):
    (path := home / "whosup.sqlite").write_bytes((SAVED / version / "whosup.sqlite").read_bytes())
    with closing(sqlite3.connect(path)) as store, store:
        for statement in statements:
            store.execute(statement)
    return path


def not_utf_8(table, column, key):
    return f"UPDATE {table} SET {column} = {column} || CAST(x'ff' AS TEXT) WHERE key = '{key}'"


def opens(name):
    with whosup.Fight(name) as fight:
        return fight.log() == EXPECTED[name]["log"]


@both_formats
@pytest.mark.parametrize("column", ["uid", "key", "name", "seed", "rule_name", "rule_text"])
def test_a_fight_that_is_not_utf_8_is_listed_as_damaged_and_can_be_deleted(home, version, column):
    install(home, version, not_utf_8("fights", column, "count"))
    assert opens("rounds")
    with pytest.raises(whosup.Refused, match="damaged"):
        opens("count")
    with Database() as database:
        assert {fight.rule_name for fight in Fights(database).listed()} == {"damaged", "hp-bid"}
    whosup.SavedFights().delete("count")
    assert whosup.SavedFights().names() == ["rounds"]


@both_formats
@pytest.mark.parametrize("column", ["key", "name", "text"])
def test_a_rule_that_is_not_utf_8_is_told_of_and_not_offered(home, version, column, caplog):
    install(home, version, not_utf_8("rules", column, "ranks"))
    assert opens("count")
    with Database() as database:
        assert Rulebook(database).saved() == []
    assert 'damage in the saved rule "ranks' in caplog.text


@pytest.mark.parametrize(
    ("version", "damage"),
    [
        ("1", not_utf_8("groups", "body", "wolves")),
        ("1", "UPDATE groups SET body = 'z' || substr(body, 2) WHERE key = 'wolves'"),
        ("1", "UPDATE groups SET body = replace(body, 'sheets', 'sheeus') WHERE key = 'wolves'"),
        ("1", "UPDATE groups SET body = replace(body, 'stats', 'stbts') WHERE key = 'wolves'"),
        ("2", not_utf_8("library", "body", "wolves")),
    ],
)
def test_a_damaged_group_says_so_in_the_library_and_can_be_deleted(home, version, damage):
    install(home, version, damage)
    assert opens("count")
    with Database() as database:
        crew, wolves = (library := Library(database)).all()
        assert [kept.name for kept in crew.characters] == ["Dagna", "Pip"]
        assert (wolves.name, wolves.party, wolves.characters) == ("wolves (damaged)", False, ())
        library.discard(library.require(wolves.id), whole=True)
        assert library.all() == [crew]


def test_no_wound_is_lost_on_the_way_to_a_damaged_party(home):
    install(home, "2", not_utf_8("library", "body", "crew"))
    with whosup.Fight("rounds") as fight, pytest.raises(whosup.Refused, match='party "crew" is damaged'):
        fight.play("damage Dagna 1")


def test_a_damaged_deletion_or_record_of_a_wound_is_told_of(home, caplog):
    install(home, "2", "INSERT INTO deletions (whole, body) VALUES (1, 'z')")
    with whosup.Fight("rounds") as fight, Database() as database:
        assert Library(database).deletions() == []
        fight.play("damage Dagna 1")
        database.run("UPDATE carried SET change = 'z'")
        fight.play("undo")
    assert "a deleted party" in caplog.text
    assert "the record of a wound" in caplog.text


@pytest.mark.parametrize(
    ("tree", "told"),
    [
        ("fights", "the list of fights"),
        ("sqlite_autoindex_log_ends_1", "the list of fights"),
        ("rules", "the saved rules"),
        ("library", "the library"),
        ("sqlite_autoindex_library_2", "the library"),
        ("sqlite_autoindex_links_1", "the links"),
    ],
)
def test_a_row_that_is_no_longer_found_is_told_of(home, caplog, tree, told):
    path = install(home, "2")
    with Database() as database:
        [(page,)] = database.run("SELECT rootpage FROM sqlite_schema WHERE name = ?", tree)
        [(size,)] = database.run("PRAGMA page_size")
    assert caplog.text == ""
    data = bytearray(path.read_bytes())
    data[(page - 1) * size + 4] -= 1  # The number of rows on the page.
    path.write_bytes(data)
    with Database() as database:
        assert database.run("SELECT count(*) > 0 FROM log") == [(1,)]
    assert f"has damage in {told}" in caplog.text
