"""What the two clocks have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from whosup.fight import effects, mobs, rolls
from whosup.fight.draft import Draft
from whosup.fight.events import Taken
from whosup.fight.state import Choice, Rank, Slot, Turn, has_begun
from whosup.rules.rule import Reaction


class Clock(ABC):
    def __init__(self, draft: Draft) -> None:
        self.draft = draft

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def join(self, slot: Slot) -> None:
        """Bring in a newcomer."""

    def revive(self, slot: Slot) -> None:
        """Bring back someone healed from down."""
        self.join(slot)

    @abstractmethod
    def act(self, turn: Turn, choice: Choice, note: str, fixed: Mapping[str, int]) -> None: ...

    @abstractmethod
    def decline(self, turn: Turn) -> None: ...

    @abstractmethod
    def set_aside(self, turn: Turn) -> Turn:
        """Make sure that a turn which is held or lost does not come straight back."""

    @abstractmethod
    def put_back(self, turn: Turn) -> None:
        """Make a turn that has begun one that is still to come."""

    def reopen(self, turn: Turn) -> None:
        """Make whoever is up wait for their turn again, by the roll that is about to be corrected."""
        self.draft.set_now(up=None)
        self.put_back(turn)

    @abstractmethod
    def react(self, slot: Slot, reaction: Reaction, cost: int) -> None: ...

    @abstractmethod
    def rolled(self, slot: Slot) -> None:
        """A roll that was owed has come, or one has been corrected."""

    @abstractmethod
    def move(self, slot: Slot, number: int) -> None:
        """The GM's override of the next turn's count or number."""

    @abstractmethod
    def number(self, slot: Slot) -> int | None:
        """What `move` would change."""

    @abstractmethod
    def spoil(self, slot: Slot) -> None: ...

    @abstractmethod
    def can_spoil(self, slot: Slot) -> bool: ...

    @abstractmethod
    def _would_be(self, slot: Slot) -> Rank:
        """When their next turn would come, as an effect's end."""

    @abstractmethod
    def _place(self, slot: Slot) -> None:
        """Work out where a standing slot is due."""

    @abstractmethod
    def _choose(self) -> None:
        """Nobody is up: move on to whatever is next."""

    def settle(self) -> None:
        """After any command: bring the order up to date, and choose a turn if nobody has one."""
        draft = self.draft
        self.refresh()
        if draft.now.phase == "turns" and draft.now.up is None:
            if draft.now.paused:
                draft.set_now(up=draft.now.paused[-1], paused=draft.now.paused[:-1])
            else:
                self._choose()
            self.refresh()

    def refresh(self) -> None:
        draft = self.draft
        while draft.stale:
            batch = sorted(draft.stale)
            for slot in (draft.slots[id] for id in batch if id in draft.slots):
                self._split_unlike(slot)
                if has_begun(draft.now) and draft.stands(slot := draft.slots[slot.id]):
                    self._place(slot)
                elif slot.due:
                    draft.set_slot(slot, due=None)
            draft.stale.difference_update(batch)

    def _split_unlike(self, slot: Slot) -> None:
        draft = self.draft
        mobs.split_odd(
            draft,
            slot,
            lambda m: (draft.stat(m, "side"), draft.stat(m, "real"), rolls.pools(draft, slot, m.stats)),
            "their side or dice differ",
        )

    def begin(self, turn: Turn) -> None:
        draft = self.draft
        draft.set_now(up=turn)
        for member in draft.standing(draft.slots[turn.slot]):
            if not member.aware and draft.rule.surprise_attack:
                draft.change(member, aware=True)
        effects.turn_begins(draft, turn)

    def _record(self, turn: Turn, choice: Choice, note: str, **numbers: int | str | None) -> None:
        hidden = self.draft.known(turn.slot).shown is None
        self.draft.taken.append(Taken(turn.id, turn.slot, choice.action, choice.name, note, hidden, numbers))

    def keep_effects_ending(self, slot: Slot) -> None:
        if any(effects.waits_for(effect, slot) for effect in self.draft.effects):
            effects.turn_will_not_come(self.draft, slot, self._would_be(slot))

    def drop_out(self, slot: Slot) -> None:
        """The last of a slot's members has gone down, or is being removed."""
        draft = self.draft
        if turn := draft.begun(slot := draft.slots[slot.id]):
            if not slot.held:
                self.set_aside(turn)
            effects.turn_ends(draft, slot)
            paused = tuple(other for other in draft.now.paused if other is not turn)
            draft.set_now(up=None if draft.now.up is turn else draft.now.up, paused=paused)
        self.keep_effects_ending(draft.slots[slot.id])
        if slot.landing and not slot.landing.spoiled:
            draft.say(slot.id, f"'s {slot.landing.action} is lost", notice=True)
        draft.set_slot(
            slot,
            held=None,
            next=None,
            plan=None,
            landing=None,
            busy_until=None,
            owed=(),
            due=None,
            missed=None,
        )


def described(choice: Choice, note: str, *more: str) -> str:
    """The private part of an action's log line."""
    return "; ".join(part for part in (choice.name, note, *more) if part)
