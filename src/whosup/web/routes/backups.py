"""Backing everything up, and restoring it.

The work has a thread and a connection of its own, as another process would, so play goes on meanwhile.
"""

import asyncio
import secrets
from collections.abc import Callable
from datetime import date
from functools import partial

from fastapi import APIRouter, Depends, Request, Response
from pydantic import BaseModel

from whosup.campaign.backing_up import contents, gather
from whosup.campaign.restoring import RestoreReport, restore_file, restore_folder
from whosup.store import folders
from whosup.store.backup import SUFFIX, pack
from whosup.store.database import Database
from whosup.web.access.guard import BACKUP_UPLOAD
from whosup.web.access.roles import Here, Site, gm
from whosup.web.bodies import download
from whosup.web.room import Missing
from whosup.web.templating import page

router = APIRouter(dependencies=[Depends(gm)])

_REPORTS_KEPT = 4


class FolderBody(BaseModel):
    folder: str


@router.get("/backup")
async def backup_dialog(site: Here) -> Response:
    """A download cannot say what it holds or had to leave out, so this says it first."""
    backup = await asyncio.to_thread(gather, site.live.room.database.home)
    return page("dialogs/backup.html", contents=contents(backup), left_out=backup.left_out)


@router.get("/backup/file")
async def backup_file(site: Here) -> Response:
    packed = await asyncio.to_thread(lambda: pack(gather(site.live.room.database.home)))
    return download(packed, f"backup-{date.today().isoformat()}{SUFFIX}", "application/octet-stream")


async def _restore(request: Request, site: Site, work: Callable[[Database], RestoreReport]) -> dict[str, str]:
    def run() -> RestoreReport:
        with Database(site.live.room.database.home) as database:
            return work(database)

    reports: dict[str, RestoreReport] = request.app.state.restores
    reports[id := secrets.token_hex(8)] = await asyncio.to_thread(run)
    if len(reports) > _REPORTS_KEPT:
        del reports[next(iter(reports))]
    return {"go": f"/restores/{id}"}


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
