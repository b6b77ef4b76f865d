"""Each screen's regions as HTML, made from that viewer's view and nothing else."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Literal

from markupsafe import Markup

from whosup.campaign.table import Table
from whosup.engine.history import History
from whosup.engine.state import Slot
from whosup.engine.viewer import DISPLAY, GM, Viewer
from whosup.text import name_key
from whosup.views import log, previews
from whosup.views.card import card
from whosup.views.offers import offers
from whosup.views.records import View
from whosup.views.view import own_row, view
from whosup.web.access import permissions
from whosup.web.live import timeline
from whosup.web.live.timer import TurnTimers
from whosup.web.network import Network
from whosup.web.room import Missing, Room
from whosup.web.templating import macros

LOG_PAGE = 25

Regions = dict[str, Markup]
"""HTML by the id of the element that it fills."""
SHUT_OUT: Regions = {"reload": Markup("reload")}


@dataclass(frozen=True)
class Watching:
    kind: Literal["gm", "phone", "display"]
    key: str
    """The fight's uid for the GM, and else the phone's id."""


def public_log(history: History, skip: int = 0) -> list[log.LogEntry]:
    return [] if history.state.now.preparing else log.latest(history, DISPLAY, LOG_PAGE, skip)


def seated(phones: Mapping[str, str | None], watchers: Collection[Watching]) -> list[tuple[str, bool]]:
    """Each seat that is taken, and whether its phone is connected."""
    connected = {watching.key for watching in watchers if watching.kind == "phone"}
    return sorted((name, id in connected) for id, name in phones.items() if name)


def cut_off(room: Room, network: Network) -> bool:
    """Whether the players' phones are waiting for the GM to let them join again, as after a restart."""
    return not network.reachable and room.seats.used_lan()


class Renderer:
    def __init__(self, room: Room, network: Network) -> None:
        self._room, self._network, self.timers = room, network, TurnTimers()
        self._last: dict[object, Regions] = {}

    def render(
        self, watchers: Collection[Watching], wanted: Watching | None = None
    ) -> dict[Watching, Regions]:
        """Every watcher's regions, or only those of `wanted`."""
        if not (watchers or wanted):
            return {}
        picture = _Picture(self._room, self._network, watchers, self._last, self.timers)
        painted = {watching: picture.of(watching) for watching in ([wanted] if wanted else watchers)}
        if wanted is None:
            self._last = picture.made
        return painted


class _Picture:
    """One moment. What several screens share is drawn once, and kept while its fight is unchanged."""

    def __init__(
        self,
        room: Room,
        network: Network,
        watchers: Collection[Watching],
        last: dict[object, Regions],
        timers: TurnTimers,
    ) -> None:
        self._room, self._watchers, self._last, self._timers = room, watchers, last, timers
        self._network, self._requests = network, room.seats.requests()
        self.made: dict[object, Regions] = {}
        self._phones, self._shown = room.seats.phones(), room.on_table()
        self._seats = permissions.playable(self._shown.history.board) if self._shown else {}
        self._public: View | None = None
        self._entries: list[log.LogEntry] = []

    def _once(
        self, table: Table, what: object, draw: Callable[[], Regions], viewer: Viewer = DISPLAY
    ) -> Regions:
        key = table.uid, len(table.history.log), what
        if key not in self.made:
            self.made[key] = self._last.get(key) or draw() | {"timer": self._timers.region(table, viewer)}
        return self.made[key]

    def of(self, watching: Watching) -> Regions:
        if watching.kind == "gm":
            if self._shown and self._shown.uid == watching.key:
                return self._gm(self._shown)
            try:
                return self._gm(self._room.fight(watching.key))
            except Missing:
                return SHUT_OUT
        if watching.key not in self._phones and watching.key != "gm":
            return SHUT_OUT
        return self._display() if watching.kind == "display" else self._phone(watching.key)

    def _gm(self, table: Table) -> Regions:
        seats = seated(self._phones, self._watchers)
        shown = self._shown is not None and self._shown.uid == table.uid
        players = macros("seats.html").buttons(seats, self._requests, cut_off(self._room, self._network))
        heading = macros("gm.html").heading(table.name, table.uid, shown, players)
        return {"heading": heading, **self._once(table, "gm", lambda: _gm_regions(table), GM)}

    def _public_view(self, table: Table) -> View:
        self._public = self._public or view(table.history.board, DISPLAY)
        return self._public

    def _public_log(self, table: Table) -> list[log.LogEntry]:
        self._entries = self._entries or public_log(table.history)
        return self._entries

    def _display(self) -> Regions:
        html, table = macros("display.html"), self._shown
        if table is None:
            return {"stage": html.empty(), "timer": Markup()}
        return self._once(
            table,
            "display",
            lambda: {
                "stage": html.stage(self._public_view(table), self._public_log(table), table.history.rule)
            },
        )

    def _phone(self, phone: str) -> Regions:
        html, table, name = macros("phone.html"), self._shown, self._phones.get(phone)
        if table is None:
            return {"me": html.no_fight()} | dict.fromkeys(("controls", "order", "log", "timer"), Markup())
        board = table.history.board
        slot = self._seats.get(name_key(name or ""))
        shared = self._once(
            table,
            "phones",
            lambda: {
                "order": html.order(self._public_view(table)),
                "log": _log(self._public_log(table), "/play/log"),
            },
        )
        if slot:
            return shared | self._once(
                table,
                slot.id,
                lambda: _own_regions(table, self._public_view(table), slot),
                Viewer(seat=slot.id),
            )
        taken = {name_key(seat) for id, seat in self._phones.items() if seat and id != phone}
        asked = {name_key(each.name): each.number for each in self._requests if each.phone == phone}
        choices = [
            (shown, key in taken, asked.get(key))
            for key, slot in self._seats.items()
            if (shown := board.known(slot.id).shown)
        ]
        return shared | {"me": html.pick(choices), "controls": Markup()}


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
