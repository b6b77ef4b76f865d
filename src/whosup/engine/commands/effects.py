"""Putting effects on combatants, and clearing them."""

import re
from dataclasses import replace
from fractions import Fraction

from whosup.engine import effects
from whosup.engine.draft import Draft
from whosup.engine.names import Names, Who
from whosup.engine.state import Effect, Moment
from whosup.engine.tokenize import Command
from whosup.engine.verbs import misused, need_not_ended, verb
from whosup.errors import Refused, quoted, unknown
from whosup.rules.fields import flag
from whosup.text import checked_name

EFFECT_LIMIT = 1000

_FOR = re.compile(r"for (\d{1,9}(?:\.\d{1,3})?) ?(count|second|sec|s|round|minute|min)s?", re.IGNORECASE)
_UNITS = {"s": "second", "sec": "second", "min": "minute"}
_LIKE_A_LENGTH = re.compile(
    r"\b(\d*d?\d+ ?|(an?|one|two|three|ten|next) )"
    r"(count|sec|second|r|rd|rnd|round|turn|min|minute|h|hr|hour|day)s?\b|\b(until|till?)\b",
    re.IGNORECASE,
)
_UNTIL = re.compile(r"until (?:the )?(start|end) of (.+?)(?:'s (?:next )?turn)?", re.IGNORECASE)


@verb(
    "effect NAME[,NAME...] TITLE [for N counts|seconds|rounds | until start|end of NAME] [secret=yes]",
    (2, None),
    ("secret",),
)
def effect(draft: Draft, command: Command) -> None:
    """Put an effect on someone. Its end is announced."""
    need_not_ended(draft)
    if len(draft.effects) >= EFFECT_LIMIT:
        raise Refused(f"that is over the limit of {EFFECT_LIMIT:,} effects")
    whom, rest = Names(draft).several_leading(command.words, leave=1)
    title, lasts = _title_and_length(rest)
    _check_title(draft, whom, title, lasts)
    secret = flag(command.take("secret") or "no", "secret")
    made = Effect(draft.new_id(), title, tuple(who.id for who in whom), secret=secret)
    ending: tuple[str | int, ...] = ()
    anchor = None
    if timed := _FOR.fullmatch(lasts):
        made = replace(made, ends=_after(draft, Fraction(timed[1]), timed[2].casefold()))
        ending = (f" {lasts}",)
    elif re.fullmatch(r"until (the )?end of (this |the )?turn", lasts, re.IGNORECASE):
        if draft.now.up is None:
            raise Refused("nobody is up, so there is no turn for it to end with")
        made = replace(made, turn_of=draft.now.up.slot, edge="end", begun=True)
        ending = (" until the end of this turn",)
    elif until := _UNTIL.fullmatch(lasts):
        anchor = Names(draft).one(until[2])
        made = replace(made, turn_of=anchor.id, edge="end" if until[1].casefold() == "end" else "start")
        ending = (f" until the {made.edge} of ", anchor.id, "'s next turn")
    elif lasts:
        raise misused(command)
    # An effect given again takes the place of the old one.
    effects.lift(draft, set(draft.individuals(made.on)), title)
    effects.put(draft, made)
    if anchor and not draft.stands(anchor.slot):
        effects.turn_will_not_come(draft, anchor.slot)
    draft.say(f"{title} is on ", *effects.listed(made.on), *ending, to="gm" if secret else "all")


def _title_and_length(words: list[str]) -> tuple[str, str]:
    """The length begins at "for" or "until". In "Stun 2 rounds" the "for" is understood."""
    cut = next((at for at, word in enumerate(words) if word.casefold() in ("for", "until")), None)
    if cut is not None:
        return checked_name(" ".join(words[:cut]), "title"), " ".join(words[cut:])
    for cut in range(max(1, len(words) - 2), len(words)):
        if _FOR.fullmatch(lasts := f"for {' '.join(words[cut:]).strip('()')}"):
            return checked_name(" ".join(words[:cut]).rstrip(",:"), "title"), lasts
    return checked_name(" ".join(words), "title"), ""


def _check_title(draft: Draft, whom: list[Who], title: str, lasts: str) -> None:
    """A title can swallow a name or a length that was mistyped."""
    first, _, more = title.partition(" ")
    if more and whom[-1].id not in draft.combatants and re.fullmatch(r"\d[\d,–-]*", first):
        raise Refused(f"{draft.name(whom[-1].id)} has no member {first}")
    if more and (first.casefold() == "and" or first in Names(draft)):
        advice = "To put it on several combatants, put commas between their names"
        draft.say(f"{quoted(title)} is the effect's name", detail=advice, to="gm", notice=True)
    if not lasts and _LIKE_A_LENGTH.search(title):
        advice = "To give it a length, end the command with words such as: for 2 rounds"
        draft.say(f"{quoted(title)} lasts until you clear it", detail=advice, to="gm", notice=True)
    elif _LIKE_A_LENGTH.search(title):
        draft.say(f"{quoted(title)} is the effect's name", detail=f"It lasts {lasts}", to="gm", notice=True)


def _after(draft: Draft, length: Fraction, unit: str) -> Moment:
    if not length:
        raise Refused("an effect lasts for more than 0")
    return draft.clock.after(draft, length / draft.clock.in_a_round(draft.rule, _UNITS.get(unit, unit)))


@verb("clear NAME[,NAME...] [TITLE]", (1, None))
def clear(draft: Draft, command: Command) -> None:
    """End an effect on someone now, or all of theirs."""
    whom, rest = Names(draft).several_leading(command.words)
    bearers, title = {member.id for who in whom for member in who.members}, " ".join(rest)
    if not (lifted := effects.lift(draft, bearers, title or None)):
        if theirs := [
            e.name for e in draft.effects.values() if bearers.intersection(draft.individuals(e.on))
        ]:
            raise unknown("effect", title, theirs)
        raise Refused(f"there is no effect on {', '.join(draft.name(who.id) for who in whom[:5])}")
    for ended in lifted:
        effects.announce_end(draft, ended)
