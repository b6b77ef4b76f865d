"""Who takes which turn of a round, for every pair of rolls and of bids."""

from itertools import product

import numpy as np

from whosup.fight.state import Rank
from whosup.formula.chances import Budget
from whosup.lab.duel.duellists import Build
from whosup.lab.duel.game_kernel import Ints

Order = tuple[int, ...]
"""The side of each turn."""


def _ranks(build: Build, points: int, surprise: str | None) -> tuple[Ints, list[tuple[Rank, ...]]]:
    """The distinct lists of turns, and which one each roll and bid earns."""
    falls, entrant = build.fighter.falls, build.fighter.entrant
    rounds, test = falls.rule.rounds, falls.rule.surprise.get(surprise or "")
    known: dict[tuple[Rank, ...], int] = {}
    earned = np.zeros((len(build.rolls), points + 1), np.int64)
    for place, (rolls, _) in enumerate(build.rolls):
        score = rounds.score(build.env | rolls)
        for bid in range(points + 1):
            env = build.env | rolls | {"score": score - rounds.sign * bid}
            numbers, ties = falls.turns(env), falls.ties(env)
            if surprise is not None:
                acts = not entrant.surprised or entrant.opportunist or bool(test and test(env))
                numbers = numbers[:acts]
            ranks = tuple(
                (taken * rounds.in_passes, rounds.sign * n, *ties) for taken, n in enumerate(numbers)
            )
            earned[place, bid] = known.setdefault(ranks, len(known))
    return earned, list(known)


def _merged(one: tuple[Rank, ...], other: tuple[Rank, ...], lot: int) -> Order:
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
