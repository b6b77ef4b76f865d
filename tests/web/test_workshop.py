import asyncio
import html
import os
import re
import signal
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
from web import slow_jobs
from web.serving import PATIENCE, in_process

import whosup
from whosup import lab
from whosup.campaign.rulebook import Rulebook
from whosup.engine.loading import load, with_settings
from whosup.rules.reading import builtin_names, builtin_text
from whosup.store.database import Database
from whosup.web.workshop import keeping, parties, runner, tasks
from whosup.web.workshop.draft import Bench, RuleDraft
from whosup.web.workshop.runner import Runner
from whosup.web.workshop.studies import STUDIES

RULE = "sr-roundless"
TEXT = builtin_text(RULE)
PARTY = "add Guard reaction=3 dice=1\nadd Samurai reaction=12 dice=4 side=party"
DRAFT = {"rule": RULE, "text": TEXT, "party": PARTY}
posix = pytest.mark.skipif(sys.platform == "win32", reason="asks after a process by its id")


def until(get):
    deadline = time.monotonic() + PATIENCE
    while not (found := get()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def preview(evening, **changes):
    return evening.gm.ok("/workshop/preview", **DRAFT | changes)


def start(evening, kind, options=None, **changes):
    job = evening.gm.ok("/workshop/jobs", **DRAFT | changes, kind=kind, options=options or {})
    return f"/workshop/jobs/{job['id']}"


def ended(evening, job):
    return until(lambda: (state := evening.gm.get(job).json())["state"] != "running" and state)


def save(evening, name, **changes):
    return evening.gm.ok("/workshop/save", **DRAFT | changes, name=name)


def saved():
    with Database() as database:
        book = Rulebook(database)
        return {name: book.find(name) for name in book.saved()}


def began(folder):
    until((folder / "began").exists)
    return int((folder / "began").read_text())


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def worked_out(**changes):
    """A preview, without a server."""
    other = builtin_text(changes["compare"]) if "compare" in changes else None
    return tasks.preview(Bench(RuleDraft(**DRAFT | changes), other), None)


@pytest.fixture
def studies(monkeypatch):
    for study in (slow_jobs.held_study, slow_jobs.crash, slow_jobs.fault):
        monkeypatch.setitem(STUDIES, study.__name__, study)


@pytest.fixture
def no_charts(monkeypatch):
    monkeypatch.setattr(lab, "find_spec", lambda module: None)


def test_the_page_is_linked_and_is_the_gms_alone(evening):
    assert 'href="/workshop"' in (home := evening.gm.page("/"))
    for rule in builtin_names():
        assert f'href="/workshop?rule={rule}"' in home
        assert builtin_text(rule) in evening.gm.page(f"/workshop?rule={rule}")
    phone = evening.phone()
    assert phone.get("/workshop").status_code == 401
    assert phone.post("/workshop/preview", json=DRAFT).status_code == 401


def test_no_rule_is_read_by_its_path(evening, tmp_path):
    (path := tmp_path / "own.toml").write_text(TEXT, encoding="utf-8")
    assert "cannot be opened" in evening.gm.get("/workshop", params={"rule": str(path)}).text
    assert "cannot be opened" in preview(evening, compare=str(path))["error"]["cause"]
    assert save(evening, "Mine", party=f'rules "{path}"', play=True)["error"]["line"] == 1


def test_charts_follow_the_draft_and_can_be_downloaded(evening):
    name = "<img src=x>=1"
    party = f'{PARTY}\nadd "{name}" reaction=7 dice=2'
    first = preview(evening, party=party, action="complex")
    assert first["html"].count("<svg") >= 4
    assert "style=" not in first["html"]
    assert "<img" not in first["html"]
    assert name in html.unescape(first["html"])
    # 60/79 turns a round.
    assert ">0.759<" in first["html"]
    assert 'type="range" min="10" max="60" value="36"' in first["regions"]["settings"]

    moved = preview(evening, action="complex", settings={"base": "22"}, compare="sr2")
    assert moved["title"].startswith("Roundless Shadowrun (base=22) against ")
    assert "For someone with Reaction 15, Initiative dice 4" in moved["html"], "the warning of rules check"
    titles = re.findall(r'<svg role="img" aria-label="([^"]*)"', moved["html"])
    assert {"Each one&#39;s share of all actions", "Who goes before whom"} < set(titles)
    assert len(titles) == len(set(titles))

    for kind, begins in {"html": b"<!doctype html>", "png": b"\x89PNG", "csv": b"Who,"}.items():
        evening.gm.event_hooks = {}
        file = evening.gm.post(f"/workshop/report.{kind}", json=DRAFT)
        assert file.content.removeprefix(b"\xef\xbb\xbf").startswith(begins)
        assert "attachment" in file.headers["content-disposition"]

    wrong = preview(evening, party=f"{PARTY}\nadd Bo reactoin=3")
    assert (wrong["error"]["field"], wrong["error"]["line"]) == ("party", 3)
    assert "settings.base" in wrong["regions"]["settings"]


@pytest.mark.parametrize(
    ("changes", "field", "line", "words"),
    [
        ({"text": TEXT.replace("seconds = 3", "seconds = ")}, "text", 9, "this line cannot be read"),
        ({"text": TEXT.replace('"stun >= 10"', '"stnu >= 10"')}, "text", 12, 'did you mean "stun"'),
        ({"party": f"# Us\n{PARTY}\nadd Bo reactoin=3"}, "party", 4, 'did you mean "reaction"'),
        ({"party": f"{PARTY}\nadd Bo"}, "party", 3, "reaction"),
        ({"party": f"{PARTY}\nsetting base=3"}, "party", 3, "chosen on this page"),
        ({"party": f"{PARTY} dex=3"}, "party", 2, '"dex"'),
        ({"party": "", "action": "simple"}, "party", None, "nobody"),
        ({"settings": {"simple": "-1"}}, "settings", None, "at least 0"),
        ({"action": "simple, juggle"}, "action", None, "juggle"),
        ({"span": "soon"}, "span", None, "whole number"),
    ],
)
def test_a_mistake_names_its_field_and_line(changes, field, line, words):
    outline, error = worked_out(**changes)
    assert (error.source, error.line) == (field, line)
    assert words in error.cause
    assert (outline is None) == (field == "text")


def test_without_the_lab_extra_there_are_tables_and_a_way_to_charts(no_charts):
    _, shown = worked_out()
    assert "<svg" not in shown.html
    assert "<table" in shown.html
    assert "pip install" in shown.html
    assert b"<table" in tasks.download(Bench(RuleDraft(**DRAFT)), ".html", None)


def test_under_a_cap_on_memory_there_are_tables_and_the_reason(monkeypatch):
    monkeypatch.setattr(pytest.importorskip("resource"), "getrlimit", lambda kind: (2**30, 2**30))
    _, shown = worked_out()
    assert "<svg" not in shown.html and "<table" in shown.html and "ulimit -v" in shown.html


def test_pip_is_not_advised_where_it_cannot_help(no_charts, monkeypatch):
    monkeypatch.setenv("WHOSUP_STARTED_BY", "run.py")
    after_run_py = worked_out()[1].html
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    in_a_bundle = worked_out()[1].html
    assert "could not be installed on this computer" in after_run_py
    assert (Path(__file__).parents[2] / re.search(r"docs/\S+\.md", after_run_py)[0]).exists()
    assert "this copy of whosup was built without" in in_a_bundle
    assert "pip" not in after_run_py + in_a_bundle


def test_a_compared_rule_gets_its_own_stats_and_the_same_span(no_charts):
    _, shown = worked_out(party=f"{PARTY} dex=18", compare="adnd-roundless", settings={"gone": "1"})
    assert "Turns a round" in shown.html
    _, shown = worked_out(compare="sr2", span="60")
    assert "by count 60, under sr-roundless" in shown.html
    assert "by the end of round 2, under sr2" in shown.html
    _, shown = worked_out(compare=RULE, settings={"base": "20"})
    assert "your version" in shown.html


@pytest.mark.parametrize("name", builtin_names())
def test_every_rule_opens_with_odds_and_keeps_its_sliders(name, no_charts):
    rule = load(builtin_text(name), name)
    strange = load(f"{rule.text}\n[stats.zeal]\nrequired = true\n", "strange")
    for each in (rule, replace(rule, name="copy"), strange):
        _, shown = worked_out(rule=each.name, text=each.text, party=parties.as_text(parties.of_example(each)))
        assert isinstance(shown, tasks.Shown), shown

    def other(setting):
        if setting.kind == "number":
            return setting.usual[1]
        if setting.kind == "formula":
            return f"{setting.default} + 1"
        return next((word for word in setting.options if word != setting.default), not setting.default)

    moved = with_settings(rule, {key: other(setting) for key, setting in rule.settings.items()})
    text = keeping.with_defaults(moved)
    assert load(text, name).chosen == moved.chosen != rule.chosen
    assert re.findall("#.*", text) == re.findall("#.*", rule.text)


def test_a_made_up_party_can_be_simulated():
    text = f"{TEXT}\n[stats.zeal]\ndefault = 0\n"
    party = parties.as_text(parties.of_example(load(text, "mine")))
    assert "Middling" in party
    bench = Bench(RuleDraft(rule="mine", text=text, party=party))
    assert "Simulated fights" in STUDIES["simulate"](bench, {"fights": "10"}, lambda *_: None).title


def test_a_text_with_a_phones_quotes_can_be_saved():
    rule = load(TEXT.replace('default = "start"', "default = “start”"), RULE)
    assert load(keeping.with_defaults(with_settings(rule, {"base": 22})), RULE).chosen["base"] == 22


def test_a_party_comes_from_a_fight_or_the_library(evening):
    def lines(kind, name="", **more):
        return evening.gm.get(
            "/workshop/party", params={"rule": RULE, "kind": kind, "name": name} | more
        ).json()

    evening.play(
        "rules sr2; add Ann reaction=4; add Bo reaction=5; roll Ann 3; start surprised=Bo; damage Bo 1"
    )
    assert lines("fight", "Alley")["party"].splitlines() == [
        "add Ann reaction=4 hp=10",
        "add Bo reaction=5 hp=10",
        "start surprised=Bo",
    ]
    evening.gm.ok("/library/group", group="Us", party=True, rule="adnd-roundless")
    evening.gm.ok("/library/sheet", group="Us", name="Old Tom", stats={"hp": "9", "dex": "15"})
    assert lines("group", "Us") == {
        "party": 'add "Old Tom" side=party hp=9 max_hp=9',
        "say": "This rule does not use some stats, which were left out: dex.",
    }
    assert "dex=15" in lines("group", "Us", compare="adnd-roundless")["party"]
    assert lines("example")["party"].startswith("add Kestrel")
    assert "no fight" in lines("fight", "Nowhere")["detail"]


def test_saving_writes_the_defaults_and_sets_up_a_fight(evening):
    evening.play("rules dnd5e; add Ann side=party; start")
    answer = save(evening, "Brisk", settings={"base": "22"}, party=f"{PARTY}\nstart", play=True)
    assert saved()["Brisk"].text == TEXT.replace("default = 36", "default = 22").replace(
        '"Roundless Shadowrun"', '"Brisk"'
    )
    assert answer["go"] == evening.path("Brisk")
    assert list(evening.fight("Brisk")["combatants"]) == ["Guard", "Samurai"]
    assert "Samurai" not in evening.phone().page("/play")
    assert "add Kestrel" in evening.gm.page("/workshop?rule=Brisk")


def test_saving_asks_before_it_replaces_and_stores_nothing_if_refused(evening):
    save(evening, "Brisk", settings={"base": "22"})
    assert "Replace it?" in save(evening, "brisk", settings={"base": "25"}, play=True)["ask"]
    assert save(evening, "sr2")["error"]["field"] == save(evening, " ")["error"]["field"] == "name"
    assert save(evening, "Other", text="format = ")["error"]["field"] == "text"
    wrong = save(evening, "Other", party=f"{PARTY}\nadd Guard reaction=1", play=True)["error"]
    assert (wrong["field"], wrong["line"]) == ("party", 3)
    assert {name: rule.chosen["base"] for name, rule in saved().items()} == {"Brisk": 22}
    assert "<h1>Your fights" not in evening.gm.page("/")
    save(evening, "Brisk", settings={"base": "25"}, replace=True)
    assert saved()["Brisk"].chosen["base"] == 25


def test_tuning_finds_hansens_base(evening):
    speeds = [(3, 1), (4, 1), (7, 2), (9, 3), (12, 4)]
    party = "\n".join(f"add R{reaction} reaction={reaction} dice={dice}" for reaction, dice in speeds)
    job = start(evening, "tune", {"setting": "base"}, party=party, action="complex", compare="sr2")
    found = ended(evening, job)
    assert found["best"] == {"base": "22"}
    assert "on the floor in 95%" in found["html"]
    assert len(re.findall(r"^\d\d,", evening.gm.get(f"{job}/report.csv").text, re.M)) == 51

    job = start(evening, "tune", {"setting": "base", "target": "Guard every 30 counts"})
    assert "No value meets it exactly" in ended(evening, job)["html"]
    job = start(evening, "tune", {"setting": "base", "against": "sr2"}, party=party, action="complex")
    assert ended(evening, job)["best"] == {"base": "22"}
    job = start(evening, "tune", {"setting": "base"})
    assert "pick a rule" in ended(evening, job)["error"]["cause"]
    assert evening.gm.get(f"{job}/report.csv").status_code == 404
    assert evening.gm.get("/workshop/jobs/none").status_code == 404
    assert evening.gm.post("/workshop/jobs", json=DRAFT | {"kind": "none"}).status_code == 422


@posix
def test_a_long_job_holds_up_nothing_and_can_be_cancelled(evening, studies, tmp_path):
    job = start(evening, "held_study", {"folder": str(tmp_path)})
    queued = start(evening, "crash")
    pid = began(tmp_path)
    assert os.getpriority(os.PRIO_PROCESS, pid) == 19
    until(lambda: evening.gm.get(job).json() == {"state": "running", "done": 1, "total": 4})

    evening.play("rules dnd5e; add Ann hp=9; start; damage Ann 2")
    assert evening.hp("Ann") == 7
    assert "<svg" in preview(evening)["html"]
    assert evening.gm.ok(f"{queued}/cancel") == {"state": "cancelled"}
    assert evening.gm.get(job).json()["state"] == "running"

    assert evening.gm.ok(f"{job}/cancel") == {"state": "cancelled"}
    assert not is_running(pid)
    (tmp_path / "go").touch()
    assert ended(evening, start(evening, "held_study", {"folder": str(tmp_path)}))["title"] == "let go"


def test_a_job_that_nobody_follows_gives_way(evening, studies, tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "_ABANDONED_SECONDS", PATIENCE)
    job = start(evening, "held_study", {"folder": str(tmp_path)})
    began(tmp_path)
    later = start(evening, "fault")
    assert job.endswith(evening.gm.get(later).json()["behind"])
    monkeypatch.setattr(runner, "_ABANDONED_SECONDS", 0)
    assert ended(evening, later)["state"] == "refused"
    assert "stopped for a later one" in evening.gm.get(job).json()["error"]["cause"]


def test_how_deadly_can_stop_an_earlier_run_and_says_when_it_is_lost(evening, studies, tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "_ABANDONED_SECONDS", PATIENCE)
    evening.play("rules dnd5e; add Ann")
    job = start(evening, "held_study", {"folder": str(tmp_path)})
    dialog = evening.gm.ok(f"/workshop/deadly?fight={evening.path('Alley').rpartition('/')[2]}")["open"]
    assert "Stop the earlier run" in evening.gm.page(dialog)
    assert evening.gm.ok(f"{dialog}/go-first") == {"open": dialog}
    assert evening.gm.get(job).json() == {"state": "cancelled"}
    assert "That run was lost" in evening.gm.page("/workshop/deadly/gone")


def test_how_deadly_reads_the_board(evening, monkeypatch):
    evening.play("rules dnd5e; add Goblin copies=20 hp=2d6; damage foes 6; add Ann side=party hp=9")
    shown = {name: who["hp"] for name, who in evening.fight("Alley")["combatants"].items() if who["hp"]}
    benches = []
    monkeypatch.setattr(Runner, "start", lambda self, task, study, bench, options: benches.append(bench))
    evening.gm.ok(f"/workshop/deadly?fight={evening.path('Alley').rpartition('/')[2]}")
    assert {who.name: who.given["hp"] for who in benches[0].lineup.combatants} == shown


def test_save_and_play_keeps_the_surprise_and_asks_before_taking_the_table(evening):
    evening.play("rules dnd5e; add Ann side=party; start")
    party = f"{PARTY}\nstart surprised=foes\nadd Dog reaction=3"
    assert "Alley" in save(evening, "Brisk", party=party, play=True)["ask"]
    assert saved() == {}
    assert save(evening, "Brisk", party=party, play=True, interrupt=True)["started"]
    with whosup.Fight("Brisk") as fight:
        assert {"Guard is surprised", "Dog is surprised"} < set(fight.log())


def test_an_add_after_start_is_used(no_charts):
    assert "Dog" in worked_out(party=f"{PARTY}\nstart\nadd Dog reaction=3")[1].html
    assert "line 3 too" in worked_out(party=f"{PARTY}\nstart surprised=foes\nstart")[1].cause


def test_edited_text_does_not_pass_for_the_rule(no_charts):
    def shown(text):
        return tasks.preview(Bench(RuleDraft(**DRAFT | {"text": text, "compare": RULE}), TEXT, TEXT), None)[1]

    assert "edited" not in shown(TEXT.replace("\n", "\r\n")).title
    edited = shown(TEXT.replace("default = 36", "default = 20"))
    assert edited.title == "Roundless Shadowrun (edited) against Roundless Shadowrun"
    assert "sr-roundless (edited)" in edited.html


@pytest.mark.parametrize(
    ("score", "field", "line", "begins"),
    [
        ("die + 12 / wits", "party", 2, "for Bo, the formula"),
        ("die + 12 / (wits + die - 1)", None, None, "for Bo, the formula"),
        ("die + wits / 0", "text", None, "the formula"),
    ],
)
def test_dividing_by_zero_is_blamed_on_whoever_causes_it(score, field, line, begins, no_charts):
    text = (
        'format = 1\ntitle = "Own"\n[stats.wits]\ndefault = 0\n[rolls.die]\ndice = "d1000"\neach = "round"\n'
        f'[rounds]\norder = "high"\nscore = "{score}"\n'
    )
    _, error = worked_out(text=text, party="add Ann wits=2\nadd Bo\nadd Cy wits=3")
    assert (error.source, error.line) == (field, line)
    assert error.cause.startswith(begins)


def test_a_worker_that_dies_is_replaced(evening, studies):
    assert "process stopped" in ended(evening, start(evening, "crash"))["error"]["cause"]
    assert "the lab failed" in ended(evening, start(evening, "fault"))["error"]["cause"]


def test_only_a_senders_latest_request_waits(tmp_path):
    async def run():
        runner = Runner()
        asks = [("a", slow_jobs.held, str(tmp_path))]
        asks += [(sender, slow_jobs.echo, value) for value, sender in enumerate("abaa")]
        sent = []
        for ask in asks:
            sent.append(asyncio.create_task(runner.latest(*ask)))
            await asyncio.to_thread(began, tmp_path)
        (tmp_path / "go").touch()
        answers = await asyncio.gather(*sent)
        await runner.close()
        return answers

    assert asyncio.run(run()) == ["let go", None, 1, None, 3]


_WATCHED = """
import atexit, signal, sys
sys.path.insert(0, {tests!r})
from web import slow_jobs
from whosup.cli import main
from whosup.web.workshop.studies import STUDIES
STUDIES["held_study"] = slow_jobs.held_study
signal.signal(signal.SIGINT, signal.default_int_handler)
heavy = {{"numpy", "numba", "llvmlite", "vl_convert"}}
atexit.register(lambda: print(sorted(heavy & set(sys.modules)), file=sys.stderr))
main()
"""


@posix
@pytest.mark.parametrize("killed", [False, True])
def test_the_server_stays_light_and_its_workers_end_with_it(killed, tmp_path):
    tests = str(Path(__file__).parents[1])
    with in_process([sys.executable, "-c", _WATCHED.format(tests=tests)]) as evening:
        if not killed:
            assert "<svg" in preview(evening, span="90", compare="sr2")["html"]
            assert ended(evening, start(evening, "tune", {"setting": "lands"}, compare="sr2"))["best"]
            assert save(evening, "Brisk", play=True)["go"]
        start(evening, "held_study", {"folder": str(tmp_path)})
        began(tmp_path)
        # The workers share the server's log, so it ends only when they all have.
        ending = evening.stop(signal.SIGKILL if killed else signal.SIGINT)
    assert ending == ((-signal.SIGKILL, "") if killed else (0, "[]\n"))


def test_an_upload_never_replaces_a_rule(evening):
    def upload(file, data):
        return evening.gm.post(f"/workshop/rules?file={file}", content=data).json()

    mine = TEXT.replace("default = 36", "default = 20")
    assert upload("Mine.TOML.txt", mine.replace("\n", "\r\n").encode("utf-16"))["saved"] == "Mine"
    assert upload("mine.toml", TEXT.encode())["suggested"] == "mine 2"
    assert upload("sr2.toml", mine.encode())["suggested"] == "sr2 2"
    assert "already have this very rule" in upload(f"{RULE}.toml", TEXT.encode())["say"]
    assert "not a plain text file" in upload("photo.toml", b"\x89PNG\0\0\0\x01\x81")["refused"]
    assert {name: rule.chosen["base"] for name, rule in saved().items()} == {"Mine": 20}
