"""Who is in the fight, and their stats."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from whosup.engine import effects, rolls, turns
from whosup.engine.commands.dice import read_totals, roll_what_is_owed
from whosup.engine.draft import Draft
from whosup.engine.health import set_stats, with_life
from whosup.engine.loading import with_settings
from whosup.engine.names import Names, Who
from whosup.engine.notes import NOTES_LIMIT
from whosup.engine.parse_stats import read_choice, read_stats, with_changes_made, with_stats
from whosup.engine.state import COMBATANTS, GONE, SLOTS, Choice, Combatant, Slot, Stats
from whosup.engine.tokenize import Command
from whosup.engine.triggers import set_fight_variable
from whosup.engine.verbs import ForPlayers, misused, verb
from whosup.errors import Refused, concerning, for_forms, quoted, unknown
from whosup.formula.tree import BIGGEST
from whosup.rules.fields import flag, whole
from whosup.rules.phrases import changes_in_words, values_in_words
from whosup.rules.rule import find
from whosup.text import checked_name, name_key, word_key

COMBATANT_LIMIT = 1000


@verb(
    "add NAME [stat=value...] [copies=N] [mob=yes] [roll=N,N...] [lot=N]",
    (1, 1),
    ("copies", "mob", "roll", "lot"),
    True,
)
def add(draft: Draft, command: Command) -> None:
    """Add a combatant, several copies, or a mob."""
    base, copies, lot = checked_name(command.words[0]), command.take("copies"), command.take("lot")
    mob, totals = flag(command.take("mob") or "no", "mob"), read_totals(draft, [command.take("roll") or ""])
    if mob and copies is None:
        refusal = Refused("a mob needs copies, such as copies=6 mob=yes")
        raise for_forms(refusal, "fill this in with the size of the mob", "copies")
    count = 1 if copies is None else whole(copies, "copies", low=1)
    if len(draft.combatants) + count > COMBATANT_LIMIT:
        with concerning("copies"):
            raise Refused(f"that is over the limit of {COMBATANT_LIMIT:,} combatants in a fight")
    labels = [base] if copies is None else _numbered(draft, base, count)
    title = base if not _is_taken(draft, base) else f"{labels[0]}-{labels[-1].split()[-1]}"
    for label in [*labels, title] if mob else labels:
        if _is_taken(draft, checked_name(label)):
            taken = f"{quoted(label)} is already in the fight"
            on_form = f"{taken}. Choose another name, or put 1 under “How many” to add a numbered one"
            raise for_forms(Refused(f"{taken}; copies=1 adds a numbered one"), on_form)
    mob_id = draft.new_id() if mob else None
    members = [_create(draft, label, command, mob_id, numbered=copies is not None) for label in labels]
    for group in [members] if mob else [[member] for member in members]:
        name = title if mob else group[0].name
        # Above any lot that can be typed, so that a fixed lot is sure to go first.
        drawn = BIGGEST + draft.die(name, "lot")(BIGGEST) if lot is None else whole(lot, "lot")
        id = group[0].slot
        slot = draft.put(SLOTS, id, Slot(id, tuple(m.id for m in group), drawn, name, title if mob else None))
        draft.joined.update(name_key(label) for label in (name, *(member.name for member in group)))
        draft.say(slot.id, " joins", detail=_shared_stats(draft, group), open=False)
        rolls.pools(draft, slot, draft.stats(group[0]))
        rolls.enqueue(draft, slot, totals)
        if draft.now.running and draft.stands(slot):
            draft.clock.join(draft, slot)


def _shared_stats(draft: Draft, group: list[Combatant]) -> str:
    """What is true of them all and worth saying. A mob's rolled HP may differ."""
    first, fields = group[0].given, draft.rule.stats
    unremarkable = {"side": fields["side"].default, "max_hp": first.get("hp")}
    unremarkable |= {name: 0 for name in first if fields[name].default == 0}
    shared = (name for name in first if all(member.given.get(name) == first[name] for member in group))
    return values_in_words(
        fields, {name: first[name] for name in shared if first[name] != unremarkable.get(name)}
    )


def _is_taken(draft: Draft, name: str) -> bool:
    return name_key(name) in draft.ids or name_key(name) in draft.joined


def _numbered(draft: Draft, base: str, count: int) -> list[str]:
    pattern = re.compile(re.escape(name_key(base)) + r" (\d{1,9})")
    there = (pattern.fullmatch(name_key(combatant.name)) for combatant in draft.combatants.values())
    last = max((int(match[1]) for match in there if match), default=0)
    return [f"{base} {number}" for number in range(last + 1, last + count + 1)]


