"""The text of the GM's own rules."""

from whosup.errors import quoted
from whosup.store.checksums import intact, verified
from whosup.store.database import Database
from whosup.text import name_key, printable


class SavedRules:
    def __init__(self, database: Database) -> None:
        self._database = database

    def names(self) -> list[str]:
        """A damaged rule is left out, since the pages that offer the rules load every one."""
        # Looking for a rule must not make a store.
        rows = self._database.run("SELECT * FROM rules ORDER BY key") if self._database.path.exists() else []
        for row in rows:
            if not intact(row):
                self._database.warn(f"the saved rule {quoted(printable(str(row[1])))}")
        return [row[1] for row in rows if intact(row)]

    def text(self, name: str) -> str:
        rows = self._database.run("SELECT * FROM rules WHERE name = ?", name)
        return "".join(verified(row, f"the saved rule {name}")[-1] for row in rows)

    def put(self, name: str, text: str) -> None:
        self._database.put("rules", name_key(name), name, text)

    def delete(self, name: str) -> None:
        self._database.run("DELETE FROM rules WHERE key = ?", name_key(name))
