"""The reports of `odds` and `compare`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations
from typing import Any, TypeVar

from whosup.engine.board import clock_of
from whosup.lab.odds.lineup_odds import CombatantOdds, Odds
from whosup.lab.odds.outcomes import FLOOR_WARNING
from whosup.lab.reports import charts
from whosup.lab.reports.report import Cell, Column, Report, ReportTable
from whosup.lab.scene.lineup import Lineup
from whosup.rules.fields import written
from whosup.views.wording import ordinal

_X = TypeVar("_X")
_Y = TypeVar("_Y")

WHO = Column("Who", "text")
RATE, SHARE = Column("Turns a round"), Column("Share of all actions", "chance")
FIRST = Column("Lands first", "chance")


def _mean_cost(own: CombatantOdds) -> Cell:
    if own.bonus_cost is None:
        return None
    return "out of reach" if None in own.bonus_cost else sum(hp * p for hp, p in own.bonus_cost.items() if hp)


_MEASURES: list[tuple[Column, Callable[[CombatantOdds], Cell]]] = [
    (RATE, lambda own: own.rate),
    (Column("Seconds between turns"), lambda own: own.seconds),
    (SHARE, lambda own: own.share),
    (FIRST, lambda own: own.first),
    (Column("On the floor", "chance"), lambda own: own.floor),
    (Column("Bonus turn, unbid", "chance"), lambda own: own.bonus),
    (Column("Mean HP to buy it"), _mean_cost),
    (Column("Acts if surprised", "chance"), lambda own: own.surprise),
]


def title(lineup: Lineup) -> str:
    """The rule, with the settings that are not its own."""
    rule = lineup.rule
    changed = ["edited"] * lineup.edited + [f"{name}={text}" for name, text in rule.changed.items()]
    return f"{rule.file.title} ({', '.join(changed)})" if changed else rule.file.title


def ignored_notes(lineup: Lineup) -> list[str]:
    return [f"{lineup.rule.name} has no use for: {', '.join(lineup.ignored)}."] if lineup.ignored else []


def floor_warnings(floors: Mapping[str, Fraction | None]) -> list[str]:
    high = sorted(
        ((p, name) for name, p in floors.items() if p and p > FLOOR_WARNING), key=lambda pair: -pair[0]
    )
    return [
        f"{name} is on the floor in {float(chance):.0%} of rolls, where better stats change nothing."
        for chance, name in high[:5]
    ]


def _json(odds: Odds) -> dict[str, Any]:
    mobs = {e.name: [member.name for member in e.members] for e in odds.lineup.entrants if e.mob}

    def own_json(own: CombatantOdds, members: list[str] | None) -> dict[str, Any]:
        beats = {
            name: dict(zip(("win", "tie", "loss"), result, strict=True)) for name, result in own.beats.items()
        }
        costs = {written(hp): chance for hp, chance in (own.bonus_cost or {}).items()} or None
        found = vars(own) | {"beats": beats or None, "bonus_cost": costs, "members": members}
        return {key: value for key, value in found.items() if value is not None}

    return {
        "exact": odds.exact,
        "combatants": {name: own_json(own, mobs.get(name)) for name, own in odds.combatants.items()},
        "ignored": list(odds.lineup.ignored),
        "warnings": _warnings(odds),
        "notes": list(_notes(odds)),
    }


def _warnings(odds: Odds) -> list[str]:
    floors = floor_warnings({name: own.floor for name, own in odds.combatants.items()})
    return [*odds.lineup.warnings, *floors]


def _notes(odds: Odds) -> Iterator[str]:
    rule = odds.lineup.rule
    if round_in := clock_of(rule).round_in_units:
        yield f"Under {rule.name}, a round means {round_in}."
    yield from odds.notes
    yield from ignored_notes(odds.lineup)
    if not odds.exact:
        yield "Who lands first and the actions within a span are floating-point approximations."


def _span(odds: Odds) -> str:
    return f"by {clock_of(odds.lineup.rule).deadline} {odds.span}"


def _add_within(report: Report, label: str, points: list[tuple[str, int, Fraction | float]]) -> None:
    """Leaves out of the chart and the table what is too rare to see."""
    seen = [point for point in points if point[2] >= 0.00005]
    columns = [WHO, Column("Actions"), Column("Chance", "chance")]
    report.tables.append(ReportTable(f"Actions landed {label}", columns, seen))
    report.charts.append(charts.lines(f"Actions landed {label}", columns[1], columns[2], distinct(seen)))


def distinct(points: Sequence[tuple[str, _X, _Y]]) -> list[tuple[str, _X, _Y]]:
    """One line for those whose lines would hide each other."""
    lines: dict[str, list[tuple[_X, _Y]]] = {}
    for name, x, y in points:
        lines.setdefault(name, []).append((x, y))
    alike: dict[tuple[tuple[_X, _Y], ...], list[str]] = {}
    for name, line in lines.items():
        alike.setdefault(tuple(line), []).append(name)
    return [
        (f"{name} +{len(others)} alike" if others else name, x, y)
        for line, (name, *others) in alike.items()
        for x, y in line
    ]


def odds_report(odds: Odds) -> Report:
    everyone = odds.combatants
    measures = [(c, get) for c, get in _MEASURES if any(get(own) is not None for own in everyone.values())]
    rows = [[name, *(get(own) for _, get in measures)] for name, own in everyone.items()]
    report = Report(
        f"Odds: {title(odds.lineup)}", _json(odds), warnings=_warnings(odds), notes=list(_notes(odds))
    )
    report.tables.append(
        ReportTable("Each one, unhurt and without bids", [WHO, *(c for c, _ in measures)], rows)
    )
    for place, (column, _) in enumerate(measures, 1):
        heading = _CHARTED.get(column.heading)
        values = [(str(row[0]), "", cell) for row in rows if isinstance(cell := row[place], Fraction | float)]
        if heading and any(value for *_, value in values) and (len(values) > 1 or column != FIRST):
            report.charts.append(charts.bars(heading, column, values))
    if len(everyone) > 1 and all(own.places for own in everyone.values()):
        _add_order(report, everyone)
    if odds.span is not None:
        _add_within(
            report,
            _span(odds),
            [(n, k, p) for n, own in everyone.items() for k, p in (own.within or {}).items()],
        )
    return report


_CHARTED = {
    RATE.heading: "How often each acts",
    FIRST.heading: "Whose action lands first",
    "On the floor": "Waits as short as the rule allows",
    "Bonus turn, unbid": "A bonus turn without bidding",
    "Acts if surprised": "Acting in spite of surprise",
}


def _add_order(report: Report, everyone: Mapping[str, CombatantOdds]) -> None:
    places = [Column(ordinal(place + 1), "chance") for place in range(len(everyone))]
    report.tables.append(
        ReportTable(
            "Place in the opening order",
            [WHO, *places],
            [[n, *(o.places or ())] for n, o in everyone.items()],
        )
    )
    chance, names = Column("Chance", "chance"), list(everyone)
    cells = [
        (c.heading, n, p)
        for n, own in everyone.items()
        for c, p in zip(places, own.places or (), strict=True)
    ]
    report.charts.append(charts.heat("Place in the opening order", "Place", "", chance, cells))
    columns = [WHO, Column("Against", "text"), *(Column(word, "chance") for word in ("Win", "Tie", "Loss"))]
    once: list[Sequence[Cell]] = [(a, b, *everyone[a].beats[b]) for a, b in combinations(names, 2)]
    report.tables.append(ReportTable("Who beats whom, before ties are settled", columns, once))
    wins = [
        (other, n, own.beats[other][0] if other != n else None)
        for other in names
        for n, own in everyone.items()
    ]
    chart = charts.heat("Who beats whom outright", "Against", "", chance, wins)
    report.charts.append(charts.with_subtitle(chart, "The chance that the row goes first, with no tie"))


def compare_report(rules: Mapping[str, Odds]) -> Report:
    report = Report(" against ".join(rules), {"rules": {label: _json(odds) for label, odds in rules.items()}})
    names = list(dict.fromkeys(name for odds in rules.values() for name in odds.combatants))
    for column, get in _MEASURES:
        found = {
            (name, label): get(own) for label, odds in rules.items() for name, own in odds.combatants.items()
        }
        if all(cell is None for cell in found.values()):
            continue
        rows = [[name, *(found.get((name, label)) for label in rules)] for name in names]
        report.tables.append(
            ReportTable(column.heading, [WHO, *(Column(label, column.kind) for label in rules)], rows)
        )
        if heading := (_CHARTED | {SHARE.heading: "Each one's share of all actions"}).get(column.heading):
            values = [
                (n, label, cell)
                for n in names
                for label in rules
                if isinstance(cell := found.get((n, label)), Fraction | float)
            ]
            if any(value for *_, value in values):
                chart, (one, *more) = charts.bars(heading, column, values), {label for _, label, _ in values}
                report.charts.append(chart if more else charts.with_subtitle(chart, f"Under {one}"))
    for label, odds in rules.items():
        report.warnings += [f"Under {label}, {warning}" for warning in _warnings(odds)]
        report.notes += [note for note in _notes(odds) if note not in report.notes]
        if odds.span is not None:
            points = [(n, k, p) for n, own in odds.combatants.items() for k, p in (own.within or {}).items()]
            _add_within(report, f"{_span(odds)}, under {label}", points)
    if len({odds.lineup.rule.seconds for odds in rules.values()}) > 1:
        report.notes.append(
            "These rules' rounds differ in length, so compare shares or seconds, not turns a round."
        )
    return report
