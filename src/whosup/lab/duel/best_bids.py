"""The best bids in each state, for one fall of the dice."""

from whosup.lab.duel.induction import Solved, induce
from whosup.lab.duel.solve import Bidding, Fall
from whosup.lab.duel.stages import Stage

HP_CHARTED = 40
_LISTED_LIMIT = 200_000
"""Bids with a chance, in one round's states."""

Mix = dict[int, float]
"""The chance of each bid."""
States = dict[tuple[int, int], tuple[Mix, Mix]]


def best_bids(fall: Fall, bidding: Bidding) -> tuple[dict[int, States], bool]:
    """By each round with bids of its own, and whether there were too many to list them all."""
    solved: dict[Stage, Solved] = {}
    induce(fall.arena, fall.openings[bidding], solved, with_mixes=True)
    own, foe = (max(build.healths) for build in fall.arena.builds)
    rounds, cut = dict[int, States](), False
    for number, stage in enumerate(fall.openings[bidding].unbid(), fall.first_round):
        if stage.plan.size == 1:
            continue
        rows = solved[stage].mixes
        across, up = rows[:, 0], rows[:, 1]
        wanted = (across <= own) & (up <= foe)
        if wanted.sum() > _LISTED_LIMIT:
            wanted &= (across <= HP_CHARTED) & (up <= HP_CHARTED) | (across == own) & (up == foe)
            cut = True
        states = rounds.setdefault(number, {})
        for a, b, side, points, chance in rows[wanted].tolist():
            states.setdefault((int(a), int(b)), ({}, {}))[int(side)][int(points)] = chance
    return rounds, cut
