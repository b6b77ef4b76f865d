"""The report of `duel`."""

from collections.abc import Iterator

from whosup.lab import Progress
from whosup.lab.duel.best_bids import HP_CHARTED, best_bids
from whosup.lab.duel.bid_map import bid_map, bid_rows, in_words
from whosup.lab.duel.growth import SETTLED_SHARE, Growth, growth
from whosup.lab.duel.solve import Duel, Fall, solve
from whosup.lab.reports import charts
from whosup.lab.reports.odds_report import ignored_notes, title
from whosup.lab.reports.report import Cell, Column, Report, ReportTable, percent
from whosup.lab.scene.attacks import missing_defences
from whosup.lab.scene.lineup import Lineup

UP_TO = 30
_HP_EACH, _GAIN = Column("HP each"), Column("Gain over never bidding", "chance")


def duel_report(
    lineup: Lineup,
    progress: Progress = lambda done, total: None,
    foe_bids: bool = True,
    up_to: int = UP_TO,
) -> Report:
    """`up_to` is the least HP that the curves reach."""
    foes = [True, False] if foe_bids else [False]
    duel = solve(lineup, [(own, foe) for foe in foes for own in (True, False)], up_to, progress)
    own, foe = names = lineup.entrants[0].name, lineup.entrants[1].name
    win, never = duel.win((True, foe_bids)), duel.win((False, foe_bids))
    results = [result for fall in duel.falls for result in fall.results.values()]
    found = {"win": win, "never": never, "gain": max(0.0, win - never), "neither": duel.win((False, False))}
    report = Report(
        f"Duel: {own} against {foe}. {title(lineup)}",
        {"names": list(names), "foe": "best" if foe_bids else "never"} | found,
        warnings=[*lineup.warnings, *missing_defences(lineup, by_side=False)],
        notes=[*lineup.notes, *ignored_notes(lineup)],
        lineups=[lineup],
    )
    report.json |= {"exploitable": max(result.gap for result in results), "ignored": list(lineup.ignored)}
    against = {True: f"{foe} bids well", False: f"{foe} never bids"}
    columns = [
        Column("If", "text"),
        *(Column(f"{own} {how}", "chance") for how in ("bids well", "never bids")),
    ]
    rows: list[list[Cell]] = [
        [against[each], duel.win((True, each)), duel.win((False, each))] for each in foes
    ]
    report.tables.append(ReportTable(f"{own}'s chance to win", columns, rows))
    report.findings.append(
        f"{own} wins {percent(win)} if {against[foe_bids]}, against {percent(never)} by never bidding."
    )
    curves = {against[each]: growth(duel, each) for each in foes}
    _add_bids(report, duel, names, foe_bids)
    _add_growth(report, own, curves)
    if any(result.deadlocks for result in results):
        report.warnings.append(
            f"At some HP nobody can be hurt. A fight that never ends is a draw, and no win for {own}."
        )
    for name, side in zip(names[: 1 + foe_bids], (0, 1), strict=False):
        if not any(fall.arena.most_points[side] for fall in duel.falls):
            report.notes.append(f"{name} may not bid under {lineup.rule.name} as it is set.")
    return report


def _dice(fall: Fall) -> list[dict[str, int]]:
    return [build.rolled | rolls for build, rolls in zip(fall.arena.builds, fall.rolls, strict=True)]


def _described(fall: Fall, names: tuple[str, str]) -> Iterator[str]:
    for name, build, rolls in zip(names, fall.arena.builds, fall.rolls, strict=True):
        said = [*map(str, rolls.values()), *(f"{stat}={value}" for stat, value in build.rolled.items())]
        yield from [f"{name} rolls {', '.join(said)}"] if said else []
    yield f"{names[fall.lot]} has the lot"


