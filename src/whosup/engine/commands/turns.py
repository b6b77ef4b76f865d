"""Starting, taking turns, and ending."""

from dataclasses import replace

from whosup.engine import effects, flow, mobs, rolls, turns
from whosup.engine.board import Board
from whosup.engine.clocks.waits import Wait
from whosup.engine.commands.dice import check_players_dice, read_totals
from whosup.engine.draft import Draft
from whosup.engine.names import Names
from whosup.engine.parse_stats import read_choice, with_stats
from whosup.engine.state import NOBODY, REMINDERS, Choice, Slot, Turn
from whosup.engine.tokenize import Command
from whosup.engine.verbs import ForPlayers, need_allowed, need_running, need_standing, own_slot, verb
from whosup.errors import Refused, unknown, with_hint
from whosup.rules.fields import whole
from whosup.rules.rule import require

_STOP_LIMIT = 2000
"""How many landings and events one `act` goes past. An event that repeats could go on for ever."""
_WHOEVER_IS_UP = ForPlayers(options=("note",), on_their_turn=True)


@verb(
    "start [surprised=WHO,...] [surprise=KIND] [opportunists=WHO,...]",
    options=("surprised", "surprise", "opportunists"),
)
def start(draft: Draft, command: Command) -> None:
    """Begin the fight."""
    if not draft.now.preparing:
        raise Refused("the fight has already started")
    kinds, kind = {name.casefold(): name for name in draft.rule.surprise}, command.take("surprise")
    if kind is not None and kind.casefold() not in kinds:
        if not kinds:
            raise Refused("this rule has no kinds of surprise; say who is surprised with surprised=")
        raise unknown("kind of surprise", kind, kinds.values())
    draft.now.surprise = kinds[kind.casefold()] if kind else next(iter(kinds.values()), "")
    surprised, opportunists = command.take("surprised"), command.take("opportunists")
    if opportunists is not None and not (draft.clock.has_surprise_round and (surprised or kind)):
        raise Refused("opportunists act in a surprise round, and this fight has none")
    draft.say("The fight starts")
    for slot in _slots_named(draft, "all" if kind and surprised is None else surprised):
        slot.surprised = True
    for slot in _slots_named(draft, opportunists):
        slot.opportunist = True
    draft.now.surprised = tuple(slot.id for slot in draft.slots.values() if slot.surprised)
    draft.clock.start(draft)


def _slots_named(draft: Draft, text: str | None) -> list[Slot]:
    named = [] if text is None else Names(draft).several(text)
    return [draft.slot(mobs.split(draft, who.members[0]) if who.is_member else who.slot) for who in named]


def _up(draft: Draft) -> Turn:
    need_running(draft)
    if wait := draft.clock.wait(draft):
        wait.close_if_answered(draft)
        flow.settle(draft)
    if draft.now.up:
        return draft.now.up
    if draft.now.stop:
        what = "an event has come" if draft.now.stop.slot == NOBODY else "an action is landing"
        raise with_hint(f"nobody is up: {what}", "use land to go on")
    wait = draft.clock.wait(draft)
    cause = f"nobody is up: {wait.why_nobody_is_up(draft) if wait else 'nobody can act'}"
    raise with_hint(cause, f"use {wait.hint}") if wait and wait.hint else Refused(cause)


def _leave_turn(draft: Draft, turn: Turn) -> frozenset[int]:
    """Returns the ids by which effects may end with this turn."""
    draft.now.up = None
    return effects.anchors(draft.slot(draft.slots[turn.slot]))


