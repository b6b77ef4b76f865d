"""The report of `fairness`: what HP buys as a stat or setting grows, as written and under each cure."""

from collections.abc import Sequence

from whosup.errors import Refused, quoted
from whosup.lab import Progress
from whosup.lab.odds.fairness import sway
from whosup.lab.reports import charts
from whosup.lab.reports.odds_report import ignored_notes, title
from whosup.lab.reports.report import Column, Report, ReportTable
from whosup.lab.scene.axes import Axis, plotted, read_axis
from whosup.lab.scene.lineup import Lineup

CELL_LIMIT = 200
_AS_WRITTEN = "as written"


def _cured(lineup: Lineup, axis: Axis | None, value: str, cure: str) -> Lineup:
    """A cure is a setting or stat, as in price=2; or "up to 3d8", which stops the varied thing there."""
    if (cap := cure.removeprefix("up to ")) != cure:
        if axis is None or cap not in axis.values:
            raise Refused(f"{quoted(cap)} is not among the values that --vary gives")
        return axis.applied(lineup, min(value, cap, key=list(axis.values).index))
    lineup = axis.applied(lineup, value) if axis else lineup
    if cure == _AS_WRITTEN:
        return lineup
    if "=" not in cure or len((change := read_axis(lineup, cure)).values) > 1:
        raise Refused(f'a cure is one value, like price=2, or a cap, like "up to 3d8"; not {quoted(cure)}')
    return change.applied(lineup, change.values[0])


def fairness_report(
    lineup: Lineup,
    who: str,
    other: str,
    vary: str | None,
    cures: Sequence[str],
    rounds: int,
    progress: Progress = lambda done, total: None,
) -> Report:
    places, axis = (lineup.place_of(who), lineup.place_of(other)), read_axis(lineup, vary) if vary else None
    who, other = (lineup.entrants[place].name for place in places)
    values, cures = list(axis.values) if axis else [who], list(dict.fromkeys([_AS_WRITTEN, *cures]))
    if len(values) * len(cures) > CELL_LIMIT:
        raise Refused(f"the values times the cures are over the limit of {CELL_LIMIT}")
    lineups = {(cure, value): _cured(lineup, axis, value, cure) for cure in cures for value in values}
    found = {}
    for done, (cell, cured) in enumerate(lineups.items()):
        progress(done, len(lineups))
        found[cell] = sway(cured, *places, rounds)
    json = {cure: {value: vars(found[cure, value]) for value in values} for cure in cures}
    report = Report(f"What {who}'s HP buy: {title(lineup)}", {"cures": json, "ignored": list(lineup.ignored)})
    across, x = Column(axis.label if axis else "Who", "text"), plotted(values)
    measures = {
        "before": (f"{who} can act before {other}", Column("Chance, in the first round", "chance")),
        "share": (f"{who}'s share of their side's turns", Column(f"Share, over {rounds} rounds", "chance")),
        "bonus_rounds": (f"Rounds of bonus turns that {who} can afford", Column(f"Rounds, of {rounds}")),
    }
    for key, (heading, measure) in measures.items():
        rows = [[value, *(json[cure][value][key] for cure in cures)] for value in values]
        report.tables.append(
            ReportTable(heading, [across, *(Column(cure, measure.kind) for cure in cures)], rows)
        )
        points = [(cure, x[v], json[cure][v][key]) for cure in cures for v in values]
        bars = [(cure, "", json[cure][values[0]][key]) for cure in cures]
        report.charts.append(
            charts.lines(heading, across, measure, points) if axis else charts.bars(heading, measure, bars)
        )
    report.notes += [
        f"Exact, over every roll. Only {who} bids, as freely as the rule allows; nobody is hit.",
        *lineup.notes,
        *ignored_notes(lineup),
    ]
    report.warnings += lineup.warnings
    return report
