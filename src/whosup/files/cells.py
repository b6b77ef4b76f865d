"""A cell as a spreadsheet holds it, as the text that `add` takes."""

import re
import unicodedata

from whosup.errors import Refused, quoted
from whosup.files import columns
from whosup.formula import tree
from whosup.formula.spelling import foreign_dice, printed_number
from whosup.formula.tree import BIGGEST
from whosup.rules.fields import PARTY, Field, is_whole, whole
from whosup.rules.rule import Rule

_BLANKS = {"", "-", "–", "—", "n/a", "na", "null", "none"}
# A spreadsheet saves TRUE and FALSE in its user's language.
_YES = "yes y true t x 1 ✓ ✔ ☑ ☒ ✅ ja wahr oui vrai sí sim verdadero vero"
_NO = "no n false f 0 ☐ nein falsch non faux falso"
_FLAGS = dict.fromkeys(_YES.split(), "yes") | dict.fromkeys(_NO.split(), "no")
_SIDES = dict.fromkeys((PARTY, "pc", "pcs", "player", "players", "hero", "heroes"), PARTY)
_SIDES |= dict.fromkeys(("foe", "foes", "enemy", "enemies", "monster", "monsters"), "foes")
_ERROR = re.compile(r"#(N/A|NV|[A-Z/0]{3,8}[!?])|Err:\d+|=[^=\s].*")
_DICE = r"\d*[dw]\d+(?: ?[-+x×*] ?(?:\d*[dw])?\d+){0,5}"
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d{1,2}[-./][a-z]{3}|[a-z]{3}-\d\d|\d+[/.]\d+[/.]\d+", re.I)
# An AC of 16/12/14 or 13-nat is no date, so there a date must show its year or its month.
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_SURE_DATE = re.compile(rf"\d{{4}}-\d\d-\d\d.*|\d+[/.]\d+[/.]\d{{4}}|\d\d?[-./]{_MONTH}|{_MONTH}-\d\d")


def is_blank(text: str) -> bool:
    return text.casefold() in _BLANKS


def says_nothing(text: str) -> bool:
    """As the tick boxes and sums do in the rows that a template has not used yet."""
    return is_blank(text) or _FLAGS.get(_tight(text)) == "no"


def side(text: str) -> str | None:
    return _SIDES.get(columns.key(text))


def need_value(text: str, what: str) -> None:
    if _ERROR.fullmatch(text):
        kind = "a formula with no saved value" if text[0] == "=" else "a spreadsheet's error"
        raise Refused(f"{what} is {quoted(text)}, {kind}; open the file, mend it and save it again")


def _tight(text: str) -> str:
    """Full-width digits, typographic minus signs, spaces around signs, and the mark that keeps +3 as text."""
    text = re.sub("[−–]", "-", unicodedata.normalize("NFKC", text).casefold()).removeprefix("'")
    return re.sub(r" ?([-+/]) ?", r"\1", text)


def number(text: str, what: str) -> int:
    # Three digits after the mark could as well be thousands.
    tight = re.sub(r"[.,](0{1,2}|0{4,})$", "", _tight(text))
    if _DATE.fullmatch(tight):
        raise Refused(
            f"{what} is {quoted(text)}, which the spreadsheet has made a date; format the column as text"
        )
    return whole(tight if is_whole(tight) else text, what)


def _first_number(text: str) -> str:
    """Return the 13 of "13 Natural Armor" or "AC 13 (15 with a shield)". Anything else is left to refuse."""
    found = re.search(r"(?:(?<!\w)[-−–])?\d+(?:\.\d+)?", unicodedata.normalize("NFKC", text))
    return found[0] if found and not _SURE_DATE.fullmatch(_tight(text)) else text


def has_dice(text: str) -> bool:
    return re.search(r"[dw]\d", text, re.I) is not None


def health(text: str, below_zero: bool = False) -> dict[str, str]:
    """12, 12/15, 12 of 15, 3d6, or 7 (2d6). Below 0 is 0, which is down, unless the rule allows it."""
    tight = printed_number(re.sub(" ?hp$", "", _tight(text)))
    if re.fullmatch(_DICE, tight):
        return {"hp": tight}
    if foreign_dice(tight):
        # The fight reads such dice as 4d6kh3, and says what is wrong with any others.
        return {"hp": tight}
    least = -BIGGEST if below_zero else 0
    if both := re.fullmatch(r"(-?\d+)(?:/| of )(\d+)", tight):
        return {"hp": str(max(least, whole(both[1], "hp"))), "max_hp": both[2]}
    return {"hp": str(max(least, number(tight if is_whole(tight) else text, "hp")))}


def _pools(rule: Rule) -> list[tree.Dice]:
    return [
        node
        for roll in rule.rolls.values()
        for node, _ in tree.walk(roll.dice.tree)
        if isinstance(node, tree.Dice)
    ]


def dice_stat(rule: Rule) -> tuple[str, int] | None:
    """The stat that says how many initiative dice are rolled, and their sides."""
    for count, sides in (pool.parts for pool in _pools(rule)):
        if isinstance(count, tree.Name) and not tree.reads(sides) and not tree.has_dice(sides):
            return count.name, sides.value({})
    return None


def initiative(rule: Rule, text: str) -> tuple[int | None, dict[str, str]]:
    """7+2D6, 2d6+7, d20-1 or +3: the number, and the stat that its dice stand for."""
    found = re.fullmatch(r"(?:([-+]?\d{1,9})\+|\+)?(\d{0,4}) ?[dw](\d{1,4})([-+]\d{1,9})?", _tight(text))
    if found is None:
        return number(text, "initiative"), {}
    added = int(found[1] or 0) + int(found[4] or 0) if found[1] or found[4] else None
    count, sides, stat = int(found[2] or 1), int(found[3]), dice_stat(rule)
    if stat and stat[1] == sides:
        return added, {stat[0]: str(count)}
    if (tree.number(count), tree.number(sides)) not in [pool.parts for pool in _pools(rule)]:
        raise Refused(f"{quoted(text)} has dice that {rule.name} does not roll for initiative")
    return added, {}


def stat_text(rule: Rule, stat: Field, text: str) -> str:
    if stat.kind == "flag":
        return _FLAGS.get(_tight(text).rstrip("\ufe0f."), text)
    if stat.name == "side":
        return side(text) or text
    if stat.name == "hit" and re.fullmatch(r"0[.,]\d\d?", text):
        # A workbook keeps 50% as 0.5.
        return f"{round(100 * float(text.replace(',', '.')))}%"
    if stat.kind != "number" or stat.decimals:
        return text
    if stat.name == "ac":
        text = _first_number(text)
    if stat.name == "copies":
        text = re.sub(r"^[x×] ?(?=\d)|(?<=\d) ?[x×]$", "", text, flags=re.I)
    if (
        (dice := dice_stat(rule))
        and dice[0] == stat.name
        and (pool := re.fullmatch(rf"\+?(\d*) ?[dw](?:{dice[1]})?", _tight(text)))
    ):
        return pool[1] or "1"
    return str(number(printed_number(text), stat.name))
