"""The bids that open a round, in lanes. Everyone bids at once, seeing the scores but not the other bids."""

from functools import partial
from typing import TYPE_CHECKING

from whosup.lab.odds.outcomes import POINTS_LIMIT
from whosup.lab.simulate.lanes import bids, health, ranks
from whosup.lab.simulate.lanes.ranks import Due
from whosup.lab.simulate.lanes.viewpoint import Viewpoint
from whosup.lab.simulate.machine.trend import never_rises
from whosup.lab.simulate.machine.values import Lanes
from whosup.rules.rule import Bids

if TYPE_CHECKING:
    from whosup.lab.simulate.lanes.rounds import RoundLanes


def take_bids(clock: "RoundLanes", rules: Bids) -> None:
    melee, program, view = clock.melee, clock.program, Viewpoint(clock.melee, None)
    is_time = ((clock.time.now > 0) | rules.in_surprise) & ~(clock.bids_held.now & rules.once)
    with program.when(is_time & melee.goes_on):
        clock.bids_held.set(1)
        with program.where(fights := melee.fights(None)):
            melee.count("answers", bids.limit(view, rules) > 0)
            most, asked = (
                fights.choose(bids.affordable(view, rules), 0),
                bids.by_formula(view, clock.time.now),
            )
        if melee.cast.has_bidders:
            offer = _fewest_points(clock, most) + asked.at_most(most)
            clock.bid.set(offer)
            with program.where(offer > 0):
                health.store(melee, None, rules.pays, bids.pay(view, rules, offer))
            health.update_lives(melee)
            clock.settle()
            clock.order.placed()


def _fewest_points(clock: "RoundLanes", most: Lanes) -> Lanes:
    """The fewest points that reach each one's aim, or 0 if `most` are not enough."""
    melee, program, view = clock.melee, clock.program, Viewpoint(clock.melee, None)
    for_first, for_bonus = bids.aims(view, "first"), bids.aims(view, "bonus")
    has_rival, rival = _best_rival(clock, clock.due())
    first_actions = [fighter.entrant.actions[0] for fighter in melee.cast.fighters]
    spent = clock.cost(Viewpoint(melee, None, first_actions)).at_least(0)
    most = (for_first | (for_bonus & (clock.time.now > 0))).choose(most, 0)
    offer = program.register(0, POINTS_LIMIT, program.size)
    offer.set(0)

    def falls_short(points: Lanes) -> Lanes:
        with program.where(most > 0):
            turn = clock.earned(None, program.of(0), program.of(0), points)
            second = clock.earned(None, program.of(1), spent, points)
        is_beaten = ranks.is_before(rival, _rank(turn)) & has_rival
        return ~turn.exists | for_first.choose(is_beaten, ~second.exists)

    with program.where(0):
        more_never_hurts = never_rises(falls_short(offer.now), offer.now)
    if more_never_hurts:
        # Then the answer can be found by halving, and not only point by point.
        step = program.register(0, POINTS_LIMIT)
        step.set(1 << most.high.bit_length() >> 1)
        with program.repeat(lambda: step.now > 0):
            trial = offer.now + (step.now - 1)
            offer.add((falls_short(trial) & (trial < most)) * step.now)
            step.set(step.now // 2)
    else:
        with program.repeat(lambda: falls_short(offer.now) & (offer.now < most)):
            offer.add(1)
    return falls_short(offer.now).choose(0, offer.now)


def _rank(due: Due) -> list[Lanes]:
    return [*due.untied, *due.ties, due.wave.program.index]


def _best_rival(clock: "RoundLanes", due: Due) -> tuple[Lanes, list[Lanes]]:
    """Whether any foe of theirs has a turn, and the rank of the first."""
    melee, fighting = clock.melee, clock.melee.fights(None)

    def of_the_best(part: Lanes, side: Lanes) -> Lanes:
        return part.at(due.first(fighting & ~side))

    exists = melee.by_side(lambda side: clock.program.any(due.exists & fighting & ~side), None)
    return exists, [melee.by_side(partial(of_the_best, part), None) for part in _rank(due)]
