"""The HTTP API. Its routes and keys are promised for good."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from pydantic import BaseModel, Field

from whosup.campaign.table import Table
from whosup.engine.viewer import DISPLAY, GM
from whosup.views import log
from whosup.web.access.roles import Here, gm
from whosup.web.bodies import CommandBody, Sent, respond
from whosup.web.room import Reply, Room

_BODY = {"required": True, "content": {"application/json": {"schema": CommandBody.model_json_schema()}}}


class Moment(BaseModel):
    phase: Literal["setup", "declare", "bids", "pick", "turns", "ended"]
    up: str | None = Field(description="Who is up.")
    choices: list[str] | None = Field(None, description="Who may be picked. Only while the phase is pick.")
    count: int | None = Field(None, description="Only on the count clock.")
    round: int | None = Field(None, description="Only in rounds.")
    turn: str = Field(description="An opaque token for the present turn or bid window, never reused.")


class Done(Moment):
    log: list[str] = Field(description="The lines that the command added to the log.")


class Reminder(BaseModel):
    number: int = Field(description="What `seen` takes to put it away.")
    text: str


class Effect(BaseModel):
    name: str
    on: list[str] = Field(description="The combatants who bear it. For a mob, those are its members.")


class Event(BaseModel):
    title: str
    when: str = Field(description="In words, such as `on 20 in round 2`.")


class Fight(Moment):
    rules: str
    turns: list[dict[str, str | int | float | None]] = Field(description="The turns ended by act, in order.")
    combatants: dict[str, dict[str, bool | int | float | str | None]] = Field(description="Stats, by name.")
    counters: dict[str, dict[str, int]] = Field(description="How many are left, by name and then by title.")
    effects: list[Effect] = Field(description="The oldest first.")
    events: list[Event] | None = Field(None, description="The GM's events that are to come, if any.")
    reminders: list[Reminder] | None = Field(
        None, description="What the GM has yet to see. Only if there is any."
    )
    variables: dict[str, int] | None = Field(
        None, description="The rule's variables for the whole fight, if any."
    )


class Listed(BaseModel):
    name: str
    rules: str


class Cause(BaseModel):
    detail: str


def _refusals(**causes: str) -> dict[int | str, dict[str, Any]]:
    return {int(status[1:]): {"model": Cause, "description": cause} for status, cause in causes.items()}


router = APIRouter(
    prefix="/api",
    dependencies=[Depends(gm), Depends(HTTPBearer(auto_error=False, description="The GM's token."))],
    responses=_refusals(
        _401="No valid token.",
        _403="A Host or Origin that is not the table's.",
        _422="Refused, with the cause.",
        _429="Too many wrong tokens.",
    ),
    generate_unique_id_function=lambda route: route.name,
)


@router.get("/fights")
async def list_fights(site: Here) -> list[Listed]:
    """The saved fights, the latest first."""
    fights = await site.live.read(lambda room: room.fights.listed())
    return [Listed(name=fight.name, rules=fight.rule_name) for fight in fights]


@router.post(
    "/fights/{name:path}/commands",
    response_model=Done,
    responses=_refusals(_409="That turn is over.", _413="The body is too large.", _507="It was not saved."),
    openapi_extra={"requestBody": _BODY},
)
async def run_command(name: str, sent: Sent, site: Here) -> Response:
    """Run one command. `rules` begins a new fight."""

    def run(room: Room) -> Reply:
        table = room.named(name) if room.fights.named(name) else Table(room.database, name)
        return room.gm_command(table, sent)

    return respond(await site.live.change(run))


@router.get("/fights/{name:path}", response_model=Fight, responses=_refusals(_404="There is no such fight."))
async def get_fight(
    name: str, site: Here, viewer: Annotated[Literal["gm", "display"], Query(alias="as")] = "gm"
) -> Response:
    """The fight as the GM sees it, or as the shared display may."""

    def read(room: Room) -> dict[str, Any]:
        table = room.named(name)
        return log.summary(table.history, GM if viewer == "gm" else DISPLAY) | {"turn": table.turn}

    return JSONResponse(await site.live.read(read))


@router.get("/openapi.json", include_in_schema=False)
async def openapi(request: Request) -> Response:
    return JSONResponse(request.app.openapi())
