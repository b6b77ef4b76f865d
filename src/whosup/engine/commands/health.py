"""Damage and healing."""

import re

from whosup.engine import health
from whosup.engine.draft import Draft
from whosup.engine.names import Names
from whosup.engine.parse_stats import amount
from whosup.engine.state import Combatant
from whosup.engine.tokenize import Command
from whosup.engine.verbs import ForPlayers, verb
from whosup.errors import Refused, unknown
from whosup.rules.fields import Field
from whosup.rules.rule import find

_OPERATORS = tuple("+-−–*×/")


def _names_and_amount(words: list[str]) -> tuple[list[str], str]:
    """The amount is the last word, or the last few if it is a sum with spaces, such as 1d8 + 3."""
    first = len(words) - 1
    while first > 1:
        before, amount = words[first - 1], " ".join(words[first:])
        joined_by_sign = before.endswith(_OPERATORS) or words[first] in _OPERATORS
        added_to_dice = amount.startswith(_OPERATORS) and re.search(r"(?i)\b\d*d\d+$", before)
        if not (joined_by_sign or added_to_dice or amount.count(")") > amount.count("(")):
            break
        first -= 1
    return words[:first], " ".join(words[first:])


def _read(draft: Draft, command: Command) -> tuple[list[Combatant], Field, int, str]:
    """The targets, the track, the amount, and the sum behind it if it was rolled."""
    names, text = _names_and_amount(command.words)
    whom = [member for who in Names(draft).several(" ".join(names)) for member in who.members]
    tracks = {name: stat for name, stat in draft.rule.stats.items() if stat.track or name == "hp"}
    track = command.take("track") or "hp"
    if (stat := find(tracks.values(), track)) is None:
        raise unknown("track", track, tracks)
    named = {name.casefold(): value for name, value in draft.rule.file.amounts.items()}
    if text.casefold() in named:
        return whom, stat, named[text.casefold()], ""
    value, working = amount(draft, text, command.verb, whom[0].name)
    if value < 0 and not working:
        raise Refused(f"{command.verb} is at least 0, not {value}")
    return whom, stat, max(0, value), working


_OWN_HEALTH = ForPlayers((1, 1), ("track",))


@verb("damage NAME[,NAME...] N [track=TRACK]", (2, None), ("track",), players=_OWN_HEALTH)
def damage(draft: Draft, command: Command) -> None:
    """Hurt one combatant or several, each by N."""
    health.damage(draft, *_read(draft, command), by=health.acting(draft))


@verb("heal NAME[,NAME...] N [track=TRACK]", (2, None), ("track",), players=_OWN_HEALTH)
def heal(draft: Draft, command: Command) -> None:
    """Heal one combatant or several, each by N."""
    health.heal(draft, *_read(draft, command), by=health.acting(draft))
