"""Playing many fights: on the kernel if it can, and otherwise on the fight engine."""

import os
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import zip_longest

from whosup.lab import Progress
from whosup.lab.simulate.clocks import refereed
from whosup.lab.simulate.fighters import LENGTHS, Cast
from whosup.lab.simulate.kernel_run import KernelRun
from whosup.lab.simulate.lanes import NeedsTheEngine
from whosup.lab.simulate.machine.program import Program, TooWide
from whosup.lab.simulate.outcome import COUNTS, TALLIES, Outcome, Totals, outcome_of

FIGHTS, FIGHTS_ON_ENGINE = 100_000, 200
NARROW_FROM = 150_000
"""From so many fights, it pays to try lanes of 16 bits, which are twice as quick but may prove too narrow."""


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
                return KernelRun(cast, bits, seed, numbers).play(threads or cores(), progress)
    except NeedsTheEngine as error:
        why = str(error)
    say(f"This runs on the fight engine, which is far slower, because {why}.")
    return on_engine(cast, fights or FIGHTS_ON_ENGINE, seed, progress, first, why)


def on_engine(
    cast: Cast, fights: int, seed: int, progress: Progress, first: int = 0, why: str = ""
) -> Outcome:
    began, totals = time.perf_counter(), dict[str, list[int]]()
    for fight in range(fights):
        progress(fight, fights)
        for name, values in _results(cast, seed, first + fight).items():
            totals[name] = [sum(pair) for pair in zip_longest(totals.get(name, ()), values, fillvalue=0)]
    return outcome_of(cast, fights, [totals], time.perf_counter() - began, why)


def _results(cast: Cast, seed: int, fight: int) -> Totals:
    played = refereed(cast, seed, fight)
    standing, counts = played.standing(), Counter(played.counts)
    for who, own in enumerate(played.tallies):
        own["survived"], own["never_acted"] = who in standing, who not in standing and not own["turns"]
        own["lost_to_blows"] = played.start_hp[who] - played.hp(who) - own["lost_to_bids"]
    fallen = [f for who, f in enumerate(cast.fighters) if who not in standing and cast.side_of(f) == 0]
    counts["fallen_squared"] = len(fallen) ** 2
    results = {name: [own[name] for own in played.tallies] for name in TALLIES}
    if len(sides := played.sides_standing) == 1:
        counts["length"], counts["length_squared"] = played.length, played.length**2
        rounds = max(0, min(LENGTHS - 1, -(-played.length // cast.rule.clock.round_length)))
        results["wins"] = [side in sides for side in cast.sides]
        results["lengths"] = [place == rounds for place in range(LENGTHS)]
    return results | {name: [counts[name]] for name in COUNTS}
