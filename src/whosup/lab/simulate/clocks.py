"""Which part of the kernel's program, and which referee, go with which clock."""

from whosup.engine.clocks.count.timing import CountTiming
from whosup.lab.simulate.count_referee import CountReferee
from whosup.lab.simulate.fighters import Cast
from whosup.lab.simulate.lanes.clocks import LaneClock
from whosup.lab.simulate.lanes.count import CountLanes
from whosup.lab.simulate.lanes.melee import Melee
from whosup.lab.simulate.lanes.rounds import RoundLanes
from whosup.lab.simulate.referee import Referee
from whosup.lab.simulate.round_referee import RoundReferee


def clock_in_lanes(melee: Melee) -> LaneClock:
    return (CountLanes if isinstance(melee.rule.clock, CountTiming) else RoundLanes)(melee)


def refereed(cast: Cast, seed: int, fight: int, real: bool = False) -> Referee:
    """Play one fight on the fight engine."""
    referee = (CountReferee if isinstance(cast.rule.clock, CountTiming) else RoundReferee)(
        cast, seed, fight, real
    )
    referee.play()
    return referee
