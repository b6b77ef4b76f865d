"""A state seen through its rule: the questions that commands and views both ask."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import chain
from statistics import mode
from typing import TYPE_CHECKING, TypeVar, cast

from whosup.engine.records import NO_RECORDS, Records
from whosup.engine.state import (
    COMBATANTS,
    EFFECTS,
    GONE,
    SLOTS,
    Choice,
    Combatant,
    Effect,
    Known,
    Rank,
    Slot,
    State,
    Stats,
    Tie,
    Turn,
)
from whosup.engine.supplied import supplied
from whosup.rules.fields import PARTY, Value
from whosup.rules.rule import Rule
from whosup.text import without_number

if TYPE_CHECKING:
    from whosup.engine.clocks.base import Clock

Env = dict[str, int | str]
"""What a formula can read, by name."""
_T = TypeVar("_T")


def clock_of(rule: Rule) -> "Clock":
    return cast("Clock", rule.clock)


class Board:
    def __init__(self, rule: Rule, state: State) -> None:
        self.rule, self.now, self.ids, self.tables = rule, state.now, state.ids, state.tables
        self.combatants, self.slots = self.table(COMBATANTS), self.table(SLOTS)
        self.effects, self.gone = self.table(EFFECTS), self.table(GONE)
        self.over_sides: dict[tuple[str, str], int] = {}
        """Totals over a side, kept so that a crowd does not work each out once for every member."""
        self._effects_on: dict[int, list[Effect]] | None = None

    @property
    def clock(self) -> "Clock":
        return clock_of(self.rule)

    def table(self, records: Records[_T]) -> Mapping[int, _T]:
        return self.tables.get(records.name, NO_RECORDS)

    def read(self, records: Records[_T], id: int = 0) -> _T:
        """A clock's or an order's record for the slot with this id or, without one, for the fight."""
        return self.table(records).get(id) or records.blank

    def once(self, key: Hashable, work: Callable[[], _T]) -> _T:
        """Run `work`. A `Snapshot` keeps the result for all who ask, so it must not depend on the viewer."""
        return work()

    def fact(self, function: Callable[..., _T], *arguments: Hashable) -> _T:
        """Return `function(board, *arguments)`, which a `Snapshot` works out once.

        Recalled work that asks for a fact is redone only if the answer changes. For example, "is this
        slot's turn under way?" reads who is up, which changes every turn, but its answer is nearly always no.
        """
        return function(self, *arguments)

    def recall(self, function: Callable[..., _T], *arguments: Hashable) -> _T:
        """Return `function(board, *arguments)`, or its earlier result if all that it read is unchanged.

        The function must read the fight only through the board that it is given.
        """
        return function(self, *arguments)

    # Stats

    def stats(self, combatant: Combatant) -> Stats:
        """The stats that a combatant plays by, without the rule's defaults. Every other read comes here."""
        if not (self.effects and (changes := self.changes(combatant))):
            return combatant.given
        return combatant.given | {name: self._changed(combatant, name, by) for name, by in changes.items()}

    def effects_on(self, id: int) -> list[Effect]:
        """The effects that were put on this very combatant or mob."""
        if self._effects_on is None:
            self._effects_on = {}
            for effect in self.effects.values():
                for bearer in effect.on:
                    self._effects_on.setdefault(bearer, []).append(effect)
        return self._effects_on.get(id, [])

    def changes(self, combatant: Combatant) -> dict[str, int]:
        """What effects add to each of a combatant's stats."""
        total: dict[str, int] = {}
        for bearer in {combatant.id, combatant.slot}:
            for effect in self.effects_on(bearer):
                for name, by in effect.changes.items():
                    total[name] = total.get(name, 0) + by
        return total

    def _changed(self, combatant: Combatant, name: str, by: int) -> Value:
        """A stat that has no value, such as an AC that was never entered, still has none."""
        stat, value = self.rule.stats[name], self.unchanged(combatant, name)
        return None if value is None else stat.from_formula(stat.nearest(int(stat.in_formula(value)) + by))

    def unchanged(self, combatant: Combatant, name: str) -> Value:
        """A stat as it would be without any effect."""
        return self._or_by_formula(combatant, combatant.given, name)

    def stat(self, combatant: Combatant, name: str) -> Value:
        stat = self.rule.stats[name]
        # Effects change only numbers, and such things as a side are read far more often.
        return (self.stats(combatant) if stat.kind == "number" else combatant.given).get(name, stat.default)

    def env_of(self, combatant: Combatant, extra: Mapping[str, Value] | None = None) -> Env:
        """What formulas see of a combatant. `extra` has the stats that hold for one action."""
        return self._env(combatant, {**self.stats(combatant), **extra} if extra else self.stats(combatant))

    def _env(self, combatant: Combatant, stats: Mapping[str, Value]) -> Env:
        env = self.rule.env(stats)
        return env | supplied(self, combatant) if self.rule.supplied else env

    def env(self, slot: Slot, stats: Mapping[str, Value] | None = None) -> Env:
        """What formulas see of a slot: its rolls, with these stats or else its lead's."""
        env = self.env_of(self.lead(slot)) if stats is None else self._env(self.lead(slot), stats)
        return env | {name: rolled.total for name, rolled in slot.rolls.items()}

    def rolls_of(self, combatant: Combatant) -> Env:
        """The total of each of their rolls, with 0 for one that has not been made."""
        # While copies are being added, a total over their side reads those who have no slot yet.
        made = slot.rolls if (slot := self.slots.get(combatant.slot)) else {}
        return {name: made[name].total if name in made else 0 for name in self.rule.rolls}

    def full_env(self, combatant: Combatant, extra: Mapping[str, Value] | None = None) -> Env:
        """What triggers and `only_if` see of a combatant, at any moment."""
        inputs = self.clock.inputs(self, self.slots[combatant.slot])
        return self.env_of(combatant, extra) | self.rolls_of(combatant) | inputs

    def worked_out(self, combatant: Combatant, name: str) -> Value:
        """A stat or variable, by the rule's formula if it has no value. None while that hangs on a roll."""
        return self._or_by_formula(combatant, self.stats(combatant), name)

    def _or_by_formula(self, combatant: Combatant, stats: Stats, name: str) -> Value:
        formula, value = self.rule.worked_out.get(name), stats.get(name, self.rule.stats[name].default)
        if value is not None or formula is None:
            return value
        # A total over a side reads everyone's stats, so a stat that is being changed cannot wait for one.
        slot = self.slots[combatant.slot]
        rolled = {roll: made.total for roll, made in slot.rolls.items()}
        env = self.env(slot, stats) if self.rule.stats[name].variable else self.rule.env(stats) | rolled
        return self.rule.stats[name].from_formula(formula(env)) if formula.reads <= env.keys() else None

    def fights(self, combatant: Combatant) -> bool:
        """Whether they are neither down nor in a helpless state, such as dying."""
        state = self.rule.states.get(combatant.state)
        return not (combatant.down or (state and state.helpless))

    def in_party(self, combatant: Combatant) -> bool:
        return self.stat(combatant, "side") == PARTY

    def side(self, slot: Slot) -> str:
        return str(self.stat(self.lead(slot), "side"))

    # Slots and mobs

    def members(self, slot: Slot) -> list[Combatant]:
        return [self.combatants[member] for member in slot.members]

    def standing(self, slot: Slot) -> list[Combatant]:
        return [member for member in self.members(slot) if not member.down]

    def stands(self, slot: Slot) -> bool:
        """Whether a slot is in the order."""
        return not self.lead(slot).down or slot.lingers is not None

    def standing_slots(self) -> list[Slot]:
        return list(filter(self.stands, self.slots.values()))

    def lead(self, slot: Slot) -> Combatant:
        """The member whose stats a slot goes by. Any member who would act differently has been split off."""
        for id in slot.members:
            if not (member := self.combatants[id]).down:
                return member
        return self.combatants[slot.members[0]]

    def slot_of(self, id: int) -> int:
        """The id of the slot that a combatant is in now. A mob's id is already its slot's."""
        return self.combatants[id].slot if id in self.combatants else id

    def individuals(self, ids: Iterable[int]) -> tuple[int, ...]:
        """These combatants, with each mob's members in place of the mob."""
        each = ((id,) if id in self.combatants else self.slots[id].members for id in ids)
        return tuple(dict.fromkeys(chain.from_iterable(each)))

    def gathered(self, ids: Iterable[int]) -> tuple[int, ...]:
        """These combatants, with a mob in place of its members where all of them are there."""
        slots = {id: self.slot_of(id) for id in self.individuals(ids)}
        present = Counter(slots.values())
        whole = {slot for slot, count in present.items() if count == len(self.slots[slot].members)}
        return tuple(dict.fromkeys(slot if slot in whole else id for id, slot in slots.items()))

    # Turns

    def tie(self, slot: Slot, env: Env) -> Tie:
        lot = slot.lot if self.rule.chosen["ties"] == "lot" else 0
        # A mob goes by its best member, so that it does not matter which of them was hurt.
        mates = self.standing(slot)[1:] if self.rule.ties else []
        best = min(map(self.rule.tie, [env, *(env | self.env_of(mate) for mate in mates)]))
        return (slot.pin, *best, lot, slot.id)

    def begun(self, slot: Slot) -> Turn | None:
        """The turn that a slot is in the middle of, whether it is up, interrupted or held."""
        return self.fact(_under_way, slot.id) or slot.held

    def usual_choice(self, slot: Slot) -> Choice:
        """What `act` alone would do: the declared or the last action, or else the first that is allowed."""
        last = self._last_choice(slot)
        if self.allows(self.lead(slot), last):
            return last
        return next((choice for choice in self.choices(slot) if self.allows(self.lead(slot), choice)), last)

    def allows(self, combatant: Combatant, choice: Choice) -> bool:
        only_if = self.rule.actions[choice.action].only_if
        return only_if is None or bool(only_if(self.full_env(combatant, choice.stats)))

    def _last_choice(self, slot: Slot) -> Choice:
        if declared := self.clock.declared(self, slot):
            return declared[0]
        if slot.last and slot.last.name:
            learned = (own for own in self.lead(slot).learned if own.name == slot.last.name)
            return next(learned, Choice(slot.last.action))
        return slot.last or Choice(self.rule.default_action.name)

    def choices(self, slot: Slot) -> list[Choice]:
        """The rule's actions, then the slot's own named ones."""
        return [*map(Choice, self.rule.actions), *self.lead(slot).learned]

    def free_left(self, combatant: Combatant, taken: tuple[int, ...]) -> bool:
        """`taken` has a combatant's id for each free action that they have taken during this turn."""
        return taken.count(combatant.id) < self.rule.free_actions(self.env_of(combatant))

    def in_order(self) -> list[Slot]:
        """The slots that have a turn or a stop to come, the soonest first."""
        return sorted((slot for slot in self.slots.values() if slot.due), key=_due)

    def first_due(self) -> Slot | None:
        return min((slot for slot in self.slots.values() if slot.due), key=_due, default=None)

    # Names

    def has(self, id: int) -> bool:
        """Whether this combatant or mob is still in the fight."""
        return id in self.combatants or id in self.slots

    def name(self, id: int) -> str:
        return self.known(id).name

    def known(self, id: int) -> Known:
        if combatant := self.combatants.get(id):
            shown = None if self.stat(combatant, "hidden") else self.passes_for(id)
            return Known(combatant.name, shown, self.in_party(combatant))
        if (slot := self.slots.get(id)) is None:
            return self.gone[id]
        seen = [m for m in self.standing(slot) or self.members(slot) if not self.stat(m, "hidden")]
        return Known(
            str(slot.mob), self._mob_alias(slot, seen) if seen else None, self.in_party(self.lead(slot))
        )

    def passes_for(self, id: int) -> str:
        """What players call someone whom they can see: the alias, if there is one."""
        if combatant := self.combatants.get(id):
            return str(self.stat(combatant, "alias") or combatant.name)
        return self._mob_alias(self.slots[id], self.members(self.slots[id]))

    def _mob_alias(self, mob: Slot, members: list[Combatant]) -> str:
        """What most of them go by, so that one in disguise, or one unmasked, gives nothing away."""
        aliased = [member for member in members if self.stat(member, "alias")]
        if not aliased:
            return str(mob.mob)
        plain = [m for m in members if not (self.stat(m, "alias") or self.stat(m, "hidden"))]
        return mode(without_number(self.passes_for(member.id)) for member in aliased + plain)


def _under_way(board: Board, slot: int) -> Turn | None:
    for turn in (board.now.up, *board.now.paused):
        if turn and turn.slot == slot:
            return turn
    return None


def _due(slot: Slot) -> Rank | tuple[()]:
    return slot.due or ()
