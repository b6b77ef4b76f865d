"""Play a short evening on whosup as a GM gets it, on the system that this runs on.

    python scripts/try_out.py                       by the checkout's double-click start
    python scripts/try_out.py PROGRAM [--no-lab]    by a bundle's program

It needs only the standard library. whosup is started in an empty folder, with a data folder of its own.
"""

import argparse
import json
import os
import re
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar
from urllib.error import HTTPError
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

_T = TypeVar("_T")
ROOT = Path(__file__).resolve().parent.parent
LAUNCHER = ROOT / ("Start on Windows.bat" if os.name == "nt" else "Start on Mac.command")
PATIENCE = 300
"""Seconds after which a wait counts as a hang."""
INSTALL_PATIENCE = 1800
DUELLISTS = {
    "rule": "hp-bid",
    "text": (ROOT / "src/whosup/rules/builtin/hp-bid.toml").read_text(encoding="utf-8"),
    "party": "add Mira side=party hp=4 hit=100% deals=4\nadd Straw hp=4 hit=0% deals=1",
}


def until(get: Callable[[], _T | None], seconds: int = PATIENCE) -> _T:
    deadline = time.monotonic() + seconds
    while not (found := get()):
        assert time.monotonic() < deadline, "it took too long"
        time.sleep(0.2)
    return found


class Visitor:
    """A browser that has followed a link."""

    def __init__(self, link: str) -> None:
        self.url = "/".join(link.split("/")[:3])
        self._opener = build_opener(HTTPCookieProcessor(), ProxyHandler({}))
        self.get(link.removeprefix(self.url))

    def get(self, path: str, body: bytes | None = None) -> str:
        request = Request(self.url + path, body, {"origin": self.url, "content-type": "application/json"})
        try:
            with self._opener.open(request, timeout=PATIENCE) as response:
                return str(response.read().decode())
        except HTTPError as error:
            error.add_note(f"{path}: {error.read().decode()}")
            raise

    def post(self, path: str, /, **body: object) -> Any:
        return json.loads(self.get(path, json.dumps(body).encode()))


class Computer:
    """An empty folder, and a stand-in for the browser that writes down the links that it is to open."""

    def __init__(self, program: Path, folder: Path) -> None:
        self._program, self._folder, self._opened = program, folder, folder / "opened.txt"
        browser = folder / "browser.bat"
        into = f'>"{self._opened}"'
        browser.write_text(f"@{into} echo %*\n" if os.name == "nt" else f'#!/bin/sh\necho "$1" {into}\n')
        browser.chmod(0o755)
        self._env = os.environ | {"WHOSUP_HOME": str(folder / "data"), "BROWSER": str(browser)}

    def double_click(self) -> tuple[subprocess.Popen[bytes], str]:
        """Start whosup, and give the link that it opens."""
        self._opened.write_text("")
        process = subprocess.Popen([self._program], cwd=self._folder, env=self._env, stdin=subprocess.DEVNULL)

        def link() -> str:
            ended, opened = process.poll() is not None, self._opened.read_text().strip()
            assert opened or not ended, "whosup ended without opening the browser"
            return opened

        return process, until(link, INSTALL_PATIENCE)


def play_a_fight(gm: Visitor) -> None:
    """In Hansen's mail, Hua's first turn is on count 21."""
    for command in ("rules sr-roundless", "add Hua side=party reaction=7 dice=2 roll=8", "start", "act"):
        gm.post("/api/fights/Alley/commands", command=command)
    assert json.loads(gm.get("/api/fights/Alley"))["turns"][0]["start"] == 21
    [invitation, *_] = re.findall(r"/join/[\w-]+", gm.get("/seats"))
    phone = Visitor(gm.url + invitation)
    phone.post("/play/seat", name="Hua")
    assert re.search("You.{1,5}re up", phone.get("/play"))
    assert "Dagna" in gm.get(gm.post("/new", rule="hp-bid", example=True)["go"])


def read_a_workbook(gm: Visitor) -> None:
    fight = gm.post("/new", rule="dnd5e")["go"].removeprefix("/fight/")
    workbook = (ROOT / "tests/files/merged.xls").read_bytes()
    preview = gm.get(json.loads(gm.get(f"/uploads/roster?fight={fight}", workbook))["open"])
    assert all(name in preview for name in ("Ann", "Bob", "Orc"))


def ask_the_workshop(gm: Visitor, kind: str, **options: str) -> Any:
    job = f"/workshop/jobs/{gm.post('/workshop/jobs', **DUELLISTS, kind=kind, options=options)['id']}"
    return until(lambda: None if (answer := json.loads(gm.get(job)))["state"] == "running" else answer)


def use_the_lab(gm: Visitor) -> None:
    """Straw never hits, so Mira wins every fight."""
    assert "<svg" in gm.post("/workshop/preview", **DUELLISTS)["html"]
    for answer in (ask_the_workshop(gm, "simulate", fights="20000"), ask_the_workshop(gm, "duel")):
        assert re.search(r"(party|Mira) wins?[^.]* (100(\.0+)?%|every)", answer.get("html", "")), answer


def do_without_the_lab(gm: Visitor) -> None:
    preview = gm.post("/workshop/preview", **DUELLISTS)["html"]
    assert "<table" in preview
    for words in (preview, ask_the_workshop(gm, "simulate")["error"]["cause"]):
        assert "built without" in words and not re.search(r"\bpip\b", words), words


def passed(what: str) -> None:
    print(f"PASSED: {what}", flush=True)


def evening(computer: Computer, lab: bool) -> None:
    server, link = computer.double_click()
    gm = Visitor(link)
    try:
        passed("it starts, and opens the browser")
        play_a_fight(gm)
        passed("a fight, with a phone")
        read_a_workbook(gm)
        passed("a workbook")
        (use_the_lab if lab else do_without_the_lab)(gm)
        passed(f"the workshop, {'with a chart, a simulation and a duel' if lab else 'without the lab'}")
        second, second_link = computer.double_click()
        assert (second_link, second.wait(PATIENCE)) == (link, 0)
        passed("starting it again opens the same table")
    finally:
        gm.post("/stop")
    assert server.wait(PATIENCE) == 0
    passed("the page stops it")


def main() -> None:
    parser = argparse.ArgumentParser(description="Play a short evening on whosup as a GM gets it.")
    parser.add_argument("program", nargs="?", type=Path, default=LAUNCHER, help="a bundle's program")
    parser.add_argument("--no-lab", action="store_true", help="the bundle was built without the lab")
    arguments = parser.parse_args()
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        evening(Computer(arguments.program.resolve(), Path(folder)), not arguments.no_lab)


if __name__ == "__main__":
    main()
