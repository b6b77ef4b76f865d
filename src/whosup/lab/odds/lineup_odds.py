"""All the odds of one lineup."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TypeVar

from whosup.engine.board import clock_of
from whosup.errors import Refused
from whosup.formula.chances import Budget
from whosup.lab.odds import action_counts, openings
from whosup.lab.odds.action_counts import Chance, Sums, TurnSum
from whosup.lab.odds.clocks import opening_of, outcomes_of
from whosup.lab.odds.openings import PAIRS_LIMIT, Opening
from whosup.lab.odds.outcomes import Inexact, Outcomes, hp_lost, order_reads, unhurt
from whosup.lab.scene.lineup import Entrant, Lineup

_T = TypeVar("_T")


@dataclass(frozen=True)
class CombatantOdds:
    """One entrant's odds. What the rule has no use for, or what could not be worked out, is None."""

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
    first: Chance | None = None
    places: list[Fraction] | None = None
    beats: dict[str, tuple[Fraction, ...]] = field(default_factory=dict)
    first_slot: Chance | None = None
    joker: Fraction | None = None


@dataclass(frozen=True)
class SideOdds:
    """What holds for a whole side, whichever of its members it chooses."""

    rate: Fraction
    first: Chance
    within: dict[int, Chance] | None


@dataclass(frozen=True)
class Odds:
    lineup: Lineup
    combatants: dict[str, CombatantOdds]
    span: int | None
    exact: bool
    notes: list[str]
    sides: dict[str, SideOdds]
    any_joker: Fraction | None
    chosen: bool
    """People choose the order."""
    wounded: bool
    """Wounds were counted."""
    wounds_ignored: list[str]
    """Those whose wounds were not counted, and would have changed their odds."""


def likeness(lineup: Lineup, entrant: Entrant, health: bool = True, wounded: bool = False) -> str:
    """Equal for entrants whom the rule cannot tell apart."""
    rule, reads = lineup.rule, order_reads(lineup.rule) - (set() if health else {"hp", "max_hp"})
    sheet = entrant.stats if wounded else unhurt(rule, entrant.stats)
    env, dice = rule.env(sheet), entrant.members[0].rolled_from
    stats = {
        name: dice.get("hp" if name == "max_hp" else name, env[name]) for name in sorted(reads & env.keys())
    }
    return repr((stats, entrant.actions, "hp" in reads and hp_lost(sheet)))


def falls_of(lineup: Lineup, budget: Budget, wounded: bool = False) -> list[Outcomes]:
    """One for each entrant; those who are alike on one side share theirs, and the work."""
    made: dict[object, Outcomes] = {}
    return [
        made.setdefault(
            (e.side, e.surprised, e.opportunist, likeness(lineup, e, wounded=wounded)),
            outcomes_of(lineup.rule, e, budget, wounded),
        )
        for e in lineup.entrants
    ]


def odds(
    lineup: Lineup,
    span: int | None = None,
    floats: bool = False,
    wounded: bool = False,
    in_full: bool = True,
    budget: Budget | None = None,
) -> Odds:
    """`span` asks for the actions within so many counts or rounds, and `in_full` for places and pairs."""
    budget, notes = budget or Budget(), list(lineup.notes)
    everyone = falls_of(lineup, budget, wounded)
    worked = {falls: _own(lineup, falls) for falls in dict.fromkeys(everyone)}
    if span is not None:
        try:
            sums = [falls.action_sums(span, openings.surprise_round(lineup)) for falls in worked]
            spanned = zip(worked.items(), _within(lineup, sums, span, budget, floats), strict=True)
            worked = {falls: replace(own, within=chances) for (falls, own), chances in spanned}
        except Inexact as error:
            notes.append(f"The number of actions over several rounds is not worked out, since {error.cause}.")
    opening = opening_of(lineup, everyone, budget, floats, in_full)
    owns = _among_others(lineup, [worked[falls] for falls in everyone], opening)
    notes += opening.notes
    if in_full and opening.first and not (opening.places or opening.gap_explained):
        notes.append(f"Places and pairs are left out past {PAIRS_LIMIT} combatants, or past the work budget.")
    return Odds(
        lineup,
        {entrant.name: own for entrant, own in zip(lineup.entrants, owns, strict=True)},
        span,
        not floats,
        [*notes, *_assumptions(lineup, wounded)],
        _sides(lineup, owns, opening, span, budget, floats),
        opening.any_joker,
        opening.chosen,
        wounded,
        [] if wounded else list(_slowed_by_wounds(lineup, budget)),
    )


