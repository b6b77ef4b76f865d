"""A fifth edition stat block in words, for the GM to read on a creature's card in place of the book."""

import html
import re
from collections.abc import Iterator, Sequence
from typing import Any

from whosup.engine.notes import NOTES_LIMIT, as_notes
from whosup.files import other_tools
from whosup.files.json_values import as_text, as_whole, at, each

ABILITIES = ("strength", "dexterity", "constitution", "intelligence", "wisdom", "charisma")
HEADINGS = {
    "TRAIT": "",
    "ACTION": "Actions:",
    "BONUS_ACTION": "Bonus actions:",
    "REACTION": "Reactions:",
    "LEGENDARY_ACTION": "Legendary actions:",
    "MYTHIC_ACTION": "Mythic actions:",
    "LAIR_ACTION": "Lair actions:",
    "OTHER": "Other actions:",
}
"""By the kind of feature, as Open5e's second version names them."""

_MOVES = ("walk", "burrow", "climb", "fly", "hover", "swim")
_SENSES = ("blindsight", "darkvision", "tremorsense", "truesight")
_DEFENCES = ("damage_vulnerabilities", "damage_resistances", "damage_immunities", "condition_immunities")
_ITEM_LIMIT = 100


def numbers(monster: dict[str, Any]) -> str:
    """Return the top of the block, as notes. Each tool has its own place for each thing."""
    kind = " ".join(filter(None, (_words(monster.get(key)) for key in ("size", "type")))).capitalize()
    saves = {name: monster.get(f"{name}_save", monster.get(f"saving_throw_{name}")) for name in ABILITIES}
    senses = {name: monster.get(f"{name}_range") for name in _SENSES}
    facts = {
        "Speed": monster.get(other_tools.MOVEMENT) or {name: monster.get(name) for name in _MOVES},
        "Abilities": [_ability(monster, name) for name in ABILITIES],
        "Saves": _bonuses(monster.get("saving_throws") or _proficient(monster, "Saving Throw") or saves, 3),
        "Skills": _bonuses(_skills(monster)),
        **{key.replace("_", " ").capitalize(): _defence(monster, key) for key in _DEFENCES},
        "Senses": monster.get("senses") or senses | {"passive_perception": monster.get("passive_perception")},
        "Languages": at(monster, "languages", "as_string")
        or monster.get("languages_desc")
        or monster.get("languages"),
        "Challenge": _challenge(as_text(monster.get("challenge_rating"))),
    }
    return as_notes(
        [kind, *(f"{title}: {said}" for title, value in facts.items() if (said := _words(value)))]
    )


def places_of(ability: str) -> tuple[tuple[str, ...], ...]:
    """The paths at which the SRD API and Open5e keep an ability's score."""
    return (ability,), (f"ability_score_{ability}",), ("ability_scores", ability)


def with_kind(feature: dict[str, Any], usual: str) -> dict[str, Any]:
    """The feature with an `action_type` that has a heading. One that does not say is of the `usual` kind."""
    kind = "_".join(as_text(feature.get("action_type")).upper().split()) or usual
    return feature | {"action_type": kind if kind in HEADINGS else "OTHER"}


def of_kind(listed: Sequence[dict[str, Any]], kind: str) -> list[dict[str, Any]]:
    """The features with this `action_type`, in the book's order. Open5e may list them by name."""
    own = [feature for feature in listed if feature["action_type"] == kind][:_ITEM_LIMIT]
    return sorted(own, key=lambda feature: as_whole(feature.get("order_in_statblock")) or 0)


def features(listed: Sequence[dict[str, Any]]) -> Iterator[str]:
    """Yield the traits and actions under their headings."""
    for kind, heading in HEADINGS.items():
        if own := of_kind(listed, kind):
            yield heading
        for feature in own:
            name, limit = _text(feature.get("name")).rstrip(".:"), _limit(feature)
            title = f"{name} ({limit})" if limit and "(" not in name else name
            # Some files break their lines in the middle of a sentence.
            first, *rest = map(_text, re.split("\n(?![a-z])", as_text(feature.get("desc"))[:NOTES_LIMIT]))
            yield from (": ".join(filter(None, (title, first))), *rest)


