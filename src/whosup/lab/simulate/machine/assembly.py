"""Turning a program into the kernel's instructions, and running them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from whosup.lab.simulate.machine.kernel import FIELDS, HALTED, INPUTS, LANES, OPS, OVER_ROWS, Kernel
from whosup.lab.simulate.machine.program import CHANGES, TALLYING, Block, Program, Register
from whosup.lab.simulate.machine.values import Lanes

_FUEL = 2_000_000
"""The rows that one call of the kernel works on before it pauses, which is about 10 ms."""


def _walk(block: Block, leaves: tuple[Lanes, ...] = ()) -> Iterator[tuple[Lanes, tuple[Lanes, ...]]]:
    """Each instruction, with the ways out of the blocks around it."""
    leaves += tuple(item for item in block.body if isinstance(item, Lanes) and item.op == "leave")
    for item in block.body:
        yield from _walk(item, leaves) if isinstance(item, Block) else [(item, leaves)]


def _needed(program: Program, outputs: Iterable[Register]) -> set[Lanes]:
    """The instructions that a total or one of the outputs hangs on."""
    leaves, changes = dict(_walk(program.block)), defaultdict[Register, list[Lanes]](list)
    for item in leaves:
        if item.op in CHANGES:
            changes[item.data].append(item)
    waiting = [item for item in leaves if item.op in TALLYING]
    waiting += [item for register in outputs for item in changes[register]]
    needed = set()
    while waiting:
        if (item := waiting.pop()) not in needed:
            needed.add(item)
            waiting += [*item.inputs, *leaves.get(item, ())]
            waiting += changes.pop(item.data, []) if item.op == "read" else []
    return needed


class Assembly:
    def __init__(self, program: Program, outputs: Iterable[Register]) -> None:
        """Only what the program's totals and these registers hang on is kept."""
        self.program, self._row_bytes = program, LANES * program.bits // 8
        self._needed = _needed(program, outputs := list(outputs))
        self._steps: list[Lanes] = []
        self._jumps: dict[int, int] = {}
        self._born: dict[Lanes, int] = {}
        self._last_use: dict[Lanes, int] = {}
        self._flatten(program.block, [])
        self.rows = 0
        self.places: dict[Lanes | Register, int] = {}
        """The first row of each in memory."""
        self._tables: list[int] = []
        self._free = defaultdict[int, list[int]](list)
        for register in outputs:
            self._place(register)
        self.instructions = np.array(self._encoded(), "i4")
        self.tables = np.array(self._tables, f"i{program.bits // 8}")

    def _flatten(self, block: Block, loops: list[tuple[int, list[Lanes]]]) -> None:
        """`loops` has where each open loop starts, and the earlier values that must outlast it."""
        start, leaves = len(self._steps), []
        loops = [*loops, (start, [])] if block.repeats else loops
        for item in block.body:
            if isinstance(item, Block):
                self._flatten(item, loops)
            elif item in self._needed:
                leaves += [len(self._steps)] * (item.op == "leave")
                for value in (value for value in item.inputs if value.op != "constant"):
                    self._last_use[value] = len(self._steps)
                    next((kept for begins, kept in loops if self._born[value] < begins), []).append(value)
                self._born[item] = len(self._steps)
                self._steps.append(item)
        if block.repeats and leaves:
            self._jumps[len(self._steps)] = start
            self._last_use |= dict.fromkeys(loops[-1][1], len(self._steps))
            self._steps.append(Lanes(self.program, "leave", [self.program.of(0)], 1, 1, (0, 0)))
        self._jumps |= dict.fromkeys(leaves, len(self._steps))

    def _place(self, what: Lanes | Register, reusing: bool = False) -> int:
        if what not in self.places:
            self.program.fitting(what.low, what.high)
            if reusing and self._free[what.rows]:
                self.places[what] = self._free[what.rows].pop()
            else:
                self.places[what], self.rows = self.rows, self.rows + what.rows
        return self.places[what]

    def _encoded(self) -> list[list[int]]:
        changed_at, dying = defaultdict[Register, list[int]](list), defaultdict[int, list[Lanes]](list)
        for at, item in enumerate(self._steps):
            if item.op in CHANGES:
                changed_at[item.data].append(at)
        code: list[list[int]] = []
        starts = []
        for at, item in enumerate(self._steps):
            starts.append(len(code))
            if item.op == "read":
                later = changed_at[item.data][bisect_right(changed_at[item.data], at) :]
                if not later or later[0] >= self._last_use[item]:
                    # The register keeps this value for as long as it is wanted, so no copy is needed.
                    self.places[item] = self._place(item.data)
                    continue
            for value in dying.pop(at, []):
                self._free[value.rows].append(self.places[value])
            if item in self._last_use:
                self._place(item, reusing=item.op != "rank")
                dying[self._last_use[item]].append(item)
            code.append(self._instruction(item))
        for at, target in self._jumps.items():
            code[starts[at]][FIELDS.index("extra")] = 4 * len(FIELDS) * [*starts, len(code)][target]
        return [*code, [OPS.index("halt"), *[0] * (len(FIELDS) - 1)]]

    def _instruction(self, item: Lanes) -> list[int]:
        op, rows, extra = item.op, item.rows, 0
        inputs: list[Lanes | Register] = list(item.inputs)
        out = self._row_bytes * (self._place(item.data) if op in CHANGES else self.places.get(item, 0))
        if op == "read":
            op, inputs = "copy", [item.data]
        elif op == "set":
            op, inputs = "select", [*inputs, item.data]
        elif op == "leave":
            op, out = "jump", item.data
        elif op in (*OVER_ROWS, "get"):
            rows = item.data or inputs[1].rows
        elif op == "table":
            extra = self._add_table(*item.data)
        elif op == "dice":
            extra = item.data
        elif op in TALLYING:
            extra = 8 * self.total_rows()[item.data].start
        unused = [0] * (len(INPUTS) - len(inputs))
        offsets = [self._row_bytes * self._place(each) for each in inputs]
        steps = [self._row_bytes * (each.rows > 1) for each in inputs]
        return [OPS.index(op), rows, extra, out, *offsets, *unused, *steps, *unused]

    def _add_table(self, thresholds: tuple[int, ...], values: tuple[int, ...]) -> int:
        size, start = self.program.bits // 8, len(self._tables)
        steps = zip(thresholds[1:], values[1:], values, strict=False)
        pairs = [number for low, value, before in steps if value != before for number in (low, value)]
        self.program.fitting(min(*pairs, *values), max(*pairs, *values))
        self._tables += [len(pairs) // 2, values[0], *pairs]
        return size * start

    def total_rows(self) -> dict[str, range]:
        found, start = {}, 0
        for name, rows in self.program.totals.items():
            found[name], start = range(start, start + rows), start + rows
        return found


def _aligned(rows: int, kind: str) -> Any:
    """Rows of zeros that start on a cache line."""
    size = rows * LANES * np.dtype(kind).itemsize
    space = np.zeros(size + 64, "u1")
    return space[-space.ctypes.data % 64 :][:size].view(kind).reshape(rows, LANES)


class Machine:
    """One thread's memory for running an assembled program."""

    def __init__(self, assembly: Assembly, kernel: Kernel) -> None:
        self._assembly, self._kernel = assembly, kernel
        self._memory = _aligned(assembly.rows, f"i{assembly.program.bits // 8}")
        self._totals = np.zeros(sum(assembly.program.totals.values()), "i8")
        for what in assembly.places:
            if isinstance(what, Register):
                self[what][:] = what.low
            elif what.op == "constant":
                self[what][:] = np.array(what.data)[:, None]

    def __getitem__(self, what: Register | Lanes) -> Any:
        """Its rows in memory, to read or to write."""
        return self._memory[self._assembly.places[what] :][: what.rows]

    def run(self, key: int, first_fight: int) -> Iterator[None]:
        """Run the program from its start. It yields every few milliseconds, so that it can be given up."""
        arrays = self._assembly.instructions, self._memory, self._assembly.tables, self._totals
        code, memory, tables, totals = (array.ctypes.data for array in arrays)
        at = 0
        while at != HALTED:
            at = self._kernel(code, memory, tables, totals, at, _FUEL, key, first_fight)
            yield

    def totals(self) -> dict[str, list[int]]:
        sums = self._totals.tolist()
        return {name: [sums[row] for row in rows] for name, rows in self._assembly.total_rows().items()}
