"""Finding kept characters by a part of their name, as it is typed."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from whosup.store.library import Character, Group
from whosup.text import name_key

# Unicode takes these for letters of their own, and not for plain ones with accents.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "'": ""})
_WITH_NUMBER = (
    re.compile(r"(?P<name>.*?[^\d\s])(?: x| ?[×*])? ?(?P<number>[1-9][0-9]{0,8})"),
    re.compile(r"(?P<number>[1-9][0-9]{0,8})(?: ?x | ?[×*] ?| ?)(?P<name>[^\d\s].*)"),
)


class Fit(IntEnum):
    """How well a name fits what was typed. The examples are for "rat"."""

    EXACT = 0  # Rat
    PREFIX = 1  # Ratfolk
    WORDS = 2  # Giant Rat
    INSIDE = 3  # Pirate


class Match(NamedTuple):
    fit: Fit
    group: Group
    character: Character
    number: int | None = None
    """How many were asked for, if that was typed with the name."""

    @property
    def likely(self) -> bool:
        """Someone who types "Ann" may be shown a Tyrannosaur, but hardly means one."""
        return self.fit < Fit.INSIDE


@lru_cache(maxsize=50_000)
def _search_key(name: str) -> str:
    """A name without case, accents or punctuation, and with a space before each word."""
    letters = unicodedata.normalize("NFKD", name_key(name)).casefold().translate(_PLAIN_LETTERS)
    bare = (letter for letter in letters if not unicodedata.combining(letter))
    words = "".join(" " if unicodedata.category(letter)[0] == "P" else letter for letter in bare).split()
    return "".join(f" {word}" for word in words)


def _matches(groups: Iterable[Group], typed: str, number: int | None = None) -> Iterator[Match]:
    wanted = _search_key(typed)
    if not (words := wanted.split()):
        return
    longest = max(words, key=len)
    for group in groups:
        for character in group.characters:
            if longest not in (name := _search_key(character.name)):
                continue
            if name.startswith(wanted):
                yield Match(Fit.EXACT if name == wanted else Fit.PREFIX, group, character, number)
            elif all(f" {word}" in name for word in words):
                yield Match(Fit.WORDS, group, character, number)
            elif all(word in name for word in words):
                yield Match(Fit.INSIDE, group, character, number)


def _ranked(matches: Iterable[Match]) -> list[Match]:
    """The best fit first, and then the shortest name. Namesakes stay in the order of their groups."""

    def rank(match: Match) -> tuple[Fit, bool, int, str]:
        name = _search_key(match.character.name)
        return match.fit, match.number is None, len(name), name

    best: dict[tuple[str, str], Match] = {}
    for match in sorted(matches, key=rank):
        best.setdefault((match.group.id, match.character.id), match)
    return list(best.values())


def search(groups: Iterable[Group], typed: str) -> list[Match]:
    """Everyone whose name has all the typed words, whole or in part, with the best match first."""
    return _ranked(_matches(groups, typed))


def search_with_number(groups: list[Group], typed: str) -> list[Match]:
    """As `search`, where "gob 4" or "4 gob" also asks for four. The number may be part of a name instead."""
    text = name_key(typed)
    readings = filter(None, (pattern.fullmatch(text) for pattern in _WITH_NUMBER))
    several = (match for read in readings for match in _matches(groups, read["name"], int(read["number"])))
    return _ranked([*several, *_matches(groups, text)])
