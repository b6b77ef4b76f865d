"""A duel solved for every fall of the dice, with each side bidding or not."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from whosup.lab import Progress
from whosup.lab.duel.arena import Arena
from whosup.lab.duel.duellists import duellists, lots
from whosup.lab.duel.game_kernel import Floats
from whosup.lab.duel.induction import Solved, induce
from whosup.lab.duel.stages import Stage, Stages
from whosup.lab.duel.work import Work
from whosup.lab.scene.lineup import Lineup

Bidding = tuple[bool, bool]
"""Whether each bids as well as possible, or never."""


@dataclass(frozen=True)
class Result:
    """Of one fall and one way of bidding."""

    win: float
    even_win: Floats
    """With both at 1 HP, at 2 and so on, as is `even_points`, the first's mean bid in a usual round."""
    even_points: Floats
    deadlocks: bool
    gap: float


@dataclass(frozen=True, eq=False)
class Fall:
    """All that both know before the first bid."""

    chance: float
    arena: Arena
    rolls: tuple[dict[str, int], dict[str, int]]
    lot: int
    """The side that wins a tie that the rule leaves."""
    first_round: int
    openings: dict[Bidding, Stage]
    results: dict[Bidding, Result]


def _falls(lineup: Lineup, biddings: Sequence[Bidding], up_to: int) -> list[Fall]:
    work = Work()
    ones, others = duellists(lineup, work)
    ties = lots(lineup)
    own, foe = (max(up_to, *(max(build.healths) for build in side)) for side in (ones, others))
    counts = [sum(len(build.rolls) for build in side) for side in (ones, others)]
    work.on_falls(len(ones) * len(others), counts[0] * counts[1] * len(ties), (own, foe))
    falls = []
    for one, other in product(ones, others):
        arena = Arena((one, other), (own, foe), work)
        work.on_bids(arena, len(one.rolls) * len(other.rolls) * len(ties))
        stages, needed = Stages(arena, lineup, work), set[Stage]()
        for (i, (mine, p)), (j, (theirs, q)), lot in product(
            enumerate(one.rolls), enumerate(other.rolls), ties
        ):
            openings = {bidding: stages.opening((i, j), lot, bidding) for bidding in biddings}
            work.on_blows(arena, set(openings.values()) - needed)
            needed.update(openings.values())
            chance, first = one.chance * other.chance * p * q / len(ties), int(not stages.has_surprise_round)
            falls.append(Fall(chance, arena, (mine, theirs), lot, first, openings, {}))
    return falls


def _result(arena: Arena, opening: Stage) -> Result:
    solved: dict[Stage, Solved] = {}
    win = induce(arena, opening, solved).win
    usual = next((stage for stage in reversed(opening.unbid()) if stage.plan.size > 1), opening)
    own, foe = arena.starts
    return Result(
        float(own @ win @ foe),
        win.diagonal()[1:].copy(),
        solved[usual].points.diagonal()[1:].copy(),
        any(each.deadlocks for each in solved.values()),
        max(each.gap for each in solved.values()),
    )


@dataclass(frozen=True)
class Duel:
    falls: list[Fall]

    def _mean(self, values: Sequence[float | Floats]) -> Floats:
        mean: Floats = np.average(np.array(values), 0, [fall.chance for fall in self.falls])
        # Rounding can take a sure thing past 1.
        return mean.clip(0, 1)

    def win(self, bidding: Bidding) -> float:
        return float(self._mean([fall.results[bidding].win for fall in self.falls]))

    def even_win(self, bidding: Bidding) -> Floats:
        return self._mean([fall.results[bidding].even_win for fall in self.falls])


def solve(
    lineup: Lineup,
    biddings: Sequence[Bidding] = ((True, True),),
    up_to: int = 1,
    progress: Progress = lambda done, total: None,
) -> Duel:
    """For every HP as far as they start with, or `up_to` if that is more."""
    falls, known = _falls(lineup, biddings, up_to), dict[Stage, Result]()
    for done, fall in enumerate(falls):
        progress(done, len(falls))
        for bidding, opening in fall.openings.items():
            if opening not in known:
                known[opening] = _result(fall.arena, opening)
            fall.results[bidding] = known[opening]
    progress(len(falls), len(falls))
    return Duel(falls)
