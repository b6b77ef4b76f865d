"""Each built-in rule's example, set up and ready to start."""

from importlib.resources import files
from importlib.resources.abc import Traversable
from itertools import takewhile
from pathlib import Path

from whosup.engine.tokenize import Command, split
from whosup.rules.reading import builtin_names
from whosup.text import lines


def _folder() -> Traversable:
    """A checkout's own, since the copy made when it was installed may be out of date."""
    root = Path(__file__).parents[3]
    return root / "examples" if (root / "src" / "whosup").is_dir() else files("whosup_examples")


def setup(rule: str) -> list[Command]:
    """The example's commands before `start`, without its fixed dice, cards and tokens."""
    text = (_folder() / f"{rule}.fight").read_text(encoding="utf-8") if rule in builtin_names() else ""
    before_start = takewhile(lambda command: command.verb != "start", filter(None, map(split, lines(text))))
    return [command for command in before_start if command.verb not in ("roll", "deal", "draw")]
