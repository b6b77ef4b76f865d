"""What a screen is given to draw. `view.py` fills these in with only what their viewer may know."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

from whosup.engine.board import Board
from whosup.engine.clocks.waits import Pile, Question, Wait
from whosup.engine.state import Stats
from whosup.formula.dice import totals
from whosup.formula.explain import notation
from whosup.formula.tree import Node

Doing = Literal["ready", "up", "paused", "holding", "down", "rolling", "waiting", "done"]
Health = Literal["", "unhurt", "hurt", "bloodied", "down"]


@dataclass(frozen=True)
class SeenCounter:
    title: str
    left: int
    most: int
    refill: str
    secret: bool


@dataclass(frozen=True)
class Member:
    name: str
    down: bool
    stats: Stats
    """Empty for someone whose numbers the viewer may not know."""
    unaware: bool
    may_take_free: bool
    tracks: tuple[tuple[str, int], ...]
    """The tracks besides HP that have anything in them, and the rule's variables."""
    state: str
    """Their life state, such as dying."""
    health: Health
    """Empty if their HP are not kept, or the viewer may not know even this much."""
    temp_hp: int
    counters: tuple[SeenCounter, ...]
    changed: tuple[str, ...]
    """The stats that an effect has changed."""


@dataclass(frozen=True)
class Owed:
    dice: str
    low: int
    high: int
    example: str
    """How to write a total that is made of symbols, such as 2s1a. For a plain number it is empty."""

    @staticmethod
    def of(board: Board, pool: Node) -> "Owed":
        shows = totals(pool)
        ends = (shows[0], shows[-1]) if isinstance(shows, range) else shows
        return Owed(notation(pool), min(ends), max(ends), board.rule.dice_notation.example)


@dataclass(frozen=True)
class SeenEffect:
    name: str
    on: tuple[str, ...]
    until: str
    count: int | None
    """Where its end falls on a timeline."""
    secret: bool
    does: tuple[str, ...]
    """Such as "AC +2" or "1d6 damage each turn"."""
    by: str
    """Who sustains it."""


@dataclass(frozen=True)
class SeenEvent:
    title: str
    when: str
    repeat: bool
    secret: bool


@dataclass(frozen=True)
class Row:
    """A combatant or a mob."""

    key: int
    """Its place among the rows. Ids would give the hidden away, and aliases need not differ."""
    name: str
    party: bool
    hidden: bool
    mob: bool
    may_rejoin: bool
    missed: bool
    """Healed after their place in this round had passed. Only the GM is offered the turn."""
    members: tuple[Member, ...]
    doing: Doing
    number: int | None
    """Their next count, or their score."""
    label: str
    """That number as the rule writes it."""
    cards: tuple[str, ...]
    lingers: bool
    """They are down, but still have their simultaneous turn."""
    why: str
    since: int | None
    busy_until: int | None
    declared: tuple[str, ...]
    lands: int | None
    spoiled: bool
    owed: Owed | None
    question: Question
    """What the fight's present wait asks of them."""
    surprise: str
    effects: tuple[SeenEffect, ...]
    sustains: tuple[str, ...]
    """The titles of the effects that they keep going."""
    reactions: tuple[str, ...]
    """Those of the rule's reactions that they may take just now."""

    def __hash__(self) -> int:
        # Templates cache a row's HTML by the row. Stats are a dict, so only a few telling fields are hashed.
        return hash((self.key, self.name, self.number, self.doing, self.members[0].stats.get("hp")))

    @property
    def standing(self) -> list[Member]:
        """The members who are not down or, if all are, all of them."""
        return [member for member in self.members if not member.down] or list(self.members)

    @property
    def lead(self) -> Member:
        return self.standing[0]


class Next(NamedTuple):
    """A turn, a landing or an event that is up, or to come. An event has its title for a name."""

    key: int | None
    name: str
    party: bool
    number: int | None
    kind: str
    why: str
    when: str
    """Such as "in 4 counts" or "on 12"."""
    action: str = ""
    nth: int = 1
    next_round: bool = False
    tied: bool = False
    sure: bool = True
    label: str = ""
    """The number as the rule writes it, or nothing if its turns have none."""
    card: str = ""
    step: str = ""
    may_wait: bool = False
    """Passing puts this turn off until a later step."""

    @property
    def is_stop(self) -> bool:
        return self.kind in ("landing", "event")


@dataclass(frozen=True)
class View:
    title: str
    phase: str
    time: int
    time_label: str
    unit_seconds: Fraction | None
    wait: Wait | None
    up: Next | None
    paused: tuple[str, ...]
    order: tuple[Next, ...]
    rows: tuple[Row, ...]
    waiting_for: str
    """The wait's headline, in the names that this viewer knows."""
    unsure_label: str
    """The heading for turns whose order could still change."""
    by_rank: bool
    """False where people or a bag decide who is next, so that nobody's own number says when they go."""
    piles: tuple[Pile, ...]
    reminders: dict[int, str]
    variables: dict[str, int]
    """Those of the whole fight that the rule shows."""
    all_variables: dict[str, int]
    """The GM's settings have the others too."""
    events: tuple[SeenEvent, ...]
    """Players learn of an event only when it happens."""
    timer: int
    """The seconds that a turn should take, or 0."""
    actions_take_time: bool
    """What someone does on their turn decides how soon they go again, perhaps before anyone else."""

    @property
    def awaited(self) -> list[Row]:
        return [row for row in self.rows if row.question.awaited]
