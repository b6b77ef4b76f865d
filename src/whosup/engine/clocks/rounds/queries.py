"""What the round clock can tell without changing the fight."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from math import ceil

from whosup.engine import turns
from whosup.engine.board import Board, Env
from whosup.engine.clocks.base import ClockQueries, Position, Step
from whosup.engine.clocks.rounds.cards import DeckSection
from whosup.engine.clocks.rounds.deck import DeckScoring
from whosup.engine.clocks.rounds.earning import Earned, Earning, score_env, surprise_verdict
from whosup.engine.clocks.rounds.in_words import round_in_words
from whosup.engine.clocks.rounds.orders import ORDERS
from whosup.engine.clocks.rounds.orders.base import Order
from whosup.engine.clocks.rounds.scoring import FormulaScoring, Scoring
from whosup.engine.clocks.rounds.state import PLACES, PROGRESS, RoundPlace, RoundsSection
from whosup.engine.clocks.waits import Button, Offer, PickWait, Pile
from whosup.engine.draft import Draft
from whosup.engine.schedule import Scheduled
from whosup.engine.state import BEFORE_ALL, NOW, Choice, Moment, Now, Rank, Slot, State, Tie, Turn
from whosup.engine.viewer import Viewer
from whosup.errors import Refused
from whosup.formula.explain import add_up
from whosup.formula.tree import Node, number
from whosup.rules.build import Linker
from whosup.rules.declared import Mistake
from whosup.rules.notation import Notation
from whosup.rules.prose import RuleProse
from whosup.rules.rule import Rule
from whosup.rules.triggers import OF_A_ROUND
from whosup.text import ordinal

_UNSPENT = "this does nothing until rounds.number or rounds.has_turn uses spent"


class RoundQueries(ClockQueries):
    key, section, unit = "rounds", RoundsSection, "round"
    about, move_label, has_surprise_round, has_extra_turns = "rounds", "New initiative", True, True
    deadline, nothing_to_come = "the end of round", "The round's last turn"
    more_sections = {"deck": DeckSection} | {order.key: order.section for order in ORDERS}
    tie_inputs, trigger_inputs = ("score",), ("score", "taken", "spent")

    def __init__(self, linker: Linker) -> None:
        file, section = linker.file, linker.section(RoundsSection)
        self.declare = section.declare
        for name, action in file.actions.items():
            if self.declare == "no" and (action.adds or action.dice or action.spoils):
                raise Mistake(
                    ("actions", name), 'adds, dice and spoils need declare = "one" or "several" in [rounds]'
                )
            if action.dice and not any(
                roll.each == "round" and roll.by != "side" for roll in file.rolls.values()
            ):
                raise Mistake(
                    ("actions", name, "dice"), 'these dice need a roll to join, with each = "round"'
                )
        linker.refuse_keys_of("count", [], action_keys=("lasts", "lands", "wait"), rolled_each="action")
        if file.bids and file.bids.counts:
            raise Mistake(("bids", "counts"), "this only works in a rule with a [count] section")
        if len(orders := [order for order in ORDERS if getattr(file, order.key)]) > 1:
            raise Mistake((orders[1].key,), f"a rule cannot have both this and [{orders[0].key}]")
        order = orders[0] if orders else Order
        self.notation = Notation(
            section.decimals, file.symbols, {n: word for word, n in section.labels.items()}
        )
        self.earning = Earning(linker, order.has_turn)
        self.order, self.scoring = order(linker, self.earning), self._scoring(linker, order)
        self.numbered, self.swaps_later = self.scoring.numbered, section.swaps != "any"
        self.formulas = [
            *self.order.formulas,
            *self.scoring.formulas,
            self.earning.number,
            self.earning.has_turn,
        ]
        self.formulas += [step.who for step in self.earning.steps.all]
        deals_anew = bool(self.deck and not self.deck.deck.dealt_once)
        self.rolls_anew = self.declare != "no" or "round" in linker.each.values() or deals_anew
        if not order.goes_by_rank:
            self.by_rank, self.unsure_label = False, "Still to go"
        if not order.foreseeable:
            self.nothing_to_come = self.unsure_label = "Nobody knows who is next"
        self.example_card = next(iter(self.deck.deck.cards)) if self.deck else ""
        self.moved_by_triggers = any(trigger.move for trigger in file.triggers.values())
        if file.bids and not self.numbered:
            raise Mistake(("bids",), "bids raise a score, so [rounds] needs one")

    def _scoring(self, linker: Linker, order: type[Order]) -> Scoring:
        if getattr(linker.file, "deck", None):
            return DeckScoring(linker, self.earning, self.notation)
        if linker.section(RoundsSection).score or (order.goes_by_rank and not linker.file.steps):
            return FormulaScoring(linker, self.earning, self.notation)
        return Scoring()

    @property
    def deck(self) -> DeckScoring | None:
        return self.scoring if isinstance(self.scoring, DeckScoring) else None

    def in_words(self, prose: RuleProse) -> Iterator[str]:
        return round_in_words(prose)

    def warnings(self, rule: Rule) -> Iterable[str]:
        return (*self.scoring.warnings(rule), *self.earning.steps.unreachable(rule))

    def check(self, rule: Rule, read: set[str]) -> None:
        for name, action in rule.file.actions.items():
            if action.adds and "declared" not in read:
                raise Mistake(("actions", name, "adds"), "this does nothing until rounds.score uses declared")
            if action.cost and "spent" not in read:
                raise Mistake(("actions", name, "cost"), _UNSPENT)
        for name, reaction in rule.reactions.items():
            if reaction.cost.tree != number(0) and "spent" not in read:
                raise Mistake(("reactions", name, "cost"), _UNSPENT)

    def has_bids(self, board: Board) -> bool:
        """Whether a round that is yet to open will have bids, unless it is a surprise round."""
        bids = board.rule.bids
        return bids is not None and not (bids.once and board.read(PROGRESS).bids_held)

    def takes_bids(self, board: Board) -> bool:
        return board.now.phase == "bids"

    def round(self, board: Board) -> int:
        return board.now.time

    def present(self, board: Board) -> int:
        return self.earning.sign * (board.read(PROGRESS).reached or BEFORE_ALL).number

    def inputs(self, board: Board, slot: Slot) -> Env:
        place = board.read(PLACES, slot.id)
        return {"score": place.score or 0, "taken": place.taken, "spent": place.spent}

    def face(self, card: str) -> str:
        return self.deck.deck.cards[card].face if self.deck and card else ""

    def why(self, place: RoundPlace, slot: Slot, turn: Earned | None = None) -> str:
        """The sum behind a score, then what a bid, the GM and earlier turns have done to it."""
        changes = [
            (place.bid, "bid"),
            (place.adjust, "moved" if self.moved_by_triggers else "moved by the GM"),
            (place.shift, "this round only"),
        ]
        text = slot.why
        if place.score is not None and (terms := [change for change in changes if change[0]]):
            # A card has no sum to go on from, so its own number begins one.
            start = f"card {self.notation.show(place.base or 0)}" if place.dealt else text
            added = add_up(start, terms, self.notation.show(place.score), self.notation.value)
            text = f"{text}; {added}" if place.dealt and text else added
        if turn and self.numbered and place.score not in (None, turn.number) and not turn.card:
            on = self.notation.show(turn.number).replace("-", "−")
            text += f"; their {ordinal(turn.taken + 1)} turn is on {on}"
        return "holds a turn from an earlier round" if place.sits_out and slot.held else text

    def on(self, turn: Step | Turn | Earned) -> str:
        """Where a turn is in its round, such as "on 12", "on K♦" or "on 4 in the melee step"."""
        number = self.notation.show(turn.number or 0) if self.numbered else ""
        if self.deck and turn.card:
            card = self.deck.deck.cards[turn.card]
            number = card.face if card.value == turn.number else f"{number}, with {card.face}"
        step = turn.step and f"in the {turn.step.replace('_', ' ')} step"
        return " ".join(filter(None, (number and f"on {number}", step)))

    def time_label(self, board: Board) -> str:
        return self.log_headings(board.now.time)[0]

    def piles(self, board: Board, viewer: Viewer) -> list[Pile]:
        return [*self.scoring.piles(board, viewer), *self.order.piles(board, viewer)]

    def alternatives(self, board: Board) -> PickWait | None:
        if self.order.goes_by_rank or (up := board.now.up) is None or up.cuts_in:
            return super().alternatives(board)
        # Ask the order again, on a scratch copy in which this turn has not begun.
        scratch = Draft(board.rule, State(tables=board.tables, ids=board.ids), seed=0)
        turns.reopen(scratch, up)
        return chosen if isinstance(chosen := self.order.choose(scratch), PickWait) else None

    def offers(self, board: Board, viewer: Viewer) -> list[Offer]:
        offers, up = super().offers(board, viewer), board.now.up
        if self.swaps_later and up and not up.cuts_in and viewer.runs(board.slots[up.slot]):
            others = (
                s
                for s in board.slots.values()
                if viewer.name(board, s.id) and not self._why_not_swap(board, s)
            )
            later = sorted(
                (turn.rank, slot.id, turn.card)
                for slot in others
                for turn in islice(
                    self.earning.left(board, slot), len(board.read(PLACES, slot.id).dealt) or 1
                )
            )
            buttons = tuple(
                Button(id, "swap", (id,), up.slot, self.face(card), (("card", card),) * bool(card))
                for _, id, card in later
            )
            offers += [Offer("Swap with", buttons)] if buttons else []
        return offers

    def may_defer(self, turn: Turn) -> bool:
        return not turn.cuts_in and any(s.optional and s.name == turn.step for s in self.earning.steps.all)

    def check_swap(self, board: Board, one: Slot, other: Slot) -> None:
        if not self.swaps_later:
            return
        if (up := board.now.up) is None or up.slot not in (one.id, other.id):
            raise Refused("under this rule only whoever is up may swap")
        if cause := self._why_not_swap(board, partner := other if up.slot == one.id else one):
            raise Refused(f"{board.name(partner.id)} cannot be swapped with: they {cause}")

    def _why_not_swap(self, board: Board, slot: Slot) -> str:
        place = board.read(PLACES, slot.id)
        if place.taken or place.began_swap:
            return f"have already {'acted' if place.taken else 'begun a swap'} this round"
        return "" if slot.due and not slot.owed else "have no turn to come"

    def stamp(self, time: int) -> str:
        return f"R{time}" if time else "S"

    def log_headings(self, time: int) -> tuple[str, str]:
        return f"Round {time}" if time else "Surprise round", ""

    def when(self, board: Board, step: Step) -> str:
        return f"in round {board.now.time + 1}" if step.next_round else self.on(step)

    def steps(self, board: Board, slot: Slot) -> Iterator[Step]:
        place = board.read(PLACES, slot.id)
        sure = self.order.goes_by_rank and not board.fact(self.scoring.waiting)
        # A formula that fails on a later turn is reported when that turn comes.
        with suppress(Refused):
            for turn in self.earning.left(board, slot) if self.order.foreseeable else ():
                yield Step(
                    slot.id,
                    turn.rank,
                    turn.number,
                    turn.kind,
                    self.why(place, slot, turn),
                    turn.taken + 1,
                    sure=sure,
                    card=turn.card,
                    step=turn.step,
                )

    def next_round(self, board: Board, slots: list[Slot]) -> list[Step]:
        if (
            board.now.phase != "turns"
            or self.rolls_anew
            or self.has_bids(board)
            or not self._repeats(board.rule)
        ):
            return []
        places = {slot.id: self.carried_over(board, slot) for slot in slots}
        tables = {**board.tables, PLACES.name: places, NOW.name: {0: Now("turns", board.now.time + 1)}}
        later = Board(board.rule, State(tables=tables))
        firsts = (next(self.steps(later, replace(slot, held=None)), None) for slot in slots if not slot.owed)
        owing = [
            Step(slot.id, BEFORE_ALL, None, "roll", slot.why) for slot in slots if slot.owed and not slot.due
        ]
        return owing + sorted(filter(None, firsts), key=lambda step: step.rank)

    def _repeats(self, rule: Rule) -> bool:
        """Whether the next round's scores are known already."""
        by_the_round = "round" in rule.supplied or not rule.triggers.keys().isdisjoint(OF_A_ROUND)
        return self.scoring.repeats and self.order.goes_by_rank and not by_the_round

    def carried_over(self, board: Board, slot: Slot) -> RoundPlace:
        """A slot's record as the next round opens."""
        old, bids = board.read(PLACES, slot.id), board.rule.bids
        same_score = self.scoring.repeats and not self.rolls_anew
        return RoundPlace(
            base=old.base if same_score else None,
            dealt=old.dealt if same_score else (),
            bid=old.bid if bids and bids.once else 0,
            adjust=0 if self.rolls_anew else old.adjust,
            taken=int(old.borrowed),
            declared=old.declared if board.now.preparing else (),
            sits_out=self.earning.hold_lasts and slot.held is not None,
        )

    def position(self, board: Board, slot: Slot) -> Position:
        place, surprise = board.read(PLACES, slot.id), ("", "")
        if slot.surprised:
            acts, reason = surprise_verdict(board, slot)
            surprise = "surprised, but acts" if acts else "surprised", reason
        return Position(
            place.score,
            self.why(place, slot),
            cards=tuple(dealt.card for dealt in place.dealt),
            spoiled=place.spoiled,
            missed=bool(place.missed),
            surprise=surprise,
        )

    def listed(self, board: Board) -> list[Slot]:
        """By score, with ties settled as the turns will be, so that play runs down the list."""
        scores = {id: board.read(PLACES, id).score for id in board.slots}
        sharing = Counter(scores.values())

        def rank(slot: Slot) -> tuple[bool, Rank]:
            score, tie = scores[slot.id], Tie()
            with suppress(Refused):
                tie = board.recall(self._tie_of, slot.id) if score is not None and sharing[score] > 1 else ()
            return score is None, self.earning.rank(score or 0, tie)

        return (
            super().listed(board)
            if board.now.preparing or not self.numbered
            else sorted(board.slots.values(), key=rank)
        )

    def _tie_of(self, board: Board, id: int) -> Tie:
        return self.tie(board, board.slots[id])

    def preview(self, board: Board, slot: Slot, choice: Choice) -> tuple[str, Node | None]:
        place, turn = board.read(PLACES, slot.id), board.begun(slot)
        if place.score is None or board.now.time == 0 or not (self.numbered and self.order.goes_by_rank):
            return "", None
        cost = board.rule.actions[choice.action].cost(board.env_of(board.lead(slot), choice.stats))
        spent = max(0, place.spent + cost - (turn.paid if turn else 0))
        if following := self.earning.turn(
            score_env(board, slot), place.score, place.taken, spent, dealt=place.dealt
        ):
            on = self.face(following.card) or self.notation.show(following.number)
            return "bonus turn to come" if following.kind == "bonus" else f"next on {on}", None
        return "last turn this round" if place.taken > 1 or spent else "", None

    def number(self, board: Board, slot: Slot) -> int | None:
        turn = next(self.earning.left(board, slot), None)
        return turn.number if turn else board.read(PLACES, slot.id).score

    def tie(self, board: Board, slot: Slot, score: int | None = None) -> Tie:
        place = board.read(PLACES, slot.id)
        score = place.score if score is None else score
        pin, *rest = place.tie or board.tie(slot, score_env(board, slot) | {"score": score or 0})
        return (
            pin,
            *(dealt.tie for dealt in place.dealt[min(place.taken, len(place.dealt) - 1) :][:1]),
            *rest,
        )

    def after(self, board: Board, rounds: Fraction) -> Moment:
        # The effect ends at the same place in the order, so that everyone has as many turns under it.
        return Moment(
            (1 if board.now.preparing else board.now.time) + ceil(rounds),
            board.read(PROGRESS).reached or BEFORE_ALL,
        )

    def end_of_round(self, board: Board) -> Moment:
        return Moment((1 if board.now.preparing else board.now.time) + 1)

    def moment_at(self, board: Board, number: int) -> Moment:
        """Where turns do not go by their numbers, an event on any number ends the round."""
        rank, reached = self.earning.rank(number), board.read(PROGRESS).reached
        passed = self._has_places and reached is not None and rank.instant < reached.instant
        return Moment(1 if board.now.preparing else board.now.time + passed, rank)

    @property
    def _has_places(self) -> bool:
        return self.by_rank and self.numbered

    def comes_before(self, at: Moment, rank: Rank) -> bool:
        """Whether an event of this round comes before a turn of that rank."""
        return at.rank == BEFORE_ALL or (self._has_places and at.rank < rank)

    def describe(self, board: Board, at: Moment) -> str:
        name = f"round {at.time}" if at.time else "the surprise round"
        if at.rank != BEFORE_ALL and self._has_places:
            return f"on {self.notation.show(self.earning.sign * at.rank.number)} in {name}"
        return f"at the {'start' if at.rank == BEFORE_ALL else 'end'} of {name}"

    def foresee(self, board: Board, event: Scheduled) -> Step | None:
        rounds_away, rank = event.at.time - board.now.time, event.at.rank
        if rounds_away > 1 or rank == BEFORE_ALL or not self._has_places:
            return None
        return Step(event.id, rank, self.earning.sign * rank.number, "event", next_round=rounds_away > 0)

    def next_turn_moment(self, board: Board, slot: Slot) -> Moment:
        place, turn = board.read(PLACES, slot.id), next(self.earning.left(board, slot), None)
        if (
            turn
            and turn.kind != "bonus"
            and (slot.due or turn.rank > (board.read(PROGRESS).reached or BEFORE_ALL))
        ):
            return Moment(board.now.time, turn.rank)
        if place.score is None:
            return Moment(board.now.time + 1)
        score = place.score - (0 if board.rule.bids and board.rule.bids.once else place.bid)
        return Moment(board.now.time + 1, self.earning.rank(score, self.tie(board, slot, score)))

    def can_spoil(self, board: Board, slot: Slot) -> bool:
        place = board.read(PLACES, slot.id)
        casting = any(board.rule.actions[choice.action].spoils for choice in place.declared)
        if board.rule.simultaneous and not ((up := board.now.up) and up.number != self.number(board, slot)):
            return False
        return casting and not place.taken and not place.spoiled

    def why_not_rejoin(self, board: Board, own: Slot, mob: Slot) -> str | None:
        if board.lead(own).split_from != mob.id:
            # A newcomer falls in with the mob wherever it has got to.
            return None
        name, taken = board.name(own.id), board.read(PLACES, own.id).taken
        finished = board.read(PLACES, mob.id).taken - bool(board.begun(mob))
        if taken == finished + 1 and board.begun(mob):
            return f"{name} has already had this turn; rejoin when the mob has" if taken else None
        return (
            None
            if taken == finished
            else f"{name} and the mob have not had the same turns this round; rejoin when they have"
        )

    def declared(self, board: Board, slot: Slot) -> tuple[Choice, ...]:
        return board.read(PLACES, slot.id).declared

    def takes_declarations(self, board: Board) -> bool:
        return self.declare != "no" and board.now.phase in ("setup", "declare")
