"""Finding a rule by what a GM calls it: built in, saved, or a file."""

from contextlib import nullcontext, suppress
from pathlib import Path

from whosup.engine.loading import load
from whosup.errors import Refused, quoted, unknown
from whosup.files.disk import beside, read_text
from whosup.rules.reading import SIZE_LIMIT, builtin_names, builtin_text
from whosup.rules.rule import Rule
from whosup.store.checksums import StoreFailed
from whosup.store.database import Database
from whosup.store.rules import SavedRules
from whosup.text import checked_name, name_key


def load_file(path: Path) -> Rule:
    return load(read_text(path, SIZE_LIMIT), path.stem, str(path))


class Rulebook:
    """A later release may build in a rule under a name that the GM has used. Theirs then keeps the name."""

    def __init__(self, database: Database) -> None:
        self._store = SavedRules(database)

    def find(self, word: str, folder: Path | None = None) -> Rule:
        """A file is looked for in `folder`. Without a folder, no file is read."""
        key = name_key(word)
        if key.endswith(".toml"):
            if folder is None:
                raise Refused("a rule file cannot be opened from here; save it as a rule of your own first")
            return load_file(beside(folder, word))
        is_builtin, saved = key in builtin_names(), None
        # The lab needs no store for a built-in rule, so one that cannot be read must not stop it.
        with suppress(StoreFailed, OSError) if is_builtin else nullcontext():
            saved = self._saved_as(key)
        if saved:
            return load(self._store.text(saved), saved)
        if is_builtin:
            return load(builtin_text(key), key)
        raise unknown("rule", word, self.names())

    def saved(self) -> list[str]:
        return self._store.names()

    def _saved_as(self, key: str) -> str | None:
        return next((name for name in self.saved() if name_key(name) == key), None)

    def builtin(self) -> list[str]:
        """The built-in rules whose names the GM has not taken."""
        taken = set(map(name_key, self.saved()))
        return [name for name in builtin_names() if name not in taken]

    def names(self) -> list[str]:
        return [*self.builtin(), *self.saved()]

    def save(self, name: str, text: str) -> Rule:
        """Keep a rule of the GM's own, in place of any of that name. Fights keep the text they began with."""
        name = checked_name(name)
        if name_key(name) in self.builtin() or name_key(name).endswith(".toml"):
            raise Refused(f"{quoted(name)} is the name of a built-in rule or of a file; pick another")
        rule = load(text, name)
        self._store.put(name, text)
        return rule

    def delete(self, name: str) -> None:
        if name_key(name) not in map(name_key, saved := self.saved()):
            raise unknown("saved rule", name, saved)
        self._store.delete(name)
