"""Printing. Users' text goes through `text`, and so is never markup or an escape."""

import json
from collections.abc import Iterable

from rich.console import Console
from rich.table import Table
from rich.text import Text

from whosup.text import printable


def console() -> Console:
    made = Console(markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = max(made.width, 160)
    return made


def text(words: object, style: str = "") -> Text:
    return Text(printable(str(words)), style)


def say(words: str, style: str = "") -> None:
    console().print(text(words, style), soft_wrap=True)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def table(*headings: str, right: Iterable[int] = ()) -> Table:
    made = Table(box=None, pad_edge=False, show_header=any(headings), header_style="dim")
    for place, heading in enumerate(headings):
        made.add_column(text(heading), justify="right" if place in right else "left", overflow="fold")
    return made
