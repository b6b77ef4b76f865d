"""The workshop's page, its previews, long jobs and downloads, and saving what was made there."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Request, Response

from whosup.campaign.wounds import wounds_due
from whosup.engine.loading import load
from whosup.errors import Refused, quoted, unknown
from whosup.lab.scene.reading import Scene
from whosup.lab.simulate.fighters import PICKS
from whosup.rules.fields import written
from whosup.rules.reading import SIZE_LIMIT, file_name
from whosup.rules.rule import Rule
from whosup.store.checksums import StoreFailed
from whosup.text import checked_name, decode_with_notes, name_key, sentence
from whosup.web.access.roles import Here, Site, gm
from whosup.web.bodies import left_out
from whosup.web.handout import handout_sheet
from whosup.web.room import Missing, Room
from whosup.web.templating import macros, page
from whosup.web.workshop import fighting, keeping, parties, tasks
from whosup.web.workshop.advice import for_the_page
from whosup.web.workshop.draft import Bench, RuleDraft, Text, at
from whosup.web.workshop.outline import Outline, Questions
from whosup.web.workshop.pickers import slider_range
from whosup.web.workshop.runner import Runner
from whosup.web.workshop.studies import EVEN_CHANCE, STUDIES, deadly
from whosup.web.workshop.tasks import Shown
from whosup.web.workshop.uploads import keep_upload

router = APIRouter(prefix="/workshop", dependencies=[Depends(gm)])

Answer = dict[str, Any]
Kind = Literal["html", "png", "csv"]
_TYPES = {"html": "text/html", "png": "image/png", "csv": "text/csv"}
_DEADLY_WIDTH = 290
"""A chart this wide fits the dialog on a phone unshrunk, and a laptop shows two abreast."""


async def _runner(request: Request) -> Runner:
    runner: Runner = request.app.state.lab
    return runner


Lab = Annotated[Runner, Depends(_runner)]


class NewJob(RuleDraft):
    kind: Text
    options: dict[Text, Text]


class Saving(RuleDraft):
    name: Text
    play: bool = False
    replace: bool = False
    interrupt: bool = False
    """The new fight may take the phones and the display from one in play."""


def _error(error: Refused) -> Answer:
    """A mistake in a draft is an answer like any other: half-typed text is nearly always wrong."""
    return {"error": {"field": error.source, "line": error.line, "cause": for_the_page(error.cause)}}


def _every_rule(room: Room) -> list[Rule]:
    return [room.rules.find(name) for name in room.rules.names()]


def _titles(rules: list[Rule]) -> dict[str, str]:
    return {rule.name: rule.file.title for rule in rules}


def _regions(outline: Outline, titles: dict[str, str], rule: str, compared: str = "") -> dict[str, str]:
    parts = macros("workshop_parts.html")
    regions = {"settings": parts.settings(outline, slider_range), "doing": parts.doing(outline)}
    if outline.questions:
        against = compared or (rule if outline.questions.is_changed else outline.questions.most_alike)
        regions["studies"] = macros("workshop_questions.html").questions(
            outline, titles, rule, against, PICKS, fighting.TACTICS, fighting.HARE, EVEN_CHANCE
        )
    return regions


def _found(shown: Shown) -> Answer:
    return {"title": shown.title, "html": shown.html, "warnings": shown.warnings, "best": shown.best}


async def _bench(site: Site, body: RuleDraft) -> Bench:
    # As a plain Draft, so that a worker need not import the routes to read it.
    draft = RuleDraft(**body.model_dump())

    def read(room: Room) -> Bench:
        with at("compare"):
            other_text = room.rules.find(draft.compare).text if draft.compare else None
        known = name_key(draft.rule) in map(name_key, room.rules.names())
        return Bench(draft, other_text, room.rules.find(draft.rule).text if known else None)

    return await site.live.read(read)


def _file(data: bytes, kind: Kind) -> Response:
    headers = {"content-disposition": f'attachment; filename="report.{kind}"'}
    return Response(data, media_type=_TYPES[kind], headers=headers)


@router.get("")
async def workshop_page(site: Here, rule: str = "") -> Response:
    def read(room: Room) -> Response:
        rules = _every_rule(room)
        # Without a choice, the rule with the most to move.
        chosen = room.rules.find(rule) if rule else max(rules, key=lambda each: len(each.settings))
        return page(
            "workshop.html",
            rule=chosen,
            asked=bool(rule),
            size_limit=SIZE_LIMIT,
            rules=rules,
            saved=room.rules.saved(),
            fights=room.fights.listed(),
            groups=room.library.all(),
            party=parties.as_text(parties.of_example(chosen)),
            regions=_regions(Outline.of(chosen, Questions.of(chosen)), _titles(rules), chosen.name),
        )

    return await site.live.read(read)


@router.get("/party")
async def party_lines(
    site: Here, rule: str, kind: Literal["example", "fight", "group"], name: str = "", compare: str = ""
) -> Answer:
    def read(room: Room) -> Answer:
        rules = [room.rules.find(word) for word in (rule, compare or rule)]
        if kind == "example":
            rows = parties.of_example(rules[0])
        elif kind == "fight":
            rows = parties.of_fight(room.named(name).history)
        else:
            rows = list(parties.of_group(room.library.require(name)))
        fitted = [
            parties.without(row, lambda key: not any(parties.knows(r, key) for r in rules)) for row in rows
        ]
        unused = sorted({key for _, dropped in fitted for key in dropped})
        return {"party": parties.as_text(row for row, _ in fitted), **left_out(unused)}

    return await site.live.read(read)


@router.post("/preview")
async def preview(draft: RuleDraft, site: Here, lab: Lab, tab: str = "") -> Answer:
    try:
        found = await lab.latest(tab, tasks.preview, await _bench(site, draft))
    except Refused as error:
        return _error(error)
    if found is None:
        return {"overtaken": True}
    outline, shown = found
    regions = {}
    if outline:
        regions = _regions(outline, _titles(await site.live.read(_every_rule)), draft.rule, draft.compare)
    return {"regions": regions} | (_error(shown) if isinstance(shown, Refused) else _found(shown))


@router.post("/report.{kind}")
async def download(kind: Kind, draft: RuleDraft, site: Here, lab: Lab) -> Response:
    return _file(await lab.soon(tasks.download, await _bench(site, draft), f".{kind}"), kind)


@router.post("/jobs")
async def start_job(body: NewJob, site: Here, lab: Lab) -> Answer:
    if body.kind not in STUDIES:
        raise unknown("kind of job", body.kind, STUDIES)
    bench = await _bench(site, body)
    if name := body.options.get("against"):
        rival = await site.live.read(lambda room: room.rules.find(name))
        bench = replace(bench, against=(rival.name, rival.text))
    return {"id": lab.start(tasks.study, STUDIES[body.kind], bench, body.options)}


@router.get("/jobs/{id}")
async def job_state(id: str, lab: Lab) -> Answer:
    job, earlier = lab.job(id), lab.follow(id)
    if not job.task.done():
        return {"state": "running", "done": job.done, "total": job.total} | (
            {"behind": earlier} if earlier else {}
        )
    if job.task.cancelled() and job.gave_way:
        cause = "that run was stopped for a later one, since no page was showing it; run it again"
        return {"state": "cancelled"} | _error(Refused(cause))
    if job.task.cancelled():
        return {"state": "cancelled"}
    if isinstance(result := job.task.result(), Shown):
        return {"state": "done"} | _found(result)
    assert isinstance(result, Refused)
    return {"state": "refused"} | _error(result)


@router.post("/jobs/{id}/cancel")
async def cancel_job(id: str, lab: Lab) -> Answer:
    await lab.cancel(id)
    return await job_state(id, lab)


@router.get("/jobs/{id}/report.{kind}")
async def download_job(id: str, kind: Kind, lab: Lab) -> Response:
    task = lab.job(id).task
    if not task.done() or task.cancelled() or not isinstance(shown := task.result(), Shown):
        raise Missing("that job has no report")
    return _file(await lab.soon(tasks.download, shown.pickled, f".{kind}"), kind)


@router.post("/deadly")
async def start_deadly(fight: str, site: Here, lab: Lab) -> dict[str, str]:
    """How deadly a prepared fight is, in one click."""

    def read(room: Room) -> Bench:
        history = room.fight(fight).history
        # The party has the wounds that it would start with, not those that it joined with.
        wounds = wounds_due(room.library, fight, history.board)
        rule, party = history.rule, parties.as_text([*parties.of_fight(history), *wounds])
        settings = {name: written(value) for name, value in history.state.settings.items()}
        return Bench(
            RuleDraft(rule=rule.name, text=rule.text, party=party, settings=settings, width=_DEADLY_WIDTH)
        )

    return {"open": f"/workshop/deadly/{lab.start(tasks.study, deadly, await site.live.read(read), {})}"}


@router.get("/deadly/{id}")
async def show_deadly(id: str, lab: Lab) -> Response:
    try:
        job = await job_state(id, lab)
    except Missing as error:
        job = _error(error)
    return page("dialogs/deadly.html", id=id, job=job)


@router.post("/deadly/{id}/go-first")
async def put_deadly_first(id: str, lab: Lab) -> dict[str, str]:
    if earlier := lab.follow(id):
        await lab.cancel(earlier)
    return {"open": f"/workshop/deadly/{id}"}


async def _from_rule(site: Site, draft: RuleDraft, make: Callable[[Bench], Answer]) -> Answer:
    """For what needs the draft's rule alone, so that a mistake in the party is no obstacle."""
    try:
        return await asyncio.to_thread(make, await _bench(site, draft))
    except Refused as error:
        return _error(error)


