"""The GM's say in who is at the table."""

import segno
from fastapi import APIRouter, Depends, Response
from markupsafe import Markup

from whosup.web.bodies import Named
from whosup.web.painter import seated
from whosup.web.roles import Here, gm
from whosup.web.room import Room
from whosup.web.templating import page

router = APIRouter(prefix="/seats", dependencies=[Depends(gm)])


@router.get("")
async def invite(site: Here) -> Response:
    watchers, urls = site.hub.watchers, site.network.urls()

    def read(room: Room) -> Response:
        chosen = room.kept.get("address")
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
            seats=seated(room.seats.phones(), watchers),
        )

    return await site.hub.read(read)


@router.post("/lan")
async def open_lan(site: Here) -> dict[str, str]:
    site.network.open_lan()
    return {"open": "/seats"}


@router.post("/address")
async def choose_address(body: Named, site: Here) -> dict[str, str]:
    await site.hub.read(lambda room: room.kept.put("address", body.name))
    return {"open": "/seats"}


@router.post("/renew")
async def renew(site: Here) -> dict[str, str]:
    await site.hub.change(lambda room: room.seats.renew())
    return {"open": "/seats", "say": "The old link no longer works. Seated players stay."}


@router.post("/free")
async def free(body: Named, site: Here) -> dict[str, str]:
    await site.hub.change(lambda room: room.seats.free(body.name))
    return {"open": "/seats"}
