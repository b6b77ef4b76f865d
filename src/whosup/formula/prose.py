"""A formula in words, for someone who has not read the rule file."""

from collections.abc import Mapping

from whosup.errors import Refused
from whosup.formula import tree
from whosup.formula.explain import SIGNS, VERDICTS, signed
from whosup.formula.tree import Node

_MIRRORED = str.maketrans("<>", "><")


def settled(node: Node, known: Mapping[str, int] | None = None) -> Node:
    """Work out all that is the same for everyone, such as settings, and the names that are `known`."""
    if isinstance(node, tree.Name) and known and node.name in known:
        return tree.number(known[node.name])
    node = node.with_parts(settled(part, known) for part in node.parts)
    values = [part.number if isinstance(part, tree.Number) else None for part in node.parts]
    if values and None not in values and not isinstance(node, tree.Dice | tree.Given):
        try:
            return tree.number(node.value({}))
        except Refused:
            return node
    match node:
        case tree.If() if values[0] is not None:
            return node.branch({})
        case tree.Logic():
            if any(value is not None and bool(value) == (node.word == "or") for value in values):
                return tree.number(int(node.word == "or"))
            parts = [part for part in node.parts if not isinstance(part, tree.Number)]
            return node.with_parts(iter(parts)) if parts[1:] else parts[0]
        case tree.Chain() if node.signs[0] in "+-":
            terms = [
                (s, part)
                for s, part in zip(node.signs, node.parts[1:], strict=True)
                if part != tree.number(0)
            ]
            parts = [node.parts[0], *(part for _, part in terms)]
            return tree.Chain(tuple(parts), tuple(sign for sign, _ in terms)) if terms else parts[0]
    return node


def constant(node: Node) -> int | None:
    """The formula's value, if that is the same for everyone."""
    return found.number if isinstance(found := settled(node), tree.Number) else None


