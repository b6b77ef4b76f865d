"""Reading the manual: its pages, their code blocks, and the command lines in those."""

import re
import shlex
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.S | re.M)
PROGRAM = re.compile(r"(?<![\w/-])(?:whosup|run\.py) +(?=[-\w])")


@dataclass
class CommandLine:
    words: list[str]
    """What follows `whosup` or `python run.py`."""
    shown: list[str]
    """The lines of its output that the page shows."""

    @property
    def written(self):
        return [name for flag, name in pairwise(self.words) if flag == "--out"]


def command_lines(text):
    """Every use of whosup in a page's code blocks.

    Where a command begins with "$ ", the lines under it are its output, and "..." stands for more.
    """
    for language, block in BLOCK.findall(text):
        if language == "python":
            continue
        before, *prompted = re.split(r"^ *\$ ", block.replace("\\\n", " "), flags=re.M)
        for part in [*before.splitlines(), *prompted]:
            typed, _, output = part.partition("\n")
            if found := PROGRAM.search(typed.partition("# ")[0]):
                shown = [line for line in output.splitlines() if line.strip() not in ("", "...")]
                yield CommandLine(shlex.split(typed[found.end() :], comments=True), shown)
