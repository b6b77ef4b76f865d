"""The server's event loop: the usual one, but mended on Windows.

There asyncio closes a listening socket for good when one connection fails while it is being accepted,
as when a phone leaves the Wi-Fi (https://github.com/python/cpython/issues/93821). Its other loop has no
such fault, but can neither start the workshop's workers nor watch more than 512 sockets.
"""

import asyncio
import socket
import sys
from typing import Any

if sys.platform == "win32":
    _RETRY_SECONDS = 0.01
    # Windows' codes for a connection that is gone: name deleted, timed out, aborted (two) and reset.
    _DROPPED = {64, 121, 1236, 10053, 10054}

    class _KeepsListening(asyncio.IocpProactor):
        def accept(self, listener: socket.socket) -> asyncio.Future[Any]:
            return asyncio.ensure_future(self._next_connection(listener))

        async def _next_connection(self, listener: socket.socket) -> Any:
            while True:
                try:
                    return await super().accept(listener)
                except OSError:
                    if listener.fileno() == -1:
                        raise
                    await asyncio.sleep(_RETRY_SECONDS)

    def _report_unless_dropped(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        if getattr(context.get("exception"), "winerror", None) not in _DROPPED:
            loop.default_exception_handler(context)

    def new_event_loop() -> asyncio.AbstractEventLoop:
        loop = asyncio.ProactorEventLoop(_KeepsListening())
        loop.set_exception_handler(_report_unless_dropped)
        return loop

else:
    new_event_loop = asyncio.new_event_loop
