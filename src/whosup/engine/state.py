"""What a fight is at one moment, whatever its clock. A clock keeps the rest in tables of its own.

States share their records, so a record is only ever changed through a `Draft`, which copies it first.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from whosup.engine.records import NO_RECORDS, Records, Tables
from whosup.rules.fields import Value
from whosup.rules.model import Refill

Stats = dict[str, Value]
Tie = tuple[int, ...]
"""What settles the order of turns on one number. It is only ever compared, and the lower goes first."""
TurnKind = Literal["turn", "bonus", "surprise"]

STOP, TURN = 0, 1
"""On one number, a stop such as a landing comes before the turns."""
AFTER_TIES = 10**6
"""In place of those, for an event, which comes after every turn on its number."""
NOBODY = 0
"""No combatant or slot has this id."""


class Rank(NamedTuple):
    """Where a turn or a stop falls in the order. The lower rank goes first."""

    wave: int
    """Which pass of the round it is in. It is 0 where turns do not come in passes."""
    number: int
    """The count, or the number that the turn is on, negated if high numbers go first."""
    step: int = TURN
    """A stop, a turn or, counting on from `TURN`, a turn in a later step of the round."""
    tie: Tie = ()

    @property
    def untied(self) -> "Rank":
        """What this rank shares with all those that are tied with it."""
        return Rank(self.wave, self.number, self.step)

    @property
    def instant(self) -> "Rank":
        """What it shares with all that can be simultaneous with it."""
        return Rank(self.wave, self.number)


BEFORE_ALL = Rank(-1, 0)


class Moment(NamedTuple):
    time: int
    """A count or a round."""
    rank: Rank = BEFORE_ALL


@dataclass(frozen=True)
class Choice:
    """An action, with the stats that hold for this action alone and the name that a character has for it."""

    action: str
    stats: Stats = field(default_factory=dict)
    name: str = ""

    @property
    def label(self) -> str:
        return self.name or self.action


@dataclass(frozen=True)
class Counter:
    title: str
    most: int
    refill: Refill = ""
    secret: bool = False


@dataclass(frozen=True)
class Combatant:
    id: int
    name: str
    slot: int
    given: Stats = field(default_factory=dict)
    """The stats as they were entered. To play by, read them with `Board.stats` or `Board.stat`."""
    rolled_from: dict[str, str] = field(default_factory=dict)
    """The dice behind a stat, such as hp=3d6."""
    learned: tuple[Choice, ...] = ()
    down: bool = False
    state: str = ""
    """The name of the life state that they are in, such as dying."""
    aware: bool = False
    split_from: int | None = None
    temp_hp: int = 0
    counters: dict[str, Counter] = field(default_factory=dict)
    """Their own, by the keys of the titles. `counters.of` adds those that the rule gives."""
    used: dict[str, int] = field(default_factory=dict)
    """How many of each counter are spent, by the same keys."""
    notes: str = ""
    """For the GM's eyes only."""


@dataclass(frozen=True)
class Rolled:
    total: int
    faces: str


@dataclass(frozen=True)
class Turn:
    """A turn that has begun."""

    id: int
    slot: int
    number: int
    rank: Rank
    kind: TurnKind = "turn"
    why: str = ""
    free: tuple[int, ...] = ()
    """The combatants who have taken a free action during this turn."""
    paid: int = 0
    """How much of the turn's cost was charged already, when it was held."""
    cuts_in: bool = False
    """The turn is taken out of order, having been held or missed."""
    card: str = ""
    step: str = ""
    under_way: bool = False
    """A picked turn has done damage or healing, so only the GM can still give it to someone else."""


@dataclass(frozen=True)
class Stop:
    """An action that takes effect apart from any turn. The fight pauses for the GM to enter the result."""

    slot: int
    """`NOBODY` for an event."""
    time: int
    action: str
    label: str
    spoiled: bool = False
    secret: bool = False


