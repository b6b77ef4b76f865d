"""A rule on one page, for its players: how turn order works, and what they must know or bring."""

from collections.abc import Iterator
from dataclasses import dataclass

from whosup.engine.board import clock_of
from whosup.formula import tree
from whosup.formula.prose import constant, settled
from whosup.rules.fields import Field, written
from whosup.rules.prose import RuleProse
from whosup.rules.rule import Action, Reaction, Rule, Trigger
from whosup.text import sentence

Definition = tuple[str, str]
"""A word, and what it means."""

_EVENTS = {
    "round starts": "a round starts", "round ends": "a round ends", "turn starts": "your turn starts",
    "turn ends": "your turn ends", "acts": "you act", "reacts": "you react", "holds": "you hold your turn",
    "resumes": "you take a held turn", "draws": "you draw a card", "takes damage": "you take damage",
    "deals damage": "you deal damage", "is healed": "you are healed", "heals": "you heal someone",
    "goes down": "you go down", "drops someone": "you drop someone", "changes state": "your state changes",
}  # fmt: skip
_WHOSE = {
    "them": "your",
    "the other": "the other's",
    "their side": "your side's",
    "their enemies": "your enemies'",
}


@dataclass(frozen=True)
class Handout:
    title: str
    about: str
    credit: str
    changes: list[str]
    order: list[str]
    """How turn order works, step by step."""
    bring: str
    stats: list[Definition]
    """What the order reads of a character."""
    lists: dict[str, list[Definition]]
    """Under their headings."""


def handout(rule: Rule) -> Handout:
    prose = RuleProse(rule)
    order = [*clock_of(rule).in_words(prose), *_ties(prose)]
    timed = [(name, _timing(prose, action)) for name, action in rule.actions.items()]
    priced = [(name, _price(prose, reaction)) for name, reaction in rule.reactions.items()]
    lists = {
        "Actions": [
            (name, _joined(rule.actions[name].about, text))
            for name, text in timed
            if any(t for _, t in timed)
        ],
        "Out of turn": [(name, _joined(rule.reactions[name].about, text)) for name, text in priced if text],
        "During the fight": list(_happenings(prose)),
    }
    # These come last, since they hold whatever the sentences above have mentioned.
    stats = list(_stats(prose))
    lists["Working it out"] = [(name, sentence(text)) for name, text in prose.terms.items()]
    lists["Working it out"] += [
        (prose.labels[name], sentence(", ".join(f"{word} {number}" for word, number in stat.options.items())))
        for name, stat in rule.sheet.items()
        if stat.kind == "pick" and (stat.sets or name) in prose.mentioned
    ]
    return Handout(
        rule.file.title,
        sentence(rule.file.about),
        sentence(rule.file.credit),
        [sentence(change) for change in rule.changes_in_words],
        order,
        f"Dice to bring: {', '.join(prose.dice)}." if prose.dice else "You need no dice for the turn order.",
        stats,
        {heading: entries for heading, entries in lists.items() if entries},
    )


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, map(sentence, sentences)))


def _ties(prose: RuleProse) -> Iterator[str]:
    rule, tests = prose.rule, []
    if not clock_of(rule).numbered:
        return
    for node in (settled(tie.tree) for tie in rule.ties if constant(tie.tree) is None):
        if isinstance(node, tree.Named):
            tests.append(f"compare {prose.term(node)} (higher wins)")
        elif isinstance(node, tree.IsWord | tree.Compare | tree.Not | tree.Logic):
            tests.append(f"you go first if {prose.condition(node)}")
        elif isinstance(node, tree.Minus):
            tests.append(f"compare {prose.amount(node.parts[0])} (lower wins)")
        else:
            tests.append(f"compare {prose.amount(node)} (higher wins)")
    if getattr(rule.file, "deck", None) and not tests:
        return
    last = (
        "lots drawn once for the fight decide"
        if rule.chosen["ties"] == "lot"
        else "whoever joined first goes first"
    )
    together = " Tied turns of different sides happen at once, so someone who is dropped still takes theirs."
    yield f"On a tie, {'; then '.join([*tests, last])}." + together * rule.simultaneous


