"""The public Python API. All that is here is promised for good, so it is small."""

from os import PathLike
from pathlib import Path
from typing import Any, Self

from whosup.campaign.exports import export_fight, import_fight
from whosup.campaign.table import Table
from whosup.engine.viewer import DISPLAY, GM
from whosup.files.disk import read_text
from whosup.store.database import Database
from whosup.store.fights import Fights
from whosup.views import log

Home = str | PathLike[str] | None


def _database(home: Home) -> Database:
    return Database(None if home is None else Path(home))


class Fight:
    """A fight, run by the commands of a fight file.

    With a `name` it is saved after each call, under `home` or else where the command line saves,
    and a saved fight of that name is continued. `seed` fixes the dice of a new fight.
    """

    def __init__(self, name: str | None = None, *, seed: int | None = None, home: Home = None) -> None:
        self._database = _database(home)
        self._table = Table(self._database, name, seed)

    def play(self, commands: str) -> None:
        """Run one command, or several on lines of their own. If any is refused, none is kept."""
        self._table.play(commands, folder=Path())

    def play_file(self, path: str | PathLike[str]) -> None:
        """Run a fight file. If any line is refused, none is kept."""
        self._table.play(read_text(Path(path)), str(path), Path(path).parent)

    @property
    def up(self) -> str | None:
        """The name of whoever is up."""
        self._table.catch_up()
        up: str | None = log.moment(self._table.history, GM)["up"]
        return up

    def summary(self, *, players: bool = False) -> dict[str, Any]:
        """What `whosup play --json` prints; with `players`, only what the players may know."""
        self._table.catch_up()
        return log.summary(self._table.history, DISPLAY if players else GM)

    def log(self, *, players: bool = False) -> list[str]:
        """What has happened, a line at a time, with its sums."""
        self._table.catch_up()
        entries = log.entries(self._table.history, DISPLAY if players else GM)
        return [f"{entry.text} ({entry.detail})" if entry.detail else entry.text for entry in entries]

    def close(self) -> None:
        """Let go of the store's file. Nothing is left to save."""
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class SavedFights:
    """The fights saved under `home`, or else where the command line saves them."""

    def __init__(self, home: Home = None) -> None:
        self._home = home

    def names(self) -> list[str]:
        """The latest first."""
        with _database(self._home) as database:
            return [fight.name for fight in Fights(database).listed()]

    def rename(self, name: str, new_name: str) -> None:
        with _database(self._home) as database:
            Fights(database).rename(name, new_name)

    def delete(self, name: str) -> None:
        with _database(self._home) as database:
            Fights(database).delete(name)

    def export(self, name: str) -> str:
        """The fight as JSON text, with its undo history and its rule."""
        with _database(self._home) as database:
            return export_fight(database, name)

    def restore(self, export: str, name: str | None = None) -> str:
        """Import what `export` gave. Gives the name that it is saved under."""
        with _database(self._home) as database:
            return import_fight(database, export, name)
