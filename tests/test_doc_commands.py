"""Every command line in the manual works, and prints what its page shows.

A page's commands are run in order, in a folder that has the examples. A code block whose first line is a
comment such as "# ford.fight" is saved there under that name.
"""

import re
import shutil

import pytest
import typer
from manual import BLOCK, PAGES, ROOT, command_lines
from typer.testing import CliRunner

from whosup.cli import app


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "docs" / "images").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")
    return tmp_path


def run(command, folder):
    match command.words:
        case ["test"]:
            return  # `python run.py test` is what runs this.
        case ["serve", *flags]:
            # It would wait for Ctrl-C, so its flags are only parsed.
            typer.main.get_command(app).commands["serve"].make_context("serve", flags)
            return
        case [*words, ">", name]:
            result = CliRunner().invoke(app, words, catch_exceptions=False)
            (folder / name).write_text(result.stdout, encoding="utf-8")
        case words:
            result = CliRunner().invoke(app, words, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    printed = (line.split() for line in (result.stderr + result.stdout).splitlines())
    for line in command.shown:
        assert line.split() in printed, f"{words} does not print, or not in this order: {line}"
    assert all((folder / name).stat().st_size for name in command.written)


def follow(text, folder):
    for _, block in BLOCK.findall(text):
        if named := re.match(r"# (\S+\.\w+)\n", block):
            (folder / named[1]).write_text(block, encoding="utf-8")
    for command in command_lines(text):
        run(command, folder)


TEXTS = {page.name: page.read_text(encoding="utf-8") for page in PAGES}


@pytest.mark.parametrize("name", [name for name, text in TEXTS.items() if any(command_lines(text))])
def test_a_pages_commands_work(name, folder):
    follow(TEXTS[name], folder)


@pytest.mark.parametrize(
    ("block", "complaint"),
    [
        ("whosup rules --nope", "No such option"),
        ("python run.py rules \\\n    --nope  # a comment", "No such option"),
        ("uv run whosup rules --nope", "No such option"),
        ("WHOSUP_TOKEN=x whosup serve --nope", "No such option"),
        ("whosup play absent.fight", "absent.fight"),
        ("whosup rules && whosup play examples/sr2.fight", "No such command"),
        ("$ whosup rules show sr2\nformat = 99", "does not print"),
    ],
)
def test_a_wrong_command_in_a_page_is_caught(block, complaint, folder):
    with pytest.raises(Exception, match=complaint):
        follow(f"```sh\n{block}\n```\n", folder)
