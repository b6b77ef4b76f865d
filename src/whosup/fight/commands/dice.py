"""Real dice."""

from whosup.errors import Refused
from whosup.fight import rolls
from whosup.fight.clock import Clock
from whosup.fight.commands.registry import need_not_ended, need_running, need_standing, verb
from whosup.fight.names import Names, Who
from whosup.fight.state import Slot
from whosup.fight.words import Command
from whosup.rules.fields import whole


def read_totals(words: list[str]) -> list[int]:
    return [whole(text, "a roll") for word in words for text in word.replace(",", " ").split()]


def _answer(clock: Clock, slot: Slot, name: str, total: int | None) -> None:
    draft, roll = clock.draft, clock.draft.rule.rolls[name]
    stats = slot.plan.stats if slot.plan else None
    if total is not None:
        rolls.check(rolls.pool(draft, slot, roll, stats), total)
    for taker in rolls.settle(draft, slot, roll, total, stats):
        if not taker.owed and draft.stands(taker):
            clock.rolled(draft.slots[taker.id])


def roll_what_is_owed(clock: Clock, slot: Slot) -> None:
    while (slot := clock.draft.slots[slot.id]).owed:
        _answer(clock, slot, slot.owed[0], None)


@verb("roll [NAME [N... | clear]]", (0, None))
def roll(clock: Clock, command: Command) -> None:
    """Say what real dice show. With no number, the program rolls what is owed."""
    draft = clock.draft
    need_not_ended(clock)
    if not command.words:
        _roll_for(clock, list(draft.slots.values()), "nobody owes a roll")
        return
    slot, rest = _roller(clock, command.words)
    if not rest:
        _roll_for(clock, [slot], f"{draft.name(slot.id)} owes no roll; give the totals to queue")
    elif [word.casefold() for word in rest] == ["clear"]:
        draft.set_slot(slot, queue=())
        draft.say(slot.id, " has no rolls queued", to="party")
    else:
        totals = read_totals(rest)
        if not totals:
            raise Refused("a roll needs a whole number")
        while totals and (slot := draft.slots[slot.id]).owed:
            _answer(clock, slot, slot.owed[0], totals.pop(0))
        if totals:
            rolls.enqueue(draft, slot, totals)
            draft.say(
                slot.id,
                f" queues {', '.join(map(str, totals))}{' for their side' * _by_side(clock)}",
                to="party",
            )


def _by_side(clock: Clock) -> bool:
    return any(roll.by_side for roll in clock.draft.rule.rolls.values())


def _roller(clock: Clock, words: list[str]) -> tuple[Slot, list[str]]:
    draft = clock.draft
    names = Names(draft)
    if _by_side(clock) and words[0] not in names and (side := names.on_side(words[0])):
        return next((who.slot for who in side if who.slot.owed), side[0].slot), words[1:]
    who, rest = names.leading(words, longest=False)
    return who.slot, rest


def _roll_for(clock: Clock, slots: list[Slot], otherwise: str) -> None:
    if not any(slot.owed for slot in slots):
        raise Refused(otherwise)
    for slot in slots:
        roll_what_is_owed(clock, slot)


@verb("reroll NAME [N...]", (1, None))
def reroll(clock: Clock, command: Command) -> None:
    """Replace the roll that someone's place hangs on, with N or with new dice."""
    draft = clock.draft
    need_running(clock)
    slot, rest = _roller(clock, command.words)
    need_standing(clock, Who(slot.id, slot, draft.members(slot)))
    made = [name for name in draft.rule.rolls if name in slot.rolls]
    totals = read_totals(rest)
    if not made or slot.owed:
        raise Refused(f"{draft.name(slot.id)} has no roll to replace")
    if totals and len(totals) != len(made):
        raise Refused(f"give one total for each of their rolls: {', '.join(made)}")
    draft.say(slot.id, " rolls again")
    up = draft.now.up
    sharers = (s.id for name in made for s in rolls.sharers(draft, slot, draft.rule.rolls[name]))
    if up and not up.cuts_in and up.slot in sharers:
        clock.reopen(up)
    for place, name in enumerate(made):
        _answer(clock, draft.slots[slot.id], name, totals[place] if totals else None)
