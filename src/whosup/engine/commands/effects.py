"""Putting effects on combatants, and ending them."""

import re
from dataclasses import replace

from whosup.engine import effects
from whosup.engine.board import Board
from whosup.engine.draft import Draft
from whosup.engine.lengths import AMOUNT, AMOUNT_OF_TIME, NEEDS_AN_AMOUNT, how_many, length_of
from whosup.engine.names import Names, Who
from whosup.engine.parse_stats import health_amount, is_change, read_change
from whosup.engine.state import Effect, Slot
from whosup.engine.tokenize import Command
from whosup.engine.verbs import ForPlayers, misused, need_not_ended, verb
from whosup.errors import Refused, concerning, for_forms, quoted, unknown
from whosup.rules.fields import flag
from whosup.rules.rule import find
from whosup.text import checked_name, name_key, plural

EFFECT_LIMIT = 1000

_OPTIONS = ("hurts", "remind", "by", "secret")
_FOR = re.compile(rf"for {AMOUNT_OF_TIME}", re.IGNORECASE)
_FOR_TURNS = re.compile(rf"for {AMOUNT} ?turns?", re.IGNORECASE)
_LIKE_A_LENGTH = re.compile(
    r"\b(\d*d?\d+ ?|(an?|one|two|three|ten|next) )"
    r"(count|sec|second|r|rd|rnd|round|turn|min|minute|h|hr|hour|day)s?\b|\b(until|till?)\b",
    re.IGNORECASE,
)
_UNTIL_END = re.compile(r"until (?:the )?end of (?:this |the )?(turn|round)", re.IGNORECASE)
_UNTIL = re.compile(r"until (?:the )?(start|end) of (.+?)(?:'s (?:next )?turn)?", re.IGNORECASE)

Words = tuple[str | int, ...]


@verb(
    "effect NAME[,NAME...] TITLE [for N counts|seconds|rounds|turns | until start|end of NAME | "
    "until end of round] [stat+=N] [hurts=N] [remind=TEXT] [by=NAME] [secret=yes]",
    (2, None),
    _OPTIONS,
    stats=True,
)
def effect(draft: Draft, command: Command) -> None:
    """Give someone a condition or another effect. You are told when it ends."""
    need_not_ended(draft)
    if len(draft.effects) >= EFFECT_LIMIT:
        raise Refused(f"that is over the limit of {EFFECT_LIMIT:,} effects")
    whom, rest = Names(draft).several_leading(command.words, leave=1)
    title, lasts = _title_and_length(rest)
    _check_title(draft, whom, title, lasts)
    title = next(
        (listed for listed in draft.rule.file.conditions if name_key(listed) == name_key(title)), title
    )
    made = _with_powers(draft, command, Effect(draft.new_id(), title, tuple(who.id for who in whom)))
    with concerning("length"):
        made, ending, working = _with_length(draft, command, made, lasts)
    effects.begin(draft, made)
    if made.turn_of and not draft.stands(anchor := draft.slots[draft.slot_of(made.turn_of)]):
        effects.turn_will_not_come(draft, anchor)
    detail = "; ".join(filter(None, (working, *effects.powers(draft.rule, made))))
    draft.say(f"{title} is on ", *effects.listed(made.on), *ending, detail=detail, to=effects.audience(made))
    if made.by:
        draft.say(made.by, f" sustains {title}", to="gm")


def _with_powers(draft: Draft, command: Command, made: Effect) -> Effect:
    hurts, remind, by, secret = map(command.take, _OPTIONS)
    if hurts is not None:
        # Rolled once now, so that a slip is refused here and not when the bearer's turn comes.
        with concerning("hurts"):
            health_amount(draft, hurts, "hurts", "")
    sustainer = None if by is None else Names(draft).one(by)
    if sustainer and not any(map(draft.fights, sustainer.members)):
        raise Refused(f"{draft.name(sustainer.id)} is down, and cannot sustain anything")
    return replace(
        made,
        changes=_changes(draft, command.options, made),
        hurts=hurts or "",
        remind="" if remind is None else checked_name(remind, "reminder"),
        by=sustainer.id if sustainer else None,
        secret=flag(secret or "no", "secret"),
    )


def _changes(draft: Draft, typed: dict[str, str], made: Effect) -> dict[str, int]:
    changes: dict[str, int] = {}
    for key, text in typed.items():
        if not is_change(key):
            if find(draft.rule.stats.values(), key):
                raise Refused(f"an effect adds to a stat or takes from it; write {key}+=N or {key}-=N")
            raise unknown("option", key, _OPTIONS)
        stat, by = read_change(draft, key, text, "")
        if stat.name == "hp":
            raise Refused("an effect cannot change HP for a while; use temp, hurts=N or max_hp+=N")
        if stat.track or stat.variable:
            raise Refused(f"{stat.name} rises and falls in play, so no effect can change it; use set")
        changes[stat.name] = changes.get(stat.name, 0) + by
        bearers = (draft.combatants[id] for id in draft.individuals(made.on))
        if lacking := next((who for who in bearers if draft.unchanged(who, stat.name) is None), None):
            draft.say(lacking.id, f" has no {stat.label} yet for {made.name} to change", to="gm", notice=True)
    return changes