def _add_bids(report: Report, duel: Duel, names: tuple[str, str], foe_bids: bool) -> None:
    best, never = (True, foe_bids), (False, foe_bids)
    report.json["falls"] = [
        {"rolls": _dice(fall), "lot": names[fall.lot], "chance": fall.chance}
        | {"win": fall.results[best].win, "never": fall.results[never].win}
        for fall in duel.falls
    ]
    gains = [round(fall.results[best].win - fall.results[never].win, 12) for fall in duel.falls]
    fall = duel.falls[shown := gains.index(max(gains))]
    about, healths = "; ".join(_described(fall, names)), [build.healths for build in fall.arena.builds]
    rounds, cut = best_bids(fall, best)
    if cut:
        report.notes.append(f"There are so many bids that only those up to {HP_CHARTED} HP are all listed.")
    report.json["shown"] = shown
    report.json["bids"] = [
        {"round": number, "hp": state, "bids": mixes}
        for number, states in rounds.items()
        for state, mixes in states.items()
    ]
    if rounds and len(duel.falls) > 1:
        report.notes.append(
            f"Chances are averaged over {len(duel.falls):,} falls of the dice. Bids are for the one where "
            f"{names[0]} gains most: {about}. Choose another with roll lines and lot=."
        )
    rows: list[list[Cell]] = []
    for number, states in rounds.items():
        when = _when(fall, number, list(rounds))
        for side in range(1 + foe_bids):
            if fall.arena.most_points[side]:
                heading = f"What {names[side]} should bid {when}"
                report.charts.append(bid_map(heading, about, names, states, side))
        rows += [[when, *row] for row in bid_rows(states)]
    start = min(healths[0]), min(healths[1])
    if len(healths[0]) == len(healths[1]) == 1 and start in rounds.get(fall.first_round, {}):
        opening = [in_words(mix) for mix in rounds[fall.first_round][start]]
        lead = "To open," if len(duel.falls) == 1 else "To open on those rolls,"
        report.findings.append(f"{lead} {names[0]} bids {opening[0]}, and {names[1]} {opening[1]}.")
    if rows:
        columns = [Column("When", "text"), *(Column(f"{name}'s HP") for name in names)]
        columns += [Column(f"{name} bids", "text") for name in names]
        report.tables.append(ReportTable("Best bids, wherever they are not both 0", columns, rows))


def _when(fall: Fall, number: int, numbers: list[int]) -> str:
    bids = fall.arena.rule.bids
    if bids and bids.once:
        return "for the whole fight"
    if number == numbers[-1]:
        return "each round" if len(numbers) == 1 else f"from round {number}"
    return f"in round {number}" if number else "in the surprise round"


def _add_growth(report: Report, own: str, curves: dict[str, Growth]) -> None:
    main = next(iter(curves.values()))
    rows = list(zip(range(1, len(main.win) + 1), main.win, main.gain, main.bids, strict=True))
    report.json["growth"] = [dict(zip(("hp", "win", "gain", "bids"), row, strict=True)) for row in rows]
    report.json["settled"] = main.settled
    if not any(any(curve.bids) for curve in curves.values()):
        report.findings.append(f"With equal HP, up to {len(rows)} each, {own} should never bid.")
        return
    share = Column("Falls of the dice", "chance")
    gains = [(label, hp, y) for label, curve in curves.items() for hp, y in enumerate(curve.gain, 1)]
    shares = [(label, hp, y) for label, curve in curves.items() for hp, y in enumerate(curve.bids, 1)]
    report.charts.append(charts.lines(f"What {own} gains by bidding, as HP grows", _HP_EACH, _GAIN, gains))
    if several := len(report.json["falls"]) > 1:
        report.charts.append(
            charts.lines(f"How often {own} should bid, as HP grows", _HP_EACH, share, shares)
        )
    columns = [_HP_EACH, Column(f"{own} wins", "chance"), _GAIN, Column("Falls with a bid", "chance")]
    report.tables.insert(1, ReportTable("As both have more HP", columns, rows))
    if main.settled is None:
        verdict = f"Bidding is still a decision at {len(rows)} HP each: the best bid changes with HP. "
        report.findings.append(f"{verdict}--up-to looks further.")
        return
    nearly = f"in {percent(SETTLED_SHARE)} of falls or more, " * several
    nearly += "after the opening, " * (len({state["round"] for state in report.json["bids"]}) > 1)
    report.findings.append(
        f"Bidding stops being a decision at {main.settled} HP each: {nearly}the best bid is the same "
        f"from there to {len(rows)} HP, where it adds {percent(main.gain[-1])} to {own}'s chance."
    )
