"""What a rule does: exact odds, tuning, simulation and duels. No running fight depends on this."""

from collections.abc import Callable
from importlib.util import find_spec

from whosup.errors import Refused

Progress = Callable[[int, int], None]
"""Told how many are done, of how many. It may raise, to stop the work."""


def need(module: str, purpose: str) -> None:
    """Refuse, and say how to get it, if a package of the lab extra is missing."""
    if find_spec(module) is None:
        raise Refused(
            f'{purpose} needs the lab extra; add it with: pip install ".[lab]" in the whosup folder'
        )
