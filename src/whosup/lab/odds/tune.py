"""Searching settings for the nearest match to another rule, or to stated targets."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise, product
from math import inf, log, prod, sqrt

from whosup.engine.board import clock_of
from whosup.errors import Refused, quoted
from whosup.formula.chances import WORK_LIMIT, Budget, TooMuchWork
from whosup.lab import Progress
from whosup.lab.odds.clocks import outcomes_of
from whosup.lab.odds.lineup_odds import likeness
from whosup.lab.odds.outcomes import NoTimePasses, evaluation
from whosup.lab.scene.axes import TRIAL_LIMIT, too_many
from whosup.lab.scene.lineup import Lineup
from whosup.rules.fields import Value
from whosup.rules.rule import require

_NUMBER = r"(\d{1,9}(?:\.\d{1,6})?(?:/\d{1,9})?)"
_EVERY = re.compile(rf"(.+?) (?:acts )?(?:every|once in) (?:{_NUMBER} ?)?(s|sec|second|count|round)s?", re.I)
_TIMES = re.compile(rf"(.+?) (?:acts )?(?:{_NUMBER} ?(?:x|×|times)|(twice)|)(?: ?as often as| as) (.+)", re.I)
TARGET_FORMS = (
    '"Guard every 3 seconds" (or counts, or rounds), "Samurai 2 times as often as Guard", or "party wins 60%"'
)


@dataclass(frozen=True)
class Target:
    """`who`'s rate should be `wanted`: in turns a round or, with `against`, times that of another."""

    label: str
    who: int
    wanted: Fraction
    against: int | None = None
    unit: str = "round"


@dataclass(frozen=True)
class Trial:
    settings: dict[str, Value]
    ratios: list[float]
    """What each target got, over what it wanted."""
    rates: dict[str, Fraction]
    floors: dict[str, Fraction]

    @property
    def misfit(self) -> float:
        return sqrt(
            sum(log(ratio) ** 2 if 0 < ratio < inf else inf for ratio in self.ratios) / len(self.ratios)
        )


@dataclass(frozen=True)
class Tuning:
    lineup: Lineup
    targets: list[Target]
    trials: list[Trial]

    @property
    def best(self) -> Trial:
        return min(self.trials, key=lambda trial: trial.misfit)

    @property
    def straddle(self) -> tuple[Trial, Trial] | None:
        """The best and its neighbour, if a lone target falls between two values of a lone setting."""
        best = self.best
        if len(self.targets) > 1 or len(best.settings) > 1:
            return None
        beside = ((a, b) for a, b in pairwise(self.trials) if best in (a, b) and a.misfit + b.misfit < inf)
        return next(((a, b) for a, b in beside if (a.ratios[0] - 1) * (b.ratios[0] - 1) < 0), None)


def is_about_winning(target: str) -> bool:
    """Such a target, as "party wins 60%", needs simulated fights."""
    return bool(re.search(r"(?i)\swins?\b", target)) and not (
        _EVERY.fullmatch(target) or _TIMES.fullmatch(target)
    )


def read_target(lineup: Lineup, text: str) -> Target:
    def who(name: str) -> int:
        with suppress(Refused):
            return lineup.place_of(name)
        return lineup.place_of(re.sub("^the ", "", name, flags=re.I))

    def number(words: str | None) -> Fraction:
        top, _, bottom = (words or "1").partition("/")
        if not (Fraction(top) and int(bottom or 1)):
            raise Refused(f"the number in {quoted(text)} must be above 0")
        return Fraction(top) / int(bottom or 1)

    text = " ".join(text.split())
    if every := _EVERY.fullmatch(text):
        unit = {"c": "count", "r": "round", "s": "second"}[every[3][0].lower()]
        return Target(text, who(every[1]), 1 / number(every[2]), unit=unit)
    if times := _TIMES.fullmatch(text):
        return Target(text, who(times[1]), Fraction(2) if times[3] else number(times[2]), who(times[4]))
    raise Refused(f"a target is like {TARGET_FORMS}")


def like(lineup: Lineup, other: Lineup) -> list[Target]:
    """Each one's rate under the other rule. Those who act alike under both count once."""
    theirs, budget = {entrant.name: entrant for entrant in other.entrants}, Budget()
    targets: dict[tuple[str, str], Target] = {}
    for place, entrant in enumerate(lineup.entrants):
        if match := theirs.get(entrant.name):
            key = likeness(lineup, entrant, health=False), likeness(other, match, health=False)
            if key not in targets:
                targets[key] = Target(entrant.name, place, outcomes_of(other.rule, match, budget).rate())
    # No ratio can say how near someone is to never acting.
    return [target for target in targets.values() if target.wanted]


def tune(
    lineup: Lineup,
    vary: Sequence[tuple[str, list[str]]],
    targets: list[Target],
    progress: Progress = lambda done, total: None,
) -> Tuning:
    ranges = {require("setting", lineup.rule.settings, name).name: values for name, values in vary}
    if len(ranges) < len(vary):
        raise Refused("a setting is varied twice; give its values once, as in base=10..60 or base=10,22,36")
    if not targets:
        raise Refused("there is nothing to aim at: nobody has a turn under the other rule")
    if (count := prod(map(len, ranges.values()))) > TRIAL_LIMIT:
        raise too_many(count)
    trials = []
    for mix in product(*ranges.values()):
        try:
            # Each has an equal part of the budget, so a search that cannot finish stops at its first trial.
            budget = Budget(min(WORK_LIMIT, 5 * WORK_LIMIT // count))
            trials.append(_trial(lineup, dict(zip(ranges, mix, strict=True)), targets, budget))
        except TooMuchWork as error:
            raise TooMuchWork(f"with {count:,} trials, {error.cause}") from None
        progress(len(trials), count)
    tuning = Tuning(lineup, targets, trials)
    if tuning.best.misfit == inf:
        raise Refused("under every one of these settings, someone never acts or never stops")
    return tuning


def _trial(lineup: Lineup, typed: Mapping[str, str], targets: list[Target], budget: Budget) -> Trial:
    lineup = lineup.with_settings(typed)
    rule = lineup.rule
    budget.spend(evaluation(rule) * (len(lineup.entrants) + 100), f"a rate for {len(lineup.entrants):,}")
    settings = {name: rule.chosen[name] for name in typed}
    keys = [likeness(lineup, entrant) for entrant in lineup.entrants]
    alike = {
        key: outcomes_of(rule, entrant, budget) for key, entrant in zip(keys, lineup.entrants, strict=True)
    }
    try:
        rate = {key: falls.rate() for key, falls in alike.items()}
    except NoTimePasses:
        return Trial(settings, [inf] * len(targets), {}, {})
    floor = {key: chance for key, falls in alike.items() if (chance := falls.floor()) is not None}
    names = {entrant.name: key for key, entrant in zip(keys, lineup.entrants, strict=True)}

    def ratio(target: Target) -> float:
        wanted = target.wanted * clock_of(rule).in_a_round(rule, target.unit)
        wanted *= 1 if target.against is None else rate[keys[target.against]]
        return float(rate[keys[target.who]] / wanted) if wanted else inf

    return Trial(
        settings,
        list(map(ratio, targets)),
        {name: rate[key] for name, key in names.items()},
        {name: floor[key] for name, key in names.items() if floor},
    )
