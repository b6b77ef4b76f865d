"""The arrays that kernels work on. A field ending in _at, with its _size, is an alias table in `rows`."""

from math import prod
from typing import Any, NamedTuple

import numpy as np

NEVER = 2**62
"""The key of someone with no turn to come. Keys sort into turn order."""
DOWN = -1
RANDOM, FIRST_ADDED, WEAKEST = range(3)
NO_BID, TO_GO_FIRST, FOR_A_BONUS = range(3)
LENGTHS = 101
"""Fights are counted by their length in rounds, with all the longest in the last."""
LANES = 32
"""The fights that one thread plays in lockstep, so that no turn waits for the one before it."""


def _record(lines: int = 0, **names: str) -> np.dtype[Any]:
    """Fields by their type, filling so many cache lines. Unsigned places spare Numba a check for a sign."""
    fields = [(name, kind.rstrip("_")) for kind, words in names.items() for name in words.split()]
    spare = 64 * lines - np.dtype(fields, align=True).itemsize
    return np.dtype(fields + [("spare", f"S{spare}")] * (spare > 0), align=True)


TALLIES = ("turns", "extra_turns", "survived", "lost_to_blows", "lost_to_bids")
TALLY = _record(i8=" ".join(TALLIES))

BUILD = _record(
    u4="side lead steps hp_at hp_size fate_at fate_size fall_at fall_size"
    " side_fate_at side_fate_size side_fall_at side_fall_size tracked aim spoils stride",
    i8="reserve",
)
"""What a fighter is. `lead` is the first of their mob, whose dice and lot they share."""

FIGHTER = _record(
    lines=3,
    i8="key hp holds",
    u4="timing_at timing_size attack follow_up defence foes turns",
    u1="target spoils aware pending spoilable step steps",
    i8_="dice next start_hp condition base",
    u4_="stance fall health taken extra_turns lot bid offer",
)
"""How a fighter stands in one fight, with a copy of what a turn needs of their stance and move.

`key` is their share of their next key: on the count the ties and the lot, in rounds a row of `keys`.
`holds` is their condition's. `dice` counts their draws. Those that each turn reads come first.
"""

CONDITION = _record(i8="stance holds")
"""The first stance in a condition, or DOWN; and the least HP that leaves it unchanged."""

STANCE = _record(u4="first_at first_size moves defence", i8="tie score keys price keep most bonus")
"""A fighter in one condition with one fall of their lasting dice. `bonus` is the bid for a second turn."""

MOVE = _record(u4="timing_at timing_size attack target spoils follow_up")
"""`follow_up` is the move that has the next attack of the same action, or 0 if there is none."""

BLOW = _record(u4="at size")

_BY_LANE = (
    "playing key turns blows round soonest staying may_bid aim_bits blow_bits up opened lingering decided"
)
FIGHTS = np.dtype([("next", "i8"), ("last", "i8"), *((name, "i8", (LANES,)) for name in _BY_LANE.split())])
"""The numbers of the fights still to begin, and each lane's own figures.

`up` is the slot of the `soonest` key, which `staying` overrides. `opened` is `turns` as the round began.
`lingering` counts those who are down but have a simultaneous turn to take, and a fight that is `decided`
ends once they have.
"""


class Tables(NamedTuple):
    builds: Any
    rows: Any
    conditions: Any
    """By a fighter's `health` and HP."""
    stances: Any
    moves: Any
    blows: Any
    keys: Any
    """In rounds, by a stance's `keys`, the score and the turns taken."""
    lots: Any
    """The leads in the order of their lots; all but the first `fixed` are shuffled."""
    fixed: int
    who_bits: int
    cap: int
    # On the count
    round: int = 1
    earliest: int = 0
    time_shift: int = 0
    arrival_step: int = 0
    # In rounds
    first_round: int = 1
    instant_shift: int = 0
    """0 unless turns on one number are simultaneous."""
    live: bool = True
    rolls_again: bool = False
    bids: bool = False
    bids_once: bool = False
    bids_in_surprise: bool = False


class Lanes(NamedTuple):
    """One thread's working space and totals."""

    fights: Any
    fighters: Any
    """By who and lane."""
    due: Any
    """Likewise, the key of what they do next."""
    foes: Any
    """By lane and side: how many foes stand, and then those foes in the order added."""
    order: Any
    tallies: Any
    wins: Any
    """For each side, and then the draws."""
    lengths: Any
    """LENGTHS counts, and then the sum of the won fights' lengths."""


def _zeros(kind: Any, *shape: int) -> Any:
    # On cache lines of its own, so that two threads never write to one.
    size = prod(shape) * np.dtype(kind).itemsize
    space = np.zeros(size + 256, "u1")
    return space[-space.ctypes.data % 128 :][:size].view(kind).reshape(shape)


def field(tables: Tables, sides: int) -> Lanes:
    size = len(tables.builds)
    return Lanes(
        _zeros(FIGHTS, 1),
        _zeros(FIGHTER, size * LANES),
        _zeros("i8", size * LANES),
        _zeros("u2", LANES * sides * (size + 1)),
        _zeros("u4", len(tables.lots)),
        _zeros(TALLY, size),
        _zeros("i8", sides + 1),
        _zeros("i8", LENGTHS + 1),
    )
