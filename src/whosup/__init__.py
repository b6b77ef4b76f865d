"""An initiative tracker and balance lab for game masters who change the rules."""

from importlib import import_module
from typing import TYPE_CHECKING

from whosup.errors import Refused

if TYPE_CHECKING:
    from whosup.api import Fight, SavedFights

__all__ = ["Fight", "Refused", "SavedFights"]


def __getattr__(name: str) -> object:
    """The API is loaded on first use, so that the engine can be imported where there is no SQLite."""
    if name in __all__:
        return getattr(import_module("whosup.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
