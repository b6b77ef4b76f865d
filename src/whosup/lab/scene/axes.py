"""A setting or a stat, and the values to try for it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, cycle, islice, pairwise

from whosup.engine.commands.combatants import COMBATANT_LIMIT
from whosup.engine.draft import Draft
from whosup.engine.parse_stats import read_stats
from whosup.engine.state import Combatant, State, Stats
from whosup.errors import Refused, quoted, unknown
from whosup.lab.scene.lineup import Entrant, Lineup, refuse_ranges
from whosup.rules.fields import Field, is_whole, stat_label, whole
from whosup.rules.rule import find, require
from whosup.text import name_key, plural, without_number, word_key

TRIAL_LIMIT = 3000
COPIES = Field("copies", "number", about="how many of them there are", min=1, max=COMBATANT_LIMIT)
"""It is varied as a stat is, though only in simulated fights."""
_PERCENTS = re.compile(r"[\d\s.]+%[\d\s.%]*")


class AlreadyDown(Refused):
    """One of an axis's values takes a combatant out of the fight."""


@dataclass(frozen=True)
class Axis:
    label: str
    who: frozenset[int] | None
    """The ids of the combatants whose stat it is. None for a setting."""
    key: str
    values: Sequence[str]

    def applied(self, lineup: Lineup, value: str, as_wound: bool = False) -> Lineup:
        """The lineup with one of the values. HP are someone's full HP too, unless `as_wound`."""
        if self.who is None:
            return lineup.with_settings({self.key: value})
        refuse_ranges(lineup.rule, {self.key: value})
        stats, rolled_from = read_stats(Draft(lineup.rule, State(), 0), {self.key: value}, self.label)
        is_wound = as_wound and self.key == "hp" and is_whole(value)
        if "hp" in stats and not (as_wound and "max_hp" in stats):
            stats["max_hp"] = stats["hp"]

        def changed(member: Combatant) -> Combatant:
            dice = {
                name: text for name, text in member.rolled_from.items() if name not in stats
            } | rolled_from
            now: Stats = {name: given for name, given in (member.given | stats).items() if given is not None}
            if is_wound:
                now["max_hp"] = max(whole(value, "hp"), self._full_hp(member))
            if lineup.rule.is_down(now):
                raise AlreadyDown(f"with {self.label}={value}, {member.name} is down before the fight starts")
            return replace(member, given=now, rolled_from=dice)

        who = self.who
        entrants = (
            replace(e, members=tuple(changed(m) if m.id in who else m for m in e.members))
            for e in lineup.entrants
        )
        return replace(lineup, entrants=tuple(entrants))

    def field(self, lineup: Lineup) -> Field:
        return (lineup.rule.settings if self.who is None else lineup.rule.stats)[self.key]

    @property
    def whose(self) -> str:
        """Whom the stat is varied for, as a sentence names them."""
        name = self.label.rpartition(".")[0]
        return {"all": "everyone", "party": "the party", "foes": "the foes"}.get(name.casefold(), name)

    def in_words(self, value: str = "") -> str:
        """Such as "12 HP for Ogre" or, with no value, "HP for Ogre"."""
        unit = {"hp": "HP", "hit": "chance to hit", "deals": "damage"}.get(self.key)
        named = (f"{value} {unit}" if unit else f"{stat_label(self.key)} {value}").strip()
        return named if self.who is None else f"{named} for {self.whose}"

    def _full_hp(self, member: Combatant) -> int:
        """Someone whose HP are rolled, or not kept, is taken to be unhurt at the highest of the values."""
        if (most := member.given.get("max_hp")) is not None and "hp" not in member.rolled_from:
            return int(most)
        return max(whole(value, "hp") for value in self.values if is_whole(value))


