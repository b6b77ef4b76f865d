"""The command line: parse, call, print."""

import atexit
import gc
import io
import os
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from whosup.cli import backups, duel, fairness, fights, files, odds, play, rules, serve, simulate
from whosup.cli.asked import RemembersQuestion
from whosup.errors import Refused
from whosup.text import printable

# Plain help and errors: Rich would read a user's [words] as markup.
app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
app.command()(serve.serve)
app.command()(play.play)
app.command(cls=RemembersQuestion)(odds.odds)
app.command(cls=RemembersQuestion)(odds.compare)
app.command(cls=RemembersQuestion)(odds.tune)
app.command(cls=RemembersQuestion)(fairness.fairness)
app.command(cls=RemembersQuestion)(simulate.simulate)
app.command()(files.roster)
app.command()(files.log)
app.command(cls=RemembersQuestion)(duel.duel)
app.command()(backups.backup)
app.command()(backups.restore)
app.add_typer(rules.app, name="rules")
app.add_typer(fights.app, name="fights")


def _version(asked: bool) -> None:
    if asked:
        print(f"whosup {version('whosup')}")
        raise typer.Exit


@app.callback()
def whosup(
    _: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """An initiative tracker and balance lab for game masters who change the rules."""


def _collect_garbage_seldom() -> None:
    # A long log is many objects and no garbage. Searching it for cycles, as it loads and again
    # at exit, would double the time to reopen it.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _prepare_streams() -> None:
    # A Windows program that is started without a console has none.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open(mode, encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        # Windows gives a pipe a code page that cannot hold most names.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def main() -> None:
    _collect_garbage_seldom()
    _prepare_streams()
    try:
        app(prog_name="whosup")
    except Refused as error:
        print(printable(str(error)), file=sys.stderr)
        sys.exit(1)
