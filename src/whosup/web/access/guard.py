"""What every request passes before any route sees it."""

import time
from collections.abc import Collection
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import HTTPException
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whosup.store import backup
from whosup.text import FILE_LIMIT, size

BODY_LIMIT = 1024 * 1024
UPLOADS = "/uploads/"
BACKUP_UPLOAD = f"{UPLOADS}backup"
GUESS_LIMIT = 30
_GUESS_SECONDS = 60
_GUESSERS_KEPT = 10_000

_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


def bearer(headers: Headers) -> str | None:
    """Any other scheme is somebody else's, such as the password that a tunnel asks for."""
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.casefold() == "bearer" else None


def _body_limit(path: str) -> int:
    if path == BACKUP_UPLOAD:
        return backup.SIZE_LIMIT
    return FILE_LIMIT if path.startswith(UPLOADS) else BODY_LIMIT


class Guard:
    def __init__(self, app: ASGIApp, names: Collection[str], public_url: str | None) -> None:
        self._app, self._names, self._public_url = app, names, public_url

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return

        limit, too_large = _body_limit(scope["path"]), False

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        async def send_unless_too_large(message: Message) -> None:
            nonlocal too_large
            if not (too_large := too_large or message.get("status") == 413):
                await send_guarded(message)

        headers = Headers(scope=scope)
        if (cause := self._wrong_host(headers) or self._wrong_origin(scope, headers)) is None:
            await RequestBodyLimitMiddleware(self._app, limit)(scope, receive, send_unless_too_large)
            if too_large:
                # Starlette's own refusal is plain text that names no limit, and the API promises JSON.
                refusal = JSONResponse({"detail": f"that is over the limit of {size(limit)}"}, 413)
                await refusal(scope, receive, send_guarded)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await JSONResponse({"detail": cause}, 403)(scope, receive, send_guarded)

    def _wrong_host(self, headers: Headers) -> str | None:
        """A stranger's page can point its own name at this machine, but cannot send one of ours."""
        with suppress(ValueError):
            host = urlsplit(f"//{headers.get('host', '')}").hostname or ""
            if host.rstrip(".") in self._names or ip_address(host):
                return None
        return "this is not a name that the table answers to; start it with --public-url or --allow-host"

    def _wrong_origin(self, scope: Scope, headers: Headers) -> str | None:
        """Cookies cross ports, so a write that carries one must come from our own pages."""
        if scope.get("method") in ("GET", "HEAD"):
            return None
        origin, host = headers.get("origin"), headers.get("host")
        if origin is None and (bearer(headers) is not None or "cookie" not in headers):
            return None
        ours = (f"http://{host}", f"https://{host}", self._public_url)
        return None if origin and origin in ours else "this request did not come from the table's own pages"


class Guesses:
    """Wrong tokens from each address. Past the limit no token of theirs is looked at for a minute."""

    def __init__(self) -> None:
        self._wrong: dict[str, list[float]] = {}

    def _recent(self, address: str) -> list[float]:
        return [at for at in self._wrong.get(address, ()) if at > time.monotonic() - _GUESS_SECONDS]

    def judge(self, address: str, right: bool) -> bool:
        recent = self._recent(address)
        if len(recent) >= GUESS_LIMIT:
            wait = {"retry-after": str(_GUESS_SECONDS)}
            raise HTTPException(429, "too many wrong tokens; try again in a minute", wait)
        if not right:
            self._wrong[address] = [*recent, time.monotonic()]
            if len(self._wrong) > _GUESSERS_KEPT:
                del self._wrong[next(iter(self._wrong))]
        return right
