"""A round's life, and what commands do during it. The rule's `Order` only says who is next."""

from collections.abc import Mapping
from dataclasses import replace

from whosup.engine import effects, mobs, rolls, turns
from whosup.engine.board import Board
from whosup.engine.clocks.base import Clock
from whosup.engine.clocks.rounds.bids import BidWait
from whosup.engine.clocks.rounds.declarations import DeclarationWait
from whosup.engine.clocks.rounds.earning import may_act, score_env, surprise_verdict, usual_cost
from whosup.engine.clocks.rounds.queries import RoundQueries, why
from whosup.engine.clocks.rounds.state import PLACES, PROGRESS, RoundPlace
from whosup.engine.clocks.waits import Answer, Wait
from whosup.engine.draft import Draft
from whosup.engine.state import Choice, Combatant, Moment, Slot, Turn
from whosup.engine.tokenize import quote
from whosup.errors import Refused
from whosup.rules.rule import Reaction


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

    def waiting(self, board: Board) -> Wait | None:
        chosen = self._opening(board) or self.order.choose(board)
        return chosen if isinstance(chosen, Wait) else EmptyRound() if board.standing_slots() else None

    def start(self, draft: Draft) -> None:
        standing = draft.standing_slots()
        surprise = any(slot.surprised for slot in standing) and any(may_act(draft, slot) for slot in standing)
        self._open_round(draft, 0 if surprise else 1)

    def advance(self, draft: Draft) -> Turn | Wait | None:
        while (chosen := self._opening(draft) or self.order.choose(draft)) is None:
            no_turn_yet = draft.now.time > 0 and draft.read(PROGRESS).reached is None
            if not draft.standing_slots() or (no_turn_yet and not draft.nudged):
                return self.waiting(draft)
            draft.nudged = False
            self._open_round(draft, draft.now.time + 1)
            turns.refresh(draft)
        return self._take(draft, chosen) if isinstance(chosen, Slot) else chosen

    def _open_round(self, draft: Draft, number: int) -> None:
        bids_last = draft.rule.bids and draft.rule.bids.once
        for slot in map(draft.slot, list(draft.slots.values())):
            old = draft.read(PLACES, slot.id)
            new = RoundPlace(
                bid=old.bid if bids_last else 0, declared=old.declared if draft.now.preparing else ()
            )
            if self.rolls_anew:
                slot.pin, slot.why = 0, ""
            else:
                new.base, new.adjust = old.base if self.order.repeats else None, old.adjust
            draft.put(PLACES, slot.id, new)
            rolls.forget(draft, slot, "round")
            slot.held = slot.held and replace(slot.held, paid=0)
            slot.surprised = slot.surprised and number == 0
        draft.now.time, draft.now.phase, draft.edit(PROGRESS).reached = number, DeclarationWait.phase, None
        draft.say(self.time_label(draft))
        effects.time_reaches(draft, Moment(number))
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
            place.declared = (slot.last or Choice(draft.rule.default_action.name),)
        self.order.enter(draft, slot)

    def _begin_turns(self, draft: Draft) -> None:
        draft.now.phase = "turns"
        turns.refresh(draft)
        for slot in draft.slots.values():
            self._say_surprise(draft, slot)

    def _say_surprise(self, draft: Draft, slot: Slot) -> None:
        if slot.surprised and draft.read(PLACES, slot.id).score is not None and draft.stands(slot):
            acts, reason = surprise_verdict(draft, slot)
            verdict = " is surprised, but acts" if acts else " is surprised, and does not act"
            draft.say(slot.id, verdict, detail=reason or "surprised")

    def _take(self, draft: Draft, slot: Slot) -> Turn:
        earned = next(self.earning.left(draft, slot))
        slot, place = draft.slot(slot), draft.edit(PLACES, slot.id)
        if slot.held:
            draft.say(slot.id, "'s held turn lapses", notice=True)
            effects.turn_ends(draft, effects.anchors(slot))
        slot.held, place.missed, place.taken = None, None, place.taken + 1
        draft.edit(PROGRESS).reached = earned.rank
        effects.time_reaches(draft, Moment(draft.now.time, earned.rank))
        self.order.turn_begins(draft, slot)
        return Turn(
            draft.new_id(), slot.id, earned.number, earned.rank, earned.kind, why(place, slot, earned)
        )

    def place(self, draft: Draft, slot: Slot) -> None:
        slot = draft.slot(slot)
        if draft.now.phase == DeclarationWait.phase:
            slot.due = None
            return
        self.order.score(draft, slot)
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
            place.missed = Turn(0, slot.id, first.number, first.rank, first.kind, "a turn missed while down")
            offer = f"To let them take that turn now: resume {quote(draft.name(slot.id))}"
            draft.say(slot.id, "'s place in this round has passed", detail=offer, notice=True, open=False)

    def resume(self, draft: Draft, slot: Slot) -> None:
        place = draft.edit(PLACES, slot.id)
        if (missed := place.missed) is None:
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

    def rolled(self, draft: Draft, slot: Slot) -> None:
        draft.edit(PLACES, slot.id).base = None
        turns.refresh(draft)
        if not self._opening(draft):
            self._say_surprise(draft, draft.slots[slot.id])

    def act(self, draft: Draft, turn: Turn, choice: Choice, note: str, fixed: Mapping[str, int]) -> None:
        slot, declared = draft.slots[turn.slot], draft.read(PLACES, turn.slot).declared
        private = turns.record(
            draft, turn, choice, note, {"round": draft.now.time, "score": turn.number, "kind": turn.kind}
        )
        done = ", ".join(each.action for each in (declared if choice in declared[:1] else [choice]))
        draft.say(
            slot.id, f": {done} on {turn.number}{', a bonus turn' * (turn.kind == 'bonus')}", detail=private
        )

        def cost(member: Combatant) -> int:
            return draft.rule.actions[choice.action].cost(draft.env_of(member, choice.stats))

        for part in mobs.split_odd(draft, slot, cost, "their action's cost differs"):
            place = draft.edit(PLACES, part.id)
            place.spent = max(0, place.spent + cost(draft.lead(part)) - turn.paid)

    def decline(self, draft: Draft, turn: Turn) -> None:
        self.set_aside(draft, turn)

    def set_aside(self, draft: Draft, turn: Turn) -> Turn:
        cost = usual_cost(draft, draft.slots[turn.slot])
        draft.edit(PLACES, turn.slot).spent += cost - turn.paid
        return replace(turn, paid=cost)

    def put_back(self, draft: Draft, turn: Turn, to_reroll: bool = False) -> None:
        place = draft.edit(PLACES, turn.slot)
        place.taken, place.spent = max(0, place.taken - 1), max(0, place.spent - turn.paid)

    def react(self, draft: Draft, slot: Slot, reaction: Reaction, cost: int) -> None:
        place = draft.edit(PLACES, slot.id)
        if reaction.name in place.reacted:
            draft.say(slot.id, f": {reaction.name}, already paid for this round")
            return
        place.spent, place.reacted = place.spent + cost, place.reacted + (reaction.name,) * reaction.once
        draft.say(slot.id, f": {reaction.name}, for {cost} of their score")

    def move(self, draft: Draft, slot: Slot, number: int) -> None:
        if (present := self.number(draft, slot)) is None:
            raise Refused(f"{draft.name(slot.id)} has no score yet")
        draft.edit(PLACES, slot.id).adjust += number - present

    def spoil(self, draft: Draft, slot: Slot) -> None:
        place = draft.edit(PLACES, slot.id)
        place.spoiled = True
        draft.say(slot.id, f"'s {place.declared[0].action} is spoiled", notice=True)
