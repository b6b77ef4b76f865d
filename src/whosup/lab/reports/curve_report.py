"""The report of `odds --vary`: what a stat or a setting is worth."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import Any

from whosup.lab.odds.action_counts import Chance
from whosup.lab.odds.curve import Curve
from whosup.lab.reports import charts
from whosup.lab.reports.odds_findings import difference, joined, rounded, stats_in_order, turns
from whosup.lab.reports.odds_report import (
    FIRST,
    FIRST_SLOT,
    MEASURES,
    RATE,
    SECONDS,
    SHARE,
    WOUNDS_ADVICE,
    Measure,
    distinct,
    floor_warnings,
    odds_json,
    odds_notes,
    span_words,
    title,
)
from whosup.lab.reports.report import Cell, Column, Report, ReportTable, whole_percent
from whosup.lab.scene.axes import in_short, plotted

_CHANCES = {FIRST: "chance to go first", FIRST_SLOT: "chance to earn the first slot"}
_SPIRAL = Fraction(4, 5)
"""Wounds are called a death spiral when they leave someone less than this much of what they had."""


class _Reading:
    """A curve's figures, by measure, by combatant and then by value in rising order."""

    def __init__(self, curve: Curve) -> None:
        self.curve, self.axis, self.x = curve, curve.axis, plotted(list(curve.points))
        self.numbered = all(isinstance(x, int) for x in self.x.values())
        self.values = sorted(self.x, key=lambda value: int(self.x[value])) if self.numbered else list(self.x)
        self.is_hp = self.numbered and curve.axis.who is not None and curve.axis.key == "hp"
        measures, some = dict(MEASURES), curve.points[self.values[0]]
        if some.span is not None:
            column = Column(
                f"Actions {span_words(some)}", meaning="How many actions take effect, on average."
            )
            measures[column] = Measure(lambda own: own.within and sum(n * p for n, p in own.within.items()))
        self.figures: dict[Column, dict[str, dict[str, Any]]] = {
            column: {
                name: {value: measure.of(curve.points[value].combatants[name]) for value in self.values}
                for name in some.combatants
            }
            for column, measure in measures.items()
        }
        self.changing = [column for column in measures if any(map(_varies, self.figures[column].values()))]
        owners = curve.owners or list(some.combatants)
        self.who = max(owners, key=lambda name: [self._reach(column, name) for column in (RATE, *_CHANCES)])

    def _reach(self, column: Column, name: str) -> Chance:
        line = self.line(column, name)
        return max(line.values()) - min(line.values()) if line else 0

    def line(self, column: Column, name: str) -> dict[str, Chance]:
        """The figure at each value that has one. Empty if it never changes."""
        line = self.figures[column][name]
        return {value: cell for value, cell in line.items() if cell is not None} if _varies(line) else {}

    def at(self, value: str) -> str:
        return f"{value} HP" if self.is_hp else f"{self.axis.key}={value}"


def _varies(line: dict[str, Any]) -> bool:
    # Floats that should be equal can differ in their last digits.
    cells = {round(cell, 11) if isinstance(cell, float) else cell for cell in line.values()}
    return len(cells - {None}) > 1


def _best_and_worst(reading: _Reading, column: Column) -> str:
    line, who = reading.line(column, reading.who), reading.who
    best, worst = max(line, key=line.__getitem__), min(line, key=line.__getitem__)
    if column == RATE:
        return (
            f"{who} acts most often at {reading.at(best)}, with {turns(Fraction(line[best]))}, "
            f"and least at {reading.at(worst)}, with {rounded(line[worst])}."
        )
    return (
        f"{who}'s {_CHANCES[column]} is highest at {reading.at(best)} ({whole_percent(line[best])}), "
        f"and lowest at {reading.at(worst)} ({whole_percent(line[worst])})."
    )


