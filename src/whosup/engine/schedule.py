"""The GM's events, such as a grenade or a lair action. Each is a stop in the order that is nobody's."""

from dataclasses import dataclass, replace

from whosup.engine.board import Board
from whosup.engine.draft import Draft
from whosup.engine.records import Records
from whosup.engine.state import NOBODY, Moment, Stop


@dataclass(frozen=True)
class Scheduled:
    id: int
    title: str
    at: Moment
    repeat: bool = False
    """It comes again after each round, or round's worth of counts."""
    secret: bool = False


SCHEDULE = Records("schedule", Scheduled)


def upcoming(board: Board) -> list[Scheduled]:
    return sorted(board.table(SCHEDULE).values(), key=lambda event: (event.at, event.id))


def happen(draft: Draft, event: Scheduled) -> Stop:
    if event.repeat:
        again = event.at._replace(time=draft.now.time + draft.clock.round_length)
        draft.put(SCHEDULE, event.id, replace(event, at=again))
    else:
        draft.drop(SCHEDULE, event.id)
    draft.say(event.title, to="gm" if event.secret else "all", notice=True)
    return Stop(NOBODY, draft.now.time, event.title, event.title, secret=event.secret)
