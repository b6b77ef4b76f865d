"""Starting, taking turns, and ending."""

from dataclasses import replace

from whosup.errors import Refused, unknown
from whosup.fight import effects, mobs, rolls
from whosup.fight.clock import Clock
from whosup.fight.commands.dice import read_totals
from whosup.fight.commands.registry import need_running, need_standing, own_slot, verb
from whosup.fight.names import Names
from whosup.fight.rounds import RoundClock
from whosup.fight.state import Choice, Turn
from whosup.fight.typed import read_choice, with_stats
from whosup.fight.words import Command
from whosup.rules.fields import whole
from whosup.rules.rule import require

_TIMES = ("lasts", "lands", "wait")


@verb(
    "start [surprised=WHO,...] [surprise=KIND] [opportunists=WHO,...]",
    options=("surprised", "surprise", "opportunists"),
)
def start(clock: Clock, command: Command) -> None:
    """Begin the fight."""
    draft = clock.draft
    if draft.now.phase != "setup":
        raise Refused("the fight has already started")
    kinds, kind = {name.casefold(): name for name in draft.rule.surprise}, command.take("surprise")
    if kind is not None and kind.casefold() not in kinds:
        if not kinds:
            raise Refused("this rule has no kinds of surprise; say who is surprised with surprised=")
        raise unknown("kind of surprise", kind, kinds.values())
    draft.set_now(surprise=kinds[kind.casefold()] if kind else next(iter(kinds.values()), ""))
    surprised, opportunists = command.take("surprised"), command.take("opportunists")
    if opportunists is not None and (draft.rule.on_count or not (surprised or kind)):
        raise Refused("opportunists act in a surprise round, and this fight has none")
    draft.say("The fight starts")
    for key, text in (
        ("surprised", "all" if kind and surprised is None else surprised),
        ("opportunist", opportunists),
    ):
        for who in Names(draft).several(text) if text is not None else ():
            slot = mobs.split(draft, who.members[0]) if who.is_member else who.slot
            draft.set_slot(slot, **{key: True})
            if draft.rule.on_count:
                draft.say(slot.id, " is surprised")
    clock.start()


def _nobody_up(clock: Clock) -> Refused:
    draft = clock.draft
    if draft.now.phase in ("bids", "declare"):
        return Refused(
            f"nobody is up: {'bids' if draft.now.phase == 'bids' else 'declarations'} are open until go"
        )
    if draft.now.stop:
        return Refused("nobody is up: an action is landing; use land to go on")
    if awaited := [draft.name(slot.id) for slot in draft.awaited_dice()]:
        return Refused(f"nobody is up: the fight waits for the dice of {', '.join(awaited[:5])}; use roll")
    return Refused("nobody is up: nobody can act")


def _up(clock: Clock) -> Turn:
    need_running(clock)
    if isinstance(clock, RoundClock) and clock.all_declared():
        clock.close_declarations()
        clock.settle()
    if clock.draft.now.up is None:
        raise _nobody_up(clock)
    return clock.draft.now.up


def _end_turn(clock: Clock, turn: Turn) -> None:
    clock.draft.set_now(up=None)
    clock.draft.stale.add(turn.slot)


@verb(
    "act [ACTION] [stat=value...] [note=TEXT] [roll=N] [lasts=N] [lands=N] [wait=N]",
    (0, None),
    ("note", "roll", *_TIMES),
    True,
)
def act(clock: Clock, command: Command) -> None:
    """End the turn of whoever is up."""
    draft = clock.draft
    need_running(clock)
    _pass_stops(clock)
    turn = _up(clock)
    slot = draft.slots[turn.slot]
    lead, note, totals = (
        draft.lead(slot),
        command.take("note") or "",
        read_totals([command.take("roll") or ""]),
    )
    overrides = [key for key in _TIMES if draft.rule.on_count and key not in draft.rule.stats]
    fixed = {key: whole(text, key, low=0) for key in overrides if (text := command.take(key)) is not None}
    usual = (
        read_choice(draft, lead, " ".join(command.words), {}) if command.words else draft.usual_choice(slot)
    )
    choice = with_stats(draft, lead, usual, command.options)
    if totals:
        rolls.enqueue(draft, draft.set_slot(slot, queue=()), totals, lead.stats | choice.stats)
        draft.set_slot(slot, queue=(*totals, *slot.queue))
    if not slot.declared:
        draft.set_slot(slot, last=usual)
    _end_turn(clock, turn)
    clock.act(turn, choice, note, fixed)
    effects.turn_ends(draft, slot)


