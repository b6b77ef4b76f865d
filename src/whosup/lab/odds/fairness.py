"""What one character's HP can buy while nobody else bids: exactly, over every roll and every Hit Die."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from whosup.engine.board import Env
from whosup.engine.clocks.rounds.earning import Earned
from whosup.errors import Refused
from whosup.formula.chances import Budget, Weights, distribution, mixture, summed
from whosup.formula.link import Vocabulary
from whosup.lab.odds import race
from whosup.lab.odds.openings import lot_rank
from whosup.lab.odds.outcomes import POINTS_LIMIT, beyond_hp_and_dice, mean, order_reads, unhurt
from whosup.lab.odds.race import SortKey
from whosup.lab.odds.rounds import RoundOutcomes, scoring_of
from whosup.lab.scene.lineup import Entrant, Lineup

ROUNDS = 10
"""How long HP must last, unless another number is asked for."""

Purse = tuple[int, int, int]
"""HP, most HP, and the points of a bid that lasts the fight. The last is -1 until such a bid is made."""


@dataclass(frozen=True)
class Sway:
    before: Fraction
    """The chance that they can afford to act before the other in the first round."""
    share: Fraction
    """Of their side's turns, buying an extra turn whenever they can."""
    bonus_rounds: Fraction
    """The mean number of rounds in which they then have one."""


class _Bidder:
    def __init__(self, lineup: Lineup, entrant: Entrant, budget: Budget) -> None:
        rule = self.rule = lineup.rule
        if rule.bids is None or entrant.stats.get("hp") is None:
            no_bids = f"{rule.name} has no bids, so HP buy nothing; to see who goes first, use whosup odds"
            raise Refused(no_bids if rule.bids is None else f"{entrant.name} has no HP to bid")
        if reason := beyond_hp_and_dice(rule):
            raise Refused(
                f"what bids buy has no exact answer here, since {reason}; whosup simulate can estimate it"
            )
        if any(roll.by_side for roll in rule.rolls.values()):
            raise Refused("sides share a roll under this rule; whosup simulate can estimate what bids buy")
        self.scoring = scoring_of(rule)
        self.bids, self.falls, self.stats = (
            rule.bids,
            RoundOutcomes(rule, entrant, budget),
            unhurt(rule, entrant.stats),
        )
        dice = entrant.members[0].rolled_from.get("hp")
        hp = distribution(Vocabulary().link(dice), {}, budget) if dice else {int(self.stats["hp"] or 0): 1}
        self.starts = summed((max(1, value), ways) for value, ways in hp.items())
        self.reads_most = "max_hp" in order_reads(rule).union(*(limit.reads for limit in self.bids.formulas))
        self._turns: dict[tuple[object, ...], list[Earned]] = {}
        self._reads = sorted(order_reads(rule) | {"score"})

    def fates(self) -> Iterator[tuple[Env, int]]:
        return self.falls.rolled(self.rule.env(self.stats), "fight")

    def purses(self) -> Weights[Purse]:
        return summed(((hp, hp * self.reads_most, -1), ways) for hp, ways in self.starts.items())

    def rounds(self, fate: Env, purse: Purse) -> Iterator[tuple[Env, int]]:
        return self.falls.scored(fate | {"hp": purse[0], "max_hp": purse[1] or purse[0]})

    def offers(self, env: Env) -> range:
        """Nobody bids themselves down."""
        price = self.bids.cost(env, 1)
        alive = (int(env["hp"]) - 1) // price if price else POINTS_LIMIT
        return range(min(POINTS_LIMIT, self.bids.limit(env), alive) + 1)

    def paid(self, env: Env, points: int) -> Env:
        after = env | {"hp": int(env["hp"]) - self.bids.cost(env, points)}
        return (
            after | {"score": self.scoring.formula(after)}
            if self.scoring.live and "hp" in self._reads
            else after
        )

    def turns(self, env: Env, points: int) -> list[Earned]:
        self.falls.budget.spend(20, "every bid with every amount of HP")
        if (key := (points, *map(env.get, self._reads))) not in self._turns:
            self._turns[key] = self.falls.turns(env, points)
        return self._turns[key]

    def best_rank(self, env: Env) -> SortKey:
        paid = ((self.paid(env, points), points) for points in self.offers(env))
        return min(_rank(self.falls, after, self.turns(after, points), points) for after, points in paid)

    def buying(self, env: Env, purse: Purse) -> tuple[int, Purse]:
        """A round's turns with the cheapest bid for an extra one, if any will do, and what is left."""
        if purse[2] >= 0:
            return len(self.turns(env, purse[2])), purse
        points = next((n for n in self.offers(env) if len(self.turns(self.paid(env, n), n)) > 1), 0)
        after = self.paid(env, points)
        return len(self.turns(after, points)), (int(after["hp"]), purse[1], points if self.bids.once else -1)

    def over(self, fate: Env, rounds: int) -> tuple[Fraction, Fraction]:
        """The mean turns, and rounds with an extra one."""
        known: dict[Purse, Weights[tuple[int, Purse]]] = {}
        purses, turns, extra = self.purses(), Fraction(0), Fraction(0)
        for _ in range(rounds):
            self.falls.budget.spend(
                50 * len(purses), f"{rounds} rounds of bids", sum(purses.values()).bit_length()
            )
            for purse in purses.keys() - known.keys():
                known[purse] = summed(
                    (self.buying(env, purse), ways) for env, ways in self.rounds(fate, purse)
                )
            played = mixture((ways, known[purse]) for purse, ways in purses.items())
            turns += mean((taken, ways) for (taken, _), ways in played.items())
            extra += mean((taken > 1, ways) for (taken, _), ways in played.items())
            purses = summed((purse, ways) for (_, purse), ways in played.items())
        return turns, extra


def _rank(falls: RoundOutcomes, env: Env, turns: list[Earned], points: int = 0) -> SortKey:
    return falls.key_of(turns[0], env, points) if turns else race.NEVER


def sway(lineup: Lineup, who: int, other: int, rounds: int) -> Sway:
    budget, entrant = Budget(), lineup.entrants[who]
    if who == other:
        raise Refused("name two different combatants")
    bidder, rival = (
        _Bidder(lineup, entrant, budget),
        RoundOutcomes(lineup.rule, lineup.entrants[other], budget),
    )
    own = mixture(
        (a * b, summed((bidder.best_rank(env), ways) for env, ways in bidder.rounds(fate, purse)))
        for fate, a in bidder.fates()
        for purse, b in bidder.purses().items()
    )
    theirs = mixture(
        (a, summed((_rank(rival, env, rival.turns(env)), ways) for env, ways in rival.scored(fate)))
        for fate, a in rival.fates()
    )
    ranks: list[Weights[SortKey]] = [
        {
            rank if rank == race.NEVER else rank + lot_rank(lineup, place): ways
            for rank, ways in weights.items()
        }
        for place, weights in ((who, own), (other, theirs))
    ]
    played = [(bidder.over(fate, rounds), ways) for fate, ways in bidder.fates()]
    turns, extra = (mean((result[part], ways) for result, ways in played) for part in (0, 1))
    allies = [e for e in lineup.entrants if e.side == entrant.side and e is not entrant]
    turns *= len(entrant.members)
    whole = turns + rounds * sum(
        len(e.members) * RoundOutcomes(lineup.rule, e, budget).rate() for e in allies
    )
    return Sway(race.first(ranks)[0], turns / whole if whole else Fraction(0), extra)