def _text(value: object) -> str:
    """Without HTML, Markdown or control characters."""
    bare = re.sub(r"</?[a-z][^<>]*>|^- |\*|\b_|_\b", "", as_text(value)[:NOTES_LIMIT])
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", html.unescape(bare)).split())


def _words(value: Any) -> str:
    """A list, a thing with a name, or amounts by name such as {"fly": 80}, as one line."""
    if isinstance(value, list):
        parts = (_text(at(item, "name") or item) for item in value[:_ITEM_LIMIT])
    elif isinstance(value, dict) and "name" not in value:
        given = ((key, amount) for key, amount in [*value.items()][:_ITEM_LIMIT] if amount and key != "unit")
        parts = (
            _text(f"{key.replace('_', ' ')} {'' if amount is True else as_text(amount)}")
            for key, amount in given
        )
    else:
        return _text(at(value, "name") or value)
    return ", ".join(filter(None, parts))


def _ability(monster: dict[str, Any], name: str) -> str:
    score = as_whole(next(filter(None, (at(monster, *path) for path in places_of(name))), None))
    return "" if score is None else f"{name[:3].title()} {score} ({other_tools.modifier(score):+})"


def _challenge(rating: str) -> str:
    number = rating.rstrip("0").rstrip(".") if "." in rating else rating
    return {"0.125": "1/8", "0.25": "1/4", "0.5": "1/2"}.get(number, number)


def _proficient(monster: dict[str, Any], kind: str) -> dict[str, object]:
    """The 5e SRD API lists saves and skills together, as "Saving Throw: DEX" and "Skill: Stealth"."""
    named = ((as_text(at(item, "proficiency", "name")), item) for item in each(monster, "proficiencies"))
    return {name.partition(": ")[2]: at(item, "value") for name, item in named if name.startswith(kind)}


def _skills(monster: dict[str, Any]) -> object:
    prefix = "skill_bonus_"
    columns = {key.removeprefix(prefix): bonus for key, bonus in monster.items() if key.startswith(prefix)}
    return monster.get("skills") or monster.get("skill_bonuses") or _proficient(monster, "Skill") or columns


def _bonuses(by_name: object, letters: int | None = None) -> object:
    """Write {"strength": 6} as "Strength +6", or with 3 `letters` as "Str +6". Text is left as it is."""
    if not isinstance(by_name, dict):
        return by_name
    whole = ((name[:letters], as_whole(bonus)) for name, bonus in by_name.items())
    return [f"{name.replace('_', ' ').title()} {bonus:+}" for name, bonus in whole if bonus is not None]


def _defence(monster: dict[str, Any], key: str) -> object:
    """A sentence is preferred to a list, which leaves out such things as "from nonmagical attacks"."""
    place = monster.get("resistances_and_immunities") or monster
    return at(place, f"{key}_display") or at(place, key)


def _limit(feature: dict[str, Any]) -> str:
    """How often it can be used, or what it costs, such as "Recharge 5–6"."""
    usage = feature.get("usage") or feature.get("usage_limits")
    if isinstance(usage, str):
        return _text(usage)
    kind = _text(at(usage, "type") or feature.get("uses_type")).casefold().replace("_", " ")
    amounts = (*(at(usage, key) for key in ("times", "min_value", "param")), feature.get("uses_param"))
    amount = next(filter(None, map(as_whole, amounts)), None)
    if amount and kind == "per day":
        return f"{amount}/Day"
    if amount and kind in ("recharge", "recharge on roll"):
        return f"Recharge {amount}–6" if amount < 6 else "Recharge 6"
    cost = as_whole(feature.get("legendary_action_cost")) or 1
    return f"Costs {cost} actions" if cost > 1 else kind.capitalize()
