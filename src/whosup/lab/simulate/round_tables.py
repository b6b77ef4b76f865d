"""A round rule's scores, turns and bids, tabled. Scores here are signed so that a bid always adds."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import groupby, islice

from whosup.engine.board import Env
from whosup.engine.clocks.rounds.earning import Earned
from whosup.formula.chances import Budget
from whosup.lab.odds.outcomes import POINTS_LIMIT, order_reads
from whosup.lab.odds.race import SortKey, sort_key
from whosup.lab.odds.rounds import in_rounds, rounds_of, scoring_of
from whosup.lab.simulate.conditions import HEALTH, Untabled
from whosup.lab.simulate.fighters import Cast, Fighter
from whosup.lab.simulate.layout import NEVER, Tables
from whosup.lab.simulate.tables import Record, Stance, Tabling, ranked, seen
from whosup.rules.rule import Rule


class _Rounds(Tabling):
    def __init__(self, cast: Cast) -> None:
        super().__init__(cast)
        self.ranks: list[SortKey | None] = []
        self._grids: dict[Hashable, int] = {}
        rounds = self._earning = rounds_of(self.rule).earning
        formulas = [rounds.number, rounds.has_turn, *self.rule.ties, *self.rule.surprise.values()]
        self._reads = frozenset().union(*(formula.reads for formula in formulas))

    def add_turns(self, fighter: Fighter, record: Record, stances: list[Stance]) -> None:
        falls, rounds = in_rounds(fighter.falls), self._earning
        falls.budget = Budget(10**12)
        envs = [next(falls.scored(stance.env))[0] for stance in stances]
        for stance, env in zip(stances, envs, strict=True):
            stance.record.update(self._bids(stance), score=-rounds.sign * int(env["score"]))
            self.add_moves(stance, [{}] * len(fighter.pattern))
        scores = [stance.record["score"] for stance in stances]
        reach = range(min(scores), max(scores) + max(stance.record.get("most", 0) for stance in stances) + 1)
        costs = tuple(
            self.rule.actions[c.action].cost(falls.with_choice(envs[0], c)) for c in fighter.pattern
        )
        alike = {seen(env, self._reads - {"score"}): env for env in envs}
        self.spend(len(alike) * len(reach))
        turns = self._most_turns(alike.values(), reach, costs)
        # A column for each turn, one for having had them all, and two more for the surprise round.
        record |= {
            "stride": max(1, turns) + 3,
            "spoils": any(self.rule.actions[c.action].spoils for c in falls.declared),
        }
        tested = fighter.entrant.surprised and not fighter.entrant.opportunist
        for stance, env in zip(stances, envs, strict=True):
            key = seen(env, self._reads - {"score"}), reach, costs, tested, turns
            if key not in self._grids:
                self._grids[key] = len(self.ranks) - reach.start * record["stride"]
                self.spend(len(reach) * record["stride"])
                for score in reach:
                    self.ranks += self._row(env, -rounds.sign * score, costs, max(1, turns), tested)
            stance.record["keys"] = self._grids[key]
            stance.record["bonus"] = self._bonus_bid(stance.record, record["stride"]) if turns > 1 else 0

    def _bonus_bid(self, stance: Record, stride: int) -> int:
        row = stance["keys"] + stance["score"] * stride
        rows = (row + points * stride for points in range(stance.get("most", 0) + 1))
        return next((points for points, at in enumerate(rows) if all(self.ranks[at : at + 2])), 0)

    def _bids(self, stance: Stance) -> Record:
        bids, env, fighter = self.rule.bids, stance.env, stance.fighter
        if bids is None or fighter.tactic.aim == "never" or not bids.who(env):
            return {}
        price, most_hp = bids.cost(env, 1), max(hp for (hp, _), _ in fighter.healths())
        most = min(
            POINTS_LIMIT,
            bids.most(env) if bids.most else POINTS_LIMIT,
            most_hp // price if price else POINTS_LIMIT,
        )
        return {"price": price, "keep": max(0, bids.keep(env)) if price else 0, "most": max(0, most)}

    def _turns(self, env: Env, score: int, costs: tuple[int, ...]) -> Iterator[Earned | None]:
        """The turn, if any, that follows each count of turns taken, without end."""
        taken = spent = 0
        while True:
            yield self._earning.turn(env, score, taken, spent)
            taken, spent = taken + 1, max(0, spent + costs[taken % len(costs)])

    def _most_turns(self, envs: Iterable[Env], reach: range, costs: tuple[int, ...]) -> int:
        """All scores side by side, since a wound can move someone from one to another in mid-round."""
        runs = [self._turns(env, -self._earning.sign * score, costs) for env in envs for score in reach]
        turns = 0
        while any(list(map(next, runs))):
            self.spend(len(runs))
            turns += 1
        return turns

    def _row(
        self, env: Env, score: int, costs: tuple[int, ...], turns: int, tested: bool
    ) -> list[SortKey | None]:
        tie = self.rule.tie(env := env | {"score": score})
        row: list[SortKey | None] = [
            turn and sort_key(turn.rank._replace(tie=tie))
            for turn in islice(self._turns(env, score, costs), turns)
        ]
        test = self.rule.surprise.get(self.cast.lineup.surprise)
        return [*row, None, row[0] if not tested or (test and test(env)) else None, None]


def _need_plain_scores(rule: Rule) -> None:
    clock = rounds_of(rule)
    if clock.deck or clock.order.key or clock.earning.steps.all:
        raise Untabled("its order comes from cards, tokens, picks or steps")
    spoils = any(action.spoils for action in rule.actions.values())
    if rule.simultaneous and (spoils or order_reads(rule) & HEALTH):
        raise Untabled("its simultaneous turns can be spoiled, or moved by wounds")


def round_tables(cast: Cast) -> Tables:
    _need_plain_scores(rule := cast.rule)
    tabling = _Rounds(cast)
    by_fighter = groupby(tabling.stances, key=lambda stance: stance.fighter)
    for record, (fighter, stances) in zip(tabling.fighters, by_fighter, strict=True):
        tabling.add_turns(fighter, record, list(stances))
    places = ranked(rank for rank in tabling.ranks if rank)
    # Simultaneous turns are those whose keys are equal above the `instant_shift`.
    instants, tie_bits = ranked(rank[:2] for rank in places), len(places).bit_length()
    if rule.simultaneous:
        places = {rank: instants[rank[:2]] << tie_bits | place for rank, place in places.items()}
    return tabling.finish(
        [places[rank] << 2 * tabling.who_bits if rank else NEVER for rank in tabling.ranks],
        instant_shift=(tie_bits + 2 * tabling.who_bits) * rule.simultaneous,
        first_round=0 if cast.lineup.opens_with_surprise else 1,
        live=scoring_of(rule).live,
        rolls_again=any(roll.each == "round" for roll in rule.rolls.values()),
        bids=rule.bids is not None and any(fighter.tactic.aim != "never" for fighter in cast.fighters),
        bids_once=bool(rule.bids and rule.bids.once),
        bids_in_surprise=bool(rule.bids and rule.bids.in_surprise),
    )
