"""The arrays that kernels work on. A field ending in _at, with its _size, is an alias table in `rows`."""

from typing import Any, NamedTuple

import numpy as np

NEVER = 2**62
"""The key of someone with no turn to come. Keys sort into turn order."""
DOWN = -1
RANDOM, FIRST_ADDED, WEAKEST = range(3)
NO_BID, TO_GO_FIRST, FOR_A_BONUS = range(3)
LENGTHS = 101
"""Fights are counted by their length in rounds, with all the longest in the last."""


def _record(places: str, numbers: str = "") -> np.dtype[Any]:
    # Unsigned places spare Numba a check for a negative index.
    return np.dtype(
        [(name, "u4") for name in places.split()] + [(name, "i8") for name in numbers.split()], align=True
    )


TALLIES = ("turns", "extra_turns", "survived", "lost_to_blows", "lost_to_bids")

FIGHTER = _record(
    "side steps hp_at hp_size fate_at fate_size fall_at fall_size"
    " side_fate_at side_fate_size side_fall_at side_fall_size tracked aim spoils stride"
    " health stance fate fall step taken aware pending spoilable",
    "reserve hp start_hp floor condition lot next base bid offer " + " ".join(TALLIES),
)
"""What a fighter is, then how they stand in the fight being played, then their tallies."""

STANCE = _record("first_at first_size moves defence", "tie score keys price keep most")
"""A fighter in one condition with one fall of their lasting dice."""

MOVE = _record("timing_at timing_size attack target spoils")
BLOW = _record("at size")


class Tables(NamedTuple):
    rows: Any
    conditions: Any
    """By a fighter's `health` and HP: their first stance in that condition, or DOWN."""
    stances: Any
    moves: Any
    blows: Any
    keys: Any
    """In rounds, by a stance's `keys`, the score and the turns taken."""
    lots: Any
    """The fighters in the order of their lots; all but the first `fixed` are shuffled."""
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
    live: bool = True
    rolls_again: bool = False
    bids: bool = False
    bids_once: bool = False
    bids_in_surprise: bool = False


class Field(NamedTuple):
    """One thread's working space and totals."""

    fighters: Any
    order: Any
    tree: Any
    """A knockout of the keys, with the least at 1."""
    foes: Any
    """For each side, the standing foes in the order added."""
    foes_left: Any
    wins: Any
    """For each side, and then the draws."""
    lengths: Any
    """LENGTHS counts, and then the sum of the won fights' lengths."""


def field(fighters: Any, sides: int) -> Field:
    size = len(fighters)

    def zeros(*shape: int, kind: str = "i8") -> Any:
        # Padded, so that two threads never write to one cache line.
        return np.zeros(int(np.prod(shape)) + 64, kind)[32:-32].reshape(shape)

    return Field(
        np.concatenate([fighters[:1], fighters, fighters[:1]])[1:-1].astype(FIGHTER, copy=False),
        zeros(size, kind="u4"),
        zeros(2 << (size - 1).bit_length()),
        zeros(sides, size, kind="u4"),
        zeros(sides, kind="u4"),
        zeros(sides + 1),
        zeros(LENGTHS + 1),
    )
