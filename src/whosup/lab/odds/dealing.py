"""Exact odds of a deal from a full deck, in which a card that one player draws is lost to the others.

A card is its place in the deck when that is sorted with the best card first.

The chance of a sequence of draws depends only on how many cards it takes of each kind, and not on who takes
them or when. So each player's draws can be tallied alone, by how many of each kind they take. The tallies are
multiplied like polynomials, and only then turned into chances.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations_with_replacement, groupby, pairwise
from math import comb, factorial, perm, prod
from typing import NamedTuple

from whosup.formula.chances import Budget, Weights, summed
from whosup.lab.odds.outcomes import Inexact
from whosup.lab.odds.race import NEVER, SortKey


class CardDraw(NamedTuple):
    """How one player is dealt to."""

    hand: int
    """How many cards they keep."""
    draws: int = 1
    """How many they draw for each that they keep."""
    keeps_worst: frozenset[int] = frozenset()
    """If the best of those is among these cards, they keep the worst instead."""
    redraws: frozenset[int] = frozenset()
    """They will not keep any of these, and draw on until they have another."""


Hands = Weights[tuple[CardDraw, tuple[SortKey, ...]]]
"""For each fall of a player's dice: how they draw, and their rank with each card as their best."""

_Tally = dict[int, int]
"""From a set of counts to the ways of reaching it. The counts are packed into one number, to add quickly."""
_BITS = 11
_FULL = 1 << _BITS - 1
_AHEAD, _TIED, _REDRAWN, _FIRST_RUN = (1 << _BITS * place for place in range(4))
_WORK = "dealing every hand"


def _total(tallies: Iterable[_Tally]) -> _Tally:
    return dict(summed(pair for tally in tallies for pair in tally.items()))


class _Runs:
    """The deck, cut into runs of neighbouring cards that the question at hand does not tell apart."""

    def __init__(
        self, drawings: Collection[CardDraw], features: Sequence[Sequence[Hashable]], budget: Budget
    ) -> None:
        """Each of `features` has a value for every card. A run ends wherever one of them changes."""
        self.size, self.budget = len(features[0]), budget
        budget.spend(5 * self.size * (len(features) + 2 * len(drawings)) + 500, _WORK)
        choices = {cards for drawing in drawings for cards in (drawing.keeps_worst, drawing.redraws) if cards}
        columns = [*features, *([card in cards for card in range(self.size)] for cards in choices)]
        rows = list(zip(*columns, strict=True))
        self.runs = [list(cards) for _, cards in groupby(range(self.size), rows.__getitem__)]
        self.units = [_FIRST_RUN << _BITS * place for place in range(len(self.runs))]
        self.refused = frozenset[int]().union(*(drawing.redraws for drawing in drawings))
        # With this added, a count that is more than its run holds sets that count's top bit.
        self._room = sum(u * (_FULL - 1 - len(run)) for u, run in zip(self.units, self.runs, strict=True))
        self._overdrawn = sum(self.units) * _FULL
        self._best: dict[CardDraw, list[_Tally]] = {}

    def times(self, one: _Tally, other: _Tally) -> _Tally:
        self.budget.spend(3 * len(one) * len(other) + 20, _WORK)
        found: _Tally = {}
        room, overdrawn = self._room, self._overdrawn
        for more, factor in other.items():
            for counts, ways in one.items():
                if not ((key := counts + more) + room) & overdrawn:
                    found[key] = found.get(key, 0) + ways * factor
        return found

    def kept(self, drawing: CardDraw) -> list[_Tally]:
        """For each run, the ways of drawing for one card and keeping one of that run."""
        places, draws = range(len(self.runs)), drawing.draws
        self.budget.spend((40 + 5 * draws) * comb(len(places) + draws - 1, draws), _WORK)
        wanted = [place for place in places if self.runs[place][0] not in drawing.redraws]
        found = [Counter[int]() for _ in places]
        for drawn in combinations_with_replacement(places, draws):
            ways = factorial(draws) // prod(factorial(drawn.count(place)) for place in set(drawn))
            counts = sum(self.units[place] for place in drawn)
            choice = drawn[-1] if self.runs[drawn[0]][0] in drawing.keeps_worst else drawn[0]
            if choice in wanted:
                found[choice][counts] += ways
            else:
                for place in wanted:
                    found[place][counts + self.units[place] + _REDRAWN] += ways
        return [dict(tally) for tally in found]

    def whole_hand(self, drawing: CardDraw, kept: Iterable[_Tally]) -> _Tally:
        """The ways for every card of a hand to be kept in one of these ways."""
        return reduce(self.times, [_total(kept)] * drawing.hand, {0: 1})

    def best(self, drawing: CardDraw) -> list[_Tally]:
        """For each run, the ways of being dealt a hand whose best card is of that run."""
        if drawing not in self._best:
            self._best[drawing] = kept = self.kept(drawing)
            if drawing.hand != 1:
                no_better = [self.whole_hand(drawing, kept[place:]) for place in range(len(kept) + 1)]
                self._best[drawing] = [
                    {counts: left for counts, ways in these.items() if (left := ways - worse.get(counts, 0))}
                    for these, worse in pairwise(no_better)
                ]
        return self._best[drawing]

    def chances(self, tally: _Tally) -> Iterator[tuple[int, int, Fraction]]:
        """Turn a tally into parts of the chance that so many are ahead, and so many tied."""
        self.budget.spend(len(tally) * (10 + 5 * len(self.runs)), _WORK)
        runs = [(len(run), run[0] in self.refused) for run in self.runs]
        sequences = Counter[tuple[int, int, int]]()
        for counts, ways in tally.items():
            rest, marks = divmod(counts, _FIRST_RUN)
            drawn = refused = 0
            for size, is_refused in runs:
                taken, rest = rest & _FULL - 1, rest >> _BITS
                ways, drawn, refused = ways * perm(size, taken), drawn + taken, refused + taken * is_refused
            sequences[marks, drawn, refused] += ways
        for (marks, drawn, refused), ways in sequences.items():
            # Redraws are taken to come last. Each is then an even choice of the wanted cards left.
            redrawn = marks // _REDRAWN
            wanted_left = self.size - len(self.refused) - (drawn - redrawn - refused)
            if ways:
                every_way = perm(self.size, drawn - redrawn) * perm(wanted_left, redrawn)
                yield marks % _TIED, marks % _REDRAWN // _TIED, Fraction(ways, every_way)


