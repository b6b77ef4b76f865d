"""The lab's pages show only what their commands print.

In a `console` block, a line that begins with "$ whosup" is run. The lines under it must be in its output,
in that order; "..." stands for lines left out.
"""

import re
import shlex
import shutil
from itertools import pairwise
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)
NUMBER = re.compile(r"(?<![\w.])\d+(?:[.,]\d+)*%?(?!\w)")


def read(page):
    return (ROOT / "docs" / "reference" / page).read_text(encoding="utf-8")


def runs(text):
    """Each command's words, with the lines shown under it."""
    for kind, block in BLOCK.findall(text):
        for part in (
            re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.M)[1:] if kind == "console" else ()
        ):
            command, *shown = part.splitlines()
            yield shlex.split(command), [line for line in shown if line.strip() not in ("", "...")]


def written(words):
    return [name for flag, name in pairwise(words) if flag == "--out"]


RUNS = [
    pytest.param(words, shown, id=f"{page}-{number}-{words[1]}")
    for page in ("questions.md", "lab.md")
    for number, (words, shown) in enumerate(runs(read(page)), 1)
]


@pytest.mark.parametrize(("words", "shown"), RUNS)
def test_a_command_prints_what_the_page_shows(lab, monkeypatch, words, shown):
    shutil.copytree(ROOT / "examples", lab.folder / "examples")
    (lab.folder / "docs" / "images").mkdir(parents=True)
    monkeypatch.chdir(lab.folder)
    monkeypatch.setenv("COLUMNS", "200")
    assert words[0] == "whosup"
    printed = (line.split() for line in lab.run(*words[1:]).splitlines())
    assert [line for line in shown if line.split() not in printed][:1] == []
    assert all((lab.folder / name).stat().st_size for name in written(words))


def test_every_command_in_the_answers_is_run():
    unrun = [block for kind, block in BLOCK.findall(read("questions.md")) if kind != "console"]
    assert [block for block in unrun if "whosup " in block] == []
    assert all(shown or written(words) for words, shown in runs(read("questions.md")))


@pytest.mark.parametrize("answer", read("questions.md").split("\n## ")[1:], ids=lambda answer: answer[:25])
def test_every_figure_in_an_answer_is_from_its_commands_or_their_files(answer):
    files = {word for words, _ in runs(answer) for word in words if word.endswith((".fight", ".toml"))}
    sources = [" ".join([*words, *shown]) for words, shown in runs(answer)]
    sources += [(ROOT / name).read_text(encoding="utf-8") for name in files]
    known = set(NUMBER.findall(re.sub(r"\.\.|,(?!\d{3}\b)", " ", " ".join(sources))))
    prose = re.sub(r"\]\([^)]*\)", "", BLOCK.sub("", answer))
    assert set(NUMBER.findall(prose)) - known == set()


def test_every_picture_in_the_answers_is_made_by_a_command_there():
    page = read("questions.md")
    made = {name for words, _ in runs(page) for name in written(words)}
    assert {f"docs/{name}" for name in re.findall(r"!\[[^]]*]\(\.\./([^)]+)\)", page)} <= made


@pytest.mark.parametrize(
    ("command", "words"),
    [("odds", ("--within", 1)), ("tune", ("--vary", "bonus_at=8..12", "--like", "sr2"))],
)
def test_every_json_key_is_in_the_manual(lab, command, words):
    found = lab.json(command, "rules hp-bid;add A hp=5;add B hp=5 copies=2 mob=yes", *words)
    keys = {*found, *found["combatants"]["B"], *found.get("curve", [{}])[0]}
    assert [key for key in keys if f"`{key}`" not in read("lab.md")] == []
