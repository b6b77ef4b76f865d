"""What bidding is worth as both grow tougher, and when it stops being a decision."""

from dataclasses import dataclass

import numpy as np

from whosup.lab.duel.solve import Bidding, Duel

SETTLED_SHARE = 0.95
_SAME_BID = 0.05


@dataclass(frozen=True)
class Growth:
    """Each list is for both at 1 HP, at 2 and so on."""

    win: list[float]
    gain: list[float]
    bids: list[float]
    """The share of the falls in which the first bids, at least now and then."""
    settled: int | None
    """The HP from which the best bid no longer changes, in nearly all falls."""


def growth(duel: Duel, foe_bids: bool) -> Growth:
    best: Bidding = (True, foe_bids)
    win, never = duel.even_win(best), duel.even_win((False, foe_bids))
    chances = [fall.chance for fall in duel.falls]
    points = np.array([fall.results[best].even_points for fall in duel.falls])
    same = abs(points - points[:, -1:]) <= _SAME_BID
    steady = np.average(np.logical_and.accumulate(same[:, ::-1], axis=1)[:, ::-1], 0, chances)
    start = int(np.argmax(steady >= SETTLED_SHARE)) + 1
    # A short steady stretch at the end shows nothing.
    settled = start if start <= len(win) * 3 // 4 else None
    bids = np.average(points > 0, 0, chances).clip(0, 1)
    return Growth(win.tolist(), (win - never).clip(0).tolist(), bids.tolist(), settled)
