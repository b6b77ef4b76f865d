"""A character saved by Chummer 5, as a row of a roster.

Chummer saves each attribute's total, but works out the condition monitor and the initiative dice whenever
it loads the character, so the same sums are done here.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from whosup.errors import Refused, quoted
from whosup.files import kinds, other_tools
from whosup.files.creatures import ATTACK_LIMIT, Creature, StatedAttack, title_of
from whosup.files.json_values import Record, as_whole
from whosup.rules.fields import PARTY

_PART_LIMIT = 300_000
_DEPTH_LIMIT = 100
_PIECE = 2**20
_MOST_DICE = 5
_DAMAGE = re.compile(r"([^PS]*(?:STR[^PS]*)?)([PS])")


def is_character(text: str) -> bool:
    return re.match(r"\s*(<[?!].*)?<character[\s>]", text[:4000], re.S) is not None


class _ShallowTree(TreeBuilder):
    depth = 0

    def start(self, tag: str, attributes: dict[str, str], /) -> Element:
        self.depth += 1
        if self.depth > _DEPTH_LIMIT:
            raise Refused(f"the XML is nested over the limit of {_DEPTH_LIMIT} levels")
        return super().start(tag, attributes)

    def end(self, tag: str, /) -> Element:
        self.depth -= 1
        return super().end(tag)


def _parsed(text: str) -> Element:
    # Imported here, so that the exact odds can read a scene where it is not installed.
    from defusedxml import DefusedXmlException, ElementTree

    if text.count("<") + text.count("=") > _PART_LIMIT:
        raise Refused(f"the XML is over the limit of {_PART_LIMIT:,} tags and attributes")
    parser: Any = ElementTree.DefusedXMLParser(target=_ShallowTree(), forbid_dtd=True)
    try:
        # In pieces, since the parser copies whatever it is given.
        for start in range(text.index("<"), len(text), _PIECE):
            parser.feed(text[start : start + _PIECE])
        root: Element = parser.close()
    except DefusedXmlException:
        raise Refused(
            "the XML has a DOCTYPE or entities, which Chummer never writes; save it again"
        ) from None
    except ParseError as error:
        cause = f"this is not valid XML: {str(error).partition(': line')[0]}"
        raise Refused(cause, line=error.position[0]) from None
    return root


def _text(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def _number(element: Element, path: str) -> int:
    return as_whole(_text(element, path).partition(".")[0]) or 0


def _attributes(character: Element) -> dict[str, int]:
    totals: dict[str, int] = {}
    for attribute in character.iterfind("attributes/attribute"):
        total = as_whole(_text(attribute, "totalvalue"))
        bought = sum(_number(attribute, part) for part in ("metatypemin", "base", "karma"))
        # A shapeshifter's second form comes after the first.
        totals.setdefault(_text(attribute, "name"), bought if total is None else total)
    return totals


def _bonus(character: Element, kind: str) -> int:
    """Add up the improvements of one kind that are in force, by Chummer's rules for what stacks."""
    stage = "career" if _text(character, "created").casefold() == "true" else "create"
    groups: dict[str, list[int]] = defaultdict(list)
    for improvement in character.iterfind("improvements/improvement"):
        if (
            # The three t's are Chummer's. Older files call the dice passes.
            _text(improvement, "improvementttype").replace("InitiativePass", "InitiativeDice") == kind
            and _text(improvement, "enabled").casefold() not in ("false", "0")
            and _text(improvement, "condition") in ("", stage)
        ):
            groups[_text(improvement, "unique")].append(_number(improvement, "val"))
    stacking = sum(groups.pop("", []))
    # Wired reflexes and the like exclude everything else, unless the rest comes to more.
    if "precedence0" in groups:
        return max(stacking, max(groups["precedence0"]) + sum(groups["precedence-1"]))
    if "precedence1" in groups:
        return max(stacking, sum(groups["precedence1"]) + sum(groups["precedence-1"]))
    return stacking + sum(map(max, groups.values()))


def _weapons(character: Element, strength: int) -> Iterator[StatedAttack]:
    for weapon in character.findall("weapons/weapon")[:200]:
        if damage := _DAMAGE.match(re.sub("[{}]", "", _text(weapon, "damage")[:40])):
            value = other_tools.worked_out(damage[1].replace("STR", str(strength)))
            if value is not None and value > 0:
                title = title_of(_text(weapon, "name")) + (" (stun)" if damage[2] == "S" else "")
                yield StatedAttack(title, deals=str(value))


def creature(text: str, notes: list[str]) -> Creature:
    character = _parsed(text)
    attributes = _attributes(character)
    if character.tag != "character" or not {"REA", "INT"} <= attributes.keys():
        raise Refused(kinds.OTHER_XML)
    if (edition := _text(character, "gameedition")) not in ("", "SR5"):
        raise Refused(f"this character is for {quoted(edition)}; only those of Chummer 5 are read")
    # An artificial intelligence has Depth in place of Body.
    body = attributes.get("BOD") or attributes.get("DEP", 0)
    boxes = 8 + (body + 1) // 2 + _bonus(character, "PhysicalCM")
    dice = _number(character, "initiativedice") or 1
    dice += _bonus(character, "InitiativeDice") + _bonus(character, "InitiativeDiceAdd")
    name = _text(character, "alias") or _text(character, "name") or "Unnamed character"
    if bonus := _bonus(character, "Initiative"):
        notes.append(f"{name[:80]}'s bonus of {bonus:+} to initiative is not counted.")
    fields: Record = {
        "Name": name,
        # GMs build their foes in Chummer too.
        "Side": PARTY if _text(character, "playername") else None,
        "Reaction": attributes["REA"],
        "Intuition": attributes["INT"],
        "Edge": attributes.get("EDG"),
        "Initiative dice": min(_MOST_DICE, dice),
        "HP": boxes - _number(character, "physicalcmfilled"),
        "Max HP": boxes if _number(character, "physicalcmfilled") else None,
        "Stun": _number(character, "stuncmfilled") or None,
    }
    if weapons := list(dict.fromkeys(_weapons(character, attributes.get("STR", 0))))[:ATTACK_LIMIT]:
        notes.append("A weapon deals its base damage. Dice pools, ammunition and armour are not read.")
    return Creature(fields, weapons)
