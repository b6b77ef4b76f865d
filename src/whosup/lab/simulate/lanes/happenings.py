"""What has happened, that triggers have yet to hear of.

What a command itself causes is known while the program is written, and is kept in a list. Only what
happens inside a loop, or is caused by a trigger, needs a queue in the lanes.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, get_args

from whosup.lab.simulate.machine.program import Register
from whosup.lab.simulate.machine.values import Lanes, Operand
from whosup.rules.model import When

if TYPE_CHECKING:
    from whosup.lab.simulate.lanes.melee import Melee

_KINDS = get_args(When)
_QUEUED = ("kind", "who", "other", "amount", "before", "excess")
_LONG_CHAIN = "its triggers set each other off in long chains"


@dataclass(frozen=True)
class LaneHappening:
    when: When
    mask: Lanes
    facts: dict[str, Lanes]
    """Such as `who`, `other`, `amount` and `turn`, which is a place among the cast's turns."""


class Happenings:
    def __init__(self, melee: "Melee") -> None:
        self._program = melee.program
        # Nobody in a simulated fight holds, reacts, reads a reminder or hurts any track but HP.
        found = {
            when: [each for each in triggers if not each.only_tells and each.section.track in (None, "hp")]
            for when, triggers in melee.rule.triggers.items()
            if when not in ("holds", "resumes", "reacts")
        }
        self.triggers = {when: triggers for when, triggers in found.items() if triggers}
        self._listed: list[LaneHappening] = []
        self._queueing, self._in_queue = False, list[When]()
        rows, most = 4 * self._program.size + 24, self._program.limit // 4
        self._queue: dict[str, Register] = {
            name: self._program.register(-most, most, rows) for name in _QUEUED
        }
        self._heard, self._length = (melee.shared(0, 0, rows) for _ in range(2))

    def add(self, when: When, **facts: Operand) -> None:
        program = self._program
        if when not in self.triggers or not program.mask.possible:
            return
        known = {name: program.of(value) for name, value in {"other": -1, **facts}.items()}
        if not self._queueing:
            self._listed.append(LaneHappening(when, program.mask, known))
            return
        self._in_queue += [when] * (when not in self._in_queue)
        with program.when(1):
            for name, value in {"kind": program.of(_KINDS.index(when)), **known}.items():
                self._queue[name].set_checked(value, self._length.now)
            self._length.set((self._length.now + 1).checked(0, self._length.high, _LONG_CHAIN))

    @contextmanager
    def queueing(self) -> Iterator[None]:
        outer, self._queueing = self._queueing, True
        yield
        self._queueing = outer

    def __bool__(self) -> bool:
        return bool(self._listed or self._in_queue)

    def __iter__(self) -> Iterator[LaneHappening]:
        """Each in turn, with those that are added meanwhile."""
        program, listed, self._listed = self._program, self._listed, []
        with self.queueing():
            yield from listed
            if not self._in_queue:
                return
            with program.repeat(lambda: self._heard.now < self._length.now):
                facts = {name: column[self._heard.now] for name, column in self._queue.items()}
                self._heard.add(1)
                for when in self._in_queue:
                    yield LaneHappening(when, program.mask & facts["kind"].equals(_KINDS.index(when)), facts)
        self._in_queue = []
        self._heard.set(0)
        self._length.set(0)
