"""whosup fights"""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from whosup.campaign.backing_up import folders_to_offer
from whosup.campaign.exports import export_fight, import_fight, import_warning
from whosup.cli import output
from whosup.cli.output import text
from whosup.engine.tokenize import quote
from whosup.errors import Refused
from whosup.files.disk import read_bytes, write_bytes
from whosup.store.backup import refuse_a_backup
from whosup.store.database import Database
from whosup.store.export import SIZE_LIMIT
from whosup.store.fights import Fights
from whosup.text import decode

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def fights(context: typer.Context) -> None:
    """List the saved fights, or rename, delete, export and import one."""
    if not context.invoked_subcommand:
        list_fights()


@app.command("list")
def list_fights() -> None:
    """List the saved fights, the latest first."""
    grid = output.table("Fight", "Rule", "Commands", "Last played", right=[2])
    with Database() as database:
        for fight in Fights(database).listed():
            changed = f"{datetime.fromtimestamp(fight.changed):%Y-%m-%d %H:%M}"
            grid.add_row(text(fight.name, "bold"), text(fight.rule_name), str(fight.commands), changed)
        output.console().print(grid if grid.rows else "No fight is saved yet. whosup play begins one.")
        for folder in folders_to_offer(database):
            output.say(f'Another version of Python saved more. To copy it here: whosup restore "{folder}"')


@app.command()
def rename(name: str, new_name: str) -> None:
    """Rename a saved fight."""
    with Database() as database:
        Fights(database).rename(name, new_name)
    output.say(f"Renamed to {quote(new_name)}")


@app.command()
def delete(name: str) -> None:
    """Delete a saved fight, for good."""
    with Database() as database:
        Fights(database).delete(name)
    output.say(f"Deleted {quote(name)}")


@app.command()
def export(
    name: str,
    file: Annotated[Path | None, typer.Argument(help="Where to write it; by default it is printed.")] = None,
) -> None:
    """Write a fight as one file, with its undo history and its rule."""
    with Database() as database:
        exported = export_fight(database, name)
    if file is None:
        print(exported, end="")
    else:
        write_bytes(file, exported.encode())
        output.say(f"Exported to {file}")


@app.command("import")
def import_(
    file: Path,
    name: Annotated[str | None, typer.Option(help="What to call it; by default, its own name.")] = None,
) -> None:
    """Add an exported fight to the saved ones. It never replaces one."""
    refuse_a_backup(data := read_bytes(file, SIZE_LIMIT), str(file))
    exported = decode(data, str(file), SIZE_LIMIT)
    with Database() as database:
        try:
            name = import_fight(database, exported, name)
        except Refused as error:
            raise Refused(str(error), str(file)) from None
        output.say(f"Imported as {quote(name)}. {import_warning(database, name)}".strip())
