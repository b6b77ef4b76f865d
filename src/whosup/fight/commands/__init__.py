"""The command language. Importing each module registers its commands."""

from whosup.fight.commands import dice, health, lasting, openings, order, roster, turns
from whosup.fight.commands.registry import VERBS

__all__ = ["VERBS", "dice", "health", "lasting", "openings", "order", "roster", "turns"]
