"""The routes that need no role: the GM's link and the invitation, which are traded for cookies."""

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from whosup.web.access.roles import GM_COOKIE, PHONE_COOKIE, Here, anyone, set_cookie
from whosup.web.access.seats import phone_id

router = APIRouter(dependencies=[Depends(anyone)])


@router.get("/gm")
async def enter(request: Request, site: Here, token: str = "") -> Response:
    if not site.judge(request, token, site.keys.token):
        raise HTTPException(403, "this is not the GM's link; whosup serve prints it when it starts")
    response = RedirectResponse("/", 303)
    set_cookie(request, response, GM_COOKIE, site.keys.cookie)
    return response


@router.get("/join/{invitation}")
async def join(invitation: str, request: Request, site: Here, display: bool = False) -> Response:
    # The phone's page puts the invitation back in its address: see static/phone.js.
    response = RedirectResponse("/display" if display else f"/play#{invitation}", 303)
    phones, present = await site.live.read(lambda room: (room.seats.phones(), room.seats.invitation()))
    # A seated player's bookmark keeps working after the invitation is renewed.
    if phone_id(request.cookies.get(PHONE_COOKIE, "")) not in phones:
        if not site.judge(request, invitation, present):
            raise HTTPException(403, "this invitation is out of date; ask the GM for the new one")
        set_cookie(request, response, PHONE_COOKIE, await site.live.read(lambda room: room.seats.admit()))
    return response
