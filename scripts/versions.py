"""Run a short test with the lowest versions that pyproject.toml allows, and with the newest Python.

python scripts/versions.py, in an environment with the test dependencies.
See docs/development/platforms.md.
"""

import argparse
import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
TEST_TOOLS = ["httpx", "hypothesis", "odfpy", "openpyxl", "pytest", "scipy", "trustme"]
# Between them these use every dependency.
SHORT_TEST = [
    "tests/cli/test_cli.py",
    "tests/files/test_workbooks.py",
    "tests/lab/reports/test_publish.py",
    "tests/lab/duel/test_duel_games.py",
    "tests/lab/simulate/test_machine.py",
    "tests/store/test_saved_formats.py",
    "tests/test_text.py",
    "tests/web/access/test_guard.py",
    "tests/web/test_api.py",
    "tests/web/test_network.py",
    "tests/web/test_workshop.py",
]


def run(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def uv(*arguments: str | Path) -> str:
    return run(sys.executable, "-m", "uv", *arguments)


def lowest(folder: Path) -> tuple[str | Path, Path]:
    """The oldest Python that is declared, and pins at the lower bounds."""
    python, pins = PROJECT["requires-python"].removeprefix(">="), folder / "lowest.txt"
    resolve = ["--resolution", "lowest-direct", "--all-extras", "--python-version", python]
    uv("pip", "compile", "pyproject.toml", *resolve, "--output-file", pins)
    return python, pins


def newest(folder: Path) -> tuple[str | Path, Path]:
    """The newest Python, and the pins that run.py installs."""
    run("micromamba", "create", "-q", "-y", "-p", folder / "python", "-c", "conda-forge", "python")
    return folder / "python" / "bin" / "python", ROOT / "requirements.lock"


TRIALS = {"lowest": lowest, "newest": newest}


def passes(trial: str) -> bool:
    with TemporaryDirectory() as name:
        base, pins = TRIALS[trial](folder := Path(name))
        uv("venv", "--python", base, folder / "venv")
        python = folder / "venv" / "bin" / "python"
        uv("pip", "install", "--python", python, "--constraint", pins, "--editable", ".[lab]", *TEST_TOOLS)
        installed = uv("pip", "freeze", "--python", python, "--exclude-editable").split()
        print(f"{trial}: {run(python, '--version').strip()}, with {' '.join(installed)}", flush=True)
        return subprocess.run([python, "-m", "pytest", "--tb=short", *SHORT_TEST], cwd=ROOT).returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", choices=TRIALS, help="by default, both")
    only = parser.parse_args().only
    results = {trial: passes(trial) for trial in ([only] if only else TRIALS)}
    for trial, passed in results.items():
        print(f"{trial}: {'passed' if passed else 'FAILED'}")
    sys.exit(not all(results.values()))


if __name__ == "__main__":
    main()