def _create(draft: Draft, name: str, command: Command, mob: int | None, numbered: bool) -> Combatant:
    given, rolled_from = read_stats(draft, command.options, name)
    given = _own_alias(given, name, numbered)
    stats: Stats = {key: value for key, value in given.items() if value is not None}
    for stat in draft.rule.stats.values():
        if stat.required and stat.name not in stats:
            about = f" ({stat.about})" if stat.about and word_key(stat.about) != word_key(stat.name) else ""
            raise for_forms(
                Refused(f"{name} needs {stat.name}={about}"), f"{name} needs a value for {stat.label}"
            )
    hp = stats.get("hp", stats.get("max_hp", draft.rule.stats["hp"].default))
    if hp is not None:
        stats |= {"hp": hp, "max_hp": max(int(hp), int(stats.get("max_hp") or 0))}
    stats.setdefault("side", draft.rule.stats["side"].default)
    id = draft.new_id()
    return draft.put_combatant(with_life(draft, Combatant(id, name, mob or id, stats, rolled_from)))


def _own_alias(stats: Stats, name: str, numbered: bool) -> Stats:
    """Copies share an alias as they share a name: each with its number."""
    number = re.search(r" \d+$", name)
    return (
        stats | {"alias": f"{stats['alias']}{number[0]}"}
        if numbered and number and stats.get("alias")
        else stats
    )


def _watching_dice(draft: Draft, slots: list[Slot], change: Callable[[], None]) -> None:
    """Make a change, then drop the queues that it has made wrong and roll what is no longer real."""

    def picked(slot: Slot) -> object:
        return rolls.pools(draft, slot, draft.stats(draft.lead(slot)))

    before = {slot.id: picked(slot) for slot in slots}
    change()
    turns.refresh(draft)
    for slot in (draft.slots[id] for id in before):
        if picked(slot) != before[slot.id] and slot.queue:
            rolls.drop_queue(draft, slot, "their dice have changed")
    draft.nudged = True


@verb(
    "set NAME stat=value... [stat+=N] [lot=N]",
    (1, None),
    ("lot",),
    True,
    ForPlayers(options=("autopass", "real")),
)
def change_stats(draft: Draft, command: Command) -> None:
    """Change the stats of one combatant or several."""
    if not command.options:
        raise misused(command)
    whom, lot = Names(draft).several(" ".join(command.words)), command.take("lot")
    several = sum(len(who.members) for who in whom) > 1

    def change() -> None:
        for who in whom:
            if lot is not None:
                draft.slot(who.slot).lot = whole(lot, "lot")
                draft.say(who.id, f"'s lot for settling ties is now {lot}", to="gm")
            changed = [(member, _read_own(draft, command, member, several)) for member in who.members]
            if command.options:
                _say_changes(draft, who, changed)
            for member, stats in changed:
                set_stats(draft, member, stats)

    mobs, named = {who.id for who in whom}, {member.id for who in whom for member in who.members}
    for member in draft.combatants.values() if mobs - named else ():
        if member.split_from in mobs - named and member.id not in named:
            draft.say(member.id, " has left the mob, so is not changed", to="gm", notice=True)

    was_real = [who.slot for who in whom if draft.stat(draft.lead(who.slot), "real")]
    _watching_dice(draft, [who.slot for who in whom], change)
    for slot in (draft.slots[slot.id] for slot in was_real):
        if not draft.stat(draft.lead(slot), "real"):
            roll_what_is_owed(draft, slot)


def _read_own(draft: Draft, command: Command, member: Combatant, numbered: bool) -> Stats:
    """What `set` gives one combatant. The dice behind any stat that is rolled are noted on them."""
    typed = with_changes_made(draft, command.options, member, draft.unchanged)
    stats, rolled_from = read_stats(draft, typed, member.name)
    kept = {name: text for name, text in member.rolled_from.items() if name not in stats}
    draft.put_combatant(replace(draft.combatants[member.id], rolled_from=kept | rolled_from))
    return _own_alias(stats, member.name, numbered)


def _say_changes(draft: Draft, who: Who, changed: list[tuple[Combatant, Stats]]) -> None:
    """A mob gets one line if all its members change alike."""
    said = {}
    for member, stats in changed:
        old: Stats = dict.fromkeys(stats)
        # A stat's own formula may be failing, and this may be the very change that mends it.
        with suppress(Refused):
            old = {name: draft.unchanged(member, name) for name in stats}
        said[member.id] = changes_in_words(draft.rule.stats, old, stats) or "no stat changes"
    for id, words in [(who.id, said[changed[0][0].id])] if len(set(said.values())) == 1 else said.items():
        draft.say(id, f": {words}", to="gm")


