"""The players' phones and the shared display. They follow whichever fight is on the table."""

from typing import Annotated

from fastapi import APIRouter, Query, Response, WebSocket
from pydantic import BaseModel

from whosup.errors import Refused
from whosup.text import name_key
from whosup.web.access import permissions
from whosup.web.access.roles import Here, Onlooker, Phone
from whosup.web.bodies import Sent, respond
from whosup.web.live.drawing import LOG_PAGE, public_log
from whosup.web.live.render import Watching
from whosup.web.live.sockets import first_picture, keep_live
from whosup.web.room import Room
from whosup.web.templating import page

router = APIRouter()


class Seat(BaseModel):
    name: str | None = None
    ask: bool = False
    """If the seat is taken, ask the GM for it."""


@router.get("/play")
async def phone_page(phone: Phone, site: Here) -> Response:
    return page("phone_page.html", regions=await first_picture(site.live, Watching("phone", phone)))


@router.websocket("/play/live")
async def phone_live(socket: WebSocket, phone: Phone, site: Here) -> None:
    await keep_live(socket, site.live, Watching("phone", phone))


@router.post("/play/seat")
async def take_seat(seat: Seat, phone: Phone, site: Here) -> dict[str, str]:
    def take(room: Room) -> None:
        table = room.on_table()
        if not seat.name or table is None:
            return room.seats.take(phone, None)
        board = table.history.board
        known = (board.known(slot.id) for slot in permissions.playable(board).values())
        if not (names := [who.name for who in known if who.shown == seat.name]):
            raise Refused("that character is not in this fight")
        # Two characters may go by one alias.
        taken = {name_key(name) for name in room.seats.phones().values() if name}
        name = min(names, key=lambda name: name_key(name) in taken)
        if site.network.on_lan:
            room.seats.note_lan()
        return room.seats.ask(phone, name) if seat.ask else room.seats.take(phone, name)

    await site.live.change(take)
    return {}


@router.post("/play/commands")
async def player_command(phone: Phone, sent: Sent, site: Here) -> Response:
    return respond(await site.live.change(lambda room: room.player_command(phone, sent)))


@router.get("/play/log")
async def earlier_log(phone: Phone, site: Here, skip: Annotated[int, Query(ge=0, le=10**9)]) -> Response:
    def read(room: Room) -> Response:
        table = room.on_table()
        entries = public_log(table.history, skip) if table else []
        return page("dialogs/log.html", entries=entries, path="/play/log", skip=skip, size=LOG_PAGE)

    return await site.live.read(read)


@router.get("/display")
async def display_page(onlooker: Onlooker, site: Here, compact: bool = False) -> Response:
    regions = await first_picture(site.live, Watching("display", onlooker))
    return page("display_page.html", regions=regions, compact=compact)


@router.websocket("/display/live")
async def display_live(socket: WebSocket, onlooker: Onlooker, site: Here) -> None:
    await keep_live(socket, site.live, Watching("display", onlooker))


@router.get("/timer")
async def turn_timer(onlooker: Onlooker, site: Here, turn: str) -> dict[str, float | None]:
    return {"elapsed": await site.live.read(lambda room: site.live.renderer.timers.elapsed(turn))}
