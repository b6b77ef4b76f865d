"""A kept party and its fights stay in step, whether the page, the prompt or a program plays them."""

from dataclasses import replace

from whosup.fight.board import Board
from whosup.fight.state import Combatant, is_party
from whosup.fight.words import Command
from whosup.rules.fields import all_written
from whosup.rules.rule import Rule
from whosup.store.groups import Group, Groups, Sheet
from whosup.text import name_key


def health(board: Board, combatant: Combatant) -> dict[str, str]:
    return all_written({name: board.stat(combatant, name) for name in ("hp", "max_hp", *board.rule.tracks)})


def follow(groups: Groups, fight: str, before: Board, after: Board) -> None:
    """Copy to the party only what has just changed, so that touching an old fight cannot undo a rest."""
    # What `start` changes came from the party, and undoing it must not hand back HP that are out of date.
    if after.combatants is before.combatants or (before.now.phase == "setup") != (after.now.phase == "setup"):
        return
    for kept in groups.enlisted(fight):
        group = kept
        for id, new in after.combatants.items():
            old = before.combatants.get(id, new)
            if old is not new and is_party(new) and (sheet := group.sheet(old.name)):
                wounded = _wounded(sheet, health(before, old), health(after, new), after.rule)
                group = _renamed(group.with_sheets([wounded]), old.name, new.name)
        if group != kept:
            groups.save(group)


def _wounded(sheet: Sheet, was: dict[str, str], now: dict[str, str], rule: Rule) -> Sheet:
    changes = {name: text for name, text in now.items() if text != was.get(name)}
    if "hp" in changes and "max_hp" not in sheet.stats:
        changes["max_hp"] = now.get("max_hp", now["hp"])
    empty = {name for name in rule.tracks if changes.get(name) == "0"}
    return replace(sheet, stats={k: text for k, text in (sheet.stats | changes).items() if k not in empty})


def _renamed(group: Group, old: str, new: str) -> Group:
    if old == new or (name_key(old) != name_key(new) and group.sheet(new)):
        return group
    sheets = (replace(s, name=new) if name_key(s.name) == name_key(old) else s for s in group.sheets)
    return replace(group, sheets=tuple(sheets))


def catch_up(groups: Groups, fight: str, board: Board) -> list[Command]:
    """A fight may be prepared weeks ahead, so the party starts it with the wounds that they have by then."""
    commands = []
    for group in groups.enlisted(fight):
        for combatant in filter(is_party, board.combatants.values()):
            if sheet := group.sheet(combatant.name):
                now = health(board, combatant)
                whole = {"max_hp": sheet.stats["hp"]} if "hp" in sheet.stats else {}
                stats = dict.fromkeys(board.rule.tracks, "0") | whole | sheet.stats
                kept = {name: stats[name] for name in now if stats.get(name, "").isdecimal()}
                if now | kept != now:
                    commands.append(Command("set", [combatant.name], kept))
    return commands
