"""Parties and foes, kept apart from any fight."""

from dataclasses import replace

from fastapi import APIRouter, Depends, Response
from pydantic import BaseModel

from whosup import cast
from whosup.errors import Refused, quoted, unknown
from whosup.fight.words import quote
from whosup.rules.rule import Rule
from whosup.store.groups import Group, Sheet
from whosup.table import Table
from whosup.text import checked_name, name_key
from whosup.web.roles import Here, gm
from whosup.web.room import Room
from whosup.web.templating import page

router = APIRouter(prefix="/library", dependencies=[Depends(gm)])

_RELOAD = {"go": ""}


class InGroup(BaseModel):
    group: str
    name: str = ""


class NewGroup(InGroup):
    party: bool
    rule: str


class Edited(InGroup):
    was: str = ""
    stats: dict[str, str] = {}
    """Those that were changed. An empty one is taken away."""


@router.get("")
async def library_page(site: Here) -> Response:
    def read(room: Room) -> Response:
        rules = [room.rules.find(name) for name in room.rules.names()]
        latest = next((fight.rule_name for fight in room.fights.listed()), "")
        return page("library.html", groups=room.groups.all(), rules=rules, latest=latest)

    return await site.hub.read(read)


@router.post("/group")
async def save_group(body: NewGroup, site: Here) -> dict[str, str]:
    """Make a group, or change the rule of one."""

    def run(room: Room) -> None:
        name, rule = checked_name(body.group), room.rules.find(body.rule).name
        group = room.groups.named(name) or Group(name, body.party, rule)
        if group.party != body.party:
            raise Refused(f"there is already a group called {quoted(name)}")
        room.groups.save(replace(group, rule=rule))

    await site.hub.read(run)
    return _RELOAD


@router.get("/sheet")
async def sheet_form(group: str, site: Here, name: str = "") -> Response:
    def read(room: Room) -> Response:
        found = room.groups.require(group)
        return page("dialogs/sheet.html", group=found, sheet=found.sheet(name), rule=room.rule_of(found))

    return await site.hub.read(read)


def _edited(old: Sheet, body: Edited, rule: Rule) -> Sheet:
    for key in body.stats.keys() - cast.known(rule, body.stats).keys() - old.stats.keys():
        raise unknown("stat", key, rule.stats)
    stats = old.stats | body.stats
    for stat in rule.stats.values():
        # A weapon and the speed that it stands for: the one just given wins.
        if stat.sets and (stat.name in body.stats) != (stat.sets in body.stats):
            stats.pop(stat.sets if stat.name in body.stats else stat.name, None)
    return Sheet(checked_name(body.name), {key: text for key, text in stats.items() if text}, old.learned)


@router.post("/sheet")
async def save_sheet(body: Edited, site: Here) -> dict[str, str]:
    def run(room: Room) -> None:
        group = room.groups.require(body.group)
        rule = room.rule_of(group)
        sheet = _edited(group.sheet(body.was) or Sheet(""), body, rule)
        renamed = name_key(sheet.name) != name_key(body.was)
        if renamed and group.sheet(sheet.name):
            raise Refused(f"{quoted(sheet.name)} is already in {group.name}")
        # The fight is the judge of what a stat may be.
        trial = Table(room.database)
        trial.apply(f"rules {quote(rule.name)}")
        cast.add(trial, sheet)
        room.groups.save((group.without(body.was) if renamed else group).with_sheets([sheet]))

    await site.hub.read(run)
    return _RELOAD


@router.post("/rest")
async def rest(body: InGroup, site: Here) -> dict[str, str]:
    def run(room: Room) -> None:
        group = room.groups.require(body.group)
        # They may have been hurt under any rule, and to their own the same word may be no wound.
        own = room.rule_of(group)
        tracks = {track for name in room.rules.names() for track in room.rules.find(name).tracks}
        tracks = (tracks - own.stats.keys()) | set(own.tracks)
        room.groups.save(group.with_sheets([cast.rested(sheet, tracks) for sheet in group.sheets]))

    await site.hub.read(run)
    return _RELOAD | {"say": f"{body.group}: everyone is rested."}


@router.post("/delete")
async def delete(body: InGroup, site: Here) -> dict[str, str]:
    """One sheet or, without a name, the group."""

    def run(room: Room) -> None:
        if body.name:
            room.groups.save(room.groups.require(body.group).without(body.name))
        else:
            room.groups.delete(body.group)

    await site.hub.read(run)
    return _RELOAD
