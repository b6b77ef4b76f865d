"""The long jobs. Each has a form in workshop_parts.html, whose fields are its options.

The server imports this file, so whatever needs NumPy is imported inside a function.
"""

from collections.abc import Mapping
from dataclasses import replace

from whosup.engine.parse_stats import as_typed
from whosup.errors import Refused
from whosup.lab import Progress, need
from whosup.lab.odds import tune
from whosup.lab.odds.fairness import ROUNDS
from whosup.lab.reports.fairness_report import fairness_report
from whosup.lab.reports.odds_report import ignored_notes
from whosup.lab.reports.report import Report
from whosup.lab.reports.tune_report import tune_report
from whosup.lab.scene.attacks import with_named_attacks
from whosup.lab.scene.axes import read_axis
from whosup.lab.scene.lineup import Entrant, Lineup
from whosup.rules.fields import Field, whole
from whosup.rules.rule import require
from whosup.web.workshop.draft import Bench
from whosup.web.workshop.parties import PLAIN_ATTACK
from whosup.web.workshop.tasks import Study

_TRIALS = 200
# The same dice each time, so that a change in the result is the rule's doing.
_SEED = 1


def slider_range(setting: Field) -> tuple[int, int]:
    """Its usual range or, failing that, one around its default. Either way it holds the default."""
    default = setting.default if isinstance(setting.default, int) else None
    middle = default if default is not None else setting.usual[0] if setting.usual else setting.min or 0
    reach = max(10, abs(middle))
    low, high = setting.usual or (min(0, middle - reach) if middle < 0 else 0, middle + reach)
    low = low if setting.min is None else max(low, setting.min)
    high = high if setting.max is None else min(high, setting.max)
    return min(low, middle), max(high, middle)


def _values(setting: Field) -> list[str]:
    if setting.kind == "number":
        low, high = slider_range(setting)
        return [*map(str, range(low, high, 1 + (high - low) // _TRIALS)), str(high)]
    if setting.kind == "formula":
        raise Refused(f"{setting.name} is a formula, and has no values to try")
    return list(setting.options) or ["no", "yes"]


def best_value(bench: Bench, options: Mapping[str, str], progress: Progress) -> Report:
    lineup, other, target = bench.lineup, bench.other, options.get("target", "").strip()
    setting = require("setting", lineup.rule.settings, options.get("setting", ""))
    if target:
        other, targets = None, [tune.read_target(lineup, target)]
    elif other:
        targets = tune.like(lineup, other)
    else:
        raise Refused("pick a rule to compare with, or type a target")
    report = tune_report(tune.tune(lineup, [(setting.name, _values(setting))], targets, progress))
    if other:
        report.title += f", to match {other.rule.file.title}"
        report.notes += [*other.notes, *ignored_notes(other)]
    return report


def _playable(bench: Bench) -> Lineup:
    need("numba", "playing fights out")
    return bench.lineup


def _fights(options: Mapping[str, str]) -> int | None:
    return (
        whole(typed.replace(",", ""), "fights", low=1)
        if (typed := options.get("fights", "").strip())
        else None
    )


def _simulated(lineup: Lineup, fights: int | None, progress: Progress) -> Report:
    from whosup.lab.reports import simulate_report
    from whosup.lab.simulate import fighters, run

    return simulate_report.simulation_report(
        run.simulate(fighters.Cast(lineup), fights, _SEED, progress=progress), _SEED
    )


def fights(bench: Bench, options: Mapping[str, str], progress: Progress) -> Report:
    """Plain, or swept over what `vary` and `and` name."""
    lineup = _playable(bench)
    from whosup.lab.reports import sweep_report
    from whosup.lab.simulate import sweep

    if axes := [
        read_axis(lineup, typed) for key in ("vary", "and") if (typed := options.get(key, "").strip())
    ]:
        cells = list(sweep.sweep(lineup, axes, _fights(options), _SEED, progress=progress))
        return sweep_report.sweep_report(lineup, axes, cells, _SEED)
    return _simulated(lineup, _fights(options), progress)


def tournament(bench: Bench, options: Mapping[str, str], progress: Progress) -> Report:
    lineup = _playable(bench)
    from whosup.lab.reports import sweep_report
    from whosup.lab.simulate import sweep

    axes = sweep.tournament(lineup)
    return sweep_report.tournament_report(
        lineup, axes, list(sweep.sweep(lineup, axes, None, _SEED, progress=progress)), _SEED
    )


def _two(lineup: Lineup, options: Mapping[str, str]) -> tuple[Entrant, Entrant]:
    """Those named or, by default, the first and their first foe."""
    who, other = (options.get(key, "").strip() for key in ("who", "other"))
    one = lineup.entrants[lineup.place_of(who) if who else 0]
    rest = sorted(
        (each for each in lineup.entrants if each is not one), key=lambda each: each.side == one.side
    )
    if not rest:
        raise Refused("this needs two combatants")
    return one, lineup.entrants[lineup.place_of(other)] if other else rest[0]


def duel(bench: Bench, options: Mapping[str, str], progress: Progress) -> Report:
    lineup = _playable(bench)
    from whosup.lab.reports.duel_report import duel_report

    return duel_report(
        replace(lineup, entrants=_two(lineup, options)), progress, options.get("never") != "yes"
    )


def fairness(bench: Bench, options: Mapping[str, str], progress: Progress) -> Report:
    """As the first one's Hit Dice go from 1 to 8."""
    one, other = _two(bench.lineup, options)
    die = whole(options.get("die", "").strip().lstrip("dD") or "8", "the Hit Die", low=1)
    vary = f"{one.name}.hp={','.join(f'{count}d{die}' for count in range(1, 9))}"
    cures = [cure.strip() for cure in options.get("cures", "").split(";") if cure.strip()]
    return fairness_report(bench.lineup, one.name, other.name, vary, cures, ROUNDS, progress)


def deadly(bench: Bench, options: Mapping[str, str], progress: Progress) -> Report:
    """A GM's fight seldom has attacks written in, so a plain one stands in."""
    lineup = with_named_attacks(_playable(bench))
    unarmed = [
        e for e in lineup.entrants if not any("deals" in e.stats | choice.stats for choice in e.actions)
    ]
    armed = (
        replace(e, members=tuple(replace(m, given=PLAIN_ATTACK | m.given) for m in e.members))
        if e in unarmed
        else e
        for e in lineup.entrants
    )
    report = _simulated(replace(lineup, entrants=tuple(armed)), None, progress)
    if unarmed:
        report.warnings.append(
            f"With no attack of their own, these are given {as_typed(PLAIN_ATTACK)}: "
            f"{', '.join(entrant.name for entrant in unarmed)}. Set theirs under For simulated fights."
        )
    return report


STUDIES: dict[str, Study] = {
    "tune": best_value,
    "simulate": fights,
    "tournament": tournament,
    "duel": duel,
    "fairness": fairness,
}
