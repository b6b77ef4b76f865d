"""The numbers that a program computes. Whatever is known before it runs is worked out here instead."""

import operator
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from whosup.lab.simulate.machine.program import Program

Operand: TypeAlias = "Lanes | int"

_MONOTONE: dict[str, Callable[..., int]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.floordiv,
    "min": min,
    "max": max,
    "less": operator.lt,
    "at_most": operator.le,
    "bit": partial(operator.lshift, 1),
}
"""Each has its extremes where its inputs have theirs."""
_WORK: dict[str, Callable[..., int]] = {
    **_MONOTONE,
    "equal": operator.eq,
    "unequal": operator.ne,
    "both": operator.and_,
    "either": operator.or_,
    "differ": operator.xor,
    "select": lambda test, then, otherwise: then if test else otherwise,
}
_OPPOSITE = {"less": "at_most", "at_most": "less", "equal": "unequal", "unequal": "equal"}


class Lanes:
    """A number in every lane: one for the fight or, with several `rows`, one for each fighter.

    It lies from `low` to `high` in every lane, even those that the mask leaves out. Yes is 1 and no is 0.
    """

    __slots__ = ("data", "high", "inputs", "low", "op", "program", "rows")

    def __init__(
        self,
        program: "Program",
        op: str,
        inputs: Sequence["Lanes"],
        data: Any,
        rows: int,
        span: Sequence[int],
    ) -> None:
        self.program, self.op, self.inputs, self.data, self.rows = program, op, inputs, data, rows
        self.low, self.high = span

    def __add__(self, other: Operand) -> "Lanes":
        return work_out("add", self, other)

    def __sub__(self, other: Operand) -> "Lanes":
        return work_out("subtract", self, other)

    def __mul__(self, other: Operand) -> "Lanes":
        return work_out("multiply", self, other)

    def __floordiv__(self, other: Operand) -> "Lanes":
        """The divisor must be above 0."""
        return work_out("divide", self, other)

    def __mod__(self, other: Operand) -> "Lanes":
        return self - self // other * other

    def __neg__(self) -> "Lanes":
        return self * -1

    def __lt__(self, other: Operand) -> "Lanes":
        return work_out("less", self, other)

    def __le__(self, other: Operand) -> "Lanes":
        return work_out("at_most", self, other)

    def __gt__(self, other: Operand) -> "Lanes":
        return self.program.of(other) < self

    def __ge__(self, other: Operand) -> "Lanes":
        return self.program.of(other) <= self

    def __and__(self, other: Operand) -> "Lanes":
        return work_out("both", self, other)

    def __or__(self, other: Operand) -> "Lanes":
        return work_out("either", self, other)

    def __xor__(self, other: Operand) -> "Lanes":
        return work_out("differ", self, other)

    def __invert__(self) -> "Lanes":
        """Yes where this is 0."""
        if self.op in _OPPOSITE:
            return work_out(_OPPOSITE[self.op], *self.inputs[:: -1 if self.op in _MONOTONE else 1])
        return self.equals(0)

    def __bool__(self) -> bool:
        raise TypeError("a number in lanes is not known until the program runs")

    def equals(self, other: Operand) -> "Lanes":
        return work_out("equal", self, other)

    @property
    def truth(self) -> "Lanes":
        return work_out("unequal", self, 0)

    @property
    def is_flag(self) -> bool:
        return self.low >= 0 and self.high <= 1

    @property
    def possible(self) -> bool:
        """False if it is known to be 0."""
        return bool(self.low or self.high)

    def at_least(self, other: Operand) -> "Lanes":
        return work_out("max", self, other)

    def at_most(self, other: Operand) -> "Lanes":
        return work_out("min", self, other)

    def choose(self, then: Operand, otherwise: Operand) -> "Lanes":
        return work_out("select", self, then, otherwise)

    def checked(self, low: int, high: int, fault: str = "") -> "Lanes":
        """This number, which is a fault wherever it is outside these limits. By default it is too large."""
        inside = self.at_least(low).at_most(high)
        self.program.require(inside.equals(self), fault or self.program.TOO_LARGE)
        return inside

    def at(self, row: "Lanes | None") -> "Lanes":
        """Each lane's own choice of row or, without one, every row."""
        if row is None or self.rows == 1:
            return self
        if self.op == "constant":
            return self.program.table(self.data, row)
        return self.program.emit("get", (row, self), rows=1, span=(self.low, self.high))

    def looked_up(self, thresholds: Sequence[int], values: Sequence[int]) -> "Lanes":
        """The value of the last threshold that this reaches, or else the first value."""
        if self.op == "constant":
            return self.program.table([values[max(0, bisect_right(thresholds, n) - 1)] for n in self.data])
        first, last = (max(0, bisect_right(thresholds, n) - 1) for n in (self.low, self.high))
        reached = values[first : last + 1]
        return self.program.emit("table", (self,), (thresholds, tuple(values)), (min(reached), max(reached)))


