"""From a rule file's text to a rule, with a message that a GM can act on for each mistake."""

from collections.abc import Mapping
from functools import lru_cache
from importlib.resources import files

from pydantic import ValidationError

from whosup.errors import Refused
from whosup.rules import mistakes, toml
from whosup.rules.build import build
from whosup.rules.declared import Mistake
from whosup.rules.fields import Value, written
from whosup.rules.model import FORMAT, RuleFile
from whosup.rules.rule import Rule
from whosup.text import size

SIZE_LIMIT = 256 * 1024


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
        raise Refused(cause, source or name, mistake.line or toml.line_of(text, mistake.key)) from None


def with_settings(rule: Rule, settings: Mapping[str, Value]) -> Rule:
    """The same rule file with these settings, and the defaults for the rest."""
    # Reading them again checks them, and keeps True and 1 from being one key of the cache.
    checked = rule.read_settings({name: written(value) for name, value in settings.items()})
    try:
        return _build(rule.text, rule.name, tuple(sorted(checked.items())))
    except Mistake as mistake:
        raise Refused(f"with these settings, {'.'.join(mistake.key)}: {mistake.cause}") from None


@lru_cache(maxsize=128)
def _build(text: str, name: str, settings: tuple[tuple[str, Value], ...]) -> Rule:
    return build(_parse(text), text, name, dict(settings))


@lru_cache(maxsize=32)
def _parse(text: str) -> RuleFile:
    if len(text.encode(errors="replace")) > SIZE_LIMIT:
        raise Mistake((), f"the file is over the limit of {size(SIZE_LIMIT)}")
    data = toml.read(text)
    if not data:
        raise Mistake((), "the file is empty; whosup rules show RULE prints a rule to start from")
    if isinstance(data.get("format"), int) and data["format"] > FORMAT:
        raise Mistake(("format",), f"this whosup reads format {FORMAT}; a later format needs a later whosup")
    try:
        return RuleFile.model_validate(data)
    except ValidationError as error:
        raise mistakes.first_of(error) from None
