"""The report of one lineup's simulated fights, and what the other reports of `simulate` share with it."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, dropwhile
from math import sqrt
from statistics import NormalDist
from typing import Any

from whosup.engine.board import clock_of
from whosup.lab.reports import charts
from whosup.lab.reports.odds_findings import joined
from whosup.lab.reports.odds_report import WHO, ignored_notes, title
from whosup.lab.reports.report import Cell, Column, Report, ReportTable, whole_percent
from whosup.lab.scene.attacks import missing_defences
from whosup.lab.scene.lineup import Lineup
from whosup.lab.simulate.fighters import PICKS
from whosup.lab.simulate.outcome import Outcome
from whosup.text import plural

Z_95 = NormalDist().inv_cdf(0.975)
_RANGE = "The fights are a sample, so the true chance lies between “At least” and “At most”, 19 times in 20."
LOW, HIGH = Column("At least", "chance", _RANGE), Column("At most", "chance", _RANGE)
ROUNDS = Column("Rounds", meaning="How long a fight lasts on average, leaving out draws.")
_FORTUNES = {
    "survives": Column("Survives", "chance", "The chance that they are still standing at the end."),
    "turns": Column("Turns"),
    "share": Column("Share of their side's turns", "chance"),
    "extra_turns": Column("Turns beyond one a round"),
    "lost_to_blows": Column("HP lost to blows"),
    "lost_to_bids": Column("HP lost to bids", meaning="The HP that they paid to go sooner."),
}
_FEEL = {
    "longest_wait": Column(
        "Longest wait", meaning="The most turns that others take between two of theirs, in an average fight."
    ),
    "twice_running": Column(
        "Acts twice running", meaning="How often in a fight they take two turns with nobody else's between."
    ),
    "never_acted": Column(
        "Down before acting", "chance", "The chance that they go down before they have had a single turn."
    ),
    "spoiled": Column("Spells spoiled", meaning="How many of their actions a blow ruins, in a fight."),
}
_TOO_OFTEN = 0.1
"""A chance of going down without a turn that is worth a sentence."""
_HARD, _EASY = 0.35, 0.8
"""Between these chances to win, a fight is open."""


def interval(wins: int, fights: int) -> tuple[float, float]:
    """Wilson's, at 95%, which stays honest near 0 and 1."""
    middle, spread = wins + Z_95**2 / 2, Z_95 * sqrt(wins * (fights - wins) / fights + Z_95**2 / 4)
    return max(0.0, (middle - spread) / (fights + Z_95**2)), min(1.0, (middle + spread) / (fights + Z_95**2))


def the_side(side: str) -> str:
    return f"the {side}" if side in ("party", "foes") else f"the side “{side}”"


def side_wins(side: str) -> str:
    return f"{the_side(side)} {'win' if side == 'foes' else 'wins'}"


def sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:]}."


def means(outcome: Outcome) -> dict[str, dict[str, float]]:
    """Each combatant's figures for an average fight."""
    sides = {fighter.name: fighter.entrant.side for fighter in outcome.cast.fighters}
    turns = {
        side: sum(t["turns"] for n, t in outcome.tallies.items() if sides[n] == side) for side in outcome.wins
    }
    return {
        name: {
            "survives" if key == "survived" else key: total / outcome.fights for key, total in tally.items()
        }
        | {"share": tally["turns"] / (turns[sides[name]] or 1)}
        for name, tally in outcome.tallies.items()
    }


def measures(outcome: Outcome, columns: dict[str, Column] = _FORTUNES) -> dict[str, Column]:
    """Those of the columns that mean something under this rule."""
    rule = outcome.cast.rule
    unused = {"lost_to_bids": rule.bids is None, "extra_turns": not clock_of(rule).has_extra_turns}
    unused["spoiled"] = not any(action.spoils for action in rule.actions.values())
    return {key: column for key, column in columns.items() if not unused.get(key)}


def first_side(outcome: Outcome) -> list[str]:
    """The names of the party or, if there is none, of those on the side that was added first."""
    return [fighter.name for fighter in outcome.cast.fighters if outcome.cast.side_of(fighter) == 0]


def fallen(outcome: Outcome) -> float:
    """How many of the first side go down in an average fight."""
    return sum(1 - outcome.tallies[name]["survived"] / outcome.fights for name in first_side(outcome))


def length(outcome: Outcome) -> float | None:
    """The mean of the won fights, in rounds or rounds' worth of counts."""
    rule, won = outcome.cast.rule, outcome.fights - outcome.draws
    return outcome.counts["length"] / won / rule.clock.round_length if won else None


def bookkeeping(outcome: Outcome) -> dict[str, float]:
    rolls, answers = (outcome.counts[name] / (outcome.turns or 1) for name in ("rolls", "answers"))
    return {"rolls_per_turn": rolls, "inputs_per_turn": 1 + rolls + answers}


