"""The kernel: one fixed loop that runs instructions, each over every lane. A lane is one fight.

Memory is made of rows, and a row has one number for each lane. A number that each fighter has, such as
HP, takes a row for each fighter. The loop is written for LLVM with explicit vectors, so that its speed
never hangs on whether a compiler chooses to vectorise it.
"""

import ctypes
from collections.abc import Callable, Sequence
from functools import cache, partial, reduce
from typing import Any

from llvmlite import binding, ir

LANES = 128
INPUTS = "abcdef"
FIELDS = ("op", "rows", "extra", "out", *INPUTS, *(f"{name}_step" for name in INPUTS))
"""An instruction is these 32-bit numbers. An input's step is 0 if its one row stands for every row."""

ON_EACH_ROW = (
    *("copy", "add", "subtract", "multiply", "divide", "min", "max", "less", "at_most", "equal", "unequal"),
    *("both", "either", "differ", "select", "table", "bit", "bits_set", "nth_bit", "dice"),
)
OVER_ROWS = ("least", "total", "nth")
"""Each looks at the rows of `a` for which `b` equals `c`. It starts from `d`."""
AT_A_ROW = {"put": "second", "add_at": "add", "raise_at": "max"}
"""Each changes the row of `out` that `a` names, by `b`. A row that does not exist is left alone."""
OPS = (*ON_EACH_ROW, *OVER_ROWS, *AT_A_ROW, "get", "rank", "tally", "tally_squares", "jump", "halt")
HALTED = -1

NEXT_FIGHT, NEXT_TICK, NEXT_OWNER, NEXT_DIE = 0x6C8E9CF5, 0x2C1B3C6D, 0x297A2D39, 0x61C88647
"""What one more of each adds to the number that a die is hashed from."""
SCRAMBLE = ((17, 0xED5AD4BB), (11, 0xAC4C1B51), (15, 0x31848BAB))
"""The shifts and factors of the Hash Prospector's triple32. Its last shift only changes unused bits."""

_FEW_ROWS = 24
"""Up to here, looking at every row with vectors is quicker than looking at one row lane by lane."""
_BYTE, _INT, _LONG = ir.IntType(8), ir.IntType(32), ir.IntType(64)

Code = Any
"""A value in LLVM's intermediate code."""
Kernel = Callable[..., int]
"""Takes the addresses of the instructions, memory, tables and totals; where to start; how many rows to work
on before it pauses; and the dice's key and first fight. Returns where to go on from, or HALTED."""


