"""Writing a program for the kernel.

Lanes cannot branch apart, so a condition becomes a mask: everything is computed in every lane, and only
the lanes in the mask have their state changed.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import isqrt
from typing import Any

from whosup.lab.simulate.machine.values import Lanes, Operand

CHANGES = ("set", "put", "add_at", "raise_at")
"""The instructions that change a register."""
TALLYING = ("tally", "tally_squares")


class TooWide(Exception):
    """A number does not fit in a lane."""


@dataclass(eq=False)
class Block:
    """Instructions that a "leave" among them can jump out of."""

    repeats: bool
    body: list["Lanes | Block"] = field(default_factory=list)
    changed: set["Register"] = field(default_factory=set)


@dataclass(eq=False)
class Register:
    """A number that changes as the program runs. Whoever changes it must keep it from `low` to `high`."""

    program: "Program"
    low: int
    high: int
    rows: int

    @property
    def now(self) -> Lanes:
        """Its value at this point in the program, which later changes leave alone."""
        return self.program.emit("read", (), self, (self.low, self.high), self.rows)

    def __getitem__(self, row: Lanes | None) -> Lanes:
        return self.now.at(row)

    def set(self, value: Operand, row: Lanes | None = None) -> None:
        self._change("set" if row is None else "put", value, row)

    def add(self, value: Operand, row: Lanes | None = None) -> None:
        if not self.program.of(value).possible:
            return
        if row is None:
            self.set(self.now + value)
        else:
            self._change("add_at", value, row)

    def raise_to(self, value: Operand, row: Lanes) -> None:
        self._change("raise_at", value, row)

    def set_checked(self, value: Lanes, row: Lanes | None = None) -> None:
        """Set it to a value that may be too large for it."""
        self.set(value.checked(self.low, self.high), row)

    def _change(self, op: str, value: Operand, row: Lanes | None) -> None:
        program, mask = self.program, self.program.mask
        if self.low < self.high and mask.possible:
            assert mask.rows == 1 or (row is None and mask.rows == self.rows)
            program.change(self, op, mask if row is None else mask.choose(row, -1), program.of(value))


class Program:
    TOO_LARGE = "its numbers grow too large"

    def __init__(self, size: int, bits: int) -> None:
        """`size` is the number of fighters, and a lane has so many `bits`."""
        self.size, self.bits, self.limit = size, bits, 2 ** (bits - 1) - 1
        self.roomy = isqrt(self.limit)
        """A limit for numbers that nothing else limits. Two of them can be multiplied."""
        self.block = Block(repeats=False)
        self.faults: list[str] = []
        self.totals: dict[str, int] = {}
        """How many rows each total has, by its name."""
        self._constants: dict[tuple[int, ...], Lanes] = {}
        self._known: dict[Hashable, Lanes] = {}
        self.mask, self.index = self.of(1), self.table(range(size))
        self.fault = self.register(0, 1000)
        """0, or one more than a place in `faults`."""

    # Values

    def of(self, value: Operand) -> Lanes:
        return value if isinstance(value, Lanes) else self._constant((int(value),))

    def _constant(self, values: tuple[int, ...]) -> Lanes:
        if (found := self._constants.get(values)) is None:
            span = min(values), max(values)
            found = self._constants[values] = Lanes(self, "constant", (), values, len(values), span)
        return found

    def fitting(self, low: int, high: int) -> tuple[int, int]:
        if max(-low, high) > self.limit:
            raise TooWide
        return low, high

    def table(self, values: Sequence[int], row: Lanes | None = None) -> Lanes:
        """The value that each lane chooses by `row` or, without one, a row for each value."""
        if min(values) == max(values):
            return self.of(values[0])
        if row is None:
            return self._constant(tuple(map(int, values)))
        places = range(len(values))
        return row if list(values) == list(places) else row.looked_up(places, [*map(int, values)])

    def emit(
        self,
        op: str,
        inputs: Sequence[Lanes],
        data: Any = None,
        span: tuple[int, int] = (0, 1),
        rows: int = 0,
    ) -> Lanes:
        """An instruction that changes nothing. If the same one has been written already, that serves."""
        if span[0] == span[1]:
            return self.of(span[0])
        if (found := self._known.get(key := (op, data, *inputs))) is None:
            rows = rows or max(each.rows for each in inputs)
            found = self._known[key] = Lanes(self, op, inputs, data, rows, self.fitting(*span))
            self.block.body.append(found)
        return found

    def register(self, low: int, high: int, rows: int = 1) -> Register:
        return Register(self, *self.fitting(low, high), rows)

    # Across the fighters

    def _over_rows(self, op: str, values: Lanes, among: Operand, start: Operand, *span: int) -> Lanes:
        among = self.of(among)
        keys, key = among, self.of(1)
        if among.op == "equal" and among.inputs[1].rows == 1:
            keys, key = among.inputs
        rows = max(values.rows, among.rows)
        inputs = (values, keys, key, self.of(start))
        return self.emit(op, inputs, rows if rows > 1 else self.size, (span[0], span[1]), rows=1)

    def least(self, values: Lanes, among: Operand = 1, otherwise: int | None = None) -> Lanes:
        """The lowest value of the rows in `among`. `otherwise` must be no lower than any of them."""
        top = values.high if otherwise is None else otherwise
        return self._over_rows("least", values, among, top, values.low, top)

    def total(self, values: Operand, among: Operand = 1) -> Lanes:
        values = self.of(values).checked(-self.limit // self.size + 1, self.limit // self.size)
        span = min(0, values.low * self.size), max(0, values.high * self.size)
        return self._over_rows("total", values, among, 0, *span)

    def any(self, flags: Lanes) -> Lanes:
        return flags if flags.rows == 1 else self.total(1, flags) > 0

    def nth(self, place: Operand, among: Operand, weights: Operand = 1) -> Lanes:
        """The row in `among` that has `place` before it, each counting its weight, or else `size`."""
        return self._over_rows("nth", self.of(weights), among, place, 0, self.size)

    def rank(self, values: Lanes) -> Lanes:
        """Each fighter's place when they are sorted by these values, and then by the order added."""
        if values.op == "constant":
            order = sorted(range(self.size), key=lambda row: values.data[row % values.rows])
            return self.table(sorted(range(self.size), key=order.__getitem__))
        return self.emit("rank", [values], span=(0, self.size - 1))

    # Changes

    def change(self, register: Register, op: str, *inputs: Lanes) -> None:
        self.block.body.append(Lanes(self, op, inputs, register, register.rows, (0, 0)))
        self.block.changed.add(register)
        self._known.pop(("read", register), None)

    def tally(self, name: str, values: Lanes, squared: bool = False) -> None:
        """Add to a total over all the fights."""
        if values.possible:
            self.totals[name] = values.rows
            self.block.body.append(
                Lanes(self, TALLYING[squared], (values, self.mask), name, values.rows, (0, 0))
            )

    def require(self, holds: Lanes, fault: str) -> None:
        """Stop the program, for this reason, if something does not hold in a lane of the mask."""
        if (fails := self.mask & ~holds).possible:
            self.faults += [fault] * (fault not in self.faults)
            self.change(self.fault, "set", self.any(fails), self.of(self.faults.index(fault) + 1))

    # Control

    @contextmanager
    def masked(self, mask: Lanes) -> Iterator[None]:
        outer, self.mask = self.mask, mask
        yield
        self.mask = outer

    def where(self, condition: Operand) -> Any:
        """Narrow the mask."""
        return self.masked(self.mask & condition)

    @contextmanager
    def when(self, condition: Operand) -> Iterator[None]:
        """Narrow the mask, and skip the work if it is empty. Values from inside cannot be used after it."""
        with self.where(condition), self._inside(Block(repeats=False)):
            self.leave_unless(self.mask)
            yield

    @contextmanager
    def repeat(self, condition: Callable[[], Lanes]) -> Iterator[None]:
        """Repeat, in the lanes where the condition holds, until there are none."""
        with self._inside(Block(repeats=True)), self.where(condition()):
            self.leave_unless(self.mask)
            yield

    def leave_unless(self, condition: Lanes, lanes: int = 1) -> None:
        """Leave the present block unless a condition holds in so many lanes."""
        self.block.body.append(Lanes(self, "leave", (self.any(condition),), lanes, 1, (0, 0)))

    def count_to(self, end: Lanes) -> Iterator[Lanes]:
        """A loop from 0 up to each lane's own `end`. It yields once, to have its body written."""
        if end.high == 1:
            with self.where(end > 0):
                yield self.of(0)
        elif end.high > 1:
            counter = self.register(0, end.high, max(end.rows, self.mask.rows))
            counter.set(0)
            with self.repeat(lambda: counter.now < end):
                yield counter.now
                counter.add(1)

    def each(self, fighters: Lanes) -> Iterator[Lanes]:
        """A loop over those fighters for whom a flag is yes, in the order added."""
        for place in self.count_to(self.total(1, fighters) if fighters.possible else fighters):
            yield self.nth(place, fighters)

    @contextmanager
    def _inside(self, block: Block) -> Iterator[None]:
        outer, known, self.block = self.block, self._known, block
        # What was read before a loop may have changed by its second time round.
        self._known = {key: v for key, v in known.items() if not (block.repeats and v.op == "read")}
        yield
        self.block, self._known = outer, known
        for register in block.changed:
            known.pop(("read", register), None)
        outer.changed |= block.changed
        outer.body += [*(_take_invariants(block) if block.repeats else ()), block]


def _take_invariants(loop: Block) -> list[Lanes]:
    """Take out of a loop whatever would come out the same each time round."""
    varying: set[Lanes | Block] = set()
    for item in loop.body:
        if (
            isinstance(item, Block)
            or item.op in (*CHANGES, *TALLYING, "leave")
            or (item.op == "read" and item.data in loop.changed)
            or not varying.isdisjoint(item.inputs)
        ):
            varying.add(item)
    fixed = [item for item in loop.body if item not in varying and isinstance(item, Lanes)]
    loop.body = [item for item in loop.body if item in varying]
    return fixed
