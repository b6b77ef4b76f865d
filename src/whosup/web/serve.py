"""Running the server."""

import asyncio
import os
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Literal
from urllib.parse import quote

import uvicorn

from whosup.store.database import Database
from whosup.web import network
from whosup.web.app import create_app
from whosup.web.hub import Hub
from whosup.web.roles import Site
from whosup.web.room import Room
from whosup.web.seats import Keys

MESSAGE_LIMIT = 1024


class _Second(uvicorn.Server):
    """Listens on the LAN once the GM asks for that. Ctrl-C is the first server's."""

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield


def serve(
    host: str,
    port: int | None,
    public_url: str | None,
    names: Sequence[str],
    ready: Callable[[str, Site], None],
) -> None:
    """`ready` is given the GM's link, once it will answer."""
    public_url = public_url and network.checked_url(public_url)
    listener, room = network.listen(host, port), Room(Database())
    address, port = listener.getsockname()[:2]
    keys = Keys.of(room.kept, os.environ.get("WHOSUP_TOKEN"))
    site = Site(Hub(room), keys, network.Network(address, int(port or 0), public_url, [host, *names]))
    app = create_app(site)

    def config(lifespan: Literal["on", "off"]) -> uvicorn.Config:
        return uvicorn.Config(
            app,
            lifespan=lifespan,
            log_level="warning",
            access_log=False,  # links hold tokens
            server_header=False,
            proxy_headers=bool(public_url),
            ws="websockets-sansio",
            ws_max_size=MESSAGE_LIMIT,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=1,
        )

    async def run() -> None:
        others: list[asyncio.Task[None]] = []

        def serve_on(listeners: list[socket.socket]) -> None:
            others.append(asyncio.create_task(_Second(config("off")).serve(listeners)))

        site.network.serve_on = serve_on
        await uvicorn.Server(config("on")).serve([listener])

    ready(f"{site.network.own_url}/gm?token={quote(keys.token, safe='')}", site)
    with suppress(KeyboardInterrupt):
        asyncio.run(run())
