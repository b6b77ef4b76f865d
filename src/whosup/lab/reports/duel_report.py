"""The report of `duel`."""

from collections.abc import Iterator, Sequence

from whosup.lab import Progress
from whosup.lab.duel.best_bids import HP_CHARTED, Mix, best_bids
from whosup.lab.duel.bid_map import bid_map, bid_rows
from whosup.lab.duel.growth import SETTLED_SHARE, Growth, growth
from whosup.lab.duel.solve import Duel, Fall, solve
from whosup.lab.reports import charts
from whosup.lab.reports.odds_report import ignored_notes, title
from whosup.lab.reports.report import Cell, Column, Report, ReportTable, whole_percent
from whosup.lab.scene.attacks import missing_defences
from whosup.lab.scene.lineup import Lineup
from whosup.text import plural

UP_TO = 30
_WORTH_NOTICING = 0.05
"""A gain of one win in twenty."""
_HP_EACH = Column("HP each", meaning="Both start the duel with this many HP.")
_GAIN = Column(
    "Gain over never bidding",
    "chance",
    "The chance to win with the best bids, less the chance with no bids. 2% is two more wins in 100 duels.",
)
_BIDS_WELL = (
    'To "bid well" is to make the bid that wins most often, knowing both sides\' rolls and HP but not '
    "the other's bid. Every chance is worked out exactly, over all the ways that the dice can land."
)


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
        *(Column(f"{own} {how}", "chance", _BIDS_WELL) for how in ("bids well", "never bids")),
    ]
    rows: list[list[Cell]] = [
        [against[each], duel.win((True, each)), duel.win((False, each))] for each in foes
    ]
    report.tables.append(ReportTable(f"{own}'s chance to win", columns, rows))
    report.findings += _conclusion(lineup, win, never, foe_bids)
    curves = {against[each]: growth(duel, each) for each in foes}
    _add_bids(report, duel, names, foe_bids)
    _add_growth(report, own, curves, lineup.rule.bids is not None)
    if any(result.deadlocks for result in results):
        report.warnings.append(
            f"At some HP nobody can be hurt. A fight that never ends is a draw, and no win for {own}."
        )
    for name, side in zip(names[: 1 + foe_bids], (0, 1), strict=False):
        if lineup.rule.bids and not any(fall.arena.most_points[side] for fall in duel.falls):
            report.notes.append(f"{name} may not bid under this rule as it is set.")
    return report


def _conclusion(lineup: Lineup, win: float, never: float, foe_bids: bool) -> Iterator[str]:
    """Who wins, and then whether the bids are worth having."""
    own, foe = (entrant.name for entrant in lineup.entrants)
    wins = f"{own} wins {whole_percent(win)} of duels against {foe}"
    if not lineup.rule.bids:
        yield f"{wins}."
        yield "This rule has no bids, so the dice and the stats decide. To shift the odds, change a stat."
        return
    how = "when both bid well" if foe_bids else f"by bidding well when {foe} never bids"
    yield f"{wins} {how}, and {whole_percent(never)} if {own} never bids. A bid spends HP to act sooner."
    more = round(100 * (win - never))
    worth = f"about {plural(more, 'more win')} in 100" if more > 0 else "less than one more win in 100"
    if win - never >= _WORTH_NOTICING:
        yield f"Bidding is worth {worth}, so make sure that whoever plays {own} knows when to bid."
    else:
        yield (
            f"Bidding is worth {worth}, so a player who ignores it loses little. If you want it to "
            "decide duels, change what a bid costs or buys, and solve the duel again."
        )


def _dice(fall: Fall) -> list[dict[str, int]]:
    return [build.rolled | rolls for build, rolls in zip(fall.arena.builds, fall.rolls, strict=True)]


def _described(fall: Fall, names: tuple[str, str]) -> str:
    """Such as "Mira rolls 6, Brand rolls 9, and Mira wins ties"."""
    rolled = ""
    for name, build, rolls in zip(names, fall.arena.builds, fall.rolls, strict=True):
        said = [*map(str, rolls.values()), *(f"{stat}={value}" for stat, value in build.rolled.items())]
        rolled += f"{name} rolls {' and '.join(said)}, " if said else ""
    return f"{rolled}{'and ' * bool(rolled)}{names[fall.lot]} wins ties"


