"""What the reports of the exact odds conclude, for a reader who has no command line."""

from pathlib import Path

import pytest

from whosup.cli.lab_options import Showing
from whosup.rules.reading import builtin_names

ROOT = Path(__file__).parents[3]
EXAMPLES = ROOT / "examples"
RULES = [*builtin_names(), *(path.stem for path in EXAMPLES.glob("*.toml"))]
# A score of 11 or more earns a second turn: Hua has one on 4 rolls of the 6, and the Guard on none.
STREET = "rules sr2;add Hua reaction=8;add Guard reaction=4"


@pytest.fixture
def report(lab, monkeypatch):
    def made(command, fight, *words):
        shown = []
        monkeypatch.setattr(Showing, "show", lambda _, report: shown.append(report))
        lab.run(command, lab.file(fight), *words)
        [report] = shown
        assert report.findings[1:]
        assert report.lineups
        assert not [text for text in (*report.findings, *report.notes, *report.warnings) if "--" in text]
        return report

    return made


@pytest.mark.parametrize("name", RULES)
def test_every_rule_has_an_answer(report, name):
    fight = EXAMPLES / f"{name}.fight"
    table = report("odds", fight, "--within", 2).tables[0]
    assert all(column.meaning for column in table.columns[1:])
    assert (
        len(report("compare", fight, "--rules", "troika", "--rules", "genesys", "--rules", "sr2").lineups)
        == 3
    )


def test_odds_name_the_quickest(report):
    # The Guard needs a 6 against a 1 to be ahead, and two more rolls of the 36 are ties.
    assert report("odds", "rules sr2 ties=added;add Hua reaction=8;add Guard reaction=4").findings[0] == (
        "Hua acts most often, with 1.67 turns a round: 67% more than Guard, who acts least. "
        "Hua is the likeliest to go first, in 97% of fights."
    )


def test_odds_say_what_they_could_not_work_out(report):
    assert "Who goes first is a choice" in report("odds", EXAMPLES / "popcorn.fight").findings[0]
    assert "Later rounds differ" in report("odds", EXAMPLES / "hero-system.fight").findings[1]


def test_an_ignored_wound_has_its_flag_apart(report):
    assert "Add --wounded to count their wounds." in report("odds", STREET + ";damage Hua 3").flag_advice


def test_a_comparison_names_the_biggest_change(report):
    findings = report("compare", STREET + ";add Twin reaction=4", "--rules", "popcorn").findings
    assert "takes 45% of all actions under sr2, but 33% under popcorn" in findings[0]
    assert findings[1].startswith("Under popcorn there are no odds of who goes first")
    assert findings[2].startswith("To share the turns most evenly, choose popcorn.")


@pytest.mark.parametrize(
    ("words", "conclusion"),
    [
        (("step=5..12", "--like", "sr2"), "step=10 gives exactly how often everyone acts under"),
        (("step=10,20", "--target", "Hua twice as often as Guard"), "though Hua acts 17% too seldom."),
        (("wounds=yes,no", "--target", "Hua every round"), "every value fits equally well."),
    ],
)
def test_tuning_says_how_near_it_came(report, words, conclusion):
    assert conclusion in report("tune", STREET, "--vary", *words).findings[0]


def test_fairness_names_the_strongest_fix(report):
    words = "--who", "A", "--before", "B", "--cure", "price=2", "--cure", "max_bid=1"
    findings = report("fairness", "rules hp-bid ties=added;add A hp=30;add B hp=9", *words).findings
    assert "A can pay HP to go before them in round 1. That works in 100% of fights." in findings[0]
    # A wins ties, and 78 of the 144 pairs of d12 are ties or in A's favour.
    assert findings[1] == "Without paying, A would be first in 54%."
    assert findings[2].startswith('To curb this, use "max_bid=1"')


@pytest.mark.parametrize(("rule", "measures"), [("ll-bid", 1), ("hp-bid", 3)])
def test_fairness_shows_extra_turns_only_if_there_are_any(report, rule, measures):
    made = report("fairness", f"rules {rule};add A hp=30;add B hp=9", "--who", "A", "--before", "B")
    assert len(made.tables) == len(made.charts) == measures
    assert any("never gets an extra turn" in note for note in made.notes) == (measures == 1)


@pytest.mark.parametrize("name", ["savage-worlds", "troika", "genesys"])
def test_every_key_of_a_curve_is_in_the_manual(lab, name):
    found = lab.json("odds", EXAMPLES / f"{name}.fight", "--vary", "all.hp=1,2")
    point = found["curve"][0]
    keys = {*found, *point, *(key for own in point["combatants"].values() for key in own)}
    manual = (ROOT / "docs" / "reference" / "lab.md").read_text(encoding="utf-8")
    assert [key for key in keys if f"`{key}`" not in manual] == []
