"""A store or an export, from format 1 to format 2."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from uuid import uuid4

from whosup.rules import toml
from whosup.rules.declared import Mistake
from whosup.store.checksums import sealed
from whosup.store.migrations import from_1_library
from whosup.store.migrations.from_1_events import Json, Upgrade

_OF_A_FIGHT = "fight TEXT NOT NULL REFERENCES fights ON DELETE CASCADE"
_NEW_TABLES = f"""
    ALTER TABLE fights ADD COLUMN checksum INTEGER;
    ALTER TABLE rules ADD COLUMN checksum INTEGER;
    CREATE TABLE log ({_OF_A_FIGHT}, place INTEGER NOT NULL, event TEXT NOT NULL, checksum INTEGER,
        UNIQUE (fight, place));
    CREATE TABLE log_ends ({_OF_A_FIGHT} PRIMARY KEY, length INTEGER NOT NULL, changed INTEGER NOT NULL,
        checksum INTEGER);
    CREATE TABLE library (id TEXT PRIMARY KEY, key TEXT NOT NULL UNIQUE, body TEXT NOT NULL,
        checksum INTEGER);
    CREATE TABLE deletions (id INTEGER PRIMARY KEY AUTOINCREMENT, whole INTEGER NOT NULL, body TEXT NOT NULL);
    CREATE TABLE links ({_OF_A_FIGHT}, combatant INTEGER NOT NULL, party TEXT NOT NULL, body TEXT NOT NULL,
        checksum INTEGER, UNIQUE (fight, combatant, party));
    CREATE TABLE carried ({_OF_A_FIGHT}, step INTEGER NOT NULL, character TEXT NOT NULL,
        copy INTEGER NOT NULL, change TEXT NOT NULL, UNIQUE (fight, step, character, copy))
"""
# A row that format 1 could not read either must not lock the GM out of all the others.
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, Mistake)


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _upgrade_for(rule_text: str) -> Upgrade:
    return Upgrade(on_count="count" in toml.read(rule_text))


def upgrade_export(fight: Json) -> Json:
    return fight | {"events": list(_upgrade_for(fight["rule"]["text"]).events(fight["events"])), "links": []}


def upgrade_store(store: sqlite3.Connection) -> None:
    """This runs inside the caller's transaction. A row that cannot be read is left without a checksum."""
    # An index that disagrees with its table would stop the upgrade.
    store.execute("REINDEX")
    for statement in _NEW_TABLES.split(";"):
        store.execute(statement)
    rules = _seal(store, "rules", "key", "name", "text")
    parties = _upgrade_library(store, [(key, text) for key, _, text in rules])
    for uid, *_, rule_text in _seal(store, "fights", "uid", "key", "name", "seed", "rule_name", "rule_text"):
        combatants = _upgrade_log(store, uid, rule_text)
        for (key,) in store.execute("SELECT party FROM enlisted WHERE fight = ?", [uid]).fetchall():
            for link in from_1_library.links(parties[key], combatants) if key in parties else ():
                row = sealed(uid, link["combatant"], link["group"], _compact(link))
                store.execute("INSERT INTO links VALUES (?, ?, ?, ?, ?)", row)
    for table in ("enlisted", "groups", "events"):
        store.execute(f"DROP TABLE {table}")


def _seal(store: sqlite3.Connection, table: str, *columns: str) -> list[list[str]]:
    """Give a checksum to each row that is all text, and return those."""
    rows, as_bytes = [], ", ".join(f"CAST({column} AS BLOB)" for column in columns)
    for rowid, *values in store.execute(f"SELECT rowid, {as_bytes} FROM {table}").fetchall():
        with suppress(*_UNREADABLE):
            row = [value.decode() for value in values]
            store.execute(f"UPDATE {table} SET checksum = ? WHERE rowid = ?", (sealed(*row)[-1], rowid))
            rows.append(row)
    return rows


def _upgrade_library(store: sqlite3.Connection, saved_rules: list[tuple[str, str]]) -> dict[str, Json]:
    groups, rules = {}, from_1_library.stats_of_rules(saved_rules)
    for key, body in store.execute("SELECT key, CAST(body AS BLOB) FROM groups").fetchall():
        row: tuple[object, ...] = (uuid4().hex, str(key), body or "", None)
        with suppress(*_UNREADABLE):
            group = from_1_library.group(json.loads(body.decode()), rules)
            row, groups[key] = sealed(group["id"], str(key), _compact(group)), group
        store.execute("INSERT INTO library VALUES (?, ?, ?, ?)", row)
    return groups


def _upgrade_log(store: sqlite3.Connection, uid: str, rule_text: str) -> list[Json]:
    """Returns the fight's combatants. A damaged fight gets a log of no length, which reads as damaged."""

    def old_events() -> Iterator[Json]:
        sql = "SELECT place, CAST(body AS BLOB) FROM events WHERE fight = ? ORDER BY place"
        for expected, (place, body) in enumerate(store.execute(sql, [uid])):
            if place != expected:
                raise LookupError(expected)
            yield json.loads(body.decode())

    rows, combatants = [], []
    with suppress(*_UNREADABLE):
        upgrade = _upgrade_for(rule_text)
        rows = [
            sealed(uid, place, _compact(event)) for place, event in enumerate(upgrade.events(old_events()))
        ]
        combatants = list(upgrade.combatants.values())
    store.executemany("INSERT INTO log VALUES (?, ?, ?, ?)", rows)
    # A damaged time may be any number, or no number at all.
    sql = "SELECT coalesce(max(at), 0) FROM events WHERE fight = ? AND at BETWEEN 0 AND 1e10"
    [changed] = store.execute(sql, [uid]).fetchone()
    store.execute("INSERT INTO log_ends VALUES (?, ?, ?, ?)", sealed(uid, len(rows), int(changed * 1e6)))
    return combatants
