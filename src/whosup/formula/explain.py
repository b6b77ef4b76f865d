"""Showing a formula's working in words."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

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


@dataclass(frozen=True)
class Wording:
    """How a sum speaks of the things in it."""

    labels: Mapping[str, str] = field(default_factory=dict)
    """What to call each stat: "Reaction" for reaction."""
    phrases: Mapping[str, str] = field(default_factory=dict)
    """The words for a name together with its value: "rolled 7 [5, 2]" for initiative."""
    show: Callable[[int], str] = str
    """Writes a total."""


PLAINLY = Wording()
Term = tuple[int, str]
"""An amount that is added, and what it is for."""


def explain(node: Node, env: Env, wording: Wording = PLAINLY) -> str:
    """The sum with its total, such as "36 − Reaction 7 − rolled 8 [5, 3] = 21"."""
    return _Working(env, wording).sum(node)


def working(node: Node, env: Env, wording: Wording = PLAINLY) -> str:
    """The sum without its total, to put in brackets after that total. A plain number has none."""
    text, total = _Working(env, wording).sum(node), signed(node.value(env))
    return "" if text == total else text.removesuffix(f" = {total}")


def add_up(start: str, terms: Sequence[Term], total: str, show: Callable[[int], object] = str) -> str:
    """Add terms to a number or to a finished sum, as in "21 + 5 (simple) − 3 (bid) = 23"."""
    if not terms:
        return start
    text = start + ", then" * (" = " in start or ", but " in start)
    for amount, cause in terms:
        sign = (" − " if amount < 0 else " + ") if text else "−" * (amount < 0)
        text += f"{sign}{show(abs(amount))}" + f" ({cause})" * bool(cause)
    return f"{text} = {total.replace('-', '−')}"


def rolled(total: str, shown: str) -> str:
    """A roll's total, followed by its `faces` if they say any more: "rolled 8 [5, 3]"."""
    said = f"rolled {total.replace('-', '−')}"
    return said if shown in (total, f"[{total}]") else f"{said} {shown}"


def faces(thrown: Node, env: Env) -> str:
    """Rolled dice without their total, such as "[5, 3]"."""
    return _Working(env, PLAINLY, faces_only=True).part(thrown, within="-")


def verdict(node: Node, env: Env, wording: Wording = PLAINLY) -> str:
    """Why a condition holds or fails, such as "score 7 is not above Speed 9"."""
    return _Working(env, wording).verdict(node)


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


def _is_constant(node: Node) -> bool:
    return not tree.mentions(node) and not _has_faces(node)


def _has_faces(node: Node) -> bool:
    return any(isinstance(part, tree.Thrown) for part, _ in tree.walk(node))


