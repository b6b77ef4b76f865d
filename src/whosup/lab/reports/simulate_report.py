"""The reports of `simulate`: one lineup's, a sweep's and a tournament's."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, dropwhile
from math import sqrt
from statistics import NormalDist, fmean
from typing import Any

from whosup.engine.board import clock_of
from whosup.lab.reports import charts
from whosup.lab.reports.odds_report import WHO, ignored_notes, title
from whosup.lab.reports.report import Column, Report, ReportTable, Spec, percent
from whosup.lab.scene.attacks import missing_defences
from whosup.lab.scene.axes import Axis, plotted
from whosup.lab.scene.lineup import Lineup, place_among
from whosup.lab.simulate.run import Outcome
from whosup.lab.simulate.sweep import cell_count
from whosup.text import plural

Cells = Sequence[tuple[tuple[str, ...], Outcome]]

_Z = NormalDist().inv_cdf(0.975)
_LOW, _HIGH = Column("95% from", "chance"), Column("to", "chance")
_OWN = {
    "survives": Column("Survives", "chance"),
    "turns": Column("Turns"),
    "share": Column("Share of their side's turns", "chance"),
    "extra_turns": Column("Turns beyond one a round"),
    "lost_to_blows": Column("HP lost to blows"),
    "lost_to_bids": Column("HP lost to bids"),
}


def interval(wins: int, fights: int) -> tuple[float, float]:
    """Wilson's, at 95%, which stays honest near 0 and 1."""
    middle, spread = wins + _Z**2 / 2, _Z * sqrt(wins * (fights - wins) / fights + _Z**2 / 4)
    return max(0.0, (middle - spread) / (fights + _Z**2)), min(1.0, (middle + spread) / (fights + _Z**2))


def _own(outcome: Outcome) -> dict[str, dict[str, float]]:
    """Each one's means, for a fight."""
    sides = {fighter.name: fighter.entrant.side for fighter in outcome.cast.fighters}
    turns = {
        side: sum(t["turns"] for n, t in outcome.tallies.items() if sides[n] == side) for side in outcome.wins
    }
    return {
        name: {
            "survives" if key == "survived" else key: total / outcome.fights for key, total in tally.items()
        }
        | {"share": tally["turns"] / (turns[sides[name]] or 1)}
        for name, tally in outcome.tallies.items()
    }


def _measures(outcome: Outcome) -> dict[str, Column]:
    rule = outcome.cast.rule
    unused = {"lost_to_bids": rule.bids is None, "extra_turns": not clock_of(rule).has_extra_turns}
    return {key: column for key, column in _OWN.items() if not unused.get(key)}


def _length(outcome: Outcome) -> float | None:
    """The mean of the won fights, in rounds or rounds' worth of counts."""
    rule, won = outcome.cast.rule, outcome.fights - outcome.draws
    return outcome.total_length / won / rule.clock.round_length if won else None


def _json(outcome: Outcome) -> dict[str, Any]:
    return {
        "fights": outcome.fights,
        "wins": outcome.wins,
        "intervals": {side: interval(wins, outcome.fights) for side, wins in outcome.wins.items()},
        "draws": outcome.draws,
        "cap": outcome.cast.cap,
        "turns": outcome.turns,
        "rounds": _length(outcome),
        "combatants": _own(outcome),
        "seconds": outcome.seconds,
        "engine": "fight" if outcome.untabled else "kernel",
    }


def _size(outcomes: Sequence[Outcome], seed: int) -> str:
    def span(numbers: set[int]) -> str:
        return " to ".join(f"{n:,}" for n in sorted({min(numbers), max(numbers)}))

    fights, cap = span({o.fights for o in outcomes}), span({o.cast.cap for o in outcomes})
    each = "Each cell has " * (len(outcomes) > 1)
    return f"{each}{fights} fights, seed {seed}. A fight not won in {cap} turns is a draw."


def _notes(outcome: Outcome) -> Iterator[str]:
    cast, lineup = outcome.cast, outcome.cast.lineup
    if outcome.untabled:
        yield f"This ran on the fight engine, because {outcome.untabled}."
    if any(entrant.mob for entrant in lineup.entrants):
        yield "A mob shares its rolls, and each member's attack counts as a turn."
    if any(entrant.rolls for entrant in lineup.entrants):
        yield "Every fight has its own dice, so the queued rolls are not used."
    if harmless := [f.name for f in cast.fighters if not any(attack.deals for attack in f.attacks)]:
        yield f"Without deals=, these hurt nobody: {', '.join(harmless[:10])}."
    if rolled := sorted({name for f in cast.fighters for name in f.entrant.members[0].rolled_from} - {"hp"}):
        yield f"Only hp is rolled anew for each fight; {', '.join(rolled)} was rolled once for all of them."
    yield from (*lineup.notes, *ignored_notes(lineup))


