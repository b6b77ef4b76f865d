"""A kept party's wounds, and what it has spent of its counters, follow it from fight to fight.

A fight passes on each change in health, never a total, so two fights can be paused at once. Nothing is
passed on until the fight has started.
"""

from collections.abc import Iterator
from dataclasses import replace

from whosup.campaign import counters
from whosup.campaign.characters import HP, fates, health_of, health_under, lowest_hp, tidied
from whosup.engine.board import Board
from whosup.engine.history import History
from whosup.engine.state import Combatant, Stats
from whosup.engine.tokenize import Command
from whosup.rules.rule import Rule
from whosup.store.library import FALLEN, SPENT, Character, CounterChanges, Group, Health, Library, Link
from whosup.text import name_key

_HP_BEFORE = "hp before"


def health_in(board: Board, combatant: Combatant) -> Health:
    return health_of(combatant.given, board.rule) | counters.spent_by(board, combatant)


def difference(old: Health, new: Health) -> Health:
    return {key: change for key in old | new if (change := new.get(key, 0) - old.get(key, 0))}


def changed_by(health: Health, change: Health, lowest: int) -> Health:
    """HP fall no further than `lowest`, but those that are already below it are not raised to it."""
    floors = {"hp": min(lowest, health.get("hp", 0))}
    new = health | {key: max(floors.get(key, 0), health.get(key, 0) + by) for key, by in change.items()}
    if "hp" in new and "max_hp" in new:
        new["hp"] = min(new["hp"], new["max_hp"])
    return tidied(new)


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


def _after(kept: Health, own: counters.Counters, old: Combatant, new: Combatant, board: Board) -> Health:
    """A kept health, after a fight has made `new` of `old`. `own` has the counters on the kept sheet."""
    given, was = counters.changes(old.counters, new.counters), health_in(board, old)
    kept = counters.within(kept, board, old, own)
    # A counter that is given anew is full, whatever other fights had spent of it.
    was |= {SPENT + key: kept.get(SPENT + key, 0) for key in given}
    health = carried(kept, was, health_in(board, new), board.rule)
    return counters.within(health, board, new, counters.changed(own, given))


def prepared(character: Character, link: Link, combatant: Combatant, board: Board) -> Character:
    """A kept character, with what the GM did to them while preparing, such as by a trap at the door."""
    health = _after(
        character.health[link.copy], character.counters, link.as_heard(combatant), combatant, board
    )
    own = counters.changed(character.counters, counters.changes(link.counters, combatant.counters))
    return with_health(replace(character, counters=own), link.copy, health)


def _due(library: Library, fight: str, board: Board) -> list[tuple[Combatant, Character, Health]]:
    """A fight may be prepared weeks ahead, so the party starts it as it is by then."""
    due = {}
    for link, combatant, character in Linked(library, fight).on(board):
        kept = prepared(character, link, combatant, board)
        due[combatant.id] = combatant, kept, kept.health[link.copy]
    return list(due.values())


def wounding(combatant: Combatant, health: Health, rule: Rule) -> Stats:
    """The stats to set, for a combatant to have this health."""
    now = health_under(rule, health_of(combatant.given, rule))
    due = {key: 0 for key in (*rule.tracks, *fates(rule)) if key in now} | health_under(rule, health)
    return due if now | due != now else {}


def wounds_due(library: Library, fight: str, board: Board) -> list[Command]:
    """The commands that give the party of a prepared fight the wounds that it has by now."""
    due = ((who.name, wounding(who, health, board.rule)) for who, _, health in _due(library, fight, board))
    return [Command.of("set", [name], stats) for name, stats in due if stats]


def catch_up(library: Library, fight: str, board: Board) -> list[Command]:
    """The commands that give the party of a prepared fight its present wounds and counters."""
    commands = wounds_due(library, fight, board)
    for who, character, health in _due(library, fight, board):
        # The size of a counter that the rule gives may follow their wounds.
        wounded = replace(who, given=who.given | wounding(who, health, board.rule))
        commands += counters.commands(board, wounded, character.counters, health)
    return commands


def _ends(link: Link, before: Board, after: Board) -> tuple[Combatant, Combatant]:
    """A command passes on the change from the first to the second. For `start`, that is the preparation."""
    old = before.combatants[link.combatant]
    return (link.as_heard(old), old) if before.now.preparing else (old, after.combatants[link.combatant])


def _passed_on(kept: Health, own: counters.Counters, link: Link, before: Board, after: Board) -> Health:
    """A kept health, after a command has taken the fight from `before` to `after`."""
    old, new = _ends(link, before, after)
    return _after(kept, own, old, new, before if before.now.preparing else after)


def _agrees(kept: Health, health: Health, rule: Rule) -> bool:
    """Whether the library has the wounds that a fight has. Other rules' wounds do not count."""
    others = {key: amount for key, amount in kept.items() if key.startswith((SPENT, FALLEN))}
    return health_of(kept, rule) | others == health


def is_out_of_date(library: Library, fight: str, board: Board) -> bool:
    """Whether the library has other wounds for a fight's party than the fight has, as after a rest."""
    return not all(
        _agrees(kept.health[link.copy], health_in(board, combatant), board.rule)
        for link, combatant, kept in Linked(library, fight).on(board)
    )


def _given(
    library: Library, fight: str, step: int, link: Link, kept: Character, before: Board, history: History
) -> CounterChanges:
    """What the latest command, undo or redo does to the counters on a kept sheet."""
    kind = history.log[-1].kind
    made = None if kind == "do" else library.given(fight, step, link)
    if made is None:
        # If the start is undone, the counters that it brought from the library stay there.
        old, new = _ends(link, before, history.board)
        made = {} if history.board.now.preparing else counters.changes(old.counters, new.counters)
    if not made:
        return {}
    # An undo or a redo leaves alone a counter that has been changed elsewhere in the meantime.
    has = kept.counters.get
    made = {key: (has(key), now) for key, (was, now) in made.items() if kind == "do" or has(key) == was}
    library.note_given(fight, step, link, {key: (now, was) for key, (was, now) in made.items()})
    return made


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
        own = character.counters
        given = _given(library, fight, step, link, character, before, history)
        character = replace(character, counters=counters.changed(own, given))
        if kind != "undo":
            if kind == "redo" and (note := library.take_carried(fight, -step, link)) is not None:
                health = _taken_back(kept, note, after.rule)
            else:
                health = _passed_on(kept, own, link, before, after)
            library.note_carried(fight, step, link, _note(kept, health))
        else:
            if (note := library.take_carried(fight, step, link)) is not None:
                health = _taken_back(kept, note, before.rule)
            elif is_preparing:
                # They were first kept after the start, so nothing of the preparation is left to pass on.
                library.link(fight, link := link.settled(new))
                health = kept
            else:
                # Nothing tells whether the library took this wound, unless it still agrees with the fight.
                agrees = _agrees(kept, health_in(before, old), after.rule)
                health = _passed_on(kept, own, link, before, after) if agrees else kept
            if _passed_on(health, character.counters, link, after, before) != kept:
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
