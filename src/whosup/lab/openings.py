"""When each entrant's first action lands, as a distribution over ranks in the engine's own order."""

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

_ARRIVED = 10**6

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
    for falls in everyone:
        if falls.entrant.side not in sides:
            sides[falls.entrant.side] = list(_shared(lineup, falls))
    budget.spend(EVALUATION * len(everyone) * prod(map(len, sides.values())), "every mix of the sides' rolls")
    known: dict[tuple[int, str], Weights[Rank]] = {}
    for mix in product(*sides.values()):
        shared = {side: rolls for side, (rolls, _) in zip(sides, mix, strict=True)}
        ranks: list[Weights[Rank]] = []
        for place, falls in enumerate(everyone):
            rolls = shared[falls.entrant.side]
            if (key := (id(falls), repr(rolls))) not in known:
                known[key] = _ranks(lineup, falls, rolls)
            lot = _lot(lineup, place)
            ranks.append({rank if rank == NEVER else rank + lot: ways for rank, ways in known[key].items()})
        yield prod(ways for _, ways in mix), ranks


def _lot(lineup: Lineup, place: int) -> Rank:
    lot = lineup.entrants[place].lot
    return (place,) if lineup.rule.chosen["ties"] != "lot" else (1,) if lot is None else (0, lot, place)


def _shared(lineup: Lineup, falls: Falls) -> Iterator[tuple[Shared, int]]:
    rule = lineup.rule
    env = rule.env(falls.entrant.stats)
    dice = {name: falls.roll(roll, env) for name, roll in rule.rolls.items() if roll.by_side}
    # Only a surprise test can tie round 0's roll to who is left for round 1.
    twice = bool(rule.surprise) and surprise_round(lineup) is not None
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
    falls.budget.spend(EVALUATION * len(starts) * len(timing), "every first turn with every action's length")

    def rank(start: int, lands: int, following: int) -> Rank:
        # Whoever acted sooner has arrived sooner; before a first turn, nobody has.
        ties = falls.ties(fate | {"arrival": _ARRIVED + start if lands else 0})
        return (start + lands, LANDING if 0 < lands < following else TURN, *ties)

    return summed(
        (rank(start, when.lands, when.next), a * b)
        for start, a in starts.items()
        for when, b in timing.items()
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
