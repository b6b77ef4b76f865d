"""Scores that come from cards. No order of the deck is ever kept: each card is chosen as it is drawn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from whosup.engine import triggers
from whosup.engine.board import Board, Env
from whosup.engine.clocks.rounds.cards import Card, Deck
from whosup.engine.clocks.rounds.earning import Earning, may_act, score_env
from whosup.engine.clocks.rounds.scoring import FormulaScoring, Scoring
from whosup.engine.clocks.rounds.state import PLACES, Dealt
from whosup.engine.clocks.waits import Answer, Button, Offer, Pile, Question, Wait
from whosup.engine.draft import Draft
from whosup.engine.names import Names
from whosup.engine.records import Records
from whosup.engine.rolls import QUEUE_LIMIT
from whosup.engine.state import Slot
from whosup.engine.tokenize import Command
from whosup.engine.verbs import ForPlayers, need_not_ended, verb
from whosup.engine.viewer import Viewer
from whosup.errors import Refused, with_hint
from whosup.formula.tree import SUPPLIED
from whosup.rules.build import Linker
from whosup.rules.notation import Notation
from whosup.rules.rule import Rule
from whosup.text import listed, plural

_CARD = f"{SUPPLIED}card"


@dataclass
class Hand:
    owed: int = 0
    """How many more cards they are to keep in this round."""
    kept: tuple[str, ...] = ()
    """In the order of their turns."""
    choosing: tuple[str, ...] = ()
    """What they have drawn so far for the next card that they will keep."""
    discarded: tuple[str, ...] = ()
    queue: tuple[str, ...] = ()


@dataclass
class Drawn:
    out: tuple[str, ...] = ()
    """Every card that is in a hand or has been used."""
    shuffle_due: bool = False


HANDS = Records("hands", Hand, per_slot=True)
DRAWN = Records("deck", Drawn)


def _is_real(board: Board, slot: Slot) -> bool:
    return bool(board.stat(board.lead(slot), "real"))


@dataclass(frozen=True)
class CardWait(Wait):
    dealer: "DeckScoring"

    noun, headline, order_label = "cards", "Deal the cards", "The cards decide"
    hint, closing = "deal NAME CARD, or go to let the program deal", Answer("Deal for them", "go")

    def ask(self, board: Board, viewer: Viewer, slot: Slot) -> Question:
        if board.read(HANDS, slot.id).owed and _is_real(board, slot):
            return Question(True, ("Draw a card", "The fight is waiting for you"))
        return Question()

    def offers(self, board: Board, viewer: Viewer) -> list[Offer]:
        """One pad of cards at a time, so that a card cannot go to the wrong person."""
        for slot in filter(viewer.runs, self.dealer.owing(board)):
            # A pad that marked the cards that are out would show a player those of the hidden.
            out = set(board.read(DRAWN).out if viewer.gm else ())
            buttons = tuple(
                Button("", "deal", (card.name,), slot.id, card.face, disabled=card.name in out)
                for card in self.dealer.deck.cards.values()
            )
            hand, whose = board.read(HANDS, slot.id), f"{board.name(slot.id)}'s" if viewer.gm else "Your"
            return [Offer(f"{whose} {'next ' * bool(hand.kept or hand.choosing)}card", buttons, awaited=True)]
        return []

    def why_nobody_is_up(self, board: Board) -> str:
        names = ", ".join(board.name(slot.id) for slot in self.dealer.owing(board)[:5])
        return f"the fight waits for the cards of {names}"

    def close(self, draft: Draft) -> None:
        for slot in self.dealer.owing(draft):
            self.dealer.fill(draft, slot, by_program=True)


class DeckScoring(FormulaScoring):
    def __init__(self, linker: Linker, earning: Earning, notation: Notation) -> None:
        super().__init__(linker, earning, notation, card=True)
        self.deck = Deck(linker)
        self.repeats = self.live and self.deck.dealt_once
        self.formulas = [self.formula, *self.deck.formulas]

    # Questions

    def owing(self, board: Board) -> list[Slot]:
        """Those whose real cards the fight is waiting for."""
        return [s for s in board.standing_slots() if board.read(HANDS, s.id).owed and _is_real(board, s)]

    def waiting(self, board: Board) -> Wait | None:
        return CardWait(self) if self.owing(board) else None

    def in_deck(self, board: Board) -> list[Card]:
        out = set(board.read(DRAWN).out)
        return [card for name, card in self.deck.cards.items() if name not in out]

    def piles(self, board: Board, viewer: Viewer) -> Iterator[Pile]:
        # From the number of cards that are left, players could count the hidden.
        if viewer.gm:
            shuffled = board.read(DRAWN).shuffle_due and bool(self.deck.reshuffle.supplied)
            yield Pile(
                f"{plural(len(self.in_deck(board)), 'card')} in the deck"
                + ", to be shuffled after this round" * shuffled
            )

    def warnings(self, rule: Rule) -> Iterator[str]:
        env, size = rule.env({}) | dict.fromkeys(rule.rolls, 0), len(self.deck.cards)
        hand, draws = max(1, self.deck.hand(env)), self.deck.draws(env)
        if size < max(_FEWEST_COMBATANTS * hand, draws):
            yield (
                f"The deck is too small: it has {plural(size, 'card')}, which is enough for only "
                f"{plural(size // max(hand, draws), 'combatant')} with the default stats."
            )
        if all(self.deck.redraw(env | {_CARD: card.value}) for card in self.deck.cards.values()):
            yield "Every card would be redrawn, so each draw would use up the whole deck."

    def _sooner(self, name: str) -> tuple[int, int]:
        card = self.deck.cards[name]
        return self.earning.sign * card.value, card.tie

    def _with(self, env: Env, name: str) -> Env:
        return env | {_CARD: self.deck.cards[name].value}

    # Dealing

    def open_round(self, draft: Draft) -> None:
        if self.deck.dealt_once:
            return
        if draft.read(DRAWN).shuffle_due:
            draft.put(DRAWN, 0, Drawn())
            if self.deck.reshuffle.supplied:
                # When a shuffle comes would tell the players what the hidden have drawn.
                draft.say("The deck is shuffled", to="gm")
        for id in draft.slots:
            draft.put(HANDS, id, Hand(queue=draft.read(HANDS, id).queue))

    def enter(self, draft: Draft, slot: Slot) -> None:
        super().enter(draft, slot)
        self._deal_in(draft, draft.slots[slot.id])

    def _deal_in(self, draft: Draft, slot: Slot) -> None:
        """Work out how many cards a slot is owed, unless that hangs on real dice that are still to come."""
        hand = draft.read(HANDS, slot.id)
        has_its_share = hand.kept or hand.owed or draft.read(PLACES, slot.id).sits_out
        if may_act(draft, slot) and not (has_its_share or (self.deck.dealt_by_roll and slot.owed)):
            draft.edit(HANDS, slot.id).owed = max(0, self.deck.hand(draft.env(slot)))

    def score(self, draft: Draft, slot: Slot) -> None:
        self._need_enough(draft)
        if self.deck.dealt_by_roll:
            self._deal_in(draft, slot)
        self.fill(draft, slot)
        hand, place = draft.read(HANDS, slot.id), draft.edit(PLACES, slot.id)
        if slot.owed:
            Scoring.score(self, draft, slot)
        elif hand.owed or not hand.kept:
            place.base, place.dealt, slot.why = None, (), "waiting for a card" * bool(hand.owed)
        elif self.live or place.base is None or tuple(dealt.card for dealt in place.dealt) != hand.kept:
            env = score_env(draft, slot)
            place.dealt = tuple(
                Dealt(name, self.formula(self._with(env, name)), self.deck.cards[name].tie)
                for name in hand.kept
            )
            place.base = place.dealt[0].score
            sums = [self.working(draft, slot, self._with(env, hand.kept[0]))] if self.formula.reads else []
            slot.why = "; ".join(sums + [f"discarded {self._faces(hand.discarded)}"] * bool(hand.discarded))

    def _faces(self, names: Sequence[str]) -> str:
        return ", ".join(self.deck.cards[name].face for name in names)

    def _need_enough(self, draft: Draft) -> None:
        """Checked after every change, so that no later round can find that it cannot be dealt."""
        # Good rolls must not stop a round from opening, so a hand that is rolled for counts as one card.
        needed = sum(
            1 if self.deck.dealt_by_roll else max(0, self.deck.hand(draft.env(slot)))
            for slot in draft.standing_slots()
        )
        if needed > len(self.deck.cards):
            raise with_hint(
                f"this fight needs {needed} cards a round, and the deck has {len(self.deck.cards)}. "
                "Make mobs, which share a card",
                "for example: add Goblin copies=4 mob=yes",
            )

    def fill(self, draft: Draft, slot: Slot, by_program: bool = False) -> None:
        """Deal a slot what it is owed: from its queue, and then by the program unless its cards are real."""
        while draft.read(HANDS, slot.id).owed:
            if not (self.in_deck(draft) or self._shuffle_used(draft)):
                self._keep(draft, slot)
            elif card := self._from_queue(draft, slot):
                self.take(draft, slot, card)
            elif not by_program and (_is_real(draft, slot) or self._real_cards_are_to_come(draft)):
                return
            else:
                self.take(draft, slot, self._at_random(draft, slot))

    def _real_cards_are_to_come(self, draft: Draft) -> bool:
        """The program deals last, or it could deal a card that a player is holding in their hand."""
        real = [slot for slot in draft.standing_slots() if _is_real(draft, slot)]
        return any(draft.read(HANDS, s.id).owed or (self.deck.dealt_by_roll and s.owed) for s in real)

    def prepare(self, draft: Draft) -> None:
        if unfilled := [slot.id for slot in draft.standing_slots() if draft.read(HANDS, slot.id).owed]:
            draft.stale.update(unfilled)
            triggers.run(draft)

    def _shuffle_used(self, draft: Draft) -> bool:
        """The deck has run out, so the used cards go back in. Returns False if there are none."""
        hands = [draft.read(HANDS, slot.id) for slot in draft.standing_slots()]
        held = {name for hand in hands for name in (*hand.kept, *hand.choosing)}
        if held >= set(out := draft.read(DRAWN).out):
            return False
        draft.edit(DRAWN).out = tuple(name for name in out if name in held)
        # The cards of the fallen go back too, so whoever gets up again draws afresh.
        for slot in draft.slots.values():
            if (hand := draft.read(HANDS, slot.id)).kept and not draft.stands(slot):
                draft.put(HANDS, slot.id, Hand(queue=hand.queue))
        draft.say("The deck has run out, and the used cards are shuffled back in", to="gm")
        return True

    def _from_queue(self, draft: Draft, slot: Slot) -> Card | None:
        while (hand := draft.read(HANDS, slot.id)).queue:
            name, draft.edit(HANDS, slot.id).queue = hand.queue[0], hand.queue[1:]
            if name not in draft.read(DRAWN).out:
                return self.deck.cards[name]
            draft.say(slot.id, f"'s next card {name} is dropped: it is out of the deck", to="gm", notice=True)
        return None

    def _at_random(self, draft: Draft, slot: Slot) -> Card:
        queues = [draft.read(HANDS, id).queue for id in draft.slots]
        queued = {name for queue in queues for name in queue}
        if all(card.name in queued for card in self.in_deck(draft)):
            self._shuffle_used(draft)
        if not (free := {card.name for card in self.in_deck(draft)} - queued):
            # Every card is spoken for, so take the one that is wanted last.
            return max(
                self.in_deck(draft),
                key=lambda card: min(q.index(card.name) for q in queues if card.name in q),
            )
        # Trying cards of the whole deck in turn gives the same one after an undo, whoever else is dealt in.
        die, cards = draft.die(slot.dice_name, "card"), list(self.deck.cards.values())
        while (card := cards[die(len(cards)) - 1]).name not in free:
            continue
        return card

    def take(self, draft: Draft, slot: Slot, card: Card) -> None:
        hand, drawn, env = draft.edit(HANDS, slot.id), draft.edit(DRAWN), draft.env(slot)
        hand.choosing, drawn.out = (*hand.choosing, card.name), (*drawn.out, card.name)
        drawn.shuffle_due = drawn.shuffle_due or bool(self.deck.reshuffle(self._with(env, card.name)))
        if len(hand.choosing) >= self.deck.draws(env) and not self.deck.redraw(
            self._with(env, self._favourite(hand, env))
        ):
            self._keep(draft, slot)

    def _favourite(self, hand: Hand, env: Env) -> str:
        """The card that they would keep so far. A redrawn card takes the place of all before it."""
        if len(hand.choosing) > self.deck.draws(env):
            return hand.choosing[-1]
        best, worst = min(hand.choosing, key=self._sooner), max(hand.choosing, key=self._sooner)
        return worst if self.deck.keep_worst(self._with(env, best)) else best

    def _keep(self, draft: Draft, slot: Slot) -> None:
        hand = draft.edit(HANDS, slot.id)
        hand.owed -= 1
        if hand.choosing:
            kept = self._favourite(hand, draft.env(slot))
            others = tuple(name for name in hand.choosing if name != kept)
            hand.kept = tuple(sorted((*hand.kept, kept), key=self._sooner))
            hand.choosing, hand.discarded = (), hand.discarded + others
            draft.say(
                slot.id,
                f" draws {self._faces([kept])}",
                detail=f"discards {self._faces(others)}" * bool(others),
            )
            draft.happen_to(slot, "draws", card=self.deck.cards[kept].value)

    def redraw(self, draft: Draft, slot: Slot) -> None:
        """Discard the card for a slot's next turn, and draw another."""
        hand, taken = draft.edit(HANDS, slot.id), draft.read(PLACES, slot.id).taken
        if hand.owed or not hand.kept[taken:]:
            raise Refused(f"{draft.name(slot.id)} has no unused card to replace")
        hand.discarded += hand.kept[taken : taken + 1]
        hand.kept, hand.owed = hand.kept[:taken] + hand.kept[taken + 1 :], 1

    def split_off(self, draft: Draft, own: Slot) -> None:
        draft.edit(HANDS, own.id).queue = ()

    def trade(self, draft: Draft, one: Slot, other: Slot, card: str | None) -> None:
        """Swap the card of `one`'s next turn for the other's next, or for the one of theirs that is named."""
        hands = [draft.edit(HANDS, slot.id) for slot in (one, other)]
        used = [
            min(draft.read(PLACES, slot.id).taken, len(hand.kept) - 1)
            for slot, hand in zip((one, other), hands, strict=True)
        ]
        given = [hands[0].kept[used[0]], self.deck.read(card).name if card else hands[1].kept[used[1]]]
        if given[1] not in hands[1].kept[used[1] :]:
            raise Refused(f"{draft.name(other.id)} has no turn to come on {given[1]}")
        for hand, taken, lost, got in zip(hands, used, given, reversed(given), strict=True):
            unused = (got if name == lost else name for name in hand.kept[taken:])
            hand.kept = (*hand.kept[:taken], *sorted(unused, key=self._sooner))


