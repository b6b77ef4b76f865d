"""Telling an initiative bonus from last week's roll, since people head both columns Initiative."""

import re
from collections.abc import Iterable, Mapping

from whosup.files import cells, columns
from whosup.files.columns import INITIATIVE
from whosup.files.layout import Layout
from whosup.rules.rule import Rule

_BONUS_HEADING = re.compile(r"(?P<initiative>init?|initiative)?(bonus|mod|modifier)")
_USUAL_MOST = 10
"""The highest likely value of a stat whose rule gives no usual range."""


def parts(rule: Rule) -> list[str]:
    """Return the stats that together are added to the initiative dice."""
    return [name for name, stat in rule.stats.items() if stat.initiative]


def preferring_bonus(layout: Layout, rule: Rule) -> list[str]:
    """Return the layout's roles, with Initiative left out where another column has the bonus."""
    roles, stats = list(layout.roles), set(parts(rule))
    dice = cells.dice_stat(rule)
    if not stats:
        return roles
    if stats <= set(roles) and (not dice or dice[0] in roles):
        return ["" if role == INITIATIVE else role for role in roles]
    totals = [place for place, role in enumerate(roles) if role == INITIATIVE]
    # A cell such as 7+2d6 is no rolled total, and a column that the user chose stays as chosen.
    if any(place in layout.chosen or any(map(cells.has_dice, layout.column(place))) for place in totals):
        return roles
    if totals:
        bonus = _bonus_column(layout, named_only=False)
    else:
        # Another tool's bonus belongs to that tool's game, so alone it is not taken for this rule's.
        bonus = None if layout.grid.records or stats & set(roles) else _bonus_column(layout, named_only=True)
    if bonus is not None or stats <= set(roles):
        roles = ["" if role == INITIATIVE else role for role in roles]
    if bonus is not None and not stats <= set(roles):
        roles[bonus] = INITIATIVE
    return roles


def _bonus_column(layout: Layout, named_only: bool) -> int | None:
    """Find an unused column headed Init bonus or the like; unless `named_only`, plain Bonus will do."""
    found = [
        (not heading["initiative"], place)
        for place, text in enumerate(layout.headings)
        if not layout.roles[place] and place not in layout.chosen and any(layout.column(place))
        if (heading := _BONUS_HEADING.fullmatch(columns.key(text)))
        if heading["initiative"] or not named_only
    ]
    return min(found)[1] if found else None


def looks_rolled(rule: Rule, rows: Iterable[Mapping[str, str]]) -> list[str]:
    """Return the Initiative cells that are too high for a bonus. Nobody writes a rolled total with a +."""
    texts = [row[INITIATIVE] for row in rows if INITIATIVE in row]
    if any("+" in text for text in texts):
        return []
    most = sum((rule.stats[name].usual or (0, _USUAL_MOST))[1] for name in parts(rule))
    figures = (re.fullmatch(r"(\d{1,9})([.,]0+)?", text) for text in texts)
    return [figure[1] for figure in figures if figure and int(figure[1]) > most]
