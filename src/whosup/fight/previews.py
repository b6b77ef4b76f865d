"""What an action or a bid would do. Nothing here draws a die or changes the fight."""

from dataclasses import dataclass, replace

from whosup.errors import Refused
from whosup.fight import rolls, scores, timing
from whosup.fight.board import Board
from whosup.fight.state import Choice, Plan, Rank, Slot
from whosup.fight.view import Owed
from whosup.fight.viewer import Viewer
from whosup.rules.rule import Bids
from whosup.text import span

_POINTS_TRIED = 60
"""Fewer than the lab tries, since this is worked out for every phone while a fight waits."""
_BUYS_SHOWN = 5


@dataclass(frozen=True)
class Option:
    """An action that someone can take or declare."""

    label: str
    about: str
    result: str
    usual: bool
    dice: Owed | None
    """The real dice that they would roll for it."""


@dataclass(frozen=True)
class Buy:
    points: int
    cost: int
    left: int
    gains: str


@dataclass(frozen=True)
class Bidding:
    most: int
    price: int
    hp: int
    buys: tuple[Buy, ...]
    """The cheapest bid for each thing that a bid can get."""


def options(board: Board, slot: Slot) -> list[Option]:
    return board.once(("options", slot.id), lambda: _options(board, slot))


def _options(board: Board, slot: Slot) -> list[Option]:
    usual = board.usual_choice(slot)
    choices = [*map(Choice, board.rule.actions), *board.lead(slot).learned]
    return [_option(board, slot, usual if own.label == usual.label else own, usual) for own in choices]


def _option(board: Board, slot: Slot, choice: Choice, usual: Choice) -> Option:
    try:
        result, dice = (_on_count if board.rule.on_count else _in_rounds)(board, slot, choice)
    except Refused as error:
        result, dice = error.cause, None
    return Option(choice.label, board.rule.actions[choice.action].about, result, choice is usual, dice)


def _on_count(board: Board, slot: Slot, choice: Choice) -> tuple[str, Owed | None]:
    rule, lead = board.rule, board.lead(slot)
    plan = Plan(board.now.count, lead.stats | choice.stats, choice.action, late=slot.spent)
    owed = tuple(name for name in timing.needs(rule, plan) if rule.rolls[name].each == "action")
    ways = timing.possible(board, replace(slot, owed=owed), plan)
    asked = owed and board.stat(lead, "real") and not slot.queue
    dice = Owed.of(rolls.pool(board, slot, rule.rolls[owed[0]], plan.stats)) if asked else None
    if not ways:
        return "by the roll", dice
    lands, following = (span([getattr(way, key) for way in ways]) for key in ("lands", "next"))
    if all(way.lands == plan.since for way in ways):
        return f"next on {following}", dice
    return f"lands on {lands}" + ("" if lands == following else f", next on {following}"), dice


def _in_rounds(board: Board, slot: Slot, choice: Choice) -> tuple[str, None]:
    rule, action = board.rule, board.rule.actions[choice.action]
    env = rule.env(board.lead(slot).stats | choice.stats)
    if board.now.phase == "declare":
        return f"{adds:+}" if (adds := action.adds(env)) else "", None
    if slot.score is None or board.now.round == 0:
        return "", None
    paid = turn.paid if (turn := board.begun(slot)) else 0
    spent = max(0, slot.spent + action.cost(env) - paid)
    number = rule.rounds.turn(scores.score_env(board, slot), slot.score, slot.taken, spent)
    if number is None:
        return "last turn this round" if slot.taken > 1 or spent else "", None
    return "bonus turn to come" if rule.rounds.bonus else f"next on {number}", None


def bidding(board: Board, viewer: Viewer, slot: Slot) -> Bidding | None:
    """What this slot can buy, against the rivals and the bids that the viewer knows of."""
    bids, most = board.rule.bids, board.may_bid(slot)
    if bids is None or board.now.phase != "bids" or not most:
        return None
    env = board.rule.env(board.lead(slot).stats)
    hp, price = int(env["hp"]), bids.cost(env, 1)
    try:
        gains = _gains(board, viewer, slot, most, bids)
    except Refused:
        gains = []
    # The cheapest few, and always the best that money can buy.
    shown = gains if len(gains) <= _BUYS_SHOWN else [*gains[: _BUYS_SHOWN - 2], *gains[-2:]]
    return Bidding(most, price, hp, tuple(Buy(n, n * price, hp - n * price, gain) for n, gain in shown))


def _turns(board: Board, slot: Slot, points: int) -> list[scores.Coming]:
    if slot.score is None:
        return []
    score = slot.score - board.rule.rounds.sign * points
    return board.once(
        ("turns", slot.id, score),
        lambda: list(scores.coming(board, slot, scores.score_env(board, slot), score)),
    )


def _gains(board: Board, viewer: Viewer, slot: Slot, most: int, bids: Bids) -> list[tuple[int, str]]:
    if slot.score is None:
        return []
    had = _turns(board, slot, 0)
    rivals: list[tuple[Rank, str]] = []
    sealed, unrolled, caveat = bids.sealed and not viewer.gm, False, ""
    for other in board.slots.values():
        name = viewer.name(board, other.id)
        if name and board.stands(other) and board.side(other) != board.side(slot):
            unrolled = unrolled or other.score is None
            if sealed and bids.who(board.env(other)):
                caveat = " unless they outbid you"
            turns = _turns(board, other, 0 if sealed else other.offer or 0)
            rivals += [(turn.rank, name) for turn in turns[:1] if not had or turn.rank < had[0].rank]
    rivals.sort()
    gains = []
    for points in range(1, min(most, _POINTS_TRIED) + 1):
        turns = _turns(board, slot, points)
        passed = [name for rank, name in rivals if turns and turns[0].rank < rank]
        rivals = rivals[: len(rivals) - len(passed)]
        words = (
            [f"before {passed[0] if rivals or unrolled or caveat else 'every foe'}{caveat}"] if passed else []
        )
        if len(turns) > len(had):
            words.append("bonus turn" if turns[-1].kind == "bonus" else "another turn" if had else "a turn")
        gains += [(points, ", ".join(words))] if words else []
        had = turns
    return gains
