"""Bringing a roster in: upload or paste it, look it over, then add it to a fight or to the library."""

import asyncio
import secrets
from dataclasses import dataclass, replace
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Request, Response
from pydantic import BaseModel

from whosup.errors import Refused
from whosup.files import columns
from whosup.files.grids import Grid, grids
from whosup.files.roster import Choices, Roster
from whosup.rules.fields import PARTY
from whosup.rules.rule import Rule
from whosup.web.guard import UPLOADS
from whosup.web.roles import Here, Site, gm
from whosup.web.room import Missing, Room
from whosup.web.routes.library import rule_of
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

    async def read(self) -> Roster:
        # Not on the store's thread, where a long roster would hold up a live fight.
        return await asyncio.to_thread(Roster, self.grids, self.rule, self.choices)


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
    def rule_and_side(room: Room) -> tuple[Rule, dict[str, str]]:
        if goal.fight:
            return room.fight(goal.fight).history.rule, {}
        group = room.groups.require(goal.group)
        return rule_of(room, group), {"side": PARTY} if group.party else {}

    rule, fill = await site.hub.read(rule_and_side)
    preview = Preview(goal, await asyncio.to_thread(grids, data, source), rule, Choices(fill=fill))
    await preview.read()
    previews[id := secrets.token_urlsafe(8)] = preview
    if len(previews) > _KEPT:
        del previews[next(iter(previews))]
    return {"open": f"/roster/{id}"}


@router.post(f"{UPLOADS}roster")
async def upload(request: Request, goal: To, site: Here, previews: Previews) -> dict[str, str]:
    return await _begin(await request.body(), "the file", goal, site, previews)


@router.post("/roster")
async def paste(body: Pasted, goal: To, site: Here, previews: Previews) -> dict[str, str]:
    return await _begin(body.text.encode(), "the table", goal, site, previews)


def _preview(previews: dict[str, Preview], id: str) -> Preview:
    if id not in previews:
        raise Missing("this preview has lapsed; choose the file again")
    return previews[id]


@router.get("/roster/{id}")
async def show(id: str, previews: Previews, focus: str = "") -> Response:
    preview = _preview(previews, id)
    roles = {role: columns.label(role) for role in columns.roles(preview.rule)}
    return page(
        "dialogs/preview.html", id=id, preview=preview, roster=await preview.read(), roles=roles, focus=focus
    )


def _changed(choices: Choices, changes: dict[str, str]) -> Choices:
    for name, text in changes.items():
        match name.split(" "):
            case ["sheet"]:
                return Choices(fill=choices.fill, sheet=text)
            case ["column", place]:
                # A stat has one column, so giving it a new one frees the old.
                others = {key: "" if role == text else role for key, role in choices.columns.items()}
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
            group = room.groups.require(goal.group)
            if len({sheet.name.casefold() for sheet in sheets}) < len(sheets):
                raise Refused("two rows have the same name, and a group keeps one of each; rename one")
            return room.groups.save(group.with_sheets(sheets))
        with room.changing(table := room.fight(goal.fight)):
            table.add_all("roster", roster)
        return None

    await site.hub.change(run)
    del previews[id]
    return {"say": f"Imported {len(sheets)}."} | ({} if goal.fight else {"go": ""})
