"""The long jobs. Each answers a question in workshop_questions.html, whose fields are its options.

The server imports this file, so whatever needs NumPy is imported inside a function.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from whosup.errors import Refused, quoted, unknown
from whosup.formula.chances import TooMuchWork
from whosup.lab import Progress, need
from whosup.lab.odds import tune
from whosup.lab.odds.curve import curve
from whosup.lab.odds.fairness import ROUNDS
from whosup.lab.reports.curve_report import curve_report
from whosup.lab.reports.fairness_report import fairness_report
from whosup.lab.reports.odds_report import title
from whosup.lab.reports.report import Report
from whosup.lab.reports.tune_report import tune_report
from whosup.lab.scene.axes import Axis, read_axis
from whosup.lab.scene.lineup import Entrant, Lineup
from whosup.lab.simulate.fighters import PICKS, Cast
from whosup.rules.fields import Field, whole
from whosup.rules.rule import require
from whosup.web.workshop import fighting
from whosup.web.workshop.advice import for_the_page
from whosup.web.workshop.draft import Bench
from whosup.web.workshop.pickers import (
    Changeables,
    Options,
    first_foe,
    given,
    next_value,
    sides,
    slider_range,
    stat_axis,
    values_of,
)
from whosup.web.workshop.tasks import Study

if TYPE_CHECKING:
    from whosup.lab.reports.sweep_report import SweptCell
    from whosup.lab.simulate.outcome import Outcome

EVEN_CHANCE = 50
HIT_DICE = range(1, 9)
_TRIALS = 200
# The same dice each time, so that a change in the result is the rule's doing.
_SEED = 1


class _Fights:
    """A party made ready to fight, with the options that every question about simulated fights takes."""

    def __init__(self, lineup: Lineup, options: Options) -> None:
        need("llvmlite", "playing fights out")
        lineup, self.assumed = _able_to_fight(lineup)
        self.lineup = fighting.with_tactics(lineup, options)
        typed = given(options, "fights").replace(",", "")
        self.number = whole(typed, "the number of fights", low=1) if typed else None
        self.picks = given(options, "picks", "fair")
        if self.picks not in PICKS:
            raise unknown("way of picking", self.picks, PICKS)

    def play(self, progress: Progress) -> "Outcome":
        from whosup.lab.simulate.run import simulate

        return simulate(Cast(self.lineup, picks=self.picks), self.number, _SEED, progress=progress)

    def sweep(self, axes: Sequence[Axis], progress: Progress) -> list["SweptCell"]:
        from whosup.lab.simulate.sweep import sweep

        return list(sweep(self.lineup, axes, self.number, _SEED, progress=progress, picks=self.picks))

    def swept_report(self, axes: Sequence[Axis], progress: Progress) -> Report:
        from whosup.lab.reports.sweep_report import sweep_report

        return self.finished(sweep_report(self.lineup, axes, self.sweep(axes, progress), _SEED))

    def finished(self, report: Report) -> Report:
        report.findings = [*map(for_the_page, report.findings)]
        report.warnings = [*self.assumed, *map(for_the_page, report.warnings)]
        return report


def _able_to_fight(lineup: Lineup) -> tuple[Lineup, list[str]]:
    """The lineup with what it lacks filled in, and the warnings that say so."""
    how = "To give one, add words such as hit=65% deals=1d8+3 to their line on the Party tab."
    lineup, of_attacks = fighting.with_attacks(lineup, how)
    lineup, of_hp = fighting.with_hp(lineup)
    return lineup, [*of_attacks, *of_hp]


def who_wins(bench: Bench, options: Options, progress: Progress) -> Report:
    """A script may also name things to sweep in `vary` and `and`, as in party.hp=5..20."""
    fights = _Fights(bench.lineup, options)
    from whosup.lab.reports.simulate_report import simulation_report

    typed = given(options, "vary"), given(options, "and")
    if axes := [read_axis(fights.lineup, text, simulated=True) for text in typed if text]:
        return fights.swept_report(axes, progress)
    return fights.finished(simulation_report(fights.play(progress), _SEED))


def deadlier(bench: Bench, options: Options, progress: Progress) -> Report:
    mine, other = bench.lineup, bench.rival
    if other is None:
        raise Refused("pick a rule to compare with")
    if (other.rule.text, other.rule.chosen) == (mine.rule.text, mine.rule.chosen):
        raise Refused("those are the same rule; move a setting, or pick another rule to compare with")
    labels = [f"“{title(other)}”", f"“{title(mine)}”"]
    if labels[0] == labels[1]:
        labels = [f"“{other.rule.name}”", f"“{mine.rule.name}”"]
    each = [_Fights(other, options), _Fights(mine, options)]
    from whosup.lab.reports.deadliness_report import deadliness_report
    from whosup.lab.simulate.sweep import part_of

    outcomes = {labels[done]: fights.play(part_of(progress, done, 2)) for done, fights in enumerate(each)}
    return each[1].finished(deadliness_report(outcomes, _SEED))


def fair_fight(bench: Bench, options: Options, progress: Progress) -> Report:
    fights = _Fights(bench.lineup, options)
    from whosup.lab.reports.sweep_report import balance_report
    from whosup.lab.simulate.sweep import WinTarget

    known = sides(fights.lineup)
    if (side := given(options, "side", known[0])) not in known:
        raise unknown("side", side, known)
    percent = Field("the chance to win", "number", min=0, max=100).read(given(options, "chance", EVEN_CHANCE))
    axes = [Changeables(bench.rule, fights.lineup, to_balance=True).axis(options)]
    target = WinTarget(side, int(percent or 0) / 100)
    return fights.finished(balance_report(fights.lineup, axes, fights.sweep(axes, progress), _SEED, target))


def worth_in_turns(bench: Bench, options: Options, progress: Progress) -> Report:
    lineup, span, wounded = bench.lineup, bench.span_under(bench.rule), options.get("wounded") == "yes"
    axis = Changeables(bench.rule, lineup, of_the_order=True).axis(options)
    try:
        return curve_report(curve(lineup, axis, progress, span, wounded=wounded))
    except TooMuchWork:
        return curve_report(curve(lineup, axis, progress, span, floats=True, wounded=wounded))


def worth_in_wins(bench: Bench, options: Options, progress: Progress) -> Report:
    fights = _Fights(bench.lineup, options)
    changes, suffixes = Changeables(bench.rule, fights.lineup), ["", "2"] if given(options, "what2") else [""]
    return fights.swept_report([changes.axis(options, suffix) for suffix in suffixes], progress)


def tactics(bench: Bench, options: Options, progress: Progress) -> Report:
    """Try each named tactic, and one formula, for one combatant or side."""
    fights = _Fights(bench.lineup, options)
    who = given(options, "who", sides(fights.lineup)[0])
    own = fighting.checked_formula(fights.lineup, given(options, "own", fighting.HARE), who)
    tried = list(dict.fromkeys([*fighting.TACTICS, own]))
    return fights.swept_report([stat_axis(fights.lineup, who, "tactic", tried)], progress)


def tournament(bench: Bench, options: Options, progress: Progress) -> Report:
    fights = _Fights(bench.lineup, options)
    from whosup.lab.reports.sweep_report import tournament_report
    from whosup.lab.simulate import sweep

    axes = sweep.tournament(fights.lineup)
    return fights.finished(tournament_report(fights.lineup, axes, fights.sweep(axes, progress), _SEED))


def _two(lineup: Lineup, options: Options) -> tuple[Entrant, Entrant]:
    """Those named or, by default, the first and their first foe."""
    who, other = given(options, "who"), given(options, "other")
    one = lineup.entrants[lineup.place_of(who) if who else 0]
    if (foe := first_foe(lineup, one)) is None:
        raise Refused("this needs two combatants")
    if (two := lineup.entrants[lineup.place_of(other)] if other else foe) is one:
        raise Refused("pick two different combatants")
    return one, two


def _pace_wanted(lineup: Lineup, options: Options) -> str:
    """The pickers' choice as a sentence for `read_target`. It is empty if a rule is to be matched."""
    if (aim := given(options, "aim", "rule")) == "rule":
        return ""
    number = given(options, aim, 1 if aim == "every" else 2)
    if not re.fullmatch(r"\d{0,6}\.?\d{1,6}", number):
        raise Refused(f"the pace needs a number above 0, such as 2 or 1.5, not {quoted(number)}")
    number = "0" * number.startswith(".") + number
    if aim == "every":
        unit = given(options, "unit", "round") + "s" * (number != "1")
        return f"{given(options, 'who', lineup.entrants[0].name)} every {number} {unit}"
    one, other = _two(lineup, options)
    return f"{one.name} {number} times as often as {other.name}"


