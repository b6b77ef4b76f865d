"""A round's life, and what commands do during it. The rule's `Order` only says who is next."""

from collections.abc import Mapping
from dataclasses import replace

from whosup.engine import counters, effects, mobs, rolls, schedule, triggers, turns
from whosup.engine.board import Board
from whosup.engine.clocks.base import Clock
from whosup.engine.clocks.rounds.bids import BidWait
from whosup.engine.clocks.rounds.declarations import DeclarationWait
from whosup.engine.clocks.rounds.earning import may_act, score_env, surprise_verdict, usual_cost
from whosup.engine.clocks.rounds.queries import RoundQueries
from whosup.engine.clocks.rounds.state import PLACES, PROGRESS, RoundPlace
from whosup.engine.clocks.rounds.steps import let_pass
from whosup.engine.clocks.waits import Answer, Wait
from whosup.engine.draft import Draft, Happening
from whosup.engine.events import Numbers
from whosup.engine.names import Who
from whosup.engine.state import BEFORE_ALL, Choice, Combatant, Moment, Rank, Slot, Stop, Turn
from whosup.errors import Refused
from whosup.rules.rule import Reaction
from whosup.text import plural


class EmptyRound(Wait):
    """Nobody's score earns a turn. The next round might be the same, so it opens only when the GM says."""

    closing = Answer("Next round", "go")

    def why_nobody_is_up(self, board: Board) -> str:
        return "nobody can act"

    def close(self, draft: Draft) -> None:
        draft.nudged = True


