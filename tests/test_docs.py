import re

import pytest
import typer
from manual import BLOCK, PAGES, ROOT

import whosup
from whosup.cli import app
from whosup.cli.prompt import PROMPT_WORDS
from whosup.engine.commands import VERBS
from whosup.rules.fields import COMMON_STATS


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(name, language=""):
    found = re.findall(r"^```(\w*)\n(.*?)^```", read(name), re.S | re.M)
    return [block for kind, block in found if kind == language]


@pytest.mark.parametrize("word", [*VERBS, *PROMPT_WORDS, *COMMON_STATS])
def test_every_command_and_common_stat_is_documented(word):
    page = read("docs/reference/commands.md")
    assert re.search(rf"^\| (`[^|]*)?`{word}[` ]", page, re.M)
    for option in VERBS[word].options if word in VERBS else ():
        assert f"{option}=" in page


def command_lines(command, words):
    for name, inner in getattr(command, "commands", {}).items():
        yield from command_lines(inner, f"{words} {name}")
    yield words, [flag for part in command.params for flag in part.opts if flag.startswith("--")]


@pytest.mark.parametrize(("words", "flags"), list(command_lines(typer.main.get_command(app), "whosup"))[:-1])
def test_every_command_line_is_documented(words, flags):
    shared = re.search(r"^## Shared options\n.*?^## ", read("docs/reference/lab.md"), re.S | re.M)[0]
    pages = [text for page in PAGES if f"`{words}" in (text := read(page))]
    pages = [text + shared if "lab.md#shared-options" in text else text for text in pages]
    assert any(set(flags) <= set(re.findall(r"--[\w-]+", text)) for text in pages)


def test_the_api_example_runs():
    [example] = blocks("docs/reference/python-api.md", "python")
    names = {}
    exec(example, names)
    assert names["copy"] == "Alley 2"


def test_the_whole_api_is_documented():
    page = read("docs/reference/python-api.md")
    for name in whosup.__all__:
        members = [member for member in vars(getattr(whosup, name)) if not member.startswith("_")]
        assert all(f"`{word}" in page for word in (name, *members))


def test_the_fight_on_the_page_of_commands_plays():
    fight = whosup.Fight(seed=1)
    fight.play(blocks("docs/reference/commands.md")[0])
    assert len(fight.summary()["turns"]) == 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", read(page))
    assert [link for link in links if not (page.parent / link).exists()] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", read(page)), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_to_a_heading_find_it(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)\)", read(page))
    assert [(to, part) for to, part in links if part not in anchors(page.parent / (to or page))] == []