@router.post("/handout")
async def print_handout(draft: RuleDraft, site: Here) -> Answer:
    return await _from_rule(site, draft, lambda bench: {"html": handout_sheet(bench.rule)})


@router.post("/rule-file")
async def download_rule(draft: RuleDraft, site: Here) -> Answer:
    def file(bench: Bench) -> Answer:
        name = f"{draft.rule} (edited)" if bench.edited or bench.rule.changed else draft.rule
        return {"name": file_name(name), "text": keeping.with_defaults(bench.rule)}

    return await _from_rule(site, draft, file)


@router.post("/rules")
async def upload_rule(request: Request, site: Here, file: str, name: str = "") -> Answer:
    """Keep the file in the body as a rule, called `name` or else after the `file`."""
    try:
        text, notes = decode_with_notes(await request.body(), file, SIZE_LIMIT)
        name = checked_name(name or re.sub(r"(?i)(\.toml|\.txt)+$", "", file))
        rule = await asyncio.to_thread(load, text, name, file)
        return await site.live.change(lambda room: keep_upload(room.rules, rule, notes))
    except StoreFailed:
        raise
    except Refused as error:
        place = f"line {error.line}: " if error.line else ""
        return {"refused": sentence(f"{file} was not uploaded: {place}{for_the_page(error.cause)}")}


