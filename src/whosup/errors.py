"""The errors that users see."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import NamedTuple


class _OnForm(NamedTuple):
    """A refusal for someone who filled in a form or pressed a button, and so knows no commands."""

    words: str
    field: str
    """The key of the value that is at fault, if one is. The page puts that field's label before `words`."""


class Refused(Exception):
    """A command, formula or file was not accepted, and nothing changed.

    `cause` says why. `source` and `line` say where, when that is known.
    """

    _on_form: _OnForm | None = None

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


def for_forms(error: Refused, words: str, field: str = "") -> Refused:
    """Give an error the words that a form shows in place of its cause."""
    error._on_form = _OnForm(words, field)
    return error


def with_hint(cause: str, what_to_type: str) -> Refused:
    """Refuse with advice that only someone who types commands is shown."""
    return for_forms(Refused(f"{cause}; {what_to_type}"), cause)


def bad_value(key: str, problem: str) -> Refused:
    """Refuse a value, as in "hp needs a whole number". A form says its own label in place of the key."""
    on_form = problem.removesuffix(f", not {quoted('')}")
    return for_forms(Refused(f"{key} {problem}"), f"this {on_form}", key)


@contextmanager
def concerning(field: str) -> Iterator[None]:
    """Whatever is refused inside is the fault of this field of a form."""
    try:
        yield
    except Refused as error:
        raise for_forms(error, error._on_form.words if error._on_form else error.cause, field) from None


def reworded(error: Refused, change: Callable[[str], str]) -> Refused:
    """The same refusal, with this change made to its cause and to its words for a form."""
    changed = type(error)(change(error.cause))
    if form := error._on_form:
        for_forms(changed, change(form.words), form.field)
    return changed


def form_answer(error: Refused) -> dict[str, dict[str, str]]:
    """What a page is sent beside the cause."""
    return {"form": error._on_form._asdict()} if error._on_form else {}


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
