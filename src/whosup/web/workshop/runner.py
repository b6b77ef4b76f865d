"""Two low-priority processes: one for what follows a slider, and one for long jobs."""

import asyncio
import os
import pickle
import secrets
import subprocess
import sys
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from whosup.errors import Refused
from whosup.files import children
from whosup.lab import Progress
from whosup.web.room import Missing
from whosup.web.workshop import worker

_T = TypeVar("_T")
_QUICK_SECONDS = 120
_IDLE_SECONDS = 15 * 60
_JOBS_KEPT = 8
_ABANDONED_SECONDS = 5
"""An open page asks after its job about every second, even from a background tab."""


async def _spawn() -> Process:
    # Without a console there is no standard error for the worker to share.
    errors = None if sys.__stderr__ else subprocess.DEVNULL
    start = partial(
        asyncio.create_subprocess_exec,
        *children.command(worker),
        env=children.environment(),
        stdin=PIPE,
        stdout=PIPE,
        stderr=errors,
    )
    # In a group of its own, Ctrl-C reaches only the server, which then stops it.
    if sys.platform == "win32":
        process = await start(
            creationflags=subprocess.IDLE_PRIORITY_CLASS | subprocess.CREATE_NEW_PROCESS_GROUP
        )
    else:
        process = await start(process_group=0)
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, 19)
    return process


class Worker:
    """Does one call at a time, in a process that starts when it is needed."""

    def __init__(self) -> None:
        self.process: Process | None = None
        self._turn = asyncio.Lock()
        self._idle: asyncio.TimerHandle | None = None

    async def call(
        self, task: Callable[..., _T], *arguments: object, progress: Progress = lambda done, total: None
    ) -> _T:
        """`task(*arguments, progress)`, there. Cancelling this kills the process, if it has begun."""
        async with self._turn:
            if self._idle:
                self._idle.cancel()
            try:
                kind, value = await self._exchange(worker.framed((task, arguments)), progress)
            except (OSError, asyncio.IncompleteReadError):
                await self.stop()
                raise Refused("the lab's process stopped, perhaps for want of memory; try again") from None
            except asyncio.CancelledError:
                await self.stop()
                raise
            # A table that has gone back to playing gets the memory back.
            self._idle = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._kill)
        if kind == "refused":
            raise Refused(*value)
        result: _T = value
        return result

    async def _exchange(self, call: bytes, progress: Progress) -> tuple[str, Any]:
        if self.process is None or self.process.returncode is not None:
            self.process = await _spawn()
        into, out = self.process.stdin, self.process.stdout
        assert into and out
        into.write(call)
        await into.drain()
        while True:
            [length] = worker.LENGTH.unpack(await out.readexactly(worker.LENGTH.size))
            kind, value = pickle.loads(await out.readexactly(length))
            if kind != "progress":
                return kind, value
            progress(*value)

    def _kill(self) -> Process | None:
        process, self.process = self.process, None
        if process and process.returncode is None:
            with suppress(ProcessLookupError):
                process.kill()
        return process

    async def stop(self) -> None:
        if process := self._kill():
            await process.communicate()


@dataclass
class Job:
    task: asyncio.Task[object] = field(init=False)
    """Gives the result, or the refusal."""
    done: int = 0
    total: int = 0
    asked_at: float = field(default_factory=time.monotonic)
    gave_way: bool = False
    """It was cancelled for a later job, since no page was following it."""

    def note(self, done: int, total: int) -> None:
        self.done, self.total = done, total


class Runner:
    def __init__(self) -> None:
        self.quick, self.long = Worker(), Worker()
        self._turn = asyncio.Lock()
        self._waiting: dict[str, asyncio.Task[bool]] = {}
        self._jobs: dict[str, Job] = {}

    async def soon(self, task: Callable[..., _T], *arguments: object) -> _T:
        try:
            async with asyncio.timeout(_QUICK_SECONDS):
                return await self.quick.call(task, *arguments)
        except TimeoutError:
            raise Refused("that took too long; try fewer combatants or a shorter span") from None

    async def latest(self, sender: str, task: Callable[..., _T], *arguments: object) -> _T | None:
        """As `soon`, but None if the same sender asks again before this has begun."""
        if earlier := self._waiting.get(sender):
            earlier.cancel()
        mine = self._waiting[sender] = asyncio.create_task(self._turn.acquire())
        try:
            await asyncio.wait([mine])
            return None if mine.cancelled() else await self.soon(task, *arguments)
        finally:
            if self._waiting.get(sender) is mine:
                del self._waiting[sender]
            if not mine.cancel() and not mine.cancelled():
                self._turn.release()

    def start(self, task: Callable[..., object], *arguments: object) -> str:
        """Queue a long job, and give its id."""

        async def run() -> object:
            try:
                return await self.long.call(task, *arguments, progress=job.note)
            except Refused as error:
                return error

        id, job = secrets.token_hex(8), Job()
        job.task, self._jobs[id] = asyncio.create_task(run()), job
        if len(self._jobs) > _JOBS_KEPT:
            self._jobs.pop(next(iter(self._jobs))).task.cancel()
        return id

    def job(self, id: str) -> Job:
        if id not in self._jobs:
            raise Missing("that run was lost, perhaps because whosup was restarted; run it again")
        return self._jobs[id]

    def follow(self, id: str) -> str | None:
        """Note that a page is waiting for a job, and give the id of any earlier job that holds it up.

        An earlier job that no page is waiting for, as when its tab was closed, is cancelled.
        """
        mine = self.job(id)
        mine.asked_at = time.monotonic()
        for other_id, other in self._jobs.items():
            if other is mine or mine.task.done():
                break
            if other.task.done() or other.gave_way:
                continue
            if mine.asked_at - other.asked_at < _ABANDONED_SECONDS:
                return other_id
            other.gave_way = other.task.cancel()
        return None

    async def cancel(self, id: str) -> None:
        task = self.job(id).task
        task.cancel()
        await asyncio.wait([task])

    async def close(self) -> None:
        await asyncio.gather(*map(self.cancel, self._jobs))
        await asyncio.gather(self.quick.stop(), self.long.stop())
