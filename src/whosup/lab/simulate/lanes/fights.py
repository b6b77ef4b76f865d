"""The whole program: each lane plays one fight after another, and adds up their results."""

from collections.abc import Callable
from dataclasses import dataclass

from whosup.lab.simulate.fighters import LENGTHS, Cast
from whosup.lab.simulate.lanes import health
from whosup.lab.simulate.lanes.clocks import LaneClock
from whosup.lab.simulate.lanes.melee import Melee
from whosup.lab.simulate.machine.assembly import Assembly
from whosup.lab.simulate.machine.kernel import LANES
from whosup.lab.simulate.machine.program import Program, Register
from whosup.lab.simulate.machine.values import Lanes


@dataclass(frozen=True)
class FightProgram:
    assembly: Assembly
    number: Register
    end: Register
    """How many fights each lane has finished, and how many it is to play."""
    lengths: Register


def write(cast: Cast, clock_for: Callable[[Melee], LaneClock], bits: int) -> FightProgram:
    melee = Melee(cast, program := Program(len(cast.fighters), bits))
    clock, number = clock_for(melee), melee.dice.fight
    end, has_fight = program.register(number.low, number.high), program.register(0, 1)
    lengths = program.register(0, number.high, LENGTHS)
    lengths.set(0)
    has_fight.set(0)
    number.set(-1)
    with program.repeat(lambda: (number.now < end.now) & ~program.fault.now):
        with program.where(has_fight.now):
            with program.where(melee.goes_on):
                clock.open()
            # Turns stop once enough lanes wait for a new round or fight. Those with no fights left never do.
            idle = ~program.mask
            with program.repeat(lambda: _has_next(melee)):
                program.leave_unless(program.mask | idle, round(LANES * clock.busy_share))
                clock.step()
        with program.when(~(has_fight.now & melee.goes_on) & ~program.fault.now):
            with program.where(has_fight.now):
                _add_up(melee, lengths)
            number.add(1)
            has_fight.set(1)
            with program.where(number.now < end.now):
                melee.begin()
                health.roll_hp(melee)
    registers = number, end, lengths
    return FightProgram(Assembly(program, [*registers, program.fault]), *registers)


def _has_next(melee: Melee) -> Lanes:
    with melee.program.where(goes_on := melee.goes_on):
        return goes_on & melee.clock.has_next()


def _add_up(melee: Melee, lengths: Register) -> None:
    program, fights, length = melee.program, melee.fights(None), melee.clock.time.now
    tallies = {name: register.now for name, register in melee.tallies.items() if name != "last_turn"}
    tallies["survived"], tallies["never_acted"] = fights, ~fights & ~tallies["turns"]
    tallies["lost_to_blows"] = melee.start_hp.now - melee.stat("hp", None) - tallies["lost_to_bids"]
    for name, values in (tallies | {name: count.now for name, count in melee.counts.items()}).items():
        program.tally(name, values)
    fallen = program.total(1, ~fights & ~melee.side)
    program.tally("fallen_squared", fallen, squared=True)
    with program.where(melee.sides_standing.equals(1)):
        program.tally("wins", melee.standing.now > 0)
        program.tally("length", length)
        program.tally("length_squared", length, squared=True)
        unit = melee.rule.clock.round_length
        lengths.add(1, ((length + (unit - 1)) // unit).at_least(0).at_most(LENGTHS - 1))
