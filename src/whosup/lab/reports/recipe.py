"""The part that closes a report: the rules that it studied, and the fight file that repeats it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from whosup.engine.tokenize import Command, quote
from whosup.lab.scene.fight_lines import fight_commands, shared_commands
from whosup.lab.scene.lineup import Lineup
from whosup.rules.fields import COMMON_STATS, stat_label
from whosup.rules.reading import builtin_names, builtin_text, file_name
from whosup.rules.rule import Rule
from whosup.text import lines, sentence

_BRIEF_LINES = 12


@dataclass(frozen=True)
class RuleUsed:
    title: str
    description: str
    """What the rule does, whose it is, and what was changed."""
    file_name: str
    text: list[str]
    """The lines of the rule's file. A built-in rule has none here, since every reader has it."""


@dataclass(frozen=True)
class FightUsed:
    lead: str
    """The sentences that introduce the lines."""
    lines: list[str]


@dataclass(frozen=True)
class Recipe:
    heading: ClassVar[str] = "How to repeat this"
    rules: list[RuleUsed]
    fights: list[FightUsed]

    def in_brief(self, where_the_rest_is: str) -> Iterator[str]:
        """As a few lines of plain text."""
        for rule in self.rules:
            yield f"{rule.title}. {rule.description}"
        for fight in self.fights:
            yield fight.lead
            yield from (f"  {line}" for line in first_lines(fight.lines, _BRIEF_LINES, where_the_rest_is))


def first_lines(rows: list[str], most: int, where_the_rest_is: str = "") -> list[str]:
    if len(rows) <= most + 1:
        return rows
    return [*rows[:most], f"# and {len(rows) - most:,} more lines{where_the_rest_is}"]


def recipe_of(lineups: Sequence[Lineup], command: str = "") -> Recipe:
    """A rule is described once however many of its settings were tried, and so is a party."""
    by_text: dict[str, list[Lineup]] = {}
    for lineup in lineups:
        by_text.setdefault(lineup.rule.text, []).append(lineup)
    rules = [_rule_used(alike, len(by_text) > 1) for alike in by_text.values()]
    asked = [FightUsed("The command is:", [command])] * bool(command)
    return Recipe(rules, [*(_fight_used(*party) for party in _parties(lineups)), *asked])


def _is_builtin(rule: Rule) -> bool:
    return rule.name in builtin_names() and lines(rule.text.strip()) == lines(builtin_text(rule.name).strip())


def _rules_line(rule: Rule) -> Command:
    return Command.of("rules", [rule.name if _is_builtin(rule) else file_name(rule.name)], rule.changed)


def _rule_used(alike: Sequence[Lineup], among_others: bool) -> RuleUsed:
    rule, edited = alike[0].rule, alike[0].edited
    said = [sentence(rule.file.about), sentence(rule.file.credit and f"Credit: {rule.file.credit}")]
    changes = dict.fromkeys(change for each in alike for change in each.rule.changes_in_words)
    said += [sentence(f"Changed: {change}") for change in changes]
    given = {name for each in alike for who in each.combatants for name in who.given} - {*COMMON_STATS}
    unclear = (s for name, s in rule.sheet.items() if name in given and s.about not in ("", stat_label(name)))
    if stats := [f"{stat.name} ({stat.about})" for stat in unclear]:
        said.append(f"What the stats mean: {', '.join(stats)}.")
    text = []
    if not _is_builtin(rule):
        why = "Its text was edited" if edited else "It is not built in"
        said.append(f"{why}, so you need its file, {file_name(rule.name)}.")
        text = lines(rule.text.strip().expandtabs(4))
    title = " ".join(rule.file.title.split()).rstrip(".") + " (edited)" * edited
    title += f" ({rule.name})" * (among_others and not edited)
    return RuleUsed(title, " ".join(filter(None, said)), file_name(rule.name), text)


def _parties(lineups: Sequence[Lineup]) -> list[tuple[list[Lineup], list[Command]]]:
    """Group the lineups that one fight file gives, each group with that file's commands."""
    groups: list[list[tuple[Lineup, list[Command]]]] = []
    for lineup in lineups:
        own = lineup, fight_commands(lineup)
        if group := next((group for group in groups if shared_commands([*group, own])), None):
            group.append(own)
        else:
            groups.append([own])
    return [([lineup for lineup, _ in group], shared_commands(group) or []) for group in groups]


def _fight_used(lineups: Sequence[Lineup], commands: Sequence[Command]) -> FightUsed:
    rules = list({line.line: line for line in (_rules_line(lineup.rule) for lineup in lineups)}.values())
    rows = [command.line for command in commands]
    if len(rules) == 1:
        return FightUsed(f"{_common_action(lineups)}The fight file is:", [rules[0].line, *rows])
    # With no rules line, each rule takes the stats that it knows and leaves the others.
    names = ", ".join(quote(replace(line, verb="").line.strip()) for line in rules)
    return FightUsed(f"{_common_action(lineups)}This fight file is studied under each of {names}:", rows)


def _common_action(lineups: Sequence[Lineup]) -> str:
    """Name the action, which the fight file leaves unsaid when it is the rule's usual one."""
    actions = {choice.label for each in lineups for entrant in each.entrants for choice in entrant.choices}
    is_a_choice = any(len(lineup.rule.actions) > 1 for lineup in lineups)
    return f'Everyone takes the action "{actions.pop()}". ' if is_a_choice and len(actions) == 1 else ""
