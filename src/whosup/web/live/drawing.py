"""A fight at one moment as HTML. Each viewer's regions are made from their view and nothing else."""

from dataclasses import replace
from functools import cached_property
from typing import Literal

from markupsafe import Markup

from whosup.campaign.table import Table
from whosup.engine.history import History
from whosup.engine.state import Slot
from whosup.engine.viewer import DISPLAY, GM, Viewer
from whosup.views import log, previews
from whosup.views.card import card
from whosup.views.offers import offers
from whosup.views.records import View
from whosup.views.view import own_row, view
from whosup.web.access import permissions
from whosup.web.live import timeline
from whosup.web.templating import macros

LOG_PAGE = 25

Regions = dict[str, Markup]
"""HTML by the id of the element that it fills."""
Part = Literal["gm", "display", "phones"] | int
"""The GM's regions, the display's, those on every phone, or one player's own by the id of their slot."""


def public_log(history: History, skip: int = 0) -> list[log.LogEntry]:
    return [] if history.state.now.preparing else log.latest(history, DISPLAY, LOG_PAGE, skip)


def _moment(table: Table) -> object:
    """A log only grows, so its length and its last event's outcome tell one moment from every other."""
    events = table.history.log
    return table.uid, len(events), replace(events[-1], command="")


class Drawing:
    """Each part is drawn when it is first asked for, so ask only while `table` is still at this moment."""

    def __init__(self, table: Table) -> None:
        self.table, self._moment = table, _moment(table)
        self.seats = permissions.playable(table.history.board)
        self.parts: dict[Part, Regions] = {}
        """Those that have been drawn so far."""

    def shows(self, table: Table) -> bool:
        return self._moment == _moment(table)

    def regions(self, part: Part) -> Regions:
        if part not in self.parts:
            self.parts[part] = self._draw(part)
        return self.parts[part]

    @cached_property
    def _public(self) -> View:
        return view(self.table.history.board, DISPLAY)

    @cached_property
    def _public_log(self) -> list[log.LogEntry]:
        return public_log(self.table.history)

    def _draw(self, part: Part) -> Regions:
        board = self.table.history.board
        match part:
            case "gm":
                return _gm_regions(self.table)
            case "display":
                return {"stage": macros("display.html").stage(self._public, self._public_log, board.rule)}
            case "phones":
                order = macros("phone.html").order(self._public)
                return {"order": order, "log": _log(self._public_log, "/play/log")}
            case _:
                return _own_regions(self.table, self._public, slot) if (slot := board.slots.get(part)) else {}


def _log(entries: list[log.LogEntry], path: str) -> Markup:
    return Markup(macros("parts.html").log(entries, path, LOG_PAGE))


def _own_regions(table: Table, public: View, slot: Slot) -> Regions:
    html, board, viewer = macros("phone.html"), table.history.board, Viewer(seat=slot.id)
    hidden = board.known(slot.id).shown is None
    seen = view(board, viewer) if hidden else public
    row, options = own_row(board, viewer, slot), previews.options(board, slot)
    bidding = previews.bidding(board, viewer, slot)
    # The token changes on hidden turns too, so a phone has it only while it can use it.
    offered = offers(board, viewer)
    turn = table.turn if options or (bidding and seen.wait) or row.question.answers or offered else ""
    return {
        "me": html.me(seen, row, offered, board.rule),
        "controls": html.controls(seen, row, board.rule, options, bidding, offered, turn),
        **({"order": html.order(seen)} if hidden else {}),
    }


def _gm_regions(table: Table) -> Regions:
    html, history = macros("gm.html"), table.history
    board = history.board
    rule, seen, up = board.rule, view(board, GM), board.now.up
    options = previews.options(board, board.slots[up.slot]) if up else []
    offered = offers(board, GM)
    by_id = dict(zip(board.slots, seen.rows, strict=True))
    rows = [by_id[slot.id] for slot in board.clock.listed(board)]
    timed = board.clock.has_timeline and board.now.running
    scale = timeline.scale(seen, rule.clock.round_length) if timed else None
    return {
        "history": html.history(log.to_undo(history), log.to_redo(history)),
        "now": html.now(seen, rule, options, offered, table.turn, table.uid),
        "order": html.order(seen, rule, offered),
        "table": html.table(seen),
        "lanes": macros("lanes.html").lanes(seen, rows, rule, scale, table.uid),
        "events": html.events(seen),
        "card": macros("card.html").beside(card(board, up.slot) if up else None, table.uid),
        "log": _log(log.latest(history, GM, LOG_PAGE), f"/fight/{table.uid}/log"),
    }
