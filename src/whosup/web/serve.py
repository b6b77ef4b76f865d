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
from whosup.web.access.roles import Site
from whosup.web.access.seats import Keys
from whosup.web.app import create_app
from whosup.web.live.broadcast import Broadcaster
from whosup.web.room import Room

MESSAGE_LIMIT = 1024


class _Listening(uvicorn.Server):
    """One address of the table's."""

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # A connection closes only once its backlog is sent, which a stalled phone never lets happen.
        for connection in list(self.server_state.connections):
            if connection.transport.get_write_buffer_size():
                connection.transport.abort()
        await super().shutdown(sockets)


class _OnLan(_Listening):
    """Started when the GM asks for the LAN. Ctrl-C is the first server's."""

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield


class Server(_Listening):
    """It listens from the moment that it is made, and answers while `play` runs."""

    def __init__(
        self, host: str, port: int | None, public_url: str | None = None, names: Sequence[str] = ()
    ) -> None:
        public_url = public_url and network.checked_url(public_url)
        room = Room(Database())
        keys = Keys.of(room.settings, os.environ.get("WHOSUP_TOKEN", "").strip())
        self._listener = network.listen(host, port)
        address, bound = self._listener.getsockname()[:2]
        reach = network.Network(address, bound, public_url, [host, *names])
        self.site = Site(Broadcaster(room, reach), keys, reach)
        self.site.network.serve_on = self._serve_on
        self.link = f"{self.site.network.own_url}/gm?token={quote(keys.token, safe='')}"
        self._app = create_app(self.site)
        self._others: dict[_OnLan, asyncio.Task[None]] = {}
        super().__init__(self._config("on"))

    def _config(self, lifespan: Literal["on", "off"]) -> uvicorn.Config:
        return uvicorn.Config(
            self._app,
            lifespan=lifespan,
            log_level="warning",
            access_log=False,  # links hold tokens
            server_header=False,
            proxy_headers=bool(self.site.network.public_url),
            ws="websockets-sansio",
            ws_max_size=MESSAGE_LIMIT,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=1,
        )

    def _serve_on(self, listener: socket.socket) -> None:
        other = _OnLan(self._config("off"))
        self._others[other] = asyncio.create_task(other.serve([listener]))

    def play(self) -> None:
        asyncio.run(self.serve([self._listener]))

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # The others go first, since their requests need the store that this one closes.
        for other in self._others:
            other.should_exit = True
        await asyncio.gather(*self._others.values())
        await super().shutdown(sockets)


def serve(
    host: str,
    port: int | None,
    public_url: str | None,
    names: Sequence[str],
    ready: Callable[[str, Site], None],
) -> None:
    """`ready` is given the GM's link, once it will answer."""
    server = Server(host, port, public_url, names)
    with suppress(KeyboardInterrupt):
        ready(server.link, server.site)
        server.play()
