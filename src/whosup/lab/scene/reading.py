"""A fight as far as its start, not yet tied to one rule."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from whosup.engine import decide
from whosup.engine.tokenize import Command, split
from whosup.errors import Refused
from whosup.files.disk import beside
from whosup.files.grids import Grid
from whosup.files.roster import read_grids
from whosup.rules.rule import Rule
from whosup.text import lines


@dataclass(frozen=True)
class Scene:
    source: str
    rule: Rule | None
    """None for a file with no `rules` line."""
    commands: tuple[tuple[int, Command], ...]
    """By line number, up to and with `start`."""
    rosters: Mapping[int, list[Grid]] = field(default_factory=dict)
    """By line number. What their columns mean is for each rule to say."""
    latecomers: bool = False
    """Someone is added after `start`, where the scene does not reach."""
    typed: bool = True
    """False for a saved fight, whose commands are ours, so that their line numbers would tell nothing."""

    def refusal(self, cause: str, line: int | None) -> Refused:
        return Refused(cause, self.source, line if self.typed else None)


def read_scene(
    text: str, source: str, find: Callable[[str], Rule], folder: Path | None = None, whole: bool = False
) -> Scene:
    """Read a fight file as far as `start` or, with `whole`, read every line as if `start` came last.

    Rosters are looked for in `folder`. Without one, no file is read.
    """
    rosters, rows = {}, enumerate(lines(text), 1)
    rule, commands, start = None, list[tuple[int, Command]](), list[tuple[int, Command]]()
    for number, line in rows:
        try:
            if (command := split(line)) is None:
                continue
            decide.check(command)
            if command.verb == "rules" and not commands:
                rule = find(command.words[0])
            if command.verb == "roster":
                if folder is None:
                    raise Refused("a file cannot be opened from here; import the roster into the library")
                rosters[number] = read_grids(beside(folder, command.words[0]))
            if command.verb == "start" and start:
                raise Refused(f"start is on line {start[0][0]} too; keep only one of them")
        except Refused as error:
            raise Refused(str(error), source, number) from None
        (start if command.verb == "start" else commands).append((number, command))
        if start and not whole:
            break
    latecomers = any(re.match(r"\s*(add|roster)\s", line, re.IGNORECASE) for _, line in rows)
    return Scene(source, rule, (*commands, *start), rosters, latecomers)
