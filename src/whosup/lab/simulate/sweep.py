"""The same fight under each value of one or two settings or stats."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod

from whosup.errors import Refused, unknown
from whosup.fight.draft import Draft
from whosup.fight.state import Combatant, State, Stats
from whosup.fight.typed import read_stats
from whosup.lab.lineup import Lineup
from whosup.lab.simulate.fighters import Cast
from whosup.lab.simulate.run import Outcome, Progress, simulate
from whosup.lab.tune import read_range
from whosup.rules.fields import COMMON_STATS
from whosup.rules.rule import require
from whosup.text import name_key

CELL_LIMIT = 2500
FIGHTS_A_CELL = 20_000
_STEPS = 100
"""Of progress, to a cell."""


@dataclass(frozen=True)
class Axis:
    label: str
    who: frozenset[int] | None
    """The ids of the combatants whose stat it is. None for a setting."""
    key: str
    values: Sequence[str]

    def applied(self, lineup: Lineup, value: str) -> Lineup:
        if self.who is None:
            return lineup.with_settings({self.key: value})
        stats, rolled_from = read_stats(Draft(lineup.rule, State(), 0), {self.key: value}, self.label)
        stats |= {"max_hp": stats["hp"]} if "hp" in stats else {}

        def changed(member: Combatant) -> Combatant:
            dice = {
                name: text for name, text in member.rolled_from.items() if name not in stats
            } | rolled_from
            now: Stats = {name: given for name, given in (member.stats | stats).items() if given is not None}
            if lineup.rule.is_down(now):
                raise Refused(f"with {self.label}={value}, {member.name} is down before the fight starts")
            return replace(member, stats=now, rolled_from=dice)

        who = self.who
        entrants = (
            replace(e, members=tuple(changed(m) if m.id in who else m for m in e.members))
            for e in lineup.entrants
        )
        return replace(lineup, entrants=tuple(entrants))


def _ids(lineup: Lineup, name: str) -> frozenset[int]:
    called = [
        (word, m.id) for e in lineup.entrants for m in e.members for word in (m.name, e.name, e.side, "all")
    ]
    if found := frozenset(id for word, id in called if name_key(word) == name_key(name)):
        return found
    raise unknown("combatant or side", name, (word for word, _ in called))


def read_axis(lineup: Lineup, text: str) -> Axis:
    """price=1..5 for a setting; Dwarf.hp=1d8,2d8 or party.tactic=never,bonus for a stat."""
    label, values = read_range(text)
    name, dot, key = label.rpartition(".")
    if not dot:
        return Axis(label, None, require("setting", lineup.rule.settings, key).name, values)
    key = require("stat", lineup.rule.stats, key).name
    if key in ("side", "does"):
        raise Refused(f"{key} cannot be swept; run it once for each")
    return Axis(label, _ids(lineup, name), key, values)


def tournament(lineup: Lineup) -> list[Axis]:
    """Every tactic on one side against every tactic on the other."""
    sides = Cast(lineup).sides
    if lineup.rule.bids is None or len(sides) != 2:
        raise Refused("a tournament needs a rule with bids, and two sides")
    members = [[m.id for e in lineup.entrants if e.side == side for m in e.members] for side in sides]
    tactics = list(COMMON_STATS["tactic"].options)
    return [
        Axis(f"{side}.tactic", frozenset(ids), "tactic", tactics)
        for side, ids in zip(sides, members, strict=True)
    ]


def cell_count(axes: Sequence[Axis]) -> int:
    return prod(len(axis.values) for axis in axes)


def sweep(
    lineup: Lineup,
    axes: Sequence[Axis],
    fights: int | None,
    seed: int,
    cap: int | None = None,
    threads: int | None = None,
    progress: Progress = lambda done, total: None,
    say: Callable[[str], None] = lambda words: None,
) -> Iterator[tuple[tuple[str, ...], Outcome]]:
    """Each cell as it is finished. All have the same dice, so that neighbours differ less by luck."""
    total = cell_count(axes)
    if len(axes) > 2 or total > CELL_LIMIT:
        raise Refused(f"a sweep varies one or two things, over at most {CELL_LIMIT:,} cells")
    for axis in axes:
        for value in axis.values:
            axis.applied(lineup, value)
    for done, values in enumerate(product(*(axis.values for axis in axes))):
        varied = lineup
        for axis, value in zip(axes, values, strict=True):
            varied = axis.applied(varied, value)

        def within_cell(part: int, whole: int, done: int = done) -> None:
            progress(done * _STEPS + part * _STEPS // whole, total * _STEPS)

        within_cell(0, 1)
        yield (
            values,
            simulate(Cast(varied, cap), fights, seed, threads, within_cell, say, usual=FIGHTS_A_CELL),
        )
