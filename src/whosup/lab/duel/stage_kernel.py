"""Backward induction over both HP totals. Every value is the first duellist's chance to win."""

from typing import NamedTuple

import numpy as np

from whosup.lab.duel.compiling import compiled
from whosup.lab.duel.game_kernel import TOLERANCE, Floats, Game, Ints, bounds, solve_game

_STEPS = 60


class StageTables(NamedTuple):
    """What the rule and the attacks come to at each HP. Side 0 is the first duellist."""

    down: Ints
    """By side and HP, as are `price` and `limit`."""
    price: Ints
    limit: Ints
    striker: Ints
    """By blow: whose it is."""
    spread: Ints
    """By blow and both HP: which spread of damage it has."""
    miss: Floats
    """By spread, as are `hit` and `start`, which is its first place in `amount` and `chance`."""
    hit: Floats
    start: Ints
    amount: Ints
    chance: Floats


class Moments(NamedTuple):
    """Points in a round: this stage's bids, then later stages' bids, then blows about to fall."""

    plan: Ints
    """By both bids: the moment that follows them."""
    first_blow: int
    blow: Ints
    then: Ints
    """The moment after the blow, always an earlier one in this list."""
    value: Floats
    """By moment and both HP."""
    back: Floats
    """By moment: the chance of coming back to the same bids unhurt. `away` is the rest, free of rounding."""
    away: Floats


class Found(NamedTuple):
    points: Floats
    """By both HP: the first's mean bid."""
    mixes: Floats
    """Rows of both HP, side, points and chance, if there is room for them."""


@compiled
def _strike(tables: StageTables, moments: Moments, a: int, b: int) -> None:
    """Values each blow at this HP, but for the part that comes back to the bids, which is yet unknown."""
    value = moments.value
    for moment in range(moments.first_blow, len(moments.blow)):
        blow, then = moments.blow[moment], moments.then[moment]
        spread = tables.spread[blow, a, b]
        miss = tables.miss[spread]
        total = miss * value[then, a, b]
        if tables.striker[blow]:
            for place in range(tables.start[spread], tables.start[spread + 1]):
                total += tables.chance[place] * value[then, max(0, a - tables.amount[place]), b]
        else:
            for place in range(tables.start[spread], tables.start[spread + 1]):
                total += tables.chance[place] * value[then, a, max(0, b - tables.amount[place])]
        value[moment, a, b] = total
        moments.back[moment] = miss * moments.back[then]
        moments.away[moment] = tables.hit[spread] + miss * moments.away[then]


@compiled
def _saddle(
    tables: StageTables, moments: Moments, a: int, b: int, rows: int, columns: int
) -> tuple[int, int, float]:
    """The row, column and value; the column is -1 if there is none. Of equal bids, the lowest."""
    value, plan, own, other = moments.value, moments.plan, tables.price[0, a], tables.price[1, b]
    best, sure, reply = 0, -1.0, 0
    for row in range(rows):
        left, needed = a - row * own, sure + TOLERANCE
        # What answered one bid is likely to answer the next.
        worst = value[plan[row, reply], left, b - reply * other]
        for column in range(columns):
            if worst <= needed:
                break
            entry = value[plan[row, column], left, b - column * other]
            if entry < worst:
                worst, reply = entry, column
        if worst > needed:
            best, sure = row, worst
    for column in range(columns):
        rest, most = b - column * other, sure + 2 * TOLERANCE
        if value[plan[best, column], a - best * own, rest] > most:
            continue
        for row in range(rows):
            if value[plan[row, column], a - row * own, rest] > most:
                break
        else:
            return best, column, sure
    return best, -1, sure


@compiled
def _mixed(game: Game, rows: int, columns: int, gone: float, back: float, away: float) -> tuple[float, float]:
    """The value, and the most that a best reply gains, when no bids pay `gone` + `back` × that value.

    Newton's method on that one entry, kept within a bracket.
    """
    under, over, value, gap = 0.0, 1.0, 0.0, 1.0
    for _ in range(_STEPS):
        low = solve_game(game, rows, columns)
        guess, idle = game.payoff[0, 0], game.row_mix[0] * game.column_mix[0]
        # With no way out but a bid, the lowest solution is the true one, and the guess of 0 is below it.
        value = low + idle * (gone + back * low - guess) / (away + back * (1 - idle)) if away else low
        game.payoff[0, 0] = entry = gone + back * value
        low, high = bounds(game, rows, columns)
        gap = abs(high - low)
        if gap <= TOLERANCE or abs(entry - guess) <= TOLERANCE or not away:
            break
        under, over = (guess, over) if entry > guess else (under, guess)
        game.payoff[0, 0] = entry if under < entry < over else (under + over) / 2
    return value, gap


@compiled
def _note(found: Found, noted: int, a: int, b: int, side: int, points: int, chance: float) -> int:
    if side == 0:
        found.points[a, b] += points * chance
    if chance and noted < len(found.mixes):
        row = found.mixes[noted]
        row[0], row[1], row[2], row[3], row[4] = a, b, side, points, chance
    return noted + (chance > 0)


@compiled
def solve_stage(tables: StageTables, moments: Moments, game: Game, found: Found) -> tuple[int, int, float]:
    """Gives the rows that the mixes need, the deadlocks, and the most that a reply gains."""
    value, plan, idle = moments.value, moments.plan, moments.plan[0, 0]
    noted, deadlocks, worst_gap = 0, 0, 0.0
    for moment in range(moments.first_blow):
        moments.back[moment], moments.away[moment] = moment == 0, moment != 0
    for a in range(value.shape[1]):
        for b in range(value.shape[2]):
            if tables.down[0, a] or tables.down[1, b]:
                for moment in range(len(value)):
                    value[moment, a, b] = 1 - tables.down[0, a]
                continue
            value[0, a, b] = 0
            _strike(tables, moments, a, b)
            gone, back, away = value[idle, a, b], moments.back[idle], moments.away[idle]
            deadlocks += away == 0
            # The worth of never bidding here. A saddle point found with it holds for the true entry too,
            # which lies between this and the saddle's value.
            value[idle, a, b] = gone / away if away else 0
            rows = min(plan.shape[0], tables.limit[0, a] + 1)
            columns = min(plan.shape[1], tables.limit[1, b] + 1)
            row, column, worth = _saddle(tables, moments, a, b, rows, columns)
            if column >= 0:
                noted = _note(found, _note(found, noted, a, b, 0, row, 1.0), a, b, 1, column, 1.0)
            else:
                for row in range(rows):
                    left = a - row * tables.price[0, a]
                    for column in range(columns):
                        entry = value[plan[row, column], left, b - column * tables.price[1, b]]
                        game.payoff[row, column] = entry
                worth, gap = _mixed(game, rows, columns, gone, back, away)
                worst_gap = max(worst_gap, np.inf if np.isnan(gap) else gap)
                for row in range(rows):
                    noted = _note(found, noted, a, b, 0, row, game.row_mix[row])
                for column in range(columns):
                    noted = _note(found, noted, a, b, 1, column, game.column_mix[column])
            value[idle, a, b] = gone
            value[0, a, b] = worth
            for moment in range(moments.first_blow, len(value)):
                value[moment, a, b] += moments.back[moment] * worth
    return noted, deadlocks, worst_gap