class Headcount(Axis):
    """How many there are of a group. It loses its last members, or gains copies of each in turn."""

    def field(self, lineup: Lineup) -> Field:
        return COPIES

    def in_words(self, value: str = "") -> str:
        if self.whose == "the foes":
            return plural(int(COPIES.read(value) or 0), "foe") if value else "the number of foes"
        return f"{value} × {self.whose}" if value else f"the number of {self.whose}"

    def applied(self, lineup: Lineup, value: str, as_wound: bool = False) -> Lineup:
        wanted, everyone = int(COPIES.read(value) or 0), lineup.combatants
        group = [(e, m) for e in lineup.entrants for m in e.members if m.id in (self.who or ())]
        if len(everyone) - len(group) + wanted > COMBATANT_LIMIT:
            raise Refused(f"with {self.label}={value}, there are over {COMBATANT_LIMIT:,} combatants")
        gone = {member.id for _, member in group[wanted:]}
        members = {e.name: [m for m in e.members if m.id not in gone] for e in lineup.entrants}
        taken = {name_key(name) for name in (*members, *(who.name for who in everyone))}
        alone: list[Entrant] = []
        first_id = max(who.id for who in everyone) + 1
        for id, (entrant, model) in enumerate(islice(cycle(group), len(group), wanted), first_id):
            names = (f"{without_number(model.name)} {number}" for number in count(2))
            copy = replace(model, id=id, name=next(name for name in names if name_key(name) not in taken))
            taken.add(name_key(copy.name))
            if entrant.mob:
                members[entrant.name].append(copy)
            else:
                alone.append(replace(entrant, name=copy.name, members=(copy,), lot=None))
        kept = (replace(e, members=tuple(members[e.name])) for e in lineup.entrants if members[e.name])
        return replace(lineup, entrants=(*kept, *alone))


def _ids(lineup: Lineup, name: str) -> frozenset[int]:
    """Those with this name or side. Failing that, "Gnoll" stands for Gnoll 1, Gnoll 2 and so on."""
    called = [
        (word, m.id) for e in lineup.entrants for m in e.members for word in (m.name, e.name, e.side, "all")
    ]
    numbered = [(without_number(who.name), who.id) for who in lineup.combatants]
    for words in (called, numbered):
        if found := frozenset(id for word, id in words if name_key(word) == name_key(name)):
            return found
    raise unknown("combatant or side", name, (word for word, _ in (*called, *numbered)))


def too_many(trials: int) -> Refused:
    return Refused(
        f"that is {trials:,} trials, and the limit is {TRIAL_LIMIT:,}; step by more, as in 10..60..5"
    )


def read_range(text: str) -> tuple[str, list[str]]:
    """base=10..60, base=10..60..5 or lands=start,end, as the name and each value."""
    name, equals, values = text.partition("=")
    if not (equals and values):
        raise Refused(f"say what to vary like base=10..60 or lands=start,end, not {quoted(text)}")
    if ".." not in values:
        # The comma in a formula such as min(2, round) does not end a value.
        return name.strip(), [value.strip() for value in re.split(r",(?![^()]*\))", values)]
    unit = "%" * bool(_PERCENTS.fullmatch(values))
    parts = (whole(part.strip().removesuffix(unit), name) for part in values.split("..", 2))
    low, high, step = [*parts, 5 if unit else 1][:3]
    if low > high or step < 1:
        raise Refused(f"{quoted(text)} must rise")
    if len(run := range(low, high + 1, step)) > TRIAL_LIMIT:
        raise too_many(len(run))
    return name.strip(), [f"{number}{unit}" for number in run]


def read_axis(lineup: Lineup, text: str, simulated: bool = False) -> Axis:
    """price=1..5 for a setting; Dwarf.hp=1d8,2d8 or party.tactic=never,bonus for a stat."""
    label, values = read_range(text)
    name, dot, key = label.rpartition(".")
    if not dot:
        if not find(lineup.rule.settings.values(), key) and find([*lineup.rule.stats.values(), COPIES], key):
            whose = f"{lineup.entrants[0].name}.{key} or {lineup.entrants[-1].side}.{key}"
            raise Refused(f"{key} belongs to a combatant, so say whose, as in {whose}")
        return Axis(label, None, require("setting", lineup.rule.settings, key).name, values)
    if word_key(key) == COPIES.name:
        if not simulated:
            raise Refused("only simulated fights can vary how many there are")
        return Headcount(label, _ids(lineup, name), COPIES.name, values)
    key = require("stat", lineup.rule.stats, key).name
    if key in ("side", "does"):
        raise Refused(f"{key} cannot be swept; run it once for each")
    return Axis(label, _ids(lineup, name), key, values)


def plotted(values: Sequence[str]) -> dict[str, int | str]:
    """Where each lies along a chart: at its number, if every one is a number."""
    numbered = all(map(is_whole, values))
    return {value: whole(value, "a value") if numbered else value for value in values}


def in_short(values: Sequence[str]) -> str:
    """Values as a report names them: "from 10 to 60 in steps of 5", or "at start and end"."""
    numbers = [x for x in plotted(values).values() if isinstance(x, int)]
    if len(values) > 4 and len(steps := {abs(b - a) for a, b in pairwise(numbers)}) == 1:
        return f"from {values[0]} to {values[-1]}" + f" in steps of {min(steps)}" * (steps != {1})
    return f"at {', '.join(values[:-1])} and {values[-1]}" if values[1:] else f"at {values[0]}"
