"""The reports of many runs of one fight: a sweep, a tournament of tactics, and a search for a fair fight."""

import re
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

from whosup.lab.reports import charts
from whosup.lab.reports.odds_findings import joined
from whosup.lab.reports.odds_report import title
from whosup.lab.reports.report import Column, Report, ReportTable, Spec, whole_percent
from whosup.lab.reports.simulate_report import (
    HIGH,
    LOW,
    ROUNDS,
    add_method,
    interval,
    length,
    means,
    measures,
    outcome_json,
    sentence,
    side_wins,
    the_side,
)
from whosup.lab.scene.axes import Axis, plotted
from whosup.lab.scene.lineup import Lineup, place_among
from whosup.lab.simulate.fighters import Cast
from whosup.lab.simulate.outcome import Outcome
from whosup.lab.simulate.sweep import WinTarget, cell_count

SweptCell = tuple[tuple[str, ...], Outcome]

_TACTICS = (
    "A tactic says when to bid, which is to pay for going sooner. “never” does not bid. “first” pays just "
    "enough to act before every foe. “bonus” pays just enough for a second turn in the round. "
    "“first-reserve” and “bonus-reserve” do the same, but never pay out of the last half of their HP."
)
_NEAR_ENOUGH = 0.02


def watched(lineup: Lineup, name: str) -> str:
    names = [member.name for entrant in lineup.entrants for member in entrant.members]
    return names[place_among(names, name)]


