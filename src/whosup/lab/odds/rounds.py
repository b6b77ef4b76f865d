"""Exact odds in rounds. A deck or a bag adds its own luck to these, in a subclass."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import cycle
from math import lcm
from typing import ClassVar

from whosup.engine.board import Env
from whosup.engine.clocks.rounds.earning import Earned
from whosup.engine.clocks.rounds.orders.base import Order
from whosup.engine.clocks.rounds.orders.picked import PickedOrder
from whosup.engine.clocks.rounds.queries import RoundQueries
from whosup.engine.clocks.rounds.scoring import FormulaScoring
from whosup.engine.clocks.rounds.state import Dealt
from whosup.engine.clocks.rounds.steps import ACTION
from whosup.engine.state import Choice
from whosup.errors import Refused
from whosup.formula.chances import Budget, Weights, mixture, summed
from whosup.lab.odds import action_counts
from whosup.lab.odds.outcomes import POINTS_LIMIT, Inexact, Outcomes, Shared, combine, mean
from whosup.lab.odds.race import NEVER, SortKey, sort_key
from whosup.lab.scene.lineup import Entrant
from whosup.rules.rule import Rule


def rounds_of(rule: Rule) -> RoundQueries:
    if not isinstance(rule.clock, RoundQueries):
        raise Refused(f"{rule.name} runs on a count, and has no rounds")
    return rule.clock


def scoring_of(rule: Rule) -> FormulaScoring:
    """The rule's formula for scores, if the order is just those scores, as exact bidding needs."""
    clock = rounds_of(rule)
    if clock.deck or clock.order.key or not isinstance(clock.scoring, FormulaScoring):
        what = "[deck]" if clock.deck else f"[{clock.order.key}]" if clock.order.key else "[steps]"
        raise Inexact(
            f"this has no exact answer under {rule.name}, since its {what} section decides the order; "
            "simulate can play it"
        )
    return clock.scoring


