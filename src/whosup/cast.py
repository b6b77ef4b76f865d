"""Between kept sheets and fights: bringing a group in, keeping one, and carrying a party's wounds."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from whosup.errors import Refused
from whosup.fight.board import Board
from whosup.fight.state import Combatant, Slot, Stats, is_party
from whosup.fight.words import quote
from whosup.rules.fields import PARTY, written
from whosup.rules.rule import Rule, find
from whosup.store.groups import Group, Groups, Learned, Sheet
from whosup.table import Table
from whosup.text import name_key

_ADD_OPTIONS = ("copies", "mob", "lot")


def pairs(stats: Mapping[str, str]) -> list[str]:
    return [f"{key}={quote(text)}" for key, text in stats.items()]


def _known(rule: Rule, stats: Mapping[str, str]) -> dict[str, str]:
    return {key: text for key, text in stats.items() if key in rule.stats or key in _ADD_OPTIONS}


def commands(sheet: Sheet, rule: Rule) -> list[str]:
    """The commands that add a sheet, without what this rule does not know."""
    lines = [["add", quote(sheet.name), *pairs(_known(rule, sheet.stats))]]
    for own in sheet.learned if "copies" not in sheet.stats or sheet.stats.get("mob") == "yes" else ():
        if own.action in rule.actions and not find(rule.actions.values(), own.title):
            lines.append(
                ["learn", *map(quote, (sheet.name, own.title, own.action)), *pairs(_known(rule, own.stats))]
            )
    return [" ".join(words) for words in lines]


def bring(table: Table, groups: Groups, group: Group, sheets: Iterable[Sheet]) -> list[str]:
    """Add these of a group's sheets, inside `table.changing`. Gives the stats that were left out."""
    rule, unused = table.history.rule, set()
    there = {name_key(combatant.name) for combatant in table.history.state.combatants.values()}
    for sheet in sheets:
        unused |= sheet.stats.keys() - _known(rule, sheet.stats).keys()
        if group.party and name_key(sheet.name) in there:
            continue
        more = {"side": PARTY} if group.party else {"copies": "1"} if name_key(sheet.name) in there else {}
        try:
            for line in commands(replace(sheet, stats=more | sheet.stats), rule):
                table.apply(line)
        except Refused as error:
            raise Refused(
                f"{sheet.name} of {group.name} cannot join under this rule: {error.cause}"
            ) from None
    if group.party:
        groups.enlist(table.uid, group)
    return sorted(unused)


def _typed(stats: Stats) -> dict[str, str]:
    return {name: written(value) for name, value in stats.items() if value is not None}


def sheet_of(board: Board, slot: Slot) -> Sheet:
    """A party member as they are; anyone else unhurt, with their dice still to roll."""
    lead = board.lead(slot)
    learned = tuple(Learned(own.name, own.action, _typed(own.stats)) for own in lead.learned)
    sheet = Sheet(slot.mob or lead.name, _typed(lead.stats), learned)
    if not is_party(lead):
        fresh = rested(sheet, board.rule).stats | lead.rolled_from
        sheet = replace(sheet, stats={key: text for key, text in fresh.items() if key != "max_hp"})
    if slot.mob:
        alias = {"alias": str(board.known(slot.id).shown)} if "alias" in sheet.stats else {}
        sheet = replace(sheet, stats=sheet.stats | alias | {"copies": str(len(slot.members)), "mob": "yes"})
    return sheet


def _tracks(rule: Rule) -> list[str]:
    return [name for name, stat in rule.stats.items() if stat.track and name != "hp"]


def rested(sheet: Sheet, rule: Rule) -> Sheet:
    stats = {key: text for key, text in sheet.stats.items() if key not in _tracks(rule)}
    return replace(sheet, stats=stats | ({"hp": stats["max_hp"]} if "max_hp" in stats else {}))


def _health(board: Board, combatant: Combatant) -> dict[str, str]:
    return _typed({name: board.stat(combatant, name) for name in ("hp", "max_hp", *_tracks(board.rule))})


def carry_wounds(groups: Groups, fight: str, before: Board, after: Board) -> None:
    """Copy to the party only what has just changed, so that touching an old fight cannot undo a rest."""
    if after.combatants is before.combatants:
        return
    changed = [
        combatant
        for id, combatant in after.combatants.items()
        if (old := before.combatants.get(id, combatant)) is not combatant
        and is_party(combatant)
        and _health(before, old) != _health(after, combatant)
    ]
    for group in groups.enlisted(fight) if changed else ():
        kept = ((group.sheet(combatant.name), _health(after, combatant)) for combatant in changed)
        groups.save(group.with_sheets([replace(s, stats=s.stats | health) for s, health in kept if s]))


def catch_up_wounds(table: Table, groups: Groups) -> None:
    """A fight may be prepared weeks ahead, so the party starts it with the HP that they have by then."""
    board = table.history.board
    for group in groups.enlisted(table.uid):
        for combatant in filter(is_party, board.combatants.values()):
            if (sheet := group.sheet(combatant.name)) and sheet.stats.get("hp", "").isdecimal():
                now = _health(board, combatant)
                kept = dict.fromkeys(_tracks(board.rule), "0") | sheet.stats
                if changes := {name: kept[name] for name in now if kept.get(name, now[name]) != now[name]}:
                    table.apply(
                        " ".join(["set", quote(combatant.name), *pairs(changes | {"hp": kept["hp"]})])
                    )
