import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from web.serving import TOKEN, api_path, in_process, in_thread

import whosup
from whosup.campaign.rulebook import Rulebook
from whosup.rules.reading import builtin_text
from whosup.store.database import Database

ROOT = Path(__file__).parents[2]
HUA = "rules sr-roundless; add Hua reaction=7 dice=2 side=party; roll Hua 8 10 12; start"


def test_a_fight_plays_as_it_does_from_a_file(evening):
    answer = evening.play(f"{HUA}; act simple; act simple\n")
    assert (answer["up"], answer["count"], answer["log"][0]) == ("Hua", 67, "Hua acts: simple")
    fight = evening.fight()
    assert [turn["start"] for turn in fight["turns"]] == [21, 45]
    assert fight.pop("turn") == answer["turn"]
    with whosup.Fight("Alley") as saved:
        assert fight == saved.summary()
    assert evening.api.get("/api/fights").json() == [{"name": "Alley", "rules": "sr-roundless"}]


def test_without_the_token_nothing_is_read_or_done(evening):
    evening.play(HUA)
    stranger, phone = evening.browser(), evening.phone("Hua")
    for given in ("", "Bearer", "Bearer wrong", f"Basic {TOKEN}", TOKEN, "Bearer \xe9"):
        headers = {"authorization": given.encode("latin-1"), "content-type": "application/json"}
        for client in (stranger, phone):
            asked = [
                client.get(path, headers=headers) for path in ("/api/fights/Alley?as=x", "/api/fights/No")
            ]
            for body in ('{"command": "act"}', "{"):
                asked += [client.post("/api/fights/Alley/commands", content=body, headers=headers)]
            assert [response.status_code for response in asked] == [401] * 4
    assert evening.fight()["turns"] == []


def test_refusals_give_422_and_the_cause(evening):
    assert "begins with: rules" in evening.send("add Hua").json()["detail"]
    assert evening.api.get(api_path("Alley")).status_code == 404
    evening.play(HUA)
    before = evening.fight()
    for command, cause in {
        "rules dnd5e": "already has its rule",
        "damage Hau 3": 'did you mean "Hua"',
        "# a comment": "empty",
        "act\nact": "one line",
        f"note {'x' * 70_000}": "64 KiB",
    }.items():
        response = evening.send(command)
        assert (response.status_code, cause in response.json()["detail"]) == (422, True), command
    bodies = ["", "{", "[]", "{}", '{"command": null}', '{"command": "note \\ud800"}', b"\xff", "[" * 100_000]
    for body in [*bodies, json.dumps({"command": "act", "id": "x" * 201})]:
        response = evening.api.post("/api/fights/Alley/commands", content=body)
        assert (response.status_code, type(response.json()["detail"])) == (422, str)
    assert evening.api.get("/api/fights/Alley?as=player").status_code == 422
    assert evening.fight() == before


def test_a_body_needs_no_content_type(evening):
    form = {"content-type": "application/x-www-form-urlencoded"}
    sent = evening.api.post("/api/fights/Alley/commands", content='{"command": "rules dnd5e"}', headers=form)
    assert sent.json()["phase"] == "setup"


