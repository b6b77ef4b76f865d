"""What the questions' pickers offer, and what their choices stand for.

The page and the studies both ask here, so a box left empty means the number that it shows in grey.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from whosup.engine.commands.combatants import COMBATANT_LIMIT
from whosup.engine.state import Combatant
from whosup.errors import Refused, unknown
from whosup.lab.odds.outcomes import order_reads
from whosup.lab.reports.odds_findings import stats_in_order
from whosup.lab.scene.axes import COPIES, Axis, Headcount
from whosup.lab.scene.lineup import Entrant, Lineup
from whosup.rules.fields import COMMON_STATS, PARTY, Field, whole
from whosup.rules.rule import Rule
from whosup.web.workshop.parties import PLAIN_HP

Options = Mapping[str, str]
"""A form's fields, by name."""

EVERYONE = "all"
HP, HOW_MANY = "stats.hp", "stats.copies"
_MOST_STEPS = 60
_HP_REACH = 3
"""To turn a fight around, HP are tried up to so many times what they are."""
_FORMULAS_TO_TRY = {
    "hit": [f"{chance}%" for chance in range(10, 100, 10)],
    "deals": ["1d4", "1d6", "1d8", "1d10", "1d12", "2d8", "2d10", "3d8", "4d8"],
}


def given(options: Options, key: str, otherwise: object = "") -> str:
    return options.get(key, "").strip() or str(otherwise)


def slider_range(setting: Field) -> tuple[int, int]:
    """Its usual range or, failing that, one around its default. Either way it holds the default."""
    default = setting.default if isinstance(setting.default, int) else None
    middle = default if default is not None else setting.usual[0] if setting.usual else setting.min or 0
    reach = max(10, abs(middle))
    low, high = setting.usual or (min(0, middle - reach) if middle < 0 else 0, middle + reach)
    low = low if setting.min is None else max(low, setting.min)
    high = high if setting.max is None else min(high, setting.max)
    return min(low, middle), max(high, middle)


def values_of(field: Field, ends: tuple[int, int], most_steps: int = _MOST_STEPS) -> list[str]:
    """The values to try: numbers in even steps between the ends, or else every choice that it has."""
    if field.kind == "number":
        low, high = sorted(ends)
        return [*map(str, range(low, high, 1 + (high - low) // most_steps)), str(high)]
    if field.kind != "formula":
        return list(field.options) or ["no", "yes"]
    if field.name not in _FORMULAS_TO_TRY:
        raise Refused(f"{field.name} is a formula, and has no values to try")
    return _FORMULAS_TO_TRY[field.name]


def next_value(rule: Rule, setting: Field) -> int:
    """The value of a number setting that is offered as a fix: one more than it is now, if that is allowed."""
    return setting.nearest(int(rule.chosen[setting.name] or 0) + 1)


def sides(lineup: Lineup) -> list[str]:
    """With the party first."""
    return sorted(dict.fromkeys(entrant.side for entrant in lineup.entrants), key=lambda side: side != PARTY)


def first_foe(lineup: Lineup, of: Entrant) -> Entrant | None:
    """The first on another side or, if there is only one side, the first of the others."""
    others = (each for each in lineup.entrants if each is not of)
    return min(others, key=lambda each: each.side == of.side, default=None)


def groups(lineup: Lineup) -> dict[str, list[Combatant]]:
    """All that "who" can name, from the widest to the narrowest: everyone, each side, and each entrant."""
    found = {EVERYONE: lineup.combatants}
    for side in sides(lineup):
        found[side] = [who for entrant in lineup.entrants if entrant.side == side for who in entrant.members]
    return found | {entrant.name: list(entrant.members) for entrant in lineup.entrants}


def stat_axis(lineup: Lineup, who: str, stat: str, values: Sequence[str]) -> Axis:
    if who not in (known := groups(lineup)):
        raise unknown("combatant or side", who, known)
    kind = Headcount if stat == COPIES.name else Axis
    return kind(f"{who}.{stat}", frozenset(member.id for member in known[who]), stat, values)


@dataclass(frozen=True)
class Changeables:
    """The stats and settings that one kind of question can change."""

    rule: Rule
    lineup: Lineup | None
    """None until the party has been read."""
    of_the_order: bool = False
    """The question is about who acts when, so wounds matter and attacks do not."""
    to_balance: bool = False
    """The question is how to even out the fight, so it starts from the foes' HP."""

    @property
    def fields(self) -> dict[str, Field]:
        """By their keys, such as stats.hp and settings.price."""
        rule, stats = self.rule, self.rule.stats
        own = [name for name in rule.sheet if name not in COMMON_STATS and not stats[name].track]
        has_ac = "ac" in order_reads(rule) or any(who.given.get("ac") is not None for who in self._everyone)
        more = rule.tracks if self.of_the_order else _FORMULAS_TO_TRY
        found = {f"stats.{name}": stats[name] for name in ("hp", *own, *["ac"] * has_ac, *more)}
        found |= {} if self.of_the_order else {HOW_MANY: COPIES}
        found |= {f"settings.{name}": each for name, each in rule.settings.items() if each.kind != "formula"}
        return {key: field for key, field in found.items() if field.kind != "text"}

    @property
    def _everyone(self) -> list[Combatant]:
        return self.lineup.combatants if self.lineup else []

    @property
    def usual_what(self) -> str:
        numbers = (name for name in stats_in_order(self.rule) if self.rule.stats[name].kind == "number")
        offered = (key for name in numbers if (key := f"stats.{name}") in self.fields)
        return HP if self.to_balance else next(offered, HP)

    @property
    def usual_who(self) -> str:
        if self.lineup is None:
            return ""
        return sides(self.lineup)[-1] if self.to_balance else self.lineup.entrants[0].name

    def hp_ends(self, members: Sequence[Combatant]) -> tuple[int, int]:
        most = max((int(who.given.get("max_hp") or PLAIN_HP) for who in members), default=PLAIN_HP)
        return 1, max(2, most) * (1 if self.of_the_order else _HP_REACH)

    def ends(self, key: str) -> tuple[int, int]:
        """A number's usual range, widened to hold what it is now."""
        if key == HP:
            return self.hp_ends(self._everyone)
        if key == HOW_MANY:
            return 1, min(COMBATANT_LIMIT // 2, max(8, len(self._everyone)))
        field = self.fields[key]
        sheets = [who.given for who in self._everyone] if key.startswith("stats.") else [self.rule.chosen]
        numbers = [value for sheet in sheets if type(value := sheet.get(field.name)) is int]
        numbers += slider_range(field)
        return min(numbers), max(numbers)

    def axis(self, options: Options, suffix: str = "") -> Axis:
        """Read the fields what, who, from and to. Those of a second thing to change end in a `suffix`."""
        assert self.lineup
        key = given(options, f"what{suffix}", self.usual_what)
        who = given(options, f"who{suffix}", self.usual_who)
        if key not in self.fields:
            raise unknown("stat or setting", key, self.fields)
        field = self.fields[key]
        low, high = self.hp_ends(groups(self.lineup).get(who, ())) if key == HP else self.ends(key)
        if field.kind == "number":
            low = whole(given(options, f"from{suffix}", low), "“From”")
            high = whole(given(options, f"to{suffix}", high), "“To”")
        if len(values := values_of(field, (low, high))) < 2:
            raise Refused("there is only one value to try; make “From” and “To” differ")
        if key.startswith("settings."):
            return Axis(field.name, None, field.name, values)
        return stat_axis(self.lineup, who, field.name, values)
