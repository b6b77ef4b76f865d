"""The bids that open a round, in lanes. Everyone bids at once, seeing the scores but not the other bids."""

from functools import partial
from typing import TYPE_CHECKING

from whosup.lab.odds.outcomes import POINTS_LIMIT
from whosup.lab.simulate.lanes import bids, health, ranks
from whosup.lab.simulate.lanes.ranks import Due
from whosup.lab.simulate.lanes.viewpoint import Viewpoint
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
    offer, searching = program.register(0, POINTS_LIMIT, program.size), program.register(0, 1, program.size)
    points = program.register(0, POINTS_LIMIT + 1)
    points.set(0)
    offer.set(0)
    searching.set((for_first | (for_bonus & (clock.time.now > 0))) & (most > 0))
    with program.repeat(lambda: program.any(searching.now)):
        with program.where(searching.now):
            turn = clock.earned(None, program.of(0), program.of(0), points.now)
            second = clock.earned(None, program.of(1), spent, points.now)
        is_first = ranks.is_before(_rank(turn), rival) | ~has_rival
        reached = turn.exists & for_first.choose(is_first, second.exists)
        with program.where(searching.now & reached):
            offer.set(points.now.at_most(POINTS_LIMIT))
        searching.set(searching.now & ~reached & (most > points.now))
        points.add(1)
    return offer.now


def _rank(due: Due) -> list[Lanes]:
    return [*due.untied, *due.ties, due.wave.program.index]


def _best_rival(clock: "RoundLanes", due: Due) -> tuple[Lanes, list[Lanes]]:
    """Whether any foe of theirs has a turn, and the rank of the first."""
    melee, fighting = clock.melee, clock.melee.fights(None)

    def of_the_best(part: Lanes, side: Lanes) -> Lanes:
        return part.at(due.first(fighting & ~side))

    exists = melee.by_side(lambda side: clock.program.any(due.exists & fighting & ~side), None)
    return exists, [melee.by_side(partial(of_the_best, part), None) for part in _rank(due)]
