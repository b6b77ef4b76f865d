"""The names that a rule file declares: settings, stats and tables."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise

from whosup.errors import Refused, quoted, unknown
from whosup.formula.grammar import KEYWORDS
from whosup.formula.tree import Faces
from whosup.rules.fields import COMMON_SETTINGS, COMMON_STATS, Field, Kind, written
from whosup.rules.model import FieldSection, RuleFile, SettingSection, StatSection
from whosup.rules.notation import Notation
from whosup.text import word_key

INPUTS = frozenset({"score", "taken", "spent", "declared", "lasts", "arrival", "damage"})
"""What the clocks supply to certain formulas."""
_ENTRY_LIMIT = 200
_COMMAND_KEYS = frozenset({"copies", "mob", "lot", "roll", "note"})


class Mistake(Exception):
    """A fault in a rule file, at a key."""

    def __init__(self, key: tuple[str, ...], cause: str, line: int | None = None) -> None:
        super().__init__(key, cause)
        self.key, self.cause, self.line = key, cause, line


@contextmanager
def at(*key: str) -> Iterator[None]:
    try:
        yield
    except Refused as error:
        raise Mistake(key, error.cause) from None


def check_sizes(file: RuleFile) -> None:
    """Every command works through these, so their length sets how slow a fight can be."""
    for key, entries in file:
        if isinstance(entries, dict | list) and len(entries) > _ENTRY_LIMIT:
            raise Mistake((key,), f"this is over the limit of {_ENTRY_LIMIT} entries")


def check_names(file: RuleFile) -> None:
    """Formulas share one set of names, so each can mean one thing only."""
    taken = dict.fromkeys(COMMON_SETTINGS, "settings") | dict.fromkeys(COMMON_STATS, "stats")
    for section in ("settings", "stats", "variables", "tables", "formulas", "rolls"):
        for name in getattr(file, section):
            with at(section, name):
                if not re.fullmatch(r"[^\W\d_]\w*", name) or name != name.casefold():
                    raise Refused("a name is made of small letters, digits and _, and begins with a letter")
                reserved = (
                    KEYWORDS | INPUTS | (_COMMAND_KEYS if section in ("stats", "variables") else frozenset())
                )
                if name in reserved or re.fullmatch(r"d(\d+(k[hl]?\d*)?)?", name):
                    raise Refused(f"{quoted(name)} already has a meaning in every rule; pick another name")
                if taken.setdefault(name, section) != section:
                    raise Refused(f"{quoted(name)} is already one of the {taken[name]}; pick another name")


def settings_of(file: RuleFile) -> dict[str, Field]:
    settings = {}
    for name, section in file.settings.items():
        with at("settings", name):
            settings[name] = _setting(name, section)
    return settings | {name: common for name, common in COMMON_SETTINGS.items() if name not in settings}


def _setting(name: str, section: SettingSection) -> Field:
    if section.formula is not None:
        if name in COMMON_SETTINGS:
            raise Refused("every rule has this one, and it cannot be a formula")
        if others := sorted(section.model_fields_set - {"formula", "about", "ours"}):
            raise Refused(f"a setting with a formula cannot have {others[0]} too")
        return Field(name, "formula", section.about, section.formula, ours=section.ours)
    if section.default is None:
        raise Refused("a setting needs a default")
    return replace(_field("settings", name, section, COMMON_SETTINGS.get(name)), ours=section.ours)


def stats_of(file: RuleFile) -> dict[str, Field]:
    stats = {}
    for name, section in file.stats.items():
        with at("stats", name):
            stats[name] = _stat(name, section)
    stats |= {name: field for name, field in variables_of(file).items() if file.variables[name].of != "fight"}
    stats |= {name: common for name, common in COMMON_STATS.items() if name not in stats}
    if file.hp_below_zero:
        about = stats["hp"].about.replace("; at 0 they are down", "")
        stats["hp"] = replace(stats["hp"], min=None, about=about)
    numbers = [name for name, stat in stats.items() if stat.kind == "number"]
    for name, stat in stats.items():
        for key, other in (("sets", stat.sets), ("plus", stat.plus)):
            if other is not None and other not in numbers:
                raise Mistake(("stats", name, key), unknown("number stat", other, numbers).cause)
        for option, number in stat.options.items() if stat.sets else ():
            with at("stats", name, "options", option):
                stats[str(stat.sets)].within(number)
    return stats


def variables_of(file: RuleFile) -> dict[str, Field]:
    for name, section in file.variables.items():
        if section.min is not None and section.max is not None and section.min > section.max:
            raise Mistake(("variables", name), f"its min, {section.min}, is above its max, {section.max}")
        if section.damage and section.of == "fight":
            raise Mistake(("variables", name, "damage"), "only a combatant's variable can take damage")
    return {
        name: Field(
            name,
            "number",
            section.about,
            min=section.min,
            max=section.max,
            track=section.damage is not None,
            otherwise=section.start,
            variable=True,
            drains=section.damage == "lowers",
        )
        for name, section in file.variables.items()
    }


def dice_of(file: RuleFile) -> dict[str, Faces]:
    """The dice that have faces of their own. A face is a number, or else made of the rule's symbols."""
    for symbol in file.symbols:
        if not re.fullmatch("[a-z]", symbol):
            raise Mistake(("symbols", symbol), "a symbol is one small letter")
    dice, notation = {}, Notation(symbols=file.symbols)
    for name, section in file.dice.items():
        with at("dice", name, "faces"):
            values = (
                face if isinstance(face, int) else notation.read(face or "-", "a face")
                for face in section.faces
            )
            dice[name.casefold()] = Faces(
                name, tuple(values), tuple(str(face) or "-" for face in section.faces)
            )
    return dice


