"""Sorting a fighter's possible HP into conditions: those that no formula of the rule can tell apart."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from whosup.engine.board import Env
from whosup.errors import Refused
from whosup.formula import tree
from whosup.formula.link import Formula
from whosup.formula.tree import Node
from whosup.lab.odds.outcomes import order_formulas
from whosup.lab.simulate.fighters import Fighter

HEALTH = frozenset({"hp", "max_hp"})
_STATE_LIMIT = 100_000


class Untabled(Exception):
    """The kernels cannot play this, and why."""


@dataclass(frozen=True)
class Conditions:
    envs: list[Env]
    """One example of each."""
    by_hp: dict[int, list[int | None]]
    """For each most HP, the condition at each HP; None is down. Empty if only 0 HP changes anything."""


def _pruned(node: Node, env: Env) -> Node:
    """Without the branches that a setting or a stat rules out."""
    if isinstance(node, tree.If):
        test = node.parts[0]
        if tree.reads(test) <= env.keys() - HEALTH and not tree.has_dice(test):
            return _pruned(node.branch(env), env)
    return node.with_parts(_pruned(part, env) for part in node.parts) if node.parts else node


def _by_health(node: Node, env: Env) -> Iterator[Node]:
    reads = tree.reads(node)
    if reads & HEALTH and reads <= env.keys() and not tree.has_dice(node):
        yield node
    elif reads & HEALTH:
        for part in node.parts:
            yield from _by_health(part, env)


def health_parts(formulas: Iterable[Formula | None], envs: list[Env]) -> list[tuple[Node, Env]]:
    """The largest parts that hang on HP and on nothing else that changes."""
    wounded = [formula for formula in formulas if formula and formula.reads & HEALTH]
    found = [
        dict.fromkeys(part for f in wounded for part in _by_health(_pruned(f.tree, env), env)) for env in envs
    ]
    return [(part, env) for env, parts in zip(envs, found, strict=True) for part in parts]


def _value(part: Node, env: Env) -> int | None:
    try:
        return part.value(env)
    except Refused:
        return None


def conditions(fighter: Fighter, seen_by_foes: frozenset[str]) -> Conditions:
    rule = fighter.falls.rule
    base = rule.env(fighter.entrant.stats)
    envs = [base, *(fighter.falls.with_choice(base, c) for c in fighter.entrant.choices if c.stats)]
    settled = [roll.dice for roll in rule.rolls.values()]
    settled += [
        formula for action in rule.actions.values() for formula in (action.dice, action.cost) if formula
    ]
    if health_parts(settled, envs):
        raise Untabled("its dice or costs change with HP")
    # The kernels keep HP, which bids are paid from, for themselves.
    bids = [formula for formula in rule.bids.formulas if formula is not rule.bids.purse] if rule.bids else []
    attacks = [formula for attack in fighter.attacks for formula in (attack.hit, attack.deals)]
    parts = health_parts([*order_formulas(rule), rule.down, rule.surprise_attack, *bids, *attacks], envs)
    parts += [(tree.Name((), name), base) for name in HEALTH & seen_by_foes]
    if not parts:
        return Conditions([base], {})
    starts = [start for start, _ in fighter.healths()]
    if sum(hp for hp, _ in starts) > _STATE_LIMIT:
        raise Untabled(f"{fighter.name} has too many amounts of HP")
    known: dict[tuple[int | None, ...], int] = {}
    found = Conditions([], {})
    for start, most in starts:
        found.by_hp[most] = [None]
        for hp in range(1, start + 1):
            health = {"hp": hp, "max_hp": most}
            values = tuple(_value(part, env | health) for part, env in parts)
            if not (down := rule.down(base | health)) and known.setdefault(values, len(known)) == len(
                found.envs
            ):
                found.envs.append(base | health)
            found.by_hp[most].append(None if down else known[values])
        if found.by_hp[most][start] is None:
            raise Untabled(f"{fighter.name} can start the fight down")
    return found