_FEWEST_COMBATANTS = 6
"""A deck should do for a small party and a few foes."""


def _check_owes_a_card(board: Board, slot: Slot, command: Command) -> None:
    if not board.read(HANDS, slot.id).owed:
        raise Refused("you owe no card")


@verb("deal NAME [CARD... | clear]", (1, None), players=ForPlayers((0, 1), check=_check_owes_a_card))
def deal(draft: Draft, command: Command) -> None:
    """Enter the real cards that someone draws. Without a card, whosup deals for them."""
    if not isinstance(dealer := getattr(draft.clock, "scoring", None), DeckScoring):
        raise Refused("this rule has no deck")
    need_not_ended(draft)
    # The shortest name wins, so that in "Orc 2" the 2 is a card for the mob.
    who, rest = Names(draft).leading(command.words, longest=False)
    slot, words = who.slot, [word for text in rest for word in text.replace(",", " ").split()]
    hand = draft.edit(HANDS, slot.id)
    if [word.casefold() for word in words] == ["clear"]:
        hand.queue = ()
        draft.say(slot.id, "'s next cards are forgotten", to="gm")
        return
    if not (words or hand.owed):
        raise Refused(f"{draft.name(slot.id)} owes no card; give the cards to queue")
    if len(words) + len(hand.queue) > QUEUE_LIMIT:
        raise Refused(f"that is over the limit of {QUEUE_LIMIT:,} queued cards")
    cards = list(map(dealer.deck.read, words))
    while cards and hand.owed and draft.stands(slot):
        if (card := cards.pop(0)).name in draft.read(DRAWN).out:
            raise Refused(f"{card.face} is out of the deck")
        dealer.take(draft, slot, card)
        dealer.fill(draft, slot)
        if hand.choosing:
            draft.say(slot.id, f" turns up {card.face}, and draws again")
        draft.now.answered += 1
    if not words:
        dealer.fill(draft, slot, by_program=True)
    if cards:
        hand.queue += tuple(card.name for card in cards)
        faces = [dealer.deck.cards[name].face for name in hand.queue]
        draft.say(slot.id, f"'s next card{'s' * (len(faces) > 1)} will be {listed(faces, 20)}", to="gm")
