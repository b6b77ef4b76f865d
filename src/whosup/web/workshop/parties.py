"""A party as lines of text: made from an example, a saved fight or a group, and fitted to a rule."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from whosup.errors import Refused
from whosup.fight.commands import VERBS
from whosup.fight.history import History
from whosup.fight.state import Stats
from whosup.fight.words import command_line, split
from whosup.lab.saved import saved_scene
from whosup.lab.scene import Scene
from whosup.rules.fields import COMMON_STATS, PARTY, all_written
from whosup.rules.load import builtin_names, builtin_text, load
from whosup.rules.rule import Rule, find
from whosup.store.library import Group
from whosup.text import lines
from whosup.web import examples

SETS_THE_RULE = ("rules", "setting")
PLAIN_ATTACK: Stats = {"hit": "50%", "deals": "1d6"}
_TAKE_STATS = ("add", "set", "learn")


def _cast_only(rows: Iterable[str]) -> list[str]:
    read = ((row, command) for row in rows if (command := split(row)))
    return [
        row
        for row, command in read
        if command.verb not in (*SETS_THE_RULE, "roll") and (command.verb != "start" or command.options)
    ]


def of_example(rule: Rule) -> list[str]:
    """A rule of the GM's own borrows from the nearest built-in one with its stats, or has three made up."""
    alike = (name for name in builtin_names() if load(builtin_text(name), name).stats == rule.stats)
    rows = set(lines(rule.text))
    name = min(alike, key=lambda name: len(rows ^ set(lines(builtin_text(name)))), default=None)
    return _cast_only(examples.setup(name)) if name else list(_made_up(rule))


def _made_up(rule: Rule) -> Iterator[str]:
    for quarters, name in enumerate(("Low", "Middling", "High"), 1):
        stats = {"side": PARTY} if name == "Middling" else {}
        for key, stat in rule.stats.items():
            if stat.usual and not stat.track and key not in COMMON_STATS:
                stats[key] = str(stat.usual[0] + (stat.usual[1] - stat.usual[0]) * quarters // 4)
            elif key == "hp" and stat.default is None:
                stats[key] = "10"
            elif stat.required:
                stats[key] = next(iter(stat.options), "no" if stat.kind == "flag" else str(stat.min or 0))
        yield command_line("add", [name], stats | all_written(PLAIN_ATTACK))


def of_fight(history: History) -> list[str]:
    return _cast_only(row for _, row in saved_scene(history, "").commands)


def of_group(group: Group) -> Iterator[str]:
    for kept in group.characters:
        stats = ({"side": PARTY} if group.party else {}) | kept.stats | next(iter(kept.health), {})
        yield command_line(
            "add", [kept.name], all_written(stats | {"copies": kept.copies, "mob": kept.mob or None})
        )
        # Copies are numbered as they join, so no one name would teach them all.
        for own in kept.learned if kept.mob or not kept.copies else ():
            yield command_line("learn", [kept.name, own.name, own.action], all_written(own.stats))


def knows(rule: Rule, key: str) -> bool:
    return find(rule.stats.values(), key) is not None


def without(row: str, unwanted: Callable[[str], bool]) -> tuple[str, list[str]]:
    """The line less these stats, and those that it had."""
    command = split(row)
    if command is None or command.verb not in _TAKE_STATS:
        return row, []
    dropped = [key for key in command.options if key not in VERBS[command.verb].options and unwanted(key)]
    kept = {key: text for key, text in command.options.items() if key not in dropped}
    return command_line(command.verb, command.words, kept) if dropped else row, dropped


def for_rule(scene: Scene, rule: Rule, other: Rule | None) -> Scene:
    """A stat may be there for the compared rule alone. One that neither knows is left, to be refused."""

    def only_the_others(key: str) -> bool:
        return other is not None and knows(other, key) and not knows(rule, key)

    for number, row in scene.commands:
        if (command := split(row)) and command.verb in SETS_THE_RULE:
            raise Refused("the rule and its settings are chosen on this page, not here", scene.source, number)
    return replace(scene, commands=tuple((n, without(row, only_the_others)[0]) for n, row in scene.commands))