def _add_bids(report: Report, duel: Duel, names: tuple[str, str], foe_bids: bool) -> None:
    best, never = (True, foe_bids), (False, foe_bids)
    report.json["falls"] = [
        {"rolls": _dice(fall), "lot": names[fall.lot], "chance": fall.chance}
        | {"win": fall.results[best].win, "never": fall.results[never].win}
        for fall in duel.falls
    ]
    gains = [round(fall.results[best].win - fall.results[never].win, 12) for fall in duel.falls]
    fall = duel.falls[shown := gains.index(max(gains))]
    about, healths = _described(fall, names), [build.healths for build in fall.arena.builds]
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
            f"The duel can begin in {len(duel.falls):,} ways, by the opening rolls and who wins a tie. The "
            f"chances cover them all. The best bids are for the one where {names[0]} gains most by bidding: "
            f"{about}. To see another, fix the dice with roll= and the tie with lot= on the add lines."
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
        report.findings.append(_opening(names, rounds[fall.first_round][start], about * bool(duel.falls[1:])))
    if rows:
        columns = [Column("When", "text"), *(Column(f"{name}'s HP") for name in names)]
        meaning = "A bid is in points, each of which moves the bidder's initiative by 1."
        if any(len(mix) > 1 for states in rounds.values() for mixes in states.values() for mix in mixes):
            meaning += " Where there is a choice, pick at random by the chances in brackets, so that the"
            meaning += " other cannot count on your bid."
        columns += [Column(f"{name} bids", "text", meaning) for name in names]
        report.tables.append(ReportTable("Best bids, wherever they are not both 0", columns, rows))


def _opening(names: tuple[str, str], mixes: Sequence[Mix], rolls: str) -> str:
    """The best first bids. `rolls` says which opening rolls they are for, unless those are fixed."""

    def bid(mix: Mix) -> str:
        if len(mix) == 1:
            return plural(points, "point") if (points := next(iter(mix))) else "nothing"
        return " or ".join(
            f"{points} ({whole_percent(chance)} of the time)" for points, chance in mix.items()
        )

    bids = f"{names[0]} should open by bidding {bid(mixes[0])}, and {names[1]} {bid(mixes[1])}."
    return f"Bids help {names[0]} most when {rolls}. Then {bids}" if rolls else bids


def _when(fall: Fall, number: int, numbers: list[int]) -> str:
    bids = fall.arena.rule.bids
    if bids and bids.once:
        return "for the whole fight"
    if number == numbers[-1]:
        return "each round" if len(numbers) == 1 else f"from round {number}"
    return f"in round {number}" if number else "in the surprise round"


def _add_growth(report: Report, own: str, curves: dict[str, Growth], has_bids: bool) -> None:
    main = next(iter(curves.values()))
    rows = list(zip(range(1, len(main.win) + 1), main.win, main.gain, main.bids, strict=True))
    report.json["growth"] = [dict(zip(("hp", "win", "gain", "bids"), row, strict=True)) for row in rows]
    report.json["settled"] = main.settled
    if not any(any(curve.bids) for curve in curves.values()):
        if has_bids:
            report.findings.append(f"With equal HP, up to {len(rows)} each, {own} should never bid.")
        return
    share = Column("Worth a bid", "chance", f"The share of opening rolls on which {own} should bid.")
    gains = [(label, hp, y) for label, curve in curves.items() for hp, y in enumerate(curve.gain, 1)]
    shares = [(label, hp, y) for label, curve in curves.items() for hp, y in enumerate(curve.bids, 1)]
    report.charts.append(charts.lines(f"What {own} gains by bidding, as HP grows", _HP_EACH, _GAIN, gains))
    if several := len(report.json["falls"]) > 1:
        report.charts.append(
            charts.lines(f"How often {own} should bid, as HP grows", _HP_EACH, share, shares)
        )
    columns = [_HP_EACH, Column(f"{own} wins", "chance"), _GAIN, share]
    report.tables.insert(1, ReportTable("As both have more HP", columns, rows))
    if main.settled is None:
        report.findings.append(
            f"The best bid depends on how hurt the two are, even at {len(rows)} HP each, so players have "
            "a real choice to make."
        )
        report.flag_advice.append("To look at tougher duellists, give --up-to a higher HP.")
        return
    when = " after the opening" * (len({state["round"] for state in report.json["bids"]}) > 1)
    nearly = f", on {whole_percent(SETTLED_SHARE)} of opening rolls or more" * several
    report.findings.append(
        f"Once both have {main.settled} HP or more (up to the {len(rows)} that were tried), the best "
        f"bid{when} no longer depends on HP{nearly}."
        + f" {own} should then bid on {whole_percent(main.bids[-1])} of opening rolls."
        * several
    )
