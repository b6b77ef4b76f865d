"""The workshop's questions, asked as the page asks them, but without a server."""

import re

import pytest

from whosup.errors import Refused
from whosup.rules.reading import builtin_text
from whosup.web.routes.workshop import _regions
from whosup.web.workshop.advice import for_the_page
from whosup.web.workshop.draft import Bench, RuleDraft
from whosup.web.workshop.fighting import TACTICS
from whosup.web.workshop.outline import Outline, Questions
from whosup.web.workshop.studies import STUDIES

SHADOWS = "add Guard reaction=3 dice=1\nadd Samurai reaction=12 dice=4 side=party"
BIDDERS = "add Ann side=party hp=12 deals=1d6\nadd Orc copies=2 hp=6 deals=1d6"


def bench(rule, party, against=None, **draft):
    text = builtin_text(rule)
    rival = against and (against, builtin_text(against))
    return Bench(RuleDraft(rule=rule, text=text, party=party, **draft), None, text, rival)


def answer(kind, bench, **options):
    return STUDIES[kind](bench, {"fights": "200"} | options, lambda *_: None)


def tried(report):
    return [list(cell["values"].values()) for cell in report.json["cells"]]


def test_a_party_without_attacks_or_hp_fights_and_is_told_so():
    report = answer("simulate", bench("dnd5e", "add Guard\nadd Samurai side=party hp=50"))
    assert report.json["wins"]["party"] > 190
    assert "for Guard and Samurai, so they are taken to hit 50% of the time, for 1d6" in report.warnings[0]
    assert "for Guard, so they get 10." in report.warnings[1]


def test_the_policy_for_picks_is_used():
    party = "add Ann side=party hp=1 deals=9\nadd Orc hp=2 deals=9"
    for picks, winner in (("weakest", "party"), ("strongest", "foes")):
        assert answer("simulate", bench("popcorn", party), picks=picks).json["wins"][winner] == 200


def test_a_rule_is_compared_with_itself_before_the_changes():
    report = answer("deadlier", bench("hp-bid", BIDDERS, "hp-bid", settings={"price": "3"}))
    assert list(report.json["rules"]) == [
        "“Hit points for initiative”",
        "“Hit points for initiative (price=3)”",
    ]


def test_a_fight_is_balanced_by_the_foes_hp_unless_told_otherwise():
    # Twins are evenly matched.
    twins = bench("dnd5e", "add Ann side=party hp=3 hit=50% deals=1\nadd Orc hp=2 hit=50% deals=1")
    report = answer("balance", twins)
    assert tried(report) == [[str(hp)] for hp in range(1, 7)]
    assert report.json["best"] == {"foes.hp": "3"}
    report = answer("balance", twins, side="foes", chance="100", who="Ann")
    assert report.json["best"] == {"Ann.hp": "1"}


def test_a_curve_counts_wounds_only_when_asked():
    def rates(stun, **options):
        hurt = bench("sr-roundless", f"add Ann reaction=6 dice=1 hp=10 stun={stun}")
        return [
            point["combatants"]["Ann"]["rate"] for point in answer("curve", hurt, **options).json["curve"]
        ]

    assert rates(6) == rates(0)
    assert all(a < b for a, b in zip(rates(6, wounded="yes"), rates(0), strict=True))


def test_a_sweep_takes_pickers_or_a_scripts_words():
    ford = bench("hp-bid", BIDDERS)
    picked = {"what": "settings.price", "from": "2", "to": "1", "what2": "stats.guile", "who2": "all"}
    report = answer("sweep", ford, **picked)
    assert tried(report) == [["1", "no"], ["1", "yes"], ["2", "no"], ["2", "yes"]]
    assert "nobody bids. Give someone a tactic under “Tortoise or hare?”" in report.findings[-1]
    assert tried(answer("simulate", ford, vary="party.hp=5,10")) == [["5"], ["10"]]


def test_a_combatants_tactic_overrides_their_sides():
    chosen = {"tactic.foes": "formula", "formula.foes": "1", "tactic.Orc 2": "never", "tactic.Gone": "first"}
    found = answer("simulate", bench("hp-bid", BIDDERS), **chosen).json["combatants"]
    assert [name for name, own in found.items() if own["lost_to_bids"]] == ["Orc 1"]
    assert list(TACTICS) == list(bench("hp-bid", BIDDERS).rule.stats["tactic"].options)


@pytest.mark.parametrize(
    ("options", "target"),
    [
        ({"aim": "every", "every": ".5", "who": "Samurai"}, "Samurai every 0.5 rounds"),
        ({"aim": "times", "who": "Samurai"}, "Samurai 2 times as often as Guard"),
    ],
)
def test_a_pace_is_picked(options, target):
    assert target in answer("tune", bench("sr-roundless", SHADOWS), setting="lands", **options).findings[0]


def test_fixes_are_picked():
    report = answer("fairness", bench("hp-bid", BIDDERS), die="d4", most="3", setting="price")
    assert list(report.json["cures"]) == ["as written", "up to 3d4", "price=2"]


@pytest.mark.parametrize(
    ("kind", "rule", "options", "words"),
    [
        ("deadlier", "hp-bid", {}, "the same rule"),
        ("balance", "hp-bid", {"chance": "120"}, "at most 100"),
        ("curve", "hp-bid", {"from": "3", "to": "3"}, "only one value"),
        ("sweep", "hp-bid", {"who": "Gone"}, "no combatant or side"),
        ("tactics", "hp-bid", {"own": "if round"}, "in the formula for party"),
        ("duel", "hp-bid", {"who": "Ann", "other": "Ann"}, "two different"),
    ],
)
def test_a_slip_is_refused_in_the_pages_words(kind, rule, options, words):
    with pytest.raises(Refused) as refusal:
        answer(kind, bench(rule, BIDDERS, rule), **options)
    assert words in refusal.value.cause


def test_the_labs_advice_for_the_command_line_is_reworded():
    shared = builtin_text("hp-bid").replace("[rolls.initiative]", '[rolls.initiative]\nby = "side"')
    with pytest.raises(Refused) as refusal:
        answer("fairness", Bench(RuleDraft(rule="mine", text=shared, party=BIDDERS)))
    assert "whosup simulate" in refusal.value.cause
    assert "; the question “Who wins?” can" in for_the_page(refusal.value.cause)


@pytest.mark.parametrize(
    ("settings", "compared", "chosen"),
    [({}, "", "speed-cycle"), ({"price": "2"}, "", "hp-bid"), ({}, "bx", "bx")],
)
def test_the_rule_to_compare_with_is_never_the_draft_itself(settings, compared, chosen):
    ford = bench("hp-bid", BIDDERS, settings=settings)
    outline = Outline.of(ford.written, Questions.of(ford.rule, ford.lineup))
    forms = _regions(outline, dict.fromkeys(["bx", "speed-cycle", "hp-bid"], ""), "hp-bid", compared)[
        "studies"
    ]
    assert re.search(r'deadlier.against.*?value="([^"]*)" selected', forms, re.S)[1] == chosen
