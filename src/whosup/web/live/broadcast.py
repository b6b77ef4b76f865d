"""Store, then show: all work on fights runs on one thread, and each screen has its own queue."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from whosup.errors import Refused
from whosup.web.live.render import Regions, Renderer, Watching
from whosup.web.room import Room

_T = TypeVar("_T")
_BACKLOG = 32
_POLL_SECONDS = 0.2


class Screen:
    def __init__(self, watching: Watching) -> None:
        self.watching = watching
        # A stalled phone loses its oldest pictures, which later ones replace anyway.
        self._pictures: deque[Regions] = deque(maxlen=_BACKLOG)
        self._ready = asyncio.Event()
        self._shown: Regions = {}

    def offer(self, regions: Regions) -> None:
        self._pictures.append(regions)
        self._ready.set()

    async def changes(self) -> Regions:
        """The next regions that differ from what this screen has."""
        while True:
            while not self._pictures:
                self._ready.clear()
                await self._ready.wait()
            shown, self._shown = self._shown, self._pictures.popleft()
            if changed := {id: html for id, html in self._shown.items() if shown.get(id) != html}:
                return changed


class Broadcaster:
    def __init__(self, room: Room) -> None:
        self.room, self.renderer = room, Renderer(room)
        self._thread = ThreadPoolExecutor(1, "store")
        self._screens: frozenset[Screen] = frozenset()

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
                screen.offer(pictures[screen.watching])

        loop.call_soon_threadsafe(deliver)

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
