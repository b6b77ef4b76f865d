"""Writing combatants as the commands that would bring them into a fight."""

from collections.abc import Collection, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from whosup.engine.state import Choice, Combatant, Stats
from whosup.engine.tokenize import Command
from whosup.rules.fields import all_written, written
from whosup.rules.rule import Rule
from whosup.text import name_key


class Joiner(NamedTuple):
    """One combatant, or one mob. A stat in a member's `rolled_from` is written as its dice."""

    members: Sequence[Combatant]
    mob: str | None
    """The mob's name."""
    lot: int | None


def joining_commands(rule: Rule, joiners: Sequence[Joiner]) -> Iterator[Command]:
    """Add everyone, with their stats, named attacks and temporary HP."""
    names = [name for each in joiners for name in (each.mob, *(who.name for who in each.members)) if name]
    taken, added = set(map(name_key, names)), list[str]()
    for members, mob, lot in joiners:
        fixed = {} if lot is None else {"lot": str(lot)}
        if mob is None:
            yield Command.of("add", [members[0].name], _sheet(rule, members[0]) | fixed)
        else:
            yield from _mob(rule, mob, members, fixed, added, taken)
        added += [name_key(member.name) for member in members]
        alike = mob is not None and len({repr((who.learned, who.temp_hp)) for who in members}) == 1
        for name, who in [(str(mob), members[0])] if alike else [(who.name, who) for who in members]:
            for own in who.learned:
                action = [] if own.action == rule.default_action.name else [own.action]
                yield Command.of("learn", [name, own.name, *action], _as_typed(rule, own.stats))
            if who.temp_hp:
                yield Command.of("temp", [name, who.temp_hp])


def queued_rolls(rule: Rule, name: str, totals: Sequence[int]) -> Command:
    return Command.of("roll", [name, *map(rule.dice_notation.show, totals)])


def declaration(rule: Rule, name: str, lead: Combatant, declared: Sequence[Choice]) -> Command:
    learned = [own.name for own in lead.learned]
    actions = ",".join(each.name if each.name in learned else each.action for each in declared)
    shared = {k: v for k, v in declared[0].stats.items() if all(each.stats.get(k) == v for each in declared)}
    return Command.of("declare", [name, actions], _as_typed(rule, shared))


def _as_typed(rule: Rule, stats: Stats) -> dict[str, str]:
    """Leave out what goes without saying, such as the speed that a weapon stands for."""
    typed = all_written(stats)
    for stat in rule.stats.values():
        if stat.sets and stats.get(stat.name):
            typed.pop(stat.sets, None)
            if stat.plus and stats.get(stat.plus) == 0:
                typed.pop(stat.plus)
    return typed


def _sheet(rule: Rule, who: Combatant) -> dict[str, str]:
    typed = _as_typed(rule, who.given)
    if "hp" in typed and (most := typed.pop("max_hp", typed["hp"])) != typed["hp"]:
        typed |= {"max_hp": most} if "hp" in who.rolled_from else {"hp": f"{typed['hp']}/{most}"}
    typed |= who.rolled_from
    # Everyone is given a side, so the usual one was most likely never typed.
    if typed.get("side") == rule.stats["side"].default:
        del typed["side"]
    return typed


def _mob(
    rule: Rule,
    title: str,
    members: Sequence[Combatant],
    lot: dict[str, str],
    added: Sequence[str],
    taken: Collection[str],
) -> Iterator[Command]:
    lead = next((member for member in members if not member.down), members[0])
    # `add` would put a second number on an alias, so each member's is set afterwards.
    shared = {key: text for key, text in _sheet(rule, lead).items() if key != "alias"}
    base = title
    numbered = [member.name for member in members] == [f"{title} {n + 1}" for n in range(len(members))]
    if not numbered or any(name.startswith(f"{name_key(title)} ") for name in added):
        # `add` would not give these names, so the mob joins under a name that nobody uses and is renamed.
        spares = (f"Mob{number}" for number in count(1))
        base = next(spare for spare in spares if not any(n.startswith(name_key(spare)) for n in taken))
    yield Command.of("add", [base], shared | {"copies": str(len(members)), "mob": "yes"} | lot)
    if base != title:
        yield Command.of("rename", [base, title])
    for number, member in enumerate(members, 1):
        if base != title:
            yield Command.of("rename", [f"{base} {number}", member.name])
        if own := _differences(rule, shared, _sheet(rule, member)):
            yield Command.of("set", [member.name], own)


def _differences(rule: Rule, shared: dict[str, str], own: dict[str, str]) -> dict[str, str]:
    """What `set` needs, to turn the mob's stats into one member's."""
    changes = {key: written(rule.stats[key].default) for key in shared if key not in own}
    changes |= {key: text for key, text in own.items() if shared.get(key) != text}
    if "hp" in changes and "/" not in changes["hp"]:
        changes["max_hp"] = changes["hp"]
    for stat in rule.stats.values():
        # A weapon brings its own speed, and clears its plus.
        if stat.sets and stat.name in changes and stat.name in own:
            changes.pop(stat.sets, None)
            changes |= {stat.plus: own[stat.plus]} if stat.plus and stat.plus in own else {}
    return changes
