"""Who is asking. Every route depends on one of `ROLES`."""

from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, HTTPException, Response
from fastapi.requests import HTTPConnection

from whosup.web.access.guard import Guesses, bearer
from whosup.web.access.seats import Keys, phone_id, same
from whosup.web.live.broadcast import Broadcaster
from whosup.web.network import Network

GM_COOKIE, PHONE_COOKIE = "whosup_gm", "whosup_phone"
_YEAR = 365 * 24 * 60 * 60


@dataclass
class Site:
    live: Broadcaster
    keys: Keys
    network: Network
    guesses: Guesses = field(default_factory=Guesses)

    def judge(self, connection: HTTPConnection, given: str, secret: str) -> bool:
        return self.guesses.judge(connection.client.host if connection.client else "", same(given, secret))


async def site_of(connection: HTTPConnection) -> Site:
    site: Site = connection.app.state.site
    return site


Here = Annotated[Site, Depends(site_of)]


def set_cookie(connection: HTTPConnection, response: Response, name: str, value: str) -> None:
    # Not every proxy says that it was reached by HTTPS.
    by_tunnel = f"https://{connection.headers.get('host')}" == connection.app.state.site.network.public_url
    secure = by_tunnel or connection.scope["scheme"] == "https"
    # Lax, since a QR reader opens the link from outside; the guard checks the Origin of writes.
    response.set_cookie(name, value, _YEAR, httponly=True, samesite="lax", secure=secure)


def _is_gm(connection: HTTPConnection, site: Site) -> bool:
    if (token := bearer(connection.headers)) is not None:
        return site.judge(connection, token, site.keys.token)
    return same(connection.cookies.get(GM_COOKIE, ""), site.keys.cookie)


async def gm(connection: HTTPConnection, site: Here) -> None:
    if not _is_gm(connection, site):
        cause = "this is for the GM: open the link that whosup serve printed, or send its token"
        raise HTTPException(401, cause, {"www-authenticate": "Bearer"})


async def player(connection: HTTPConnection, site: Here) -> str:
    """The id of a phone that came by an invitation."""
    phone = phone_id(connection.cookies.get(PHONE_COOKIE, ""))
    if phone not in await site.live.read(lambda room: room.seats.phones()):
        raise HTTPException(401, "you need an invitation: scan the GM's QR code, or ask for the link")
    return phone


async def onlooker(connection: HTTPConnection, site: Here) -> str:
    return "gm" if _is_gm(connection, site) else await player(connection, site)


async def anyone() -> None:
    """For what holds no secret, or checks a token of its own."""


ROLES = (gm, player, onlooker, anyone)
Phone = Annotated[str, Depends(player)]
Onlooker = Annotated[str, Depends(onlooker)]