def work_out(op: str, first: Lanes, *others: Operand) -> Lanes:
    program = first.program
    inputs = (first, *map(program.of, others))
    if (found := _simplified(op, *inputs)) is None and (found := _folded(op, inputs)) is None:
        low, high = _span(op, *inputs)
        if max(-low, high) <= program.limit:
            return program.emit(op, inputs, span=(low, high))
        # The result might not fit in a lane, so the inputs are checked as the program runs.
        smaller = min(max(-each.low, each.high) for each in inputs)
        room = program.limit // (min(smaller, program.roomy) if op == "multiply" else 2)
        if op == "multiply" and smaller > program.roomy:
            room = program.roomy
        return work_out(op, *(each.checked(-room, room) for each in inputs))
    return found


def _simplified(op: str, a: Lanes, b: Lanes | None = None, c: Lanes | None = None) -> Lanes | None:
    """A result that needs no instruction, as for adding 0."""
    if b is None:
        return None
    if c is not None:
        if b is c or a.low > 0 or not a.possible:
            return b if a.possible else c
        return a if a.is_flag and b.low == b.high == 1 and not c.possible else None
    if a is b and op in ("subtract", "equal", "unequal"):
        return a.program.of(op == "equal")
    if op == "less" and b.is_flag and not a.possible:
        return b
    if op in ("add", "subtract") and (negated := _negation_of(b)) is not None:
        return a - negated if op == "add" else a + negated
    if op == "multiply" and b.low == b.high == -1 and (negated := _negation_of(a)) is not None:
        return negated
    for one, other in ((a, b), (b, a)):
        zero, unit, in_order = not other.possible, other.low == other.high == 1, other is b
        if (
            (zero and (op in ("add", "either", "differ") or (op == "subtract" and in_order)))
            or (unit and (op == "multiply" or (op == "divide" and in_order)))
            or (one.is_flag and ((unit and op in ("both", "equal")) or (zero and op == "unequal")))
            or (op == "min" and one.high <= other.low)
            or (op == "max" and one.low >= other.high)
            or (op in ("both", "either") and one is other)
        ):
            return one
    return None


def _negation_of(value: Lanes) -> Lanes | None:
    is_negation = value.op == "multiply" and value.inputs[1].low == value.inputs[1].high == -1
    return value.inputs[0] if is_negation else None


def _folded(op: str, inputs: Sequence[Lanes]) -> Lanes | None:
    """The result for constants, or for tables that are all looked up in the same way."""
    if any(each.op not in ("constant", "table") for each in inputs):
        return None
    varying = [each for each in inputs if each.low != each.high] or inputs
    model = varying[0]
    is_table = model.op == "table"
    if any(
        each.op != model.op or (is_table and (each.inputs != model.inputs or each.data[0] != model.data[0]))
        for each in varying
    ):
        return None
    size = len(model.data[1] if is_table else model.data)
    columns = ((e.low,) * size if e.low == e.high else e.data[1] if is_table else e.data for e in inputs)
    values = [int(value) for value in map(_WORK[op], *columns)]
    return model.inputs[0].looked_up(model.data[0], values) if is_table else model.program.table(values)


def _span(op: str, *inputs: Lanes) -> tuple[int, int]:
    if op in _MONOTONE:
        corners = [int(_MONOTONE[op](*corner)) for corner in product(*((e.low, e.high) for e in inputs))]
        return min(corners), max(corners)
    *_, a, b = inputs
    if op == "select":
        return min(a.low, b.low), max(a.high, b.high)
    if op in ("equal", "unequal"):
        apart = a.high < b.low or b.high < a.low
        return (int(op == "unequal"),) * 2 if apart else (0, 1)
    if op == "both":
        return 0, min(each.high for each in inputs if each.low >= 0)
    return max(a.low, b.low) * (op == "either"), 2 ** max(a.high, b.high).bit_length() - 1
