"""What opens a round: declarations and bids."""

from whosup.errors import Refused
from whosup.fight import mobs
from whosup.fight.clock import Clock
from whosup.fight.commands.registry import misused, need_running, need_standing, own_slot, verb
from whosup.fight.draft import Draft
from whosup.fight.names import Names, Who
from whosup.fight.rounds import RoundClock
from whosup.fight.state import Combatant, Slot
from whosup.fight.typed import as_typed, read_choice
from whosup.fight.words import Command
from whosup.fight.wounds import lose_hp
from whosup.rules.fields import whole
from whosup.rules.rule import Bids
from whosup.text import plural

_DECLARE_LIMIT = 20


@verb("declare NAME ACTION[,ACTION...] [stat=value...]", (2, None), stats=True)
def declare(clock: Clock, command: Command) -> None:
    """Say what someone will do, before the round's roll."""
    draft = clock.draft
    if draft.rule.on_count or draft.rule.rounds.declare == "no":
        raise Refused("this rule has no declarations before the roll; use act")
    if draft.now.phase not in ("setup", "declare"):
        raise Refused("declarations are closed; they open at the start of a round")
    who, rest = Names(draft).leading(command.words, leave=1)
    words = [word.strip() for text in rest for word in text.split(",") if word.strip()]
    most = 1 if draft.rule.rounds.declare == "one" else _DECLARE_LIMIT
    if not 1 <= len(words) <= most:
        raise misused(command, f"declare at most {plural(most, 'action')}" if words else "")
    slot = own_slot(clock, who)
    lead = draft.lead(slot)
    choices = tuple(read_choice(draft, lead, word, command.options) for word in words)
    draft.set_slot(slot, declared=choices, last=read_choice(draft, lead, words[0], {}))
    detail = " ".join(filter(None, (*(choice.name for choice in choices), as_typed(choices[0].stats))))
    draft.say(
        slot.id, f" declares {', '.join(choice.action for choice in choices)}", detail=detail, to="party"
    )


@verb("bid NAME POINTS", (2, None))
def bid(clock: Clock, command: Command) -> None:
    """Spend HP on a better score. 0 passes, or withdraws a bid."""
    draft, bids = clock.draft, clock.draft.rule.bids
    if bids is None:
        raise Refused("this rule has no bids")
    need_running(clock)
    if draft.now.phase != "bids":
        raise Refused("bids are closed")
    who, points = Names(draft).one(" ".join(command.words[:-1])), whole(command.words[-1], "a bid", low=0)
    need_standing(clock, who)
    if points:
        _check_bid(draft, bids, who, points)
    if bids.sealed and who.is_member and len(draft.standing(who.slot)) > 1:
        # Everyone would see them leave the mob, and so know of the bid.
        raise Refused(f"a sealed bid is the whole mob's; split {draft.name(who.id)} off first")
    slot = own_slot(clock, who) if points != (who.slot.offer or 0) else who.slot
    draft.set_slot(slot, offer=points)
    draft.say(slot.id, f" bids {points}" if points else " does not bid", to="gm" if bids.sealed else "all")


def _check_bid(draft: Draft, bids: Bids, who: Who, points: int) -> None:
    for member in (member for member in who.members if not member.down):
        env = draft.rule.env(member.stats)
        if not bids.who(env):
            raise Refused(f"{member.name} may not bid under this rule")
        if "hp" not in member.stats:
            raise Refused(f"{member.name} has no HP to bid; give them some with set")
        if bids.most and points > bids.most(env):
            raise Refused(f"a bid is at most {plural(bids.most(env), 'point')}")
        if points > (limit := bids.limit(env)):
            raise Refused(
                f"{member.name} can bid at most {limit}: they have {env['hp']} HP, "
                f"must keep {bids.keep(env)}, and a point costs {bids.price(env)}"
            )


@verb("go")
def go(clock: Clock, command: Command) -> None:
    """Close the bids or declarations. In a round with no turns, go on to the next."""
    draft, bids = clock.draft, clock.draft.rule.bids
    need_running(clock)
    if not isinstance(clock, RoundClock):
        raise Refused("this rule has no bids or declarations to close")
    if draft.now.phase == "declare":
        draft.say("Declarations close")
        clock.close_declarations()
    elif draft.now.phase == "bids" and bids:
        draft.say("Bids close")
        for slot in [slot for slot in draft.slots.values() if slot.offer is not None]:
            for part in _by_means(draft, bids, slot):
                _pay(clock, bids, part)
        draft.set_now(bids_held=True)
        clock.begin_turns()
    elif draft.now.up is None and draft.first_due() is None and any(map(draft.stands, draft.slots.values())):
        draft.nudged = True
    else:
        raise Refused("no bids or declarations are open")


def _by_means(draft: Draft, bids: Bids, slot: Slot) -> list[Slot]:
    """Part a mob by what each can pay, so that one poor member does not shrink the bid of all."""

    def affords(member: Combatant) -> int:
        return min(slot.offer or 0, bids.limit(draft.rule.env(member.stats)))

    return mobs.split_odd(draft, slot, affords, "their bid differs")


def _pay(clock: Clock, bids: Bids, slot: Slot) -> None:
    draft = clock.draft
    payers = [(member, draft.rule.env(member.stats)) for member in draft.standing(slot)]
    points = min(slot.offer or 0, min((bids.limit(env) for _, env in payers), default=0))
    if points != slot.offer:
        draft.say(
            slot.id,
            f"'s bid shrinks from {slot.offer} to {points}, all that they can pay",
            to="party",
            notice=True,
        )
    draft.set_slot(slot, offer=None, bid=slot.bid - draft.rule.rounds.sign * points)
    if points:
        paid = f"{bids.cost(payers[0][1], points)} HP{' each' if len(payers) > 1 else ''}"
        draft.say(
            slot.id, f" buys {plural(points, 'point')}", detail=paid, to="party" if bids.sealed else "all"
        )
        for member, env in payers:
            lose_hp(clock, member, bids.cost(env, points))
