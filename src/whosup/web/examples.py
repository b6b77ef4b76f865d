"""Each built-in rule's example, set up and ready to start."""

from importlib.resources import files

from whosup.fight.words import split
from whosup.rules.load import builtin_names
from whosup.text import lines


def setup(rule: str) -> list[str]:
    """The example's commands before `start`, without its fixed dice."""
    if rule not in builtin_names():
        return []
    commands = []
    for line in lines((files("whosup_examples") / f"{rule}.fight").read_text(encoding="utf-8")):
        command = split(line)
        if command and command.verb == "start":
            break
        commands += [line] if command and command.verb != "roll" else []
    return commands
