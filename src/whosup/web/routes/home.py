"""The start page, and making, importing and choosing fights."""

from datetime import date
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Request, Response
from pydantic import BaseModel, Json

from whosup.campaign import last_settings
from whosup.campaign.backing_up import folders_to_offer
from whosup.campaign.bringing import bring
from whosup.campaign.exports import import_fight, import_warning
from whosup.campaign.last_settings import Settings
from whosup.campaign.table import Table
from whosup.engine.loading import with_settings
from whosup.engine.tokenize import Command
from whosup.errors import Refused, quoted
from whosup.rules.fields import all_written
from whosup.rules.rule import Rule
from whosup.store import folders
from whosup.store.backup import refuse_a_backup
from whosup.text import decode, name_key
from whosup.web import examples
from whosup.web.access.guard import UPLOADS
from whosup.web.access.roles import Here, gm
from whosup.web.bodies import told_of
from whosup.web.live.render import cut_off
from whosup.web.room import Room
from whosup.web.templating import page

router = APIRouter(dependencies=[Depends(gm)])

LAST_USED = 4
# Each group's heading and line, in the order of the page. Most keys are a rule file's `feel`.
GROUPS = {
    "own": ("Your own rules", "Saved from the workshop or from a file."),
    "featured": ("Where whosup began", "The house rules that it was made to play."),
    "steady": ("One order for the whole fight", "Settle it once, and everyone knows who is next."),
    "shifting": ("A new order every round", "Last in this round may be first in the next."),
    "many turns": ("The quick act more often", "Speed earns several turns in a round."),
    "no rounds": ("No rounds", "Time runs on, and what you do sets when you act again."),
    "bids": ("Pay to go first", "Players bid for an early turn with something that they will miss."),
    "cards": ("Cards and tokens", "A draw decides who goes."),
    "chosen": ("Players pick who goes", "The order is a choice, made as the round goes on."),
    None: ("Other rules", "These fit none of the groups above."),
}


class NewFight(BaseModel):
    rule: str
    name: str = ""
    party: str = ""
    example: bool = False
    shown: Json[Settings] = Settings({}, {})
    """The GM's last settings, which the dialog opened with."""
    stats: dict[str, str] = {}
    """The rule's settings that were changed in the dialog."""
    health: str | None = None
    timer: str | None = None
    """What the screens show, if that was changed in the dialog."""

    def settings(self, rule: Rule) -> Settings:
        of_rule = {rule.read_settings({key: text}).popitem()[0]: text for key, text in self.stats.items()}
        screens = all_written({"health": self.health, "timer": "0" if self.timer == "" else self.timer})
        return last_settings.overlaid(self.shown, Settings(of_rule, screens), rule)


def _group_of(rule: Rule, builtin: list[str]) -> str | None:
    # The GM's copy of a featured rule still says that it is featured.
    if rule.name not in builtin:
        return "own"
    return "featured" if rule.file.featured else rule.file.feel


@router.get("/")
async def start_page(site: Here) -> Response:
    def read(room: Room) -> Response:
        fights, builtin = room.fights.listed(), room.rules.builtin()
        rules = {name_key(name): room.rules.find(name) for name in room.rules.names()}
        used = dict.fromkeys(name_key(fight.rule_name) for fight in fights)
        grouped: dict[str | None, list[Rule]] = {key: [] for key in GROUPS}
        for rule in sorted(rules.values(), key=lambda rule: name_key(rule.file.title)):
            grouped[_group_of(rule, builtin)].append(rule)
        return page(
            "home.html",
            fights=fights,
            shown=room.settings.get("on table"),
            cut_off=cut_off(room, site.network),
            last_used=[rules[key] for key in used if key in rules][:LAST_USED],
            groups=GROUPS,
            grouped=grouped,
            builtin=builtin,
            folder=folders.true_folder(room.database.home),
            goes_with_python=folders.goes_with_python(room.database.home),
            earlier_folders=folders_to_offer(room.database),
        )

    return await site.live.read(read)


@router.get("/new")
async def new_fight_form(
    rule: str, site: Here, defaults: bool = False, name: str = "", party: str | None = None
) -> Response:
    def read(room: Room) -> Response:
        found = room.rules.find(rule)
        last = Settings({}, {}) if defaults else last_settings.recall(room.settings, found)
        return page(
            "dialogs/new.html",
            rule=with_settings(found, found.read_settings(last.of_rule)),
            last=last,
            parties=[group for group in room.library.all() if group.party],
            name=name or room.fights.free_name(date.today().isoformat()),
            chosen_party=party,
        )

    return await site.live.read(read)


@router.post("/new/defaults")
async def back_to_defaults(body: NewFight) -> dict[str, str]:
    """Show the dialog again, without losing the name and the party that have been chosen."""
    chosen = {"rule": body.rule, "defaults": "yes", "name": body.name, "party": body.party}
    return {"open": f"/new?{urlencode(chosen, errors='replace')}"}


@router.post("/new")
async def new_fight(body: NewFight, site: Here) -> dict[str, str]:
    def make(room: Room) -> dict[str, str]:
        rule = room.rules.find(body.rule)
        # A built-in rule's example is not for a rule of the GM's that has its name.
        example = body.example and rule.name in room.rules.builtin()
        name = body.name or room.fights.free_name(f"{rule.file.title[:150]}{' example' * example}")
        if room.fights.named(name):
            raise Refused(f"there is already a fight called {quoted(name)}")
        settings = body.settings(rule)
        begin = [Command.of("rules", [rule.name], settings.of_rule)]
        begin += [Command.of("screens", [], settings.screens)] if settings.screens else []
        table, said = Table(room.database, name), ""
        with room.changing(table):
            for command in examples.setup(rule.name) if example else begin:
                table.run(command)
            if not example:
                last_settings.remember(room.settings, table.history.board)
            if body.party:
                party = room.library.require(body.party)
                said = told_of(bring(table, room.library, party, party.characters))
        return {"go": f"/fight/{table.uid}", "say": said}

    return await site.live.change(make)


@router.post(f"{UPLOADS}fight")
async def upload_fight(request: Request, site: Here) -> dict[str, str]:
    refuse_a_backup(data := await request.body())
    name = await site.live.read(lambda room: import_fight(room.database, decode(data, "the file")))
    warning = await site.live.read(lambda room: import_warning(room.database, name))
    return {"go": "/", "say": f"Imported as {name}. {warning}".strip()}
