"""How many actions land within a span, from running sums. All of it is costed before any is done."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, pairwise
from math import inf, log, log2, sqrt
from operator import add, mul
from typing import Any, Protocol

from whosup.errors import Refused
from whosup.formula.chances import Budget, Weights, coefficients, mixture, paired, power, summed
from whosup.lab import need
from whosup.rules.rule import Timing

Chance = Fraction | float

_BITS_LIMIT = 13_000
"""Python will not read a longer integer from text, so no script could use the answer."""
_FLOAT_SPEED = 200
_NEGLIGIBLE = 1e-16
_SMALLEST_FLOAT = 1e-12


class Sum(Protocol):
    """One way that a fight can go for one entrant, and the steps of the budget that it takes."""

    def exact_steps(self) -> float: ...
    def float_steps(self) -> float: ...
    def exact(self) -> dict[int, Fraction]: ...
    def floats(self) -> dict[int, float]: ...


Sums = list[tuple[int, Sum]]
"""Each with its weight."""


def within(everyone: Sequence[Sums], what: str, budget: Budget, floats: bool) -> list[dict[int, Chance]]:
    """For each entrant, each number of actions and its chance."""
    parts = [part for sums in everyone for _, part in sums]
    in_floats = sum(part.float_steps() for part in parts)
    if floats:
        need("numpy", "--floats")
    steps = in_floats if floats else sum(part.exact_steps() for part in parts)
    budget.spend(steps, what, floats=in_floats)
    return [_mixed(sums, floats) for sums in everyone]


def _mixed(sums: Sums, floats: bool) -> dict[int, Chance]:
    total, chances = sum(ways for ways, _ in sums), dict[int, Chance]()
    for ways, part in sums:
        share = ways / total if floats else Fraction(ways, total)
        for number, chance in (part.floats() if floats else part.exact()).items():
            chances[number] = chances.get(number, 0) + chance * share
    return {n: chances[n] for n in sorted(chances) if chances[n] > (_SMALLEST_FLOAT if floats else 0)}


def _dense(weights: Weights[int]) -> list[int]:
    return [weights.get(value, 0) for value in range(min(weights), max(weights) + 1)]


def _width(weights: Weights[int]) -> int:
    return max(weights) - min(weights)


def _exact_steps(products: float, fractions: float, bits: float) -> float:
    size = 1 + bits / 2000
    return (products / 5 + 100 * fractions * size) * size if bits < _BITS_LIMIT else inf


def _moments(step: Weights[int]) -> tuple[float, float]:
    """The mean and the variance."""
    total = sum(step.values())
    mean = sum(map(mul, step, step.values())) / total
    return mean, sum((length - mean) ** 2 * (ways / total) for length, ways in step.items())


def _reach(step: Weights[int], times: int) -> float:
    """How far a sum can stray from its mean with more than a negligible chance, by Bernstein's bound."""
    (mean, variance), rarity = _moments(step), -log(_NEGLIGIBLE)
    lump = max(mean - min(step), max(step) - mean) * rarity / 3
    return min(_width(step) * times, lump + sqrt(lump**2 + 2 * rarity * variance * times))


def _shares(weights: Weights[int]) -> Any:
    import numpy

    total = sum(weights.values())
    return numpy.array([ways / total for ways in _dense(weights)])


def _float_sum(step: Weights[int], times: int) -> tuple[int, Any]:
    """The lowest total of so many steps, and the chances from there up, without the negligible ends."""
    import numpy

    low, one, chances = 0, _shares(step), numpy.ones(1)
    for bit in f"{times:b}":
        low, chances = 2 * low, numpy.convolve(chances, chances)
        if bit == "1":
            low, chances = low + min(step), numpy.convolve(chances, one)
        kept = (chances > _NEGLIGIBLE).nonzero()[0]
        low, chances = low + int(kept[0]), chances[kept[0] : kept[-1] + 1]
    # Squaring doubles any rounding error in the total.
    return low, chances / chances.sum()


