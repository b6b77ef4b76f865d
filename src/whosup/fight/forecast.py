"""The turns and landings to come, as far as they are known."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from heapq import merge
from itertools import islice, tee
from typing import Literal, NamedTuple

from whosup.errors import Refused
from whosup.fight import scores
from whosup.fight.board import Board
from whosup.fight.count import LANDING, TURN
from whosup.fight.state import Rank, Slot, State

_MOST = 120


class Step(NamedTuple):
    slot: int
    rank: Rank
    number: int | None
    """The count, or the number that the turn is on. None while it hangs on a roll."""
    kind: Literal["turn", "bonus", "surprise", "landing", "roll"]
    why: str = ""
    nth: int = 1
    """Which of their turns this round it is."""
    next_round: bool = False
    tied: bool = False
    sure: bool = True
    """No missing roll or open bid could put anything else here."""


def forecast(board: Board, slots: list[Slot]) -> list[Step]:
    """What these slots have to come, in order."""
    if board.now.phase not in ("turns", "bids"):
        return []
    slots = [slot for slot in slots if board.stands(slot)]
    steps = _merged(board, slots)
    if len(steps) < _MOST and _order_repeats(board):
        steps += [step._replace(next_round=True) for step in _next_round(board, slots)[: _MOST - len(steps)]]
    numbers = Counter((step.next_round, step.rank[:2]) for step in steps if step.number is not None)
    first_roll = next((place for place, step in enumerate(steps) if step.kind == "roll"), len(steps))
    known = first_roll if board.now.phase == "turns" else 0
    return [
        step._replace(
            tied=step.number is not None and numbers[step.next_round, step.rank[:2]] > 1,
            sure=place < known,
        )
        for place, step in enumerate(steps)
    ]


def _merged(board: Board, slots: list[Slot]) -> list[Step]:
    # Only the soonest can be among the first steps, so a crowd costs little more than a sort.
    due = sorted((slot for slot in slots if slot.due), key=lambda slot: slot.due or ())[:_MOST]
    return list(islice(merge(*(_shared(board, slot) for slot in due), key=lambda step: step.rank), _MOST))


def _shared(board: Board, slot: Slot) -> Iterator[Step]:
    """Each viewer reads a copy of one iterator, so a step is worked out once, and only if it is reached."""
    kept = board.once(("steps", slot.id), lambda: [_steps(board, slot)])
    kept[0], copy = tee(kept[0])
    return copy


def _steps(board: Board, slot: Slot) -> Iterator[Step]:
    due = slot.due or ()
    if slot.owed:
        yield Step(slot.id, due, None, "roll", slot.why)
    elif board.rule.on_count and slot.next is not None:
        if slot.landing and due[1] == LANDING:
            yield Step(slot.id, due, slot.landing.count, "landing", slot.why)
        yield Step(slot.id, (slot.next, TURN, *due[2:]), slot.next, "turn", slot.why)
    elif slot.score is not None:
        try:
            for turn in scores.coming(board, slot, scores.score_env(board, slot), slot.score):
                yield Step(slot.id, turn.rank, turn.number, turn.kind, scores.why(slot, turn), turn.taken + 1)
        except Refused:
            # A formula that fails on a later turn is reported when that turn comes.
            return


def _order_repeats(board: Board) -> bool:
    """Nothing is rolled, bid or declared between this round and the next."""
    rule = board.rule
    if rule.on_count or board.now.phase != "turns" or rule.rounds.declare != "no" or not rule.rounds.live:
        return False
    bids_to_come = rule.bids and not (rule.bids.once and board.now.bids_held)
    return not bids_to_come and all(roll.each == "fight" for roll in rule.rolls.values())


def _next_round(board: Board, slots: list[Slot]) -> list[Step]:
    fresh = {
        slot.id: replace(slot, taken=0, spent=0, joined_after=None, held=None)
        for slot in slots
        if not slot.owed
    }
    now = replace(board.now, round=board.now.round + 1, up=None, paused=())
    later = Board(board.rule, State(now=now, combatants=board.combatants, slots=fresh))
    owing = [Step(slot.id, (), None, "roll", slot.why) for slot in slots if slot.owed and not slot.due]
    firsts = (next(_steps(later, slot), None) for slot in fresh.values())
    return owing + sorted(filter(None, firsts), key=lambda step: step.rank)
