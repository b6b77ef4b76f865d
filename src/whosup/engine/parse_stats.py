"""Reading the stats and actions that a command gives."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import chain

from whosup.engine.draft import Draft
from whosup.engine.state import Choice, Combatant, Stats
from whosup.errors import OverLimit, Refused, bad_value, concerning, for_forms, quoted, unknown, with_hint
from whosup.formula import dice
from whosup.formula.explain import explain
from whosup.formula.link import Vocabulary
from whosup.formula.ranges import typed_range
from whosup.formula.slips import slips
from whosup.formula.spelling import ForeignDice, printed_number
from whosup.formula.tree import Compare, has_dice
from whosup.rules.fields import (
    COMMON_STATS,
    PARTY,
    Field,
    Value,
    advising_dice,
    is_whole,
    whole,
    written,
)
from whosup.rules.limits import limits_of
from whosup.rules.notation import Notation
from whosup.rules.rule import Rule, find, require
from whosup.text import name_key, word_key

ATTACK_STATS = ("hit", "deals", "target")


def amount(draft: Draft, text: str, what: str, owner: str) -> tuple[int, str]:
    """An amount of damage or healing: a number, or dice such as 3d6+1 with their working."""
    with advising_dice(text):
        value, working = _rolled(draft, text, what, owner)
        if value < 0 and (found := typed_range(text)):
            raise bad_value(what, f"cannot be a range, since {found}")
    _warn(draft, what, text)
    return value, working


def health_amount(draft: Draft, text: str, what: str, owner: str) -> tuple[int, str]:
    """An `amount` that is not below 0, or one of the rule's named amounts, such as a serious wound."""
    named = {name.casefold(): value for name, value in draft.rule.file.amounts.items()}
    if text.casefold() in named:
        return named[text.casefold()], ""
    value, working = amount(draft, text, what, owner)
    if value < 0 and not working:
        raise for_forms(Refused(f"{what} is at least 0, not {value}"), "this cannot be less than 0", what)
    return max(0, value), working


def is_change(key: str) -> bool:
    """Whether an option is written STAT+=N or STAT-=N. The = is not part of its key."""
    return key.endswith(("+", "-", "−"))


def read_change(draft: Draft, key: str, text: str, owner: str) -> tuple[Field, int]:
    """The stat of a change, and what is added to it as formulas see it."""
    if not key[:-1]:
        raise Refused("write a change without spaces, such as ac+=2")
    stat = require("stat", draft.rule.stats, key[:-1])
    if stat.kind != "number":
        raise Refused(f"{stat.name} is not a number, so nothing can be added to it")
    with concerning(key):
        if stat.decimals:
            by = Notation(stat.decimals).read(text, stat.name)
        else:
            by = _rolled(draft, text, key, owner)[0]
    return stat, by if key.endswith("+") else -by


def with_changes_made(
    draft: Draft, typed: Mapping[str, str], who: Combatant, present: Callable[[Combatant, str], Value]
) -> dict[str, str]:
    """Typed stats, with the result in place of each change: hp=7 for hp-=3, if `present` gives 10."""
    made = {key: text for key, text in typed.items() if not is_change(key)}
    for stat, by in (read_change(draft, key, typed[key], who.name) for key in typed if is_change(key)):
        if (value := present(who, stat.name)) is None:
            raise with_hint(f"{who.name} has no {stat.name} to change", f"give them one with {stat.name}=")
        if any(find([stat], key) for key in made):
            raise Refused(f"{stat.name} is given twice")
        made[stat.name] = written(stat.from_formula(stat.nearest(int(stat.in_formula(value)) + by)))
    return made


def _rolled(draft: Draft, text: str, what: str, owner: str) -> tuple[int, str]:
    if is_whole(text):
        return whole(text, what), ""
    try:
        node = Vocabulary().link(text)
    except (OverLimit, ForeignDice):
        raise
    except Refused:
        node = None
    if node is None or isinstance(node, Compare) or not re.search("[0-9%]", text):
        raise bad_value(what, f"needs a whole number or dice such as 2d6, not {quoted(text)}")
    thrown = dice.throw(node, {}, draft.die(owner, what))
    return thrown.value({}), explain(thrown, {}) if has_dice(node) else ""


def read_stats(draft: Draft, typed: Mapping[str, str], owner: str) -> tuple[Stats, dict[str, str]]:
    """The values, and the dice behind any that were rolled."""
    stats: Stats = {}
    rolled_from = {}
    for key, text in typed.items():
        stat = require("stat", draft.rule.stats, key)
        with concerning(key):
            given, was_rolled = _read_stat(draft, stat, text, owner)
        if was_rolled:
            rolled_from[stat.name] = text
        for name, value_given in given.items():
            if stats.setdefault(name, value_given) != value_given:
                raise Refused(f"{name} is given twice, as {written(stats[name])} and {written(value_given)}")
    for stat in draft.rule.stats.values():
        if stat.sets in stats and stat.name not in stats:
            stats[stat.name] = None
        if stat.plus and stats.get(stat.name):
            stats.setdefault(stat.plus, 0)
    return stats, rolled_from


