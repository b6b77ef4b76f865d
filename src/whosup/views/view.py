"""The fight as one viewer may see it now. Only what is copied in here can reach a screen."""

from collections.abc import Iterable
from functools import cached_property

from whosup.engine import effects, rolls, schedule
from whosup.engine.board import Board
from whosup.engine.clocks.base import Position, Step
from whosup.engine.clocks.waits import Question
from whosup.engine.state import NOBODY, SCREENS, Combatant, Effect, Slot
from whosup.engine.viewer import DISPLAY, Viewer
from whosup.errors import Refused
from whosup.rules.rule import Reaction
from whosup.text import plural
from whosup.views.forecast import forecast
from whosup.views.log import known_counters, known_effects, known_stats, reminders, shown_variables
from whosup.views.records import (
    Doing,
    Health,
    Member,
    Next,
    Owed,
    Row,
    SeenCounter,
    SeenEffect,
    SeenEvent,
    View,
)


def view(board: Board, viewer: Viewer) -> View:
    return _Looking(board, viewer).view()


def own_row(board: Board, viewer: Viewer, slot: Slot) -> Row:
    """All that a player sees beyond what the display does."""
    return board.recall(_row, viewer, slot.id, list(board.recall(_names, viewer)).index(slot.id))


def _name(board: Board, viewer: Viewer, id: int) -> str | None:
    """Until the start, the players do not know whom they will meet."""
    return viewer.name(board, id) if not board.now.preparing or viewer.knows_numbers(board, id) else None


def _names(board: Board, viewer: Viewer) -> dict[int, str]:
    return {id: name for id in board.slots if (name := _name(board, viewer, id)) is not None}


def _row(board: Board, viewer: Viewer, id: int, key: int) -> Row:
    return _Looking(board, viewer).row(board.slots[id], key)


def _sustained(board: Board) -> dict[int, list[Effect]]:
    """By the slot of whoever sustains them."""
    sustained: dict[int, list[Effect]] = {}
    for effect in board.effects.values():
        if effect.by:
            sustained.setdefault(board.slot_of(effect.by), []).append(effect)
    return sustained


def _position(board: Board, id: int) -> Position:
    return board.clock.position(board, board.slots[id])


def _free_taken(board: Board) -> tuple[int, ...] | None:
    """Who has taken a free action in this turn, or None if nobody is up."""
    return board.now.up.free if board.now.up else None


