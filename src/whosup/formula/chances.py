"""A formula's exact distribution, as whole-number weights."""

import operator
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from math import comb, gcd, lcm
from typing import TypeVar

from whosup.errors import Refused
from whosup.formula import tree
from whosup.formula.dice import check_pool
from whosup.formula.tree import Env, Node

_K = TypeVar("_K", bound=Hashable)
Weights = Mapping[_K, int]
"""Each outcome's chance is its weight over their sum."""

WORK_LIMIT = 30_000_000
"""In steps of about one multiplication; a few seconds' worth."""


class TooMuchWork(Refused):
    """The exact answer exists, but would take too long."""


class Budget:
    """Work is paid for before it is done, so that a refusal comes at once."""

    def __init__(self, steps: int = WORK_LIMIT) -> None:
        self.left = steps

    def spend(self, steps: float, what: str, bits: float = 0, instead: str = "whosup simulate") -> None:
        """`bits` is the size of the numbers involved, since long ones cost more."""
        cost = steps * (1 + bits / 1000)
        if cost > self.left:
            raise TooMuchWork(f"{what} is past the work budget for exact odds; {instead} can estimate it")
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


def power(ways: Sequence[int], times: int, length: int) -> list[int]:
    """The first `length` coefficients of a polynomial's power, each from those before it (Miller's rule)."""
    out, rest = [ways[0] ** times], ways[1:]
    for place in range(1, min(length, times * len(rest) + 1)):
        factors = ((step * (times + 1) - place) * weight for step, weight in enumerate(rest, 1))
        out.append(sum(map(operator.mul, factors, reversed(out))) // (place * ways[0]))
    return out[:length]


def distribution(node: Node, env: Env, budget: Budget) -> Weights[int]:
    if not tree.has_dice(node):
        return {node.value(env): 1}
    if isinstance(node, tree.If):
        tests = _mapped(distribution(node.parts[0], env, budget), bool)
        return mixture(
            (ways, distribution(node.parts[2 - true], env, budget)) for true, ways in tests.items()
        )
    if isinstance(node, tree.Logic):
        # As a choice, so that a part which is never reached cannot fail.
        first, *rest = node.parts
        then = node.with_parts(iter(rest)) if rest else tree.number(int(node.word == "and"))
        branches = (then, tree.number(0)) if node.word == "and" else (tree.number(1), then)
        return distribution(tree.If((first, *branches)), env, budget)
    result, *others = (distribution(part, env, budget) for part in node.parts)
    if isinstance(node, tree.Dice):
        budget.spend(10 * len(result) * len(others[0]), "rolling for the number of dice")
        pools = ((a * b, count, sides) for count, a in result.items() for sides, b in others[0].items())
        return mixture((ways, _dice(node, count, sides, budget)) for ways, count, sides in pools)
    if not others:
        return _mapped(result, lambda value: node.with_parts(iter([tree.number(value)])).value(env))
    for place, other in enumerate(others):
        result = _paired(result, other, _operation(node, place), budget)
    return result


def _operation(node: Node, place: int) -> Callable[[int, int], int]:
    if isinstance(node, tree.Chain):
        return tree.ARITHMETIC[node.signs[place]]
    if isinstance(node, tree.Call):
        return tree.FUNCTIONS[node.name]
    return lambda left, right: node.with_parts(map(tree.number, (left, right))).value({})


def _mapped(weights: Weights[int], change: Callable[[int], int]) -> Weights[int]:
    return summed((int(change(value)), ways) for value, ways in weights.items())


def _paired(
    left: Weights[int], right: Weights[int], join: Callable[[int, int], int], budget: Budget
) -> Weights[int]:
    bits = (sum(left.values()) * sum(right.values())).bit_length()
    budget.spend(5 * len(left) * len(right), "combining these dice", bits)
    return summed((join(a, b), a_ways * b_ways) for a, a_ways in left.items() for b, b_ways in right.items())


def _dice(node: tree.Dice, count: int, sides: int, budget: Budget) -> Weights[int]:
    check_pool(count, sides)
    keep, what, bits = (
        min(count, count if node.keep is None else node.keep),
        f"{count}d{sides}",
        count * sides.bit_length(),
    )
    if keep == 0:
        return {0: 1}
    if keep == count:
        budget.spend(2 * count * sides * sides * (count > 1), what, bits)
        return dict(enumerate(power([1] * sides, count, count * sides) if count > 1 else [1] * sides, count))
    budget.spend(sides * keep * (keep * keep * sides + count), what, bits)
    best = _highest(count, sides, keep)
    return {keep * (sides + 1) - total: ways for total, ways in best.items()} if node.lowest else best


def _highest(count: int, sides: int, keep: int) -> Weights[int]:
    """Deal out the faces from the top. Once enough dice are kept, the rest may show anything lower."""
    done: Counter[int] = Counter()
    placed: list[Counter[int]] = [Counter({0: 1}), *(Counter() for _ in range(keep - 1))]
    for face in range(sides, 0, -1):
        for used in reversed(range(keep)):
            left, needed = count - used, keep - used
            fills = sum(comb(left, n) * (face - 1) ** (left - n) for n in range(needed, left + 1))
            for total, ways in placed[used].items():
                done[total + needed * face] += ways * fills
                for n in range(1, needed):
                    placed[used + n][total + n * face] += ways * comb(left, n)
    return done
