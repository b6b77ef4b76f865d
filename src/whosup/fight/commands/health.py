"""Damage and healing."""

import re

from whosup.errors import Refused, unknown
from whosup.fight import mobs
from whosup.fight.clock import Clock
from whosup.fight.commands.registry import verb
from whosup.fight.draft import Draft
from whosup.fight.names import Names, Who
from whosup.fight.state import Combatant, Stats
from whosup.fight.typed import amount
from whosup.fight.words import Command
from whosup.fight.wounds import restat
from whosup.formula.tree import BIGGEST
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


def _read(draft: Draft, command: Command) -> tuple[list[Who], Field, int, str]:
    names, text = _names_and_amount(command.words)
    whom = Names(draft).several(" ".join(names))
    tracks = {name: stat for name, stat in draft.rule.stats.items() if stat.track or name == "hp"}
    track = command.take("track") or "hp"
    if (stat := find(tracks.values(), track)) is None:
        raise unknown("track", track, tracks)
    named = {name.casefold(): value for name, value in draft.rule.file.amounts.items()}
    if text.casefold() in named:
        return whom, stat, named[text.casefold()], ""
    value, working = amount(draft, text, command.verb, whom[0].members[0].name)
    if value < 0 and not working:
        raise Refused(f"{command.verb} is at least 0, not {value}")
    return whom, stat, max(0, value), working


def _apply(clock: Clock, member: Combatant, track: Field, harm: int, words: str, working: str) -> None:
    """Harm takes HP away and fills any other track; negative harm heals."""
    draft = clock.draft
    present = draft.stat(member, track.name)
    changes: Stats = {}
    left = "no HP is kept for them"
    if track.name != "hp":
        most = BIGGEST if track.max is None else track.max
        changes[track.name] = value = min(most, max(track.min or 0, int(present or 0) + harm))
        left = f"{track.name} {value}"
    elif present is not None:
        most = int(member.stats["max_hp"] or 0)
        changes["hp"] = value = min(most, max(0, int(present) - harm))
        left = f"HP {value}/{most}"
    draft.say(member.id, words, detail="; ".join(filter(None, (working, left))), to="party")
    restat(clock, member, changes)


@verb("damage NAME[,NAME...] N [track=TRACK]", (2, None), ("track",))
def damage(clock: Clock, command: Command) -> None:
    """Hurt one combatant or several, each by N."""
    draft = clock.draft
    whom, track, dealt, working = _read(draft, command)
    attacker = draft.now.up and draft.lead(draft.slots[draft.now.up.slot])
    hurt = set()
    for member in [member for who in whom for member in who.members]:
        harm = _surprise_attack(draft, attacker, member, dealt) if attacker else dealt
        kind = "" if track.name == "hp" else f" {track.name}"
        _apply(clock, member, track, harm, f" takes {harm}{kind}", working)
        hurt |= {member.id} if harm else set()
    for slot in [draft.slots[id] for id in sorted({draft.combatants[id].slot for id in hurt})]:
        struck = [member for member in draft.standing(slot) if member.id in hurt]
        if struck and clock.can_spoil(slot):
            whole_mob = len(struck) == len(draft.standing(slot))
            for part in [slot] if whole_mob else [mobs.split(draft, m, "they were hit") for m in struck]:
                clock.spoil(part)


def _surprise_attack(draft: Draft, attacker: Combatant, target: Combatant, dealt: int) -> int:
    formula, section = draft.rule.surprise_attack, draft.rule.file.surprise_attack
    friendly = draft.stat(attacker, "side") == draft.stat(target, "side")
    if formula is None or section is None or target.aware or target.down or friendly or not dealt:
        return dealt
    harm = max(0, formula(draft.rule.env(attacker.stats) | {"damage": dealt}))
    detail = "" if harm == dealt else f"{dealt} becomes {harm}"
    draft.say(target.id, f" is unaware: a {section.name} by ", attacker.slot, detail=detail, notice=True)
    return harm


@verb("heal NAME[,NAME...] N [track=TRACK]", (2, None), ("track",))
def heal(clock: Clock, command: Command) -> None:
    """Heal one combatant or several, each by N."""
    whom, track, healed, working = _read(clock.draft, command)
    for member in [member for who in whom for member in who.members]:
        kind = "" if track.name == "hp" else f" {track.name}"
        _apply(clock, member, track, -healed, f" heals {healed}{kind}", working)
    clock.draft.nudged = True
