"""All the odds of one lineup."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import combinations
from typing import Any

from whosup.engine.board import clock_of
from whosup.formula.chances import Budget, Weights
from whosup.lab.odds import action_counts, openings, race
from whosup.lab.odds.action_counts import Chance
from whosup.lab.odds.clocks import outcomes_of
from whosup.lab.odds.outcomes import Outcomes, order_reads, unhurt
from whosup.lab.odds.race import SortKey
from whosup.lab.scene.lineup import Entrant, Lineup

PAIRS_LIMIT = 30
"""With more entrants than this, places and pairs are left out: nobody could read them."""

Worlds = list[tuple[int, list[Weights[SortKey]]]]


@dataclass(frozen=True)
class CombatantOdds:
    """One entrant's odds. What the rule has no use for is None."""

    rate: Fraction
    seconds: Fraction | None
    """Between one turn and the next."""
    floor: Fraction | None
    bonus: Fraction | None
    bonus_cost: dict[int | None, Fraction] | None
    surprise: Fraction | None
    within: dict[int, Chance] | None = None
    share: Fraction = Fraction(0)
    """Of all actions, with each member of a mob counted."""
    first: Chance = Fraction(0)
    places: list[Fraction] | None = None
    beats: dict[str, tuple[Fraction, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Odds:
    lineup: Lineup
    combatants: dict[str, CombatantOdds]
    span: int | None
    exact: bool
    notes: list[str]


def likeness(lineup: Lineup, entrant: Entrant, health: bool = True) -> str:
    """Equal for entrants whom the rule cannot tell apart."""
    rule, reads = lineup.rule, order_reads(lineup.rule) - (set() if health else {"hp", "max_hp"})
    env, dice = rule.env(unhurt(rule, entrant.stats)), entrant.members[0].rolled_from
    stats = {
        name: dice.get("hp" if name == "max_hp" else name, env[name]) for name in sorted(reads & env.keys())
    }
    return repr((stats, entrant.actions))


def falls_of(lineup: Lineup, budget: Budget) -> list[Outcomes]:
    """One for each entrant; those who are alike on one side share theirs, and the work."""
    made: dict[object, Outcomes] = {}
    return [
        made.setdefault(
            (e.side, e.surprised, e.opportunist, likeness(lineup, e)), outcomes_of(lineup.rule, e, budget)
        )
        for e in lineup.entrants
    ]


def odds(lineup: Lineup, span: int | None = None, floats: bool = False) -> Odds:
    budget, notes = Budget(), list(lineup.notes)
    everyone = falls_of(lineup, budget)
    worked = {falls: _own(lineup, falls) for falls in dict.fromkeys(everyone)}
    worlds = list(openings.worlds(lineup, everyone, budget))
    if span is not None:
        spanned = zip(worked.items(), _within(lineup, list(worked), span, budget, floats), strict=True)
        worked = {falls: replace(own, within=chances) for (falls, own), chances in spanned}
    owns = [worked[falls] for falls in everyone]
    actions = [own.rate * len(entrant.members) for own, entrant in zip(owns, lineup.entrants, strict=True)]
    total = sum(actions) or 1
    owns = [
        replace(own, share=taken / total, first=chance)
        for own, taken, chance in zip(owns, actions, first(worlds, budget, floats), strict=True)
    ]
    if len(owns) <= PAIRS_LIMIT and sum(race.order_steps(ranks) for _, ranks in worlds) <= budget.left:
        owns = _with_order(lineup, owns, worlds)
    else:
        notes.append(f"Places and pairs are left out past {PAIRS_LIMIT} combatants, or past the work budget.")
    if lineup.rule.supplied or lineup.rule.has_triggers_that_act:
        notes.append(
            "These odds take each combatant alone, as they are in round 1. They leave out what the rule's "
            "triggers change, and what its formulas read of the fight; simulate includes both."
        )
    if any(entrant.rolls for entrant in lineup.entrants):
        notes.append("These odds are over every fall of the dice, so the queued rolls are not used.")
    notes += [
        f"The members of {entrant.name} differ, and all are taken to be like {entrant.members[0].name}."
        for entrant in lineup.entrants
        if len({likeness(lineup, replace(entrant, members=(m,)), False) for m in entrant.members}) > 1
    ]
    named = {entrant.name: own for entrant, own in zip(lineup.entrants, owns, strict=True)}
    return Odds(lineup, named, span, not floats, notes)


def _within(
    lineup: Lineup, everyone: list[Outcomes], span: int, budget: Budget, floats: bool
) -> list[dict[int, Chance]]:
    sums = [falls.action_sums(span, openings.surprise_round(lineup)) for falls in everyone]
    return action_counts.within(
        sums, f"counting the actions in {span:,} {clock_of(lineup.rule).unit}s", budget, floats
    )


def _own(lineup: Lineup, falls: Outcomes) -> CombatantOdds:
    seconds, rate, costs = lineup.rule.seconds, falls.rate(), falls.bonus_cost()
    return CombatantOdds(
        rate,
        seconds / rate if seconds and rate else None,
        falls.floor(),
        falls.bonus(),
        {cost: Fraction(ways, sum(costs.values())) for cost, ways in costs.items()} if costs else None,
        falls.surprise(lineup.surprise),
    )


def _averaged(worlds: Worlds, results: list[Any]) -> list[Any]:
    if len(worlds) == 1:
        return list(results[0])
    total = sum(ways for ways, _ in worlds)
    shares = [Fraction(ways, total) for ways, _ in worlds]
    return [sum(a * b for a, b in zip(shares, column, strict=True)) for column in zip(*results, strict=True)]


def first(worlds: Worlds, budget: Budget, floats: bool = False) -> list[Chance]:
    exact, rough = map(sum, zip(*(race.first_steps(ranks) for _, ranks in worlds), strict=True))
    budget.spend(rough if floats else exact, f"who is first among {len(worlds[0][1]):,}", floats=rough)
    return _averaged(worlds, [race.first_in_floats(r) if floats else race.first(r) for _, r in worlds])


def _with_order(lineup: Lineup, owns: list[CombatantOdds], worlds: Worlds) -> list[CombatantOdds]:
    size, depth = len(owns), race.NUMBER_DEPTH
    places = [race.places(ranks) for _, ranks in worlds]
    beats: list[dict[str, tuple[Fraction, ...]]] = [{} for _ in owns]
    for one, other in combinations(range(size), 2):
        result = tuple(_averaged(worlds, [race.duel(ranks[one], ranks[other], depth) for _, ranks in worlds]))
        beats[one][lineup.entrants[other].name], beats[other][lineup.entrants[one].name] = (
            result,
            result[::-1],
        )
    return [
        replace(own, places=_averaged(worlds, [world[who] for world in places]), beats=beats[who])
        for who, own in enumerate(owns)
    ]
