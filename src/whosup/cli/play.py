"""whosup play"""

import sys
from typing import Annotated

import typer

from whosup.campaign.table import Table
from whosup.cli import output, screen
from whosup.cli.inputs import Json, read_source
from whosup.engine.viewer import GM
from whosup.errors import Refused
from whosup.store.database import Database
from whosup.views import log
from whosup.views.view import view


def play(
    file: Annotated[str | None, typer.Argument(help="A fight file, or - for standard input.")] = None,
    fight: Annotated[
        str | None, typer.Option(metavar="NAME", help="Continue or begin this saved fight.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Fix the dice of a new fight.")] = None,
    as_json: Json = False,
) -> None:
    """Play a fight file and print its timeline. Without FILE, open a prompt."""
    with Database() as database:
        table = Table(database, fight, seed)
        if table.begun and seed not in (None, table.history.seed):
            print("--seed is not used: a saved fight keeps the dice that it began with", file=sys.stderr)
        if file is None:
            from whosup.cli.prompt import Prompt

            table = Prompt(database, table, seed, quiet=as_json).run()
        else:
            text, folder = read_source(file)
            table.play(text, file, folder)
            if not table.begun:
                raise Refused("there is no fight here; a fight begins with: rules RULE", file, 1)
        if as_json:
            output.print_json(log.summary(table.history, GM))
        elif file is not None:
            console, board = output.console(), table.history.board
            screen.print_log(console, log.entries(table.history, GM))
            screen.print_view(console, view(board, GM))