def _read_stat(draft: Draft, stat: Field, text: str, owner: str) -> tuple[Stats, bool]:
    """The stats that one typed value gives, and whether it was rolled."""
    if stat.name == "hp" and (both := re.fullmatch(r"(-?\d+) ?/ ?(\d+)", text)):
        return {"hp": stat.read(both[1]), "max_hp": whole(both[2], "max_hp")}, False
    if stat.kind == "number" and not stat.decimals and text.casefold() not in ("", "none"):
        with advising_dice(text := printed_number(text)):
            number, working = _rolled(draft, text, stat.name, owner)
            number = stat.within(max(1, number) if working and stat.name == "hp" else number)
        _warn(draft, stat.name, text)
        return {stat.name: number}, bool(working)
    if stat.sets:
        return _picked(draft, stat, text), False
    value = _side(draft, str(stat.read(text))) if stat.name == "side" else stat.read(text)
    if stat.kind == "formula" and value:
        _warn(draft, stat.name, text)
    elif stat.or_formula and value not in stat.options:
        _check_tactic(draft.rule, stat, text)
    return {stat.name: value}, False


def _check_tactic(rule: Rule, stat: Field, text: str) -> None:
    try:
        rule.tactic_formula(text)
    except Refused:
        # Mere words that are no formula were surely meant as the name of a tactic.
        if re.fullmatch(r"[A-Za-z_ -]*", text):
            raise unknown(f"{stat.name} called", text.strip(), stat.options) from None
        raise


@lru_cache(maxsize=256)
def formula_warnings(rule: Rule, name: str, text: str) -> tuple[str, ...]:
    """Describe what is surely a slip in the formula for a stat. Refuses one that the rule cannot link."""
    found = slips(rule.attack_formula(name, text).tree, limits_of(rule))
    return tuple(f"In {name}={text}, {slip}." for slip in dict.fromkeys(found))


def _warn(draft: Draft, name: str, text: str) -> None:
    """A slip is not refused, since fight files that have one must still open."""
    for warning in () if is_whole(text) else formula_warnings(draft.rule, name, text):
        # Copies read the same stats once each.
        if not any(line.parts == (warning,) for line in draft.lines):
            draft.say(warning, to="gm", notice=True)


def _picked(draft: Draft, stat: Field, text: str) -> Stats:
    """A weapon by name, with the stat that it stands for and its plus."""
    stats: Stats = {}
    if stat.plus and (plus := re.search(r"\+\s*(\d{1,9})\s*$", text)):
        text, stats[stat.plus] = text[: plus.start()], draft.rule.stats[stat.plus].within(int(plus[1]))
    stats[stat.name] = value = stat.read(text)
    if value and stat.sets:
        stats[stat.sets] = stat.in_formula(value)
    return stats


def _side(draft: Draft, side: str) -> str:
    """One spelling for each side."""
    in_use = (str(draft.stat(combatant, "side")) for combatant in draft.combatants.values())
    known, key = chain((PARTY, "foes"), in_use), name_key(side)
    return next((spelling for spelling in known if spelling.casefold() == key), side)


def read_choice(draft: Draft, who: Combatant, word: str, typed: Mapping[str, str]) -> Choice:
    """An action of the rule's, or one that this combatant has learned."""
    choice = next((own for own in who.learned if word_key(own.name) == word_key(word)), None)
    if choice is None:
        if (action := find(draft.rule.actions.values(), word)) is None:
            if find(draft.rule.reactions.values(), word):
                raise Refused(f"{word} is taken out of turn: react NAME {word}")
            raise unknown("action", word, [*draft.rule.actions, *(own.name for own in who.learned)])
        choice = Choice(action.name)
    return with_stats(draft, who, choice, typed)


def with_stats(draft: Draft, who: Combatant, choice: Choice, typed: Mapping[str, str]) -> Choice:
    def present(who: Combatant, name: str) -> Value:
        return choice.stats[name] if name in choice.stats else draft.worked_out(who, name)

    stats, _ = read_stats(draft, with_changes_made(draft, typed, who, present), who.name)
    for name in stats:
        if (
            (name in COMMON_STATS and name not in ATTACK_STATS)
            or draft.rule.stats[name].track
            or draft.rule.stats[name].variable
        ):
            raise with_hint(f"{name} cannot hold for one action only", "use set")
    return replace(choice, stats=choice.stats | stats)
