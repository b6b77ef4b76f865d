"""What pydantic finds wrong with a rule file, in a GM's words."""

from difflib import get_close_matches
from typing import get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from whosup.errors import unknown
from whosup.formula.tree import BIGGEST
from whosup.rules.declared import Mistake
from whosup.rules.model import RuleFile

_CAUSES = {
    "missing": "this key is needed",
    "string_type": "this should be in quotes",
    "int_type": "this should be a whole number, without quotes",
    "bool_type": "this should be true or false",
    "list_type": "this should be a list in [square brackets]",
    "dict_type": "this should be a [section] with keys of its own",
    "model_type": "this should be a [section] with keys of its own",
}
# For these pydantic would name only the first of the shapes that they may take.
_SHAPES = {
    "default": f'this should be a whole number up to {BIGGEST:,}, true, false or a "word"',
    "options": 'this should be words, like ["near", "far"], or words with whole numbers, like { near = 1 }',
    "faces": 'this should be a list of whole numbers or of symbols, like [0, 0, 1] or ["-", "s", "sa"]',
    "cards": "this should be a number of cards, or their names with whole numbers, like { K = 13, A = 14 }",
    "usual": "this should be two whole numbers, like [3, 18]",
}


def first_of(error: ValidationError, model: type[RuleFile]) -> Mistake:
    # A misspelt key is also a missing one, and the spelling is the news.
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    key, section = _follow(model, fault["loc"])
    return Mistake(key, _cause(model, fault, key, section))


def _cause(model: type[RuleFile], fault: ErrorDetails, key: tuple[str, ...], section: type[BaseModel]) -> str:
    given = fault["input"]
    if fault["type"] == "extra_forbidden":
        return _misplaced(model, key[-1], section)
    if fault["type"] == "literal_error":
        kinds = get_args(section.model_fields[key[-1]].annotation)
        choices = [word for kind in kinds for word in get_args(kind) or [kind] if isinstance(word, str)]
        word = given if isinstance(given, str) else str(given).lower() if isinstance(given, int) else "..."
        return unknown("choice", word, choices).cause
    if isinstance(given, float):
        return "numbers in a rule are whole" + (
            "; put a default with decimals in quotes" * (key[-1] == "default")
        )
    if len(key) > 1 and key[0] in ("stats", "settings", "dice", "deck") and key[-1] in _SHAPES:
        return _SHAPES[key[-1]]
    return _CAUSES.get(fault["type"], fault["msg"].replace("Input", "this").removeprefix("Value error, "))


def _misplaced(model: type[RuleFile], key: str, section: type[BaseModel]) -> str:
    homes = [name for name in model.model_fields if key in getattr(_inner(model, name), "model_fields", ())]
    places = [f"under [{home}{'.NAME' if _is_named(model, home) else ''}]" for home in homes]
    places += ["at the top of the file, above the first [section]"] if key in model.model_fields else []
    if not places:
        return unknown("key", key, section.model_fields).cause
    near = get_close_matches(key, section.model_fields, n=1, cutoff=0.8)
    hint = f'; did you mean "{near[0]}"?' if near else ""
    if not near and section is not model:
        hint = f"; the keys here are {', '.join(section.model_fields)}"
    return f"this key belongs {' or '.join(places)}{hint}"


def _inner(model: type[RuleFile], key: str) -> type[BaseModel] | None:
    kinds = get_args(model.model_fields[key].annotation)
    return next((kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)), None)


def _is_named(model: type[RuleFile], key: str) -> bool:
    """Whether it holds sections that the GM names, as `[stats.NAME]` does."""
    return get_args(model.model_fields[key].annotation)[0] is str


def _follow(model: type[RuleFile], place: tuple[str | int, ...]) -> tuple[tuple[str, ...], type[BaseModel]]:
    """The user's part of an error's path, and the section that holds its last key."""
    steps = tuple(map(str, place))
    if not steps or steps[0] not in model.model_fields or steps[0] == "ties":
        return steps[:1], model
    if (inner := _inner(model, steps[0])) is None:
        return steps[:3], model
    return steps[: 3 if _is_named(model, steps[0]) else 2], inner
