"""A trigger's `move` within a round, in lanes."""

from whosup.lab.simulate.lanes import ranks
from whosup.lab.simulate.lanes.round_scores import RoundScores
from whosup.lab.simulate.machine.values import Lanes


def move_beside(clock: RoundScores, who: Lanes, before: bool) -> None:
    program, up = clock.program, clock.melee.up.now
    # Someone with one turn a round is found at their score, even if that turn is out of its order.
    number = ((clock.taken[up] <= 1) & ~clock.next_turn(up).exists).choose(clock.score(up), clock.present())
    clock.adjust.set_checked(clock.adjust[who] + number - clock.number_of(who), who)
    with program.when(clock.number_of(up).equals(number)):
        _pin(clock, who, up, before)
    if before:
        # Their turns that now come before this one have passed.
        here = [clock.instant[0].now, number * clock.earning.sign]
        taken, spent = program.register(0, clock.taken.high), program.register(0, clock.spent.high)
        taken.set(clock.taken[who])
        spent.set(clock.spent[who])
        with program.repeat(lambda: clock.earned(who, taken.now, spent.now).exists):
            turn = clock.earned(who, taken.now, spent.now)
            taken.add(1)
            spent.set_checked((spent.now + clock.usual_cost(who)).at_least(0))
            with program.where(~ranks.is_before(here, [turn.wave, turn.number])):
                clock.taken.set(taken.now, who)


def _pin(clock: RoundScores, moved: Lanes, beside: Lanes, before: bool) -> None:
    """Fix the order of everyone on one number as it is now, except for whoever is moved."""
    program, ties = clock.program, ranks.packed([*clock.due().ties, clock.program.index])
    left, place = program.register(0, 1, program.size), program.register(-program.size, 0)
    left.set(clock.melee.stands(None) & clock.number_of(None).equals(clock.number_of(beside)))
    left.set(0, moved)
    place.set(-program.total(1, left.now) - 1)
    with program.repeat(lambda: program.any(left.now)):
        left.set(0, each := ranks.first_of(ties, left.now))
        clock.pin.set(place.now + (here := each.equals(beside)) * before, each)
        with program.where(here):
            clock.pin.set(place.now + (not before), moved)
        place.add(here + 1)
