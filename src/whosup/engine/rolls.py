"""Initiative rolls. Each is taken from a queue, left owing to real dice, or rolled by the program."""

from collections.abc import Collection, Iterable, Mapping
from itertools import product
from math import prod

from whosup.engine.board import Board
from whosup.engine.draft import Draft
from whosup.engine.state import Rolled, Slot
from whosup.errors import Refused, with_hint
from whosup.formula import dice
from whosup.formula.explain import Wording, faces, notation, rolled
from whosup.formula.tree import Chain, Node, number
from whosup.rules.fields import Value
from whosup.rules.rule import Roll
from whosup.text import name_key

_FORESIGHT = 2000
QUEUE_LIMIT = 1000

RolledWith = Mapping[str, Value] | None
"""The stats to roll with. None means the slot's own."""


def pool(board: Board, slot: Slot, roll: Roll, stats: RolledWith = None) -> Node:
    """The dice that a slot picks up for a roll, with those of its declared actions."""
    if stats is None:
        stats = (roll.name in slot.owed and board.clock.rolling_with(board, slot)) or board.stats(
            board.lead(slot)
        )
    declared = board.clock.declared(board, slot)
    try:
        declared_with = declared[0].stats if declared and roll.each == "round" else {}
        parts = [dice.pool(roll.dice.tree, board.env(slot, {**stats, **declared_with}))]
        for choice in declared if roll is board.rule.declared_roll else ():
            if extra := board.rule.actions[choice.action].dice:
                parts.append(dice.pool(extra.tree, board.env(slot, {**stats, **choice.stats})))
        parts = [part for part in parts if part != number(0)] or [number(0)]
        picked = parts[0] if len(parts) == 1 else Chain(tuple(parts), ("+",) * (len(parts) - 1))
        dice.totals(picked)
    except Refused as error:
        raise roll.dice.fault(error) from None
    return picked


def pools(board: Board, slot: Slot, stats: RolledWith) -> tuple[Node, ...]:
    return tuple(pool(board, slot, roll, stats) for roll in board.rule.rolls.values())


def outcomes(board: Board, slot: Slot, stats: RolledWith = None) -> list[dict[str, int]] | None:
    """Each way that the owed dice could fall, or None if there are too many to try."""
    shows = [dice.totals(pool(board, slot, board.rule.rolls[name], stats)) for name in slot.owed]
    if prod(map(len, shows)) > _FORESIGHT:
        return None
    return [dict(zip(slot.owed, mix, strict=True)) for mix in product(*shows)]


def wording(board: Board, slot: Slot) -> Wording:
    """How a slot's sums speak of its stats and of what it has rolled."""
    rule, phrases = board.rule, {}
    for name, made in slot.rolls.items():
        purpose = f" for {name.replace('_', ' ')}" * (len(rule.rolls) > 1)
        phrases[name] = rolled(rule.dice_notation.show(made.total), made.faces) + purpose
    return Wording(rule.labels, phrases, board.clock.notation.show)


def sharers(board: Board, slot: Slot, roll: Roll) -> Iterable[Slot]:
    """The slots that a roll counts for: a whole side, or else just this one."""
    if not roll.by_side:
        return [board.slots[slot.id]]
    side = board.side(slot)
    return (other for other in board.slots.values() if board.side(other) == side)


def make(draft: Draft, slot: Slot, names: Collection[str], stats: RolledWith = None) -> None:
    """Get these rolls for a slot, or note that it owes them."""
    slot = draft.slot(slot)
    for roll in draft.rule.rolls.values():
        if roll.name not in names or roll.name in slot.rolls or roll.name in slot.owed:
            continue
        if shared := next(
            (s.rolls[roll.name] for s in sharers(draft, slot, roll) if roll.name in s.rolls), None
        ):
            slot.rolls = slot.rolls | {roll.name: shared}
            continue
        total = _from_queue(draft, slot, roll, stats)
        real = (draft.stat(draft.lead(s), "real") for s in sharers(draft, slot, roll) if draft.stands(s))
        if total is None and any(real) and len(dice.totals(pool(draft, slot, roll, stats))) > 1:
            slot.owed += (roll.name,)
        else:
            settle(draft, slot, roll, total, stats)


def _from_queue(draft: Draft, slot: Slot, roll: Roll, stats: RolledWith) -> int | None:
    total = None
    for sharer in [draft.slot(sharer) for sharer in sharers(draft, slot, roll) if sharer.queue]:
        picked, first = pool(draft, slot, roll, stats), sharer.queue[0]
        if first not in dice.totals(picked):
            drop_queue(
                draft, sharer, f"{notation(picked)} cannot show {draft.rule.dice_notation.show(first)}"
            )
            continue
        sharer.queue, total = sharer.queue[1:], first if total is None else total
        if total != first:
            draft.say(sharer.id, f"'s {first} is not used: their side rolled {total}", to="gm", notice=True)
    return total


