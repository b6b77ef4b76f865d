"""The text of the GM's own rules."""

from whosup.store.checksums import verified
from whosup.store.database import Database
from whosup.text import name_key


class SavedRules:
    def __init__(self, database: Database) -> None:
        self._database = database

    def names(self) -> list[str]:
        # Looking for a rule must not make a store.
        rows = (
            self._database.run("SELECT name FROM rules ORDER BY key") if self._database.path.exists() else []
        )
        return [name for (name,) in rows]

    def text(self, name: str) -> str:
        rows = self._database.run("SELECT * FROM rules WHERE name = ?", name)
        return "".join(verified(row, f"the saved rule {name}")[-1] for row in rows)

    def put(self, name: str, text: str) -> None:
        self._database.put("rules", name_key(name), name, text)

    def delete(self, name: str) -> None:
        self._database.run("DELETE FROM rules WHERE key = ?", name_key(name))
