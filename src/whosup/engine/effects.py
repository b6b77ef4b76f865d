"""Whom effects are on, and when they end."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import partial
from operator import is_

from whosup.engine.draft import Draft
from whosup.engine.events import Audience
from whosup.engine.state import EFFECTS, Effect, Moment, Slot, Turn
from whosup.rules.notation import Notation
from whosup.rules.rule import Rule
from whosup.text import name_key


def listed(ids: Iterable[int]) -> list[str | int]:
    """Names for a line of the log, with commas between."""
    return [part for id in ids for part in (", ", id)][1:]


def anchors(slot: Slot) -> frozenset[int]:
    """The ids by which an effect may be waiting for this slot's turn."""
    return frozenset((slot.id, *slot.members))


def put(draft: Draft, effect: Effect) -> None:
    draft.put(EFFECTS, effect.id, effect)


def begin(draft: Draft, effect: Effect) -> None:
    """An effect that is given again, by the same sustainer, takes the place of the old one."""
    key = name_key(effect.name)
    lift(
        draft, set(draft.individuals(effect.on)), lambda old: (name_key(old.name), old.by) == (key, effect.by)
    )
    put(draft, effect)
    _note_changed_stats(draft, effect)


def _note_changed_stats(draft: Draft, effect: Effect) -> None:
    for id in draft.individuals(effect.on) if effect.changes else ():
        draft.affected.add(id)
        draft.stale.add(draft.slot_of(id))


def _waiting_for(draft: Draft, ids: Collection[int]) -> list[Effect]:
    return [effect for effect in draft.effects.values() if effect.turn_of in ids]


def _end(draft: Draft, is_over: Callable[[Effect], object]) -> None:
    for effect in list(filter(is_over, draft.effects.values())):
        draft.drop(EFFECTS, effect.id)
        _note_changed_stats(draft, effect)
        announce_end(draft, effect)


def stop_sustaining(draft: Draft, leaving: Collection[int] = ()) -> None:
    """End each effect whose sustainers are all out of the fight, or `leaving` it."""

    def has_no_sustainer(effect: Effect) -> bool:
        ids = draft.individuals([effect.by]) if effect.by else ()
        return bool(ids) and not any(id not in leaving and draft.fights(draft.combatants[id]) for id in ids)

    _end(draft, has_no_sustainer)


def announce_end(draft: Draft, effect: Effect) -> None:
    bearers = listed(draft.gathered(effect.on))
    draft.say(f"{effect.name} ends on ", *bearers, to=audience(effect), notice=True)


def audience(effect: Effect) -> Audience:
    return "gm" if effect.secret else "all"


def powers(rule: Rule, effect: Effect) -> list[str]:
    """What an effect does, in words, such as "AC +2" and "1d6 damage each turn"."""
    changes = [
        f"{rule.labels[name]} {'+' if by >= 0 else '−'}{Notation(rule.stats[name].decimals).value(abs(by))}"
        for name, by in effect.changes.items()
    ]
    return changes + [f"{effect.hurts} damage each turn"] * bool(effect.hurts)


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
    for effect in [effect for effect in draft.effects.values() if effect.turns]:
        if done := {id for id in ids if effect.had.get(str(id), 0) >= effect.turns}:
            end_on(draft, done, partial(is_, effect))


def end_on(draft: Draft, bearers: Collection[int], is_meant: Callable[[Effect], bool]) -> bool:
    """End these effects on these combatants, and say so. Returns False if there were none."""
    lifted = lift(draft, bearers, is_meant)
    for effect in lifted:
        announce_end(draft, effect)
    return bool(lifted)


def turn_will_not_come(draft: Draft, slot: Slot) -> None:
    """What waited for the turn of someone who is gone now ends when that turn would have come."""
    for effect in _waiting_for(draft, anchors(slot)):
        put(draft, replace(effect, ends=effect.ends or draft.clock.next_turn_moment(draft, slot)))


def pin_to_members(draft: Draft) -> None:
    """Before a mob gains or loses a member: an effect on a mob is on those who are in it now."""
    for effect in list(draft.effects.values()):
        put(draft, replace(effect, on=draft.individuals(effect.on)))


def lift(draft: Draft, bearers: Collection[int], is_meant: Callable[[Effect], bool]) -> list[Effect]:
    """Take these effects off these combatants. Returns what they lost."""
    lifted = []
    touched = {*bearers, *map(draft.slot_of, bearers)}
    for effect in [effect for effect in draft.effects.values() if not touched.isdisjoint(effect.on)]:
        on = draft.individuals(effect.on) if is_meant(effect) else ()
        if losing := tuple(id for id in on if id in bearers):
            lifted.append(replace(effect, on=losing))
            _note_changed_stats(draft, lifted[-1])
            if others := tuple(id for id in on if id not in bearers):
                put(draft, replace(effect, on=others))
            else:
                draft.drop(EFFECTS, effect.id)
    return lifted


def members_leave(draft: Draft, leaving: Collection[int], mob: Slot) -> None:
    """They take their effects with them. What waited for one of their turns waits for their mob's."""
    stop_sustaining(draft, leaving)
    lift(draft, leaving, lambda effect: True)
    for effect in _waiting_for(draft, leaving):
        put(draft, replace(effect, turn_of=mob.id))
