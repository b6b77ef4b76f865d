"""The fifth edition's words and arithmetic, as Improved Initiative's and Foundry's files use them."""

from whosup.errors import Refused
from whosup.files.json_values import as_text, as_whole
from whosup.formula import tree
from whosup.formula.grammar import parse

# These are facts about those files. That one of whosup's rules has the same words is chance.
FOUNDRY_SYSTEM = "dnd5e"
DEXTERITY = "dex"
ADVANTAGE = "advantage"
MOVEMENT = "speed"


def modifier(score: object) -> int | None:
    """Return an ability's modifier. A missing score counts as 10."""
    number = as_whole(as_text(score).strip() or 10)
    return None if number is None else (number - 10) // 2


def worked_out(formula: str) -> int | None:
    """Return the value of plain arithmetic, or None if there are dice or unknown words in it."""
    try:
        node = parse(formula.strip() or "0")
        return None if tree.has_dice(node) or tree.reads(node) else node.value({})
    except Refused:
        return None


def initiative_bonus(score: object, *bonuses: str) -> int | str:
    """Add bonuses to an ability's modifier. What is no number stays text, for the row's refusal to show."""
    if (base := modifier(score)) is None:
        return f"the modifier of {as_text(score)}"
    values = [value for bonus in bonuses if (value := worked_out(bonus)) is not None]
    if len(values) < len(bonuses):
        return " + ".join([str(base), *filter(None, bonuses)])
    return base + sum(values)
