"""A rule, ready to play: its formulas linked, with one choice of settings in place."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, TypeVar

from whosup.errors import Refused, unknown
from whosup.formula.link import Formula, Vocabulary
from whosup.formula.tree import BIGGEST, Env, Node
from whosup.rules.fields import Field, Value, written
from whosup.rules.model import CounterSection, RuleFile, TriggerSection
from whosup.rules.notation import Notation
from whosup.rules.supplied import is_of_a_moment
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
    only_if: Formula | None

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
    uses_turn: str | None
    only_if: Formula | None


@dataclass(frozen=True)
class LifeState:
    name: str
    when: Formula
    turns: bool
    helpless: bool
    """They are out of the fight, even if they still have turns, as the dying are."""


@dataclass(frozen=True)
class Trigger:
    name: str
    section: TriggerSection
    only_if: Formula
    sets: Mapping[str, Formula]
    damage: Formula | None
    heal: Formula | None
    later: Formula | None
    remind: tuple[str | Formula, ...]
    say: tuple[str | Formula, ...]
    """Words, with a formula in place of each pair of braces."""
    personal: bool
    """False for a round's trigger that is about nobody, and so runs once and not for each combatant."""
    formulas: tuple[Formula, ...]

    @property
    def only_tells(self) -> bool:
        """Whether it changes nothing in the fight, and just reminds the GM or writes in the log."""
        return not (self.sets or self.damage or self.heal or self.later or self.section.move)


class ClockRules:
    """What reading a rule file needs to know of its clock. The engine's `Clock` adds the rest."""

    tie_inputs: tuple[str, ...] = ()
    """What the clock supplies to the formulas in `ties`."""
    trigger_inputs: tuple[str, ...] = ()
    """What it supplies to triggers and to `only_if`."""
    notation = Notation()
    """How the numbers of the order are written."""
    action_defaults: Mapping[str, tuple[str, str]] = {}
    """For a key that an action leaves out: the formula to use, and the section that gave it."""
    formulas: Sequence[Formula] = ()
    """The clock's own formulas, which say when turns come."""
    round_length = 1
    """How many of the clock's units of time make a round's worth."""

    def check(self, rule: "Rule", read: set[str]) -> None:
        """Raise a `Mistake` for a key that would do nothing. `read` has the names that the order uses."""

    def warnings(self, rule: "Rule") -> Iterable[str]:
        """What is allowed in the clock's sections, but surely not meant."""
        return ()


