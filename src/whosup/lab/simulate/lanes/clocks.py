"""What every clock shares in lanes: beginning a turn, ending a round, and simultaneous turns."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from itertools import accumulate

from whosup.lab.simulate.lanes import ranks
from whosup.lab.simulate.lanes.melee import NOBODY, Melee
from whosup.lab.simulate.lanes.ranks import Due
from whosup.lab.simulate.lanes.triggers import LaneTriggers
from whosup.lab.simulate.lanes.viewpoint import Viewpoint
from whosup.lab.simulate.machine.program import Register
from whosup.lab.simulate.machine.values import Lanes, Operand
from whosup.rules.model import When

_NO_WAVE = -1


class LaneClock(ABC):
    time: Register
    """The count or the round."""
    busy_share: float
    """Turns stop, so that the waiting lanes can be served, when fewer than this share of lanes has one."""

    def __init__(self, melee: Melee) -> None:
        self.melee, self.program, self.rule, melee.clock = melee, melee.program, melee.rule, self
        self.settle = LaneTriggers(melee).run
        self.far: int = melee.program.limit // 4
        self.is_new = melee.shared(1)
        triggers = [trigger for each in melee.happenings.triggers.values() for trigger in each]
        self.is_shifted = any(trigger.later for trigger in triggers)
        self.is_moved = any(trigger.section.move for trigger in triggers)
        self.instant = [melee.shared(0, -self.far, self.far) for _ in range(2)]
        """The wave and the number of the latest turn."""
        self._due_at, self._lingers_at = (
            [melee.own(0, -self.far, self.far) for _ in range(2)] for _ in range(2)
        )

    @abstractmethod
    def open(self) -> None:
        """Start a new fight's clock, or a new round, in the lanes that wait for that."""

    @abstractmethod
    def has_next(self) -> Lanes:
        """Whether `step` has anything to do."""

    @abstractmethod
    def step(self) -> None:
        """Play a turn or a stop."""

    @abstractmethod
    def due(self) -> Due: ...

    @abstractmethod
    def on_this_number(self) -> Lanes:
        """Whose next turn is on the same number as the latest one."""

    @abstractmethod
    def round(self) -> Lanes: ...

    @abstractmethod
    def present(self) -> Lanes: ...

    @abstractmethod
    def spoil(self, who: Lanes) -> Lanes:
        """They have been hurt. Returns whether that spoils their action."""

    @abstractmethod
    def shift(self, who: Lanes, later: Lanes) -> None: ...

    @abstractmethod
    def move_beside(self, who: Lanes, before: bool) -> None:
        """Move them to just before or after whoever is up."""

    @abstractmethod
    def revive(self, who: Lanes) -> None:
        """Bring back someone whom a trigger has got up again, just after they went down."""

    @abstractmethod
    def withdraw(self, who: Lanes | None) -> None:
        """Forget what they had to come."""

    def input(self, name: str, who: Lanes | None) -> Lanes:
        """A number that the clock gives to formulas, such as a score."""
        return self.program.of(0)

    @abstractmethod
    def refresh(self) -> None:
        """Bring the order up to date."""

    # Shared steps

    def keep_rolls(self, examples: Iterable[Mapping[str, Lanes]]) -> None:
        """Make a register for each roll, that can hold all of these examples of it."""
        for name in self.rule.rolls if (examples := list(examples)) else ():
            totals = [each[name] for each in examples if name in each]
            low, high = min(0, *(t.low for t in totals)), max(0, *(t.high for t in totals))
            self.melee.rolls[name] = self.melee.own(0, low, high)

    def ties(self, view: Viewpoint, pin: Lanes) -> list[Lanes]:
        return [pin, *(-view.value(tie) for tie in self.rule.ties), self.melee.lot(view.who)]

    def turn_of(self, who: Lanes, nth: Lanes) -> Lanes:
        """The place among the cast's turns of the action that their pattern has after `nth` others."""
        lengths = [len(fighter.pattern) for fighter in self.melee.cast.fighters]
        firsts = self.program.table([*accumulate(lengths, initial=0)][:-1], who)
        return firsts + nth % self.program.table(lengths, who)

    def announce(self, when: When, **facts: Operand) -> None:
        """Tell the triggers of the clock's own events. They hear of none once the fight is over."""
        with self.program.where(self.melee.goes_on):
            self.melee.happenings.add(when, **facts)
        self.settle()

    def end_round(self) -> None:
        """A round without a turn counts as one, so that such a fight still reaches the cap."""
        melee = self.melee
        melee.turns.add(melee.turns.now.equals(melee.turns_by_last_round.now))
        melee.turns_by_last_round.set(melee.turns.now)
        self.announce("round ends")

    def begin_turn(self, who: Lanes, wave: Lanes, number: Lanes) -> Lanes:
        """Returns whether they are still up, with the fight going on, after the triggers for its start."""
        melee = self.melee
        melee.up.set(who)
        melee.aware.set(1, who)
        for register, value in zip(self.instant, (wave, number), strict=True):
            register.set_checked(value)
        self.note_dues()
        if "turn starts" in melee.happenings.triggers or "now" in self.rule.supplied:
            self.announce("turn starts", who=who)
            return melee.still_up(who) & melee.goes_on
        return self.program.of(1)

    def end_turn(self, who: Lanes, acts: Lanes, turn: Lanes) -> None:
        self.melee.up.set(NOBODY)
        if self.melee.happenings.triggers.keys() & {"acts", "turn ends"}:
            with self.program.where(acts & self.melee.goes_on):
                self.melee.happenings.add("acts", who=who, turn=turn)
            self.announce("turn ends", who=who)

    def note_dues(self) -> None:
        """Simultaneous turns go by where everyone was due before a blow, and not after it."""
        if self.rule.simultaneous:
            due = self.due()
            self._due_at[0].set_checked(due.exists.choose(due.wave, _NO_WAVE))
            self._due_at[1].set_checked(due.number)

    def fall(self, who: Lanes) -> None:
        """They have gone down. A turn that is simultaneous with this one is still theirs."""
        melee, program, up = self.melee, self.program, self.melee.up.now
        lingers, instant = program.of(0), [register.now for register in self.instant]
        if self.rule.simultaneous:
            tied = up.equals(who) | ranks.is_level([register[who] for register in self._due_at], instant)
            on_the_number = program.index.equals(up) | self.on_this_number()
            lingers = (up >= 0) & tied & program.any(on_the_number & ~melee.side.equals(melee.side.at(who)))
        with program.where(lingers):
            melee.lingers.set(1, who)
            for register, value in zip(self._lingers_at, instant, strict=True):
                register.set(value, who)
        with program.where(~lingers):
            self.withdraw(who)
            if melee.happenings.triggers:
                melee.up.set(up.equals(who).choose(NOBODY, up))

    def stop_lingering(self) -> None:
        """Take out of the order those who are down and have now had their simultaneous turn."""
        melee = self.melee
        with self.program.when(self.program.any(melee.lingers.now)):
            self.note_dues()
            stays = ranks.is_level(
                [each.now for each in self._due_at], [each.now for each in self._lingers_at]
            )
            with self.program.where(melee.lingers.now & ~stays):
                self.withdraw(None)
                melee.lingers.set(0)
