"""From a rule file's text to a rule that is ready to play, with the clock that the file asks for."""

from collections.abc import Mapping
from functools import cache, lru_cache

from whosup.engine.clocks import CLOCKS, SECTIONS
from whosup.errors import Refused
from whosup.rules import toml
from whosup.rules.build import Linker
from whosup.rules.declared import Mistake
from whosup.rules.fields import Value, written
from whosup.rules.model import RuleFile, with_sections
from whosup.rules.reading import read_rule_file
from whosup.rules.rule import Rule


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


@cache
def file_model() -> type[RuleFile]:
    return with_sections(SECTIONS)


@lru_cache(maxsize=32)
def _read(text: str) -> RuleFile:
    return read_rule_file(text, file_model())


@lru_cache(maxsize=128)
def _build(text: str, name: str, settings: tuple[tuple[str, Value], ...]) -> Rule:
    file = _read(text)
    asked_for = [clock for clock in CLOCKS if getattr(file, clock.key)]
    owners = {key: clock for clock in CLOCKS for key in clock.more_sections if getattr(file, key)}
    for key, owner in owners.items():
        if (asked_for := asked_for or [owner]) != [owner]:
            raise Mistake((key,), f"this only works in a rule with a [{owner.key}] section")
    if len(asked_for) != 1:
        choices = " or ".join(f"a [{clock.key}] section" for clock in CLOCKS)
        raise Mistake((), f"a rule needs one clock: either {choices}")
    linker = Linker(file, dict(settings))
    return linker.rule(text, name, asked_for[0](linker))