@dataclass(frozen=True)
class _LandingSum:
    """An action of the pattern lands in time if the whole cycles before it fit into its room."""

    cycle: Weights[int]
    rooms: Sequence[Weights[int]]

    def _cycles(self) -> range:
        """Fewer always fit, and more never do."""
        least, most = min(map(min, self.rooms)), max(map(max, self.rooms))
        return range(max(0, least // max(self.cycle)), most // min(self.cycle) + 1)

    @cached_property
    def _likely_cycles(self) -> range:
        cycles, (mean, _) = self._cycles(), _moments(self.cycle)
        least, most = min(map(min, self.rooms)), max(map(max, self.rooms))
        first = int((least - _reach(self.cycle, max(0, int(least / mean)))) / mean)
        last = int((most + _reach(self.cycle, max(0, cycles.stop))) / mean) + 2
        return range(max(cycles.start, first), min(cycles.stop, last))

    def exact_steps(self) -> float:
        cycles, width = self._cycles(), _width(self.cycle)
        spread = max(map(max, self.rooms)) - min(map(min, self.rooms))
        window = min(max(self.cycle) + spread, width * max(0, cycles.stop)) + width + 1
        products = window * (2 * width + 15) + 10 * sum(map(len, self.rooms))
        bits = cycles.stop * log2(sum(self.cycle.values())) + log2(sum(self.rooms[-1].values()))
        times = max(1, cycles.stop - cycles.start)
        # The numbers grow with the cycles, so the mean fraction is well short of the last.
        return _exact_steps(times * products, times * len(self.rooms) / 3, bits)

    def float_steps(self) -> float:
        cycles, width = self._likely_cycles, _width(self.cycle) + 1
        length = 2 * _reach(self.cycle, cycles.start) + 1
        times = max(1, cycles.stop - cycles.start)
        each = (length + times * width) * (width + 10) / _FLOAT_SPEED + 200 * len(self.rooms)
        return length**2 / 4 / _FLOAT_SPEED + 5 * width + times * (each + sum(map(len, self.rooms)))

    def _numbers(self, first: int, reached: list[Any]) -> dict[int, Any]:
        """From the chance that each action lands in time, to the chance that it is the last to."""
        steps = (now - later for now, later in pairwise([1, *reached, 0]))
        return dict(enumerate(steps, first * len(self.rooms)))

    def exact(self) -> dict[int, Fraction]:
        cycles, longest, reached = self._cycles(), max(self.cycle), []
        saved = _Savings(_dense(self.cycle)[::-1], cycles.start)
        most = max(map(max, self.rooms))
        for times in cycles:
            if times > cycles.start:
                saved.add_one(times * longest - most - 1)
            for room in self.rooms:
                late = sum(ways * saved.at_most(times * longest - left - 1) for left, ways in room.items())
                total = saved.total * sum(room.values())
                reached.append(Fraction(total - late, total))
        return self._numbers(cycles.start, reached)

    def floats(self) -> dict[int, float]:
        import numpy

        cycles, backwards, shortest = self._likely_cycles, _shares(self.cycle)[::-1].copy(), min(self.cycle)
        low, chances = _float_sum(self.cycle, cycles.start)
        rooms = [
            (numpy.array(list(room)), numpy.array([ways / total for ways in room.values()]))
            for room in self.rooms
            for total in [sum(room.values())]
        ]
        # The 0 in front is for a room that nothing fits into.
        low, chances, reached = low - 1, numpy.concatenate(([0.0], chances)), []
        for _ in cycles:
            below = chances.cumsum()
            reached += [float(below.take(left - low, mode="clip").dot(shares)) for left, shares in rooms]
            if reached[-1] < _NEGLIGIBLE:
                break
            low, chances = low + shortest, numpy.correlate(chances, backwards, "full")
        return self._numbers(cycles.start, reached)


class _Savings:
    """The ways for so many cycles to fall short of their longest total, by at most so much.

    Only the sums near the span's end are wanted, and Miller's rule gives each from the few before it.
    So a short window slides along, and one more cycle costs the same however long the span.
    """

    def __init__(self, ways: list[int], times: int) -> None:
        self._ways, self._width, self._times = ways, len(ways) - 1, times
        self.total: int = sum(ways) ** times
        self._restart(0, [0] * self._width + [ways[0] ** times])

    def _restart(self, place: int, sums: list[int]) -> None:
        self._start, self._sums = place - self._width, sums
        last = [b - a for a, b in pairwise(sums)]
        self._more: Iterator[int] = accumulate(
            coefficients(self._ways, self._times, place + 1, last), initial=sums.pop()
        )

    def at_most(self, saved: int) -> int:
        if saved < 0:
            return 0
        if saved >= self._times * self._width:
            return self.total
        while self._start + len(self._sums) <= saved:
            self._sums.append(next(self._more))
        return self._sums[saved - self._start]

    def add_one(self, least_asked: int) -> None:
        place, width = max(0, least_asked), self._width
        old = [self.at_most(place - back) for back in range(2 * width + 1)]
        self._times, self.total = self._times + 1, self.total * sum(self._ways)
        self._restart(place, [sum(map(mul, self._ways, old[back:])) for back in range(width, -1, -1)])


def landings_by(
    span: int, first: Weights[int], timings: Iterable[Weights[Timing]], name: str, budget: Budget
) -> Sum:
    """The sum for the actions landed by count `span`, given the first turn and each action of a pattern."""
    # One count too long is as late as any other, and keeps the sums short.
    too_long = max(0, span - min(first)) + 1
    start = summed((max(-1, span - count), ways) for count, ways in first.items())
    cycle: Weights[int] = {0: 1}
    rooms = []
    for timing in (weights.items() for weights in timings):
        lands = paired(cycle, summed((when.lands, ways) for when, ways in timing), add, budget)
        rooms.append(paired(start, lands, lambda left, used: max(-1, left - used), budget))
        step = summed((when.next, ways) for when, ways in timing)
        cycle = paired(cycle, step, lambda so_far, more: min(too_long, so_far + more), budget)
    if min(cycle) == 0:
        raise Refused(f"{name}'s turns can take no time, so any number of them could fit")
    return _LandingSum(mixture([(1, cycle)]), rooms)


@dataclass(frozen=True)
class TurnSum:
    opening: Weights[int]
    """Turns in the surprise round."""
    each: Weights[int]
    rounds: int

    def exact_steps(self) -> float:
        length = self.rounds * _width(self.each) + 2
        bits = self.rounds * log2(sum(self.each.values())) + log2(sum(self.opening.values()))
        return _exact_steps(length * (2 * _width(self.each) + 15), length, bits)

    def float_steps(self) -> float:
        length = 2 * _reach(self.each, self.rounds) + 2
        return length**2 / 4 / _FLOAT_SPEED + 20 * length

    def exact(self) -> dict[int, Fraction]:
        totals = dict(enumerate(power(_dense(self.each), self.rounds), min(self.each) * self.rounds))
        turns = summed((a + b, x * y) for a, x in self.opening.items() for b, y in totals.items())
        total = sum(turns.values())
        return {number: Fraction(ways, total) for number, ways in turns.items()}

    def floats(self) -> dict[int, float]:
        import numpy

        low, chances = _float_sum(self.each, self.rounds)
        return dict(
            enumerate(numpy.convolve(chances, _shares(self.opening)).tolist(), low + min(self.opening))
        )
