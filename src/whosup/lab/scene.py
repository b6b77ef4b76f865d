"""A fight as far as its start, not yet tied to one rule."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from whosup.errors import Refused
from whosup.fight import decide
from whosup.fight.history import History
from whosup.rules.rule import Rule
from whosup.text import lines


@dataclass(frozen=True)
class Scene:
    source: str
    rule: Rule | None
    """None for a file with no `rules` line."""
    commands: tuple[tuple[int, str], ...]
    """By line number, up to and with `start`."""


def _scene(rows: Iterable[str], source: str, find: Callable[[str], Rule]) -> Scene:
    rule, commands = None, list[tuple[int, str]]()
    for number, line in enumerate(rows, 1):
        try:
            if (command := decide.read(line)) is None:
                continue
            if command.verb == "rules" and not commands:
                rule = find(command.words[0])
        except Refused as error:
            raise Refused(str(error), source, number) from None
        commands.append((number, line))
        if command.verb == "start":
            break
    return Scene(source, rule, tuple(commands))


def read_scene(text: str, source: str, find: Callable[[str], Rule]) -> Scene:
    return _scene(lines(text), source, find)


def saved_scene(history: History, name: str) -> Scene:
    return _scene((event.command for event in history.done), name, lambda _: history.rule)
