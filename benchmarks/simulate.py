"""The simulator against SimPy, on two threads, in memory, and from a warm start."""

import sys
from collections.abc import Callable
from math import sqrt
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import simpy_models
from measure import Figure, cpu_seconds, process_usage, report

from whosup.engine.loading import load
from whosup.lab.scene.lineup import line_up
from whosup.lab.scene.reading import read_scene
from whosup.lab.simulate.fighters import Cast
from whosup.lab.simulate.run import Outcome, simulate
from whosup.rules.reading import builtin_text

SAMPLES = 7
FIGHTS, PEER_FIGHTS = 1_000_000, 5_000
_ATTACK = f"hp={simpy_models.HP} hit=50% deals=1d6 target=first"

ON_THE_COUNT = "rules sr-roundless wounds=no\n" + "".join(
    f"add {side}{place} side={side} reaction={reaction} dice={dice} does=complex {_ATTACK}\n"
    for side, builds in simpy_models.ON_THE_COUNT.items()
    for place, (reaction, dice) in enumerate(builds)
)
BIDDING = "rules hp-bid\n" + "".join(
    f"add {side}{place} side={side} guile=yes acp={3 - modifier} "
    f"tactic={aim if aim == 'never' else f'{aim}-reserve'} {_ATTACK}\n"
    for side, builds in simpy_models.BIDDING.items()
    for place, (modifier, aim) in enumerate(builds)
)


def play(text: str, fights: int, seed: int, threads: int) -> Outcome:
    """From the fight file's text, so that making the tables is counted."""
    scene = read_scene(text, "benchmark", lambda name: load(builtin_text(name), name))
    return simulate(Cast(line_up(scene)), fights, seed, threads)


def against_simpy(what: str, text: str, model: Callable[[Random], tuple[str, int]]) -> Figure:
    ours: list[Outcome] = []
    theirs: list[tuple[str, int]] = []
    rng = Random(1)
    play(text, 1, 0, 1)
    pairs = [
        (
            cpu_seconds(lambda: ours.append(play(text, FIGHTS, len(ours), 1))) / FIGHTS,
            cpu_seconds(lambda: theirs.extend(model(rng) for _ in range(PEER_FIGHTS))) / PEER_FIGHTS,
        )
        for _ in range(SAMPLES)
    ]
    won, turns = ours[0].wins["party"] / FIGHTS, ours[0].turns / FIGHTS
    peer_won = sum(side == "party" for side, _ in theirs) / len(theirs)
    peer_turns = sum(count for _, count in theirs) / len(theirs)
    if abs(won - peer_won) > 2 / sqrt(len(theirs)) or abs(turns / peer_turns - 1) > 0.005:
        sys.exit(f"{what}: the two differ, winning {won} and {peer_won} in {turns} and {peer_turns} turns")
    fast, slow = (median(times) / turns * 1e9 for times in zip(*pairs, strict=True))
    detail = f"{slow:,.0f} / {fast:.1f} ns a turn; party wins {peer_won:.1%} / {won:.1%}"
    return Figure(f"{what}: SimPy / ours", slow / fast, "×", 100, detail, at_least=True)


def two_threads() -> Figure:
    pairs = [
        [play(ON_THE_COUNT, 2 * FIGHTS, 1, threads).seconds for threads in (1, 2)] for _ in range(SAMPLES)
    ]
    one, two = (median(times) for times in zip(*pairs, strict=True))
    return Figure("One thread / two", one / two, "×", 1.6, f"{one:.2f} s / {two:.2f} s", at_least=True)


def as_a_command() -> list[Figure]:
    with TemporaryDirectory() as folder:
        (path := Path(folder, "four.fight")).write_text(ON_THE_COUNT, encoding="utf-8")
        command = [sys.executable, "-m", "whosup", "simulate", str(path), "--seed", "1", "--json", "--fights"]
        few, many = (process_usage([*command, str(fights)], SAMPLES) for fights in (1000, 5 * FIGHTS))
    growth = f"{many.megabytes:.0f} MB / {few.megabytes:.0f} MB"
    return [
        Figure("Peak memory, 5,000,000 fights", many.megabytes, "MB", 500),
        Figure("The same / 1,000 fights", many.megabytes / few.megabytes, "×", 1.05, growth),
        Figure(
            "Warm start and 1,000 fights, CPU", few.cpu_seconds, "s", 2, f"{few.seconds:.2f} s by the clock"
        ),
    ]


if __name__ == "__main__":
    count = against_simpy("sr-roundless", ON_THE_COUNT, simpy_models.on_the_count)
    bids = against_simpy("hp-bid", BIDDING, simpy_models.with_bids)
    sys.exit(report([count, bids, two_threads(), *as_a_command()]))
