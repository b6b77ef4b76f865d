"""What every clock shares: keeping the order up to date, and beginning and losing turns."""

from dataclasses import replace

from whosup.engine import effects, mobs, rolls
from whosup.engine.draft import Draft
from whosup.engine.events import Taken
from whosup.engine.state import Choice, Combatant, Slot, Stop, Turn


def settle(draft: Draft) -> None:
    """After any command: bring the order up to date and, if nobody has a turn, advance the clock."""
    now = draft.now
    refresh(draft)
    if not now.running or now.up:
        return
    if now.paused:
        now.up, now.paused = now.paused[-1], now.paused[:-1]
    elif not now.stop:
        match draft.clock.advance(draft):
            case Turn() as turn:
                begin(draft, turn)
            case Stop() as stop:
                now.phase, now.stop = "turns", stop
            case wait:
                now.phase = wait.phase if wait else "turns"
        refresh(draft)


def refresh(draft: Draft) -> None:
    """Work out again where each slot that has changed is due."""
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


def record(draft: Draft, turn: Turn, choice: Choice, note: str, numbers: dict[str, int | str | None]) -> str:
    """Add a turn to the summary that programs read. Returns the private part of its line in the log."""
    hidden = draft.known(turn.slot).shown is None
    draft.taken.append(Taken(turn.id, turn.slot, choice.action, choice.name, note, hidden, numbers))
    return "; ".join(filter(None, (choice.name, note)))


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
    slot.held, slot.owed, slot.due = None, (), None
