"""Damage, healing and every other change of stats, with going down and getting up again."""

from collections.abc import Sequence
from dataclasses import replace

from whosup.engine import mobs, turns
from whosup.engine.draft import Draft
from whosup.engine.state import Combatant, Stats
from whosup.formula.tree import BIGGEST
from whosup.rules.fields import Field


def set_stats(draft: Draft, combatant: Combatant, changes: Stats) -> None:
    """Change a combatant's stats, and take them out of the order or put them back if that follows."""
    before = draft.combatants[combatant.id]
    given: Stats = {name: value for name, value in (before.given | changes).items() if value is not None}
    if given.get("hp") is not None:
        hp, most = int(given["hp"] or 0), int(given.get("max_hp") or 0)
        lowered = "max_hp" in changes and "hp" not in changes and "max_hp" in given
        given |= {"hp": min(hp, most)} if lowered else {"max_hp": max(hp, most)}
    after, slot = replace(before, given=given), draft.slots[before.slot]
    stood = draft.stands(slot)
    after = draft.put_combatant(replace(after, down=draft.rule.is_down(draft.stats(after))))
    if after.down != before.down:
        draft.say(before.id, " is down" if after.down else " is up again", notice=True)
    if draft.now.running and stood != draft.stands(slot):
        (turns.drop_out if stood else draft.clock.revive)(draft, slot)


def _after_harm(draft: Draft, member: Combatant, track: Field, harm: int) -> tuple[Stats, str]:
    """The stats that change, and what is left in words. Harm empties HP and fills any other track."""
    present, most = draft.stat(member, track.name), BIGGEST if track.max is None else track.max
    if track.name != "hp":
        filled = min(most, max(track.min or 0, int(present or 0) + harm))
        return {track.name: filled}, f"{track.name} {filled}"
    if present is None:
        return {}, "no HP is kept for them"
    most = int(draft.stat(member, "max_hp") or 0)
    left = min(most, max(0, int(present) - harm))
    return {"hp": left}, f"HP {left}/{most}"


def _change(draft: Draft, member: Combatant, track: Field, harm: int, verb: str, working: str) -> None:
    changes, left = _after_harm(draft, member, track, harm)
    words = f" {verb} {abs(harm)}" + ("" if track.name == "hp" else f" {track.name}")
    draft.say(member.id, words, detail="; ".join(filter(None, (working, left))), to="party")
    set_stats(draft, member, changes)


def damage(draft: Draft, targets: Sequence[Combatant], track: Field, dealt: int, working: str = "") -> None:
    """Deal one blow to each target. All damage, whatever its source, is taken here."""
    attacker = draft.now.up and draft.lead(draft.slots[draft.now.up.slot])
    hurt = set()
    for member in targets:
        harm = _surprise_attack(draft, attacker, member, dealt) if attacker else dealt
        _change(draft, member, track, harm, "takes", working)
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
    detail = "" if harm == dealt else f"{dealt} becomes {harm}"
    draft.say(target.id, f" is unaware: a {section.name} by ", attacker.slot, detail=detail, notice=True)
    return harm


def heal(draft: Draft, targets: Sequence[Combatant], track: Field, healed: int, working: str = "") -> None:
    for member in targets:
        _change(draft, member, track, -healed, "heals", working)
    draft.nudged = True


def pay(draft: Draft, member: Combatant, hp: int) -> None:
    """Spend HP, as on a bid. That is no blow, so it spoils no spell."""
    set_stats(draft, member, _after_harm(draft, member, draft.rule.stats["hp"], hp)[0])