@verb(
    "act [ACTION] [stat=value...] [note=TEXT] [roll=N] [lasts=N] [lands=N] [wait=N]",
    (0, None),
    ("note", "roll", "lasts", "lands", "wait"),
    stats=True,
    players=ForPlayers((0, 1), ("note", "roll"), on_their_turn=True, check=check_players_dice),
)
def act(draft: Draft, command: Command) -> None:
    """End the turn of whoever is up."""
    need_running(draft)
    for _ in range(_STOP_LIMIT):
        if draft.now.up or not draft.now.stop:
            break
        draft.now.stop = None
        flow.settle(draft)
    turn = _up(draft)
    slot, note, totals = draft.slot(draft.slots[turn.slot]), command.take("note"), command.take("roll")
    lead, overrides = draft.lead(slot), [key for key in draft.clock.overrides if key not in draft.rule.stats]
    fixed = {key: whole(text, key, low=0) for key in overrides if (text := command.take(key)) is not None}
    usual = (
        read_choice(draft, lead, " ".join(command.words), {}) if command.words else draft.usual_choice(slot)
    )
    choice = with_stats(draft, lead, usual, command.options)
    need_allowed(draft, slot, draft.rule.actions[choice.action], choice.stats)
    if totals:
        # These dice are for this action, so they go ahead of any that are queued.
        queued, slot.queue = slot.queue, ()
        rolls.enqueue(draft, slot, read_totals(draft, [totals]), draft.stats(lead) | choice.stats)
        slot.queue += queued
    if not draft.clock.declared(draft, slot):
        slot.last = usual
    draft.happen_to(slot, "acts", choice)
    draft.happen_to(slot, "turn ends")
    anchors = _leave_turn(draft, turn)
    _say_action(draft, turn, choice, note or "", was_named=bool(command.words))
    draft.clock.act(draft, turn, choice, note or "", fixed)
    effects.turn_ends(draft, anchors)


def _say_action(draft: Draft, turn: Turn, choice: Choice, note: str, was_named: bool) -> None:
    """A bare `act` does not say what they did, so the log names the action only if that made a difference."""
    declared = draft.clock.declared(draft, draft.slots[turn.slot])
    done = declared if choice in declared[:1] else (choice,)
    does = " takes a bonus turn" if turn.kind == "bonus" else " acts"
    what = (": ", turns.named(*done)) if was_named or declared or draft.rule.actions_differ else ()
    draft.say(turn.slot, f"{does} {draft.clock.on(turn)}".rstrip(), *what, detail=note)


@verb("land")
def land(draft: Draft, command: Command) -> None:
    """Go on after an action has landed or an event has come."""
    need_running(draft)
    if draft.now.stop is None or draft.now.up:
        raise Refused("nothing is landing now")
    if (stop := draft.now.stop).slot == NOBODY:
        draft.say(f"{stop.label} is resolved", to="gm")
    else:
        draft.say(stop.slot, "'s ", turns.named(stop), " is resolved")
    draft.now.stop = None


@verb("go")
def go(draft: Draft, command: Command) -> None:
    """Stop waiting for bids, declarations or cards, or go on from a round with no turns."""
    need_running(draft)
    (draft.clock.wait(draft) or Wait()).close(draft)
    draft.now.answered += 1


@verb("pass [note=TEXT]", options=("note",), players=_WHOEVER_IS_UP)
def decline(draft: Draft, command: Command) -> None:
    """Give up this turn or, where the rule allows it, wait for a later step of the round."""
    turn = _up(draft)
    if draft.clock.may_defer(turn):
        draft.clock.defer(draft, turn)
        return
    draft.say(turn.slot, " passes", detail=command.take("note") or "")
    draft.happen_to(draft.slots[turn.slot], "turn ends")
    anchors = _leave_turn(draft, turn)
    draft.clock.decline(draft, turn)
    effects.turn_ends(draft, anchors)


@verb("hold [note=TEXT]", options=("note",), players=_WHOEVER_IS_UP)
def hold(draft: Draft, command: Command) -> None:
    """Hold this turn, to take it later."""
    turn = _up(draft)
    draft.say(turn.slot, " holds", detail=command.take("note") or "")
    _leave_turn(draft, turn)
    draft.happen_to(draft.slots[turn.slot], "holds")
    draft.clock.hold(draft, turn)


