"""The same fight under each value of one or two settings or stats."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from whosup.errors import Refused, quoted, unknown
from whosup.lab import Progress
from whosup.lab.scene.axes import Axis, Headcount
from whosup.lab.scene.lineup import Lineup
from whosup.lab.simulate.fighters import Cast
from whosup.lab.simulate.outcome import Outcome
from whosup.lab.simulate.run import simulate
from whosup.rules.fields import COMMON_STATS
from whosup.text import name_key

CELL_LIMIT = 2500
FIGHTS_A_CELL = 20_000
_STEPS = 100
"""Of progress, to a cell."""
_WINS = re.compile(r"(?i)(.+?)\s+wins?\s+(?:(\d{1,3}(?:\.\d{1,3})?)\s*(?:%|percent)|half)(?:\s.*)?")


class WinTarget(NamedTuple):
    side: str
    chance: float


def tournament(lineup: Lineup) -> list[Axis]:
    """Every tactic on one side against every tactic on the other."""
    sides = Cast(lineup).sides
    if lineup.rule.bids is None or len(sides) != 2:
        raise Refused("a tournament needs a rule with bids, and two sides")
    members = [[m.id for e in lineup.entrants if e.side == side for m in e.members] for side in sides]
    tactics = list(COMMON_STATS["tactic"].options)
    return [
        Axis(f"{side}.tactic", frozenset(ids), "tactic", tactics)
        for side, ids in zip(sides, members, strict=True)
    ]


def cell_count(axes: Sequence[Axis]) -> int:
    return prod(len(axis.values) for axis in axes)


def sweep(
    lineup: Lineup,
    axes: Sequence[Axis],
    fights: int | None,
    seed: int,
    cap: int | None = None,
    threads: int | None = None,
    progress: Progress = lambda done, total: None,
    say: Callable[[str], None] = lambda words: None,
    picks: str = "fair",
) -> Iterator[tuple[tuple[str, ...], Outcome]]:
    """Each cell as it is finished. All have the same dice, so that neighbours differ less by luck."""
    total = cell_count(axes)
    if len(axes) > 2 or total > CELL_LIMIT:
        raise Refused(f"a sweep varies one or two things, over at most {CELL_LIMIT:,} cells")
    if len({(axis.who, axis.key) for axis in axes}) < len(axes):
        raise Refused(f"{axes[0].label} is varied twice")
    for axis in axes:
        for value in axis.values:
            axis.applied(lineup, value)
    for done, values in enumerate(product(*(axis.values for axis in axes))):
        varied = lineup
        # Copies are made last, so that they have the other axis's stat too.
        for axis, value in sorted(zip(axes, values, strict=True), key=lambda a: isinstance(a[0], Headcount)):
            varied = axis.applied(varied, value)
        cast, within = Cast(varied, cap, picks), part_of(progress, done, total)
        yield values, simulate(cast, fights, seed, threads, within, say, usual=FIGHTS_A_CELL)


def part_of(progress: Progress, done: int, total: int) -> Progress:
    """The progress of one of several runs, which starts now."""
    progress(done * _STEPS, total * _STEPS)
    return lambda part, whole: progress(done * _STEPS + part * _STEPS // whole, total * _STEPS)


def win_target(lineup: Lineup, text: str) -> WinTarget:
    """Read a target such as "party wins 60%"."""
    if not (found := _WINS.fullmatch(text.strip())) or (chance := float(found[2] or 50) / 100) > 1:
        raise Refused(f'write a target for winning like "party wins 60%", not {quoted(text)}')
    sides = {name_key(entrant.side): entrant.side for entrant in lineup.entrants}
    if (side := sides.get(name_key(found[1])) or sides.get(name_key(found[1]).removeprefix("the "))) is None:
        raise unknown("side", found[1], sides.values())
    return WinTarget(side, chance)
