"""Which server is running on a data folder, so that starting whosup again can lead to it."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path


@contextmanager
def announced(home: Path, url: str) -> Iterator[str | None]:
    """Make `url` known as this folder's server. If another is already running, give its address instead.

    The first server holds a lock, which the system frees however that server ends. So an address that
    was left by a crash is never believed.
    """
    address, other = home / "running.txt", None
    with ExitStack() as held:
        # A full disk is no reason to refuse to show the fights.
        with suppress(OSError, sqlite3.Error):
            # SQLite is the standard library's one file lock that works alike on every system.
            lock = held.enter_context(closing(sqlite3.connect(home / "running.lock", timeout=0)))
            try:
                lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                    other = address.read_text(encoding="utf-8")
            else:
                address.write_text(url, encoding="utf-8")
        yield other
