"""A state seen through its rule: the questions that commands and views both ask."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, TypeVar

from whosup.fight.state import Choice, Combatant, Known, Rank, Slot, State, Turn, is_party
from whosup.rules.fields import Value
from whosup.rules.rule import Rule

Env = dict[str, int | str]
_T = TypeVar("_T")


class Board:
    def __init__(self, rule: Rule, state: State) -> None:
        self.rule, self.now, self.effects = rule, state.now, state.effects
        self.combatants, self.slots, self.gone = state.combatants, state.slots, state.gone
        self.ids = state.ids

    def once(self, key: Hashable, work: Callable[[], _T]) -> _T:
        """A `Snapshot` keeps the result for all who ask, so it must not depend on the viewer."""
        return work()

    def members(self, slot: Slot) -> list[Combatant]:
        return [self.combatants[member] for member in slot.members]

    def standing(self, slot: Slot) -> list[Combatant]:
        return [member for member in self.members(slot) if not member.down]

    def stands(self, slot: Slot) -> bool:
        return not self.lead(slot).down

    def may_act(self, slot: Slot) -> bool:
        """False for the surprised whom no roll could give a turn in the surprise round."""
        return not slot.surprised or slot.opportunist or bool(self.rule.surprise)

    def lead(self, slot: Slot) -> Combatant:
        """Whose stats a slot goes by. Members that would differ have been split off."""
        for id in slot.members:
            if not (member := self.combatants[id]).down:
                return member
        return self.combatants[slot.members[0]]

    def stat(self, combatant: Combatant, name: str) -> Value:
        return combatant.stats.get(name, self.rule.stats[name].default)

    def side(self, slot: Slot) -> str:
        return str(self.stat(self.lead(slot), "side"))

    def env(self, slot: Slot, stats: Mapping[str, Value] | None = None) -> Env:
        env = self.rule.env(self.lead(slot).stats if stats is None else stats)
        return env | {name: rolled.total for name, rolled in slot.rolls.items()}

    def tie(self, slot: Slot, env: Env) -> Rank:
        lot = slot.lot if self.rule.chosen["ties"] == "lot" else 0
        # A mob goes by its best member, so that it does not matter which of them was hurt.
        mates = self.standing(slot)[1:] if self.rule.ties else []
        envs = [env, *(env | self.rule.env(mate.stats) for mate in mates)]
        best = min(tuple(-tie(each) for tie in self.rule.ties) for each in envs)
        return (slot.pin, *best, lot, slot.id)

    def begun(self, slot: Slot) -> Turn | None:
        """The turn that they are in the middle of: up, interrupted or held."""
        for turn in (self.now.up, *self.now.paused, slot.held):
            if turn and turn.slot == slot.id:
                return turn
        return None

    def usual_choice(self, slot: Slot) -> Choice:
        """What `act` alone would do."""
        if slot.declared:
            return slot.declared[0]
        if slot.last and slot.last.name:
            learned = (own for own in self.lead(slot).learned if own.name == slot.last.name)
            return next(learned, Choice(slot.last.action))
        return slot.last or Choice(self.rule.default_action.name)

    def free_left(self, combatant: Combatant, turn: Turn) -> bool:
        return turn.free.count(combatant.id) < self.rule.free_actions(self.rule.env(combatant.stats))

    def may_bid(self, slot: Slot) -> int:
        """The most points that a slot could bid."""
        bids, members = self.rule.bids, self.standing(slot)
        if bids is None or not members or any("hp" not in member.stats for member in members):
            return 0
        return min(bids.limit(self.rule.env(member.stats)) for member in members)

    def in_order(self) -> list[Slot]:
        return sorted((slot for slot in self.slots.values() if slot.due), key=_due)

    def first_due(self) -> Slot | None:
        return min((slot for slot in self.slots.values() if slot.due), key=_due, default=None)

    def awaited_dice(self) -> Iterator[Slot]:
        """Those whose missing roll could make them next."""
        for slot in self.in_order():
            if not slot.owed:
                return
            yield slot

    def name(self, id: int) -> str:
        return self.known(id).name

    def slot_of(self, id: int | None) -> int | None:
        """The slot that a combatant is in now. A mob's id is its slot's."""
        return combatant.slot if (combatant := self.combatants.get(id or 0)) else id

    def individuals(self, ids: Iterable[int]) -> tuple[int, ...]:
        """These combatants, with each mob's members in place of the mob."""
        each = ((id,) if id in self.combatants else self.slots[id].members for id in ids)
        return tuple(dict.fromkeys(chain.from_iterable(each)))

    def gathered(self, ids: Iterable[int]) -> tuple[int, ...]:
        """These combatants, with a mob in place of its members where all of them are there."""
        members = self.individuals(ids)
        present = Counter(self.combatants[id].slot for id in members)
        whole = {slot for slot, count in present.items() if count == len(self.slots[slot].members)}
        return tuple(
            dict.fromkeys(slot if (slot := self.combatants[id].slot) in whole else id for id in members)
        )

    def has(self, id: int) -> bool:
        """Whether this combatant or mob is still in the fight."""
        return id in self.combatants or id in self.slots

    def known(self, id: int) -> Known:
        if combatant := self.combatants.get(id):
            shown = None if self.stat(combatant, "hidden") else self.passes_for(id)
            return Known(combatant.name, shown, is_party(combatant))
        if (slot := self.slots.get(id)) is None:
            return self.gone[id]
        seen = [m for m in self.standing(slot) or self.members(slot) if not self.stat(m, "hidden")]
        return Known(str(slot.mob), _mob_alias(slot, seen) if seen else None, is_party(self.lead(slot)))

    def passes_for(self, id: int) -> str:
        """What players call someone whom they can see: the alias, if there is one."""
        if combatant := self.combatants.get(id):
            return str(combatant.stats.get("alias") or combatant.name)
        return _mob_alias(self.slots[id], self.members(self.slots[id]))


class Snapshot(Board):
    """A board that never changes, so that what one screen has worked out serves the next."""

    def __init__(self, rule: Rule, state: State) -> None:
        super().__init__(rule, state)
        self._known: dict[int, Known] = {}
        self._kept: dict[Hashable, Any] = {}

    def once(self, key: Hashable, work: Callable[[], _T]) -> _T:
        if key not in self._kept:
            self._kept[key] = work()
        kept: _T = self._kept[key]
        return kept

    def known(self, id: int) -> Known:
        return self._known.get(id) or self._known.setdefault(id, super().known(id))


def _due(slot: Slot) -> Rank:
    return slot.due or ()


def _mob_alias(mob: Slot, members: list[Combatant]) -> str:
    alias = next((member.stats["alias"] for member in members if member.stats.get("alias")), None)
    return re.sub(r" \d+$", "", str(alias)) if alias else str(mob.mob)
