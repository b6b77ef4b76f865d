"""The report of one fight simulated under several rules: does the rule change who wins?"""

from collections.abc import Callable, Iterator, Mapping
from math import hypot, sqrt
from typing import NamedTuple

from whosup.lab.reports import charts
from whosup.lab.reports.report import Cell, Column, Report, ReportTable, whole_percent
from whosup.lab.reports.simulate_report import (
    BOOKKEEPING,
    ROUNDS,
    Z_95,
    add_method,
    bookkeeping,
    fallen,
    length,
    sentence,
    side_wins,
    simulation_json,
    the_side,
)
from whosup.lab.simulate.outcome import Outcome

_WOULD_BE_NOTICED = 0.03
"""A smaller change in the chance to win would not show in a whole campaign."""


class Sample(NamedTuple):
    mean: float
    mean_square: float
    size: int

    @property
    def error(self) -> float:
        # A fight or two that all end alike must not pass for certainty.
        return sqrt((max(0, self.mean_square - self.mean**2) + 1 / self.size) / self.size)


class Difference(NamedTuple):
    by: float
    more_than_chance: bool


def difference(one: Sample, other: Sample) -> Difference:
    """It is more than chance if luck would give one so large less than 1 time in 20."""
    return Difference(
        other.mean - one.mean, abs(other.mean - one.mean) > Z_95 * hypot(one.error, other.error)
    )


def _wins(outcome: Outcome) -> Sample:
    return Sample(share := outcome.wins[outcome.cast.sides[0]] / outcome.fights, share, outcome.fights)


def _deaths(outcome: Outcome) -> Sample:
    return Sample(fallen(outcome), outcome.counts["fallen_squared"] / outcome.fights, outcome.fights)


def _rounds(outcome: Outcome) -> Sample | None:
    if (mean := length(outcome)) is None:
        return None
    won = outcome.fights - outcome.draws
    return Sample(mean, outcome.counts["length_squared"] / won / outcome.cast.rule.clock.round_length**2, won)


_SAMPLES: dict[str, Callable[[Outcome], Sample | None]] = {
    "wins": _wins,
    "deaths": _deaths,
    "rounds": _rounds,
}


def deadliness_report(outcomes: Mapping[str, Outcome], seed: int) -> Report:
    """Each rule is compared with the first."""
    (first, base), *others = outcomes.items()
    side = base.cast.sides[0]
    differences = {
        label: {
            key: difference(a, b) for key, of in _SAMPLES.items() if (a := of(base)) and (b := of(outcome))
        }
        for label, outcome in others
    }
    found = {
        "rules": {label: simulation_json(outcome, seed) for label, outcome in outcomes.items()},
        "differences": {
            label: {k: d._asdict() for k, d in each.items()} for label, each in differences.items()
        },
    }
    report = Report("Which rule is deadlier?", found, lineups=[o.cast.lineup for o in outcomes.values()])
    report.findings += _findings(outcomes, differences)
    add_method(report, list(outcomes.values()), seed, " under each rule")
    change = Column(
        "Change",
        "text",
        f"Each change is from {first}. It is “real” if luck would give one so large less than 1 time in 20, "
        "and otherwise “may be luck”. A change in wins is in percentage points.",
    )
    shown = {
        "wins": Column(f"{side} wins", "chance"),
        "deaths": Column("Deaths", meaning=f"How many of {the_side(side)} go down in an average fight."),
        "rounds": ROUNDS,
    }
    rows: list[list[Cell]] = [[label] for label in outcomes]
    for key, column in shown.items():
        values = {label: sample.mean for label, o in outcomes.items() if (sample := _SAMPLES[key](o))}
        for row, label in zip(rows, outcomes, strict=True):
            row += [values.get(label), _worded(differences.get(label, {}).get(key), column)]
        heading = {"wins": f"The chance that {side_wins(side)}"}.get(key, column.meaning.rstrip("."))
        report.charts += [charts.bars(heading, column, [(n, "", v) for n, v in values.items()])] * bool(
            values
        )
    rule = Column("Rule", "text")
    work: list[list[Cell]] = [[label, *bookkeeping(outcome).values()] for label, outcome in outcomes.items()]
    report.tables += [
        ReportTable(
            "Wins, deaths and length", [rule, *(c for each in shown.values() for c in (each, change))], rows
        ),
        ReportTable("How much work each rule is", [rule, *BOOKKEEPING.values()], work),
    ]
    return report


def _worded(change: Difference | None, column: Column) -> str:
    if change is None:
        return ""
    size = f"{100 * change.by:+.1f}" if column.kind == "chance" else f"{change.by:+.2f}"
    return f"{size}, {'real' if change.more_than_chance else 'may be luck'}"


def _findings(
    outcomes: Mapping[str, Outcome], differences: Mapping[str, Mapping[str, Difference]]
) -> Iterator[str]:
    first, side = next(iter(outcomes)), next(iter(outcomes.values())).cast.sides[0]
    wins = {label: _wins(outcome).mean for label, outcome in outcomes.items()}
    real = {
        key: [label for label, each in differences.items() if key in each and each[key].more_than_chance]
        for key in _SAMPLES
    }
    worst, best = (pick([first, *real["wins"]], key=wins.__getitem__) for pick in (min, max))
    if worst == best:
        yield (
            f"The choice of rule makes no clear difference to who wins: {side_wins(side)} about "
            f"{whole_percent(wins[first])} of fights under each."
        )
    elif wins[best] - wins[worst] < _WOULD_BE_NOTICED:
        yield (
            f"The rules differ, but only slightly: {side_wins(side)} {whole_percent(wins[worst])} of fights "
            f"under {worst}, against {whole_percent(wins[best])} under {best}."
        )
    else:
        how = ("the deadliest" if outcomes.keys() - {worst, best} else "deadlier") + f" for {the_side(side)}"
        yield (
            f"The rule {worst} is {how}: {side_wins(side)} {whole_percent(wins[worst])} of fights under it, "
            f"against {whole_percent(wins[best])} under {best}. The difference is too big to be luck."
        )
    for key, words in (
        ("deaths", f"{{}} members of {the_side(side)} go down in an average fight"),
        ("rounds", "a fight lasts {} rounds"),
    ):
        if real[key]:
            label = max(real[key], key=lambda label: abs(differences[label][key].by))
            old, new = (
                f"{sample.mean:.1f}" for n in (first, label) if (sample := _SAMPLES[key](outcomes[n]))
            )
            if old != new:
                yield sentence(f"under {label}, {words.replace('{}', new, 1)}, against {old} under {first}")
    if wins[best] - wins[worst] < _WOULD_BE_NOTICED:
        yield "Your players will not notice a change in winning, so choose the rule that is most fun to run."
    else:
        other = max(real["wins"], key=lambda label: abs(wins[label] - wins[first]))
        change = "weaken" if wins[other] < wins[first] else "strengthen"
        yield f"If you change from {first} to {other}, {change} the other side to keep this fight as it was."
