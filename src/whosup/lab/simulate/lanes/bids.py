"""What bids have in common under every clock, in lanes."""

from whosup.lab.odds.outcomes import POINTS_LIMIT
from whosup.lab.simulate.dice import Stream
from whosup.lab.simulate.lanes.viewpoint import Viewpoint
from whosup.lab.simulate.machine.values import Lanes
from whosup.rules.rule import Bids


def aims(view: Viewpoint, *wanted: str) -> Lanes:
    """Whether their tactic has one of these aims."""
    return view.melee.program.table([f.tactic.aim in wanted for f in view.melee.cast.fighters], view.who)


def _buys(spare: Lanes, price: Lanes) -> Lanes:
    return (price > 0).choose(spare // price.at_least(1), POINTS_LIMIT)


def limit(view: Viewpoint, bids: Bids) -> Lanes:
    """The most points that the rule lets them buy, up to the most that any tactic does."""
    with view.melee.program.where(may := view.value(bids.who).truth):
        most = _buys(view.value(bids.purse) - view.value(bids.keep).at_least(0), view.value(bids.price))
        return may.choose(
            most.at_most(POINTS_LIMIT).at_most(view.value(bids.most) if bids.most else most).at_least(0), 0
        )


def affordable(view: Viewpoint, bids: Bids) -> Lanes:
    """The most points that their tactic will buy."""
    melee, most = view.melee, limit(view, bids)
    if bids.pays != "hp":
        return most
    reserve = melee.program.table([f.tactic.reserve or 0 for f in melee.cast.fighters], view.who)
    spare = view.number("hp") - (reserve > 0).choose(reserve, (melee.start_hp[view.who] + 1) // 2)
    return (spare >= 0).choose(most.at_most(_buys(spare, view.value(bids.price))).at_least(0), 0)


def by_formula(view: Viewpoint, tick: Lanes) -> Lanes:
    """What their tactic's formula asks for, or 0 if it has none."""
    melee, formulas = view.melee, [fighter.tactic.formula for fighter in view.melee.cast.fighters]
    stream = Stream("tactic", tick, melee.program.index.at(view.who))
    return Viewpoint(melee, view.who, row=view.who).chosen(formulas, 0, stream).at_least(0)


def pay(view: Viewpoint, bids: Bids, points: Lanes) -> Lanes:
    """Count the cost of a bid, and return what it leaves in their purse."""
    cost = points * view.value(bids.price).at_least(0)
    if bids.pays == "hp":
        (lost := view.melee.tallies["lost_to_bids"]).set_checked(lost[view.who] + cost, view.who)
    return view.value(bids.purse) - cost
