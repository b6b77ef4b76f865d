"""Every way that one entrant's dice can fall, and what the rule makes of each."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import lcm, prod
from typing import NamedTuple

from whosup.engine.board import Env
from whosup.engine.state import Choice, Stats
from whosup.errors import Refused
from whosup.formula import tree
from whosup.formula.chances import Budget, TooMuchWork, Weights, distribution, summed
from whosup.formula.link import Formula, Vocabulary
from whosup.lab.odds.action_counts import Sums
from whosup.lab.odds.race import SortKey
from whosup.lab.scene.lineup import Entrant
from whosup.rules.rule import Roll, Rule

EVALUATION = 150
"""Steps of the budget for working out one fall's formulas, under a rule of ordinary size."""
FLOOR_WARNING = Fraction(1, 10)
POINTS_LIMIT = 100
"""The largest bid that the odds, fairness or a tactic will try."""


class NoTimePasses(Refused):
    """Someone's turns take no time, so they have no rate."""


class Inexact(Refused):
    """What was asked has no exact answer under this rule, or for these combatants."""


class Shared(NamedTuple):
    """A side's rolls, for the opening round and for the one after a surprise round."""

    opening: dict[str, int]
    later: dict[str, int]


def mean(pairs: Iterable[tuple[Fraction | int, int]]) -> Fraction:
    weights = summed(pairs)
    return Fraction(sum(value * ways for value, ways in weights.items()), sum(weights.values()))


def unhurt(rule: Rule, stats: Stats) -> Stats:
    whole = {name: value for name, value in stats.items() if name not in rule.tracks}
    return whole | ({"hp": stats["max_hp"]} if "max_hp" in stats else {})


def hp_lost(stats: Stats) -> int:
    hp, most = stats.get("hp"), stats.get("max_hp")
    return 0 if hp is None or most is None else int(most) - int(hp)


def beyond_hp_and_dice(rule: Rule) -> str:
    """Why HP and dice are not all that changes in a fight under this rule, or nothing if they are."""
    reasons = {
        "it has triggers": rule.has_triggers_that_act,
        "it has life states, or HP below 0": rule.states or rule.file.hp_below_zero,
        "its formulas read the fight as it goes": rule.supplied,
        "some of its actions are not always allowed": any(a.only_if for a in rule.actions.values()),
        "its bids are not paid in HP": rule.bids and rule.bids.pays != "hp",
    }
    return next(filter(reasons.get, reasons), "")


def order_formulas(rule: Rule) -> list[Formula]:
    """All that bears on when someone acts."""
    found = [*rule.ties, *rule.surprise.values(), *(roll.dice for roll in rule.rolls.values())]
    for action in rule.actions.values():
        found += [
            action.lasts,
            action.lands,
            action.wait,
            action.cost,
            action.adds,
            *filter(None, [action.dice]),
        ]
    return [*found, *rule.clock.formulas]


@lru_cache(maxsize=16)
def order_reads(rule: Rule) -> frozenset[str]:
    return frozenset().union(*(formula.reads for formula in order_formulas(rule)))


