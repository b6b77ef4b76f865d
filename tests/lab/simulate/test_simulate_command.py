"""whosup simulate, as a user meets it."""

import json
import signal
import subprocess
import sys
import threading

import pytest
from simulating import cast_of

from whosup import Fight
from whosup.campaign.rulebook import load_file
from whosup.lab.simulate import run, sweep

PAIR = "rules hp-bid;add A side=party hp=3d6 hit=60% deals=1d6 tactic=bonus;add B hp=10 hit=50% deals=1d6"
FEW = "--fights", 500, "--seed", 3


def test_the_json(lab):
    found = lab.json("simulate", PAIR, *FEW, "--threads", 2)
    assert list(found["wins"]) == ["party", "foes"]
    assert sum(found["wins"].values()) + found["draws"] == found["fights"] == 500
    assert found["turns"] == round(500 * sum(own["turns"] for own in found["combatants"].values()))
    assert found["seconds"] > 0
    assert (found["engine"], found["seed"], found["cap"]) == ("kernel", 3, 2 * 500 + 20 * 28)
    low, high = found["intervals"]["party"]
    assert low < found["wins"]["party"] / 500 < high


def test_the_manual_has_every_json_key(lab, five_speeds):
    page = (five_speeds.parents[2] / "docs" / "reference" / "simulate.md").read_text(encoding="utf-8")
    plain, swept = (lab.json("simulate", PAIR, *FEW, *more) for more in ([], ["--vary", "price=1"]))
    keys = {*plain, *plain["combatants"]["A"], *swept, *swept["cells"][0]}
    assert [key for key in keys if f"`{key}`" not in page] == []


def test_without_a_seed_it_says_the_one_that_it_chose(lab):
    first = lab.json("simulate", PAIR, "--fights", 500)
    assert lab.json("simulate", PAIR, "--fights", 500, "--seed", first["seed"])["turns"] == first["turns"]


def test_another_rule_setting_and_action(lab):
    fight = "rules sr2;add A side=party reaction=9 dice=2 deals=1;add B reaction=3 deals=1"
    words = "--rules", "sr-roundless", "--set", "wounds=no", *FEW, "--action"
    quick, slow = (lab.json("simulate", fight, *words, action)["rounds"] for action in ("free", "complex"))
    # Ten blows, with nine actions of 10 counts between them.
    assert slow - quick == pytest.approx(3, abs=0.01)


def test_a_saved_fight(lab):
    hp = lab.json("play", f"{PAIR};start", "--fight", "Ford")["combatants"]["A"]["hp"]
    saved = json.loads(lab.run("simulate", "--fight", "Ford", *FEW, "--json"))
    assert saved["wins"] == lab.json("simulate", PAIR.replace("3d6", str(hp)), *FEW)["wins"]


@pytest.mark.parametrize(
    ("rule", "turns"),
    [
        ("[rounds]\nscore = 1", 30),
        ('[rounds]\nscore = 1\nhas_turn = "no"', 0),
        ('[rounds]\nscore = 1\nhas_turn = "yes"', 30),
        ("[count]\nround = 1", 30),
        ("[count]\nround = 1\nwait = 1000000000", 30),
    ],
    ids=["misses", "no turns", "an endless round", "turns of no length", "long waits"],
)
def test_a_fight_that_cannot_end_is_a_draw_at_the_cap(lab, rule, turns):
    lab.rule(rule)
    fight = "rules own.toml;add A side=party hp=5 hit=0% deals=1;add B hp=5 deals=0"
    found = lab.json("simulate", fight, *FEW, "--cap", 30)
    assert (found["draws"], found["turns"], found["rounds"]) == (500, 500 * turns, None)
    assert "not won in 30 turns is a draw" in lab.run("simulate", lab.file(fight), *FEW, "--cap", 30)


