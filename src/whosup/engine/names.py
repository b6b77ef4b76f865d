"""Finding whom a command means."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from whosup.engine.board import Board
from whosup.engine.state import Combatant, Slot
from whosup.errors import Refused, quoted, unknown
from whosup.text import name_key

_LONGEST_NAME = 12
_LONGEST_LIST = 60
"""Words, for names that are typed without quotes."""
_NUMBERS = re.compile(r"(\d{1,4})(?: ?[-–] ?(\d{1,4}))?")
_NUMBERED = re.compile(rf"(.+?) {_NUMBERS.pattern}")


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
            raise self._unknown(name)
        if combatant := board.combatants.get(id):
            return Who(id, board.slots[combatant.slot], [combatant])
        return Who(id, board.slots[id], board.members(board.slots[id]))

    def _unknown(self, name: str) -> Refused:
        return unknown("combatant", name, map(self._board.name, self._ids.values()))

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
        found, stranger = self._look_up(text)
        if stranger and name_key(stranger) in ("all", "party", "foes"):
            raise Refused(f"{quoted(stranger)} matches nobody")
        if stranger:
            raise self._unknown(stranger)
        if not found:
            raise Refused("a name is missing")
        return found

    def several_leading(self, words: Sequence[str], leave: int = 0) -> tuple[list[Who], list[str]]:
        """Everyone whom `words` begin by naming, as for `several`, and the words after that."""
        most = min(len(words) - leave, _LONGEST_LIST)
        lengths = [length for length in range(1, most + 1) if not words[length - 1].endswith(",")]
        for length in reversed(lengths):
            found, stranger = self._look_up(" ".join(words[:length]))
            if found and not stranger:
                return found, list(words[length:])
        shortest = next(iter(lengths), most)
        return self.several(" ".join(words[:shortest])), list(words[shortest:])

    def _look_up(self, text: str) -> tuple[list[Who], str | None]:
        """Those named, and the first part of `text` that names nobody."""
        if text in self:
            return [self.one(text)], None
        found: dict[int, Who] = {}
        shared_name = ""
        for part in dict.fromkeys(part.strip() for part in self._parted(text) if part.strip()):
            # In "Kobold 1, 3" the 3 is a kobold too.
            part = (
                f"{shared_name} {part}"
                if shared_name and _NUMBERS.fullmatch(part) and part not in self
                else part
            )
            shared_name = numbered[1] if (numbered := _NUMBERED.fullmatch(part)) else ""
            if not (group := self._group(part)):
                return [], part
            found |= {who.id: who for who in group}
        return [who for who in found.values() if not (who.is_member and who.slot.id in found)], None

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
        if (run := _NUMBERED.fullmatch(text)) and run[3]:
            numbered = (f"{run[1]} {number}" for number in range(int(run[2]), int(run[3]) + 1))
            if found := [self.one(name) for name in numbered if name in self]:
                return found
        board = self._board
        if name_key(text) == "all":
            return [Who(slot.id, slot, board.members(slot)) for slot in board.slots.values()]
        return self.on_side(text)
