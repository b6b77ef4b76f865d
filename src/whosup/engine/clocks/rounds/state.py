"""The round clock's section of a rule file, and its state.

It keeps no list of turns, only each slot's score and what it has taken and spent. The rule says whether
those earn another turn, so passes, bonus turns and shot costs are one mechanism, and no edit repeats a turn.
"""

from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from whosup.engine.records import Records
from whosup.engine.state import Choice, Rank, Tie, Turn
from whosup.rules.model import Flag, Section, Text, Whole


class RoundsSection(Section):
    score: Text | None = None
    order: Literal["high", "low"] = "high"
    live: Flag = True
    number: Text = "score"
    has_turn: Text | None = None
    extra_turns: Literal["by number", "in passes", "bonus"] = "by number"
    declare: Literal["no", "one", "several"] = "no"
    hold: Literal["until their next turn", "until used"] = "until their next turn"
    swaps: Literal["any", "with a later turn"] = "any"
    decimals: Annotated[int, Field(ge=0, le=3)] = 0
    labels: dict[str, Whole] = Field(default_factory=dict)


class Dealt(NamedTuple):
    """A card in someone's hand, with the score that it gives them."""

    card: str
    score: int
    tie: int


@dataclass
class RoundPlace:
    base: int | None = None
    """The score that the order gave, before any bid and the GM's adjustment."""
    bid: int = 0
    adjust: int = 0
    shift: int = 0
    """What swaps and triggers have added to the score, for this round only."""
    tie: Tie | None = None
    """The tie-break that came with a swap, in place of their own."""
    dealt: tuple[Dealt, ...] = ()
    """A card for each of their turns, in turn. The first gives `base`."""
    first_step: int = 0
    """They have let the steps before this one pass."""
    sits_out: bool = False
    """They hold a turn from an earlier round, and get no new one."""
    borrowed: bool = False
    """A reaction has used up their first turn of the next round."""
    began_swap: bool = False
    taken: int = 0
    spent: int = 0
    offer: int | None = None
    """The points that are being bid, until the bids close."""
    declared: tuple[Choice, ...] = ()
    reacted: tuple[str, ...] = ()
    spoiled: bool = False
    joined_after: Rank | None = None
    """How far the round had got when the slot joined it. Turns that rank before this are not theirs."""
    revived: bool = False
    """Healed from down, and not yet told whether their place in this round has passed."""
    missed: Turn | None = None
    """The turn that passed while they were down, which the GM may still give them this round."""

    @property
    def added(self) -> int:
        return self.bid + self.adjust + self.shift

    @property
    def score(self) -> int | None:
        return None if self.base is None else self.base + self.added


@dataclass
class RoundProgress:
    reached: Rank | None = None
    """The rank of the latest turn to have begun in this round."""
    bids_held: bool = False


PLACES = Records("round places", RoundPlace, per_slot=True)
PROGRESS = Records("rounds", RoundProgress)
