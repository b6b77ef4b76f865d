"""The conclusions that the reports of `odds` and `compare` open with."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from whosup.lab.odds.action_counts import Chance
from whosup.lab.odds.lineup_odds import Odds
from whosup.lab.odds.outcomes import order_formulas, order_reads
from whosup.lab.reports.report import whole_percent
from whosup.rules.rule import Rule

_NAMED = 3
"""A sentence names up to so many who are level."""


def rounded(number: Fraction | float) -> str:
    """A number as a conclusion gives it, such as "0.76" or "12"."""
    return (
        f"{float(number):.2g}"
        if 0 < abs(float(number)) < 0.1
        else f"{float(number):,.2f}".rstrip("0").rstrip(".")
    )


def turns(rate: Fraction) -> str:
    return f"{rounded(rate)} turn{'s' * (rounded(rate) != '1')} a round"


def difference(part: Fraction | float) -> str:
    """How large a change is, such as "18%" for 0.18 or -0.18. Unlike a chance, it can pass 100%."""
    return "under 1%" if 0 < abs(float(part)) < 0.01 else f"{abs(float(part)):,.0%}"


def joined(words: list[str], last: str = "and", most: int = _NAMED) -> str:
    shown = words if len(words) <= most else [*words[: most - 1], f"{len(words) - most + 1} others"]
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}" if shown[1:] else shown[0]


class _Level(NamedTuple):
    """Those who share the highest, or the lowest, of a figure."""

    names: list[str]
    figure: Chance

    def __str__(self) -> str:
        return joined(self.names)

    def verb(self, one: str, several: str) -> str:
        return f"{self} {several if self.names[1:] else one}"

    @property
    def each(self) -> str:
        return " each" if self.names[1:] else ""


def _extremes(figures: Mapping[str, Chance]) -> tuple[_Level, _Level]:
    # Floats that should be equal can differ in their last digits.
    high, low = (
        _Level([name for name, figure in figures.items() if abs(float(figure - end)) < 1e-12], end)
        for end in (max(figures.values()), min(figures.values()))
    )
    return high, low


def stats_in_order(rule: Rule) -> list[str]:
    """The stats on a character's sheet that bear on when they act, apart from their side and their wounds."""
    unsaid = {"side", "hp", "max_hp", *rule.tracks}
    return [name for name in rule.sheet if name in order_reads(rule) and name not in unsaid]


def _changes_by_round(odds: Odds) -> bool:
    return any("round" in formula.supplied for formula in order_formulas(odds.lineup.rule))


def _pace(odds: Odds) -> str:
    high, low = _extremes({name: own.rate for name, own in odds.combatants.items()})
    most, least = Fraction(high.figure), Fraction(low.figure)
    if most == least:
        return f"{high if len(high.names) == 1 else 'Everyone'} gets {turns(most)}"
    if not least:
        return f"{high.verb('gets', 'get')} {turns(most)}, and {low.verb('never acts', 'never act')}"
    ratio = most / least
    lead = (
        f"{difference(ratio - 1)} more than" if ratio < 2 else f"{rounded(round(ratio, 1))} times as many as"
    )
    return (
        f"{high.verb('acts', 'act')} most often, with {turns(most)}: "
        f"{lead} {low}, who {'act' if low.names[1:] else 'acts'} least"
    )


def _opener(odds: Odds) -> str:
    """Who goes first, as a sentence without its full stop; or nothing, where there is no race."""
    chances = {name: own.first for name, own in odds.combatants.items() if own.first is not None}
    if len(odds.combatants) < 2 or (chances and not any(chances.values())):
        return ""
    if chances:
        high, low = _extremes(chances)
        if high == low:
            return f"Each is as likely as any other to go first ({whole_percent(high.figure)})"
        if high.figure == 1:
            return f"{high} always goes first"
        return (
            f"{high.verb('is', 'are')} the likeliest to go first, "
            f"in {whole_percent(high.figure)} of fights{high.each}"
        )
    if len(odds.sides) > 1:
        high, _ = _extremes({side: own.first for side, own in odds.sides.items()})
        if high.figure == 1:
            return f"The {high} side always opens, and chooses who goes first"
        return (
            f"The {high.verb('side opens', 'sides open')} {whole_percent(high.figure)} of fights{high.each}, "
            "and whichever side opens chooses who goes first"
        )
    return (
        "Who goes first is a choice, so it has no odds" if odds.chosen else "Who goes first is not worked out"
    )


