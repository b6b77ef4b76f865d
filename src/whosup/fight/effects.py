"""When effects end."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from whosup.fight.draft import Draft
from whosup.fight.state import Effect, Rank, Turn


def listed(ids: Iterable[int]) -> list[str | int]:
    """Names for a log line, with commas between."""
    return [part for id in ids for part in (", ", id)][1:]


def end(draft: Draft, is_over: Callable[[Effect], bool]) -> None:
    over = [effect for effect in draft.effects if is_over(effect)]
    draft.effects = tuple(effect for effect in draft.effects if effect not in over)
    for effect in over:
        draft.say(
            f"{effect.name} ends on ", *listed(effect.on), to="gm" if effect.secret else "all", notice=True
        )


def time_reaches(draft: Draft, at: Rank) -> None:
    if draft.rule.on_count:
        # The count jumps from turn to turn, but each end is logged on its own count.
        for count in sorted({effect.at for effect in draft.effects if effect.at and effect.at < at}):
            said = len(draft.lines)
            time_reaches(draft, count)
            draft.lines[said:] = [replace(line, at=count[0]) for line in draft.lines[said:]]
    end(draft, lambda effect: effect.at is not None and effect.at <= at)


def turn_begins(draft: Draft, turn: Turn) -> None:
    if turn.kind == "bonus":
        return
    end(draft, lambda effect: effect.turn_of == turn.slot and effect.edge == "start")
    draft.effects = tuple(
        replace(effect, begun=True, at=None) if effect.turn_of == turn.slot else effect
        for effect in draft.effects
    )


def turn_ends(draft: Draft, turn: Turn) -> None:
    end(draft, lambda effect: effect.turn_of == turn.slot and effect.begun)


def turn_will_not_come(draft: Draft, slot: int, would_be: Rank) -> None:
    """What waited for the turn of someone who is gone now ends when that turn would have come."""
    draft.effects = tuple(
        replace(effect, at=would_be) if effect.turn_of == slot and effect.at is None else effect
        for effect in draft.effects
    )


def bearer_leaves(draft: Draft, id: int) -> None:
    left = (replace(effect, on=tuple(on for on in effect.on if on != id)) for effect in draft.effects)
    draft.effects = tuple(effect for effect in left if effect.on)
