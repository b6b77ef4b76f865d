"""What every lab command takes, and how its report is shown."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whosup.cli import output
from whosup.cli.asked import ASKED
from whosup.cli.inputs import file_or_saved, find_rule, read_source
from whosup.cli.output import text
from whosup.cli.repeats import warn
from whosup.engine.tokenize import split
from whosup.errors import Refused, quoted, unknown
from whosup.files.disk import write_bytes
from whosup.lab.scene.lineup import Lineup, line_up
from whosup.lab.scene.reading import read_scene
from whosup.lab.scene.saved import saved_scene
from whosup.rules.rule import Rule, find
from whosup.text import word_key

if TYPE_CHECKING:
    from whosup.lab.reports.report import Report

File = Annotated[
    str | None, typer.Argument(help="A fight file, read as far as start; or - for standard input.")
]
Rules = Annotated[str | None, typer.Option("--rules", metavar="RULE", help="Another rule than the file's.")]
Sets = Annotated[list[str] | None, typer.Option("--set", metavar="SETTING=VALUE", help="Change a setting.")]
Action = Annotated[
    str | None, typer.Option(metavar="ACTION[,...]", help="What they do; several repeat in turn.")
]
Out = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="Also write a .png, .svg, .html, .csv or .md.")
]
Dark = Annotated[bool, typer.Option("--dark", help="Draw PNG and SVG charts on a dark ground.")]

_ROWS_PRINTED = 120


class Study:
    """A scene with the settings and actions asked for, ready to be lined up under any rule."""

    def __init__(
        self, file: str | None, fight: str | None, sets: Sequence[str] | None, action: str | None
    ) -> None:
        self._folder = Path()
        if isinstance(given := file_or_saved(file, fight), str):
            source, self._folder = read_source(given)
            self.scene = read_scene(source, given, lambda word: find_rule(word, self._folder), self._folder)
        else:
            self.scene = saved_scene(given.history, str(given.name))
        self._settings = typed_settings(sets or ())
        self._actions = action.split(",") if action else []

    def lineups(self, *rules: str | None) -> list[Lineup]:
        """Each rule may carry settings of its own, as in "RULE setting=value". None is the scene's."""
        asked = [(None, {}) if words is None else self._rule(words) for words in rules]
        own_rule, settings = self.scene.rule, self._settings
        used = [found for rule, _ in asked if (found := rule or own_rule)]
        if own_rule and any(rule.text == own_rule.text for rule in used):
            # One rule may have no use for a setting. If none has, not even the file's own, it is a slip.
            for key in settings:
                if not any(find(rule.settings.values(), key) for rule in used):
                    raise unknown("setting", key, own_rule.settings)
        known = {k: v for k, v in settings.items() if own_rule and find(own_rule.settings.values(), k)}
        return [
            line_up(self.scene, rule, (settings if rule else known) | own, self._actions)
            for rule, own in asked
        ]

    def _rule(self, words: str) -> tuple[Rule, dict[str, str]]:
        command = split(f"rules {words}") if "=" in words else None
        name, own = (" ".join(command.words), command.options) if command else (words, {})
        rule = find_rule(name, Path() if Path(name).exists() else self._folder)
        rule.read_settings(own)
        return rule, own


def typed_settings(sets: Sequence[str]) -> dict[str, str]:
    chosen: dict[str, tuple[str, str]] = {}
    for key, value in map(_pair, sets):
        if earlier := chosen.get(word_key(key)):
            warn(f"--set gives {key} twice, so {key}={value} is used and {'='.join(earlier)} is not.")
        chosen[word_key(key)] = key, value
    return dict(chosen.values())


def _pair(words: str) -> tuple[str, str]:
    key, equals, value = words.partition("=")
    if not equals:
        raise Refused(f"--set takes setting=value, not {quoted(words)}")
    return key.strip().casefold(), value


@dataclass(frozen=True)
class Showing:
    """Made before the work, so that a file of the wrong kind wastes none of it."""

    as_json: bool
    files: Sequence[Path] | None
    dark: bool

    def __post_init__(self) -> None:
        for path in self.files or ():
            from whosup.lab.reports.publish import check_kind

            check_kind(path)

    def show(self, report: "Report") -> None:
        report.command, undrawn = ASKED.get(), []
        for path in self.files or ():
            from whosup.lab.reports.publish import CannotDraw, published

            try:
                write_bytes(path, published(report, path.suffix.casefold(), "dark" if self.dark else "light"))
            except CannotDraw as error:
                undrawn.append(f"{path} was not written. {error.cause}.")
        if self.as_json:
            print(json.dumps(report.json, indent=2, default=_written))
        else:
            _print(report)
        if undrawn:
            raise Refused(" ".join(undrawn))


def _written(value: object) -> str:
    if not isinstance(value, Fraction):
        return str(value)
    # Python will not print an integer of over 4,300 digits, but it will a decimal.
    return "/".join(str(Decimal(part)) for part in value.as_integer_ratio()).removesuffix("/1")


def _print(found: "Report") -> None:
    from whosup.lab.reports.presentation import presented

    report, console = presented(found), output.console()
    output.say(report.title, "bold")
    for finding in report.findings:
        output.say(finding, "bold")
    for warning in report.warnings:
        output.say(f"Warning: {warning}", "yellow")
    for advice in found.flag_advice:
        output.say(advice)
    for table, meanings in report.tables_with_meanings():
        numbers = [place for place, column in enumerate(table.columns) if column.kind != "text"]
        grid = output.table(*(column.heading for column in table.columns), right=numbers)
        for row in table.shown()[:_ROWS_PRINTED]:
            grid.add_row(*map(text, row))
        console.print("", text(table.title, "cyan"), grid, sep="\n")
        if more := len(table.rows[_ROWS_PRINTED:]):
            output.say(f"and {more:,} more rows, which --out FILE.csv has", "dim")
        for meaning in meanings:
            output.say(meaning, "dim")
    if report.notes:
        print()
    for note in report.notes:
        output.say(note, "dim")
    if recipe := report.recipe:
        console.print("", text(recipe.heading, "cyan"), sep="\n")
        for line in recipe.in_brief(", which --out FILE.html has"):
            output.say(line, "dim")
