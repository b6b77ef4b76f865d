"""A rule, ready to play: its formulas linked, with one choice of settings in place."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, TypeVar

from whosup.errors import unknown
from whosup.formula.link import Formula, Vocabulary
from whosup.formula.tree import BIGGEST, Env
from whosup.rules.fields import Field, Value, written
from whosup.rules.model import RuleFile
from whosup.text import word_key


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


class ClockRules:
    """What reading a rule file needs to know of its clock. The engine's `Clock` adds the rest."""

    tie_inputs: tuple[str, ...] = ()
    """What the clock supplies to the formulas in `ties`."""
    action_defaults: Mapping[str, tuple[str, str]] = {}
    """For a key that an action leaves out: the formula to use, and the section that gave it."""
    formulas: Sequence[Formula] = ()
    """The clock's own formulas, which say when turns come."""
    round_length = 1
    """How many of the clock's units of time make a round's worth."""

    def check(self, rule: "Rule", read: set[str]) -> None:
        """Raise a `Mistake` for a key that would do nothing. `read` has the names that the order uses."""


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
    names: Vocabulary
    settings: Mapping[str, Field]
    chosen: Mapping[str, Value]
    """Every setting's value."""
    stats: Mapping[str, Field]
    rolls: Mapping[str, Roll]
    clock: ClockRules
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
    def unit_seconds(self) -> Fraction | None:
        """How long one count, or one round, is."""
        return Fraction(self.seconds, self.clock.round_length) if self.seconds else None

    @cached_property
    def declared_roll(self) -> Roll | None:
        """The roll that the dice of declared actions are added to, if any action has dice."""
        own = (roll for roll in self.rolls.values() if roll.each == "round" and not roll.by_side)
        return next(own, None) if any(action.dice for action in self.actions.values()) else None

    def tie(self, env: Env) -> tuple[int, ...]:
        """The rule's own tie-breaks, negated so that the higher sorts first."""
        return tuple(-tie(env) for tie in self.ties)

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
