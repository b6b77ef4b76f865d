"""From a rule file's text to a rule, with a message that a GM can act on for each mistake."""

import re
import tomllib
from collections.abc import Mapping
from functools import lru_cache
from importlib.resources import files
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from whosup.errors import Refused, unknown
from whosup.rules.build import build
from whosup.rules.declared import Mistake
from whosup.rules.fields import Value
from whosup.rules.model import FORMAT, RuleFile
from whosup.rules.rule import Rule
from whosup.text import lines, plain, size

SIZE_LIMIT = 256 * 1024
_LINE_LIMIT = 2000

_CAUSES = {
    "missing": "this key is needed",
    "string_type": "this should be in quotes",
    "int_type": "this should be a whole number, without quotes",
    "bool_type": "this should be true or false",
    "list_type": "this should be a list in [square brackets]",
    "dict_type": "this should be a [section] with keys of its own",
    "model_type": "this should be a [section] with keys of its own",
}


def builtin_names() -> list[str]:
    folder = files(__package__) / "builtin"
    return sorted(file.name.removesuffix(".toml") for file in folder.iterdir() if file.name.endswith(".toml"))


def builtin_text(name: str) -> str:
    return (files(__package__) / "builtin" / f"{name}.toml").read_text(encoding="utf-8")


def load(text: str, name: str, source: str | None = None) -> Rule:
    """The rule with its default settings. `source` is what errors call the file."""
    try:
        return _build(text, name, ())
    except Mistake as mistake:
        cause = f"{'.'.join(mistake.key)}: {mistake.cause}" if mistake.key else mistake.cause
        raise Refused(cause, source or name, mistake.line or _line_of(text, mistake.key)) from None


def with_settings(rule: Rule, settings: Mapping[str, Value]) -> Rule:
    """The same rule file with these settings, and the defaults for the rest."""
    try:
        return _build(rule.text, rule.name, tuple(sorted(settings.items())))
    except Mistake as mistake:
        raise Refused(f"with these settings, {'.'.join(mistake.key)}: {mistake.cause}") from None


@lru_cache(maxsize=128)
def _build(text: str, name: str, settings: tuple[tuple[str, Value], ...]) -> Rule:
    return build(_parse(text), text, name, dict(settings))


@lru_cache(maxsize=32)
def _parse(text: str) -> RuleFile:
    if len(text.encode(errors="replace")) > SIZE_LIMIT:
        raise Mistake((), f"a rule file is at most {size(SIZE_LIMIT)}")
    rows = lines(text.removeprefix("\ufeff"))
    for number, row in enumerate(rows, 1):
        if len(row) > _LINE_LIMIT:
            raise Mistake((), f"the line is over the limit of {_LINE_LIMIT:,} characters", number)
    data = _toml("\n".join(map(_straightened, rows)))
    if isinstance(data.get("format"), int) and data["format"] != FORMAT:
        raise Mistake(("format",), f"this whosup reads format {FORMAT}; a later format needs a later whosup")
    try:
        return RuleFile.model_validate(data)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is the news.
        raise _mistake(min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")) from None


def _straightened(row: str) -> str:
    """A line as a phone mangles it, put right. Curly quotes inside straight ones are the author's."""
    pieces = re.split(r"""("(?:[^"\\“”]|\\.|“[^"“”]*”)*")""", row.replace("\u00a0", " "))
    return "".join(piece if place % 2 else plain(piece) for place, piece in enumerate(pieces))


def _toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise Mistake((), "its brackets are nested too deeply") from None
    except ValueError as error:
        place = re.search(r" \(at line (\d+), column \d+\)", str(error))
        cause = str(error).replace(place[0], "") if place else str(error)
        if cause.startswith(("Invalid value", "Expected newline")):
            cause += '; formulas and words go in "quotes"'
        raise Mistake((), f"this is not valid TOML: {cause}", int(place[1]) if place else None) from None


def _mistake(fault: Any) -> Mistake:
    key, section = _follow(fault["loc"])
    if fault["type"] == "extra_forbidden":
        return Mistake(key, unknown("key", key[-1], section.model_fields).cause)
    if fault["type"] == "literal_error":
        choices = get_args(section.model_fields[key[-1]].annotation)
        return Mistake(key, unknown("choice", str(fault["input"]), choices).cause)
    if isinstance(fault["input"], float):
        return Mistake(key, "numbers in a rule are whole")
    return Mistake(key, _CAUSES.get(fault["type"], fault["msg"].replace("Input", "this")))


def _follow(place: tuple[str | int, ...]) -> tuple[tuple[str, ...], type[BaseModel]]:
    """The user's part of an error's path, and the section that holds its last key."""
    section: type[BaseModel] = RuleFile
    steps = tuple(map(str, place))
    if steps[0] not in section.model_fields:
        return steps[:1], section
    kinds = get_args(section.model_fields[steps[0]].annotation)
    inner = next((kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)), None)
    if inner is None:
        return steps[: 1 if steps[0] == "ties" else 3], section
    return steps[: 3 if kinds[0] is str else 2], inner


def _line_of(text: str, key: tuple[str, ...]) -> int | None:
    """The line that comes nearest to defining `key`. tomllib keeps no positions."""
    section: list[str] = []
    best, found = 0, None
    for number, row in enumerate(lines(text), 1):
        if not (match := re.match(r"\s*(?:\[([^\]]+)\]|([^=#]+)=)", row)):
            continue
        path = [step.strip(" \t\"'") for step in (match[1] or match[2]).split(".")]
        section, path = (path, path) if match[1] else (section, section + path)
        if best < len(path) and tuple(path) == key[: len(path)]:
            best, found = len(path), number
    return found
