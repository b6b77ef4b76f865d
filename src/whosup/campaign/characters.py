"""A kept character's stats: editing them, and fitting them to the rule of a fight."""

from collections.abc import Mapping
from dataclasses import replace

from whosup.engine.commands.combatants import COMBATANT_LIMIT, add
from whosup.engine.draft import Draft
from whosup.engine.loading import with_every_part
from whosup.engine.parse_stats import read_stats
from whosup.engine.state import State, Stats
from whosup.engine.tokenize import Command, quote
from whosup.errors import Refused, unknown
from whosup.formula.tree import BIGGEST
from whosup.rules.fields import PARTY, flag, whole, written
from whosup.rules.rule import Rule
from whosup.store.library import FALLEN, Character, Group, Health

HP = ("hp", "max_hp")


def _read(rule: Rule, typed: Mapping[str, str]) -> Stats:
    """Typed stats as values, with dice left unrolled. None means that a stat is taken away."""
    texts = {key: text for key, text in typed.items() if text.strip() and key != "lot"}
    values, dice = read_stats(Draft(rule, State(), seed=0), texts, "")
    for stat in rule.stats.values():
        # A weapon that is picked without a plus keeps the plus that the sheet has.
        if stat.plus and stat.plus not in typed and not values.get(stat.plus):
            values.pop(stat.plus, None)
    lot = {"lot": whole(typed["lot"], "lot")} if typed.get("lot") else {}
    return {key: None for key, text in typed.items() if not text.strip()} | values | dice | lot


def edited(character: Character, typed: Mapping[str, str], group: Group, rule: Rule) -> Character:
    """The character with what the GM typed on its sheet. Stats that are not mentioned stay."""
    stats = dict(typed)
    if (copies := stats.pop("copies", None)) is not None:
        character = replace(character, copies=whole(copies, "the number of copies", 1) if copies else None)
    if (mob := stats.pop("mob", None)) is not None:
        character = replace(character, mob=flag(mob, "mob"))
    if character.mob and not character.copies:
        raise Refused("a mob needs a number of members; fill in How many")
    if (character.copies or 1) > COMBATANT_LIMIT:
        raise Refused(f"that is over the limit of {COMBATANT_LIMIT:,} combatants in a fight")
    for key in stats.keys() - rule.stats.keys() - character.stats.keys() - {"lot"}:
        raise unknown("stat", key, rule.stats)
    character = with_stats(character, _spelt_by(rule, character.stats) | _read(rule, stats), group, rule)
    has = on_sheet(character, group, rule)
    for stat in rule.stats.values():
        if stat.required and stat.name not in has and not any(stat.name in own for own in character.health):
            raise Refused(f"{character.name} needs {stat.name} under this rule")
    return character


def with_stats(character: Character, changes: Stats, group: Group, rule: Rule) -> Character:
    """In a party, HP and wounds go to the health of every copy. None takes a stat away."""
    stats = character.stats | changes
    if group.party:
        wounds = {key: changes[key] for key in (*HP, *rule.tracks) if key in changes}
        stats |= {key: None for key, value in wounds.items() if not isinstance(value, str)}
        fresh = rested(character.health[0]) if character.health else {}
        copies = (*character.health, *[fresh] * (character.copies or 1))[: character.copies or 1]
        character = replace(character, health=tuple(_set(health, wounds) for health in copies))
    return replace(character, stats={key: value for key, value in stats.items() if value is not None})


def _set(health: Health, wounds: Stats) -> Health:
    """As in a fight, HP above the maximum raise it, and a lower maximum lowers the HP."""
    numbers = {key: value for key, value in wounds.items() if isinstance(value, int)}
    new = {key: value for key, value in health.items() if key not in wounds} | numbers
    if "hp" in wounds and "hp" not in numbers:
        new = {key: value for key, value in new.items() if key not in HP or key in numbers}
    elif "hp" not in numbers and "max_hp" in numbers:
        new["hp"] = min(new.get("hp", BIGGEST), numbers["max_hp"])
    if "hp" in new and not isinstance(wounds.get("max_hp"), str):
        new["max_hp"] = max(new["hp"], new.get("max_hp", 0))
    return tidied(new)


def tidied(health: Health) -> Health:
    """Without the wounds that are 0, and without what held only while they had no HP."""
    on_their_feet = health.get("hp", 1) > 0
    return {
        key: value
        for key, value in health.items()
        if (value or key in HP) and not (on_their_feet and key.startswith(FALLEN))
    }


