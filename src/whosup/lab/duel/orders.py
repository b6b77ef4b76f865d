"""Who takes which turn of a round, for every pair of rolls and of bids."""

from itertools import product

import numpy as np

from whosup.fight.board import Env
from whosup.fight.state import Rank
from whosup.formula.chances import Budget
from whosup.lab.duel.duellists import Build
from whosup.lab.duel.game_kernel import Ints

Order = tuple[int, ...]
"""The side of each turn."""


def _turns(build: Build, env: Env, surprise: str | None) -> tuple[Rank, ...]:
    falls, entrant = build.fighter.falls, build.fighter.entrant
    rounds, numbers, ties = falls.rule.rounds, falls.turns(env), falls.ties(env)
    if surprise is not None:
        test = falls.rule.surprise.get(surprise)
        numbers = numbers[: not entrant.surprised or entrant.opportunist or bool(test and test(env))]
    return tuple((taken * rounds.in_passes, rounds.sign * n, *ties) for taken, n in enumerate(numbers))


def _ranks(build: Build, points: int, surprise: str | None) -> tuple[Ints, list[tuple[Rank, ...]]]:
    """Which list of turns each roll and bid earns, and the distinct lists."""
    rule = build.fighter.falls.rule
    formulas = rule.rounds.number, rule.rounds.has_turn, *rule.ties, *rule.surprise.values()
    # Mostly a roll counts only through the score, and many rolls and bids come to the same score.
    read = [name for name in rule.rolls if any(name in formula.reads for formula in formulas)]
    known: dict[tuple[Rank, ...], int] = {}
    seen: dict[tuple[int, ...], int] = {}
    earned = []
    for rolls, _ in build.rolls:
        unbid, shown = rule.rounds.score(build.env | rolls), [rolls[name] for name in read]
        for score in (unbid - rule.rounds.sign * bid for bid in range(points + 1)):
            if (key := (score, *shown)) not in seen:
                turns = _turns(build, build.env | rolls | {"score": score}, surprise)
                seen[key] = known.setdefault(turns, len(known))
            earned.append(seen[key])
    return np.array(earned, np.int64).reshape(-1, points + 1), list(known)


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
