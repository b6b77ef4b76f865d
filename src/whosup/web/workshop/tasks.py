"""What the server asks of a worker. Each task takes `progress` last, and gives back plain values."""

import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from whosup.errors import Refused
from whosup.formula.chances import TooMuchWork
from whosup.lab import Progress, need
from whosup.lab.odds.lineup_odds import Odds, odds
from whosup.lab.odds.outcomes import Inexact
from whosup.lab.odds.warnings import warnings
from whosup.lab.reports import publish
from whosup.lab.reports.odds_report import compare_report, odds_report, title
from whosup.lab.reports.presentation import Presentation, presented
from whosup.lab.reports.report import Report
from whosup.lab.scene.blame import naming_culprit
from whosup.lab.scene.lineup import Lineup
from whosup.rules.fields import written
from whosup.web.workshop.advice import for_the_page
from whosup.web.workshop.draft import Bench
from whosup.web.workshop.outline import Outline, Questions

Study = Callable[[Bench, Mapping[str, str], Progress], Report]


@dataclass(frozen=True)
class Shown:
    title: str
    html: str
    warnings: int
    best: dict[str, str] = field(default_factory=dict)
    """Settings that the page offers to take up."""
    pickled: bytes = b""
    """The report, for a download. Only a worker opens it."""


def _odds(bench: Bench, lineup: Lineup) -> Odds:
    span = bench.span_under(lineup.rule)
    with naming_culprit(lineup.rule, lineup.combatants):
        try:
            return odds(lineup, span)
        except TooMuchWork:
            # The report says which figures are then approximate.
            return odds(lineup, span, floats=True)


def _report(bench: Bench) -> Report:
    try:
        report = _odds_report(bench)
    except Inexact as error:
        # Nothing is wrong with the rule, so this is a finding and not a mistake.
        report = Report(
            title(bench.lineup),
            {},
            findings=[f"The rule {for_the_page(error.cause)}."],
            lineups=[bench.lineup],
        )
    report.warnings += warnings(bench.rule)
    return report


def _odds_report(bench: Bench) -> Report:
    mine = _odds(bench, bench.lineup)
    report = odds_report(mine)
    if other := bench.other:
        names = bench.rule.name, other.rule.name
        name, other_name = names if names[0] != names[1] else ("your version", "the original")
        own, report = report, compare_report({name: mine, other_name: _odds(bench, other)})
        report.title = f"{title(bench.lineup)} against {title(other)}"
        # A comparison leaves out the order, and has the rest already.
        drawn = [chart["title"]["text"] for chart in report.charts]
        listed = [table.title for table in report.tables]
        for chart in own.charts:
            if not any(text.startswith(chart["title"]["text"]) for text in drawn):
                report.charts.append(chart | {"title": {"subtitle": f"Under {name}"} | chart["title"]})
        for table in own.tables[1:]:
            if not any(text.startswith(table.title) for text in listed):
                report.tables.append(replace(table, title=f"{table.title}, under {name}"))
    return report


def _drawable(report: Presentation) -> tuple[Presentation, str]:
    """The report, less its charts if they cannot be drawn here, and the reason for that."""
    try:
        need("vl_convert", "Drawing charts")
        publish.need_address_space()
    except Refused as error:
        return replace(report, charts=[]), f"{error.cause}."
    return report, ""


def _shown(report: Presentation, width: int) -> Shown:
    report, notice = _drawable(report)
    return Shown(report.title, publish.fragment(report, width, notice), len(report.warnings))


def preview(bench: Bench, _: Progress) -> tuple[Outline | None, Shown | Refused]:
    """The controls follow the rule's text even while the party is wrong."""
    outline = None
    try:
        outline = Outline.of(bench.written)
        outline = replace(outline, questions=Questions.of(bench.rule, bench.lineup))
        return outline, _shown(presented(_report(bench)), bench.draft.width)
    except Refused as error:
        return outline, Refused(error.cause, error.source, error.line)


def study(run: Study, bench: Bench, options: Mapping[str, str], progress: Progress) -> Shown:
    with naming_culprit(bench.rule, bench.lineup.combatants):
        report = run(bench, options, progress)
    found = report.json.get("best", {})
    best = {name: written(value) for name, value in found.items() if name in bench.rule.settings}
    # A report's lineups cannot be pickled, but its presentation can.
    shown = presented(report)
    return replace(_shown(shown, bench.draft.width), best=best, pickled=pickle.dumps(shown))


def download(source: Bench | bytes, kind: str, _: Progress) -> bytes:
    """A draft's odds, or a finished job's report, as a file."""
    report = presented(_report(source)) if isinstance(source, Bench) else pickle.loads(source)
    return publish.as_file(_drawable(report)[0] if kind == ".html" else report, kind)
