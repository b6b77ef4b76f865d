"""A mob is several combatants in one slot."""

from collections.abc import Callable, Hashable
from dataclasses import replace

from whosup.fight import effects
from whosup.fight.draft import Draft
from whosup.fight.state import Combatant, Slot


def split(draft: Draft, member: Combatant, cause: str = "") -> Slot:
    """Give a member a slot of their own, at the mob's place."""
    mob = draft.slots[draft.combatants[member.id].slot]
    if mob.mob is None or len(mob.members) == 1:
        return mob
    effects.pin_to_members(draft)
    own = replace(mob, id=member.id, members=(member.id,), mob=None, dice_name=member.name, queue=())
    if own.landing:
        own = replace(own, landing=replace(own.landing, slot=own.id))
    if own.plan:
        own = replace(own, plan=replace(own.plan, turn=None))
    turn = draft.begun(mob)
    if turn and mob.held:
        own = replace(own, held=replace(turn, id=draft.new_id(), slot=own.id))
    elif turn and not member.down:
        # The mob's turn goes on without them, so theirs is still to come.
        own = (
            replace(own, next=draft.now.count)
            if draft.rule.on_count
            else replace(own, taken=max(0, own.taken - 1))
        )
    draft.set_slot(mob, members=tuple(other for other in mob.members if other != member.id))
    draft.change(member, slot=own.id, split_from=mob.id)
    draft.put_slot(own)
    draft.say(member.id, " splits off from ", mob.id, detail=cause, notice=bool(cause))
    return own


def split_odd(draft: Draft, slot: Slot, result: Callable[[Combatant], Hashable], cause: str) -> list[Slot]:
    """Split off the members whose `result` differs. Gives the mob's slot, then theirs."""
    if len(slot.members) == 1:
        return [draft.slots[slot.id]]
    own = [split(draft, member, cause) for member in draft.odd_ones(slot, result)]
    return [draft.slots[slot.id], *own]
