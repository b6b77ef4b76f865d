"""A party as lines of text: made from an example, a saved fight or a group, and fitted to a rule."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from whosup.engine.commands import VERBS
from whosup.engine.history import History
from whosup.engine.loading import load
from whosup.engine.state import Stats
from whosup.engine.tokenize import Command
from whosup.errors import Refused
from whosup.lab.scene.reading import Scene
from whosup.lab.scene.saved import saved_scene
from whosup.rules.fields import COMMON_STATS, PARTY
from whosup.rules.reading import builtin_names, builtin_text
from whosup.rules.rule import Rule, find
from whosup.store.library import Group
from whosup.text import lines
from whosup.web import examples

SETS_THE_RULE = ("rules", "setting")
PLAIN_ATTACK: Stats = {"hit": "50%", "deals": "1d6"}
PLAIN_HP = 10
_TAKE_STATS = ("add", "set", "learn")


def _cast_only(commands: Iterable[Command]) -> list[Command]:
    wanted = (command for command in commands if command.verb not in (*SETS_THE_RULE, "roll"))
    return [command for command in wanted if command.verb != "start" or command.options]


def of_example(rule: Rule) -> list[Command]:
    """A rule of the GM's own borrows from the nearest built-in one with its stats, or has three made up."""
    alike = (name for name in builtin_names() if load(builtin_text(name), name).stats == rule.stats)
    rows = set(lines(rule.text))
    name = min(alike, key=lambda name: len(rows ^ set(lines(builtin_text(name)))), default=None)
    return _cast_only(examples.setup(name)) if name else list(_made_up(rule))


def _made_up(rule: Rule) -> Iterator[Command]:
    for quarters, name in enumerate(("Low", "Middling", "High"), 1):
        stats = {"side": PARTY} if name == "Middling" else {}
        for key, stat in rule.stats.items():
            if stat.usual and not stat.track and key not in COMMON_STATS:
                stats[key] = str(stat.usual[0] + (stat.usual[1] - stat.usual[0]) * quarters // 4)
            elif key == "hp" and stat.default is None:
                stats[key] = str(PLAIN_HP)
            elif stat.required:
                stats[key] = next(iter(stat.options), "no" if stat.kind == "flag" else str(stat.min or 0))
        yield Command.of("add", [name], {**stats, **PLAIN_ATTACK})


def of_fight(history: History) -> list[Command]:
    return _cast_only(command for _, command in saved_scene(history, "").commands)


def of_group(group: Group) -> Iterator[Command]:
    for kept in group.characters:
        stats = ({"side": PARTY} if group.party else {}) | kept.stats | kept.wounds
        yield Command.of("add", [kept.name], stats | {"copies": kept.copies, "mob": kept.mob or None})
        # Copies are numbered as they join, so no one name would teach them all.
        for own in kept.learned if kept.mob or not kept.copies else ():
            yield Command.of("learn", [kept.name, own.name, own.action], own.stats)


def knows(rule: Rule, key: str) -> bool:
    return find(rule.stats.values(), key) is not None


def without(command: Command, unwanted: Callable[[str], bool]) -> tuple[Command, list[str]]:
    """The command less the unwanted stats, and the names of those that it had."""
    stats = command.options.keys() - VERBS[command.verb].options if command.verb in _TAKE_STATS else ()
    dropped = list(filter(unwanted, stats))
    kept = {key: text for key, text in command.options.items() if key not in dropped}
    return Command(command.verb, command.words, kept) if dropped else command, dropped


def for_rule(scene: Scene, rule: Rule, other: Rule | None) -> Scene:
    """A stat may be there for the compared rule alone. One that neither knows is left, to be refused."""

    def only_the_others(key: str) -> bool:
        return other is not None and knows(other, key) and not knows(rule, key)

    for number, command in scene.commands:
        if command.verb in SETS_THE_RULE:
            raise Refused("the rule and its settings are chosen on this page, not here", scene.source, number)
    return replace(scene, commands=tuple((n, without(c, only_the_others)[0]) for n, c in scene.commands))


def as_text(commands: Iterable[Command]) -> str:
    return "\n".join(command.line for command in commands)
