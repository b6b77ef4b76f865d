"""What the benchmarks share: timing on a busy machine, and a table of figures against their targets."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.table import Table


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str
    limit: float
    detail: str = ""
    at_least: bool = False

    @property
    def met(self) -> bool:
        return self.value >= self.limit if self.at_least else self.value <= self.limit


def cpu_seconds(work: Callable[[], object]) -> float:
    """User and system time, which leaves out waiting for a core or for the disk."""
    start = time.process_time()
    work()
    return time.process_time() - start


def ratio(
    what: str, small: Callable[[], float], large: Callable[[], float], samples: int, limit: float
) -> Figure:
    """Of the median seconds. The two take turns, so that a slow spell falls on both."""
    pairs = [(small(), large()) for _ in range(samples)]
    low, high = (median(times) for times in zip(*pairs, strict=True))
    return Figure(what, high / low, "×", limit, f"{high * 1000:.2f} ms / {low * 1000:.2f} ms")


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    megabytes: float


# A child's peak memory starts from its parent's, so a small process in between does the starting.
_WATCHER = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)
seconds, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps([seconds, used.ru_utime + used.ru_stime, peak / 1e6]))
"""


def process_usage(command: Sequence[str], samples: int) -> Usage:
    """The medians for a fresh process, from its start to its exit. Not on Windows."""
    watched = [sys.executable, "-c", _WATCHER, *command]
    with TemporaryDirectory() as cache:
        # An installed program starts from bytecode. The first run writes it, and is not counted.
        env = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": cache}
        _, *runs = (json.loads(subprocess.check_output(watched, env=env)) for _ in range(samples + 1))
    return Usage(*(median(values) for values in zip(*runs, strict=True)))


def report(figures: Sequence[Figure]) -> int:
    """Print the table. Gives the exit status, which is 1 if any target is missed."""
    table = Table("Measure", "Figure", "Target", "", "From", box=None)
    for figure in figures:
        value = f"{figure.value:.2f} {figure.unit}"
        limit = f"{'≥' if figure.at_least else '≤'} {figure.limit:g} {figure.unit}"
        table.add_row(figure.what, value, limit, "met" if figure.met else "MISSED", figure.detail)
    Console(width=140, markup=False, highlight=False).print(table)
    return 0 if all(figure.met for figure in figures) else 1
