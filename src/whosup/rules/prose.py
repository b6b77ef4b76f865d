"""One rule's formulas in words, addressed to a player."""

from dataclasses import replace

from whosup.formula.prose import Prose, constant
from whosup.formula.tree import BIGGEST, IsWord, Name, Node
from whosup.rules.fields import PARTY
from whosup.rules.rule import Rule

_SUPPLIED_WORDS = {
    "score": "your score",
    "taken": "the number of turns you have taken",
    "spent": "what you have spent",
    "declared": "what your action adds",
    "lasts": "the action's length",
    "arrival": "how late you reached that count",
    "damage": "the damage",
    "card": "the card",
    "amount": "the amount",
    "action": "the action",
    "state": "your state",
}
_HOW_OFTEN = {"fight": "At the start of the fight", "round": "Each round", "action": "Afresh for every turn"}


class RuleProse(Prose):
    def __init__(self, rule: Rule) -> None:
        self.labels = {
            name: stat.label for name, stat in (*rule.stats.items(), *rule.fight_variables.items())
        }
        own = {name: f"your {self.labels[name]}" for name in rule.stats}
        rolls = {name: f"your {name} roll" if len(rule.rolls) > 1 else "your roll" for name in rule.rolls}
        tests: dict[Node, tuple[str, str]] = {
            Name((), name): (
                f"{self.labels[name]} does not apply to you",
                f"{self.labels[name]} applies to you",
            )
            for name, stat in rule.stats.items()
            if stat.kind == "flag"
        }
        tests[IsWord((), "side", PARTY)] = "you are not in the party", "you are in the party"
        super().__init__(_SUPPLIED_WORDS | self.labels | own | rolls, tests)
        self.rule = rule
        numbers = {*rule.rolls, "score", "taken", "spent", "declared", "lasts"}
        self._names = replace(rule.names, numbers=rule.names.numbers | numbers)

    def link(self, text: str) -> Node:
        """A formula from one of the rule's sections."""
        return self._names.link(text)

    def holds(self, text: str) -> bool:
        """Whether a formula that is the same for everyone is true."""
        return bool(constant(self.link(text)))

    def rolling(self) -> list[str]:
        """A sentence for each roll."""
        said = []
        for name, roll in self.rule.rolls.items():
            who = "each side rolls" if roll.by_side else "roll"
            parts = [] if constant(roll.dice.tree) == 0 else [self.amount(roll.dice.tree)]
            parts += ["the dice of the actions that you declared"] * (roll is self.rule.declared_roll)
            purpose = f", for {name.replace('_', ' ')}" * (len(self.rule.rolls) > 1)
            said.append(f"{_HOW_OFTEN[roll.each]}, {who} {' and '.join(parts) or 'nothing'}{purpose}.")
        return said

    def bidding(self, gain: str) -> list[str]:
        """What bids cost, given what one point does."""
        if not (bids := self.rule.bids):
            return []
        said = f"Each point costs {self.amount(bids.price.tree)} {bids.currency}, and {gain}."
        if constant(bids.keep.tree) != 0:
            said += f" You must keep {self.amount(bids.keep.tree)} {bids.currency}."
        if bids.most and (constant(bids.most.tree) or 0) < BIGGEST:
            said += f" The highest bid is {self.amount(bids.most.tree)}."
        if not constant(bids.who.tree):
            said += (
                " Nobody may bid."
                if constant(bids.who.tree) == 0
                else f" You may bid only if {self.condition(bids.who.tree)}."
            )
        return [said]