def _worth(reading: _Reading, column: Column) -> str:
    """One sentence on how one figure of the main combatant changes, by the point if it goes only one way."""
    line, who = reading.line(column, reading.who), reading.who
    # HP are read downward, as they are lost.
    values = list(line)[:: -1 if reading.is_hp else 1]
    run = [line[value] for value in values]
    if not (reading.numbered and run in (sorted(run), sorted(run, reverse=True))):
        return _best_and_worst(reading, column)
    start, end, gains = run[0], run[-1], run[-1] > run[0]
    steps = max(1, abs(int(reading.x[values[-1]]) - int(reading.x[values[0]])))
    each = "Each HP lost" if reading.is_hp else f"Each extra point of {reading.axis.key}"
    if len(set(_slopes(reading, line).values())) > 1:
        each = f"On average, {each[0].lower()}{each[1:]}"
    at_start, at_end = reading.at(values[0]), reading.at(values[-1])
    if column != RATE:
        size = _about(difference((end - start) / steps))
        return (
            f"{each} {f'adds {size} to' if gains else f'takes {size} off'} {who}'s {_CHANCES[column]}, "
            f"which goes from {whole_percent(start)} at {at_start} to {whole_percent(end)} at {at_end}."
        )
    # Where each point adds the same number of turns, a percentage would fit only the middle of the curve.
    if start and end and len(set(_slopes(reading, line).values())) > 1:
        size = _about(difference(float(end / start) ** (1 / steps) - 1))
        size += " more turns" if gains else " of their turns"
    else:
        size = turns(abs(Fraction(end - start)) / steps)
    return (
        f"{each} {'gives' if gains else 'costs'} {who} {size}: "
        f"from {turns(Fraction(start))} at {at_start} to {rounded(end)} at {at_end}."
    )


def _slopes(reading: _Reading, line: dict[str, Chance]) -> dict[tuple[str, str], Chance]:
    """How much a point changes the figure, between each two neighbouring values."""
    return {
        (low, high): abs(Fraction(line[high] - line[low]))
        / max(1, int(reading.x[high]) - int(reading.x[low]))
        for low, high in pairwise(line)
    }


def _about(size: str) -> str:
    return size if size.startswith("under") else f"about {size}"


def _findings(reading: _Reading) -> Iterator[str]:
    who, label = reading.who, reading.axis.label
    if not (changing := [column for column in (RATE, *_CHANCES) if reading.line(column, who)]):
        yield from _flat(reading)
        return
    main, *also = changing
    sentences = [_worth(reading, main)]
    for column in also:
        line = reading.line(column, who)
        ends = sorted(
            (min(line, key=line.__getitem__), max(line, key=line.__getitem__)), key=list(line).index
        )
        start, end = (
            f"{whole_percent(line[v])} at {reading.at(v)}" for v in ends[:: -1 if reading.is_hp else 1]
        )
        sentences.append(f"Their {_CHANCES[column]} ranges from {start} to {end}.")
    if main != RATE:
        sentences.append("How often they act does not change.")
    yield " ".join(sentences)
    line = reading.line(main, who)
    lowest, *_, highest = line.values()
    if reading.is_hp and lowest < highest:
        yield (
            f"That is a death spiral: the more {who} is hurt, the slower they are to hit back. "
            "If you do not want one, soften what wounds do to initiative."
            if lowest < _SPIRAL * highest
            else f"So wounds slow {who}, but only a little. Simulate some fights to see whether it matters."
        )
    elif reading.numbered:
        yield _where_it_counts(reading, main)
    else:
        yield f"Weigh that against what else {label} does, since these odds cover only the order."


def _where_it_counts(reading: _Reading, column: Column) -> str:
    slopes = _slopes(reading, reading.line(column, reading.who))
    live = [pair for pair, slope in slopes.items() if slope > 1e-11]
    if (live[0][0], live[-1][1]) != (reading.values[0], reading.values[-1]):
        return (
            f"Only the points from {reading.at(live[0][0])} to {reading.at(live[-1][1])} change "
            f"{reading.who}'s {_CHANCES.get(column, 'turns')}. Keep to that range if each should count."
        )
    if max(slopes.values()) <= 1.5 * min(slopes.values()):
        return "Every point counts about as much as the next, so one price for each point would be fair."
    least, most = (
        turns(Fraction(size)) if column == RATE else difference(size)
        for size in (min(slopes.values()), max(slopes.values()))
    )
    return (
        f"Some points count for more than others, from {least} up to {most}. "
        "If players buy this stat, charge most where the curve is steepest."
    )


def _flat(reading: _Reading) -> Iterator[str]:
    curve, axis, rule = reading.curve, reading.axis, reading.curve.lineup.rule
    some, whose = curve.points[reading.values[0]], "anyone" if axis.who is None else reading.who
    nothing = f"Changing {axis.label} makes no difference to how often {whose} acts"
    if None not in reading.figures[FIRST][reading.who].values():
        nothing += ", or to their chance to go first"
    if curve.is_read:
        yield f"{nothing}. The rule's order does use it, but to no effect at these values."
    elif axis.who is None or rule.has_triggers_that_act:
        yield f"{nothing}. That is because none of the formulas behind these odds reads it."
    else:
        yield f"{nothing}. That is because the rule never reads it in deciding the order."
    if others := [f'"{column.heading}"' for column in reading.changing]:
        yield f"It does change {joined(others, most=8)}, so judge it by that."
    elif some.wounds_ignored:
        yield "These odds take everyone to be unhurt, so count their wounds and look again."
    elif curve.is_read:
        yield "Try a wider range of values, or other combatants."
    else:
        instead = f", or try {joined(stats, 'or', 8)} instead" if (stats := stats_in_order(rule)) else ""
        yield f"Simulate some fights to see whether it matters in other ways{instead}."


