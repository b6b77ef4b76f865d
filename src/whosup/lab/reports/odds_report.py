"""The reports of `odds` and `compare`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations
from typing import Any, NamedTuple, TypeVar

from whosup.engine.board import clock_of
from whosup.engine.tokenize import quote
from whosup.lab.odds.lineup_odds import CombatantOdds, Odds
from whosup.lab.odds.outcomes import FLOOR_WARNING
from whosup.lab.reports import charts
from whosup.lab.reports.odds_findings import (
    compare_findings,
    cost_of_wounds,
    joined,
    odds_findings,
    stats_in_order,
)
from whosup.lab.reports.report import Cell, Column, Report, ReportTable, whole_percent
from whosup.lab.scene.lineup import Lineup
from whosup.rules.fields import written
from whosup.rules.rule import Rule
from whosup.text import ordinal

_X = TypeVar("_X")
_Y = TypeVar("_Y")

WHO = Column("Who", "text")
RATE = Column("Turns a round", meaning="How many turns they get in a round, on average over a long fight.")
SECONDS = Column(
    "Seconds between turns", meaning="The average game time from one of their turns to the next."
)
SHARE = Column(
    "Share of all actions",
    "chance",
    "Their part of all that is done in a fight. Each member of a mob counts.",
)
FIRST = Column(
    "Goes first", "chance", "The chance that their action is the first of the fight to take effect."
)
FIRST_SLOT = Column(
    "Earns the first slot",
    "chance",
    "The chance that their result is the best. Anyone on their side may then take that turn.",
)
FLOOR = Column(
    "On the floor",
    "chance",
    "How often their wait is already the shortest that the rule allows, so that being quicker gains nothing.",
)
WOUNDS_ADVICE = "Add --wounded to count their wounds."


def _mean_cost(own: CombatantOdds) -> Cell:
    if own.bonus_cost is None:
        return None
    return "out of reach" if None in own.bonus_cost else sum(hp * p for hp, p in own.bonus_cost.items() if hp)


class Measure(NamedTuple):
    of: Callable[[CombatantOdds], Any]
    """Gives the cell for one combatant."""
    chart: str = ""
    """The title of its chart, if it has one."""


MEASURES = {
    RATE: Measure(lambda own: own.rate, "How often each acts"),
    SECONDS: Measure(lambda own: own.seconds),
    SHARE: Measure(lambda own: own.share),
    FIRST: Measure(lambda own: own.first, "Who goes first"),
    FIRST_SLOT: Measure(lambda own: own.first_slot, "Who earns the first slot for their side"),
    FLOOR: Measure(lambda own: own.floor, "Waits as short as the rule allows"),
    Column(
        "Gets a joker", "chance", "The chance that they keep a joker, in a deal from the full deck."
    ): Measure(lambda own: own.joker),
    Column(
        "Free bonus turn",
        "chance",
        "The chance that their roll earns an extra turn with nothing paid for it.",
    ): Measure(lambda own: own.bonus, "A bonus turn without bidding"),
    Column(
        "Cost of a bonus turn",
        meaning="The average HP that they must bid to earn an extra turn, counting a free one as 0. "
        "It is out of reach if some roll is too low for any allowed bid.",
    ): Measure(_mean_cost),
    Column(
        "Acts if surprised", "chance", "The chance that they still get a turn in a surprise round."
    ): Measure(lambda own: own.surprise, "Acting in spite of surprise"),
}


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
        f"{name} is on the floor in {whole_percent(chance)} of rolls: their wait is already the "
        "shortest that the rule allows, so better stats change nothing."
        for chance, name in high[:5]
    ]


def odds_json(odds: Odds) -> dict[str, Any]:
    mobs = {e.name: [member.name for member in e.members] for e in odds.lineup.entrants if e.mob}

    def own_json(own: CombatantOdds, members: list[str] | None) -> dict[str, Any]:
        beats = {
            name: dict(zip(("win", "tie", "loss"), result, strict=True)) for name, result in own.beats.items()
        }
        costs = {written(hp): chance for hp, chance in (own.bonus_cost or {}).items()} or None
        return _given(vars(own) | {"beats": beats or None, "bonus_cost": costs, "members": members})

    found = {
        "exact": odds.exact,
        "combatants": {name: own_json(own, mobs.get(name)) for name, own in odds.combatants.items()},
        "sides": {side: _given(vars(own)) for side, own in odds.sides.items()} or None,
        "any_joker": odds.any_joker,
        "ignored": list(odds.lineup.ignored),
        "warnings": _warnings(odds),
        "notes": list(odds_notes(odds)),
    }
    return _given(found)


def _given(figures: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in figures.items() if value is not None}


def _warnings(odds: Odds) -> list[str]:
    floors = floor_warnings({name: own.floor for name, own in odds.combatants.items()})
    return [*odds.lineup.warnings, *floors]


def rounds_note(rule: Rule) -> Iterator[str]:
    if round_in := clock_of(rule).round_in_units:
        yield f"{rule.name} has no rounds, only a rising count. Here a round means {round_in}."


def odds_notes(odds: Odds) -> Iterator[str]:
    yield from rounds_note(odds.lineup.rule)
    yield from odds.notes
    if odds.wounds_ignored:
        yield (
            f"These odds take everyone to be unhurt. The wounds of {joined(odds.wounds_ignored, most=8)} "
            "are ignored, and would change them."
        )
    if odds.wounded:
        yield "Wounds count in these odds, and are taken to stay as they are."
    yield from ignored_notes(odds.lineup)
    if not odds.exact:
        yield "The chances of going first, and of each number of actions, are floating-point approximations."


def span_words(odds: Odds) -> str:
    return f"by {clock_of(odds.lineup.rule).deadline} {odds.span}"


def _add_within(report: Report, label: str, odds: Odds) -> None:
    """Leaves out of the chart and the table what is too rare to see."""
    counts = [(name, own.within) for name, own in odds.combatants.items()]
    counts += [(f"{side}, as a side", own.within) for side, own in odds.sides.items()]
    seen = [(name, n, p) for name, within in counts for n, p in (within or {}).items() if p >= 0.00005]
    columns = [
        WHO,
        Column("Actions", meaning="How many of their actions have taken effect by then."),
        Column("Chance", "chance", "The chance of exactly that many."),
    ]
    if seen:
        report.tables.append(ReportTable(f"Actions {label}", columns, seen))
        report.charts.append(charts.lines(f"Actions {label}", columns[1], columns[2], distinct(seen)))


def distinct(points: Sequence[tuple[str, _X, _Y]]) -> list[tuple[str, _X, _Y]]:
    """One line for those whose lines would hide each other."""
    lines: dict[str, list[tuple[_X, _Y]]] = {}
    for name, x, y in points:
        lines.setdefault(name, []).append((x, y))
    alike: dict[tuple[tuple[_X, _Y], ...], list[str]] = {}
    for name, line in lines.items():
        alike.setdefault(tuple(line), []).append(name)
    return [
        (f"{name} and {len(others)} more" if others else name, x, y)
        for line, (name, *others) in alike.items()
        for x, y in line
    ]


def odds_report(odds: Odds, unhurt: Odds | None = None) -> Report:
    """Given the same lineup's odds when `unhurt`, it also says what the wounds cost."""
    everyone, lineup = odds.combatants, odds.lineup
    measures = {c: m for c, m in MEASURES.items() if any(m.of(own) is not None for own in everyone.values())}
    rows = [[name, *(measure.of(own) for measure in measures.values())] for name, own in everyone.items()]
    report = Report(
        f"Odds: {title(lineup)}",
        odds_json(odds),
        list(odds_findings(odds)),
        _warnings(odds),
        [*_any_joker(odds), *odds_notes(odds)],
        lineups=[lineup],
        flag_advice=[*_curve_advice(lineup), *[WOUNDS_ADVICE] * bool(odds.wounds_ignored)],
    )
    report.findings[:0] = [cost_of_wounds(odds, unhurt)] if unhurt else []
    state = ("with their wounds" if odds.wounded else "unhurt") + " and without bids" * bool(lineup.rule.bids)
    report.tables.append(ReportTable(f"Each one, {state}", [WHO, *measures], rows))
    for place, (column, measure) in enumerate(measures.items(), 1):
        values = [(str(row[0]), "", cell) for row in rows if isinstance(cell := row[place], Fraction | float)]
        if measure.chart and any(value for *_, value in values) and (len(values) > 1 or column != FIRST):
            report.charts.append(charts.bars(measure.chart, column, values))
    _add_sides(report, "Each side as a whole", odds)
    if len(everyone) > 1 and all(own.places for own in everyone.values()):
        _add_order(report, everyone)
    _add_within(report, span_words(odds), odds)
    return report


