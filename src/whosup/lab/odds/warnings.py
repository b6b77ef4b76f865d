"""What is odd about a rule over the ranges of stats that it calls usual."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import product
from math import prod

from whosup.engine.loading import with_every_part
from whosup.engine.parse_stats import formula_warnings
from whosup.engine.state import Choice, Combatant, Stats
from whosup.errors import Refused
from whosup.formula.chances import Budget, TooMuchWork
from whosup.formula.dice import pool
from whosup.formula.link import OTHER, Formula
from whosup.formula.slips import slips
from whosup.formula.tree import Env, Node
from whosup.lab.odds.clocks import outcomes_of
from whosup.lab.odds.outcomes import FLOOR_WARNING, Inexact, Outcomes, evaluation, order_formulas, order_reads
from whosup.lab.reports.report import percent
from whosup.lab.scene.lineup import Entrant
from whosup.rules.declared import INPUTS
from whosup.rules.fields import COMMON_STATS, Field, Value
from whosup.rules.limits import limits_of
from whosup.rules.loops import loops
from whosup.rules.phrases import values_in_words
from whosup.rules.rule import Rule

_CORNER_LIMIT = 256
_SAMPLES = 200


def warnings(rule: Rule) -> list[str]:
    whole = with_every_part(rule)
    found = [*_slips(whole), *rule.clock.warnings(rule), *loops(whole)]
    try:
        found += _idle_stats(whole, Budget())
    except TooMuchWork:
        found.append("Not every stat was checked: this rule is past the work budget.")
    try:
        found += [*_floors(rule, Budget()), *_bonuses(rule, Budget())]
    except TooMuchWork:
        found.append(
            "Floors and bonus turns were not checked: these dice are past the work budget for exact odds."
        )
    except Inexact:
        pass
    except Refused as error:
        found.append(f"With usual stats, {error.cause}.")
    return found


def _slips(rule: Rule) -> Iterator[str]:
    """Each slip is told once, and under its named formula rather than under all that use that."""
    named = [
        Formula(f"{'settings' if name in rule.settings else 'formulas'}.{name}", rule.names.link(name))
        for name in rule.names.formulas
    ]
    places: dict[str, str] = {}
    for formula in (*named, *_every_formula(rule)):
        for slip in slips(formula.tree, limits_of(rule)):
            places.setdefault(slip, formula.key)
    yield from (f"In {key}, {slip}." for slip, key in places.items())
    for name, stat in rule.stats.items():
        if stat.kind == "formula" and stat.default:
            try:
                yield from formula_warnings(rule, name, str(stat.default))
            except Refused as error:
                yield f"In the default for {name}, {error.cause}."


def _values(stat: Field) -> list[Value]:
    """From one end of what is usual to the other."""
    if stat.kind == "flag":
        return [False, True]
    if stat.options:
        return [*sorted(stat.options, key=stat.options.__getitem__)]
    if stat.kind != "number":
        return [stat.default]
    middle = int(stat.default or 0)
    low, high = stat.usual or (
        middle if stat.min is None else stat.min,
        middle if stat.max is None else stat.max,
    )
    return [*range(low, high, max(1, (high - low) // 20)), high]


def _corners(rule: Rule) -> Iterator[Stats]:
    reads = order_reads(rule)
    stats = [stat for name, stat in rule.stats.items() if name in reads and name not in COMMON_STATS]
    # Situations and wounds come and go; a warning is about the character.
    ends = {
        s.name: dict.fromkeys((_values(s)[0], _values(s)[-1]))
        for s in stats
        if not (s.many or s.track or s.otherwise)
    }
    mixes: Iterable[Sequence[Value]] = product(*ends.values())
    if prod(map(len, ends.values())) > _CORNER_LIMIT:
        rng, pairs = random.Random(0), [list(end) for end in ends.values()]
        mixes = [[pair[0] for pair in pairs], [pair[-1] for pair in pairs]]
        mixes += [list(map(rng.choice, pairs)) for _ in range(_CORNER_LIMIT - 2)]
    for mix in mixes:
        yield {"hp": 10, "max_hp": 10, **dict(zip(ends, mix, strict=True))}


def _falls(rule: Rule, stats: Stats, action: str, budget: Budget) -> Outcomes:
    entrant = Entrant(
        "someone", "foes", (Combatant(1, "", 1, stats),), False, None, (), False, False, (Choice(action),)
    )
    return outcomes_of(rule, entrant, budget)


def _plainly(rule: Rule, stats: Stats, measure: Callable[[Stats], Fraction | None]) -> str:
    """Only the stats that a result hangs on."""
    result = measure(stats)
    for name in [name for name in stats if name not in COMMON_STATS and not rule.stats[name].required]:
        if measure(fewer := {key: value for key, value in stats.items() if key != name}) == result:
            stats = fewer
    own = {name: stats[name] for name in stats if name not in COMMON_STATS}
    return values_in_words(rule.stats, own) or "the default stats"


def _floors(rule: Rule, budget: Budget) -> Iterator[str]:
    def chance(action: str, stats: Stats) -> Fraction:
        return _falls(rule, stats, action, budget).floor() or Fraction(0)

    action, stats = max(product(rule.actions, _corners(rule)), key=lambda tried: chance(*tried))
    if (worst := chance(action, stats)) > FLOOR_WARNING:
        who = _plainly(rule, stats, partial(chance, action))
        yield (
            f"For someone with {who}, {action} is on the floor in {percent(worst)} of rolls: "
            "its wait is already the shortest that the rule allows."
        )


def _bonuses(rule: Rule, budget: Budget) -> Iterator[str]:
    def chance(stats: Stats) -> Fraction | None:
        return _falls(rule, stats, rule.default_action.name, budget).bonus()

    found = {chance(stats): stats for stats in _corners(rule)}
    never = "out of reach without bidding" if rule.bids else "out of reach"
    for extreme, verdict in ((Fraction(1), "certain"), (Fraction(0), never)):
        if extreme in found:
            who = "any usual stats" if len(found) == 1 else _plainly(rule, found[extreme], chance)
            yield f"For someone with {who}, a bonus turn is {verdict}."


def _every_formula(rule: Rule) -> list[Formula]:
    bids = rule.bids.formulas if rule.bids else []
    others = [
        rule.down,
        rule.free_actions,
        rule.surprise_attack,
        *bids,
        *(r.cost for r in rule.reactions.values()),
        *(r.only_if for r in rule.reactions.values()),
        *(action.only_if for action in rule.actions.values()),
        *(state.when for state in rule.states.values()),
        *(most for _, most in rule.counters.values()),
        *(formula for triggers in rule.triggers.values() for t in triggers for formula in t.formulas),
    ]
    return [*order_formulas(rule), *filter(None, others)]


def _idle_stats(rule: Rule, budget: Budget) -> Iterator[str]:
    formulas = _every_formula(rule)
    for name, stat in rule.stats.items():
        if name in COMMON_STATS or stat.sets or stat.variable or stat.track:
            continue
        readers = [formula for formula in formulas if name in formula.reads]
        if any(OTHER + name in formula.supplied for formula in formulas):
            continue
        if not readers:
            yield f"The stat {name} changes nothing: no formula uses it."
        elif (
            len(_values(stat)) > 1
            and not any(f.supplied for f in readers)
            and not _matters(rule, stat, readers, budget)
        ):
            yield f"The stat {name} changed nothing in {_SAMPLES} trials over the usual stats."


def _matters(rule: Rule, stat: Field, readers: list[Formula], budget: Budget) -> bool:
    rng, usual = random.Random(0), {name: _values(other) for name, other in rule.stats.items()}
    for _ in range(_SAMPLES):
        budget.spend(evaluation(rule) * len(usual[stat.name]) * (len(readers) + 1), "trying every stat")
        # A stat that can be worked out from others is sometimes left out, so that those count too.
        given = [name for name, other in rule.stats.items() if not other.otherwise or rng.random() < 0.5]
        others = {name: rng.choice(usual[name]) for name in given}
        moment = {name: rng.randint(0, rng.choice((2, 20))) for name in (*sorted(INPUTS), *rule.rolls)}
        envs = [rule.env(others | {stat.name: value}) | moment for value in _values(stat)]
        if any(len({_outcome(formula, env) for env in envs}) > 1 for formula in readers):
            return True
    return False


def _outcome(formula: Formula, env: Env) -> Node | None:
    try:
        return pool(formula.tree, env)
    except Refused:
        return None
