"""The GM's say in who is at the table."""

from collections import Counter
from collections.abc import Collection

import segno
from fastapi import APIRouter, Depends, Response
from fastapi.responses import HTMLResponse
from markupsafe import Markup
from pydantic import BaseModel

from whosup.web.access.roles import Here, gm
from whosup.web.bodies import NameBody
from whosup.web.live.render import Watching, seated
from whosup.web.room import Room
from whosup.web.templating import macros, page

router = APIRouter(prefix="/seats", dependencies=[Depends(gm)])


class SeatAnswer(BaseModel):
    number: int
    granted: bool


def _unseated(room: Room, watchers: Collection[Watching]) -> Counter[str]:
    """How many connected devices have no seat, by their kind: phone or display."""
    seatless = {id for id, name in room.seats.phones().items() if name is None}
    return Counter(watching.kind for watching in watchers if watching.key in seatless)


def _company(room: Room, watchers: Collection[Watching]) -> Markup:
    seats, unseated = seated(room.seats.phones(), watchers), _unseated(room, watchers)
    html = macros("seats.html")
    return Markup(html.company(seats, room.seats.requests(), unseated["phone"], unseated["display"]))


@router.get("")
async def invite(site: Here) -> Response:
    watchers, urls = site.live.watchers, site.network.urls()

    def read(room: Room) -> Response:
        chosen = room.settings.get("address")
        url = chosen if chosen in urls else next(iter(urls), site.network.own_url)
        link = f"{url}/join/{room.seats.invitation()}"
        code = segno.make(link, micro=False).svg_inline(
            omitsize=True, light="#fff", svgclass="qr", title="QR code"
        )
        return page(
            "dialogs/players.html",
            network=site.network,
            urls=urls,
            url=url,
            link=link,
            code=Markup(code),
            company=_company(room, watchers),
            asked=bool(room.seats.requests()),
        )

    return await site.live.read(read)


@router.get("/company")
async def company(site: Here) -> Response:
    return HTMLResponse(await site.live.read(lambda room: _company(room, site.live.watchers)))


@router.post("/lan")
async def open_lan(site: Here) -> dict[str, str]:
    site.network.open_lan()
    await site.live.change(lambda room: room.seats.note_lan())
    return {"open": "/seats"}


@router.post("/address")
async def choose_address(body: NameBody, site: Here) -> dict[str, str]:
    await site.live.read(lambda room: room.settings.put("address", body.name))
    return {"open": "/seats"}


@router.post("/renew")
async def renew(site: Here) -> dict[str, str]:
    unseated = await site.live.read(lambda room: _unseated(room, site.live.watchers))
    await site.live.change(lambda room: room.seats.renew())
    say = "The old link no longer works. Seated players stay."
    if unseated["display"]:
        say += " The display was shut out: open the new link under “On another device” on it."
    if unseated["phone"]:
        say += " Anyone who had yet to pick a character needs the new link."
    return {"open": "/seats", "say": say}


@router.post("/remove")
async def remove(body: NameBody, site: Here) -> dict[str, str]:
    await site.live.change(lambda room: room.seats.remove(body.name))
    say = f"The player of {body.name} is shut out, and the old link no longer works. Everyone else stays."
    return {"open": "/seats", "say": say}


@router.post("/answer")
async def answer(body: SeatAnswer, site: Here) -> dict[str, str]:
    request = await site.live.change(lambda room: room.seats.answer(body.number, body.granted))
    moved = f"Phone {request.number} now plays {request.name}."
    return {"say": moved if body.granted else f"The seat of {request.name} stays where it was."}


@router.post("/free")
async def free(body: NameBody, site: Here) -> dict[str, str]:
    await site.live.change(lambda room: room.seats.free(body.name))
    return {"open": "/seats"}
