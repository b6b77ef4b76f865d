"""A duel as stages: rounds that differ in more than HP, as the opening ones do from the rest."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whosup.formula.chances import Budget
from whosup.lab.duel.arena import Arena
from whosup.lab.duel.orders import Order, Orders
from whosup.lab.scene.lineup import Lineup


class Round(NamedTuple):
    blows: tuple[int, ...]
    then: "Stage | None"
    """None is the same stage again."""


@dataclass(frozen=True, eq=False)
class Stage:
    plan: NDArray[np.unsignedinteger]
    """By both bids: a place in `rounds`."""
    rounds: tuple[Round, ...]

    def unbid(self) -> list["Stage"]:
        """This and the stages after it while nobody bids, one a round."""
        then = self.rounds[self.plan[0, 0]].then
        return [self, *(then.unbid() if then else ())]


class _Situation(NamedTuple):
    rolls: tuple[int, int]
    lot: int
    points: tuple[int, int]
    """The most that each could bid."""
    surprise: bool
    unaware: tuple[bool, ...]
    held: int | None
    """The order of turns that bids made once have settled."""


class Stages:
    """Equal stages are one object, so that rolls that make the same duel are solved once."""

    def __init__(self, arena: Arena, lineup: Lineup, budget: Budget) -> None:
        self._arena, self._budget = arena, budget
        self.has_surprise_round = lineup.opens_with_surprise
        kinds = [None, lineup.surprise] if self.has_surprise_round else [None]
        self._orders = [Orders(arena.builds, arena.most_points, kind, budget) for kind in kinds]
        self._made: dict[_Situation, Stage] = {}
        self._equal: dict[tuple[object, ...], Stage] = {}
        self._struck: dict[tuple[Order, tuple[bool, ...]], tuple[tuple[int, ...], tuple[bool, ...]]] = {}

    def opening(self, rolls: tuple[int, int], lot: int, bidding: tuple[bool, bool]) -> Stage:
        own, other = (most * bids for most, bids in zip(self._arena.most_points, bidding, strict=True))
        unaware = (self._arena.surprise_matters,) * 2
        return self._stage(_Situation(rolls, lot, (own, other), self.has_surprise_round, unaware, None))

    def _stage(self, now: _Situation) -> Stage:
        if now in self._made:
            return self._made[now]
        bids, ordinary = self._arena.rule.bids, self._orders[0]
        bidding = bids is not None and now.held is None and (bids.in_surprise or not now.surprise)
        lasting = bidding and bids is not None and bids.once
        points, orders = now.points if bidding else (0, 0), self._orders[now.surprise]
        codes = orders.by_bids(now.rolls, now.lot, points) if now.held is None else np.array([[now.held]])
        if lasting:
            codes = codes + len(orders.known) * ordinary.by_bids(now.rolls, now.lot, points)
        used = np.unique(codes)
        self._budget.spend(500 + 50 * len(used) + codes.size / 4, "trying every pair of bids")
        rounds = []
        for code in used.tolist():
            held, order = divmod(code, len(orders.known))
            blows, unaware = self._blows(orders.known[order], now.unaware)
            after = _Situation(now.rolls, now.lot, now.points, False, unaware, held if lasting else now.held)
            rounds.append(Round(blows, None if after == now else self._stage(after)))
        stage = Stage(np.searchsorted(used, codes).astype(np.min_scalar_type(len(used))), tuple(rounds))
        self._made[now] = self._equal.setdefault((codes.shape, stage.plan.tobytes(), stage.rounds), stage)
        return self._made[now]

    def _blows(self, order: Order, before: tuple[bool, ...]) -> tuple[tuple[int, ...], tuple[bool, ...]]:
        """A round's blows, and who is still unaware after it."""
        if (order, before) not in self._struck:
            blows, unaware, taken = [], list(before), [0, 0]
            for side in order:
                blows.append(self._arena.blow(side, taken[side], unaware[1 - side]))
                unaware[side], taken[side] = False, taken[side] + 1
            self._struck[order, before] = tuple(blows), tuple(unaware)
        return self._struck[order, before]
