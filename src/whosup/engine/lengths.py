"""Lengths of time as a GM types them, such as "2 rounds", "1d4 turns" or "8 hours"."""

import re
from fractions import Fraction
from typing import NamedTuple

from whosup.engine.draft import Draft
from whosup.engine.parse_stats import amount
from whosup.engine.state import Moment
from whosup.errors import Refused

_NUMBER = r"\d{1,9}(?:\.\d{1,3})?"
AMOUNT = rf"(\d*[dw]\d+(?: ?[-+*x×] ?(?:\d*[dw])?\d+){{0,5}}|{_NUMBER}|an?(?= ))"
AMOUNT_OF_TIME = rf"{AMOUNT} ?(count|second|sec|s|round|minute|min|hour|hr)s?"
"""Its two groups are the amount and the unit."""
NEEDS_AN_AMOUNT = "this needs a number such as 3, or dice such as 1d4"
_UNITS = {"s": "second", "sec": "second", "min": "minute", "hr": "hour"}


def how_many(draft: Draft, text: str, what: str) -> tuple[Fraction, str]:
    """An `AMOUNT`, and the sum behind it if it was rolled. `what` begins the refusal of a 0."""
    if text.casefold() in ("a", "an"):
        return Fraction(1), ""
    if not re.fullmatch(_NUMBER, text):
        rolled, working = amount(draft, text, "a length", "")
        return Fraction(max(1, rolled)), working
    if not Fraction(text):
        raise Refused(f"{what} more than 0")
    return Fraction(text), ""


class Length(NamedTuple):
    ends: Moment
    words: str
    """Such as "3 rounds"."""
    working: str
    """The sum behind it, if it was rolled."""


def length_of(draft: Draft, text: str, unit: str, what: str) -> Length:
    """An `AMOUNT_OF_TIME` from now."""
    number, working = how_many(draft, text, what)
    unit = _UNITS.get(unit.casefold(), unit.casefold())
    ends = draft.clock.after(draft, number / draft.clock.in_a_round(draft.rule, unit))
    return Length(ends, f"{float(number):.12g} {unit}{'s' * (number != 1)}", working)
