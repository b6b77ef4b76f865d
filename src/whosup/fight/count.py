"""The count clock: no rounds, and the lowest count is up next."""

from collections.abc import Mapping
from dataclasses import replace

from whosup.errors import Refused
from whosup.fight import effects, mobs, rolls
from whosup.fight.clock import Clock, described
from whosup.fight.state import Choice, Landing, Plan, Rank, Slot, Stats, Turn
from whosup.fight.timing import action_of, needs, possible, timing, working
from whosup.formula.tree import BIGGEST
from whosup.rules.rule import Reaction, Timing
from whosup.text import span

LANDING, TURN = 0, 1
"""A rank's second number: on one count, landings come before turns."""


class CountClock(Clock):
    def start(self) -> None:
        draft = self.draft
        draft.set_now(phase="turns")
        for slot in [slot for slot in draft.slots.values() if draft.stands(slot)]:
            late = max(0, draft.rule.count.surprise(draft.env(slot))) if slot.surprised else 0
            self._schedule(slot, Plan(0, {}, late=late, opening=True))
        self.refresh()
        first = draft.first_due()
        draft.set_now(count=min(0, first.due[0]) if first and first.due else 0)
        draft.lines = [replace(line, at=draft.now.count) for line in draft.lines]

    def join(self, slot: Slot) -> None:
        self._schedule(self.draft.set_slot(slot, spent=0), Plan(self.draft.now.count, {}))

    def act(self, turn: Turn, choice: Choice, note: str, fixed: Mapping[str, int]) -> None:
        draft = self.draft
        plan = Plan(draft.now.count, choice.stats, choice.action, choice.label, dict(fixed), turn.id)
        self._record(turn, choice, note, start=plan.since, lands=None, end=None)
        draft.say(turn.slot, f": {choice.action}", detail=described(choice, note))
        self._schedule(draft.slots[turn.slot], plan)

    def decline(self, turn: Turn) -> None:
        self._schedule(self.draft.slots[turn.slot], Plan(self.draft.now.count, {}, ""))

    def set_aside(self, turn: Turn) -> Turn:
        return turn

    def put_back(self, turn: Turn) -> None:
        self.draft.set_slot(self.draft.slots[turn.slot], next=self.draft.now.count, why=turn.why)

    def reopen(self, turn: Turn) -> None:
        super().reopen(turn)
        self.draft.set_slot(self.draft.slots[turn.slot], plan=turn.plan, landing=turn.landing)

    def _schedule(self, slot: Slot, plan: Plan) -> None:
        """Roll for what comes next. `plan.stats` come in as those for this action only."""
        draft = self.draft
        arrival = 0 if plan.opening else draft.new_id()
        plan = replace(plan, late=plan.late + slot.spent)
        slot = draft.set_slot(
            slot, **rolls.forget(slot, draft, "action"), next=None, plan=None, spent=0, pin=0, arrival=arrival
        )
        slot = rolls.make(draft, slot, needs(draft.rule, plan), draft.lead(slot).stats | plan.stats)

        def with_stats(stats: Stats) -> Plan:
            return replace(plan, stats=stats | plan.stats)

        parts = mobs.split_odd(
            draft,
            slot,
            lambda m: tuple(possible(draft, slot, with_stats(m.stats)) or ()),
            "their wait differs",
        )
        for part in parts:
            own = replace(with_stats(draft.lead(part).stats), turn=plan.turn if part.id == slot.id else None)
            self._follow(draft.set_slot(part, plan=own), own)

    def _follow(self, slot: Slot, plan: Plan) -> None:
        """Set out a plan's landing and next turn, as far as its dice are known."""
        draft = self.draft
        ways = possible(draft, slot, plan)
        action = action_of(draft.rule, plan)
        sure = ways[0] if ways and len({way[:2] for way in ways}) == 1 else None
        if plan.turn is not None and sure:
            draft.timed[plan.turn] = (sure.lands, sure.end)
        landing = None
        if action and plan.action and not (sure and sure.lands == plan.since):
            # While a roll is owed this is the soonest landing, and it can be spoiled all the same.
            lands = min(way.lands for way in ways) if ways else plan.since
            spoiled = bool(slot.landing and slot.landing.spoiled)
            landing = Landing(slot.id, max(lands, draft.now.count), action.name, plan.label, spoiled)
        if slot.owed or not ways:
            why = f"next on {span([way.next for way in ways])}, by the roll" if ways else "by the roll"
            draft.set_slot(slot, landing=landing, busy_until=sure and sure.end, why=why)
            return
        when = ways[0]
        opening = plan.opening and draft.now.count == 0 and not draft.now.mark
        following = when.next if opening else max(when.next, draft.now.count)
        landing = landing if when.lands > plan.since else None
        why = working(draft, slot, plan, when)
        if following != when.next:
            why += f"; that makes {when.next}, but the count never runs backwards"
        draft.set_slot(slot, next=following, landing=landing, busy_until=when.end, why=why)
        lands_it = f" lands it on {landing.count} and" if landing and landing.count != following else ""
        draft.say(slot.id, f"{lands_it} is next on {following}", detail=why)

    def rolled(self, slot: Slot) -> None:
        if slot.plan is None or self.draft.begun(slot):
            raise Refused(
                f"{self.draft.name(slot.id)} is not waiting on a roll; move changes their next turn"
            )
        landed = slot.landing is None and slot.next is not None
        self._follow(slot, slot.plan)
        if landed:
            self.draft.set_slot(slot, landing=None)

    def react(self, slot: Slot, reaction: Reaction, cost: int) -> None:
        draft = self.draft
        if slot.plan and (slot.owed or slot.next is not None):
            draft.set_slot(slot, plan=replace(slot.plan, late=slot.plan.late + cost))
        elif slot.next is None:
            draft.set_slot(slot, spent=slot.spent + cost)
        if slot.next is not None:
            following = max(draft.now.count, slot.next + cost)
            why = f"{slot.why}; {reaction.name} {cost}"
            draft.set_slot(slot, next=following, arrival=draft.new_id(), pin=0, why=why)
        moved = f"{cost} later" if slot.next is None else f"on {draft.slots[slot.id].next}"
        draft.say(slot.id, f": {reaction.name}, and next {moved}")

    def number(self, slot: Slot) -> int | None:
        return slot.next

    def move(self, slot: Slot, number: int) -> None:
        draft = self.draft
        if number < draft.now.count:
            raise Refused(f"the count is already {draft.now.count}, and never runs backwards")
        landing = slot.landing
        if landing and (landing.count == slot.next or landing.count > number):
            landing = replace(landing, count=number)
        busy = slot.busy_until and min(slot.busy_until, number)
        busy = number if slot.busy_until == slot.next else busy
        draft.set_slot(slot, next=number, landing=landing, busy_until=busy, why="moved by the GM")

    def can_spoil(self, slot: Slot) -> bool:
        landing = slot.landing
        return bool(landing and not landing.spoiled and self.draft.rule.actions[landing.action].spoils)

    def spoil(self, slot: Slot) -> None:
        if slot.landing:
            self.draft.set_slot(slot, landing=replace(slot.landing, spoiled=True))
            self.draft.say(slot.id, f"'s {slot.landing.action} is spoiled", notice=True)

    def _would_be(self, slot: Slot) -> Rank:
        if slot.next is not None:
            return (slot.next,)
        return slot.due[:1] if slot.due else (self.draft.now.count + self.draft.rule.count.round,)

    def _place(self, slot: Slot) -> None:
        draft = self.draft
        env = draft.env(slot) | {"arrival": slot.arrival}
        due: Rank | None = None
        if slot.owed and slot.plan:
            falls = rolls.outcomes(draft, slot)
            planned = draft.env(slot, slot.plan.stats)
            due = (min(draft.now.count, slot.plan.since), LANDING, -BIGGEST)
            if falls is not None:
                due = min(
                    self._soonest(slot.plan, timing(draft.rule, slot.plan, planned | fall))
                    + draft.tie(slot, env | fall)
                    for fall in falls
                )
        elif slot.next is not None:
            landing = slot.landing
            stops = landing and not landing.spoiled and landing.count < slot.next
            due = ((landing.count, LANDING) if landing and stops else (slot.next, TURN)) + draft.tie(
                slot, env
            )
        draft.set_slot(slot, due=due)

    @staticmethod
    def _soonest(plan: Plan, when: Timing) -> Rank:
        return (when.lands, LANDING) if plan.since < when.lands < when.next else (when.next, TURN)

    def _choose(self) -> None:
        draft = self.draft
        slot = draft.first_due()
        if draft.now.stop or slot is None or slot.due is None or slot.owed:
            return
        count = max(draft.now.count, slot.due[0])
        draft.set_now(count=count, mark=slot.due[:1])
        effects.time_reaches(draft, (count,))
        if slot.landing and not slot.landing.spoiled:
            draft.say(slot.id, f"'s {slot.landing.action} lands", detail=_own_name(slot.landing), notice=True)
        if slot.due[1] == LANDING:
            draft.set_now(stop=slot.landing)
            draft.set_slot(slot, landing=None)
        else:
            draft.set_slot(slot, landing=None, next=None, plan=None, busy_until=None, surprised=False, why="")
            self.begin(
                Turn(
                    draft.new_id(),
                    slot.id,
                    count,
                    slot.due,
                    why=slot.why,
                    plan=slot.plan,
                    landing=slot.landing,
                )
            )


def _own_name(landing: Landing) -> str:
    return "" if landing.label == landing.action else landing.label
