"""The server's fights, and which one is on the table. Used on the store's thread alone."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from whosup.campaign import last_settings
from whosup.campaign.rulebook import Rulebook
from whosup.campaign.table import Table
from whosup.campaign.wounds import is_out_of_date
from whosup.engine.board import Board
from whosup.engine.events import Event
from whosup.engine.state import Slot
from whosup.engine.viewer import DISPLAY, GM
from whosup.errors import Forbidden, Refused, form_answer, quoted, reworded
from whosup.rules.rule import Rule
from whosup.store.checksums import StoreFailed
from whosup.store.database import Database
from whosup.store.fights import Fights
from whosup.store.library import Group, Library
from whosup.store.server import Receipts, ServerSettings
from whosup.text import name_key
from whosup.views import log
from whosup.web.access import permissions
from whosup.web.access.seats import Seats

_OPEN_LIMIT = 8


class Missing(Refused):
    """There is no such fight or page."""


class Stale(Refused):
    """The command was for a turn that is over."""


@dataclass(frozen=True)
class CommandRequest:
    command: str
    id: str | None = None
    turn: str | None = None
    first: tuple[str, ...] = ()
    """Commands from the same gesture, which go before `command` and are undone with it."""


@dataclass(frozen=True)
class Reply:
    status: int
    body: dict[str, Any]


def status_of(error: Refused) -> int:
    return {Forbidden: 403, Missing: 404, Stale: 409, StoreFailed: 507}.get(type(error), 422)


def _carry_out(table: Table, request: CommandRequest) -> Event | None:
    if not request.first:
        return table.apply(request.command)
    with table.as_one("; ".join([*request.first, request.command])):
        applied = [table.apply(line) for line in request.first]
        # Damage that downs whoever is up has ended their turn, and "end the turn" must not end the next.
        if request.turn in (None, table.turn):
            applied.append(table.apply(request.command))
    return table.history.log[-1] if any(applied) else None


class Room:
    def __init__(self, database: Database) -> None:
        self.database, self.settings, self.seats = database, ServerSettings(database), Seats(database)
        self.fights, self.library, self.rules = Fights(database), Library(database), Rulebook(database)
        self._receipts = Receipts(database)
        self._open: dict[str, Table] = {}

    def fight(self, uid: str) -> Table:
        table = self._open.pop(uid, None)
        if table is None:
            if (heading := self.fights.with_uid(uid)) is None:
                raise Missing("this fight has been deleted")
            table = Table(self.database, heading.name)
        before = table.history.board if table.begun else None
        try:
            table.catch_up()
        except StoreFailed:
            raise
        except Refused as error:
            raise Missing(error.cause) from None
        if before:
            self._follow_names(table, before)
        self._open[uid] = table
        if len(self._open) > _OPEN_LIMIT:
            del self._open[next(iter(self._open))]
        return table

    def named(self, name: str) -> Table:
        if (heading := self.fights.named(name)) is None:
            raise Missing(f"there is no fight called {quoted(name)}")
        return self.fight(heading.uid)

    def rule_of(self, group: Group) -> Rule:
        """A group outlasts a rule of the GM's own, and then has the stats of the first."""
        names = self.rules.names()
        return self.rules.find(group.rule if name_key(group.rule) in map(name_key, names) else names[0])

    def on_table(self) -> Table | None:
        """The fight that the phones and the display follow."""
        uid = self.settings.get("on table")
        # A damaged fight must not keep every other from being played.
        with suppress(Refused):
            return self.fight(uid) if uid else None
        return None

    def show(self, table: Table) -> None:
        self.settings.put("on table", table.uid)

    def _table_is_free(self) -> bool:
        shown = self.on_table()
        return shown is None or shown.history.state.now.ended

    @contextmanager
    def changing(self, table: Table) -> Iterator[None]:
        """As `Table.changing`, with what a change means beyond the fight stored in the same commit."""
        free = not table.begun and self._table_is_free()
        with table.changing():
            before = table.history.board if table.begun else None
            yield
            table.store()
            now = table.history.state.now
            started = (before is None or before.now.preparing) and not now.preparing
            resumed = before and before.now.ended and not now.ended
            if free or started or (resumed and self._table_is_free()):
                self.show(table)
            if before:
                self._follow_names(table, before)

    @contextmanager
    def changing_library(self) -> Iterator[None]:
        """As `Library.writing`. An ended fight leaves the table if its party's HP are then out of date.

        After a rest, the phones would otherwise show the old HP, and subtract damage from them.
        """
        with self.library.writing():
            yield
            if shown := self.on_table():
                board = shown.history.board
                if board.now.ended and is_out_of_date(self.library, shown.uid, board):
                    self.settings.put("on table", "")

    def _follow_names(self, table: Table, before: Board) -> None:
        if table.history.state.ids is before.ids or self.settings.get("on table") != table.uid:
            return
        after = table.history.board
        for id in after.slots.keys() & before.slots.keys():
            if before.name(id) != after.name(id):
                self.seats.follow(before.name(id), after.name(id))

    def gm_command(self, table: Table, request: CommandRequest, from_page: bool = False) -> Reply:
        """Settings that are changed `from_page` are remembered for the next fight under this rule."""

        def run() -> dict[str, Any]:
            before = table.history.board if from_page else None
            if (event := _carry_out(table, request)) is None:
                raise Refused("the command is empty")
            if before:
                last_settings.remember_changes(self.settings, before, table.history.board)
            said = [entry.text for entry in log.entries(table.history, GM, [event])]
            return {**log.moment(table.history, GM), "turn": table.turn, "log": said}

        return self._once(table, "gm", request, run, from_page)

    def seat_of(self, phone: str, board: Board) -> Slot | None:
        name = self.seats.phones().get(phone)
        return permissions.playable(board).get(name_key(name)) if name else None

    def player_command(self, phone: str, request: CommandRequest) -> Reply:
        if (table := self.on_table()) is None:
            raise Refused("there is no fight on the table")

        def run() -> dict[str, Any]:
            board = table.history.board
            if (slot := self.seat_of(phone, board)) is None:
                raise Forbidden("you have no character in this fight")
            command = permissions.players_command(board, slot, request.command)
            try:
                event = table.run(command)
            except Refused as error:
                raise reworded(error, partial(permissions.for_player, board, slot)) from None
            rolled = {"rolled": log.roll_result(event)} if command.verb == "dice" else {}
            return log.moment(table.history, DISPLAY) | rolled

        return self._once(table, phone, request, run, from_page=True)

    def _once(
        self,
        table: Table,
        sender: str,
        request: CommandRequest,
        run: Callable[[], dict[str, Any]],
        from_page: bool,
    ) -> Reply:
        """A receipt is stored with the command, so a repeated id is answered as it was the first time."""
        if request.id is not None and (earlier := self._receipts.find(table.uid, sender, request.id)):
            return Reply(*earlier)

        def kept(reply: Reply) -> Reply:
            if request.id is not None and table.begun:
                self._receipts.keep(table.uid, sender, request.id, reply.status, reply.body)
            return reply

        try:
            with self.changing(table):
                if request.turn is not None and not (table.begun and request.turn == table.turn):
                    raise Stale("that turn is already over, so nothing was done")
                body = run()
                table.store()
                return kept(Reply(200, body))
        except StoreFailed:
            raise
        except Refused as error:
            return kept(
                Reply(status_of(error), {"detail": str(error), **(form_answer(error) if from_page else {})})
            )
