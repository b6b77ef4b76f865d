"""From a command and a history to the event that the command causes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from whosup.errors import Refused, quoted, unknown
from whosup.fight.clock import Clock
from whosup.fight.commands import VERBS, roster
from whosup.fight.count import CountClock
from whosup.fight.draft import Draft
from whosup.fight.events import Event, Line
from whosup.fight.history import History
from whosup.fight.rounds import RoundClock
from whosup.fight.typed import as_typed
from whosup.fight.words import Command, split
from whosup.rules.load import with_settings
from whosup.rules.rule import Rule


def read(line: str) -> Command | None:
    """A command of the right shape, or None for a blank line or a comment."""
    if (command := split(line)) is None:
        return None
    if command.verb not in VERBS:
        raise unknown("command", command.verb, sorted(VERBS))
    VERBS[command.verb].check(command)
    return command


def begin(rule: Rule, command: Command, line: str) -> Event:
    """The first event of a fight, from its `rules` command."""
    settings = rule.read_settings(command.options)
    with_settings(rule, settings)
    said = Line((f"Rules: {rule.file.title}",), detail=as_typed(settings), public_detail=True)
    return Event(line.strip(), settings=settings, lines=(said,))


def new_clock(history: History) -> Clock:
    draft = Draft(history.rule, history.state, history.seed)
    return CountClock(draft) if draft.rule.on_count else RoundClock(draft)


def add_all(history: History, line: str, adds: Sequence[str], remarks: Iterable[str]) -> Event:
    """Several `add` commands as one, which one undo takes back."""
    clock = new_clock(history)
    for command in filter(None, map(read, adds)):
        roster.add(clock, command)
    for remark in remarks:
        clock.draft.say(remark, to="gm", notice=True)
    clock.settle()
    return replace(clock.draft.event(line.strip()), stood_for=tuple(adds))


def decide(history: History, command: Command, line: str) -> Event:
    """Changes nothing: the caller stores the event, then adds it to the history."""
    if command.verb == "undo":
        if len(history.done) < 2:
            raise Refused("there is nothing to undo")
        return Event("undo", "undo")
    if command.verb == "redo":
        if not history.undone:
            raise Refused("there is nothing to redo")
        return Event("redo", "redo")
    if (run := VERBS[command.verb].run) is None:
        raise Refused("this fight already has its rule; setting changes a setting")
    clock = new_clock(history)
    draft = clock.draft
    run(clock, command)
    if re.match(r"#\d", command.comment):
        advice = 'A name or note with a # in it needs double quotes, as in "Orc #2"'
        draft.say(f"{quoted(command.comment)} was read as a comment", detail=advice, to="gm", notice=True)
    clock.settle()
    return draft.event(line.strip())
