"""Saved fights. Each has a heading, a log of events, and a row that says how long the log is."""

import time
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

from whosup.errors import Refused, quoted, unknown
from whosup.store.checksums import damaged, intact, sealed, verified
from whosup.store.database import Database
from whosup.text import checked_name, free_name, name_key

_FIGHT = "the saved fight"


@dataclass(frozen=True)
class Heading:
    uid: str
    name: str
    seed: int
    rule_name: str
    rule_text: str


@dataclass(frozen=True)
class ListedFight:
    uid: str
    name: str
    rule_name: str
    """Or "damaged", if the list cannot be trusted about this fight."""
    commands: int
    changed: float
    """Seconds since 1970."""


def _row(heading: Heading) -> tuple[object, ...]:
    uid, name, seed, *rule = astuple(heading)
    return sealed(uid, name_key(name), name, str(seed), *rule)


def _listed(fight: Sequence[Any], end: Sequence[Any]) -> ListedFight:
    uid, _, name, _, rule_name, *_ = map(str, fight)
    if intact(fight) and intact(end) and end[1]:
        return ListedFight(uid, name, rule_name, end[1], end[2] / 1e6)
    return ListedFight(uid, name, "damaged", 0, time.time())


class Fights:
    def __init__(self, database: Database) -> None:
        self._run, self._put, self._writing = database.run, database.put, database.writing

    def uid_of(self, name: str) -> str | None:
        key = name_key(name)
        if rows := self._run("SELECT uid FROM fights WHERE key = ?", key):
            return str(rows[0][0])
        # Were its key damaged, a fight would seem never to have been saved.
        rows = self._run("SELECT uid, name FROM fights NOT INDEXED")
        return next((str(uid) for uid, saved in rows if name_key(str(saved)) == key), None)

    def named(self, name: str) -> Heading | None:
        if (uid := self.uid_of(name)) is None:
            return None
        if (heading := self.with_uid(uid)) is None and self.uid_of(name):
            raise damaged(_FIGHT)
        return heading

    def with_uid(self, uid: str) -> Heading | None:
        rows = (verified(row, _FIGHT) for row in self._run("SELECT * FROM fights WHERE uid = ?", uid))
        return next((Heading(uid, name, int(seed), *rule) for uid, _, name, seed, *rule in rows), None)

    def _unknown(self, name: str) -> Refused:
        return unknown("saved fight", name, (fight.name for fight in self.listed()))

    def require(self, name: str) -> Heading:
        if heading := self.named(checked_name(name)):
            return heading
        raise self._unknown(name)

    def listed(self) -> list[ListedFight]:
        """The fight that was played last comes first."""
        rows = self._run("SELECT * FROM fights LEFT JOIN log_ends ON fight = uid ORDER BY changed DESC")
        return [_listed(row[:-4], row[-4:]) for row in rows]

    def free_name(self, wanted: str) -> str:
        return free_name(wanted, lambda name: self.uid_of(name) is not None)

    def create(self, heading: Heading) -> None:
        self._need_free(heading.name)
        self.insert(heading)

    def taken_names(self) -> list[str]:
        """Each fight's name and the key of it, which differ if one of them is damaged."""
        return [str(name) for row in self._run("SELECT key, name FROM fights NOT INDEXED") for name in row]

    def insert(self, heading: Heading) -> None:
        """As `create`, for a name that is known to be free. Checking one reads every fight."""
        self._run("INSERT INTO fights VALUES (?, ?, ?, ?, ?, ?, ?)", *_row(heading))

    def _need_free(self, name: str) -> None:
        if self.uid_of(name):
            raise Refused(f"there is already a saved fight called {quoted(name)}")

    def events(self, uid: str, start: int = 0) -> list[str]:
        """A fight's events as JSON, from this place on. A fight that has just been deleted has none."""
        # The end is read first, so the events before it are there even while another process adds more.
        ends = [verified(row, _FIGHT) for row in self._run("SELECT * FROM log_ends WHERE fight = ?", uid)]
        length = next((length for fight, length, _ in ends if fight == uid), start)
        sql = "SELECT * FROM log WHERE fight = ? AND place >= ? AND place < ? ORDER BY place"
        rows = [verified(row, _FIGHT) for row in self._run(sql, uid, start, length)] if length > start else []
        if (
            ends
            and length
            and [(fight, at) for fight, at, _ in rows] == [(uid, at) for at in range(start, length)]
        ):
            return [event for _, _, event in rows]
        if self.with_uid(uid):
            raise damaged(_FIGHT)
        return []

    def append(self, uid: str, start: int, events: Sequence[str], played: float | None = None) -> None:
        """`played` is in seconds since 1970, and is by default now."""
        for place, event in enumerate(events, start):
            self._put("log", uid, place, event)
        if events:
            self._put("log_ends", uid, start + len(events), round((played or time.time()) * 1e6))

    def rename(self, old: str, new: str) -> None:
        with self._writing():
            heading = replace(self.require(old), name=checked_name(new))
            if name_key(new) != name_key(old):
                self._need_free(new)
            uid, key, name, *_, checksum = _row(heading)
            self._run(
                "UPDATE fights SET key = ?, name = ?, checksum = ? WHERE uid = ?", key, name, checksum, uid
            )

    def delete(self, name: str) -> None:
        """This works on a damaged fight too."""
        with self._writing():
            if (uid := self.uid_of(checked_name(name))) is None:
                raise self._unknown(name)
            self._run("DELETE FROM fights WHERE uid = ? OR key = ?", uid, name_key(name))
