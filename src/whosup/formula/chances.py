"""A formula's exact distribution, as whole-number weights."""

import operator
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import count, islice
from math import comb, gcd, inf, lcm
from typing import TypeVar

from whosup.errors import Refused
from whosup.formula import tree
from whosup.formula.dice import check_pool
from whosup.formula.die import weights_of_one
from whosup.formula.tree import PLAIN, Env, Node

_K = TypeVar("_K", bound=Hashable)
Weights = Mapping[_K, int]
"""Each outcome's chance is its weight over their sum."""

WORK_LIMIT = 30_000_000
"""In steps of about one multiplication; a few seconds' worth."""
_OTHERWISE = "ask for less, or sample whole fights with whosup simulate"


class TooMuchWork(Refused):
    """The exact answer exists, but would take too long."""


class Budget:
    """Work is paid for before it is done, so that a refusal comes at once."""

    def __init__(self, steps: int = WORK_LIMIT) -> None:
        self.left = steps

    def spend(self, steps: float, what: str, bits: float = 0, floats: float = inf) -> None:
        """Long numbers, of so many `bits`, cost more. `floats` is the steps that --floats would take."""
        cost = steps * (1 + bits / 1000)
        if cost > self.left:
            instead = "--floats can approximate it" if floats <= self.left else _OTHERWISE
            raise TooMuchWork(f"{what} is past the work budget for exact odds; {instead}")
        self.left -= int(cost)


def summed(pairs: Iterable[tuple[_K, int]]) -> Weights[_K]:
    """The weights of equal outcomes, added up."""
    out: dict[_K, int] = {}
    for outcome, ways in pairs:
        out[outcome] = out.get(outcome, 0) + ways
    return out


