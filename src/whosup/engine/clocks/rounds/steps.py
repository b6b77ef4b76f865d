"""Named parts of a round, such as missiles and then melee."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from whosup.engine.board import Env
from whosup.engine.clocks.rounds.state import PLACES
from whosup.engine.draft import Draft
from whosup.engine.state import TURN, Rank
from whosup.errors import unknown
from whosup.formula.link import Formula
from whosup.formula.slips import bounds
from whosup.formula.tree import SUPPLIED
from whosup.rules.build import Linker
from whosup.rules.declared import Mistake
from whosup.rules.limits import limits_of
from whosup.rules.rule import Rule

ACTION, FIRST_STEP = f"{SUPPLIED}action", f"{SUPPLIED}first step"
"""The keys under which `Steps.of` looks for the declared action, and for the steps that were let pass."""


@dataclass(frozen=True)
class RoundStep:
    name: str
    place: int
    group: int
    """Everyone finishes one group of steps before anyone begins the next. Within one, numbers come first."""
    actions: tuple[str, ...]
    who: Formula
    optional: bool


class Steps:
    def __init__(self, linker: Linker, declares: bool) -> None:
        sections, known = linker.file.steps, linker.file.actions or ["attack"]
        groups = accumulate(bool(at and not step.with_previous) for at, step in enumerate(sections.values()))
        self.all: list[RoundStep] = []
        for (name, step), group in zip(sections.items(), groups, strict=True):
            if step.actions and not declares:
                raise Mistake(
                    ("steps", name, "actions"), 'this needs declare = "one" or "several" in [rounds]'
                )
            for action in (action for action in step.actions if action not in known):
                raise Mistake(("steps", name, "actions"), unknown("action", action, known).cause)
            who = linker.formula(step.who, "steps", name, "who", sees=[*linker.lasting, "score", "taken"])
            self.all.append(
                RoundStep(name, len(self.all), int(group), tuple(step.actions), who, step.optional)
            )
        if self.all and self.all[-1].optional:
            raise Mistake(
                ("steps", self.all[-1].name, "optional"), "the last step has no later one to wait for"
            )
        self.groups = self.all[-1].group + 1 if self.all else 1

    def of(self, env: Env) -> RoundStep | None:
        """The first step that a turn fits. One that fits none goes in the last."""
        fitting = (
            step
            for step in self.all[int(env.get(FIRST_STEP, 0)) :]
            if (not step.actions or env.get(ACTION) in step.actions) and step.who(env)
        )
        return next(fitting, self.all[-1]) if self.all else None

    def unreachable(self, rule: Rule) -> Iterator[str]:
        def fits_everyone(step: RoundStep) -> bool:
            low, high = bounds(step.who.tree, limits_of(rule))
            return not low <= 0 <= high

        def caught_by(step: RoundStep, action: str) -> RoundStep | None:
            """An earlier step that takes everyone who would otherwise reach this one with this action."""
            earlier = (
                s for s in self.all[: step.place] if not s.optional and action in (s.actions or [action])
            )
            same_test = step is not self.all[-1]
            return next(
                (s for s in earlier if fits_everyone(s) or (same_test and s.who.tree == step.who.tree)), None
            )

        for step in self.all:
            # The last step takes whoever fits no other, whatever it says.
            is_last = step is self.all[-1]
            catchers = [caught_by(step, action) for action in (not is_last and step.actions) or rule.actions]
            if not is_last and bounds(step.who.tree, limits_of(rule)) == (0, 0):
                yield f"Nobody can reach the step {step.name}: its who is never true."
            elif all(catchers):
                names = " or ".join(dict.fromkeys(catcher.name for catcher in catchers if catcher))
                yield f"Nobody can reach the step {step.name}: everyone goes in {names} first."


def let_pass(draft: Draft, slot: int, turn: Rank) -> None:
    """A slot lets the step of this turn pass, and goes in a later one."""
    draft.edit(PLACES, slot).first_step = turn.step - TURN + 1
    draft.say(slot, " waits for a later step")