def _stat(name: str, section: StatSection) -> Field:
    stat = _field("stats", name, section, COMMON_STATS.get(name), section.many, section.decimals)
    if (section.decimals or section.otherwise) and (stat.kind != "number" or name in COMMON_STATS):
        raise Refused("decimals and otherwise are for the rule's own numbers only")
    if section.decimals and section.initiative:
        raise Refused("a stat with decimals cannot be part of initiative")
    if section.otherwise and (stat.default is not None or section.required):
        raise Refused("a stat with otherwise has no default, and is not required")
    if (section.many or section.sets or section.plus) and stat.kind != "pick":
        raise Refused("many, sets and plus need options with numbers, such as { knife = 2 }")
    if section.plus and not section.sets:
        raise Refused("plus needs sets too")
    if section.sets and stat.default is not None:
        raise Refused(f"this one takes no default; give the default to {section.sets}")
    if (section.track or section.initiative) and stat.kind != "number":
        raise Refused(f"only a number can be {'a track' if section.track else 'part of initiative'}")
    if (
        stat.default is None
        and stat.kind == "number"
        and not (section.required or section.otherwise)
        and name not in COMMON_STATS
    ):
        raise Refused("give it a default, or say required = true")
    return replace(
        stat,
        also=tuple(section.also),
        required=section.required,
        track=section.track,
        initiative=section.initiative,
        sets=section.sets,
        plus=section.plus,
        otherwise=section.otherwise,
    )


def _field(
    group: str, name: str, section: FieldSection, common: Field | None, many: bool = False, decimals: int = 0
) -> Field:
    options = section.options or {}
    default = section.default
    kind: Kind = "number"
    if options:
        kind = "pick" if isinstance(options, dict) else "word"
    elif isinstance(default, bool) or str(default).casefold() in ("yes", "no"):
        kind = "flag"
    if len({word_key(option) for option in options} - {""}) < len(options) or "," in "".join(options):
        raise Mistake((group, name, "options"), "options must differ, not be empty, and hold no comma")
    if (common.kind if common else kind) != "number" and section.model_fields_set & {"min", "max", "usual"}:
        raise Refused("min, max and usual are for numbers only")
    for low, high in ((section.min, section.max), section.usual or (None, None)):
        if low is not None and high is not None and low > high:
            raise Refused(f"its lowest value, {low}, is above its highest, {high}")
    if common and options:
        raise Refused("every rule has this one, and its options cannot change")
    numbered = options if isinstance(options, dict) else {word: place for place, word in enumerate(options)}
    base = common or Field(name, kind, options=numbered, many=many, decimals=decimals)
    base = replace(
        base,
        about=section.about or base.about,
        min=max((low for low in (section.min, base.min) if low is not None), default=None),
        max=section.max,
        usual=(section.usual[0], section.usual[1]) if section.usual else None,
    )
    with at(group, name, "default"):
        return base if default is None else replace(base, default=base.read(written(default)))


def table_rows(rows: dict[str, int]) -> tuple[tuple[int, int], ...]:
    spans: list[tuple[int, int, int]] = []
    open_ends: list[int] = []
    for key, value in rows.items():
        typed = re.sub("[−–—]", "-", key.strip())
        if not (match := re.fullmatch(r"(-?\d{1,10})\s*(?:\+|(?:-|to)\s*(-?\d{1,10}))?", typed)):
            raise Refused(f'the row {quoted(key)} should look like "7", "6-15" or "23+"')
        low, high = int(match[1]), int(match[2] or match[1])
        if high < low:
            raise Refused(f"the row {quoted(key)} runs backwards")
        spans.append((low, high, value))
        open_ends += [low] if typed.endswith("+") else []
    if not spans:
        raise Refused("a table needs at least one row")
    spans.sort()
    if any(low != spans[-1][0] for low in open_ends):
        raise Refused('only the highest row can end in "+"')
    for (_, high, _), (low, _, _) in pairwise(spans):
        if low != high + 1:
            raise Refused(f"two rows hold {low}" if low <= high else f"no row holds {high + 1}")
    return tuple((low, value) for low, _, value in spans)
