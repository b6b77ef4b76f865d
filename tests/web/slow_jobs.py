"""Work for the workshop's workers that lasts for as long as a test likes. They import it by name."""

import os
import time
from pathlib import Path

from whosup.lab.reports.report import Report


def held(folder, progress):
    """Writes its process's id in `began`, and ends once there is a `go`."""
    (Path(folder) / "writing").write_text(str(os.getpid()))
    (Path(folder) / "writing").replace(Path(folder) / "began")
    while not (Path(folder) / "go").exists():
        progress(1, 4)
        time.sleep(0.02)
    return "let go"


def held_study(bench, options, progress):
    return Report(held(options["folder"], progress), {})


def echo(value, progress):
    print("a stray print", flush=True)
    return value


def crash(bench, options, progress):
    os._exit(1)


def fault(bench, options, progress):
    raise ZeroDivisionError
