"""Effects that last."""

import re
from dataclasses import replace
from fractions import Fraction
from math import ceil

from whosup.errors import Refused, unknown
from whosup.fight import effects
from whosup.fight.clock import Clock
from whosup.fight.commands.registry import misused, need_not_ended, verb
from whosup.fight.draft import Draft
from whosup.fight.names import Names, Who
from whosup.fight.state import Effect, Rank
from whosup.fight.words import Command
from whosup.rules.fields import flag
from whosup.text import checked_name, name_key

EFFECT_LIMIT = 1000

_FOR = re.compile(r"for (\d{1,9}(?:\.\d{1,3})?) ?(count|second|sec|s|round|minute|min)s?", re.IGNORECASE)
_UNTIL = re.compile(r"until (?:the )?(start|end) of (.+?)(?:'s (?:next )?turn)?", re.IGNORECASE)


@verb(
    "effect NAME[,NAME...] TITLE [for N counts|seconds|rounds | until start|end of NAME] [secret=yes]",
    (2, None),
    ("secret",),
)
def effect(clock: Clock, command: Command) -> None:
    """Put an effect on someone. Its end is announced."""
    draft = clock.draft
    need_not_ended(clock)
    if len(draft.effects) >= EFFECT_LIMIT:
        raise Refused(f"that is over the limit of {EFFECT_LIMIT:,} effects")
    whom, rest = _bearers(draft, command.words)
    cut = next((at for at, word in enumerate(rest) if at and word.casefold() in ("for", "until")), len(rest))
    title, lasts = checked_name(" ".join(rest[:cut]), "title"), " ".join(rest[cut:])
    secret = flag(command.take("secret") or "no", "secret")
    made = Effect(draft.new_id(), title, tuple(who.id for who in whom), secret=secret)
    ending: tuple[str | int, ...] = ()
    anchor = None
    if timed := _FOR.fullmatch(lasts):
        made, ending = (
            replace(made, at=_after(draft, Fraction(timed[1]), timed[2].casefold())),
            (f" {lasts}",),
        )
    elif re.fullmatch(r"until (the )?end of (this |the )?turn", lasts, re.IGNORECASE):
        if draft.now.up is None:
            raise Refused("nobody is up, so there is no turn for it to end with")
        made = replace(made, turn_of=draft.now.up.slot, edge="end", begun=True)
        ending = (" until the end of this turn",)
    elif until := _UNTIL.fullmatch(lasts):
        anchor = Names(draft).one(until[2]).slot
        made = replace(made, turn_of=anchor.id, edge="end" if until[1].casefold() == "end" else "start")
        ending = (f" until the {made.edge} of ", anchor.id, "'s next turn")
    elif lasts:
        raise misused(command)
    draft.effects = (*draft.effects, made)
    if anchor and not draft.stands(anchor):
        clock.keep_effects_ending(anchor)
    draft.say(f"{title} is on ", *effects.listed(made.on), *ending, to="gm" if secret else "all")


def _bearers(draft: Draft, words: list[str]) -> tuple[list[Who], list[str]]:
    names = Names(draft)
    if words[0] in names or (len(words) > 2 and " ".join(words[:2]) in names):
        who, rest = names.leading(words, leave=1)
        return [who], rest
    last = next(at for at, word in enumerate([*words[:-2], ""]) if not word.endswith(","))
    return names.several(" ".join(words[: last + 1])), words[last + 1 :]


def _after(draft: Draft, length: Fraction, unit: str) -> Rank:
    rule, now = draft.rule, draft.now
    if not length:
        raise Refused("an effect lasts for more than 0")
    if unit == "count":
        if not rule.on_count:
            raise Refused("this rule has no counts; use rounds or seconds")
        return (now.count + ceil(length),)
    if unit != "round":
        if rule.seconds is None:
            raise Refused("this rule does not say how long a second is; use counts or rounds")
        length = length * (60 if unit.startswith("min") else 1) / rule.seconds
    if rule.on_count:
        return (now.count + ceil(length * rule.count.round),)
    # It ends at the same place in the order, so everyone has as many turns under it.
    return ((now.round if now.phase != "setup" else 1) + ceil(length), *(now.mark or ()))


@verb("clear NAME [TITLE]", (1, None))
def clear(clock: Clock, command: Command) -> None:
    """End an effect on someone now, or all of theirs."""
    draft = clock.draft
    who, rest = Names(draft).leading(command.words)
    ids, title = {who.id, *(member.id for member in who.members)}, " ".join(rest)
    theirs = [effect for effect in draft.effects if ids & set(effect.on)]
    ending = [effect for effect in theirs if not title or name_key(effect.name) == name_key(title)]
    if not ending:
        if theirs:
            raise unknown("effect", title, (effect.name for effect in theirs))
        raise Refused(f"there is no effect on {draft.name(who.id)}")
    # An effect on several goes on for the others.
    others = [replace(e, on=tuple(on for on in e.on if on not in ids)) for e in ending]
    ended = [replace(e, on=tuple(on for on in e.on if on in ids)) for e in ending]
    draft.effects = (*(e for e in draft.effects if e not in ending), *(e for e in others if e.on), *ended)
    effects.end(draft, lambda effect: effect in ended)
