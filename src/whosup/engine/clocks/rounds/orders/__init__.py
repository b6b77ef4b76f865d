"""Orders within a round. Every module here is loaded, and a rule picks an order by its section's name."""

from importlib import import_module
from pkgutil import iter_modules

from whosup.engine.clocks.rounds.orders.base import ORDERS

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

__all__ = ["ORDERS"]
