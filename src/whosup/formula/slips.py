"""Finding the parts of a formula that can be worked out, but are surely not what the writer meant."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import reduce
from math import inf

from whosup.errors import Refused
from whosup.formula import tree
from whosup.formula.dice import totals
from whosup.formula.die import EXPLOSION_LIMIT
from whosup.formula.explain import notation
from whosup.formula.ranges import range_within
from whosup.formula.tree import Node

Bounds = tuple[float, float]
"""No value is below the first or above the second. They may be wider than what can really happen."""
Limits = Mapping[str, Bounds]
"""The bounds of stats, settings and rolls, by name. A name that is missing can be anything."""
UNBOUNDED: Bounds = (-inf, inf)

_CERTAIN_CHANCES = [
    tree.Compare((tree.Dice((tree.number(1), tree.number(100))), tree.number(percent)), "<=")
    for percent in (0, 100)
]
"""What 0% and 100% are parsed to. Whoever writes those means them."""


def slips(formula: Node, limits: Limits) -> Iterator[str]:
    """Describe each slip in a linked formula, in words that can follow "In deals, "."""
    if found := range_within(formula):
        yield f"{found}; {found.advice}"
    for node, _ in tree.walk(formula):
        if not isinstance(node, tree.Compare) or node in _CERTAIN_CHANCES:
            continue
        if (holds := _fixed_answer(node, limits)) is not None:
            answer = "always true, and so is always 1" if holds else "never true, and so is always 0"
            yield f"{notation(_as_written(node))} is {answer}{_pool_advice(node)}"


def _as_written(node: Node) -> Node:
    """Put back the names of the settings and named formulas that linking wrote out."""
    if isinstance(node, tree.Named):
        return tree.Name((), node.name)
    return node.with_parts(map(_as_written, node.parts))


def _pool_advice(node: tree.Compare) -> str:
    match node.parts:
        case (tree.Dice(parts=(count, tree.Number(number=sides))), tree.Number(number=goal)):
            if count != tree.number(1) and goal <= sides and node.sign != "!=":
                hits = f"{notation(node.parts[0])}cs{node.sign.replace('==', '=')}{goal}"
                return f"; it tests the total, so to count successes, write {hits}"
    return ""


def _fixed_answer(node: tree.Compare, limits: Limits) -> bool | None:
    """Return the comparison's only possible answer, or None if it may go either way."""
    left, right = node.parts
    (left_low, left_high), (right_low, right_high) = bounds(left, limits), bounds(right, limits)
    least, most = left_low - right_high, left_high - right_low
    if left == right and not tree.has_dice(left):
        least = most = 0
    signs = [sign for sign, possible in ((-1, least < 0), (0, least <= 0 <= most), (1, most > 0)) if possible]
    answers = {tree.COMPARISONS[node.sign](sign, 0) for sign in signs}
    if len(answers) > 1 and node.sign in ("==", "!=") and _is_plain_dice(node):
        # Dice can skip totals that lie between their bounds: 2 * d6 is never 7.
        with suppress(Refused):
            answers = set(map(bool, totals(node)))
    return answers.pop() if len(answers) == 1 else None


def _is_plain_dice(node: Node) -> bool:
    return not tree.mentions(node) and not any(isinstance(part, tree.Named) for part, _ in tree.walk(node))


def bounds(node: Node, limits: Limits) -> Bounds:
    parts = [bounds(part, limits) for part in node.parts]
    match node:
        case tree.Number():
            return node.number, node.number
        case tree.Name():
            return limits.get(node.name, UNBOUNDED)
        case tree.Named():
            return limits.get(node.name, parts[0])
        case tree.Minus():
            return -parts[0][1], -parts[0][0]
        case tree.Chain():
            steps = zip(node.signs, parts[1:], strict=True)
            return reduce(lambda so_far, step: _joined(so_far, *step), steps, parts[0])
        case tree.If():
            return min(parts[1][0], parts[2][0]), max(parts[1][1], parts[2][1])
        case tree.Call():
            pick = min if node.name == "min" else max
            return pick(low for low, _ in parts), pick(high for _, high in parts)
        case tree.LookUp():
            return min(value for _, value in node.rows), max(value for _, value in node.rows)
        case tree.Dice():
            fewest, most = (min(max(0, count - node.drop), node.keep or inf) for count in parts[0])
            return _joined((fewest, most), "*", _one_die(node.style, max(1, parts[1][1])))
        case tree.Given():
            return UNBOUNDED
    return 0, 1


def _one_die(style: tree.Style, sides: float) -> Bounds:
    faces = (0, 1) if style.hits else style.faces.values if style.faces else (1, sides)
    return _joined((1, 1 + EXPLOSION_LIMIT * style.explodes), "*", (min(faces), max(faces)))


def _joined(left: Bounds, sign: str, right: Bounds) -> Bounds:
    if sign == "+":
        return left[0] + right[0], left[1] + right[1]
    if sign == "-":
        return left[0] - right[1], left[1] - right[0]
    if sign == "*":
        # Zero times infinity is not a number, and here it is zero.
        corners = [a * b if a and b else 0 for a in left for b in right]
    elif right[0] <= 0 <= right[1] or inf in map(abs, left):
        return UNBOUNDED
    else:
        corners = [a // b for a in left for b in right]
    return min(corners), max(corners)
