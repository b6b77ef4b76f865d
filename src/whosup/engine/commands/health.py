"""Damage and healing."""

import re
from contextlib import suppress
from dataclasses import replace

from whosup.engine import health
from whosup.engine.draft import Draft
from whosup.engine.names import Names
from whosup.engine.parse_stats import health_amount
from whosup.engine.state import Combatant
from whosup.engine.tokenize import Command
from whosup.engine.verbs import ForPlayers, verb
from whosup.errors import Refused, concerning, unknown, with_hint
from whosup.formula.grammar import parse
from whosup.formula.spelling import standard
from whosup.rules.fields import Field
from whosup.rules.rule import find

_OPERATORS = tuple("+-−–*×/")
_LONGEST_AMOUNT = 20
"""In words."""


def _names_and_amount(words: list[str]) -> tuple[list[str], str]:
    """The amount is the last word, or the last few if it is a sum with spaces, such as 1d8 + 3."""
    first = len(words) - 1
    while first > 1:
        before, amount = words[first - 1], " ".join(words[first:])
        joined_by_sign = before.endswith(_OPERATORS) or words[first] in _OPERATORS
        added_to_dice = amount.startswith(_OPERATORS) and re.search(r"(?i)\b\d*[dw]\d+$", before)
        if not (joined_by_sign or added_to_dice or amount.count(")") > amount.count("(")):
            break
        first -= 1
    return words[:first], " ".join(words[first:])


def _with_words_in_the_amount(draft: Draft, words: list[str]) -> tuple[list[Combatant], str] | None:
    """The targets and the amount, if that is written as in a book: "1d8 + 3 slashing" or "7 (2d6)"."""
    # The shortest name is tried last, so that in "Orc 2 1d8 fire" the 2 is the orc's.
    for first in range(len(words) - 2, max(0, len(words) - _LONGEST_AMOUNT), -1):
        amount = " ".join(words[first:]).casefold()
        with suppress(Refused):
            if parse(amount) and standard(amount) != amount:
                return _members(draft, " ".join(words[:first])), amount
    return None


def _read(draft: Draft, command: Command) -> tuple[list[Combatant], Field, int, str]:
    """The targets, the track, the amount, and the sum behind it if it was rolled."""
    names, text = _names_and_amount(command.words)
    try:
        whom = _members(draft, " ".join(names))
    except Refused:
        if not (found := _with_words_in_the_amount(draft, command.words)):
            raise
        whom, text = found
    tracks = {name: stat for name, stat in draft.rule.stats.items() if stat.track or name == "hp"}
    track = command.take("track") or "hp"
    if (stat := find(tracks.values(), track)) is None:
        raise unknown("track", track, tracks)
    # A kind of damage is otherwise skipped, but this rule has a track for it.
    if meant := find((each for each in tracks.values() if each is not stat), text.rpartition(" ")[2]):
        raise with_hint(f"{meant.name} is a damage track of its own", f"write track={meant.name}")
    with concerning("amount"):
        return whom, stat, *health_amount(draft, text, command.verb, whom[0].name)


def _members(draft: Draft, names: str) -> list[Combatant]:
    return [member for who in Names(draft).several(names) for member in who.members]


_OWN_HEALTH = ForPlayers((1, 1), ("track",))


@verb(
    "damage NAME[,NAME...] N [half=NAME,...] [track=TRACK]", (2, None), ("half", "track"), players=_OWN_HEALTH
)
def damage(draft: Draft, command: Command) -> None:
    """Deal damage to one combatant or several. Any who save can take half."""
    half, by = command.take("half"), health.acting(draft)
    whom, track, dealt, working = _read(draft, command)
    saved = {} if half is None else {member.id: member for member in _members(draft, half)}
    health.damage(draft, [member for member in whom if member.id not in saved], track, dealt, working, by)
    health.damage(draft, list(saved.values()), track, dealt // 2, f"half of {working or dealt}", by)


@verb("heal NAME[,NAME...] N [track=TRACK]", (2, None), ("track",), players=_OWN_HEALTH)
def heal(draft: Draft, command: Command) -> None:
    """Heal one combatant or several."""
    health.heal(draft, *_read(draft, command), by=health.acting(draft))


@verb("temp NAME[,NAME...] N", (2, None), players=ForPlayers((1, 1)))
def temp(draft: Draft, command: Command) -> None:
    """Give temporary HP, which are lost first. They do not stack."""
    whom, _, given, working = _read(draft, command)
    for member in whom:
        # Dice that happen to show 0 are not an order to end them.
        has = max(given, member.temp_hp) if given or working else 0
        draft.put_aside(replace(member, temp_hp=has))
        kept = f"{given} would be fewer" if has > given else working
        draft.say(member.id, f" has {has or 'no'} temporary HP", detail=kept, to="party")
