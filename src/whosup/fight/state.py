"""What a fight is at one moment.

These records are also the saved format. A field may be added, with a default; no name, meaning or
default may change without a migration.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from whosup.rules.fields import PARTY, Value

Rank = tuple[int, ...]
"""A place in the order; lower goes first. Two numbers from the clock, then what settles ties."""
Stats = dict[str, Value]
Phase = Literal["setup", "declare", "bids", "turns", "ended"]
Kind = Literal["turn", "bonus", "surprise"]


@dataclass(frozen=True, slots=True)
class Choice:
    """An action, with the stats that hold for it alone and the name that a character has for it."""

    action: str
    stats: Stats = field(default_factory=dict)
    name: str = ""

    @property
    def label(self) -> str:
        return self.name or self.action


@dataclass(frozen=True, slots=True)
class Combatant:
    id: int
    name: str
    slot: int
    stats: Stats
    """Only those that were given; the rule has the defaults."""
    rolled_from: dict[str, str] = field(default_factory=dict)
    """The dice behind a stat, such as hp=3d6."""
    learned: tuple[Choice, ...] = ()
    down: bool = False
    aware: bool = False
    split_from: int | None = None


@dataclass(frozen=True, slots=True)
class Rolled:
    total: int
    faces: str


@dataclass(frozen=True, slots=True)
class Plan:
    """How a slot's next count is worked out, kept so that a roll can come late or be corrected."""

    since: int
    stats: Stats
    action: str | None = None
    """None for the first wait, and empty for a declined turn."""
    label: str = ""
    fixed: dict[str, int] = field(default_factory=dict)
    turn: int | None = None
    late: int = 0
    opening: bool = False


@dataclass(frozen=True, slots=True)
class Landing:
    slot: int
    count: int
    action: str
    label: str
    spoiled: bool = False


@dataclass(frozen=True, slots=True)
class Turn:
    """A turn that has begun."""

    id: int
    slot: int
    number: int
    rank: Rank
    kind: Kind = "turn"
    why: str = ""
    free: tuple[int, ...] = ()
    """Who has taken a free action during it."""
    paid: int = 0
    """Score given up on holding it."""
    cuts_in: bool = False
    """It is taken out of order, having been held or missed."""
    plan: Plan | None = None
    landing: Landing | None = None
    """On the count: what brought this turn, and what landed as it began, in case the roll is corrected."""


@dataclass(frozen=True, slots=True)
class Slot:
    """A place in the order: one combatant's, under their id, or a mob's."""

    id: int
    members: tuple[int, ...]
    lot: int
    dice_name: str
    mob: str | None = None
    rolls: dict[str, Rolled] = field(default_factory=dict)
    queue: tuple[int, ...] = ()
    owed: tuple[str, ...] = ()
    """Rolls that real dice have yet to show."""
    due: Rank | None = None
    """Their next turn or landing; while a roll is owed, the soonest that it could be."""
    why: str = ""
    pin: int = 0
    """The GM's say in a tie."""
    held: Turn | None = None
    last: Choice | None = None
    surprised: bool = False
    spent: int = 0
    """Score spent this round or, on the count, delay that awaits a next turn to add to."""
    # On the count
    next: int | None = None
    plan: Plan | None = None
    busy_until: int | None = None
    landing: Landing | None = None
    arrival: int = 0
    # In rounds
    base: int | None = None
    """The rule's score, before the bid and the GM's adjustment."""
    bid: int = 0
    adjust: int = 0
    taken: int = 0
    offer: int | None = None
    declared: tuple[Choice, ...] = ()
    reacted: tuple[str, ...] = ()
    spoiled: bool = False
    opportunist: bool = False
    joined_after: Rank | None = None
    revived: bool = False
    """Healed from down, and not yet told whether their place in this round has passed."""
    missed: Turn | None = None
    """The turn that passed while they were down, which the GM may still give them this round."""

    @property
    def score(self) -> int | None:
        return None if self.base is None else self.base + self.bid + self.adjust


@dataclass(frozen=True, slots=True)
class Effect:
    id: int
    name: str
    on: tuple[int, ...]
    at: Rank | None = None
    """When it ends: a count, or a round and a rank in it."""
    turn_of: int | None = None
    edge: Literal["start", "end"] = "start"
    begun: bool = False
    """The turn that it ends with has begun."""
    secret: bool = False


@dataclass(frozen=True, slots=True)
class Now:
    phase: Phase = "setup"
    count: int = 0
    round: int = 0
    up: Turn | None = None
    paused: tuple[Turn, ...] = ()
    stop: Landing | None = None
    mark: Rank | None = None
    """How far this round has got."""
    surprise: str = ""
    bids_held: bool = False
    serial: int = 0
    """The last id given out."""


@dataclass(frozen=True, slots=True)
class Known:
    """What someone is called, by the GM and by the players. It outlasts their removal."""

    name: str
    shown: str | None
    party: bool = False


@dataclass(frozen=True, slots=True)
class State:
    settings: Stats = field(default_factory=dict)
    now: Now = Now()
    combatants: Mapping[int, Combatant] = field(default_factory=dict)
    slots: Mapping[int, Slot] = field(default_factory=dict)
    effects: tuple[Effect, ...] = ()
    gone: Mapping[int, Known] = field(default_factory=dict)
    drawn: Mapping[str, int] = field(default_factory=dict)
    """How often each stream of dice has been used."""
    ids: Mapping[str, int] = field(default_factory=dict)
    """Each combatant's and mob's id, by their name's key. Folding keeps it; it is not saved."""


def is_party(combatant: Combatant) -> bool:
    return combatant.stats.get("side") == PARTY


def has_begun(now: Now) -> bool:
    return now.phase not in ("setup", "ended")
