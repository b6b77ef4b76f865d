"""Text as people save and type it."""

import re
import unicodedata
from collections.abc import Callable, Collection
from dataclasses import fields, is_dataclass, replace
from fractions import Fraction
from typing import Any

from charset_normalizer import from_bytes

from whosup.errors import Refused

FILE_LIMIT = 20 * 1024 * 1024
NAME_LIMIT = 200

_PLAIN = str.maketrans(
    dict.fromkeys("“”„‟＂", '"') | dict.fromkeys("‘’‚", "'") | dict.fromkeys("\ufeff\u200b", "")
)
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_NOT_UNICODE = (
    "The file is not Unicode, so it is read as Windows-1252 (Western European). "
    "If any letters look wrong, save it as UTF-8 and try again."
)


def size(limit: int) -> str:
    return f"{limit >> 20} MiB" if limit >= 1 << 20 else f"{limit >> 10} KiB"


def decode(data: bytes, source: str, limit: int = FILE_LIMIT) -> str:
    return decode_with_notes(data, source, limit)[0]


def decode_with_notes(data: bytes, source: str, limit: int = FILE_LIMIT) -> tuple[str, list[str]]:
    """Return a file's text, and a note for the user if its encoding had to be assumed."""
    if len(data) > limit:
        raise Refused(f"the file is over the limit of {size(limit)}", source)
    # With nothing sampled the first encoding that fits wins. Left to judge how natural the text
    # looks, the library takes short UTF-8 files with one unusual letter for cp1252.
    match = from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=["utf_8", "utf_16", "cp1252"], preemptive_behaviour=False
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise Refused("this is not a plain text file; save it as text, in UTF-8", source)
    return text, [_NOT_UNICODE] if match.encoding == "cp1252" and not text.isascii() else []


def lines(text: str) -> list[str]:
    """Split where an editor does, so that line numbers agree with the user's."""
    return re.split(r"\r\n|\r|\n", text)


def plain(text: str) -> str:
    """Undo what phones and word processors do to quotes and accents."""
    return unicodedata.normalize("NFC", text.translate(_PLAIN))


def name_key(name: str) -> str:
    """What two spellings of one name share."""
    return " ".join(plain(name).casefold().split())


def word_key(word: str) -> str:
    """What `long sword`, `Longsword` and `long-sword` share."""
    return re.sub(r"[\s_-]+", "", word.casefold())


def checked_name(name: str, what: str = "name") -> str:
    name = " ".join(plain(name).split())
    if not name:
        raise Refused(f"the {what} is empty")
    if re.search("[\0\ud800-\udfff]", name):
        raise Refused(f"the {what} is not valid text; check the terminal's encoding")
    if len(name) > NAME_LIMIT:
        raise Refused(f"the {what} is over the limit of {NAME_LIMIT} characters")
    return name


def free_name(wanted: str, is_taken: Callable[[str], bool]) -> str:
    """This name or, if it is taken, the same with a number."""
    name, number = wanted, 1
    while is_taken(name):
        number += 1
        suffix = f" {number}"
        name = wanted[: NAME_LIMIT - len(suffix)].rstrip() + suffix
    return name


def without_number(name: str) -> str:
    """Return "Orc" for "Orc 3"."""
    return re.sub(r" \d+$", "", name)


def printable(text: str) -> str:
    """Spell out the characters that would steer a terminal."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def all_printable(part: Any) -> Any:
    """Spell out the control characters in every string, however deep it lies."""
    if isinstance(part, str):
        return printable(part)
    if isinstance(part, list | tuple):
        return [all_printable(each) for each in part]
    if isinstance(part, dict):
        return {key: all_printable(value) for key, value in part.items()}
    if is_dataclass(part) and not isinstance(part, type):
        return replace(part, **{each.name: all_printable(getattr(part, each.name)) for each in fields(part)})
    return part


def plural(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def ordinal(number: int) -> str:
    ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{'th' if number % 100 in (11, 12, 13) else ending}"


def listed(words: list[str], most: int = 8) -> str:
    return ", ".join(words[:most]) + (f" and {len(words) - most} more" if words[most:] else "")


def seconds(units: int, each: Fraction | None) -> str:
    return "" if each is None else f"{float(round(units * each, 1)):.10g} s"


def span(values: Collection[int]) -> str:
    low, high = min(values), max(values)
    return str(low) if low == high else f"{low}–{high}" if low >= 0 else f"{low} to {high}"


def sentence(text: str) -> str:
    """Text on one line, ending in a full stop unless it is empty or has an end already."""
    text = " ".join(text.split())
    return text if not text or text.endswith((".", "!", "?", '."', "…")) else f"{text}."
