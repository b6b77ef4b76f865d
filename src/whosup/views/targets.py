"""Whom the GM can tick in a dialog, and the key that ticks each."""

from typing import NamedTuple

from whosup.engine.board import Board
from whosup.views.records import Member, Row, View

# Without the d of d6 and the w of 2w6, which are typed into the same box.
_LETTERS = "abcefghijklmnopqrstuvxyz"


class KeyedTarget(NamedTuple):
    row: Row
    member: Member
    key: str
    """Empty if the letters have run out."""


class Targets(NamedTuple):
    """Keys go by the order of joining, so they stay the same from turn to turn, even if a mob splits."""

    listed: list[KeyedTarget]
    keys_are_steady: bool
    """False where a blow that drops someone passes their letter on."""


def lettered(board: Board, view: View, foes_first: bool | None = None) -> Targets:
    """The fallen keep their letters while there are enough. No letter begins one of the rule's amounts."""
    taken = {name[0].lower() for name in board.rule.file.amounts}
    letters = [letter for letter in _LETTERS if letter not in taken]
    everyone = board.combatants.values()
    enough = len(everyone) <= len(letters)
    names = (who.name for who in everyone if enough or not who.down)
    return Targets(_likeliest_first(view, dict(zip(names, letters, strict=False)), foes_first), enough)


def numbered(board: Board, view: View) -> Targets:
    names = (who.name for who in board.combatants.values())
    return Targets(_likeliest_first(view, {name: str(place) for place, name in enumerate(names, 1)}), True)


def _likeliest_first(view: View, keys: dict[str, str], foes_first: bool | None = None) -> list[KeyedTarget]:
    """The opponents of whoever is up, then their own side, and then the foes who have fallen."""
    if foes_first is None:
        foes_first = not view.up or view.up.party
    everyone = (
        KeyedTarget(row, member, keys.get(member.name, "")) for row in view.rows for member in row.members
    )
    return sorted(
        everyone, key=lambda each: (each.member.down and not each.row.party, each.row.party == foes_first)
    )
