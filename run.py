"""Run whosup from this checkout, with nothing installed but Python and pip.

    python run.py play examples/hansen.fight    whosup, with any of its arguments
    python run.py test [ARGUMENTS]              the tests, with any of pytest's

Each first installs what it needs into .venv-run, at the versions in requirements.lock.
The tests use the Chromium or Chrome that WHOSUP_CHROMIUM names or PATH has, or else download one.
After changing the dependencies in pyproject.toml, run the command at the top of that file.
"""

import sys

# Before anything that an older Python lacks. Keep the file to syntax that 3.6 can parse.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(f"whosup needs Python 3.11 or later, and this is Python {sys.version.split()[0]}.")

import hashlib
import os
import shutil
import signal
import sqlite3
import subprocess
import sysconfig
import tomllib
import venv
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib.metadata import distributions
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent
LOCK = ROOT / "requirements.lock"
VENV = ROOT / ".venv-run"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PACKAGES = sysconfig.get_path("purelib", "venv", {"base": str(VENV)})
STAMP = VENV / "installed.txt"
LOG = VENV / "pip.log"
# Debian's Python can come with pip and yet without the means to copy it into a venv.
OWN_PIP = find_spec("ensurepip") is not None

# From least to most. Each includes those before it.
NEEDS = ["playing", "the lab", "testing"]
PLAYING_COMMANDS = ("play", "rules", "fights", "roster", "log", "backup", "restore")
# What the lab's packages are for, in the order in which they are installed.
LAB_PARTS = {
    "numpy": "odds for large fights",
    "llvmlite": "simulated fights",
    "vl-convert-python": "charts",
    "numba": "duels",
}
# The headless shell comes first because it opens pages much faster than a whole browser does.
BROWSERS = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
)


def say(words: str, end: str = "\n") -> None:
    # Standard output is whosup's, and may be about to hold JSON.
    print(words, end=end, file=sys.stderr, flush=True)


def need_of(command: str) -> str:
    if command == "test":
        return "testing"
    return "playing" if command in PLAYING_COMMANDS or command.startswith("-") else "the lab"


def installed(fingerprint: str) -> list[str]:
    """The needs that are met, if the environment was made from the present pins."""
    if not (STAMP.exists() and PYTHON.exists()):
        return []
    stamp = STAMP.read_text(encoding="utf-8").splitlines()
    return stamp[1:] if stamp[:1] == [fingerprint] else []


def note_installed(fingerprint: str, need: str) -> None:
    STAMP.write_text("\n".join([fingerprint, *NEEDS[: NEEDS.index(need) + 1]]), encoding="utf-8")