def _timing(prose: RuleProse, action: Action) -> str:
    """What choosing this action does to the order. It is empty if that is nothing."""
    own_wait = len({each.wait.tree for each in prose.rule.actions.values()}) > 1
    parts = [("Lasts", action.lasts), ("Costs", action.cost), ("Adds", action.adds), ("Roll", action.dice)]
    parts += [("Takes effect after", action.lands), ("Then wait", action.wait if own_wait else None)]
    said = [f"{lead}: {prose.amount(f.tree)}" for lead, f in parts if f and constant(f.tree) != 0]
    said += ["Damage before it takes effect spoils it"] * action.spoils
    if action.only_if and constant(action.only_if.tree) is None:
        said.append(f"Only if {prose.condition(action.only_if.tree)}")
    return _joined(*said).replace("Takes effect after: the action's length", "Takes effect at its end")


def _price(prose: RuleProse, reaction: Reaction) -> str:
    said = [] if constant(reaction.cost.tree) == 0 else [f"Costs: {prose.amount(reaction.cost.tree)}"]
    said += ["You pay only once a round"] * reaction.once
    return _joined(*said, f"It uses up your turn {reaction.uses_turn}" if reaction.uses_turn else "")


def _happenings(prose: RuleProse) -> Iterator[Definition]:
    """The variables that the order reads, and the triggers that change the order or someone's HP."""
    rule, told = prose.rule, set[str]()
    triggers = [trigger for triggers in rule.triggers.values() for trigger in triggers]
    # Telling of one trigger may mention a variable that another sets.
    while untold := [each for each in triggers if each.name not in told and _concerns_players(prose, each)]:
        for trigger in untold:
            told.add(trigger.name)
            yield trigger.name, sentence(trigger.section.about or _trigger(prose, trigger))
    for name, variable in rule.file.variables.items():
        if name in prose.mentioned:
            yield prose.labels[name], f"It starts at {prose.amount(prose.link(variable.start))}."


def _concerns_players(prose: RuleProse, trigger: Trigger) -> bool:
    moves = trigger.later or trigger.section.move or trigger.section.when == "draws"
    return bool(moves or trigger.damage or trigger.heal or trigger.sets.keys() & prose.mentioned.keys())


def _trigger(prose: RuleProse, trigger: Trigger) -> str:
    section, whose = trigger.section, _WHOSE[trigger.section.affects]
    when = f"When {_EVENTS[section.when]}"
    when += (
        f" ({' or '.join(section.actions)})"
        if section.actions
        else f" to {section.track}" * bool(section.track)
    )
    when += f", if {prose.condition(trigger.only_if.tree)}" if constant(trigger.only_if.tree) is None else ""
    effects = [
        f"{whose} {prose.labels[name]} becomes {prose.amount(f.tree)}" for name, f in trigger.sets.items()
    ]
    effects += [f"{whose} next turn is later by {prose.amount(trigger.later.tree)}"] if trigger.later else []
    for formula, way in ((trigger.damage, "fall"), (trigger.heal, "rise")):
        effects += [f"{whose} HP {way} by {prose.amount(formula.tree)}"] if formula else []
    effects += [f"{whose} place moves to just {section.move}"] if section.move else []
    told = "".join(p if isinstance(p, str) else prose.amount(p.tree) for p in trigger.say or trigger.remind)
    return f"{when}: {'; '.join(effects) or told}"


def _stats(prose: RuleProse) -> Iterator[Definition]:
    rule = prose.rule
    wanted = {*prose.mentioned, *([rule.bids.pays] if rule.bids else [])} - {"side"}
    for name, stat in rule.sheet.items():
        if name in wanted:
            yield prose.labels[name], _about(prose, stat)


def _about(prose: RuleProse, stat: Field) -> str:
    about = "" if stat.about == prose.labels[stat.name] else stat.about
    if stat.otherwise:
        return _joined(about, f"Without one, use {prose.amount(prose.link(stat.otherwise))}")
    if stat.kind == "word":
        return _joined(about, f"One of {', '.join(stat.options)}")
    has_usual = stat.kind == "number" and stat.default
    return _joined(
        about, "Yes or no" if stat.kind == "flag" else f"Usually {written(stat.default)}" if has_usual else ""
    )
