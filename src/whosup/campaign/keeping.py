"""Keeping a fight's party, or its foes, in the library."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, replace

from whosup.campaign.bringing import unnumbered
from whosup.campaign.characters import HP, with_stats
from whosup.campaign.wounds import Linked, health_in, prepared, renamed
from whosup.engine.board import Board
from whosup.engine.state import Choice, Combatant, Stats
from whosup.errors import Refused
from whosup.rules.rule import Rule
from whosup.store.library import Character, Group, Library, Link, new_id
from whosup.text import checked_name, word_key


@dataclass(frozen=True)
class _Unit:
    """One combatant, or a mob with those who have split from it."""

    character: Character
    members: list[Combatant]


def _units(board: Board, party: bool) -> list[_Unit]:
    slots = {id: slot for id, slot in board.slots.items() if board.known(id).party == party}
    members: dict[int, list[Combatant]] = defaultdict(list)
    for who in board.combatants.values():
        if who.slot in slots:
            members[who.split_from if who.split_from and who.split_from in slots else who.slot].append(who)
    return [_unit(board, id, members[id], party) for id in members]


def _not_kept(rule: Rule) -> set[str]:
    """Wounds are passed on apart from the sheet, and variables stay with the fight."""
    return {*HP, *rule.tracks, *rule.file.variables}


def _unwounded(combatant: Combatant, rule: Rule) -> Stats:
    return {key: value for key, value in combatant.given.items() if key not in _not_kept(rule)}


def _unit(board: Board, slot: int, members: list[Combatant], party: bool) -> _Unit:
    """A party is kept as it is. Foes are kept unhurt, with their dice still to roll."""
    lead, mob = board.lead(board.slots[slot]), board.slots[slot].mob
    stats = _unwounded(lead, board.rule)
    if not party:
        stats |= {"hp": lead.given["max_hp"]} if "max_hp" in lead.given else {}
        stats |= lead.rolled_from
    character = Character(
        new_id(), mob or lead.name, stats, lead.learned, counters=lead.counters, notes=lead.notes
    )
    if mob:
        character = unnumbered(replace(character, copies=len(members), mob=True))
    return _Unit(character, members)


class Keeping:
    """What keeping would do. Ask the GM first if it `needs_asking`, and then `save`."""

    def __init__(self, library: Library, fight: str, board: Board, name: str, party: bool) -> None:
        self._library, self._fight, self._board = library, fight, board
        name = checked_name(name)
        self.group = library.find(name) or Group(new_id(), name, party, board.rule.name)
        self._units = _units(board, party)
        if not self._units:
            raise Refused("there is nobody to keep")
        if self.group.party != party:
            raise Refused(
                f"{self.group.name} is already the name of {'a group of foes' if party else 'a party'}"
            )
        linked = Linked(library, fight).on(board)
        self._links = {who.id: link for link, who, _ in linked if link.group == self.group.id}
        newcomers = (unit for unit in self._units if unit.members[0].id not in self._links)
        self.remarks: list[str] = []
        """Where the library will differ from the fight, once `save` has run."""
        self.replaced = [old for unit in newcomers if (old := self.group.find(unit.character.name))]

    @property
    def needs_asking(self) -> bool:
        """The group holds characters who did not come into this fight from it, and may be strangers."""
        return bool(self.replaced or (self.group.characters and not self._links))

    def save(self) -> None:
        if self.replaced:
            copies = tuple(replace(old, id=new_id()) for old in self.replaced)
            self._library.discard(replace(self.group, characters=copies), whole=False)
        sheets: dict[str, list[Stats]] = defaultdict(list)
        for unit in self._units:
            link = self._links.get(unit.members[0].id)
            character = self._updated(unit, link) if link else self._new(unit, sheets)
            self.group = self.group.with_characters([character])
            sheets[character.id] += [
                _unwounded(who, self._board.rule) | {"alias": None} for who in unit.members
            ]
            if any(sheet != sheets[character.id][0] for sheet in sheets[character.id]):
                self.remarks.append(f"The copies of {character.name} differ, but share one sheet there.")
        self._library.save(self.group)

    def _updated(self, unit: _Unit, first: Link) -> Character:
        """Only what has changed in this fight is kept, so that edits made elsewhere stay."""
        rule, lead, character = self._board.rule, unit.members[0], self.group.require(first.character)
        changes: Stats = {
            key: lead.given.get(key)
            for key in (first.stats.keys() | lead.given.keys()) - _not_kept(rule)
            if lead.given.get(key) != first.stats.get(key)
        }
        forgotten = {word_key(own.name) for own in first.learned if own not in lead.learned}
        learned = _taught(character, [own for own in lead.learned if own not in first.learned], forgotten)
        character = with_stats(replace(character, learned=learned), changes, self.group, rule)
        if character.copies and "alias" in changes:
            character = replace(unnumbered(character), name=character.name)
        character = renamed(character, self.group, first.name, lead.name)
        if lead.notes != first.notes:
            character = replace(character, notes=lead.notes)
        for member, link in ((who, self._links[who.id]) for who in unit.members if who.id in self._links):
            heard = link.heard(member)
            if self._board.now.preparing:
                character = prepared(character, link, member, self._board)
            else:
                # Their wounds and counters have been passed on one by one.
                wounds = {key: value for key, value in link.stats.items() if key in _not_kept(rule)}
                heard = heard.settled(replace(link.as_heard(member), given=_unwounded(member, rule) | wounds))
            self._library.link(self._fight, heard)
            if (hp := character.health[link.copy].get("hp")) not in (None, member.given.get("hp")):
                self.remarks.append(f"{member.name} has {hp} HP there, after what has happened elsewhere.")
        return character

    def _new(self, unit: _Unit, taken: Container[str]) -> Character:
        """A namesake is replaced, but keeps its identity and its stats for other rules."""
        rule, character = self._board.rule, unit.character
        if (old := self.group.find(character.name)) and old.id not in taken:
            others = {key: value for key, value in old.stats.items() if key not in rule.stats}
            learned = _taught(old, list(character.learned), set())
            character = replace(character, id=old.id, stats=others | character.stats, learned=learned)
            own, notes = old.counters | character.counters, character.notes or old.notes
            character = replace(character, counters=own, notes=notes)
            self._library.settle(old)
        elif old:
            character = replace(character, name=self.group.free_name(character.name))
        if not self.group.party:
            return character
        for copy, who in enumerate(unit.members):
            self._library.link(self._fight, Link(who.id, self.group.id, character.id, copy).heard(who))
        return replace(character, health=tuple(health_in(self._board, who) for who in unit.members))


def _taught(character: Character, new: list[Choice], forgotten: set[str]) -> tuple[Choice, ...]:
    gone = forgotten | {word_key(own.name) for own in new}
    return (*(own for own in character.learned if word_key(own.name) not in gone), *new)
