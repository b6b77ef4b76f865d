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
import subprocess
import tomllib
import venv
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
LOCK = ROOT / "requirements.lock"
VENV = ROOT / ".venv-run"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "installed.txt"

# From least to most. Each includes those before it.
NEEDS = ["playing", "the extras", "testing"]
PLAYING_COMMANDS = ("play", "rules", "fights", "roster", "log")
# The headless shell comes first because it opens pages much faster than a whole browser does.
BROWSERS = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
)


def need_of(command: str, has_extras: bool) -> str:
    if command == "test":
        return "testing"
    plays = command in PLAYING_COMMANDS or command.startswith("-")
    return "playing" if plays or not has_extras else "the extras"


def installed(fingerprint: str) -> list[str]:
    """The needs that are met, if the environment was made from the present pins."""
    if not (STAMP.exists() and PYTHON.exists()):
        return []
    stamp = STAMP.read_text(encoding="utf-8").splitlines()
    return stamp[1:] if stamp[:1] == [fingerprint] else []


def install(need: str, extras: list[str], afresh: bool) -> None:
    # Debian's Python can come with pip and yet without the means to copy it into a venv.
    own_pip = find_spec("ensurepip") is not None
    if afresh:
        venv.create(VENV, clear=True, symlinks=os.name != "nt", with_pip=own_pip)
    pip = [str(PYTHON), "-m", "pip"] if own_pip else [sys.executable, "-m", "pip", "--python", str(PYTHON)]
    # As constraints the pins fix versions and install nothing; as requirements they install it all.
    pins = ["--requirement" if need == "testing" else "--constraint", LOCK.name]
    project = f".[{','.join(extras)}]" if need == "the extras" else "."
    options = ["--quiet", "--disable-pip-version-check", *pins, "--editable", project]
    # Standard input and output are whosup's: one may hold a fight, and the other its JSON.
    subprocess.run(
        [*pip, "install", *options], cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=True
    )


def set_up(command: str) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = list(project.get("optional-dependencies", ()))
    need = need_of(command, bool(extras))
    # A venv does not survive a move, or a change of Python.
    made_from = [LOCK.read_text(encoding="utf-8"), project, ROOT, sys.version_info[:2]]
    fingerprint = hashlib.sha256(ascii(made_from).encode()).hexdigest()
    met = installed(fingerprint)
    if need in met:
        return
    print(f"Installing the packages for {need} into {VENV.name}. This is done once.", file=sys.stderr)
    try:
        install(need, extras, afresh=not met)
        STAMP.write_text("\n".join([fingerprint, *NEEDS[: NEEDS.index(need) + 1]]), encoding="utf-8")
    except subprocess.CalledProcessError:
        # Numba is often late for a new Python, and the table should not wait for it.
        if command == "serve" and need == "the extras":
            print("The lab was not installed, so the workshop will have no charts.", file=sys.stderr)
            set_up("play")
            return
        sys.exit("The packages were not installed. They are downloaded, so check the network and try again.")
    except (OSError, ValueError) as error:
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
        print("Chromium was not downloaded. Install it, or set WHOSUP_CHROMIUM.", file=sys.stderr)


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
        hand_over(["whosup", *arguments])


if __name__ == "__main__":
    main()
