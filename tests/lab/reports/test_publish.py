"""Reports as files."""

import csv
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from whosup.lab.reports import charts, publish
from whosup.lab.reports.report import Column

ODD_NAMES = ["<script>x</script>", "a&b' onload='x", "__proto__", "constructor", "${1}", "a.b[0]", "12"]
COMMANDS = {
    "odds": ("--within", 40),
    "compare": ("--rules", "sr2"),
    "tune": ("--like", "sr2", "--vary", "base=4..12..4", "--vary", "lands=start,end"),
}


def party(names):
    return "rules sr-roundless;" + ";".join(f'add "{name}" reaction={3 + n}' for n, name in enumerate(names))


def written(lab, command, fight, kind, *words):
    lab.run(
        command, lab.file(fight), *COMMANDS[command], *words, "--out", path := lab.folder / f"report{kind}"
    )
    return path.read_bytes()


def cells(data):
    return list(csv.reader(data.decode("utf-8-sig").splitlines()))


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.parametrize("command", COMMANDS)
def test_cells_that_look_like_formulas_stay_text(lab, command):
    names = ["=1+1", "+2", "-3", "@SUM(A1)"]
    found = {cell for row in cells(written(lab, command, party(names), ".csv")) for cell in row}
    assert {f"'{name}" for name in names} <= found
    assert not [cell for cell in found if cell.startswith(("=", "+", "-", "@"))]


def test_csv_begins_with_the_main_table_in_plain_numbers(lab):
    heading, row, *_ = cells(written(lab, "odds", party(["Zoë"]), ".csv"))
    assert (heading[:2], row[0], float(row[1])) == (["Who", "Turns a round"], "Zoë", 20 / 23)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_page_is_self_contained_and_names_stay_text(lab, command):
    text = written(lab, command, party(ODD_NAMES), ".html").decode()
    page = Page(text)
    assert not {"script", "link", "img", "iframe", "object", "image", "a"} & set(page.tags)
    assert not [key for key, _ in page.attributes if key.startswith("on") or key.endswith(("src", "href"))]
    assert not re.search(r"@import|url\((?!#)", text)
    assert page.tags.count("svg") == page.attributes.count(("role", "img")) >= 3
    drawn = Page("".join(re.findall("<svg.*?</svg>", text, re.S))).texts
    assert set(ODD_NAMES) <= set(drawn)


def test_svg_holds_every_chart_with_its_title_and_names(lab):
    root = ElementTree.fromstring(written(lab, "odds", party(ODD_NAMES), ".svg"))
    titles = {"How often each acts", "Place in the opening order", "Actions by count 40"}
    assert {*ODD_NAMES, *titles} <= set(root.itertext())
    assert not [node for node in root.iter() if node.tag.endswith("script")]


def test_png_in_both_themes(lab):
    light, dark = (written(lab, "odds", party(["A"]), ".png", *words) for words in ((), ("--dark",)))
    assert light[:4] == dark[:4] == b"\x89PNG"
    assert light != dark


def test_a_chart_fits_a_phone_under_a_strict_policy():
    long = "Sir Reginald of the Long Name, " * 6
    chart = charts.bars(long, Column("Chance", "chance"), [(f"{long}{n}", long, 0.5) for n in range(3)])
    root = ElementTree.fromstring(publish.inline_svg(chart, 330))
    assert int(root.get("width")) <= 330
    assert not [node for node in root.iter() if "style" in node.attrib or node.tag.endswith("style")]


def test_long_names_keep_the_ends_that_tell_them_apart():
    names = [f"Goblin archer of the northern pass {number}" for number in (1, 2)]
    chart = charts.bars("Title", Column("Rate"), [(name, "", 1) for name in names])
    drawn = ElementTree.fromstring(publish.inline_svg(chart, 330)).itertext()
    assert [text[-6:] for text in drawn if text.startswith("Goblin")] == ["pass 1", "pass 2"]


def test_a_map_never_rounds_to_never_or_always():
    chart = charts.heat(
        "Title", "x", "y", Column("Chance", "chance"), [(p, 1, p) for p in (0, 0.001, 0.999, 1)]
    )
    assert [row["label"] for row in chart["data"]["values"]] == ["0%", "<1%", ">99%", "100%"]


def test_a_picture_carries_the_warnings_and_one_line_for_those_alike(lab):
    fight = "rules sr-roundless base=8;add Orc reaction=3 copies=9;add Ogre reaction=1"
    drawn = list(ElementTree.fromstring(written(lab, "odds", fight, ".svg")).itertext())
    assert any(text.startswith("Warning: Orc 1 is on the floor in 50%") for text in drawn)
    assert drawn.count("Orc 1 and 8 more") == 1


@pytest.mark.usefixtures("no_extra")
@pytest.mark.parametrize("command", COMMANDS)
def test_exact_odds_and_csv_need_no_extra(lab, command):
    assert len(cells(written(lab, command, party(["A", "B"]), ".csv"))) > 3


@pytest.mark.usefixtures("no_extra")
@pytest.mark.parametrize(
    "words", ["--floats", "--floats --within 9", *(f"--out x{k}" for k in (".png", ".svg", ".html"))]
)
def test_charts_and_floats_say_how_to_add_the_extra(lab, words):
    assert 'pip install ".[lab]"' in lab.refusal("odds", party(["A"]), *words.split())