def refined(falls: Iterable[tuple[int, list[tuple[Env, int]]]]) -> Iterator[tuple[Env, int]]:
    """Split each weighted fall into the weighted cases that follow from it, keeping their proportions."""
    totalled = [(ways, cases, sum(weight for _, weight in cases)) for ways, cases in falls]
    common = lcm(*(total for *_, total in totalled))
    return ((env, ways * w * common // total) for ways, cases, total in totalled for env, w in cases)


class RoundOutcomes(Outcomes):
    orders: ClassVar[tuple[type[Order], ...]] = (Order, PickedOrder)
    """The orders whose turns this class can count."""

    def __init__(self, rule: Rule, entrant: Entrant, budget: Budget, wounded: bool = False) -> None:
        super().__init__(rule, entrant, budget, wounded)
        self.earning = rounds_of(rule).earning
        self.declared: tuple[Choice, ...] = entrant.actions[
            : {"no": 0, "one": 1}.get(rounds_of(rule).declare)
        ]

    @cached_property
    def scoring(self) -> FormulaScoring:
        return scoring_of(self.rule)

    def inexact(self, reason: str) -> Inexact:
        return Inexact(f"{self.rule.name} has no exact odds, since {reason}; simulate can play it")

    def round_rolls(self, fate: Env) -> Iterator[tuple[Env, int]]:
        """Each fall of one round's rolls, with what they have declared."""
        if type(order := rounds_of(self.rule).order) not in self.orders:
            raise self.inexact(f"its [{order.key}] section decides the order")
        adds = sum(self.rule.actions[c.action].adds(self.with_choice(fate, c)) for c in self.declared)
        for env, ways in self.rolled(fate, "round"):
            env = (self.with_choice(env, self.declared[0]) if self.declared else env) | {"declared": adds}
            env[ACTION] = self.declared[0].action if self.declared else ""
            yield env, ways

    def scored(self, fate: Env) -> Iterator[tuple[Env, int]]:
        """Each way that one round's luck can fall, with its `score`. A rule with no scores gives 0."""
        scoring = rounds_of(self.rule).scoring
        for env, ways in self.round_rolls(fate):
            yield env | {"score": scoring.formula(env) if isinstance(scoring, FormulaScoring) else 0}, ways

    def turns(self, env: Env, points: int = 0) -> list[Earned]:
        """A round's turns, with a bid of so many points. Each round starts the pattern of actions afresh."""
        return list(self.earned(env, points))

    def earned(self, env: Env, points: int = 0, dealt: Sequence[Dealt] = ()) -> Iterator[Earned]:
        pattern = self.declared[:1] or self.entrant.actions
        costs = cycle(
            self.rule.actions[choice.action].cost(self.with_choice(env, choice)) for choice in pattern
        )
        score = self.earning.with_bid(int(env["score"]), points)
        for turn in self.earning.turns(env, score, costs, dealt=dealt):
            self.budget.spend(self.steps, "a round with so many turns")
            yield turn

    def key_of(self, turn: Earned, env: Env, points: int = 0) -> SortKey:
        """Where one of `turns` falls in the round, with the rule's own ties settled."""
        tie = self.rule.tie(env | {"score": self.earning.with_bid(int(env["score"]), points)})
        return sort_key(turn.rank._replace(tie=tie))

    def acts_surprised(self, env: Env, kind: str) -> bool:
        test = self.rule.surprise.get(kind)
        return bool(test and test(env) and self.turns(env))

    def acts_in_surprise_round(self, env: Env, kind: str) -> bool:
        if self.entrant.surprised and not self.entrant.opportunist:
            return self.acts_surprised(env, kind)
        return bool(self.turns(env))

    def _mean(self, measure: Callable[[Env], int]) -> Fraction:
        return mean(
            (mean((measure(env), w) for env, w in self.scored(fate)), ways) for fate, ways in self.fates()
        )

    def rate(self) -> Fraction:
        order = rounds_of(self.rule).order
        in_slots = isinstance(order, PickedOrder) and order.by == "side slots"
        if in_slots and self._mean(lambda env: len(self.turns(env)) > 1):
            raise self.inexact("a second turn would take the slot of an ally")
        return self._mean(lambda env: len(self.turns(env)))

    def bonus(self) -> Fraction | None:
        return self._mean(lambda env: len(self.turns(env)) > 1) if self.earning.bonus else None

    def bonus_cost(self) -> Weights[int | None] | None:
        if (bids := self.rule.bids) is None or not self.earning.bonus:
            return None

        def cost(env: Env) -> int | None:
            most = min(POINTS_LIMIT, bids.most(env) if bids.most else POINTS_LIMIT) if bids.who(env) else 0
            points = next((points for points in range(most + 1) if len(self.turns(env, points)) > 1), None)
            return points and bids.cost(env, points)

        return mixture(
            (ways, summed((cost(env), w) for env, w in self.scored(fate))) for fate, ways in self.fates()
        )

    def surprise(self, kind: str) -> Fraction | None:
        return self._mean(lambda env: self.acts_surprised(env, kind)) if self.rule.surprise else None

    def side_rolls(self, surprise: str | None) -> Iterator[tuple[Shared, int]]:
        rule, env = self.rule, self.rule.env(self.entrant.stats)
        dice = {name: self.roll(roll, env) for name, roll in rule.rolls.items() if roll.by_side}
        # One roll can stand for both rounds, unless the surprise round's decides who is left for round 1.
        twice = surprise is not None and bool(rule.surprise or self.earning.has_turn.reads - {"taken"})
        again = {name: totals for name, totals in dice.items() if twice and rule.rolls[name].each == "round"}
        for opening, ways in combine(dice, self.budget):
            for later, more in combine(again, self.budget):
                yield Shared(opening, opening | later), ways * more

    def first_landings(self, shared: Shared, surprise: str | None) -> Weights[SortKey]:
        return mixture(
            (ways, self._first_turns(fate, shared.later, surprise))
            for fate, ways in self.fates(shared.opening)
        )

    def _first_turns(self, fate: Env, later: Mapping[str, int], surprise: str | None) -> Weights[SortKey]:
        def key(round: int, env: Env) -> SortKey:
            """Every first turn is in the first pass, so the round can stand in the pass's place."""
            start = round * self.earning.steps.groups
            firsts = (t._replace(rank=t.rank._replace(wave=start + t.rank.wave)) for t in self.turns(env))
            return next((self.key_of(turn, env) for turn in firsts), NEVER)

        ordinary = summed((key(1, env), ways) for env, ways in self.scored(fate | dict(later)))
        if surprise is None:
            return ordinary
        return mixture(
            (ways, {key(0, env): 1} if self.acts_in_surprise_round(env, surprise) else ordinary)
            for env, ways in self.scored(fate)
        )

    def action_sums(self, span: int, surprise: str | None) -> action_counts.Sums:
        def shape(fate: Env) -> tuple[frozenset[tuple[int, int]], ...]:
            scored = list(self.scored(fate))
            opening = (
                (int(surprise is not None and self.acts_in_surprise_round(env, surprise)), w)
                for env, w in scored
            )
            each = ((len(self.turns(env)), ways) for env, ways in scored)
            return tuple(frozenset(mixture([(1, summed(part))]).items()) for part in (opening, each))

        shapes = summed((shape(fate), ways) for fate, ways in self.fates())
        return [
            (ways, action_counts.TurnSum(dict(opening), dict(each), span))
            for (opening, each), ways in shapes.items()
        ]


def in_rounds(outcomes: Outcomes) -> RoundOutcomes:
    """These outcomes, for code that is only reached under a rule with rounds."""
    assert isinstance(outcomes, RoundOutcomes)
    return outcomes
