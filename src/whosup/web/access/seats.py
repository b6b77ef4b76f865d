"""Who may come to the table: the GM's token, the invitation, and each phone's seat."""

import hmac
import secrets
from dataclasses import dataclass
from hashlib import sha256
from itertools import count

from whosup.errors import Refused, quoted
from whosup.store.database import Database
from whosup.store.phones import Phones
from whosup.store.server import ServerSettings
from whosup.text import name_key

_UNSEATED_LIMIT = 500


def same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode(errors="replace"))


@dataclass(frozen=True)
class Keys:
    token: str
    cookie: str
    """Never guessable, however weak the token, so a browser that has it is never locked out."""

    @staticmethod
    def of(settings: ServerSettings, token: str | None) -> "Keys":
        token = token or settings.secret("gm")
        return Keys(token, hmac.new(settings.secret("cookie").encode(), token.encode(), sha256).hexdigest())


def phone_id(cookie: str) -> str:
    """Only a hash is stored, so a copy of the database seats nobody."""
    return sha256(cookie.encode(errors="replace")).hexdigest()


@dataclass(frozen=True)
class SeatRequest:
    """A phone asks for a seat that another has. Only the GM can tell whether it is the same player's."""

    number: int
    """Shown on that phone and to the GM, so that one player's request cannot pass for another's."""
    phone: str
    name: str


class Seats:
    """A seat is a character's name, so it lasts from one fight to the next."""

    def __init__(self, database: Database) -> None:
        self._database, self._phones, self._settings = database, Phones(database), ServerSettings(database)
        self._requests: list[SeatRequest] = []
        self._numbers = count(1)

    def invitation(self) -> str:
        return self._settings.secret("invitation")

    def _end_invitation(self) -> None:
        self._settings.put("invitation", secrets.token_urlsafe(16))

    def renew(self) -> None:
        """Old links stop working, and whoever came by one and has no seat is shut out."""
        with self._database.writing():
            self._end_invitation()
            self._phones.delete_unseated()

    def remove(self, name: str) -> None:
        """Shut out this character's player, and end the link that would let them back. Others stay."""
        with self._database.writing():
            if (phone := self._phones.playing(name)) is None:
                raise Refused(f"nobody is playing {quoted(name)} now")
            self._phones.delete(phone)
            self._end_invitation()

    def admit(self) -> str:
        """A new phone's cookie."""
        cookie = secrets.token_urlsafe(24)
        with self._database.writing():
            self._phones.add(phone_id(cookie))
            self._phones.delete_unseated(keep_latest=_UNSEATED_LIMIT)
        return cookie

    def phones(self) -> dict[str, str | None]:
        """Each admitted phone, and the character that it plays."""
        return self._phones.all()

    def take(self, phone: str, name: str | None) -> None:
        with self._database.writing():
            if name and self._phones.playing(name) not in (None, phone):
                raise Refused("someone else has that seat; the GM can free it")
            self._phones.seat(phone, name)
        self._requests = [each for each in self._requests if each.phone != phone]

    def ask(self, phone: str, name: str) -> None:
        """Take the seat if it is free, and else ask the GM. It replaces any other request for that seat."""
        if self._phones.playing(name) in (None, phone):
            return self.take(phone, name)
        if not any((each.phone, each.name) == (phone, name) for each in self._requests):
            others = [
                each
                for each in self._requests
                if each.phone != phone and name_key(each.name) != name_key(name)
            ]
            self._requests = [*others, SeatRequest(next(self._numbers), phone, name)]
        return None

    def requests(self) -> list[SeatRequest]:
        """A request lapses when its seat is freed or its phone is shut out."""
        self._requests = [
            each for each in self._requests if self._phones.playing(each.name) and each.phone in self.phones()
        ]
        return self._requests

    def answer(self, number: int, granted: bool) -> SeatRequest:
        if (request := next((each for each in self.requests() if each.number == number), None)) is None:
            raise Refused(f"phone {number} is no longer asking for a seat")
        if granted:
            with self._database.writing():
                self.free(request.name)
                self._phones.seat(request.phone, request.name)
        self._requests = [each for each in self._requests if each != request]
        return request

    def note_lan(self) -> None:
        self._settings.put("players use the lan", "yes")

    def used_lan(self) -> bool:
        """Whether seats are taken, at a table that has let phones on the network join."""
        return self._settings.get("players use the lan") is not None and any(self.phones().values())

    def free(self, name: str) -> None:
        self.follow(name, None)

    def follow(self, old: str, new: str | None) -> None:
        if phone := self._phones.playing(old):
            self._phones.seat(phone, new)
