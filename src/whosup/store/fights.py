"""Saved fights: a heading and a list of events each."""

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from pydantic import TypeAdapter, ValidationError

from whosup.errors import Refused, quoted, unknown
from whosup.fight.events import Event
from whosup.store.database import Database, StoreFailed
from whosup.text import checked_name, free_name, name_key


@dataclass(frozen=True)
class Heading:
    uid: str
    name: str
    seed: int
    rule_name: str
    rule_text: str


@dataclass(frozen=True)
class Listed:
    uid: str
    name: str
    rule_name: str
    commands: int
    changed: float
    """Seconds since 1970."""


@cache
def event_format() -> TypeAdapter[Event]:
    return TypeAdapter(Event)


class Fights:
    def __init__(self, database: Database) -> None:
        self._run, self._writing = database.run, database.writing

    def named(self, name: str) -> Heading | None:
        return self._heading("key", name_key(name))

    def with_uid(self, uid: str) -> Heading | None:
        return self._heading("uid", uid)

    def _heading(self, column: str, value: str) -> Heading | None:
        rows = self._run(
            f"SELECT uid, name, seed, rule_name, rule_text FROM fights WHERE {column} = ?", value
        )
        return next((Heading(uid, name, int(seed), *rule) for uid, name, seed, *rule in rows), None)

    def require(self, name: str) -> Heading:
        if heading := self.named(checked_name(name)):
            return heading
        raise unknown("saved fight", name, (fight.name for fight in self.listed()))

    def listed(self) -> list[Listed]:
        """The latest first."""
        rows = self._run(
            """SELECT uid, name, rule_name, place + 1, at FROM fights JOIN events ON fight = uid
            AND place = (SELECT max(place) FROM events WHERE fight = uid) ORDER BY at DESC"""
        )
        return [Listed(*row) for row in rows]

    def free_name(self, wanted: str) -> str:
        return free_name(wanted, lambda name: self.named(name) is not None)

    def create(self, heading: Heading) -> None:
        self._need_free(heading.name)
        self._run(
            "INSERT INTO fights VALUES (?, ?, ?, ?, ?, ?)",
            *(heading.uid, name_key(heading.name), heading.name, str(heading.seed)),
            *(heading.rule_name, heading.rule_text),
        )

    def _need_free(self, name: str) -> None:
        if self.named(name):
            raise Refused(f"there is already a saved fight called {quoted(name)}")

    def events(self, uid: str, start: int = 0) -> list[Event]:
        rows = self._run(
            "SELECT place, body FROM events WHERE fight = ? AND place >= ? ORDER BY place", uid, start
        )
        if not rows or rows[-1][0] == start + len(rows) - 1:
            with suppress(ValidationError):
                return [event_format().validate_json(body) for _, body in rows]
        raise StoreFailed("the saved fight is damaged; import it again from an export")

    def append(self, uid: str, start: int, events: Iterable[Event]) -> None:
        for place, event in enumerate(events, start):
            body = event_format().dump_json(event, exclude_defaults=True).decode()
            self._run("INSERT INTO events VALUES (?, ?, ?, ?)", uid, place, time.time(), body)

    def rename(self, old: str, new: str) -> None:
        with self._writing():
            uid, new = self.require(old).uid, checked_name(new)
            if name_key(new) != name_key(old):
                self._need_free(new)
            self._run("UPDATE fights SET key = ?, name = ? WHERE uid = ?", name_key(new), new, uid)

    def delete(self, name: str) -> None:
        with self._writing():
            self._run("DELETE FROM fights WHERE uid = ?", self.require(name).uid)
