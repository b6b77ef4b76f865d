"""The GM's say in the order, and in who is part of a mob."""

from dataclasses import replace

from whosup.engine import effects, turns
from whosup.engine.draft import Draft
from whosup.engine.names import Names
from whosup.engine.state import Slot
from whosup.engine.tokenize import Command
from whosup.engine.verbs import misused, need_running, need_standing, own_slot, verb
from whosup.errors import Refused
from whosup.rules.fields import whole


@verb("move NAME to N | before NAME | after NAME", (3, None))
def move(draft: Draft, command: Command) -> None:
    """Override someone's next count or number, their place in the order, or a tie."""
    need_running(draft)
    names = Names(draft)
    who, (how, *rest) = names.leading(command.words, leave=2)
    if (how := how.casefold()) not in ("to", "before", "after"):
        raise misused(command)
    involved = [own_slot(draft, who).id]
    if how != "to":
        need_standing(draft, other := names.one(" ".join(rest)))
        involved.append(draft.slot_of(other.members[0].id))
        if involved[0] == involved[1]:
            raise Refused("nobody can be moved past themselves")
    if reopened := draft.now.up if draft.now.up and draft.now.up.slot in involved else None:
        draft.now.up = None
        draft.clock.put_back(draft, reopened)
    turns.refresh(draft)
    numbers = [_number(draft, draft.slots[id]) for id in involved]
    draft.clock.move(
        draft, draft.slots[involved[0]], whole(" ".join(rest), "a place") if how == "to" else numbers[1]
    )
    if how == "to":
        draft.say(involved[0], f" is moved to {rest[0]}")
    else:
        _pin(draft, involved[0], involved[1], how == "before")
        draft.say(involved[0], f" is moved {how} ", involved[1])
    if reopened and draft.now.paused:
        raise Refused("a held turn is cutting in; end it before moving whoever is up")


def _number(draft: Draft, slot: Slot) -> int:
    number = None if slot.owed else draft.clock.number(draft, slot)
    if number is None:
        cause = "owe a roll" if slot.owed else "are in mid-turn" if draft.begun(slot) else "have not rolled"
        raise Refused(f"{draft.name(slot.id)} has no place in the order just now: they {cause}")
    return number


def _pin(draft: Draft, moved: int, beside: int, before: bool) -> None:
    """Fix the order of everyone on one number as it is now, except for the slot that is moved."""
    turns.refresh(draft)
    clock, number = draft.clock, draft.clock.number(draft, draft.slots[beside])
    tied = [slot for slot in draft.standing_slots() if not slot.owed and clock.number(draft, slot) == number]
    order = [slot.id for slot in sorted(tied, key=lambda slot: clock.tie(draft, slot)) if slot.id != moved]
    order.insert(order.index(beside) + (not before), moved)
    for place, id in enumerate(order):
        draft.slot(draft.slots[id]).pin = place - len(order)


@verb("split NAME[,NAME...]", (1, None))
def split(draft: Draft, command: Command) -> None:
    """Let members of a mob act on their own."""
    for who in Names(draft).several(" ".join(command.words)):
        if not who.is_member:
            raise Refused(f"{draft.name(who.id)} is not a member of a mob")
        if own_slot(draft, Names(draft).one(draft.name(who.id))).mob:
            raise Refused(f"{draft.name(who.id)} is the last of their mob")


@verb("rejoin NAME[,NAME...]", (1, None))
def rejoin(draft: Draft, command: Command) -> None:
    """Put members back in the mob that they split from, at its place in the order."""
    for who in Names(draft).several(" ".join(command.words)):
        member, own = who.members[0], draft.slots[who.slot.id]
        if own.mob or (mob := draft.slots.get(member.split_from or 0)) is None:
            raise Refused(f"{draft.name(who.id)} has no mob to rejoin")
        if not draft.stands(mob):
            raise Refused(f"the rest of {member.name}'s mob is down")
        if draft.begun(own):
            raise Refused(f"{member.name} is in the middle of a turn; end it first")
        if cause := draft.clock.why_not_rejoin(draft, own, mob):
            raise Refused(cause)
        effects.pin_to_members(draft)
        draft.drop_slot(own)
        draft.put_combatant(replace(draft.combatants[member.id], slot=mob.id, split_from=None))
        draft.slot(mob).members = members = tuple(sorted((*mob.members, member.id)))
        turns.refresh(draft)
        if draft.slots[mob.id].members != members:
            raise Refused(
                f"{member.name} cannot rejoin while their score, side or dice differ from the mob's"
            )
        draft.say(member.id, " rejoins ", mob.id)
