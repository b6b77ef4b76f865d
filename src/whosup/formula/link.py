"""Checking a formula's names against a rule, and putting settings, tables and named formulas in place."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from whosup.errors import OverLimit, Refused, quoted, unknown
from whosup.formula import tree
from whosup.formula.grammar import LEVEL_LIMIT, parse
from whosup.formula.tree import Env, Node

_SIZE_LIMIT = 2000


@dataclass(frozen=True)
class Formula:
    """A linked formula that knows where it came from, so that its errors can say."""

    key: str
    tree: Node

    @cached_property
    def reads(self) -> frozenset[str]:
        return tree.reads(self.tree)

    def __call__(self, env: Env) -> int:
        try:
            return self.tree.value(env)
        except Refused as error:
            raise self.fault(error, env) from None

    def fault(self, error: Refused, env: Env | None = None) -> "FormulaFault":
        fault = FormulaFault(f"the formula for {self.key} cannot be worked out: {error.cause}")
        fault.formula, fault.env = self, env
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

    def link(self, text: str) -> Node:
        return _Linker(self).link(parse(text), (), 0)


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
        if isinstance(node, tree.Call) and node.name not in tree.FUNCTIONS:
            if node.name not in self.names.tables:
                raise unknown("table or function", node.name, [*self.names.tables, *tree.FUNCTIONS])
            if len(node.parts) != 1:
                raise Refused(f"the table {node.name} looks up one number, not {len(node.parts)}")
            return tree.LookUp(node.parts, node.name, self.names.tables[node.name])
        return node

    def _name(self, node: tree.Name, inside: tuple[str, ...], level: int) -> Node:
        name, names = node.name, self.names
        if name in inside:
            raise Refused(f"{name} is worked out from itself: {' uses '.join((*inside, name))}")
        if name in names.formulas:
            return tree.Named((self.link(parse(names.formulas[name]), (*inside, name), level + 1),), name)
        if name in names.words:
            example = next(iter(names.words[name]), "party")
            raise Refused(f"{name} is a word, not a number; test it like this: {name} == '{example}'")
        if name in names.fixed:
            return tree.Named((tree.number(int(names.fixed[name])),), name)
        if name in names.tables:
            raise Refused(f"{name} is a table; say what to look up, like this: {name}(12)")
        if name not in names.numbers:
            known = [*sorted(names.numbers), *names.fixed, *names.formulas, *names.tables, *names.words]
            raise unknown("name", name, known)
        return node

    def _word(self, node: tree.IsWord) -> Node:
        if node.name in self.names.numbers:
            raise Refused(f"{node.name} is a number here, and cannot be compared with {quoted(node.word)}")
        if node.name not in self.names.words:
            raise unknown(f"name to compare with {quoted(node.word)} called", node.name, self.names.words)
        allowed = self.names.words[node.name]
        if allowed and node.word not in (word.casefold() for word in allowed):
            raise unknown(f"{node.name} called", node.word, allowed)
        if node.name in self.names.fixed:
            return tree.number(node.value(self.names.fixed))
        return node
