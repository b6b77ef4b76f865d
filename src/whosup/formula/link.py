"""Checking a formula's names against a rule, and putting settings, tables and named formulas in place."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from whosup.errors import OverLimit, Refused, for_forms, quoted, unknown
from whosup.formula import tree
from whosup.formula.explain import notation
from whosup.formula.grammar import LEVEL_LIMIT, parse
from whosup.formula.spelling import foreign_dice
from whosup.formula.tree import Env, Node

OTHER, ENEMY = "other.", "enemy."
"""What a name begins with if it is about the other party to a blow, or about everyone on other sides."""
OVER_A_SIDE = ("best", "worst", "total")

_SIZE_LIMIT = 2000
_LIKE_DICE = re.compile(r"(?i)\b(d[0-9]+[a-z]|w[0-9])")


@dataclass(frozen=True)
class Formula:
    """A linked formula that knows where it came from, so that its errors can say."""

    key: str
    tree: Node

    @cached_property
    def reads(self) -> frozenset[str]:
        return tree.reads(self.tree)

    @cached_property
    def supplied(self) -> frozenset[str]:
        """What it reads of the fight, such as the round."""
        return frozenset(name.removeprefix(tree.SUPPLIED) for name in tree.mentions(self.tree) - self.reads)

    def __call__(self, env: Env) -> int:
        try:
            return self.tree.value(env)
        except Refused as error:
            raise self.fault(error, env) from None

    def fault(self, error: Refused, env: Env | None = None) -> "FormulaFault":
        fault = FormulaFault(f"the formula for {self.key} cannot be worked out: {error.cause}")
        fault.formula, fault.env = self, env
        for_forms(fault, f"the rule cannot be worked out with these numbers: {error.cause}")
        return fault


class FormulaFault(Refused):
    """A formula could not be worked out. With the values that it was given, the lab can tell for whom."""

    formula: Formula
    env: Env | None = None


@dataclass(frozen=True)
class Vocabulary:
    """All that a formula may mention."""

    numbers: frozenset[str] = frozenset()
    words: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Names whose value is a word, with the words allowed, or none if any will do."""
    fixed: Mapping[str, int | str] = field(default_factory=dict)
    formulas: Mapping[str, str] = field(default_factory=dict)
    tables: Mapping[str, tuple[tuple[int, int], ...]] = field(default_factory=dict)

    dice: Mapping[str, tree.Faces] = field(default_factory=dict)
    otherwise: Mapping[str, str] = field(default_factory=dict)
    """For a number that may have no value, the formula that stands in for it."""
    supplied: Mapping[str, "int | Sequence[str]"] = field(default_factory=dict)
    """What a fight supplies: each number with its value outside a fight, and each word with its options.

    A rule's own names come first, so a word that is added here changes no existing rule.
    """

    def link(self, text: str) -> Node:
        return _Linker(self).link(self.parse(text), (), 0)

    def parse(self, text: str) -> Node:
        """A name of the rule's own stays a name, even if it looks like dice, as d6r1 and w6 do."""
        own = (*self.numbers, *self.words, *self.fixed, *self.formulas, *self.tables, *self.supplied)
        for name in filter(_LIKE_DICE.match, own) if _LIKE_DICE.search(text) else ():
            text = re.sub(rf"(?i)(?<![\w.']){name}\b", f"_{name}", text)
        return parse(text)


