"""What the live table keeps across a restart."""

import json
import secrets
from typing import Any

from whosup.store.database import Database


class ServerSettings:
    """Small facts, such as the GM's token and which fight is on the table."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: str) -> str | None:
        return next(
            (value for (value,) in self._database.run("SELECT value FROM kept WHERE key = ?", key)), None
        )

    def put(self, key: str, value: str) -> None:
        self._database.run("INSERT OR REPLACE INTO kept VALUES (?, ?)", key, value)

    def keys_after(self, prefix: str) -> list[str]:
        """The rest of every key that begins with `prefix`."""
        rows = self._database.run("SELECT key FROM kept WHERE instr(key, ?) = 1 ORDER BY key", prefix)
        return [str(key).removeprefix(prefix) for (key,) in rows]

    def secret(self, key: str) -> str:
        if self.get(key) is None:
            self._database.run("INSERT OR IGNORE INTO kept VALUES (?, ?)", key, secrets.token_urlsafe(16))
        return str(self.get(key))


class Receipts:
    """The answer to each command that came with an id, so that a repeat of it is not applied again."""

    def __init__(self, database: Database) -> None:
        self._run = database.run

    def find(self, fight: str, sender: str, id: str) -> tuple[int, Any] | None:
        rows = self._run(
            "SELECT status, body FROM receipts WHERE (fight, sender, id) = (?, ?, ?)", fight, sender, id
        )
        return next(((status, json.loads(body)) for status, body in rows), None)

    def keep(self, fight: str, sender: str, id: str, status: int, body: object) -> None:
        self._run("INSERT INTO receipts VALUES (?, ?, ?, ?, ?)", fight, sender, id, status, json.dumps(body))
