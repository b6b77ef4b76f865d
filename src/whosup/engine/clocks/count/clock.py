"""What commands do to the count clock."""

from collections.abc import Mapping
from dataclasses import replace

from whosup.engine import counters, effects, mobs, rolls, schedule, triggers, turns
from whosup.engine.clocks.base import Clock
from whosup.engine.clocks.bidding import charge
from whosup.engine.clocks.count.timing import PLACES, PROGRESS, CountTiming, Plan
from whosup.engine.clocks.waits import Wait
from whosup.engine.draft import Draft, Happening
from whosup.engine.names import Who
from whosup.engine.state import BEFORE_ALL, STOP, TURN, Choice, Combatant, Moment, Rank, Slot, Stop, Turn
from whosup.engine.verbs import own_slot
from whosup.errors import Refused, with_hint
from whosup.formula.explain import add_up, signed
from whosup.formula.tree import BIGGEST
from whosup.rules.rule import Reaction
from whosup.rules.triggers import OF_A_ROUND
from whosup.text import plural, span


class CountClock(CountTiming, Clock):
    def start(self, draft: Draft) -> None:
        for slot in draft.slots.values():
            if slot.surprised:
                draft.say(slot.id, " is surprised")
        draft.now.phase = "turns"
        draft.happen(Happening("round starts"))
        triggers.run(draft)
        for slot in draft.standing_slots():
            late = max(0, self.surprise(draft.env(slot))) if slot.surprised else 0
            self._schedule(draft, slot, Plan(0, {}, late=late, opening=True))
        turns.refresh(draft)
        first = draft.first_due()
        draft.now.time = min(0, first.due.number) if first and first.due else 0
        draft.backdate(0, draft.now.time)

    def advance(self, draft: Draft) -> Turn | Stop | Wait | None:
        while True:
            slot, event = draft.first_due(), next(iter(schedule.upcoming(draft)), None)
            # With nobody to act, an event that repeats would only run the count on.
            if event and (event.at.time < slot.due.number if slot and slot.due else not event.repeat):
                if self._reach(draft, event.at.time):
                    return schedule.happen(draft, event)
            elif slot is None or slot.due is None or slot.owed:
                return self.waiting(draft)
            elif self._reach(draft, (due := slot.due).number):
                return self._land(draft, slot) if due.step == STOP else self.give_turn(draft, slot)

    def _reach(self, draft: Draft, count: int) -> bool:
        """Run on to a count. Returns False if something on the way may have changed what is next."""
        if self._end_round_before(draft, count):
            return False
        self._run_to(draft, max(draft.now.time, count))
        if draft.affected:
            triggers.run(draft)
            return False
        return True

    def _end_round_before(self, draft: Draft, count: int) -> bool:
        """For triggers, a round ends and the next starts after each round's worth of counts."""
        boundary = self.round(draft) * self.round_length
        if count < boundary or draft.rule.triggers.keys().isdisjoint(OF_A_ROUND):
            return False
        self._run_to(draft, max(draft.now.time, boundary - 1))
        draft.happen(Happening("round ends"))
        triggers.run(draft)
        self._run_to(draft, boundary)
        draft.happen(Happening("round starts"))
        triggers.run(draft)
        return True

    def _land(self, draft: Draft, slot: Slot) -> Stop | None:
        place = draft.edit(PLACES, slot.id)
        landing, place.landing = place.landing, None
        if landing and not landing.spoiled:
            draft.say(slot.id, "'s ", turns.named(landing), " lands", notice=True)
        return landing

    def give_turn(self, draft: Draft, slot: Slot) -> Turn:
        landing, place, due = self._land(draft, slot), draft.edit(PLACES, slot.id), slot.due or BEFORE_ALL
        turn, slot = Turn(draft.new_id(), slot.id, draft.now.time, due, why=slot.why), draft.slot(slot)
        place.next, place.busy_until, place.landed, slot.surprised, slot.why = None, None, landing, False, ""
        return turn

    def _run_to(self, draft: Draft, count: int) -> None:
        """The count jumps from turn to turn, but the end of each effect is logged on its own count."""
        round_before = self.round(draft)
        draft.now.time, draft.edit(PROGRESS).moved = count, True
        if self.round(draft) != round_before:
            counters.refill(draft, draft.combatants.values(), "round")
        for moment in sorted({e.ends for e in draft.effects.values() if e.ends and e.ends.time <= count}):
            said = len(draft.lines)
            effects.time_reaches(draft, Moment(moment.time))
            draft.backdate(said, moment.time)

    def place(self, draft: Draft, slot: Slot) -> None:
        place, due = draft.read(PLACES, slot.id), None
        if slot.owed and (plan := place.plan):
            env = draft.env(slot, plan.stats)
            ranks = (
                self.first_rank(
                    plan.since, self.timing(draft.rule, plan, env | fall), self.tie(draft, slot, fall)
                )
                for fall in rolls.outcomes(draft, slot) or ()
            )
            due = min(ranks, default=Rank(0, min(draft.now.time, plan.since), STOP, (-BIGGEST,)))
        elif place.next is not None:
            due = Rank(0, place.next, TURN, self.tie(draft, slot))
            if place.landing and not place.landing.spoiled and place.landing.time < place.next:
                due = Rank(0, place.landing.time, STOP, due.tie)
        draft.slot(slot).due = due

    def join(self, draft: Draft, slot: Slot) -> None:
        draft.edit(PLACES, slot.id).delay = 0
        self._schedule(draft, slot, Plan(draft.now.time, {}))

    def withdraw(self, draft: Draft, slot: Slot, announce: bool) -> None:
        place = draft.edit(PLACES, slot.id)
        if announce and place.landing and not place.landing.spoiled:
            draft.say(slot.id, "'s ", turns.named(place.landing), " is lost", notice=True)
        place.next = place.plan = place.landing = place.busy_until = None

    def split_off(self, draft: Draft, own: Slot, owed_a_turn: bool) -> None:
        place = draft.edit(PLACES, own.id)
        place.landing = place.landing and replace(place.landing, slot=own.id)
        place.plan = place.plan and replace(place.plan, turn=None)
        if owed_a_turn:
            place.next, place.plan = draft.now.time, None

    def act(self, draft: Draft, turn: Turn, choice: Choice, note: str, fixed: Mapping[str, int]) -> None:
        plan = Plan(draft.now.time, choice.stats, choice.action, choice.label, dict(fixed), turn.id)
        turns.record(draft, turn, choice, note, {"start": plan.since, "lands": None, "end": None})
        self._schedule(draft, draft.slots[turn.slot], plan)

    def decline(self, draft: Draft, turn: Turn) -> None:
        self._schedule(draft, draft.slots[turn.slot], Plan(draft.now.time, {}, ""))

    def resume(self, draft: Draft, slot: Slot) -> None:
        turns.resume_held(draft, slot, draft.now.time)

    def put_back(self, draft: Draft, turn: Turn, to_reroll: bool = False) -> None:
        place = draft.edit(PLACES, turn.slot)
        place.next, draft.slot(draft.slots[turn.slot]).why = draft.now.time, turn.why
        place.landing, place.plan = (place.landed, place.plan) if to_reroll else (None, None)

    def _schedule(self, draft: Draft, slot: Slot, plan: Plan) -> None:
        """Roll for what comes next. `plan.stats` come in as only those that hold for this action."""
        place, slot = draft.edit(PLACES, slot.id), draft.slot(slot)
        plan = replace(plan, late=plan.late + place.delay)
        place.next, place.plan, place.landed, place.delay, slot.pin = None, None, None, 0, 0
        place.arrival = 0 if plan.opening else draft.new_id()
        rolls.forget(draft, slot, "action")
        rolls.make(draft, slot, self.needs(draft.rule, plan), draft.stats(draft.lead(slot)) | plan.stats)

        def plan_of(member: Combatant) -> Plan:
            return replace(plan, stats=draft.stats(member) | plan.stats)

        def timings(member: Combatant) -> object:
            return tuple(self.possible(draft, slot, plan_of(member)) or ())

        for part in mobs.split_odd(draft, slot, timings, "their wait differs"):
            self._follow(
                draft, part, replace(plan_of(draft.lead(part)), turn=plan.turn if part is slot else None)
            )

    def _follow(self, draft: Draft, slot: Slot, plan: Plan) -> None:
        """Set out a plan's landing and next turn, as far as its dice are known."""
        place, slot, now = draft.edit(PLACES, slot.id), draft.slot(slot), draft.now.time
        ways, action = self.possible(draft, slot, plan), self.action_of(draft.rule, plan)
        sure = ways[0] if ways and len({(way.lands, way.end) for way in ways}) == 1 else None
        if plan.turn is not None and sure:
            draft.amended[plan.turn] = {"lands": sure.lands, "end": sure.end}
        spoiled = bool(place.landing and place.landing.spoiled)
        place.plan, place.landing, place.busy_until = plan, None, sure and sure.end
        if action and plan.action and not (sure and sure.lands == plan.since):
            # While a roll is owed this is the soonest landing, and it can be spoiled all the same.
            lands = min(way.lands for way in ways) if ways else plan.since
            place.landing = Stop(slot.id, max(lands, now), action.name, plan.label, spoiled)
        if slot.owed or not ways:
            slot.why = f"next on {span([way.next for way in ways])}, by the roll" if ways else "by the roll"
            return
        when, opening = ways[0], plan.opening and now == 0 and not draft.read(PROGRESS).moved
        place.next = when.next if opening else max(when.next, now)
        slot.why = self.working(draft, slot, plan, when)
        if place.next != when.next:
            slot.why += f", but the count is already {place.next}"
        apart = place.landing and place.landing.time != place.next
        lands_it = (
            f"'s action will land on {place.landing.time}, and they are" if place.landing and apart else " is"
        )
        draft.say(
            slot.id, f"{lands_it} next on {place.next}", detail=slot.why * (slot.why != signed(place.next))
        )

    def rolled(self, draft: Draft, slot: Slot) -> None:
        place = draft.edit(PLACES, slot.id)
        if place.plan is None or draft.begun(slot):
            raise with_hint(f"{draft.name(slot.id)} is not waiting on a roll", "move changes their next turn")
        has_landed = place.landing is None and place.next is not None
        self._follow(draft, slot, place.plan)
        if has_landed:
            place.landing = None

    def react(self, draft: Draft, slot: Slot, reaction: Reaction, cost: int) -> None:
        self.shift(draft, slot, cost, reaction.name)
        following = self.number(draft, slot)
        draft.say(
            slot.id,
            f": {reaction.name}, which puts their next turn ",
            f"{plural(cost, 'count')} later" if following is None else f"on {following}",
        )

    def shift(self, draft: Draft, slot: Slot, later: int, why: str) -> None:
        place, slot = draft.edit(PLACES, slot.id), draft.slot(slot)
        if place.plan and (slot.owed or place.next is not None):
            place.plan = replace(place.plan, late=place.plan.late + later)
        elif place.next is None:
            place.delay += later
        if place.next is not None:
            slot.pin, slot.why = 0, add_up(slot.why, [(later, why)], str(place.next + later))
            slot.why += f", but the count is already {draft.now.time}" * (place.next + later < draft.now.time)
            place.next, place.arrival = max(draft.now.time, place.next + later), draft.new_id()
            place.busy_until = place.busy_until and min(place.busy_until, place.next)
            if place.landing and place.landing.time > place.next:
                place.landing = replace(place.landing, time=place.next)

    def bid(self, draft: Draft, who: Who, points: int) -> None:
        if not self.may_bid(draft, who.slot):
            cause = "have not rolled" if who.slot.owed else "are not waiting for a turn"
            raise Refused(f"{draft.name(who.id)} cannot bid just now: they {cause}")
        if not (points and draft.rule.bids):
            raise Refused("under this rule a bid is paid at once, so it is at least 1 point")
        slot = own_slot(draft, who)
        self.shift(draft, slot, -points * self.bid_counts(draft.env_of(draft.lead(slot))), "bid")
        charge(draft, draft.rule.bids, slot, points)
        if draft.stands(slot := draft.slots[slot.id]):
            draft.say(slot.id, f" is next on {self.number(draft, slot)}", detail=slot.why)

    def move_beside(self, draft: Draft, slot: Slot, turn: Turn, before: bool) -> bool:
        """The count never runs backwards, so either way they are next after this turn."""
        if self.number(draft, slot) is None:
            return False
        self.move(draft, slot, draft.now.time)
        self.pin(draft, slot, min(other.pin for other in draft.slots.values()) - 1)
        return True

    def swap(self, draft: Draft, one: Slot, other: Slot, card: str | None) -> None:
        if card:
            raise Refused("this rule has no cards")
        counts = [self.number(draft, slot) or 0 for slot in (one, other)]
        tied = [slot for slot in draft.slots.values() if self.number(draft, slot) in counts]
        traded = {one.id: other, other.id: one}
        for place, slot in enumerate(sorted(tied, key=lambda slot: self.tie(draft, slot))):
            self.pin(draft, traded.get(slot.id, slot), place - len(tied))
        self.move(draft, one, counts[1])
        self.move(draft, other, counts[0])

    def move(self, draft: Draft, slot: Slot, number: int) -> None:
        number, place = self.moment_at(draft, number).time, draft.edit(PLACES, slot.id)
        if place.landing and (place.landing.time == place.next or place.landing.time > number):
            place.landing = replace(place.landing, time=number)
        busy = place.busy_until
        place.busy_until = number if busy == place.next else busy and min(busy, number)
        place.next, draft.slot(slot).why = number, f"moved by the GM to {number}"

    def spoil(self, draft: Draft, slot: Slot) -> None:
        if landing := (place := draft.edit(PLACES, slot.id)).landing:
            place.landing = replace(landing, spoiled=True)
            draft.say(slot.id, "'s ", turns.named(landing), " is spoiled", notice=True)
