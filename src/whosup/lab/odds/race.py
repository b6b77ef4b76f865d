"""Who lands first, who beats whom, and each place, from independent distributions over ranks.

Entrants on the very same rank are ordered by lot, so each order among them is as likely as another.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import lcm, prod
from typing import NamedTuple

from whosup.engine.state import Rank
from whosup.formula.chances import Weights, summed
from whosup.lab import need

SortKey = tuple[int, ...]
"""An engine's `Rank` as plain numbers, so that a lot can be added to its end."""
NEVER: SortKey = (10**40,)
"""No action lands at all."""
NUMBER_DEPTH = 2
"""How much of a key is its count, or its round and number."""


def sort_key(rank: Rank) -> SortKey:
    return rank.wave, rank.number, rank.step, *rank.tie


class Standing(NamedTuple):
    """One entrant's weights before, on and after some rank."""

    before: int
    on: int
    after: int


def _sweep(ranks: Sequence[Weights[SortKey]]) -> Iterator[tuple[list[int], list[Standing]]]:
    """For each rank in order: who can be on it, and everyone's standing. The list is reused."""
    holders: dict[SortKey, list[int]] = {}
    for who, weights in enumerate(ranks):
        for rank in weights.keys() - {NEVER}:
            holders.setdefault(rank, []).append(who)
    standings = [Standing(0, 0, sum(weights.values())) for weights in ranks]
    for rank in sorted(holders):
        for who in holders[rank]:
            before, _, after = standings[who]
            standings[who] = Standing(before, ranks[who][rank], after - ranks[who][rank])
        yield holders[rank], standings
        for who in holders[rank]:
            before, on, after = standings[who]
            standings[who] = Standing(before + on, 0, after)


def _contested(ranks: Sequence[Weights[SortKey]]) -> Iterator[tuple[list[int], list[Standing]]]:
    """As `_sweep`, until someone is sure to have gone."""
    for tied, standings in _sweep(ranks):
        yield tied, standings
        if any(standings[who].after == 0 for who in tied):
            return


def _ways(ranks: Sequence[Weights[SortKey]]) -> int:
    return prod(sum(weights.values()) for weights in ranks)


def first_steps(ranks: Sequence[Weights[SortKey]]) -> tuple[float, float]:
    """What `first` takes of the work budget, and what `first_in_floats` does."""
    size, long = len(ranks), 1 + _ways(ranks).bit_length() / 2000
    exact = floats = 0.0
    for tied, standings in _contested(ranks):
        kinds = len({standings[who] for who in tied})
        exact += (len(tied) * (len(tied) + 5 * kinds + 10) + 2 * size) * long
        floats += 500 + 3 * size + len(tied) * (10 + size / 20)
    return exact + 50 * size * long**2, floats + size**2


def first(ranks: Sequence[Weights[SortKey]]) -> list[Fraction]:
    total = _ways(ranks)
    scale, wins = lcm(*range(1, len(ranks) + 1)), [0] * len(ranks)
    for tied, standings in _contested(ranks):
        others = prod(standing.after for standing in standings if not standing.on)
        # The coefficient of x^t is the ways for exactly t to be on this rank and nobody ahead.
        ways = [1]
        for who in tied:
            _, on, after = standings[who]
            ways = [a * after + b * on for a, b in zip([*ways, 0], [0, *ways], strict=True)]
        shares = {
            standing: _share(ways, standing, scale) * others for standing in {standings[who] for who in tied}
        }
        for who in tied:
            wins[who] += shares[standings[who]]
    return [Fraction(won, scale * total) for won in wins]