@verb("setting SETTING=VALUE...", stats=True)
def setting(draft: Draft, command: Command) -> None:
    """Change the rule's settings for the rest of this fight."""
    if not command.options:
        raise misused(command)
    for key in list(command.options):
        if variable := find(draft.rule.fight_variables.values(), key):
            set_fight_variable(draft, variable.name, variable.within(whole(command.options.pop(key), key)))
    if not command.options:
        return
    changes = draft.rule.read_settings(command.options)

    def change() -> None:
        draft.settings = draft.settings | changes
        draft.rule = with_settings(draft.rule, draft.settings)
        draft.stale.update(draft.slots)
        # The variables of a part of the rule that has been turned off go with it.
        for who in [who for who in draft.combatants.values() if who.given.keys() - draft.rule.stats.keys()]:
            kept = {name: value for name, value in who.given.items() if name in draft.rule.stats}
            draft.put_combatant(replace(who, given=kept))
        for combatant in list(draft.combatants.values()):
            set_stats(draft, combatant, {})

    draft.say(f"Settings: {changes_in_words(draft.rule.settings, draft.rule.chosen, changes) or 'no change'}")
    _watching_dice(draft, list(draft.slots.values()), change)


@verb("remove NAME", (1, None))
def remove(draft: Draft, command: Command) -> None:
    """Take someone out of the fight."""
    for who in Names(draft).several(" ".join(command.words)):
        draft.say(who.id, " is removed")
        _remove(draft, who)


def _remove(draft: Draft, who: Who) -> None:
    slot, leaving = draft.slots[who.slot.id], {member.id for member in who.members}
    if draft.now.running and {member.id for member in draft.standing(slot)} <= leaving:
        turns.drop_out(draft, slot)
    elif set(slot.members) <= leaving:
        effects.turn_will_not_come(draft, slot)
    staying = tuple(member for member in slot.members if member not in leaving)
    if not staying:
        rolls.hand_on_queue(draft, slot)
    effects.members_leave(draft, leaving, slot)
    for id in leaving if staying else leaving | {slot.id}:
        draft.put(GONE, id, draft.known(id))
    for id in leaving:
        draft.drop(COMBATANTS, id)
    if staying:
        draft.slot(slot).members = staying
    else:
        draft.drop_slot(slot)


@verb("rename NAME NEW_NAME", (2, None))
def rename(draft: Draft, command: Command) -> None:
    """Change what a combatant or a mob is called."""
    who, rest = Names(draft).leading(command.words, leave=1)
    old, new = draft.name(who.id), checked_name(" ".join(rest))
    if name_key(new) != name_key(old) and _is_taken(draft, new):
        raise Refused(f"{quoted(new)} is already in the fight; choose another name")
    if who.id in draft.combatants:
        draft.put_combatant(replace(who.members[0], name=new))
    else:
        draft.slot(who.slot).mob = new
    draft.say(f"{old} is renamed ", who.id, to="gm")


@verb("notes NAME [TEXT]", (1, None))
def notes(draft: Draft, command: Command) -> None:
    """Keep private notes on someone's card, in place of those that were there."""
    who, words = Names(draft).leading(command.words)
    if len(text := " ".join(words)) > NOTES_LIMIT:
        raise Refused(f"that is over the limit of {NOTES_LIMIT:,} characters for one combatant's notes")
    for member in who.members:
        draft.put_aside(replace(member, notes=text))
    draft.say(who.id, "'s notes are " + ("changed" if text else "cleared"), to="gm")


@verb("learn NAME TITLE [ACTION] [stat=value...]", (2, None), stats=True)
def learn(draft: Draft, command: Command) -> None:
    """Give someone a named attack or spell."""
    who, rest = Names(draft).leading(command.words, leave=1)
    if len(rest) > 2:
        raise misused(command, 'a title with spaces needs "quotes"')
    title = checked_name(rest[0], "title")
    if find(draft.rule.actions.values(), title):
        raise Refused(f"{quoted(title)} is already an action of the rule; choose another name")
    for member in who.members:
        if rest[1:]:
            choice = read_choice(draft, member, rest[1], command.options)
        else:
            choice = with_stats(draft, member, Choice(draft.rule.default_action.name), command.options)
        draft.put_combatant(replace(member, learned=(*_without(member, title), replace(choice, name=title))))
    detail = filter(None, (f"counts as {choice.action}", values_in_words(draft.rule.stats, choice.stats)))
    draft.say(who.id, f" learns {title}", detail=", ".join(detail), to="party")


@verb("forget NAME TITLE", (2, None))
def forget(draft: Draft, command: Command) -> None:
    """Take a named attack or spell away."""
    who, rest = Names(draft).leading(command.words, leave=1)
    title = " ".join(rest)
    if all(_without(member, title) == member.learned for member in who.members):
        raise unknown("named action", title, (own.name for own in who.members[0].learned))
    for member in who.members:
        draft.put_combatant(replace(member, learned=_without(member, title)))
    draft.say(who.id, f" forgets {title}", to="party")


def _without(combatant: Combatant, title: str) -> tuple[Choice, ...]:
    return tuple(own for own in combatant.learned if word_key(own.name) != word_key(title))
