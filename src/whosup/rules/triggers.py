"""Linking a rule's triggers: what each waits for, and what it then does."""

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from whosup.errors import Refused, quoted, unknown
from whosup.formula.link import OTHER, Formula
from whosup.rules.declared import Mistake, at
from whosup.rules.model import TriggerSection
from whosup.rules.rule import Trigger
from whosup.rules.supplied import OF_THE_FIGHT

if TYPE_CHECKING:
    from whosup.rules.build import Linker

OF_A_ROUND = ("round starts", "round ends")
_WITH_AN_ACTION = ("acts", "reacts")
_WITH_AN_AMOUNT = ("takes damage", "deals damage", "is healed", "heals")
_WITH_ANOTHER = (*_WITH_AN_AMOUNT, "goes down", "drops someone", "changes state")


def link_trigger(linker: "Linker", name: str, section: TriggerSection, inputs: Collection[str]) -> Trigger:
    """`inputs` are what the clock tells a trigger about a combatant, such as their score."""
    _check_keys(linker, name, section)
    when = section.when
    known = [
        # A round starts before its dice are rolled.
        *(roll for roll in linker.file.rolls if when != "round starts" or linker.each[roll] != "round"),
        *inputs,
        *["action"] * (when in _WITH_AN_ACTION),
        *["card"] * (when == "draws"),
        "sustaining",
    ]
    known += ["amount", "before", "excess"] * (when in _WITH_AN_AMOUNT) + [OTHER] * (when in _WITH_ANOTHER)
    formulas = []

    def link(text: str, key: str) -> Formula:
        # Whoever else is affected sees the one to whom it happened as the other party.
        other = [OTHER] * (section.affects != "them" and key != "only_if")
        formulas.append(linker.formula(text, "triggers", name, key, sees=[*known, *other], dice=True))
        return formulas[-1]

    def worded(text: str, key: str) -> tuple[str | Formula, ...]:
        pieces = re.split(r"\{([^{}]+)\}", text) if text else []
        return tuple(link(piece, key) if place % 2 else piece for place, piece in enumerate(pieces))

    only_if, sets = link(section.only_if, "only_if"), {k: link(v, "set") for k, v in section.set.items()}
    damage, heal, later = (
        link(text, key) if (text := getattr(section, key)) else None for key in ("damage", "heal", "later")
    )
    remind, say = worded(section.remind, "remind"), worded(section.say, "say")
    of_the_fight = {*OF_THE_FIGHT, *linker.fight_variables}
    personal = (
        when not in OF_A_ROUND
        or any((damage, heal, later, section.move, sets.keys() - of_the_fight, section.affects != "them"))
        or any(formula.reads or formula.supplied - of_the_fight for formula in formulas)
    )
    return Trigger(name, section, only_if, sets, damage, heal, later, remind, say, personal, tuple(formulas))


def _check_keys(linker: "Linker", name: str, section: TriggerSection) -> None:
    file, stats, when = linker.file, linker.stats, section.when
    for key, given, events in (
        ("actions", section.actions, _WITH_AN_ACTION),
        ("track", section.track, _WITH_AN_AMOUNT),
        ("affects", section.affects == "the other", _WITH_ANOTHER),
    ):
        if given and when not in events:
            raise Mistake(("triggers", name, key), f"this needs when = {' or '.join(map(quoted, events))}")
    actions = file.reactions if when == "reacts" else file.actions or ["attack"]
    settable = [*(n for n, stat in stats.items() if stat.kind in ("number", "flag")), *linker.fight_variables]
    for key, what, words, allowed in (
        ("actions", "reaction" if when == "reacts" else "action", section.actions, actions),
        ("track", "track", [section.track or "hp"], ["hp", *(n for n, stat in stats.items() if stat.track)]),
        ("set", "variable or stat", section.set, settable),
    ):
        for word in words:
            if word not in allowed:
                raise Mistake(("triggers", name, key), unknown(what, word, allowed).cause)
    with at("triggers", name):
        if not any(
            (
                section.set,
                section.damage,
                section.heal,
                section.later,
                section.move,
                section.remind,
                section.say,
            )
        ):
            raise Refused("this trigger does nothing; give it set, damage, heal, later, move, remind or say")
