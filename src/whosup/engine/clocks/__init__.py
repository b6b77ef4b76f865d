"""Clocks say whose turn it is. A rule file picks one by the name of a section."""

from whosup.engine.clocks.base import Clock
from whosup.engine.clocks.count.clock import CountClock
from whosup.engine.clocks.rounds.clock import RoundClock
from whosup.engine.clocks.rounds.orders import ORDERS

CLOCKS: list[type[Clock]] = [CountClock, RoundClock]
SECTIONS = {clock.key: clock.section for clock in CLOCKS} | {order.key: order.section for order in ORDERS}