def _any_joker(odds: Odds) -> Iterator[str]:
    if odds.any_joker is not None:
        yield f"Someone gets a joker in {whole_percent(odds.any_joker)} of deals from the full deck."


def _curve_advice(lineup: Lineup) -> Iterator[str]:
    stats = (lineup.rule.stats[name] for name in stats_in_order(lineup.rule))
    if stat := next((stat for stat in stats if stat.usual), None):
        low, high = stat.usual or (0, 0)
        vary = quote(f"{lineup.entrants[0].name}.{stat.name}") + f"={low}..{high}"
        yield f"To see what a stat is worth, add --vary {vary}"


def _add_sides(report: Report, heading: str, odds: Odds) -> None:
    columns = [
        Column("Side", "text"),
        Column(
            RATE.heading, meaning="All its members' turns in a round, on average. A mob's turn counts once."
        ),
        Column("Opens", "chance", "The chance that the fight's first turn belongs to this side."),
    ]
    if len(odds.sides) > 1:
        rows = [(side, own.rate, own.first) for side, own in odds.sides.items()]
        report.tables.append(ReportTable(heading, columns, rows))


def _add_order(report: Report, everyone: Mapping[str, CombatantOdds]) -> None:
    meaning = "The chance of each place, when everyone's first action is put in the order of taking effect."
    places = [Column(ordinal(place + 1), "chance", meaning) for place in range(len(everyone))]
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
    columns = [
        WHO,
        Column("Against", "text"),
        Column("Sooner", "chance", "The chance that their first action comes before the other's."),
        Column("Tied", "chance", "The chance of the same number, which the rule's tie-break then settles."),
        Column("Later", "chance"),
    ]
    once: list[Sequence[Cell]] = [(a, b, *everyone[a].beats[b]) for a, b in combinations(names, 2)]
    report.tables.append(ReportTable("Who goes before whom", columns, once))
    wins = [
        (other, n, own.beats[other][0] if other != n else None)
        for other in names
        for n, own in everyone.items()
    ]
    chart = charts.heat("Who goes before whom", "Against", "", chance, wins)
    report.charts.append(
        charts.with_subtitle(chart, "The chance that the one on the left goes sooner, with no tie")
    )


