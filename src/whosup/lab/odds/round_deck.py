"""Exact odds in rounds whose scores are cards."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from math import lcm

from whosup.engine.board import Env
from whosup.engine.clocks.rounds.cards import Card
from whosup.engine.clocks.rounds.deck import DeckScoring
from whosup.engine.clocks.rounds.earning import Earned
from whosup.engine.clocks.rounds.state import Dealt
from whosup.formula.chances import Budget, TooMuchWork, mixture, summed
from whosup.formula.link import Formula
from whosup.formula.tree import SUPPLIED
from whosup.lab.odds import action_counts, dealing
from whosup.lab.odds.dealing import CardDraw, Hands
from whosup.lab.odds.openings import PAIRS_LIMIT, Opening, lot_rank, need_own_rolls
from whosup.lab.odds.outcomes import Inexact, Outcomes
from whosup.lab.odds.race import NEVER, NUMBER_DEPTH, SortKey
from whosup.lab.odds.rounds import RoundOutcomes, refined, rounds_of
from whosup.lab.scene.lineup import Lineup

_CARD, _SUIT, _HAND = (f"{SUPPLIED}{word}" for word in ("card", "suit", "hand"))


class DeckOutcomes(RoundOutcomes):
    @cached_property
    def dealer(self) -> DeckScoring:
        dealer = rounds_of(self.rule).deck
        assert dealer
        return dealer

    @cached_property
    def cards(self) -> list[Card]:
        """The best first."""
        return sorted(self.dealer.deck.cards.values(), key=lambda c: (self.earning.sign * c.value, c.tie))

    @cached_property
    def card_earns_turns(self) -> bool:
        """Whether the card can decide how many turns someone has, and not only when they come."""
        return any("score" in test.reads for test in (self.earning.has_turn, *self.rule.surprise.values()))

    @property
    def always_shuffled(self) -> bool:
        deck = self.dealer.deck
        return not (deck.dealt_once or deck.reshuffle.reads) and all(
            deck.reshuffle({_CARD: card.value}) for card in self.cards
        )

    def drawing(self, env: Env) -> CardDraw:
        def cards_where(test: Formula) -> frozenset[int]:
            return frozenset(n for n, card in enumerate(self.cards) if test(env | {_CARD: card.value}))

        deck = self.dealer.deck
        self.budget.spend(30 * len(self.cards), "trying every card")
        draws = max(1, deck.draws(env))
        keeps_worst = cards_where(deck.keep_worst) if draws > 1 else frozenset()
        return CardDraw(max(0, deck.hand(env)), draws, keeps_worst, cards_where(deck.redraw))

    def holding(self, env: Env, card: Card, hand: int) -> Env:
        """`env` with a hand of so many cards, of which this is the best."""
        env = env | {_CARD: card.value, _SUIT: card.tie, _HAND: hand}
        return env | {"score": self.dealer.formula(env)}

    def scored(self, fate: Env) -> Iterator[tuple[Env, int]]:
        return refined((ways, self._best_cards(env)) for env, ways in self.round_rolls(fate))

    def _best_cards(self, env: Env) -> list[tuple[Env, int]]:
        hand = max(0, self.dealer.deck.hand(env))
        if not (self.card_earns_turns and hand):
            return [(self.holding(env, self.cards[0], hand), 1)]
        if hand > 1 and "score" in self.earning.has_turn.reads:
            raise self.inexact("each card of a hand may or may not earn its turn")
        try:
            dealing.need_a_plain_deal([[drawing := self.drawing(env)]], len(self.cards))
        except Inexact as error:
            raise self.inexact(error.cause) from None
        chances = dealing.best_cards(drawing, len(self.cards), self.budget)
        common = lcm(*(chance.denominator for chance in chances))
        return [
            (self.holding(env, card, hand), int(chance * common))
            for card, chance in zip(self.cards, chances, strict=True)
            if chance
        ]

    def turns(self, env: Env, points: int = 0) -> list[Earned]:
        if _HAND not in env:
            return super().turns(env, points)
        hand = [Dealt("", int(env["score"]), 0)] * int(env[_HAND])
        return list(self.earned(env, points, hand)) if hand else []

    def action_sums(self, span: int, surprise: str | None) -> action_counts.Sums:
        rounds = span + (surprise is not None)
        varies = self.card_earns_turns or (self.dealer.deck.dealt_once and self.dealer.deck.dealt_by_roll)
        if varies and rounds > 1 and not self.always_shuffled:
            raise Inexact("one round's cards change the next round's")
        return super().action_sums(span, surprise)

    def hands(self, surprise: str | None) -> Hands:
        """The opening deal. In a surprise round, those who cannot act have no rank."""

        def rank(env: Env) -> SortKey:
            turns = self.turns(env)
            if not turns or (surprise is not None and not self.acts_in_surprise_round(env, surprise)):
                return NEVER
            # A suit settles a tie before the rule's own list does.
            key = self.key_of(turns[0], env)
            return *key[:3], int(env[_SUIT]), *key[3:]

        def hand(env: Env) -> tuple[CardDraw, tuple[SortKey, ...]]:
            drawing = self.drawing(env)
            ranks = tuple(rank(self.holding(env, card, drawing.hand)) for card in self.cards)
            barred = self.entrant.surprised and not (self.entrant.opportunist or self.rule.surprise)
            return CardDraw(0) if barred and surprise is not None else drawing, ranks

        return mixture(
            (ways, summed((hand(env), w) for env, w in self.round_rolls(fate))) for fate, ways in self.fates()
        )

    def profile(self) -> object:
        return self.rate(), self.hands(None)


def by_cards(lineup: Lineup, everyone: list[Outcomes], budget: Budget, in_full: bool) -> Opening:
    """The order that the opening deal gives. `in_full` asks for places and pairs too."""
    players = [outcomes for outcomes in everyone if isinstance(outcomes, DeckOutcomes)]
    deck, size = players[0].dealer.deck, len(players[0].cards)
    surprise = lineup.surprise if lineup.opens_with_surprise else None
    dealt = {player: player.hands(surprise) for player in dict.fromkeys(players)}
    drawings = [summed((drawing, ways) for (drawing, _), ways in dealt[player].items()) for player in players]
    if sum(max(drawing.hand for drawing in own) for own in drawings) > size:
        raise players[0].inexact("the deck may have too few cards for everyone's turns")
    opening = Opening()
    if not (players[0].always_shuffled or deck.dealt_once):
        opening.notes.append(
            "These odds are for a deal from the full deck. Used cards may stay out in later rounds, "
            "which shifts them."
        )
    with opening.leaving_out():
        need_own_rolls(lineup)
        dealing.need_a_plain_deal(drawings, size)
        # Only a joker has no suit, and so wins every tie.
        if any(is_joker := [card.tie < 0 for card in players[0].cards]):
            opening.jokers = [dealing.any_kept([own], is_joker, budget) for own in drawings]
            opening.any_joker = dealing.any_kept(drawings, is_joker, budget)
        hands = _with_lots(lineup, [dealt[player] for player in players])
        first = [row[0] for row in _places(hands, budget, leading=True)]
        if surprise is not None and sum(first) < 1:
            raise Inexact("the surprise round may pass without a turn")
        opening.first = first
        if in_full and surprise is not None:
            raise Inexact("the surprised are dealt in a round later")
        if in_full and len(hands) <= PAIRS_LIMIT:
            # The cost shows only as the work goes, so a part of the budget keeps a crowd from a long wait.
            with suppress(TooMuchWork):
                part = Budget(budget.left // 2)
                opening.places, opening.beats = _places(hands, part), _pairs(hands, part)
    return opening


def _with_lots(lineup: Lineup, everyone: list[Hands]) -> list[Hands]:
    """Add what settles the last ties to each rank. Those who are still alike share one object."""
    alike: dict[object, Hands] = {}
    found = []
    for place, hands in enumerate(everyone):
        lot = lot_rank(lineup, place)
        ranked = {
            (drawing, tuple(rank if rank == NEVER else rank + lot for rank in ranks)): ways
            for (drawing, ranks), ways in hands.items()
        }
        found.append(alike.setdefault(frozenset(ranked.items()), ranked))
    return found


def _places(everyone: list[Hands], budget: Budget, leading: bool = False) -> list[list[Fraction]]:
    """Each player's chance of each place. With `leading`, only that of the first place is right."""
    known: dict[int, list[Fraction]] = {}
    for who, own in enumerate(everyone):
        if id(own) not in known:
            known[id(own)] = row = [Fraction(0)] * len(everyone)
            others = everyone[:who] + everyone[who + 1 :]
            for (ahead, tied), chance in dealing.standings(own, others, budget, leading).items():
                for place in range(ahead, ahead + tied + 1):
                    row[place] += chance / (tied + 1)
    return [known[id(own)] for own in everyone]


def _pairs(everyone: list[Hands], budget: Budget) -> dict[tuple[int, int], tuple[Fraction, ...]]:
    def numbers(hands: Hands) -> Hands:
        return summed(
            ((drawing, tuple(rank[:NUMBER_DEPTH] for rank in ranks)), ways)
            for (drawing, ranks), ways in hands.items()
        )

    wins: dict[tuple[int, int], Fraction] = {}

    def win(one: Hands, other: Hands) -> Fraction:
        if (key := (id(one), id(other))) not in wins:
            found = dealing.standings(numbers(one), [numbers(other)], budget, leading=True)
            wins[key] = found.get((0, 0), Fraction(0))
        return wins[key]

    return {
        (a, b): (win(one, other), 1 - win(one, other) - win(other, one), win(other, one))
        for (a, one), (b, other) in combinations(enumerate(everyone), 2)
    }
