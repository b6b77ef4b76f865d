"""The devices that have come by an invitation, and the character that each one plays."""

from whosup.store.database import Database
from whosup.text import name_key


class Phones:
    def __init__(self, database: Database) -> None:
        self._run = database.run

    def all(self) -> dict[str, str | None]:
        return dict(self._run("SELECT id, name FROM phones"))

    def playing(self, name: str) -> str | None:
        """The id of the phone that has this character's seat."""
        return next((id for (id,) in self._run("SELECT id FROM phones WHERE seat = ?", name_key(name))), None)

    def add(self, id: str) -> None:
        self._run("INSERT INTO phones VALUES (?, NULL, NULL)", id)

    def seat(self, id: str, name: str | None) -> None:
        """Give a phone a character, or none. A seat that another phone has is left alone."""
        self._run(
            "UPDATE OR IGNORE phones SET seat = ?, name = ? WHERE id = ?", name and name_key(name), name, id
        )

    def delete(self, id: str) -> None:
        self._run("DELETE FROM phones WHERE id = ?", id)

    def delete_unseated(self, keep_latest: int = 0) -> None:
        self._run(
            "DELETE FROM phones WHERE id IN "
            "(SELECT id FROM phones WHERE seat IS NULL ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
            keep_latest,
        )
