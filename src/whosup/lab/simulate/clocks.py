"""Which tables, kernel and referee go with which clock."""

from collections.abc import Callable
from typing import NamedTuple

from whosup.engine.clocks.count.timing import CountTiming
from whosup.lab.simulate.count_kernel import play_on_count
from whosup.lab.simulate.count_referee import CountReferee
from whosup.lab.simulate.count_tables import count_tables
from whosup.lab.simulate.fighters import Cast
from whosup.lab.simulate.layout import Lanes, Tables
from whosup.lab.simulate.referee import Referee
from whosup.lab.simulate.round_kernel import play_in_rounds
from whosup.lab.simulate.round_referee import RoundReferee
from whosup.lab.simulate.round_tables import round_tables
from whosup.rules.rule import Rule


class Simulator(NamedTuple):
    tables: Callable[[Cast], Tables]
    kernel: Callable[[Tables, Lanes, int, int], None]
    referee: type[Referee]


def simulator_of(rule: Rule) -> Simulator:
    if isinstance(rule.clock, CountTiming):
        return Simulator(count_tables, play_on_count, CountReferee)
    return Simulator(round_tables, play_in_rounds, RoundReferee)
