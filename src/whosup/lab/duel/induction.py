"""Solving a stage, after those that it leads to."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from whosup.lab.duel.arena import Arena
from whosup.lab.duel.duellists import unsolvable
from whosup.lab.duel.game_kernel import Floats, game
from whosup.lab.duel.stage_kernel import Found, Moments, solve_stage
from whosup.lab.duel.stages import Round, Stage

_WORST_GAP = 1e-10


@dataclass(frozen=True)
class Solved:
    win: Floats
    """By both HP, as is `points`, the first's mean bid."""
    points: Floats
    mixes: Floats
    """If asked for, rows of both HP, side, points and chance."""
    deadlocks: int
    gap: float


class Chains(NamedTuple):
    """A stage's rounds, with the endings that they share kept once."""

    later: list[Stage]
    blow: list[int]
    then: list[int]
    heads: list[int]


@lru_cache(maxsize=64)
def chains(rounds: tuple[Round, ...]) -> Chains:
    later = list(dict.fromkeys(then for _, then in rounds if then))
    links: dict[tuple[int, int], int] = {}
    heads, first = [], len(later) + 1
    for blows, then in rounds:
        moment = later.index(then) + 1 if then else 0
        for blow in reversed(blows):
            moment = links.setdefault((blow, moment), first + len(links))
        heads.append(moment)
    return Chains(
        later, [0] * first + [blow for blow, _ in links], [0] * first + [m for _, m in links], heads
    )


def induce(arena: Arena, stage: Stage, solved: dict[Stage, Solved], with_mixes: bool = False) -> Solved:
    """Adds it to `solved`, with every stage after it."""
    if stage in solved:
        return solved[stage]
    later, blow, then, heads = chains(stage.rounds)
    after = [induce(arena, each, solved, with_mixes).win for each in later]
    value = np.empty((len(blow), *arena.shape))
    for place, win in enumerate(after, 1):
        value[place] = win
    plan, links = np.array(heads, np.int64)[stage.plan], np.array([blow, then], np.int64)
    moments = Moments(plan, len(later) + 1, links[0], links[1], value, *np.empty((2, len(blow))))
    found = Found(np.zeros(arena.shape), np.empty((3 * value[0].size if with_mixes else 0, 5)))
    noted, deadlocks, gap = solve_stage(arena.tables, moments, game(*plan.shape), found)
    if with_mixes and noted > len(found.mixes):
        found = Found(np.zeros(arena.shape), np.empty((noted, 5)))
        solve_stage(arena.tables, moments, game(*plan.shape), found)
    if gap > _WORST_GAP:
        stuck = "each may wait for ever for the other to bid"
        raise unsolvable(stuck if deadlocks else f"rounding leaves its chances in doubt by {gap:.0e}")
    solved[stage] = Solved(value[0].copy(), found.points, found.mixes[:noted], deadlocks, gap)
    return solved[stage]
