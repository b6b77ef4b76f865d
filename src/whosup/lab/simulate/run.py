"""Playing many fights, and adding them up."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import zip_longest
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

FIGHTS, FIGHTS_ON_ENGINE = 100_000, 200
TALLIES = (
    *("turns", "extra_turns", "survived", "lost_to_blows", "lost_to_bids"),
    *("longest_wait", "twice_running", "never_acted", "spoiled"),
)
"""What is added up for each fighter."""
COUNTS = ("length", "length_squared", "fallen_squared", "rolls", "answers")
"""What is added up for the fight. A length is that of a won fight, in counts or rounds. The fallen are those
of the first side. Answers are bids, declarations, picks and landings."""
NARROW_FROM = 150_000
"""From so many fights, it pays to try lanes of 16 bits, which are twice as quick but may prove too narrow."""
_MEMORY_BYTES = 250_000_000
"""For all threads together. Only many hundreds of fighters come near it."""
_REPORT_SECONDS = 0.1

Totals = Mapping[str, Sequence[int]]


@dataclass(frozen=True)
class Outcome:
    cast: Cast
    fights: int
    wins: dict[str, int]
    tallies: dict[str, dict[str, int]]
    """By name, each of TALLIES summed over the fights."""
    counts: dict[str, int]
    lengths: list[int]
    """Won fights by their length in rounds."""
    seconds: float = field(compare=False)
    why_slow: str = field(compare=False)
    """Why the kernel could not play it, if it could not."""

    @property
    def draws(self) -> int:
        return self.fights - sum(self.wins.values())

    @property
    def turns(self) -> int:
        return sum(tally["turns"] for tally in self.tallies.values())


def _outcome(cast: Cast, fights: int, parts: Sequence[Totals], seconds: float, why_slow: str = "") -> Outcome:
    def total(name: str, size: int) -> list[int]:
        # A total that is the same for everyone is kept only once.
        rows = ([*part[name]] * (size // len(part[name])) for part in parts if name in part)
        return [sum(map(int, each)) for each in zip([0] * size, *rows, strict=True)]

    tallies = {name: total(name, len(cast.fighters)) for name in TALLIES}
    return Outcome(
        cast,
        fights,
        dict(zip(cast.sides, total("wins", len(cast.sides)), strict=True)),
        {f.name: {name: tallies[name][who] for name in TALLIES} for who, f in enumerate(cast.fighters)},
        {name: total(name, 1)[0] for name in COUNTS},
        total("lengths", LENGTHS),
        seconds,
        why_slow,
    )


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def simulate(
    cast: Cast,
    fights: int | None,
    seed: int,
    threads: int | None = None,
    progress: Progress = lambda done, total: None,
    say: Callable[[str], None] = lambda words: None,
    first: int = 0,
    usual: int = FIGHTS,
) -> Outcome:
    """Fights number `first` and on. Without `fights`, the `usual` number, or far fewer on the engine."""
    numbers, why = range(first, first + (fights or usual)), Program.TOO_LARGE
    try:
        for bits in (16, 32, 64)[len(numbers) < NARROW_FROM :]:
            with suppress(TooWide):
                return _KernelRun(cast, bits, seed, numbers).play(threads or cores(), progress)
    except NeedsTheEngine as error:
        why = str(error)
    say(f"This runs on the fight engine, which is far slower, because {why}.")
    return on_engine(cast, fights or FIGHTS_ON_ENGINE, seed, progress, first, why)


class _KernelRun:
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
        return _outcome(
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


def on_engine(
    cast: Cast, fights: int, seed: int, progress: Progress, first: int = 0, why: str = ""
) -> Outcome:
    began, totals = time.perf_counter(), dict[str, list[int]]()
    for fight in range(fights):
        progress(fight, fights)
        for name, values in _results(cast, seed, first + fight).items():
            totals[name] = [sum(pair) for pair in zip_longest(totals.get(name, ()), values, fillvalue=0)]
    return _outcome(cast, fights, [totals], time.perf_counter() - began, why)


def _results(cast: Cast, seed: int, fight: int) -> Totals:
    played = refereed(cast, seed, fight)
    standing, counts = played.standing(), Counter(played.counts)
    for who, own in enumerate(played.tallies):
        own["survived"], own["never_acted"] = who in standing, who not in standing and not own["turns"]
        own["lost_to_blows"] = played.start_hp[who] - played.hp(who) - own["lost_to_bids"]
    counts["fallen_squared"] = (
        sum(cast.side_of(f) == 0 and who not in standing for who, f in enumerate(cast.fighters)) ** 2
    )
    results = {name: [own[name] for own in played.tallies] for name in TALLIES}
    if len(sides := played.sides_standing) == 1:
        counts["length"], counts["length_squared"] = played.length, played.length**2
        rounds = max(0, min(LENGTHS - 1, -(-played.length // cast.rule.clock.round_length)))
        results["wins"] = [side in sides for side in cast.sides]
        results["lengths"] = [place == rounds for place in range(LENGTHS)]
    return results | {name: [counts[name]] for name in COUNTS}
