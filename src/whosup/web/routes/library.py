"""Parties and foes, kept apart from any fight. A group or a character is known by its id or its name."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response
from pydantic import BaseModel

from whosup.campaign import counters, groups
from whosup.campaign.characters import on_sheet, state_beyond_rest
from whosup.campaign.search import search
from whosup.store.library import Character, Group, new_id
from whosup.text import NAME_LIMIT, checked_name, listed
from whosup.web.access.roles import Here, Site, gm
from whosup.web.room import Room
from whosup.web.templating import page

router = APIRouter(prefix="/library", dependencies=[Depends(gm)])

SHEETS_SHOWN = 24


class InGroup(BaseModel):
    group: str


class NewGroup(InGroup):
    party: bool
    rule: str


class GroupChanges(InGroup):
    name: str | None = None
    rule: str | None = None


class Edited(InGroup):
    was: str = ""
    """The character that the sheet was opened for, if it is not a new one."""
    name: str
    stats: dict[str, str] = {}
    """Those that were changed, and the fields of any counters that were. An empty stat is taken away."""
    notes: str | None = None


def _counter_rows(fields: dict[str, str]) -> dict[str, dict[str, str]]:
    """Take out the fields called "counter FIELD TITLE" and "new FIELD ROW", and gather them by title."""
    rows: dict[str, dict[str, dict[str, str]]] = {"counter": {}, "new": {}}
    for name in list(fields):
        match name.split(" ", 2):
            case [("counter" | "new") as kind, field, row]:
                rows[kind].setdefault(row, {})[field] = fields.pop(name)
    # A row whose refill was merely looked at has no counter in it.
    added = (row for row in rows["new"].values() if row.get("title") or row.get("most"))
    return rows["counter"] | {row.get("title", ""): row for row in added}


class Deleted(InGroup):
    was: str | None = None
    """The character to delete. Without one, the whole group is deleted."""
    name: str | None = None


class Restored(BaseModel):
    deletion: int


async def _change(site: Site, work: Callable[[Room], str | None]) -> dict[str, str]:
    """Do all of `work` or none, then reload the page and say what `work` returned."""

    def run(room: Room) -> str | None:
        with room.changing_library():
            return work(room)

    return {"go": "", "say": await site.live.change(run) or ""}


def _page_of_sheets(room: Room, template: str, **values: object) -> Response:
    def lasting_states(group: Group, kept: Character) -> list[str]:
        """The states that a rest does not end, such as "dead". Two dead guards give it twice."""
        states = (state_beyond_rest(kept, health, group, room.rule_of(group)) for health in kept.health)
        return list(filter(None, states))

    return page(template, lasting_states=lasting_states, **values)


@router.get("")
async def library_page(site: Here) -> Response:
    def read(room: Room) -> Response:
        kept, names = room.library.all(), room.rules.names()
        used = (*(fight.rule_name for fight in room.fights.listed()), *(group.rule for group in kept))
        return _page_of_sheets(
            room,
            "library.html",
            groups=kept,
            deletions=room.library.deletions(),
            rules=[room.rules.find(name) for name in names],
            latest=next((name for name in used if name in names), ""),
            shown=SHEETS_SHOWN,
        )

    return await site.live.read(read)


@router.get("/search")
async def search_library(site: Here, typed: Annotated[str, Query(max_length=NAME_LIMIT)]) -> Response:
    def read(room: Room) -> Response:
        found = search(room.library.all(), typed)
        return _page_of_sheets(room, "library_matches.html", matches=found[:SHEETS_SHOWN], total=len(found))

    return await site.live.read(read)


@router.get("/more")
async def more_sheets(site: Here, group: str, skip: Annotated[int, Query(ge=0)]) -> Response:
    def read(room: Room) -> Response:
        kept = room.library.require(group)
        return _page_of_sheets(room, "library_more.html", group=kept, skip=skip, shown=4 * SHEETS_SHOWN)

    return await site.live.read(read)


@router.post("/group")
async def create_group(body: NewGroup, site: Here) -> dict[str, str]:
    def run(room: Room) -> None:
        room.library.save(
            Group(new_id(), checked_name(body.group), body.party, room.rules.find(body.rule).name)
        )

    return await _change(site, run)


@router.get("/rename")
async def rename_form(group: str, site: Here) -> Response:
    return await site.live.read(
        lambda room: page("dialogs/rename_group.html", group=room.library.require(group))
    )


@router.post("/edit")
async def change_group(body: GroupChanges, site: Here) -> dict[str, str]:
    def run(room: Room) -> None:
        group = room.library.require(body.group)
        name = group.name if body.name is None else checked_name(body.name)
        rule = group.rule if body.rule is None else room.rules.find(body.rule).name
        room.library.save(replace(group, name=name, rule=rule))

    return await _change(site, run)


@router.get("/sheet")
async def sheet_form(group: str, site: Here, name: str = "") -> Response:
    def read(room: Room) -> Response:
        found = room.library.require(group)
        rule, character = room.rule_of(found), found.require(name) if name else Character("", "")
        stats = on_sheet(character, found, rule)
        owned = counters.of_sheet(character, found, rule)
        return page(
            "dialogs/sheet.html", group=found, character=character, stats=stats, rule=rule, counters=owned
        )

    return await site.live.read(read)


@router.post("/sheet")
async def save_sheet(body: Edited, site: Here) -> dict[str, str]:
    def run(room: Room) -> str:
        group = room.library.require(body.group)
        rule, rows = room.rule_of(group), _counter_rows(stats := dict(body.stats))
        groups.save_sheet(room.library, group, rule, body.was, body.name, stats, rows, body.notes)
        # The page lists only the start of a large group, so nothing else may show that it worked.
        return f"Saved in {group.name}." if len(group.characters) >= SHEETS_SHOWN else ""

    return await _change(site, run)


@router.post("/rest")
async def rest(body: InGroup, site: Here) -> dict[str, str]:
    def run(room: Room) -> str:
        group = room.library.require(body.group)
        if not (unhelped := groups.rest(room.library, group, room.rule_of(group))):
            return f"{group.name}: everyone is rested."
        staying = (f"Still {state}: {listed(names)}." for state, names in unhelped.items())
        advice = "To bring someone back, open their sheet and give them HP."
        return f"{group.name} has rested. {' '.join(staying)} {advice}"

    return await _change(site, run)


@router.post("/delete")
async def delete(body: Deleted, site: Here) -> dict[str, str]:
    def run(room: Room) -> str:
        group, which = room.library.require(body.group), body.name if body.was is None else body.was
        if which is None:
            room.library.discard(group, whole=True)
            return f"{group.name} is deleted. Undo, at the top of this page, brings it back."
        groups.delete_character(room.library, group, character := group.require(which))
        return f"{character.name} is deleted. Undo, at the top of this page, brings them back."

    return await _change(site, run)


@router.post("/restore")
async def restore(body: Restored, site: Here) -> dict[str, str]:
    return await _change(
        site, lambda room: f"Restored, in {groups.restore(room.library, body.deletion).name}."
    )
