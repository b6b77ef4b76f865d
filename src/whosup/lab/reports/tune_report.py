"""The report of `tune`."""

from math import inf
from typing import Any

from whosup.lab.odds.outcomes import FLOOR_WARNING
from whosup.lab.odds.tune import Trial, Tuning
from whosup.lab.reports import charts
from whosup.lab.reports.odds_report import RATE, WHO, distinct, floor_warnings, ignored_notes, title
from whosup.lab.reports.report import Column, Report, ReportTable, Spec
from whosup.rules.fields import written

_MISFIT = Column("Misfit")
_FLOOR = Column("On the floor", "chance")
_RATIO = Column("Got over wanted")


def _settings(trial: Trial) -> str:
    return " ".join(f"{name}={written(value)}" for name, value in trial.settings.items())


def _value(trial: Trial, name: str) -> int | str:
    value = trial.settings[name]
    return value if type(value) is int else written(value)


def _json(tuning: Tuning, report: Report) -> dict[str, Any]:
    best = tuning.best
    curve = [
        {"settings": t.settings, "misfit": t.misfit if t.misfit < inf else None, "rate": t.rates}
        for t in tuning.trials
    ]
    return {
        "best": best.settings,
        "misfit": best.misfit,
        "combatants": {
            n: {"rate": rate} | ({"floor": best.floors[n]} if best.floors else {})
            for n, rate in best.rates.items()
        },
        "straddle": [trial.settings for trial in tuning.straddle or ()],
        "curve": curve,
        "ignored": list(tuning.lineup.ignored),
        "warnings": report.warnings,
        "notes": report.notes,
    }


def _pace(tuning: Tuning, trial: Trial) -> str:
    target, rule = tuning.targets[0], tuning.lineup.rule
    if target.against is None and target.unit != "round":
        return f"every {Column('').show(1 / (target.wanted * trial.ratios[0]))} {target.unit}s"
    got = Column("").show(target.wanted * trial.ratios[0])
    return f"{got} times" if target.against is not None else f"{got} turns a round under {rule.name}"


def tune_report(tuning: Tuning) -> Report:
    best, names = tuning.best, list(tuning.best.settings)
    warnings = [f"At {_settings(best)}, {warning}" for warning in floor_warnings(best.floors)]
    warnings += tuning.lineup.warnings
    report = Report(f"Tuning {', '.join(names)}: {title(tuning.lineup)}", {}, warnings=warnings)
    report.json = _json(tuning, report)
    report.findings.append(f"The best fit is {_settings(best)}, with a misfit of {best.misfit:.3f}.")
    if pair := tuning.straddle:
        report.findings.append(
            "No value meets the target: "
            + ", and ".join(f"{_settings(t)} gives {_pace(tuning, t)}" for t in pair)
            + "."
        )
    report.notes += [
        "Misfit is the root mean square of the log ratios of got to wanted; 0.1 is about 10% off.",
        *tuning.lineup.notes,
        *ignored_notes(tuning.lineup),
    ]
    if len({trial.misfit for trial in tuning.trials}) == 1 < len(tuning.trials):
        report.warnings.append("Every value fits as well as another: this changes nobody's rate.")
    elif edges := [n for n in names if _at_an_end(tuning, n) and best.misfit]:
        report.notes.append(f"The best {edges[0]} is at an end of its range, so a better one may lie beyond.")
    usable = [trial for trial in tuning.trials if trial.misfit < inf]
    columns = [
        *map(Column, names),
        _MISFIT,
        *([Column("Highest chance of the floor", "chance")] if best.floors else []),
    ]
    rows = [
        [*(_value(t, n) for n in names), t.misfit, *([max(t.floors.values())] if t.floors else [])]
        for t in usable
    ]
    report.tables += [
        ReportTable("Every trial", columns, rows),
        ReportTable(
            "What is left at the best fit",
            [Column("Target", "text"), _RATIO],
            [(t.label, r) for t, r in zip(tuning.targets, best.ratios, strict=True)],
        ),
        ReportTable(
            "Each one at the best fit",
            [WHO, RATE, *([_FLOOR] if best.floors else [])],
            [
                [name, rate, *([best.floors[name]] if best.floors else [])]
                for name, rate in best.rates.items()
            ],
        ),
    ]
    _add_charts(report, tuning, usable)
    return report


def _at_an_end(tuning: Tuning, name: str) -> bool:
    numbers = {value for trial in tuning.trials if isinstance(value := _value(trial, name), int)}
    return len(numbers) > 2 and tuning.best.settings[name] in (min(numbers), max(numbers))


def _add_charts(report: Report, tuning: Tuning, usable: list[Trial]) -> None:
    best, names = tuning.best, list(tuning.best.settings)

    def through_best(free: list[str]) -> list[Trial]:
        return [t for t in usable if all(t.settings[n] == best.settings[n] for n in names if n not in free)]

    def add(chart: Spec, free: list[str]) -> None:
        held = ", ".join(f"{n}={written(best.settings[n])}" for n in names if n not in free)
        report.charts.append(charts.with_subtitle(chart, f"With {held}") if held else chart)

    if len(names) > 1:
        cells = [(_value(t, names[0]), _value(t, names[1]), t.misfit) for t in through_best(names[:2])]
        add(charts.heat("Misfit; lower is better", names[0], names[1], _MISFIT, cells), names[:2])
    for name in names:
        points = [("misfit", _value(t, name), t.misfit) for t in through_best([name])]
        marks = [(f"best: {name}={written(best.settings[name])}", best.misfit)]
        add(charts.lines(f"Misfit by {name}; lower is better", Column(name), _MISFIT, points, marks), [name])
    line, across = through_best(names[:1]), Column(names[0])
    ratios = [
        (target.label, _value(t, names[0]), t.ratios[n])
        for n, target in enumerate(tuning.targets)
        for t in line
    ]
    add(charts.lines("How near each target is", across, _RATIO, ratios, [("on target", 1)]), names[:1])
    if any(any(t.floors.values()) for t in line):
        # In the lineup's order, each keeps their colour. Of a crowd, the most floored are worth the room.
        everyone = list(best.floors)
        if len(everyone) > charts.SERIES_LIMIT:
            everyone.sort(key=lambda who: -sum(float(t.floors[who]) for t in line))
        floors = distinct([(who, _value(t, names[0]), t.floors[who]) for who in everyone for t in line])
        level = [("warning level", FLOOR_WARNING)]
        add(charts.lines("Who is on the floor", across, _FLOOR, floors, level), names[:1])
