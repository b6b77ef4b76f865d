"""Things that run out, such as legendary actions or arrows."""

from collections.abc import Iterable
from dataclasses import replace

from whosup.engine.board import Board
from whosup.engine.draft import Draft
from whosup.engine.state import Combatant, Counter
from whosup.rules.model import Refill
from whosup.text import name_key


def of(board: Board, combatant: Combatant) -> dict[str, Counter]:
    """A combatant's counters, by the keys of their titles. Their own take the place of the rule's."""
    given = {
        name_key(title): Counter(title, most(board.env_of(combatant) if most.reads else {}), section.refill)
        for title, (section, most) in board.rule.counters.items()
    }
    return {key: counter for key, counter in (given | combatant.counters).items() if counter.most > 0}


def left(combatant: Combatant, counter: Counter) -> int:
    return max(0, counter.most - combatant.used.get(name_key(counter.title), 0))


def set_used(draft: Draft, combatant: Combatant, used: dict[str, int]) -> None:
    """Note how many of these counters are spent. No formula reads that, so the order is left alone."""
    present = draft.combatants[combatant.id]
    draft.put_aside(replace(present, used={key: n for key, n in (present.used | used).items() if n > 0}))


def refill(draft: Draft, combatants: Iterable[Combatant], when: Refill) -> None:
    for who in [who for who in combatants if who.used]:
        if due := {key: 0 for key, counter in of(draft, who).items() if counter.refill == when}:
            set_used(draft, who, due)
