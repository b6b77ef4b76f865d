"""Ranges as old books write them. A book's "2-8" means 2d4, but a formula reads it as 2 minus 8."""

import re
from typing import NamedTuple

from whosup.errors import Refused
from whosup.formula import tree
from whosup.formula.dice import SIDES_LIMIT
from whosup.formula.grammar import parse
from whosup.formula.tree import Node

_REAL_DICE = (6, 4, 8, 10, 12, 20, 100, 3, 2)
_MOST_DICE = 20


class BookRange(NamedTuple):
    low: int
    high: int

    @property
    def dice(self) -> str | None:
        """Dice with this lowest and highest total: real ones if any will do, with the smallest bonus."""
        spread = self.high - self.low
        fits = [(spread // (sides - 1), sides) for sides in _REAL_DICE if spread % (sides - 1) == 0]
        # Each die shows at least 1, and books seldom subtract more than 1 from a handful of dice.
        fits = [(count, sides) for count, sides in fits if count <= min(self.low + 1, _MOST_DICE)]
        if not fits and spread >= SIDES_LIMIT:
            return None
        count, sides = min(
            fits,
            key=lambda fit: (fit[1] < 4 and fit[0] > 1, abs(self.low - fit[0]), fit[0]),
            default=(1, spread + 1),
        )
        return f"{count}d{sides}{self.low - count:+}".removesuffix("+0")

    @property
    def advice(self) -> str:
        return f"to roll from {self.low} to {self.high}, write {self.dice or 'dice, such as 2d6'}"

    def __str__(self) -> str:
        return f"{self.low}-{self.high} is read as {self.low} minus {self.high}"


def range_within(formula: Node) -> BookRange | None:
    """Find a sum without dice that begins by taking a larger number from a smaller, as "1-6 + might" does."""
    for node, _ in tree.walk(formula):
        match node:
            case tree.Chain(parts=(tree.Number(number=low), tree.Number(number=high), *_), signs=("-", *_)):
                if 0 <= low < high and not tree.has_dice(node):
                    return BookRange(low, high)
    return None


def typed_range(text: str) -> BookRange | None:
    """Find a range in what someone typed, which need not be a formula: "2 to 8" counts too."""
    try:
        return range_within(parse(re.sub(r"(?<=\d) *(?:to|—) *(?=\d)", "-", text)))
    except Refused:
        return None
