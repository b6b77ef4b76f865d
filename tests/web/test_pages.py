import html
import json
import re
from typing import get_args

import pytest

from whosup.rules.fields import Field
from whosup.web.routes.fight import Dialog
from whosup.web.templating import macros

MARKUP = "<i>'&amp{{7*7}}"


@pytest.mark.parametrize("rule", ["adnd-roundless", "hp-bid", "adnd2e"])
def test_every_page_draws_in_every_phase_and_names_stay_text(evening, rule):
    evening.play(f"rules {rule}; add {MARKUP} side=party hp=9; learn {MARKUP} {MARKUP}", MARKUP)
    evening.play(f"add Orc hp=9 copies=2 mob=yes alias={MARKUP} side={MARKUP}; effect Orc {MARKUP}", MARKUP)
    path, phone = evening.path(MARKUP), evening.phone(MARKUP)
    evening.gm.ok(f"{path}/keep", group=MARKUP, party=True)
    asked = [(f"{path}/dialog/{which}", {"name": MARKUP}) for which in get_args(Dialog)]
    asked += [(f"{path}/sheet", {"name": name}) for name in (MARKUP, "Orc", "Orc 1")]
    asked += [(each, {}) for each in ("/", "/library", "/seats", "/display", path)]
    asked += [("/new", {"rule": rule}), (f"{path}/log", {"skip": 0})]
    asked += [("/library/sheet", {"group": MARKUP, "name": name}) for name in ("", MARKUP)]
    for command in (f"note {MARKUP}", "start surprised=party", "go", f"act note={MARKUP}", "end"):
        evening.send(command, MARKUP)
        pages = [evening.gm.get(where, params=query) for where, query in asked]
        pages += [phone.get("/play"), phone.get("/play/log?skip=0")]
        assert [page.url for page in pages if page.status_code != 200 or "<i>'" in page.text] == []
        assert MARKUP in html.unescape(pages[-2].text)
    refused = evening.gm.get("/new", params={"rule": MARKUP}, headers={"accept": "text/html"})
    assert (refused.status_code, "&lt;i&gt;" in refused.text, "<i>" in refused.text) == (422, True, False)


def test_odd_input_is_refused_and_breaks_nothing(evening):
    evening.play("rules dnd5e; add Hua side=party hp=9")
    path, phone = evening.path(), evening.phone()
    evening.gm.ok(f"{path}/keep", group="Crew", party=True)
    usual = {"group": "Crew", "name": "Hua", "rule": "dnd5e", "party": True, "was": "", "stats": {}}
    posts = [
        "/new",
        "/uploads/fight",
        "/seats/address",
        "/seats/free",
        "/seats/remove",
        "/play/seat",
        "/library/sheet",
    ]
    posts += ["/library/group", "/library/rest", *(f"{path}/{end}" for end in ("bring", "keep", "rename"))]
    faults = []
    for odd in ("\ud800", "\0", "x" * 5000, '"', "²"):
        changes = [{key: odd} for key in ("group", "name", "rule", "party", "was")]
        for change in [*changes, {"stats": {odd: "1"}}, {"stats": {"hp": odd}}, {"stats": {"alias": odd}}]:
            for where in posts:
                answer = (phone if where == "/play/seat" else evening.gm).post(
                    where, content=json.dumps(usual | change), headers={"content-type": "application/json"}
                )
                faults += [(where, ascii(change)[:40])] * (answer.status_code not in (200, 422))
    assert faults == []
    assert {evening.gm.get(where).status_code for where in ("/", "/library", "/seats", path)} == {200}
    missing = ("/fight/none", "/fight/none/export", "/static/..%2Fapp.py", "/static/none.js")
    assert {evening.gm.get(where).status_code for where in missing} == {404}


def test_a_fight_is_made_renamed_exported_and_imported(evening):
    path = evening.gm.ok("/new", rule="hp-bid", name="Ford", stats={"price": "2"})["go"]
    assert "already" in evening.gm.post("/new", json={"rule": "dnd5e", "name": "ford"}).text
    evening.play("add Hua side=party hp=9; start; bid Hua 2; go", "Ford")
    evening.gm.ok(f"{path}/rename", name="Fürth")
    export = evening.gm.get(f"{path}/export")
    assert export.headers["content-disposition"].endswith("F%C3%BCrth.json")
    assert evening.gm.post("/uploads/fight", content=export.content).json()["say"] == "Imported as Fürth 2."
    assert evening.hp("Hua", "Fürth 2") == evening.hp("Hua", "Fürth") == 5


