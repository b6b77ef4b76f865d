"""What the page's controls are made from, as plain values that a worker can send to the server."""

from dataclasses import dataclass

from whosup.engine.board import clock_of
from whosup.engine.loading import load
from whosup.errors import Refused
from whosup.lab.odds.rounds import scoring_of
from whosup.lab.scene.lineup import Lineup
from whosup.rules.fields import Field, stat_label
from whosup.rules.reading import builtin_names, builtin_text
from whosup.rules.rule import Rule
from whosup.web.workshop import pickers
from whosup.web.workshop.pickers import Changeables


@dataclass(frozen=True)
class ChangePicker:
    """The pickers for what to change, for whom, and over what range."""

    labels: dict[str, str]
    """By the key of each stat and setting."""
    ends: dict[str, tuple[int, int]]
    """For those that are numbers."""
    hp_ends: dict[str, tuple[int, int]]
    """By who, since an ogre's range is not a rat's."""
    what: str
    who: str

    @classmethod
    def of(cls, changes: Changeables) -> "ChangePicker":
        fields, groups = changes.fields, pickers.groups(changes.lineup) if changes.lineup else {}
        named = {"stats.hit": "Chance to hit", pickers.HOW_MANY: "How many"}
        return cls(
            {key: named.get(key) or stat_label(field.name) for key, field in fields.items()},
            {key: changes.ends(key) for key, field in fields.items() if field.kind == "number"},
            {who: changes.hp_ends(members) for who, members in groups.items()},
            changes.usual_what,
            changes.usual_who,
        )


def _most_alike(rule: Rule) -> str:
    """The other built-in rule whose stats differ least from this one's, so that the party suits it too."""
    others = (load(builtin_text(name), name) for name in builtin_names())
    different = (other for other in others if other.name != rule.name and other.text != rule.text)
    return min(different, key=lambda other: len(other.stats.keys() ^ rule.stats.keys())).name


def _has_scores(rule: Rule) -> bool:
    try:
        scoring_of(rule)
    except Refused:
        return False
    return True


@dataclass(frozen=True)
class Questions:
    """What the questions' pickers offer. Until the party has been read, they name nobody."""

    sides: list[str]
    names: list[str]
    first_foe: str
    changes: dict[str, ChangePicker]
    """By the kind of job."""
    units: list[str]
    fixes: dict[str, int]
    """Each number setting, with the value that is offered as a fix."""
    is_picked: bool
    """People pick who goes next."""
    is_changed: bool
    """The rule is no longer as it is saved."""
    most_alike: str
    """The rule to compare with, when nothing else suggests itself."""
    has_scores: bool
    """Scores decide each round's order, which the exact answers about bids rely on."""

    @classmethod
    def of(cls, rule: Rule, lineup: Lineup | None = None) -> "Questions":
        entrants, clock = lineup.entrants if lineup else (), clock_of(rule)
        foe = pickers.first_foe(lineup, entrants[0]) if lineup and entrants else None
        changes = {
            "balance": Changeables(rule, lineup, to_balance=True),
            "curve": Changeables(rule, lineup, of_the_order=True),
            "sweep": Changeables(rule, lineup),
        }
        return cls(
            pickers.sides(lineup) if lineup else [],
            [entrant.name for entrant in entrants],
            foe.name if foe else "",
            {job: ChangePicker.of(each) for job, each in changes.items()},
            list(dict.fromkeys(["round", clock.unit, *["second"] * bool(rule.seconds)])),
            {name: pickers.next_value(rule, s) for name, s in rule.settings.items() if s.kind == "number"},
            not clock.by_rank,
            bool(rule.changed or (lineup and lineup.edited)),
            _most_alike(rule),
            _has_scores(rule),
        )


@dataclass(frozen=True)
class Outline:
    settings: list[Field]
    actions: list[str]
    default_action: str
    unit: str
    bids: bool
    questions: Questions | None
    """None while the party or a setting has a mistake, so that the pickers stay as they were."""

    @classmethod
    def of(cls, rule: Rule, questions: Questions | None = None) -> "Outline":
        settings, unit = list(rule.settings.values()), clock_of(rule).unit
        return cls(settings, list(rule.actions), rule.default_action.name, unit, bool(rule.bids), questions)