class RoundClock(RoundQueries, Clock):
    def _opening(self, board: Board) -> Wait | None:
        """The wait that comes before this round's turns, if the round is still in one."""
        if board.now.phase == DeclarationWait.phase:
            return DeclarationWait(self.declare == "several", self._roll_for_all)
        if board.now.phase == BidWait.phase and board.rule.bids:
            return BidWait(board.rule.bids, self.earning, self._begin_turns)
        return None

    def _next(self, board: Board) -> Slot | Wait | None:
        return self._opening(board) or self.scoring.waiting(board) or self.order.choose(board)

    def waiting(self, board: Board) -> Wait | None:
        chosen = self._next(board)
        return chosen if isinstance(chosen, Wait) else EmptyRound() if board.standing_slots() else None

    def start(self, draft: Draft) -> None:
        standing = draft.standing_slots()
        surprise = any(slot.surprised for slot in standing) and any(may_act(draft, slot) for slot in standing)
        self._open_round(draft, 0 if surprise else 1)

    def advance(self, draft: Draft) -> Turn | Stop | Wait | None:
        while True:
            self.scoring.prepare(draft)
            if not self._opening(draft):
                self.order.prepare(draft)
            chosen = self._next(draft)
            if event := self._event_before(draft, chosen):
                return schedule.happen(draft, event)
            if isinstance(chosen, Slot) and self._effects_end_before(draft, chosen):
                continue
            if chosen is not None:
                return self.give_turn(draft, chosen) if isinstance(chosen, Slot) else chosen
            no_turn_yet = draft.now.time > 0 and draft.read(PROGRESS).reached is None
            if not draft.standing_slots() or (no_turn_yet and not draft.nudged):
                return self.waiting(draft)
            draft.nudged = False
            draft.happen(Happening("round ends"))
            triggers.run(draft)
            self._open_round(draft, draft.now.time + 1)
            triggers.run(draft)

    def _event_before(self, draft: Draft, chosen: Slot | Wait | None) -> schedule.Scheduled | None:
        event, first = next(iter(schedule.upcoming(draft)), None), chosen and draft.first_due()
        if not event or event.at.time > draft.now.time or self._opening(draft) or self.scoring.waiting(draft):
            return None
        return event if not (first and first.due) or self.comes_before(event.at, first.due) else None

    def _effects_end_before(self, draft: Draft, slot: Slot) -> bool:
        """End the effects that are over by this slot's turn. Returns True if that has changed any stats."""
        if self.order.goes_by_rank and slot.due:
            effects.time_reaches(draft, Moment(draft.now.time, slot.due))
        if changed := bool(draft.affected):
            triggers.run(draft)
        return changed

    def _open_round(self, draft: Draft, number: int) -> None:
        for slot in map(draft.slot, list(draft.slots.values())):
            draft.put(PLACES, slot.id, self.carried_over(draft, slot))
            if self.rolls_anew:
                slot.pin, slot.why = 0, ""
            rolls.forget(draft, slot, "round")
            slot.held, slot.reopened = slot.held and replace(slot.held, paid=0), False
            slot.surprised = slot.surprised and number == 0
        draft.now.time, draft.now.phase, draft.edit(PROGRESS).reached = number, DeclarationWait.phase, None
        draft.say(self.time_label(draft))
        effects.time_reaches(draft, Moment(number))
        counters.refill(draft, draft.combatants.values(), "round")
        self.scoring.open_round(draft)
        self.order.open_round(draft)
        draft.happen(Happening("round starts"))
        if draft.happenings:
            triggers.run(draft)
        if self.declare == "no":
            self._roll_for_all(draft)

    def _roll_for_all(self, draft: Draft) -> None:
        draft.now.phase, bids = BidWait.phase, draft.rule.bids
        for slot in draft.standing_slots():
            self._enter(draft, slot)
        if not (bids and self.has_bids(draft) and (draft.now.time or bids.in_surprise)):
            self._begin_turns(draft)

    def _enter(self, draft: Draft, slot: Slot) -> None:
        """Give a slot what it needs for this round, such as its roll."""
        place = draft.edit(PLACES, slot.id)
        if self.declare != "no" and not place.declared:
            allowed = slot.last and draft.allows(draft.lead(slot), slot.last)
            place.declared = (slot.last if slot.last and allowed else draft.usual_choice(slot),)
        self.scoring.enter(draft, slot)

    def _begin_turns(self, draft: Draft) -> None:
        draft.now.phase = "turns"
        turns.refresh(draft)
        for slot in draft.slots.values():
            self._say_surprise(draft, slot)

    def _say_surprise(self, draft: Draft, slot: Slot) -> None:
        if slot.surprised and draft.read(PLACES, slot.id).score is not None and draft.stands(slot):
            acts, reason = surprise_verdict(draft, slot)
            verdict = " is surprised, but acts" if acts else " is surprised, and does not act"
            draft.say(slot.id, verdict, detail=reason)

    def give_turn(self, draft: Draft, slot: Slot) -> Turn:
        own = next(self.earning.left(draft, slot))
        earned = self.order.turn_begins(draft, slot, own)
        slot, place = draft.slot(slot), draft.edit(PLACES, slot.id)
        if slot.held:
            draft.say(slot.id, "'s held turn lapses", notice=True)
            effects.turn_ends(draft, effects.anchors(slot))
        slot.held, place.missed, place.taken = None, None, place.taken + 1
        draft.edit(PROGRESS).reached = earned.rank
        effects.time_reaches(draft, Moment(draft.now.time, earned.rank))
        why = self.why(place, slot, own)
        return Turn(
            draft.new_id(),
            slot.id,
            earned.number,
            earned.rank,
            earned.kind,
            why,
            card=earned.card,
            step=earned.step,
        )

    def place(self, draft: Draft, slot: Slot) -> None:
        slot = draft.slot(slot)
        if draft.now.phase == DeclarationWait.phase:
            slot.due = None
            return
        self.scoring.score(draft, slot)
        if slot.owed:
            return
        place, turn = draft.edit(PLACES, slot.id), next(self.earning.left(draft, slot), None)
        if place.revived and place.score is not None:
            self._offer_missed_turn(draft, slot, place, place.score)
        if place.joined_after and turn:
            # The turns that the slot missed count as taken, so that no later edit brings them back.
            place.spent = place.spent if draft.begun(slot) and not slot.held else turn.spent
            # If none is passed over, an edit has made the turn that it missed one that is still to come.
            place.missed = place.missed if turn.taken > place.taken else None
            place.taken, place.joined_after = turn.taken, None
        slot.due = turn and turn.rank
        self.order.placed(draft, slot)

    def join(self, draft: Draft, slot: Slot) -> None:
        if draft.now.phase != DeclarationWait.phase:
            draft.edit(PLACES, slot.id).joined_after = (
                draft.read(PROGRESS).reached if self.order.goes_by_rank else None
            )
            self._enter(draft, slot)

    def revive(self, draft: Draft, slot: Slot) -> None:
        self.join(draft, slot)
        place = draft.edit(PLACES, slot.id)
        place.revived = place.joined_after is not None

    def _offer_missed_turn(self, draft: Draft, slot: Slot, place: RoundPlace, score: int) -> None:
        place.revived = False
        first = next(self.earning.coming(draft, slot, score_env(draft, slot), score, None), None)
        if first and place.joined_after and first.rank <= place.joined_after:
            place.missed = Turn(
                0,
                slot.id,
                first.number,
                first.rank,
                first.kind,
                "a turn missed while down",
                card=first.card,
                step=first.step,
            )
            offer = "You can still give them that turn"
            draft.say(slot.id, "'s place in this round has passed", detail=offer, notice=True, open=False)

    def resume(self, draft: Draft, slot: Slot) -> None:
        place = draft.edit(PLACES, slot.id)
        if (missed := place.missed) is None:
            if self.earning.hold_lasts:
                # In a round in which everyone holds, this is the turn that lets the next one follow.
                draft.edit(PROGRESS).reached = draft.read(PROGRESS).reached or BEFORE_ALL
            return turns.resume_held(draft, slot)
        # Someone with a later turn this round has had the missed one counted and paid for already.
        counted = place.joined_after is None
        place.missed, place.taken = None, place.taken + (not counted)
        draft.say(slot.id, " takes the turn that they missed")
        paid = usual_cost(draft, slot) if counted else 0
        return turns.begin(draft, turns.cut_in(draft, replace(missed, slot=slot.id, paid=paid)))

    def withdraw(self, draft: Draft, slot: Slot, announce: bool) -> None:
        draft.edit(PLACES, slot.id).missed = None

    def split_off(self, draft: Draft, own: Slot, owed_a_turn: bool) -> None:
        place = draft.edit(PLACES, own.id)
        place.taken = max(0, place.taken - owed_a_turn)
        self.scoring.split_off(draft, own)

    def rolled(self, draft: Draft, slot: Slot) -> None:
        draft.edit(PLACES, slot.id).base = None
        turns.refresh(draft)
        if not self._opening(draft):
            self._say_surprise(draft, draft.slots[slot.id])

    def act(self, draft: Draft, turn: Turn, choice: Choice, note: str, fixed: Mapping[str, int]) -> None:
        slot = draft.slots[turn.slot]
        score = self.notation.value(turn.number) if self.numbered else None
        numbers: Numbers = {"round": draft.now.time, "score": score, "kind": turn.kind}
        numbers |= {key: word for key, word in (("card", turn.card), ("step", turn.step)) if word}
        turns.record(draft, turn, choice, note, numbers)

        def cost(member: Combatant) -> int:
            return draft.rule.actions[choice.action].cost(draft.env_of(member, choice.stats))

        for part in mobs.split_odd(draft, slot, cost, "their action's cost differs"):
            place = draft.edit(PLACES, part.id)
            place.spent = max(0, place.spent + cost(draft.lead(part)) - turn.paid)

    def decline(self, draft: Draft, turn: Turn) -> None:
        self.set_aside(draft, turn)

    def defer(self, draft: Draft, turn: Turn) -> None:
        let_pass(draft, turn.slot, turn.rank)
        turns.reopen(draft, turn)

    def hold(self, draft: Draft, turn: Turn) -> None:
        if turn.cuts_in or not self.order.takes_back(draft, draft.slots[turn.slot]):
            return super().hold(draft, turn)
        draft.edit(PLACES, turn.slot).taken -= 1
        draft.slot(draft.slots[turn.slot]).reopened = True
        return None

    def set_aside(self, draft: Draft, turn: Turn) -> Turn:
        cost = usual_cost(draft, draft.slots[turn.slot])
        draft.edit(PLACES, turn.slot).spent += cost - turn.paid
        return replace(turn, paid=cost)

    def put_back(self, draft: Draft, turn: Turn, to_reroll: bool = False) -> None:
        place = draft.edit(PLACES, turn.slot)
        place.taken, place.spent = max(0, place.taken - 1), max(0, place.spent - turn.paid)
        if not turn.cuts_in:
            self.order.turn_put_back(draft)

    def react(self, draft: Draft, slot: Slot, reaction: Reaction, cost: int) -> None:
        place = draft.edit(PLACES, slot.id)
        if reaction.name in place.reacted:
            draft.say(slot.id, f": {reaction.name}, already paid for this round")
            return
        place.spent, place.reacted = place.spent + cost, place.reacted + (reaction.name,) * reaction.once
        price = f"{cost} initiative" if self.earning.spends_score else plural(cost, "point")
        paid = [f"at a cost of {price}"] if cost or not reaction.uses_turn else []
        paid += [self._use_turn(draft, slot, reaction)] if reaction.uses_turn else []
        draft.say(
            slot.id,
            f": {reaction.name}, {' and '.join(paid)}"
            if cost or reaction.uses_turn or reaction.cost.reads
            else f": {reaction.name}",
        )

    def _use_turn(self, draft: Draft, slot: Slot, reaction: Reaction) -> str:
        """Give up a slot's next turn. Returns the words for that."""
        place = draft.edit(PLACES, slot.id)
        if slot.owed or self.scoring.waiting(draft) or self._opening(draft):
            raise Refused(f"a {reaction.name} uses up a turn, and this round's turns are not settled yet")
        turn = next(self.earning.left(draft, slot), None)
        if slot.held and (place.taken or not turn):
            effects.turn_ends(draft, effects.anchors(slot))
            draft.slot(slot).held = None
            return "in place of the turn that they held"
        if turn:
            place.taken, place.spent = turn.taken + 1, place.spent + usual_cost(draft, slot)
            return f"in place of their turn {self.on(turn)}".rstrip()
        if reaction.uses_turn == "this round" or place.borrowed:
            raise Refused(f"{draft.name(slot.id)} has no turn left to give up for a {reaction.name}")
        place.borrowed = True
        return "in place of their first turn in the next round"

    def bid(self, draft: Draft, who: Who, points: int) -> None:
        if isinstance(wait := self._opening(draft), BidWait):
            wait.take(draft, who, points)

    def move(self, draft: Draft, slot: Slot, number: int) -> None:
        if (present := self.number(draft, slot)) is None:
            raise Refused(f"{draft.name(slot.id)} has no initiative yet")
        self.scoring.move(draft, slot, number - present)

    def shift(self, draft: Draft, slot: Slot, later: int, why: str) -> None:
        draft.edit(PLACES, slot.id).shift += self.earning.sign * later

    def move_beside(self, draft: Draft, slot: Slot, turn: Turn, before: bool) -> bool:
        beside = draft.slots[turn.slot]
        theirs = draft.read(PLACES, beside.id)
        if slot.owed or self.number(draft, slot) is None or theirs.score is None:
            return False
        # Someone with one turn a round is found at their score, even if that turn is out of its order.
        number = theirs.score if theirs.taken <= 1 and not beside.due else turn.number
        self.move(draft, slot, number)
        if self.number(draft, beside) == number:
            turns.pin(draft, slot.id, beside.id, before)
        if before and self.order.goes_by_rank:
            here = Rank(turn.rank.wave, self.earning.sign * number)
            for passed in [
                t for t in self.earning.left(draft, draft.slots[slot.id]) if t.rank.instant <= here
            ]:
                draft.edit(PLACES, slot.id).taken = passed.taken + 1
        return True

    def pin(self, draft: Draft, slot: Slot, pin: int) -> None:
        super().pin(draft, slot, pin)
        if traded := draft.read(PLACES, slot.id).tie:
            draft.edit(PLACES, slot.id).tie = (pin, *traded[1:])

    def swap(self, draft: Draft, one: Slot, other: Slot, card: str | None) -> None:
        draft.edit(PLACES, one.id).began_swap = True
        if self.deck:
            return self.deck.trade(draft, one, other, card)
        if card:
            raise Refused("this rule has no cards")
        gap = (self.number(draft, other) or 0) - (self.number(draft, one) or 0)
        ties = self.tie(draft, other), self.tie(draft, one)
        for slot, shift, tie in zip((one, other), (gap, -gap), ties, strict=True):
            place = draft.edit(PLACES, slot.id)
            place.shift, place.tie, place.joined_after = place.shift + shift, tie, None
        return None

    def redraw(self, draft: Draft, slot: Slot) -> bool:
        if self.deck is None:
            return False
        if (up := draft.now.up) and up.slot == slot.id and not up.cuts_in:
            turns.reopen(draft, up)
        self.deck.redraw(draft, slot)
        return True

    def spoil(self, draft: Draft, slot: Slot) -> None:
        place = draft.edit(PLACES, slot.id)
        place.spoiled = True
        draft.say(slot.id, "'s ", turns.named(place.declared[0]), " is spoiled", notice=True)
