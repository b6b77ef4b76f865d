"""Initiative rolls: taken from a queue, left owing to real dice, or rolled by the program."""

from collections.abc import Collection, Iterable, Mapping
from itertools import product
from math import prod

from whosup.errors import Refused
from whosup.fight.board import Board
from whosup.fight.draft import Draft
from whosup.fight.state import Rolled, Slot, has_begun
from whosup.formula import dice
from whosup.formula.explain import faces, notation
from whosup.formula.tree import Chain, Node, number
from whosup.rules.fields import Value
from whosup.rules.rule import Roll
from whosup.text import name_key

_FORESIGHT = 2000
QUEUE_LIMIT = 1000


def pool(board: Board, slot: Slot, roll: Roll, stats: Mapping[str, Value] | None = None) -> Node:
    """The dice that a slot picks up for a roll, with those of its declared actions."""
    if stats is None:
        planned = slot.plan and roll.name in slot.owed
        stats = slot.plan.stats if slot.plan and planned else board.lead(slot).stats
    parts = []
    try:
        declared_with = slot.declared[0].stats if slot.declared and roll.each == "round" else {}
        parts.append(dice.pool(roll.dice.tree, board.rule.env({**stats, **declared_with})))
        for choice in slot.declared if takes_declared(board, roll) else ():
            if extra := board.rule.actions[choice.action].dice:
                parts.append(dice.pool(extra.tree, board.rule.env({**stats, **choice.stats})))
        parts = [part for part in parts if part != number(0)] or [number(0)]
        picked = parts[0] if len(parts) == 1 else Chain(tuple(parts), ("+",) * (len(parts) - 1))
        dice.totals(picked)
    except Refused as error:
        raise roll.dice.fault(error) from None
    return picked


def takes_declared(board: Board, roll: Roll) -> bool:
    first = next((r for r in board.rule.rolls.values() if r.each == "round" and not r.by_side), None)
    return roll is first and any(action.dice for action in board.rule.actions.values())


def pools(board: Board, slot: Slot, stats: Mapping[str, Value]) -> tuple[Node, ...]:
    return tuple(pool(board, slot, roll, stats) for roll in board.rule.rolls.values())


def outcomes(
    board: Board, slot: Slot, stats: Mapping[str, Value] | None = None
) -> list[dict[str, int]] | None:
    """Each way that the owed dice could fall, or None if there are too many to try."""
    shows = [dice.totals(pool(board, slot, board.rule.rolls[name], stats)) for name in slot.owed]
    if prod(map(len, shows)) > _FORESIGHT:
        return None
    return [dict(zip(slot.owed, mix, strict=True)) for mix in product(*shows)]


def shown(slot: Slot) -> dict[str, str]:
    return {name: rolled.faces for name, rolled in slot.rolls.items()}


def sharers(board: Board, slot: Slot, roll: Roll) -> Iterable[Slot]:
    if not roll.by_side:
        return [board.slots[slot.id]]
    side = board.side(slot)
    return (other for other in board.slots.values() if board.side(other) == side)


def make(draft: Draft, slot: Slot, names: Collection[str], stats: Mapping[str, Value] | None = None) -> Slot:
    """Get these rolls for a slot, or note that it owes them."""
    for roll in draft.rule.rolls.values():
        slot = draft.slots[slot.id]
        if roll.name not in names or roll.name in slot.rolls or roll.name in slot.owed:
            continue
        rolled = next((s.rolls[roll.name] for s in sharers(draft, slot, roll) if roll.name in s.rolls), None)
        if rolled:
            draft.set_slot(slot, rolls=slot.rolls | {roll.name: rolled})
            continue
        total = _from_queue(draft, slot, roll, stats)
        real = (draft.stat(draft.lead(s), "real") for s in sharers(draft, slot, roll) if draft.stands(s))
        if total is None and any(real) and len(dice.totals(pool(draft, slot, roll, stats))) > 1:
            draft.set_slot(slot, owed=(*slot.owed, roll.name))
        else:
            settle(draft, slot, roll, total, stats)
    return draft.slots[slot.id]