def _saved(room: Room, name: str) -> Rule | None:
    return room.rules.find(name) if name_key(name) in map(name_key, room.rules.saved()) else None


def _in_play(room: Room) -> str | None:
    table = room.on_table()
    return table.name if table and table.history.state.now.running else None


@router.post("/save")
async def save(body: Saving, site: Here) -> Answer:
    def write(titles: set[str]) -> tuple[str, Scene | None]:
        # A copy that kept its title could not be told from the original on the start page.
        text = keeping.with_defaults(bench.rule, name if bench.rule.file.title in titles else None)
        return text, bench.scene if body.play else None

    def keep(room: Room) -> Answer:
        if (old := _saved(room, name)) and old.text != text and not body.replace:
            question = f"You already have a rule called {quoted(old.name)}. Replace it?"
            return {"ask": question, "allows": "replace"}
        if scene is None:
            return {"saved": room.rules.save(name, text).name}
        starts = keeping.opens_with_surprise(scene)
        if starts and (other := _in_play(room)) and not body.interrupt:
            question = (
                "Someone is surprised, so this fight starts at once. "
                f"It will take the phones and the display from {quoted(other)}. Go on?"
            )
            return {"ask": question, "allows": "interrupt"}
        table = keeping.keep_and_set_up(room, name, text, scene)
        return {"saved": name, "go": f"/fight/{table.uid}", "started": starts}

    try:
        with at("name"):
            name = checked_name(body.name)
        bench = await _bench(site, body)
        titles = await site.live.read(lambda room: keeping.other_titles(room.rules, name))
        text, scene = await asyncio.to_thread(write, titles)
        return await site.live.change(keep)
    except StoreFailed:
        raise
    except Refused as error:
        return _error(Refused(error.cause, error.source or "name", error.line))
