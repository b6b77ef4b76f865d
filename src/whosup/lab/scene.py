"""A fight as far as its start, not yet tied to one rule."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from whosup.errors import Refused
from whosup.fight import decide
from whosup.fight.history import History
from whosup.files.grids import Grid
from whosup.files.roster import read_grids
from whosup.rules.rule import Rule
from whosup.text import beside, lines


@dataclass(frozen=True)
class Scene:
    source: str
    rule: Rule | None
    """None for a file with no `rules` line."""
    commands: tuple[tuple[int, str], ...]
    """By line number, up to and with `start`."""
    rosters: Mapping[int, list[Grid]] = field(default_factory=dict)
    """By line number. What their columns mean is for each rule to say."""


def _scene(
    rows: Iterable[str], source: str, find: Callable[[str], Rule], folder: Path | None = None
) -> Scene:
    rosters = {}
    rule, commands = None, list[tuple[int, str]]()
    for number, line in enumerate(rows, 1):
        try:
            if (command := decide.read(line)) is None:
                continue
            if command.verb == "rules" and not commands:
                rule = find(command.words[0])
            if command.verb == "roster":
                if folder is None:
                    raise Refused("a file cannot be opened from here; import the roster into the library")
                rosters[number] = read_grids(beside(folder, command.words[0]))
        except Refused as error:
            raise Refused(str(error), source, number) from None
        commands.append((number, line))
        if command.verb == "start":
            break
    return Scene(source, rule, tuple(commands), rosters)


def read_scene(text: str, source: str, find: Callable[[str], Rule], folder: Path | None = None) -> Scene:
    """Rosters are looked for in `folder`. Without one, no file is read."""
    return _scene(lines(text), source, find, folder)


def saved_scene(history: History, name: str) -> Scene:
    commands = (line for event in history.done for line in event.stood_for or [event.command])
    return _scene(commands, name, lambda _: history.rule)
