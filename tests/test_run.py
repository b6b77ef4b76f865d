"""What run.py installs and when, with a stand-in for pip, and the double-click start's search for Python."""

import os
import runpy
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parent.parent
LAB = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]["lab"]
ALL = {"llvmlite", "numba", "numpy", "vl-convert-python"}


class Checkout:
    """run.py in a folder of its own. `asked` has each package that it wanted from pip."""

    def __init__(self, folder):
        for name in ("run.py", "pyproject.toml", "requirements.lock"):
            shutil.copy(ROOT / name, folder)
        self.set_up = runpy.run_path(str(folder / "run.py"))["set_up"]
        self._names = self.set_up.__globals__
        self._names.update(pip_install=self._pip_install, make_environment=self._create)
        self.asked, self.not_made, self.online = [], set(), True

    def _create(self):
        self._names["PYTHON"].parent.mkdir(parents=True, exist_ok=True)
        self._names["PYTHON"].touch()
        self._names["LOG"].write_text("pip's own words")

    def _pip_install(self, step, *arguments):
        self.asked.append(package := "whosup" if arguments[-1] == "." else Requirement(arguments[-1]).name)
        if worked := self.online and package not in self.not_made:
            Path(self._names["PACKAGES"], f"{package.replace('-', '_')}-1.dist-info").mkdir(parents=True)
        return worked


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)


def test_playing_installs_no_lab_and_serving_adds_all_of_it(checkout, capsys):
    checkout.set_up("play")
    assert checkout.asked == ["whosup"]
    checkout.set_up("serve")
    assert sorted(checkout.asked[1:]) == sorted({Requirement(entry).name for entry in LAB})
    assert "cannot" not in capsys.readouterr().err


def test_a_part_that_is_not_made_for_this_computer_stops_nothing_and_is_tried_once(checkout, capsys):
    checkout.not_made = {"vl-convert-python"}
    checkout.set_up("odds")
    said = capsys.readouterr().err
    assert "will do without charts" in said and "without duels" not in said and "network" not in said
    assert "numba" in checkout.asked
    checkout.asked.clear()
    for command in ("serve", "compare", "tune", "simulate"):
        checkout.set_up(command)
    assert checkout.asked == []


def test_with_no_network_the_table_runs_and_the_lab_comes_next_time(checkout, capsys):
    checkout.set_up("play")
    checkout.online = False
    checkout.set_up("serve")
    assert "try again next time" in capsys.readouterr().err
    checkout.online, checkout.asked = True, []
    checkout.set_up("serve")
    assert set(checkout.asked) == ALL


def test_with_no_network_a_first_start_says_so(checkout, capsys):
    checkout.online = False
    with pytest.raises(SystemExit, match="check the network"):
        checkout.set_up("serve")
    assert "pip's own words" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("system", "machine", "python", "parts"),
    [
        ("win32", "AMD64", "3.13", ALL),
        ("win32", "ARM64", "3.13", ALL - {"vl-convert-python"}),
        ("darwin", "arm64", "3.14", ALL),
        ("darwin", "x86_64", "3.13", ALL),
        ("darwin", "x86_64", "3.14", {"numpy", "vl-convert-python"}),
    ],
)
def test_each_computer_is_pinned_to_parts_of_the_lab_that_it_can_have(system, machine, python, parts):
    computer = {"sys_platform": system, "platform_machine": machine}
    computer |= {"python_version": python, "python_full_version": f"{python}.0"}

    def applying(entries):
        return [it for it in map(Requirement, entries) if not it.marker or it.marker.evaluate(computer)]

    rows = [row for row in (ROOT / "requirements.lock").read_text("utf-8").splitlines() if row[0] != "#"]
    pins = {pin.name: next(iter(pin.specifier)).version for pin in applying(rows)}
    assert {wanted.name for wanted in applying(LAB) if pins[wanted.name] in wanted.specifier} == parts


@pytest.mark.skipif(os.name == "nt", reason="scripts/wine.sh tries the one for Windows")
@pytest.mark.parametrize(
    ("programs", "said"),
    [
        ({"python3": 0, "uv": 0}, "python3 run.py serve --open --lan"),
        ({"python3": 1, "python3.12": 0}, "python3.12 run.py serve --open --lan"),
        ({"python3": 1, "uv": 0}, "uv run --no-project --python 3.13 python run.py serve --open --lan"),
        ({"python3": 1}, "whosup needs Python 3.11 or later: install it from https://www.python.org"),
    ],
)
def test_the_double_click_start_finds_a_python_that_will_do(tmp_path, programs, said):
    """Each program is given with its answer to whether it is too old."""
    (tmp_path / "dirname").symlink_to(shutil.which("dirname"))
    for name, too_old in programs.items():
        (tmp_path / name).write_text(
            f'#!/bin/sh\n[ "$1" = -c ] && exit {too_old}\n[ -e run.py ] && echo {name} "$@"'
        )
        (tmp_path / name).chmod(0o755)
    start = [ROOT / "Start on Mac.command", "--lan"]
    done = subprocess.run(start, cwd=tmp_path, env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert done.stdout.startswith(said)
