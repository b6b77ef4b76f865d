"""Running a rule's triggers in lanes, as `engine/triggers.py` does."""

from collections.abc import Iterator
from dataclasses import replace

from whosup.formula.link import Formula
from whosup.formula.tree import BIGGEST, SUPPLIED, has_dice
from whosup.lab.simulate.dice import Stream
from whosup.lab.simulate.lanes import NeedsTheEngine, health
from whosup.lab.simulate.lanes.happenings import LaneHappening
from whosup.lab.simulate.lanes.melee import NOBODY, Melee
from whosup.lab.simulate.lanes.viewpoint import Viewpoint
from whosup.lab.simulate.machine.program import Register
from whosup.lab.simulate.machine.values import Lanes
from whosup.rules.rule import Trigger
from whosup.rules.supplied import OF_A_MOMENT
from whosup.rules.triggers import OF_A_ROUND


class LaneTriggers:
    def __init__(self, melee: Melee) -> None:
        self.melee, self.program = melee, melee.program
        self._memory: dict[str, Register] = {}
        """How often each formula with dice has been rolled, and whether each `once` trigger has run."""

    def run(self) -> None:
        """Run every trigger that is due, and bring the order up to date."""
        melee = self.melee
        melee.clock.refresh()
        if melee.happenings:
            for happening in melee.happenings:
                with self.program.masked(happening.mask), self.program.when(1):
                    for trigger in melee.happenings.triggers[happening.when]:
                        self._hear(trigger, happening)
            melee.clock.refresh()

    def _hear(self, trigger: Trigger, happening: LaneHappening) -> None:
        melee, program, facts, section = self.melee, self.program, happening.facts, trigger.section
        choices = melee.cast.turns if "turn" in facts else []
        moment = {SUPPLIED + name: value for name, value in facts.items() if name in OF_A_MOMENT}
        view = Viewpoint(melee, facts.get("who"), choices, facts.get("turn"), moment, facts["other"])
        of_everyone = happening.when in OF_A_ROUND and trigger.personal
        if of_everyone and section.affects != "them":
            raise NeedsTheEngine("a trigger for a round affects whole sides")
        heard = ~melee.is_down(None) if of_everyone else program.of(1)
        if section.actions:
            heard = program.table([choice.action in section.actions for choice in choices], view.row)
        with program.where(heard):
            fires = heard & self._number(trigger, trigger.only_if, view).truth
        with program.when(program.any(fires)):
            fires = self._first_times(trigger, view, fires, of_everyone)
            with program.where(program.any(fires)):
                crowd = fires if of_everyone else self._side_affected(trigger, view)
                for each in self._affected(trigger, view, crowd):
                    self._change_numbers(trigger, each)
                for each in self._affected(trigger, view, crowd) if trigger.later or section.move else ():
                    self._move(trigger, each)

    def _remembered(self, key: str, high: int, rows: int) -> Register:
        if key not in self._memory:
            self._memory[key] = self.melee.kept(0, 0, high, rows)
        return self._memory[key]

    def _first_times(self, trigger: Trigger, view: Viewpoint, fires: Lanes, of_everyone: bool) -> Lanes:
        """`fires`, without those for whom a trigger that runs only once has done so."""
        program, once = self.program, trigger.section.once
        if once is None:
            return fires
        done = self._remembered(trigger.name, 1, program.size)
        first = program.register(0, 1, program.size if of_everyone else 1)
        first.set(0)
        for who in program.each(fires) if of_everyone else [view.who]:
            owner = program.of(0) if who is None or once == "in the fight" else who
            owner = self.melee.side.at(owner) if once == "for each side" else owner
            first.set(~done[owner], who if of_everyone else None)
            done.set(1, owner)
        return first.now

    def _side_affected(self, trigger: Trigger, view: Viewpoint) -> Lanes | None:
        if trigger.section.affects in ("them", "the other"):
            return None
        friends = self.melee.side.equals(self.melee.side.at(view.who))
        return ~self.melee.is_down(None) & (friends if trigger.section.affects == "their side" else ~friends)

    def _affected(self, trigger: Trigger, view: Viewpoint, crowd: Lanes | None) -> Iterator[Viewpoint]:
        if crowd is not None:
            other = view.other if view.who is None else view.who
            for who in self.program.each(crowd):
                yield replace(view, who=who, other=other)
        elif trigger.section.affects == "the other" and view.other is not None:
            with self.program.where(view.other >= 0):
                yield replace(view, who=view.other, other=view.who)
        else:
            yield view

    def _number(self, trigger: Trigger, formula: Formula, view: Viewpoint) -> Lanes:
        program, stream = self.program, None
        if has_dice(formula.tree):
            rolled = self._remembered(formula.key, program.limit - 1, program.size if trigger.personal else 1)
            owner = program.index.at(view.who) if trigger.personal else program.size
            stream = Stream(formula.key, rolled[view.who], owner)
            rolled.set_checked(rolled[view.who] + 1, view.who)
        return view.value(formula, stream).at_least(-BIGGEST).at_most(BIGGEST)

    def _change_numbers(self, trigger: Trigger, view: Viewpoint) -> None:
        melee, who = self.melee, view.who
        # All are worked out before any is set, so that their order in the file does not matter.
        for name, number in {
            name: self._number(trigger, f, view) for name, f in trigger.sets.items()
        }.items():
            if variable := melee.rule.fight_variables.get(name):
                nearest = number.at_least(variable.nearest(-BIGGEST)).at_most(variable.nearest(BIGGEST))
                melee.variables[name].set_checked(nearest)
            elif who is not None:
                health.set_stat(melee, who, name, number)
        by = self.program.of(NOBODY) if view.other is None else view.other
        for formula, change in ((trigger.damage, health.damage), (trigger.heal, health.heal)):
            if who is not None and formula:
                amount = self._number(trigger, formula, view).at_least(0)
                with self.program.where(amount > 0):
                    change(melee, who, by, amount)

    def _move(self, trigger: Trigger, view: Viewpoint) -> None:
        melee, program, who = self.melee, self.program, view.who
        assert who is not None
        with program.where(~melee.is_down(who)):
            if trigger.later:
                later = self._number(trigger, trigger.later, view)
                with program.where(later.truth):
                    melee.clock.shift(who, later)
            if how := trigger.section.move:
                with program.when((melee.up.now >= 0) & ~melee.up.now.equals(who)):
                    melee.clock.refresh()
                    melee.clock.move_beside(who, before=how.startswith("before"))
