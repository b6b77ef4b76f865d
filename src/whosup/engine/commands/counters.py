"""Giving, spending and refilling counters."""

from dataclasses import replace
from typing import get_args

from whosup.engine import counters
from whosup.engine.board import Board
from whosup.engine.draft import Draft
from whosup.engine.names import Names, Who
from whosup.engine.state import Combatant, Counter, Slot
from whosup.engine.tokenize import Command
from whosup.engine.verbs import ForPlayers, misused, verb
from whosup.errors import Refused, unknown, with_hint
from whosup.rules.fields import flag, is_whole, whole
from whosup.rules.model import Refill
from whosup.text import checked_name, name_key

COUNTER_LIMIT = 50
"""For one combatant."""
REFILLS: dict[str, Refill] = {word or "never": word for word in get_args(Refill)}
_REFILLED = {"turn": "as their turn starts", "round": "each round", "rest": "by a rest"}


@verb("counter NAME TITLE N [refill=turn|round|rest] [secret=yes]", (3, None), ("refill", "secret"))
def counter(draft: Draft, command: Command) -> None:
    """Keep count of something that runs out, such as legendary actions or arrows."""
    whom, (*words, number) = Names(draft).several_leading(command.words, leave=2)
    title, most = checked_name(" ".join(words), "title"), whole(number, "a counter", low=0)
    key, refill, secret = name_key(title), command.take("refill"), command.take("secret")
    if refill is not None and refill.casefold() not in REFILLS:
        raise misused(command, "refill is turn, round, rest or never")
    for who in whom:
        for member in who.members:
            # A new maximum alone does not change how it refills, nor give a secret one away.
            old = counters.of(draft, member).get(key, Counter(title, most))
            made = Counter(
                title,
                most,
                old.refill if refill is None else REFILLS[refill.casefold()],
                old.secret if secret is None else flag(secret, "secret"),
            )
            _give(draft, member, made)
        refilled = f"refilled {_REFILLED[made.refill]}" if made.refill and most else ""
        words_said = f" has {title}: {most}" if most else f" no longer has {title}"
        draft.say(who.id, words_said, detail=refilled, to="gm" if made.secret else "party")


def _give(draft: Draft, member: Combatant, made: Counter) -> None:
    key = name_key(made.title)
    own = member.counters | {key: made}
    # A 0 is kept only where it stands in the way of a counter that the rule gives.
    if not made.most and key not in map(name_key, draft.rule.counters):
        del own[key]
    if len(own) > COUNTER_LIMIT:
        raise Refused(f"that is over the limit of {COUNTER_LIMIT} counters for one combatant")
    draft.put_aside(replace(member, counters=own))
    counters.set_used(draft, member, {key: 0})


def _title_and_number(owned: dict[str, Counter], words: list[str]) -> tuple[str, str | None]:
    """A title can end in a number, as "Level 3" does, so the whole of `words` is tried first."""
    if name_key(" ".join(words)) not in owned and words[1:] and is_whole(words[-1]):
        return " ".join(words[:-1]), words[-1]
    return " ".join(words), None


def _read(draft: Draft, who: Who, words: list[str]) -> tuple[list[tuple[Combatant, Counter]], int | None]:
    """Each member with the counter that `words` name, and the number after its title."""
    members = [member for member in who.members if not member.down] or who.members
    owned = {key: each for member in members for key, each in counters.of(draft, member).items()}
    if not owned:
        raise with_hint(f"{draft.name(who.id)} has no counters", "give them one with counter")
    title, number = _title_and_number(owned, words)
    if (key := name_key(title)) not in owned:
        raise unknown("counter", title, (each.title for each in owned.values()))
    found = [(member, theirs[key]) for member in members if key in (theirs := counters.of(draft, member))]
    return found, None if number is None else whole(number, "the number", low=1)


def _change(draft: Draft, command: Command, spends: bool) -> None:
    whom, words = Names(draft).several_leading(command.words, leave=1)
    for who in whom:
        found, number = _read(draft, who, words)
        for member, each in found:
            had = counters.left(member, each)
            now = had - (number or 1) if spends else min(each.most, had + (number or each.most))
            if now < 0:
                raise Refused(f"{member.name} has {f'only {had}' if had else 'no'} {each.title} left")
            counters.set_used(draft, member, {name_key(each.title): each.most - now})
        said = f" {'spends' if spends else 'regains'} {abs(now - had)} {each.title}"
        draft.say(who.id, said, detail=f"{now} of {each.most} left", to="gm" if each.secret else "party")


def _check_they_know_of_it(board: Board, slot: Slot, command: Command) -> None:
    """To a player, a secret counter must be no different from one that is not there."""
    theirs = [each for member in board.members(slot) for each in counters.of(board, member).items()]
    title, _ = _title_and_number(dict(theirs), command.words)
    if {each.secret for key, each in theirs if key == name_key(title)} != {False}:
        raise Refused("you have no such counter")


_OWN_COUNTER = ForPlayers((1, 2), check=_check_they_know_of_it)


@verb("spend NAME TITLE [N]", (2, None), players=_OWN_COUNTER)
def spend(draft: Draft, command: Command) -> None:
    """Use up some of a counter, such as arrows."""
    _change(draft, command, spends=True)


@verb("refill NAME TITLE [N]", (2, None), players=_OWN_COUNTER)
def refill(draft: Draft, command: Command) -> None:
    """Give back what has been spent of a counter, such as arrows."""
    _change(draft, command, spends=False)