def curve_report(curve: Curve) -> Report:
    reading, axis, lineup = _Reading(curve), curve.axis, curve.lineup
    points = [curve.points[value] for value in reading.values]
    report = Report(
        f"What {axis.label} is worth: {title(lineup)}", {}, list(_findings(reading)), lineups=[lineup]
    )
    report.warnings += dict.fromkeys(warning for point in points for warning in point.lineup.warnings)
    report.warnings += _first_floors(reading)
    report.notes += ["Nobody bids in these odds."] * bool(lineup.rule.bids)
    report.notes += [f"The curve has {axis.label} {in_short(reading.values)}.", *_wounds(reading)]
    for reason in dict.fromkeys(curve.left_out.values()):
        values = [value for value, why in curve.left_out.items() if why == reason]
        report.notes.append(f"With {axis.label} at {joined(values, 'or', 8)}, {reason}, so that is left out.")
    report.notes += dict.fromkeys(note for point in points for note in odds_notes(point))
    report.flag_advice += [WOUNDS_ADVICE] * any(point.wounds_ignored for point in points)
    each = {value: odds_json(point) for value, point in curve.points.items()}
    report.json = {
        "vary": axis.label,
        "exact": points[0].exact,
        "curve": [
            {"value": reading.x[value]} | {key: found[key] for key in found if key in _OF_A_POINT}
            for value, found in each.items()
        ],
        "ignored": list(lineup.ignored),
        "warnings": report.warnings,
        "notes": report.notes,
    }
    _add_figures(report, reading)
    return report


_OF_A_POINT = ("combatants", "sides", "any_joker")


def _wounds(reading: _Reading) -> Iterator[str]:
    if reading.is_hp:
        lowest = reading.curve.points[reading.values[0]].lineup
        full = lowest.entrants[lowest.place_of(reading.who)].stats["max_hp"]
        yield f"{reading.who} is unhurt at {full} HP or more, and anything less is a wound."


def _first_floors(reading: _Reading) -> list[str]:
    """One warning for the main combatant, at the value where they are on the floor most."""
    floors = {
        value: point.combatants[reading.who].floor or 0 for value, point in reading.curve.points.items()
    }
    worst = max(floors, key=floors.__getitem__)
    return [
        f"At {reading.at(worst)}, {text}" for text in floor_warnings({reading.who: Fraction(floors[worst])})
    ]


def _add_figures(report: Report, reading: _Reading) -> None:
    """One table of all the main combatant's figures. Then a chart and a table of each that changes."""
    who, across = reading.who, Column(reading.axis.label, "text")
    columns = [c for c, lines in reading.figures.items() if any(v is not None for v in lines[who].values())]
    rows: list[list[Cell]] = [[v, *(reading.figures[c][who][v] for c in columns)] for v in reading.values]
    report.tables.append(ReportTable(f"{who}, by {reading.axis.label}", [across, *columns], rows))
    shown = [c for c in reading.changing if c not in (SECONDS, SHARE) and not _too_slight(reading, c)] or [
        RATE
    ]
    # The main combatant comes first, so that a crowd cannot push them off the charts.
    names = list(dict.fromkeys([who, *reading.figures[RATE]]))
    # Those who are alike are found over all the charts at once, so that each keeps their colour.
    points = distinct(
        [(n, v, tuple(reading.figures[c][n][v] for c in shown)) for n in names for v in reading.values]
    )
    for place, column in enumerate(shown):
        lines, heading = reading.figures[column], f"{column.heading}, by {reading.axis.label}"
        if any(_varies(lines[name]) for name in names[1:]):
            rows = [[value, *(lines[name][value] for name in lines)] for value in reading.values]
            report.tables.append(
                ReportTable(heading, [across, *(Column(n, column.kind) for n in lines)], rows)
            )
        drawn = [
            (name, reading.x[value], cells[place])
            for name, value, cells in points
            if isinstance(cells[place], int | float | Fraction)
        ]
        report.charts.append(
            charts.with_subtitle(charts.lines(heading, across, column, drawn), column.meaning)
        )


def _too_slight(reading: _Reading, column: Column) -> bool:
    """A chance that never reaches 1% would look large on a chart of its own."""
    cells = (cell for line in reading.figures[column].values() for cell in line.values())
    return column.kind == "chance" and all((cell or 0) < 0.01 for cell in cells)
