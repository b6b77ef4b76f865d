"""What several commands take, and reading it."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from whosup.campaign.rulebook import Rulebook
from whosup.campaign.table import Table
from whosup.errors import Refused
from whosup.files.disk import read_text
from whosup.rules.rule import Rule
from whosup.store.database import Database
from whosup.store.fights import Fights
from whosup.text import FILE_LIMIT, decode

Saved = Annotated[
    str | None, typer.Option("--fight", metavar="NAME", help="A saved fight, in place of FILE.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def read_source(file: str) -> tuple[str, Path]:
    """A file's text or, for -, standard input's; and the folder that its paths are relative to."""
    if file == "-":
        return decode(sys.stdin.buffer.read(FILE_LIMIT + 1), file), Path()
    return read_text(Path(file)), Path(file).parent


def file_or_saved(file: str | None, fight: str | None) -> str | Table:
    """FILE as it was given, or else the fight that --fight names."""
    if fight is None and file is not None:
        return file
    if fight is None or file is not None:
        raise Refused("give either a fight file or --fight NAME")
    with Database() as database:
        return Table(database, Fights(database).require(fight).name)


def find_rule(word: str, folder: Path = Path()) -> Rule:
    with Database() as database:
        return Rulebook(database).find(word, folder)
