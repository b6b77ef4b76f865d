"""The store notices damage, refuses what a later release wrote, and upgrades all at once or not at all."""

import json
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from typing import get_args
from zlib import crc32

import pytest

import whosup
from whosup.engine.events import Event
from whosup.engine.records import TABLES
from whosup.store.database import Database
from whosup.store.library import Group, Link

SAVED = Path(__file__).parents[1] / "saved"
EXPECTED = json.loads((SAVED / "1" / "expected.json").read_text("utf-8"))


def sql(path, statement, *values):
    with closing(sqlite3.connect(path)) as store, store:
        return store.execute(statement, values).fetchall()


def read_whole(home, name):
    with whosup.Fight(name, home=home) as fight:
        return fight.summary(), fight.summary(players=True), fight.log()


def saved_fields(kind):
    if is_dataclass(kind):
        parts = [
            (f.name, f.type, f.default if f.default_factory is MISSING else f.default_factory())
            for f in fields(kind)
        ]
    else:
        # A named tuple is saved as a list, so the order of its fields matters too.
        named = enumerate(getattr(kind, "_fields", ()))
        parts = [(f"{at}:{name}", kind.__annotations__[name], MISSING) for at, name in named]
    for name, inner, default in parts:
        yield f"{kind.__name__}.{name}" + ("" if default is MISSING else f" = {default!r}")
        yield from saved_fields(inner)
    for inner in get_args(kind):
        yield from saved_fields(inner)


def test_no_saved_field_is_renamed_dropped_or_given_another_default():
    import whosup.store.codec  # noqa: F401  (This loads every table.)

    kinds = [Event, Group, Link, *(records.kind for records in TABLES.values())]
    present = {f"table {name}" for name in TABLES} | {line for kind in kinds for line in saved_fields(kind)}
    assert sorted(present) == (SAVED / "2" / "fields.txt").read_text("utf-8").splitlines()


def test_an_upgraded_store_has_the_tables_of_a_new_one(tmp_path):
    def tables(home):
        with Database(home) as database:
            names = [name for (name,) in database.run("SELECT name FROM sqlite_schema WHERE type = 'table'")]
            return {name: database.run(f"PRAGMA table_info({name})") for name in names}

    shutil.copyfile(SAVED / "1" / "whosup.sqlite", tmp_path / "whosup.sqlite")
    assert tables(tmp_path) == tables(tmp_path / "new")


DIES_MID_UPGRADE = """
import os, sqlite3, sys
from whosup.store.database import Database

left, connect = int(sys.argv[1]), sqlite3.connect

def count_down(statement):
    global left
    if (left := left - 1) == 0:
        os._exit(9)

def watched(*arguments, **options):
    connection = connect(*arguments, **options)
    # With so small a cache, the unfinished upgrade reaches the file.
    connection.execute("PRAGMA cache_size = 1")
    connection.set_trace_callback(count_down)
    return connection

sqlite3.connect = watched
Database().run("SELECT 1")
"""


def test_an_upgrade_survives_a_kill_at_any_moment_and_keeps_the_old_store(home):
    old, kills = SAVED / "1" / "whosup.sqlite", 0
    for statements in range(3, 1000, 9):
        shutil.rmtree(home)
        home.mkdir()
        shutil.copyfile(old, home / "whosup.sqlite")
        status = subprocess.run([sys.executable, "-c", DIES_MID_UPGRADE, str(statements)]).returncode
        for name, expected in EXPECTED.items():
            assert read_whole(home, name)[2] == expected["log"]
        for query in ("SELECT * FROM events", "SELECT * FROM groups", "PRAGMA user_version"):
            assert sql(home / "whosup-format-1.sqlite", query) == sql(
                f"{shutil.copy(old, home / 'old')}", query
            )
        if status == 0:
            break
        kills += status == 9
    assert (status, kills > 8) == (0, True)


def test_no_flipped_bit_gives_another_fight(home):
    whole = (SAVED / "2" / "whosup.sqlite").read_bytes()
    (home / "whosup.sqlite").write_bytes(whole)
    right = {name: read_whole(home, name) for name in EXPECTED}
    chance, noticed = random.Random(2), 0
    for place in chance.sample([place for place, byte in enumerate(whole) if byte], 300):
        flipped = bytearray(whole)
        flipped[place] ^= 1 << chance.randrange(8)
        (home / "whosup.sqlite").write_bytes(flipped)
        try:
            assert {name: read_whole(home, name) for name in EXPECTED} == right, place
        except whosup.Refused:
            noticed += 1
    assert noticed > 100


@pytest.mark.parametrize(
    "addition",
    [{"mood": "grim"}, {"changes": {"omens": {"1": {}}}}, {"changes": {"combatants": {"1": {"omen": 3}}}}],
)
def test_what_a_later_release_added_is_refused_and_not_dropped(home, addition):
    with whosup.Fight("Alley") as fight:
        fight.play("rules dnd5e\nadd Hua\nnote Rain")
    [(uid, place, event)] = sql(home / "whosup.sqlite", "SELECT fight, place, event FROM log WHERE place = 2")
    event = json.dumps(json.loads(event) | addition)
    checksum = crc32(f"{uid}\0{place}\0{event}".encode())
    sql(home / "whosup.sqlite", "UPDATE log SET event = ?, checksum = ? WHERE place = 2", event, checksum)
    with pytest.raises(whosup.Refused, match="saved by a later whosup"):
        read_whole(home, "Alley")


def test_ten_times_the_fight_takes_about_ten_times_the_room():
    def export_size(size):
        adds = [f"add C{n} hp=9" for n in range(size)]
        effects = [f"effect C{n} Blessed for 99 rounds\nact" for n in range(size)]
        with whosup.Fight(f"Of {size}", seed=1) as fight:
            fight.play("\n".join(["rules dnd5e", *adds, "start", *effects]))
        return len(json.dumps(json.loads(whosup.SavedFights().export(f"Of {size}"))["fight"]["events"]))

    assert export_size(200) / export_size(20) < 11
