"""A mob is several combatants in one slot."""

from collections.abc import Callable, Hashable
from dataclasses import replace

from whosup.engine import effects
from whosup.engine.draft import Draft
from whosup.engine.state import COMBATANTS, Combatant, Slot


def split(draft: Draft, member: Combatant, cause: str = "") -> Slot:
    """Give a member a slot of their own, at the mob's place in the order."""
    member = draft.combatants[member.id]
    mob = draft.slots[member.slot]
    if len(mob.members) == 1:
        return mob
    effects.pin_to_members(draft)
    own, turn = draft.copy_slot(mob, member.id), draft.begun(mob)
    own.members, own.mob, own.dice_name, own.queue = (member.id,), None, member.name, ()
    own.lingers = None
    own.held = mob.held and replace(mob.held, id=draft.new_id(), slot=own.id)
    # A turn that the mob has begun goes on without this member, whose own turn is then still to come.
    draft.clock.split_off(draft, own, owed_a_turn=bool(turn and not mob.held and not member.down))
    draft.slot(mob).members = tuple(other for other in mob.members if other != member.id)
    draft.put_combatant(replace(member, slot=own.id, split_from=mob.id))
    draft.say(member.id, " splits off from ", mob.id, detail=cause, notice=bool(cause))
    return own


def split_odd(draft: Draft, slot: Slot, result: Callable[[Combatant], Hashable], cause: str) -> list[Slot]:
    """Split off the members whose `result` differs from most of the mob's. Returns its slot, then theirs."""
    groups: dict[Hashable, list[Combatant]] = {}
    for member in draft.standing(slot) if len(slot.members) > 1 else ():
        groups.setdefault(result(member), []).append(member)

    def weight(group: list[Combatant]) -> tuple[int, int]:
        """Between groups of one size, the healthier and the unchanged stay in the mob."""
        unchanged = sum(
            member is draft.before.tables.get(COMBATANTS.name, {}).get(member.id) for member in group
        )
        return len(group), unchanged + sum(int(draft.stat(member, "hp") or 0) for member in group)

    stays = max(groups.values(), key=weight) if len(groups) > 1 else None
    own = [
        split(draft, member, cause)
        for group in groups.values()
        if stays and group is not stays
        for member in group
    ]
    return [draft.slots[slot.id], *own]
