"""One entrant's own odds: how often they act, and their floor, bonus turn and surprise."""

from collections.abc import Callable, Iterable
from fractions import Fraction

from whosup.errors import Refused
from whosup.fight.board import Env
from whosup.formula import tree
from whosup.formula.chances import Weights, mixture, summed
from whosup.formula.link import Formula
from whosup.lab.falls import Falls

FLOOR_WARNING = Fraction(1, 10)
_POINTS_TRIED = 100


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


def _lowest(formula: Formula) -> int | None:
    """The floor of a length of time: that of an outermost max, or else 0. None if the length never varies."""
    node = formula.tree
    while isinstance(node, tree.Named):
        node = node.parts[0]
    floors = (
        [part for part in node.parts if not tree.reads(part)]
        if isinstance(node, tree.Call) and node.name == "max"
        else []
    )
    return max([0, *(part.value({}) for part in floors)]) if formula.reads else None


def floor(falls: Falls) -> Fraction:
    """On the count, the share of their actions whose length or wait is as short as the rule allows."""
    shares = []
    for choice in falls.entrant.actions:
        action = falls.rule.actions[choice.action]
        least_lasts, least_wait = _lowest(action.lasts), _lowest(action.wait)
        for fate, ways in falls.fates():
            tried = ((env | {"lasts": max(0, action.lasts(env))}, w) for env, w in falls.acting(fate, choice))
            at_floor = (
                (env["lasts"] == least_lasts or max(0, action.wait(env)) == least_wait, w) for env, w in tried
            )
            shares.append((mean(at_floor), ways))
    return mean(shares)


def bonus(falls: Falls) -> Fraction:
    return _over_rounds(falls, lambda env: len(falls.turns(env)) > 1)


def bonus_cost(falls: Falls) -> Weights[int | None]:
    """The HP that the cheapest bid for a bonus turn costs, however much they have. None is out of reach."""
    bids = falls.rule.bids

    def cost(env: Env) -> int | None:
        most = (
            min(_POINTS_TRIED, bids.most(env) if bids.most else _POINTS_TRIED)
            if bids and bids.who(env)
            else 0
        )
        points = next((points for points in range(most + 1) if len(falls.turns(env, points)) > 1), None)
        return bids.cost(env, points) if bids and points else points

    return mixture(
        (ways, summed((cost(env), w) for env, w in falls.scored(fate))) for fate, ways in falls.fates()
    )


def surprise(falls: Falls, kind: str) -> Fraction:
    return _over_rounds(falls, lambda env: falls.acts_surprised(env, kind))
