"""What the round clock can tell without changing the fight."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import ceil

from whosup.engine.board import Board
from whosup.engine.clocks.base import ClockQueries, Position, Step
from whosup.engine.clocks.rounds.earning import Earned, Earning, score_env, surprise_verdict
from whosup.engine.clocks.rounds.orders import ORDERS
from whosup.engine.clocks.rounds.orders.score import ScoreOrder
from whosup.engine.clocks.rounds.state import PLACES, PROGRESS, RoundPlace, RoundsSection
from whosup.engine.state import BEFORE_ALL, NOW, Choice, Moment, Now, Rank, Slot, State, Tie
from whosup.errors import Refused
from whosup.formula.explain import signed
from whosup.formula.tree import Node, number
from whosup.rules.build import Linker
from whosup.rules.declared import Mistake
from whosup.rules.rule import Rule

_UNSPENT = "this does nothing until rounds.number or rounds.has_turn uses spent"


def why(place: RoundPlace, slot: Slot, turn: Earned | None = None) -> str:
    """The sum behind a score, then what a bid, the GM and earlier turns have done to it."""
    changes = [(place.bid, "bid"), (place.adjust, "by the GM")]
    text = slot.why + "".join(f", {'+' if n > 0 else '−'}{abs(n)} {cause}" for n, cause in changes if n)
    if turn and place.score is not None and turn.number != place.score:
        text += f"; turn {turn.taken + 1} on {signed(turn.number)}"
    return text


class RoundQueries(ClockQueries):
    key, section, unit = "rounds", RoundsSection, "round"
    about, move_label, has_surprise_round, has_extra_turns = "rounds", "Next turn on", True, True
    deadline, nothing_to_come = "the end of round", "The round's last turn"
    tie_inputs = ("score",)

    def __init__(self, linker: Linker) -> None:
        file, self.declare = linker.file, linker.section(RoundsSection).declare
        for name, action in file.actions.items():
            if self.declare == "no" and (action.adds or action.dice or action.spoils):
                raise Mistake(
                    ("actions", name), 'adds, dice and spoils need declare = "one" or "several" in [rounds]'
                )
            if action.dice and not any(
                roll.each == "round" and roll.by != "side" for roll in file.rolls.values()
            ):
                raise Mistake(
                    ("actions", name, "dice"), 'these dice need a roll to join, with each = "round"'
                )
        linker.refuse_keys_of("count", [], action_keys=("lasts", "lands", "wait"), rolled_each="action")
        self.earning = Earning(linker)
        self.order = next((order for order in ORDERS if getattr(file, order.key)), ScoreOrder)(
            linker, self.earning
        )
        self.formulas = [*self.order.formulas, self.earning.number, self.earning.has_turn]
        self.rolls_anew = self.declare != "no" or any(roll.each == "round" for roll in file.rolls.values())

    def check(self, rule: Rule, read: set[str]) -> None:
        for name, action in rule.file.actions.items():
            if action.adds and "declared" not in read:
                raise Mistake(("actions", name, "adds"), "this does nothing until rounds.score uses declared")
            if action.cost and "spent" not in read:
                raise Mistake(("actions", name, "cost"), _UNSPENT)
        for name, reaction in rule.reactions.items():
            if reaction.cost.tree != number(0) and "spent" not in read:
                raise Mistake(("reactions", name, "cost"), _UNSPENT)

    def has_bids(self, board: Board) -> bool:
        """Whether a round that is yet to open will have bids, unless it is a surprise round."""
        bids = board.rule.bids
        return bids is not None and not (bids.once and board.read(PROGRESS).bids_held)

    def time_label(self, board: Board) -> str:
        return self.log_headings(board.now.time)[0]

    def stamp(self, time: int) -> str:
        return f"R{time}" if time else "S"

    def log_headings(self, time: int) -> tuple[str, str]:
        return f"Round {time}" if time else "Surprise round", ""

    def when(self, board: Board, step: Step) -> str:
        return f"in round {board.now.time + 1}" if step.next_round else f"on {step.number}"

    def steps(self, board: Board, slot: Slot) -> Iterator[Step]:
        place, sure = board.read(PLACES, slot.id), self.order.goes_by_rank
        # A formula that fails on a later turn is reported when that turn comes.
        with suppress(Refused):
            for turn in self.earning.left(board, slot):
                yield Step(
                    slot.id,
                    turn.rank,
                    turn.number,
                    turn.kind,
                    why(place, slot, turn),
                    turn.taken + 1,
                    sure=sure,
                )

    def next_round(self, board: Board, slots: list[Slot]) -> list[Step]:
        if board.now.phase != "turns" or self.rolls_anew or self.has_bids(board) or not self.order.repeats:
            return []
        places = {s.id: replace(board.read(PLACES, s.id), taken=0, spent=0, joined_after=None) for s in slots}
        tables = {**board.tables, PLACES.name: places, NOW.name: {0: Now("turns", board.now.time + 1)}}
        later = Board(board.rule, State(tables=tables))
        firsts = (next(self.steps(later, replace(slot, held=None)), None) for slot in slots if not slot.owed)
        owing = [
            Step(slot.id, BEFORE_ALL, None, "roll", slot.why) for slot in slots if slot.owed and not slot.due
        ]
        return owing + sorted(filter(None, firsts), key=lambda step: step.rank)

    def position(self, board: Board, slot: Slot) -> Position:
        place, surprise = board.read(PLACES, slot.id), ("", "")
        if slot.surprised:
            acts, reason = surprise_verdict(board, slot)
            surprise = "surprised, but acts" if acts else "surprised", reason
        return Position(
            place.score, why(place, slot), spoiled=place.spoiled, missed=bool(place.missed), surprise=surprise
        )

    def listed(self, board: Board) -> list[Slot]:
        """By score, with ties settled as the turns will be, so that play runs down the list."""
        scores = {id: board.read(PLACES, id).score for id in board.slots}
        sharing = Counter(scores.values())

        def rank(slot: Slot) -> tuple[bool, Rank]:
            score, tie = scores[slot.id], Tie()
            with suppress(Refused):
                tie = self.tie(board, slot) if score is not None and sharing[score] > 1 else ()
            return score is None, self.earning.rank(score or 0, tie)

        return super().listed(board) if board.now.preparing else sorted(board.slots.values(), key=rank)

    def preview(self, board: Board, slot: Slot, choice: Choice) -> tuple[str, Node | None]:
        place, turn = board.read(PLACES, slot.id), board.begun(slot)
        if place.score is None or board.now.time == 0:
            return "", None
        cost = board.rule.actions[choice.action].cost(board.env_of(board.lead(slot), choice.stats))
        spent = max(0, place.spent + cost - (turn.paid if turn else 0))
        if following := self.earning.turn(score_env(board, slot), place.score, place.taken, spent):
            return "bonus turn to come" if self.earning.bonus else f"next on {following.number}", None
        return "last turn this round" if place.taken > 1 or spent else "", None

    def number(self, board: Board, slot: Slot) -> int | None:
        turn = next(self.earning.left(board, slot), None)
        return turn.number if turn else board.read(PLACES, slot.id).score

    def tie(self, board: Board, slot: Slot, score: int | None = None) -> Tie:
        score = board.read(PLACES, slot.id).score if score is None else score
        return board.tie(slot, score_env(board, slot) | {"score": score or 0})

    def after(self, board: Board, rounds: Fraction) -> Moment:
        # The effect ends at the same place in the order, so that everyone has as many turns under it.
        return Moment(
            (1 if board.now.preparing else board.now.time) + ceil(rounds),
            board.read(PROGRESS).reached or BEFORE_ALL,
        )

    def next_turn_moment(self, board: Board, slot: Slot) -> Moment:
        place, turn = board.read(PLACES, slot.id), next(self.earning.left(board, slot), None)
        if (
            turn
            and turn.kind != "bonus"
            and (slot.due or turn.rank > (board.read(PROGRESS).reached or BEFORE_ALL))
        ):
            return Moment(board.now.time, turn.rank)
        if place.score is None:
            return Moment(board.now.time + 1)
        score = place.score - (0 if board.rule.bids and board.rule.bids.once else place.bid)
        return Moment(board.now.time + 1, self.earning.rank(score, self.tie(board, slot, score)))

    def can_spoil(self, board: Board, slot: Slot) -> bool:
        place = board.read(PLACES, slot.id)
        casting = any(board.rule.actions[choice.action].spoils for choice in place.declared)
        return casting and not place.taken and not place.spoiled

    def why_not_rejoin(self, board: Board, own: Slot, mob: Slot) -> str | None:
        name, taken = board.name(own.id), board.read(PLACES, own.id).taken
        finished = board.read(PLACES, mob.id).taken - bool(board.begun(mob))
        if taken == finished + 1 and board.begun(mob):
            return f"{name} has already had this turn; rejoin when the mob has" if taken else None
        return (
            None
            if taken == finished
            else f"{name} and the mob have not had the same turns this round; rejoin when they have"
        )

    def declared(self, board: Board, slot: Slot) -> tuple[Choice, ...]:
        return board.read(PLACES, slot.id).declared

    def takes_declarations(self, board: Board) -> bool:
        return self.declare != "no" and board.now.phase in ("setup", "declare")