@dataclass
class Slot:
    """A place in the order. It holds one combatant, whose id it shares, or a whole mob."""

    id: int
    members: tuple[int, ...]
    lot: int
    dice_name: str
    """The name that the slot's dice are drawn under. Renaming leaves it alone, so that buys no re-roll."""
    mob: str | None = None
    rolls: dict[str, Rolled] = field(default_factory=dict)
    queue: tuple[int, ...] = ()
    owed: tuple[str, ...] = ()
    """The rolls that real dice have yet to show."""
    due: Rank | None = None
    """The slot's next turn or stop. While a roll is owed, this is the soonest that it could be."""
    why: str = ""
    pin: int = 0
    """Set by `move`, to settle a tie the GM's way."""
    held: Turn | None = None
    last: Choice | None = None
    surprised: bool = False
    opportunist: bool = False
    lingers: Rank | None = None
    """Its last member went down at this instant, but it still has its simultaneous turn."""
    reopened: bool = False
    """Its turn had begun and was put back, so the triggers for its start have already run."""


@dataclass(frozen=True)
class Reminder:
    """Something that the rule tells the GM. It is shown until they have seen it."""

    id: int
    trigger: str
    text: str
    about: int | None = None


@dataclass
class Memory:
    """What the rule keeps about the whole fight."""

    variables: dict[str, int] = field(default_factory=dict)
    fired: dict[str, bool] = field(default_factory=dict)
    """The triggers that run only once and have done so, each with the side or combatant that it ran for."""


@dataclass(frozen=True)
class Effect:
    id: int
    name: str
    on: tuple[int, ...]
    ends: Moment | None = None
    turn_of: int | None = None
    """The combatant or mob at the `edge` of whose next turn the effect ends."""
    edge: Literal["start", "end"] = "start"
    begun: bool = False
    """The turn that the effect ends with has begun."""
    secret: bool = False
    changes: dict[str, int] = field(default_factory=dict)
    """What it adds to its bearers' stats, as formulas see them."""
    hurts: str = ""
    remind: str = ""
    """The damage that it deals, and what it tells the GM, as each of a bearer's turns starts."""
    by: int | None = None
    """The combatant or mob that sustains it."""
    turns: int = 0
    had: dict[str, int] = field(default_factory=dict)
    """For how many of a bearer's turns it lasts, and how many each bearer has begun, by their id."""


@dataclass
class Screens:
    health: bool = False
    """Players are told in a word how hurt each foe is."""
    timer: int = 0
    """The seconds that a turn should take, or 0 for no timer."""


@dataclass
class Now:
    phase: str = "setup"
    """One of setup, turns and ended, or the phase of a `Wait`, such as bids."""
    time: int = 0
    """The count or the round."""
    up: Turn | None = None
    paused: tuple[Turn, ...] = ()
    stop: Stop | None = None
    surprise: str = ""
    surprised: tuple[int, ...] = ()
    """The kind of surprise that the fight started with, and the slots that were surprised."""
    answered: int = 0
    """Rises when one wait gives way to another with no turn between, so that screens can tell them apart."""
    serial: int = 0
    """The last id that was given out."""

    @property
    def preparing(self) -> bool:
        return self.phase == "setup"

    @property
    def running(self) -> bool:
        return self.phase not in ("setup", "ended")

    @property
    def ended(self) -> bool:
        return self.phase == "ended"


@dataclass(frozen=True)
class Known:
    """What the GM and the players call someone. It is kept after their removal, for the log."""

    name: str
    shown: str | None
    party: bool = False


NOW = Records("now", Now)
COMBATANTS = Records("combatants", Combatant)
SLOTS = Records("slots", Slot, per_slot=True)
EFFECTS = Records("effects", Effect)
GONE = Records("gone", Known)
REMINDERS = Records("reminders", Reminder)
MEMORY = Records("memory", Memory)
SCREENS = Records("screens", Screens)


@dataclass(frozen=True)
class State:
    settings: Stats = field(default_factory=dict)
    tables: Tables = field(default_factory=dict)
    drawn: Mapping[str, int] = field(default_factory=dict)
    """How often each stream of dice has been used."""
    ids: Mapping[str, int] = field(default_factory=dict)
    """The id of each combatant and mob, by the key of its name. It is worked out, never saved."""

    @property
    def now(self) -> Now:
        return self.tables.get(NOW.name, NO_RECORDS).get(0) or NOW.blank
