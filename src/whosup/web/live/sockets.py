"""One WebSocket a page. It carries pictures out, and only a heartbeat in."""

import asyncio
import zlib
from contextlib import suppress

from fastapi import HTTPException, WebSocket, WebSocketDisconnect

from whosup.web.live.broadcast import Broadcaster, Screen
from whosup.web.live.drawing import Regions
from whosup.web.live.render import Watching

SCREEN_LIMIT = 500
_PHONE_SCREEN_LIMIT = 10
_SILENCE_SECONDS = 75
"""A tab in the background may run its timers only once a minute."""
_BEAT_SECONDS = 0.2
_LONG_MESSAGE = 3000
"""In characters. A shorter message fills only a packet or two, and is not worth compressing."""


async def first_picture(live: Broadcaster, watching: Watching) -> Regions:
    return await live.read(lambda room: live.renderer.render(live.watchers, watching)[watching])


async def keep_live(socket: WebSocket, live: Broadcaster, watching: Watching) -> None:
    same, everyone = live.count(watching)
    # The GM always gets in, and no one phone can fill the table.
    if (
        watching.kind != "gm"
        and watching.key != "gm"
        and (same >= _PHONE_SCREEN_LIMIT or everyone >= SCREEN_LIMIT)
    ):
        raise HTTPException(429, "too many screens are open")
    with live.connected(watching) as screen:
        await socket.accept()
        tasks = [asyncio.create_task(_show(socket, screen)), asyncio.create_task(_listen(socket))]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()


async def _show(socket: WebSocket, screen: Screen) -> None:
    page_can_unpack = socket.query_params.get("compressed") == "yes"
    with suppress(WebSocketDisconnect, RuntimeError):
        async for message in screen.messages():
            if page_can_unpack and len(message) > _LONG_MESSAGE:
                await socket.send_bytes(zlib.compress(message.encode()))
            else:
                await socket.send_text(message)


async def _listen(socket: WebSocket) -> None:
    with suppress(WebSocketDisconnect, RuntimeError, TimeoutError):
        while (await asyncio.wait_for(socket.receive(), _SILENCE_SECONDS))["type"] == "websocket.receive":
            await socket.send_text("{}")
            await asyncio.sleep(_BEAT_SECONDS)
