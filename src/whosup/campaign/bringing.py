"""Bringing kept characters into a fight."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from whosup.campaign import counters
from whosup.campaign.characters import HP, edited, fitted, health_of, joining_stats
from whosup.campaign.table import Table
from whosup.campaign.wounds import Linked, with_health, wounding
from whosup.engine.board import Board
from whosup.engine.tokenize import Command
from whosup.errors import Refused, reworded
from whosup.rules.rule import Rule, find
from whosup.store.library import Character, Group, Library, Link
from whosup.text import name_key

_NUMBER = re.compile(r" \d+(-\d+)?$")


@dataclass
class Brought:
    joined: list[str] = field(default_factory=list)
    already_there: list[str] = field(default_factory=list)
    unused: set[str] = field(default_factory=set)
    """The stats and named actions that the fight's rule has no use for."""


def unnumbered(character: Character) -> Character:
    """As copies, which are numbered as they join: another "Orc 2" is to be "Orc 3", not "Orc 2 1"."""
    alias = {"alias": _NUMBER.sub("", str(character.stats["alias"]))} if "alias" in character.stats else {}
    name = _NUMBER.sub("", character.name)
    return replace(character, name=name, stats=character.stats | alias, copies=character.copies or 1)


def for_this_fight(character: Character, typed: Mapping[str, str], group: Group, rule: Rule) -> Character:
    """A kept character with what the GM typed in adding them, such as how many. The library's is unchanged.

    A party member is one person with their own wounds, so they can only be hidden.
    """
    if group.party:
        typed = {key: text for key, text in typed.items() if key == "hidden"}
    if not typed:
        return character
    if typed.get("copies") == "1" and not character.copies and typed.get("mob") != "yes":
        typed = {**typed, "copies": ""}
    changed = edited(character, typed, group, rule)
    return unnumbered(changed) if typed.get("copies") else changed


def bring(table: Table, library: Library, group: Group, characters: Iterable[Character]) -> Brought:
    """Add these of a group's characters as one command, inside `table.changing`."""
    brought, joined, before = Brought(), [], table.history.board
    in_fight = {character.id for _, _, character in Linked(library, table.uid).on(before)}
    with table.as_one(f"bring in {group.name}"):
        for kept in characters:
            first = f"{kept.name} 1" if kept.copies else kept.name
            name_taken = name_key(first) in table.history.state.ids
            if kept.id in in_fight or (group.party and name_taken and not kept.copies):
                brought.already_there.append(kept.name)
                continue
            is_one_more = name_taken or (not group.party and _has_numbered_kin(before, kept))
            try:
                ids = _add(table, unnumbered(kept) if is_one_more else kept, group, brought.unused)
            except Refused as error:
                prefix = f"{kept.name} of {group.name} cannot join under this rule: "
                raise reworded(error, prefix.__add__) from None
            brought.joined.append(kept.name)
            joined.append((kept, ids))
    if group.party:
        table.store()
        linked = [_link(table, library, group, group.require(kept.id), ids) for kept, ids in joined]
        library.save(group.with_characters(linked))
    return brought


def _has_numbered_kin(board: Board, foe: Character) -> bool:
    """Whether a new Orc should be numbered to follow an Orc 1 who is in the fight.

    Not if Orc 1 is hidden or either has an alias, since the number would give that away to the players.
    """
    id = board.ids.get(name_key(f"{foe.name} 1"))
    return id is not None and board.known(id).shown == board.name(id) and not foe.stats.get("alias")


def _add(table: Table, character: Character, group: Group, unused: set[str]) -> list[int]:
    """Returns the ids of the combatants who joined."""
    rule, before = table.history.rule, table.history.board
    stats, left_out = joining_stats(character, group, rule)
    unused |= left_out
    table.run(Command.of("add", [character.name], stats))
    board = table.history.board
    ids = [id for id in board.combatants if id not in before.combatants]
    for id, health in zip(ids, character.health, strict=False):
        if health != character.health[0] and (wounds := wounding(board.combatants[id], health, rule)):
            table.run(Command.of("set", [board.name(id)], wounds))
    for own in character.learned:
        if own.action not in rule.actions or find(rule.actions.values(), own.name):
            unused.add(own.name)
            continue
        stats, left_out = fitted(rule, own.stats)
        unused |= left_out
        for name in map(board.name, table.history.board.gathered(ids)):
            table.run(Command.of("learn", [name, own.name, own.action], stats))
    for id, health in zip(ids, character.health or [{}] * len(ids), strict=True):
        board = table.history.board
        for command in counters.commands(board, board.combatants[id], character.counters, health):
            table.run(command)
    for name in map(board.name, board.gathered(ids)) if character.notes else ():
        table.run(Command.of("notes", [name, character.notes]))
    return ids


def _link(table: Table, library: Library, group: Group, character: Character, ids: list[int]) -> Character:
    """Returns the character with any HP that were rolled just now, since a character's are rolled once."""
    board = table.history.board
    for copy, combatant in enumerate(board.combatants[id] for id in ids):
        library.link(table.uid, Link(combatant.id, group.id, character.id, copy).heard(combatant))
        rolled = {key: value for key, value in health_of(combatant.given, board.rule).items() if key in HP}
        # Under a rule with no HP below 0 the fight shows 0, which must not replace the library's figure.
        if (kept := character.health[copy]).get("hp", 0) < 0:
            del rolled["hp"]
        character = with_health(character, copy, kept | rolled)
    return character
