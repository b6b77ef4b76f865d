"""The turn timer. A fight keeps no time, so the server notes when it first draws each turn.

A screen is sent only a random token for the turn. It asks once how long that turn has run, and counts on
by itself (static/timer.js), so its own clock may be wrong and nothing is sent while the timer ticks.
"""

import secrets
from dataclasses import dataclass, field
from time import monotonic

from markupsafe import Markup

from whosup.campaign.table import Table
from whosup.engine.history import History
from whosup.engine.state import SCREENS, Turn
from whosup.engine.viewer import Viewer

_TIMER = Markup('<turn-timer data-id="{0} {1}" data-turn-token="{0}" data-seconds="{1}"></turn-timer>')


@dataclass
class _Timed:
    turn: Turn
    time: int
    """The count or round that the turn is in."""
    hidden: bool
    seen: int
    """The length of the fight's log when this was last looked at."""
    began: float
    token: str = field(default_factory=lambda: secrets.token_hex(10))

    def goes_on_as(self, turn: Turn, history: History) -> bool:
        if turn.id == self.turn.id:
            return True
        # Moving someone next to whoever is up chooses the turn afresh. That is no new turn, and a timer
        # that started again could give away someone hidden.
        same_place = (turn.slot, turn.rank.untied) == (self.turn.slot, self.turn.rank.untied)
        moved_on = any(event.taken or event.drawn for event in history.log[self.seen :])
        return same_place and history.state.now.time == self.time and not moved_on


class TurnTimers:
    def __init__(self) -> None:
        self._by_fight: dict[str, _Timed] = {}

    def region(self, table: Table, viewer: Viewer) -> Markup:
        """The timer's HTML. It is empty unless the viewer knows whose turn it is."""
        history = table.history
        board = history.board
        seconds, turn = board.read(SCREENS).timer, board.now.up
        if not (seconds and turn):
            self._by_fight.pop(table.uid, None)
            return Markup()
        hidden, timed = board.known(turn.slot).shown is None, self._by_fight.get(table.uid)
        # The time that a turn ran in secret would tell of the hidden turns before it.
        if timed is None or not timed.goes_on_as(turn, history) or (timed.hidden and not hidden):
            timed = self._by_fight[table.uid] = _Timed(turn, board.now.time, hidden, 0, monotonic())
        timed.turn, timed.hidden, timed.seen = turn, hidden, len(history.log)
        return _TIMER.format(timed.token, seconds) if viewer.name(board, turn.slot) else Markup()

    def elapsed(self, token: str) -> float | None:
        """For how many seconds that turn has run, or None if it is over."""
        running = (timed for timed in self._by_fight.values() if timed.token == token)
        return next((round(monotonic() - timed.began, 3) for timed in running), None)
