"""Running a fight's program on the kernel, shared out among threads."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event, Lock

import numpy as np

from whosup.lab import Progress
from whosup.lab.simulate.clocks import clock_in_lanes, refereed
from whosup.lab.simulate.dice import BATCH, batch_key
from whosup.lab.simulate.fighters import LENGTHS, Cast
from whosup.lab.simulate.lanes import NeedsTheEngine
from whosup.lab.simulate.lanes import fights as in_lanes
from whosup.lab.simulate.machine import kernel
from whosup.lab.simulate.machine.assembly import Machine
from whosup.lab.simulate.machine.kernel import LANES
from whosup.lab.simulate.machine.program import Program, TooWide
from whosup.lab.simulate.outcome import Outcome, Totals, outcome_of

_MEMORY_BYTES = 250_000_000
"""For all threads together. Only many hundreds of fighters come near it."""
_REPORT_SECONDS = 0.1


class KernelRun:
    def __init__(self, cast: Cast, bits: int, seed: int, numbers: range) -> None:
        self.cast, self.seed, self.numbers = cast, seed, numbers
        self.written = in_lanes.write(cast, clock_in_lanes, bits)
        self._kernel = kernel.compiled(bits)
        self._next, self._lock, self._stop = numbers.start, Lock(), Event()
        self._done: dict[Machine, int] = {}

    def play(self, threads: int, progress: Progress) -> Outcome:
        assembly, began = self.written.assembly, time.perf_counter()
        room = _MEMORY_BYTES // (assembly.rows * LANES * assembly.program.bits // 8)
        threads = max(1, min(threads, room, len(self.numbers) // LANES))
        with ThreadPoolExecutor(threads) as pool:
            workers = [pool.submit(self._work, threads) for _ in range(threads)]
            try:
                while wait(workers, _REPORT_SECONDS).not_done:
                    progress(sum(list(self._done.values())), len(self.numbers))
            finally:
                self._stop.set()
        return outcome_of(
            self.cast, len(self.numbers), [w.result() for w in workers], time.perf_counter() - began
        )

    def _shares(self, threads: int) -> Iterator[range]:
        """Shares shrink towards the end, so that the threads finish together. Each is within one batch."""
        while True:
            with self._lock:
                start, left = self._next, self.numbers.stop - self._next
                size = max(left // threads, min(64 * LANES, -(-len(self.numbers) // threads)))
                self._next += min(size, left, BATCH - start % BATCH)
                share = range(start, self._next)
            if not share:
                return
            yield share

    def _work(self, threads: int) -> Totals:
        written, finished, lengths = self.written, 0, np.zeros(LENGTHS, int)
        machine, program = Machine(written.assembly, self._kernel), written.assembly.program
        numbers, faults = machine[written.number][0], machine[program.fault][0]
        for share in self._shares(threads):
            machine[written.end][:] = [len(share[lane::LANES]) for lane in range(LANES)]
            for _ in machine.run(batch_key(self.seed, share.start), share.start % BATCH):
                if faults[lane := int(faults.argmax())]:
                    self._stop.set()
                    self._explain(program.faults[faults[lane] - 1], share[lane + LANES * int(numbers[lane])])
                if self._stop.is_set():
                    return {}
                self._done[machine] = finished + int(numbers.clip(0).sum())
            finished, lengths = finished + len(share), lengths + machine[written.lengths].sum(axis=1)
        return machine.totals() | {"lengths": lengths.tolist()}

    def _explain(self, fault: str, fight: int) -> None:
        """Raise the right error for a fault. The engine has the best words for a formula that fails."""
        if fault == Program.TOO_LARGE:
            raise TooWide
        refereed(self.cast, self.seed, fight)
        raise NeedsTheEngine(fault)