def drop_queue(draft: Draft, slot: Slot, cause: str) -> None:
    queue = ", ".join(map(draft.rule.dice_notation.show, slot.queue))
    draft.say(slot.id, f"'s next rolls ({queue}) are dropped: {cause}", to="party", notice=True)
    draft.slot(slot).queue = ()


def hand_on_queue(draft: Draft, slot: Slot) -> None:
    """Rolls that were queued for a side outlast the member who held them."""
    by_side = (roll for roll in draft.rule.rolls.values() if roll.by_side)
    heir = next((s for roll in by_side for s in sharers(draft, slot, roll) if s.id != slot.id), None)
    if heir and slot.queue and not heir.queue:
        draft.slot(heir).queue = slot.queue


def settle(draft: Draft, slot: Slot, roll: Roll, total: int | None, stats: RolledWith = None) -> list[Slot]:
    """Fix a roll at `total`, or else by the program's dice. Returns the slots that it counts for."""
    die = draft.die(f"side {name_key(draft.side(slot))}" if roll.by_side else slot.dice_name, roll.name)
    if total is None:
        thrown = dice.throw(pool(draft, slot, roll, stats), {}, die)
        made = Rolled(thrown.value({}), faces(thrown, {}))
    else:
        made = Rolled(total, f"[{draft.rule.dice_notation.show(total)}]")
    takers = [
        draft.slot(s)
        for s in sharers(draft, slot, roll)
        if s.id == slot.id or roll.name in (*s.owed, *s.rolls)
    ]
    for taker in takers:
        taker.rolls = taker.rolls | {roll.name: made}
        taker.owed = tuple(name for name in taker.owed if name != roll.name)
    return takers


def forget(draft: Draft, slot: Slot, each: str) -> None:
    """Clear the rolls that a slot makes anew for each round, or for each action."""
    slot, lasting = draft.slot(slot), {name for name, roll in draft.rule.rolls.items() if roll.each != each}
    slot.rolls = {name: made for name, made in slot.rolls.items() if name in lasting}
    slot.owed = tuple(name for name in slot.owed if name in lasting)


def check(board: Board, picked: Node, total: int) -> None:
    if total not in (shows := dice.totals(picked)):
        if board.rule.file.symbols:
            raise Refused(f"{notation(picked)} cannot show {board.rule.dice_notation.show(total)}")
        span = f"only {min(shows)} to {max(shows)}"
        if min(shows) < total < max(shows):
            below, above = max(n for n in shows if n < total), min(n for n in shows if n > total)
            span = f"the nearest totals are {below} and {above}"
        raise Refused(
            f"{notation(picked)} cannot show {total} ({span}); give the dice alone, before modifiers"
        )


def enqueue(draft: Draft, slot: Slot, totals: Iterable[int], stats: RolledWith = None) -> None:
    slot, rolls = draft.slot(slot), list(draft.rule.rolls.values())
    if len(queue := (*slot.queue, *totals)) > QUEUE_LIMIT:
        raise Refused(f"that is over the limit of {QUEUE_LIMIT:,} queued rolls")
    again = [roll for roll in rolls if roll.each != "fight"]
    once = [roll for roll in rolls if roll.each == "fight" and roll.name not in slot.rolls]
    # Rolls are made in the file's order, so the first batch is known. Then any repeating one may be next.
    first = [roll for roll in rolls if roll in once or roll.each == "round"] if once else []
    for place, total in enumerate(queue[len(slot.queue) :], len(slot.queue)):
        if not (could_be := [first[place]] if place < len(first) else again):
            why = "this rule rolls once" if rolls else "this rule has no initiative roll"
            cause = f"{draft.name(slot.id)} has no {'further ' * bool(place)}roll to come: {why}"
            raise (
                with_hint(cause, "reroll changes a roll that has been made") if slot.rolls else Refused(cause)
            )
        # Until the actions for a roll have been declared, nobody knows which dice it will have.
        declared = place == 0 and draft.clock.declared(draft, slot) and draft.clock.takes_declarations(draft)
        if declared or draft.rule.declared_roll not in could_be:
            picks = [pool(draft, slot, roll, stats) for roll in could_be]
            check(draft, next((picked for picked in picks if total in dice.totals(picked)), picks[0]), total)
    slot.queue = queue
