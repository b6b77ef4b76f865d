"""What needs no role: the links that are traded for cookies, and the pages' own files."""

from functools import cache
from importlib.resources import files
from pathlib import PurePath

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from whosup.web.roles import GM_COOKIE, PHONE_COOKIE, Here, anyone, set_cookie
from whosup.web.seats import phone_id

router = APIRouter(dependencies=[Depends(anyone)])

# Not by `mimetypes`: on Windows the registry often calls a script plain text, and browsers then refuse it.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


@cache
def _files() -> dict[str, bytes]:
    found = (files("whosup.web") / "static").iterdir()
    return {file.name: file.read_bytes() for file in found if PurePath(file.name).suffix in _TYPES}


@router.get("/static/{name}")
async def static(name: str) -> Response:
    if name not in _files():
        raise HTTPException(404, "there is no such file")
    return Response(_files()[name], media_type=_TYPES[PurePath(name).suffix])


@router.get("/gm")
async def enter(request: Request, site: Here, token: str = "") -> Response:
    if not site.judge(request, token, site.keys.token):
        raise HTTPException(403, "this is not the GM's link; whosup serve prints it when it starts")
    response = RedirectResponse("/", 303)
    set_cookie(request, response, GM_COOKIE, site.keys.cookie)
    return response


@router.get("/join/{invitation}")
async def join(invitation: str, request: Request, site: Here, display: bool = False) -> Response:
    response = RedirectResponse("/display" if display else "/play", 303)
    phones, present = await site.hub.read(lambda room: (room.seats.phones(), room.seats.invitation()))
    # A seated player's bookmark keeps working after the invitation is renewed.
    if phone_id(request.cookies.get(PHONE_COOKIE, "")) not in phones:
        if not site.judge(request, invitation, present):
            raise HTTPException(403, "this invitation is out of date; ask the GM for the new one")
        set_cookie(request, response, PHONE_COOKIE, await site.hub.read(lambda room: room.seats.admit()))
    return response