class _Linker:
    def __init__(self, names: Vocabulary) -> None:
        self.names, self.size = names, 0

    def link(self, node: Node, inside: tuple[str, ...], level: int) -> Node:
        # Named formulas that use each other can double in size at every step.
        self.size += 1
        if self.size > _SIZE_LIMIT or level > 2 * LEVEL_LIMIT:
            raise OverLimit(
                f"with its named formulas written out it is over the limit of {_SIZE_LIMIT:,} parts "
                f"or {2 * LEVEL_LIMIT} levels"
            )
        if isinstance(node, tree.Name):
            return self._name(node, inside, level)
        if isinstance(node, tree.IsWord):
            return self._word(node)
        node = node.with_parts(self.link(part, inside, level + 1) for part in node.parts)
        if isinstance(node, tree.Dice) and (faces := node.style.faces) and not faces.values:
            if (own := self.names.dice.get(faces.name)) is None:
                raise unknown("die", faces.name, self.names.dice)
            parts = node.parts[0], tree.number(len(own.values))
            return replace(node, parts=parts, style=replace(node.style, faces=own))
        if isinstance(node, tree.Call) and node.name not in tree.FUNCTIONS:
            node = replace(node, name=_unprotected(node.name))
            if node.name not in self.names.tables:
                if self.names.supplied and node.name.removeprefix(ENEMY) in OVER_A_SIDE:
                    return self._over_a_side(node)
                raise unknown("table or function", node.name, [*self.names.tables, *tree.FUNCTIONS])
            if len(node.parts) != 1:
                raise Refused(f"the table {node.name} looks up one number, not {len(node.parts)}")
            return tree.LookUp(node.parts, node.name, self.names.tables[node.name])
        return node

    def _over_a_side(self, node: tree.Call) -> Node:
        """Outside a fight, a combatant is the whole of their side."""
        each, *more = node.parts
        if more or tree.has_dice(each) or tree.mentions(each) != tree.reads(each):
            raise Refused(f"{node.name} takes one formula of stats, like {node.name}(hp)")
        return tree.Given((each,), f"{tree.SUPPLIED}{node.name}({notation(each)})")

    def _name(self, node: tree.Name, inside: tuple[str, ...], level: int) -> Node:
        name, names = _unprotected(node.name), self.names
        if name in inside:
            raise Refused(f"{name} is worked out from itself: {' uses '.join((*inside, name))}")
        for texts, kind in ((names.formulas, tree.Named), (names.otherwise, tree.Given)):
            if name in texts:
                return kind((self.link(names.parse(texts[name]), (*inside, name), level + 1),), name)
        if name in names.words:
            raise _is_a_word(name, names.words[name])
        if name in names.fixed:
            return tree.Named((tree.number(int(names.fixed[name])),), name)
        if name in names.tables:
            raise Refused(f"{name} is a table; say what to look up, like this: {name}(12)")
        if name in names.numbers:
            return tree.Name((), name)
        if (outside := names.supplied.get(name)) is None:
            if name in ("true", "false"):
                return tree.number(int(name == "true"))
            if foreign := foreign_dice(name):
                raise foreign
            known = [*sorted(names.numbers), *names.fixed, *names.formulas, *names.tables, *names.words]
            raise unknown("name", name, known)
        if not isinstance(outside, int):
            raise _is_a_word(name, outside)
        return tree.Given((tree.number(outside),), tree.SUPPLIED + name)

    def _word(self, node: tree.IsWord) -> Node:
        name = _unprotected(node.name)
        allowed = self.names.words.get(name, self.names.supplied.get(name))
        if name in self.names.numbers or isinstance(allowed, int):
            raise Refused(f"{name} is a number here, and cannot be compared with {quoted(node.word)}")
        if allowed is None:
            raise unknown(f"name to compare with {quoted(node.word)} called", name, self.names.words)
        if allowed and node.word not in (word.casefold() for word in allowed):
            raise unknown(f"{name} called", node.word, allowed)
        node = replace(node, name=name if name in self.names.words else tree.SUPPLIED + name)
        return tree.number(node.value(self.names.fixed)) if name in self.names.fixed else node


def _unprotected(name: str) -> str:
    return name[1:] if name.startswith("_") and _LIKE_DICE.match(name[1:]) else name


def _is_a_word(name: str, options: Sequence[str]) -> Refused:
    example = next(iter(options), "party")
    return Refused(f"{name} is a word, not a number; test it like this: {name} == '{example}'")
