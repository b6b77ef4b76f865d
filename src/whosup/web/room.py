"""The server's fights, and which one is on the table. Used on the store's thread alone."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from whosup.campaign.table import Table
from whosup.errors import Refused, quoted
from whosup.fight import record
from whosup.fight.board import Board
from whosup.fight.events import Event
from whosup.fight.state import Slot
from whosup.fight.viewer import DISPLAY, GM
from whosup.rulebook import Rulebook
from whosup.rules.rule import Rule
from whosup.store.database import Database, StoreFailed
from whosup.store.fights import Fights
from whosup.store.library import Group, Library
from whosup.text import name_key
from whosup.web import permits
from whosup.web.seats import Kept, Seats

_OPEN_LIMIT = 8


class Missing(Refused):
    """There is no such fight or page."""


class Stale(Refused):
    """The command was for a turn that is over."""


@dataclass(frozen=True)
class Order:
    command: str
    id: str | None = None
    turn: str | None = None
    first: tuple[str, ...] = ()
    """Commands from the same gesture, which go before `command` and are undone with it."""


@dataclass(frozen=True)
class Answer:
    status: int
    body: dict[str, Any]


def status_of(error: Refused) -> int:
    return {permits.Forbidden: 403, Missing: 404, Stale: 409, StoreFailed: 507}.get(type(error), 422)


def _carry_out(table: Table, order: Order) -> Event | None:
    if not order.first:
        return table.apply(order.command)
    with table.as_one("; ".join([*order.first, order.command])):
        applied = [table.apply(line) for line in order.first]
        # Damage that downs whoever is up has ended their turn, and "end the turn" must not end the next.
        if order.turn in (None, table.turn):
            applied.append(table.apply(order.command))
    return table.history.log[-1] if any(applied) else None


class Room:
    def __init__(self, database: Database) -> None:
        self.database, self.kept, self.seats = database, Kept(database), Seats(database)
        self.fights, self.library, self.rules = Fights(database), Library(database), Rulebook(database)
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
        uid = self.kept.get("on table")
        # A damaged fight must not keep every other from being played.
        with suppress(Refused):
            return self.fight(uid) if uid else None
        return None

    def show(self, table: Table) -> None:
        self.kept.put("on table", table.uid)

    def _table_is_free(self) -> bool:
        shown = self.on_table()
        return shown is None or shown.history.state.now.phase == "ended"

    @contextmanager
    def changing(self, table: Table) -> Iterator[None]:
        """As `Table.changing`, with what a change means beyond the fight stored in the same commit."""
        free = not table.begun and self._table_is_free()
        with table.changing():
            before = table.history.board if table.begun else None
            yield
            table.store()
            was = before.now.phase if before else "setup"
            if free or (was == "setup" and table.history.state.now.phase != "setup"):
                self.show(table)
            if before:
                self._follow_names(table, before)

    def _follow_names(self, table: Table, before: Board) -> None:
        if table.history.state.ids is before.ids or self.kept.get("on table") != table.uid:
            return
        after = table.history.board
        for id in after.slots.keys() & before.slots.keys():
            if before.name(id) != after.name(id):
                self.seats.follow(before.name(id), after.name(id))

    def gm_command(self, table: Table, order: Order) -> Answer:
        def run() -> dict[str, Any]:
            if (event := _carry_out(table, order)) is None:
                raise Refused("the command is empty")
            said = [entry.text for entry in record.entries(table.history, GM, [event])]
            return {**record.moment(table.history, GM), "turn": table.turn, "log": said}

        return self._once(table, "gm", order, run)

    def seat_of(self, phone: str, board: Board) -> Slot | None:
        name = self.seats.phones().get(phone)
        return permits.playable(board).get(name_key(name)) if name else None

    def player_command(self, phone: str, order: Order) -> Answer:
        if (table := self.on_table()) is None:
            raise Refused("there is no fight on the table")

        def run() -> dict[str, Any]:
            board = table.history.board
            if (slot := self.seat_of(phone, board)) is None:
                raise permits.Forbidden("you have no character in this fight")
            line = permits.as_gm_would_type(board, slot, order.command)
            try:
                table.apply(line)
            except Refused as error:
                raise type(error)(permits.for_player(board, slot, error.cause)) from None
            return record.moment(table.history, DISPLAY)

        return self._once(table, phone, order, run)

    def _once(self, table: Table, sender: str, order: Order, run: Callable[[], dict[str, Any]]) -> Answer:
        """A receipt is stored with the command, so a repeated id is answered as it was the first time."""
        if earlier := self._receipt(table, sender, order):
            return earlier
        try:
            with self.changing(table):
                if order.turn is not None and not (table.begun and order.turn == table.turn):
                    raise Stale("that turn is already over, so nothing was done")
                answer = Answer(200, run())
                table.store()
                self._keep_receipt(table, sender, order, answer)
        except StoreFailed:
            raise
        except Refused as error:
            answer = Answer(status_of(error), {"detail": str(error)})
            self._keep_receipt(table, sender, order, answer)
        return answer

    def _receipt(self, table: Table, sender: str, order: Order) -> Answer | None:
        sql = "SELECT status, body FROM receipts WHERE fight = ? AND sender = ? AND id = ?"
        rows = self.database.run(sql, table.uid, sender, order.id) if order.id is not None else []
        return next((Answer(status, json.loads(body)) for status, body in rows), None)

    def _keep_receipt(self, table: Table, sender: str, order: Order, answer: Answer) -> None:
        if order.id is not None and table.begun:
            values = (table.uid, sender, order.id, answer.status, json.dumps(answer.body))
            self.database.run("INSERT INTO receipts VALUES (?, ?, ?, ?, ?)", *values)
