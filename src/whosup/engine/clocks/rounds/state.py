"""The round clock's section of a rule file, and its state.

It keeps no list of turns, only each slot's score and what it has taken and spent. The rule says whether
those earn another turn, so passes, bonus turns and shot costs are one mechanism, and no edit repeats a turn.
"""

from dataclasses import dataclass
from typing import Literal

from whosup.engine.records import Records
from whosup.engine.state import Choice, Rank, Turn
from whosup.rules.model import Flag, Section, Text


class RoundsSection(Section):
    score: Text | None = None
    order: Literal["high", "low"] = "high"
    live: Flag = True
    number: Text = "score"
    has_turn: Text = "taken == 0"
    extra_turns: Literal["by number", "in passes", "bonus"] = "by number"
    declare: Literal["no", "one", "several"] = "no"


@dataclass
class RoundPlace:
    base: int | None = None
    """The score that the order gave, before any bid and the GM's adjustment."""
    bid: int = 0
    adjust: int = 0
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
    def score(self) -> int | None:
        return None if self.base is None else self.base + self.bid + self.adjust


@dataclass
class RoundProgress:
    reached: Rank | None = None
    """The rank of the latest turn to have begun in this round."""
    bids_held: bool = False


PLACES = Records("round places", RoundPlace, per_slot=True)
PROGRESS = Records("rounds", RoundProgress)
