"""In rounds: a slot's score and the turns that it earns. Nothing here changes the fight."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from whosup.fight import rolls
from whosup.fight.board import Board, Env
from whosup.fight.state import Kind, Rank, Slot
from whosup.formula.explain import explain, signed, verdict
from whosup.rules.fields import Value


class Coming(NamedTuple):
    """A turn still to come, and what its owner will have taken and spent by then."""

    rank: Rank
    number: int
    kind: Kind
    taken: int
    spent: int


def score_env(board: Board, slot: Slot, stats: Mapping[str, Value] | None = None) -> Env:
    stats = board.lead(slot).stats if stats is None else stats
    rule = board.rule
    adds = sum(rule.actions[c.action].adds(rule.env({**stats, **c.stats})) for c in slot.declared)
    declared_with = slot.declared[0].stats if slot.declared else {}
    return board.env(slot, {**stats, **declared_with}) | {"declared": adds}


def usual_cost(board: Board, slot: Slot) -> int:
    """What a turn costs when no action is chosen for it."""
    return board.rule.default_action.cost(board.env(slot))


def acts_in_surprise(board: Board, slot: Slot, env: Env, score: int) -> bool:
    test = board.rule.surprise.get(board.now.surprise)
    return not slot.surprised or slot.opportunist or bool(test and test(env | {"score": score}))


def surprise_verdict(board: Board, slot: Slot) -> tuple[bool, str]:
    """Whether a surprised slot acts in the surprise round, and why."""
    test = board.rule.surprise.get(board.now.surprise)
    if slot.opportunist:
        return True, "named by the GM"
    if test is None or slot.score is None:
        return False, "surprised"
    env = score_env(board, slot) | {"score": slot.score}
    return bool(test(env)), verdict(test.tree, env)


def coming(board: Board, slot: Slot, env: Env, score: int) -> Iterator[Coming]:
    """The turns left this round on `score`, if each costs the usual."""
    rounds, surprise = board.rule.rounds, board.now.round == 0
    if surprise and not acts_in_surprise(board, slot, env, score):
        return
    taken, spent, cost = slot.taken, slot.spent, usual_cost(board, slot)
    if board.begun(slot) and not slot.held:
        spent += cost
    tie = board.tie(slot, env | {"score": score})
    while not (surprise and taken) and (number := rounds.turn(env, score, taken, spent)) is not None:
        rank = (taken if rounds.in_passes else 0, rounds.sign * number, *tie)
        if slot.joined_after is None or rank > slot.joined_after:
            kind: Kind = "surprise" if surprise else "bonus" if taken and rounds.bonus else "turn"
            yield Coming(rank, number, kind, taken, spent)
        taken, spent = taken + 1, spent + cost


def possible_scores(board: Board, slot: Slot) -> list[tuple[Env, int]] | None:
    """Each score that owed dice could give, or None if there are too many to try."""
    falls, env = rolls.outcomes(board, slot), score_env(board, slot)
    if falls is None:
        return None
    return [(env | fall, board.rule.rounds.score(env | fall) + slot.bid + slot.adjust) for fall in falls]


def working(board: Board, slot: Slot, env: Env) -> str:
    return explain(board.rule.rounds.score.tree, env, rolls.shown(slot))


def why(slot: Slot, turn: Coming | None = None) -> str:
    """The score's sum, then what the bid, the GM and earlier turns have done to it."""
    changes = [(slot.bid, "bid"), (slot.adjust, "by the GM")]
    text = slot.why + "".join(f", {'+' if n > 0 else '−'}{abs(n)} {cause}" for n, cause in changes if n)
    if turn and slot.score is not None and turn.number != slot.score:
        text += f"; turn {turn.taken + 1} on {signed(turn.number)}"
    return text
