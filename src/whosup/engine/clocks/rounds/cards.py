"""A rule's deck: its cards, and how they are drawn."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from whosup.errors import Refused, quoted
from whosup.rules.build import Linker
from whosup.rules.declared import Mistake
from whosup.rules.model import Section, Text, Whole

DECK_LIMIT = 500


class DeckSection(Section):
    cards: Annotated[int, Field(ge=1, le=DECK_LIMIT)] | dict[str, Whole]
    suits: dict[str, str] = Field(default_factory=dict)
    jokers: dict[str, Whole] = Field(default_factory=dict)
    each: Literal["round", "fight"] = "round"
    hand: Text = "1"
    draws: Text = "1"
    keep_worst: Text = "no"
    redraw: Text = "no"
    reshuffle: Text = "yes"


@dataclass(frozen=True)
class Card:
    name: str
    face: str
    value: int
    tie: int
    """Among cards of one value, the lower goes first."""


def _key(name: str) -> str:
    return re.sub(r"[\s_\ufe0f]|(?<=\w)-", "", name.casefold())


class Deck:
    def __init__(self, linker: Linker) -> None:
        section = linker.section(DeckSection)
        self.cards = {card.name: card for card in self._listed(section)}
        self._spellings = {
            _key(word): card for card in self.cards.values() for word in (card.face, card.name)
        }
        if not 0 < len(self.cards) <= DECK_LIMIT:
            raise Mistake(
                ("deck", "cards"), f"a deck has from 1 to {DECK_LIMIT} cards, not {len(self.cards)}"
            )
        if len({_key(name) for name in self.cards}) < len(list(self._listed(section))):
            raise Mistake(("deck", "cards"), "two cards have the same name")
        self.dealt_once = section.each == "fight"
        self.hand, self.draws = (
            linker.formula(getattr(section, key), "deck", key, sees=linker.lasting)
            for key in ("hand", "draws")
        )
        self.keep_worst, self.redraw, self.reshuffle = (
            linker.formula(getattr(section, key), "deck", key, sees=["card"])
            for key in ("keep_worst", "redraw", "reshuffle")
        )
        self.formulas = [self.hand, self.draws, self.keep_worst, self.redraw, self.reshuffle]
        self.dealt_by_roll = not (self.hand.reads | self.draws.reads).isdisjoint(linker.lasting)
        if self.dealt_once and "reshuffle" in section.model_fields_set:
            raise Mistake(("deck", "reshuffle"), 'with each = "fight" the cards are kept, so leave this out')

    @staticmethod
    def _listed(section: DeckSection) -> Iterator[Card]:
        ranks = (
            {str(n): n for n in range(1, section.cards + 1)}
            if isinstance(section.cards, int)
            else section.cards
        )
        if len(ranks) * len(section.suits) + len(section.jokers) > 2 * DECK_LIMIT:
            raise Mistake(("deck", "cards"), f"a deck has at most {DECK_LIMIT} cards")
        for key, names in (("cards", ranks), ("suits", section.suits), ("jokers", section.jokers)):
            for name in (name for name in names if not re.fullmatch(r'[^\s",=#]{1,40}', name)):
                raise Mistake(
                    ("deck", key), f"a card's name is one word, such as red-joker, and {quoted(name)} is not"
                )
        for name, value in ranks.items():
            for tie, (suit, symbol) in enumerate(section.suits.items() or [("", "")]):
                yield Card(name + suit, name + symbol if suit else _spoken(name), value, tie)
        for name, value in section.jokers.items():
            yield Card(name, _spoken(name), value, -1)

    def read(self, word: str) -> Card:
        if (card := self._spellings.get(_key(word))) is None:
            names = list(self.cards)
            raise Refused(
                f"the deck has no card {quoted(word)}; its cards are written like {names[0]} and {names[-1]}"
            )
        return card


def _spoken(name: str) -> str:
    return name[0].upper() + name[1:].replace("-", " ")
