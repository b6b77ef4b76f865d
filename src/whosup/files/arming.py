"""Turning the attacks in another tool's file into named attacks under one rule."""

from whosup.engine.parse_stats import formula_warnings
from whosup.engine.state import Choice, Stats
from whosup.errors import Refused
from whosup.files.creatures import Creature, StatedAttack, free_title
from whosup.rules.rule import Rule
from whosup.text import NAME_LIMIT, checked_name, listed, word_key


class Armoury:
    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._checked: set[tuple[str, str]] = set()
        self._unread: list[str] = []
        self._cut: list[str] = []

    def arm(self, name: str, creature: Creature) -> tuple[tuple[Choice, ...], str]:
        """Return a creature's named attacks, and the `does` that makes its usual turn of them."""
        taken = {*map(word_key, self._rule.actions)}
        learned = {attack: self._choice(attack, taken) for attack in dict.fromkeys(creature.attacks)}
        titles = [learned[attack].name for attack in creature.routine]
        while len(does := " + ".join(titles)) > NAME_LIMIT:
            titles.pop()
        self._unread += [name] * (creature.unread_multiattack and bool(titles))
        self._cut += [name] * (len(titles) < len(creature.routine))
        return tuple(learned.values()), does

    def _choice(self, attack: StatedAttack, taken: set[str]) -> Choice:
        title = free_title(checked_name(attack.title, "attack's title"), taken)
        for stat, text in attack.stats.items() - self._checked:
            try:
                formula_warnings(self._rule, stat, text)
            except Refused as error:
                raise Refused(f"in the attack {title}, {error.cause}") from None
            self._checked.add((stat, text))
        stats: Stats = {**attack.stats}
        return Choice(self._rule.default_action.name, stats, title)

    @property
    def notes(self) -> list[str]:
        advice = 'To change that, set their does, as in does="Bite + Claw".'
        said = {
            "make one attack a turn, since their multiattack could not be counted": self._unread,
            "make only some of their attacks, since the titles are too long to list": self._cut,
        }
        return [
            f"In simulated fights these {what}: {listed(names)}. {advice}"
            for what, names in said.items()
            if names
        ]
