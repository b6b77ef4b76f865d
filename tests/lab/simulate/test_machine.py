"""The kernel computes what Python does, at every width, and its dice are fair."""

import operator
import re
from collections import Counter
from itertools import product
from random import Random

import pytest
from llvmlite import binding
from scipy.stats import chisquare

from whosup.lab.simulate.dice import FightDice
from whosup.lab.simulate.machine import kernel
from whosup.lab.simulate.machine.assembly import Assembly, Machine
from whosup.lab.simulate.machine.kernel import LANES
from whosup.lab.simulate.machine.program import Program
from whosup.lab.simulate.machine.values import Lanes

WORK = [
    (operator.add, operator.add),
    (operator.sub, operator.sub),
    (lambda a, b: a.at_least(-9).at_most(9) * b, lambda a, b: max(-9, min(9, a)) * b),
    (lambda a, b: a // b.at_least(1), lambda a, b: a // max(1, b)),
    (lambda a, b: a % 7, lambda a, b: a % 7),
    (Lanes.at_most, min),
    (lambda a, b: (a < b) | ~b, lambda a, b: a < b or not b),
    (lambda a, b: ~(a >= b) & a.truth, lambda a, b: a < b and a != 0),
    (lambda a, b: a.equals(b).choose(a, -b), lambda a, b: a if a == b else -b),
    (lambda a, b: a.looked_up((0, 2, 5), (7, -1, 3)), lambda a, b: 7 if a < 2 else -1 if a < 5 else 3),
]
KERNELS = pytest.mark.parametrize(("bits", "without"), [(16, ""), (32, ""), (64, ""), (16, "avx")])


def ran(program, inputs, outputs, without=""):
    machine = Machine(Assembly(program, [*inputs, *outputs]), kernel.compiled(program.bits, without))
    for register, rows in inputs.items():
        machine[register][:] = rows
    list(machine.run(1, 0))
    return [machine[register].tolist() for register in outputs]


@KERNELS
def test_arithmetic_is_pythons(bits, without):
    """Each result may feed a later one, so that memory is reused and constants are folded."""
    rng, program = Random(bits), Program(2, bits)
    inputs = {program.register(-20, 20): [[rng.randint(-20, 20) for _ in range(LANES)]] for _ in range(3)}
    known = [(register.now, rows[0]) for register, rows in inputs.items()]
    known += [(program.of(n), [n] * LANES) for n in (0, 1, -3)]
    for _ in range(300):
        (in_lanes, plain), (a, left), (b, right) = rng.choice(WORK), *rng.choices(known, k=2)
        if max(-a.low, a.high, -b.low, b.high) < 1000:
            known.append((in_lanes(a, b), [*map(int, map(plain, left, right))]))
    kept = rng.sample(known, 40)
    outputs = [program.register(-program.limit, program.limit) for _ in kept]
    for register, (value, _) in zip(outputs, kept, strict=True):
        register.set(value)
    assert ran(program, inputs, outputs, without) == [[wanted] for _, wanted in kept]
    assert all(value.low <= min(wanted) <= max(wanted) <= value.high for value, wanted in known)


@KERNELS
@pytest.mark.parametrize("size", [3, 30])
def test_each_lane_works_across_its_own_fighters(bits, without, size):
    rng, program = Random(size), Program(size, bits)
    lanes = [[rng.randint(0, 5) for _ in range(size)] for _ in range(LANES)]
    hp, before, places = (program.register(0, 99, size) for _ in range(3))
    results = [program.register(0, 999) for _ in range(4)]
    hurt, old = hp.now < 3, hp.now
    figures = program.least(old, ~hurt, 9), program.total(old, hurt), program.nth(1, hurt), hp[program.of(2)]
    for register, value in zip(results, figures, strict=True):
        register.set(value)
    places.set(program.rank(old))
    for who in program.each(hurt):
        hp.add(10, who)
    before.set(old)

    def wanted(own):
        low = [who for who, left in enumerate(own) if left < 3]
        order = sorted(range(size), key=own.__getitem__)
        return [
            [min((n for n in own if n >= 3), default=9)],
            [sum(own[who] for who in low)],
            [[*low, size, size][1]],
            [own[2]],
            [order.index(who) for who in range(size)],
            [n + 10 * (n < 3) for n in own],
            own,
        ]

    found = ran(program, {hp: list(zip(*lanes, strict=True))}, [*results, places, hp, before], without)
    assert [[[row[lane] for row in each] for each in found] for lane in range(LANES)] == [*map(wanted, lanes)]


@pytest.mark.parametrize(
    "other",
    [
        lambda n: FightDice(1, n + 1).die("hit"),
        lambda n: FightDice(2, n).die("hit"),
        lambda n: FightDice(1, n).die("deals"),
        lambda n: FightDice(1, n).die("hit", tick=1),
        lambda n: FightDice(1, n).die("hit", owner=1),
        None,
    ],
    ids=["fight", "seed", "purpose", "tick", "owner", "next die"],
)
def test_neighbouring_dice_are_fair_and_unrelated(other):
    def pair(n):
        die = FightDice(1, n).die("hit")
        return die(6), (other(n) if other else die)(6)

    seen = Counter(map(pair, range(0, 20_000, 2)))
    assert chisquare([seen[faces] for faces in product(range(1, 7), repeat=2)]).pvalue > 0.001


@pytest.mark.parametrize("bits", [16, 32, 64])
def test_the_kernel_calls_nothing_outside_itself_on_windows(bits):
    """A large stack frame would call __chkstk there, which nothing links in."""
    kernel.compiled(32)
    if not binding.get_default_triple().startswith("x86_64"):
        pytest.skip("LLVM has only this machine's processor")
    target = binding.Target.from_triple("x86_64-pc-windows-msvc").create_target_machine("x86-64", "")
    assert not re.search(r"\bcall", target.emit_assembly(binding.parse_assembly(kernel.source(bits, []))))
