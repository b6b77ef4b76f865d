"""From a fight's page: bringing in a kept group, and keeping one."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response
from pydantic import BaseModel

from whosup.campaign import bringing
from whosup.campaign.keeping import Keeping
from whosup.campaign.search import search_with_number
from whosup.campaign.wounds import Linked, uncarried
from whosup.errors import Refused
from whosup.text import NAME_LIMIT, free_name
from whosup.web.access.roles import Here, gm
from whosup.web.bodies import told_of
from whosup.web.room import Room
from whosup.web.templating import page

router = APIRouter(prefix="/fight/{uid}", dependencies=[Depends(gm)])

MATCHES_SHOWN = 20


class FromGroup(BaseModel):
    group: str
    name: str = ""
    """One character, or else all of them."""
    stats: dict[str, str] = {}
    """What differs from that character's sheet in this fight, such as `copies` or `hidden`."""


class ToGroup(BaseModel):
    group: str
    party: bool
    confirmed: bool = False


@router.get("/search")
async def search_library(
    uid: str, site: Here, typed: Annotated[str, Query(max_length=NAME_LIMIT)], copies: str = ""
) -> Response:
    def read(room: Room) -> Response:
        board = room.fight(uid).history.board
        # Of two namesakes, the one that was made for this rule comes first.
        groups = sorted(room.library.all(), key=lambda group: group.rule != board.rule.name)
        there = {character.id for _, _, character in Linked(room.library, uid).on(board)}
        found = [match for match in search_with_number(groups, typed) if match.character.id not in there]
        return page(
            "dialogs/matches.html",
            matches=found[:MATCHES_SHOWN],
            total=len(found),
            copies=copies.strip(),
            unnumbered=bringing.unnumbered,
        )

    return await site.live.read(read)


@router.post("/bring")
async def bring(uid: str, body: FromGroup, site: Here) -> dict[str, str]:
    def run(room: Room) -> dict[str, str]:
        with room.changing(table := room.fight(uid)):
            group, rule = room.library.require(body.group), table.history.rule
            characters = group.characters
            if body.name:
                characters = (bringing.for_this_fight(group.require(body.name), body.stats, group, rule),)
            brought = bringing.bring(table, room.library, group, characters)
            if not brought.joined:
                raise Refused(f"nobody was added. {told_of(brought)}".strip())
        several = f" ×{characters[0].copies}" if body.name and characters[0].copies else ""
        return {"say": f"Added {', '.join(brought.joined)}{several}. {told_of(brought)}".strip()}

    return await site.live.change(run)


@router.get("/keep")
async def keep_form(uid: str, site: Here) -> Response:
    def read(room: Room) -> Response:
        table, groups = room.fight(uid), room.library.all()
        board, linked = table.history.board, Linked(room.library, uid)
        own = next((linked.groups[link.group].name for link, _, _ in linked.on(board)), None)
        return page(
            "dialogs/keep.html",
            uid=uid,
            groups=groups,
            party_name=own or "The party",
            foes_name=free_name(
                f"Foes of {table.name}"[:NAME_LIMIT], lambda name: room.library.find(name) is not None
            ),
            uncarried=uncarried(room.library, uid, board),
        )

    return await site.live.read(read)


def _keeping(room: Room, uid: str, group: str, party: bool) -> Keeping:
    return Keeping(room.library, uid, room.fight(uid).history.board, group, party)


@router.post("/keep")
async def keep(uid: str, body: ToGroup, site: Here) -> dict[str, str]:
    """Keep the party, or everyone else, in the library."""

    def run(room: Room) -> dict[str, str]:
        with room.library.writing():
            keeping = _keeping(room, uid, body.group, body.party)
            if keeping.needs_asking and not body.confirmed:
                return {"open": f"/fight/{uid}/keep/ask?group={keeping.group.id}&party={body.party}"}
            keeping.save()
        return {
            "say": " ".join(
                [f"Kept in the library as {keeping.group.name}.", *[*dict.fromkeys(keeping.remarks)][:3]]
            )
        }

    return await site.live.read(run)


@router.get("/keep/ask")
async def ask_before_keeping(uid: str, group: str, party: bool, site: Here) -> Response:
    def read(room: Room) -> Response:
        keeping = _keeping(room, uid, room.library.require(group).id, party)
        other_name = free_name(keeping.group.name, lambda name: room.library.find(name) is not None)
        return page("dialogs/keep_ask.html", uid=uid, keeping=keeping, other_name=other_name)

    return await site.live.read(read)
