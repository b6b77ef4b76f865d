"""How many actions land within a span: running sums, by integer or float convolution."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from math import log2
from operator import add
from typing import Any, NamedTuple, Protocol

from whosup.errors import Refused
from whosup.fight.board import Env
from whosup.formula.chances import Budget, Weights, mixture, power, summed
from whosup.lab import need
from whosup.lab.falls import Falls
from whosup.rules.rule import Timing

Chance = Fraction | float

_BITS_LIMIT = 13_000
"""Python will not print a longer integer."""
_FLOAT_SPEED = 100


class Spread(NamedTuple):
    """Weights for `low` and each number after it, out of `total`. The far end may be cut off."""

    low: int
    ways: Any
    total: int


class Arithmetic(Protocol):
    def spend(self, budget: Budget, steps: float, bits: float, what: str) -> None: ...
    def of(self, weights: Weights[int]) -> Spread: ...
    def add(self, a: Spread, b: Spread, top: int) -> Spread: ...
    def times(self, a: Spread, times: int, top: int) -> Spread: ...
    def chance(self, ways: Any, total: int) -> Chance: ...
    def at_most(self, a: Spread, tops: Weights[int]) -> Chance: ...


def _dense(weights: Weights[int]) -> list[int]:
    return [weights.get(value, 0) for value in range(min(weights), max(weights) + 1)]


class Exact:
    def spend(self, budget: Budget, steps: float, bits: float, what: str) -> None:
        budget.spend(steps if bits < _BITS_LIMIT else float("inf"), what, min(bits, _BITS_LIMIT), "--floats")

    def of(self, weights: Weights[int]) -> Spread:
        return Spread(min(weights), _dense(weights), sum(weights.values()))

    def add(self, a: Spread, b: Spread, top: int) -> Spread:
        length = max(0, min(len(a.ways) + len(b.ways) - 1, top - a.low - b.low + 1))
        short, long = sorted((a.ways, b.ways), key=len)
        out = [0] * length
        for shift, weight in enumerate(short[:length]):
            end = shift + len(long)
            out[shift:end] = map(add, out[shift:end], map(weight.__mul__, long))
        return Spread(a.low + b.low, out, a.total * b.total)

    def times(self, a: Spread, times: int, top: int) -> Spread:
        return Spread(a.low * times, power(a.ways, times, max(0, top - a.low * times + 1)), a.total**times)

    def chance(self, ways: Any, total: int) -> Chance:
        return Fraction(ways, total)

    def at_most(self, a: Spread, tops: Weights[int]) -> Chance:
        below = [0, *accumulate(a.ways)]
        ways = sum(weight * below[max(0, min(len(a.ways), top - a.low + 1))] for top, weight in tops.items())
        return Fraction(ways, a.total * sum(tops.values()))


class Floats:
    def __init__(self) -> None:
        need("numpy", "--floats")
        import numpy

        self._np = numpy

    def spend(self, budget: Budget, steps: float, bits: float, what: str) -> None:
        budget.spend(steps / _FLOAT_SPEED, what)

    def of(self, weights: Weights[int]) -> Spread:
        total = sum(weights.values())
        return Spread(min(weights), self._np.array([ways / total for ways in _dense(weights)]), 1)

    def add(self, a: Spread, b: Spread, top: int) -> Spread:
        length = max(1, top - a.low - b.low + 1)
        return Spread(a.low + b.low, self._np.convolve(a.ways[:length], b.ways[:length])[:length], 1)

    def times(self, a: Spread, times: int, top: int) -> Spread:
        # By the spectrum, since squaring a long array is quadratic. Its noise is near 1e-16.
        length = (len(a.ways) - 1) * times + 1
        size = 1 << length.bit_length()
        ways = self._np.fft.irfft(self._np.fft.rfft(a.ways, size) ** times, size)
        return Spread(a.low * times, ways[: max(1, min(length, top - a.low * times + 1))], 1)

    def chance(self, ways: Any, total: int) -> Chance:
        return float(ways)

    def at_most(self, a: Spread, tops: Weights[int]) -> Chance:
        total = sum(tops.values())
        if len(tops) == 1:
            return float(a.ways[: max(0, min(tops) - a.low + 1)].sum())
        below = a.ways.cumsum()
        return float(
            sum(
                w / total * below[min(len(below) - 1, top - a.low)] for top, w in tops.items() if top >= a.low
            )
        )


def within_counts(falls: Falls, span: int, floats: bool = False) -> dict[int, Chance]:
    """Each number of actions landed by count `span`, and its chance."""
    maths = Floats() if floats else Exact()
    fates = falls.fates()
    total = sum(ways for _, ways in fates)
    chances: dict[int, Chance] = {}
    for fate, ways in fates:
        share = ways / total if floats else Fraction(ways, total)
        for number, chance in _on_count(falls, fate, span, maths).items():
            chances[number] = chances.get(number, 0) + chance * share
    return _tidy(chances, floats)


def _tidy(chances: dict[int, Chance], floats: bool) -> dict[int, Chance]:
    return {
        number: chances[number] for number in sorted(chances) if chances[number] > (1e-12 if floats else 0)
    }


def _on_count(falls: Falls, fate: Env, span: int, maths: Arithmetic) -> dict[int, Chance]:
    first, timings = falls.first_turn(fate), [falls.timing(fate, choice) for choice in falls.entrant.actions]
    steps = [summed((when.next, ways) for when, ways in timing.items()) for timing in timings]
    shortest, longest = sum(map(min, steps)), sum(map(max, steps))
    if shortest == 0:
        raise Refused(f"{falls.entrant.name}'s turns can take no time, so any number of them could fit")
    # These cycles of the pattern are over by then however the dice fall; later ones might be.
    sure, most = max(0, (span - max(first)) // longest), max(0, (span - min(first)) // shortest + 1)
    width = sum(max(step) - min(step) + 1 for step in (first, *steps))
    work = (most - sure + 2) * (min(max(span, 0), most * width) + width + 2000) * width
    bits = (most + 1) * sum(log2(sum(step.values())) for step in steps)
    maths.spend(falls.budget, work, bits, f"counting {falls.entrant.name}'s actions in {span:,} counts")
    reached = _landed(first, timings, [maths.of(step) for step in steps], sure, span, maths)
    ends = [1, *reached, 0]
    return {sure * len(steps) + more: now - later for more, (now, later) in enumerate(pairwise(ends))}


def _landed(
    first: Weights[int],
    timings: list[Weights[Timing]],
    steps: Sequence[Spread],
    sure: int,
    span: int,
    maths: Arithmetic,
) -> list[Chance]:
    """The chance that each action after the `sure` cycles lands in time."""
    start, cycle = maths.of(first), steps[0]
    if sure:
        for step in steps[1:]:
            cycle = maths.add(cycle, step, span - start.low)
        start = maths.add(start, maths.times(cycle, sure, span - start.low), span)
    latest = [summed((span - when.lands, ways) for when, ways in timing.items()) for timing in timings]
    reached: list[Chance] = []
    while start.low <= span:
        place = len(reached) % len(steps)
        reached.append(maths.at_most(start, latest[place]))
        start = maths.add(start, steps[place], span)
    return reached


def within_rounds(falls: Falls, span: int, kind: str | None, floats: bool = False) -> dict[int, Chance]:
    """Turns by the end of round `span`. `kind` is None unless the fight opens with a surprise round."""
    maths = Floats() if floats else Exact()

    def shape(fate: Env) -> tuple[tuple[tuple[int, int], ...], ...]:
        scored = list(falls.scored(fate))
        opening = (
            (int(kind is not None and falls.acts_in_surprise_round(env, kind)), w) for env, w in scored
        )
        each = ((len(falls.turns(env)), ways) for env, ways in scored)
        return tuple(tuple(sorted(summed(part).items())) for part in (opening, each))

    shapes = mixture((ways, {shape(fate): 1}) for fate, ways in falls.fates())
    total, chances = sum(shapes.values()), dict[int, Chance]()
    for (opening, each), ways in shapes.items():
        turns = mixture([(1, dict(each))])
        width, top = max(turns) - min(turns) + 1, max(turns) * span + 1
        what = f"counting {falls.entrant.name}'s turns in {span:,} rounds"
        maths.spend(falls.budget, 200 * span * (width - 1), span * log2(sum(turns.values())), what)
        spread = maths.add(maths.of(dict(opening)), maths.times(maths.of(turns), span, top), top)
        for number, weight in enumerate(spread.ways, spread.low):
            chances[number] = chances.get(number, 0) + maths.chance(weight, spread.total) * ways / total
    return _tidy(chances, floats)
