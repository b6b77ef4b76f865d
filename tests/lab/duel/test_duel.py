"""whosup duel: against the simulator, its report, and what it refuses."""

import os
import subprocess
import sys

import pytest

from whosup.engine.loading import load
from whosup.lab.reports.duel_report import duel_report
from whosup.lab.reports.publish import published
from whosup.lab.scene.lineup import line_up
from whosup.lab.scene.reading import read_scene
from whosup.lab.simulate.fighters import Cast
from whosup.lab.simulate.run import simulate
from whosup.rules.reading import builtin_text

HITS = "hit=50% deals=1d6"
PAIR = f"add A hp=6 side=party {HITS}; add B hp=7 {HITS}"
NINES = f"rules hp-bid ties=added; {PAIR}; roll A 9; roll B 9"
SHOTS = """format = 1
title = "Shots"
down = "hp < 3"
ties = ["die"]
[rolls.die]
dice = "2d4"
each = "fight"
[rounds]
score = "die"
order = "low"
number = "score + spent"
has_turn = "score + spent < 7"
[actions.jab]
cost = 2
[bids]
"""


def lineup(fight):
    def find(name):
        return load(SHOTS if name == "shots" else builtin_text(name), name)

    return line_up(read_scene(fight.replace(";", "\n"), "duel", find))


@pytest.mark.parametrize(
    "fight",
    [
        f"rules hp-bid; add A hp=3d6 guile=yes side=party {HITS}; add B hp=2d8 acp=2 hit=70% deals=1d4",
        f"rules hp-bid surprise_damage=damage*3; {PAIR}; start surprised=B",
        f"rules hp-bid surprise_damage=damage+hp; {PAIR}; start surprise=stumble opportunists=B",
        f'rules hp-bid; {PAIR}; set A hit="d8 <= hp" deals="1d3 + target.hp / 2" lot=3',
        f"rules hp-bid bonus_at=4; {PAIR}; learn A big attack deals=3d6; set A does=attack,big",
        f"rules luck-bid; {PAIR}; start surprised=B",
        f"rules dnd5e; {PAIR}; set A bonus=5",
        f"rules shots; {PAIR}; set B hp=12",
        f"rules hp-bid; {PAIR}; set A hp=d20; damage A 6",
        f'rules hp-bid; {PAIR}; set A hp=2d4 max_hp=20 deals="max_hp / 5"',
    ],
)
def test_never_against_never_agrees_with_the_simulator(fight):
    fights, both = 200_000, lineup(fight)
    exact = duel_report(both, up_to=1).json["neither"]
    rate = simulate(Cast(both), fights, seed=1, threads=1).wins["party"] / fights
    assert rate == pytest.approx(exact, abs=4 * (exact * (1 - exact) / fights) ** 0.5)


def test_equals_on_one_side_are_enemies_with_even_chances(lab):
    found = lab.json("duel", f"rules hp-bid surprise_damage=damage*2; add Orc copies=2 hp=1d8 {HITS}")
    assert found["win"] == pytest.approx(0.5, abs=1e-12)
    assert found["never"] < found["win"]
    assert len(found["falls"]) == 288
    assert sum(fall["chance"] * fall["win"] for fall in found["falls"]) == pytest.approx(found["win"])


def test_a_fight_that_never_ends_is_no_win(lab):
    fight = "rules hp-bid; add A hp=5 hit=0% deals=1; add B hp=5 hit=0% deals=1"
    assert lab.json("duel", fight)["win"] == 0
    assert "is a draw" in lab.run("duel", lab.file(fight))
    assert lab.json("duel", f"{fight}; set A hit=1%")["win"] == pytest.approx(1, abs=1e-12)


def test_a_bid_can_break_a_deadlock(lab):
    found = lab.json("duel", 'rules hp-bid; add A hp=5 hit="hp < 4" deals=1; add B hp=5')
    assert (found["win"], found["never"]) == (1, 0)


def test_a_rule_with_no_bids_gets_no_advice_on_bidding(lab):
    printed = lab.run("duel", lab.file("rules dnd5e; add A hp=1 deals=1 roll=9; add B hp=1 deals=1 roll=8"))
    assert printed.splitlines()[1] == "A wins 100% of duels against B."
    assert "should" not in printed


def test_the_report_says_what_to_bid_and_when_that_settles(lab):
    printed = lab.run("duel", lab.file(NINES))
    assert printed.splitlines()[1].startswith(
        "A wins 46% of duels against B when both bid well, and 34% if A"
    )
    assert "worth about 12 more wins in 100, so make sure" in printed
    assert "add A " in printed.partition("How to repeat this")[2]
    assert "0 (20.93%) or 1 (79.07%)" in printed
    assert "Once both have 7 HP or more" in printed
    assert "depends on how hurt the two are, even at 7 HP each" in lab.run(
        "duel", lab.file(NINES), "--up-to", 7
    )


def test_the_map_marks_just_the_mixed_bids():
    report = duel_report(lineup(NINES))
    for side in (0, 1):
        cells = report.charts[side]["data"]["values"]
        marked = {(int(cell["x"]), int(cell["y"])) for cell in cells if "~" in cell["label"]}
        assert marked == {state["hp"] for state in report.json["bids"] if len(state["bids"][side]) > 1}
        assert (2, 3) in marked
    assert b"What A gains by bidding" in published(report, ".svg")