def need_a_plain_deal(everyone: Sequence[Collection[CardDraw]], size: int) -> None:
    """Raise `Inexact` for a deal that this module cannot follow. Each player may draw in several ways."""
    refused = {drawing.redraws for drawings in everyone for drawing in drawings if drawing.redraws}
    if len(refused) > 1:
        raise Inexact("those who redraw do not all redraw the same cards")
    most = sum(max(drawing.hand * drawing.draws for drawing in drawings) for drawings in everyone)
    if most > size - sum(map(len, refused)):
        raise Inexact("the deck could run out during the deal")


def standings(
    own: Hands, others: Sequence[Hands], budget: Budget, leading: bool = False
) -> dict[tuple[int, int], Fraction]:
    """The chance that a player has a turn, with so many of the others ahead and so many on the same rank.

    With `leading`, only the cases in which nobody is ahead are worked out, which is much quicker.
    """
    kinds = list({id(hands): hands for hands in others}.values())
    drawings = {drawing for hands in (own, *kinds) for drawing, _ in hands}
    every_fall = prod(sum(hands.values()) for hands in (own, *others))
    found: dict[tuple[int, int], Fraction] = {}
    for (drawing, ranks), ways in own.items():
        for card, rank in enumerate(ranks):
            if rank == NEVER:
                continue
            marked = {id(hands): _marked(hands, rank) for hands in kinds}
            features = [marks for falls in marked.values() for _, marks, _ in falls]
            runs = _Runs(drawings, [[each == card for each in range(len(ranks))], *features], budget)
            tallies = {kind: _rival(runs, falls, leading) for kind, falls in marked.items()}
            # The long tallies go first, while the product is still short.
            rivals = sorted((tallies[id(hands)] for hands in others), key=len, reverse=True)
            deal = reduce(runs.times, rivals, runs.best(drawing)[runs.runs.index([card])])
            for ahead, tied, chance in runs.chances(deal):
                found[ahead, tied] = found.get((ahead, tied), 0) + chance * ways
    return {standing: chance / every_fall for standing, chance in found.items()}


def _marked(hands: Hands, rank: SortKey) -> list[tuple[CardDraw, list[int], int]]:
    """In place of each of a rival's ranks, whether it is ahead of this one, tied with it or neither."""
    return [
        (drawing, [_AHEAD if theirs < rank else _TIED * (theirs == rank) for theirs in ranks], ways)
        for (drawing, ranks), ways in hands.items()
    ]


def _rival(runs: _Runs, falls: list[tuple[CardDraw, list[int], int]], leading: bool) -> _Tally:
    dealt = (
        {counts + marks[run[0]]: ways * weight for counts, ways in tally.items()}
        for drawing, marks, weight in falls
        for run, tally in zip(runs.runs, runs.best(drawing), strict=True)
        if not (leading and marks[run[0]] == _AHEAD)
    )
    return _total([*dealt, *({0: weight} for drawing, _, weight in falls if not drawing.hand)])


def best_cards(drawing: CardDraw, size: int, budget: Budget) -> list[Fraction]:
    """The chance of each card being the best of a hand."""
    found = []
    for card in range(size):
        runs = _Runs([drawing], [[each == card for each in range(size)]], budget)
        parts = runs.chances(runs.best(drawing)[runs.runs.index([card])])
        found.append(sum((chance for *_, chance in parts), Fraction(0)))
    return found


def any_kept(everyone: Sequence[Weights[CardDraw]], is_sought: Sequence[bool], budget: Budget) -> Fraction:
    """The chance that at least one of these players keeps at least one of the cards that are sought."""
    runs = _Runs({drawing for drawings in everyone for drawing in drawings}, [is_sought], budget)

    def without(drawing: CardDraw, weight: int) -> _Tally:
        kept = zip(runs.runs, runs.kept(drawing), strict=True)
        hand = runs.whole_hand(drawing, (tally for run, tally in kept if not is_sought[run[0]]))
        return runs.times(hand, {0: weight})

    each = (_total(without(*fall) for fall in drawings.items()) for drawings in everyone)
    nobody = sum((chance for *_, chance in runs.chances(reduce(runs.times, each))), Fraction(0))
    return 1 - nobody / prod(sum(drawings.values()) for drawings in everyone)
