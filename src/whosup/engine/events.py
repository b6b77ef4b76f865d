"""What a command did. An event holds outcomes, so applying it rolls no dice and works out no formula."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from whosup.engine.records import NO_RECORDS, Changes, Tables, changes_between, with_changes
from whosup.engine.state import COMBATANTS, SLOTS, State, Stats
from whosup.text import name_key

Numbers = dict[str, int | float | str | None]
"""What the summary says of when a turn was, such as its round and its score."""
Audience = Literal["all", "party", "gm"]
"""Who may read a line. "party" means everyone if the line is about the party, and else the GM alone."""


@dataclass(frozen=True, slots=True)
class Line:
    """A line of the log. An integer in it is an id, which each viewer reads as the name that they know."""

    parts: tuple[str | int, ...]
    at: int | None = None
    """The count or round, or None before the start."""
    detail: str = ""
    public: bool = True
    public_detail: bool = False
    notice: bool = False
    """The GM did not ask for this, and should not miss it."""
    for_players: tuple[str | int, ...] = ()
    """What the players read in place of `parts`, if those would tell them too much."""


@dataclass(frozen=True, slots=True)
class Taken:
    """A turn that was ended by an action."""

    id: int
    who: int
    action: str
    name: str = ""
    note: str = ""
    hidden: bool = False
    numbers: Numbers = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Event:
    command: str
    kind: Literal["do", "undo", "redo"] = "do"
    settings: Stats | None = None
    changes: Changes = field(default_factory=dict)
    drawn: dict[str, int] = field(default_factory=dict)
    lines: tuple[Line, ...] = ()
    taken: tuple[Taken, ...] = ()
    amended: dict[int, dict[str, int]] = field(default_factory=dict)
    """Numbers of an earlier turn, by its id, that hung on a roll which came only now."""


def _names(tables: Tables, changes: Changes) -> Iterator[tuple[str, int]]:
    """The names that `changes` touch, as they stand in `tables`."""
    for table, key in ((COMBATANTS.name, "name"), (SLOTS.name, "mob")):
        for id, patch in changes.get(table, NO_RECORDS).items():
            if (patch is None or key in patch) and (
                name := getattr(tables.get(table, NO_RECORDS).get(id), key, None)
            ):
                yield name_key(name), id


def _ids(state: State, after: Tables, changes: Changes) -> Mapping[str, int]:
    old, new = dict(_names(state.tables, changes)), dict(_names(after, changes))
    if old == new:
        return state.ids
    ids = dict(state.ids)
    for key in old:
        del ids[key]
    return ids | new


def fold(state: State, event: Event) -> State:
    """The state after an event."""
    tables = with_changes(state.tables, event.changes)
    settings = state.settings if event.settings is None else event.settings
    drawn = {**state.drawn, **event.drawn} if event.drawn else state.drawn
    return State(settings, tables, drawn, _ids(state, tables, event.changes))


def merged(command: str, events: Sequence[Event], before: State, after: State) -> Event:
    """One event that does what `events` did in turn, so that one undo takes all of them back."""
    touched = {
        (name, id): None for event in events for name, patches in event.changes.items() for id in patches
    }
    return Event(
        command,
        settings=None if after.settings == before.settings else after.settings,
        changes=changes_between(before.tables, after.tables, touched),
        drawn={stream: times for event in events for stream, times in event.drawn.items()},
        lines=tuple(line for event in events for line in event.lines),
        taken=tuple(turn for event in events for turn in event.taken),
        amended={turn: numbers for event in events for turn, numbers in event.amended.items()},
    )
