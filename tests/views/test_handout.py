"""A rule's handout says what the rule does, with the settings that are in force."""

import html
import re
from pathlib import Path

import pytest

from whosup.cli import app
from whosup.engine.loading import load, with_settings
from whosup.errors import Refused
from whosup.formula.link import Vocabulary
from whosup.formula.prose import Prose
from whosup.rules.reading import builtin_names, builtin_text
from whosup.web.handout import handout_sheet

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").rglob("*.toml"))


def words(text, **settings):
    rule = load(text, "rule")
    sheet = handout_sheet(with_settings(rule, rule.read_settings(settings)))
    return html.unescape(re.sub("<[^>]*>", "", sheet))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("max(1, 2 * 18 - a)", "36 − a, but at least 1"),
        ("a - (b - 1)", "a − (b − 1)"),
        ("d(a)", "a die with a sides"),
        ("(a + 1) / 2 + 0", "(a + 1) ÷ 2 (rounded down)"),
        ("if 1 > 2 then a else b", "b"),
        ("if not (a > 2 and 3 <= b) then 4 else a", "4 if a is not above 2 or b is below 3, or else a"),
        ("4d6dl1", "4d6 (drop the lowest 1)"),
        ("2d20kl1", "2d20 (keep the lowest 1)"),
        ("(a)d6cs>=5", "as many d6 as a (count each die that is at least 5)"),
    ],
)
def test_a_formula_in_words(formula, expected):
    assert Prose({}, {}).amount(Vocabulary(frozenset("ab")).link(formula)) == expected


@pytest.mark.parametrize(
    ("name", "settings", "said", "unsaid"),
    [
        ("hp-bid", {}, "second turn is on your score, if that is at least 10", "third turn"),
        (
            "hp-bid",
            {"price": "3", "bids": "sealed"},
            "in secret to go sooner. Each point costs 3 HP",
            "openly",
        ),
        ("hp-bid", {"reroll": "yes"}, "Each round, roll 1d12", "start of the fight"),
        ("sr2", {"step": "7"}, "third turn is on your score − 14, if that is above 0. And so on", "at once"),
        ("sr3", {}, "A wound changes your score at once", "next round"),
        (
            "sr-roundless",
            {"base": "22", "wounds": "no"},
            "22 − your Reaction − your roll, but at least 1",
            "Stun",
        ),
        ("adnd2e", {}, "The lowest score goes first", "highest"),
        ("savage-worlds", {}, "Draw again while Quick applies to you and the card is at most 5", "Dice to"),
        ("popcorn", {}, "Whoever has just acted picks who goes next", "score"),
        ("troika", {}, "The round ends when an End of Round token comes out", "one turn in each"),
    ],
)
def test_the_handout_follows_the_rule_and_its_settings(name, settings, said, unsaid):
    text = words(builtin_text(name), **settings)
    assert said in text
    assert unsaid not in text
    assert ("Changed at this table" in text) == bool(settings)


def test_a_trigger_that_heals_is_told_to_the_players():
    second_wind = '\n[triggers.rally]\nwhen = "turn starts"\nheal = "2"\n'
    assert "When your turn starts: your HP rise by 2." in words(builtin_text("popcorn") + second_wind)


def test_every_rule_has_a_handout_with_no_formula_left_in_it():
    for text in [*map(builtin_text, builtin_names()), *(path.read_text("utf-8") for path in EXAMPLES)]:
        assert not re.findall(r"==|>=|<=|max\(|min\(|@|\bNone\b|.{9}\bthen\b[^.]*[^r] else\b", words(text))


def test_the_command_writes_a_page_in_which_text_stays_text(tmp_path):
    text = builtin_text("hp-bid").replace('title = "', 'title = "<script>\\u001b')
    (rule := tmp_path / "mine.toml").write_text(text, encoding="utf-8")

    def run(out):
        app(["rules", "handout", str(rule), "--set", "price=2", "--out", str(out)], standalone_mode=False)

    run(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "<h1>&lt;script&gt;\\x1bHit points" in page
    assert "price is 2, in place of 1" in page
    with pytest.raises(Refused, match="print that from a browser"):
        run(tmp_path / "page.pdf")
