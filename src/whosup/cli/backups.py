"""whosup backup and whosup restore"""

from pathlib import Path
from typing import Annotated

import typer

from whosup.campaign.backing_up import contents, gather
from whosup.campaign.restoring import restore_file, restore_folder
from whosup.cli import output
from whosup.errors import Refused
from whosup.files.disk import read_bytes, write_bytes
from whosup.store.backup import SIZE_LIMIT, SUFFIX, pack
from whosup.store.checksums import StoreFailed
from whosup.store.database import Database
from whosup.store.folders import FILE_NAME, default_home, true_folder


def backup(
    file: Annotated[Path, typer.Argument(help=f"Where to write it, such as campaign{SUFFIX}.")],
    replace: Annotated[bool, typer.Option("--replace", help="Write over a file of that name.")] = False,
) -> None:
    """Write all your fights, your library and your own rules to one file."""
    if file.name.casefold() == FILE_NAME:
        raise Refused("that is the name of whosup's own database; choose another", str(file))
    # Typing "backup" for "restore" on a new computer must not destroy the only copy.
    if file.is_file() and not replace:
        raise Refused("that file exists; choose another name, or add --replace", str(file))
    gathered = gather(home := default_home())
    write_bytes(file, pack(gathered))
    output.say(f"Backed up {contents(gathered)} from {true_folder(home)} to {file}")
    for what in gathered.left_out:
        output.say(f"Left out: {what}", "bold")
    if gathered.left_out:
        raise typer.Exit(1)


def restore(file: Annotated[Path, typer.Argument(help="A backup, or another data folder.")]) -> None:
    """Add what a backup has and this computer lacks. Nothing is overwritten."""
    with Database() as database:
        if file.is_dir():
            restored = restore_folder(database, file)
        else:
            try:
                restored = restore_file(database, read_bytes(file, SIZE_LIMIT))
            except StoreFailed:
                raise
            except Refused as error:
                raise Refused(error.cause, str(file)) from None
    for heading, lines in restored.parts():
        output.say(f"{heading}:", "bold")
        for line in lines:
            output.say(f"  {line}")
    output.say(restored.headline)