def rested(health: Health) -> Health:
    most = health.get("max_hp", health.get("hp"))
    return {} if most is None else dict.fromkeys(HP, most)


def health_of(stats: Mapping[str, object], rule: Rule) -> Health:
    """The health of a combatant who has these stats, apart from their counters."""
    values = {key: stats.get(key, rule.stats[key].default) for key in (*HP, *rule.tracks)}
    values |= {FALLEN + key: stats.get(key) for key in fates(rule)}
    health = {key: value for key, value in values.items() if isinstance(value, int)}
    if all(key in health for key in HP):
        # An effect can raise their maximum for a while, and the HP above their own stay in that fight.
        health["hp"] = min(health["hp"], health["max_hp"])
    return tidied(health)


def fates(rule: Rule) -> list[str]:
    """The variables that count up from 0 to say what becomes of someone with no HP, as death saves do."""
    read = {name for state in rule.states.values() if "hp" in state.when.reads for name in state.when.reads}
    return [name for name, stat in rule.stats.items() if name in read and stat.variable and not stat.default]


def lowest_hp(rule: Rule) -> int:
    return -BIGGEST if rule.stats["hp"].min is None else 0


def health_under(rule: Rule, health: Health) -> Stats:
    """A kept health as a rule's stats. Wounds that the rule cannot show stay in the library."""
    most = {track: rule.stats[track].max or BIGGEST for track in rule.tracks}
    wounds = {track: min(health[track], most[track]) for track in rule.tracks if track in health}
    wounds |= {
        key: rule.stats[key].nearest(health[FALLEN + key]) for key in fates(rule) if FALLEN + key in health
    }
    return {**{key: max(health[key], lowest_hp(rule)) for key in HP if key in health}, **wounds}


def _spelt_by(rule: Rule, stats: Stats) -> Stats:
    """Rules share the word "weapon", but not its list, nor the speed that each weapon stands for."""
    spelt: Stats = {}
    for name in stats.keys() & {name for name, stat in rule.stats.items() if stat.options}:
        try:
            spelt |= _read(rule, {name: written(stats[name])})
        except Refused:
            continue
    return spelt


def fitted(rule: Rule, stats: Stats) -> tuple[Stats, set[str]]:
    """The stats that a rule can use, and words for those that it cannot."""
    spelt = _spelt_by(rule, stats)
    unknown_stats = stats.keys() - rule.stats.keys() - {"lot"}
    unlisted = {
        key for key in stats.keys() - unknown_stats - spelt.keys() - {"lot"} if rule.stats[key].options
    }
    usable = {key: value for key, value in stats.items() if key not in unknown_stats | unlisted}
    return usable | spelt, unknown_stats | {f"{key}={quote(written(stats[key]))}" for key in unlisted}


def on_sheet(character: Character, group: Group, rule: Rule) -> Stats:
    """All that a character's sheet shows. Of the copies' health, that is what they have in common."""
    first, others = character.wounds, character.health[1:]
    shared = {key: value for key, value in first.items() if all(own.get(key) == value for own in others)}
    side = PARTY if group.party else rule.stats["side"].default
    return {"side": side} | character.stats | _spelt_by(rule, character.stats) | shared


def joining_stats(character: Character, group: Group, rule: Rule) -> tuple[Stats, set[str]]:
    """What `add` is told of a character, with the first copy's health, and what the rule cannot use."""
    stats, unused = fitted(rule, on_sheet(replace(character, health=()), group, rule))
    health = health_under(rule, character.health[0]) if character.health else {}
    return stats | health | {"copies": character.copies, "mob": character.mob or None}, unused


def state_beyond_rest(character: Character, health: Health, group: Group, rule: Rule) -> str:
    """The life state that this health puts them in, if it is one that a rest does not end, such as death."""
    # The library keeps no settings. Someone who has failed death saves was played with those turned on.
    if any(key.startswith(FALLEN) for key in health):
        rule = with_every_part(rule)
    lasting = [name for name, state in rule.file.states.items() if state.outlasts_rest]
    if not lasting or health == rested(health):
        return ""
    stats, _ = joining_stats(replace(character, copies=None, mob=False, health=(health,)), group, rule)
    draft = Draft(rule, State(), seed=0)
    try:
        add(draft, Command.of("add", ["Someone"], stats))
    except Refused:
        return ""
    return next((who.state for who in draft.combatants.values() if who.state in lasting), "")
