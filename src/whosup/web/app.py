"""The web app, put together."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Response
from fastapi.exceptions import RequestValidationError
from fastapi.requests import HTTPConnection
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from whosup.errors import Refused, form_answer
from whosup.store.checksums import StoreFailed
from whosup.web.access.guard import Guard
from whosup.web.access.roles import Site
from whosup.web.room import status_of
from whosup.web.routes import (
    api,
    backups,
    fight,
    fight_library,
    home,
    library,
    players,
    public,
    rosters,
    seating,
    stopping,
    workshop,
)
from whosup.web.templating import page
from whosup.web.workshop.runner import Runner

ROUTERS = [
    module.router
    for module in (
        public,
        api,
        home,
        backups,
        fight,
        fight_library,
        library,
        rosters,
        seating,
        players,
        workshop,
        stopping,
    )
]


def _refusal(connection: HTTPConnection, error: Exception) -> Response:
    status, cause, headers = 422, str(error), None
    if isinstance(error, HTTPException):
        status, cause, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        cause = f"{'.'.join(map(str, fault['loc'])) or 'the body'}: {fault['msg']}"
    elif isinstance(error, Refused):
        status = status_of(error)
    if isinstance(error, StoreFailed) and connection.scope["path"].startswith(("/play", "/display", "/join")):
        cause = "the GM's computer could not save that; is its disk full?"
    for_form = form_answer(error) if isinstance(error, Refused) else {}
    cause = cause.encode(errors="replace").decode()
    wants_page = "text/html" in connection.headers.get("accept", "")
    response = (
        page("refused.html", status, cause=cause)
        if wants_page
        else JSONResponse({"detail": cause, **for_form}, status)
    )
    response.headers.update(headers or {})
    return response


def create_app(site: Site) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        watching = asyncio.create_task(site.live.watch_other_processes())
        yield
        watching.cancel()
        await app.state.lab.close()
        site.live.close()

    # A redirect to the path without its slash would name the wrong host from behind a tunnel.
    app = FastAPI(title="whosup", version="1", lifespan=lifespan, openapi_url=None, redirect_slashes=False)
    app.state.site, app.state.previews = site, {}
    app.state.backups, app.state.restores = {}, {}
    app.state.lab = Runner()
    for router in ROUTERS:
        app.include_router(router, include_in_schema=router is api.router)
    # On Windows the registry often calls a script plain text, and browsers then refuse to run it.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app.mount("/static", StaticFiles(packages=[("whosup.web", "static")]))
    for kind in (Refused, HTTPException, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _refusal)
    app.add_middleware(Guard, names=site.network.names, public_url=site.network.public_url)
    return app
