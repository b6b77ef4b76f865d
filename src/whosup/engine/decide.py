"""From a command and a history to the event that the command causes. Nothing here changes the history."""

import re
from collections.abc import Iterable
from dataclasses import replace

from whosup.engine import flow
from whosup.engine.commands import VERBS
from whosup.engine.draft import Draft
from whosup.engine.events import Event, Line
from whosup.engine.history import History
from whosup.engine.loading import with_settings
from whosup.engine.tokenize import Command
from whosup.errors import Refused, quoted, unknown
from whosup.rules.phrases import values_in_words
from whosup.rules.rule import Rule


def check(command: Command) -> None:
    """Refuse a command that is unknown, or has the wrong number of words or the wrong options."""
    if command.verb not in VERBS:
        raise unknown("command", command.verb, sorted(VERBS))
    VERBS[command.verb].check(command)


def begin(rule: Rule, command: Command) -> Event:
    """The first event of a fight, from its `rules` command."""
    settings = rule.read_settings(command.options)
    rule = with_settings(rule, settings)
    said = Line(
        (f"Rules: {rule.file.title}",), detail=values_in_words(rule.settings, settings), public_detail=True
    )
    return Event(command.line, settings=settings, lines=(said,))


def decide(history: History, command: Command) -> Event:
    check(command)
    if command.verb == "undo":
        if len(history.done) < 2:
            raise Refused("there is nothing to undo")
        return Event("undo", "undo")
    if command.verb == "redo":
        if not history.undone:
            raise Refused("there is nothing to redo")
        return Event("redo", "redo")
    return decide_all(history, command.line, [command])


def decide_all(
    history: History, title: str, commands: Iterable[Command], remarks: Iterable[str] = ()
) -> Event:
    """Run commands that do not name each other's newcomers, as a roster's rows, and only then pick a turn."""
    draft = Draft(history.rule, history.state, history.seed)
    for command in commands:
        if (run := VERBS[command.verb].run) is None:
            raise Refused("this fight already has its rule; setting changes a setting")
        run(draft, replace(command, options=dict(command.options)))
        if re.match(r"#\d", command.comment):
            advice = 'A name or note with a # in it needs double quotes, as in "Orc #2"'
            draft.say(f"{quoted(command.comment)} was read as a comment", detail=advice, to="gm", notice=True)
    for remark in remarks:
        draft.say(remark, to="gm", notice=True)
    flow.settle(draft)
    return draft.event(title)
