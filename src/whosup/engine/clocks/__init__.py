"""Clocks say whose turn it is. A rule file picks one by the name of a section."""

from whosup.engine.clocks.base import Clock
from whosup.engine.clocks.count.clock import CountClock
from whosup.engine.clocks.rounds.clock import RoundClock

CLOCKS: list[type[Clock]] = [CountClock, RoundClock]
SECTIONS = {
    key: section
    for clock in CLOCKS
    for key, section in {clock.key: clock.section, **clock.more_sections}.items()
}
