"""The words by which formulas read the fight around a combatant. `engine/supplied.py` fills them in."""

from collections.abc import Mapping, Sequence

from whosup.formula.link import ENEMY, OTHER
from whosup.rules.fields import Field
from whosup.rules.model import RuleFile

OF_THE_FIGHT = {"round": 1, "now": 0}
OF_A_SIDE = {"standing": 1, "fallen": 0, f"{ENEMY}standing": 1, f"{ENEMY}fallen": 0}
"""Each has the value that it takes outside a fight, as in the lab's exact odds."""
OF_A_MOMENT = frozenset({"action", "amount", "card", "excess", "before", "sustaining"})
"""Only certain formulas can read these, or anything about the other party."""


def supplied_words(file: RuleFile, stats: Mapping[str, Field]) -> dict[str, int | Sequence[str]]:
    words: dict[str, int | Sequence[str]] = {
        **OF_THE_FIGHT,
        **OF_A_SIDE,
        **dict.fromkeys(OF_A_MOMENT, 0),
        "state": [*file.states, "none"],
        "action": [*(file.actions or ["attack"]), *file.reactions],
    }
    for name, stat in stats.items():
        if stat.kind != "formula":
            words[OTHER + name] = list(stat.options) if stat.kind in ("word", "text") else 0
    return words | {f"{OTHER}score": 0, f"{OTHER}state": words["state"]}


def is_of_a_moment(word: str) -> bool:
    return word in OF_A_MOMENT or word.startswith(OTHER)
