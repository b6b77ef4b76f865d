"""Every way that one entrant's dice can fall, and what the rule makes of each."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import product
from math import lcm, prod

from whosup.errors import Refused
from whosup.fight.board import Env
from whosup.fight.state import Choice, Rank, Stats
from whosup.formula import tree
from whosup.formula.chances import Budget, TooMuchWork, Weights, distribution, summed
from whosup.formula.link import Formula, Names
from whosup.lab.lineup import Entrant
from whosup.rules.rule import Roll, Rule, Timing

EVALUATION = 150
"""Steps of the budget for working out one fall's formulas, under a rule of ordinary size."""
POINTS_LIMIT = 100
"""The largest bid that the odds, fairness or a tactic will try."""


def unhurt(rule: Rule, stats: Stats) -> Stats:
    whole = {name: value for name, value in stats.items() if name not in rule.tracks}
    return whole | ({"hp": stats["max_hp"]} if "max_hp" in stats else {})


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
    if rule.on_count:
        return [*found, rule.count.first, rule.count.surprise]
    return [*found, rule.rounds.score, rule.rounds.number, rule.rounds.has_turn]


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


class Falls:
    """An unhurt entrant's. A **fate** is what holds for a whole fight: rolled stats and rolls made once."""

    def __init__(self, rule: Rule, entrant: Entrant, budget: Budget) -> None:
        self.rule, self.entrant, self.budget = rule, entrant, budget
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

    @cached_property
    def declared(self) -> tuple[Choice, ...]:
        declare = "no" if self.rule.on_count else self.rule.rounds.declare
        return self.entrant.actions[: {"no": 0, "one": 1}.get(declare)]

    def roll(self, roll: Roll, env: Env) -> Weights[int]:
        """With the dice of the declared actions, where this is the roll that they join."""
        own = next((r for r in self.rule.rolls.values() if r.each == "round" and not r.by_side), None)
        base = self.with_choice(env, self.declared[0]) if self.declared and roll.each == "round" else env
        totals = self.dice(roll.dice, base)
        for choice in self.declared if roll is own else ():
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
            n: distribution(Names().link(text), {}, self.budget)
            for n, text in rolled_from.items()
            if n in reads
        }
        found = []
        for stats, ways in combine(dice, self.budget):
            stats |= dict.fromkeys(("hp", "max_hp"), max(1, stats["hp"])) if "hp" in stats else {}
            env = rule.env(unhurt(rule, self.entrant.stats | stats)) | dict(given)
            found.append((ways, list(self.rolled(env, "fight"))))
        common = lcm(*{sum(ways for _, ways in falls) for _, falls in found})
        return [
            (env, weight * ways * common // total)
            for weight, falls in found
            for total in [sum(ways for _, ways in falls)]
            for env, ways in falls
        ]

    def ties(self, env: Env) -> Rank:
        return tuple(-tie(env) for tie in self.rule.ties)

    # On the count

    def first_turn(self, fate: Env) -> Weights[int]:
        count = self.rule.count
        late = max(0, count.surprise(fate)) if self.entrant.surprised else 0
        return summed(
            (count.first(env) + late, ways) for env, ways in self.rolled(fate, "action", count.first.reads)
        )

    def acting(self, fate: Env, choice: Choice) -> Iterator[tuple[Env, int]]:
        return self.rolled(self.with_choice(fate, choice), "action", self.rule.actions[choice.action].reads)

    def timing(self, fate: Env, choice: Choice) -> Weights[Timing]:
        action = self.rule.actions[choice.action]
        return summed((action.timing(env), ways) for env, ways in self.acting(fate, choice))

    # In rounds

    def scored(self, fate: Env) -> Iterator[tuple[Env, int]]:
        """Each fall of one round's rolls, with its `score`."""
        adds = sum(self.rule.actions[c.action].adds(self.with_choice(fate, c)) for c in self.declared)
        for env, ways in self.rolled(fate, "round"):
            env = (self.with_choice(env, self.declared[0]) if self.declared else env) | {"declared": adds}
            yield env | {"score": self.rule.rounds.score(env)}, ways

    def turns(self, env: Env, points: int = 0) -> list[int]:
        """The numbers of a round's turns, with a bid of so many points. Each round restarts the pattern."""
        rounds, pattern = self.rule.rounds, self.declared[:1] or self.entrant.actions
        score, spent = int(env["score"]) - rounds.sign * points, 0
        numbers: list[int] = []
        while (number := rounds.turn(env, score, len(numbers), spent)) is not None:
            self.budget.spend(self.steps, "a round with so many turns")
            choice = pattern[len(numbers) % len(pattern)]
            spent = max(0, spent + self.rule.actions[choice.action].cost(self.with_choice(env, choice)))
            numbers.append(number)
        return numbers

    def acts_surprised(self, env: Env, kind: str) -> bool:
        test = self.rule.surprise.get(kind)
        return bool(test and test(env) and self.turns(env))

    def acts_in_surprise_round(self, env: Env, kind: str) -> bool:
        if self.entrant.surprised and not self.entrant.opportunist:
            return self.acts_surprised(env, kind)
        return bool(self.turns(env))
