"""Damage, healing and every other change of stats, with going down and getting up again."""

from collections.abc import Sequence
from dataclasses import replace

from whosup.engine import effects, mobs, turns
from whosup.engine.draft import Draft, Happening
from whosup.engine.state import Combatant, Stats
from whosup.errors import Refused
from whosup.formula.tree import BIGGEST
from whosup.rules.fields import Field
from whosup.rules.model import When


def set_stats(draft: Draft, combatant: Combatant, changes: Stats, by: Combatant | None = None) -> None:
    """Change a combatant's stats, and take them out of the order or put them back if that follows."""
    before = draft.combatants[combatant.id]
    given: Stats = {name: value for name, value in (before.given | changes).items() if value is not None}
    if given.get("hp") is not None:
        hp, most = int(given["hp"] or 0), int(given.get("max_hp") or 0)
        # An effect can raise or lower the maximum for a while.
        lent = draft.changes(before).get("max_hp", 0)
        if "hp" in changes or "max_hp" not in given:
            given["max_hp"] = most if "max_hp" in given and hp <= most + lent else max(most, hp - lent, 0)
        else:
            given["hp"] = min(hp, max(0, most + lent))
    slot = draft.slots[before.slot]
    stood = draft.stands(slot)
    after = draft.put_combatant(with_life(draft, replace(before, given=given)))
    _announce_life(draft, before, after, by)
    if slot.lingers and not after.down:
        draft.slot(slot).lingers = None
    elif draft.now.running and stood != draft.stands(slot):
        (turns.fall if stood else draft.clock.revive)(draft, slot)


def set_as_played(draft: Draft, combatant: Combatant, name: str, number: int) -> None:
    """Make a stat read as this number. Only the part of it that is not an effect's is kept."""
    stat = draft.rule.stats[name]
    own = stat.nearest(number - draft.changes(combatant).get(name, 0))
    set_stats(draft, combatant, {name: stat.from_formula(own)})


def with_life(draft: Draft, combatant: Combatant) -> Combatant:
    """The combatant, down or not and in the life state that their stats put them in."""
    stats = draft.stats(combatant)
    state = draft.rule.state_of(stats)
    return replace(combatant, down=draft.rule.is_down(stats), state=state.name if state else "")


def _announce_life(draft: Draft, before: Combatant, after: Combatant, by: Combatant | None) -> None:
    fell, changed = draft.fights(before) and not draft.fights(after), after.state != before.state
    if changed and after.state:
        # Everyone can see a foe fall, but any other state would give their HP away.
        draft.say(after.id, f" is {after.state}", to="party" if draft.fights(after) else "all", notice=True)
    elif after.down != before.down or draft.fights(after) != draft.fights(before):
        draft.say(after.id, " is down" if after.down else " is up again", notice=True)
    elif changed:
        draft.say(after.id, f" is no longer {before.state}", to="party", notice=True)
    if changed:
        draft.happen(Happening("changes state", (after.id,), by.id if by else None))
    if fell:
        effects.stop_sustaining(draft)
        _tell_both(draft, ("goes down", "drops someone"), Happening("goes down", (after.id,)), by)


def _tell_both(draft: Draft, events: tuple[When, When], happening: Happening, by: Combatant | None) -> None:
    """Triggers hear of a blow twice: as it is taken, and as it is dealt. A mob deals it as one."""
    [target] = happening.to
    draft.happen(replace(happening, when=events[0], other=by.id if by else None))
    if by and draft.slot_of(by.id) != draft.slot_of(target):
        dealers = draft.standing(draft.slots[draft.slot_of(by.id)]) or [by]
        draft.happen(replace(happening, when=events[1], to=tuple(who.id for who in dealers), other=target))


def acting(draft: Draft) -> Combatant | None:
    """Whoever is up, or whose action is landing. Damage and healing that the GM enters are theirs."""
    present = draft.now.up or draft.now.stop
    return draft.lead(draft.slots[present.slot]) if present and present.slot in draft.slots else None


def _after_harm(draft: Draft, member: Combatant, track: Field, harm: int) -> tuple[Stats, str]:
    """The stats that change, and what is left in words. Harm empties HP, and fills a track or drains it."""
    present = draft.worked_out(draft.combatants[member.id], track.name)
    if track.name != "hp":
        if present is None:
            raise Refused(f"{member.name} has no {track.name} until they have rolled")
        number = track.nearest(int(track.in_formula(present)) + (-harm if track.drains else harm))
        value = track.from_formula(max(0, number) if track.min is None and not track.drains else number)
        return {track.name: value}, f"{track.label} {present} → {value}"
    if present is None:
        return {}, "their HP are not tracked"
    most = int(draft.stat(member, "max_hp") or 0)
    left = min(most, max(-BIGGEST if track.min is None else 0, int(present) - harm))
    return {"hp": left}, f"HP {left}/{most}"