class _Sweep:
    def __init__(
        self, lineup: Lineup, axes: Sequence[Axis], cells: Sequence[SweptCell], side: str = ""
    ) -> None:
        self.lineup, self.axes, self.cells = lineup, axes, cells
        self.side, self.labels = side or cells[0][1].cast.sides[0], [axis.label for axis in axes]
        self.varied = [axis.in_words() for axis in axes]

    def won(self, cell: SweptCell) -> float:
        return cell[1].wins[self.side] / cell[1].fights

    def range_of(self, cell: SweptCell) -> tuple[float, float]:
        return interval(cell[1].wins[self.side], cell[1].fights)

    def where(self, cell: SweptCell) -> str:
        return " and ".join(axis.in_words(value) for axis, value in zip(self.axes, cell[0], strict=True))

    def idle_axes(self) -> list[Axis]:
        """Those whose values all gave the very same fights."""

        def is_idle(place: int) -> bool:
            results = {(values, str((o.wins, o.tallies, o.lengths))) for values, o in self.cells}
            others = {(values[:place] + values[place + 1 :], result) for values, result in results}
            return len(others) == len({rest for rest, _ in others}) < len(results)

        return [axis for place, axis in enumerate(self.axes) if is_idle(place)]

    def why_idle(self, axis: Axis) -> str:
        bids, start = self.lineup.rule.file.bids, f"Changing {axis.in_words()} changes nothing at all"
        if axis.key in ("tactic", "reserve") and bids is None:
            return f"{start}, because this rule has no bids."
        is_about_bids = bids and (
            axis.key == "reserve" or axis.key in re.findall(r"\w+", str(dict(bids).values()))
        )
        if is_about_bids and not any(outcome.cast.has_bidders for _, outcome in self.cells):
            return (
                f"{start}, because nobody bids. Give someone a tactic, such as tactic=first, and ask again."
            )
        return f"{start}: these fights never depend on it. Try another setting or stat, or other values."

    def report(self, heading: str, seed: int, watch: str | None = None) -> Report:
        """All but the findings. `watch` is a combatant whose own figures are wanted too."""
        cells, wanted = self.cells, cell_count(self.axes)
        found = {
            "cells": [
                {"values": dict(zip(self.labels, v, strict=True)), **outcome_json(o)} for v, o in cells
            ],
            "complete": len(cells) == wanted,
            "seed": seed,
            "ignored": list(self.lineup.ignored),
        }
        report = Report(f"{heading} (Rule: {title(self.lineup)})", found, lineups=[self.lineup])
        report.notes += dict.fromkeys(note for axis in self.axes for note in self._meaning(axis))
        add_method(report, [outcome for _, outcome in cells], seed, " for each choice that was tried")
        if len(cells) < wanted:
            report.warnings.append(f"Stopped after {len(cells):,} of {wanted:,} cells.")

        def own(key: str) -> Callable[[SweptCell], float]:
            # Whoever is watched may be among those that a smaller headcount leaves out.
            return lambda cell: means(cell[1]).get(str(watch), {}).get(key, 0)

        wins = Column(f"{self.side} wins", "chance")
        more = [
            (Column(f"{watch}: {c.heading.lower().replace('hp', 'HP')}", c.kind, c.meaning), own(key))
            for key, c in measures(cells[0][1]).items()
            if watch
        ]
        columns = [
            *(Column(label, "text") for label in self.labels),
            wins,
            LOW,
            HIGH,
            Column("Draws", "chance"),
            ROUNDS,
        ]
        rows = [
            [
                *cell[0],
                self.won(cell),
                *self.range_of(cell),
                o.draws / o.fights,
                length(o),
                *(f(cell) for _, f in more),
            ]
            for cell in cells
            for o in [cell[1]]
        ]
        report.tables.append(
            ReportTable("Everything that was tried", [*columns, *(c for c, _ in more)], rows)
        )
        report.charts.append(self._chart(f"The chance that {side_wins(self.side)}", wins, self.won))
        report.charts += [self._chart(column.heading, column, figure) for column, figure in more]
        return report

    def _meaning(self, axis: Axis) -> Iterator[str]:
        if axis.key == "tactic":
            yield _TACTICS
        elif axis.who is None and (about := axis.field(self.lineup).about):
            yield sentence(f"the setting {axis.key} means: {about[0].lower()}{about[1:].rstrip('.')}")

    def _chart(self, heading: str, measure: Column, figure: Callable[[SweptCell], float]) -> Spec:
        if len(self.axes) == 1:
            across = plotted(self.axes[0].values)
            points = [("", across[cell[0][0]], figure(cell)) for cell in self.cells]
            return charts.lines(heading, Column(self.varied[0]), measure, points)
        values = [(cell[0][0], cell[0][1], figure(cell)) for cell in self.cells]
        return charts.heat(heading, self.varied[0], self.varied[1], measure, values)

    def findings(self) -> Iterator[str]:
        worst, best, idle = min(self.cells, key=self.won), max(self.cells, key=self.won), self.idle_axes()
        high, varied = whole_percent(self.won(best)), joined(self.varied)
        if len(self.cells) == 1:
            yield sentence(f"with {self.where(best)}, {side_wins(self.side)} {high} of fights")
        elif len(idle) == len(self.axes):
            yield sentence(f"{side_wins(self.side)} {high} of fights with every value that was tried")
        elif self.range_of(worst)[1] >= self.range_of(best)[0]:
            yield (
                f"Changing {varied} makes no clear difference to who wins: "
                f"{side_wins(self.side)} about {high} of fights throughout. Choose by how it feels to play."
            )
        else:
            one, other = sorted((worst, best), key=self.cells.index)
            yield (
                f"With {self.where(one)}, {side_wins(self.side)} {whole_percent(self.won(one))} of fights. "
                f"With {self.where(other)}, that becomes {whole_percent(self.won(other))}."
            )
            if self.won(worst) < 0.5 < self.won(best):
                even = min(self.cells, key=lambda cell: abs(self.won(cell) - 0.5))
                yield f"For the most even fight, use {self.where(even)}: {whole_percent(self.won(even))}."
            else:
                yield "The same side is ahead throughout, so look further afield if you want an even fight."
        yield from self._lengths()
        yield from map(self.why_idle, idle)

    def _lengths(self) -> Iterator[str]:
        rounds = {self.where(cell): mean for cell in self.cells if (mean := length(cell[1]))}
        if rounds and max(rounds.values()) - min(rounds.values()) >= 1:
            short, long = min(rounds, key=rounds.__getitem__), max(rounds, key=rounds.__getitem__)
            yield (
                f"Fights are shortest with {short}, at {rounds[short]:.1f} rounds, "
                f"and longest with {long}, at {rounds[long]:.1f}."
            )

    def has_levelled_off(self, best: SweptCell) -> bool:
        """Whether the half of the values that lie nearest to `best` all win about as often as it does."""
        place, half = self.cells.index(best), len(self.cells) // 2
        near = self.cells[max(0, place - half) : place + half + 1]
        is_level = all(abs(self.won(cell) - self.won(best)) < _NEAR_ENOUGH for cell in near)
        return (
            len(self.axes) == 1 and half > 1 and is_level and _NEAR_ENOUGH < self.won(best) < 1 - _NEAR_ENOUGH
        )


