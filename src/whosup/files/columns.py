"""What each column of a roster is, by its heading."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from whosup.rules.rule import Rule

NAME, INITIATIVE = "_name", "_initiative"
"""Roles that are no stat. No stat's name can begin so."""

# The likelier heading first: a sheet with both has the player under Name.
_HEADINGS = {
    NAME: (
        "Character name",
        "Character",
        "Name",
        "Char",
        "Combatant",
        "Creature",
        "Monster",
        "Who",
        "PC",
        "NPC",
    ),
    "hp": (
        "Current HP",
        "HP current",
        "Cur HP",
        "Current hit points",
        "HP",
        "Hit points",
        "Health",
        "HPs",
        "Hits",
    ),
    "max_hp": (
        "Max HP",
        "HP max",
        "Maximum HP",
        "Max hit points",
        "Hit points max",
        "Max health",
        "Total HP",
    ),
    "copies": ("Copies", "Qty", "Quantity", "How many", "Count", "Number appearing"),
    "mob": ("Mob",),
    "lot": ("Lot",),
    "side": ("Side", "Team", "Faction"),
    "ac": ("AC", "Armour class", "Armor class"),
    "real": ("Real dice",),
}


def key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading[:200]).casefold())


def roles(rule: Rule) -> list[str]:
    """All that a column can be."""
    whole = [INITIATIVE] if any(stat.initiative for stat in rule.stats.values()) else []
    return [NAME, *rule.stats, *whole, "copies", "mob", "lot"]


def label(role: str) -> str:
    return role.removeprefix("_")


@lru_cache(maxsize=8)
def _known(rule: Rule) -> Mapping[str, tuple[str, int]]:
    """Each heading's role, and how low it ranks among that role's headings. The rule's own words win."""
    headings = {role: list(_HEADINGS.get(role, ())) for role in roles(rule)}
    headings |= {INITIATIVE: ["Initiative", "Init", "Ini"]} if INITIATIVE in headings else {}
    known = {key(word): (role, rank) for role, words in headings.items() for rank, word in enumerate(words)}
    for name, stat in rule.stats.items():
        for rank, word in enumerate((name, *stat.also), len(headings[name])):
            if known.get(key(word), ("",))[0] not in (name, INITIATIVE):
                known[key(word)] = name, rank
    return known


def recognised(rule: Rule, heading: str) -> tuple[str, int] | None:
    known = _known(rule)
    return known.get(key(heading)) or known.get(key(re.sub(r"[(\[].*", "", heading[:200])))
