"""Showing a formula's working in words."""

from collections.abc import Callable, Mapping

from whosup.formula import tree
from whosup.formula.tree import Env, Node
from whosup.text import plural

SIGNS = {"+": "+", "-": "−", "*": "×", "/": "÷"}
VERDICTS = {
    ">": ("is not above", "is above"),
    "<": ("is not below", "is below"),
    ">=": ("is below", "is at least"),
    "<=": ("is above", "is at most"),
    "==": ("is not", "is"),
    "!=": ("is", "is not"),
}
_FACES_SHOWN = 20
_NAMED = (tree.Name, tree.Named, tree.Given, tree.LookUp)


def signed(value: int) -> str:
    return str(value).replace("-", "−")


def _spoken(name: str) -> str:
    return name.removeprefix(tree.SUPPLIED).replace("_", " ")


def explain(
    node: Node, env: Env, rolls: Mapping[str, str] | None = None, show: Callable[[int], str] = str
) -> str:
    """The sum, such as "base 36 − reaction 7 − [5, 3] = 21".

    `rolls` has the words for certain names, such as the faces of a roll, and `show` writes the total.
    """
    return _Working(env, rolls or {}, show).sum(node)


def faces(thrown: Node, env: Env) -> str:
    """Rolled dice without their total, such as "[5, 3]"."""
    return _Working(env, {}).part(thrown, within="-")


def verdict(node: Node, env: Env) -> str:
    """Why a condition holds or fails, such as "score 7 is not above speed 9"."""
    return _Working(env, {}).verdict(node)


def notation(node: Node) -> str:
    """A pool as players write it, such as "2d6 + d4"."""
    match node:
        case tree.Number():
            return str(node.number)
        case tree.Name() | tree.Given():
            return node.name.removeprefix(tree.SUPPLIED)
        case tree.IsWord():
            return f"{node.name.removeprefix(tree.SUPPLIED)} == '{node.word}'"
        case tree.Dice():
            count, sides = (
                notation(p) if isinstance(p, tree.Number) else f"({notation(p)})" for p in node.parts
            )
            die = f"[{node.style.faces.name}]" if node.style.faces else sides
            return f"{count}d{die}{node.modifiers}"
        case tree.Named():
            return notation(node.parts[0])
        case tree.Call() | tree.LookUp():
            return f"{node.name}({', '.join(map(notation, node.parts))})"
    parts = [
        notation(p) if isinstance(p, tree.Number | tree.Name | tree.Dice) else f"({notation(p)})"
        for p in node.parts
    ]
    match node:
        case tree.Chain():
            return " ".join(f"{s} {p}" for s, p in zip(("", *node.signs), parts, strict=True)).strip()
        case tree.Compare():
            return f" {node.sign} ".join(parts)
        case tree.Logic():
            return f" {node.word} ".join(parts)
        case tree.If():
            return "if {} then {} else {}".format(*parts)
    return ("-" if isinstance(node, tree.Minus) else "not ") + parts[0]


