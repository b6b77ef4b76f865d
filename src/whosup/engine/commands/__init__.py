"""The commands that every rule has. Importing a module registers its commands, as it does a clock's."""

from whosup.engine.commands import (  # noqa: F401
    bids,
    combatants,
    counters,
    dice,
    effects,
    events,
    free_rolls,
    health,
    order,
    screens,
    turns,
)
from whosup.engine.verbs import VERBS

__all__ = ["VERBS"]