class _Writer:
    def __init__(self, bits: int, features: Sequence[str]) -> None:
        """Lanes have so many `bits`. The processor's `features` say how many fit in its registers."""
        self.masks_stores = "+avx512bw" in features
        width = min(64, (2048 if self.masks_stores else 512 if "+avx2" in features else 256) // bits)
        self.lane, self.width, self.row_bytes = ir.IntType(bits), width, LANES * bits // 8
        self.parts = range(0, self.row_bytes, width * bits // 8)
        self.vector, self.module = self._of(self.lane), ir.Module()
        signature = ir.FunctionType(_INT, [*[_BYTE.as_pointer()] * 4, *[_INT] * 4])
        self.function = ir.Function(self.module, signature, "run")
        self.instructions, self.memory, self.tables, self.totals = self.function.args[:4]
        start, fuel, self.key, self.first_fight = self.function.args[4:]
        self.code = code = ir.IRBuilder(entry := self.function.append_basic_block())
        code.branch(dispatch := self.function.append_basic_block())
        code.position_at_end(dispatch)
        self.dispatch, self.at, self.fuel = dispatch, code.phi(_INT), code.phi(_INT)
        self.at.add_incoming(start, entry)
        self.fuel.add_incoming(fuel, entry)
        cases = code.switch(self._field("op"), unknown := self.function.append_basic_block())
        ir.IRBuilder(unknown).unreachable()
        for number, op in enumerate(OPS):
            cases.add_case(number, case := self.function.append_basic_block())
            code.position_at_end(case)
            self._write(op)

    def _write(self, op: str) -> None:
        code = self.code
        following = code.add(self.at, _INT(4 * len(FIELDS)))
        if op == "halt":
            code.ret(_INT(HALTED))
            return
        if op in ON_EACH_ROW:
            self._on_each_row(getattr(self, op))
        elif op in OVER_ROWS:
            self._over_rows(getattr(self, op))
        elif op in AT_A_ROW:
            self._at_a_row(getattr(self, AT_A_ROW[op]))
        elif op == "jump":
            following = self._jump(following)
        else:
            getattr(self, op)()
        self.fuel.add_incoming(code.sub(self.fuel, self._field("rows")), code.block)
        self.at.add_incoming(following, code.block)
        code.branch(self.dispatch)

    # Reading, writing and looping

    def _of(self, kind: Code) -> Code:
        return ir.VectorType(kind, self.width)

    def _address(self, base: Code, offset: Code, part: int, kind: Code) -> Code:
        moved = self.code.gep(self.code.gep(base, [offset]), [_INT(part)])
        return self.code.bitcast(moved, kind.as_pointer())

    def _field(self, name: str) -> Code:
        return self.code.load(self._address(self.instructions, self.at, 4 * FIELDS.index(name), _INT))

    def _load(self, offset: Code, part: int = 0, kind: Code = None) -> Code:
        return self.code.load(self._address(self.memory, offset, part, kind or self.vector), align=4)

    def _store(self, value: Code, offset: Code, part: int = 0) -> None:
        self.code.store(value, self._address(self.memory, offset, part, value.type), align=4)

    def _spread(self, number: Code) -> Code:
        one = self.code.insert_element(self._of(number.type)(ir.Undefined), number, _INT(0))
        return self.code.shuffle_vector(one, one, self._of(_INT)(None))

    def _loop(self, state: Sequence[Code], step: Callable[..., Sequence[Code]]) -> list[Code]:
        """`step` takes the state, and returns whether to go round again and then the new state."""
        code, before = self.code, self.code.block
        code.branch(top := self.function.append_basic_block())
        code.position_at_end(top)
        held = [code.phi(value.type) for value in state]
        again, *changed = step(*held)
        for phi, first, later in zip(held, state, changed, strict=True):
            phi.add_incoming(first, before)
            phi.add_incoming(later, code.block)
        code.cbranch(again, top, after := self.function.append_basic_block())
        code.position_at_end(after)
        return changed

    def _rows(self, names: Sequence[str], state: Sequence[Code], step: Callable[..., Any]) -> list[Code]:
        """Go down the rows of the named fields. `step` takes their offsets, and then changes the state."""
        code, size = self.code, len(names)
        steps = [_INT(self.row_bytes) if name == "out" else self._field(f"{name}_step") for name in names]

        def one(left: Code, *rest: Code) -> list[Code]:
            changed, left = step(*rest) or (), code.sub(left, _INT(1))
            return [code.icmp_signed("!=", left, _INT(0)), left, *map(code.add, rest[:size], steps), *changed]

        return self._loop([self._field("rows"), *map(self._field, names), *state], one)[1 + size :]

    def _intrinsic(self, op: str, a: Code, result: Code) -> Code:
        kind = a.type
        name = f"v{kind.count}{kind.element}" if isinstance(kind, ir.VectorType) else kind
        declared = self.module.declare_intrinsic(f"llvm.{op}.{name}", fnty=ir.FunctionType(result, [kind]))
        return self.code.call(declared, [a])

    def _int(self, a: Code) -> Code:
        """The same numbers in 32 bits."""
        kind = self._of(_INT) if isinstance(a.type, ir.VectorType) else _INT
        return (self.code.trunc if self.lane == _LONG else self.code.sext)(a, kind)

    def _is_true(self, a: Code) -> Code:
        return self.code.icmp_signed("!=", a, a.type(None))

    # Instructions that work on each row by itself

    def _on_each_row(self, work: Any) -> None:
        def row(out: Code, *inputs: Code) -> None:
            for part in self.parts:
                self.first_lane = part * 8 // self.lane.width
                result = work(*(self._load(offset, part) for offset in inputs))
                self._store(self.code.zext(result, self.vector), out, part)

        self._rows(["out", *INPUTS[: work.__code__.co_argcount - 1]], [], row)

    def copy(self, a: Code) -> Code:
        return a

    def second(self, a: Code, b: Code) -> Code:
        return b

    def add(self, a: Code, b: Code) -> Code:
        return self.code.add(a, b)

    def subtract(self, a: Code, b: Code) -> Code:
        return self.code.sub(a, b)

    def multiply(self, a: Code, b: Code) -> Code:
        return self.code.mul(a, b)

    def divide(self, a: Code, b: Code) -> Code:
        """Round down, where `b` is above 0. Vectors can only divide floats, of twice the bits."""
        code, floats = self.code, self._of(ir.DoubleType() if self.lane == _INT else ir.FloatType())
        if self.lane != _LONG:
            cut = code.fptosi(code.fdiv(code.sitofp(a, floats), code.sitofp(b, floats)), self.vector)
        else:
            cut = code.sdiv(a, b)
        return code.add(cut, code.sext(self.less(a, code.mul(cut, b)), self.vector))

    def min(self, a: Code, b: Code) -> Code:
        return self.code.select(self.less(a, b), a, b)

    def max(self, a: Code, b: Code) -> Code:
        return self.code.select(self.less(a, b), b, a)

    def less(self, a: Code, b: Code) -> Code:
        return self.code.icmp_signed("<", a, b)

    def at_most(self, a: Code, b: Code) -> Code:
        return self.code.icmp_signed("<=", a, b)

    def equal(self, a: Code, b: Code) -> Code:
        return self.code.icmp_signed("==", a, b)

    def unequal(self, a: Code, b: Code) -> Code:
        return self.code.icmp_signed("!=", a, b)

    def both(self, a: Code, b: Code) -> Code:
        return self.code.and_(a, b)

    def either(self, a: Code, b: Code) -> Code:
        return self.code.or_(a, b)

    def differ(self, a: Code, b: Code) -> Code:
        return self.code.xor(a, b)

    def select(self, a: Code, b: Code, c: Code) -> Code:
        return self.code.select(self._is_true(a), b, c)

    def table(self, a: Code) -> Code:
        """A table is its number of steps, its first value, and then a threshold and a value a step."""
        code, start, size = self.code, self._field("extra"), self.lane.width // 8

        def entry(at: Code, place: int) -> Code:
            return code.load(self._address(self.tables, at, place * size, self.lane))

        def pair(at: Code, found: Code) -> list[Code]:
            at = code.add(at, _INT(2 * size))
            found = code.select(self.less(a, self._spread(entry(at, 0))), found, self._spread(entry(at, 1)))
            return [self.less(at, end), at, found]

        end = code.add(start, code.mul(self._int(entry(start, 0)), _INT(2 * size)))
        return self._loop([start, self._spread(entry(start, 1))], pair)[1]

    def bit(self, a: Code) -> Code:
        return self.code.shl(a.type(1), a)

    def bits_set(self, a: Code) -> Code:
        return self._intrinsic("ctpop", a, a.type)

    def nth_bit(self, a: Code, b: Code) -> Code:
        """The place of the set bit of `a` that has `b` set bits below it, found by halving."""
        code, place = self.code, a.type(None)
        for half in map(a.type, (16, 8, 4, 2, 1)[self.lane.width == 16 :]):
            further = code.add(place, half)
            below = self.bits_set(code.and_(a, code.sub(self.bit(further), a.type(1))))
            place = code.select(self.at_most(below, b), further, place)
        return place

    def dice(self, count: Code, sides: Code, turn: Code, tick: Code, owner: Code, thrown: Code) -> Code:
        """The sum of so many dice. `turn` counts the lane's earlier fights, and `extra` is the purpose."""
        code, ints, longs = self.code, self._of(_INT), self._of(_LONG)
        start = code.add(
            code.mul(self.key, self._field("extra")), code.mul(self.first_fight, _INT(NEXT_FIGHT))
        )
        lanes = [(self.first_lane + n) * NEXT_FIGHT % 2**32 for n in range(self.width)]
        stream = code.add(self._spread(start), ints(lanes))
        steps = LANES * NEXT_FIGHT % 2**32, NEXT_TICK, NEXT_OWNER, NEXT_DIE
        for times, step in zip((turn, tick, owner, thrown), steps, strict=True):
            stream = code.add(stream, code.mul(self._int(times), ints(step)))

        def throw(stream: Code, left: Code, total: Code) -> list[Code]:
            bits = stream
            for shift, factor in SCRAMBLE:
                bits = code.mul(code.xor(bits, code.lshr(bits, ints(shift))), ints(factor))
            face = code.lshr(code.mul(*(code.zext(n, longs) for n in (bits, self._int(sides)))), longs(32))
            more = code.add(total, code.trunc(face, self.vector))
            total, left = code.select(self.less(none, left), more, total), code.sub(left, left.type(1))
            again = self._is_true(code.bitcast(self.less(none, left), ir.IntType(self.width)))
            return [again, code.add(stream, ints(NEXT_DIE)), left, total]

        none = self.vector(None)
        return self._loop([stream, count, count], throw)[2]

    # Instructions that make one row of many

    def _over_rows(self, work: Callable[[Code, Code, Code, Code], tuple[Code, Code]]) -> None:
        """`work` takes its result so far, a running sum, a row and whether that row counts."""
        for part in self.parts:
            key, start = (self._load(self._field(name), part) for name in "cd")

            def row(a: Code, b: Code, result: Code, left: Code, part: int = part, key: Code = key) -> Any:
                return work(result, left, self._load(a, part), self.equal(self._load(b, part), key))

            first = self.vector(None) if work == self.nth else start
            self._store(self._rows("ab", [first, start], row)[0], self._field("out"), part)

    def least(self, result: Code, left: Code, a: Code, counts: Code) -> tuple[Code, Code]:
        return self.code.select(counts, self.min(a, result), result), left

    def total(self, result: Code, left: Code, a: Code, counts: Code) -> tuple[Code, Code]:
        return self.code.select(counts, self.add(result, a), result), left

    def nth(self, result: Code, left: Code, a: Code, counts: Code) -> tuple[Code, Code]:
        """The first row at which the running sum of `a` is more than `d`."""
        left = self.code.select(counts, self.subtract(left, a), left)
        return self.code.select(self.less(left, a.type(None)), result, self.add(result, a.type(1))), left

    def rank(self) -> None:
        """For each row of `a`, how many rows are lower, or equal and earlier. `out` must be elsewhere."""
        code = self.code

        def other(a: Code, own: Code, part: int, b: Code, lower: Code) -> list[Code]:
            earlier = self._spread(code.zext(self.less(b, a), self.lane))
            is_lower = self.less(code.sub(self._load(b, part), earlier), own)
            return [code.sub(lower, code.sext(is_lower, self.vector))]

        def row(out: Code, a: Code) -> None:
            for part in self.parts:
                counted = self._rows("a", [self.vector(None)], partial(other, a, self._load(a, part), part))
                self._store(counted[0], out, part)

        self._rows(["out", "a"], [], row)

    # Instructions in which each lane names its own row

    def _by_size(self, with_vectors: Callable[[int], None], one_lane: Callable[[Code, Code], None]) -> None:
        """`one_lane` takes a lane's offset in a row, and the row that the lane names in `a`."""
        code, rows = self.code, self._field("rows")
        with code.if_else(self.at_most(rows, _INT(_FEW_ROWS))) as (few, many):
            with few:
                for part in self.parts:
                    with_vectors(part)
            with many:

                def lane(at: Code) -> list[Code]:
                    one_lane(at, self._int(self._load(code.add(self._field("a"), at), 0, self.lane)))
                    at = code.add(at, _INT(self.lane.width // 8))
                    return [self.less(at, _INT(self.row_bytes)), at]

                self._loop([_INT(0)], lane)

    def _cell_of(self, name: str, at: Code, row: Code) -> tuple[Code, Code]:
        """Whether a row exists, and the offset of one lane in that row or else in the first."""
        code = self.code
        exists = code.icmp_unsigned("<", row, self._field("rows"))
        down = code.mul(code.select(exists, row, _INT(0)), _INT(self.row_bytes))
        return exists, code.add(code.add(self._field(name), at), down)

    def get(self) -> None:
        """The row of `b` that `a` names, or else the first."""
        code, one = self.code, self.vector(1)

        def with_vectors(part: int) -> None:
            def row(b: Code, above: Code, found: Code) -> list[Code]:
                return [code.sub(above, one), code.select(self._is_true(above), found, self._load(b, part))]

            state = [self._load(self._field(name), part) for name in "ab"]
            self._store(self._rows("b", state, row)[1], self._field("out"), part)

        def one_lane(at: Code, row: Code) -> None:
            found = self._load(self._cell_of("b", at, row)[1], 0, self.lane)
            self._store(found, code.add(self._field("out"), at))

        self._by_size(with_vectors, one_lane)

    def _blend(self, keeps: Code, old: Code, new: Code) -> Code:
        if self.masks_stores:
            return self.code.select(keeps, old, new)
        # Given a select, LLVM would use AVX2's masked store, which is very slow on AMD's processors.
        return self.code.sub(old, self.code.select(keeps, old.type(None), self.code.sub(old, new)))

    def _at_a_row(self, change: Callable[[Code, Code], Code]) -> None:
        code = self.code

        def with_vectors(part: int) -> None:
            def row(out: Code, above: Code) -> list[Code]:
                old = self._load(out, part)
                self._store(self._blend(self._is_true(above), old, change(old, value)), out, part)
                return [code.sub(above, above.type(1))]

            value = self._load(self._field("b"), part)
            self._rows(["out"], [self._load(self._field("a"), part)], row)

        def one_lane(at: Code, row: Code) -> None:
            exists, offset = self._cell_of("out", at, row)
            old, value = map(partial(self._load, kind=self.lane), (offset, code.add(self._field("b"), at)))
            self._store(code.select(exists, change(old, value), old), offset)

        self._by_size(with_vectors, one_lane)

    # Results and control

    def tally(self, squares: bool = False) -> None:
        """Add each row of `a`, in the lanes where `b` is true, to its 64-bit total, from `extra` on."""
        code, wider = self.code, self._of(_LONG if squares or self.lane.width > 16 else _INT)

        def row(a: Code, b: Code, at: Code) -> list[Code]:
            parts = (
                code.select(self._is_true(self._load(b, n)), self._load(a, n), self.vector(None))
                for n in self.parts
            )
            values = [code.sext(part, wider) for part in parts]
            sums = reduce(code.add, map(code.mul, values, values) if squares else values)
            total = self._address(self.totals, at, 0, _LONG)
            more = code.sext(self._intrinsic("vector.reduce.add", sums, wider.element), _LONG)
            code.store(code.add(code.load(total), more), total)
            return [code.add(at, _INT(8))]

        self._rows("ab", [self._field("extra")], row)

    def tally_squares(self) -> None:
        self.tally(squares=True)

    def _jump(self, following: Code) -> Code:
        """Go to `extra` if `a` is true in fewer than `out` lanes. Only here can the kernel pause."""
        code, count = self.code, _INT(0)
        with code.if_then(self.less(self.fuel, _INT(0)), likely=False):
            code.ret(self.at)
        for part in self.parts:
            true = code.bitcast(self._is_true(self._load(self._field("a"), part)), ir.IntType(self.width))
            count = code.add(count, code.trunc(self.bits_set(code.zext(true, _LONG)), _INT))
        # A branch lets the processor run ahead, where a select would make it wait for the count.
        before = code.block
        with code.if_then(self.less(count, self._field("out"))):
            target, taken = self._field("extra"), code.block
        chosen = code.phi(_INT)
        chosen.add_incoming(following, before)
        chosen.add_incoming(target, taken)
        return chosen


def source(bits: int, features: Sequence[str]) -> str:
    """The kernel in LLVM's intermediate code, for a processor with these features."""
    return str(_Writer(bits, features).module)


@cache
def compiled(bits: int, without: str = "") -> Kernel:
    """The kernel for lanes of 16, 32 or 64 bits. It leaves unused the features that start with `without`."""
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    features = [
        f"{'+' if present and not (without and name.startswith(without)) else '-'}{name}"
        for name, present in binding.get_host_cpu_features().items()
    ]
    machine = binding.Target.from_default_triple().create_target_machine(
        binding.get_host_cpu_name(), ",".join(features), jit=True
    )
    engine = binding.create_mcjit_compiler(binding.parse_assembly(source(bits, features)), machine)
    engine.finalize_object()
    signature = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_void_p] * 4, *[ctypes.c_int32] * 4)
    kernel: Any = signature(engine.get_function_address("run"))
    # The machine code lives only as long as its engine.
    kernel.engine = engine
    return kernel  # type: ignore[no-any-return]
