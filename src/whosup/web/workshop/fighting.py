"""Making a party ready for simulated fights: what is assumed of it, and the tactics chosen for it."""

from dataclasses import replace

from whosup.errors import Refused
from whosup.lab.reports.odds_findings import joined
from whosup.lab.scene.attacks import with_named_attacks
from whosup.lab.scene.axes import Axis
from whosup.lab.scene.lineup import Lineup
from whosup.web.workshop.parties import PLAIN_ATTACK, PLAIN_HP
from whosup.web.workshop.pickers import Options, given, groups, stat_axis

TACTICS = {
    "never": "Never bids.",
    "first": "Pays just enough to act before every foe.",
    "bonus": "Pays just enough for a second turn in the round. Without rounds, it is like “first”.",
    "first-reserve": "Like “first”, but keeps half of their HP.",
    "bonus-reserve": "Like “bonus”, but keeps half of their HP.",
}
HARE = "if round == 1 then 3 else 0"


def with_attacks(lineup: Lineup, how_to_set: str) -> tuple[Lineup, list[str]]:
    """A GM's fight seldom has attacks written in, so a plain one stands in. Also returns the warning."""
    lineup = with_named_attacks(lineup)
    unarmed = [
        e for e in lineup.entrants if not any("deals" in e.stats | choice.stats for choice in e.choices)
    ]
    if not unarmed:
        return lineup, []
    armed = (
        replace(e, members=tuple(replace(m, given=PLAIN_ATTACK | m.given) for m in e.members))
        if e in unarmed
        else e
        for e in lineup.entrants
    )
    warning = (
        f"No attack is given for {joined([entrant.name for entrant in unarmed], most=8)}, so they are "
        f"taken to hit {PLAIN_ATTACK['hit']} of the time, for {PLAIN_ATTACK['deals']} damage. {how_to_set}"
    )
    return replace(lineup, entrants=tuple(armed)), [warning]


def with_hp(lineup: Lineup) -> tuple[Lineup, list[str]]:
    """A party that was written to study the order may have no HP. Also returns the warning."""
    if not (lacking := [who for who in lineup.combatants if who.given.get("hp") is None]):
        return lineup, []
    axis = Axis("hp", frozenset(who.id for who in lacking), "hp", ())
    warning = f"No HP are given for {joined([who.name for who in lacking], most=8)}, so they get {PLAIN_HP}."
    return axis.applied(lineup, str(PLAIN_HP)), [warning]


def checked_formula(lineup: Lineup, text: str, whose: str) -> str:
    try:
        if text not in TACTICS:
            lineup.rule.tactic_formula(text)
    except Refused as error:
        raise Refused(f"in the formula for {whose}, {error.cause}") from None
    return text


def with_tactics(lineup: Lineup, options: Options) -> Lineup:
    """Read the fields tactic.WHO and formula.WHO. A combatant's own choice overrides their side's."""
    for who in groups(lineup) if lineup.rule.bids else ():
        if (tactic := given(options, f"tactic.{who}")) == "formula":
            tactic = given(options, f"formula.{who}", HARE)
        if tactic:
            lineup = stat_axis(lineup, who, "tactic", ()).applied(
                lineup, checked_formula(lineup, tactic, who)
            )
    return lineup