def words(page):
    return " ".join(re.sub("<[^>]*>", " ", page).split())


def test_each_action_says_where_it_leads(evening):
    evening.play("rules sr-roundless; add Hua reaction=7 dice=2 side=party roll=8; start")
    before = evening.fight()
    for page in (evening.gm.page(evening.path()), evening.phone("Hua").page("/play")):
        # 21 + 5 or 10, then 36 - 7 - 2d6.
        assert "Simple next on 43–53" in words(page)
        assert "next on 48–58" in words(page)
    assert (before["count"], evening.fight()) == (21, before)


@pytest.mark.parametrize(
    ("bids", "cost", "gain"),
    [("open", 4, "before every foe"), ("sealed", 2, "before Orc unless they outbid you")],
)
def test_a_bid_says_what_it_buys_against_what_the_player_knows(evening, bids, cost, gain):
    evening.play(f"rules hp-bid bids={bids}; add Hua side=party hp=9 roll=4 lot=2; add Orc hp=9 roll=5 lot=1")
    evening.play("add Spy hp=9 hidden=yes roll=12; start; bid Orc 2")
    page = words(evening.phone("Hua").page("/play"))
    buys = re.findall(r"(\d) HP: ([A-Za-z ,]+?) leaves (\d)", page)
    assert buys == [(str(cost), gain, str(9 - cost)), ("6", "bonus turn", "3")]


def test_the_gm_is_told_when_players_have_nobody_to_pick(evening):
    evening.play("rules sr2; add Hua reaction=7")
    assert "Nobody is in the party" in evening.gm.page(evening.path())
    evening.play("set Hua side=party")
    assert "Nobody is in the party" not in evening.gm.page(evening.path())


def test_an_ended_fight_leads_to_its_log_and_to_keeping_the_party(evening):
    evening.play("rules sr2; add Hua reaction=7 side=party; start; end")
    log = re.search(r'data-open="([^"]+)">Download the log', evening.gm.page(evening.path()))[1]
    assert "log.md" in evening.gm.page(log)
    assert "Keep in library" in evening.gm.page("/library")


@pytest.mark.parametrize(("stored", "shown"), [("Short Bow", "short bow"), ("ray gun", "ray gun")])
def test_a_list_shows_a_stored_value_that_is_not_spelt_as_one_of_its_options(stored, shown):
    weapon = Field("weapon", "pick", options={"knife": 2, "short bow": 7})
    options = re.findall(r"<option([^>]*)>", macros("fields.html").field(weapon, stored))
    assert [re.search('value="(.*?)"', each)[1] for each in options if "selected" in each] == [shown]


def test_someone_who_is_holding_is_still_asked_for_a_bid(evening):
    evening.play("rules hp-bid; add Hua side=party hp=9 roll=9; add Orc hp=9 roll=1; start; go; hold")
    phone = evening.phone("Hua")
    assert ">Holding</h1>" in phone.page("/play")
    assert evening.play("act")["phase"] == "bids"
    assert ">Bid or pass?</h1>" in phone.page("/play")


def test_the_commands_of_one_gesture_are_all_done_or_none_is(evening):
    evening.play("rules dnd5e; add Hua hp=9")
    path = f"{evening.path()}/commands"
    refused = evening.gm.post(path, json={"first": ["damage Hua 1"], "command": "damage Nobody 1"})
    assert (refused.status_code, evening.hp("Hua")) == (422, 9)
    evening.gm.ok(path, first=["damage Hua 1", "damage Hua 2"], command="rename Hua Mei")
    assert evening.hp("Mei") == 6
    evening.play("undo")
    assert evening.hp("Hua") == 9


@pytest.mark.parametrize(
    ("rules", "has_room"), [("dnd5e", False), ("hp-bid", False), ("hp-bid reroll=yes", True)]
)
def test_room_is_kept_for_real_dice_only_if_they_will_be_rolled_again(evening, rules, has_room):
    evening.play(f"rules {rules}; add Ann side=party hp=9 real=yes roll=5; start")
    assert ('id="real-dice"' in evening.gm.page(evening.path())) == has_room


@pytest.mark.parametrize(("name", "refill"), [("Ann", "rest"), ("Orc", "never")])
def test_a_new_counter_refills_on_a_rest_only_in_the_party(evening, name, refill):
    evening.play("rules dnd5e; add Ann side=party; add Orc")
    sheet = evening.gm.page(f"{evening.path()}/sheet?name={name}")
    assert re.search(r'<select name="refill" data-always>.*?value="(\w+)" selected', sheet)[1] == refill
