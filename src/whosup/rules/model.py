"""The keys of a rule file, apart from the sections that clocks bring. docs/rule-reference.md has them all."""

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


class RollSection(Section):
    dice: Text = "0"
    each: Literal["fight", "round", "action"]
    by: Literal["combatant", "side"] = "combatant"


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


class ReactionSection(Section):
    about: str = ""
    also: list[str] = []
    cost: Text
    once: Flag = False


class BidsSection(Section):
    each: Literal["round", "fight"] = "round"
    who: Text = "yes"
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
    seconds: Text | None = None
    ties: list[Text] = []
    down: Text = "no"
    free_actions: Text = "0"
    default_action: str | None = None
    settings: dict[str, SettingSection] = {}
    stats: dict[str, StatSection] = {}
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
