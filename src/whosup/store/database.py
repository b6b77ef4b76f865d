"""The one SQLite file that the prompt and the server share."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from platformdirs import user_data_path

from whosup.errors import Refused
from whosup.store import library_upgrade

FORMAT = 1

_TABLES = (
    """CREATE TABLE fights (
        uid TEXT PRIMARY KEY, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL, seed TEXT NOT NULL,
        rule_name TEXT NOT NULL, rule_text TEXT NOT NULL)""",
    """CREATE TABLE events (
        fight TEXT NOT NULL REFERENCES fights ON DELETE CASCADE, place INTEGER NOT NULL,
        at REAL NOT NULL, body TEXT NOT NULL, UNIQUE (fight, place))""",
    "CREATE TABLE rules (key TEXT PRIMARY KEY, name TEXT NOT NULL, text TEXT NOT NULL)",
    "CREATE TABLE groups (key TEXT PRIMARY KEY, body TEXT NOT NULL)",
    """CREATE TABLE enlisted (
        fight TEXT NOT NULL REFERENCES fights ON DELETE CASCADE,
        party TEXT NOT NULL REFERENCES groups ON DELETE CASCADE, PRIMARY KEY (fight, party))""",
    # The live table's.
    "CREATE TABLE kept (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE phones (id TEXT PRIMARY KEY, seat TEXT UNIQUE, name TEXT)",
    """CREATE TABLE receipts (
        fight TEXT NOT NULL REFERENCES fights ON DELETE CASCADE, sender TEXT NOT NULL, id TEXT NOT NULL,
        status INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (fight, sender, id)) WITHOUT ROWID""",
)


class StoreFailed(Refused):
    """The disk, not the command, was at fault."""


def default_home() -> Path:
    return Path(os.environ.get("WHOSUP_HOME") or user_data_path("whosup", appauthor=False)).expanduser()


class Database:
    """Opened on first use, so that a fight which is not saved touches no disk. One thread at a time."""

    def __init__(self, home: Path | None = None) -> None:
        self.home = default_home() if home is None else home
        self.path = self.home / "whosup.sqlite"
        self._connection: sqlite3.Connection | None = None

    def run(self, sql: str, *values: object) -> list[Any]:
        with self._explained():
            return (self._connection or self._open()).execute(sql, values).fetchall()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All or nothing, with every other writer shut out. Nested uses join the outermost."""
        if self._connection and self._connection.in_transaction:
            yield
            return
        try:
            # In here, since a transaction left open by Ctrl-C would swallow every later command.
            self.run("BEGIN IMMEDIATE")
            yield
            self.run("COMMIT")
        finally:
            if self._connection and self._connection.in_transaction:
                self.run("ROLLBACK")

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _open(self) -> sqlite3.Connection:
        self.home.mkdir(parents=True, exist_ok=True, mode=0o700)
        connection = sqlite3.connect(self.path, timeout=30, isolation_level=None, check_same_thread=False)
        self._connection = connection
        try:
            # The rollback journal works on any folder, and EXTRA makes a commit outlast a power cut.
            self.run("PRAGMA synchronous = EXTRA")
            self.run("PRAGMA foreign_keys = ON")
            if self._format() == 0:
                self._create()
            if self._format() != FORMAT:
                raise StoreFailed(f"{self.path} was written by a later whosup; update this one")
            if library_upgrade.is_due(self.run):
                self._upgrade_library()
        except BaseException:
            self.close()
            raise
        return connection

    def _format(self) -> int:
        return int(self.run("PRAGMA user_version")[0][0])

    def _create(self) -> None:
        with self.writing():
            # Another process may have got here first.
            if self._format() == 0:
                for table in (*_TABLES, f"PRAGMA user_version = {FORMAT}"):
                    self.run(table)

    def _upgrade_library(self) -> None:
        with self.writing():
            if library_upgrade.is_due(self.run):
                library_upgrade.upgrade(self.run)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except UnicodeEncodeError:
            raise Refused("that name is not valid text; check the terminal's encoding") from None
        except (sqlite3.Error, OSError) as error:
            raise StoreFailed(f"the saved fights in {self.path} cannot be read or written: {error}") from None
