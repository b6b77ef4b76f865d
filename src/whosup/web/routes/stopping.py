"""Stopping the server from the page, for a GM who has no terminal to press Ctrl-C in."""

from fastapi import APIRouter, Depends, Request

from whosup.web.access.roles import gm

router = APIRouter(dependencies=[Depends(gm)])


@router.post("/stop")
async def stop(request: Request) -> dict[str, str]:
    """The server finishes the requests that it has, this one among them, before it ends."""
    request.app.state.stop()
    return {}