def compare_report(rules: Mapping[str, Odds]) -> Report:
    report = Report(
        " against ".join(rules),
        {"rules": {label: odds_json(odds) for label, odds in rules.items()}},
        list(compare_findings(rules)),
        lineups=[odds.lineup for odds in rules.values()],
        flag_advice=[WOUNDS_ADVICE] * any(odds.wounds_ignored for odds in rules.values()),
    )
    names = list(dict.fromkeys(name for odds in rules.values() for name in odds.combatants))
    for column, measure in MEASURES.items():
        found = {
            (name, label): measure.of(own)
            for label, odds in rules.items()
            for name, own in odds.combatants.items()
        }
        if all(cell is None for cell in found.values()):
            continue
        rows = [[name, *(found.get((name, label)) for label in rules)] for name in names]
        columns = [Column(label, column.kind, column.explained) for label in rules]
        report.tables.append(ReportTable(column.heading, [WHO, *columns], rows))
        if heading := "Each one's share of all actions" if column == SHARE else measure.chart:
            values = [
                (n, label, cell)
                for n in names
                for label in rules
                if isinstance(cell := found.get((n, label)), Fraction | float)
            ]
            if any(value for *_, value in values):
                chart, (one, *more) = charts.bars(heading, column, values), {label for _, label, _ in values}
                report.charts.append(chart if more else charts.with_subtitle(chart, f"Under {one}"))
    notes = {label: [*_any_joker(odds), *odds_notes(odds)] for label, odds in rules.items()}
    for label, odds in rules.items():
        report.warnings += [f"Under {label}, {warning}" for warning in _warnings(odds)]
        for note in notes[label]:
            is_clear = odds.lineup.rule.name in note or all(note in others for others in notes.values())
            if (told := note if is_clear else f"{label}: {note}") not in report.notes:
                report.notes.append(told)
        _add_sides(report, f"Each side as a whole, under {label}", odds)
        _add_within(report, f"{span_words(odds)}, under {label}", odds)
    if len({odds.lineup.rule.seconds for odds in rules.values()}) > 1:
        report.notes.append(
            "These rules' rounds differ in length, so compare shares or seconds, not turns a round."
        )
    return report
