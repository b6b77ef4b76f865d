"""Rolling a formula's dice, and what they could show."""

from collections.abc import Callable, Collection
from itertools import product
from math import prod

from whosup.errors import OverLimit, Refused
from whosup.formula.tree import Chain, Dice, Env, If, Named, Node, Thrown, has_dice, number

DICE_LIMIT = 1000
SIDES_LIMIT = 1000
_MIX_LIMIT = 20_000

Die = Callable[[int], int]
"""Gives a face of a die with so many sides."""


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
        faces = [die(sides) for _ in range(count)]
        if node.keep is None:
            return Thrown((), tuple(faces), ())
        faces.sort(reverse=not node.lowest)
        return Thrown((), tuple(faces[: node.keep]), tuple(faces[node.keep :]))

    return roll(node)


def pool(node: Node, env: Env) -> Node:
    """The dice that one combatant picks up: everything that does not hang on a die is worked out."""
    if not has_dice(node):
        return number(node.value(env))
    if isinstance(node, If) and not has_dice(node.parts[0]):
        return pool(node.branch(env), env)
    return node.with_parts(pool(part, env) for part in node.parts)


def totals(node: Node) -> Collection[int]:
    """Every total that a `pool` can show."""
    return _Totals().of(node)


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
        runs = [part for part in parts if isinstance(part, range)]
        if isinstance(node, Chain) and node.signs[0] in "+-" and len(runs) == len(parts):
            signs = ("+", *node.signs)
            ends = [(r[0], r[-1]) if s == "+" else (-r[-1], -r[0]) for s, r in zip(signs, runs, strict=True)]
            return range(sum(low for low, _ in ends), sum(high for _, high in ends) + 1)
        self._spend(prod(map(len, parts)))
        return {node.with_parts(map(number, mix)).value({}) for mix in product(*parts)}

    def _thrown(self, node: Dice, counts: Collection[int], sides: Collection[int]) -> Collection[int]:
        check_pool(min(counts), min(sides))
        self.dice += max(counts)
        check_pool(self.dice, most := max(sides))
        kept = {count if node.keep is None else min(count, node.keep) for count in counts}
        if len(kept) == 1:
            return range(min(kept), min(kept) * most + 1)
        self._spend(sum(kept) * most)
        return {total for count in kept for total in range(count, count * most + 1)}

    def _spend(self, ways: int) -> None:
        self.ways += ways
        if self.ways > _MIX_LIMIT:
            raise Refused(f"these dice combine in over {_MIX_LIMIT:,} ways, which is the limit")