def run_step(step: str, command: list[str]) -> bool:
    """Name the step, and add a dot each second until its command ends. Return whether it succeeded."""
    say(f"  {step} ", end="")
    with LOG.open("wb") as log:
        process = subprocess.Popen(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    while process.poll() is None:
        say(".", end="")
        with suppress(subprocess.TimeoutExpired):
            process.wait(1)
    say("")
    return not process.returncode


def pip_install(step: str, *arguments: str) -> bool:
    pip = [str(PYTHON), "-m", "pip"] if OWN_PIP else [sys.executable, "-m", "pip", "--python", str(PYTHON)]
    options = ["--quiet", "--disable-pip-version-check", "--constraint", LOCK.name]
    return run_step(step, [*pip, "install", *options, *arguments])


def give_up(why: str) -> NoReturn:
    say(LOG.read_text(encoding="utf-8", errors="replace"))
    sys.exit(why)


def make_environment() -> None:
    venv.create(VENV, clear=True, symlinks=os.name != "nt")
    if OWN_PIP and not run_step("Getting ready", [str(PYTHON), "-I", "-m", "ensurepip"]):
        give_up(f"{VENV} cannot be set up.")


def install_lab(requirements: list[str]) -> bool:
    """Install each part that is made for this computer. Return False if the network is to blame for any."""
    for package, purpose in LAB_PARTS.items():
        wanted = [entry for entry in requirements if entry.startswith(package)]
        # Building one of these from its source would take long, and then fail.
        worked = pip_install(f"The lab's {purpose}", "--only-binary", ":all:", *wanted)
        # pip fails alike for a package that is not made and for one that it cannot reach.
        if not worked and not pip_install("Checking the network", "--dry-run", "--ignore-installed", "lark"):
            return False
        # pip also succeeds when pyproject.toml leaves the package out for this kind of computer.
        if not any(distributions(name=package, path=[PACKAGES])):
            say(f"  {package} cannot be installed on this computer, so whosup will do without {purpose}.")
    return True


def install(need: str, fingerprint: str, lab: list[str]) -> None:
    met = installed(fingerprint)
    if need in met:
        return
    say(f"Installing what whosup needs into {VENV.name}. This is done once, and may take a few minutes.")
    if not met:
        make_environment()
    if need == "testing" or not met:
        # As constraints the pins only fix versions. As requirements they install the lab and the tools.
        tools = ["--requirement", LOCK.name] if need == "testing" else []
        if not pip_install("Everything" if tools else "The tracker", *tools, "--editable", "."):
            give_up("The packages were not installed. They are downloaded, so check the network and retry.")
        note_installed(fingerprint, "testing" if tools else "playing")
    if need == "the lab":
        if install_lab(lab):
            note_installed(fingerprint, need)
        else:
            say("The lab could not be downloaded. whosup will run without it, and try again next time.")


@contextmanager
def only_installer() -> Iterator[None]:
    """Wait for any other run that is installing, as after a second double click."""
    # SQLite is the standard library's one file lock that works alike on every system.
    with closing(sqlite3.connect(ROOT / f"{VENV.name}.lock", timeout=1)) as lock:
        for attempt in count():
            try:
                lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
                break
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                if not attempt:
                    say("whosup is being installed in another window. Waiting for that to finish.")
        yield


def set_up(command: str) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    # A venv does not survive a move, or a change of Python.
    made_from = [LOCK.read_text(encoding="utf-8"), project, ROOT, sys.version_info[:2]]
    fingerprint = hashlib.sha256(ascii(made_from).encode()).hexdigest()
    need = need_of(command)
    if need in installed(fingerprint):
        return
    try:
        with only_installer():
            install(need, fingerprint, project["optional-dependencies"]["lab"])
    except (OSError, ValueError, sqlite3.Error) as error:
        sys.exit(f"{VENV} cannot be set up: {error}")


def chromium() -> "str | None":
    """The browser to test in, unless it is to be Playwright's own."""
    named = os.environ.get("WHOSUP_CHROMIUM")
    if named:
        return shutil.which(named) or named
    return next(filter(None, map(shutil.which, BROWSERS)), None)


def set_up_browser() -> None:
    if chromium():
        return
    # This does nothing once the browser is there.
    download = [str(PYTHON), "-m", "playwright", "install", "chromium"]
    if subprocess.call(download, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        say("Chromium was not downloaded. Install it, or set WHOSUP_CHROMIUM.")


def hand_over(arguments: list[str]) -> None:
    # -P keeps a file in the user's folder from standing in for a module.
    command = [str(PYTHON), "-P", "-m", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    # Windows has no true exec. Ctrl-C reaches the child too, and is the child's to answer.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


def main() -> None:
    arguments = sys.argv[1:] or ["--help"]
    try:
        set_up(arguments[0])
        if arguments[0] == "test":
            set_up_browser()
    except KeyboardInterrupt:
        sys.exit("Stopped. The next run will finish setting up.")
    if arguments[0] == "test":
        os.chdir(ROOT)
        # More workers than a small machine has cores, since browser tests spend much of their time waiting.
        hand_over(["pytest", "--numprocesses=4", "--dist=worksteal", "-rfEs", *arguments[1:]])
    else:
        os.environ["WHOSUP_STARTED_BY"] = "run.py"
        hand_over(["whosup", *arguments])


if __name__ == "__main__":
    main()
