"""What effects and counters do by themselves, under every rule, once the command that caused it is done."""

from dataclasses import replace

from whosup.engine import counters, effects, health
from whosup.engine.draft import Draft
from whosup.engine.parse_stats import health_amount
from whosup.engine.state import REMINDERS, Combatant, Effect, Reminder


def catch_up(draft: Draft) -> None:
    """An effect that begins or ends changes stats, which can put someone down or get them up."""
    while draft.affected:
        if who := draft.combatants.get(draft.affected.pop()):
            health.set_stats(draft, who, {})


def turn_starts(draft: Draft, ids: tuple[int, ...]) -> None:
    members = [draft.combatants[id] for id in ids if id in draft.combatants]
    counters.refill(draft, members, "turn")
    for id in [
        effect.id for effect in draft.effects.values() if effect.hurts or effect.remind or effect.turns
    ]:
        # One effect's damage can end another, by putting down whoever sustains that.
        effect = draft.effects.get(id)
        if effect and (bearers := [who for who in members if who.id in effect.on or who.slot in effect.on]):
            _act_on(draft, effect, bearers)


def _act_on(draft: Draft, effect: Effect, bearers: list[Combatant]) -> None:
    if effect.turns:
        had = {str(who.id): effect.had.get(str(who.id), 0) + 1 for who in bearers}
        effects.put(draft, replace(effect, had=effect.had | had))
    for about in draft.gathered(who.id for who in bearers) if effect.remind else ():
        remind(draft, f"effect {effect.name}", about, effect.remind)
    for who in bearers if effect.hurts else ():
        dealt, working = health_amount(draft, effect.hurts, "hurts", who.name)
        cause = ": ".join(filter(None, ("" if effect.secret else effect.name, working)))
        health.damage(draft, [draft.combatants[who.id]], draft.rule.stats["hp"], dealt, cause, None)


def remind(draft: Draft, source: str, about: int | None, text: str, most: int = 1) -> None:
    """Once `most` from the same source are unseen, the latest gives way, so that they do not pile up."""
    same = [r.id for r in draft.table(REMINDERS).values() if (r.trigger, r.about) == (source, about)]
    id = max(same) if len(same) >= most else draft.new_id()
    draft.put(REMINDERS, id, Reminder(id, source, text, about))
    draft.say(*((about, ": ") if about else ()), text, to="gm", notice=True)
