"""What a stat or a setting is worth: the odds at each of its values."""

from dataclasses import dataclass

from whosup.errors import Refused
from whosup.formula.chances import WORK_LIMIT, Budget, TooMuchWork
from whosup.lab import Progress
from whosup.lab.odds.lineup_odds import Odds, odds
from whosup.lab.odds.outcomes import NoTimePasses, order_formulas, order_reads
from whosup.lab.scene.axes import AlreadyDown, Axis
from whosup.lab.scene.lineup import Lineup


@dataclass(frozen=True)
class Curve:
    lineup: Lineup
    axis: Axis
    points: dict[str, Odds]
    """By the value, as it was typed."""
    left_out: dict[str, str]
    """The values that have no odds, each with the reason."""

    @property
    def owners(self) -> list[str]:
        """Those whose stat is varied. A setting belongs to everyone."""
        who = self.axis.who
        return [e.name for e in self.lineup.entrants if who is None or e.members[0].id in who]

    @property
    def is_read(self) -> bool:
        """Whether the values reach any formula that decides the order."""
        lineups = [point.lineup for point in self.points.values()]
        if self.axis.who is None:
            # A setting is folded into the formulas that use it.
            formulas = [[formula.tree for formula in order_formulas(each.rule)] for each in lineups]
            return any(trees != formulas[0] for trees in formulas)
        stat = self.lineup.rule.stats[self.axis.key]
        return not order_reads(self.lineup.rule).isdisjoint({stat.name, stat.sets, stat.plus})


def curve(
    lineup: Lineup,
    axis: Axis,
    progress: Progress = lambda done, total: None,
    span: int | None = None,
    floats: bool = False,
    wounded: bool = False,
) -> Curve:
    """Wounds count if `wounded`, and always in a sweep over HP or another track that damage changes."""
    values, points, left_out = list(dict.fromkeys(axis.values)), {}, {}
    if len(values) < 2:
        raise Refused(f"a curve needs two values or more, as in {axis.label}=1..5")
    wounded = wounded or (axis.who is not None and axis.key in ("hp", *lineup.rule.tracks))
    for done, value in enumerate(values):
        progress(done, len(values))
        # Each has an equal part of the budget, so a curve that cannot finish stops at its first value.
        budget = Budget(min(WORK_LIMIT, 5 * WORK_LIMIT // len(values)))
        try:
            varied = axis.applied(lineup, value, as_wound=True)
            points[value] = odds(varied, span, floats, wounded, in_full=False, budget=budget)
        except AlreadyDown:
            left_out[value] = "someone is down before the fight starts"
        except NoTimePasses:
            left_out[value] = "someone's turns take no time"
        except TooMuchWork as error:
            raise TooMuchWork(f"with {len(values):,} values, {error.cause}") from None
    if len(points) < 2:
        value, reason = next(iter(left_out.items()))
        raise Refused(f"too few values are left for a curve: with {axis.label}={value}, {reason}")
    return Curve(lineup, axis, points, left_out)
