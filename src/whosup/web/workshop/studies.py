"""The long jobs. Each has a form in workshop_parts.html, whose fields are its options.

The server imports this file, so whatever needs NumPy is imported inside a function.
"""

from collections.abc import Mapping

from whosup.errors import Refused
from whosup.lab import tune
from whosup.lab.odds_report import ignored_notes
from whosup.lab.report import Report
from whosup.lab.tune_report import tune_report
from whosup.rules.fields import Field
from whosup.rules.rule import require
from whosup.web.workshop.draft import Bench
from whosup.web.workshop.tasks import Study
from whosup.web.workshop.worker import Progress

_TRIALS = 200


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


STUDIES: dict[str, Study] = {"tune": best_value}
