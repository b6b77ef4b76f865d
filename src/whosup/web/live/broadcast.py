"""Store, then show: all work on fights runs on one thread, and each screen has its own queue."""

import asyncio
import json
import logging
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from whosup.errors import Refused
from whosup.web.live.drawing import Regions
from whosup.web.live.patches import patch
from whosup.web.live.render import SHUT_OUT, Renderer, Watching
from whosup.web.network import Network
from whosup.web.room import Room

_T = TypeVar("_T")
_BACKLOG = 32
_POLL_SECONDS = 0.2
_LULL_SECONDS = 0.005
"""Time for the messages to go out, and for a program to send its next command, before drawing ahead."""
_as_json = json.JSONEncoder(separators=(",", ":")).encode


def _change(old: str | None, new: str) -> str:
    return _as_json(new if old is None else patch(old, new))


class Screen:
    """A page's queue of messages. Each gives regions by id, as HTML or as a patch to the last sent."""

    def __init__(self, watching: Watching) -> None:
        self.watching = watching
        self._messages: deque[str] = deque()
        self._ready = asyncio.Event()
        self._offered: Regions = {}

    def offer(self, regions: Regions, change: Callable[[str | None, str], str] = _change) -> None:
        if len(self._messages) >= _BACKLOG:
            # A stalled phone skips to the present. Patches build on each other, so it starts afresh.
            self._messages.clear()
            self._offered = {}
        before, self._offered = self._offered, regions
        changes = [
            f'"{id}":{change(before.get(id), html)}' for id, html in regions.items() if before.get(id) != html
        ]
        if changes:
            self._messages.append(f"{{{','.join(changes)}}}")
            self._ready.set()

    async def messages(self) -> AsyncIterator[str]:
        """They end once the page has been told that it is shut out."""
        while self._messages or self._offered != SHUT_OUT:
            await self._ready.wait()
            while self._messages:
                yield self._messages.popleft()
            self._ready.clear()


class Broadcaster:
    def __init__(self, room: Room, network: Network) -> None:
        self.room, self.renderer = room, Renderer(room, network)
        self._thread = ThreadPoolExecutor(1, "store")
        self._screens: frozenset[Screen] = frozenset()
        self._drawing_ahead: asyncio.Task[None] | None = None
        self._next_change = cache(_change)
        """Makes the next delivery's patches, each only once. Drawing ahead fills it with the likely ones."""

    @property
    def watchers(self) -> frozenset[Watching]:
        return frozenset(screen.watching for screen in self._screens)

    def count(self, watching: Watching) -> tuple[int, int]:
        """How many screens watch this, and how many there are."""
        return sum(screen.watching == watching for screen in self._screens), len(self._screens)

    async def read(self, work: Callable[[Room], _T]) -> _T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work, self.room)

    async def change(self, work: Callable[[Room], _T]) -> _T:
        """Do something, then tell every screen what it now looks like."""
        loop = asyncio.get_running_loop()

        def both(room: Room) -> _T:
            result = work(room)
            self._redraw(loop)
            return result

        return await self.read(both)

    def _redraw(self, loop: asyncio.AbstractEventLoop) -> None:
        screens = self._screens
        try:
            pictures = self.renderer.render(frozenset(screen.watching for screen in screens))
        except Exception:
            # The command is stored, and must be acknowledged whatever became of the picture.
            logging.getLogger("whosup").exception("a screen could not be drawn")
            return

        def deliver() -> None:
            for screen in screens:
                screen.offer(pictures[screen.watching], self._next_change)
            self._next_change = cache(_change)
            if self._drawing_ahead:
                self._drawing_ahead.cancel()
            self._drawing_ahead = asyncio.create_task(self._draw_ahead())

        loop.call_soon_threadsafe(deliver)

    async def _draw_ahead(self) -> None:
        """One outcome at a time, so that a real command waits for no more than one."""
        outcomes, change = self.renderer.draw_ahead(), self._next_change
        await asyncio.sleep(_LULL_SECONDS)
        while (regions := await self.read(lambda room: next(outcomes, None))) is not None:
            for old, new in regions:
                change(old, new)

    @contextmanager
    def connected(self, watching: Watching) -> Iterator[Screen]:
        screen, loop = Screen(watching), asyncio.get_running_loop()
        self._screens |= {screen}
        self._thread.submit(self._redraw, loop)
        try:
            yield screen
        finally:
            self._screens -= {screen}
            self._thread.submit(self._redraw, loop)

    async def watch_other_processes(self) -> None:
        seen = None
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            try:
                version = await self.read(lambda room: room.database.version_of_data())
            except Refused:
                continue
            if version != seen:
                seen = version
                await self.change(lambda room: None)

    def close(self) -> None:
        self._thread.submit(self.room.database.close).result()
