"""The one SQLite file that the prompt and the server share."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from whosup.errors import Refused
from whosup.store.checksums import StoreFailed, sealed
from whosup.store.folders import FILE_NAME, default_home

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


class Database:
    """It is opened on first use, so that a fight which is not saved touches no disk. Use it on one thread."""

    def __init__(self, home: Path | None = None) -> None:
        self.home = default_home() if home is None else home
        self.path = self._known_as = self.home / FILE_NAME
        self._connection: sqlite3.Connection | None = None
        self.damage: list[str] = []
        """All that `warn` has told of."""

    def run(self, sql: str, *values: object) -> list[Any]:
        with self._explained():
            return (self._connection or self._open()).execute(sql, values).fetchall()

    def put(self, table: str, *values: str | int) -> None:
        """Write a row with its checksum, in place of any row that has the same key."""
        with self._explained():
            self.run(f"INSERT OR REPLACE INTO {table} VALUES ({'?, ' * len(values)}?)", *sealed(*values))

    def warn(self, what: str) -> None:
        """Tell of damage that is no reason to refuse a command. By default this goes to standard error."""
        if what not in self.damage:
            self.damage.append(what)
            message = "%s has damage in %s; restore a backup to get back what is missing"
            logging.getLogger("whosup").warning(message, self._known_as, what)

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

    @contextmanager
    def snapshot(self) -> Iterator["Database"]:
        """A throwaway copy of one moment, which can be read at leisure while others go on writing.

        If the store is of an older format, only the copy is upgraded.
        """
        with self._explained(), TemporaryDirectory() as folder, Database(Path(folder)) as copy:
            self._keep_copy(copy.path)
            copy._known_as = self.path
            yield copy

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
            # On macOS a plain fsync leaves the data in the drive's cache. Other systems ignore this.
            self.run("PRAGMA fullfsync = ON")
            self.run("PRAGMA foreign_keys = ON")
            if 0 <= self._format() < FORMAT:
                self._bring_up_to_date(connection)
            if self._format() != FORMAT:
                raise StoreFailed(f"{self._known_as} was written by a later whosup; update this one")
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
            copy.execute("PRAGMA fullfsync = ON")
            source.backup(copy)
        unfinished.replace(path)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except UnicodeEncodeError:
            raise Refused("that name is not valid text; check the terminal's encoding") from None
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
            raise StoreFailed(
                f"the saved fights in {self._known_as} cannot be read or written: {error}"
            ) from None