def _share(ways: list[int], own: Standing, scale: int) -> int:
    """Divide one entrant's own factor back out; tied with t - 1 others, they win 1 in t."""
    share = rest = 0
    for tied in range(len(ways) - 1, 0, -1):
        rest = (ways[tied] - rest * own.after) // own.on
        share += rest * (scale // tied)
    return share * own.on


def first_in_floats(ranks: Sequence[Weights[SortKey]]) -> list[float]:
    """The same sum as an integral over one's own lot, which Gauss's rule gives to rounding error."""
    need("numpy", "--floats")
    import numpy as np

    nodes, widths = np.polynomial.legendre.leggauss(len(ranks) // 2 + 1)
    wins, totals = np.zeros(len(ranks)), [sum(weights.values()) for weights in ranks]
    for tied, standings in _contested(ranks):
        others = prod(s.after / total for s, total in zip(standings, totals, strict=True) if not s.on)
        on, after = np.array(
            [(standings[who].on / totals[who], standings[who].after / totals[who]) for who in tied]
        ).T
        # A chance too small for a float must not be divided by.
        later = np.maximum(after[:, None] + on[:, None] * (nodes + 1) / 2, 1e-300)
        wins[tied] += others * on * ((later.prod(axis=0) / later) @ widths) / 2
    return [float(won) for won in wins]


def order_steps(ranks: Sequence[Weights[SortKey]]) -> float:
    """What `places`, and a `duel` for each pair, take of the work budget."""
    size, long = len(ranks), 1 + _ways(ranks).bit_length() / 1000
    placing = sum(8 * size * len(tied) ** 2 + 3 * size * size for tied, _ in _sweep(ranks))
    return long * (placing + 40 * size * sum(len(weights) + 5 for weights in ranks))


def places(ranks: Sequence[Weights[SortKey]]) -> list[list[Fraction]]:
    """Each entrant's chance of each place."""
    size, total = len(ranks), _ways(ranks)
    scale, found = lcm(*range(1, size + 1)), [[0] * size for _ in ranks]
    for tied, standings in _sweep(ranks):
        # ways[t][a]: exactly t on this rank, and a ahead of it.
        ways = [[1] + [0] * size]
        for standing in sorted(standings, key=lambda standing: standing.on > 0):
            moved = [_with(row, standing) for row in ways]
            if standing.on:
                pairs = zip([*moved, [0] * (size + 1)], [[0] * (size + 1), *ways], strict=True)
                moved = [[a + b * standing.on for a, b in zip(*pair, strict=True)] for pair in pairs]
            ways = moved
        shares = {standing: _places(ways, standing, scale) for standing in {standings[who] for who in tied}}
        for who in tied:
            found[who] = [a + b for a, b in zip(found[who], shares[standings[who]], strict=True)]
    return [[Fraction(ways, scale * total) for ways in row] for row in found]


def _with(ahead: list[int], standing: Standing) -> list[int]:
    return [a * standing.after + b * standing.before for a, b in zip(ahead, [0, *ahead], strict=False)]


def _places(ways: list[list[int]], own: Standing, scale: int) -> list[int]:
    size = len(ways[0]) - 1
    steps, rest = [0] * (2 * size + 2), [0] * (size + 1)
    for tied in range(len(ways) - 1, 0, -1):
        rest = [(a - b) // own.on for a, b in zip(ways[tied], _with(rest, own), strict=True)]
        for ahead, count in enumerate(rest):
            # The lot puts them evenly on the places from `ahead` on.
            share = count * own.on * (scale // tied)
            steps[ahead] += share
            steps[ahead + tied] -= share
    for place in range(1, size):
        steps[place] += steps[place - 1]
    return steps[:size]


def duel(one: Weights[SortKey], other: Weights[SortKey], depth: int) -> tuple[Fraction, Fraction, Fraction]:
    """Win, tie and loss on the first `depth` numbers of a rank, before anything settles ties."""
    cut = [summed((rank[:depth], ways) for rank, ways in weights.items()) for weights in (one, other)]
    win = loss = 0
    for _, (mine, theirs) in _sweep(cut):
        win, loss = win + mine.on * theirs.after, loss + theirs.on * mine.after
    total = _ways(cut)
    return Fraction(win, total), Fraction(total - win - loss, total), Fraction(loss, total)
