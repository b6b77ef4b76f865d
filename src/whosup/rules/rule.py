"""A rule, ready to play: its formulas linked, with one choice of settings in place."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, TypeVar

from whosup.errors import Refused, unknown
from whosup.formula.link import Formula, Names
from whosup.formula.tree import BIGGEST, Env
from whosup.rules.fields import Field, Value, written
from whosup.rules.model import RuleFile
from whosup.text import word_key

TURN_LIMIT = 1000
"""One combatant's turns in one round, so that a rule whose round never ends cannot hang anything."""


@dataclass(frozen=True)
class Roll:
    name: str
    dice: Formula
    each: str
    by_side: bool


class Timing(NamedTuple):
    """Counts from a turn's start until its action lands, is over, and the next turn comes."""

    lands: int
    end: int
    next: int


@dataclass(frozen=True)
class Action:
    name: str
    about: str
    also: tuple[str, ...]
    spoils: bool
    lasts: Formula
    lands: Formula
    wait: Formula
    cost: Formula
    adds: Formula
    dice: Formula | None

    @cached_property
    def reads(self) -> frozenset[str]:
        """What its timing hangs on."""
        return (self.lasts.reads | self.lands.reads | self.wait.reads) - {"lasts"}

    def timing(self, env: Env) -> Timing:
        lasts = max(0, self.lasts(env))
        env = {**env, "lasts": lasts}
        lands = max(0, self.lands(env))
        end = max(lands, lasts)
        return Timing(lands, end, end + max(0, self.wait(env)))


@dataclass(frozen=True)
class Reaction:
    name: str
    about: str
    also: tuple[str, ...]
    cost: Formula
    once: bool


@dataclass(frozen=True)
class Count:
    round: int
    first: Formula
    surprise: Formula
    idle: Action
    """A declined turn: no time spent, then the usual wait."""


@dataclass(frozen=True)
class Rounds:
    score: Formula
    number: Formula
    has_turn: Formula
    sign: int
    """-1 when high goes first, so that `sign * number` always sorts into turn order."""
    live: bool
    in_passes: bool
    bonus: bool
    declare: str

    def turn(self, env: Env, score: int, taken: int, spent: int) -> int | None:
        """The number of the next turn that a score earns, if it earns one."""
        env = {**env, "score": score, "taken": taken, "spent": spent}
        return self.number(env) if taken < TURN_LIMIT and self.has_turn(env) else None


@dataclass(frozen=True)
class Bids:
    once: bool
    who: Formula
    price: Formula
    keep: Formula
    most: Formula | None
    sealed: bool
    in_surprise: bool

    @property
    def formulas(self) -> list[Formula]:
        return [self.who, self.price, self.keep, *filter(None, [self.most])]

    def cost(self, env: Env, points: int) -> int:
        return points * max(0, self.price(env))

    def limit(self, env: Env) -> int:
        """The most points that this combatant can buy now."""
        if not self.who(env):
            return 0
        spare, price = int(env["hp"]) - max(0, self.keep(env)), self.price(env)
        most = self.most(env) if self.most else BIGGEST
        return max(0, min(most, spare // price if price > 0 else BIGGEST))


_Named = TypeVar("_Named", Field, Action, Reaction)


def find(choices: Iterable[_Named], word: str) -> _Named | None:
    """A stat, setting or action by its name or one of its other spellings."""
    choices, key = list(choices), word_key(word)
    by_name = (choice for choice in choices if word_key(choice.name) == key)
    by_other = (choice for choice in choices if key in map(word_key, choice.also))
    return next(by_name, None) or next(by_other, None)


def require(what: str, choices: Mapping[str, _Named], word: str) -> _Named:
    if found := choices.get(word) or find(choices.values(), word):
        return found
    raise unknown(what, word, choices)


@dataclass(frozen=True, eq=False)
class Rule:
    name: str
    text: str
    file: RuleFile
    names: Names
    settings: Mapping[str, Field]
    chosen: Mapping[str, Value]
    """Every setting's value."""
    stats: Mapping[str, Field]
    rolls: Mapping[str, Roll]
    clock: Count | Rounds
    actions: Mapping[str, Action]
    default_action: Action
    reactions: Mapping[str, Reaction]
    ties: tuple[Formula, ...]
    down: Formula
    free_actions: Formula
    seconds: int | None
    bids: Bids | None
    surprise: Mapping[str, Formula]
    surprise_attack: Formula | None

    @property
    def count(self) -> Count:
        if not isinstance(self.clock, Count):
            raise Refused(f"{self.name} runs in rounds, and has no count")
        return self.clock

    @property
    def rounds(self) -> Rounds:
        if not isinstance(self.clock, Rounds):
            raise Refused(f"{self.name} runs on a count, and has no rounds")
        return self.clock

    @property
    def on_count(self) -> bool:
        return isinstance(self.clock, Count)

    @property
    def count_seconds(self) -> Fraction | None:
        """How long one count is."""
        return Fraction(self.seconds, self.count.round) if self.seconds and self.on_count else None

    @property
    def changed(self) -> dict[str, str]:
        """The settings that differ from the file's, as they would be typed."""
        return {
            name: written(value)
            for name, value in self.chosen.items()
            if value != self.settings[name].default
        }

    @cached_property
    def tracks(self) -> tuple[str, ...]:
        """The stats that damage fills. HP, which it empties, is never among them."""
        return tuple(name for name, stat in self.stats.items() if stat.track and name != "hp")

    @cached_property
    def _default_env(self) -> dict[str, int | str]:
        return {name: stat.in_formula(stat.default) for name, stat in self.stats.items()}

    def env(self, stats: Mapping[str, Value]) -> dict[str, int | str]:
        """What formulas see of a combatant with these stats."""
        return self._default_env | {name: self.stats[name].in_formula(value) for name, value in stats.items()}

    def is_down(self, stats: Mapping[str, Value]) -> bool:
        return stats.get("hp") == 0 or bool(self.down(self.env(stats)))

    def read_settings(self, typed: Mapping[str, str]) -> dict[str, Value]:
        found = ((require("setting", self.settings, key), text) for key, text in typed.items())
        return {setting.name: setting.read(text) for setting, text in found}

    def attack_formula(self, stat: str, text: str) -> Formula:
        """A `hit` or `deals` formula, which may roll dice and read `target.` stats."""
        own = self.names.numbers & self.stats.keys()
        words = {name: options for name, options in self.names.words.items() if name in self.stats}
        names = replace(
            self.names,
            numbers=own | {f"target.{name}" for name in own},
            words={**self.names.words, **{f"target.{name}": options for name, options in words.items()}},
        )
        return Formula(stat, names.link(text))
