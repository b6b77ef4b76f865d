"""Tabling what both clocks share: HP, conditions, lasting dice and attacks."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby, pairwise, product
from math import prod
from operator import itemgetter
from typing import Any

import numpy as np

from whosup.engine.board import Env
from whosup.engine.state import Choice
from whosup.lab.scene.attacks import Attack, surprise_damage
from whosup.lab.simulate import layout
from whosup.lab.simulate.conditions import Untabled, conditions
from whosup.lab.simulate.dice import ROW, alias_rows
from whosup.lab.simulate.fighters import Cast, Fighter
from whosup.lab.simulate.layout import DOWN, Tables

CELL_LIMIT = 400_000
"""Each cell is worked out in Python, so this is several seconds."""

_AIMS = {"never": layout.NO_BID, "first": layout.TO_GO_FIRST, "bonus": layout.FOR_A_BONUS}
_TARGETS = {"random": layout.RANDOM, "first": layout.FIRST_ADDED, "weakest": layout.WEAKEST}
_LIVES = {
    "fate": ("fight", False),
    "side_fate": ("fight", True),
    "fall": ("round", False),
    "side_fall": ("round", True),
}

Record = dict[str, int]


@dataclass(frozen=True)
class Stance:
    fighter: Fighter
    env: Env
    """Their stats in one condition, with one fall of their lasting dice."""
    record: Record


def seen(env: Env, names: Iterable[str]) -> tuple[int | str | None, ...]:
    """All that a formula with these reads can see of an env."""
    return tuple(env.get(name) for name in sorted(names))


def _array(records: list[Record], kind: np.dtype[Any]) -> Any:
    return np.array([tuple(record.get(name, 0) for name in kind.names or ()) for record in records], kind)


class Tabling:
    def __init__(self, cast: Cast) -> None:
        self.cast, self.rule = cast, cast.rule
        self.who_bits = (len(cast.fighters) - 1).bit_length()
        self.fighters: list[Record] = []
        """One for each kind of fighter."""
        self.stances: list[Stance] = []
        self.moves: list[Record] = []
        self._cells = 0
        self._rows: list[tuple[int, int, int, int]] = []
        self._samplers: dict[Hashable, tuple[int, int]] = {}
        self._conditions: list[tuple[int, int]] = []
        self._attacks: dict[Hashable, tuple[int, Attack, Env, Env]] = {}
        self._defences: dict[Hashable, tuple[int, Env]] = {}
        self._shared: dict[Hashable, object] = {}
        reads = {name for fighter in cast.fighters for attack in fighter.attacks for name in attack.reads}
        self._seen_by_foes = frozenset(name.removeprefix("target.") for name in reads if "." in name)
        kinds: dict[Hashable, Record] = {}
        self._builds: list[Record] = []
        for fighter in cast.fighters:
            if (kind := fighter.likeness) not in kinds:
                self._add(fighter)
                kinds[kind] = self.fighters[-1]
            self._builds.append(kinds[kind])

    def spend(self, cells: int) -> None:
        self._cells += cells
        if self._cells > CELL_LIMIT:
            raise Untabled(f"its tables would have over {CELL_LIMIT:,} cells")

    def sampler(self, name: str, outcomes: Iterable[tuple[int, int, int]]) -> Record:
        """An alias table of (a, b, weight), as the two fields that point to it."""
        if (key := tuple(outcomes)) not in self._samplers:
            if any(max(abs(a), abs(b)) >= 2**50 for a, b, _ in key):
                raise Untabled("its numbers are too large")
            at = len(self._rows)
            cuts = alias_rows([ways for *_, ways in key], at)
            self._rows += [(*cut, a, b) for cut, (a, b, _) in zip(cuts, key, strict=True)]
            self._samplers[key] = at, len(key)
        return dict(zip((f"{name}at", f"{name}size"), self._samplers[key], strict=True))

    def _add(self, fighter: Fighter) -> None:
        found, side = conditions(fighter, self._seen_by_foes), self.cast.side_of(fighter)
        falls = {name: fighter.rolls(found.envs[0], *life) for name, life in _LIVES.items()}
        shared = falls["side_fate"], falls["side_fall"]
        if self._shared.setdefault(side, shared) != shared:
            raise Untabled("the members of a side roll different dice for it")
        stride = each = prod(map(len, falls.values()))
        self.spend(each * len(found.envs) + sum(map(len, found.by_hp.values())) // 2)
        reserve = fighter.tactic.reserve
        record = {"side": side, "steps": len(fighter.pattern), "tracked": bool(found.by_hp)}
        record |= {"aim": _AIMS[fighter.tactic.aim], "reserve": -1 if reserve is None else reserve}
        for name, outcomes in falls.items():
            stride //= len(outcomes)
            record |= self.sampler(
                f"{name}_", ((n * stride, 0, ways) for n, (_, ways) in enumerate(outcomes))
            )
        starts = []
        for (hp, most), ways in fighter.healths():
            starts.append((hp, len(self._conditions), ways))
            for condition, run in groupby(enumerate(found.by_hp.get(most, [0])), key=itemgetter(1)):
                least, *others = (max(1, left) for left, _ in run)
                stance = DOWN if condition is None else len(self.stances) + condition * each
                self._conditions += [(stance, least)] * (1 + len(others))
        self.fighters.append(record | self.sampler("hp_", starts))
        for env in found.envs:
            defence = self._defences.setdefault(seen(env, self._seen_by_foes), (len(self._defences), env))[0]
            for mix in product(*falls.values()):
                rolled = {name: total for totals, _ in mix for name, total in totals.items()}
                self.stances.append(Stance(fighter, env | rolled, {"defence": defence}))

    def add_moves(self, stance: Stance, timings: Iterable[Mapping[str, int]]) -> None:
        """One for each step of the pattern, with what the clock adds to it, then one for each follow-up."""
        fighter, follow_ups = stance.fighter, list[Record]()
        stance.record["moves"] = len(self.moves)
        follow_ups_at = len(self.moves) + len(fighter.pattern)
        for choice, strikes, timing in zip(fighter.pattern, fighter.strikes, timings, strict=True):
            move, *others = (self._move(stance, *strike) for strike in strikes)
            move.update(timing, spoils=self.rule.actions[choice.action].spoils)
            self.moves.append(move)
            for before, after in pairwise([move, *others]):
                before["follow_up"] = follow_ups_at + len(follow_ups)
                follow_ups.append(after)
        self.spend(len(follow_ups))
        self.moves += follow_ups

    def _move(self, stance: Stance, choice: Choice, attack: Attack) -> Record:
        env, boost = stance.fighter.falls.with_choice(stance.env, choice), self.rule.surprise_attack
        kind = attack, seen(env, attack.reads), boost and seen(stance.env, boost.reads)
        number = self._attacks.setdefault(kind, (len(self._attacks), attack, env, stance.env))[0]
        return {"attack": number * len(self._defences), "target": _TARGETS[attack.target]}

    def _blows(self) -> list[Record]:
        self.spend(20 * len(self._attacks) * len(self._defences))
        blows = []
        for (_, attack, env, own), (_, target) in product(self._attacks.values(), self._defences.values()):
            damage = attack.damage(env, target)
            self.spend(len(damage))
            # The harm, and how much more it is to the unaware.
            outcomes = ((n, surprise_damage(self.rule, own, n) - n, ways) for n, ways in damage.items())
            blows.append(self.sampler("", outcomes))
        return blows

    def finish(self, keys: list[int], **clock: Any) -> Tables:
        blows = _array(self._blows(), layout.BLOW)
        builds = [build | {"lead": lead} for build, lead in zip(self._builds, self.cast.leads, strict=True)]
        return Tables(
            _array(builds, layout.BUILD),
            np.array(self._rows, ROW),
            np.array(self._conditions, layout.CONDITION),
            _array([stance.record for stance in self.stances], layout.STANCE),
            _array(self.moves, layout.MOVE),
            blows,
            np.array(keys, "i8"),
            np.array(self.cast.lots, "u4"),
            self.cast.fixed_lots,
            self.who_bits,
            self.cast.cap,
            **clock,
        )


def ranked(values: Iterable[tuple[int, ...]]) -> dict[tuple[int, ...], int]:
    return {value: place for place, value in enumerate(sorted(set(values)))}
