"""Rolling a formula's dice, and what they could show."""

from collections.abc import Collection
from functools import lru_cache, reduce
from itertools import product
from math import prod
from operator import or_

from whosup.errors import OverLimit, Refused
from whosup.formula.die import Die, throw_one, weights_of_one
from whosup.formula.tree import PLAIN, Chain, Dice, Env, If, Named, Node, Thrown, has_dice, number

DICE_LIMIT = 1000
SIDES_LIMIT = 1000
_MIX_LIMIT = 20_000
_QUICK = 20
"""How many plain additions take as long as working out one combination of dice."""


def check_pool(count: int, sides: int) -> None:
    if count > DICE_LIMIT:
        raise OverLimit(f"that is over the limit of {DICE_LIMIT:,} dice")
    if sides > SIDES_LIMIT:
        raise OverLimit(f"that is over the limit of {SIDES_LIMIT:,} sides")
    if count < 0:
        raise Refused(f"{count} dice cannot be rolled")
    if sides < 1:
        raise Refused("a die needs at least 1 side")


def throw(node: Node, env: Env, die: Die) -> Node:
    """The same formula with its dice rolled, ready to be worked out and explained."""
    used = 0

    def roll(node: Node) -> Node:
        nonlocal used
        if isinstance(node, If):
            return roll(node.parts[1 if roll(node.parts[0]).value(env) else 2])
        node = node.with_parts(map(roll, node.parts))
        if not isinstance(node, Dice):
            return node
        count, sides = (part.value(env) for part in node.parts)
        check_pool(count, sides)
        used += count
        check_pool(used, sides)
        thrown, kept = [throw_one(node.style, sides, die) for _ in range(count)], node.kept(count)
        if node.keep or node.drop:
            thrown.sort(reverse=not node.lowest)
        return Thrown((), tuple(thrown[:kept]), tuple(thrown[kept:]), node.style.hits is not None)

    return roll(node)


def pool(node: Node, env: Env) -> Node:
    """The dice that one combatant picks up: everything that does not hang on a die is worked out."""
    if not has_dice(node):
        return number(node.value(env))
    if isinstance(node, If) and not has_dice(node.parts[0]):
        return pool(node.branch(env), env)
    return node.with_parts(pool(part, env) for part in node.parts)


@lru_cache(maxsize=64)
def totals(node: Node) -> Collection[int]:
    """Every total that a `pool` can show."""
    return _Totals().of(node)


def _negated(values: Collection[int]) -> Collection[int]:
    return range(-values[-1], 1 - values[0]) if isinstance(values, range) else [-value for value in values]


class _Totals:
    """One budget for the whole formula, since many small parts are as slow as one large one."""

    def __init__(self) -> None:
        self.dice = self.ways = 0

    def of(self, node: Node) -> Collection[int]:
        if not has_dice(node):
            value = node.value({})
            return range(value, value + 1)
        parts = [self.of(part) for part in node.parts]
        if isinstance(node, Dice):
            return self._thrown(node, *parts)
        if isinstance(node, Named):
            return parts[0]
        if isinstance(node, Chain) and node.signs[0] in "+-":
            signed = zip(("+", *node.signs), parts, strict=True)
            return reduce(self._added, (part if sign == "+" else _negated(part) for sign, part in signed))
        self._spend(prod(map(len, parts)))
        return {node.with_parts(map(number, mix)).value({}) for mix in product(*parts)}

    def _added(self, left: Collection[int], right: Collection[int]) -> Collection[int]:
        if isinstance(left, range) and isinstance(right, range):
            return range(left[0] + right[0], left[-1] + right[-1] + 1)
        self._spend(len(left) * len(right) // _QUICK)
        return frozenset(a + b for a in left for b in right)

    def _thrown(self, node: Dice, counts: Collection[int], sides: Collection[int]) -> Collection[int]:
        check_pool(min(counts), min(sides))
        self.dice += max(counts)
        check_pool(self.dice, most := max(sides))
        kept = set(map(node.kept, counts))
        if node.style != PLAIN:
            self._spend(len(kept) * sum(sides) // _QUICK)
            each = [self._sums(weights_of_one(node.style, size), count) for size in sides for count in kept]
            return each[0] if len(each) == 1 else frozenset().union(*each)
        if len(kept) == 1:
            return range(min(kept), min(kept) * most + 1)
        self._spend(sum(kept) * most)
        return frozenset(total for count in kept for total in range(count, count * most + 1))

    def _sums(self, values: Collection[int], count: int) -> Collection[int]:
        """What so many dice can add up to. Each bit of `reached` stands for one total."""
        low, high = min(values), max(values)
        if len(values) == high - low + 1:
            return range(count * low, count * high + 1)
        span, reached = count * (high - low), 1
        self._spend(span // _QUICK + span * count * len(values) // 100_000)
        for _ in range(count):
            reached = reduce(or_, (reached << (value - low) for value in values))
        return frozenset(count * low + at for at, bit in enumerate(reversed(f"{reached:b}")) if bit == "1")

    def _spend(self, ways: int) -> None:
        self.ways += ways
        if self.ways > _MIX_LIMIT:
            raise Refused(f"these dice combine in over {_MIX_LIMIT:,} ways, which is the limit")