def sweep_report(
    lineup: Lineup, axes: Sequence[Axis], cells: Sequence[SweptCell], seed: int, watch: str | None = None
) -> Report:
    sweep = _Sweep(lineup, axes, cells)
    report = sweep.report(f"Changing {' and '.join(sweep.varied)}", seed, watch)
    report.findings += sweep.findings()
    return report


def tournament_report(
    lineup: Lineup, axes: Sequence[Axis], cells: Sequence[SweptCell], seed: int, watch: str | None = None
) -> Report:
    sweep = _Sweep(lineup, axes, cells)
    report, rows = sweep.report("Which way of bidding is best?", seed, watch), []
    abstainers = 0
    for place, side in enumerate(cells[0][1].cast.sides):
        played: dict[str, list[float]] = {}
        for tactics, outcome in cells:
            played.setdefault(tactics[place], []).append(outcome.wins[side] / outcome.fights)
        rows += [(side, tactic, fmean(wins), min(wins)) for tactic, wins in played.items()]
        worst = {tactic: min(wins) for tactic, wins in played.items()}
        best = max(worst, key=worst.__getitem__)
        if axes[place] in sweep.idle_axes():
            said = f"no tactic changes anything for {the_side(side)}, who never can or need to bid"
        elif worst[best] - worst["never"] < _NEAR_ENOUGH / 2:
            said = (
                f"{the_side(side)} should not bid: that wins at least {whole_percent(worst.pop('never'))} of "
                f"fights whatever the other side does, against {whole_percent(max(worst.values()))} for the "
                "safest way of bidding"
            )
            abstainers += 1
        else:
            said = (
                f"the safest tactic for {the_side(side)} is “{best}”: it wins at least "
                f"{whole_percent(worst[best])} of fights whatever the other side does, against "
                f"{whole_percent(worst['never'])} for never bidding"
            )
        report.findings.append(sentence(said))
    report.findings += ["If you want people to bid, make bids cheaper or let them buy more."] * (
        abstainers == 2
    )
    columns = [
        Column("Side", "text"),
        Column("Tactic", "text"),
        Column("Wins on average", "chance", "Over all the tactics that the other side could use."),
        Column("Wins at worst", "chance", "Against the tactic that suits the other side best."),
    ]
    if own := [f.name for f in Cast(lineup).fighters if f.tactic.formula]:
        report.warnings.append(
            f"Only the five named tactics take part, so the formula given to {joined(own)} is not used."
        )
    report.tables.insert(0, ReportTable("Each tactic, against all the others", columns, rows))
    return report


def balance_report(
    lineup: Lineup, axes: Sequence[Axis], cells: Sequence[SweptCell], seed: int, target: WinTarget
) -> Report:
    sweep, wanted = _Sweep(lineup, axes, cells, target.side), f"{100 * target.chance:g}%"
    report = sweep.report(f"What makes {the_side(target.side)} win {wanted} of fights?", seed)
    best = min(cells, key=lambda cell: abs(sweep.won(cell) - target.chance))
    chances, got = (
        [*map(sweep.won, cells)],
        f"{side_wins(target.side)} {whole_percent(sweep.won(best))} of fights",
    )
    report.json |= {"best": dict(zip(sweep.labels, best[0], strict=True)), "chance": sweep.won(best)}
    if len(idle := sweep.idle_axes()) == len(axes):
        report.findings.append(sentence(f"{got} with every value that was tried"))
    elif abs(sweep.won(best) - target.chance) <= _NEAR_ENOUGH:
        report.findings.append(f"Use {sweep.where(best)}: then {got}, and you asked for {wanted}.")
    elif min(chances) < target.chance < max(chances):
        beyond = (
            cell for cell in cells if (sweep.won(cell) < target.chance) != (sweep.won(best) < target.chance)
        )
        other = min(beyond, key=lambda cell: abs(sweep.won(cell) - target.chance))
        report.findings.append(
            f"Nothing gives exactly {wanted}. With {sweep.where(best)}, {got}, which is the nearest. "
            f"With {sweep.where(other)}, it is {whole_percent(sweep.won(other))}."
        )
    else:
        report.findings += [
            f"None of these values reaches {wanted}. With {sweep.where(best)}, {got}, which is the nearest.",
            "The wins level off there, so a wider range is unlikely to help. Change something else instead."
            if sweep.has_levelled_off(best)
            else "Search a wider range, or change something else, such as the number of foes.",
        ]
    report.findings += map(sweep.why_idle, idle)
    return report
