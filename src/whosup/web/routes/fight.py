"""The GM's screen for one fight."""

from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Response, WebSocket
from fastapi.responses import HTMLResponse

from whosup.campaign.exports import export_fight
from whosup.engine.board import Board
from whosup.engine.commands import VERBS
from whosup.engine.commands.free_rolls import ATTACK
from whosup.engine.names import Names
from whosup.engine.state import SCREENS
from whosup.engine.viewer import DISPLAY, GM
from whosup.errors import unknown
from whosup.files import logs
from whosup.views import log, previews, targets
from whosup.views.card import card
from whosup.views.help import EXAMPLES, rule_words
from whosup.views.view import view
from whosup.web import modifiers
from whosup.web.access.roles import Here, gm
from whosup.web.bodies import NameBody, SentTogether, download, respond
from whosup.web.live.drawing import LOG_PAGE
from whosup.web.live.render import Watching
from whosup.web.live.sockets import first_picture, keep_live
from whosup.web.room import Room
from whosup.web.templating import macros, page

router = APIRouter(prefix="/fight/{uid}", dependencies=[Depends(gm)])

Dialog = Literal["add", "damage", "dice", "effect", "event", "extras", "keys", "manage", "settings", "start"]

# A page has its rule already, and cannot open a file.
_PAGE_VERBS = {word: VERBS[word] for word in sorted(VERBS) if word not in ("rules", "roster")}


def _sides(board: Board) -> list[str]:
    return list(dict.fromkeys(["foes", "party", *map(board.side, board.slots.values()), "others"]))


@router.get("")
async def fight_page(uid: str, site: Here) -> Response:
    name = await site.live.read(lambda room: room.fight(uid).name)
    regions = await first_picture(site.live, Watching("gm", uid))
    return page("gm_page.html", uid=uid, name=name, regions=regions, verbs=_PAGE_VERBS)


@router.websocket("/live")
async def live(socket: WebSocket, uid: str, site: Here) -> None:
    await keep_live(socket, site.live, Watching("gm", uid))


@router.post("/commands")
async def command(uid: str, sent: SentTogether, site: Here) -> Response:
    reply = await site.live.change(lambda room: room.gm_command(room.fight(uid), sent, from_page=True))
    return respond(reply)


@router.get("/dialog/{which}")
async def dialog(uid: str, which: Dialog, site: Here, name: str = "", attack: bool = False) -> Response:
    def read(room: Room) -> Response:
        table = room.fight(uid)
        board = table.history.board
        seen, rolled = view(board, GM), board.table(ATTACK).get(0) if attack else None
        return page(
            f"dialogs/{which}.html",
            uid=uid,
            title=table.name,
            rule=board.rule,
            view=seen,
            sides=_sides(board),
            lettered=partial(targets.lettered, board, seen),
            numbered=partial(targets.numbered, board, seen),
            library=room.library,
            name=name,
            attack=rolled,
            attacker=rolled and board.known(rolled.by),
            screens=board.read(SCREENS),
            up_stats=board.stats(board.lead(board.slots[board.now.up.slot])) if board.now.up else {},
        )

    return await site.live.read(read)


@router.get("/help")
async def command_help(uid: str, site: Here, topic: str = "") -> Response:
    """What `help`, `help COMMAND` and `help rule` show, when they are typed in the command box."""
    if topic not in ("", "rule", *_PAGE_VERBS):
        raise unknown("command", topic, _PAGE_VERBS)
    words = await site.live.read(lambda room: rule_words(room.fight(uid).history.rule))
    return page("dialogs/help.html", uid=uid, topic=topic, verbs=_PAGE_VERBS, examples=EXAMPLES, words=words)


@router.get("/previews")
async def modified_previews(
    uid: str, site: Here, typed: Annotated[str, Query(alias="modifiers")]
) -> list[str]:
    return await site.live.read(lambda room: modifiers.results(room.fight(uid).history, typed))


@router.get("/sheet")
async def sheet(uid: str, name: str, site: Here) -> Response:
    def read(room: Room) -> Response:
        board = room.fight(uid).history.board
        who, seen = Names(board).one(name), view(board, GM)
        member = who.members[0] if who.is_member else board.lead(who.slot)
        # The sheet is for a character's own stats, without what effects add for a while.
        own = {stat: board.unchanged(member, stat) for stat in board.changes(member)}
        return page(
            "dialogs/combatant.html",
            uid=uid,
            name=board.name(who.id),
            rule=board.rule,
            view=seen,
            row=seen.rows[list(board.slots).index(who.slot.id)],
            who=who,
            stats=log.known_stats(board, GM, member) | own,
            card=card(board, who.id),
            sides=_sides(board),
            bidding=previews.bidding(board, GM, who.slot),
        )

    return await site.live.read(read)


@router.get("/card")
async def chosen_card(uid: str, name: str, site: Here) -> Response:
    def read(room: Room) -> Response:
        board = room.fight(uid).history.board
        # They may have been removed or renamed while this was on its way.
        shown = card(board, Names(board).one(name).id) if name in Names(board) else None
        return HTMLResponse(macros("card.html").beside(shown, uid))

    return await site.live.read(read)


@router.get("/log")
async def earlier_log(uid: str, site: Here, skip: Annotated[int, Query(ge=0, le=10**9)]) -> Response:
    def read(room: Room) -> Response:
        entries = log.latest(room.fight(uid).history, GM, LOG_PAGE, skip)
        return page("dialogs/log.html", entries=entries, path=f"/fight/{uid}/log", skip=skip, size=LOG_PAGE)

    return await site.live.read(read)


@router.post("/show")
async def show(uid: str, site: Here) -> dict[str, str]:
    await site.live.change(lambda room: room.show(room.fight(uid)))
    return {}


@router.post("/rename")
async def rename(uid: str, body: NameBody, site: Here) -> dict[str, str]:
    await site.live.change(lambda room: room.fights.rename(str(room.fight(uid).name), body.name))
    return {"go": ""}


@router.post("/delete")
async def delete(uid: str, site: Here) -> dict[str, str]:
    await site.live.change(lambda room: room.fights.delete(str(room.fight(uid).name)))
    return {"go": "/"}


@router.get("/export")
async def export(uid: str, site: Here) -> Response:
    def read(room: Room) -> Response:
        name = str(room.fight(uid).name)
        return download(export_fight(room.database, name), f"{name}.json", "application/json")

    return await site.live.read(read)


@router.get("/log.{kind}")
async def whole_log(uid: str, kind: Literal["md", "csv"], site: Here, players: bool = False) -> Response:
    def read(room: Room) -> Response:
        table = room.fight(uid)
        written = logs.log_file(table.history, DISPLAY if players else GM, kind, table.name)
        return download(written, f"{'log' if players else table.name}.{kind}", logs.KINDS[kind])

    return await site.live.read(read)
