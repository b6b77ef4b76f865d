"""Between kept sheets and fights: bringing a group in, keeping one, and resting a party."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from whosup.errors import Refused
from whosup.fight.board import Board
from whosup.fight.state import Slot, is_party
from whosup.fight.words import command_line, quote
from whosup.rules.fields import PARTY, all_written
from whosup.rules.rule import Rule, find
from whosup.store.groups import Group, Groups, Learned, Sheet
from whosup.table import Table
from whosup.text import name_key

_ADD_OPTIONS = ("copies", "mob", "lot")
_NUMBER = re.compile(r" \d+(-\d+)?$")
_PLUS = re.compile(r"\+\s*\d+\s*$")


def known(rule: Rule, stats: Mapping[str, str]) -> dict[str, str]:
    return {key: text for key, text in stats.items() if key in rule.stats or key in _ADD_OPTIONS}


def add(table: Table, sheet: Sheet) -> set[str]:
    """Add a sheet, inside `table.changing`. Gives the stats and named actions that its rule does not know."""
    rule, before = table.history.rule, table.history.state.slots
    table.apply(command_line("add", [sheet.name], known(rule, sheet.stats)))
    board, unused = table.history.board, sheet.stats.keys() - known(rule, sheet.stats).keys()
    for own in sheet.learned:
        if own.action not in rule.actions or find(rule.actions.values(), own.title):
            unused.add(own.title)
            continue
        stats = known(rule, own.stats)
        unused |= own.stats.keys() - stats.keys()
        # Copies are numbered as they join, so the sheet's own name may be somebody else's.
        for name in (board.name(id) for id in board.slots if id not in before):
            table.apply(command_line("learn", [name, own.title, own.action], stats))
    return unused


def _fitted(rule: Rule, stats: Mapping[str, str], unused: set[str]) -> dict[str, str]:
    """Rules share the word "weapon", but not its list, nor the speed that each one stands for."""
    fitted = dict(stats)
    for stat in rule.stats.values():
        if stat.options and (text := stats.get(stat.name)):
            try:
                stat.read(_PLUS.sub("", text) if stat.plus else text)
            except Refused:
                unused.add(f"{stat.name}={quote(fitted.pop(stat.name))}")
            else:
                fitted.pop(stat.sets or "", None)
    return fitted


def _as_copies(sheet: Sheet) -> Sheet:
    """Another "Orc 2" is to be "Orc 3", not "Orc 2 1"."""
    alias = {"alias": _NUMBER.sub("", sheet.stats["alias"])} if "alias" in sheet.stats else {}
    return replace(sheet, name=_NUMBER.sub("", sheet.name), stats={"copies": "1"} | sheet.stats | alias)


def bring(table: Table, groups: Groups, group: Group, sheets: Iterable[Sheet]) -> list[str]:
    """Add these of a group's sheets, inside `table.changing`. Gives what was left out."""
    unused: set[str] = set()
    rule = table.history.rule
    for kept in sheets:
        learned = tuple(replace(own, stats=_fitted(rule, own.stats, unused)) for own in kept.learned)
        sheet = Sheet(kept.name, _fitted(rule, kept.stats, unused), learned)
        first = f"{sheet.name} 1" if "copies" in sheet.stats else sheet.name
        there = name_key(first) in table.history.state.ids
        try:
            if not group.party:
                unused |= add(table, _as_copies(sheet) if there else sheet)
            elif not there:
                unused |= add(table, replace(sheet, stats={"side": PARTY} | sheet.stats))
                group = group.with_sheets([_with_rolled_hp(kept, table.history.board)])
        except Refused as error:
            cause = f"{sheet.name} of {group.name} cannot join under this rule: {error.cause}"
            raise type(error)(cause) from None
    if group.party:
        groups.save(group)
        groups.enlist(table.uid, group)
    return sorted(unused)


def _with_rolled_hp(sheet: Sheet, board: Board) -> Sheet:
    """A character's HP are rolled once, not for every fight."""
    combatant = board.combatants.get(board.ids.get(name_key(sheet.name), -1))
    if combatant is None or not combatant.rolled_from.keys() & {"hp", "max_hp"}:
        return sheet
    return replace(
        sheet, stats=sheet.stats | all_written({key: combatant.stats[key] for key in ("hp", "max_hp")})
    )


def sheets_of(board: Board, of_party: bool) -> list[Sheet]:
    """The party, or everyone else. Whoever was split from a mob is kept as one of it."""
    slots = {id: slot for id, slot in board.slots.items() if board.known(id).party == of_party}
    strays = {id: mob for id, s in slots.items() if not s.mob and (mob := board.lead(s).split_from) in slots}
    more = Counter(strays.values())
    return [_sheet_of(board, slot, more[id]) for id, slot in slots.items() if id not in strays]


def _sheet_of(board: Board, slot: Slot, strays: int) -> Sheet:
    """A party member as they are; anyone else unhurt, with their dice still to roll."""
    lead = board.lead(slot)
    learned = tuple(Learned(own.name, own.action, all_written(own.stats)) for own in lead.learned)
    sheet = Sheet(slot.mob or lead.name, all_written(lead.stats), learned)
    if slot.mob or not is_party(lead):
        fresh = rested(sheet, board.rule.tracks).stats | lead.rolled_from
        sheet = replace(sheet, stats={key: text for key, text in fresh.items() if key != "max_hp"})
    if slot.mob:
        mob = {"copies": str(len(slot.members) + strays), "mob": "yes"}
        sheet = replace(sheet, stats=_as_copies(sheet).stats | mob)
    return sheet


def rested(sheet: Sheet, tracks: Iterable[str]) -> Sheet:
    emptied = set(tracks)
    stats = {key: text for key, text in sheet.stats.items() if key not in emptied}
    if most := stats.get("max_hp"):
        # As in a fight, HP that were typed above the most have raised it.
        if (hp := stats.get("hp", "")).isdecimal() and most.isdecimal():
            most = max(hp, most, key=int)
        stats |= {"hp": most, "max_hp": most}
    return replace(sheet, stats=stats)
