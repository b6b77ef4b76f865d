"""One command's working copy of the state. If the command is refused, the copy is thrown away."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from hashlib import blake2b
from itertools import count
from typing import Any, TypeVar

from whosup.fight.board import Board
from whosup.fight.events import Audience, Event, Line, Taken
from whosup.fight.state import Combatant, Known, Slot, State
from whosup.formula.dice import Die
from whosup.rules.rule import Rule
from whosup.text import name_key

_T = TypeVar("_T")


class Draft(Board):
    combatants: dict[int, Combatant]
    slots: dict[int, Slot]
    gone: dict[int, Known]

    def __init__(self, rule: Rule, state: State, seed: int) -> None:
        super().__init__(rule, state)
        self._before, self._seed = state, seed
        self.combatants, self.slots, self.gone = dict(state.combatants), dict(state.slots), dict(state.gone)
        self.settings = state.settings
        self.stale: set[int] = set()
        """Slots whose place in the order must be worked out again."""
        self.lines: list[Line] = []
        self.taken: list[Taken] = []
        self.timed: dict[int, tuple[int, int]] = {}
        self.joined: set[str] = set()
        """The keys of the names that this command has added."""
        self.nudged = False
        """The GM did something that could give a round with no turns another try."""
        self._drawn: dict[str, int | None] = {}
        self._touched: set[int] = set()

    def new_id(self) -> int:
        self.set_now(serial=self.now.serial + 1)
        return self.now.serial

    def set_now(self, **changes: Any) -> None:
        self.now = replace(self.now, **changes)

    def put_slot(self, slot: Slot) -> Slot:
        self.slots[slot.id] = slot
        self._touched.add(slot.id)
        self.stale.add(slot.id)
        return slot

    def set_slot(self, slot: Slot, **changes: Any) -> Slot:
        """Change the slot as it now is, however old the copy in hand."""
        return self.put_slot(replace(self.slots[slot.id], **changes))

    def drop_slot(self, slot: Slot) -> None:
        del self.slots[slot.id]
        self._touched.add(slot.id)

    def put(self, combatant: Combatant) -> Combatant:
        self.combatants[combatant.id] = combatant
        self._touched.add(combatant.id)
        self.stale.add(combatant.slot)
        return combatant

    def change(self, combatant: Combatant, **changes: Any) -> Combatant:
        return self.put(replace(self.combatants[combatant.id], **changes))

    def retire(self, id: int) -> None:
        """Keep a name for the log, before its owner is removed."""
        self.gone[id] = self.known(id)
        self._touched.add(id)

    def die(self, owner: str, purpose: str) -> Die:
        """The next dice of one stream. Nothing else that happens, undone or not, can change them."""
        stream = f"{name_key(owner)}|{purpose}"
        ordinal = self._drawn.get(stream) or self._before.drawn.get(stream, 0)
        self._drawn[stream] = ordinal + 1
        places = count()

        def face(sides: int) -> int:
            digest = blake2b(f"{self._seed}|{stream}|{ordinal}|{next(places)}".encode(), digest_size=8)
            return int.from_bytes(digest.digest()) % sides + 1

        return face

    def say(
        self,
        *parts: str | int,
        detail: str = "",
        to: Audience = "all",
        notice: bool = False,
        open: bool = True,
    ) -> None:
        """Log a line. Its detail is for the GM, and for the players too if `open` and about the party."""
        about = [self.known(part) for part in parts if isinstance(part, int)]
        party = bool(about) and about[0].party
        public = all(known.shown for known in about) and (to == "all" or (to == "party" and party))
        at = None if self.now.phase == "setup" else self.now.count if self.rule.on_count else self.now.round
        self.lines.append(Line(parts, at, detail, public, public and party and open, notice))

    def odd_ones(self, slot: Slot, result: Callable[[Combatant], Hashable]) -> list[Combatant]:
        """The standing members whose `result` is not the one that most of the mob shares."""
        groups: dict[Hashable, list[Combatant]] = {}
        for member in self.standing(slot):
            groups.setdefault(result(member), []).append(member)

        def weight(group: list[Combatant]) -> tuple[int, int]:
            untouched = sum(member is self._before.combatants.get(member.id) for member in group)
            return len(group), untouched + sum(int(member.stats.get("hp") or 0) for member in group)

        stays = max(groups.values(), key=weight, default=None)
        return [member for group in groups.values() if group is not stays for member in group]

    def event(self, command: str) -> Event:
        before = self._before

        def changes(old: Mapping[int, _T], new: Mapping[int, _T]) -> dict[int, _T | None]:
            return {id: new.get(id) for id in sorted(self._touched) if new.get(id) != old.get(id)}

        return Event(
            command,
            settings=None if self.settings == before.settings else self.settings,
            now=None if self.now == before.now else self.now,
            combatants=changes(before.combatants, self.combatants),
            slots=changes(before.slots, self.slots),
            effects=None if self.effects == before.effects else self.effects,
            gone=changes(before.gone, self.gone),
            drawn=self._drawn,
            lines=tuple(self.lines),
            taken=tuple(self.taken),
            timed=self.timed,
        )
