"""Two duellists' bids and blows, tabled by HP."""

from collections.abc import Callable, Collection
from itertools import accumulate

import numpy as np

from whosup.formula.chances import Budget, Weights, summed
from whosup.lab.duel.duellists import Build, unsolvable
from whosup.lab.duel.game_kernel import Ints
from whosup.lab.duel.stage_kernel import StageTables
from whosup.lab.scene.attacks import surprise_damage

_SPREAD_STEPS = 600


def _added(before: Weights[int], blow: Collection[tuple[int, int]], top: int) -> Weights[int]:
    """The harm of a turn after one more blow. Anything above `top` is as deadly as `top`."""
    sums = ((min(top, done + more), ways * others) for done, ways in before.items() for more, others in blow)
    return dict(sorted(summed(sums).items()))


class Arena:
    def __init__(self, builds: tuple[Build, Build], tops: tuple[int, int], budget: Budget) -> None:
        self.builds, self.rule, self._budget = builds, builds[0].fighter.falls.rule, budget
        self.shape = (tops[0] + 1, tops[1] + 1)
        self._spreads: dict[tuple[tuple[int, int], ...], int] = {}
        self._blows: dict[tuple[int, int, bool], int] = {}
        strikers, spreads = list[int](), list[Ints]()
        for side, build in enumerate(builds):
            for step in range(len(build.fighter.pattern)):
                plain, sudden = self._by_hp(side, step)
                for unaware, table in ((False, plain), (True, sudden)):
                    if not unaware or not np.array_equal(plain, sudden):
                        strikers.append(side)
                        spreads.append(np.broadcast_to(table.T if side else table, self.shape))
                    self._blows[side, step, unaware] = len(strikers) - 1
        self.surprise_matters = len(strikers) * 2 > len(self._blows)
        self.tables = self._tables(strikers, spreads)
        self.most_points = [int(limits.max()) for limits in self.tables.limit]
        self.starts = [
            np.array([build.healths.get(hp, 0.0) for hp in range(size)])
            for build, size in zip(builds, self.shape, strict=True)
        ]

    def blow(self, side: int, taken: int, unaware: bool) -> int:
        """That of a turn, after so many in its round."""
        return self._blows[side, taken % len(self.builds[side].fighter.pattern), unaware]

    def _by_hp(self, side: int, step: int) -> Ints:
        """The spreads against the aware and the unaware, by own and target's HP, of those that are read."""
        own, target, sudden = self.builds[side], self.builds[1 - side], self.rule.surprise_attack
        strikes, top = own.fighter.strikes[step], self.shape[1 - side]
        if any("target.hp" in attack.reads for _, attack in strikes[1:]):
            raise unsolvable(f"{own.fighter.name}'s later attacks in a turn depend on the target's HP")
        reads = set(sudden.reads if sudden else ()).union(*(attack.reads for _, attack in strikes))
        sizes = self.shape[side] - 1 if "hp" in reads else 1, top - 1 if "target.hp" in reads else 1
        table = np.zeros((2, *sizes), np.int64)
        for a, b in np.ndindex(sizes):
            env = own.env | {"hp": a + 1}
            totals: list[Weights[int]] = [{0: 1}, {0: 1}]
            for choice, attack in strikes:
                acting = own.fighter.falls.with_choice(env, choice)
                dealt = attack.damage(acting, target.env | {"hp": b + 1}).items()
                if a == b == 0:
                    steps = _SPREAD_STEPS + (39 + len(totals[0])) * len(dealt)
                    self._budget.spend(table[0].size * steps, "tabling the attacks")
                harms = dealt, [(surprise_damage(self.rule, env, amount), ways) for amount, ways in dealt]
                totals = [_added(total, harm, top) for total, harm in zip(totals, harms, strict=True)]
            for unaware, total in enumerate(totals):
                table[unaware, a, b] = self._spreads.setdefault(tuple(total.items()), len(self._spreads))
        # Nobody strikes or is struck at 0 HP, where a formula may well fail.
        return np.pad(table, [(0, 0), *((int(size > 1), 0) for size in sizes)])

    def _each_hp(self, read: Callable[[Build, int], int], at_zero: int) -> Ints:
        table = np.full((2, max(self.shape)), at_zero, np.int64)
        for side, build in enumerate(self.builds):
            table[side, 1 : self.shape[side]] = [read(build, hp) for hp in range(1, self.shape[side])]
        return table

    def _tables(self, strikers: list[int], spreads: list[Ints]) -> StageTables:
        rule, bids = self.rule, self.rule.bids
        down = self._each_hp(lambda build, hp: bool(rule.down(build.env | {"hp": hp})), 1)
        limit = self._each_hp(lambda build, hp: bids.limit(build.env | {"hp": hp}) if bids else 0, 0)
        price = self._each_hp(lambda build, hp: bids.cost(build.env | {"hp": hp}, 1) if bids else 0, 0)
        if limit[price == 0].any():
            raise unsolvable("a point can be had for no HP")
        totals = [sum(ways for _, ways in spread) for spread in self._spreads]
        hits = [[(amount, ways) for amount, ways in spread if amount] for spread in self._spreads]
        landed = [(sum(ways for _, ways in hit), total) for hit, total in zip(hits, totals, strict=True)]
        return StageTables(
            down,
            price,
            limit,
            np.array(strikers, np.int64),
            np.ascontiguousarray(spreads),
            np.array([(total - ways) / total for ways, total in landed]),
            np.array([ways / total for ways, total in landed]),
            np.array([0, *accumulate(map(len, hits))], np.int64),
            np.array([amount for hit in hits for amount, _ in hit], np.int64),
            np.array([ways / total for hit, total in zip(hits, totals, strict=True) for _, ways in hit]),
        )
