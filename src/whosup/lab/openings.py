"""When each entrant's first action lands, as a distribution over ranks in the engine's own order."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import product
from math import prod

from whosup.fight.board import Env
from whosup.fight.count import LANDING, TURN
from whosup.fight.state import Rank
from whosup.formula.chances import Budget, Weights, mixture, summed
from whosup.lab.falls import EVALUATION, Falls, combine
from whosup.lab.lineup import Lineup
from whosup.lab.race import NEVER

_ARRIVED = 10**12

Shared = tuple[dict[str, int], dict[str, int]]
"""A side's rolls, for the opening round and for the one after a surprise round."""


def number_depth(lineup: Lineup) -> int:
    """How much of a rank is its count, or its round and number."""
    return 1 if lineup.rule.on_count else 2


def surprise_round(lineup: Lineup) -> str | None:
    """The kind of surprise, if the fight opens with a surprise round."""
    return lineup.surprise if any(entrant.surprised for entrant in lineup.entrants) else None


def worlds(
    lineup: Lineup, everyone: list[Falls], budget: Budget
) -> Iterator[tuple[int, list[Weights[Rank]]]]:
    """The entrants' ranks for each fall of the rolls that sides share. Given that, they are independent."""
    sides: dict[str, list[tuple[Shared, int]]] = {}
    sizes = Counter(falls.entrant.side for falls in everyone)
    for falls in everyone:
        if (side := falls.entrant.side) not in sides:
            # Someone alone on a side shares with nobody, so a free-for-all is one world.
            sides[side] = list(_shared(lineup, falls)) if sizes[side] > 1 else [(({}, {}), 1)]
    budget.spend(EVALUATION * len(everyone) * prod(map(len, sides.values())), "every mix of the sides' rolls")
    known: dict[tuple[int, str], Weights[Rank]] = {}
    for mix in product(*sides.values()):
        shared = {side: rolls for side, (rolls, _) in zip(sides, mix, strict=True)}
        ranks: list[Weights[Rank]] = []
        for place, falls in enumerate(everyone):
            rolls = shared[falls.entrant.side]
            if (key := (id(falls), repr(rolls))) not in known:
                known[key] = _ranks(lineup, falls, rolls)
            budget.spend(30 * len(known[key]), f"ranking {len(everyone):,} combatants")
            lot = lot_rank(lineup, place)
            ranks.append({rank if rank == NEVER else rank + lot: ways for rank, ways in known[key].items()})
        yield prod(ways for _, ways in mix), ranks


def lot_rank(lineup: Lineup, place: int) -> Rank:
    lot = lineup.entrants[place].lot
    return (place,) if lineup.rule.chosen["ties"] != "lot" else (1,) if lot is None else (0, lot, place)


def _shared(lineup: Lineup, falls: Falls) -> Iterator[tuple[Shared, int]]:
    rule = lineup.rule
    env = rule.env(falls.entrant.stats)
    dice = {name: falls.roll(roll, env) for name, roll in rule.rolls.items() if roll.by_side}
    # One roll can stand for both rounds', unless round 0's decides who is left for round 1.
    twice = bool(dice) and surprise_round(lineup) is not None
    twice = twice and bool(rule.surprise or rule.rounds.has_turn.reads - {"taken"})
    again = {name: totals for name, totals in dice.items() if twice and rule.rolls[name].each == "round"}
    for opening, ways in combine(dice, falls.budget):
        for later, more in combine(again, falls.budget):
            yield (opening, opening | later), ways * more


def _ranks(lineup: Lineup, falls: Falls, shared: Shared) -> Weights[Rank]:
    if lineup.rule.on_count:
        return mixture((ways, _on_count(falls, fate)) for fate, ways in falls.fates())
    kind = surprise_round(lineup)
    return mixture((ways, _in_rounds(falls, fate, shared[1], kind)) for fate, ways in falls.fates(shared[0]))


def _on_count(falls: Falls, fate: Env) -> Weights[Rank]:
    starts, timing = falls.first_turn(fate), falls.timing(fate, falls.entrant.actions[0])
    landings = summed(
        ((when.lands, LANDING if 0 < when.lands < when.next else TURN), ways) for when, ways in timing.items()
    )
    falls.budget.spend(20 * len(starts) * len(landings), "every first turn with every action's length")
    # Whoever acted sooner has arrived sooner; before a first turn, nobody has.
    fresh = falls.ties(fate | {"arrival": 0})
    arrives = any("arrival" in tie.reads for tie in falls.rule.ties)
    acted = {start: falls.ties(fate | {"arrival": _ARRIVED + start}) for start in starts if arrives}
    return summed(
        ((start + lands, kind, *(acted.get(start, fresh) if lands else fresh)), a * b)
        for start, a in starts.items()
        for (lands, kind), b in landings.items()
    )


def _in_rounds(falls: Falls, fate: Env, later: Mapping[str, int], kind: str | None) -> Weights[Rank]:
    def rank(round: int, env: Env) -> Rank:
        turns = falls.turns(env)
        return (round, falls.rule.rounds.sign * turns[0], *falls.ties(env)) if turns else NEVER

    ordinary = summed((rank(1, env), ways) for env, ways in falls.scored(fate | dict(later)))
    if kind is None:
        return ordinary
    return mixture(
        (ways, {rank(0, env): 1} if falls.acts_in_surprise_round(env, kind) else ordinary)
        for env, ways in falls.scored(fate)
    )
