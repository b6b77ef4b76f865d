import json
import sys
from pathlib import Path

import pytest

from whosup.cli import app
from whosup.errors import Refused

ROOT = Path(__file__).parents[2]


class Lab:
    """The command line, in this process. A fight is given as commands parted by semicolons."""

    def __init__(self, folder, capsys):
        self.folder, self._capsys = folder, capsys

    def file(self, fight, name="party.fight"):
        if not isinstance(fight, str):
            return fight
        (self.folder / name).write_text(fight.replace(";", "\n"), encoding="utf-8")
        return self.folder / name

    def rule(self, text, name="own.toml"):
        (self.folder / name).write_text(f'format = 1\ntitle = "Own"\n{text}', encoding="utf-8")
        return self.folder / name

    def run(self, *words):
        self._capsys.readouterr()
        assert not app(list(map(str, words)), prog_name="whosup", standalone_mode=False)
        return self._capsys.readouterr().out

    def json(self, command, fight, *words):
        return json.loads(self.run(command, self.file(fight), *words, "--json"))

    def each(self, key, fight, *words):
        """One figure of `odds`, by name."""
        return {name: own[key] for name, own in self.json("odds", fight, *words)["combatants"].items()}

    def refusal(self, command, fight, *words):
        with pytest.raises(Refused) as caught:
            self.run(command, self.file(fight), *words)
        assert self._capsys.readouterr().out == ""
        return str(caught.value)


@pytest.fixture
def lab(tmp_path, capsys):
    return Lab(tmp_path, capsys)


@pytest.fixture
def five_speeds():
    return ROOT / "examples" / "lab" / "five-speeds.fight"


@pytest.fixture
def no_extra(monkeypatch):
    for module in ("numpy", "numba", "llvmlite", "vl_convert"):
        monkeypatch.setitem(sys.modules, module, None)