def _within(
    lineup: Lineup, sums: list[Sums], span: int, budget: Budget, floats: bool
) -> list[dict[int, Chance]]:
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


def _among_others(lineup: Lineup, owns: list[CombatantOdds], opening: Opening) -> list[CombatantOdds]:
    """Add the figures that depend on who else is in the fight."""

    def of(who: int, figures: Sequence[_T] | None) -> _T | None:
        return figures[who] if figures else None

    actions = [own.rate * len(entrant.members) for own, entrant in zip(owns, lineup.entrants, strict=True)]
    total = sum(actions) or 1
    beats: list[dict[str, tuple[Fraction, ...]]] = [{} for _ in owns]
    for (one, other), result in opening.beats.items():
        beats[one][lineup.entrants[other].name] = result
        beats[other][lineup.entrants[one].name] = result[::-1]
    return [
        replace(
            own,
            share=actions[who] / total,
            first=of(who, opening.first),
            places=of(who, opening.places),
            beats=beats[who],
            first_slot=of(who, opening.first_slot),
            joker=of(who, opening.jokers),
        )
        for who, own in enumerate(owns)
    ]


def _sides(
    lineup: Lineup,
    owns: list[CombatantOdds],
    opening: Opening,
    span: int | None,
    budget: Budget,
    floats: bool,
) -> dict[str, SideOdds]:
    rates, within = openings.by_side(lineup, [own.rate for own in owns]), {}
    if span is not None and opening.side_turns:
        sums: list[Sums] = [[(1, TurnSum({0: 1}, turns, span))] for turns in opening.side_turns.values()]
        within = dict(zip(opening.side_turns, _within(lineup, sums, span, budget, floats), strict=True))
    return {side: SideOdds(rates[side], first, within.get(side)) for side, first in opening.sides.items()}


def _assumptions(lineup: Lineup, wounded: bool) -> Iterator[str]:
    if lineup.rule.has_triggers_that_act or lineup.rule.supplied:
        yield (
            "These odds take each combatant alone, as they are in round 1. They leave out what the rule's "
            "triggers change during a fight, and what its formulas read of the fight; simulated fights "
            "include both."
        )
    if any(entrant.rolls for entrant in lineup.entrants):
        yield "These odds are over every way that the dice can fall, so the queued rolls are not used."
    for entrant in lineup.entrants:
        members = (replace(entrant, members=(member,)) for member in entrant.members)
        if len({likeness(lineup, member, wounded, wounded) for member in members}) > 1:
            model = entrant.members[0].name
            yield f"The members of {entrant.name} differ, and all are taken to be like {model}."


def _slowed_by_wounds(lineup: Lineup, budget: Budget) -> Iterator[str]:
    matters: dict[str, bool] = {}
    for entrant in lineup.entrants:
        if (key := likeness(lineup, entrant, wounded=True)) == likeness(lineup, entrant):
            continue
        if key not in matters:
            try:
                whole, hurt = (outcomes_of(lineup.rule, entrant, budget, w).profile() for w in (False, True))
                matters[key] = whole != hurt
            except Refused:
                # The order reads the wound, and nothing shows that it is harmless.
                matters[key] = True
        if matters[key]:
            yield entrant.name
