"""One combatant as the GM runs them: their stats, notes and attacks. No player is given this."""

import re
from dataclasses import dataclass

from whosup.engine.board import Board
from whosup.engine.notes import lines_of
from whosup.engine.state import Stats
from whosup.engine.viewer import GM
from whosup.rules.fields import COMMON_STATS, written
from whosup.views.log import known_stats


@dataclass(frozen=True)
class AttackButton:
    title: str
    """Empty for the attack that is in their own stats."""
    dice: str


@dataclass(frozen=True)
class CombatantCard:
    name: str
    party: bool
    stats: tuple[tuple[str, str], ...]
    """Each one's label and value."""
    attacks: tuple[AttackButton, ...]
    does: str
    notes: tuple[str, ...]
    """Line by line."""
    why: str
    """The sum behind their place in the order."""


def card(board: Board, id: int) -> CombatantCard:
    """Of a combatant or, for a mob, of the first of them who is standing."""
    slot = board.slots[board.slot_of(id)]
    who = board.combatants.get(id) or board.lead(slot)
    known, changed = known_stats(board, GM, who), board.changes(who)
    stats = []
    for name, value in known.items():
        variable = board.rule.file.variables.get(name)
        told = (
            name == "ac" or name in changed or (name not in COMMON_STATS and (not variable or variable.show))
        )
        if told and value is not False and value != "":
            was = f" (was {written(board.unchanged(who, name))})" if name in changed else ""
            stats.append((board.rule.labels[name], written(value) + was))
    stats.sort(key=lambda stat: stat[0] != "AC")
    if known["hp"] is not None and id in board.combatants:
        stats.insert(0, ("HP", f"{known['hp']}/{known['max_hp']}" + f" +{who.temp_hp}" * bool(who.temp_hp)))
    rolled = [("", known), *((own.name, own.stats) for own in who.learned)]
    attacks = tuple(AttackButton(title, dice) for title, own in rolled if (dice := _dice(own)))
    why = "" if board.begun(slot) else board.clock.position(board, slot).why
    does = str(known.get("does", ""))
    notes = tuple(lines_of(who.notes))
    return CombatantCard(board.name(id), board.in_party(who), tuple(stats), attacks, does, notes, why)


def _dice(stats: Stats) -> str:
    """As a stat block prints it: "d20 + 4 to hit, 1d6 + 2"."""
    hit = re.sub(r" *>= *target\.ac$", "", str(stats.get("hit") or ""))
    return ", ".join(filter(None, (hit and f"{hit} to hit", str(stats.get("deals") or ""))))
