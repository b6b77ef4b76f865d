"""Starting and stopping the server, for a GM who has no terminal."""

import asyncio
import signal
import subprocess
import sys
import webbrowser
from contextlib import ExitStack

import pytest
from typer.testing import CliRunner
from web.serving import PATIENCE, Evening, in_process, in_thread

from whosup.cli import app
from whosup.store.running import announced
from whosup.web import serve


@pytest.fixture
def start_again(monkeypatch):
    """Run `whosup serve`. Gives the links that it opened, or None if it became a server."""

    def start(*flags):
        opened, served = [], []
        monkeypatch.setattr(webbrowser, "open", opened.append)
        monkeypatch.setattr(serve.Server, "play", lambda server: served.append(server.give_way()))
        assert CliRunner().invoke(app, ["serve", *flags]).exit_code == 0
        return None if served else opened

    monkeypatch.setattr(serve.network, "DEFAULT_PORT", 0)
    return start


def test_starting_again_opens_the_running_table_but_not_one_that_was_killed(start_again):
    with in_process() as evening:
        assert start_again("--open") == [evening.link]
        assert start_again("--open", "--port", "0") is None
        assert start_again("--no-open") is None
        assert start_again("--open") == [evening.link]
        evening.stop(signal.SIGTERM if sys.platform == "win32" else signal.SIGKILL)
    assert start_again("--open") is None


def test_a_folder_that_cannot_be_written_does_not_keep_the_table_from_starting(tmp_path):
    with announced(tmp_path / "gone", "http://127.0.0.1:1") as other:
        assert other is None


# As Windows leaves a program that has no console. The link is written where a browser would be opened.
_WITHOUT_A_CONSOLE = """
import os, sys, webbrowser
for name in ("stdin", "stdout", "stderr"):
    setattr(sys, name, None), setattr(sys, f"__{name}__", None)
webbrowser.open = lambda link: os.write(1, f"{link}\\n".encode())
from whosup.cli import main
main()
"""


def test_without_a_console_it_opens_the_browser_and_the_page_stops_it():
    command = [sys.executable, "-c", _WITHOUT_A_CONSOLE, "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process, ExitStack() as closing:
        closing.callback(process.kill)
        evening = Evening(process.stdout.readline().strip(), closing)
        assert evening.phone().post("/stop").status_code == 401
        evening.gm.ok("/stop")
        assert process.wait(PATIENCE) == 0


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows' event loop has this fault")
def test_a_connection_that_fails_as_it_is_accepted_leaves_the_table_listening(monkeypatch):
    accept, failures = asyncio.IocpProactor.accept, [OSError(22, "The network name is gone", None, 64)]

    def fail_once(proactor, listener):
        if not failures:
            return accept(proactor, listener)
        failed = asyncio.get_running_loop().create_future()
        failed.set_exception(failures.pop())
        return failed

    monkeypatch.setattr(asyncio.IocpProactor, "accept", fail_once)
    with in_thread() as evening:
        assert (evening.gm.get("/").status_code, failures) == (200, [])
