"""What each column of a roster is, by its heading."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from whosup.errors import unknown
from whosup.rules.rule import Rule

NAME, INITIATIVE = "_name", "_initiative"
"""Roles that are no stat. No stat's name can begin so."""

Claim = tuple[str, int]
"""A heading's role, and how low it ranks among that role's headings."""

# The likelier heading first: a sheet with both has the player under Name.
_HEADINGS = {
    NAME: "Character name, Character, Char name, Name, Names, Characters, Char, Combatant, Creature, "
    "Monster name, Monster, PC name, NPC name, Player character, Who, PC, NPC, Hero, Enemy, Runner, Player, "
    "Players, Combatants, Creatures, Monsters, PCs, NPCs, Heroes, Enemies, Foe, Foes, Runners",
    INITIATIVE: "Initiative, Init, Ini",
    "hp": "Current HP, HP current, Cur HP, Curr HP, HP now, Current hit points, Hit points current, "
    "Current health, HP, Hit points, Health, HPs, Hit pts, Hits",
    "max_hp": "Max HP, HP max, Maximum HP, HP maximum, Max hit points, Maximum hit points, Hit points max, "
    "Hit point maximum, Max health, Total HP",
    "copies": "Copies, Qty, Quantity, How many, Count, Number appearing",
    "mob": "Mob",
    "lot": "Lot",
    "side": "Side, Team, Faction",
    "ac": "AC, Armour class, Armor class",
    "real": "Real dice",
}
_PLAIN_HP = _HEADINGS["hp"].split(", ").index("HP")
_ENDS_IN_NAME = 500
_BRACKETED = 1000


def key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading[:200]).casefold())


def roles(rule: Rule) -> list[str]:
    """All that a column can be."""
    whole = [INITIATIVE] if any(stat.initiative for stat in rule.stats.values()) else []
    return [NAME, *rule.sheet, *whole, "copies", "mob", "lot"]


def label(role: str) -> str:
    return role.removeprefix("_")


@lru_cache(maxsize=8)
def _known(rule: Rule) -> Mapping[str, Claim]:
    """By each heading's key. The rule's own words win."""
    headings = {role: _HEADINGS[role].split(", ") if role in _HEADINGS else [] for role in roles(rule)}
    known = {key(word): (role, rank) for role, words in headings.items() for rank, word in enumerate(words)}
    for name, stat in rule.sheet.items():
        for rank, word in enumerate((name, *stat.also), len(headings[name])):
            if known.get(key(word), ("",))[0] not in (name, INITIATIVE):
                known[key(word)] = name, rank
    return known


def recognised(rule: Rule, heading: str) -> Claim | None:
    if claim := _claim(_known(rule), key(heading)):
        return claim
    # "HP (temp)" is HP only where nothing else is.
    claim = _claim(_known(rule), key(re.sub(r"[(\[].*", "", heading[:200])))
    return claim and (claim[0], claim[1] + _BRACKETED)


def _claim(known: Mapping[str, Claim], heading_key: str) -> Claim | None:
    if heading_key in known or not heading_key.endswith("name"):
        return known.get(heading_key)
    # "Hero name" is as good as Hero, and "Token name" will do where there is nothing better.
    owner = heading_key.removesuffix("name")
    claims = (known.get(word) for word in (owner.removesuffix("s"), owner))
    return next((claim for claim in claims if claim and claim[0] == NAME), (NAME, _ENDS_IN_NAME))


def assign(rule: Rule, headings: Sequence[str], asked: Mapping[int, str]) -> list[str]:
    """Each column's role, or an empty one. `asked` has those that the user gave, by place."""
    every = {key(role): role for role in roles(rule)}
    claims = {place: claim for place, heading in enumerate(headings) if (claim := recognised(rule, heading))}
    for place, word in asked.items():
        claims.pop(place, None)
        if word and key(word) not in every:
            raise unknown("stat", word, map(label, every.values()))
        if word:
            claims[place] = every[key(word)], -1
    best = dict(sorted(claims.values(), reverse=True))
    given = [claims[n][0] if n in claims and claims[n] in best.items() else "" for n in range(len(headings))]
    # Of "Token name" and "Weapon name", the first is the likelier.
    if best.get(NAME, 0) % _BRACKETED == _ENDS_IN_NAME:
        given = ["" if role == NAME and n != given.index(NAME) else role for n, role in enumerate(given)]
    # Beside Current HP, plain HP is the most.
    if "max_hp" not in given and 0 <= best.get("hp", -1) < _PLAIN_HP:
        plain = (n for n, (role, rank) in claims.items() if role == "hp" and _PLAIN_HP <= rank < _BRACKETED)
        if (most := next(plain, None)) is not None:
            given[most] = "max_hp"
    return given
