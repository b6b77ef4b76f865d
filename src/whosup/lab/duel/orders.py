"""Who takes which turn of a round, for every pair of rolls and of bids."""

from itertools import product

import numpy as np

from whosup.engine.board import Env
from whosup.formula.chances import Budget
from whosup.lab.duel.duellists import Build
from whosup.lab.duel.game_kernel import Ints
from whosup.lab.odds.race import SortKey
from whosup.lab.odds.rounds import in_rounds

Order = tuple[int, ...]
"""The side of each turn."""


def _turns(build: Build, env: Env, surprise: str | None) -> tuple[SortKey, ...]:
    falls = in_rounds(build.fighter.falls)
    turns = falls.turns(env)
    turns = turns if surprise is None else turns[: falls.acts_in_surprise_round(env, surprise)]
    return tuple(falls.key_of(turn, env) for turn in turns)


def _ranks(build: Build, points: int, surprise: str | None) -> tuple[Ints, list[tuple[SortKey, ...]]]:
    """Which list of turns each roll and bid earns, and the distinct lists."""
    falls = in_rounds(build.fighter.falls)
    rule, earning = falls.rule, falls.earning
    formulas = earning.number, earning.has_turn, *rule.ties, *rule.surprise.values()
    # Mostly a roll counts only through the score, and many rolls and bids come to the same score.
    read = [name for name in rule.rolls if any(name in formula.reads for formula in formulas)]
    known: dict[tuple[SortKey, ...], int] = {}
    seen: dict[tuple[int, ...], int] = {}
    earned = []
    for rolls, _ in build.rolls:
        unbid, shown = falls.scoring.formula(build.env | rolls), [rolls[name] for name in read]
        for score in (earning.with_bid(unbid, bid) for bid in range(points + 1)):
            if (key := (score, *shown)) not in seen:
                turns = _turns(build, build.env | rolls | {"score": score}, surprise)
                seen[key] = known.setdefault(turns, len(known))
            earned.append(seen[key])
    return np.array(earned, np.int64).reshape(-1, points + 1), list(known)


def _merged(one: tuple[SortKey, ...], other: tuple[SortKey, ...], lot: int) -> Order:
    order, first, second = [], 0, 0
    while first < len(one) and second < len(other):
        side = lot if one[first] == other[second] else int(other[second] < one[first])
        order.append(side)
        first, second = first + 1 - side, second + side
    return (*order, *[0] * (len(one) - first), *[1] * (len(other) - second))


class Orders:
    def __init__(
        self, builds: tuple[Build, Build], points: list[int], surprise: str | None, budget: Budget
    ) -> None:
        """Of ordinary rounds, or of the surprise round if its kind is given."""
        (self._own, ones), (self._other, others) = (_ranks(builds[n], points[n], surprise) for n in (0, 1))
        turns = max(map(len, ones)) + max(map(len, others))
        budget.spend(len(ones) * len(others) * (10 + 5 * turns), "ordering the turns for every pair of bids")
        known: dict[Order, int] = {}
        table = [known.setdefault(_merged(*each), len(known)) for each in product(ones, others, (0, 1))]
        self._table = np.array(table).reshape(len(ones), len(others), 2)
        self.known = list(known)

    def by_bids(self, rolls: tuple[int, int], lot: int, points: tuple[int, int]) -> Ints:
        """Places in `known`, for bids up to `points`."""
        own, other = self._own[rolls[0], : points[0] + 1], self._other[rolls[1], : points[1] + 1]
        return self._table[own, :, lot].take(other, axis=1)