def _with_length(draft: Draft, command: Command, made: Effect, lasts: str) -> tuple[Effect, Words, str]:
    """The effect with its end, the words for that end, and the sum behind a length that was rolled."""
    if timed := _FOR.fullmatch(lasts):
        length = length_of(draft, timed[1], timed[2], "an effect must last for")
        return replace(made, ends=length.ends), (f" for {length.words}",), length.working
    if counted := _FOR_TURNS.fullmatch(lasts):
        turns, working = how_many(draft, counted[1], "an effect must last for")
        if turns.denominator != 1:
            raise Refused("an effect lasts for a whole number of turns")
        return replace(made, turns=int(turns)), (f" for {plural(int(turns), 'turn')}",), working
    until, end_of = _UNTIL.fullmatch(lasts), _UNTIL_END.fullmatch(lasts)
    if end_of and end_of[1].casefold() == "turn":
        if draft.now.up is None:
            raise Refused("nobody is up, so there is no turn for it to end with")
        ending: Words = (" until the end of this turn",)
        return replace(made, turn_of=draft.now.up.slot, edge="end", begun=True), ending, ""
    # Someone who is called Round still has a turn of their own.
    if end_of and not (until and until[2] in Names(draft)):
        return replace(made, ends=draft.clock.end_of_round(draft)), (" until the end of the round",), ""
    if until:
        anchor = Names(draft).one(until[2]).id
        made = replace(made, turn_of=anchor, edge="end" if until[1].casefold() == "end" else "start")
        return made, (f" until the {made.edge} of ", anchor, "'s next turn"), ""
    if lasts:
        raise for_forms(misused(command), NEEDS_AN_AMOUNT)
    return made, (), ""


def _title_and_length(words: list[str]) -> tuple[str, str]:
    """The length begins at "for" or "until". In "Stun 2 rounds" the "for" is understood."""
    cut = next((at for at, word in enumerate(words) if word.casefold() in ("for", "until")), None)
    if cut is not None:
        return checked_name(" ".join(words[:cut]), "title"), " ".join(words[cut:])
    for cut in range(max(1, len(words) - 2), len(words)):
        lasts = f"for {' '.join(words[cut:]).strip('()')}"
        if re.search(r"\d", lasts) and (_FOR.fullmatch(lasts) or _FOR_TURNS.fullmatch(lasts)):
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
        advice = "A length is not read from its name. Give that separately, such as: for 2 rounds"
        draft.say(f"{quoted(title)} lasts until you clear it", detail=advice, to="gm", notice=True)
    elif _LIKE_A_LENGTH.search(title):
        draft.say(f"{quoted(title)} is the effect's name", detail=f"It lasts {lasts}", to="gm", notice=True)


@verb("clear NAME[,NAME...] [TITLE] [by=NAME]", (1, None), ("by",))
def clear(draft: Draft, command: Command) -> None:
    """End a condition on someone, or all their conditions."""
    whom, rest = Names(draft).several_leading(command.words)
    bearers, title = {member.id for who in whom for member in who.members}, " ".join(rest)
    by = command.take("by")
    sustainer = None if by is None else Names(draft).one(by).id
    if not effects.end_on(
        draft, bearers, lambda each: _is_called(each, title) and sustainer in (None, each.by)
    ):
        theirs = [e.name for e in draft.effects.values() if bearers.intersection(draft.individuals(e.on))]
        if theirs and by is None:
            raise unknown("effect", title, theirs)
        names = ", ".join(draft.name(who.id) for who in whom[:5])
        raise Refused(f"there is no {'such ' * bool(theirs)}effect on {names}")


def _is_called(effect: Effect, title: str) -> bool:
    """Every effect answers to an empty title."""
    return not title or name_key(title) == name_key(effect.name)


def _check_they_know_of_it(board: Board, slot: Slot, command: Command) -> None:
    """To a player, sustaining a secret effect must be no different from sustaining nothing."""
    own, title = effects.anchors(slot), " ".join(command.words)
    if not any(
        each.by in own and _is_called(each, title) and not each.secret for each in board.effects.values()
    ):
        raise Refused(f"you sustain nothing{' of that name' * bool(title)}")


@verb("drop NAME [TITLE]", (1, None), players=ForPlayers((0, 1), check=_check_they_know_of_it))
def drop(draft: Draft, command: Command) -> None:
    """End the effects that someone sustains, as when they lose concentration."""
    who, rest = Names(draft).leading(command.words)
    ids, title = {who.id, *(member.id for member in who.members)}, " ".join(rest)
    if not effects.end_on(
        draft, set(draft.combatants), lambda each: each.by in ids and _is_called(each, title)
    ):
        raise Refused(f"{draft.name(who.id)} sustains nothing{' of that name' * bool(title)}")
