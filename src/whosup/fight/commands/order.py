"""The GM's say in the order, and in who is part of a mob."""

from whosup.errors import Refused
from whosup.fight import effects
from whosup.fight.clock import Clock
from whosup.fight.commands.registry import misused, need_running, need_standing, own_slot, verb
from whosup.fight.names import Names
from whosup.fight.state import Slot
from whosup.fight.words import Command
from whosup.rules.fields import whole


@verb("move NAME to N | before NAME | after NAME", (3, None))
def move(clock: Clock, command: Command) -> None:
    """Override someone's next count or number, their place in the order, or a tie."""
    draft = clock.draft
    need_running(clock)
    names = Names(draft)
    who, (how, *rest) = names.leading(command.words, leave=2)
    how = how.casefold()
    if how not in ("to", "before", "after"):
        raise misused(command)
    slot = own_slot(clock, who)
    other = None if how == "to" else names.one(" ".join(rest))
    if other:
        need_standing(clock, other)
    involved = [slot] if other is None else [slot, draft.slots[draft.combatants[other.members[0].id].slot]]
    if involved[0].id == involved[-1].id and other:
        raise Refused("nobody can be moved past themselves")
    up = draft.now.up
    reopened = up if up and any(up.slot == each.id for each in involved) else None
    if reopened:
        draft.set_now(up=None)
        clock.put_back(reopened)
    clock.refresh()
    numbers = [_number(clock, draft.slots[each.id]) for each in involved]
    clock.move(draft.slots[slot.id], numbers[1] if other else whole(" ".join(rest), "a place"))
    if other:
        _pin(clock, slot.id, involved[1].id, how == "before")
        draft.say(slot.id, f" is moved {how} ", involved[1].id)
    else:
        draft.say(slot.id, f" is moved to {rest[0]}")
    if reopened and draft.now.paused:
        raise Refused("a held turn is cutting in; end it before moving whoever is up")


def _number(clock: Clock, slot: Slot) -> int:
    draft = clock.draft
    number = None if slot.owed else clock.number(slot)
    if number is None:
        cause = "owe a roll" if slot.owed else "are in mid-turn" if draft.begun(slot) else "have not rolled"
        raise Refused(f"{draft.name(slot.id)} has no place in the order just now: they {cause}")
    return number


def _pin(clock: Clock, moved: int, beside: int, before: bool) -> None:
    """Fix the order of everyone on that number, as it is now but for the one moved."""
    draft = clock.draft
    clock.refresh()
    number = clock.number(draft.slots[beside])
    tied = [s for s in draft.slots.values() if draft.stands(s) and not s.owed and clock.number(s) == number]
    inputs = {slot.id: {"arrival": slot.arrival, "score": slot.score or 0} for slot in tied}
    order = [
        s.id for s in sorted(tied, key=lambda s: draft.tie(s, draft.env(s) | inputs[s.id])) if s.id != moved
    ]
    order.insert(order.index(beside) + (not before), moved)
    for place, id in enumerate(order):
        draft.set_slot(draft.slots[id], pin=place - len(order))


@verb("split NAME[,NAME...]", (1, None))
def split(clock: Clock, command: Command) -> None:
    """Let members of a mob act on their own."""
    draft = clock.draft
    for who in Names(draft).several(" ".join(command.words)):
        if not who.is_member:
            raise Refused(f"{draft.name(who.id)} is not a member of a mob")
        if own_slot(clock, Names(draft).one(draft.name(who.id))).mob:
            raise Refused(f"{draft.name(who.id)} is the last of their mob")


@verb("rejoin NAME[,NAME...]", (1, None))
def rejoin(clock: Clock, command: Command) -> None:
    """Put members back in the mob that they split from, at its place in the order."""
    draft = clock.draft
    for who in Names(draft).several(" ".join(command.words)):
        member, own = who.members[0], draft.slots[who.slot.id]
        mob = draft.slots.get(member.split_from or 0)
        if own.mob or mob is None:
            raise Refused(f"{draft.name(who.id)} has no mob to rejoin")
        _check_rejoin(clock, own, mob)
        effects.pin_to_members(draft)
        draft.drop_slot(own)
        draft.change(member, slot=mob.id, split_from=None)
        draft.set_slot(mob, members=tuple(sorted((*mob.members, member.id))))
        clock.refresh()
        if draft.combatants[member.id].slot != mob.id or len(draft.slots[mob.id].members) <= len(mob.members):
            raise Refused(
                f"{member.name} cannot rejoin while their score, side or dice differ from the mob's"
            )
        draft.say(member.id, " rejoins ", mob.id)


def _check_rejoin(clock: Clock, own: Slot, mob: Slot) -> None:
    draft, name = clock.draft, clock.draft.name(own.id)
    if not draft.stands(mob):
        raise Refused(f"the rest of {name}'s mob is down")
    if draft.begun(own):
        raise Refused(f"{name} is in the middle of a turn; end it first")
    if own.landing and not own.landing.spoiled:
        raise Refused(f"{name}'s {own.landing.label} has yet to land")
    if own.taken > mob.taken or own.taken < mob.taken - bool(draft.begun(mob)):
        raise Refused(f"{name} and the mob have not had the same turns this round; rejoin when they have")
    if own.taken == mob.taken and own.taken and draft.begun(mob):
        raise Refused(f"{name} has already had this turn; rejoin when the mob has")
