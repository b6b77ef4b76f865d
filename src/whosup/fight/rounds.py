"""The round clock: a score earns turns, and the best-ranked one not yet taken is up next."""

from collections.abc import Mapping
from dataclasses import replace

from whosup.errors import Refused
from whosup.fight import effects, mobs, rolls, scores
from whosup.fight.clock import Clock, described
from whosup.fight.state import Choice, Combatant, Rank, Slot, Turn
from whosup.fight.words import quote
from whosup.formula.tree import BIGGEST
from whosup.rules.rule import Reaction
from whosup.text import span


class RoundClock(Clock):
    def start(self) -> None:
        draft = self.draft
        standing = [slot for slot in draft.slots.values() if draft.stands(slot)]
        surprise = any(slot.surprised for slot in standing) and any(map(draft.may_act, standing))
        self._open_round(0 if surprise else 1)

    def _open_round(self, number: int) -> None:
        draft, rule = self.draft, self.draft.rule
        opening = draft.now.phase == "setup"
        rerolled = any(roll.each == "round" for roll in rule.rolls.values()) or rule.rounds.declare != "no"
        for slot in list(draft.slots.values()):
            fresh = {"adjust": 0, "pin": 0, "why": ""} if rerolled else {}
            draft.set_slot(
                slot,
                **rolls.forget(slot, draft, "round"),
                **fresh,
                base=None if rerolled or not rule.rounds.live else slot.base,
                held=slot.held and replace(slot.held, paid=0),
                taken=0,
                spent=0,
                reacted=(),
                spoiled=False,
                joined_after=None,
                revived=False,
                missed=None,
                declared=slot.declared if opening else (),
                bid=slot.bid if rule.bids and rule.bids.once else 0,
                surprised=slot.surprised and number == 0,
            )
        draft.set_now(round=number, mark=None, phase="declare")
        draft.say(f"Round {number}" if number else "Surprise round")
        effects.time_reaches(draft, (number,))
        if rule.rounds.declare == "no":
            self.close_declarations()

    def all_declared(self) -> bool:
        """Declarations are open, and everyone who could have a turn has made one."""
        draft = self.draft
        return draft.now.phase == "declare" and all(
            slot.declared for slot in draft.slots.values() if draft.stands(slot) and draft.may_act(slot)
        )

    def close_declarations(self) -> None:
        draft, bids = self.draft, self.draft.rule.bids
        wanted = bids and not (bids.once and draft.now.bids_held) and (draft.now.round or bids.in_surprise)
        draft.set_now(phase="bids")
        for slot in [slot for slot in draft.slots.values() if draft.stands(slot)]:
            self._roll(slot)
        if not wanted:
            self.begin_turns()

    def begin_turns(self) -> None:
        draft = self.draft
        draft.set_now(phase="turns")
        self.refresh()
        for slot in draft.slots.values():
            self._say_verdict(slot)

    def _say_verdict(self, slot: Slot) -> None:
        draft = self.draft
        if slot.surprised and slot.score is not None and draft.stands(slot):
            acts, why = scores.surprise_verdict(draft, slot)
            draft.say(
                slot.id, " is surprised, but acts" if acts else " is surprised, and does not act", detail=why
            )

    def _roll(self, slot: Slot) -> None:
        draft = self.draft
        if draft.rule.rounds.declare != "no" and not slot.declared:
            slot = draft.set_slot(slot, declared=(slot.last or Choice(draft.rule.default_action.name),))
        rolls.make(draft, slot, draft.rule.rolls)
        # Even with nothing to roll, they have had no place while declarations were open.
        draft.stale.add(slot.id)

    def join(self, slot: Slot) -> None:
        if self.draft.now.phase != "declare":
            self._roll(self.draft.set_slot(slot, joined_after=self.draft.now.mark))

    def revive(self, slot: Slot) -> None:
        self.join(self.draft.set_slot(slot, revived=self.draft.now.mark is not None))

    def _offer_missed_turn(self, slot: Slot, score: int) -> None:
        draft = self.draft
        env, unhindered = scores.score_env(draft, slot), replace(slot, joined_after=None)
        first = next(scores.coming(draft, unhindered, env, score), None)
        draft.set_slot(slot, revived=False)
        if first and first.rank <= (slot.joined_after or ()):
            missed = Turn(0, slot.id, first.number, first.rank, first.kind, "a turn missed while down")
            draft.set_slot(slot, missed=missed)
            offer = f"To let them take that turn now: resume {quote(draft.name(slot.id))}"
            draft.say(slot.id, "'s place in this round has passed", detail=offer, notice=True, open=False)

    def give_missed_turn(self, slot: Slot, missed: Turn) -> None:
        """Let someone cut in with the turn that passed while they were down."""
        draft = self.draft
        # Someone with a later turn this round has had the missed one counted and paid for already.
        counted = slot.joined_after is None
        paid = scores.usual_cost(draft, slot) if counted else 0
        draft.set_slot(slot, missed=None, taken=slot.taken + (not counted))
        draft.set_now(paused=(*draft.now.paused, *filter(None, [draft.now.up])))
        draft.say(slot.id, " takes the turn that they missed")
        self.begin(replace(missed, id=draft.new_id(), slot=slot.id, paid=paid, cuts_in=True))

    def rolled(self, slot: Slot) -> None:
        self.draft.set_slot(slot, base=None)
        self.refresh()
        if self.draft.now.phase == "turns":
            self._say_verdict(self.draft.slots[slot.id])

    def _place(self, slot: Slot) -> None:
        draft = self.draft
        if draft.now.phase == "declare":
            draft.set_slot(slot, due=None)
        elif slot.owed:
            self._place_unrolled(slot)
        else:
            slot = self._score(slot)
            turn = self._next_turn(slot)
            if slot.revived and slot.score is not None:
                self._offer_missed_turn(slot, slot.score)
            if slot.joined_after is not None and turn:
                # The turns that they missed count as taken, so that no later edit brings them back.
                begun = draft.begun(slot) and not slot.held
                spent = slot.spent if begun else turn.spent
                if turn.taken == slot.taken:
                    # An edit has made the turn that they missed one that is still to come.
                    draft.set_slot(slot, missed=None)
                draft.set_slot(slot, taken=turn.taken, spent=spent, joined_after=None)
            draft.set_slot(slot, due=turn and turn.rank)

    def _place_unrolled(self, slot: Slot) -> None:
        draft = self.draft
        ways = scores.possible_scores(draft, slot)
        if ways is None:
            draft.set_slot(slot, due=(0, -(BIGGEST**2)), why="by the roll")
            return
        turns = (next(scores.coming(draft, slot, env, score), None) for env, score in ways)
        due = min((turn.rank for turn in turns if turn), default=None)
        draft.set_slot(slot, due=due, why=f"{span([score for _, score in ways])}, by the roll")

    def _score(self, slot: Slot) -> Slot:
        draft, rounds = self.draft, self.draft.rule.rounds
        frozen = None if rounds.live else slot.base

        def result(member: Combatant) -> tuple[int, bool]:
            env = scores.score_env(draft, slot, member.stats)
            base = rounds.score(env) if frozen is None else frozen
            return base, scores.acts_in_surprise(draft, slot, env, base + slot.bid + slot.adjust)

        slot = mobs.split_odd(draft, slot, result, "their score differs")[0]
        if frozen is not None:
            return slot
        env = scores.score_env(draft, slot)
        base, why = rounds.score(env), scores.working(draft, slot, env)
        if base != slot.base:
            draft.say(slot.id, f" {'scores' if slot.base is None else 'now scores'} {base}", detail=why)
        return draft.set_slot(slot, base=base, why=why)

    def _next_turn(self, slot: Slot) -> scores.Coming | None:
        if slot.score is None:
            return None
        return next(scores.coming(self.draft, slot, scores.score_env(self.draft, slot), slot.score), None)

    def _choose(self) -> None:
        draft = self.draft
        while draft.now.phase == "turns":
            if slot := draft.first_due():
                if turn := self._next_turn(slot):
                    self._take(slot, turn)
                return
            fresh = draft.now.round > 0 and draft.now.mark is None
            if not any(map(draft.stands, draft.slots.values())) or (fresh and not draft.nudged):
                return
            draft.nudged = False
            self._open_round(draft.now.round + 1)
            self.refresh()

    def _take(self, slot: Slot, coming: scores.Coming) -> None:
        draft = self.draft
        if slot.held:
            draft.say(slot.id, "'s held turn lapses", notice=True)
            effects.turn_ends(draft, slot)
        draft.set_now(mark=coming.rank)
        draft.set_slot(slot, taken=slot.taken + 1, held=None, missed=None)
        effects.time_reaches(draft, (draft.now.round, *coming.rank))
        self.begin(
            Turn(draft.new_id(), slot.id, coming.number, coming.rank, coming.kind, scores.why(slot, coming))
        )

    def act(self, turn: Turn, choice: Choice, note: str, fixed: Mapping[str, int]) -> None:
        draft = self.draft
        slot = draft.slots[turn.slot]
        self._record(turn, choice, note, round=draft.now.round, score=turn.number, kind=turn.kind)
        kind = ", a bonus turn" if turn.kind == "bonus" else ""
        done = [each.action for each in slot.declared] if choice in slot.declared[:1] else [choice.action]
        draft.say(slot.id, f": {', '.join(done)} on {turn.number}{kind}", detail=described(choice, note))

        def cost(member: Combatant) -> int:
            return draft.rule.actions[choice.action].cost(draft.rule.env(member.stats | choice.stats))

        for part in mobs.split_odd(draft, slot, cost, "their action's cost differs"):
            draft.set_slot(part, spent=max(0, part.spent + cost(draft.lead(part)) - turn.paid))

    def decline(self, turn: Turn) -> None:
        self.set_aside(turn)

    def set_aside(self, turn: Turn) -> Turn:
        slot = self.draft.slots[turn.slot]
        cost = scores.usual_cost(self.draft, slot)
        self.draft.set_slot(slot, spent=slot.spent + cost - turn.paid)
        return replace(turn, paid=cost)

    def put_back(self, turn: Turn) -> None:
        slot = self.draft.slots[turn.slot]
        self.draft.set_slot(slot, taken=max(0, slot.taken - 1), spent=max(0, slot.spent - turn.paid))

    def react(self, slot: Slot, reaction: Reaction, cost: int) -> None:
        draft = self.draft
        if reaction.once and reaction.name in slot.reacted:
            draft.say(slot.id, f": {reaction.name}, already paid for this round")
            return
        reacted = (*slot.reacted, reaction.name) if reaction.once else slot.reacted
        draft.set_slot(slot, spent=slot.spent + cost, reacted=reacted)
        draft.say(slot.id, f": {reaction.name}, for {cost} of their score")

    def number(self, slot: Slot) -> int | None:
        turn = self._next_turn(slot)
        return turn.number if turn else slot.score

    def move(self, slot: Slot, number: int) -> None:
        present = self.number(slot)
        if present is None:
            raise Refused(f"{self.draft.name(slot.id)} has no score yet")
        self.draft.set_slot(slot, adjust=slot.adjust + number - present)

    def can_spoil(self, slot: Slot) -> bool:
        actions = self.draft.rule.actions
        casting = any(actions[choice.action].spoils for choice in slot.declared)
        return casting and not slot.taken and not slot.spoiled

    def spoil(self, slot: Slot) -> None:
        self.draft.set_slot(slot, spoiled=True)
        self.draft.say(slot.id, f"'s {slot.declared[0].action} is spoiled", notice=True)

    def _would_be(self, slot: Slot) -> Rank:
        draft, rounds = self.draft, self.draft.rule.rounds
        turn = self._next_turn(slot)
        if turn and turn.kind != "bonus" and (slot.due or turn.rank > (draft.now.mark or ())):
            return (draft.now.round, *turn.rank)
        if slot.score is None:
            return (draft.now.round + 1,)
        lasting = slot.score - (0 if draft.rule.bids and draft.rule.bids.once else slot.bid)
        tie = draft.tie(slot, scores.score_env(draft, slot) | {"score": lasting})
        return (draft.now.round + 1, 0, rounds.sign * lasting, *tie)
