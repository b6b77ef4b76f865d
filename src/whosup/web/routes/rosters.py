"""Bringing a roster in: upload or paste it, look it over, then add it to a fight or to the library."""

import asyncio
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Request, Response
from pydantic import BaseModel

from whosup.campaign.groups import take_roster
from whosup.errors import Refused
from whosup.files import columns
from whosup.files.grids import Grid, grids
from whosup.files.roster import Choices, Roster
from whosup.rules.fields import PARTY
from whosup.rules.rule import Rule
from whosup.text import name_key, plural
from whosup.web.access.guard import UPLOADS
from whosup.web.access.roles import Here, Site, gm
from whosup.web.recent import keep
from whosup.web.room import Missing, Room
from whosup.web.templating import page

router = APIRouter(dependencies=[Depends(gm)])

_KEPT = 4


@dataclass(frozen=True)
class Goal:
    """Where a roster is going: a fight, by its uid, or else a group in the library."""

    fight: str = ""
    group: str = ""


@dataclass
class Preview:
    goal: Goal
    grids: list[Grid]
    rule: Rule
    choices: Choices
    names: Collection[str]
    """The keys of the names that the goal has already. A fight refuses them, and a group replaces them."""
    unshown: Roster | None = None
    """The latest reading, until the page that follows has shown it. A bestiary takes seconds to read."""

    async def read(self) -> Roster:
        # Not on the store's thread, where a long roster would hold up a live fight.
        taken = self.names if self.goal.fight else ()
        choices = replace(self.choices, columns=_one_column_each(self.choices.columns))
        return await asyncio.to_thread(Roster, self.grids, self.rule, choices, taken, bool(self.goal.fight))


def _one_column_each(chosen: Mapping[str, str]) -> dict[str, str]:
    """Give each stat to the column that was last chosen for it.

    The earlier choice is not forgotten. Arrow keys choose every stat on the way down a list, so a
    column must get its stat back as soon as the other has moved on.
    """
    latest = {role: place for place, role in chosen.items()}
    return {place: role if latest[role] == place else "" for place, role in chosen.items()}


class Pasted(BaseModel):
    text: str


class Changes(BaseModel):
    stats: dict[str, str] = {}
    """By the form's names: sheet, column N, fill STAT, take ROW and edit ROW STAT."""


async def goal_of(fight: str = "", group: str = "") -> Goal:
    return Goal(fight, group)


async def previews_of(request: Request) -> dict[str, Preview]:
    kept: dict[str, Preview] = request.app.state.previews
    return kept


To = Annotated[Goal, Depends(goal_of)]
Previews = Annotated[dict[str, Preview], Depends(previews_of)]


@router.get("/roster")
async def choose_file(goal: To) -> Response:
    return page("dialogs/roster.html", goal=vars(goal))


async def _begin(
    data: bytes, source: str, goal: Goal, site: Site, previews: dict[str, Preview]
) -> dict[str, str]:
    def about(room: Room) -> tuple[Rule, Choices, set[str]]:
        if goal.fight:
            history = room.fight(goal.fight).history
            return history.rule, Choices(), set(history.state.ids)
        group = room.library.require(goal.group)
        choices = Choices(fill={"side": PARTY} if group.party else {})
        return room.rule_of(group), choices, {name_key(sheet.name) for sheet in group.characters}

    rule, choices, names = await site.live.read(about)
    preview = Preview(goal, await asyncio.to_thread(grids, data, source), rule, choices, names)
    preview.unshown = await preview.read()
    return {"open": f"/roster/{keep(previews, preview, _KEPT)}"}


@router.post(f"{UPLOADS}roster")
async def upload(request: Request, goal: To, site: Here, previews: Previews) -> dict[str, str]:
    return await _begin(await request.body(), "the file", goal, site, previews)


@router.post("/roster")
async def paste(body: Pasted, goal: To, site: Here, previews: Previews) -> dict[str, str]:
    return await _begin(body.text.encode(errors="replace"), "the table", goal, site, previews)


def _preview(previews: dict[str, Preview], id: str) -> Preview:
    if id not in previews:
        raise Missing("this preview has lapsed; choose the file again")
    return previews[id]


@router.get("/roster/{id}")
async def show(id: str, previews: Previews, focus: str = "") -> Response:
    preview = _preview(previews, id)
    roles = {role: columns.label(role) for role in columns.roles(preview.rule)}
    roster, preview.unshown = preview.unshown or await preview.read(), None
    sheets = (entry.sheet for entry in roster.entries if entry.sheet and not preview.goal.fight)
    replaced = {sheet.name for sheet in sheets if name_key(sheet.name) in preview.names}
    return page(
        "dialogs/preview.html",
        id=id,
        preview=preview,
        roster=roster,
        roles=roles,
        replaced=replaced,
        focus=focus,
    )


def _changed(choices: Choices, changes: dict[str, str]) -> Choices:
    for name, text in changes.items():
        match name.split(" "):
            case ["sheet"]:
                return Choices(fill=choices.fill, sheet=text)
            case ["column", place]:
                # The latest choice goes last.
                others = {key: role for key, role in choices.columns.items() if key != place}
                choices = replace(choices, columns=others | {place: text})
            case ["fill", stat]:
                choices = replace(choices, fill={k: v for k, v in {**choices.fill, stat: text}.items() if v})
            case ["take", row] if row.isdecimal() and len(row) < 10:
                choices = replace(
                    choices, skip={*choices.skip} - {int(row)} if text == "yes" else {*choices.skip, int(row)}
                )
            case ["edit", row, role] if row.isdecimal() and len(row) < 10:
                edits = {**choices.edits.get(int(row), {}), role: text}
                choices = replace(choices, edits={**choices.edits, int(row): edits})
    return choices


async def _with(preview: Preview, changes: Changes) -> Roster:
    tried = replace(preview, choices=_changed(preview.choices, changes.stats))
    roster, preview.choices = await tried.read(), tried.choices
    preview.unshown = roster
    return roster


@router.post("/roster/{id}")
async def change(id: str, body: Changes, previews: Previews) -> dict[str, str]:
    await _with(_preview(previews, id), body)
    return {"open": f"/roster/{id}?{urlencode({'focus': next(iter(body.stats), '')})}"}


@router.post("/roster/{id}/import")
async def take_in(id: str, body: Changes, site: Here, previews: Previews) -> dict[str, str]:
    preview = _preview(previews, id)
    roster, goal = await _with(preview, body), preview.goal
    if roster.fault:
        return {"open": f"/roster/{id}"}
    sheets = roster.sheets

    def run(room: Room) -> None:
        if not goal.fight:
            with room.changing_library():
                group = room.library.require(goal.group)
                return take_roster(room.library, group, room.rule_of(group), sheets)
        with room.changing(table := room.fight(goal.fight)):
            table.add_all("roster", roster)
        return None

    # Taken first, so that a double tap cannot import it twice.
    _preview(previews, id)
    del previews[id]
    try:
        await site.live.change(run)
    except Refused:
        previews[id] = preview
        raise
    said = f"Imported {plural(roster.size, 'combatant')}."
    return {"say": said} | ({} if goal.fight else {"go": ""})
