"""Drawing ahead. Between two commands, the server draws the screens that the next is likely to bring.

Dice are hashes, so a command's outcome can be worked out before it is sent. The command is still decided
and stored as any other is, and a drawing that was made ahead is used only if the outcome is the same.
"""

from collections.abc import Iterator
from contextlib import suppress

from whosup.campaign.table import Table
from whosup.engine.board import Board
from whosup.engine.tokenize import Command
from whosup.errors import Refused
from whosup.views import previews
from whosup.web.live.drawing import Drawing

_MOST_ACTIONS = 4


def _likely_commands(board: Board) -> list[Command]:
    """The commands that move the fight on from here and need nothing typed, the likeliest first."""
    if up := board.now.up:
        options = sorted(previews.options(board, board.slots[up.slot]), key=lambda option: not option.usual)
        return [Command("act"), *(Command("act", [option.label]) for option in options[:_MOST_ACTIONS])]
    if board.now.stop:
        return [Command("land")]
    wait = board.clock.wait(board)
    return [Command(wait.closing.verb)] if wait and wait.closing else []


class Drawings:
    """One fight as it is, and as it may be after the next command."""

    def __init__(self, table: Table) -> None:
        self._table, self.present = table, Drawing(table)
        self._ahead: list[Drawing] = []

    def catch_up(self, table: Table) -> None:
        self._table = table
        if self.present.shows(table):
            return
        if foreseen := self._made_ahead(table):
            table.history.adopt(foreseen.table.history)
        self.present, self._ahead = foreseen or Drawing(table), []

    def _made_ahead(self, table: Table) -> Drawing | None:
        return next((drawing for drawing in self._ahead if drawing.shows(table)), None)

    def draw_ahead(self) -> Iterator[Drawing]:
        """Each likely outcome in turn, with the parts that screens are being shown now."""
        # Another process may have deleted the fight.
        for command in _likely_commands(self._table.history.board) if self._table.begun else ():
            with suppress(Refused):
                after = self._table.supposing(command)
                if (drawing := self._made_ahead(after)) is None:
                    self._ahead.append(drawing := Drawing(after))
                for part in self.present.parts:
                    drawing.regions(part)
                yield drawing
