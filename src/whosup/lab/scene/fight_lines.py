"""A lineup written back as a fight file, which gives the same lineup when it is read."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from whosup.engine.state import Choice
from whosup.engine.tokenize import Command
from whosup.lab.scene.lineup import Entrant, Lineup
from whosup.lab.scene.writing import Joiner, declaration, joining_commands, queued_rolls
from whosup.rules.fields import written
from whosup.rules.rule import Rule
from whosup.text import name_key, without_number


def fight_commands(lineup: Lineup) -> list[Command]:
    """Every line but `rules`. Rolled stats are written as their dice."""
    rule = lineup.rule
    commands = [*_as_copies(joining_commands(rule, [_joiner(rule, each) for each in lineup.entrants]))]
    for entrant in lineup.entrants:
        if entrant.rolls:
            commands.append(queued_rolls(rule, entrant.name, entrant.rolls))
        if _was_declared(entrant):
            commands.append(declaration(rule, entrant.name, entrant.members[0], entrant.actions))
    return [*commands, *_start(lineup)]


def _was_declared(entrant: Entrant) -> bool:
    """Whether an action has stats for itself alone, which does= cannot give."""
    return any(choice.stats and choice not in entrant.members[0].learned for choice in entrant.actions)


def _joiner(rule: Rule, entrant: Entrant) -> Joiner:
    """The actions go in does=, wherever they came from, so that the lines need no --action."""
    turns = (" + ".join(c.label for c in entrant.strikes(step)) for step in range(len(entrant.actions)))
    is_usual = entrant.choices == [Choice(rule.default_action.name)]
    does = None if is_usual or _was_declared(entrant) else ",".join(turns)
    members = [replace(member, given=member.given | {"does": does}) for member in entrant.members]
    return Joiner(members, entrant.name if entrant.mob else None, entrant.lot)


def _as_copies(commands: Iterable[Command]) -> Iterator[Command]:
    """Fold the lines that add Orc 1, Orc 2 and Orc 3 alike into one, with copies=3."""
    highest = Counter[str]()
    for (verb, base, options), alike in groupby(
        commands, lambda c: (c.verb, without_number(c.words[0]), c.options)
    ):
        run, last = list(alike), highest[name_key(base)]
        # Copies are numbered on from the highest number so far, and so are their aliases.
        numbered = [[f"{base} {last + 1 + place}"] for place in range(len(run))]
        is_plain = verb == "add" and not options.keys() & {"copies", "alias"}
        if is_plain and run[1:] and [command.words for command in run] == numbered:
            run = [Command.of("add", [base], options | {"copies": len(run)})]
        for command in run:
            yield command
            if "copies" in command.options:
                highest[name_key(command.words[0])] += int(command.options["copies"])
            elif verb in ("add", "rename") and (found := re.fullmatch(r"(.*) (\d{1,9})", command.words[-1])):
                highest[name_key(found[1])] = max(highest[name_key(found[1])], int(found[2]))


def _start(lineup: Lineup) -> Iterator[Command]:
    surprised = [entrant for entrant in lineup.entrants if entrant.surprised]
    options = {
        "surprised": _named(lineup, surprised),
        "surprise": "" if lineup.surprise == next(iter(lineup.rule.surprise), "") else lineup.surprise,
        "opportunists": _named(lineup, [entrant for entrant in lineup.entrants if entrant.opportunist]),
    }
    if surprised:
        yield Command.of("start", [], {key: text for key, text in options.items() if text})


def _named(lineup: Lineup, some: Sequence[Entrant]) -> str:
    """Their names, with a side's name for a whole side."""
    names = {name_key(e.name) for e in lineup.entrants} | {name_key(who.name) for who in lineup.combatants}
    chosen = {entrant.name for entrant in some}
    split_sides = {entrant.side for entrant in lineup.entrants if entrant.name not in chosen}
    words = (e.name if e.side in split_sides or name_key(e.side) in names else e.side for e in some)
    return ",".join(dict.fromkeys(words))


def shared_commands(versions: Sequence[tuple[Lineup, Sequence[Command]]]) -> list[Command] | None:
    """One fight file for a party that was lined up under several rules, or None if the parties differ.

    Each version is a lineup with its `fight_commands`. The file has the stats of all the rules.
    """
    merged: dict[tuple[str, ...], Command] = {}
    keyed = [(lineup, dict(_keyed(commands))) for lineup, commands in versions]
    # The longest comes first, so that the lines which only it has stay in their places.
    for _, commands in sorted(keyed, key=lambda version: -len(version[1])):
        for key, command in commands.items():
            merged[key] = replace(command, options=merged.get(key, command).options | command.options)
    fits = (_gives(whole, own.get(key), lineup) for lineup, own in keyed for key, whole in merged.items())
    return list(merged.values()) if all(fits) else None


def _keyed(commands: Sequence[Command]) -> Iterator[tuple[tuple[str, ...], Command]]:
    """Two lines may both add copies of Orc, so a key counts the lines like it."""
    seen = Counter[tuple[str, ...]]()
    for command in commands:
        words = (command.verb, *command.words)
        seen[words] += 1
        yield (*words, str(seen[words])), command


def _gives(whole: Command, own: Command | None, lineup: Lineup) -> bool:
    """Whether the lineup's rule reads the merged line as it reads its own."""
    if own is None:
        return replace(whole, options={}).line in lineup.ignored
    extra = {key: text for key, text in whole.options.items() if own.options.get(key) != text}
    return all(key not in own.options and _changes_nothing(lineup, key, text) for key, text in extra.items())


def _changes_nothing(lineup: Lineup, key: str, text: str) -> bool:
    rule = lineup.rule
    if key == "does":
        return {word.strip() for word in re.split("[,+]", text)} <= {
            *lineup.ignored,
            rule.default_action.name,
        }
    if key in rule.stats:
        return key in lineup.ignored or text == written(rule.stats[key].default)
    return key in lineup.ignored or key not in (
        "copies",
        "mob",
        "lot",
        "surprised",
        "surprise",
        "opportunists",
    )
