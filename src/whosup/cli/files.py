"""whosup roster and whosup log"""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from whosup.campaign.table import Table
from whosup.cli import output
from whosup.cli.inputs import Json, Saved, file_or_saved, find_rule, read_source
from whosup.engine.viewer import DISPLAY, GM
from whosup.errors import Refused, quoted
from whosup.files import roster as rosters
from whosup.files.disk import write_bytes
from whosup.files.grids import grids
from whosup.files.logs import log_file
from whosup.store.database import Database
from whosup.text import FILE_LIMIT, printable
from whosup.views.log import known_stats


class Kind(StrEnum):
    MARKDOWN = "md"
    CSV = "csv"


def _pairs(given: list[str] | None, flag: str) -> dict[str, str]:
    if bad := [words for words in given or () if "=" not in words]:
        raise Refused(f"{flag} takes two words with = between, not {quoted(bad[0])}")
    return {key.strip(): value.strip() for key, _, value in (words.partition("=") for words in given or ())}


def _combatants(read: rosters.Roster) -> dict[str, dict[str, Any]]:
    combatants = {}
    for board in read.boards:
        for who in board.combatants.values():
            stats = known_stats(board, GM, who)
            # Dice are for each fight to roll.
            if "hp" in who.rolled_from and stats["max_hp"] == stats["hp"]:
                del stats["max_hp"]
            if who.name in combatants:
                raise Refused(f"two rows both give a combatant the name {quoted(who.name)}; rename one")
            combatants[who.name] = stats | who.rolled_from
    return combatants


def roster(
    file: Annotated[
        str, typer.Argument(help="CSV, TSV, xlsx, xls, ods or another tool's file; or - for standard input.")
    ],
    rules: Annotated[str, typer.Option(metavar="RULE", help="The rule whose stats to look for.")],
    column: Annotated[
        list[str] | None, typer.Option(metavar="HEADING=STAT", help="Say what a column is.")
    ] = None,
    fill: Annotated[
        list[str] | None, typer.Option(metavar="STAT=VALUE", help="For rows that have none.")
    ] = None,
    sheet: Annotated[
        str, typer.Option(metavar="NAME", help="Which sheet of a workbook, or which encounter or party.")
    ] = "",
    as_json: Json = False,
) -> None:
    """Print the combatants in a spreadsheet or another tool's file as add and learn lines."""
    rule = find_rule(rules)
    found = (
        grids(sys.stdin.buffer.read(FILE_LIMIT + 1), file) if file == "-" else rosters.read_grids(Path(file))
    )
    choices = rosters.Choices(_pairs(column, "--column"), _pairs(fill, "--fill"), sheet=sheet)
    read = rosters.load(found, file, rule, choices, fight=False)
    for remark in read.remarks:
        print(printable(remark), file=sys.stderr)
    if not as_json:
        commands = (
            each for sheet, joined in read.members for each in (sheet.command, *sheet.lessons(joined))
        )
        print("\n".join(printable(command.line) for command in commands))
        return
    sheets = [(who.name, sheet) for sheet, joined in read.members for who in joined]
    attacks = {
        name: [{"title": own.name, **own.stats} for own in sheet.learned]
        for name, sheet in sheets
        if sheet.learned
    }
    counters = {
        name: {own.title: own.most for own in sheet.counters} for name, sheet in sheets if sheet.counters
    }
    output.print_json(
        {
            "combatants": _combatants(read),
            "attacks": attacks,
            "counters": counters,
            "unused": read.unused,
            "notes": read.notes,
        }
    )


def log(
    file: Annotated[str | None, typer.Argument(help="A fight file, or - for standard input.")] = None,
    fight: Saved = None,
    players: Annotated[bool, typer.Option("--players", help="Only what the players may know.")] = False,
    kind: Annotated[
        Kind | None, typer.Option("--format", help="By default, as --out ends, or else md.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write it there instead of printing it.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Fix the dice of FILE.")] = None,
) -> None:
    """Write a fight's log as Markdown, for a forum or a wiki, or as CSV."""
    if isinstance(table := file_or_saved(file, fight), str):
        text, folder = read_source(table)
        with Database() as database:
            table = Table(database, seed=seed)
            table.play(text, file, folder)
    kind = kind or (Kind.CSV if out and out.suffix.casefold() == ".csv" else Kind.MARKDOWN)
    written = log_file(table.history, DISPLAY if players else GM, kind, table.name)
    if out:
        write_bytes(out, written)
    else:
        sys.stdout.buffer.write(written)
