"""Working out a formula in lanes, as `formula/tree.py` and `formula/dice.py` do for one fight."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial, reduce
from typing import TYPE_CHECKING

from whosup.formula import tree
from whosup.formula.dice import DICE_LIMIT, SIDES_LIMIT
from whosup.formula.die import EXPLOSION_LIMIT
from whosup.formula.tree import PLAIN, Node, Style
from whosup.lab.simulate.dice import Stream
from whosup.lab.simulate.lanes import NeedsTheEngine
from whosup.lab.simulate.machine.program import Register
from whosup.lab.simulate.machine.values import Lanes, Operand

if TYPE_CHECKING:
    from whosup.lab.simulate.lanes.viewpoint import Viewpoint

FAILS = "a formula cannot be worked out"
_KEEP_LIMIT = 20
_SUMS = {"+": Lanes.__add__, "-": Lanes.__sub__, "*": Lanes.__mul__}


def _kind(node: Node) -> Hashable:
    """Equal for nodes that one instruction can stand for."""
    own = () if isinstance(node, tree.Number) else (v for key, v in vars(node).items() if key != "parts")
    return type(node), len(node.parts), *own


def _bare(node: Node) -> Node:
    return _bare(node.parts[0]) if isinstance(node, tree.Named) else node


def _compared(sign: str, left: Lanes, right: Operand) -> Lanes:
    if sign in ("==", "!="):
        return left.equals(right) if sign == "==" else ~left.equals(right)
    return tree.COMPARISONS[sign](left, right)  # type: ignore[arg-type, return-value]


class Evaluation:
    def __init__(self, view: "Viewpoint", stream: Stream | None) -> None:
        self.view, self.program, self.dice = view, view.melee.program, view.melee.dice
        self.stream, self.thrown = stream or Stream(""), self.program.of(0)

    def of(self, nodes: Sequence[Node]) -> Lanes:
        """The value of one formula, or of whichever of several `view.row` chooses.

        Formulas of one shape, such as 1d8 + 3 and 2d6 + 1, are worked out once, with their numbers in tables.
        """
        nodes = [*map(_bare, nodes[:1] if all(node is nodes[0] for node in nodes) else nodes)]
        kinds = [*map(_kind, nodes)]
        if len(set(kinds)) == 1:
            return self._of_one_kind(nodes)
        alike = [kind == kinds[0] for kind in kinds]
        other = nodes[alike.index(False)]
        return self._either(
            self.program.table(alike, self.view.row),
            partial(self.of, [node if same else nodes[0] for node, same in zip(nodes, alike, strict=True)]),
            partial(self.of, [other if same else node for node, same in zip(nodes, alike, strict=True)]),
        )

    def _either(self, test: Lanes, then: Callable[[], Lanes], otherwise: Callable[[], Lanes]) -> Lanes:
        if test.low == test.high:
            return then() if test.possible else otherwise()
        before = self.thrown
        with self.program.where(test):
            first = then()
        thrown, self.thrown = self.thrown, before
        with self.program.where(~test):
            second = otherwise()
        self.thrown = test.choose(thrown, self.thrown)
        return test.choose(first, second)

    def _of_one_kind(self, nodes: Sequence[Node]) -> Lanes:
        node, program = nodes[0], self.program
        later = [partial(self.of, part) for part in zip(*(each.parts for each in nodes), strict=True)]
        match node:
            case tree.Number():
                return program.table([each.value({}) for each in nodes], self.view.row)
            case tree.Name():
                return self.view.number(node.name)
            case tree.IsWord():
                return self.view.is_word(node.name, node.word)
            case tree.Given():
                is_given, value = self.view.given(node)
                return self._either(is_given, lambda: value, later[0])
            case tree.If():
                return self._either(later[0]().truth, later[1], later[2])
            case tree.Logic():
                return self._logic(node, later, any(map(tree.has_dice, nodes)))
        first, *rest = parts = [part() for part in later]
        match node:
            case tree.Chain():
                for sign, part in zip(node.signs, rest, strict=True):
                    first = self._divided(first, part) if sign == "/" else _SUMS[sign](first, part)
                return first
            case tree.Compare():
                return _compared(node.sign, first, rest[0])
            case tree.Call():
                return reduce(Lanes.at_most if node.name == "min" else Lanes.at_least, parts)
            case tree.LookUp():
                return first.looked_up(*zip(*node.rows, strict=True))
            case tree.Dice():
                return self._pool(
                    node, first.checked(0, DICE_LIMIT, FAILS), rest[0].checked(1, SIDES_LIMIT, FAILS)
                )
        return -first if isinstance(node, tree.Minus) else ~first

    def _logic(self, node: tree.Logic, parts: Sequence[Callable[[], Lanes]], has_dice: bool) -> Lanes:
        """A part that cannot matter may fail without harm, but its dice are thrown all the same."""
        needs_all = node.word == "and"
        so_far = self.program.of(needs_all)
        for part in parts:
            with self.program.where(1 if has_dice else so_far if needs_all else ~so_far):
                so_far = so_far & part().truth if needs_all else so_far | part().truth
        return so_far

    def _divided(self, top: Lanes, bottom: Lanes) -> Lanes:
        self.program.require(bottom.truth, FAILS)
        sign = (bottom < 0).choose(-1, 1)
        return top * sign // (bottom * sign).at_least(1)

    # Dice

    def _plain(self, sides: Operand, count: Operand = 1) -> Lanes:
        total = self.dice.throw(self.stream, sides, count, self.thrown)
        self.thrown += count
        return total

    def _pool(self, node: tree.Dice, count: Lanes, sides: Lanes) -> Lanes:
        if node.style == PLAIN and node.keep is None and not node.drop:
            return self._plain(sides, count)
        program, ranked = self.program, node.drop if node.keep is None else node.keep
        if (ranked := min(ranked, count.high)) > _KEEP_LIMIT:
            raise NeedsTheEngine(f"it keeps or drops over {_KEEP_LIMIT} dice of a pool")
        low, high = _worth(node.style, sides)
        total = self._running(0, min(0, low * count.high), max(0, high * count.high))
        # Signed so that the dice to keep, or else those to drop, are the highest.
        sign = -1 if node.lowest == (node.keep is not None) else 1
        low, high = sorted((sign * low, sign * high))
        best = [self._running(low, low, high) for _ in range(ranked)]
        left = self._running(count, 0, count.high)
        for _ in self._while(lambda: left.now > 0):
            left.add(-1)
            total.add(value := self._one_die(node.style, sides))
            value *= sign
            for each in best:
                value, higher = value.at_most(each.now), value.at_least(each.now)
                each.set(higher)
        extreme = sum(((count > n).choose(each.now * sign, 0) for n, each in enumerate(best)), program.of(0))
        return total.now - extreme if node.keep is None else extreme

    def _running(self, start: Operand, low: int, high: int) -> Register:
        register = self.program.register(low, high, self.program.of(self.stream.owner).rows)
        register.set(start)
        return register

    def _while(self, condition: Callable[[], Lanes]) -> Iterator[None]:
        """A loop that throws dice."""
        thrown = self._running(self.thrown, 0, self.program.limit // 4)
        with self.program.repeat(condition):
            self.thrown = thrown.now
            yield
            thrown.set(self.thrown)
        self.thrown = thrown.now

    def _one_die(self, style: Style, sides: Lanes) -> Lanes:
        def worth(face: Lanes) -> Lanes:
            return _compared(style.hits.sign, face, style.hits.goal) if style.hits else face

        if not style.explodes:
            return worth(self._face(style, sides))
        total = self._running(0, min(0, (span := _worth(style, sides))[0]), max(0, span[1]))
        left = self._running(1 + EXPLOSION_LIMIT, 0, 1 + EXPLOSION_LIMIT)
        for _ in self._while(lambda: left.now > 0):
            total.add(worth(face := self._face(style, sides)))
            left.set(face.equals(max(style.faces.values) if style.faces else sides).choose(left.now - 1, 0))
        return total.now

    def _face(self, style: Style, sides: Lanes) -> Lanes:
        def one_of(faces: Sequence[int] | None) -> Lanes:
            return self.program.table(faces, self._plain(len(faces)) - 1) if faces else self._plain(sides)

        face = one_of(faces := style.faces.values if style.faces else None)
        if not (test := style.reroll):
            return face
        if style.until_it_holds:
            if sides.low != sides.high:
                raise NeedsTheEngine("it rerolls dice whose size varies")
            faces = tuple(each for each in faces or range(1, sides.low + 1) if not test(each))
            self.program.require(self.program.of(bool(faces)), FAILS)
        return self._either(_compared(test.sign, face, test.goal), partial(one_of, faces), lambda: face)


def _worth(style: Style, sides: Lanes) -> tuple[int, int]:
    """The least and the most that one die can be worth."""
    ends = (0, 1) if style.hits else style.faces.values if style.faces else (1, sides.high)
    totals = [end * dice for end in ends for dice in (1, 1 + EXPLOSION_LIMIT * style.explodes)]
    return min(totals), max(totals)