@lru_cache(maxsize=16)
def evaluation(rule: Rule) -> int:
    """`EVALUATION`, or more where the formulas are long or the stats many."""
    longest = max(sum(1 for _ in tree.walk(formula.tree)) for formula in order_formulas(rule))
    return max(EVALUATION, 3 * longest * (1 + len(rule.ties) // 4) + len(rule.stats))


def combine(
    dice: Mapping[str, Weights[int]], budget: Budget, steps: int = EVALUATION
) -> Iterator[tuple[dict[str, int], int]]:
    """Each joint outcome of independent named dice, with its weight. Each is to cost so many `steps`."""
    bits = sum(sum(weights.values()).bit_length() for weights in dice.values())
    what = f"trying every fall of {', '.join(dice) or 'the dice'}"
    budget.spend(steps * prod(map(len, dice.values())), what, bits / 10)
    totals, weights = product(*dice.values()), product(*(each.values() for each in dice.values()))
    for fall, ways in zip(totals, weights, strict=True):
        yield dict(zip(dice, fall, strict=True)), prod(ways)


class Outcomes(ABC):
    """The odds of one entrant, who is taken to be unhurt unless `wounded`. Each clock has a subclass.

    A "fate" is one fall of the dice that hold for a whole fight: rolled stats, and rolls made once.
    """

    declared: tuple[Choice, ...] = ()

    def __init__(self, rule: Rule, entrant: Entrant, budget: Budget, wounded: bool = False) -> None:
        self.rule, self.entrant, self.budget = rule, entrant, budget
        self.stats = entrant.stats if wounded else unhurt(rule, entrant.stats)
        self.steps = evaluation(rule)
        self._dice: dict[tuple[int | str, ...], Weights[int]] = {}
        self._fates: dict[frozenset[tuple[str, int]], list[tuple[Env, int]]] = {}

    def dice(self, formula: Formula, env: Env) -> Weights[int]:
        if (key := (formula.key, *(env[name] for name in formula.reads))) not in self._dice:
            try:
                self._dice[key] = distribution(formula.tree, env, self.budget)
            except TooMuchWork:
                raise
            except Refused as error:
                raise formula.fault(error, env) from None
        return self._dice[key]

    def with_choice(self, env: Env, choice: Choice) -> Env:
        return env | {name: self.rule.stats[name].in_formula(value) for name, value in choice.stats.items()}

    def roll(self, roll: Roll, env: Env) -> Weights[int]:
        """With the dice of the declared actions, where this is the roll that they join."""
        base = self.with_choice(env, self.declared[0]) if self.declared and roll.each == "round" else env
        totals = self.dice(roll.dice, base)
        for choice in self.declared if roll is self.rule.declared_roll else ():
            if extra := self.rule.actions[choice.action].dice:
                both = {"so far": totals, choice.action: self.dice(extra, self.with_choice(env, choice))}
                totals = summed((sum(fall.values()), ways) for fall, ways in combine(both, self.budget))
        return totals

    def rolled(self, env: Env, each: str, reads: Iterable[str] | None = None) -> Iterator[tuple[Env, int]]:
        """`env` with each fall of the rolls of one life that it lacks; only those in `reads`, if given."""
        wanted = self.rule.rolls.keys() & set(self.rule.rolls if reads is None else reads) - env.keys()
        dice = {
            n: self.roll(roll, env)
            for n, roll in self.rule.rolls.items()
            if roll.each == each and n in wanted
        }
        return ((env | fall, ways) for fall, ways in combine(dice, self.budget, self.steps))

    def fates(self, given: Mapping[str, int] | None = None) -> list[tuple[Env, int]]:
        """Weighted alike, so that they can be mixed. `given` fixes rolls that a side shares."""
        if (key := frozenset((given or {}).items())) not in self._fates:
            self._fates[key] = self._every_fate(given or {})
        return self._fates[key]

    def _every_fate(self, given: Mapping[str, int]) -> list[tuple[Env, int]]:
        rule, reads = self.rule, order_reads(self.rule)
        reads |= {"hp"} if "max_hp" in reads else set()
        rolled_from = self.entrant.members[0].rolled_from
        dice = {
            n: distribution(Vocabulary().link(text), {}, self.budget)
            for n, text in rolled_from.items()
            if n in reads
        }
        found, lost = [], hp_lost(self.stats)
        for stats, ways in combine(dice, self.budget):
            if (most := stats.get("hp", stats.get("max_hp"))) is not None:
                stats |= {"hp": max(1, most - lost), "max_hp": max(1, most)}
            env = rule.env(self.stats | stats) | dict(given)
            found.append((ways, list(self.rolled(env, "fight"))))
        common = lcm(*{sum(ways for _, ways in falls) for _, falls in found})
        return [
            (env, weight * ways * common // total)
            for weight, falls in found
            for total in [sum(ways for _, ways in falls)]
            for env, ways in falls
        ]

    @abstractmethod
    def rate(self) -> Fraction:
        """Turns a round, or a round's worth of counts, in the long run."""

    @abstractmethod
    def first_landings(self, shared: Shared, surprise: str | None) -> Weights[SortKey]:
        """When the first action lands. `surprise` is the kind of surprise, if anyone is surprised."""

    @abstractmethod
    def action_sums(self, span: int, surprise: str | None) -> Sums:
        """The sums that give how many actions land by the count or the round `span`."""

    def profile(self) -> object:
        """Equal for two entrants who act as often, and as soon, as each other."""
        return self.rate(), self.first_landings(Shared({}, {}), None)

    def side_rolls(self, surprise: str | None) -> Iterator[tuple[Shared, int]]:
        """Each way that the rolls which the entrant's side shares can fall."""
        yield Shared({}, {}), 1

    # Each of these is None under a rule that has no such thing.

    def floor(self) -> Fraction | None:
        """The share of actions whose length or wait is as short as the rule allows."""
        return None

    def bonus(self) -> Fraction | None:
        """The chance of a bonus turn without bidding."""
        return None

    def bonus_cost(self) -> Weights[int | None] | None:
        """The HP that the cheapest bid for a bonus turn costs. The cost None means out of reach."""
        return None

    def surprise(self, kind: str) -> Fraction | None:
        """The chance of acting when surprised."""
        return None
