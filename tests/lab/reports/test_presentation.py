"""What every rendering of a report has in common, and its Markdown."""

import html
import re
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from whosup.cli.lab_options import Showing, Study
from whosup.lab.reports import charts, publish
from whosup.lab.reports.presentation import presented
from whosup.lab.reports.report import Column, Report, ReportTable

RULE = """about = "Highest first"
credit = "By Kim"
rolls.die = { dice = "d6", each = "fight" }
rounds.score = "die"
"""
SPEED = Column("Speed", meaning="How soon they act.")
KINDS = ["terminal", "page", ".html", ".md", ".svg"]


def report_on(lab, name="Ann", rule=RULE, more=""):
    lab.rule(rule)
    quoted = name.replace('"', '""')
    path = lab.folder / "party.fight"
    path.write_text(f'rules own.toml\nadd "{quoted}" side="{quoted}" hp=2d6\n{more}', encoding="utf-8")
    table = ReportTable(f"Table of {name}", [Column(name, "text"), SPEED], [[name, 3]])
    return Report(
        f"About {name}",
        {},
        findings=[f"{name} wins."],
        warnings=[f"{name} is slow."],
        notes=[name],
        tables=[table, table],
        charts=[charts.heat(name, name, name, SPEED, [(name, name, 3)])],
        lineups=Study(str(path), None, None, None).lineups(None),
        flag_advice=["Try --harder."],
    )


@pytest.fixture
def rendered(capsys):
    def rendered(report, kind):
        if kind == "terminal":
            Showing(False, None, False).show(report)
            return capsys.readouterr().out
        if kind == "page":
            return re.sub('data-copy="[^"]*"', "", publish.fragment(presented(report), 400))
        return publish.published(report, kind).decode("utf-8-sig")

    return rendered


@pytest.mark.parametrize("kind", KINDS)
def test_the_conclusion_opens_and_the_recipe_closes(lab, rendered, kind):
    text = re.sub('aria-label="[^"]*"', "", rendered(report_on(lab), kind))
    parts = ["Ann wins.", "Ann is slow.", "Speed: How soon they act.", "How to repeat this"]
    parts += ["Highest first. Credit: By Kim.", "add Ann side=Ann hp=2d6"]
    if kind == ".svg":
        # Vega writes the title of the whole picture last, and draws it at the top.
        parts = parts[2:] + parts[:2]
    assert [text.count(part) for part in parts] == [1] * len(parts)
    assert sorted(parts, key=text.index) == parts
    assert ("--harder" in text) == (kind == "terminal")


@pytest.mark.parametrize("kind", [*KINDS, ".csv"])
def test_control_characters_reach_no_report(lab, rendered, kind):
    report = report_on(
        lab, "A\x1b[2J\u202eb\x9b\uffff", RULE.replace("first", "\\u001b[31m \u2066") + "\n# \u202e"
    )
    text = rendered(report, kind)
    assert not re.search("[\x1b\x9b\u202e\u2066\uffff]", html.unescape(text))
    assert "u202eb" in text


@pytest.mark.parametrize(
    "name",
    [
        "a|b",
        "*a* __b__",
        "[a](b) ![c](d)",
        "<b>a</b> &amp;",
        "# a",
        "1. a",
        "- a",
        "```",
        "a\\",
        "~~a~~",
        "> a",
    ],
)
def test_names_stay_text_in_markdown(lab, rendered, name):
    def read(name):
        parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
        page = parser.render(rendered(report_on(lab, name), ".md"))
        return re.findall("<[^>]*>", page), html.unescape(page)

    (tags, page), (plain_tags, plain_page) = read(name), read("Ann")
    assert tags == plain_tags
    assert page.count(name) == plain_page.count("Ann")


def test_a_big_crowd_is_short_in_the_terminal_and_whole_in_a_page(lab, rendered):
    report = report_on(lab, more="\n".join(f"add N{number} hp={number}" for number in range(1, 101)))
    assert "# and 90 more lines" in rendered(report, "terminal")
    assert "add N100 hp=100" in rendered(replace(report, charts=[]), ".html")


@pytest.mark.usefixtures("no_extra")
def test_markdown_needs_no_extra(lab):
    lab.run("odds", lab.file("rules dnd5e;add Ann"), "--out", path := lab.folder / "post.md")
    assert "| Ann | 1 |" in path.read_text(encoding="utf-8")
