"""Writing users' text into Markdown."""

import re
from collections.abc import Sequence

from whosup.text import printable

_MARKUP = re.compile(
    r"(?P<dice>\[\d+(?:, \d+)*\](?![(:\[]))"  # which can be no link
    r"|[\\`*\[\]|~#!@$^]|(?<![^\W_])_|_(?![^\W_])|^[-+]|(?<=\w):(?=\S)|(?<=www)\.",
    re.I,
)


def escaped(text: str) -> str:
    """Text that stays text, also at the start of a list item, with no more backslashes than that takes."""
    text = _MARKUP.sub(lambda found: found["dice"] or f"\\{found[0]}", printable(text).strip())
    text = re.sub(r"^(\d+)([.)])", r"\1\\\2", text)
    return re.sub(r"&(?=\S+;)", "&amp;", text).replace("<", "&lt;").replace(">", "&gt;")


def fenced(rows: Sequence[str], language: str = "") -> str:
    """A block of code, whose fence is longer than any run of backticks in it."""
    text = "\n".join(rows)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
