"""The one SQLite file that the prompt and the server share."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from platformdirs import user_data_path

from whosup.errors import Refused
from whosup.store.checksums import StoreFailed, sealed

FORMAT = 2

_OF_A_FIGHT = "fight TEXT NOT NULL REFERENCES fights ON DELETE CASCADE"
_SCHEMA = f"""
    CREATE TABLE fights (uid TEXT PRIMARY KEY, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL,
        seed TEXT NOT NULL, rule_name TEXT NOT NULL, rule_text TEXT NOT NULL, checksum INTEGER);
    CREATE TABLE log ({_OF_A_FIGHT}, place INTEGER NOT NULL, event TEXT NOT NULL, checksum INTEGER,
        UNIQUE (fight, place));
    CREATE TABLE log_ends ({_OF_A_FIGHT} PRIMARY KEY, length INTEGER NOT NULL, changed INTEGER NOT NULL,
        checksum INTEGER);
    CREATE TABLE rules (key TEXT PRIMARY KEY, name TEXT NOT NULL, text TEXT NOT NULL, checksum INTEGER);
    CREATE TABLE library (id TEXT PRIMARY KEY, key TEXT NOT NULL UNIQUE, body TEXT NOT NULL,
        checksum INTEGER);
    CREATE TABLE deletions (id INTEGER PRIMARY KEY AUTOINCREMENT, whole INTEGER NOT NULL, body TEXT NOT NULL);
    CREATE TABLE links ({_OF_A_FIGHT}, combatant INTEGER NOT NULL, party TEXT NOT NULL, body TEXT NOT NULL,
        checksum INTEGER, UNIQUE (fight, combatant, party));
    CREATE TABLE carried ({_OF_A_FIGHT}, step INTEGER NOT NULL, character TEXT NOT NULL,
        copy INTEGER NOT NULL, change TEXT NOT NULL, UNIQUE (fight, step, character, copy));
    CREATE TABLE kept (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE phones (id TEXT PRIMARY KEY, seat TEXT UNIQUE, name TEXT);
    CREATE TABLE receipts ({_OF_A_FIGHT}, sender TEXT NOT NULL, id TEXT NOT NULL, status INTEGER NOT NULL,
        body TEXT NOT NULL, PRIMARY KEY (fight, sender, id)) WITHOUT ROWID
"""
# The log is left out, since it is most of the file, and each fight checks its own as it opens.
_CHECKED_ON_OPENING = {
    "the list of fights": ("fights", "log_ends"),
    "the saved rules": ("rules",),
    "the library": ("library", "deletions"),
    "the links that carry wounds to the library": ("links", "carried"),
}


def default_home() -> Path:
    return Path(os.environ.get("WHOSUP_HOME") or user_data_path("whosup", appauthor=False)).expanduser()


class Database:
    """It is opened on first use, so that a fight which is not saved touches no disk. Use it on one thread."""

    def __init__(self, home: Path | None = None) -> None:
        self.home = default_home() if home is None else home
        self.path = self.home / "whosup.sqlite"
        self._connection: sqlite3.Connection | None = None
        self._warned: set[str] = set()

    def run(self, sql: str, *values: object) -> list[Any]:
        with self._explained():
            return (self._connection or self._open()).execute(sql, values).fetchall()

    def put(self, table: str, *values: str | int) -> None:
        """Write a row with its checksum, in place of any row that has the same key."""
        with self._explained():
            self.run(f"INSERT OR REPLACE INTO {table} VALUES ({'?, ' * len(values)}?)", *sealed(*values))

    def warn(self, what: str) -> None:
        """Tell of damage that is no reason to refuse a command. By default this goes to standard error."""
        if what not in self._warned:
            self._warned.add(what)
            message = "%s has damage in %s; export your fights, and bring the file back from a backup"
            logging.getLogger("whosup").warning(message, self.path, what)

    def version_of_data(self) -> int:
        """A number that changes whenever another process has written."""
        return int(self.run("PRAGMA data_version")[0][0])

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Do all or nothing, with every other writer shut out. A nested use joins the outermost."""
        if self._connection and self._connection.in_transaction:
            yield
            return
        try:
            # In the try, since a transaction that Ctrl-C left open would swallow every later command.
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
        # A byte that is not UTF-8 then fails its own row's checksum, and not a query for every row.
        connection.text_factory = lambda text: text.decode(errors="replace")
        try:
            # The rollback journal works on any folder, and EXTRA makes a commit outlast a power cut.
            self.run("PRAGMA synchronous = EXTRA")
            self.run("PRAGMA foreign_keys = ON")
            if 0 <= self._format() < FORMAT:
                self._bring_up_to_date(connection)
            if self._format() != FORMAT:
                raise StoreFailed(f"{self.path} was written by a later whosup; update this one")
            for what, tables in _CHECKED_ON_OPENING.items():
                if not all(map(self._is_sound, tables)):
                    self.warn(what)
        except BaseException:
            self.close()
            raise
        return connection

    def _is_sound(self, table: str) -> bool:
        """A checksum cannot tell of a row that is no longer found, but the table's indexes can."""
        with suppress(StoreFailed):
            return self.run(f"PRAGMA integrity_check({table})") == [("ok",)]
        return False

    def _format(self) -> int:
        return int(self.run("PRAGMA user_version")[0][0])

    def _bring_up_to_date(self, connection: sqlite3.Connection) -> None:
        """Make or upgrade the tables. This is one transaction, so a kill leaves the old store whole."""
        from whosup.store.migrations import STORE_UPGRADES

        with self.writing():
            # Another process may have got here first.
            if (found := self._format()) == 0:
                for table in _SCHEMA.split(";"):
                    self.run(table)
            elif found < FORMAT:
                self._keep_copy(self.home / f"whosup-format-{found}.sqlite")
                for version in range(found, FORMAT):
                    STORE_UPGRADES[version](connection)
            self.run(f"PRAGMA user_version = {max(found, FORMAT)}")
        if 0 < found < FORMAT:
            # This only gives back disk space, so it does not matter if another process is in the way.
            with suppress(StoreFailed):
                self.run("VACUUM")

    def _keep_copy(self, path: Path) -> None:
        (unfinished := path.with_suffix(".unfinished")).unlink(missing_ok=True)
        with (
            closing(sqlite3.connect(self.path, timeout=30)) as source,
            closing(sqlite3.connect(unfinished)) as copy,
        ):
            source.backup(copy)
        unfinished.replace(path)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except UnicodeEncodeError:
            raise Refused("that name is not valid text; check the terminal's encoding") from None
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
            raise StoreFailed(f"the saved fights in {self.path} cannot be read or written: {error}") from None
