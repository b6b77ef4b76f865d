"""Putting events in the order, and taking them out."""

import re

from whosup.engine import schedule
from whosup.engine.draft import Draft
from whosup.engine.lengths import AMOUNT_OF_TIME, NEEDS_AN_AMOUNT, length_of
from whosup.engine.schedule import SCHEDULE, Scheduled
from whosup.engine.state import AFTER_TIES, BEFORE_ALL, Moment
from whosup.engine.tokenize import Command
from whosup.engine.verbs import misused, need_not_ended, verb
from whosup.errors import Refused, concerning, for_forms, unknown
from whosup.rules.fields import flag
from whosup.text import checked_name, name_key

EVENT_LIMIT = 100

_WHEN = re.compile(rf"(.+) (?:(?:at|on) (?:count |initiative )?(\S+)|in {AMOUNT_OF_TIME})", re.IGNORECASE)


@verb("event TITLE at N | in N rounds [repeat=yes] [secret=yes]", (3, None), ("repeat", "secret"))
def event(draft: Draft, command: Command) -> None:
    """Add an event to the turn order, such as a grenade or a lair action."""
    need_not_ended(draft)
    if len(draft.table(SCHEDULE)) >= EVENT_LIMIT:
        raise Refused(f"that is over the limit of {EVENT_LIMIT} events")
    if not (when := _WHEN.fullmatch(" ".join(command.words))):
        raise for_forms(misused(command), NEEDS_AN_AMOUNT, "length")
    with concerning("length"):
        if when[2]:
            at = draft.clock.moment_at(draft, draft.clock.notation.read(when[2], "an event's place"))
        else:
            at = length_of(draft, when[3], when[4], "the wait for an event must be").ends
    if at.rank != BEFORE_ALL:
        at = Moment(at.time, at.rank.instant._replace(step=AFTER_TIES))
    repeat, secret = (flag(command.take(key) or "no", key) for key in ("repeat", "secret"))
    made = Scheduled(draft.new_id(), checked_name(when[1], "title"), at, repeat, secret)
    draft.put(SCHEDULE, made.id, made)
    again = ", and again each round" if repeat else ""
    draft.say(f"{made.title} will come {draft.clock.describe(draft, at)}{again}", to="gm")


@verb("cancel TITLE", (1, None))
def cancel(draft: Draft, command: Command) -> None:
    """Take an event out of the turn order."""
    title, waiting = " ".join(command.words), schedule.upcoming(draft)
    if not waiting:
        raise Refused("no event is to come")
    if not (found := next((each for each in waiting if name_key(each.title) == name_key(title)), None)):
        raise unknown("event", title, (each.title for each in waiting))
    draft.drop(SCHEDULE, found.id)
    draft.say(f"{found.title} is cancelled", to="gm")
