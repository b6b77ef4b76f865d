"""The dice of simulated fights.

A draw is a hash of the fight, its purpose and a counter. So threads cannot change a fight, and the fight
engine, asking in its own order, gets the very dice that a kernel does.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from whosup.lab.simulate.compiling import compiled

HP, LOT, FATE, FIRST, FALL, TARGET, BLOW, FIGHT = range(8)

ROW = np.dtype([("cut", "i8"), ("other", "u4"), ("a", "i8"), ("b", "i8")], align=True)
"""An outcome in an alias table, with the two numbers that a kernel wants of it."""

_GOLDEN, _MIX_1, _MIX_2 = (
    np.uint64(0x9E3779B97F4A7C15),
    np.uint64(0xBF58476D1CE4E5B9),
    np.uint64(0x94D049BB133111EB),
)
_LOW = 2**32 - 1


@compiled
def draw(key: int, purpose: int, counter: int) -> Any:
    """64 bits, by SplitMix64's mixer."""
    bits = np.uint64(key) + np.uint64(counter * 8 + purpose + 1) * _GOLDEN
    bits = (bits ^ (bits >> np.uint64(30))) * _MIX_1
    bits = (bits ^ (bits >> np.uint64(27))) * _MIX_2
    return np.int64(bits ^ (bits >> np.uint64(31)))


@compiled
def below(bits: int, limit: int) -> int:
    return (((bits >> 32) & _LOW) * limit >> 32) & _LOW


@compiled
def pick(rows: Any, at: int, size: int, bits: int) -> Any:
    """A row of the table at `at`."""
    place = np.uint32(at + below(bits, size))
    row = rows[place]
    return rows[np.uint32(place ^ ((place ^ row.other) & -np.uint32((bits & _LOW) >= row.cut)))]


@compiled
def roll(rows: Any, at: int, size: int, key: int, purpose: int, counter: int) -> Any:
    """As `pick`, with no draw where there is no choice."""
    return rows[at] if size == 1 else pick(rows, at, size, draw(key, purpose, counter))


@compiled
def pick_a(rows: Any, bits: int) -> Any:
    """For Python, which cannot be handed a row."""
    return pick(rows, 0, len(rows), bits).a


@compiled
def shuffle(key: int, order: Any, fixed: int) -> None:
    """Draw the lots of all but the first `fixed`."""
    for place in range(fixed, len(order) - 1):
        other = place + below(draw(key, LOT, place), len(order) - place)
        order[place], order[other] = order[other], order[place]


def alias_rows(weights: Sequence[int], at: int = 0) -> list[tuple[int, int]]:
    """Each row's `cut` and `other`, by Vose's method. A chance is right to within 1 in 2^32."""
    total, size = sum(weights), len(weights)
    left = [weight * size for weight in weights]
    rows = [(_LOW + 1, at + place) for place in range(size)]
    small = [place for place in range(size) if left[place] < total]
    large = [place for place in range(size) if left[place] >= total]
    while small:
        poor, rich = small.pop(), large[-1]
        rows[poor] = ((left[poor] << 32) // total, at + rich)
        left[rich] -= total - left[poor]
        if left[rich] < total:
            small.append(large.pop())
    return rows
