"""The lab's pages give only figures and pictures that come from their commands.

tests/test_doc_commands.py runs those commands.
"""

import re

import pytest
from manual import BLOCK, ROOT, command_lines

NUMBER = re.compile(r"(?<![\w.])\d+(?:[.,]\d+)*%?(?!\w)")


def read(page):
    return (ROOT / "docs" / "reference" / page).read_text(encoding="utf-8")


def test_every_command_in_the_answers_shows_its_result():
    assert all(command.shown or command.written for command in command_lines(read("questions.md")))


@pytest.mark.parametrize("answer", read("questions.md").split("\n## ")[1:], ids=lambda answer: answer[:25])
def test_every_figure_in_an_answer_is_from_its_commands_or_their_files(answer):
    commands = list(command_lines(answer))
    files = {word for command in commands for word in command.words if word.endswith((".fight", ".toml"))}
    sources = [" ".join([*command.words, *command.shown]) for command in commands]
    sources += [(ROOT / name).read_text(encoding="utf-8") for name in files]
    known = set(NUMBER.findall(re.sub(r"\.\.|,(?!\d{3}\b)", " ", " ".join(sources))))
    prose = re.sub(r"\]\([^)]*\)", "", BLOCK.sub("", answer))
    assert set(NUMBER.findall(prose)) - known == set()


def test_every_picture_in_the_answers_is_made_by_a_command_there():
    page = read("questions.md")
    made = {name for command in command_lines(page) for name in command.written}
    assert {f"docs/{name}" for name in re.findall(r"!\[[^]]*]\(\.\./([^)]+)\)", page)} <= made


@pytest.mark.parametrize(
    ("command", "words"),
    [("odds", ("--within", 1)), ("tune", ("--vary", "bonus_at=8..12", "--like", "sr2"))],
)
def test_every_json_key_is_in_the_manual(lab, command, words):
    found = lab.json(command, "rules hp-bid;add A hp=5;add B hp=5 copies=2 mob=yes", *words)
    keys = {*found, *found["combatants"]["B"], *found.get("curve", [{}])[0]}
    assert [key for key in keys if f"`{key}`" not in read("lab.md")] == []
