"""The requests and answers that several routes have in common."""

from typing import Annotated

from fastapi import Depends, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, ValidationError

from whosup.web.room import Answer, Order


class Named(BaseModel):
    name: str


class Command(BaseModel, coerce_numbers_to_str=True):
    # Part of the HTTP API, and so promised for good.
    command: str = Field(description="One command, as in a fight file.", examples=["act simple"])
    id: str | None = Field(None, max_length=200, description="A repeat of it is applied once.")
    turn: str | None = Field(None, max_length=200, description="Refuse with 409 unless this turn is on.")


async def _order(request: Request) -> Order:
    """Read here and not by FastAPI, which would judge the body before the token, and by its Content-Type."""
    try:
        body = Command.model_validate_json(await request.body())
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None
    # Were an empty id one like any other, every command after the first would be dropped in silence.
    return Order(body.command.strip(), body.id or None, body.turn)


Sent = Annotated[Order, Depends(_order)]


def respond(answer: Answer) -> Response:
    return JSONResponse(answer.body, answer.status)


def left_out(stats: list[str]) -> dict[str, str]:
    return {"say": f"This rule has no use for {', '.join(stats)}."} if stats else {}
