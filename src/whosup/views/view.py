"""The fight as one viewer may see it now. Only what is copied in here can reach a screen."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from whosup.engine import rolls
from whosup.engine.board import Board
from whosup.engine.clocks.base import Position, Step
from whosup.engine.clocks.waits import Pile, Question, Wait
from whosup.engine.state import Combatant, Effect, Slot, Stats
from whosup.engine.viewer import DISPLAY, Viewer
from whosup.formula.dice import totals
from whosup.formula.explain import notation
from whosup.formula.tree import Node
from whosup.views.forecast import forecast
from whosup.views.log import known_stats, reminders, shown_variables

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
    """The tracks besides HP that have anything in them, and the rule's variables."""
    state: str
    """Their life state, such as dying."""


@dataclass(frozen=True)
class Owed:
    dice: str
    low: int
    high: int
    example: str
    """How to write a total that is made of symbols, such as 2s1a. For a plain number it is empty."""

    @staticmethod
    def of(board: Board, pool: Node) -> "Owed":
        shows = totals(pool)
        ends = (shows[0], shows[-1]) if isinstance(shows, range) else shows
        return Owed(notation(pool), min(ends), max(ends), board.rule.dice_notation.example)


@dataclass(frozen=True)
class SeenEffect:
    name: str
    on: tuple[str, ...]
    until: str
    count: int | None
    """Where its end falls on a timeline."""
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
    label: str
    """That number as the rule writes it."""
    cards: tuple[str, ...]
    lingers: bool
    """They are down, but still have their simultaneous turn."""
    why: str
    since: int | None
    busy_until: int | None
    declared: tuple[str, ...]
    lands: int | None
    spoiled: bool
    owed: Owed | None
    question: Question
    """What the fight's present wait asks of them."""
    surprise: str
    effects: tuple[SeenEffect, ...]


@dataclass(frozen=True)
class Next:
    """A turn or landing that is up, or to come."""

    key: int | None
    name: str
    party: bool
    number: int | None
    kind: str
    why: str
    when: str
    """Such as "in 4 counts" or "on 12"."""
    action: str = ""
    nth: int = 1
    next_round: bool = False
    tied: bool = False
    sure: bool = True
    label: str = ""
    """The number as the rule writes it, or nothing if its turns have none."""
    card: str = ""
    step: str = ""
    may_wait: bool = False
    """Passing puts this turn off until a later step."""


@dataclass(frozen=True)
class View:
    title: str
    phase: str
    time: int
    time_label: str
    unit_seconds: Fraction | None
    wait: Wait | None
    up: Next | None
    paused: tuple[str, ...]
    order: tuple[Next, ...]
    rows: tuple[Row, ...]
    effects: tuple[SeenEffect, ...]
    waiting_for: str
    """The wait's headline, in the names that this viewer knows."""
    unsure_label: str
    """The heading for turns whose order could still change."""
    by_rank: bool
    """False where people or a bag decide who is next, so that nobody's own number says when they go."""
    piles: tuple[Pile, ...]
    reminders: dict[int, str]
    variables: dict[str, int]
    """Those of the whole fight that the rule shows."""
    all_variables: dict[str, int]
    """The GM's settings have the others too."""

    @property
    def awaited(self) -> list[Row]:
        return [row for row in self.rows if row.question.awaited]


def view(board: Board, viewer: Viewer) -> View:
    return _Looking(board, viewer).view()


def own_row(board: Board, viewer: Viewer, slot: Slot) -> Row:
    """All that a player sees beyond what the display does."""
    return _Looking(board, viewer).row(slot)


