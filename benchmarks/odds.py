"""Exact odds against icepool, and how who is first grows with the crowd."""

import sys
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from itertools import pairwise
from statistics import median

import icepool  # type: ignore[import-untyped]
from measure import Figure, cpu_seconds, ratio, report

from whosup.engine.loading import load
from whosup.formula.chances import Budget
from whosup.lab.odds import action_counts, openings
from whosup.lab.odds.clocks import outcomes_of
from whosup.lab.odds.lineup_odds import falls_of
from whosup.lab.scene.lineup import Lineup, line_up
from whosup.lab.scene.reading import read_scene
from whosup.rules.reading import builtin_text

SPAN = 3000
SAMPLES = 7


def lineup_of(*stats: str) -> Lineup:
    lines = ["rules sr-roundless", *(f"add N{place} {own}" for place, own in enumerate(stats))]
    return line_up(read_scene("\n".join(lines), "benchmark", lambda name: load(builtin_text(name), name)))


def ours(lineup: Lineup, floats: bool) -> Mapping[int, action_counts.Chance]:
    """From the rule's formulas, with nothing kept from an earlier call."""
    budget = Budget()
    sums = outcomes_of(lineup.rule, lineup.entrants[0], budget).action_sums(SPAN, None)
    return action_counts.within([sums], "the benchmark", budget, floats)[0]


def by_icepool(clip: bool, leap: bool) -> dict[int, Fraction]:
    """Running sums. `clip` merges the totals past the span; `leap` starts after the actions sure to fit."""
    wait = (36 - 7 - 2 @ icepool.d6).clip(1, None)
    step = wait + 5
    sure = (SPAN - wait.max_outcome()) // step.max_outcome() if leap else 0
    total, reached = wait + sure @ step, [Fraction(1)]
    while total.min_outcome() <= SPAN:
        reached.append(total.probability("<=", SPAN))
        total = (total.clip(None, SPAN + 1) if clip else total) + step
    last = enumerate((now - later for now, later in pairwise([*reached, Fraction(0)])), sure)
    return {number: chance for number, chance in last if chance}


def mean_seconds(work: Callable[[], object], times: int) -> float:
    return cpu_seconds(lambda: [work() for _ in range(times)]) / times


def against_icepool() -> list[Figure]:
    lineup = lineup_of("reaction=7 dice=2")
    ways = [partial(by_icepool, clip, leap) for clip in (False, True) for leap in (False, True)]
    exact, rough = ours(lineup, floats=False), ours(lineup, floats=True)
    if any(way() != exact for way in ways) or any(
        abs(float(rough.get(n, 0) - p)) > 2e-12 for n, p in exact.items()
    ):
        sys.exit("the answers differ")
    rounds = [
        [
            mean_seconds(partial(ours, lineup, False), 10),
            mean_seconds(partial(ours, lineup, True), 100),
            *map(cpu_seconds, ways),
        ]
        for _ in range(SAMPLES)
    ]
    as_fractions, as_floats, *theirs = (median(times) for times in zip(*rounds, strict=True))
    best = min(theirs)
    return [
        Figure(
            f"Actions in {SPAN:,} counts as {kind} / icepool's best",
            100 * seconds / best,
            "%",
            100 / target,
            f"{seconds * 1000:.2f} ms / {best * 1000:.0f} ms: {best / seconds:.0f} times as fast",
        )
        for kind, seconds, target in (("fractions", as_fractions, 10), ("floats", as_floats, 500))
    ]


def who_is_first(lineup: Lineup) -> None:
    budget = Budget()
    openings.first(list(openings.worlds(lineup, falls_of(lineup, budget), budget)), budget)


def crowds() -> Figure:
    """No two are alike. The five are spread through the fifty, so that their dice are as many."""
    stats = [f"reaction={1 + place // 4} dice={1 + place % 4}" for place in range(50)]
    few, many = lineup_of(*stats[2::11]), lineup_of(*stats)
    return ratio(
        "First among 50 / among 5",
        partial(mean_seconds, partial(who_is_first, few), 20),
        partial(mean_seconds, partial(who_is_first, many), 2),
        SAMPLES,
        150,
    )


if __name__ == "__main__":
    sys.exit(report([*against_icepool(), crowds()]))
