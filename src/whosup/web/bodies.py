"""The requests and answers that several routes have in common."""

from collections.abc import Sequence
from typing import Annotated, TypeVar
from urllib.parse import quote

from fastapi import Depends, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, ValidationError

from whosup.campaign.bringing import Brought
from whosup.web.room import CommandRequest, Reply

_Body = TypeVar("_Body", bound=BaseModel)


class NameBody(BaseModel):
    name: str


class CommandBody(BaseModel, coerce_numbers_to_str=True, title="Command"):
    # Part of the HTTP API, and so promised for good.
    command: str = Field(description="One command, as in a fight file.", examples=["act simple"])
    id: str | None = Field(None, max_length=200, description="A repeat of it is applied once.")
    turn: str | None = Field(None, max_length=200, description="Refuse with 409 unless this turn is on.")


class Gesture(CommandBody):
    """What one press on the GM's page sends."""

    first: list[str] = []


async def _read(request: Request, model: type[_Body]) -> _Body:
    """Read here and not by FastAPI, which would judge the body before the token, and by its Content-Type."""
    try:
        return model.model_validate_json(await request.body())
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None


def _as_request(body: CommandBody, first: Sequence[str] = ()) -> CommandRequest:
    # Were an empty id one like any other, every command after the first would be dropped in silence.
    return CommandRequest(body.command.strip(), body.id or None, body.turn, tuple(first))


async def _command(request: Request) -> CommandRequest:
    return _as_request(await _read(request, CommandBody))


async def _gesture(request: Request) -> CommandRequest:
    body = await _read(request, Gesture)
    return _as_request(body, body.first)


Sent = Annotated[CommandRequest, Depends(_command)]
SentTogether = Annotated[CommandRequest, Depends(_gesture)]


def respond(answer: Reply) -> Response:
    return JSONResponse(answer.body, answer.status)


def download(content: str | bytes, name: str, kind: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, media_type=kind, headers={"content-disposition": disposition})


def left_out(stats: list[str]) -> dict[str, str]:
    return (
        {"say": f"This rule does not use some stats, which were left out: {', '.join(stats)}."}
        if stats
        else {}
    )


def told_of(brought: Brought) -> str:
    """What did not come with a group from the library."""
    there = f"Already in the fight: {', '.join(brought.already_there)}." if brought.already_there else ""
    return " ".join(filter(None, (there, left_out(sorted(brought.unused)).get("say"))))