class _Looking:
    def __init__(self, board: Board, viewer: Viewer) -> None:
        self.board, self.viewer = board, viewer

    @cached_property
    def names(self) -> dict[int, str]:
        return self.board.recall(_names, self.viewer)

    @cached_property
    def keys(self) -> dict[int, int]:
        return {id: key for key, id in enumerate(self.names)}

    def _seen(self, effects: Iterable[Effect]) -> tuple[SeenEffect, ...]:
        return tuple(filter(None, map(self._effect, known_effects(self.board, self.viewer, effects))))

    def view(self) -> View:
        board, now, wait = self.board, self.board.now, self.board.clock.wait(self.board)
        slots = [board.slots[id] for id in self.names]
        events = schedule.upcoming(board) if self.viewer.gm else []
        steps = forecast(board, slots, events if now.running else ())
        up = self._up(steps)
        time = " · ".join(filter(None, (board.clock.time_label(board), up.step.capitalize() if up else "")))
        return View(
            board.rule.file.title,
            now.phase,
            now.time,
            "Not started" if now.preparing else time,
            board.rule.unit_seconds,
            wait,
            up,
            tuple(self.names[turn.slot] for turn in reversed(now.paused) if turn.slot in self.names),
            tuple(map(self._next, steps)),
            tuple(board.recall(_row, self.viewer, id, key) for id, key in self.keys.items()),
            wait.headline_for(board, self.viewer) if wait else "",
            (wait and wait.order_label) or board.clock.unsure_label,
            board.clock.by_rank,
            tuple(board.clock.piles(board, self.viewer)) if now.running else (),
            reminders(board, self.viewer),
            shown_variables(board, DISPLAY),
            shown_variables(board, self.viewer),
            tuple(SeenEvent(e.title, board.clock.describe(board, e.at), e.repeat, e.secret) for e in events),
            board.read(SCREENS).timer,
            board.clock.has_timeline or any(action.cost.reads for action in board.rule.actions.values()),
        )

    def _label(self, number: int | None) -> str:
        clock = self.board.clock
        return clock.notation.show(number) if number is not None and clock.numbered else ""

    def _private(self, id: int, text: str) -> str:
        return text if self.viewer.knows_numbers(self.board, id) else ""

    def _position(self, slot: Slot) -> Position:
        return self.board.recall(_position, slot.id)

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
        if stop and not turn and stop.slot == NOBODY:
            return (
                Next(None, stop.label, False, None, "event", "", "")
                if self.viewer.gm or not stop.secret
                else None
            )
        if stop and not turn and self.viewer.name(self.board, stop.slot):
            action = self._private(stop.slot, stop.label) or stop.action
            return Next(
                *self._who(stop.slot), stop.time, "landing", "", "", action, label=self._label(stop.time)
            )
        return None

    def _next(self, step: Step) -> Next:
        if step.kind == "event":
            title, when = (
                self.board.read(schedule.SCHEDULE, step.slot).title,
                self.board.clock.when(self.board, step),
            )
            label = self._label(step.number)
            return Next(
                None,
                title,
                False,
                step.number,
                "event",
                "",
                when,
                "",
                1,
                step.next_round,
                False,
                step.sure,
                label,
            )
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

    def row(self, slot: Slot, key: int) -> Row:
        board, viewer = self.board, self.viewer
        known, standing = board.known(slot.id), board.standing(slot) or board.members(slot)
        bearers = {slot.id, *(member.id for member in standing if viewer.name(board, member.id))}
        borne = (effect for id in bearers for effect in board.effects_on(id))
        numbers, position = viewer.knows_numbers(board, slot.id), self._position(slot)
        asked = board.clock.ask(board, viewer, slot) if board.stands(slot) else Question()
        surprise, reason = position.surprise if board.now.running else ("", "")
        return Row(
            key=key,
            name=str(viewer.name(board, slot.id)),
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
            effects=self._seen(borne),
            sustains=tuple(
                dict.fromkeys(
                    seen.name for seen in self._seen(board.fact(_sustained).get(slot.id, ())) if seen.by
                )
            ),
            reactions=self._reactions(slot) if numbers and board.now.running and board.stands(slot) else (),
        )

    def _reactions(self, slot: Slot) -> tuple[str, ...]:
        def is_allowed(reaction: Reaction) -> bool:
            try:
                return not reaction.only_if or bool(
                    reaction.only_if(self.board.full_env(self.board.lead(slot)))
                )
            except Refused:
                # Pressing the button will say what is wrong with the formula.
                return True

        return tuple(name for name, reaction in self.board.rule.reactions.items() if is_allowed(reaction))

    def _member(self, combatant: Combatant) -> Member | None:
        board, now = self.board, self.board.now
        if (name := self.viewer.name(board, combatant.id)) is None:
            return None
        known = known_stats(board, self.viewer, combatant)
        in_play = now.running and not combatant.down
        taken = board.fact(_free_taken)
        free = bool(known and in_play and taken is not None and board.free_left(combatant, taken))
        unaware = in_play and board.rule.surprise_attack is not None and not combatant.aware
        tracks = tuple((track, known[track]) for track in board.rule.tracks if known.get(track))
        in_state = board.rule.file.states[combatant.state].shows if combatant.state else ()
        shown = (name for name, each in board.rule.file.variables.items() if each.show or name in in_state)
        tracks += tuple(
            (variable.replace("_", " "), known[variable]) for variable in shown if variable in known
        )
        state = combatant.state if known or not board.fights(combatant) else ""
        counters = known_counters(board, self.viewer, combatant)
        return Member(
            name,
            combatant.down,
            known,
            unaware,
            free,
            tracks,
            state,
            _health(board, combatant) if known or board.read(SCREENS).health else "",
            combatant.temp_hp if known else 0,
            tuple(
                SeenCounter(each.title, left, each.most, each.refill, each.secret) for each, left in counters
            ),
            tuple(board.changes(combatant)) if self.viewer.gm else (),
        )

    def _doing(self, slot: Slot) -> Doing:
        board = self.board
        if not board.stands(slot):
            return "down"
        if slot.held:
            return "holding"
        if turn := board.begun(slot):
            return "up" if turn == board.now.up else "paused"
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
        if not on:
            return None
        until, count = "", None
        if effect.turn_of is not None:
            slot = board.slots.get(board.slot_of(effect.turn_of))
            # The players may never have met someone who has been removed, or who has yet to appear.
            if (viewer.gm or (slot and _name(board, viewer, slot.id))) and (
                name := viewer.name(board, effect.turn_of)
            ):
                until = f"until the {effect.edge} of {name}'s turn"
                count = self._position(slot).number if slot else None
        elif effect.ends:
            # An effect may end at any point of a round, and "until round 2" would mean its start.
            lead = "until" if board.clock.has_timeline else "ends in"
            until, count = f"{lead} {board.clock.unit} {effect.ends.time}", effect.ends.time
        elif effect.turns:
            begun = min(effect.had.get(str(id), 0) for id in board.individuals(effect.on))
            left = effect.turns - begun
            until = (
                f"for {plural(left, 'more turn' if begun else 'turn')}"
                if left > 0
                else "until this turn ends"
            )
        knows = all(viewer.knows_numbers(board, id) for id in effect.on)
        does = (*effects.powers(board.rule, effect), *[effect.remind] * viewer.gm) if knows else ()
        by = (effect.by and viewer.name(board, effect.by)) or ""
        return SeenEffect(effect.name, on, until, count, effect.secret, tuple(filter(None, does)), by)


def _health(board: Board, combatant: Combatant) -> Health:
    hp, most = board.stat(combatant, "hp"), int(board.stat(combatant, "max_hp") or 0)
    if not board.fights(combatant):
        return "down"
    return (
        "" if hp is None else "unhurt" if int(hp) >= most else "bloodied" if 2 * int(hp) <= most else "hurt"
    )
