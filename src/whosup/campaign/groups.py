"""What the GM does to the library itself. Call each of these inside `Library.writing`."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from whosup.campaign import counters
from whosup.campaign.characters import edited, rested, state_beyond_rest
from whosup.campaign.wounds import difference
from whosup.engine.notes import NOTES_LIMIT, as_notes
from whosup.engine.tokenize import Command
from whosup.errors import Refused, quoted
from whosup.files.roster import Sheet
from whosup.rules.rule import Rule
from whosup.store.library import SPENT, Character, Group, Library, new_id
from whosup.text import checked_name, free_name, name_key, word_key


def save_sheet(
    library: Library,
    group: Group,
    rule: Rule,
    id: str,
    name: str,
    typed: Mapping[str, str],
    counter_rows: Mapping[str, Mapping[str, str]],
    notes: str | None,
) -> None:
    """Change the character with this id or, without one, add a character."""
    old = group.require(id) if id else Character(new_id(), "")
    name = checked_name(name)
    if (namesake := group.find(name)) and namesake.id != old.id:
        raise Refused(f"{quoted(name)} is already in {group.name}")
    with_stats = _edit(library, replace(old, name=name), typed, group, rule)
    new = counters.edited(with_stats, counter_rows, group, rule)
    pairs = zip(with_stats.health, new.health, strict=True)
    if set_afresh := {key for was, now in pairs for key in difference(was, now)}:
        library.settle(new, spared=lambda key: key not in set_afresh)
    if notes is not None:
        new = replace(new, notes=_checked_notes(notes))
    library.save(group.with_characters([new]))


def _checked_notes(text: str) -> str:
    if len(text := as_notes(text.splitlines())) > NOTES_LIMIT:
        raise Refused(f"that is over the limit of {NOTES_LIMIT:,} characters for one character's notes")
    # They join a fight by a command, so they must be text that a command can hold.
    return Command.of("notes", [text]).words[0]


def take_roster(library: Library, group: Group, rule: Rule, sheets: Iterable[Sheet]) -> None:
    """Add a character for each sheet. One of that name is updated, but for its notes, and can be restored."""
    kept = {name_key(character.name): character for character in group.characters}
    changed: dict[str, Character] = {}
    for sheet in sheets:
        if (key := name_key(sheet.name)) in changed:
            raise Refused("two rows have the same name, and a group keeps one of each; rename one")
        new = _edit(library, kept.get(key) or Character(new_id(), sheet.name), sheet.stats, group, rule)
        learned = {word_key(own.name): own for own in (*new.learned, *sheet.learned)}
        rows = {own.title: {"most": str(own.most), "refill": own.refill} for own in sheet.counters}
        new = replace(new, learned=tuple(learned.values()), notes=new.notes or sheet.notes)
        changed[key] = counters.edited(new, rows, group, rule)
    if replaced := [replace(old, id=new_id()) for key, old in kept.items() if changed.get(key, old) != old]:
        library.discard(replace(group, characters=tuple(replaced)), whole=False)
    library.save(group.with_characters(changed.values()))


def _edit(library: Library, old: Character, typed: Mapping[str, str], group: Group, rule: Rule) -> Character:
    new = edited(old, typed, group, rule)
    if old.health and new.health != old.health:
        library.settle(new, spared=lambda key: key.startswith(SPENT))
    return new


def rest(library: Library, group: Group, rule: Rule) -> dict[str, list[str]]:
    """Heal everyone, and refill every counter but those that nothing refills.

    Returns the names of those whom a rest cannot help, by their life state.
    """
    characters, unhelped = [], dict[str, list[str]]()
    for character in group.characters:
        spared, healths = counters.never_refilled(character, rule), list(character.health)
        states = [state_beyond_rest(character, health, group, rule) for health in healths]
        for copy, (old, state) in enumerate(zip(character.health, states, strict=True)):
            if state:
                name = f"{character.name} {copy + 1}" if character.copies else character.name
                unhelped.setdefault(state, []).append(name)
            else:
                healths[copy] = rested(old) | {key: old[key] for key in old if key in spared}
        if not all(states):
            library.settle(character, spared.__contains__)
        characters.append(replace(character, health=tuple(healths)))
    library.save(group.with_characters(characters))
    return unhelped


def delete_character(library: Library, group: Group, character: Character) -> None:
    library.discard(replace(group, characters=(character,)), whole=False)
    library.save(
        replace(group, characters=tuple(kept for kept in group.characters if kept.id != character.id))
    )


def restore(library: Library, deletion: int) -> Group:
    """Bring back what was deleted or replaced, under a numbered name if its own has been taken since."""
    deleted = library.take_deletion(deletion)
    name = free_name(deleted.name, lambda name: library.find(name) is not None)
    group = library.find(deleted.id) or replace(deleted, name=name, characters=())
    for character in deleted.characters:
        # A backup may have brought them back already, and that character must not be replaced.
        id = new_id() if group.find(character.id) else character.id
        group = group.with_characters([replace(character, id=id, name=group.free_name(character.name))])
    library.save(group)
    return group
