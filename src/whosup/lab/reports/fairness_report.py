"""The report of `fairness`: what HP buys as a stat or setting grows, as written and with each fix."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from whosup.errors import Refused, quoted
from whosup.lab import Progress
from whosup.lab.odds.fairness import Sway, sway
from whosup.lab.odds.outcomes import order_reads
from whosup.lab.reports import charts
from whosup.lab.reports.odds_findings import rounded
from whosup.lab.reports.odds_report import ignored_notes, title
from whosup.lab.reports.report import Column, Report, ReportTable, whole_percent
from whosup.lab.scene.axes import Axis, plotted, read_axis
from whosup.lab.scene.lineup import Lineup

CELL_LIMIT = 200
_AS_WRITTEN = "as written"


def _fixed(lineup: Lineup, axis: Axis | None, value: str, cure: str) -> Lineup:
    """A fix is a setting or stat, as in price=2; or "up to 3d8", which stops the varied thing there."""
    if (cap := cure.removeprefix("up to ")) != cure:
        if axis is None or cap not in axis.values:
            raise Refused(f"{quoted(cap)} is not among the values that are tried")
        return axis.applied(lineup, min(value, cap, key=list(axis.values).index))
    lineup = axis.applied(lineup, value) if axis else lineup
    if cure == _AS_WRITTEN:
        return lineup
    if "=" not in cure or len((change := read_axis(lineup, cure)).values) > 1:
        raise Refused(f'a fix is one value, like price=2, or a cap, like "up to 3d8"; not {quoted(cure)}')
    return change.applied(lineup, change.values[0])


def _without_paying(lineup: Lineup, places: tuple[int, int], axis: Axis | None) -> Fraction | None:
    """Someone with 1 HP cannot bid. That tells us nothing if HP, or what is varied, also move the order."""
    payer = frozenset(member.id for member in lineup.entrants[places[0]].members)
    if (axis and axis.key != "hp") or order_reads(lineup.rule) & {"hp", "max_hp"}:
        return None
    return sway(Axis("hp", payer, "hp", ()).applied(lineup, "1"), *places, 1).before


def _findings(
    found: Mapping[tuple[str, str], Sway],
    who: str,
    other: str,
    axis: Axis | None,
    rounds: int,
    unpaid: Fraction | None,
) -> Iterator[str]:
    """`found` is by fix and value."""
    plain = {value: result for (fix, value), result in found.items() if fix == _AS_WRITTEN}
    ranked = sorted(plain, key=lambda value: (plain[value].before, plain[value].bonus_rounds))
    least, most = plain[ranked[0]], plain[top := ranked[-1]]
    at_top = f" with {axis.in_words(top)}" if axis else ""
    opening = f"If {other} does not bid back, {who} can pay HP to go before them in round 1. That works in"
    if axis and least.before != most.before:
        opening += f" {whole_percent(least.before)} of fights with {axis.in_words(ranked[0])}, and in"
        opening += f" {whole_percent(most.before)}{at_top}."
    else:
        opening += f" {whole_percent(most.before)} of fights" + (
            f", whatever the {axis.in_words()}." if axis else "."
        )
    if most.bonus_rounds:
        opening += (
            f" Or{at_top}, the HP would buy about "
            f"{rounded(round(most.bonus_rounds, 1))} extra turns in {rounds} rounds."
        )
    yield opening
    if unpaid is not None:
        yield f"Without paying, {who} would be first in {whole_percent(unpaid)}."
    fixes = {fix: found[fix, top] for fix, _ in found if fix != _AS_WRITTEN}
    if not fixes:
        yield "If that is too much, try a fix: a higher price, a limit on each bid, or fewer HP."
        return
    best = min(fixes, key=lambda fix: (fixes[fix].before, fixes[fix].bonus_rounds))
    if fixes[best].before < most.before:
        yield (
            f'To curb this, use "{best}"{", the strongest of the fixes tried" * (len(fixes) > 1)}: '
            f"{who}'s chance to act before {other} falls from {whole_percent(most.before)} "
            f"to {whole_percent(fixes[best].before)}."
        )
    else:
        yield f"No fix lowers {who}'s chance to act before {other}{at_top}, so try a stronger one."


def _fix_notes(fixes: Sequence[str], axis: Axis | None, lineup: Lineup) -> Iterator[str]:
    for fix in fixes:
        if axis and fix.startswith("up to "):
            yield f'The fix "{fix}" stops {axis.in_words()} from going past {fix.removeprefix("up to ")}.'
        else:
            change = read_axis(lineup, fix)
            field = change.field(lineup)
            yield from [f'The fix "{fix}" changes {change.key}: {field.about}.'] * bool(field.about)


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
        raise Refused(f"the values times the fixes are over the limit of {CELL_LIMIT}")
    lineups = {(cure, value): _fixed(lineup, axis, value, cure) for cure in cures for value in values}
    found = {}
    for done, (cell, fixed) in enumerate(lineups.items()):
        progress(done, len(lineups))
        found[cell] = sway(fixed, *places, rounds)
    json = {cure: {value: vars(found[cure, value]) for value in values} for cure in cures}
    report = Report(
        f"What {who}'s HP buy: {title(lineup)}",
        {"cures": json, "ignored": list(lineup.ignored)},
        [
            *_findings(found, who, other, axis, rounds, _without_paying(lineup, places, axis)),
            *_fix_notes(cures[1:], axis, lineup),
        ],
        lineups=[lineup],
        flag_advice=["Name each fix with --cure SETTING=VALUE."] * (len(cures) == 1),
    )
    across, x = Column(axis.label if axis else "Who", "text"), plotted(values)
    buying = f"if {who} buys an extra turn whenever they can for {rounds} rounds"
    measures = {
        "before": (
            f"{who} can act before {other}",
            Column("Chance, in the first round", "chance"),
            f"The chance that {who} can afford a bid that puts them ahead in the first round.",
        ),
        "share": (
            f"{who}'s share of their side's turns",
            Column(f"Share, over {rounds} rounds", "chance"),
            f"Their part of all their side's turns, {buying}.",
        ),
        "bonus_rounds": (
            f"Rounds of bonus turns that {who} can afford",
            Column(f"Rounds, of {rounds}"),
            f"The average number of rounds with an extra turn, {buying}.",
        ),
    }
    if not any(result.bonus_rounds for result in found.values()):
        del measures["share"], measures["bonus_rounds"]
        report.notes.append(f"{who} never gets an extra turn here, so their HP buy only an earlier one.")
    for key, (heading, measure, meaning) in measures.items():
        rows = [[value, *(json[cure][value][key] for cure in cures)] for value in values]
        columns = [Column(cure, measure.kind, meaning) for cure in cures]
        report.tables.append(ReportTable(heading, [across, *columns], rows))
        points = [(cure, x[v], json[cure][v][key]) for cure in cures for v in values]
        bars = [(cure, "", json[cure][values[0]][key]) for cure in cures]
        report.charts.append(
            charts.lines(heading, across, measure, points) if axis else charts.bars(heading, measure, bars)
        )
    report.notes += [
        f"A bid is HP paid to act sooner. Only {who} bids, as freely as the rule allows but never their last "
        "HP, and nobody is hit. The figures are exact, over every roll.",
        *[f'"{_AS_WRITTEN.capitalize()}" is the rule unchanged. Each other column tries one fix.']
        * (len(cures) > 1),
        *lineup.notes,
        *ignored_notes(lineup),
    ]
    report.warnings += lineup.warnings
    return report
