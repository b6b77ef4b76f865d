"""Finding whom a command means."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from whosup.errors import Refused, quoted, unknown
from whosup.fight.board import Board
from whosup.fight.state import Combatant, Slot
from whosup.text import name_key

_LONGEST_NAME = 12


class Who(NamedTuple):
    """One combatant or a whole mob."""

    id: int
    slot: Slot
    members: list[Combatant]

    @property
    def is_member(self) -> bool:
        """One of a mob, as opposed to all of it."""
        return self.id != self.slot.id


class Names:
    """The names as they were when the command began."""

    def __init__(self, board: Board) -> None:
        self._board, self._ids = board, board.ids

    def __contains__(self, name: str) -> bool:
        return name_key(name) in self._ids

    def one(self, name: str) -> Who:
        board = self._board
        if (id := self._ids.get(name_key(name))) is None:
            raise unknown("combatant", name, map(board.name, self._ids.values()))
        if combatant := board.combatants.get(id):
            return Who(id, board.slots[combatant.slot], [combatant])
        return Who(id, board.slots[id], board.members(board.slots[id]))

    def leading(self, words: Sequence[str], leave: int = 0, longest: bool = True) -> tuple[Who, list[str]]:
        """The name that `words` begin with, quoted or not, and the words after it."""
        lengths = range(1, min(len(words) - leave, _LONGEST_NAME) + 1)
        for length in reversed(lengths) if longest else lengths:
            if (name := " ".join(words[:length])) in self:
                return self.one(name), list(words[length:])
        return self.one(words[0]), list(words[1:])

    def on_side(self, side: str) -> list[Who]:
        board = self._board
        slots = [slot for slot in board.slots.values() if name_key(board.side(slot)) == name_key(side)]
        return [Who(slot.id, slot, board.members(slot)) for slot in slots]

    def several(self, text: str) -> list[Who]:
        """Names, mobs, sides, `all` and ranges such as `Ganger 1-4`, with commas between."""
        if text in self:
            return [self.one(text)]
        parts = dict.fromkeys(part.strip() for part in self._parted(text) if part.strip())
        if not parts:
            raise Refused("a name is missing")
        found = {who.id: who for part in parts for who in self._group(part)}
        return [who for who in found.values() if not (who.is_member and who.slot.id in found)]

    def _parted(self, text: str) -> Iterator[str]:
        """At each comma that is not inside a name."""
        pieces, start = text.split(","), 0
        while start < len(pieces):
            ends = range(min(len(pieces), start + _LONGEST_NAME), start + 1, -1)
            end = next((end for end in ends if ",".join(pieces[start:end]).strip() in self), start + 1)
            yield ",".join(pieces[start:end])
            start = end

    def _group(self, text: str) -> list[Who]:
        if text in self:
            return [self.one(text)]
        if run := re.fullmatch(r"(.+?) (\d{1,4}) ?[-–] ?(\d{1,4})", text):
            numbered = (f"{run[1]} {number}" for number in range(int(run[2]), int(run[3]) + 1))
            if found := [self.one(name) for name in numbered if name in self]:
                return found
        board = self._board
        if name_key(text) == "all" and board.slots:
            return [Who(slot.id, slot, board.members(slot)) for slot in board.slots.values()]
        if found := self.on_side(text):
            return found
        if name_key(text) in ("all", "party", "foes"):
            raise Refused(f"{quoted(text)} matches nobody")
        return [self.one(text)]