class Prose:
    """Writes formulas out, and keeps a list of the names, tables and dice that it has had to mention."""

    def __init__(self, words: Mapping[str, str], tests: Mapping[Node, tuple[str, str]]) -> None:
        """`words` says what to call each number, and `tests` how to say that a test fails or holds."""
        self.words, self.tests = words, tests
        self.mentioned: dict[str, None] = {}
        self.dice: dict[str, None] = {}
        self.terms: dict[str, str] = {}
        """What each named formula and table means."""

    def amount(self, node: Node, known: Mapping[str, int] | None = None) -> str:
        """Such as "36 − reaction − your roll, but at least 1"."""
        node = settled(node, known)
        while isinstance(node, tree.Named):
            node = node.parts[0]
        return self._said(node)

    def condition(self, node: Node, known: Mapping[str, int] | None = None) -> str:
        """Such as "your score is at least 10"."""
        return self._holds(settled(node, known), True)

    def _name(self, name: str) -> str:
        self.mentioned[name := name.removeprefix(tree.SUPPLIED)] = None
        return self.words.get(name) or name.replace("other.", "the other's ").replace("_", " ")

    def term(self, node: Node, bare: bool = False) -> str:
        """A part of a longer phrase, in brackets if it needs them. With `bare`, a sum has none."""
        is_simple = not node.parts or isinstance(node, tree.Named | tree.Given | tree.Dice | tree.LookUp)
        return (
            self._said(node)
            if is_simple or (bare and isinstance(node, tree.Chain))
            else f"({self._said(node)})"
        )

    def _said(self, node: Node) -> str:
        match node:
            case tree.Number():
                return signed(node.number)
            case tree.Name() | tree.Given():
                return self._name(node.name)
            case tree.Named():
                self.terms.setdefault(name := node.name.replace("_", " "), self._said(node.parts[0]))
                return name
            case tree.LookUp():
                self.terms.setdefault(name := f"{node.name.replace('_', ' ')} table", _rows(node.rows))
                return f"({self.term(node.parts[0], bare=True)}, looked up in the {name})"
            case tree.Dice():
                return self._dice(node)
            case tree.Minus():
                return f"−{self.term(node.parts[0])}"
            case tree.Chain():
                adds = node.signs[0] in "+-"
                terms = [
                    self.term(p, adds and isinstance(p, tree.Chain) and p.signs[0] in "*/")
                    for p in node.parts
                ]
                rest = "".join(
                    f" {SIGNS[sign]} {term}" for sign, term in zip(node.signs, terms[1:], strict=True)
                )
                return terms[0] + rest + " (rounded down)" * ("/" in node.signs)
            case tree.Call():
                return self._extreme(node)
            case tree.If():
                yes, no = (self.term(part, bare=True) for part in node.parts[1:])
                # A plain bonus, such as "3 if Guile applies to you", needs no "or else 0".
                is_bonus = no == "0" and isinstance(node.parts[1], tree.Number)
                return f"{yes} if {self._holds(node.parts[0], True)}" + f", or else {no}" * (not is_bonus)
        return f"1 if {self._holds(node, True)}"

    def _extreme(self, node: tree.Call) -> str:
        limit, extreme = ("at least", "highest") if node.name == "max" else ("at most", "lowest")
        first, *rest = sorted(node.parts, key=lambda part: isinstance(part, tree.Number))
        if len(rest) == 1 and isinstance(rest[0], tree.Number):
            return f"{self.term(first, bare=True)}, but {limit} {self._said(rest[0])}"
        return f"the {extreme} of {' and '.join(map(self.term, node.parts))}"

    def _dice(self, node: tree.Dice) -> str:
        (count, sides), style = node.parts, node.style
        is_fixed = isinstance(sides, tree.Number)
        if style.faces:
            die = f"{style.faces.name or list(style.faces.values)} die"
        else:
            die = f"d{self._said(sides)}" if is_fixed else f"die with {self.term(sides)} sides"
        self.dice[die if is_fixed else "dice of several sizes"] = None
        if not is_fixed and isinstance(count, tree.Number) and count.number == 1:
            pool = f"a {die}"
        elif isinstance(count, tree.Number):
            pool = f"{count.number}{die}" if die[1:].isdigit() else f"{count.number} × {die}"
        else:
            pool = f"as many {die.replace(' die', ' dice')} as {self.term(count)}"
        ends = ("highest", "lowest")
        remarks = [
            node.keep is not None and f"keep the {ends[node.lowest]} {node.keep}",
            node.drop and f"drop the {ends[not node.lowest]} {node.drop}",
            style.explodes and "roll the top face again and add it",
            style.reroll and f"reroll a die that {VERDICTS[style.reroll.sign][True]} {style.reroll.goal}",
            style.hits and f"count each die that {VERDICTS[style.hits.sign][True]} {style.hits.goal}",
        ]
        said = "; ".join(remark for remark in remarks if isinstance(remark, str))
        return f"{pool} ({said})" if said else pool

    def _holds(self, node: Node, truth: bool) -> str:
        if node in self.tests:
            self.mentioned |= dict.fromkeys(tree.reads(node))
            return self.tests[node][truth]
        match node:
            case tree.Compare() if [isinstance(part, tree.Number) for part in node.parts] == [True, False]:
                return self._holds(tree.Compare(node.parts[::-1], node.sign.translate(_MIRRORED)), truth)
            case tree.Named():
                return self._holds(node.parts[0], truth)
            case tree.Not():
                return self._holds(node.parts[0], not truth)
            case tree.Compare():
                return f" {VERDICTS[node.sign][truth]} ".join(self.term(p, bare=True) for p in node.parts)
            case tree.IsWord():
                return f"{self._name(node.name)} {VERDICTS['=='][truth]} {node.word}"
            case tree.Logic():
                word = "and" if (node.word == "and") == truth else "or"
                parts = ((self._holds(part, truth), isinstance(part, tree.Logic)) for part in node.parts)
                return f" {word} ".join(f"({text})" if nested else text for text, nested in parts)
        return f"{self.term(node)} {VERDICTS['!='][truth]} 0"


def _rows(rows: tuple[tuple[int, int], ...]) -> str:
    said = []
    for place, (low, value) in enumerate(rows):
        if place == len(rows) - 1:
            numbers = f"{low} or more"
        elif place == 0:
            numbers = f"up to {rows[1][0] - 1}"
        else:
            numbers = " to ".join(map(str, dict.fromkeys((low, rows[place + 1][0] - 1))))
        said.append(f"{numbers} gives {signed(value)}")
    return "; ".join(said)
