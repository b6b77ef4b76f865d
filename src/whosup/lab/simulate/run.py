"""Playing many fights, and adding them up."""

import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from hashlib import blake2b
from threading import Event, Lock
from typing import Any

from whosup.errors import Refused
from whosup.formula.chances import TooMuchWork
from whosup.lab import Progress
from whosup.lab.odds.outcomes import beyond_hp_and_dice
from whosup.lab.simulate import layout
from whosup.lab.simulate.clocks import simulator_of
from whosup.lab.simulate.compiling import CACHE, KEPT, is_cached
from whosup.lab.simulate.conditions import Untabled
from whosup.lab.simulate.fighters import Cast
from whosup.lab.simulate.layout import LANES, LENGTHS, TALLIES, Lanes
from whosup.lab.simulate.referee import AliasTables

FIGHTS, FIGHTS_ON_ENGINE = 100_000, 200
_WORK = 400_000
"""In one call of a kernel: steps, times fighters, times sides. About 10 ms."""
_FIELD_BYTES = 200_000_000
"""For all threads together. Only hundreds of sides come near it."""
_REPORT_SECONDS = 0.1


@dataclass(frozen=True)
class Outcome:
    cast: Cast
    wins: dict[str, int]
    draws: int
    tallies: dict[str, dict[str, int]]
    """By name, each of TALLIES summed over the fights."""
    lengths: list[int]
    """Won fights by their length in rounds."""
    total_length: int
    """Of the won fights, in counts or rounds."""
    seconds: float
    untabled: str
    """Why the kernels could not play it, if they could not."""

    @property
    def fights(self) -> int:
        return sum(self.wins.values()) + self.draws

    @property
    def turns(self) -> int:
        return sum(tally["turns"] for tally in self.tallies.values())


def key_of(seed: int) -> int:
    """Any whole number as 64 bits."""
    return int.from_bytes(blake2b(str(seed).encode(), digest_size=8).digest(), signed=True)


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
    try:
        if reason := beyond_hp_and_dice(cast.rule):
            raise Untabled(reason)
        tables = simulator_of(cast.rule).tables(cast)
    except TooMuchWork:
        raise
    except (Untabled, Refused) as error:
        # A formula that fails in some condition may never meet it. If it does, the engine will say so.
        say(f"This runs on the fight engine, which is far slower, because {error}.")
        return on_engine(cast, fights or FIGHTS_ON_ENGINE, seed, progress, first, str(error))
    kernel = simulator_of(cast.rule).kernel
    if not is_cached(kernel):
        once = "and is done once." if KEPT else f"every time, since {CACHE.parent} cannot be written."
        say("Compiling the simulator for this kind of rule. This takes several seconds, " + once)
    fights, key = fights or usual, key_of(seed)
    fields = [layout.field(tables, len(cast.sides))]
    room = _FIELD_BYTES // sum(array.nbytes for array in fields[0])
    wanted = min(threads or cores(), -(-fights // LANES), room)
    fields += [layout.field(tables, len(cast.sides)) for _ in range(wanted - 1)]
    # Loading or compiling is not fighting.
    kernel(tables, fields[0], key, 0)
    steps = max(1, _WORK // (len(cast.fighters) * len(cast.sides)))
    seconds = _share_out(lambda field: kernel(tables, field, key, steps), fields, first, fights, progress)
    tallies = {tally: sum(field.tallies[tally] for field in fields) for tally in TALLIES}
    wins, lengths = sum(field.wins for field in fields), sum(field.lengths for field in fields)
    return _outcome(cast, wins, lengths, tallies, seconds, "")


def _share_out(
    play: Callable[[Lanes], None], fields: list[Lanes], first: int, fights: int, progress: Progress
) -> float:
    """`play` returns within moments, even in mid-fight, so the work can stop at once. Gives the seconds."""
    taken, lock, stop = 0, Lock(), Event()

    def work(field: Lanes) -> None:
        nonlocal taken
        own = field.fights[0]
        while not stop.is_set():
            if own["next"] == own["last"]:
                with lock:
                    # Shares shrink towards the end, so that the threads finish together.
                    share = min(fights - taken, max(LANES, (fights - taken) // (2 * len(fields))))
                    own["next"], own["last"] = first + taken, first + taken + share
                    taken += share
                if not share and not own["playing"].any():
                    return
            play(field)

    began = time.perf_counter()
    with ThreadPoolExecutor(len(fields)) as pool:
        workers = [pool.submit(work, field) for field in fields]
        try:
            while wait(workers, _REPORT_SECONDS).not_done:
                progress(sum(int(field.wins.sum()) for field in fields), fights)
        finally:
            stop.set()
    for worker in workers:
        worker.result()
    return time.perf_counter() - began


def on_engine(
    cast: Cast, fights: int, seed: int, progress: Progress, first: int = 0, why: str = ""
) -> Outcome:
    dice, began = AliasTables(), time.perf_counter()
    wins, lengths = [0] * (len(cast.sides) + 1), [0] * (LENGTHS + 1)
    tallies = {tally: [0] * len(cast.fighters) for tally in TALLIES}
    for fight in range(fights):
        progress(fight, fights)
        played = simulator_of(cast.rule).referee(cast, dice, key_of(seed), first + fight).play()
        if len(sides := played.sides_standing) == 1:
            wins[cast.sides.index(sides[0])] += 1
            rounds = -(-played.length // cast.rule.clock.round_length)
            lengths[max(0, min(LENGTHS - 1, rounds))] += 1
            lengths[LENGTHS] += played.length
        else:
            wins[-1] += 1
        for who, (own, combatant) in enumerate(
            zip(played.tallies, played.board.combatants.values(), strict=True)
        ):
            own.update(
                survived=played.board.fights(combatant),
                lost_to_blows=played.start_hp[who] - played.hp(who) - own["lost_to_bids"],
            )
            for tally in TALLIES:
                tallies[tally][who] += own[tally]
    return _outcome(cast, wins, lengths, tallies, time.perf_counter() - began, why)


def _outcome(
    cast: Cast, wins: Any, lengths: Any, tallies: dict[str, Any], seconds: float, why: str
) -> Outcome:
    by_name = {
        f.name: {tally: int(tallies[tally][who]) for tally in TALLIES} for who, f in enumerate(cast.fighters)
    }
    won = dict(zip(cast.sides, map(int, wins), strict=False))
    return Outcome(
        cast, won, int(wins[-1]), by_name, [*map(int, lengths[:LENGTHS])], int(lengths[LENGTHS]), seconds, why
    )
