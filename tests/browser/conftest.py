"""A real server and a real Chromium, on a name that is not localhost, as a phone would meet them."""

import os
import runpy
from pathlib import Path

import pytest
from browser.driving import HOST, PATIENCE, Screens, Server
from playwright.sync_api import Error, expect, sync_playwright

expect.set_options(timeout=PATIENCE)


# Not for the whole run: Playwright keeps an event loop going, which other tests would trip on.
@pytest.fixture(scope="module")
def browser():
    path = runpy.run_path(str(Path(__file__).parents[2] / "run.py"))["chromium"]()
    flags = [f"--host-resolver-rules=MAP {HOST} 127.0.0.1", "--no-proxy-server", "--disable-gpu"]
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=path, args=flags)
        except Error as error:
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up(f"no Chromium: install it, or set WHOSUP_CHROMIUM ({error.message.splitlines()[0]})")
        yield chromium
        chromium.close()


@pytest.fixture
def server(browser, home, tmp_path):
    server = Server(tmp_path / "server.log")
    server.start()
    yield server
    server.stop()
    assert "Traceback" not in server.log.read_text(encoding="utf-8")


@pytest.fixture
def screens(browser, server):
    """Opens the GM's screen, phones and the display. Any error in their consoles fails the test."""
    screens = Screens(browser, server)
    yield screens
    screens.close()
    assert screens.unexpected_errors() == []