def _blow_in_words(track: Field, amount: int, hurt: bool) -> str:
    if track.name == "hp":
        return f" takes {amount} damage" if hurt else f" heals {amount} HP"
    does = ("loses" if hurt else "gains") if track.drains else ("takes" if hurt else "heals")
    return f" {does} {amount} {track.name.replace('_', ' ')}"


def _change(draft: Draft, happening: Happening, by: Combatant | None, working: str) -> None:
    if (up := draft.now.up) and not draft.clock.by_rank:
        draft.now.up = replace(up, under_way=True)
    member, track = draft.combatants[happening.to[0]], draft.rule.stats[happening.track]
    hurt, amount = happening.when == "takes damage", happening.amount
    absorbed = min(amount, member.temp_hp) if hurt and track.name == "hp" else 0
    if absorbed:
        draft.put_aside(member := replace(member, temp_hp=member.temp_hp - absorbed))
        working = "; ".join(filter(None, (working, f"temporary HP take {absorbed}")))
    changes, left = _after_harm(draft, member, track, amount - absorbed if hurt else -amount)
    before = int(track.in_formula(draft.worked_out(member, track.name)))
    moved = abs(int(track.in_formula(changes[track.name])) - before) if changes else amount - absorbed
    happening = replace(happening, before=before, excess=max(0, amount - absorbed - moved))
    words = _blow_in_words(track, amount, hurt)
    draft.say(member.id, words, detail="; ".join(filter(None, (working, left))), to="party")
    if amount:
        _tell_both(draft, (happening.when, "deals damage" if hurt else "heals"), happening, by)
    set_stats(draft, member, changes, by)


def damage(
    draft: Draft, targets: Sequence[Combatant], track: Field, dealt: int, working: str, by: Combatant | None
) -> None:
    """Deal one blow to each target. All damage, whatever its source, is taken here."""
    attacker = by if draft.now.up and by and by.slot == draft.now.up.slot else None
    hurt: set[int] = set()
    for member in targets:
        # A variable such as a score stands for the whole mob, so to lower every member's is one blow.
        again = track.variable and member.slot in map(draft.slot_of, hurt)
        harm = _surprise_attack(draft, attacker, member, dealt) if attacker else dealt
        blow = Happening("takes damage", (member.id,), amount=harm, track=track.name)
        _change(draft, blow, None if again else by, working)
        hurt |= {member.id} if harm else set()
    for slot in [draft.slots[id] for id in sorted(set(map(draft.slot_of, hurt)))]:
        struck = [member for member in draft.standing(slot) if member.id in hurt]
        if struck and draft.clock.can_spoil(draft, slot):
            whole_mob = len(struck) == len(draft.standing(slot))
            for part in [slot] if whole_mob else [mobs.split(draft, m, "they were hit") for m in struck]:
                draft.clock.spoil(draft, part)


def _surprise_attack(draft: Draft, attacker: Combatant, target: Combatant, dealt: int) -> int:
    formula, section = draft.rule.surprise_attack, draft.rule.file.surprise_attack
    friendly = draft.stat(attacker, "side") == draft.stat(target, "side")
    if formula is None or section is None or target.aware or target.down or friendly or not dealt:
        return dealt
    harm = max(0, formula(draft.env_of(attacker) | {"damage": dealt}))
    detail = "" if harm == dealt else f"{dealt} damage becomes {harm}"
    draft.say(target.id, f" is unaware: a {section.name} by ", attacker.slot, detail=detail, notice=True)
    return harm


def heal(
    draft: Draft, targets: Sequence[Combatant], track: Field, healed: int, working: str, by: Combatant | None
) -> None:
    for member in targets:
        _change(draft, Happening("is healed", (member.id,), amount=healed, track=track.name), by, working)
    draft.nudged = True


def pay(draft: Draft, member: Combatant, purse: str, cost: int) -> None:
    """Spend HP or another number, as on a bid. That is no blow, so it spoils no spell."""
    set_as_played(draft, member, purse, int(draft.worked_out(member, purse) or 0) - cost)
