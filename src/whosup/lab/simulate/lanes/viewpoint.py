"""What a formula can read about a fighter, as `Board.full_env` gives it for one fight."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from whosup.engine.state import Choice
from whosup.formula.link import ENEMY, OTHER, Formula
from whosup.formula.tree import SUPPLIED, Given, Node, number
from whosup.lab.simulate.dice import Stream
from whosup.lab.simulate.lanes.formulas import Evaluation
from whosup.lab.simulate.machine.values import Lanes
from whosup.rules.supplied import OF_A_MOMENT

if TYPE_CHECKING:
    from whosup.lab.simulate.lanes.melee import Melee

_TARGET = "target."


@dataclass(frozen=True)
class Viewpoint:
    melee: "Melee"
    who: Lanes | None
    """None means every fighter at once, each in their own row."""
    choices: Sequence[Choice] = ()
    row: Lanes | None = None
    """Which of the `choices` is being made. With `who` as None, there is one for each fighter."""
    known: Mapping[str, Lanes] = field(default_factory=dict)
    """Numbers that belong to this moment, such as a blow's amount."""
    other: Lanes | None = None
    """The target of an attack or the other party to a blow. It is -1 where there is none."""

    def knowing(self, numbers: Mapping[str, Lanes]) -> "Viewpoint":
        return replace(self, known={**self.known, **numbers})

    def value(self, formula: Formula, stream: Stream | None = None) -> Lanes:
        return Evaluation(self, stream).of([formula.tree])

    def chosen(
        self, formulas: Sequence[Formula | None], otherwise: int = 0, stream: Stream | None = None
    ) -> Lanes:
        """The value of the formula that goes with the choice."""
        return Evaluation(self, stream).of(trees(formulas, otherwise))

    def allowed(self) -> Lanes:
        return self.chosen([self.melee.rule.actions[c.action].only_if for c in self.choices], 1).truth

    def _of_choices(self, values: Sequence[int]) -> Lanes:
        return self.melee.program.table(values or [0], self.row)

    def _is_chosen(self, name: str) -> Lanes:
        """Whether the choice brings its own value for a stat."""
        return self._of_choices([name in choice.stats for choice in self.choices])

    def _chosen_values(self, name: str) -> list[int | str]:
        stat = self.melee.rule.stats[name]
        values = [stat.in_formula(choice.stats[name]) for choice in self.choices if name in choice.stats]
        return [stat.in_formula(c.stats[name]) if name in c.stats else values[0] for c in self.choices]

    @property
    def _theirs(self) -> "Viewpoint":
        assert self.other is not None
        return Viewpoint(self.melee, self.other.at_least(0))

    def number(self, name: str) -> Lanes:
        melee = self.melee
        if name in self.known:
            return self.known[name]
        if name.startswith(_TARGET):
            return self._theirs.number(name.removeprefix(_TARGET))
        if name in melee.rule.rolls:
            return melee.rolls[name][self.who]
        if name not in melee.rule.stats:
            return melee.clock.input(name, self.who)
        own = melee.stat(name, self.who)
        if (chosen := self._is_chosen(name)).possible:
            return chosen.choose(
                self._of_choices([int(value or 0) for value in self._chosen_values(name)]), own
            )
        return own

    def is_word(self, name: str, word: str) -> Lanes:
        melee, bare = self.melee, name.removeprefix(SUPPLIED)
        if bare.startswith((OTHER, _TARGET)) and self.other is not None:
            theirs = bare.partition(".")[2]
            return (self.other >= 0) & self._theirs.is_word(
                SUPPLIED * (theirs not in melee.rule.stats) + theirs, word
            )
        if name == f"{SUPPLIED}state":
            states = [state.casefold() == word for state in ("none", *melee.rule.states)]
            return melee.program.table(states, melee.state[self.who])
        if name == f"{SUPPLIED}action":
            return self._of_choices([choice.action.casefold() == word for choice in self.choices])
        own = melee.program.table([str(env.get(name, "")).casefold() == word for env in melee.envs], self.who)
        if (chosen := self._is_chosen(name)).possible:
            return chosen.choose(
                self._of_choices([str(v).casefold() == word for v in self._chosen_values(name)]), own
            )
        return own

    def given(self, node: Given) -> tuple[Lanes, Lanes]:
        """Whether a number has a value just now, and that value."""
        melee, name, yes = self.melee, node.name.removeprefix(SUPPLIED), self.melee.program.of(1)
        if name == node.name:
            return melee.has_value(name, self.who) | self._is_chosen(name), self.number(name)
        if name in melee.variables:
            return yes, melee.variables[name].now
        if name in OF_A_MOMENT:
            return yes, self.known.get(node.name, ~yes)
        if name in ("round", "now"):
            return yes, melee.clock.round() if name == "round" else melee.clock.present()
        if name.startswith(OTHER):
            return (
                (~yes, yes)
                if self.other is None
                else (self.other >= 0, self._theirs.stat(name.removeprefix(OTHER)))
            )
        return yes, melee.by_side(lambda side: self._over_a_side(name, node.parts[0], side), self.who)

    def stat(self, name: str) -> Lanes:
        """A stat or a variable, by the rule's formula where it has no value."""
        formula = self.melee.rule.worked_out.get(name)
        return self.value(formula) if formula else self.number(name)

    def _over_a_side(self, name: str, each: Node, side: Lanes) -> Lanes:
        """`name` is such as "fallen", "best(dex)" or "enemy.total(hp)"."""
        program, fighting = self.melee.program, self.melee.fights(None)
        members, word = ~side if name.startswith(ENEMY) else side, name.removeprefix(ENEMY).partition("(")[0]
        if word in ("standing", "fallen"):
            return program.total(1, members & (fighting if word == "standing" else ~fighting))
        values, among = Evaluation(Viewpoint(self.melee, None), None).of([each]), members & fighting
        if word == "total":
            return program.total(values, among)
        sign = -1 if word == "best" else 1
        return program.any(among).choose(program.least(values * sign, among) * sign, 0)


def trees(formulas: Sequence[Formula | None], otherwise: int = 0) -> list[Node]:
    return [formula.tree if formula else number(otherwise) for formula in formulas]
