"""What a bundle's program runs."""

import os
import runpy
import sys
from contextlib import suppress


def hide_bundled_libraries() -> None:
    """On Linux the browser would inherit the path to them, and might not start."""
    if sys.platform == "linux":
        os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG", "")
        # Our own child processes must then find the libraries afresh.
        os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"


def double_clicked() -> None:
    sys.argv += ["serve", "--open"]
    try:
        runpy.run_module("whosup", run_name="__main__")
    except SystemExit as ending:
        # Otherwise the window would close before anyone could read why.
        if ending.code:
            with suppress(EOFError):
                input("Press Enter to close this window.")
        raise


hide_bundled_libraries()
match sys.argv[1:]:
    case []:
        double_clicked()
    case ["-P", "-m", module]:
        # This is how whosup.files.children starts the workbook reader and the workshop's workers.
        runpy.run_module(module, run_name="__main__")
    case _:
        runpy.run_module("whosup", run_name="__main__")
