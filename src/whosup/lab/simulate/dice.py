"""The dice of simulated fights, once in Python for the fight engine and once in lanes for the kernel.

A die is a hash of the fight, a purpose, a tick, an owner and its place in the throw. So threads cannot
change a fight, and the fight engine, which asks in its own order, gets the very dice that the kernel does.
"""

from hashlib import blake2b
from itertools import count
from typing import NamedTuple
from zlib import crc32

from whosup.formula.die import Die
from whosup.lab.simulate.machine.kernel import LANES, NEXT_DIE, NEXT_FIGHT, NEXT_OWNER, NEXT_TICK, SCRAMBLE
from whosup.lab.simulate.machine.program import Program
from whosup.lab.simulate.machine.values import Lanes, Operand

BATCH = 2**20
"""The fights that share one key. A fight is known by that key and its place in the batch."""
_BITS = 2**32


def batch_key(seed: int, fight: int) -> int:
    """It is odd, so that multiplying by it keeps purposes apart."""
    return int.from_bytes(blake2b(f"{seed} {fight // BATCH}".encode(), digest_size=4).digest()) >> 1 | 1


def _label(purpose: str) -> int:
    return crc32(purpose.encode()) >> 1 | 1


class FightDice:
    def __init__(self, seed: int, fight: int) -> None:
        self._key, self._fight = batch_key(seed, fight), fight % BATCH

    def die(self, purpose: str, tick: int = 0, owner: int = 0) -> Die:
        start = self._key * _label(purpose) + self._fight * NEXT_FIGHT + tick * NEXT_TICK + owner * NEXT_OWNER
        places = count(start, NEXT_DIE)

        def face(sides: int) -> int:
            bits = next(places) % _BITS
            for shift, factor in SCRAMBLE:
                bits = (bits ^ bits >> shift) * factor % _BITS
            return bits * sides // _BITS + 1

        return face


class Stream(NamedTuple):
    purpose: str
    tick: Operand = 0
    owner: Operand = 0


class LaneDice:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.fight = program.register(-1, BATCH // LANES)
        """How many fights each lane has finished since the kernel was started."""

    def throw(self, stream: Stream, sides: Operand, dice: Operand = 1, thrown: Operand = 0) -> Lanes:
        """The sum of so many plain dice, after so many have been `thrown` from this stream."""
        of = self._program.of
        dice, sides = of(dice), of(sides).at_least(1)
        inputs = dice, sides, self.fight.now, of(stream.tick), of(stream.owner), of(thrown)
        return self._program.emit("dice", inputs, _label(stream.purpose), (dice.low, dice.high * sides.high))
