"""The formula tree and its arithmetic. Yes is 1 and no is 0."""

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from whosup.errors import Refused

BIGGEST = 10**9
SUPPLIED = "@"
"""Marks a name that the fight supplies, such as the round, so that it cannot clash with a rule's own."""

Env = Mapping[str, int | str]

COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


def _divide(top: int, bottom: int) -> int:
    if bottom == 0:
        raise Refused("it divides by zero")
    return top // bottom


def _multiply(left: int, right: int) -> int:
    if abs(product := left * right) > BIGGEST**2:
        raise Refused("it gives a number too large to use")
    return product


ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": _multiply,
    "/": _divide,
}
FUNCTIONS: dict[str, Callable[[int, int], int]] = {"min": min, "max": max}


@dataclass(frozen=True)
class Node:
    parts: tuple["Node", ...]

    def value(self, env: Env) -> int:
        raise NotImplementedError

    def with_parts(self, parts: Iterator["Node"]) -> Self:
        return replace(self, parts=tuple(parts))


@dataclass(frozen=True)
class Number(Node):
    number: int

    def value(self, env: Env) -> int:
        return self.number


@dataclass(frozen=True)
class Name(Node):
    name: str

    def value(self, env: Env) -> int:
        return int(env[self.name])


@dataclass(frozen=True)
class IsWord(Node):
    """`side == 'party'`: the only thing that a formula can do with a word."""

    name: str
    word: str

    def value(self, env: Env) -> int:
        return int(str(env.get(self.name, "")).casefold() == self.word)


@dataclass(frozen=True)
class Named(Node):
    """A setting or a named formula, put in place with its name kept for explanations."""

    name: str

    def value(self, env: Env) -> int:
        return self.parts[0].value(env)


@dataclass(frozen=True)
class Given(Node):
    """A number that may have no value just now, such as a variable. Its one part then stands in for it."""

    name: str

    def is_given(self, env: Env) -> bool:
        return env.get(self.name, "") != ""

    def value(self, env: Env) -> int:
        return int(env[self.name]) if self.is_given(env) else self.parts[0].value(env)


@dataclass(frozen=True)
class Chain(Node):
    """A flat run of + and -, or of * and /. There is one sign fewer than there are parts."""

    signs: tuple[str, ...]

    def value(self, env: Env) -> int:
        total = self.parts[0].value(env)
        for sign, part in zip(self.signs, self.parts[1:], strict=True):
            total = ARITHMETIC[sign](total, part.value(env))
        return total


@dataclass(frozen=True)
class Minus(Node):
    def value(self, env: Env) -> int:
        return -self.parts[0].value(env)


@dataclass(frozen=True)
class Compare(Node):
    sign: str

    def value(self, env: Env) -> int:
        return int(COMPARISONS[self.sign](self.parts[0].value(env), self.parts[1].value(env)))


@dataclass(frozen=True)
class Not(Node):
    def value(self, env: Env) -> int:
        return int(not self.parts[0].value(env))


@dataclass(frozen=True)
class Logic(Node):
    word: str

    def value(self, env: Env) -> int:
        return int((all if self.word == "and" else any)(part.value(env) for part in self.parts))


@dataclass(frozen=True)
class If(Node):
    def branch(self, env: Env) -> Node:
        return self.parts[1 if self.parts[0].value(env) else 2]

    def value(self, env: Env) -> int:
        return self.branch(env).value(env)


@dataclass(frozen=True)
class Call(Node):
    """`min` or `max` or, until it is linked, a table."""

    name: str

    def value(self, env: Env) -> int:
        values = [part.value(env) for part in self.parts]
        return min(values) if self.name == "min" else max(values)


@dataclass(frozen=True)
class LookUp(Node):
    """A table, as (lowest number of the row, value) in rising order. The end rows reach outward."""

    name: str
    rows: tuple[tuple[int, int], ...]

    def row(self, number: int) -> int:
        return next((value for low, value in reversed(self.rows) if low <= number), self.rows[0][1])

    def value(self, env: Env) -> int:
        return self.row(self.parts[0].value(env))


@dataclass(frozen=True)
class Faces:
    """A die with faces of its own. Until it is linked, a die that the rule names has only its `name`."""

    name: str
    values: tuple[int, ...] = ()
    labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class FaceTest:
    sign: str
    goal: int

    def __call__(self, face: int) -> bool:
        return COMPARISONS[self.sign](face, self.goal)


@dataclass(frozen=True)
class Style:
    """What is special about each die of a pool."""

    faces: Faces | None = None
    reroll: FaceTest | None = None
    until_it_holds: bool = False
    """The die is rolled again as often as it takes, and not just once."""
    explodes: bool = False
    hits: FaceTest | None = None


PLAIN = Style()


@dataclass(frozen=True)
class Dice(Node):
    """Its parts are the number of dice and their sides. Those kept are the highest, or else the `lowest`."""

    keep: int | None = None
    lowest: bool = False
    drop: int = 0
    style: Style = PLAIN
    modifiers: str = ""
    """All of the above as it was written, such as "!kh3"."""

    def kept(self, count: int) -> int:
        return max(0, count - self.drop) if self.keep is None else min(count, self.keep)

    def value(self, env: Env) -> int:
        raise Refused("dice cannot be used here")


class ThrownDie(NamedTuple):
    value: int
    shown: str


@dataclass(frozen=True)
class Thrown(Node):
    """Dice that have been rolled."""

    kept: tuple[ThrownDie, ...]
    dropped: tuple[ThrownDie, ...]
    counts_hits: bool = False

    def value(self, env: Env) -> int:
        return sum(die.value for die in self.kept)


def number(value: int) -> Number:
    return Number((), value)


def walk(node: Node) -> Iterator[tuple[Node, int]]:
    """Every node with its level, without recursion, so that depth can be checked safely."""
    waiting = [(node, 1)]
    while waiting:
        node, level = waiting.pop()
        yield node, level
        waiting.extend((part, level + 1) for part in node.parts)


def mentions(node: Node) -> frozenset[str]:
    return frozenset(part.name for part, _ in walk(node) if isinstance(part, Name | IsWord | Given))


def reads(node: Node) -> frozenset[str]:
    """The names that must be in the `env`."""
    return frozenset(name for name in mentions(node) if not name.startswith(SUPPLIED))


def has_dice(node: Node) -> bool:
    return any(isinstance(part, Dice) for part, _ in walk(node))


def added_terms(node: Node) -> Iterator[Node]:
    """What a sum adds, leaving out what it subtracts. Anything but a sum is its own only term."""
    if isinstance(node, Chain) and node.signs[0] in "+-":
        for sign, part in zip(("+", *node.signs), node.parts, strict=True):
            if sign == "+":
                yield from added_terms(part)
    else:
        yield node
