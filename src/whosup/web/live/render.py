"""What each screen shows: the parts of a fight's drawing that it may see, and who is at the table."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from markupsafe import Markup

from whosup.campaign.table import Table
from whosup.engine.viewer import DISPLAY, GM, Viewer
from whosup.text import name_key
from whosup.web.live.ahead import Drawings
from whosup.web.live.drawing import Drawing, Regions
from whosup.web.live.timer import TurnTimers
from whosup.web.network import Network
from whosup.web.room import Missing, Room
from whosup.web.templating import macros

SHUT_OUT: Regions = {"reload": Markup("reload")}


@dataclass(frozen=True)
class Watching:
    kind: Literal["gm", "phone", "display"]
    key: str
    """The fight's uid for the GM, and else the phone's id."""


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
        self._watched: dict[str, Drawings] = {}

    def render(
        self, watchers: Collection[Watching], wanted: Watching | None = None
    ) -> dict[Watching, Regions]:
        """Every watcher's regions, or only those of `wanted`."""
        if not (watchers or wanted):
            self._watched = {}
            return {}
        picture = _Picture(self._room, self._network, watchers, self._watched, self.timers)
        painted = {watching: picture.of(watching) for watching in ([wanted] if wanted else watchers)}
        if wanted is None:
            self._watched = picture.watched
        return painted

    def draw_ahead(self) -> Iterator[list[tuple[Markup, Markup]]]:
        """Draw one likely next moment at a time, and give each region's HTML as it is and as it would be."""
        for drawings in self._watched.values():
            for drawing in drawings.draw_ahead():
                yield [
                    (now[id], html)
                    for part, now in drawings.present.parts.items()
                    for id, html in drawing.regions(part).items()
                    if now.get(id, html) != html
                ]


class _Picture:
    """The whole room at one moment."""

    def __init__(
        self,
        room: Room,
        network: Network,
        watchers: Collection[Watching],
        earlier: Mapping[str, Drawings],
        timers: TurnTimers,
    ) -> None:
        self._room, self._watchers, self._earlier, self._timers = room, watchers, earlier, timers
        self._network, self._requests = network, room.seats.requests()
        self._phones, self._shown = room.seats.phones(), room.on_table()
        self.watched: dict[str, Drawings] = {}
        """The drawings of each fight that a screen has asked for, by its uid."""

    def _drawing(self, table: Table) -> Drawing:
        if table.uid not in self.watched:
            self.watched[table.uid] = self._earlier.get(table.uid) or Drawings(table)
            self.watched[table.uid].catch_up(table)
        return self.watched[table.uid].present

    def _timer(self, table: Table, viewer: Viewer) -> Regions:
        return {"timer": self._timers.region(table, viewer)}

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
        return {"heading": heading, **self._drawing(table).regions("gm"), **self._timer(table, GM)}

    def _display(self) -> Regions:
        if (table := self._shown) is None:
            return {"stage": macros("display.html").empty(), "timer": Markup()}
        return self._drawing(table).regions("display") | self._timer(table, DISPLAY)

    def _phone(self, phone: str) -> Regions:
        html, table = macros("phone.html"), self._shown
        if table is None:
            return {"me": html.no_fight()} | dict.fromkeys(("controls", "order", "log", "timer"), Markup())
        drawing = self._drawing(table)
        shared = drawing.regions("phones")
        if slot := drawing.seats.get(name_key(self._phones.get(phone) or "")):
            return shared | drawing.regions(slot.id) | self._timer(table, Viewer(seat=slot.id))
        taken = {name_key(seat) for id, seat in self._phones.items() if seat and id != phone}
        asked = {name_key(each.name): each.number for each in self._requests if each.phone == phone}
        choices = [
            (shown, key in taken, asked.get(key))
            for key, slot in drawing.seats.items()
            if (shown := table.history.board.known(slot.id).shown)
        ]
        return shared | {"me": html.pick(choices), "controls": Markup()} | self._timer(table, DISPLAY)