BOOKKEEPING = {
    "rolls_per_turn": Column(
        "Rolls a turn", meaning="The initiative rolls, cards or tokens needed for each turn."
    ),
    "inputs_per_turn": Column(
        "Inputs a turn",
        meaning="All that the table has to tell the tracker to keep the order, for each turn: ending it, "
        "and every roll, card, token, bid or pass, declaration, pick and delayed action.",
    ),
}


def outcome_json(outcome: Outcome) -> dict[str, Any]:
    return {
        "fights": outcome.fights,
        "wins": outcome.wins,
        "intervals": {side: interval(wins, outcome.fights) for side, wins in outcome.wins.items()},
        "draws": outcome.draws,
        "cap": outcome.cast.cap,
        "turns": outcome.turns,
        "rounds": length(outcome),
        **bookkeeping(outcome),
        "combatants": means(outcome),
        "seconds": outcome.seconds,
        "engine": "fight" if outcome.why_slow else "kernel",
    }


def simulation_json(outcome: Outcome, seed: int) -> dict[str, Any]:
    return outcome_json(outcome) | {"seed": seed, "ignored": list(outcome.cast.lineup.ignored)}


def add_method(report: Report, outcomes: Sequence[Outcome], seed: int, each: str = "") -> None:
    """Say how the fights were played, and warn of what makes their figures doubtful."""

    def span(numbers: set[int]) -> str:
        return " to ".join(f"{n:,}" for n in sorted({min(numbers), max(numbers)}))

    fights, cap = span({o.fights for o in outcomes}), span({o.cast.cap for o in outcomes})
    report.notes += [
        f"The computer played {fights} fights{each}, with the dice of seed {seed}. Everyone attacks on every "
        f"turn: nobody flees, or spends a turn on healing. A fight not won in {cap} turns is a draw.",
        *dict.fromkeys(note for outcome in outcomes for note in _notes(outcome)),
    ]
    if any(o.cast.rule.bids for o in outcomes) and not any(o.cast.has_bidders for o in outcomes):
        report.warnings.append(
            "Nobody bids in these fights. To try the bids, give someone a tactic, such as tactic=first."
        )
    report.warnings += dict.fromkeys(warning for lineup in report.lineups for warning in lineup.warnings)
    report.warnings += missing_defences(outcomes[0].cast.lineup)
    if wounded := [*_wounded(outcomes[0].cast.lineup)]:
        report.warnings.append(f"Not everyone starts at full HP: {joined(wounded, most=5)}.")
    if harmless := [f.name for f in outcomes[0].cast.fighters if not any(a.deals for a in f.attacks)]:
        report.warnings.append(
            f"With no attack, {joined(harmless)} can hurt nobody. "
            "An attack is written like hit=50% deals=1d6."
        )
    if (drawn := max(outcome.draws / outcome.fights for outcome in outcomes)) > 0.01:
        report.warnings.append(
            f"{'Up to ' * bool(each)}{whole_percent(drawn)} of fights are draws: either the last fighters "
            "fell together, or nobody had won when the turns ran out."
        )
        report.flag_advice.append("--cap allows longer fights.")


def _wounded(lineup: Lineup) -> Iterator[str]:
    for who in lineup.combatants:
        if (hp := int(who.given.get("hp") or 0)) < (most := int(who.given.get("max_hp") or 0)):
            yield f"{who.name} has {hp} of {most}"


def _notes(outcome: Outcome) -> Iterator[str]:
    cast, lineup = outcome.cast, outcome.cast.lineup
    if outcome.why_slow:
        yield f"This ran on the fight engine, which plays far fewer fights, because {outcome.why_slow}."
    if not clock_of(cast.rule).by_rank:
        yield f"When the players or the GM pick who goes next, they pick {PICKS[cast.picks].about}."
    if any(entrant.mob for entrant in lineup.entrants):
        yield "A mob shares its rolls, and each member's attack counts as a turn."
    if any(entrant.rolls for entrant in lineup.entrants):
        yield "Every fight has its own dice, so the queued rolls are not used."
    if rolled := sorted({name for f in cast.fighters for name in f.entrant.members[0].rolled_from} - {"hp"}):
        yield f"Only hp is rolled anew for each fight; {', '.join(rolled)} was rolled once for all of them."
    yield from (*lineup.notes, *ignored_notes(lineup))


