"""Under a cap on address space the chart library aborts, so it must never be started."""

import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")

CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
from whosup.cli import main
main()
"""


def test_the_command_gives_all_but_the_chart_and_says_why(five_speeds, tmp_path):
    chart, table = tmp_path / "odds.png", tmp_path / "odds.csv"
    command = [sys.executable, "-c", CAPPED, "odds", five_speeds, "--json", "--out", chart, "--out", table]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
    [message] = run.stderr.splitlines()
    assert run.returncode == 1 and "ulimit -v" in message and message.startswith(f"{chart} was not written")
    assert len(json.loads(run.stdout)["combatants"]) == 5
    assert list(tmp_path.iterdir()) == [table]