def simulation_report(outcome: Outcome, seed: int) -> Report:
    lineup, fights, own = outcome.cast.lineup, outcome.fights, _own(outcome)
    found = _json(outcome) | {"seed": seed, "ignored": list(lineup.ignored)}
    report = Report(
        f"Simulated fights: {title(lineup)}", found, notes=[_size([outcome], seed), *_notes(outcome)]
    )
    report.warnings += [*lineup.warnings, *missing_defences(lineup)]
    results = {**{f"won by {side}": wins for side, wins in outcome.wins.items()}, "draw": outcome.draws}
    rows = [(name, wins, wins / fights, *interval(wins, fights)) for name, wins in results.items()]
    chance, measures = Column("Chance", "chance"), _measures(outcome)
    report.tables += [
        ReportTable("Who wins", [Column("Result", "text"), Column("Fights"), chance, _LOW, _HIGH], rows),
        ReportTable(
            "Each one, in the mean fight",
            [WHO, *measures.values()],
            [[n, *(m[k] for k in measures)] for n, m in own.items()],
        ),
    ]
    side, wins = next(iter(outcome.wins.items()))
    low, high = map(percent, interval(wins, fights))
    fallen = sum(1 - own[f.name]["survives"] for f in outcome.cast.fighters if f.entrant.side == side)
    report.findings.append(
        f"{side[:1].upper()}{side[1:]} wins {percent(wins / fights)} of fights ({low} to {high}), "
        f"and on average {fallen:.1f} of them go down."
    )
    if outcome.draws > fights / 100:
        report.warnings.append(
            f"{percent(outcome.draws / fights)} of fights are draws; --cap allows longer ones."
        )
    kinds = ["blows", "bids"] if any(means["lost_to_bids"] for means in own.values()) else ["blows"]
    losses = [
        (name, f"to {kind}", round(m[f"lost_to_{kind}"], 1)) for name, m in own.items() for kind in kinds
    ]
    report.charts += [
        charts.bars(
            "Who wins",
            chance,
            [(name, "", share) for name, wins, share, *_ in rows if wins or name != "draw"],
        ),
        charts.bars(
            "Who is left standing", _OWN["survives"], [(name, "", m["survives"]) for name, m in own.items()]
        ),
        charts.bars("Where the HP goes", Column("HP lost in the mean fight"), losses),
    ]
    if (length := _length(outcome)) is not None:
        _add_lengths(report, outcome, length)
    return report


def _add_lengths(report: Report, outcome: Outcome, length: float) -> None:
    won, rule = outcome.fights - outcome.draws, outcome.cast.rule
    last = next(rounds for rounds, so_far in enumerate(accumulate(outcome.lengths)) if so_far >= 0.999 * won)
    unit = " of ".join(filter(None, ("rounds", clock_of(rule).round_in_units)))
    report.findings.append(
        f"A fight takes {outcome.turns / outcome.fights:.1f} turns, and is won in {length:.1f} {unit}."
    )
    points = [("fights", rounds, fights / won) for rounds, fights in enumerate(outcome.lengths[: last + 1])]
    points = list(dropwhile(lambda point: not point[2], points))
    heading = "How long a fight lasts" + f"; {last} stands for that or more" * (
        last == len(outcome.lengths) - 1
    )
    report.charts.append(
        charts.lines(heading, Column(unit.capitalize()), Column("Of won fights", "chance"), points)
    )


def watched(lineup: Lineup, name: str) -> str:
    names = [member.name for entrant in lineup.entrants for member in entrant.members]
    return names[place_among(names, name)]


def _swept(
    heading: str, axes: Sequence[Axis], measure: Column, values: list[tuple[tuple[str, ...], float]]
) -> Spec:
    if len(axes) == 1:
        across = plotted(axes[0].values)
        points = [("", across[x], y) for (x,), y in values]
        return charts.lines(heading, Column(axes[0].label), measure, points)
    return charts.heat(
        heading, axes[0].label, axes[1].label, measure, [(x, y, value) for (x, y), value in values]
    )