def _from_queue(draft: Draft, slot: Slot, roll: Roll, stats: Mapping[str, Value] | None) -> int | None:
    total = None
    for sharer in [sharer for sharer in sharers(draft, slot, roll) if sharer.queue]:
        picked = pool(draft, slot, roll, stats)
        if sharer.queue[0] not in dice.totals(picked):
            drop_queue(draft, sharer, f"{notation(picked)} cannot show {sharer.queue[0]}")
            continue
        draft.set_slot(sharer, queue=sharer.queue[1:])
        if total is None:
            total = sharer.queue[0]
        elif total != sharer.queue[0]:
            draft.say(
                sharer.id,
                f"'s {sharer.queue[0]} is not used: their side rolled {total}",
                to="gm",
                notice=True,
            )
    return total


def drop_queue(draft: Draft, slot: Slot, cause: str) -> None:
    queue = ", ".join(map(str, slot.queue))
    draft.say(slot.id, f"'s queued rolls ({queue}) are dropped: {cause}", to="party", notice=True)
    draft.set_slot(slot, queue=())


def hand_on_queue(draft: Draft, slot: Slot) -> None:
    """Rolls queued for a side outlast the member who held them."""
    by_side = (roll for roll in draft.rule.rolls.values() if roll.by_side)
    heir = next((s for roll in by_side for s in sharers(draft, slot, roll) if s.id != slot.id), None)
    if heir and slot.queue and not heir.queue:
        draft.set_slot(heir, queue=slot.queue)


def settle(
    draft: Draft, slot: Slot, roll: Roll, total: int | None, stats: Mapping[str, Value] | None = None
) -> list[Slot]:
    """Fix a roll at `total`, or else by the program's dice. Gives the slots that it counts for."""
    slot = draft.slots[slot.id]
    die = draft.die(f"side {name_key(draft.side(slot))}" if roll.by_side else slot.dice_name, roll.name)
    if total is None:
        thrown = dice.throw(pool(draft, slot, roll, stats), {}, die)
        rolled = Rolled(thrown.value({}), faces(thrown, {}))
    else:
        rolled = Rolled(total, f"[{total}]")
    takers = [s for s in sharers(draft, slot, roll) if s.id == slot.id or roll.name in (*s.owed, *s.rolls)]
    return [
        draft.set_slot(
            s, rolls=s.rolls | {roll.name: rolled}, owed=tuple(n for n in s.owed if n != roll.name)
        )
        for s in takers
    ]


def forget(slot: Slot, board: Board, each: str) -> dict[str, object]:
    """The changes that clear a slot's rolls of one lifetime."""
    lasting = {name for name, roll in board.rule.rolls.items() if roll.each != each}
    return {
        "rolls": {name: rolled for name, rolled in slot.rolls.items() if name in lasting},
        "owed": tuple(name for name in slot.owed if name in lasting),
    }


def check(picked: Node, total: int) -> None:
    shows = dice.totals(picked)
    if total not in shows:
        span = f"only {min(shows)} to {max(shows)}" if isinstance(shows, range) else "not that"
        raise Refused(
            f"{notation(picked)} cannot show {total} ({span}); give the dice alone, before modifiers"
        )


def enqueue(
    draft: Draft, slot: Slot, totals: Iterable[int], stats: Mapping[str, Value] | None = None
) -> None:
    slot = draft.slots[slot.id]
    queue = (*slot.queue, *totals)
    if len(queue) > QUEUE_LIMIT:
        raise Refused(f"that is over the limit of {QUEUE_LIMIT:,} queued rolls")
    rolls = list(draft.rule.rolls.values())
    again = [roll for roll in rolls if roll.each != "fight"]
    once = [roll for roll in rolls if roll.each == "fight" and roll.name not in slot.rolls]
    # Rolls are made in the file's order, so the first batch is known. Then any repeating one may be next.
    first = [roll for roll in rolls if roll in once or roll.each == "round"] if once else []
    for place, total in enumerate(queue[len(slot.queue) :], len(slot.queue)):
        could_be = [first[place]] if place < len(first) else again
        if not could_be:
            why = "this rule rolls once" if rolls else "this rule has no dice"
            fix = "; reroll changes a roll that has been made" if slot.rolls else ""
            raise Refused(f"{draft.name(slot.id)} has no {'further ' * bool(place)}roll to come: {why}{fix}")
        settled = place == 0 and slot.declared and (draft.now.phase == "declare" or not has_begun(draft.now))
        if any(takes_declared(draft, roll) for roll in could_be) and not settled:
            continue
        picks = [pool(draft, slot, roll, stats) for roll in could_be]
        check(next((picked for picked in picks if total in dice.totals(picked)), picks[0]), total)
    draft.set_slot(slot, queue=queue)
