"""A server with a data folder of its own, for the scripts that drive a browser."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory


@contextmanager
def served(fight: str = "") -> Iterator[str]:
    """The GM's link to a table that has nothing on it, or only this fight."""
    whosup = [sys.executable, "-m", "whosup"]
    with TemporaryDirectory() as home:
        env = os.environ | {"WHOSUP_HOME": home}
        if fight:
            play = [*whosup, "play", "-", "--fight", "The docks", "--seed", "1"]
            subprocess.run(play, input=fight, env=env, text=True, stdout=subprocess.DEVNULL, check=True)
        serve = [*whosup, "serve", "--port", "0", "--no-open"]
        with subprocess.Popen(serve, env=env, stdout=subprocess.PIPE, text=True) as server:
            try:
                yield next(line.strip() for line in server.stdout or () if "token=" in line)
            finally:
                server.terminate()