def test_opening_rounds_get_maps_of_their_own():
    fight = f"{NINES}; setting surprise_bids=yes surprise_damage=damage*2; set B speed=12; start surprised=B"
    titles = [chart["title"]["text"] for chart in duel_report(lineup(fight), foe_bids=False).charts]
    whens = ["in the surprise round", "in round 1", "from round 2"]
    assert titles[:3] == [f"What A should bid {when}" for when in whens]


def test_too_many_bids_are_cut_to_the_map_and_the_opening(monkeypatch):
    monkeypatch.setattr("whosup.lab.duel.best_bids._LISTED_LIMIT", 100)
    report = duel_report(lineup(f"{NINES}; set A hp=50 deals=1d50; set B hp=45 deals=1d50"))
    assert len(report.json["bids"]) == 40 * 40 + 1
    assert report.json["bids"][-1]["hp"] == (50, 45)
    assert sum(report.json["bids"][-1]["bids"][1].values()) == pytest.approx(1)
    assert any("so many bids" in note for note in report.notes)


def test_whoever_may_not_bid_is_named(lab):
    assert "B may not bid" in lab.run("duel", lab.file(f"rules luck-bid; {PAIR}"))


def test_the_options_of_every_lab_command(lab):
    changed = lab.json(
        "duel", f"rules sr2; {PAIR}; set A reaction=4", "--rules", "hp-bid", "--set", "price=2"
    )
    assert changed["win"] == lab.json("duel", f"rules hp-bid price=2; {PAIR}")["win"]
    assert changed["ignored"] == ["reaction"]


def test_progress_is_told_and_can_stop_the_work():
    told, both = [], lineup(f"rules hp-bid ties=added; {PAIR}; roll A 9")
    duel_report(both, lambda done, total: told.append((done, total)))
    assert told == [(done, 12) for done in range(13)]
    with pytest.raises(ZeroDivisionError):
        duel_report(both, lambda done, total: 1 / (done - 3))


@pytest.mark.parametrize(
    ("fight", "cause"),
    [
        (f"rules hp-bid; add A hp=3 {HITS}", "two combatants, not 1"),
        (f"rules hp-bid; {PAIR}; add C hp=3", "two combatants, not 3"),
        (f"rules hp-bid; add Rat copies=2 mob=yes hp=3 {HITS}", "not one mob"),
        ("rules hp-bid; add A hp=3; add B hp=3", "nobody can hurt anyone"),
        (f"rules luck-bid; add A {HITS}; add B hp=3", "A needs hp="),
        (f"rules hp-bid; {PAIR}; set A hit=50", "hit=50%"),
        (f'rules hp-bid; {PAIR}; set A deals="6 / (hp - 2)"', "cannot be worked out"),
        (f"rules hp-bid; {PAIR}; roll A 13", "party.fight:4:"),
    ],
)
def test_bad_input(lab, fight, cause):
    assert cause in lab.refusal("duel", fight)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("speed-cycle", "on a count"),
        ("labyrinth-lord", "anew each round"),
        ('[rounds]\nscore = "hp"\n[bids]', "wounds change the order"),
        ('[rounds]\nscore = "1"\ndeclare = "one"', "declared"),
        ('[rounds]\nscore = "1"\n[bids]\nprice = 0', "for no HP"),
    ],
)
def test_a_rule_that_it_cannot_solve_is_sent_to_simulate(lab, rule, cause):
    said = lab.refusal("duel", f"rules {lab.rule(rule).name if '[' in rule else rule}; {PAIR}")
    assert cause in said
    assert "whosup simulate" in said


@pytest.mark.parametrize("stats", ["hp=900", "hp=1000000", "hp=9 acp=1d1000", 'hp=300 deals="1d1000 + hp"'])
def test_too_much_work_is_refused_before_any_is_done(lab, stats, monkeypatch):
    monkeypatch.delattr("whosup.lab.duel.solve.induce")
    said = lab.refusal("duel", f"rules hp-bid; {PAIR}; set A {stats}; set B {stats}")
    assert "past the work budget for a duel" in said


def test_without_the_extra_it_says_how_to_get_it(lab, no_extra):
    assert "lab extra" in lab.refusal("duel", NINES)


def test_the_solver_is_compiled_once_and_a_cache_that_cannot_be_written_is_done_without(lab):
    fight = lab.file("rules dnd5e;add A hp=1 bonus=30 hit=50% deals=1;add B hp=1 deals=1")
    assert lab.json("duel", fight)["win"] == 0.5

    def python(*words, **env):
        done = subprocess.run([sys.executable, *words], capture_output=True, text=True, env=os.environ | env)
        return done.stdout + done.stderr

    warm = python("-m", "whosup", "duel", fight, NUMBA_DEBUG_CACHE="1")
    assert "data loaded" in warm
    assert "data saved" not in warm
    # No folder can be made under a file, even by root.
    program = "from whosup.lab.duel.compiling import compiled; print(compiled(lambda n: n + 1)(2))"
    assert python("-c", program, WHOSUP_CACHE=str(fight / "cache")) == "3\n"
