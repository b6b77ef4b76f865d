"""Orders in which a person says who goes: a side, sides in turn, or whoever acted last."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from whosup.engine.board import Board
from whosup.engine.clocks.rounds.earning import Earned, Earning
from whosup.engine.clocks.rounds.orders.base import Order
from whosup.engine.clocks.rounds.state import PLACES, RoundsSection
from whosup.engine.clocks.rounds.steps import let_pass
from whosup.engine.clocks.waits import Answer, Chip, DiceWait, PickWait, Pile, Wait, side_name
from whosup.engine.draft import Draft
from whosup.engine.records import Records
from whosup.engine.state import BEFORE_ALL, TURN, Rank, Slot
from whosup.engine.viewer import Viewer
from whosup.rules.build import Linker
from whosup.rules.declared import Mistake
from whosup.rules.fields import PARTY
from whosup.rules.model import Section, Text
from whosup.text import name_key


class PickingSection(Section):
    by: Literal["last actor", "side", "sides in turn", "side slots"]
    first_side: str = PARTY
    same_side_opens: Text = "no"
    may_pick_self: Text = "yes"


class Went(NamedTuple):
    slot: int
    side: str
    round: int
    rank: Rank


@dataclass
class Picks:
    last: Went | None = None
    before: Went | None = None
    """The latest turn to begin, and the one before it, in case the latest is put back."""


@dataclass(frozen=True)
class SideSlot:
    """A place in the order that belongs to a side. It outlasts the combatant who rolled it."""

    side: str
    number: int
    rank: Rank


PICKS = Records("picks", Picks)
SIDE_SLOTS = Records("side slots", SideSlot)


@dataclass(frozen=True)
class OptionalPick(PickWait):
    closing = Answer("Nobody else in this step", "go")

    def close(self, draft: Draft) -> None:
        for id in self.choices:
            let_pass(draft, id, _rank(draft.slots[id]))


class PickedOrder(Order):
    key, section, goes_by_rank = "picking", PickingSection, False

    def __init__(self, linker: Linker, earning: Earning) -> None:
        super().__init__(linker, earning)
        section = linker.section(PickingSection)
        self.by, self.first_side = section.by, name_key(section.first_side)
        self.same_side_opens = bool(linker.constant(section.same_side_opens, "picking", "same_side_opens"))
        self.may_pick_self = bool(linker.constant(section.may_pick_self, "picking", "may_pick_self"))
        if self.by == "side slots" and not (
            linker.section(RoundsSection).score or getattr(linker.file, "deck", None)
        ):
            raise Mistake(
                ("picking", "by"), "side slots are ranked by their scores, so [rounds] needs a score"
            )

    def choose(self, board: Board) -> Slot | Wait | None:
        due = board.in_order()
        if any(slot.owed for slot in due):
            return DiceWait(everyone=True)
        if not due:
            return None
        best, last = _rank(due[0]), board.read(PICKS).last
        # Steps and passes still come in their order. The choice is among those in the earliest.
        ready = [slot for slot in due if _rank(slot).wave == best.wave]
        if self.by == "last actor":
            picker = last.slot if last and last.slot in board.slots else None
            allowed = [slot for slot in ready if self.may_pick_self or slot.id != picker]
            return self._ask(allowed or ready, picker=picker)
        if self.by == "side slots":
            owner, side = next(((id, slot.side) for id, slot in self._fillable(board)), (None, ""))
            return self._ask([slot for slot in due if board.side(slot) == side], side, owner=owner)
        if self.by == "side":
            ready = [slot for slot in due if _rank(slot).untied == best.untied]
            side = board.side(ready[0]) if board.clock.numbered else self._sides(board, ready)[0]
        else:
            side = self._side_in_turn(board, ready, last)
        return self._ask([slot for slot in ready if board.side(slot) == side], side)

    def _ask(
        self, slots: list[Slot], side: str = "", picker: int | None = None, owner: int | None = None
    ) -> Slot | Wait | None:
        if len(slots) < 2:
            return next(iter(slots), None)
        steps = self.earning.steps.all
        optional = steps and all(steps[_rank(slot).step - TURN].optional for slot in slots)
        return (OptionalPick if optional else PickWait)(
            tuple(sorted(slot.id for slot in slots)), side, picker, owner
        )

    def _sides(self, board: Board, slots: list[Slot]) -> list[str]:
        """The rule's first side, and then the others in the order that they joined the fight."""
        sides = dict.fromkeys(board.side(slot) for slot in sorted(slots, key=lambda slot: slot.id))
        return sorted(sides, key=lambda side: name_key(side) != self.first_side)

    def _side_in_turn(self, board: Board, ready: list[Slot], last: Went | None) -> str:
        sides, able = self._sides(board, list(board.slots.values())), set(map(board.side, ready))
        opening = last is None or last.round != board.now.time
        if opening and board.clock.numbered:
            return board.side(ready[0])
        afresh = last is None or last.side not in sides or (opening and self.same_side_opens)
        after = 0 if last is None or afresh else sides.index(last.side) + 1
        return next(side for side in sides[after:] + sides[:after] if side in able)

    def _reached(self, board: Board) -> Rank:
        last = board.read(PICKS).last
        return last.rank if last and last.round == board.now.time else BEFORE_ALL

    def _side_slots(self, board: Board) -> list[tuple[int, SideSlot]]:
        # A member who has rejoined their mob gives up the slot that they had while apart.
        own = (pair for pair in board.table(SIDE_SLOTS).items() if board.slot_of(pair[0]) == pair[0])
        return sorted(own, key=lambda pair: pair[1].rank)

    def _fillable(self, board: Board) -> Iterator[tuple[int, SideSlot]]:
        able, reached = set(map(board.side, board.in_order())), self._reached(board)
        return (
            (id, slot) for id, slot in self._side_slots(board) if slot.rank > reached and slot.side in able
        )

    def piles(self, board: Board, viewer: Viewer) -> Iterator[Pile]:
        reached, chips = self._reached(board), []
        awaited = None if board.now.up else next((id for id, _ in self._fillable(board)), None)
        for id, slot in self._side_slots(board):
            now = id == awaited or (bool(board.now.up) and slot.rank == reached)
            if viewer.name(board, id):
                label = f"{side_name(viewer, slot.side)} {board.clock.notation.show(slot.number)}"
                chips.append(
                    Chip(
                        label,
                        1,
                        slot.side == PARTY,
                        "now" if now else "spent" if slot.rank <= reached else "",
                    )
                )
        if chips:
            yield Pile("Slots", tuple(chips))

    def open_round(self, draft: Draft) -> None:
        if any(roll.each == "round" for roll in draft.rule.rolls.values()) or getattr(
            draft.rule.file, "deck", None
        ):
            for id in list(draft.table(SIDE_SLOTS)):
                draft.drop(SIDE_SLOTS, id)

    def placed(self, draft: Draft, slot: Slot) -> None:
        if self.by == "side slots" and (score := draft.read(PLACES, slot.id).score) is not None:
            rank = self.earning.rank(score, draft.clock.tie(draft, slot))
            draft.put(SIDE_SLOTS, slot.id, SideSlot(draft.side(slot), score, rank))

    def turn_begins(self, draft: Draft, slot: Slot, turn: Earned) -> Earned:
        if filled := next((slot for _, slot in self._fillable(draft)), None):
            turn = turn._replace(number=filled.number, rank=filled.rank)
        picks = draft.edit(PICKS)
        picks.before, picks.last = picks.last, Went(slot.id, draft.side(slot), draft.now.time, turn.rank)
        return turn

    def turn_put_back(self, draft: Draft) -> None:
        draft.edit(PICKS).last = draft.read(PICKS).before


def _rank(slot: Slot) -> Rank:
    return slot.due or BEFORE_ALL
