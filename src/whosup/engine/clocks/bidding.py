"""What bids have in common under every clock: what someone can afford, and paying."""

from collections.abc import Sequence

from whosup.engine import health
from whosup.engine.board import Board
from whosup.engine.clocks.waits import Bidding, Buy
from whosup.engine.draft import Draft
from whosup.engine.state import Slot
from whosup.rules.rule import Bids
from whosup.text import plural

POINTS_TRIED = 60
"""Fewer than the lab tries, since what a bid would gain is worked out for every phone."""
_BUYS_SHOWN = 5


def may_bid(board: Board, bids: Bids, slot: Slot) -> int:
    """The most points that a slot could bid."""
    members = board.standing(slot)
    if not members or any(board.worked_out(member, bids.pays) is None for member in members):
        return 0
    return min(bids.limit(board.env_of(member)) for member in members)


def priced(board: Board, bids: Bids, slot: Slot, gains: Sequence[tuple[int, str]]) -> Bidding:
    """The cheapest few of `gains` and the best, with their prices. Each is a bid and what it would get."""
    env = board.env_of(board.lead(slot))
    purse, price = bids.purse(env), bids.cost(env, 1)
    shown = gains if len(gains) <= _BUYS_SHOWN else [*gains[: _BUYS_SHOWN - 2], *gains[-2:]]
    buys = tuple(Buy(points, points * price, purse - points * price, gain) for points, gain in shown)
    return Bidding(may_bid(board, bids, slot), price, purse, bids.currency, buys)


def charge(draft: Draft, bids: Bids, slot: Slot, points: int) -> None:
    payers = draft.standing(slot)
    costs = [bids.cost(draft.env_of(member), points) for member in payers]
    paid = f"{costs[0]} {bids.currency}{' each' * (len(payers) > 1)}"
    draft.say(slot.id, f" buys {plural(points, 'point')}", detail=paid, to="party" if bids.sealed else "all")
    for member, cost in zip(payers, costs, strict=True):
        health.pay(draft, member, bids.pays, cost)