def test_the_usual_cap_leaves_room_for_many_hp(lab):
    fight = "rules dnd5e;add A side=party hp=1000 hit=50% deals=1;add B hp=1000 hit=50% deals=1"
    assert lab.json("simulate", fight, *FEW)["draws"] == 0


@pytest.mark.parametrize(
    "fight",
    [
        "rules sr2;add A copies=500 side=party reaction=5 hp=3d6 deals=d6 target=weakest;"
        "add B copies=500 reaction=5 deals=d6",
        "rules hackmaster;" + ";".join(f"add N{n} side=s{n} hp=2 deals=d2" for n in range(100)),
        "rules hp-bid;add A side=party hp=1000000000 deals=999999999*d6 tactic=first;add B hp=1000000000",
        "rules dnd5e;add A side=party hp=100d20 deals=100d20;add B hp=1d1000 deals=d1000-500",
    ],
    ids=["1,000 combatants", "100 sides", "huge hp", "many dice"],
)
def test_large_fights_are_won_in_the_kernel(lab, fight):
    found = lab.json("simulate", fight, "--fights", 3, "--seed", 1)
    assert (found["engine"], sum(found["wins"].values())) == ("kernel", 3)


@pytest.mark.parametrize(
    ("fight", "words", "cause"),
    [
        ("rules dnd5e", "", "nobody standing"),
        ("rules dnd5e;add A hp=1 deals=1;add B hp=1", "", "needs two sides"),
        ("rules dnd5e;add A side=party deals=1;add B hp=1", "", "A needs hp="),
        ("rules dnd5e;add A side=party hp=1;add B hp=1", "", "nobody can hurt anyone"),
        (f"{PAIR};set A hit=50", "", "write it like hit=50%"),
        (f"{PAIR};set A tactic=frist", "", 'did you mean "first"'),
        (f'{PAIR};set A tactic="rund + 1"', "", "party.fight:4"),
        (f'{PAIR};set A tactic="amount + 1"', "", "a tactic cannot read amount"),
        (PAIR, "--picks fare", 'did you mean "fair"'),
        (f"{PAIR};set A hp=1000d1000", "", "1000d1000 gives too many outcomes"),
        (f"{PAIR};set A deals=1/target.acp", "", "divides by zero"),
        (f"{PAIR};set A deals=target.luck", "", "party.fight:4"),
        (PAIR, "--vary price", "say what to vary"),
        (PAIR, "--vary prize=1..2", 'did you mean "price"'),
        (PAIR, "--vary price=0..2", "at least 1"),
        (PAIR, "--vary Z.hp=1..2", "no combatant or side"),
        (PAIR, "--vary A.hp=1,0", "A is down"),
        (PAIR, "--vary A.side=x,y", "cannot be swept"),
        (PAIR, "--vary price=1..2 --vary price=3", "varied twice"),
        (PAIR, "--vary price=1..99 --vary keep=1..99", "at most 2,500 cells"),
        (PAIR, "--vary price=1 --vary keep=1 --vary max_bid=1", "one or two"),
        (PAIR, "--vary price=1 --watch Z", "no combatant"),
        (PAIR, "--vary price=1 --tournament", "only one of"),
        (PAIR, "--rules dnd5e --tournament", "a rule with bids"),
    ],
)
def test_refusals(lab, fight, words, cause):
    assert cause in lab.refusal("simulate", fight, *FEW, *words.split())


def test_without_the_lab_extra_it_says_how_to_add_it(lab, no_extra):
    assert "needs the lab extra; add it with" in lab.refusal("simulate", PAIR)


def test_each_cell_of_a_sweep_is_a_plain_run(lab):
    found = lab.json(
        "simulate", PAIR, *FEW, "--vary", "price=1..2", "--vary", "party.hp=5,2d6", "--watch", "a"
    )
    assert found["complete"]
    for cell, (price, hp) in zip(found["cells"], [(p, h) for p in "12" for h in ("5", "2d6")], strict=True):
        plain = lab.json("simulate", PAIR.replace("3d6", hp), *FEW, "--set", f"price={price}")
        assert cell["values"] == {"price": price, "party.hp": hp}
        assert (cell["wins"], cell["combatants"]) == (plain["wins"], plain["combatants"])


