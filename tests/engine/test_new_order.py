"""The order in docs/development/architecture.md is dropped into a copy of the package, and works."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import whosup

GUIDE = Path(__file__).parents[2] / "docs" / "development" / "architecture.md"
RULE = 'format = 1\ntitle = "Called"\n[rounds]\n[called]\nquestion = "Who dares?"\n[actions.attack]\n'
FIGHT = """rules called.toml
add Ann side=party hp=5
add Bo side=party hp=5
add Orc hp=5
start
call Orc
effect Ann Blessed for 1 round
act
call Ann
undo
call Bo
act
act
"""
SCREENS = """
from whosup.store.database import Database
from whosup.store.fights import Fights
from whosup.web.live.render import Renderer, Watching
from whosup.web.network import Network
from whosup.web.room import Room

with Database() as database:
    gm = Watching("gm", Fights(database).uid_of("Alley"))
    print(*Renderer(Room(database), Network("127.0.0.1", 0)).render([gm])[gm].values())
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("called")
    shutil.copytree(Path(whosup.__file__).parent, folder / "whosup")
    [module] = re.findall(r"```python\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL)
    (folder / "whosup/engine/clocks/rounds/orders/called.py").write_text(module, "utf-8")
    (folder / "called.toml").write_text(RULE, "utf-8")
    (folder / "alley.fight").write_text(FIGHT, "utf-8")
    return folder


def python(folder, *arguments):
    env = os.environ | {"PYTHONPATH": str(folder)}
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=env, input="", capture_output=True, text=True
    )
    assert "Traceback" not in done.stderr
    return done


def test_it_is_played_saved_and_drawn(folder):
    python(folder, "-m", "whosup", "play", "alley.fight", "--fight", "Alley")
    saved = json.loads(python(folder, "-m", "whosup", "play", "--fight", "Alley", "--json").stdout)
    assert [turn["who"] for turn in saved["turns"]] == ["Orc", "Bo", "Ann"]
    assert (saved["round"], saved["up"]) == (2, None)
    page = python(folder, "-c", SCREENS).stdout
    assert "Who dares?" in page
    assert sorted(re.findall(r'data-do="call \W*(?:#34;)?([A-Z]\w+)', page)) == ["Ann", "Bo", "Orc"]


def test_a_release_without_it_refuses_the_fight_and_drops_nothing(folder):
    python(folder, "-m", "whosup", "play", "alley.fight", "--fight", "Alley")
    with pytest.raises(whosup.Refused, match="saved by a later whosup"):
        whosup.Fight("Alley").summary()


def test_the_lab_says_that_it_cannot_work_it_out(folder):
    assert (
        "no exact odds, since its [called] section"
        in python(folder, "-m", "whosup", "odds", "alley.fight").stderr
    )
