"""From a formula's text to its tree."""

import re
from dataclasses import replace
from functools import cache, lru_cache
from itertools import accumulate

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken, v_args

from whosup.errors import OverLimit, Refused, quoted
from whosup.formula import tree
from whosup.formula.dice import check_pool
from whosup.formula.spelling import MODIFIER, ForeignDice, foreign_dice, standard
from whosup.formula.tree import Node, number
from whosup.text import plain

LENGTH_LIMIT = 1000
LEVEL_LIMIT = 50
KEYWORDS = frozenset({"if", "then", "else", "and", "or", "not", "yes", "no", "min", "max"})

_GRAMMAR = r"""
?start: formula
?formula: "if" formula "then" formula "else" formula -> choose
        | either
?either: both ("or" both)*
?both: denial ("and" denial)*
?denial: "not" denial -> deny
       | sum COMPARE sum -> compare
       | sum COMPARE WORD -> is_word
       | sum
?sum: product ((PLUS | MINUS) product)*
?product: signed (TIMES signed)*
?signed: MINUS signed -> minus
       | PLUS signed -> plus
       | atom
?atom: NUMBER -> whole
     | CHANCE -> chance
     | "yes" -> yes
     | "no" -> no
     | NAME -> name
     | NAME "(" formula ("," formula)* ")" -> call
     | "(" formula ")"
     | [pool] die [MODIFIERS] -> dice
?pool: NUMBER -> whole
     | "(" formula ")"
?die: DIE -> sides
    | _OPEN_DIE formula ")"
    | FACES -> faces

DIE.3: /d([0-9]+|%)(?=<modifier>+(?!\w)|\W|$)/
_OPEN_DIE.3: /d\(/
FACES.3: /d\[[^\]]*\]/
MODIFIERS.3: /(?<=[0-9%)\]])<modifier>+(?!\w)/
CHANCE.2: /[0-9]+(\.[0-9])?\s*%/
NUMBER: /[0-9]+/
NAME: /[^\W\d]\w*(\.[^\W\d]\w*)?/
WORD: /'[^']*'|"[^"]*"/
COMPARE: /<=|>=|==|!=|<|>|=/
PLUS: "+"
MINUS: "-"
TIMES: /[*\/]/
%ignore /\s+/
""".replace("<modifier>", MODIFIER)
_SIGNS = str.maketrans({"−": "-", "–": "-", "×": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!="})
_HINTS = {
    r"[.,]\d": "numbers are whole, so write 1.5 as 3 / 2",
    r"x\b|x\d": "multiply with *",
    r"if\b": "put brackets round an if that is part of a sum",
    r"d[\d%]": "a number of dice that is not a plain number goes in brackets, like (level)d6",
    r"\(": "put a sign before the bracket, as in 2 * (d6 + 1)",
    r"[<>]": "join two comparisons with and",
}


def _modified(dice: tree.Dice, modifier: str) -> tree.Dice:
    word, sign, digits = re.findall(r"([a-z!]+)([<>=]*)([0-9]*)", modifier)[0]
    amount = int(digits or 1)
    test = tree.FaceTest(sign if sign.strip("=") else "==", amount)
    if word[0] == "k":
        if amount < 1:
            raise Refused("at least 1 die must be kept")
        return replace(dice, keep=amount, lowest=word == "kl")
    if word[0] == "d":
        return replace(dice, drop=amount, lowest=word == "dh")
    if word[0] == "r":
        return replace(dice, style=replace(dice.style, reroll=test, until_it_holds=word == "rr"))
    style = replace(dice.style, explodes=True) if word == "!" else replace(dice.style, hits=test)
    return replace(dice, style=style)


@v_args(inline=True)
class _Build(Transformer[Token, Node]):
    def whole(self, digits: str) -> Node:
        if int(digits) > tree.BIGGEST:
            raise OverLimit(f"{quoted(digits)} is over the limit of {tree.BIGGEST:,}")
        return number(int(digits))

    def chance(self, text: str) -> Node:
        tenths = float(text.rstrip("%")) * 10
        if tenths > 1000:
            raise Refused("a chance is at most 100%")
        sides, hits = (1000, round(tenths)) if round(tenths) % 10 else (100, round(tenths) // 10)
        return tree.Compare((tree.Dice((number(1), number(sides))), number(hits)), "<=")

    def yes(self) -> Node:
        return number(1)

    def no(self) -> Node:
        return number(0)

    def name(self, name: str) -> Node:
        return tree.Name((), str(name))

    def call(self, name: str, *parts: Node) -> Node:
        return tree.Call(parts, str(name))

    def sides(self, die: str) -> Node:
        return number(100 if die == "d%" else int(die[1:]))

    def faces(self, written: str) -> tree.Faces:
        inside = written[2:-1].strip()
        if inside.isidentifier():
            return tree.Faces(inside)
        if not re.fullmatch(r"[-+]?[0-9]{1,6}(\s*,\s*[-+]?[0-9]{1,6})*", inside):
            raise Refused(f"{quoted(written)} should list whole numbers, like d[0,0,1,2], or name a die")
        values = tuple(map(int, inside.split(",")))
        return tree.Faces(",".join(map(str, values)), values, tuple(map(str, values)))

    def dice(self, pool: Node | None, die: Node | tree.Faces, modifiers: str | None) -> Node:
        faces, sides = (None, die) if isinstance(die, Node) else (die, number(len(die.values) or 1))
        parts = (pool or number(1), sides)
        check_pool(*(part.number if isinstance(part, tree.Number) else 1 for part in parts))
        dice, kinds = tree.Dice(parts, style=tree.Style(faces), modifiers=str(modifiers or "")), set[str]()
        if "!!" in dice.modifiers:
            raise ForeignDice.of("!!")
        for modifier in re.findall(MODIFIER, dice.modifiers):
            if (kind := modifier[0].replace("d", "k")) in kinds:
                raise Refused(f"{quoted(dice.modifiers)} keeps, rerolls, explodes or counts hits twice")
            dice, kinds = _modified(dice, modifier), kinds | {kind}
        return dice

    def minus(self, _: str, part: Node) -> Node:
        return number(-part.number) if isinstance(part, tree.Number) else tree.Minus((part,))

    def plus(self, _: str, part: Node) -> Node:
        return part

    def sum(self, *items: Node | str) -> Node:
        parts = tuple(item for item in items if isinstance(item, Node))
        return tree.Chain(parts, tuple(map(str, items[1::2])))

    product = sum

    def compare(self, left: Node, sign: str, right: Node) -> Node:
        return tree.Compare((left, right), "==" if sign == "=" else str(sign))

    def is_word(self, name: Node, sign: str, word: str) -> Node:
        if sign not in ("=", "==", "!=") or not isinstance(name, tree.Name):
            raise Refused("a word can only be compared with a name, by == or !=")
        test = tree.IsWord((), name.name, word[1:-1])
        return tree.Not((test,)) if sign == "!=" else test

    def deny(self, part: Node) -> Node:
        return tree.Not((part,))

    def both(self, *parts: Node) -> Node:
        return tree.Logic(parts, "and")

    def either(self, *parts: Node) -> Node:
        return tree.Logic(parts, "or")

    def choose(self, *parts: Node) -> Node:
        return tree.If(parts)


@cache
def _parser() -> Lark:
    # Building nodes as the parser reduces needs no recursion, however deep the formula.
    return Lark(_GRAMMAR, parser="lalr", lexer="basic", transformer=_Build())


@lru_cache(maxsize=1024)
def parse(text: str) -> Node:
    if len(text) > LENGTH_LIMIT:
        raise OverLimit(f"the formula is over the limit of {LENGTH_LIMIT:,} characters")
    typed = standard(plain(text).translate(_SIGNS).casefold())
    try:
        node: Node = _parser().parse(typed)  # type: ignore[assignment]
    except UnexpectedInput as error:
        raise _foreign_dice_at(typed, error) or Refused(_misread(typed, error)) from None
    brackets = max(accumulate((char == "(") - (char == ")") for char in typed))
    if max(brackets, *(level - 1 for _, level in tree.walk(node))) > LEVEL_LIMIT:
        raise OverLimit(f"the formula is over the limit of {LEVEL_LIMIT} levels")
    return node


def _foreign_dice_at(text: str, error: UnexpectedInput) -> Refused | None:
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        return None
    words = re.finditer(r"[\w!<>=%]+", text)
    word = next((word[0] for word in words if word.start() <= (error.pos_in_stream or 0) < word.end()), "")
    return foreign_dice(word)


def _misread(text: str, error: UnexpectedInput) -> str:
    if not text.strip():
        return "the formula is empty"
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        lacks = "a closing bracket" if text.count("(") > text.count(")") else "something at its end"
        if len(re.findall(r"\bif\b", text)) > len(re.findall(r"\belse\b", text)):
            lacks = 'part of "if ... then ... else ..."'
        return f"the formula {quoted(text)} lacks {lacks}"
    rest = text[error.pos_in_stream or 0 :]
    hint = next((f"; {hint}" for start, hint in _HINTS.items() if re.match(start, rest)), "")
    return f"the formula {quoted(text)} cannot be read from {quoted(rest)} on{hint}"
