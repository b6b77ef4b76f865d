"""When effects end."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from whosup.fight.draft import Draft
from whosup.fight.state import Effect, Rank, Slot, Turn
from whosup.text import name_key


def listed(ids: Iterable[int]) -> list[str | int]:
    """Names for a log line, with commas between."""
    return [part for id in ids for part in (", ", id)][1:]


def end(draft: Draft, is_over: Callable[[Effect], bool]) -> None:
    over = [effect for effect in draft.effects if is_over(effect)]
    draft.effects = tuple(effect for effect in draft.effects if effect not in over)
    for effect in over:
        announce_end(draft, effect)


def announce_end(draft: Draft, effect: Effect) -> None:
    bearers = listed(draft.gathered(effect.on))
    draft.say(f"{effect.name} ends on ", *bearers, to="gm" if effect.secret else "all", notice=True)


def time_reaches(draft: Draft, at: Rank) -> None:
    if draft.rule.on_count:
        # The count jumps from turn to turn, but each end is logged on its own count.
        for count in sorted({effect.at for effect in draft.effects if effect.at and effect.at < at}):
            said = len(draft.lines)
            time_reaches(draft, count)
            draft.lines[said:] = [replace(line, at=count[0]) for line in draft.lines[said:]]
    end(draft, lambda effect: effect.at is not None and effect.at <= at)


def turn_begins(draft: Draft, turn: Turn) -> None:
    if turn.kind == "bonus":
        return
    slot = draft.slots[turn.slot]
    end(draft, lambda effect: waits_for(effect, slot) and effect.edge == "start")
    draft.effects = tuple(
        replace(effect, begun=True, at=None) if waits_for(effect, slot) else effect
        for effect in draft.effects
    )


def turn_ends(draft: Draft, slot: Slot) -> None:
    """`slot` is as it was during the turn, since the action itself may have split a mob."""
    end(draft, lambda effect: waits_for(effect, slot) and effect.begun)


def waits_for(effect: Effect, slot: Slot) -> bool:
    """Whether an effect ends with a turn of this slot's, or of one of its members."""
    return effect.turn_of == slot.id or effect.turn_of in slot.members


def turn_will_not_come(draft: Draft, slot: Slot, would_be: Rank) -> None:
    """What waited for the turn of someone who is gone now ends when that turn would have come."""
    draft.effects = tuple(
        replace(effect, at=would_be) if waits_for(effect, slot) and effect.at is None else effect
        for effect in draft.effects
    )


def pin_to_members(draft: Draft) -> None:
    """Before a mob gains or loses a member: an effect on a mob is on those who are in it now."""
    draft.effects = tuple(replace(effect, on=draft.individuals(effect.on)) for effect in draft.effects)


def lift(draft: Draft, bearers: Collection[int], title: str | None = None) -> list[Effect]:
    """Take the effect of this title, or every effect, off these combatants. Returns what they lost."""
    kept, lifted = [], []
    for effect in draft.effects:
        named = title is None or name_key(effect.name) == name_key(title)
        on = draft.individuals(effect.on) if named else ()
        if not (losing := tuple(id for id in on if id in bearers)):
            kept.append(effect)
            continue
        lifted.append(replace(effect, on=losing))
        if others := tuple(id for id in on if id not in bearers):
            kept.append(replace(effect, on=others))
    draft.effects = tuple(kept)
    return lifted


def members_leave(draft: Draft, leaving: Collection[int], mob: Slot) -> None:
    """They take their effects with them. What waited for one of their turns waits for their mob's."""
    lift(draft, leaving)
    draft.effects = tuple(
        replace(effect, turn_of=mob.id) if effect.turn_of in leaving else effect for effect in draft.effects
    )
