"""The start page, and making, importing and choosing fights."""

from datetime import date

from fastapi import APIRouter, Depends, Request, Response
from pydantic import BaseModel

from whosup.campaign.bringing import bring
from whosup.campaign.exports import import_fight, import_warning
from whosup.campaign.table import Table
from whosup.engine.tokenize import Command
from whosup.errors import Refused, quoted
from whosup.rules.reading import builtin_names
from whosup.text import decode
from whosup.web import examples
from whosup.web.access.guard import UPLOADS
from whosup.web.access.roles import Here, gm
from whosup.web.bodies import told_of
from whosup.web.room import Room
from whosup.web.templating import page

router = APIRouter(dependencies=[Depends(gm)])


class NewFight(BaseModel):
    rule: str
    name: str = ""
    party: str = ""
    example: bool = False
    stats: dict[str, str] = {}
    """The settings that differ from the rule's own."""


@router.get("/")
async def start_page(site: Here) -> Response:
    def read(room: Room) -> Response:
        rules = [room.rules.find(name) for name in room.rules.names()]
        shown = room.settings.get("on table")
        return page(
            "home.html", fights=room.fights.listed(), shown=shown, rules=rules, builtin=builtin_names()
        )

    return await site.live.read(read)


@router.get("/new")
async def new_fight_form(rule: str, site: Here) -> Response:
    def read(room: Room) -> Response:
        parties = [group for group in room.library.all() if group.party]
        name = room.fights.free_name(date.today().isoformat())
        return page("dialogs/new.html", rule=room.rules.find(rule), parties=parties, name=name)

    return await site.live.read(read)


@router.post("/new")
async def new_fight(body: NewFight, site: Here) -> dict[str, str]:
    def make(room: Room) -> dict[str, str]:
        rule = room.rules.find(body.rule)
        name = body.name or room.fights.free_name(f"{rule.file.title[:150]}{' example' * body.example}")
        if room.fights.named(name):
            raise Refused(f"there is already a fight called {quoted(name)}")
        settings = {rule.read_settings({key: text}).popitem()[0]: text for key, text in body.stats.items()}
        begin = Command.of("rules", [rule.name], settings)
        table, said = Table(room.database, name), ""
        with room.changing(table):
            for command in (examples.setup(rule.name) if body.example else []) or [begin]:
                table.run(command)
            if body.party:
                party = room.library.require(body.party)
                said = told_of(bring(table, room.library, party, party.characters))
        return {"go": f"/fight/{table.uid}", "say": said}

    return await site.live.change(make)


@router.post(f"{UPLOADS}fight")
async def upload_fight(request: Request, site: Here) -> dict[str, str]:
    data = await request.body()
    name = await site.live.read(lambda room: import_fight(room.database, decode(data, "the file")))
    warning = await site.live.read(lambda room: import_warning(room.database, name))
    return {"go": "/", "say": f"Imported as {name}. {warning}".strip()}