def _check_player_holds(board: Board, slot: Slot, command: Command) -> None:
    """A turn that was missed while down is the GM's to give."""
    if not slot.held:
        raise Refused("you are not holding a turn")


@verb("resume NAME", (1, None), players=ForPlayers(check=_check_player_holds))
def resume(draft: Draft, command: Command) -> None:
    """Take a turn that was held, or missed while down. It interrupts whoever is up."""
    need_running(draft)
    who = Names(draft).one(" ".join(command.words))
    if not (who.slot.held or draft.clock.position(draft, who.slot).missed):
        raise Refused(f"{draft.name(who.id)} is not holding")
    if (wait := draft.clock.wait(draft)) and wait.phase != "turns":
        raise Refused(f"a held turn cannot be resumed during {wait.noun}")
    draft.clock.resume(draft, own_slot(draft, who))


def _check_someone_is_up(board: Board, slot: Slot, command: Command) -> None:
    if board.now.up is None:
        raise Refused("a free action is taken during someone's turn")


@verb(
    "free NAME [note=TEXT]",
    (1, None),
    ("note",),
    players=ForPlayers(options=("note",), check=_check_someone_is_up),
)
def free(draft: Draft, command: Command) -> None:
    """Take a free action, which does not change the turn order."""
    who = Names(draft).one(" ".join(command.words))
    need_standing(draft, who)
    standing = [member for member in who.members if not member.down]
    if all(draft.rule.free_actions(draft.env_of(member)) <= 0 for member in standing):
        raise Refused(f"{draft.name(who.id)} has no free actions under this rule")
    turn = _up(draft)
    if not (takers := [member.id for member in standing if draft.free_left(member, turn.free)]):
        raise Refused(f"{draft.name(who.id)} has already taken their free action during this turn")
    draft.now.up = replace(turn, free=(*turn.free, *takers))
    draft.say(who.id, " takes a free action", detail=command.take("note") or "")


@verb("react NAME ACTION [stat=value...]", (2, None), stats=True, players=ForPlayers((1, 1)))
def react(draft: Draft, command: Command) -> None:
    """Act out of turn, as with a dodge or a parry."""
    need_running(draft)
    if not draft.rule.reactions:
        raise Refused("this rule has no actions out of turn")
    who, rest = Names(draft).leading(command.words, leave=1)
    reaction, slot = require("reaction", draft.rule.reactions, " ".join(rest)), own_slot(draft, who)
    stats = with_stats(draft, draft.lead(slot), Choice(reaction.name), command.options).stats
    need_allowed(draft, slot, reaction, stats)
    draft.happen_to(slot, "reacts", Choice(reaction.name, stats))
    draft.clock.react(draft, slot, reaction, max(0, reaction.cost(draft.env_of(draft.lead(slot), stats))))


@verb("note TEXT", (1, None))
def note(draft: Draft, command: Command) -> None:
    """Write a line in the GM's log."""
    draft.say(" ".join(command.words), to="gm")


@verb("seen [N]", (0, 1))
def seen(draft: Draft, command: Command) -> None:
    """Dismiss a reminder, or all of them."""
    shown = draft.table(REMINDERS)
    ids = [whole(command.words[0], "a reminder's number")] if command.words else list(shown)
    if not ids or ids[0] not in shown:
        raise Refused("there is no such reminder" if shown else "there are no reminders")
    for id in ids:
        draft.say(f"Reminder seen: {shown[id].text}", to="gm")
        draft.drop(REMINDERS, id)


@verb("end")
def end(draft: Draft, command: Command) -> None:
    """End the fight."""
    need_running(draft)
    draft.say("The fight ends")
    draft.now.phase, draft.now.up, draft.now.paused, draft.now.stop = "ended", None, (), None
    for slot in map(draft.slot, list(draft.slots.values())):
        slot.held, slot.owed, slot.why, slot.lingers = None, (), "", None
        draft.clock.withdraw(draft, slot, announce=False)
