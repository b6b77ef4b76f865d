"""From a fight's page: bringing in a kept group, and keeping one."""

from fastapi import APIRouter, Depends
from pydantic import BaseModel

from whosup import cast
from whosup.errors import Refused
from whosup.store.groups import Group
from whosup.text import checked_name
from whosup.web.bodies import left_out
from whosup.web.roles import Here, gm
from whosup.web.room import Room

router = APIRouter(prefix="/fight/{uid}", dependencies=[Depends(gm)])


class FromGroup(BaseModel):
    group: str
    name: str = ""
    """One sheet, or else all of them."""


class ToGroup(BaseModel):
    group: str
    party: bool


@router.post("/bring")
async def bring(uid: str, body: FromGroup, site: Here) -> dict[str, str]:
    def run(room: Room) -> list[str]:
        table, group = room.fight(uid), room.groups.require(body.group)
        with room.changing(table):
            return cast.bring(
                table, room.groups, group, [s for s in group.sheets if body.name in ("", s.name)]
            )

    return left_out(await site.hub.change(run))


@router.post("/keep")
async def keep(uid: str, body: ToGroup, site: Here) -> dict[str, str]:
    """Keep the party, or everyone else, in the library."""

    def run(room: Room) -> str:
        board, name = room.fight(uid).history.board, checked_name(body.group)
        sheets = cast.sheets_of(board, body.party)
        group = room.groups.named(name) or Group(name, body.party, board.rule.name)
        if group.party != body.party or not sheets:
            raise Refused(f"{name} is another kind of group" if sheets else "there is nobody to keep")
        with room.database.writing():
            room.groups.save(group.with_sheets(sheets))
            if group.party:
                room.groups.enlist(uid, group)
        return group.name

    return {"say": f"Kept in the library as {await site.hub.read(run)}."}