def best_value(bench: Bench, options: Options, progress: Progress) -> Report:
    """A script may give the pace as a sentence, in `target`."""
    lineup, other = bench.lineup, None
    setting = require("setting", lineup.rule.settings, options.get("setting", ""))
    if target := given(options, "target") or _pace_wanted(lineup, options):
        targets = [tune.read_target(lineup, target)]
    elif other := bench.rival:
        targets = tune.like(lineup, other)
    else:
        raise Refused("pick a rule to compare with, or a pace for someone")
    values = values_of(setting, slider_range(setting), _TRIALS)
    return tune_report(tune.tune(lineup, [(setting.name, values)], targets, progress), other)


def duel(bench: Bench, options: Options, progress: Progress) -> Report:
    need("numba", "solving a duel")
    from whosup.lab.reports.duel_report import duel_report

    pair, assumed = _able_to_fight(replace(bench.lineup, entrants=_two(bench.lineup, options)))
    report = duel_report(pair, progress, options.get("never") != "yes")
    report.warnings[:0] = assumed
    return report


def fairness(bench: Bench, options: Options, progress: Progress) -> Report:
    """As the first one's Hit Dice go from 1 to 8. A script may list fixes in `cures`, with ; between."""
    one, other = _two(bench.lineup, options)
    die = whole(given(options, "die").lstrip("dD") or "8", "the Hit Die", low=1)
    vary = f"{one.name}.hp={','.join(f'{count}d{die}' for count in HIT_DICE)}"
    fixes = [fix.strip() for fix in options.get("cures", "").split(";") if fix.strip()]
    if most := given(options, "most"):
        fixes.append(f"up to {most}d{die}")
    if name := given(options, "setting"):
        setting = require("setting", bench.rule.settings, name)
        fixes.append(f"{name}={given(options, 'to') or next_value(bench.rule, setting)}")
    return fairness_report(bench.lineup, one.name, other.name, vary, fixes, ROUNDS, progress)


def deadly(bench: Bench, options: Options, progress: Progress) -> Report:
    """For the button on a prepared fight, where a combatant's form has the attacks and the tactic."""
    need("llvmlite", "playing fights out")
    from whosup.lab.reports.simulate_report import simulation_report
    from whosup.lab.simulate.run import simulate

    how = "To give one, open their sheet and fill in “Their attack”."
    lineup, assumed = fighting.with_attacks(bench.lineup, how)
    report = simulation_report(simulate(Cast(lineup), None, _SEED, progress=progress), _SEED)
    report.warnings += assumed
    return report


STUDIES: dict[str, Study] = {
    "simulate": who_wins,
    "deadlier": deadlier,
    "balance": fair_fight,
    "curve": worth_in_turns,
    "sweep": worth_in_wins,
    "tune": best_value,
    "tactics": tactics,
    "tournament": tournament,
    "duel": duel,
    "fairness": fairness,
}