def test_a_rule_is_saved_or_built_in_and_never_a_path(evening, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (file := tmp_path / "mine.toml").write_text(builtin_text("dnd5e"), encoding="utf-8")
    for path in (file, "mine.toml", "MINE.TOML", "./mine", tmp_path / "mine"):
        assert evening.send(f'rules "{path}"').status_code == 422
        assert evening.gm.post("/new", json={"rule": str(path)}).status_code == 422
    with Database() as database:
        Rulebook(database).save("mine", builtin_text("dnd5e"))
    evening.play("rules mine")
    assert evening.fight()["rules"] == "mine"


def test_odd_names_of_fights(evening):
    for name in ("a/b", "x/commands", "100%", "%2F", "Ünï 龍 🎲", "a?b#c", "../up", "<b>'\"", "x" * 200):
        evening.play("rules dnd5e; add Hua", name)
        assert list(evening.fight(name.upper())["combatants"]) == ["Hua"]
        assert name in [fight["name"] for fight in evening.api.get("/api/fights").json()]
    assert [evening.send("rules dnd5e", name).status_code for name in ("", " ", "x" * 201)] == [422] * 3


def test_a_repeated_id_is_applied_once_and_answered_as_before_even_after_a_crash():
    def tries(evening):
        sent = [
            evening.send("rules dnd5e", "Other", id="begin"),
            evening.send("act simple", id="a", turn=turn),
            evening.send("damage Orc 1", id="b"),
            evening.send("act", id="c", turn=turn),
        ]
        return [(response.status_code, response.json()) for response in sent]

    with in_process() as evening:
        turn = evening.play(HUA)["turn"]
        first = tries(evening)
        assert [status for status, _ in first] == [200, 200, 422, 409]
        evening.play("add Orc reaction=1 dice=1 hp=5")
        assert tries(evening) == first
        evening.stop(getattr(signal, "SIGKILL", signal.SIGTERM))
    with in_thread() as evening:
        assert tries(evening) == first
        assert (len(evening.fight()["turns"]), evening.hp("Orc")) == (1, 5)


def test_each_sender_has_their_own_ids_and_an_empty_one_is_none(evening):
    evening.play("rules dnd5e; add Hua side=party hp=20; add Bo side=party hp=20")
    hua, bo = evening.phone("Hua"), evening.phone("Bo")
    for _ in range(2):
        for send in (hua.send_command, bo.send_command):
            send("damage 1", id="1")
        evening.send("damage Hua 2", id=1)
        evening.send("damage Bo 5", id="")
    assert (evening.hp("Hua"), evening.hp("Bo")) == (17, 9)


def test_a_turn_token_lasts_for_its_turn_and_never_comes_again(evening):
    tokens = []
    for _ in range(2):
        tokens += [evening.play(HUA)["turn"]]
        assert evening.play("damage Hua 1; undo")["turn"] == tokens[-1]
        tokens += [evening.play(command)["turn"] for command in ("act", "undo", "redo", "undo", "hold")]
        assert {evening.send("note late", turn=old).status_code for old in [*tokens[:-1], ""]} == {409}
        assert evening.send("resume Hua", turn=tokens[-1]).status_code == 200
        whosup.SavedFights().delete("Alley")
    assert len(set(tokens)) == len(tokens)


def test_of_many_taps_with_one_token_one_ends_the_turn(evening):
    turn = evening.play(HUA)["turn"]
    phone = evening.phone("Hua")
    assert phone.turn() == turn
    with ThreadPoolExecutor(6) as pool:
        taps = list(pool.map(lambda send: send("act", turn=turn), [evening.send, phone.send_command] * 3))
    assert sorted(tap.status_code for tap in taps) == [200] + [409] * 5
    assert all("already over" in tap.json()["detail"] for tap in taps if tap.status_code == 409)
    assert len(evening.fight()["turns"]) == 1


def test_as_display_leaves_out_what_players_may_not_know(evening):
    evening.play("rules dnd5e; add Hua side=party hp=7 roll=5; add Ninja hidden=yes roll=20")
    evening.play("add Vlad alias=Stranger hp=50 roll=10; start")
    assert (evening.fight()["up"], evening.fight(**{"as": "display"})["up"]) == ("Ninja", None)
    evening.play("act; act note=Bites")
    seen = evening.fight(**{"as": "display"})
    assert seen["turns"] == [{"who": "Stranger", "action": "attack", "round": 1, "score": 10, "kind": "turn"}]
    assert (list(seen["combatants"]), seen["combatants"]["Stranger"]) == (["Hua", "Stranger"], {})
    assert (seen["up"], seen["combatants"]["Hua"]["hp"]) == ("Hua", 7)


def test_the_prompt_and_the_server_share_a_fight(evening):
    turn = evening.play(HUA)["turn"]
    phone = evening.phone("Hua")
    screen = phone.screen("/play/live")
    prompt = [sys.executable, "-m", "whosup", "play", "--fight", "alley"]
    subprocess.run(prompt, input=b"act simple\nrename Hua Mei\n", check=True, capture_output=True)
    screen.until("Mei")
    assert evening.send("act", turn=turn).status_code == 409
    assert phone.send_command("act", turn=phone.turn()).status_code == 200
    with whosup.Fight("Alley") as saved:
        assert [turn["start"] for turn in saved.summary()["turns"]] == [21, 45]


def test_a_full_disk_gives_an_error_and_loses_nothing_acknowledged(evening, home):
    def limit(pages):
        evening.server.site.live.room.database.run(f"PRAGMA max_page_count = {pages}")

    evening.play("rules dnd5e; add Hua side=party hp=900; start")
    phone, sent = evening.phone("Hua"), []
    limit(1)
    while not sent or sent[-1].status_code == 200:
        sent.append(phone.send_command("damage 1", id=f"{len(sent):0200}"))
    assert (sent[-1].status_code, "disk full" in sent[-1].text, str(home) in sent[-1].text) == (
        507,
        True,
        False,
    )
    for fight, command in (("Alley", f"note {'x' * 50_000}"), ("New", "rules hp-bid")):
        failed = evening.send(command, fight)
        assert (failed.status_code, "disk is full" in failed.text) == (507, True)
    left = 900 - (len(sent) - 1)
    with whosup.Fight("Alley") as saved:
        assert saved.summary()["combatants"]["Hua"]["hp"] == evening.hp("Hua") == left
    limit(10**9)
    assert phone.send_command("damage 1", id=f"{len(sent) - 1:0200}").status_code == 200
    assert (evening.hp("Hua"), whosup.SavedFights().names()) == (left - 1, ["Alley"])


def test_a_damaged_fight_on_the_table_stops_no_other():
    with in_thread() as evening:
        evening.play(HUA)
    with Database() as database:
        database.run("UPDATE log SET event = '{' WHERE place = 1")
    with in_thread() as evening:
        assert "damaged" in evening.api.get("/api/fights/Alley").json()["detail"]
        evening.play(HUA, "Next")
        assert "Hua" in evening.gm.page(evening.path("Next"))


def test_the_openapi_file_is_the_apps(evening):
    written = json.loads((ROOT / "docs" / "reference" / "openapi.json").read_text(encoding="utf-8"))
    assert evening.api.get("/api/openapi.json").json() == written, (
        "docs/development/architecture.md says how to refresh it"
    )
    answers = {"Done": evening.play(HUA), "Fight": evening.fight()}
    for name, answer in answers.items():
        schema = written["components"]["schemas"][name]
        assert set(schema["required"]) <= answer.keys() <= schema["properties"].keys()


@pytest.mark.parametrize("token", ["", " with spaces & signs/=? "])
def test_the_token_is_given_or_else_made_once(monkeypatch, token):
    monkeypatch.setenv("WHOSUP_TOKEN", token)
    links = []
    for _ in range(2):
        with in_thread() as evening:
            links.append(evening.link.partition("token=")[2])
            bearer = {"authorization": f"Bearer {token.strip() or links[0]}"}
            assert evening.api.get("/api/fights", headers=bearer).status_code == 200
            assert evening.api.get("/api/fights").status_code == 401
    assert links[0] == links[1]
