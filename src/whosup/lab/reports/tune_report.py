"""The report of `tune`."""

from collections.abc import Iterator
from math import expm1, inf
from typing import Any

from whosup.lab.odds.outcomes import FLOOR_WARNING
from whosup.lab.odds.tune import Trial, Tuning
from whosup.lab.reports import charts
from whosup.lab.reports.odds_findings import difference, joined, rounded
from whosup.lab.reports.odds_report import (
    FLOOR,
    RATE,
    WHO,
    distinct,
    floor_warnings,
    ignored_notes,
    rounds_note,
    title,
)
from whosup.lab.reports.report import Column, Report, ReportTable, Spec
from whosup.lab.scene.axes import in_short
from whosup.lab.scene.lineup import Lineup
from whosup.rules.fields import written

_MISS = Column(
    "Typical miss",
    "chance",
    "How far a pace typically is from its target. 0% is a perfect match, and 100% is twice or half as often.",
)
_RATIO = Column(
    "Pace against the target",
    "chance",
    "100% is on target; 120% is too often by a fifth, and 80% too seldom.",
)
_MOST_FLOORED = Column(
    "Most on the floor",
    "chance",
    "For whoever it happens to most, how often their wait is already the shortest that the rule allows.",
)
_CLOSE = 0.05
"""A miss that nobody would notice at the table."""


def _miss(trial: Trial) -> float:
    return expm1(trial.misfit)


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
        "ignored": list(dict.fromkeys(word for lineup in report.lineups for word in lineup.ignored)),
        "warnings": report.warnings,
        "notes": report.notes,
    }


def _pace(tuning: Tuning, trial: Trial) -> str:
    target = tuning.targets[0]
    got = target.wanted * trial.ratios[0]
    if target.against is None and target.unit != "round":
        return f"a turn every {rounded(1 / got)} {target.unit}s"
    return f"{rounded(got)} {'turns a round' if target.against is None else 'times as often'}"


def _findings(tuning: Tuning, like: Lineup | None) -> Iterator[str]:
    best, targets, entrants = tuning.best, tuning.targets, tuning.lineup.entrants
    chosen, varied = _settings(best), joined(list(best.settings), most=8)
    aims = [f'"{t.label}"' for t in targets if t.label != entrants[t.who].name]
    if len(aims) < len(targets):
        aims.insert(0, f"how often everyone acts under {f'“{title(like)}”' if like else 'the other rule'}")
    aim = joined(aims)
    target, ratio = max(zip(targets, best.ratios, strict=True), key=lambda pair: max(pair[1], 1 / pair[1]))
    off = f"{entrants[target.who].name} acts {difference(ratio - 1)} too {'often' if ratio > 1 else 'seldom'}"
    if _is_flat(tuning):
        yield f"Changing {varied} brings the rule no nearer to {aim}: every value fits equally well."
        yield "Try another setting." if best.misfit else "The rule meets that already, so leave it as it is."
        return
    if not best.misfit:
        yield f"{chosen} gives exactly {aim}."
    elif pair := tuning.straddle:
        either = ", and ".join(f"{_settings(trial)} gives {_pace(tuning, trial)}" for trial in pair)
        yield f"{chosen} comes closest to {aim}. No value meets it exactly: {either}."
    elif len(targets) == 1:
        yield f"{chosen} comes closest to {aim}, though {off}."
    else:
        miss = difference(_miss(best))
        yield f"{chosen} comes closest to {aim}, and is typically {miss} off. At worst, {off}."
    rule = tuning.lineup.rule
    for name in (name for name in best.settings if rule.settings[name].about):
        about = rule.settings[name].about.rstrip(".")
        yield f"As things stand, {name} is {written(rule.chosen[name])} ({about[0].lower()}{about[1:]})."
    if _miss(best) > _CLOSE and (edges := [name for name in best.settings if _at_an_end(tuning, name)]):
        yield f"Search a wider range of {edges[0]} before you settle on it."
    elif floor_warnings(best.floors):
        yield "Think twice before you use it: the warnings say whose stats would hardly matter any more."
    elif _miss(best) > _CLOSE:
        yield f"Use {chosen} if that is near enough. To come closer, change another setting as well."
    else:
        yield f"Use {chosen}."


def _is_flat(tuning: Tuning) -> bool:
    return len({trial.misfit for trial in tuning.trials}) == 1 < len(tuning.trials)


def _searched(tuning: Tuning) -> str:
    ranges = (
        f"{name} {in_short(list(dict.fromkeys(written(t.settings[name]) for t in tuning.trials)))}"
        for name in tuning.best.settings
    )
    return f"The search tried {'; and '.join(ranges)}."


def tune_report(tuning: Tuning, like: Lineup | None = None) -> Report:
    """`like` is the party under the rule that was to be matched, if there is one."""
    best, names = tuning.best, list(tuning.best.settings)
    warnings = [f"At {_settings(best)}, {warning}" for warning in floor_warnings(best.floors)]
    warnings += tuning.lineup.warnings
    lineups = [tuning.lineup, *filter(None, [like])]
    report = Report(
        f"Tuning {', '.join(names)}: {title(tuning.lineup)}",
        {},
        list(_findings(tuning, like)),
        warnings,
        lineups=lineups,
    )
    report.json = _json(tuning, report)
    report.notes += [
        _searched(tuning),
        "Someone's pace is how often they act, when they are unhurt and nobody bids.",
        *(note for lineup in lineups for note in rounds_note(lineup.rule)),
        *(note for lineup in lineups for note in (*lineup.notes, *ignored_notes(lineup))),
    ]
    if _is_flat(tuning):
        report.warnings.append("Every value fits as well as another: this changes nobody's rate.")
    elif edges := [n for n in names if _at_an_end(tuning, n) and best.misfit]:
        report.notes.append(f"The best {edges[0]} is at an end of its range, so a better one may lie beyond.")
    usable = [trial for trial in tuning.trials if trial.misfit < inf]
    columns = [*map(Column, names), _MISS, *[_MOST_FLOORED] * bool(best.floors)]
    rows = [
        [*(_value(t, n) for n in names), _miss(t), *([max(t.floors.values())] if t.floors else [])]
        for t in usable
    ]
    report.tables += [
        ReportTable("Every value tried", columns, rows),
        ReportTable(
            f"Each target, at {_settings(best)}",
            [Column("Target", "text"), _RATIO],
            [(t.label, r) for t, r in zip(tuning.targets, best.ratios, strict=True)],
        ),
        ReportTable(
            f"Each one, at {_settings(best)}",
            [WHO, RATE, *([FLOOR] if best.floors else [])],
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
        cells = [(_value(t, names[0]), _value(t, names[1]), _miss(t)) for t in through_best(names[:2])]
        add(charts.heat("Typical miss; lower is better", names[0], names[1], _MISS, cells), names[:2])
    for name in names:
        points = [("miss", _value(t, name), _miss(t)) for t in through_best([name])]
        heading = f"The typical miss is smallest at {name}={written(best.settings[name])}"
        add(charts.lines(heading, Column(name), _MISS, points), [name])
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
        level = [("above this, stats hardly matter", FLOOR_WARNING)]
        add(charts.lines("Waits as short as the rule allows", across, FLOOR, floors, level), names[:1])
