"""Exact odds on the count clock."""

from collections.abc import Iterator
from fractions import Fraction

from whosup.engine.board import Env
from whosup.engine.clocks.count.timing import CountTiming
from whosup.engine.state import Choice, Rank
from whosup.errors import Refused
from whosup.formula import tree
from whosup.formula.chances import Weights, mixture, summed
from whosup.formula.link import Formula
from whosup.lab.odds import action_counts
from whosup.lab.odds.outcomes import NoTimePasses, Outcomes, Shared, mean
from whosup.lab.odds.race import SortKey, sort_key
from whosup.rules.rule import Action, Rule, Timing

_ARRIVED = 10**12


def count_of(rule: Rule) -> CountTiming:
    if not isinstance(rule.clock, CountTiming):
        raise Refused(f"{rule.name} has no count")
    return rule.clock


class CountOutcomes(Outcomes):
    def first_turn(self, fate: Env) -> Weights[int]:
        count = count_of(self.rule)
        late = max(0, count.surprise(fate)) if self.entrant.surprised else 0
        return summed(
            (count.first(env) + late, ways) for env, ways in self.rolled(fate, "action", count.first.reads)
        )

    def acting(self, fate: Env, choice: Choice) -> Iterator[tuple[Env, int]]:
        return self.rolled(self.with_choice(fate, choice), "action", self.rule.actions[choice.action].reads)

    def timing(self, fate: Env, choice: Choice) -> Weights[Timing]:
        action = self.rule.actions[choice.action]
        return summed((action.timing(env), ways) for env, ways in self.acting(fate, choice))

    def rate(self) -> Fraction:
        pattern = self.entrant.actions

        def given(fate: Env) -> Fraction:
            cycle = sum(
                mean((when.next, w) for when, w in self.timing(fate, choice).items()) for choice in pattern
            )
            if not cycle:
                raise NoTimePasses(f"{self.entrant.name}'s turns take no time, so the count never advances")
            return Fraction(self.rule.clock.round_length * len(pattern), cycle)

        return mean((given(fate), ways) for fate, ways in self.fates())

    def floor(self) -> Fraction:
        def floored(action: Action, env: Env) -> bool:
            lasts = max(0, action.lasts(env))
            env = env | {"lasts": lasts}
            return _at_floor(action.lasts, env, lasts) or _at_floor(
                action.wait, env, max(0, action.wait(env))
            )

        return mean(
            (
                mean(
                    (floored(self.rule.actions[choice.action], env), w)
                    for env, w in self.acting(fate, choice)
                ),
                ways,
            )
            for choice in self.entrant.actions
            for fate, ways in self.fates()
        )

    def first_landings(self, shared: Shared, surprise: str | None) -> Weights[SortKey]:
        return mixture((ways, self._first_landings(fate)) for fate, ways in self.fates())

    def _first_landings(self, fate: Env) -> Weights[SortKey]:
        starts, timing = self.first_turn(fate), self.timing(fate, self.entrant.actions[0])
        landings = summed(
            ((when.lands, CountTiming.first_rank(0, when, ()).step), w) for when, w in timing.items()
        )
        self.budget.spend(20 * len(starts) * len(landings), "every first turn with every action's length")
        # Whoever acted sooner has arrived sooner; before a first turn, nobody has.
        fresh = self.rule.tie(fate | {"arrival": 0})
        arrives = any("arrival" in tie.reads for tie in self.rule.ties)
        acted = {start: self.rule.tie(fate | {"arrival": _ARRIVED + start}) for start in starts if arrives}
        return summed(
            (sort_key(Rank(0, start + lands, step, acted.get(start, fresh) if lands else fresh)), a * b)
            for start, a in starts.items()
            for (lands, step), b in landings.items()
        )

    def action_sums(self, span: int, surprise: str | None) -> action_counts.Sums:
        def given(fate: Env) -> action_counts.Sum:
            timings = (self.timing(fate, choice) for choice in self.entrant.actions)
            return action_counts.landings_by(
                span, self.first_turn(fate), timings, self.entrant.name, self.budget
            )

        return [(ways, given(fate)) for fate, ways in self.fates()]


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
