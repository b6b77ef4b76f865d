"""The GM's say in the order, and in who is part of a mob."""

from dataclasses import replace

from whosup.engine import effects, turns
from whosup.engine.clocks.waits import PickWait
from whosup.engine.draft import Draft
from whosup.engine.names import Names
from whosup.engine.state import Slot
from whosup.engine.tokenize import Command
from whosup.engine.verbs import ForPlayers, misused, need_running, need_standing, own_slot, verb
from whosup.errors import Refused, with_hint


@verb("move NAME to N | before NAME | after NAME", (3, None))
def move(draft: Draft, command: Command) -> None:
    """Move someone to another place in the turn order."""
    need_running(draft)
    _need_numbers(draft)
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
        turns.reopen(draft, reopened)
    turns.refresh(draft)
    numbers = [_number(draft, draft.slots[id]) for id in involved]
    number = draft.clock.notation.read(" ".join(rest), "a place") if how == "to" else numbers[1]
    draft.clock.move(draft, draft.slots[involved[0]], number)
    if how == "to":
        draft.say(involved[0], f" is moved to {rest[0]}")
    else:
        turns.pin(draft, involved[0], involved[1], how == "before")
        draft.say(involved[0], f" is moved {how} ", involved[1])
    if reopened and draft.now.paused:
        raise Refused("a held turn is cutting in; end it before moving whoever is up")


def _number(draft: Draft, slot: Slot) -> int:
    number = None if slot.owed else draft.clock.number(draft, slot)
    if number is None:
        cause = "are in mid-turn" if draft.begun(slot) and not slot.owed else "have not rolled"
        raise Refused(f"{draft.name(slot.id)} has no place in the order just now: they {cause}")
    return number


def _need_numbers(draft: Draft) -> None:
    if not draft.clock.numbered:
        raise Refused("under this rule nobody has a fixed place in the order")


@verb("pick NAME", (1, None), players=ForPlayers(offered=True))
def pick(draft: Draft, command: Command) -> None:
    """Choose who takes this turn, where the rule or a tie leaves that open."""
    need_running(draft)
    slot, up = Names(draft).one(" ".join(command.words)).slot, draft.now.up
    if up and up.slot == slot.id:
        return
    wait = draft.clock.alternatives(draft) if up else draft.clock.wait(draft)
    if not isinstance(wait, PickWait):
        raise Refused(
            f"nobody else may take {draft.name(up.slot)}'s turn"
            if up
            else "there is no turn to give just now"
        )
    if slot.id not in wait.choices:
        names = ", ".join(map(draft.name, wait.choices[:12])) + ", …" * (len(wait.choices) > 12)
        raise Refused(f"{draft.name(slot.id)} may not go now; pick one of {names}")
    draft.say(slot.id, " is picked")
    if up:
        turns.reopen(draft, up)
    turns.begin(draft, draft.clock.give_turn(draft, draft.slots[slot.id]))


@verb("swap NAME NAME [card=CARD]", (2, None), ("card",), players=ForPlayers(offered=True))
def swap(draft: Draft, command: Command) -> None:
    """Let two combatants trade places for this round."""
    need_running(draft)
    _need_numbers(draft)
    names = Names(draft)
    first, rest = names.leading(command.words, leave=1)
    both = first, names.one(" ".join(rest))
    if both[0].slot.id == both[1].slot.id:
        raise Refused("nobody can swap with themselves or their own mob")
    ids = [own_slot(draft, who).id for who in both]
    draft.clock.check_swap(draft, draft.slots[ids[0]], draft.slots[ids[1]])
    if (up := draft.now.up) and up.slot in ids:
        if up.cuts_in:
            raise Refused("a held turn is cutting in; end it before swapping whoever is up")
        ids.sort(key=lambda id: id != up.slot)
        turns.reopen(draft, up)
    turns.refresh(draft)
    for slot in (draft.slots[id] for id in ids):
        if slot.owed or not slot.due:
            raise Refused(f"{draft.name(slot.id)} has no turn to come that they could swap")
    draft.say(ids[0], " swaps places with ", ids[1])
    draft.clock.swap(draft, draft.slots[ids[0]], draft.slots[ids[1]], command.take("card"))


@verb("split NAME[,NAME...]", (1, None))
def split(draft: Draft, command: Command) -> None:
    """Let members of a mob act on their own."""
    for who in Names(draft).several(" ".join(command.words)):
        if not who.is_member:
            raise Refused(f"{draft.name(who.id)} is not a member of a mob")
        if own_slot(draft, Names(draft).one(draft.name(who.id))).mob:
            raise Refused(f"{draft.name(who.id)} is the last of their mob")


@verb("rejoin NAME[,NAME...] [MOB]", (1, None))
def rejoin(draft: Draft, command: Command) -> None:
    """Put someone back in their mob, or add a newcomer to a mob."""
    names = Names(draft)
    whom, rest = names.several_leading(command.words)
    if (named := names.one(" ".join(rest)).slot if rest else None) and not named.mob:
        raise Refused(f"{draft.name(named.id)} is not a mob")
    for who in whom:
        member, own = who.members[0], draft.slots[who.slot.id]
        if own.mob and named:
            raise with_hint(f"{draft.name(who.id)} is in a mob already", "split takes a member out of one")
        if own.mob or (mob := draft.slots.get(named.id if named else member.split_from or 0)) is None:
            raise with_hint(f"{draft.name(who.id)} has no mob to rejoin", "name the mob after them")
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
                f"{member.name} cannot rejoin while their initiative, side or dice differ from the mob's"
            )
        draft.say(member.id, " rejoins " if member.split_from == mob.id else " joins ", mob.id)
