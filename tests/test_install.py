"""whosup as a user gets it. The two installs download packages, unless uv has them cached."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from web.serving import in_process

from whosup.rules.reading import builtin_names

ROOT = Path(__file__).parent.parent
HANSEN = ROOT / "examples" / "hansen.fight"
LOCK = ROOT / "requirements.lock"
BIN = "Scripts" if os.name == "nt" else "bin"
UV = (sys.executable, "-m", "uv")


def outside_the_checkout():
    # Neither may lead back to it; a git hook that runs the tests sets GIT_DIR.
    return {key: value for key, value in os.environ.items() if not key.startswith(("PYTHONPATH", "GIT_"))}


def run(*command, cwd, typed=""):
    env = outside_the_checkout()
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=env, input=typed, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return done


def check_install(requirement, folder):
    """Install with only what playing needs, then play in a folder that holds just the example."""
    run(*UV, "venv", "--python", sys.executable, "venv", cwd=folder)
    shutil.copy(LOCK, folder)
    run(*UV, "pip", "install", "--python", "venv", "--constraint", LOCK.name, requirement, cwd=folder)
    whosup, table = folder / "venv" / BIN / "whosup", folder / "table"
    table.mkdir()
    shutil.copy(HANSEN, table)
    played = json.loads(run(whosup, "play", HANSEN.name, "--fight", "Hua", "--json", cwd=table).stdout)
    assert [turn["start"] for turn in played["turns"]] == [21, 45, 67]
    assert "Hua is up" in run(whosup, "play", "--fight", "Hua", cwd=table, typed="act").stdout
    listed = {line.split()[0] for line in run(whosup, "rules", cwd=table).stdout.splitlines()}
    assert listed >= set(builtin_names())
    check_serves(whosup, table)


def check_serves(whosup, folder):
    with in_process(program=[whosup], cwd=folder, env=outside_the_checkout()) as evening:
        example = evening.gm.ok("/new", rule="hp-bid", example=True)["go"]
        assert evening.gm.ok(f"{example}/commands", command="start")["phase"] == "bids"
        assert "Dagna" in evening.gm.screen(f"{example}/live").messages[0]
        pages = [evening.gm.page(path) for path in ("/", example, "/library", "/display")]
        linked = set(re.findall(r'"/static/([^"]+)"', "".join([*pages, evening.phone("Pip").page("/play")])))
        assets = {file.name for file in (ROOT / "src" / "whosup" / "web" / "static").glob("[!.]*")}
        assert linked and linked <= assets
        assert {evening.gm.get(f"/static/{name}").status_code for name in assets} == {200}


def test_a_wheel_plays(tmp_path):
    # By way of the source archive, so that a file missing from either is noticed.
    run(*UV, "build", "--python", sys.executable, "--out-dir", tmp_path / "dist", cwd=ROOT)
    [wheel] = (tmp_path / "dist").glob("*.whl")
    check_install(wheel, tmp_path)
    assert list((tmp_path / "venv").rglob("whosup/py.typed"))


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_an_install_from_a_git_url_plays(tmp_path):
    # A repository of the files as they are now: the checkout's own lacks what is not yet committed.
    repository = tmp_path / "repository"
    for folder in ("src", "examples"):
        shutil.copytree(ROOT / folder, repository / folder)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, repository)
    settings = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    for arguments in (["init"], ["add", "."], ["commit", "--message", "Test"]):
        run("git", *settings, *arguments, cwd=repository)
    check_install(f"git+{repository.as_uri()}", tmp_path)


# An import is noted even if it fails, so that this holds whether or not the package is installed.
WATCHED = """
import atexit, sys

class Watcher:
    def find_spec(self, name, path=None, target=None):
        asked.add(name.partition(".")[0])

asked = set()
sys.meta_path.insert(0, Watcher())
atexit.register(lambda: print(*asked, file=sys.stderr))
from whosup.cli import main
main()
"""


@pytest.mark.parametrize("arguments", [[HANSEN], []], ids=["file", "prompt"])
def test_play_imports_neither_the_web_stack_nor_numpy(tmp_path, arguments):
    typed = HANSEN.read_text(encoding="utf-8")
    imported = run(sys.executable, "-c", WATCHED, "play", *arguments, cwd=tmp_path, typed=typed).stderr
    assert {"whosup", "rich"} <= set(imported.split())
    assert not {"fastapi", "starlette", "uvicorn", "jinja2", "numpy", "numba"} & set(imported.split())


def test_the_lock_pins_every_dependency_and_names_no_address():
    rows = [row for row in LOCK.read_text(encoding="utf-8").splitlines() if not row.startswith("#")]
    assert [row for row in rows if not re.fullmatch(r"[\w.-]+==[\w.]+( ; .*)?", row)] == []
    pins = [re.split("==| ", row)[:2] for row in rows]
    file = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    groups = [
        file["project"]["dependencies"],
        *file["project"].get("optional-dependencies", {}).values(),
        *file["dependency-groups"].values(),
    ]
    for wanted in (Requirement(entry) for group in groups for entry in group):
        versions = [version for name, version in pins if name == canonicalize_name(wanted.name)]
        assert wanted.name == "whosup" or any(wanted.specifier.filter(versions, prereleases=True)), (
            f"{wanted} is not pinned; run the command at the top of {LOCK.name}"
        )
