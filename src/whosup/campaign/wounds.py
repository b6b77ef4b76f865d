"""A kept party's wounds follow it from fight to fight.

A fight passes on each change in health, never a total, so two fights can be paused at once. Nothing is
passed on until the fight has started.
"""

from collections.abc import Iterator
from dataclasses import replace

from whosup.campaign.characters import HP, health_of, health_under, lowest_hp
from whosup.engine.board import Board
from whosup.engine.history import History
from whosup.engine.state import Combatant
from whosup.engine.tokenize import Command
from whosup.rules.rule import Rule
from whosup.store.library import Character, Group, Health, Library, Link
from whosup.text import name_key

_HP_BEFORE = "hp before"


def difference(old: Health, new: Health) -> Health:
    return {key: change for key in old | new if (change := new.get(key, 0) - old.get(key, 0))}


def changed_by(health: Health, change: Health, lowest: int) -> Health:
    """HP fall no further than `lowest`, but those that are already below it are not raised to it."""
    floors = {"hp": min(lowest, health.get("hp", 0))}
    new = health | {key: max(floors.get(key, 0), health.get(key, 0) + by) for key, by in change.items()}
    if "hp" in new and "max_hp" in new:
        new["hp"] = min(new["hp"], new["max_hp"])
    return {key: value for key, value in new.items() if value or key in HP}


def carried(kept: Health, old: Health, new: Health, rule: Rule) -> Health:
    """A kept health, after a fight has taken the character from `old` to `new`.

    A maximum is a total and not a change: a level that is entered in two places is gained once.
    """
    change, lowest = difference(old, new), lowest_hp(rule)
    if "max_hp" in new and (raised := change.pop("max_hp", 0)):
        gain = new.get("hp", 0) - min(old.get("hp", 0), new["max_hp"])
        gained_already = min(raised, kept.get("max_hp", 0) - old.get("max_hp", 0), gain)
        change["hp"] = gain - max(gained_already, 0)
        kept = changed_by(kept | {"max_hp": new["max_hp"]}, {}, lowest)
    if change.get("hp", 0) > 0 and kept.get("hp", 0) < lowest:
        # A rule whose HP stop at 0 heals from 0.
        kept = kept | {"hp": lowest}
    return changed_by(kept, change, lowest)


def _note(old: Health, new: Health) -> Health:
    """What `_taken_back` needs to lead from `new` to `old`, even to HP that the rule would not allow."""
    return difference(old, new) | ({_HP_BEFORE: old["hp"]} if old.get("hp", 0) < 0 else {})


def _taken_back(kept: Health, note: Health, rule: Rule) -> Health:
    change = {key: -amount for key, amount in note.items() if key != _HP_BEFORE}
    return changed_by(kept, change, min(lowest_hp(rule), note.get(_HP_BEFORE, 0)))


def with_health(character: Character, copy: int, health: Health) -> Character:
    """Give a character this health. Dice that stood for their HP are dropped, since they have been rolled."""
    stats = {key: value for key, value in character.stats.items() if key not in HP or key not in health}
    return replace(
        character, stats=stats, health=(*character.health[:copy], health, *character.health[copy + 1 :])
    )


class Linked:
    """The kept characters that one fight's combatants stand for."""

    def __init__(self, library: Library, fight: str) -> None:
        self._library, self.links = library, library.links(fight)
        found = (library.linked(id) for id in dict.fromkeys(link.group for link in self.links))
        self._saved = {group.id: group for group in found if group}
        self.groups = dict(self._saved)

    def character(self, link: Link) -> Character | None:
        """The kept character that a link points to, or None if it has been deleted from the library."""
        character = self.groups[link.group].find(link.character) if link.group in self.groups else None
        return character if character and link.copy < len(character.health) else None

    def on(self, board: Board) -> Iterator[tuple[Link, Combatant, Character]]:
        for link in self.links:
            if (combatant := board.combatants.get(link.combatant)) and (character := self.character(link)):
                yield link, combatant, character

    def put(self, link: Link, character: Character) -> None:
        self.groups[link.group] = self.groups[link.group].with_characters([character])

    def save(self) -> None:
        for id, group in self.groups.items():
            if group != self._saved[id]:
                self._library.save(group)


