"""A kept character's counters.

The counters themselves are on the character's sheet. How much of each is spent is a part of their health,
under such a key as "spent arrows", so that it follows a party just as wounds do.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from whosup.campaign.characters import fitted, on_sheet
from whosup.engine import counters, decide
from whosup.engine.board import Board
from whosup.engine.commands.counters import COUNTER_LIMIT, REFILLS
from whosup.engine.history import History
from whosup.engine.state import Combatant, Counter
from whosup.engine.tokenize import Command
from whosup.errors import Refused, quoted, unknown
from whosup.rules.fields import flag, whole
from whosup.rules.rule import Rule
from whosup.store.library import SPENT, Character, CounterChanges, Group, Health
from whosup.text import checked_name, name_key

Counters = dict[str, Counter]


def outlasts_a_fight(counter: Counter) -> bool:
    return counter.refill in ("rest", "")


def _lasting(board: Board, combatant: Combatant) -> Counters:
    return {key: each for key, each in counters.of(board, combatant).items() if outlasts_a_fight(each)}


def spent_by(board: Board, combatant: Combatant) -> Health:
    """What a combatant has spent that will still be spent in their next fight."""
    lasting = _lasting(board, combatant) if combatant.used else {}
    return {
        SPENT + key: min(used, lasting[key].most) for key, used in combatant.used.items() if key in lasting
    }


def within(health: Health, board: Board, combatant: Combatant, own: Counters) -> Health:
    """Nobody spends more than they have, as two paused fights could otherwise make them."""
    limits = counters.of(board, combatant) | own
    over = {SPENT + key: each.most for key, each in limits.items() if health.get(SPENT + key, 0) > each.most}
    return health | over


def never_refilled(character: Character, rule: Rule) -> set[str]:
    """The keys of a character's health that a rest leaves alone."""
    refills = {name_key(title): section.refill for title, (section, _) in rule.counters.items()}
    refills |= {key: each.refill for key, each in character.counters.items()}
    return {SPENT + key for key, refill in refills.items() if not refill}


def changes(old: Counters, new: Counters) -> CounterChanges:
    return {key: (old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)}


def changed(own: Counters, made: CounterChanges) -> Counters:
    merged = {**own, **{key: new for key, (_, new) in made.items()}}
    return {key: each for key, each in merged.items() if each}


def commands(board: Board, combatant: Combatant, own: Counters, health: Health) -> Iterator[Command]:
    """What gives a combatant these counters of their own, with as much spent as `health` says."""
    given = changes(combatant.counters, own)
    # A counter that is given anew is full.
    due = replace(combatant, counters=own, used={k: n for k, n in combatant.used.items() if k not in given})
    for key, (old, new) in given.items():
        # One of their own may have stood in the place of one that the rule gives.
        each = new or counters.of(board, due).get(key) or Counter(old.title if old else key, 0)
        options = {"refill": each.refill or "never", "secret": each.secret}
        yield Command.of("counter", [due.name, each.title, each.most], options)
    for key, each in _lasting(board, due).items():
        if more := counters.left(due, each) - max(0, each.most - health.get(SPENT + key, 0)):
            # With its sign, the number cannot be read as the end of another title, such as "Level 3".
            yield Command.of("spend" if more > 0 else "refill", [due.name, each.title, f"+{abs(more)}"])


def of_sheet(character: Character, group: Group, rule: Rule) -> Counters:
    """A character's own counters and, in a party, those of the rule's that outlast a fight."""
    given: Counters = {}
    if group.party and rule.counters:
        # The rule works its counters out from a combatant's stats. A sheet that it refuses has none.
        with suppress(Refused):
            history, (stats, _) = History(rule, seed=0), fitted(rule, on_sheet(character, group, rule))
            history.add(decide.decide(history, Command.of("add", ["Someone"], stats)))
            given = _lasting(history.board, *history.board.combatants.values())
    return {key: each for key, each in (given | character.counters).items() if each.most}


def edited(
    character: Character, rows: Mapping[str, Mapping[str, str]], group: Group, rule: Rule
) -> Character:
    """The character with what the GM typed about their counters.

    `rows` has the fields that were changed, by the title of each counter, which may be a new one: most, left,
    refill, secret and remove.
    """
    shown = of_sheet(character, group, rule) if rows else {}
    own, spent = dict(character.counters), {}
    for title, typed in rows.items():
        old = shown.get(key := name_key(title))
        new = _edited_counter(old or Counter(checked_name(title, "counter's title"), 0), typed)
        if new != old:
            own[key] = new
        # As in a fight, a 0 is kept only where it stands in the way of a counter that the rule gives.
        if not new.most and key not in map(name_key, rule.counters):
            del own[key]
        if not (old and new.most and outlasts_a_fight(new)):
            spent[SPENT + key] = 0
        if new.most and outlasts_a_fight(new) and typed.get("left"):
            if (left := whole(typed["left"], f"what is left of {new.title}", low=0)) > new.most:
                raise Refused(f"{new.title} holds at most {new.most}, so {left} cannot be left")
            spent[SPENT + key] = new.most - left
    if len(own) > COUNTER_LIMIT:
        raise Refused(f"that is over the limit of {COUNTER_LIMIT} counters for one character")
    healths = (
        {k: n for k, n in (health | spent).items() if n or k not in spent} for health in character.health
    )
    return replace(character, counters=own, health=tuple(healths))


def _edited_counter(old: Counter, typed: Mapping[str, str]) -> Counter:
    if flag(typed.get("remove", "no"), "remove"):
        return replace(old, most=0)
    if not (most := typed.get("most", str(old.most or ""))):
        raise Refused(f"{quoted(old.title)} needs a number, for how many it holds when it is full")
    if (refill := typed.get("refill", old.refill or "never")) not in REFILLS:
        raise unknown("kind of refill", refill, REFILLS)
    secret = flag(typed["secret"], "secret") if "secret" in typed else old.secret
    return Counter(old.title, whole(most, old.title, low=0), REFILLS[refill], secret)
