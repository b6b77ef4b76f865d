"""A real server and a real Chromium, on a name that is not localhost, as a phone would meet them."""

import os
import runpy
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from browser.driving import HOST, PATIENCE, PHONE, Screens, Server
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


AXE = Axe().axe_script
RUN_AXE = """async (options) => (await axe.run(document, options)).violations
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`))"""
SIDEWAYS = """() => [...document.querySelectorAll("html, dialog[open], .reading, #controls, #lanes, .card")]
    .filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.id || box.className)"""


@pytest.fixture
def look():
    """Checks a page with axe, in light and dark, and that nothing scrolls sideways at 360 px.

    With WHOSUP_SCREENSHOTS set to a folder, each page is also saved there to be looked at.
    """
    faults = []

    def save(page, name):
        if folder := os.environ.get("WHOSUP_SCREENSHOTS"):
            page.screenshot(path=Path(folder) / f"{name}.png")

    def look(page, name, axe=True):
        if axe and not page.evaluate("'axe' in window"):
            page.evaluate(AXE)
        # Only the colours differ in the dark.
        for scheme, options in (("dark", {"runOnly": ["color-contrast"]}), ("light", {})):
            page.emulate_media(color_scheme=scheme)
            options |= {"preload": False, "resultTypes": ["violations"]}
            found = page.evaluate(RUN_AXE, options) if axe else []
            faults.extend(f"{name}, {scheme}: {fault}" for fault in found)
            save(page, f"{name}-{scheme}")
        size = page.viewport_size
        for width, height in {(size["width"], size["height"]), PHONE}:
            page.set_viewport_size({"width": width, "height": height})
            faults.extend(f"{name} at {width} px: {box} scrolls sideways" for box in page.evaluate(SIDEWAYS))
            if width != size["width"]:
                save(page, f"{name}-narrow")
        page.set_viewport_size(size)

    yield look
    assert faults == []