class _Looking:
    def __init__(self, board: Board, viewer: Viewer) -> None:
        self.board, self.viewer = board, viewer
        # Until the start, the players do not know whom they will meet.
        met = (id for id in board.slots if not board.now.preparing or viewer.knows_numbers(board, id))
        named = ((id, viewer.name(board, id)) for id in met)
        self.names = {id: name for id, name in named if name is not None}
        self.keys = {id: key for key, id in enumerate(self.names)}
        self.wait = board.clock.wait(board)
        told = board.effects.values() if viewer.gm or not board.now.preparing else ()
        self.effects = [(effect, seen) for effect in told if (seen := self._effect(effect))]

    def view(self) -> View:
        board, now = self.board, self.board.now
        slots = [board.slots[id] for id in self.names]
        steps = forecast(board, slots)
        up = self._up(steps)
        time = " · ".join(filter(None, (board.clock.time_label(board), up.step.capitalize() if up else "")))
        return View(
            board.rule.file.title,
            now.phase,
            now.time,
            "Not started" if now.preparing else time,
            board.rule.unit_seconds,
            self.wait,
            up,
            tuple(self.names[turn.slot] for turn in reversed(now.paused) if turn.slot in self.names),
            tuple(map(self._next, steps)),
            tuple(map(self.row, slots)),
            tuple(seen for _, seen in self.effects),
            self.wait.headline_for(board, self.viewer) if self.wait else "",
            (self.wait and self.wait.order_label) or board.clock.unsure_label,
            board.clock.by_rank,
            tuple(board.clock.piles(board, self.viewer)) if now.running else (),
            reminders(board, self.viewer),
            shown_variables(board, DISPLAY),
            shown_variables(board, self.viewer),
        )

    def _label(self, number: int | None) -> str:
        clock = self.board.clock
        return clock.notation.show(number) if number is not None and clock.numbered else ""

    def _private(self, id: int, text: str) -> str:
        return text if self.viewer.knows_numbers(self.board, id) else ""

    def _position(self, slot: Slot) -> Position:
        return self.board.once(("position", slot.id), lambda: self.board.clock.position(self.board, slot))

    def _who(self, id: int) -> tuple[int | None, str, bool]:
        return self.keys.get(id), str(self.viewer.name(self.board, id)), self.board.known(id).party

    def _up(self, steps: list[Step]) -> Next | None:
        turn, stop = self.board.now.up, self.board.now.stop
        if turn and turn.slot in self.names:
            tied = any(
                step.rank.untied == turn.rank.untied and step.sure and not step.next_round for step in steps
            )
            why = self._private(turn.slot, turn.why)
            step = Step(turn.slot, turn.rank, turn.number, turn.kind, card=turn.card, step=turn.step)
            return Next(
                *self._who(turn.slot),
                turn.number,
                turn.kind,
                why,
                self.board.clock.when(self.board, step),
                tied=tied and self.board.clock.numbered,
                label=self._label(turn.number),
                card=self.board.clock.face(turn.card),
                step=turn.step,
                may_wait=self.board.clock.may_defer(turn),
            )
        if stop and not turn and self.viewer.name(self.board, stop.slot):
            action = self._private(stop.slot, stop.label) or stop.action
            return Next(
                *self._who(stop.slot), stop.time, "landing", "", "", action, label=self._label(stop.time)
            )
        return None

    def _next(self, step: Step) -> Next:
        landing = self._position(self.board.slots[step.slot]).landing
        lands = landing and not landing.spoiled and landing.time == step.number
        return Next(
            *self._who(step.slot),
            step.number,
            step.kind,
            self._private(step.slot, step.why),
            self.board.clock.when(self.board, step),
            (self._private(step.slot, landing.label) or landing.action) if landing and lands else "",
            step.nth,
            step.next_round,
            step.tied and self.board.clock.numbered and self.board.clock.by_rank,
            step.sure,
            "?" if step.number is None else self._label(step.number) * self.board.clock.by_rank,
            self.board.clock.face(step.card),
            step.step,
        )

    def row(self, slot: Slot) -> Row:
        board, viewer = self.board, self.viewer
        known, ids = board.known(slot.id), {slot.id, *slot.members}
        numbers, position = viewer.knows_numbers(board, slot.id), self._position(slot)
        asked = board.clock.ask(board, viewer, slot) if board.stands(slot) else Question()
        surprise, reason = position.surprise if board.now.running else ("", "")
        return Row(
            key=self.keys[slot.id],
            name=self.names[slot.id],
            party=known.party,
            hidden=known.shown is None,
            mob=slot.mob is not None,
            may_rejoin=viewer.gm and not slot.mob and board.lead(slot).split_from in board.slots,
            missed=viewer.gm and position.missed,
            members=tuple(filter(None, map(self._member, board.members(slot)))),
            doing=self._doing(slot),
            number=position.number,
            label=self._label(position.number),
            cards=tuple(map(board.clock.face, position.cards)),
            lingers=slot.lingers is not None,
            why=self._private(slot.id, position.why),
            since=position.since,
            busy_until=position.busy_until,
            declared=tuple(choice.label for choice in board.clock.declared(board, slot)) if numbers else (),
            lands=position.landing.time if position.landing and not slot.owed else None,
            spoiled=position.spoiled,
            owed=Owed.of(board, rolls.pool(board, slot, board.rule.rolls[slot.owed[0]]))
            if numbers and slot.owed
            else None,
            # Whether a foe is awaited, and what they could bid, would tell their HP. An open bid is public.
            question=asked if numbers else Question(offer=asked.offer),
            surprise=f"{surprise}: {reason}" if numbers and reason else surprise,
            effects=tuple(seen for effect, seen in self.effects if ids.intersection(effect.on)),
        )

    def _member(self, combatant: Combatant) -> Member | None:
        board, now = self.board, self.board.now
        if (name := self.viewer.name(board, combatant.id)) is None:
            return None
        known = known_stats(board, self.viewer, combatant)
        in_play = now.running and not combatant.down
        free = bool(known and in_play and now.up and board.free_left(combatant, now.up))
        unaware = in_play and board.rule.surprise_attack is not None and not combatant.aware
        tracks = tuple((track, known[track]) for track in board.rule.tracks if known.get(track))
        shown = (name for name, variable in board.rule.file.variables.items() if variable.show)
        tracks += tuple(
            (variable.replace("_", " "), known[variable]) for variable in shown if variable in known
        )
        state = combatant.state if known or not board.fights(combatant) else ""
        return Member(name, combatant.down, known, unaware, free, tracks, state)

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
        if board.now.phase != "turns":
            return "ready"
        # Someone who has no score yet is still to be dealt their card.
        unscored = (
            board.clock.numbered and board.clock.wait(board) and board.clock.number(board, slot) is None
        )
        return "waiting" if slot.due or unscored else "done"

    def _effect(self, effect: Effect) -> SeenEffect | None:
        board, viewer = self.board, self.viewer
        on = tuple(filter(None, (viewer.name(board, id) for id in board.gathered(effect.on))))
        if not on or (effect.secret and not viewer.gm):
            return None
        until, count = "", None
        if effect.turn_of is not None:
            slot = board.slots.get(board.slot_of(effect.turn_of))
            # The players may never have met someone who has been removed, or who has yet to appear.
            if (viewer.gm or (slot and slot.id in self.names)) and (
                name := viewer.name(board, effect.turn_of)
            ):
                until = f"until the {effect.edge} of {name}'s turn"
                count = self._position(slot).number if slot else None
        elif effect.ends:
            until, count = f"until {board.clock.unit} {effect.ends.time}", effect.ends.time
        return SeenEffect(effect.name, on, until, count, effect.secret)
