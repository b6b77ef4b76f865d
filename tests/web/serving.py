"""Servers of a test's own, and the people at them. Everything goes over real sockets."""

import html
import json
import re
import signal
import ssl
import subprocess
import sys
import zlib
from contextlib import ExitStack, contextmanager
from threading import Thread
from urllib.parse import quote

import httpx
from websockets.sync.client import connect

from whosup.web.serve import Server

TOKEN = "the-test-token"
PATIENCE = 60
"""Seconds after which a wait counts as a hang."""
# The default one loads every root certificate, for each client.
_NO_ROOTS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def unpacked(message):
    return message if isinstance(message, str) else zlib.decompress(message).decode()


def without_tokens(text):
    """A turn's token is random, so by chance it may hold a number that a test is looking for."""
    return re.sub(r"\b[0-9a-f]{20}\b", "TOKEN", text)


def rebuilt(old, change):
    """A region's HTML after a message, as static/live.js works it out."""
    if isinstance(change, str):
        return change
    pieces = old.split("<")
    return "<".join(part if isinstance(part, str) else "<".join(pieces[slice(*part)]) for part in change)


class Screen:
    """A page's socket. `sent` has each message's text, and `messages` has its regions made whole."""

    def __init__(self, socket):
        self.socket, self.sent, self.messages, self.regions = socket, [], [], {}
        self.until("")

    def until(self, text):
        while True:
            self.sent.append(unpacked(self.socket.recv(PATIENCE)))
            changes = json.loads(self.sent[-1])
            changed = {id: rebuilt(self.regions.get(id), change) for id, change in changes.items()}
            self.regions |= changed
            self.messages.append(message := json.dumps(changed, ensure_ascii=False))
            if text in html.unescape(message):
                return message


class Browser(httpx.Client):
    """It keeps cookies, names its origin as a page would, and remembers every answer."""

    def __init__(self, url, closing, trust=None):
        super().__init__(
            base_url=url,
            headers={"origin": url},
            verify=trust or _NO_ROOTS,
            trust_env=False,
            timeout=PATIENCE,
            follow_redirects=True,
            event_hooks={"response": [self._note]},
        )
        self.url, self.heard, self._closing, self._trust = url, [], closing, trust
        closing.callback(self.close)

    def _note(self, response):
        headers = [pair for pair in response.headers.items() if pair[0] not in ("date", "set-cookie")]
        heard = f"{response.status_code} {headers} {response.read().decode()}"
        # An invitation is random, and is only given back to the browser that sent it.
        self.heard.append(heard.replace(f"/play#{response.url.path.removeprefix('/join/')}", "/play"))

    def ok(self, path, /, **body):
        response = self.post(path, json=body)
        assert response.status_code == 200, response.text
        return response.json()

    def page(self, path):
        response = self.get(path)
        assert response.status_code == 200, response.text
        return html.unescape(response.text)

    def send_command(self, command, **more):
        return self.post("/play/commands", json={"command": command, **more})

    def turn(self):
        return re.search(r'data-token="(\w*)"', self.page("/play"))[1]

    def socket(self, path, headers=None, **options):
        cookie = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        headers = {"origin": self.url, "cookie": cookie} | (headers or {})
        opened = connect(
            f"ws{self.url.removeprefix('http')}{path}",
            additional_headers={name: value for name, value in headers.items() if value},
            **{"ssl": self._trust, "proxy": None, "max_queue": None, "close_timeout": 0.1} | options,
            open_timeout=PATIENCE,
            max_size=None,
        )
        return self._closing.enter_context(opened)

    def screen(self, path):
        return Screen(self.socket(f"{path}?compressed=yes"))


class Evening:
    """A running server as its GM has it: `api` sends the token, and `gm` has followed the link."""

    def __init__(self, link, closing):
        self.link, self.url, self._closing = link, link.partition("/gm")[0], closing
        self.port = int(self.url.rpartition(":")[2])
        self.api, self.gm = self.browser(), self.browser()
        self.api.headers = {"authorization": f"Bearer {TOKEN}"}
        assert self.gm.get(link, follow_redirects=False).status_code == 303

    def browser(self, url=None, trust=None):
        return Browser(url or self.url, self._closing, trust)

    def send(self, command, fight="Alley", **more):
        return self.api.post(f"{api_path(fight)}/commands", json={"command": command, **more})

    def play(self, commands, fight="Alley"):
        """A semicolon parts commands. Gives the last answer."""
        for command in commands.split(";"):
            response = self.send(command, fight)
            assert response.status_code == 200, f"{command}: {response.text}"
        return response.json()

    def fight(self, name="Alley", **query):
        response = self.api.get(api_path(name), params=query)
        assert response.status_code == 200, response.text
        return response.json()

    def hp(self, who, fight="Alley"):
        return self.fight(fight)["combatants"][who]["hp"]

    def path(self, fight="Alley"):
        """Of the GM's screen, as the start page gives it."""
        return re.search(rf'href="(/fight/\w+)"><b>{re.escape(fight)}<', self.gm.page("/"))[1]

    def invitation(self):
        return re.search(r'"(https?://[^"]+/join/[\w-]+)"', self.gm.page("/seats"))[1]

    def phone(self, seat=None):
        phone = self.browser()
        phone.page(httpx.URL(self.invitation()).path)
        if seat:
            phone.ok("/play/seat", name=seat)
        return phone

    def returning(self, phone):
        """The same phone, after a restart on another port."""
        again = self.browser()
        again.cookies = phone.cookies
        return again

    def drain(self, *screens):
        """Put another fight on the table, and read each screen up to it."""
        self.play("rules dnd5e; add Zzyzx side=party lot=1 roll=1; start", "The end")
        for screen in screens:
            screen.until("Zzyzx")


def api_path(fight):
    return f"/api/fights/{quote(fight, safe='')}"


@contextmanager
def in_thread(host="127.0.0.1", port=0, **options):
    server = Server(host, port, **options)
    thread = Thread(target=server.play, daemon=True)
    thread.start()
    try:
        with ExitStack() as closing:
            evening = Evening(server.link, closing)
            evening.server = server
            yield evening
    finally:
        server.should_exit = True
        thread.join(PATIENCE)
    assert not thread.is_alive()


# The table is told that this is the computer's address, so that it opens no real one.
_ON_A_MADE_UP_LAN = """
import signal
from whosup.cli import main
from whosup.web import network
signal.signal(signal.SIGINT, signal.default_int_handler)
network.lan_addresses = lambda: ["127.0.0.2"]
main()
"""


@contextmanager
def in_process(program=(sys.executable, "-c", _ON_A_MADE_UP_LAN), **options):
    """`whosup serve` itself. Its `stop` presses Ctrl-C, and gives the exit code and the log."""
    command = [*program, "serve", "--port", "0", "--no-open"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, **pipes, **options) as process, ExitStack() as closing:

        def stop(how=signal.SIGINT):
            process.send_signal(how)
            log = process.communicate(timeout=PATIENCE)[1]
            return process.returncode, log

        closing.callback(process.kill)
        link = next((line.strip() for line in process.stdout if "/gm?token=" in line), None)
        assert link, process.stderr.read()
        evening = Evening(link, closing)
        evening.stop = stop
        yield evening