def _pass_stops(clock: Clock) -> None:
    draft = clock.draft
    while draft.now.stop and draft.now.up is None:
        draft.set_now(stop=None)
        clock.settle()


@verb("land")
def land(clock: Clock, command: Command) -> None:
    """Go on from a landing stop."""
    draft = clock.draft
    need_running(clock)
    if draft.now.stop is None or draft.now.up:
        raise Refused("nothing is landing now")
    draft.say(draft.now.stop.slot, f"'s {draft.now.stop.action} is resolved")
    draft.set_now(stop=None)


@verb("pass [note=TEXT]", options=("note",))
def decline(clock: Clock, command: Command) -> None:
    """Decline the turn."""
    draft, turn = clock.draft, _up(clock)
    slot = draft.slots[turn.slot]
    draft.say(turn.slot, " passes", detail=command.take("note") or "")
    _end_turn(clock, turn)
    clock.decline(turn)
    effects.turn_ends(draft, slot)


@verb("hold [note=TEXT]", options=("note",))
def hold(clock: Clock, command: Command) -> None:
    """Step aside, to act later."""
    draft, turn = clock.draft, _up(clock)
    draft.say(turn.slot, " holds", detail=command.take("note") or "")
    _end_turn(clock, turn)
    draft.set_slot(draft.slots[turn.slot], held=clock.set_aside(turn))


@verb("resume NAME", (1, None))
def resume(clock: Clock, command: Command) -> None:
    """Take a held turn, or one missed while down, cutting in on whoever is up."""
    draft = clock.draft
    need_running(clock)
    who = Names(draft).one(" ".join(command.words))
    if who.slot.missed and isinstance(clock, RoundClock):
        clock.give_missed_turn(own_slot(clock, who), who.slot.missed)
        return
    if who.slot.held is None:
        raise Refused(f"{draft.name(who.id)} is not holding")
    if draft.now.phase != "turns":
        raise Refused(
            f"a held turn cannot be resumed during {'bids' if draft.now.phase == 'bids' else 'declarations'}"
        )
    slot = own_slot(clock, who)
    held = slot.held or who.slot.held
    number = draft.now.count if draft.rule.on_count else held.number
    turn = replace(held, id=draft.new_id(), number=number, why="a held turn", free=(), cuts_in=True)
    draft.set_slot(slot, held=None)
    draft.set_now(up=turn, paused=(*draft.now.paused, *filter(None, [draft.now.up])))
    draft.say(slot.id, " takes their held turn")


@verb("free NAME [note=TEXT]", (1, None), ("note",))
def free(clock: Clock, command: Command) -> None:
    """Take the free action that moves nobody."""
    draft = clock.draft
    who = Names(draft).one(" ".join(command.words))
    need_standing(clock, who)
    standing = [member for member in who.members if not member.down]
    if all(draft.rule.free_actions(draft.rule.env(member.stats)) <= 0 for member in standing):
        raise Refused(f"{draft.name(who.id)} has no free actions under this rule")
    turn = _up(clock)
    takers = [member.id for member in standing if draft.free_left(member, turn)]
    if not takers:
        raise Refused(f"{draft.name(who.id)} has already taken their free action during this turn")
    draft.set_now(up=replace(turn, free=(*turn.free, *takers)))
    draft.say(who.id, " takes a free action", detail=command.take("note") or "")


@verb("react NAME ACTION [stat=value...]", (2, None), stats=True)
def react(clock: Clock, command: Command) -> None:
    """Act out of turn, at the action's cost."""
    draft = clock.draft
    need_running(clock)
    if not draft.rule.reactions:
        raise Refused("this rule has no actions out of turn")
    who, rest = Names(draft).leading(command.words, leave=1)
    word = " ".join(rest)
    reaction = require("reaction", draft.rule.reactions, word)
    slot = own_slot(clock, who)
    lead = draft.lead(slot)
    stats = with_stats(draft, lead, Choice(reaction.name), command.options).stats
    clock.react(slot, reaction, max(0, reaction.cost(draft.rule.env(lead.stats | stats))))


@verb("note TEXT", (1, None))
def note(clock: Clock, command: Command) -> None:
    """Write a line in the GM's log."""
    clock.draft.say(" ".join(command.words), to="gm")


@verb("end")
def end(clock: Clock, command: Command) -> None:
    """End the fight."""
    draft = clock.draft
    need_running(clock)
    draft.say("The fight ends")
    draft.set_now(phase="ended", up=None, paused=(), stop=None)
    for slot in list(draft.slots.values()):
        draft.set_slot(slot, held=None, missed=None, owed=(), offer=None, why="")
        draft.set_slot(slot, next=None, landing=None, busy_until=None)