class _Working:
    def __init__(self, env: Env, wording: Wording, faces_only: bool = False) -> None:
        self.env, self.wording, self.faces_only = env, wording, faces_only

    def sum(self, node: Node) -> str:
        node = self._opened(node, top=True)
        value = node.value(self.env)
        if isinstance(node, tree.Call) and (limited := self._limited(node)):
            rest, limit = limited
            return self.sum(rest) + limit
        text, total = self.part(node), self.wording.show(value).replace("-", "−")
        is_one_term = isinstance(node, (*_NAMED, tree.Thrown)) and total in text.split()
        return text if is_one_term or text in (total, f"rolled {total}") else f"{text} = {total}"

    def _limited(self, node: tree.Call) -> tuple[Node, str] | None:
        """For a min or max with one fixed number: its other part, and words for the limit if that applies."""
        varying = [part for part in node.parts if not _is_constant(part)]
        if len(node.parts) != 2 or len(varying) != 1:
            return None
        value, bound = node.value(self.env), "least" if node.name == "max" else "most"
        return varying[0], "" if varying[0].value(self.env) == value else f", but at {bound} {signed(value)}"

    def _label(self, name: str) -> str:
        return self.wording.labels.get(name) or name.removeprefix(tree.SUPPLIED).replace("_", " ")

    def _has_a_roll(self, node: Node) -> bool:
        return bool(tree.reads(node) & self.wording.phrases.keys()) or _has_faces(node)

    def _opened(self, node: Node, top: bool = False) -> Node:
        """Take the branch that applies, and look inside a name that hides a roll."""
        if isinstance(node, tree.If):
            return self._opened(node.branch(self.env), top)
        if isinstance(node, tree.Given) and not node.is_given(self.env) and node.parts[0].parts:
            return self._opened(node.parts[0], top)
        if isinstance(node, tree.Named) and node.parts[0].parts:
            inner = node.parts[0]
            if top or self._has_a_roll(inner):
                return self._opened(inner, top)
        return node

    def part(self, node: Node, within: str = "") -> str:
        node = self._opened(node)
        match node:
            case tree.Name() if node.name in self.wording.phrases:
                return self.wording.phrases[node.name]
            case tree.Named(parts=(tree.Number(number=setting),)):
                # A setting is the same for everyone, so a GM says just its number.
                return signed(setting)
            case tree.Name() | tree.Named() | tree.Given() | tree.LookUp():
                return f"{self._label(node.name)} {signed(node.value(self.env))}"
            case tree.Thrown():
                shown = self._faces(node)
                return shown if self.faces_only else rolled(str(node.value({})), shown)
            case tree.Chain():
                return self._chain(node, within)
            case tree.Minus():
                return "−" + self.part(node.parts[0], "*")
            case tree.Call():
                return self._extreme(node, within)
        return signed(node.value(self.env))

    def _extreme(self, node: tree.Call, within: str) -> str:
        value = node.value(self.env)
        if not self._has_a_roll(node):
            return self.part(next(p for p in node.parts if p.value(self.env) == value), within)
        if limited := self._limited(node):
            rest, limit = limited
            return f"({self.part(rest)}{limit})" if limit else self.part(rest, within)
        which = ("higher", "highest") if node.name == "max" else ("lower", "lowest")
        text = f"the {which[len(node.parts) > 2]} of {' and '.join(self.part(p, '*') for p in node.parts)}"
        return f"({text})" if within else text

    def _faces(self, node: tree.Thrown) -> str:
        total = node.value({})
        if len(node.kept) + len(node.dropped) > _FACES_SHOWN:
            return f"[{len(node.kept)} dice]"
        kept, dropped = (", ".join(die.shown for die in dice) for dice in (node.kept, node.dropped))
        hits = f": {plural(total, 'hit')}" if node.counts_hits else ""
        return f"[{kept or 0}{dropped and f'; not {dropped}'}{hits}]"

    def _chain(self, node: tree.Chain, within: str) -> str:
        adds = node.signs[0] in "+-"
        terms = list(zip(("+" if adds else "*", *node.signs), node.parts, strict=True))
        if adds:
            terms = [term for term in terms if self._counts(term[1])] or terms[:1]
        if len(terms) == 1 and terms[0][0] == "+":
            return self.part(terms[0][1], within)
        text = " ".join(self._term(sign, part) for sign, part in terms)
        text = "−" + text[2:] if text.startswith("−") else text[2:]
        return f"({text})" if within in (("-", "*", "/") if adds else ("*", "/")) else text

    def _counts(self, term: Node) -> bool:
        """A term of 0 is left out, unless that is what the dice showed."""
        is_a_roll = isinstance(term, tree.Name) and term.name in self.wording.phrases
        return bool(term.value(self.env)) or is_a_roll or (isinstance(term, tree.Thrown) and bool(term.kept))

    def _term(self, sign: str, node: Node) -> str:
        """Nobody says "plus bonus minus 1", so a number below 0 turns its sign round: "− 1 (bonus)"."""
        node = self._opened(node)
        if sign in "+-" and isinstance(node, (*_NAMED, tree.Number)) and (value := node.value(self.env)) < 0:
            turned = f"{'−' if sign == '+' else '+'} {-value}"
            if isinstance(node, tree.Number):
                return turned
            if node.name not in self.wording.phrases:
                return f"{turned} ({self._label(node.name)})"
        return f"{SIGNS[sign]} {self.part(node, sign)}"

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
                return "; ".join(map(self.verdict, node.parts))
            case tree.Compare():
                return f" {VERDICTS[node.sign][holds]} ".join(map(self.part, node.parts))
            case tree.IsWord():
                return f"{self._label(node.name)} is {self.env.get(node.name) or 'none'}"
            case tree.Name() | tree.Named() | tree.Given():
                return f"{self._label(node.name)}: {'yes' if holds else 'no'}"
        return self.sum(node)