def sweep_report(
    lineup: Lineup, axes: Sequence[Axis], cells: Cells, seed: int, watch: str | None = None
) -> Report:
    """`watch` is a combatant whose own figures are wanted too."""
    labels, example = [axis.label for axis in axes], cells[0][1]
    side, complete = example.cast.sides[0], len(cells) == cell_count(axes)
    found = {
        "cells": [
            {"values": dict(zip(labels, values, strict=True)), **_json(outcome)} for values, outcome in cells
        ],
        "complete": complete,
        "seed": seed,
        "ignored": list(lineup.ignored),
    }
    notes = [_size([outcome for _, outcome in cells], seed), *_notes(example)]
    report = Report(f"Sweeping {' and '.join(labels)}: {title(lineup)}", found, notes=notes)
    report.warnings += [*lineup.warnings, *missing_defences(example.cast.lineup)]
    report.notes += [
        f"Some cells ran on the fight engine, because {why}."
        for why in {o.untabled for _, o in cells} - {"", example.untabled}
    ]
    if not complete:
        report.warnings.append(f"Stopped after {len(cells):,} of {cell_count(axes):,} cells.")

    def won(outcome: Outcome) -> float:
        return outcome.wins[side] / outcome.fights

    def own(key: str) -> Callable[[Outcome], float]:
        return lambda outcome: _own(outcome)[str(watch)][key]

    def at(cell: tuple[tuple[str, ...], Outcome]) -> str:
        where = ", ".join(f"{label}={value}" for label, value in zip(labels, cell[0], strict=True))
        return f"{percent(won(cell[1]))} ({where})"

    worst, best = (at(pick(cells, key=lambda cell: won(cell[1]))) for pick in (min, max))
    error = max(high - low for low, high in (interval(o.wins[side], o.fights) for _, o in cells)) / 2
    report.findings.append(f"Wins for {side} run from {worst} to {best}, each give or take {error:.1%}.")
    if drawn := sum(o.draws > o.fights / 100 for _, o in cells):
        report.warnings.append(
            f"Over 1% of fights are draws in {plural(drawn, 'cell')}; --cap allows longer ones."
        )
    wins = Column(f"{side} wins", "chance")
    more = [
        (Column(f"{watch}: {c.heading.lower().replace('hp', 'HP')}", c.kind), own(key))
        for key, c in _measures(example).items()
        if watch
    ]
    columns = [
        *(Column(label, "text") for label in labels),
        wins,
        _LOW,
        _HIGH,
        Column("Draws", "chance"),
        Column("Rounds"),
    ]
    rows = [
        [
            *values,
            won(o),
            *interval(o.wins[side], o.fights),
            o.draws / o.fights,
            _length(o),
            *(get(o) for _, get in more),
        ]
        for values, o in cells
    ]
    report.tables.append(ReportTable("Every cell", [*columns, *(column for column, _ in more)], rows))
    for column, get in [(wins, won), *more]:
        heading = f"The chance that {side} wins" if column is wins else column.heading
        report.charts.append(
            _swept(heading, axes, column, [(values, get(outcome)) for values, outcome in cells])
        )
    return report


def tournament_report(
    lineup: Lineup, axes: Sequence[Axis], cells: Cells, seed: int, watch: str | None = None
) -> Report:
    report = sweep_report(lineup, axes, cells, seed, watch)
    report.title = f"A tournament of tactics: {title(lineup)}"
    report.findings.clear()
    rows: list[tuple[str, str, float, float]] = []
    for place, side in enumerate(cells[0][1].cast.sides):
        played: dict[str, list[float]] = {}
        for tactics, outcome in cells:
            played.setdefault(tactics[place], []).append(outcome.wins[side] / outcome.fights)
        rows += [(side, tactic, fmean(wins), min(wins)) for tactic, wins in played.items()]
        best = max(played, key=lambda tactic: min(played[tactic]))
        report.findings.append(
            f"The safest tactic for {side} is “{best}”, which wins at least {percent(min(played[best]))}."
        )
    columns = [
        Column("Side", "text"),
        Column("Tactic", "text"),
        Column("Mean wins", "chance"),
        Column("At worst", "chance"),
    ]
    report.tables.append(ReportTable("Each tactic, against all the others", columns, rows))
    return report
