"""An initiative tracker and balance lab for game masters who change the rules."""

from whosup.api import Fight, SavedFights
from whosup.errors import Refused

__all__ = ["Fight", "Refused", "SavedFights"]
