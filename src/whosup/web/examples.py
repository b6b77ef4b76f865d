"""Each built-in rule's example, set up and ready to start."""

from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from whosup.fight.words import split
from whosup.rules.load import builtin_names
from whosup.text import lines


def _folder() -> Traversable:
    """A checkout's own, since the copy made when it was installed may be out of date."""
    root = Path(__file__).parents[3]
    return root / "examples" if (root / "src" / "whosup").is_dir() else files("whosup_examples")


def setup(rule: str) -> list[str]:
    """The example's commands before `start`, without its fixed dice."""
    if rule not in builtin_names():
        return []
    commands = []
    for line in lines((_folder() / f"{rule}.fight").read_text(encoding="utf-8")):
        command = split(line)
        if command and command.verb == "start":
            break
        commands += [line] if command and command.verb != "roll" else []
    return commands
