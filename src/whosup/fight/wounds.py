"""Changing a combatant's stats, and what follows when that puts them down or back up."""

from whosup.fight.clock import Clock
from whosup.fight.state import Combatant, Stats, has_begun


def restat(clock: Clock, combatant: Combatant, changes: Stats) -> None:
    draft = clock.draft
    before = draft.combatants[combatant.id]
    stats = {name: value for name, value in (before.stats | changes).items() if value is not None}
    if stats.get("hp") is not None:
        hp, most = int(stats["hp"] or 0), int(stats.get("max_hp") or 0)
        lowered = "max_hp" in changes and "hp" not in changes and "max_hp" in stats
        stats |= {"hp": min(hp, most)} if lowered else {"max_hp": max(hp, most)}
    down = draft.rule.is_down(stats)
    stood = draft.stands(draft.slots[before.slot])
    draft.change(before, stats=stats, down=down)
    slot = draft.slots[before.slot]
    if down != before.down:
        draft.say(before.id, " is down" if down else " is up again", notice=True)
    if has_begun(draft.now) and stood != draft.stands(slot):
        if stood:
            clock.drop_out(slot)
        else:
            clock.revive(slot)


def lose_hp(clock: Clock, combatant: Combatant, loss: int) -> None:
    hp = int(clock.draft.combatants[combatant.id].stats["hp"] or 0)
    restat(clock, combatant, {"hp": max(0, hp - loss)})
