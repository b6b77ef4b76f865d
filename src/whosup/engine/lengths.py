"""Lengths of time as a GM types them, such as "2 rounds", "1d4 turns" or "8 hours"."""

import re
from fractions import Fraction

from whosup.engine.draft import Draft
from whosup.engine.parse_stats import amount
from whosup.engine.state import Moment
from whosup.errors import Refused

_NUMBER = r"\d{1,9}(?:\.\d{1,3})?"
AMOUNT = rf"(\d*d\d+(?: ?[-+*] ?(?:\d*d)?\d+){{0,5}}|{_NUMBER}|an?(?= ))"
AMOUNT_OF_TIME = rf"{AMOUNT} ?(count|second|sec|s|round|minute|min|hour|hr)s?"
"""Its two groups are the amount and the unit."""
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


def moment_after(draft: Draft, text: str, unit: str, what: str) -> tuple[Moment, str]:
    """When so much time will have passed, and the sum behind it if it was rolled."""
    length, working = how_many(draft, text, what)
    in_a_round = draft.clock.in_a_round(draft.rule, _UNITS.get(unit.casefold(), unit.casefold()))
    return draft.clock.after(draft, length / in_a_round), working
