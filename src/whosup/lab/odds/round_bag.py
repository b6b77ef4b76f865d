"""Exact odds in rounds whose turns are drawn from a bag."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import combinations, islice
from math import comb

from whosup.engine.board import Env
from whosup.engine.clocks.rounds.earning import Earned
from whosup.engine.clocks.rounds.orders.bag import TOKEN_LIMIT, BagOrder
from whosup.errors import Refused
from whosup.formula.chances import Budget, Weights
from whosup.formula.tree import SUPPLIED
from whosup.lab.odds.openings import PAIRS_LIMIT, Opening, by_side
from whosup.lab.odds.outcomes import Inexact, Outcomes
from whosup.lab.odds.rounds import RoundOutcomes, refined, rounds_of
from whosup.lab.scene.lineup import Lineup
from whosup.text import listed

_DRAWN = f"{SUPPLIED}tokens drawn"


def drawn(tokens: int, ends: int) -> Weights[int]:
    """How many of someone's tokens come out before any end token. Other tokens make no difference."""
    if not ends:
        return {tokens: 1}
    # After that many and one end token, the rest of theirs and the other end tokens lie in any order.
    return {count: comb(tokens - count + ends - 1, ends - 1) for count in range(tokens + 1)}


class BagOutcomes(RoundOutcomes):
    """Each token is taken to go to whoever put it in, even if it is pooled."""

    orders = (BagOrder,)

    @cached_property
    def bag(self) -> BagOrder:
        order = rounds_of(self.rule).order
        assert isinstance(order, BagOrder)
        return order

    def tokens(self, env: Env) -> int:
        """Someone who could not use a token puts none in."""
        count = max(0, self.bag.tokens(env)) if next(self.earned(env), None) else 0
        if count > TOKEN_LIMIT:
            raise Refused(f"{self.entrant.name} would have {count} tokens, over the limit of {TOKEN_LIMIT}")
        return count

    def scored(self, fate: Env) -> Iterator[tuple[Env, int]]:
        return refined(
            (ways, [(env | {_DRAWN: n}, w) for n, w in drawn(self.tokens(env), self.bag.end_tokens).items()])
            for env, ways in super().scored(fate)
        )

    def turns(self, env: Env, points: int = 0) -> list[Earned]:
        return list(islice(self.earned(env, points), int(env[_DRAWN]) if _DRAWN in env else None))

    def fixed_tokens(self, surprise: str | None = None) -> int:
        """What they put in for an ordinary round, or for a surprise round of this kind."""
        before_drawing = super().scored
        counts = {
            self.tokens(env)
            if surprise is None or self.acts_in_surprise_round(env | {_DRAWN: 1}, surprise)
            else 0
            for fate, _ in self.fates()
            for env, _ in before_drawing(fate)
        }
        if len(counts) > 1:
            raise Inexact("dice decide what goes into the bag")
        return counts.pop()

    @property
    def pooled(self) -> bool:
        return any(self.bag.pooled(fate) for fate, _ in self.fates())


def by_tokens(lineup: Lineup, everyone: list[Outcomes], budget: Budget, in_full: bool) -> Opening:
    """The order of everyone's first turns, however many rounds they take to come.

    Whoever has not acted yet has all their tokens in the bag, whether or not it has been refilled.
    So the end tokens make no difference to that order.
    """
    players = [outcomes for outcomes in everyone if isinstance(outcomes, BagOutcomes)]
    ends, opening = players[0].bag.end_tokens, Opening()
    pools = Counter(e.side for e, player in zip(lineup.entrants, players, strict=True) if player.pooled)
    if shared := [side for side, size in pools.items() if size > 1]:
        opening.notes.append(
            f"Some sides pool their tokens ({listed(shared)}), and choose who uses each. Their members' own "
            "figures are those that they would have if each token went to whoever put it in."
        )
    with opening.leaving_out():
        tokens = [player.fixed_tokens() for player in players]
        first = [Fraction(count, sum(tokens) or 1) for count in tokens]
        if lineup.opens_with_surprise:
            early = [player.fixed_tokens(lineup.surprise) for player in players]
            empty = Fraction(ends, sum(early) + ends) if any(early) else 1
            first = [
                Fraction(count, sum(early) + ends or 1) + empty * later
                for count, later in zip(early, first, strict=True)
            ]
        opening.first = first
        # Where a rule limits each one's turns, a pool's turns depend on who is given them.
        if shared and not players[0].earning.has_turn.reads & {"taken", "spent"}:
            opening.sides = by_side(lineup, opening.first)
            if not lineup.opens_with_surprise:
                opening.side_turns = {side: drawn(n, ends) for side, n in by_side(lineup, tokens).items()}
        if in_full and lineup.opens_with_surprise:
            raise Inexact("the surprised put their tokens in a round later")
        steps = 5 * len(set(tokens)) * len(tokens) ** 2 * sum(tokens)
        if in_full and len(tokens) <= PAIRS_LIMIT and steps <= budget.left:
            rows = {count: _places(count, tokens) for count in set(tokens)}
            opening.places = [rows[count] for count in tokens]
            opening.beats = {
                (a, b): (Fraction(x, x + y or 1), Fraction(not x + y), Fraction(y, x + y or 1))
                for (a, x), (b, y) in combinations(enumerate(tokens), 2)
            }
    return opening


def _places(own: int, everyone: Sequence[int]) -> list[Fraction]:
    """The chance of each place for one of `everyone`, each of whom has so many tokens.

    Give each token a random number from 0 to 1, and draw the highest first. If this player's highest is u, a
    rival with k tokens is behind with chance u^k. Multiply those out, and average each power of u.
    """
    rivals, terms = list(everyone), Counter({(0, 0): 1})
    rivals.remove(own)
    for count in rivals:
        before, terms = terms, Counter()
        for (ahead, power), factor in before.items():
            terms[ahead, power + count] += factor
            terms[ahead + 1, power] += factor
            terms[ahead + 1, power + count] -= factor
    found = [Fraction(0)] * len(everyone)
    for (ahead, power), factor in terms.items():
        found[ahead] += Fraction(factor * own, own + power or 1)
    return found
