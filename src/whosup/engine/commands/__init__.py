"""The commands that every rule has. Importing a module registers its commands, as it does a clock's."""

from whosup.engine.commands import bids, combatants, dice, effects, health, order, turns
from whosup.engine.verbs import VERBS

__all__ = ["VERBS", "bids", "combatants", "dice", "effects", "health", "order", "turns"]
