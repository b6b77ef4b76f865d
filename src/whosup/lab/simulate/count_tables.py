"""A count rule's first turns, timings and ties, tabled."""

from collections.abc import Hashable

from whosup.formula import tree
from whosup.formula.link import Formula
from whosup.lab.odds.count import count_of
from whosup.lab.simulate.conditions import Untabled
from whosup.lab.simulate.fighters import Cast
from whosup.lab.simulate.layout import Tables
from whosup.lab.simulate.tables import Record, Stance, Tabling, ranked, seen

_ARRIVAL = tree.Name((), "arrival")


def _split_ties(ties: tuple[Formula, ...]) -> tuple[tuple[Formula, ...], int, tuple[Formula, ...]]:
    """Those before any tie by arrival; 1 if the earlier wins that, -1 if the later; and those after."""
    place = next((place for place, tie in enumerate(ties) if "arrival" in tie.reads), None)
    if place is None:
        return ties, 0, ()
    sign = {_ARRIVAL: -1, tree.Minus((_ARRIVAL,)): 1}.get(ties[place].tree)
    if sign is None or any("arrival" in tie.reads for tie in ties[place + 1 :]):
        raise Untabled("a tie does sums with arrival")
    return ties[:place], sign, ties[place + 1 :]


class _Count(Tabling):
    def __init__(self, cast: Cast) -> None:
        super().__init__(cast)
        self.firsts: set[int] = set()
        self.longest = 0
        self._timings: dict[Hashable, Record] = {}

    def first(self, stance: Stance) -> Record:
        count, env = count_of(self.rule), stance.env
        late = max(0, count.surprise(env)) if stance.fighter.entrant.surprised else 0
        falls = stance.fighter.rolls(env, "action", reads=count.first.reads)
        self.spend(len(falls))
        turns = [(count.first(env | totals) + late, 0, ways) for totals, ways in falls]
        self.firsts.update(first for first, _, _ in turns)
        return self.sampler("first_", turns)

    def timing(self, stance: Stance, step: int) -> Record:
        fighter = stance.fighter
        action = self.rule.actions[fighter.pattern[step].action]
        env = fighter.falls.with_choice(stance.env, fighter.pattern[step])
        dice = {name for roll in self.rule.rolls.values() for name in roll.dice.reads}
        if (key := (action.name, seen(env, action.reads | dice))) not in self._timings:
            falls = fighter.rolls(env, "action", reads=action.reads)
            self.spend(3 * len(falls))
            timings = [(action.timing(env | totals), ways) for totals, ways in falls]
            self.longest = max(self.longest, *(when.next for when, _ in timings))
            self._timings[key] = self.sampler(
                "timing_", ((when.lands, when.next, ways) for when, ways in timings)
            )
        return self._timings[key]


def count_tables(cast: Cast) -> Tables:
    if cast.rule.simultaneous:
        raise Untabled("its turns on one count are simultaneous")
    if cast.rule.bids and any(fighter.tactic.aim != "never" for fighter in cast.fighters):
        raise Untabled("its bids are made on the count")
    tabling = _Count(cast)
    before, sign, after = _split_ties(cast.rule.ties)
    ties = [
        [tuple(-tie(stance.env) for tie in part) for stance in tabling.stances] for part in (before, after)
    ]
    major, minor = map(ranked, ties)
    minor_shift = 2 * tabling.who_bits
    arrival_shift = minor_shift + len(minor).bit_length()
    major_shift = arrival_shift + (cast.cap.bit_length() if sign else 0)
    time_shift = major_shift + len(major).bit_length()
    # Where the later arrival wins, the field counts down from the cap.
    arrived = (cast.cap if sign < 0 else 0) << arrival_shift
    for stance, first_ties, last_ties in zip(tabling.stances, *ties, strict=True):
        stance.record.update(tabling.first(stance))
        stance.record["tie"] = (
            (major[first_ties] << major_shift) + arrived + (minor[last_ties] << minor_shift)
        )
        tabling.add_moves(
            stance, [tabling.timing(stance, step) for step in range(len(stance.fighter.pattern))]
        )
    earliest = min(tabling.firsts)
    if (max(tabling.firsts) - earliest + (cast.cap + 1) * tabling.longest).bit_length() + 1 + time_shift > 62:
        raise Untabled("its counts run too high")
    clock = {"round": cast.rule.clock.round_length, "earliest": earliest, "time_shift": time_shift}
    return tabling.finish([], **clock, arrival_step=sign << arrival_shift)
