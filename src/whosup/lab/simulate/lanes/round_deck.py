"""Dealing cards in lanes. A card is its place in the deck, soonest first, and a set of cards is bits."""

from collections.abc import Callable, Sequence

from whosup.engine.clocks.rounds.cards import Card
from whosup.engine.clocks.rounds.deck import DeckScoring
from whosup.formula.link import Formula
from whosup.formula.tree import SUPPLIED
from whosup.lab.simulate.dice import Stream
from whosup.lab.simulate.lanes import NeedsTheEngine
from whosup.lab.simulate.lanes.melee import Melee
from whosup.lab.simulate.lanes.viewpoint import Viewpoint
from whosup.lab.simulate.machine.program import Register
from whosup.lab.simulate.machine.values import Lanes, work_out

_HAND_LIMIT = 20


def soonest_first(dealer: DeckScoring, cards: Sequence[Card]) -> list[Card]:
    return sorted(cards, key=lambda card: (dealer.earning.sign * card.value, card.tie))


class LaneDeck:
    def __init__(self, melee: Melee, dealer: DeckScoring) -> None:
        self.melee, self.program, self.rules = melee, melee.program, dealer.deck
        self.cards = soonest_first(dealer, list(dealer.deck.cards.values()))
        size, most = len(self.cards), max(1, Viewpoint(melee, None).value(self.rules.hand).high)
        if (most := min(size, most)) > _HAND_LIMIT:
            raise NeedsTheEngine(f"a hand can have over {_HAND_LIMIT} cards")
        if any(
            "score" in f.reads for each in melee.happenings.triggers.get("draws", ()) for f in each.formulas
        ):
            raise NeedsTheEngine("a trigger reads scores while the cards are being dealt")
        self.hand, self.held = [melee.own(size, 0, size) for _ in range(most)], melee.own(0, 0, most)
        self._bits = min(32, self.program.bits) - 2
        self._whole = [2 ** min(self._bits, size - start) - 1 for start in range(0, size, self._bits)]
        self.out, self.used, self.in_hands = ([melee.shared(0, 0, n) for n in self._whole] for _ in range(3))
        """Of the cards that are out, the used ones are neither in a hand nor being chosen among."""
        self.left = melee.shared(size, 0, size)
        self.shuffle_due, self.dealt = melee.shared(0), melee.shared(0, 0, self.program.limit - 1)

    def _value(self, card: Lanes) -> Lanes:
        return self.program.table([each.value for each in self.cards], card)

    def values(self) -> list[Lanes]:
        return [self._value(card.now) for card in self.hand]

    def suits(self) -> list[Lanes]:
        return [self.program.table([each.tie for each in self.cards], card.now) for card in self.hand]

    def open_round(self) -> None:
        if not self.rules.dealt_once:
            for used, out, in_hands in zip(self.used, self.out, self.in_hands, strict=True):
                used.set(out.now)
                in_hands.set(0)
            with self.program.where(self.shuffle_due.now):
                self._shuffle_used()
            for register in (self.shuffle_due, self.held):
                register.set(0)
            for card in self.hand:
                card.set(len(self.cards))

    def _shuffle_used(self) -> None:
        for used, out in zip(self.used, self.out, strict=True):
            out.set(out.now ^ used.now)
            used.set(0)
        self.left.set(sum((count for _, count in self._free()), self.program.of(0)))

    def deal(self, announce: Callable[..., None]) -> None:
        melee, program, stands = self.melee, self.program, self.melee.stands(None)
        with program.where(stands):
            hand = Viewpoint(melee, None).value(self.rules.hand).at_least(0).at_most(len(self.cards) + 1)
        needed = program.total(1 if self.rules.dealt_by_roll else hand, stands)
        program.require(needed <= len(self.cards), "the deck is too small")
        barred = [
            f.entrant.surprised and not (f.entrant.opportunist or melee.rule.surprise)
            for f in melee.cast.fighters
        ]
        may_act = (melee.clock.round() > 0) | ~program.table(barred)
        owed = (stands & may_act & ~self.held.now).choose(hand.at_most(len(self.hand)), 0)
        for who in program.each(owed > 0):
            for _ in program.count_to(owed.at(who)):
                still_owed = melee.stands(who) & melee.goes_on if "draws" in melee.happenings.triggers else 1
                with program.where(still_owed):
                    card, drew = self._choose(Viewpoint(melee, who))
                    with program.where(drew):
                        self._keep(who, card)
                        announce("draws", who=who, card=self._value(card))

    def _choose(self, view: Viewpoint) -> tuple[Lanes, Lanes]:
        """Draw until they have a card to keep. Returns it, and whether there was any to draw."""
        program, size, draws = self.program, len(self.cards), view.value(self.rules.draws)

        def asks(formula: Formula, card: Lanes) -> Lanes:
            return view.knowing({f"{SUPPLIED}card": self._value(card)}).value(formula).truth

        def draw() -> tuple[Lanes, Lanes]:
            with program.when(~self.left.now):
                self._shuffle_used()
            with program.where(drew := self.left.now > 0):
                card = self._take()
                self.shuffle_due.set(self.shuffle_due.now | asks(self.rules.reshuffle, card))
            return card, drew

        with program.where(0):
            may_redraw = asks(self.rules.redraw, self.hand[0][view.who]).possible
        if draws.high <= 1 and not may_redraw:
            return draw()
        drawn, wants, kept, best, worst = registers = [program.register(0, size) for _ in range(5)]
        for register, start in zip(registers, (0, 1, 0, size, 0), strict=True):
            register.set(start)
        with program.repeat(lambda: wants.now.truth):
            card, drew = draw()
            wants.set(0)
            with program.where(drew):
                drawn.add(1)
                best.set(best.now.at_most(card))
                worst.set(worst.now.at_least(card))
                favourite = asks(self.rules.keep_worst, best.now).choose(worst.now, best.now)
                kept.set((drawn.now > draws).choose(card, favourite))
                wants.set((drawn.now < draws) | asks(self.rules.redraw, kept.now))
        with program.where(drawn.now > 0):
            self._mark(self.in_hands, kept.now)
            for used, out, in_hands in zip(self.used, self.out, self.in_hands, strict=True):
                used.set(out.now ^ in_hands.now)
        return kept.now, drawn.now > 0

    def _free(self) -> list[tuple[Lanes, Lanes]]:
        """The bits of the cards in the deck, and how many are set."""
        words = [out.now ^ whole for out, whole in zip(self.out, self._whole, strict=True)]
        return [(word, self.program.emit("bits_set", [word], span=(0, self._bits))) for word in words]

    def _take(self) -> Lanes:
        program = self.program
        place = self.melee.dice.throw(Stream("card", self.dealt.now), self.left.now) - 1
        (word, count), *others = self._free()
        start = program.of(0)
        for further, more in others:
            on = place >= count
            place, start = place - on * count, start + on * self._bits
            word, count = on.choose(further, word), on.choose(more, count)
        within = program.emit("nth_bit", [word, place], span=(0, self._bits + 1))
        self._mark(self.out, card := (start + within).at_most(len(self.cards) - 1))
        self.left.add(-1)
        self.dealt.set_checked(self.dealt.now + 1)
        self.melee.count("rolls")
        return card

    def _mark(self, cards: Sequence[Register], card: Lanes) -> None:
        nth = card // self._bits
        bit = work_out("bit", (card - nth * self._bits).at_least(0).at_most(self._bits - 1))
        for place, word in enumerate(cards):
            with self.program.where(nth.equals(place)):
                word.set(word.now | bit)

    def _keep(self, who: Lanes, card: Lanes) -> None:
        self.held.add(1, who)
        for place in self.hand[:-1]:
            card, sooner = card.at_least(place[who]), card.at_most(place[who])
            place.set(sooner, who)
        self.hand[-1].set(card, who)