@dataclass(frozen=True)
class Bids:
    once: bool
    pays: str
    purse: Formula
    """The name of the number that bids are paid from, and the formula that reads it."""
    who: Formula
    price: Formula
    keep: Formula
    most: Formula | None
    sealed: bool
    in_surprise: bool

    @property
    def formulas(self) -> list[Formula]:
        return [self.who, self.purse, self.price, self.keep, *filter(None, [self.most])]

    @property
    def currency(self) -> str:
        return "HP" if self.pays == "hp" else self.pays.replace("_", " ")

    def cost(self, env: Env, points: int) -> int:
        return points * max(0, self.price(env))

    def limit(self, env: Env) -> int:
        """The most points that this combatant can buy now."""
        if not self.who(env):
            return 0
        spare, price = self.purse(env) - max(0, self.keep(env)), self.price(env)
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
    simultaneous: bool
    states: Mapping[str, LifeState]
    triggers: Mapping[str, Sequence[Trigger]]
    """By the event that they wait for."""
    counters: Mapping[str, tuple[CounterSection, Formula]]
    """What the rule gives everyone, by title, with the formula for how many."""
    fight_variables: Mapping[str, Field]
    worked_out: Mapping[str, Formula]
    """How to read each variable, and each stat that a formula stands in for."""
    supplied: Mapping[str, Node]
    """What the rule's formulas read of the fight, such as the round or a side's best Dexterity."""

    @cached_property
    def order_reads_others(self) -> bool:
        """Whether a change to one combatant, or to the fight's variables, can move another in the order."""
        formulas = [*self.clock.formulas, *self.ties, *self.surprise.values()]
        formulas += [action.adds for action in self.actions.values()]
        return any(formula.supplied - {"round", "state", "action", "card"} for formula in formulas)

    @cached_property
    def has_triggers_that_act(self) -> bool:
        return not all(trigger.only_tells for triggers in self.triggers.values() for trigger in triggers)

    @cached_property
    def sheet(self) -> dict[str, Field]:
        """The stats that belong to a character, without the variables, which belong to one fight."""
        return {name: stat for name, stat in self.stats.items() if not stat.variable}

    @cached_property
    def labels(self) -> dict[str, str]:
        """What forms, sums and the log call each stat."""
        return {name: stat.label for name, stat in self.stats.items()}

    @cached_property
    def actions_differ(self) -> bool:
        """Whether it changes anything in the fight which action someone takes."""
        ways = {
            tuple(formula.tree for formula in (action.lasts, action.lands, action.wait, action.cost))
            for action in self.actions.values()
        }
        triggers = (trigger for triggers in self.triggers.values() for trigger in triggers)
        return len(ways) > 1 or any(trigger.section.actions for trigger in triggers)

    @cached_property
    def decimal_stats(self) -> tuple[str, ...]:
        return tuple(name for name, stat in self.stats.items() if stat.decimals)

    @cached_property
    def dice_notation(self) -> Notation:
        return Notation(symbols=self.file.symbols)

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

    @property
    def changes_in_words(self) -> list[str]:
        """Such as "price is 2, in place of 1 (HP that one point costs)"."""
        said = []
        for name, text in self.changed.items():
            setting = self.settings[name]
            about = f" ({setting.about.rstrip('.')})" if setting.about else ""
            said.append(f"{name} is {text}, in place of {written(setting.default)}{about}")
        return said

    @cached_property
    def tracks(self) -> tuple[str, ...]:
        """The stats that damage fills. HP, which it empties, is never among them."""
        return tuple(
            name for name, stat in self.stats.items() if stat.track and name != "hp" and not stat.variable
        )

    @cached_property
    def _default_env(self) -> dict[str, int | str]:
        return {name: stat.in_formula(stat.default) for name, stat in self.stats.items()}

    def env(self, stats: Mapping[str, Value]) -> dict[str, int | str]:
        """What formulas see of a combatant with these stats."""
        return self._default_env | {name: self.stats[name].in_formula(value) for name, value in stats.items()}

    def state_of(self, stats: Mapping[str, Value]) -> LifeState | None:
        """The first life state that holds. One that reads HP is not for someone whose HP are not kept."""
        possible = (
            s for s in self.states.values() if stats.get("hp") is not None or "hp" not in s.when.reads
        )
        return next((state for state in possible if state.when(self.env(stats))), None)

    def is_down(self, stats: Mapping[str, Value]) -> bool:
        if state := self.state_of(stats):
            return not state.turns
        return ((hp := stats.get("hp")) is not None and int(hp) <= 0) or bool(self.down(self.env(stats)))

    def read_settings(self, typed: Mapping[str, str]) -> dict[str, Value]:
        found = ((require("setting", self.settings, key), text) for key, text in typed.items())
        return {setting.name: setting.read(text) for setting, text in found}

    def tactic_formula(self, text: str) -> Formula:
        """A formula that gives someone's bid in simulated fights. It reads what a trigger can."""
        formula = Formula("tactic", self.names.link(text))
        unknown_then = formula.reads - {*self.stats, *self.rolls, *self.clock.trigger_inputs}
        if unknown_then := unknown_then | set(
            filter(is_of_a_moment, formula.supplied - set(self.fight_variables))
        ):
            raise Refused(f"a tactic cannot read {min(unknown_then)}, which is not known when bids are made")
        return formula

    def attack_formula(self, stat: str, text: str) -> Formula:
        """A `hit` or `deals` formula, which may roll dice and read `target.` stats."""
        own = (self.names.numbers & self.stats.keys()) - self.worked_out.keys()
        words = {name: options for name, options in self.names.words.items() if name in self.stats}
        names = replace(
            self.names,
            supplied={},
            otherwise={
                name: "0" if f.reads - self.stats.keys() or f.supplied else str(self.stats[name].otherwise)
                for name, f in self.worked_out.items()
            },
            numbers=own | {f"target.{name}" for name in own},
            words={**self.names.words, **{f"target.{name}": options for name, options in words.items()}},
        )
        return Formula(stat, names.link(text))
