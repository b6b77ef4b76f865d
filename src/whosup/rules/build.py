"""Linking a rule file's formulas, and checking that each reads only what its moment can supply."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TypeVar

from whosup.errors import Refused, quoted, unknown
from whosup.formula.link import OTHER, Formula, Vocabulary
from whosup.formula.tree import BIGGEST, SUPPLIED, Given, IsWord, Node, has_dice, walk
from whosup.rules.declared import (
    INPUTS,
    Mistake,
    at,
    check_names,
    check_sizes,
    dice_of,
    settings_of,
    stats_of,
    table_rows,
    variables_of,
)
from whosup.rules.describing import described_with
from whosup.rules.fields import Field, Value
from whosup.rules.model import ActionSection, RollSection, RuleFile, Section
from whosup.rules.rule import Action, Bids, ClockRules, LifeState, Reaction, Roll, Rule, Trigger, require
from whosup.rules.supplied import is_of_a_moment, supplied_words
from whosup.rules.triggers import link_trigger
from whosup.text import checked_name, name_key, word_key

_PART_LIMIT = 20_000
_S = TypeVar("_S", bound=Section)


class Linker:
    """Links one rule file under one choice of settings. A clock uses it to link its own section."""

    def __init__(self, file: RuleFile, chosen: Mapping[str, Value]) -> None:
        check_sizes(file)
        check_names(file)
        self.file = file
        self.settings, self.stats = settings_of(file), stats_of(file)
        self.chosen = {name: chosen.get(name, setting.default) for name, setting in self.settings.items()}
        variables = variables_of(file).items()
        self.fight_variables = {name: field for name, field in variables if name not in self.stats}
        self.supplied: dict[str, Node] = {}
        self.names = self._names()
        # On the count only the rolls that last can be relied on between actions.
        self.lasting = [name for name, roll in file.rolls.items() if roll.each != "action"]
        self.parts = 0
        self._start_fight_variables()
        self._check_named()
        self.each = {name: self._how_often(name, roll) for name, roll in file.rolls.items()}

    def _start_fight_variables(self) -> None:
        starts = {
            name: field.nearest(self.constant(str(field.otherwise), "variables", name, "start"))
            for name, field in self.fight_variables.items()
        }
        self.fight_variables = {n: replace(f, default=starts[n]) for n, f in self.fight_variables.items()}
        self.names = replace(self.names, supplied={**self.names.supplied, **starts})

    def _how_often(self, name: str, roll: RollSection) -> str:
        again = self.constant(roll.again, "rolls", name, "again")
        return "round" if again and roll.each == "fight" else roll.each

    def _check_named(self) -> None:
        """Each is read alone first, so that a mistake is not blamed on a formula that uses it."""
        named = self.names.formulas
        alone = replace(self.names, formulas={}, numbers=self.names.numbers.union(named))
        keys = {name: ("settings", name, "formula") for name in self.settings}
        for name, text in named.items():
            with at(*keys.get(name, ("formulas", name))):
                self._counted(alone.link(text))
        for name in named:
            with at(*keys.get(name, ("formulas", name))):
                self._counted(self.names.link(name))
        self.worked_out = {
            name: self.formula(
                name,
                *(("variables", name, "start") if stat.variable else ("stats", name, "otherwise")),
                sees=self.file.rolls,
            )
            for name, stat in self.stats.items()
            if stat.otherwise
        }

    def _counted(self, node: Node) -> Node:
        self.parts += sum(1 for _ in walk(node))
        if self.parts > _PART_LIMIT:
            raise Refused(f"written out, the rule's formulas are over the limit of {_PART_LIMIT:,} parts")
        return node

    def _names(self) -> Vocabulary:
        tables = {}
        for name, rows in self.file.tables.items():
            with at("tables", name):
                tables[name] = table_rows(rows)
        fields: dict[str, Field] = self.stats | self.settings
        formulas = {name: str(self.chosen[name]) for name, s in self.settings.items() if s.kind == "formula"}
        numbers = {name for name, stat in self.stats.items() if stat.kind in ("number", "flag", "pick")}
        return Vocabulary(
            numbers=frozenset(numbers | self.file.rolls.keys() | INPUTS),
            words={name: list(f.options) for name, f in fields.items() if f.kind in ("word", "text")},
            fixed={
                name: BIGGEST
                if s.kind == "number" and self.chosen[name] is None
                else s.in_formula(self.chosen[name])
                for name, s in self.settings.items()
                if name not in formulas
            },
            formulas=formulas | self.file.formulas,
            tables=tables,
            dice=dice_of(self.file),
            otherwise={name: stat.otherwise for name, stat in self.stats.items() if stat.otherwise},
            supplied=supplied_words(self.file, self.stats) | dict.fromkeys(self.fight_variables, 0),
        )

    def formula(
        self, text: str, *key: str, sees: Collection[str] = (), dice: bool = False, stats_only: bool = False
    ) -> Formula:
        """Besides stats, a formula can read what it `sees` and, unless `stats_only`, the fight."""
        with at(*key):
            formula = Formula(".".join(key), self._counted(self.names.link(text)))
            if not dice and has_dice(formula.tree):
                raise Refused("dice belong under [rolls]: give them a name there, and use that name here")
            of_a_moment = set(filter(is_of_a_moment, formula.supplied)) - self.fight_variables.keys()
            unseen = (formula.reads - self.stats.keys()) | (formula.supplied if stats_only else of_a_moment)
            if unknown_here := {n for n in unseen if (OTHER if n.startswith(OTHER) else n) not in sees}:
                raise _not_known_here(min(unknown_here), text, sees)
            for node, _ in walk(formula.tree):
                if (
                    isinstance(node, Given | IsWord)
                    and node.name.startswith(SUPPLIED)
                    and node.name[1:] not in of_a_moment
                ):
                    self.supplied[node.name[1:]] = node
            return formula

    def constant(self, text: str, *key: str, low: int | None = None) -> int:
        formula = self.formula(text, *key)
        with at(*key):
            if varying := formula.reads | formula.supplied:
                raise Refused(f"this is the same for everyone, so it cannot use {min(varying)}")
            value = formula.tree.value({})
            if low is not None and value < low:
                raise Refused(f"this must be at least {low}, not {value}")
            return value

    def section(self, kind: type[_S]) -> _S:
        """The file's section of this kind, or else one with every key left out."""
        return next((section for _, section in self.file if isinstance(section, kind)), None) or kind()

    def refuse_keys_of(
        self, other: str, keys: list[tuple[str, ...]], action_keys: Collection[str], rolled_each: str
    ) -> None:
        """Refuse what only works under another clock: `keys`, these keys of an action, and such rolls."""
        actions, rolls = self.file.actions.items(), self.file.rolls.items()
        keys = keys + [
            ("actions", name, key) for name, action in actions for key in action_keys if getattr(action, key)
        ]
        keys += [("rolls", name, "each") for name, _ in rolls if self.each[name] == rolled_each]
        if keys:
            raise Mistake(keys[0], f"this only works in a rule with a [{other}] section")

    def rule(self, text: str, name: str, clock: ClockRules) -> Rule:
        file = self.file
        sections = file.actions or {"attack": ActionSection()}
        self._check_spellings(sections)
        self._check_titles()
        actions = {name: self.action(name, section, clock) for name, section in sections.items()}
        with at("default_action"):
            default = require("action", actions, file.default_action or next(iter(actions)))
        attack = file.surprise_attack
        rule = Rule(
            name=name,
            text=text,
            file=described_with(file, self.chosen),
            names=self.names,
            settings=self.settings,
            chosen=self.chosen,
            stats=self.stats,
            rolls={
                name: Roll(
                    name,
                    self.formula(r.dice, "rolls", name, "dice", dice=True),
                    self.each[name],
                    r.by == "side",
                )
                for name, r in file.rolls.items()
            },
            clock=clock,
            actions=actions,
            default_action=default,
            reactions={
                name: Reaction(
                    name,
                    r.about,
                    tuple(r.also),
                    self.formula(r.cost, "reactions", name, "cost"),
                    r.once,
                    r.uses_turn,
                    self._only_if(r.only_if, clock, "reactions", name),
                )
                for name, r in file.reactions.items()
            },
            ties=tuple(
                self.formula(tie, "ties", sees=[*self.lasting, *clock.tie_inputs]) for tie in file.ties
            ),
            down=self.formula(file.down, "down", stats_only=True),
            free_actions=self.formula(file.free_actions, "free_actions"),
            seconds=self.constant(file.seconds, "seconds", low=1) if file.seconds else None,
            bids=self._bids(),
            surprise={
                name: self.formula(kind.acts, "surprise", name, "acts", sees=[*self.lasting, "score"])
                for name, kind in file.surprise.items()
            },
            surprise_attack=self.formula(attack.damage, "surprise_attack", "damage", sees=["damage"])
            if attack
            else None,
            simultaneous=bool(self.constant(file.simultaneous, "simultaneous")),
            states={
                name: LifeState(
                    name,
                    self.formula(s.when, "states", name, "when", stats_only=True),
                    s.turns,
                    s.helpless or not s.turns,
                )
                for name, s in file.states.items()
            },
            triggers=self._triggers(clock),
            counters={
                title: (section, self.formula(section.most, "counters", title, "most", stats_only=True))
                for title, section in file.counters.items()
            },
            fight_variables=self.fight_variables,
            worked_out=self.worked_out,
            supplied=self.supplied,
        )
        _check_used(rule)
        return rule

    def _triggers(self, clock: ClockRules) -> dict[str, list[Trigger]]:
        triggers: dict[str, list[Trigger]] = {}
        for name, section in self.file.triggers.items():
            triggers.setdefault(section.when, []).append(
                link_trigger(self, name, section, clock.trigger_inputs)
            )
        return triggers

    def _only_if(self, text: str | None, clock: ClockRules, *key: str) -> Formula | None:
        sees = [*self.file.rolls, *clock.trigger_inputs]
        return self.formula(text, *key, "only_if", sees=sees) if text else None

    def _check_spellings(self, actions: Mapping[str, ActionSection]) -> None:
        for section, names in (("actions", actions), ("reactions", self.file.reactions)):
            seen: set[str] = set()
            for name, entry in names.items():
                with at(section, name):
                    spellings = {word_key(checked_name(word)): word for word in (name, *entry.also)}
                    if shared := sorted(spellings.keys() & seen):
                        raise Refused(f"another one is called {quoted(spellings[shared[0]])} too")
                    seen.update(spellings)

    def _check_titles(self) -> None:
        file = self.file
        for key, titles in (("conditions", file.conditions), ("counters", file.counters)):
            with at(key):
                if len({name_key(checked_name(title, "title")) for title in titles}) < len(titles):
                    raise Refused("two of these have the same title")
        own = [name for name in file.variables if name in self.stats]
        for name, state in file.states.items():
            for shown in (shown for shown in state.shows if shown not in own):
                raise Mistake(("states", name, "shows"), unknown("combatant's variable", shown, own).cause)

    def action(self, name: str, section: ActionSection, clock: ClockRules) -> Action:
        def part(key: str, sees: Collection[str] = ()) -> Formula:
            if (own := getattr(section, key)) is None and key in clock.action_defaults:
                return self.formula(*clock.action_defaults[key], key, sees=sees)
            return self.formula(own or "0", "actions", name, key, sees=sees)

        rolls = list(self.file.rolls)
        return Action(
            name=name,
            about=section.about,
            also=tuple(section.also),
            spoils=section.spoils,
            lasts=part("lasts", rolls),
            lands=part("lands", [*rolls, "lasts"]),
            wait=part("wait", [*rolls, "lasts"]),
            cost=part("cost"),
            adds=part("adds"),
            dice=self.formula(section.dice, "actions", name, "dice", dice=True) if section.dice else None,
            only_if=self._only_if(section.only_if, clock, "actions", name),
        )

    def _bids(self) -> Bids | None:
        if (section := self.file.bids) is None:
            return None
        purses = [name for name, stat in self.stats.items() if stat.kind == "number" and not stat.decimals]
        if section.pays not in purses:
            raise Mistake(("bids", "pays"), unknown("number stat or variable", section.pays, purses).cause)
        return Bids(
            once=section.each == "fight",
            pays=section.pays,
            purse=self.formula(section.pays, "bids", "pays"),
            who=self.formula(section.who, "bids", "who"),
            price=self.formula(section.price, "bids", "price"),
            keep=self.formula(section.keep, "bids", "keep"),
            most=self.formula(section.most, "bids", "most") if section.most else None,
            sealed=bool(self.constant(section.sealed, "bids", "sealed")),
            in_surprise=bool(self.constant(section.in_surprise, "bids", "in_surprise")),
        )


def _check_used(rule: Rule) -> None:
    """Each of these is a key that a GM filled in and that would do nothing."""
    formulas = [*rule.clock.formulas, *rule.ties, *rule.surprise.values()]
    formulas += [f for triggers in rule.triggers.values() for trigger in triggers for f in trigger.formulas]
    read = {name for formula in formulas for name in formula.reads}
    read |= {name for action in rule.actions.values() for name in action.reads}
    for name in rule.rolls:
        if name not in read:
            raise Mistake(("rolls", name), "no formula uses this roll")
    rule.clock.check(rule, read)


def _not_known_here(name: str, text: str, sees: Collection[str]) -> Refused:
    indirect = "" if name in text.lower() else ", which this reads by way of another name,"
    known = ", ".join(word + "NAME" * (word == OTHER) for word in sees)
    return Refused(
        f"{name}{indirect} is not known at the moment when this is worked out. "
        f"Here a formula can read stats and settings{', and ' * bool(known)}{known}"
    )
