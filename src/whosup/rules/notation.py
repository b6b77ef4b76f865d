"""How a rule writes its numbers. Inside the program every number is whole."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from whosup.errors import bad_value, quoted
from whosup.formula.tree import BIGGEST
from whosup.text import word_key


@dataclass(frozen=True)
class Notation:
    decimals: int = 0
    """With 2, the number 625 is written 6.25."""
    symbols: Mapping[str, int] = field(default_factory=dict)
    """With s worth 100 and a worth 1, the number 201 is written 2s1a."""
    labels: Mapping[int, str] = field(default_factory=dict)

    def show(self, number: int) -> str:
        if number in self.labels:
            return self.labels[number]
        if self.symbols and number >= 0:
            left, written = number, ""
            for symbol, worth in sorted(self.symbols.items(), key=lambda pair: -pair[1]):
                count, left = divmod(left, worth)
                written += f"{count}{symbol}"
            return str(number) if left else written
        return str(self.value(number))

    def value(self, number: int) -> int | float:
        """The number as programs read it."""
        whole, rest = divmod(number, 10**self.decimals)
        return number / 10**self.decimals if rest else int(whole)

    def read(self, text: str, what: str) -> int:
        labelled = (number for number, label in self.labels.items() if word_key(label) == word_key(text))
        if (number := next(labelled, None)) is None:
            number = self._in_symbols(text) if self.symbols else self._in_digits(text)
        if number is None:
            raise bad_value(what, f"needs {self._described}, not {quoted(text)}")
        if abs(number) > BIGGEST * 10**self.decimals:
            raise bad_value(what, f"is over the limit of {BIGGEST:,}")
        return number

    @property
    def example(self) -> str:
        """A total in symbols, or nothing if the rule has none."""
        return "".join(f"{len(self.symbols) - place}{symbol}" for place, symbol in enumerate(self.symbols))

    @property
    def _described(self) -> str:
        if self.symbols:
            return f"symbols, such as {self.example}"
        return f"a number with at most {self.decimals} decimals" if self.decimals else "a whole number"

    def _in_digits(self, text: str) -> int | None:
        if not re.fullmatch(r"[-+−–]?[0-9]{1,20}([.,][0-9]{1,9})?", text):
            return None
        scaled = Decimal(re.sub("[−–]", "-", text).replace(",", ".")) * 10**self.decimals
        return int(scaled) if scaled == int(scaled) else None

    def _in_symbols(self, text: str) -> int | None:
        """Both "2s1a" and "ssa" will do, and "0" or "-" is a blank."""
        text = "".join(text.casefold().split())
        one = rf"([0-9]{{0,9}})([{''.join(self.symbols)}])"
        if text not in ("0", "-") and not re.fullmatch(f"(?:{one})+", text):
            return None
        return sum(int(count or 1) * self.symbols[symbol] for count, symbol in re.findall(one, text))
