"""A zero-sum matrix game with no saddle point, by the simplex method. The row player wants it high."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whosup.lab.duel.compiling import compiled
from whosup.lab.duel.long_kernel import less_product, reciprocal

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

TOLERANCE = 1e-13
"""Chances this near are equal."""
_NOISE = 1e-14
_PATIENCE = 4
"""Pivots for each row and column, before Bland's rule takes over."""


class Game(NamedTuple):
    """A matrix, the mixes that solve it, and room to work in, since kernels allocate nothing."""

    payoff: Floats
    row_mix: Floats
    column_mix: Floats
    tableau: Floats
    tails: Floats
    """The tableau's next 16 digits, when they are needed."""
    basic: Ints
    free: Ints


def game(rows: int, columns: int) -> Game:
    tableau, tails = np.zeros((2, rows + 1, columns + 1))
    mixes = np.zeros(rows), np.zeros(columns)
    labels = np.zeros(rows, np.int64), np.zeros(columns, np.int64)
    return Game(np.zeros((rows, columns)), *mixes, tableau, tails, *labels)


@compiled
def _entering(game: Game, rows: int, columns: int, bland: bool) -> int:
    costs, best = game.tableau[rows], -1
    for column in range(columns):
        if costs[column] < -_NOISE and (
            best < 0 or (game.free[column] < game.free[best] if bland else costs[column] < costs[best])
        ):
            best = column
    return best


@compiled
def _leaving(game: Game, rows: int, columns: int, column: int, bland: bool) -> int:
    """Of the rows that bind all but equally, the largest pivot magnifies rounding least (Harris)."""
    tableau, step, best = game.tableau, np.inf, -1
    for row in range(rows):
        if tableau[row, column] > _NOISE:
            step = min(step, (max(0.0, tableau[row, columns]) + _NOISE) / tableau[row, column])
    for row in range(rows):
        pivot = tableau[row, column]
        binds = pivot > _NOISE and tableau[row, columns] <= step * pivot
        if binds and (
            best < 0 or (game.basic[row] < game.basic[best] if bland else pivot > tableau[best, column])
        ):
            best = row
    return best


@compiled
def _pivot(game: Game, rows: int, columns: int, row: int, column: int) -> None:
    own = game.tableau[row]
    scale = 1 / own[column]
    own[column] = 1
    for place in range(columns + 1):
        own[place] *= scale
    for index in range(rows + 1):
        other = game.tableau[index]
        if index != row:
            factor, other[column] = other[column], 0
            for place in range(columns + 1):
                other[place] -= factor * own[place]


@compiled
def _long_pivot(game: Game, rows: int, columns: int, row: int, column: int) -> None:
    own, own_tail = game.tableau[row], game.tails[row]
    scale = reciprocal((-own[column], -own_tail[column]))
    own[column], own_tail[column] = 1, 0
    for place in range(columns + 1):
        own[place], own_tail[place] = less_product((0.0, 0.0), scale, (own[place], own_tail[place]))
    for index in range(rows + 1):
        other, tail = game.tableau[index], game.tails[index]
        if index != row:
            factor, other[column], tail[column] = (other[column], tail[column]), 0, 0
            for place in range(columns + 1):
                entry = other[place], tail[place]
                other[place], tail[place] = less_product(entry, factor, (own[place], own_tail[place]))


@compiled
def _normalise(mix: Floats, size: int) -> None:
    total = 0.0
    for place in range(size):
        total += mix[place]
    for place in range(size):
        mix[place] /= total


@compiled
def simplex(game: Game, rows: int, columns: int, patience: int, long: bool) -> None:
    """The steepest column is quickest, but can cycle. Bland's rule cannot."""
    tableau = game.tableau
    for row in range(rows):
        for column in range(columns):
            tableau[row, column] = game.payoff[row, column] + 1
        tableau[row, columns], game.basic[row], game.row_mix[row] = 1, columns + row, 0
    for column in range(columns):
        tableau[rows, column], game.free[column], game.column_mix[column] = -1, column, 0
    tableau[rows, columns] = 0
    for row in range(rows + 1 if long else 0):
        for column in range(columns + 1):
            game.tails[row, column] = 0
    # Rounding could defeat even Bland's rule. The caller checks the mixes, so it is safe to stop.
    for pivots in range(100 * (rows + columns)):
        bland = pivots >= patience * (rows + columns)
        column = _entering(game, rows, columns, bland)
        row = _leaving(game, rows, columns, column, bland) if column >= 0 else -1
        if row < 0:
            break
        if tableau[row, columns] < 0:
            tableau[row, columns] = game.tails[row, columns] = 0
        if long:
            _long_pivot(game, rows, columns, row, column)
        else:
            _pivot(game, rows, columns, row, column)
        game.basic[row], game.free[column] = game.free[column], game.basic[row]
    for row in range(rows):
        if game.basic[row] < columns and tableau[row, columns] > _NOISE:
            game.column_mix[game.basic[row]] = tableau[row, columns]
    for column in range(columns):
        if game.free[column] >= columns and tableau[rows, column] > _NOISE:
            game.row_mix[game.free[column] - columns] = tableau[rows, column]
    _normalise(game.row_mix, rows)
    _normalise(game.column_mix, columns)


@compiled
def bounds(game: Game, rows: int, columns: int) -> tuple[float, float]:
    """What the row mix is sure of, and what the column mix concedes. The value lies between."""
    payoff, replies = game.payoff, game.tableau[0]
    low, high = np.inf, -np.inf
    for column in range(columns):
        replies[column] = 0
    for row in range(rows):
        total = 0.0
        for column in range(columns):
            total += payoff[row, column] * game.column_mix[column]
            replies[column] += payoff[row, column] * game.row_mix[row]
        high = max(high, total)
    for column in range(columns):
        low = min(low, replies[column])
    return low, high


@compiled
def solve_game(game: Game, rows: int, columns: int) -> float:
    """Fills both mixes and gives the value, for the top left corner of a payoff of chances.

    Bids that differ only in remote chances make tiny pivots, which can use up all of a float's digits.
    """
    low = 0.0
    for attempt in range(2):
        simplex(game, rows, columns, _PATIENCE, attempt == 1)
        low, high = bounds(game, rows, columns)
        if abs(high - low) <= TOLERANCE:
            break
    return low
