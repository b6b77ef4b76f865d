"""What a command did. An event holds outcomes, so folding it rolls nothing and works nothing out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

from whosup.fight.state import Combatant, Effect, Known, Now, Slot, State, Stats
from whosup.text import name_key

_K = TypeVar("_K")
_V = TypeVar("_V")

Audience = Literal["all", "party", "gm"]
"""Who may read something. "party" means everyone if it is about the party, and else the GM alone."""


@dataclass(frozen=True, slots=True)
class Line:
    """A line of the log. An integer in it is an id, which each viewer reads as the name that they know."""

    parts: tuple[str | int, ...]
    at: int | None = None
    """The count or round."""
    detail: str = ""
    public: bool = True
    public_detail: bool = False
    notice: bool = False
    """Something that the GM did not ask for and should not miss."""


@dataclass(frozen=True, slots=True)
class Taken:
    """A turn ended by an action."""

    id: int
    who: int
    action: str
    name: str = ""
    note: str = ""
    hidden: bool = False
    numbers: dict[str, int | str | None] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Event:
    command: str
    kind: Literal["do", "undo", "redo"] = "do"
    settings: Stats | None = None
    now: Now | None = None
    combatants: dict[int, Combatant | None] = field(default_factory=dict)
    slots: dict[int, Slot | None] = field(default_factory=dict)
    effects: tuple[Effect, ...] | None = None
    gone: dict[int, Known | None] = field(default_factory=dict)
    drawn: dict[str, int | None] = field(default_factory=dict)
    lines: tuple[Line, ...] = ()
    taken: tuple[Taken, ...] = ()
    timed: dict[int, tuple[int, int]] = field(default_factory=dict)
    """When a turn's action lands and ends, by the turn's id, for a roll that came later."""
    stood_for: tuple[str, ...] = ()
    """The commands behind an event that stands for several, such as the rows of a roster."""


def _changed(old: Mapping[_K, _V], changes: Mapping[_K, _V | None]) -> Mapping[_K, _V]:
    if not changes:
        return old
    new = dict(old)
    for key, value in changes.items():
        if value is None:
            new.pop(key, None)
        else:
            new[key] = value
    return new


def _ids(state: State, event: Event) -> Mapping[str, int]:
    was = [(id, old.name) for id in event.combatants if (old := state.combatants.get(id))]
    was += [(id, slot.mob) for id in event.slots if (slot := state.slots.get(id)) and slot.mob]
    now = [(id, new.name) for id, new in event.combatants.items() if new]
    now += [(id, slot.mob) for id, slot in event.slots.items() if slot and slot.mob]
    if was == now:
        return state.ids
    freed: dict[str, int | None] = {name_key(name): None for _, name in was}
    return _changed(state.ids, freed | {name_key(name): id for id, name in now})


def fold(state: State, event: Event) -> State:
    return State(
        state.settings if event.settings is None else event.settings,
        event.now or state.now,
        _changed(state.combatants, event.combatants),
        _changed(state.slots, event.slots),
        state.effects if event.effects is None else event.effects,
        _changed(state.gone, event.gone),
        _changed(state.drawn, event.drawn),
        _ids(state, event),
    )


def merged(command: str, events: Sequence[Event]) -> Event:
    """One event that does what these do in turn, so that one undo takes all of them back."""
    whole = Event(command)
    for event in events:
        whole = replace(
            whole,
            settings=whole.settings if event.settings is None else event.settings,
            now=event.now or whole.now,
            combatants=whole.combatants | event.combatants,
            slots=whole.slots | event.slots,
            effects=whole.effects if event.effects is None else event.effects,
            gone=whole.gone | event.gone,
            drawn=whole.drawn | event.drawn,
            lines=whole.lines + event.lines,
            taken=whole.taken + event.taken,
            timed=whole.timed | event.timed,
            stood_for=whole.stood_for + (event.stood_for or (event.command,)),
        )
    return whole
