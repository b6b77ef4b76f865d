"""How deadly a prepared fight is, in one click."""

from fastapi import APIRouter, Depends, Response

from whosup.rules.fields import written
from whosup.web.roles import Here, gm
from whosup.web.room import Room
from whosup.web.routes.workshop import Lab, job_state
from whosup.web.templating import page
from whosup.web.workshop import parties, studies, tasks
from whosup.web.workshop.draft import Bench, Draft

router = APIRouter(prefix="/workshop/deadly", dependencies=[Depends(gm)])


@router.post("")
async def start(fight: str, site: Here, lab: Lab) -> dict[str, str]:
    def read(room: Room) -> Bench:
        history = room.fight(fight).history
        rule, party = history.rule, "\n".join(parties.of_fight(history))
        settings = {name: written(value) for name, value in history.state.settings.items()}
        return Bench(Draft(rule=rule.name, text=rule.text, party=party, settings=settings, width=560))

    return {
        "open": f"/workshop/deadly/{lab.start(tasks.study, studies.deadly, await site.hub.read(read), {})}"
    }


@router.get("/{id}")
async def show(id: str, lab: Lab) -> Response:
    return page("dialogs/deadly.html", id=id, job=await job_state(id, lab))
