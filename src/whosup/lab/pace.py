"""One entrant's own odds: how often they act, and their floor, bonus turn and surprise."""

from collections.abc import Callable, Iterable
from fractions import Fraction

from whosup.errors import Refused
from whosup.fight.board import Env
from whosup.formula import tree
from whosup.formula.chances import Weights, mixture, summed
from whosup.formula.link import Formula
from whosup.lab.falls import POINTS_LIMIT, Falls
from whosup.rules.rule import Action

FLOOR_WARNING = Fraction(1, 10)


class NoTimePasses(Refused):
    """Someone's turns take no time, so they have no rate."""


def mean(pairs: Iterable[tuple[Fraction | int, int]]) -> Fraction:
    weights = summed(pairs)
    return Fraction(sum(value * ways for value, ways in weights.items()), sum(weights.values()))


def _over_rounds(falls: Falls, measure: Callable[[Env], int]) -> Fraction:
    return mean(
        (mean((measure(env), w) for env, w in falls.scored(fate)), ways) for fate, ways in falls.fates()
    )


def rate(falls: Falls) -> Fraction:
    """Turns a round, or a round's worth of counts, in the long run."""
    if not falls.rule.on_count:
        return _over_rounds(falls, lambda env: len(falls.turns(env)))
    pattern = falls.entrant.actions

    def given(fate: Env) -> Fraction:
        cycle = sum(
            mean((when.next, w) for when, w in falls.timing(fate, choice).items()) for choice in pattern
        )
        if not cycle:
            raise NoTimePasses(f"{falls.entrant.name}'s turns take no time, so the count never advances")
        return Fraction(falls.rule.count.round * len(pattern), cycle)

    return mean((given(fate), ways) for fate, ways in falls.fates())


def _at_floor(formula: Formula, env: Env, length: int) -> bool:
    """The floor of a length of time is that of its outermost max, or else 0. A fixed length has none."""
    node = formula.tree
    while isinstance(node, tree.Named | tree.If):
        node = node.branch(env) if isinstance(node, tree.If) else node.parts[0]
    is_max = isinstance(node, tree.Call) and node.name == "max"
    floors = (part.value({}) for part in node.parts if is_max and _is_fixed(part))
    return length == max([0, *floors]) and not _is_fixed(node)


def _is_fixed(node: tree.Node) -> bool:
    return not isinstance(node, tree.Name | tree.IsWord) and all(map(_is_fixed, node.parts))


def floor(falls: Falls) -> Fraction:
    """On the count, the share of their actions whose length or wait is as short as the rule allows."""

    def floored(action: Action, env: Env) -> bool:
        lasts = max(0, action.lasts(env))
        env = env | {"lasts": lasts}
        return _at_floor(action.lasts, env, lasts) or _at_floor(action.wait, env, max(0, action.wait(env)))

    actions = falls.rule.actions
    return mean(
        (mean((floored(actions[choice.action], env), w) for env, w in falls.acting(fate, choice)), ways)
        for choice in falls.entrant.actions
        for fate, ways in falls.fates()
    )


def bonus(falls: Falls) -> Fraction:
    return _over_rounds(falls, lambda env: len(falls.turns(env)) > 1)


def bonus_cost(falls: Falls) -> Weights[int | None]:
    """The HP that the cheapest bid for a bonus turn costs, however much they have. None is out of reach."""
    bids = falls.rule.bids

    def cost(env: Env) -> int | None:
        most = (
            min(POINTS_LIMIT, bids.most(env) if bids.most else POINTS_LIMIT) if bids and bids.who(env) else 0
        )
        points = next((points for points in range(most + 1) if len(falls.turns(env, points)) > 1), None)
        return bids.cost(env, points) if bids and points else points

    return mixture(
        (ways, summed((cost(env), w) for env, w in falls.scored(fate))) for fate, ways in falls.fates()
    )


def surprise(falls: Falls, kind: str) -> Fraction:
    return _over_rounds(falls, lambda env: falls.acts_surprised(env, kind))
