"""Build a copy of whosup that needs no Python, for the system that this runs on.

    python scripts/bundle.py [--no-lab]

It needs only Python 3.11 or later, and leaves a folder and an archive of it in dist/.
"""

import argparse
import os
import platform
import shutil
import subprocess
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYINSTALLER = "pyinstaller>=6.10,<7"


def build(name: str, lab: bool) -> Path:
    """PyInstaller takes in whatever it can import, so each kind of bundle has an environment of its own."""
    work, folder = ROOT / "build" / name, ROOT / "dist" / name
    venv.create(work / "venv", clear=True, with_pip=True)
    python = work / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    pip = ["pip", "install", "--quiet", "--no-compile", "--constraint", "requirements.lock"]
    subprocess.run([python, "-m", *pip, ".[lab]" if lab else ".", PYINSTALLER], cwd=ROOT, check=True)
    places = ["--workpath", str(work), "--distpath", str(folder.parent)]
    pyinstaller = ["PyInstaller", "--noconfirm", "--clean", *places, "scripts/bundling/whosup.spec"]
    subprocess.run([python, "-m", *pyinstaller, "--", name], cwd=ROOT, check=True)
    for file in ("README.md", "LICENSE"):
        shutil.copy(ROOT / file, folder)
    for inner in ("docs", "examples"):
        shutil.copytree(ROOT / inner, folder / inner)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description="Build a copy of whosup that needs no Python.")
    parser.add_argument("--no-lab", action="store_true", help="leave out charts, simulation and duels")
    lab = not parser.parse_args().no_lab
    system = platform.system().replace("Darwin", "macOS")
    folder = build(f"whosup-{system}-{platform.machine()}{'' if lab else '-no-lab'}".lower(), lab)
    # A ZIP file would lose the links between libraries that the other systems have.
    kind = "zip" if os.name == "nt" else "gztar"
    archive = shutil.make_archive(str(folder), kind, folder.parent, folder.name)
    print(f"Built {folder}, and packed it as {archive}")


if __name__ == "__main__":
    main()
