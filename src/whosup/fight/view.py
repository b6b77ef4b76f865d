"""The fight as one viewer may see it now. Only what is copied in here can reach a screen."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from whosup.fight import rolls, scores
from whosup.fight.board import Board
from whosup.fight.forecast import Step, forecast
from whosup.fight.record import stats
from whosup.fight.state import Combatant, Effect, Phase, Slot, Stats, has_begun
from whosup.fight.viewer import Viewer
from whosup.formula.dice import totals
from whosup.formula.explain import notation
from whosup.formula.tree import Node

Doing = Literal["ready", "up", "paused", "holding", "down", "rolling", "waiting", "done"]


@dataclass(frozen=True)
class Member:
    name: str
    down: bool
    stats: Stats
    """Empty for someone whose numbers the viewer may not know."""
    unaware: bool
    may_take_free: bool
    tracks: tuple[tuple[str, int], ...]
    """The tracks besides HP that have anything in them."""


@dataclass(frozen=True)
class Owed:
    dice: str
    low: int
    high: int

    @staticmethod
    def of(pool: Node) -> "Owed":
        shows = totals(pool)
        ends = (shows[0], shows[-1]) if isinstance(shows, range) else shows
        return Owed(notation(pool), min(ends), max(ends))


@dataclass(frozen=True)
class Lasting:
    name: str
    on: tuple[str, ...]
    until: str
    count: int | None
    secret: bool


@dataclass(frozen=True)
class Row:
    """A combatant or a mob."""

    key: int
    """Its place among the rows. Ids would give the hidden away, and aliases need not differ."""
    name: str
    party: bool
    hidden: bool
    mob: bool
    may_rejoin: bool
    missed: bool
    """Healed after their place in this round had passed. Only the GM is offered the turn."""
    members: tuple[Member, ...]
    doing: Doing
    number: int | None
    """Their next count, or their score."""
    why: str
    since: int | None
    busy_until: int | None
    declared: tuple[str, ...]
    lands: int | None
    spoiled: bool
    owed: Owed | None
    awaited: bool
    """The fight waits for their dice, bid or declaration."""
    offer: int | None
    may_bid: int
    """The most points that they could bid now."""
    surprise: str
    effects: tuple[Lasting, ...]


@dataclass(frozen=True)
class Next:
    """A turn or landing that is up, or to come."""

    key: int | None
    name: str
    party: bool
    number: int | None
    kind: str
    why: str
    action: str = ""
    nth: int = 1
    next_round: bool = False
    tied: bool = False
    sure: bool = True


@dataclass(frozen=True)
class View:
    title: str
    on_count: bool
    phase: Phase
    count: int
    round: int
    count_seconds: Fraction | None
    up: Next | None
    paused: tuple[str, ...]
    order: tuple[Next, ...]
    rows: tuple[Row, ...]
    effects: tuple[Lasting, ...]

    @property
    def awaited(self) -> list[Row]:
        return [row for row in self.rows if row.awaited]


def view(board: Board, viewer: Viewer) -> View:
    return _Looking(board, viewer).view()


def own_row(board: Board, viewer: Viewer, slot: Slot) -> Row:
    """All that a player sees beyond what the display does."""
    return _Looking(board, viewer).row(slot)


class _Looking:
    def __init__(self, board: Board, viewer: Viewer) -> None:
        self.board, self.viewer = board, viewer
        # Until the start, the players do not know whom they will meet.
        met = (id for id in board.slots if board.now.phase != "setup" or viewer.knows_numbers(board, id))
        named = ((id, viewer.name(board, id)) for id in met)
        self.names = {id: name for id, name in named if name is not None}
        self.keys = {id: key for key, id in enumerate(self.names)}
        waits_for_dice = board.now.phase == "turns" and not (board.now.up or board.now.stop)
        self.dice_awaited = {slot.id for slot in board.awaited_dice()} if waits_for_dice else set()
        told = board.effects if viewer.gm or board.now.phase != "setup" else ()
        self.effects = [(effect, seen) for effect in told if (seen := self._lasting(effect))]

    def view(self) -> View:
        board, now = self.board, self.board.now
        slots = [board.slots[id] for id in self.names]
        steps = forecast(board, slots)
        return View(
            board.rule.file.title,
            board.rule.on_count,
            now.phase,
            now.count,
            now.round,
            board.rule.count_seconds,
            self._up(steps),
            tuple(self.names[turn.slot] for turn in reversed(now.paused) if turn.slot in self.names),
            tuple(map(self._next, steps)),
            tuple(map(self.row, slots)),
            tuple(seen for _, seen in self.effects),
        )

    def _private(self, id: int, text: str) -> str:
        return text if self.viewer.knows_numbers(self.board, id) else ""

    def _who(self, id: int) -> tuple[int | None, str, bool]:
        return self.keys.get(id), str(self.viewer.name(self.board, id)), self.board.known(id).party

    def _up(self, steps: list[Step]) -> Next | None:
        turn, stop = self.board.now.up, self.board.now.stop
        if turn and turn.slot in self.names:
            tied = any(step.rank[:2] == turn.rank[:2] and step.sure and not step.next_round for step in steps)
            why = self._private(turn.slot, turn.why)
            return Next(*self._who(turn.slot), turn.number, turn.kind, why, tied=tied)
        if stop and not turn and self.viewer.name(self.board, stop.slot):
            action = self._private(stop.slot, stop.label) or stop.action
            return Next(*self._who(stop.slot), stop.count, "landing", "", action)
        return None

    def _next(self, step: Step) -> Next:
        landing = self.board.slots[step.slot].landing
        lands = landing and not landing.spoiled and landing.count == step.number
        return Next(
            *self._who(step.slot),
            step.number,
            step.kind,
            self._private(step.slot, step.why),
            (self._private(step.slot, landing.label) or landing.action) if landing and lands else "",
            step.nth,
            step.next_round,
            step.tied,
            step.sure,
        )

    def row(self, slot: Slot) -> Row:
        board, viewer = self.board, self.viewer
        known, ids = board.known(slot.id), {slot.id, *slot.members}
        numbers = viewer.knows_numbers(board, slot.id)
        sealed = board.rule.bids and board.rule.bids.sealed and not (viewer.gm or viewer.seat == slot.id)
        points = board.may_bid(slot) if numbers and board.now.phase == "bids" else 0
        return Row(
            key=self.keys[slot.id],
            name=self.names[slot.id],
            party=known.party,
            hidden=known.shown is None,
            mob=slot.mob is not None,
            may_rejoin=viewer.gm and not slot.mob and board.lead(slot).split_from in board.slots,
            missed=viewer.gm and slot.missed is not None,
            members=tuple(filter(None, map(self._member, board.members(slot)))),
            doing=self._doing(slot),
            number=slot.next if board.rule.on_count else slot.score,
            why=self._private(slot.id, slot.why if board.rule.on_count else scores.why(slot)),
            since=slot.plan.since if slot.plan else None,
            busy_until=slot.busy_until,
            declared=tuple(choice.label for choice in slot.declared) if numbers else (),
            lands=slot.landing.count if slot.landing and not slot.owed else None,
            spoiled=slot.spoiled or bool(slot.landing and slot.landing.spoiled),
            owed=self._owed(slot) if numbers else None,
            # Who is awaited would tell a foe's HP, or that a sealed bid is in.
            awaited=numbers and not (sealed and board.now.phase == "bids") and self._awaited(slot, points),
            offer=None if sealed else slot.offer,
            may_bid=points,
            surprise=self._surprise(slot),
            effects=tuple(seen for effect, seen in self.effects if ids.intersection(effect.on)),
        )

    def _member(self, combatant: Combatant) -> Member | None:
        board, now = self.board, self.board.now
        if (name := self.viewer.name(board, combatant.id)) is None:
            return None
        known = stats(board, self.viewer, combatant)
        in_play = has_begun(now) and not combatant.down
        free = bool(known and in_play and now.up and board.free_left(combatant, now.up))
        unaware = in_play and board.rule.surprise_attack is not None and not combatant.aware
        tracks = tuple((track, known[track]) for track in board.rule.tracks if known.get(track))
        return Member(name, combatant.down, known, unaware, free, tracks)

    def _doing(self, slot: Slot) -> Doing:
        board = self.board
        if not board.stands(slot):
            return "down"
        if slot.held:
            return "holding"
        if turn := board.begun(slot):
            return "up" if turn is board.now.up else "paused"
        if slot.owed:
            return "rolling"
        return "ready" if board.now.phase != "turns" else "waiting" if slot.due else "done"

    def _owed(self, slot: Slot) -> Owed | None:
        if not slot.owed:
            return None
        return Owed.of(rolls.pool(self.board, slot, self.board.rule.rolls[slot.owed[0]]))

    def _awaited(self, slot: Slot, may_bid: int) -> bool:
        board = self.board
        if board.now.phase == "declare":
            return board.may_act(slot) and not slot.declared
        if board.now.phase == "bids":
            passing = slot.offer is not None or board.stat(board.lead(slot), "autopass")
            return not passing and may_bid > 0
        return slot.id in self.dice_awaited

    def _surprise(self, slot: Slot) -> str:
        if not slot.surprised or not has_begun(self.board.now):
            return ""
        if self.board.rule.on_count or slot.score is None:
            return "surprised"
        acts, why = scores.surprise_verdict(self.board, slot)
        why = "" if why == "surprised" else self._private(slot.id, why)
        return ("surprised, but acts" if acts else "surprised") + (f": {why}" if why else "")

    def _lasting(self, effect: Effect) -> Lasting | None:
        board, viewer = self.board, self.viewer
        on = tuple(filter(None, (viewer.name(board, id) for id in board.gathered(effect.on))))
        if not on or (effect.secret and not viewer.gm):
            return None
        until, count = "", None
        if effect.turn_of is not None:
            # The players may never have met someone who has been removed, or who has yet to appear.
            met = viewer.gm or board.slot_of(effect.turn_of) in self.names
            name = viewer.name(board, effect.turn_of) if met else None
            until = f"until the {effect.edge} of {name}'s turn" if name else ""
            slot = board.slots.get(board.slot_of(effect.turn_of) or 0)
            count = slot.next if slot and name else None
        elif effect.at:
            until = f"until {'count' if board.rule.on_count else 'round'} {effect.at[0]}"
            count = effect.at[0] if board.rule.on_count else None
        return Lasting(effect.name, on, until, count, effect.secret)