class _Working:
    def __init__(self, env: Env, rolls: Mapping[str, str], show: Callable[[int], str] = str) -> None:
        self.env, self.rolls, self.show = env, rolls, show

    def sum(self, node: Node) -> str:
        node = self._opened(node, top=True)
        value = node.value(self.env)
        if isinstance(node, tree.Call) and len(node.parts) == 2:
            limit, rest = sorted(node.parts, key=self._weight)
            if rest.value(self.env) == value:
                return self.sum(rest)
            return f"{self.sum(rest)}, {'raised' if node.name == 'max' else 'cut'} to {self.part(limit)}"
        text, total = self.part(node), self.show(value).replace("-", "−")
        single = isinstance(node, tree.Name | tree.Named | tree.Given | tree.LookUp) and text.endswith(
            f" {total}"
        )
        return text if single or text in (total, f"[{total}]") else f"{text} = {total}"

    def _weight(self, node: Node) -> tuple[int, int]:
        """Of the two sides of a min or max, the one with less in it is the limit."""
        return len(tree.reads(node)), sum(1 for _ in tree.walk(node))

    def _opened(self, node: Node, top: bool = False) -> Node:
        """Take the branch that applies, and look inside a name that hides a roll."""
        if isinstance(node, tree.If):
            return self._opened(node.branch(self.env), top)
        if isinstance(node, tree.Given) and not node.is_given(self.env) and node.parts[0].parts:
            return self._opened(node.parts[0], top)
        if isinstance(node, tree.Named) and node.parts[0].parts:
            inner = node.parts[0]
            if top or tree.reads(inner) & self.rolls.keys() or self._has_faces(inner):
                return self._opened(inner, top)
        return node

    def _has_faces(self, node: Node) -> bool:
        return any(isinstance(part, tree.Thrown) for part, _ in tree.walk(node))

    def part(self, node: Node, within: str = "") -> str:
        node = self._opened(node)
        match node:
            case tree.Name() if node.name in self.rolls:
                return self.rolls[node.name]
            case tree.Name() | tree.Named() | tree.Given() | tree.LookUp():
                return f"{_spoken(node.name)} {signed(node.value(self.env))}"
            case tree.Thrown():
                return self._faces(node)
            case tree.Chain():
                return self._chain(node, within)
            case tree.Minus():
                return "−" + self.part(node.parts[0], "*")
            case tree.Call() if self._has_faces(node) or tree.reads(node) & self.rolls.keys():
                return f"{node.name}({', '.join(map(self.part, node.parts))})"
            case tree.Call():
                value = node.value(self.env)
                return self.part(next(p for p in node.parts if p.value(self.env) == value), within)
        return signed(node.value(self.env))

    def _faces(self, node: tree.Thrown) -> str:
        total = node.value({})
        if len(node.kept) + len(node.dropped) > _FACES_SHOWN:
            return f"[{total} on {len(node.kept)} dice]"
        kept, dropped = (", ".join(die.shown for die in dice) for dice in (node.kept, node.dropped))
        hits = f": {plural(total, 'hit')}" if node.counts_hits else ""
        return f"[{kept or 0}{dropped and f'; not {dropped}'}{hits}]"

    def _chain(self, node: tree.Chain, within: str) -> str:
        adds = node.signs[0] in "+-"
        terms = list(zip(("+" if adds else "*", *node.signs), node.parts, strict=True))
        if adds:
            terms = [term for term in terms if term[1].value(self.env)] or terms[:1]
        if len(terms) == 1 and terms[0][0] == "+":
            return self.part(terms[0][1], within)
        text = " ".join(f"{SIGNS[sign]} {self.part(part, sign)}" for sign, part in terms)
        text = text if terms[0][0] == "-" else text[2:]
        return f"({text})" if within in (("-", "*", "/") if adds else ("*", "/")) else text

    def verdict(self, node: Node) -> str:
        holds = bool(node.value(self.env))
        match node:
            case tree.Named() if node.parts[0].parts:
                return self.verdict(node.parts[0])
            case tree.Not():
                return self.verdict(node.parts[0])
            case tree.If():
                return self.verdict(node.branch(self.env))
            case tree.Logic():
                if holds == (node.word == "or"):
                    # The parts after the deciding one may divide by zero.
                    return self.verdict(next(p for p in node.parts if bool(p.value(self.env)) == holds))
                return ", ".join(map(self.verdict, node.parts))
            case tree.Compare():
                return f" {VERDICTS[node.sign][holds]} ".join(map(self.part, node.parts))
            case tree.IsWord():
                return f"{_spoken(node.name)} is {self.env.get(node.name) or 'none'}"
            case tree.Name() | tree.Named() | tree.Given():
                return f"{_spoken(node.name)}: {'yes' if holds else 'no'}"
        return self.sum(node)