def test_a_tournament_plays_each_tactic_against_each(lab):
    cells = lab.json("simulate", PAIR, *FEW, "--tournament")["cells"]
    wins = {tuple(cell["values"].values()): cell["wins"] for cell in cells}
    assert len(wins) == 25
    assert wins["bonus", "never"] == lab.json("simulate", PAIR, *FEW)["wins"] != wins["never", "bonus"]


@pytest.mark.parametrize(
    ("words", "title"),
    [
        ("", "How long a fight lasts"),
        ("--vary A.hp=1d8,2d8 --watch A", "A: HP lost to bids"),
        ("--vary price=1..2 --vary keep=1..2", "The chance that the party wins"),
    ],
)
def test_charts(lab, words, title):
    lab.run("simulate", lab.file(PAIR), *FEW, *words.split(), "--out", lab.folder / "chart.svg")
    assert title in (lab.folder / "chart.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize("rule", ["hp-bid", "own.toml"])
def test_a_written_fight_replays(lab, rule):
    own = lab.rule('[rolls.r]\ndice = "d6"\neach = "action"\n[count]\nround = 5\nwait = "r"\nlands = 2')
    fight, path = PAIR.replace("hp-bid", rule).replace("add B", 'add "O\'Hara, #2"'), lab.folder / "out.fight"
    said = lab.json("simulate", f"{fight};start surprised=foes", "--seed", 3, "--write", path, "--number", 4)
    fourth = run.simulate(
        cast_of(f"{fight};start surprised=foes", load_file(own) if rule == own.name else None), 1, 3, first=3
    )
    (replay := Fight()).play_file(path)
    standing = [own["side"] for own in replay.summary()["combatants"].values() if own["hp"]]
    assert len(replay.summary()["turns"]) == said["turns"] == fourth.turns
    assert standing == [said["winner"]] == [side for side, wins in fourth.wins.items() if wins]


def test_write_will_not_replace_its_source(lab):
    assert "would replace" in lab.refusal("simulate", PAIR, "--write", lab.folder / "party.fight")


def test_ctrl_c_keeps_the_finished_cells(lab, monkeypatch, capsys):
    played = []

    def interrupted(*given, **named):
        if len(played) == 2:
            raise KeyboardInterrupt
        played.append(run.simulate(*given, **named))
        return played[-1]

    monkeypatch.setattr(sweep, "simulate", interrupted)
    with pytest.raises(SystemExit, match="130"):
        lab.json("simulate", PAIR, *FEW, "--vary", "price=1..5")
    found = json.loads(capsys.readouterr().out)
    assert not found["complete"]
    assert [cell["wins"] for cell in found["cells"]] == [outcome.wins for outcome in played]


def test_a_cancelled_run_stops_in_mid_fight_and_leaves_no_thread():
    def cancel(done, total):
        raise InterruptedError(done)

    cast = cast_of("rules dnd5e;add A side=party hp=1 deals=0;add B hp=1", cap=10**12)
    before = threading.active_count()
    with pytest.raises(InterruptedError, match="0"):
        run.simulate(cast, 1000, 1, 3, cancel)
    assert threading.active_count() == before


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C is not a signal there")
def test_ctrl_c_stops_a_plain_run_cleanly(lab):
    # The first report of progress shows that the fights have begun.
    program = (
        "import os, signal, rich.progress, whosup.cli;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "rich.progress.Progress.update = lambda *_, **__: os.kill(os.getpid(), signal.SIGINT);"
        "whosup.cli.main()"
    )
    command = [sys.executable, "-c", program, "simulate", lab.file(PAIR), "--fights", str(10**12)]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (ended.returncode, ended.stdout) == (128 + signal.SIGINT, "")
    assert "Traceback" not in ended.stderr
