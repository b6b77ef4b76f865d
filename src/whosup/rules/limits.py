"""The lowest and highest values that a rule's stats, settings and rolls can take."""

from functools import lru_cache
from math import inf

from whosup.formula.slips import UNBOUNDED, Bounds, Limits, bounds
from whosup.formula.tree import has_dice
from whosup.rules.fields import COMMON_STATS, Field
from whosup.rules.rule import Rule


@lru_cache(maxsize=16)
def limits_of(rule: Rule) -> Limits:
    """A setting counts as any value that it allows, since the GM may change it."""
    limits = {name: _allowed(stat) for name, stat in rule.stats.items()}
    limits |= {f"target.{name}": allowed for name, allowed in limits.items()}
    for name, setting in rule.settings.items():
        if setting.kind != "formula" or not has_dice(rule.names.link(name)):
            limits[name] = _allowed(setting)
    return limits | {name: bounds(roll.dice.tree, limits) for name, roll in rule.rolls.items()}


def _allowed(field: Field) -> Bounds:
    if field.kind == "flag":
        return 0, 1
    if field.kind == "pick" and not field.many:
        values = [*field.options.values(), field.in_formula(field.default)]
        return min(map(int, values)), max(map(int, values))
    if field.kind != "number" or field.decimals or field.otherwise:
        return UNBOUNDED
    low, high = -inf if field.min is None else field.min, inf if field.max is None else field.max
    if field.name in COMMON_STATS or (field.default is None and not field.required):
        # These can be left without a value, which is 0 for a stat and no limit for a setting.
        return min(low, 0), inf
    return low, high
