"""Whom effects are on, and when they end."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from whosup.engine.draft import Draft
from whosup.engine.state import EFFECTS, Effect, Moment, Slot, Turn
from whosup.text import name_key


def listed(ids: Iterable[int]) -> list[str | int]:
    """Names for a line of the log, with commas between."""
    return [part for id in ids for part in (", ", id)][1:]


def anchors(slot: Slot) -> frozenset[int]:
    """The ids by which an effect may be waiting for this slot's turn."""
    return frozenset((slot.id, *slot.members))


def put(draft: Draft, effect: Effect) -> None:
    draft.put(EFFECTS, effect.id, effect)


def _waiting_for(draft: Draft, ids: Collection[int]) -> list[Effect]:
    return [effect for effect in draft.effects.values() if effect.turn_of in ids]


def _end(draft: Draft, is_over: Callable[[Effect], object]) -> None:
    for effect in list(filter(is_over, draft.effects.values())):
        draft.drop(EFFECTS, effect.id)
        announce_end(draft, effect)


def announce_end(draft: Draft, effect: Effect) -> None:
    bearers = listed(draft.gathered(effect.on))
    draft.say(f"{effect.name} ends on ", *bearers, to="gm" if effect.secret else "all", notice=True)


def time_reaches(draft: Draft, moment: Moment) -> None:
    _end(draft, lambda effect: effect.ends and effect.ends <= moment)


def turn_begins(draft: Draft, turn: Turn) -> None:
    if turn.kind == "bonus":
        return
    ids = anchors(draft.slots[turn.slot])
    _end(draft, lambda effect: effect.turn_of in ids and effect.edge == "start")
    for effect in _waiting_for(draft, ids):
        put(draft, replace(effect, begun=True, ends=None))


def turn_ends(draft: Draft, ids: Collection[int]) -> None:
    """`ids` are the slot's `anchors` from during the turn, since the action itself may split a mob."""
    _end(draft, lambda effect: effect.turn_of in ids and effect.begun)


def turn_will_not_come(draft: Draft, slot: Slot) -> None:
    """What waited for the turn of someone who is gone now ends when that turn would have come."""
    for effect in _waiting_for(draft, anchors(slot)):
        put(draft, replace(effect, ends=effect.ends or draft.clock.next_turn_moment(draft, slot)))


def pin_to_members(draft: Draft) -> None:
    """Before a mob gains or loses a member: an effect on a mob is on those who are in it now."""
    for effect in list(draft.effects.values()):
        put(draft, replace(effect, on=draft.individuals(effect.on)))


def lift(draft: Draft, bearers: Collection[int], title: str | None = None) -> list[Effect]:
    """Take the effect of this title, or every effect, off these combatants. Returns what they lost."""
    lifted, key = [], title and name_key(title)
    touched = {*bearers, *map(draft.slot_of, bearers)}
    for effect in [effect for effect in draft.effects.values() if not touched.isdisjoint(effect.on)]:
        on = draft.individuals(effect.on) if key in (None, name_key(effect.name)) else ()
        if losing := tuple(id for id in on if id in bearers):
            lifted.append(replace(effect, on=losing))
            if others := tuple(id for id in on if id not in bearers):
                put(draft, replace(effect, on=others))
            else:
                draft.drop(EFFECTS, effect.id)
    return lifted


def members_leave(draft: Draft, leaving: Collection[int], mob: Slot) -> None:
    """They take their effects with them. What waited for one of their turns waits for their mob's."""
    lift(draft, leaving)
    for effect in _waiting_for(draft, leaving):
        put(draft, replace(effect, turn_of=mob.id))
