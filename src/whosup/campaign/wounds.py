"""A kept party's wounds follow it from fight to fight.

A fight passes on each change in health, never a total, so two fights can be paused at once. Nothing is
passed on until the fight has started.
"""

from collections.abc import Iterator
from dataclasses import replace

from whosup.campaign.characters import HP, health_of, health_under
from whosup.fight.board import Board
from whosup.fight.history import History
from whosup.fight.state import Combatant, is_party
from whosup.fight.words import Command
from whosup.rules.fields import all_written
from whosup.store.library import Character, Group, Health, Library, Link
from whosup.text import name_key


def difference(old: Health, new: Health) -> Health:
    return {key: change for key in old | new if (change := new.get(key, 0) - old.get(key, 0))}


def changed_by(health: Health, change: Health) -> Health:
    new = health | {key: max(0, health.get(key, 0) + amount) for key, amount in change.items()}
    if "hp" in new and "max_hp" in new:
        new["hp"] = min(new["hp"], new["max_hp"])
    return {key: value for key, value in new.items() if value or key in HP}


def with_health(character: Character, copy: int, health: Health) -> Character:
    """Any dice that stood for their HP have now been rolled."""
    stats = {key: value for key, value in character.stats.items() if key not in HP or key not in health}
    return replace(
        character, stats=stats, health=(*character.health[:copy], health, *character.health[copy + 1 :])
    )


class Linked:
    """The kept characters that one fight's combatants stand for."""

    def __init__(self, library: Library, fight: str) -> None:
        self._library, self.links = library, library.links(fight)
        found = (library.find(id) for id in dict.fromkeys(link.group for link in self.links))
        self._saved = {group.id: group for group in found if group}
        self.groups = dict(self._saved)

    def character(self, link: Link) -> Character | None:
        """None if it has been deleted from the library."""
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


def _prepared(link: Link, combatant: Combatant, board: Board) -> Health:
    """How the GM changed a combatant's health while preparing, such as by a trap at the door."""
    return difference(health_of(link.stats, board.rule), health_of(combatant.stats, board.rule))


def catch_up(library: Library, fight: str, board: Board) -> list[Command]:
    """A fight may be prepared weeks ahead, so the party starts it with the wounds that it has by then."""
    commands = {}
    for link, combatant, character in Linked(library, fight).on(board):
        due = health_under(
            board.rule, changed_by(character.health[link.copy], _prepared(link, combatant, board))
        )
        now = health_of(combatant.stats, board.rule)
        due = {track: 0 for track in board.rule.tracks if track in now} | due
        if now | due != now:
            commands[combatant.id] = Command("set", [combatant.name], all_written(due))
    return list(commands.values())


def pass_on(library: Library, fight: str, before: Board, history: History) -> None:
    """Tell the library what the latest command, undo or redo has done to its characters."""
    after, kind = history.board, history.log[-1].kind
    was_preparing, is_preparing = before.now.phase == "setup", after.now.phase == "setup"
    if after.combatants is before.combatants and was_preparing == is_preparing:
        return
    linked, step = Linked(library, fight), len(history.done) + (kind == "undo")
    for link, new, character in linked.on(after):
        old, kept = before.combatants.get(new.id), character.health[link.copy]
        if old is None or (was_preparing and is_preparing) or (old is new and was_preparing == is_preparing):
            continue
        change = difference(health_of(old.stats, before.rule), health_of(new.stats, after.rule))
        if kind != "undo":
            health = changed_by(kept, _prepared(link, old, before) if was_preparing else change)
            library.note_carried(fight, step, link, difference(kept, health))
        elif (carried := library.take_carried(fight, step, link)) is not None:
            health = changed_by(kept, difference(carried, {}))
        elif is_preparing:
            # They were first kept after the start, so nothing of the preparation is left to pass on.
            library.link(fight, replace(link, stats=new.stats))
            health = kept
        else:
            health = changed_by(kept, change)
        linked.put(
            link, _renamed(with_health(character, link.copy, health), linked.groups[link.group], old, new)
        )
    linked.save()
    # An undo frees the ids of those it takes out, and a newcomer may be given one.
    for link in linked.links if kind == "do" else ():
        if link.combatant in after.combatants and link.combatant not in before.combatants:
            library.unlink(fight, link.combatant)


def _renamed(character: Character, group: Group, old: Combatant, new: Combatant) -> Character:
    if old.name == new.name or name_key(old.name) != name_key(character.name):
        return character
    namesake = group.find(new.name)
    return character if namesake and namesake.id != character.id else replace(character, name=new.name)


def uncarried(library: Library, fight: str, board: Board) -> list[str]:
    """The names of the party members whose wounds reach no kept character."""
    carried = {combatant.id for _, combatant, _ in Linked(library, fight).on(board)}
    return [who.name for who in board.combatants.values() if is_party(who) and who.id not in carried]
