"""The server, its screens, and what a person does on them."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import quote, urlsplit

import httpx
from playwright.sync_api import expect

HOST = "table.test"
TOKEN = "the-token-of-the-browser-tests"
PATIENCE = 30_000
LAPTOP, PHONE, TV = (1366, 700), (360, 680), (1920, 1080)
SERVER_DOWN = "ERR_(CONNECTION_|SOCKET_NOT_CONNECTED|EMPTY_RESPONSE)"
"""What Chromium logs while the server is stopped."""


class Server:
    def __init__(self, log):
        self.log, self.port = log, 0

    def start(self, *flags):
        """On a free port, and after that on the same one."""
        flags = ["--port", str(self.port), "--allow-host", HOST, "--no-open", *flags]
        with self.log.open("a") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "whosup", "serve", *flags],
                env=os.environ | {"WHOSUP_TOKEN": TOKEN},
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        link = next((line for line in self._process.stdout if "token=" in line), None)
        assert link, self.log.read_text(encoding="utf-8")
        self.port = urlsplit(link.strip()).port
        self._api = httpx.Client(
            base_url=f"http://127.0.0.1:{self.port}",
            headers={"authorization": f"Bearer {TOKEN}"},
            timeout=PATIENCE / 1000,
            trust_env=False,
        )

    def stop(self):
        self._api.close()
        self._process.kill()
        self._process.communicate()

    @property
    def url(self):
        return f"http://{HOST}:{self.port}"

    def play(self, script, fight="Test"):
        """Commands from outside the browser, one a line or parted by semicolons."""
        for line in filter(str.strip, re.split(r"[;\n]", script)):
            answer = self._api.post(f"/api/fights/{quote(fight)}/commands", json={"command": line.strip()})
            assert answer.status_code == 200, f"{line}: {answer.text}"


class Screens:
    def __init__(self, browser, server):
        self._browser, self._server = browser, server
        self._contexts, self._errors, self._allowed = [], [], []

    def blank(self, size=LAPTOP, touch=False):
        """A device of its own, with no cookies."""
        viewport = {"width": size[0], "height": size[1]}
        context = self._browser.new_context(viewport=viewport, has_touch=touch, is_mobile=touch)
        context.set_default_timeout(PATIENCE)
        context.on("console", lambda message: message.type == "error" and self._errors.append(message.text))
        context.on("weberror", lambda error: self._errors.append(str(error.error)))
        self._contexts.append(context)
        return context.new_page()

    def gm(self, fight="Test", size=LAPTOP, touch=False):
        """On a fight's screen or, with `fight=None`, the start page."""
        page = self.blank(size, touch)
        page.goto(f"{self._server.url}/gm?token={TOKEN}")
        if fight:
            page.locator(".fights").get_by_text(fight, exact=True).click()
            connected(page)
        return page

    def invitation(self, gm):
        dialog = opened(gm, "Players")
        link = dialog.get_by_label("The link").or_(dialog.get_by_role("link", name="open the invitation"))
        path = urlsplit(link.get_attribute("href") or link.input_value()).path
        close(gm)
        return self._server.url + path

    def phone(self, invitation, name=None):
        page = self.blank(PHONE, touch=True)
        page.goto(invitation)
        connected(page)
        if name:
            settled(page)
            button(page, name).tap()
            expect(page.locator(".self summary > b")).to_have_text(name)
            settled(page)
        return page

    def display(self, invitation, size=TV):
        page = self.blank(size)
        page.goto(f"{invitation}?display=yes")
        connected(page)
        return page

    def allow(self, *patterns):
        """Chromium logs each refused or failed request, so a test names those that it means to cause."""
        self._allowed += patterns

    def unexpected_errors(self):
        return [text for text in self._errors if not any(re.search(ok, text) for ok in self._allowed)]

    def close(self):
        for context in self._contexts:
            context.close()


def connected(page):
    expect(page.locator("body")).to_have_attribute("data-connected", "yes")


def settled(page):
    """Wait, as a person would, until the page would not take a press for half of a double tap."""
    page.wait_for_load_state()
    page.evaluate(
        """() => new Promise(function check(done) {
            "settling" in document.body.dataset ? setTimeout(check, 20, done) : done();
        })"""
    )


def hold_still(page):
    """Stop the page's clock, which then moves only by `page.clock.run_for`."""
    page.clock.install()
    page.reload()
    if page.locator("body[data-live]").count():
        connected(page)
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 2)


@contextmanager
def delayed(page, pattern):
    """Requests to these addresses wait until the block ends."""
    held, waiting = [], [True]
    page.route(pattern, lambda route: held.append(route) if waiting else route.continue_())
    yield
    waiting.clear()
    for route in held:
        route.continue_()


def click(control):
    """A deliberate click, on something that the person has had time to see."""
    control.wait_for()
    settled(control.page)
    control.click()


def button(within, name):
    """The button whose name begins with these words."""
    return within.get_by_role("button", name=re.compile(rf"^{re.escape(name).replace('/', '.')}(?![\w,])"))


def press(page, name, within="body"):
    click(button(page.locator(within), name))


def lane(gm, name):
    return gm.locator(".lane").filter(has=gm.get_by_role("button", name=name, exact=True))


def hp(gm, name):
    return button(gm, f"Damage or heal {name}:")


def headline(page):
    return page.locator("#now h2, .status h1, .spot h1")


def latest(gm):
    """What undo would take back: the last thing done."""
    return gm.locator('[data-do="undo"] small')


def opened(page, name):
    """The dialog that this button opens."""
    click(button(page, name))
    return dialog(page)


def dialog(page):
    expect(page.locator("dialog")).to_be_visible()
    return page.locator("dialog")


def sheet(gm, name):
    click(gm.locator(".title").get_by_role("button", name=name, exact=True))
    expect(gm.locator("dialog[open] h2")).to_have_text(name)
    return dialog(gm)


def close(page):
    click(page.get_by_role("button", name="Close", exact=True))


def letter_of(gm, *names):
    """The keys that the damage dialog shows for these targets."""
    press(gm, "Damage or heal", ".tools")
    form = dialog(gm)
    letters = [form.locator(f'[name=who][value="{name}"]').get_attribute("data-letter") for name in names]
    close(gm)
    return letters


def submit(page, name):
    """Press a dialog's button, and see that it was not refused."""
    click(dialog(page).get_by_role("button", name=name, exact=True))
    expect(page.locator("dialog[open]")).to_have_count(0)


def fill(form, **values):
    """Fields by their names; `_` is the first without one."""
    for name, value in values.items():
        field = form.locator(f'[name="{name}"]').first
        if isinstance(value, bool):
            field.set_checked(value)
        elif field.evaluate("field => field.matches('select')"):
            field.select_option(value)
        else:
            field.fill(str(value))
