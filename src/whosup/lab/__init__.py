"""What a rule does: exact odds, tuning, simulation and duels. No running fight depends on this."""

import os
import sys
from collections.abc import Callable
from importlib.util import find_spec

from whosup.errors import Refused

Progress = Callable[[int, int], None]
"""Told how many are done, of how many. It may raise, to stop the work."""


def need(module: str, purpose: str) -> None:
    """Refuse, and say how to get it, if a package of the lab extra is missing."""
    if find_spec(module) is not None:
        return
    if getattr(sys, "frozen", False):
        raise Refused(f"{purpose} needs a part of the lab that this copy of whosup was built without")
    if os.environ.get("WHOSUP_STARTED_BY") == "run.py":
        # It has tried already, so pip would do no better.
        raise Refused(
            f"{purpose} needs a part of the lab that could not be installed on this computer; "
            "docs/reference/installing.md, in the whosup folder, says why"
        )
    raise Refused(f'{purpose} needs the lab extra; add it with: pip install ".[lab]" in the whosup folder')
