"""What every clock shares: keeping the order up to date, and beginning and losing turns."""

from dataclasses import replace

from whosup.engine import effects, mobs, rolls
from whosup.engine.draft import Draft, Veiled
from whosup.engine.events import Numbers, Taken
from whosup.engine.state import Choice, Combatant, Slot, Stop, Turn


def refresh(draft: Draft) -> None:
    """Work out again where each slot that has changed is due."""
    if draft.rule.order_reads_others and draft.now.running:
        draft.stale.update(draft.slots)
    while draft.stale:
        batch = sorted(draft.stale)
        for slot in (draft.slots[id] for id in batch if id in draft.slots):
            _split_unlike(draft, slot)
            if draft.now.running and draft.stands(slot := draft.slots[slot.id]):
                draft.clock.place(draft, slot)
            elif slot.due:
                draft.slot(slot).due = None
        draft.stale.difference_update(batch)


def _split_unlike(draft: Draft, slot: Slot) -> None:
    def side_and_dice(member: Combatant) -> object:
        return (
            draft.stat(member, "side"),
            draft.stat(member, "real"),
            rolls.pools(draft, slot, draft.stats(member)),
        )

    mobs.split_odd(draft, slot, side_and_dice, "their side or dice differ")


def begin(draft: Draft, turn: Turn) -> None:
    draft.now.phase, draft.now.up = "turns", turn
    for member in draft.standing(draft.slots[turn.slot]):
        if not member.aware and draft.rule.surprise_attack:
            draft.put_combatant(replace(member, aware=True))
    effects.turn_begins(draft, turn)
    if (slot := draft.slots[turn.slot]).reopened:
        draft.slot(slot).reopened = False
    else:
        draft.happen_to(slot, "turn starts")


def reopen(draft: Draft, turn: Turn, to_reroll: bool = False) -> None:
    """Make the turn that is up one that is still to come."""
    draft.now.up, draft.slot(draft.slots[turn.slot]).reopened = None, True
    draft.clock.put_back(draft, turn, to_reroll)
    refresh(draft)


def pin(draft: Draft, moved: int, beside: int, before: bool) -> None:
    """Fix the order of everyone on one number as it is now, except for the slot that is moved."""
    refresh(draft)
    clock, number = draft.clock, draft.clock.number(draft, draft.slots[beside])
    tied = [slot for slot in draft.standing_slots() if not slot.owed and clock.number(draft, slot) == number]
    order = [slot.id for slot in sorted(tied, key=lambda slot: clock.tie(draft, slot)) if slot.id != moved]
    order.insert(order.index(beside) + (not before), moved)
    for place, id in enumerate(order):
        clock.pin(draft, draft.slots[id], place - len(order))


def cut_in(draft: Draft, turn: Turn) -> Turn:
    """Pause whoever is up, and put this turn up in their place."""
    now = draft.now
    now.paused += (now.up,) if now.up else ()
    now.up = replace(turn, id=draft.new_id(), free=(), cuts_in=True)
    return now.up


def resume_held(draft: Draft, slot: Slot, number: int | None = None) -> None:
    """Put a slot's held turn up, on this number or else on the one that it was held on."""
    if held := slot.held:
        draft.slot(slot).held = None
        cut_in(draft, replace(held, number=held.number if number is None else number, why="a held turn"))
        draft.say(slot.id, " takes their held turn")
        draft.happen_to(slot, "resumes")


def record(draft: Draft, turn: Turn, choice: Choice, note: str, numbers: Numbers) -> None:
    """Add a turn to the summary that programs read."""
    hidden = draft.known(turn.slot).shown is None
    draft.taken.append(Taken(turn.id, turn.slot, choice.action, choice.name, note, hidden, numbers))


def named(*actions: Choice | Stop) -> Veiled:
    """Actions for the log. The players see that a foe casts, but not that the spell is a Fireball."""
    return Veiled(", ".join(each.label for each in actions), ", ".join(each.action for each in actions))


def fall(draft: Draft, slot: Slot) -> None:
    """A slot's last member has gone down. A turn that is simultaneous with this one is still theirs."""
    up = draft.now.up
    if up and draft.rule.simultaneous and not up.cuts_in and _is_tied_across_sides(draft, slot, up):
        draft.slot(slot).lingers = up.rank.instant
        draft.say(slot.id, " still takes their turn, which is simultaneous", notice=True)
    else:
        drop_out(draft, slot)


def _is_tied_across_sides(draft: Draft, slot: Slot, up: Turn) -> bool:
    if slot.id != up.slot and (slot.owed or not slot.due or slot.due.instant != up.rank.instant):
        return False
    on_the_number = (
        s for s in draft.slots.values() if s.id == up.slot or draft.clock.number(draft, s) == up.number
    )
    return any(draft.side(other) != draft.side(slot) for other in on_the_number)


def stop_lingering(draft: Draft) -> None:
    """Take out of the order those who are down and have now had their simultaneous turn."""
    for slot in list(draft.slots.values()) if draft.rule.simultaneous else ():
        if slot.lingers and (slot.owed or not slot.due or slot.due.instant != slot.lingers):
            drop_out(draft, slot)


def drop_out(draft: Draft, slot: Slot) -> None:
    """The last of a slot's members has gone down, or is being removed."""
    now, slot = draft.now, draft.slot(slot)
    if turn := draft.begun(slot):
        if not slot.held:
            draft.clock.set_aside(draft, turn)
        effects.turn_ends(draft, effects.anchors(slot))
        now.up, now.paused = None if now.up is turn else now.up, tuple(t for t in now.paused if t is not turn)
    effects.turn_will_not_come(draft, slot)
    draft.clock.withdraw(draft, slot, announce=True)
    slot.held, slot.owed, slot.due, slot.lingers, slot.reopened = None, (), None, None, False
