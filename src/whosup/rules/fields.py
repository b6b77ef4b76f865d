"""Stats and settings: what kind of value each takes, and how a typed one is read."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from whosup.errors import Refused, bad_value, concerning, for_forms, quoted, reworded, unknown
from whosup.formula.grammar import parse
from whosup.formula.ranges import typed_range
from whosup.formula.tree import BIGGEST
from whosup.rules.notation import Notation
from whosup.text import checked_name, word_key

Value = bool | int | str | None
Kind = Literal["number", "flag", "word", "pick", "text", "formula"]

PARTY = "party"
_LABELS = {
    "hp": "HP",
    "max_hp": "Max HP",
    "ac": "AC",
    "real": "Real dice",
    "autopass": "Passes on bids",
    "hit": "To hit",
    "deals": "Damage",
    "does": "Usual action",
}
_FLAGS = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}


@dataclass(frozen=True)
class Field:
    """A stat or a setting. A word is one of `options`; a pick is too, and stands for its number."""

    name: str
    kind: Kind
    about: str = ""
    default: Value = None
    min: int | None = None
    max: int | None = None
    usual: tuple[int, int] | None = None
    options: Mapping[str, int] = field(default_factory=dict)
    also: tuple[str, ...] = ()
    required: bool = False
    track: bool = False
    initiative: bool = False
    many: bool = False
    sets: str | None = None
    plus: str | None = None
    ours: bool = False
    decimals: int = 0
    otherwise: str | None = None
    """The formula that stands in for a number that has been given no value."""
    variable: bool = False
    """The rule's triggers keep this number, and it belongs to one fight."""
    drains: bool = False
    """Damage lowers this track, as it does HP."""
    or_formula: bool = False
    """A formula may be given in place of one of the options."""

    @property
    def label(self) -> str:
        """What forms and the log call it: "Armour penalty", if that is another name for acp."""
        longest = self.name if self.name in COMMON_STATS else max([self.name, *self.also[:1]], key=len)
        return stat_label(longest)

    def read(self, text: str) -> Value:
        """The value that a user means by `text`."""
        with concerning(self.name):
            return self._read(text.strip())

    def _read(self, text: str) -> Value:
        if self.default is None and not self.required and text.casefold() in ("", "none"):
            return next((option for option in self.options if word_key(option) == word_key(text)), None)
        match self.kind:
            case "number" if self.decimals:
                return self.from_formula(self.within(Notation(self.decimals).read(text, self.name)))
            case "number":
                return self.within(whole(text, self.name))
            case "flag":
                return flag(text, self.name)
            case "word" if self.or_formula and word_key(text) not in map(word_key, self.options):
                return text
            case "word" | "pick":
                return ", ".join(map(self._option, text.split(",") if self.many else [text]))
            case "formula":
                with advising_dice(text):
                    parse(text)
                return text
        return checked_name(text, self.name)

    def _option(self, text: str) -> str:
        for option in self.options:
            if word_key(option) == word_key(text):
                return option
        raise unknown(f"{self.name} called", text.strip(), self.options)

    def within(self, number: int) -> int:
        if (nearest := self.nearest(number)) != number:
            limit, given = map(Notation(self.decimals).value, (nearest, number))
            bound = "least" if number < nearest else "most"
            problem = f"at {bound} {limit:,}, not {given}"
            raise for_forms(Refused(f"{self.name} is {problem}"), f"this must be {problem}", self.name)
        return number

    def nearest(self, number: int) -> int:
        """The allowed number that is closest to this one. Both are as formulas see them."""
        low, high = -BIGGEST if self.min is None else self.min, BIGGEST if self.max is None else self.max
        return int(max(low * 10**self.decimals, min(high * 10**self.decimals, number)))

    def from_formula(self, number: int) -> Value:
        """The value to keep for a formula's result. A fraction is kept as text, which is exact."""
        value = Notation(self.decimals).value(number)
        return bool(number) if self.kind == "flag" else value if isinstance(value, int) else str(value)

    def in_formula(self, value: Value) -> int | str:
        if self.kind == "pick":
            return sum(self.options[name] for name in str(value).split(", ")) if value else 0
        if value is None and self.otherwise:
            return ""
        if self.kind in ("number", "flag"):
            return int(Decimal(value or 0) * 10**self.decimals) if self.decimals else int(value or 0)
        return str(value or "")


@contextmanager
def advising_dice(text: str) -> Iterator[None]:
    """If `text` is refused and is a range such as 2-8, add the dice that give that range to the message."""
    try:
        yield
    except Refused as error:
        if found := typed_range(text):
            raise reworded(error, lambda words: f"{words}; {found.advice}") from None
        raise


def is_whole(text: str) -> bool:
    return re.fullmatch(r"[-+−–]?[0-9]+", text) is not None


def whole(text: str, what: str, low: int = -BIGGEST) -> int:
    if not is_whole(text):
        raise bad_value(what, f"needs a whole number, not {quoted(text)}")
    if len(text) > 20:
        raise bad_value(what, f"is over the limit of {BIGGEST:,}")
    return Field(what, "number", min=low).within(int(re.sub("[−–]", "-", text)))


def flag(text: str, what: str) -> bool:
    if text.casefold() not in _FLAGS:
        raise bad_value(what, f"is yes or no, not {quoted(text)}")
    return _FLAGS[text.casefold()]


def written(value: Value) -> str:
    """A value as it would be typed."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else str(value)


def all_written(values: Mapping[str, Value]) -> dict[str, str]:
    """Without those that have no value."""
    return {name: written(value) for name, value in values.items() if value is not None}


def stat_label(name: str) -> str:
    """A stat's name as a character sheet would print it."""
    return _LABELS.get(name) or (name[:1].upper() + name[1:]).replace("_", " ")


def _words(*options: str) -> dict[str, int]:
    return {option: place for place, option in enumerate(options)}


COMMON_STATS = {
    stat.name: stat
    for stat in (
        Field("side", "text", "The players' characters are in the party", "foes"),
        Field("hp", "number", "Hit points; at 0 they are down", min=0),
        Field("max_hp", "number", "The most that healing brings them to", min=0),
        Field("hidden", "flag", "The players do not know that they are there", False),
        Field("alias", "text", "The name that the players see"),
        Field("real", "flag", "They roll real dice, and the fight waits for them", False),
        Field("autopass", "flag", "Bids do not wait for them", False),
        Field("ac", "number", "Armour class"),
        Field("hit", "formula", "A chance such as 55%, or a test such as d20 + 4 >= target.ac"),
        Field("deals", "formula", "What a hit deals, such as 1d8 + 3"),
        Field("does", "text", "Their action, or several in turn with commas between"),
        Field("target", "word", "Whom they attack", "random", options=_words("random", "first", "weakest")),
        Field(
            "tactic",
            "word",
            "How they bid: a named tactic, or a formula that gives the bid",
            "never",
            options=_words("never", "first", "bonus", "first-reserve", "bonus-reserve"),
            or_formula=True,
        ),
        Field("reserve", "number", "The HP that a reserve tactic keeps; by default, half", min=0),
    )
}
COMMON_SETTINGS = {
    "ties": Field(
        "ties",
        "word",
        "Who wins a tie that the rule leaves open: one drawn by lot, or whoever was added first",
        "lot",
        options=_words("lot", "added"),
    )
}
