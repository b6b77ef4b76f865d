"""Backing everything up, and restoring it.

The work has a thread and a connection of its own, as another process would, so play goes on meanwhile.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path

from fastapi import APIRouter, Depends, Request, Response
from pydantic import BaseModel

from whosup.campaign.backing_up import contents, gather
from whosup.campaign.restoring import RestoreReport, restore_file, restore_folder
from whosup.errors import Refused
from whosup.store import folders
from whosup.store.backup import SUFFIX, pack
from whosup.store.database import Database
from whosup.web.access.guard import BACKUP_UPLOAD
from whosup.web.access.roles import Here, Site, gm
from whosup.web.bodies import download
from whosup.web.recent import keep
from whosup.web.room import Missing
from whosup.web.templating import page

router = APIRouter(dependencies=[Depends(gm)])

_KEPT = 3
_SECONDS_BEFORE_SAYING_WAIT = 1


class FolderBody(BaseModel):
    folder: str


@dataclass(frozen=True)
class _MadeBackup:
    file: bytes
    contents: str
    left_out: list[str]


def _make(home: Path) -> _MadeBackup:
    backup = gather(home)
    return _MadeBackup(pack(backup), contents(backup), backup.left_out)


def _making(request: Request, id: str) -> asyncio.Task[_MadeBackup]:
    making: asyncio.Task[_MadeBackup] | None = request.app.state.backups.get(id)
    if making is None:
        raise Missing("that backup is no longer waiting; choose Back up everything again")
    return making


@router.post("/backups")
async def begin_backup(request: Request, site: Here) -> dict[str, str]:
    making = asyncio.create_task(asyncio.to_thread(_make, site.live.room.database.home))
    return {"open": f"/backups/{keep(request.app.state.backups, making, _KEPT)}"}


@router.get("/backups/{id}")
async def backup_dialog(id: str, request: Request) -> Response:
    """A download cannot say what it holds or had to leave out, so this says it first."""
    making = _making(request, id)
    await asyncio.wait([making], timeout=_SECONDS_BEFORE_SAYING_WAIT)
    try:
        return page("dialogs/backup.html", id=id, made=making.result() if making.done() else None, cause="")
    except Refused as error:
        return page("dialogs/backup.html", cause=error.cause)


@router.get("/backups/{id}/file")
async def backup_file(id: str, request: Request) -> Response:
    made = await _making(request, id)
    return download(made.file, f"backup-{date.today().isoformat()}{SUFFIX}", "application/octet-stream")


async def _restore(request: Request, site: Site, work: Callable[[Database], RestoreReport]) -> dict[str, str]:
    def run() -> RestoreReport:
        with Database(site.live.room.database.home) as database:
            return work(database)

    return {"go": f"/restores/{keep(request.app.state.restores, await asyncio.to_thread(run), _KEPT)}"}


@router.post(BACKUP_UPLOAD)
async def upload_backup(request: Request, site: Here) -> dict[str, str]:
    data = await request.body()
    return await _restore(request, site, lambda database: restore_file(database, data))


@router.post("/restores")
async def copy_earlier_folder(body: FolderBody, request: Request, site: Here) -> dict[str, str]:
    """A path is never opened over HTTP, so the folder must be one that whosup found by itself."""
    for folder in folders.left_by_store_pythons(site.live.room.database.home):
        if str(folder) == body.folder:
            return await _restore(request, site, partial(restore_folder, folder=folder))
    raise Missing("that folder is no longer there; reload the page")


@router.get("/restores/{id}")
async def report(id: str, request: Request) -> Response:
    if (restored := request.app.state.restores.get(id)) is None:
        raise Missing("that report is no longer kept; whatever was restored is still here")
    return page("restored.html", restored=restored)
