"""The keys of a rule file, apart from the clocks' sections. See docs/reference/rule-reference.md."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, create_model

from whosup.formula.tree import BIGGEST

FORMAT = 1


def _as_formula(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str) and not value.strip():
        raise ValueError("the formula is empty")
    return str(value) if isinstance(value, int) else value


def _as_flag(value: object) -> object:
    return {"yes": True, "no": False}.get(value.casefold(), value) if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_as_formula)]
"""A formula. A bare number, true or false will do for one."""
Flag = Annotated[bool, BeforeValidator(_as_flag)]
Whole = Annotated[int, Field(ge=-BIGGEST, le=BIGGEST)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)


class FieldSection(Section):
    """What stats and settings have in common."""

    about: str = ""
    default: bool | Whole | str | None = None
    min: Whole | None = None
    max: Whole | None = None
    usual: Annotated[list[Whole], Field(min_length=2, max_length=2)] | None = None
    options: list[str] | dict[str, Whole] | None = None


class SettingSection(FieldSection):
    formula: Text | None = None
    ours: Flag = False


class StatSection(FieldSection):
    also: list[str] = []
    required: Flag = False
    track: Flag = False
    initiative: Flag = False
    many: Flag = False
    sets: str | None = None
    plus: str | None = None
    decimals: Annotated[int, Field(ge=0, le=3)] = 0
    otherwise: Text | None = None


class OptionalSection(Section):
    only_with: str | None = None
    """The yes-or-no setting without which this is no part of the rule."""


Refill = Literal["turn", "round", "rest", ""]


class CounterSection(OptionalSection):
    about: str = ""
    most: Text = "1"
    refill: Refill = ""


class VariableSection(OptionalSection):
    about: str = ""
    of: Literal["combatant", "fight"] = "combatant"
    start: Text = "0"
    min: Whole | None = None
    max: Whole | None = None
    damage: Literal["lowers", "raises"] | None = None
    show: Flag = True


class StateSection(OptionalSection):
    about: str = ""
    when: Text
    turns: Flag = False
    helpless: Flag = False
    outlasts_rest: Flag = False
    shows: list[str] = []


When = Literal[
    "round starts", "round ends", "turn starts", "turn ends", "acts", "reacts", "holds", "resumes", "draws",
    "takes damage", "deals damage", "is healed", "heals", "goes down", "drops someone", "changes state",
]  # fmt: skip


class TriggerSection(OptionalSection):
    about: str = ""
    when: When
    actions: list[str] = []
    track: str | None = None
    only_if: Text = "yes"
    once: Literal["for each combatant", "for each side", "in the fight"] | None = None
    affects: Literal["them", "the other", "their side", "their enemies"] = "them"
    set: dict[str, Text] = {}
    damage: Text | None = None
    heal: Text | None = None
    later: Text | None = None
    move: Literal["before this turn", "after this turn"] | None = None
    remind: str = ""
    say: str = ""


class StepSection(Section):
    about: str = ""
    actions: list[str] = []
    who: Text = "yes"
    with_previous: Flag = False
    optional: Flag = False


class DieSection(Section):
    faces: Annotated[list[Whole | str], Field(min_length=1, max_length=1000)]


class RollSection(Section):
    dice: Text = "0"
    each: Literal["fight", "round", "action"]
    by: Literal["combatant", "side"] = "combatant"
    again: Text = "no"


class ActionSection(Section):
    about: str = ""
    also: list[str] = []
    lasts: Text | None = None
    lands: Text | None = None
    wait: Text | None = None
    cost: Text | None = None
    adds: Text | None = None
    dice: Text | None = None
    spoils: Flag = False
    only_if: Text | None = None


class ReactionSection(OptionalSection):
    about: str = ""
    also: list[str] = []
    cost: Text = "0"
    once: Flag = False
    uses_turn: Literal["this round", "this round or next"] | None = None
    only_if: Text | None = None


class BidsSection(Section):
    each: Literal["round", "fight"] = "round"
    who: Text = "yes"
    pays: str = "hp"
    counts: Text | None = None
    price: Text = "1"
    keep: Text = "1"
    most: Text | None = None
    sealed: Text = "no"
    in_surprise: Text = "no"


class SurpriseSection(Section):
    about: str = ""
    acts: Text


class SurpriseAttackSection(Section):
    name: str = "Surprise Attack"
    damage: Text = "damage"


class RuleFile(Section):
    format: Annotated[int, Field(ge=FORMAT)]
    title: str
    about: str = ""
    credit: str = ""
    leaves_out: str = ""
    feel: Literal["steady", "shifting", "many turns", "no rounds", "bids", "cards", "chosen"] | None = None
    featured: Flag = False
    seconds: Text | None = None
    ties: list[Text] = []
    down: Text = "no"
    hp_below_zero: Flag = False
    simultaneous: Text = "no"
    free_actions: Text = "0"
    default_action: str | None = None
    conditions: list[str] = []
    settings: dict[str, SettingSection] = {}
    stats: dict[str, StatSection] = {}
    variables: dict[str, VariableSection] = {}
    states: dict[str, StateSection] = {}
    triggers: dict[str, TriggerSection] = {}
    counters: dict[str, CounterSection] = {}
    steps: dict[str, StepSection] = {}
    symbols: dict[str, Annotated[int, Field(ge=1, le=BIGGEST)]] = {}
    dice: dict[str, DieSection] = {}
    amounts: dict[str, Annotated[int, Field(ge=0, le=BIGGEST)]] = {}
    tables: dict[str, dict[str, Whole]] = {}
    formulas: dict[str, Text] = {}
    rolls: dict[str, RollSection] = {}
    actions: dict[str, ActionSection] = {}
    reactions: dict[str, ReactionSection] = {}
    bids: BidsSection | None = None
    surprise: dict[str, SurpriseSection] = {}
    surprise_attack: SurpriseAttackSection | None = None


def with_sections(sections: Mapping[str, type[Section]]) -> type[RuleFile]:
    """The model of a rule file that may have these sections too."""
    optional: dict[str, Any] = {key: (section | None, None) for key, section in sections.items()}
    return create_model("RuleFile", __base__=RuleFile, **optional)
