"""A creature from another tool's file: a row of a roster, and the attacks that do not fit in a row."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from whosup.files.json_values import Record, as_text
from whosup.text import NAME_LIMIT, free_name, name_key, word_key

ATTACK_LIMIT = 20
"""For one creature, and in one turn."""
LEGENDARY = "Legendary"
"""The title of the counter for legendary actions."""
_TITLE_LENGTH = 40
_TERM = r"(?:\d{0,3}d[1-9]\d{0,2}|\d{1,4})"
_SUM = re.compile(rf"[-+]?{_TERM}(?:[-+]{_TERM}){{0,9}}")


@dataclass(frozen=True, slots=True)
class StatedAttack:
    title: str
    hit: str = ""
    deals: str = ""
    ranged: bool = False
    limited: bool = False
    """It has to recharge, or can be used only so often, so it is no creature's usual attack."""

    @property
    def stats(self) -> dict[str, str]:
        return {key: text for key, text in (("hit", self.hit), ("deals", self.deals)) if text}

    @property
    def mean(self) -> float:
        return _mean(self.deals)


Routine = Sequence[StatedAttack]
"""The attacks of one turn, in order."""


@dataclass(frozen=True, slots=True)
class Creature:
    fields: Record
    attacks: Sequence[StatedAttack] = ()
    routine: Routine = ()
    unread_multiattack: bool = False
    legendary: int = 0
    """How many legendary actions it has between its turns."""
    notes: str = ""
    """Its stat block, for the GM to read."""


def against_ac(bonus: int) -> str:
    return f"d20 {'-' if bonus < 0 else '+'} {abs(bonus)} >= target.ac"


def _terms(text: str) -> list[tuple[int, int]]:
    """Return each term of a sum as its signed count and its sides. A plain number has no sides."""
    tight = re.sub(r"\s", "", re.sub("[−–—]", "-", text[:200].casefold())).replace("+-", "-")
    found = re.findall(r"([-+]?)(?=[\dd])(\d*)(?:d(\d+))?", tight) if _SUM.fullmatch(tight) else []
    return [(int(sign + (count or "1")), int(sides or 0)) for sign, count, sides in found]


@lru_cache(maxsize=256)
def _mean(dice: str) -> float:
    return sum(count * (sides + 1) / 2 if sides else count for count, sides in _terms(dice))


def plain_dice(parts: Iterable[str]) -> str:
    """Add up kinds of damage, as in "2d10 + 8 + 2d6". A part that is no sum of dice is left out."""
    written = []
    for terms in map(_terms, list(parts)[:10]):
        written += [f"{count}d{sides}" for count, sides in terms if sides and count]
        written += [str(flat)] if (flat := sum(count for count, sides in terms if not sides)) else []
    return " + ".join(written).replace("+ -", "- ")


def title_of(name: object) -> str:
    """Return an action's name without remarks such as "(Recharge 6)", or signs that `does` would split at."""
    bare = re.sub(r"\(.*|\[.*|[*_]", "", as_text(name)[:200])
    words = re.sub(r"[,\x00-\x1f]|\+(?!\d)", " ", bare).split()
    return " ".join(words)[:_TITLE_LENGTH].strip(" .:+") or "Strike"


def free_title(title: str, taken: set[str]) -> str:
    """Return this title, numbered if need be, and add its key to those that are taken."""
    title = free_name(title, lambda name: word_key(name) in taken)
    taken.add(word_key(title))
    return title


def distinct(name: str, seen: Counter[str]) -> str:
    """Count a name among those seen. One that is there already gets a number, as in "Orc (2)"."""
    free = name
    while name and seen[name_key(free)]:
        seen[name_key(name)] += 1
        free = f"{name[: NAME_LIMIT - 8]} ({seen[name_key(name)]})"
    seen[name_key(free)] += 1
    return free


def strongest(routines: Iterable[Routine]) -> Routine:
    """Return the one that deals the most on average, or the first of equals."""
    return max(routines, key=lambda routine: sum(attack.mean for attack in routine), default=())


def usual(attacks: Sequence[StatedAttack]) -> Routine:
    """Return the strongest attack that can be made in every turn, if any does damage."""
    harmful = [attack for attack in attacks if attack.deals]
    return strongest([attack] for attack in [each for each in harmful if not each.limited] or harmful)


def armed(fields: Record, attacks: Sequence[StatedAttack], multiattacks: Sequence[Routine]) -> Creature:
    """`multiattacks` has what each such entry of the stat block comes to, which may be nothing."""
    routine = [attack for attack in strongest(multiattacks) if attack.deals][:ATTACK_LIMIT]
    return Creature(fields, attacks, routine or usual(attacks), bool(multiattacks and not routine))
