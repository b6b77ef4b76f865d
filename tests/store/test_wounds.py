"""What a fight passes on to the library: through undo and redo, an upgrade, and HP below 0."""

import random
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest

import whosup
from whosup.campaign import wounds
from whosup.campaign.bringing import bring
from whosup.campaign.characters import health_under, rested
from whosup.campaign.groups import rest
from whosup.campaign.keeping import Keeping
from whosup.campaign.table import Table
from whosup.engine.loading import load
from whosup.rules.reading import builtin_text
from whosup.store.database import Database
from whosup.store.library import Character, Group, Library

STOPS_AT_0 = load(builtin_text("dnd5e"), "dnd5e")
GOES_BELOW_0 = replace(STOPS_AT_0, stats=STOPS_AT_0.stats | {"hp": replace(STOPS_AT_0.stats["hp"], min=None)})


@pytest.fixture
def database():
    with Database() as database:
        database.run("PRAGMA synchronous = OFF")
        yield database


def hp(now, most=14):
    return {"hp": now, "max_hp": most}


def keep(database, health):
    dagna = Character("dagna", "Dagna", health=(health,))
    Library(database).save(Group("1", "Crew", True, "dnd5e", (dagna,)))


def kept(database):
    return Library(database).require("Crew").require("Dagna").health[0]


def prepare(database, name):
    table, library = Table(database, name), Library(database)
    with table.changing():
        table.apply("rules dnd5e")
        bring(table, library, crew := library.require("Crew"), crew.characters)
    return table


def hp_after_each(table, database, commands):
    return [table.play(command) and kept(database)["hp"] for command in commands.split("; ")]


def test_a_wound_from_before_the_upgrade_is_not_charged_twice(home):
    shutil.copyfile(Path(__file__).parents[1] / "saved" / "1" / "whosup.sqlite", home / "whosup.sqlite")
    with Database() as database:
        prepare(database, "Other").play("start\ndamage Dagna 1")
        old = Table(database, "rounds")
        steps = len(old.history.done) - 1
        for command in ["undo"] * steps + ["redo"] * steps:
            old.play(command)
            assert kept(database) == hp(5)


def test_a_wound_in_an_imported_fight_is_not_charged_twice(database):
    keep(database, hp(14))
    ford, other = prepare(database, "Ford"), prepare(database, "Other")
    ford.play("start\ndamage Dagna 3\ndamage Dagna 2")
    copy = Table(database, whosup.SavedFights().restore(whosup.SavedFights().export("Ford")))
    assert hp_after_each(copy, database, "undo; redo") == [11, 9]
    other.play("start\ndamage Dagna 1")
    assert hp_after_each(copy, database, "undo; undo; redo; redo") == [10, 10, 10, 8]
    assert hp_after_each(copy, database, "undo; undo; damage Dagna 4; undo; redo") == [10, 10, 6, 10, 6]


def test_a_wound_that_was_rested_away_is_not_dealt_again(database):
    keep(database, hp(14))
    (ford := prepare(database, "Ford")).play("start\ndamage Dagna 3")
    rest(Library(database), Library(database).require("Crew"), STOPS_AT_0)
    assert hp_after_each(ford, database, "undo; redo") == [14, 14]


def test_a_wound_kept_between_the_undo_and_redo_of_the_start_counts_once(database):
    keep(database, hp(14))
    (ford := prepare(database, "Ford")).play("damage Dagna 3\nstart\nundo")
    Keeping(Library(database), ford.uid, ford.history.board, "Crew", party=True).save()
    assert hp_after_each(ford, database, "redo") == [11]


@pytest.mark.parametrize("seed", range(5))
def test_undo_then_redo_never_changes_the_librarys_health(database, seed):
    keep(database, hp(14))
    chance, tables = random.Random(seed), [prepare(database, name) for name in "AB"]
    commands = ["start", "undo", "redo", "damage Dagna {}", "heal Dagna {}", "set Dagna max_hp={}"]
    for _ in range(150):
        table, luck = chance.choice(tables), chance.random()
        if luck < 0.05:
            rest(Library(database), Library(database).require("Crew"), STOPS_AT_0)
        elif luck < 0.1:
            keep(database, hp(chance.randint(-9, 14)))
        elif luck < 0.15:
            database.run("DELETE FROM carried")
        with suppress(whosup.Refused):
            table.play(chance.choice(commands).format(chance.randint(1, 14)))
        if len(table.history.done) < 2:
            table.play("redo")
        before, depth = kept(database), min(chance.randint(1, 3), len(table.history.done) - 1)
        table.play("undo\n" * depth + "redo\n" * depth)
        assert kept(database) == before


@pytest.mark.parametrize(
    ("rule", "library", "was", "now", "result"),
    [
        (GOES_BELOW_0, 3, 14, 6, -5),
        (GOES_BELOW_0, -5, 2, -4, -11),
        (GOES_BELOW_0, -11, -4, -1, -8),
        (GOES_BELOW_0, -5, -5, 3, 3),
        (GOES_BELOW_0, 12, -5, 3, 14),
        (STOPS_AT_0, 3, 14, 6, 0),
        (STOPS_AT_0, -5, 14, 6, -5),
        (STOPS_AT_0, -5, 0, 0, -5),
        (STOPS_AT_0, -5, 0, 4, 4),
    ],
)
def test_changes_add_up_below_0_where_the_rule_allows(rule, library, was, now, result):
    assert wounds.carried(hp(library), hp(was), hp(now), rule) == hp(result)


def test_hp_below_0_are_0_to_a_rule_that_stops_there():
    assert health_under(GOES_BELOW_0, hp(-5)) == hp(-5)
    assert health_under(STOPS_AT_0, hp(-5)) == hp(0)
    assert rested(hp(-5)) == hp(14)


def test_a_character_below_0_joins_or_starts_at_0_and_undo_returns_them(database):
    keep(database, hp(14))
    ford = prepare(database, "Ford")
    keep(database, hp(-5))
    assert hp_after_each(ford, database, "start; heal Dagna 4; undo; redo; undo") == [-5, 4, -5, 4, -5]
    for table in (ford, prepare(database, "Later")):
        assert [who.given["hp"] for who in table.history.board.combatants.values()] == [0]