def simulation_report(outcome: Outcome, seed: int) -> Report:
    lineup, fights, own = outcome.cast.lineup, outcome.fights, means(outcome)
    report = Report(f"Simulated fights: {title(lineup)}", simulation_json(outcome, seed), lineups=[lineup])
    report.findings += _findings(outcome)
    add_method(report, [outcome], seed)
    results = {**{f"won by {side}": wins for side, wins in outcome.wins.items()}, "draw": outcome.draws}
    rows = [(name, wins, wins / fights, *interval(wins, fights)) for name, wins in results.items()]
    chance = Column("Chance", "chance")
    report.tables.append(
        ReportTable("Who wins", [Column("Result", "text"), Column("Fights"), chance, LOW, HIGH], rows)
    )
    for heading, columns in (
        ("Each combatant, in an average fight", _FORTUNES),
        ("How it feels to play", _FEEL),
    ):
        shown = measures(outcome, columns)
        cells: list[list[Cell]] = [[name, *(figures[key] for key in shown)] for name, figures in own.items()]
        report.tables.append(ReportTable(heading, [WHO, *shown.values()], cells))
    work = [list(bookkeeping(outcome).values())]
    report.tables.append(ReportTable("How much work the rule is", list(BOOKKEEPING.values()), work))
    kinds = ["blows", "bids"] if any(figures["lost_to_bids"] for figures in own.values()) else ["blows"]
    losses = [
        (name, f"to {kind}", round(m[f"lost_to_{kind}"], 1)) for name, m in own.items() for kind in kinds
    ]
    waits = [(name, "", round(figures["longest_wait"], 1)) for name, figures in own.items()]
    report.charts += [
        charts.bars(
            "Who wins", chance, [(name, "", share) for name, n, share, *_ in rows if n or name != "draw"]
        ),
        charts.bars(
            "Who is left standing", _FORTUNES["survives"], [(n, "", m["survives"]) for n, m in own.items()]
        ),
        charts.bars("Where the HP goes", Column("HP lost in an average fight"), losses),
        charts.bars("Who waits longest for a turn", _FEEL["longest_wait"], waits),
    ]
    if fights > outcome.draws:
        _chart_lengths(report, outcome)
    report.flag_advice += [
        "To see what another rule would change, give --rules twice.",
        f'To set the odds: whosup tune FILE --vary NAME.hp=5..50 --target "{outcome.cast.sides[0]} wins 60%"',
    ]
    return report


def _findings(outcome: Outcome) -> Iterator[str]:
    side, own, members = outcome.cast.sides[0], means(outcome), first_side(outcome)
    low, high = interval(outcome.wins[side], outcome.fights)
    rough = f" (so few were played that it could be {whole_percent(low)} to {whole_percent(high)})"
    won = f"{side_wins(side)} {whole_percent(outcome.wins[side] / outcome.fights)} of fights"
    won += rough * (high - low > 0.04)
    losses = (
        f"on average {fallen(outcome):.1f} of its {len(members)} members go down"
        if members[1:]
        else f"{members[0]} goes down in {whole_percent(fallen(outcome))}"
    )
    rounds = length(outcome)
    lasts = "" if rounds is None else f" A fight lasts about {plural(max(1, round(rounds)), 'round')}."
    yield sentence(f"{won}, and {losses}") + lasts
    chances = {name: own[name]["survives"] for name in members}
    if max(chances.values()) - min(chances.values()) > _TOO_OFTEN:
        weakest = min(chances, key=chances.__getitem__)
        yield f"{weakest} is most at risk, and goes down in {whole_percent(1 - chances[weakest])} of fights."
    if idle := [name for name in members if own[name]["never_acted"] > _TOO_OFTEN]:
        most = whole_percent(max(own[name]["never_acted"] for name in idle))
        yield (
            f"{joined(idle)} can go down without ever taking a turn, in {'up to ' * bool(idle[1:])}{most} of "
            "fights. More HP, or an earlier first turn, would keep that player in the game."
        )
    waiter = max(members, key=lambda name: own[name]["longest_wait"])
    if (wait := round(own[waiter]["longest_wait"])) >= len(own):
        yield f"{waiter} waits longest: in a usual fight, up to {wait} turns go by between two of theirs."
    yield _advice(side, outcome.wins[side] / outcome.fights)


def _advice(side: str, chance: float) -> str:
    if chance < _HARD:
        return f"If {the_side(side)} should usually win, give the other side fewer HP or fewer fighters."
    if chance > _EASY:
        return f"If {the_side(side)} should be in real danger, give the other side more HP or more fighters."
    return "Either side has a real chance. To shift the odds, change one side's HP or number of fighters."


def _chart_lengths(report: Report, outcome: Outcome) -> None:
    won, rule = outcome.fights - outcome.draws, outcome.cast.rule
    last = next(rounds for rounds, so_far in enumerate(accumulate(outcome.lengths)) if so_far >= 0.999 * won)
    unit = " of ".join(filter(None, ("rounds", clock_of(rule).round_in_units)))
    if unit != "rounds":
        report.notes.append(f"This rule has no rounds, so lengths are told in {unit}.")
    points = [("fights", rounds, fights / won) for rounds, fights in enumerate(outcome.lengths[: last + 1])]
    points = list(dropwhile(lambda point: not point[2], points))
    heading = "How long a fight lasts" + f"; {last} stands for that or more" * (
        last == len(outcome.lengths) - 1
    )
    report.charts.append(
        charts.lines(
            heading, Column(unit.capitalize()), Column("Share of fights, leaving out draws", "chance"), points
        )
    )
