"""The errors that users see."""

from collections.abc import Iterable
from difflib import get_close_matches


class Refused(Exception):
    """A command, formula or file was not accepted, and nothing changed.

    `cause` says why. `source` and `line` say where, when that is known.
    """

    def __init__(self, cause: str, source: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, source, line)
        self.cause, self.source, self.line = cause, source, line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.source, self.line) if part is not None)
        return f"{place}: {self.cause}" if place else self.cause


class OverLimit(Refused):
    """The input is well formed, but larger than a stated limit."""


class Forbidden(Refused):
    """The sender may not do this, though the GM might."""


def quoted(word: str) -> str:
    """A user's word as it appears in a message, cut short if it would swamp it."""
    return f'"{word}"' if len(word) <= 60 else f'"{word[:57]}..."'


def unknown(what: str, word: str, known: Iterable[str]) -> Refused:
    """Refuse a word, with the nearest known one or else a short list of them."""
    spellings = {name.casefold(): name for name in known}
    cause = f"there is no {what} {quoted(word)}"
    if near := get_close_matches(typed := word[:200].casefold(), spellings):
        # Two letters that are swapped are the likeliest slip, and difflib rates that low in a short word.
        near.sort(key=lambda known: sorted(known) != sorted(typed))
        return Refused(f'{cause}; did you mean "{spellings[near[0]]}"?')
    if 0 < len(spellings) <= 32:
        return Refused(f"{cause}; choose from {', '.join(spellings.values())}")
    return Refused(cause)