def prepared(kept: Health, link: Link, combatant: Combatant, board: Board) -> Health:
    """A kept health, with what the GM did to it while preparing, such as by a trap at the door."""
    rule = board.rule
    return carried(kept, health_of(link.stats, rule), health_of(combatant.given, rule), rule)


def catch_up(library: Library, fight: str, board: Board) -> list[Command]:
    """A fight may be prepared weeks ahead, so the party starts it with the wounds that it has by then."""
    commands = {}
    for link, combatant, character in Linked(library, fight).on(board):
        due = health_under(board.rule, prepared(character.health[link.copy], link, combatant, board))
        now = health_of(combatant.given, board.rule)
        due = {track: 0 for track in board.rule.tracks if track in now} | due
        if now | due != now:
            commands[combatant.id] = Command.of("set", [combatant.name], due)
    return list(commands.values())


def _passed_on(kept: Health, link: Link, before: Board, after: Board) -> Health:
    """A kept health, after a command has taken the fight from `before` to `after`."""
    old, new = before.combatants[link.combatant], after.combatants[link.combatant]
    if before.now.preparing:
        return prepared(kept, link, old, before)
    return carried(kept, health_of(old.given, before.rule), health_of(new.given, after.rule), after.rule)


def pass_on(library: Library, fight: str, before: Board, history: History) -> None:
    """Tell the library what the latest command, undo or redo has done to its characters."""
    after, kind = history.board, history.log[-1].kind
    was_preparing, is_preparing = before.now.preparing, after.now.preparing
    if after.combatants is before.combatants and was_preparing == is_preparing:
        return
    linked, step = Linked(library, fight), len(history.done) + (kind == "undo")
    if kind == "do":
        library.forget_carried(fight, step)
    for link, new, character in linked.on(after):
        old, kept = before.combatants.get(new.id), character.health[link.copy]
        if old is None or (was_preparing and is_preparing) or (old is new and was_preparing == is_preparing):
            continue
        if kind != "undo":
            if kind == "redo" and (note := library.take_carried(fight, -step, link)) is not None:
                health = _taken_back(kept, note, after.rule)
            else:
                health = _passed_on(kept, link, before, after)
            library.note_carried(fight, step, link, _note(kept, health))
        else:
            if (note := library.take_carried(fight, step, link)) is not None:
                health = _taken_back(kept, note, before.rule)
            elif is_preparing:
                # They were first kept after the start, so nothing of the preparation is left to pass on.
                library.link(fight, link := replace(link, stats=new.given))
                health = kept
            else:
                # Nothing tells whether the library took this wound, unless it still agrees with the fight.
                agrees = health_of(kept, after.rule) == health_of(old.given, before.rule)
                health = _passed_on(kept, link, before, after) if agrees else kept
            if _passed_on(health, link, after, before) != kept:
                # The undo gave back more or less than the wound, so a redo must take just that.
                library.note_carried(fight, -step, link, _note(kept, health))
        character = with_health(character, link.copy, health)
        linked.put(link, renamed(character, linked.groups[link.group], old.name, new.name))
    linked.save()
    # An undo frees the ids of those it takes out, and a newcomer may be given one.
    for link in linked.links if kind == "do" else ():
        if link.combatant in after.combatants and link.combatant not in before.combatants:
            library.unlink(fight, link.combatant)


def renamed(character: Character, group: Group, old: str, new: str) -> Character:
    if old == new or name_key(old) != name_key(character.name):
        return character
    namesake = group.find(new)
    return character if namesake and namesake.id != character.id else replace(character, name=new)


def uncarried(library: Library, fight: str, board: Board) -> list[str]:
    """The names of the party members whose wounds reach no kept character."""
    carried = {combatant.id for _, combatant, _ in Linked(library, fight).on(board)}
    return [who.name for who in board.combatants.values() if board.in_party(who) and who.id not in carried]
