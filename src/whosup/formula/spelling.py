"""Dice as people and books write them, put in the one notation that the grammar reads."""

import re
from typing import Self

from whosup.errors import Refused, quoted

MODIFIER = r"(?:k[hl]?[0-9]*|d[hl][0-9]*|r[ro]?(?:<=?|=)?[0-9]+|cs(?:[<>]=?|=)[0-9]+|!(?!=(?!=)))"
"""What may follow a die, such as the kh3 of 4d6kh3."""

# Only these are skipped. Any other word may be a stat without its sign, or a way to roll such as "advantage".
_DAMAGE_TYPES = (
    "acid|bleed|bludgeoning|cold|electricity|fire|force|lightning|mental|necrotic|negative|piercing|poison|"
    "positive|precision|psychic|radiant|slashing|sonic|spirit|thunder|vitality|void|damage|dmg|hp"
)
_AMOUNT = rf"(?:(?<![\w.])(?:[0-9]*d(?:[0-9]+|%){MODIFIER}*|[0-9]+)|\))"
_GERMAN_DIE = re.compile(rf"(?<![\w.])([0-9]*)w(?=(?:[0-9]+|%){MODIFIER}*(?:x[0-9(]|(?!\w)))")
_SPACED_DIE = re.compile(r"(?<![\w.])([0-9]+) +[dw] +(?=[0-9])")
_TIMES = re.compile(rf"({_AMOUNT}) *x *(?=[0-9(]|d[0-9])")
_TYPED = re.compile(rf"({_AMOUNT})(?: +(?:{_DAMAGE_TYPES})\b| *[(\[](?:{_DAMAGE_TYPES})[)\]]){{1,2}}")
_PLUS = re.compile(rf"({_AMOUNT}),? +plus\b")
_AVERAGED = re.compile(
    r"(?<![\w.])([0-9]{1,9}) *(\( *([0-9]{1,4})d([0-9]{1,4}) *(?:([-+]) *([0-9]{1,9}) *)?\))"
)
_NAMED_DIE_OR_WORD = re.compile(r"""('[^']*'|"[^"]*"|d\[[^\]]*\])""")
_FOREIGN = re.compile(r"[0-9]*(?:[dw][0-9]+[a-z!].*|df(?:\W.*)?)")


class ForeignDice(Refused):
    """Surely dice, but in a notation that the grammar lacks."""

    @classmethod
    def of(cls, written: str) -> Self:
        return cls(
            f"{quoted(written)} is a dice notation that whosup does not know. It can roll 2d6+3, d%, d6x10, "
            "4d6kh3 (keep the highest 3), 3d6! (exploding), d6r1 (reroll a 1), 8d6cs>=5 (count the hits) "
            "and dice with faces of their own, such as 4d[-1,0,1]"
        )


def standard(text: str) -> str:
    """Rewrite 2w6, d6x10, "1d8 + 3 slashing" and "7 (2d6)". The text must be in small letters already."""
    pieces = _NAMED_DIE_OR_WORD.split(text)
    pieces[::2] = map(_rewritten, pieces[::2])
    return "".join(pieces)


def _rewritten(text: str) -> str:
    text = _GERMAN_DIE.sub(r"\1d", _SPACED_DIE.sub(r"\1d", text))
    text = _PLUS.sub(r"\1 +", _TYPED.sub(r"\1", _TIMES.sub(r"\1 * ", text)))
    return _AVERAGED.sub(_without_average, text)


def _without_average(found: re.Match[str]) -> str:
    """A number far from the average may be meant to multiply the dice, so that is left to be refused."""
    printed, dice, count, sides, sign, bonus = found.groups()
    average = int(count) * (int(sides) + 1) / 2 + int(f"{sign}{bonus}" if sign else 0)
    return dice if abs(int(printed) - average) <= 1 else found[0]


def printed_number(text: str) -> str:
    """The 7 of "7 (2d6)" or "2d6 (7)", for a number that is not rolled. Other text comes back whole."""
    number, dice = r"([0-9]+)(?: *hp)?", r"[0-9]*[dw][0-9][-+−–x×*dw0-9 ]*"
    found = re.fullmatch(rf"(?i){number} *\( *{dice}\)(?: *hp)?|{dice}\({number}\)", text.strip())
    return found[1] or found[2] if found else text


def foreign_dice(word: str) -> ForeignDice | None:
    """The refusal of a word that could not be read, if it looks like dice."""
    return ForeignDice.of(word) if _FOREIGN.fullmatch(word) else None
