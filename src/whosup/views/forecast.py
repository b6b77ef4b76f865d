"""The turns and stops to come, as far as they are known."""

from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import merge
from itertools import islice, takewhile

from whosup.engine.board import Board
from whosup.engine.clocks.base import Step
from whosup.engine.schedule import Scheduled
from whosup.engine.state import Slot

_MOST = 120
_FIRST = 4


def forecast(board: Board, slots: list[Slot], events: Sequence[Scheduled] = ()) -> list[Step]:
    """What these slots have to come, in order, with these events among it."""
    slots = list(filter(board.stands, slots))
    # Only the soonest can be among the first steps, so a crowd costs little more than a sort.
    due = sorted((slot for slot in slots if slot.due), key=lambda slot: slot.due or ())[:_MOST]
    steps = list(islice(merge(*(_steps(board, slot) for slot in due), key=lambda step: step.rank), _MOST))
    if not (board.clock.by_rank or board.clock.numbered):
        # Only lots rank these, and a list shuffled by lot would read as an order.
        steps.sort(key=lambda step: (step.rank.untied, step.slot))
    if len(steps) < _MOST:
        steps += [step._replace(next_round=True) for step in board.clock.next_round(board, slots)][
            : _MOST - len(steps)
        ]
    for stop in filter(None, (board.clock.foresee(board, event) for event in events)):
        if not stop.next_round or any(step.next_round for step in steps):
            later = (
                at for at, s in enumerate(steps) if (s.next_round, s.rank) > (stop.next_round, stop.rank)
            )
            steps.insert(next(later, len(steps)), stop)
    sharing = Counter((step.next_round, step.rank.untied) for step in steps if step.number is not None)
    known = len([*takewhile(lambda step: step.kind != "roll", steps)]) if board.now.phase == "turns" else 0
    return [
        step._replace(
            tied=step.number is not None and sharing[step.next_round, step.rank.untied] > 1,
            sure=step.sure and place < known,
        )
        for place, step in enumerate(steps)
    ]


def _steps(board: Board, slot: Slot) -> Iterator[Step]:
    """A slot may have a thousand turns, so those after the first few are worked out only if reached."""
    if slot.owed and slot.due:
        yield Step(slot.id, slot.due, None, "roll", slot.why)
        return
    yield from (first := board.recall(_first_steps, slot.id))
    if len(first) == _FIRST:
        yield from islice(board.clock.steps(board, slot), _FIRST, None)


def _first_steps(board: Board, id: int) -> list[Step]:
    return list(islice(board.clock.steps(board, board.slots[id]), _FIRST))
