"""Who may come to the table: the GM's token, the invitation, and each phone's seat."""

import hmac
import secrets
from dataclasses import dataclass
from hashlib import sha256

from whosup.errors import Refused
from whosup.store.database import Database
from whosup.text import name_key

_UNSEATED_LIMIT = 500


def same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode(errors="replace"))


class Kept:
    """Small facts that outlast a restart."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: str) -> str | None:
        return next(
            (value for (value,) in self._database.run("SELECT value FROM kept WHERE key = ?", key)), None
        )

    def put(self, key: str, value: str) -> None:
        self._database.run("INSERT OR REPLACE INTO kept VALUES (?, ?)", key, value)

    def secret(self, key: str) -> str:
        if self.get(key) is None:
            self._database.run("INSERT OR IGNORE INTO kept VALUES (?, ?)", key, secrets.token_urlsafe(16))
        return str(self.get(key))


@dataclass(frozen=True)
class Keys:
    token: str
    cookie: str
    """Never guessable, however weak the token, so a browser that has it is never locked out."""

    @staticmethod
    def of(kept: Kept, token: str | None) -> "Keys":
        token = token or kept.secret("gm")
        return Keys(token, hmac.new(kept.secret("cookie").encode(), token.encode(), sha256).hexdigest())


def phone_id(cookie: str) -> str:
    """Only a hash is stored, so a copy of the database seats nobody."""
    return sha256(cookie.encode(errors="replace")).hexdigest()


class Seats:
    """A seat is a character's name, so it lasts from one fight to the next."""

    def __init__(self, database: Database) -> None:
        self._database, self._run, self._kept = database, database.run, Kept(database)

    def invitation(self) -> str:
        return self._kept.secret("invitation")

    def renew(self) -> None:
        """Old links stop working, and whoever came by one and has no seat is shut out."""
        with self._database.writing():
            self._kept.put("invitation", secrets.token_urlsafe(16))
            self._run("DELETE FROM phones WHERE seat IS NULL")

    def admit(self) -> str:
        """A new phone's cookie."""
        cookie = secrets.token_urlsafe(24)
        with self._database.writing():
            self._run("INSERT INTO phones VALUES (?, NULL, NULL)", phone_id(cookie))
            self._run(
                "DELETE FROM phones WHERE id IN "
                "(SELECT id FROM phones WHERE seat IS NULL ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                _UNSEATED_LIMIT,
            )
        return cookie

    def phones(self) -> dict[str, str | None]:
        """Each admitted phone, and the character that it plays."""
        return dict(self._run("SELECT id, name FROM phones"))

    def take(self, phone: str, name: str | None) -> None:
        key = name and name_key(name)
        with self._database.writing():
            if self._run("SELECT 1 FROM phones WHERE seat = ? AND id != ?", key, phone):
                raise Refused("someone else has that seat; the GM can free it")
            self._run("UPDATE phones SET seat = ?, name = ? WHERE id = ?", key, name, phone)

    def free(self, name: str) -> None:
        self._run("UPDATE phones SET seat = NULL, name = NULL WHERE seat = ?", name_key(name))

    def follow(self, old: str, new: str) -> None:
        self._run(
            "UPDATE OR IGNORE phones SET seat = ?, name = ? WHERE seat = ?", name_key(new), new, name_key(old)
        )