def mixture(parts: Iterable[tuple[int, Weights[_K]]]) -> Weights[_K]:
    """One of several distributions, picked by its weight."""
    totalled = [(weight, part, sum(part.values())) for weight, part in parts]
    common = lcm(*(total for _, _, total in totalled))
    scaled = ((weight * (common // total), part) for weight, part, total in totalled)
    mixed = summed((outcome, scale * ways) for scale, part in scaled for outcome, ways in part.items())
    shared = gcd(*mixed.values())
    return {outcome: ways // shared for outcome, ways in mixed.items()}


def coefficients(ways: Sequence[int], times: int, start: int, before: Iterable[int]) -> Iterator[int]:
    """Those of a polynomial's power from place `start` on, each from those `before` it (Miller's rule)."""
    lead, *rest = ways
    recent = deque(reversed(list(before)), len(rest))
    factors = [(step * (times + 1) - start) * weight for step, weight in enumerate(rest, 1)]
    for place in count(start):
        found = sum(map(operator.mul, factors, recent)) // (place * lead)
        yield found
        recent.appendleft(found)
        factors = list(map(operator.sub, factors, rest))


def power(ways: Sequence[int], times: int) -> list[int]:
    """The weights of the sum of so many throws, from its lowest total up."""
    lowest = ways[0] ** times
    return [lowest, *islice(coefficients(ways, times, 1, [lowest]), times * (len(ways) - 1))]


def distribution(node: Node, env: Env, budget: Budget) -> Weights[int]:
    if not tree.has_dice(node):
        return {node.value(env): 1}
    if isinstance(node, tree.Named):
        return distribution(node.parts[0], env, budget)
    if isinstance(node, tree.If):
        tests = _mapped(distribution(node.parts[0], env, budget), bool, budget)
        branches = [(ways, distribution(node.parts[2 - true], env, budget)) for true, ways in tests.items()]
        return _paid_mixture(branches, budget)
    if isinstance(node, tree.Logic):
        return _logic(node, env, budget)
    result, *others = (distribution(part, env, budget) for part in node.parts)
    if isinstance(node, tree.Dice):
        return _pools(node, result, others[0], budget)
    if not others:
        return _mapped(result, lambda value: node.with_parts(iter([tree.number(value)])).value(env), budget)
    for place, other in enumerate(others):
        result = paired(result, other, _operation(node, place), budget)
    return result


def _logic(node: tree.Logic, env: Env, budget: Budget) -> Weights[int]:
    """A part at a time, so that one which is never reached cannot fail."""
    undecided = int(node.word == "and")
    result: Weights[int] = {undecided: 1}
    for part in node.parts:
        if undecided in result:
            truth = _mapped(distribution(part, env, budget), bool, budget)
            result = paired(result, truth, min if undecided else max, budget)
    return result


def _operation(node: Node, place: int) -> Callable[[int, int], int]:
    if isinstance(node, tree.Chain):
        return tree.ARITHMETIC[node.signs[place]]
    if isinstance(node, tree.Call):
        return tree.FUNCTIONS[node.name]
    assert isinstance(node, tree.Compare)
    holds = tree.COMPARISONS[node.sign]
    return lambda left, right: int(holds(left, right))


def _mapped(weights: Weights[int], change: Callable[[int], int], budget: Budget) -> Weights[int]:
    budget.spend(50 * len(weights), "combining these dice")
    return summed((int(change(value)), ways) for value, ways in weights.items())


def _paid_mixture(parts: list[tuple[int, Weights[int]]], budget: Budget) -> Weights[int]:
    bits = lcm(*(sum(part.values()) for _, part in parts)).bit_length()
    budget.spend(10 * sum(len(part) for _, part in parts), "combining these dice", bits)
    return mixture(parts)


def paired(
    left: Weights[int], right: Weights[int], join: Callable[[int, int], int], budget: Budget
) -> Weights[int]:
    """Of two independent numbers, joined."""
    bits = (sum(left.values()) * sum(right.values())).bit_length()
    # Each new outcome takes memory, and there may be one for every pair.
    budget.spend(15 * len(left) * len(right), "combining these dice", bits)
    return summed((join(a, b), a_ways * b_ways) for a, a_ways in left.items() for b, b_ways in right.items())


def _pools(node: tree.Dice, counts: Weights[int], sizes: Weights[int], budget: Budget) -> Weights[int]:
    check_pool(min(counts), min(sizes))
    check_pool(max(counts), max(sizes))
    what, bits = f"{max(counts)}d{max(sizes)}", max(counts) * max(sizes).bit_length()
    budget.spend(100 * len(counts) * len(sizes), what)
    pools = [(a * b, dice, sides) for dice, a in counts.items() for sides, b in sizes.items()]
    if node.style != PLAIN:
        parts = [(ways, _styled(node, dice, sides, budget)) for ways, dice, sides in pools]
    else:
        budget.spend(sum(_steps(dice, sides, node.kept(dice)) for _, dice, sides in pools), what, bits)
        parts = [(ways, _plain(node, dice, sides)) for ways, dice, sides in pools]
    return parts[0][1] if len(parts) == 1 else _paid_mixture(parts, budget)


def _steps(dice: int, sides: int, keep: int) -> int:
    if keep == dice:
        return 2 * dice * sides * (sides + 5) if dice > 1 else sides
    return sides * keep * (keep * keep * sides + 10 * dice)


def _plain(node: tree.Dice, dice: int, sides: int) -> Weights[int]:
    if node.kept(dice) == dice:
        return dict(enumerate([1] * sides if dice == 1 else power([1] * sides, dice), dice))
    return _kept(node, dice, dict.fromkeys(range(1, sides + 1), 1))


def _styled(node: tree.Dice, dice: int, sides: int, budget: Budget) -> Weights[int]:
    """Dice whose faces are not equally likely, or do not run from 1 upward."""
    what = f"rolling {dice} such dice"
    budget.spend(100 * sides, what)
    die, keep = weights_of_one(node.style, sides), node.kept(dice)
    bits = dice * sum(die.values()).bit_length()
    if keep < dice:
        span = min(max(die) - min(die) + 1, len(die) ** keep)
        budget.spend(len(die) * keep * (keep * keep * span + 10 * dice), what, bits)
        return _kept(node, dice, die)
    total: Weights[int] = {0: 1}
    for _ in range(dice):
        total = paired(total, die, operator.add, budget)
    return total


def _kept(node: tree.Dice, dice: int, die: Weights[int]) -> Weights[int]:
    """Deal out the faces, the best first. Once enough dice are kept, the rest may show anything worse."""
    if not (keep := node.kept(dice)):
        return {0: 1}
    done: Counter[int] = Counter()
    placed: list[Counter[int]] = [Counter({0: 1}), *(Counter() for _ in range(keep - 1))]
    worse = sum(die.values())
    for face, weight in sorted(die.items(), reverse=not node.lowest):
        worse -= weight
        for used in reversed(range(keep)):
            left, needed = dice - used, keep - used
            fills = sum(comb(left, n) * weight**n * worse ** (left - n) for n in range(needed, left + 1))
            for total, ways in placed[used].items():
                done[total + needed * face] += ways * fills
                for n in range(1, needed):
                    placed[used + n][total + n * face] += ways * comb(left, n) * weight**n
    return done
