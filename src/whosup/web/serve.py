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
from whosup.store.running import announced
from whosup.web import event_loop, network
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
        self.link = self.link_to(self.site.network.own_url)
        self._app = create_app(self.site)
        self._app.state.stop = self._stop
        self._others: dict[_OnLan, asyncio.Task[None]] = {}
        super().__init__(self._config("on"))

    def link_to(self, url: str) -> str:
        """The GM's link to a server that uses this data folder."""
        return f"{url}/gm?token={quote(self.site.keys.token, safe='')}"

    def _stop(self) -> None:
        self.should_exit = True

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
            ws_per_message_deflate=False,  # some versions of Safari accept it, and then disconnect
            timeout_graceful_shutdown=1,
        )

    def _serve_on(self, listener: socket.socket) -> None:
        other = _OnLan(self._config("off"))
        self._others[other] = asyncio.create_task(other.serve([listener]))

    def play(self) -> None:
        with asyncio.Runner(loop_factory=event_loop.new_event_loop) as runner:
            runner.run(self.serve([self._listener]))

    def give_way(self) -> None:
        """In place of `play`, let go of the port and the store."""
        self._listener.close()
        self.site.live.close()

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
    already_running: Callable[[str], None] | None = None,
) -> None:
    """`ready` is given the GM's link, once it will answer.

    With `already_running`, a server that is running on the same data folder is used instead of a new one,
    and that function is given the link to it.
    """
    server = Server(host, port, public_url, names)
    home, url = server.site.live.room.database.home, server.site.network.own_url
    with suppress(KeyboardInterrupt), announced(home, url) as other:
        if other and already_running:
            server.give_way()
            already_running(server.link_to(other))
        else:
            ready(server.link, server.site)
            server.play()