def odds_findings(odds: Odds) -> Iterator[str]:
    rule, opener = odds.lineup.rule, _opener(odds)
    pace = _pace(odds)
    if _changes_by_round(odds):
        pace = pace.replace(" a round", " in round 1")
    if rule.bids:
        pace = f"If nobody bids, {pace.replace('Everyone gets', 'everyone gets')}"
    yield f"{pace}." + f" {opener}." * bool(opener)
    if _changes_by_round(odds):
        yield "Later rounds differ under this rule, and are not worked out. Simulate some fights to see them."
    if len(odds.combatants) < 2:
        yield "Add someone else to the fight to see who goes first."
    elif stats := stats_in_order(rule):
        labels = [rule.labels[name] for name in stats]
        yield f"To change this, change someone's {joined(labels, 'or', 8)}, or try another rule."
    else:
        yield "No stat on anyone's sheet changes this. If one should, try another rule."


def cost_of_wounds(hurt: Odds, unhurt: Odds) -> str:
    """What wounds do to whoever loses most by them."""
    if not unhurt.wounds_ignored:
        return "Nobody has a wound that changes these odds."
    now, before = hurt.combatants, unhurt.combatants
    who = max(
        unhurt.wounds_ignored,
        key=lambda n: (abs(before[n].rate - now[n].rate), abs((before[n].first or 0) - (now[n].first or 0))),
    )
    changes = [f"from {turns(before[who].rate)} to {rounded(now[who].rate)}"] * (
        before[who].rate != now[who].rate
    )
    if (
        (old := before[who].first) is not None
        and (new := now[who].first) is not None
        and abs(float(old - new)) >= 0.01
    ):
        changes.append(f"from going first in {whole_percent(old)} of fights to {whole_percent(new)}")
    if not changes:
        return "Their wounds hardly change how often anyone acts, or who goes first."
    return f"Wounds take {who} {', and '.join(changes)}."


def compare_findings(rules: Mapping[str, Odds]) -> Iterator[str]:
    """Shares are compared, and not turns a round, since two rules' rounds may differ in length."""
    if len(rules) < 2:
        yield from odds_findings(*rules.values())
        return
    wide, narrow = _extremes({label: _gap(odds) for label, odds in rules.items()})
    shares, firsts = _biggest_shift(rules, "share"), _biggest_shift(rules, "first")
    unknown = _without_first(rules)
    opening = "Everyone takes the same share of all actions under each of these rules."
    if shares:
        opening = f"{shares.name} changes most, and takes {shares.told('of all actions')}."
    if firsts:
        opening += f" {firsts.name} goes first in {firsts.told('of fights')}."
    elif not unknown:
        opening += " Nobody's chance to go first changes."
    paces = {label: sum(own.rate for own in odds.combatants.values()) for label, odds in rules.items()}
    if len({odds.lineup.rule.seconds for odds in rules.values()}) == 1 < len(set(paces.values())):
        busy, quiet = _extremes(paces)
        yield (
            f"A round has {rounded(busy.figure)} turns in all under {busy}, "
            f"and {rounded(quiet.figure)} under {quiet}."
        )
    yield opening
    if unknown:
        yield f"Under {joined(unknown)} there are no odds of who goes first; the notes say why."
    for label in (label for label, odds in rules.items() if _changes_by_round(odds)):
        yield f"The figures for {label} are for round 1 only, and its later rounds differ."
    if wide.names != narrow.names:
        even, uneven = (joined(level.names, "or", 8) for level in (narrow, wide))
        yield f"To share the turns most evenly, choose {even}. To reward the quick most, choose {uneven}."
        yield "These figures cover only the order. To see whether it changes who wins, simulate some fights."
    elif not (shares or firsts):
        yield "Nobody gains on anyone else, so choose by how each plays at the table."
    else:
        yield "The gap between the quickest and the slowest is the same, so choose by who should go first."


def _without_first(rules: Mapping[str, Odds]) -> list[str]:
    return [label for label, odds in rules.items() if next(iter(odds.combatants.values())).first is None]


def _gap(odds: Odds) -> Fraction:
    """How far the slowest falls short of the quickest, from 0 to 1."""
    rates = [own.rate for own in odds.combatants.values()]
    return 1 - min(rates) / max(rates) if any(rates) else Fraction(0)


class _Shift(NamedTuple):
    """The rules under which one combatant's chance is highest, and lowest."""

    name: str
    high: _Level
    low: _Level

    def told(self, of_what: str) -> str:
        high, low = whole_percent(self.high.figure), whole_percent(self.low.figure)
        if high == low:
            return f"about {high} {of_what} under each rule"
        return f"{high} {of_what} under {self.high}, but {low} under {self.low}"


def _biggest_shift(rules: Mapping[str, Odds], figure: str) -> _Shift | None:
    found: dict[str, dict[str, Chance]] = {}
    for label, odds in rules.items():
        for name, own in odds.combatants.items():
            if (chance := getattr(own, figure)) is not None:
                found.setdefault(name, {})[label] = chance
    shifts = (_Shift(name, *_extremes(chances)) for name, chances in found.items())
    changed = (shift for shift in shifts if shift.high.names != shift.low.names)
    return max(changed, key=lambda shift: shift.high.figure - shift.low.figure, default=None)
