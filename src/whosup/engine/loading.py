"""From a rule file's text to a rule that is ready to play, with the clock that the file asks for."""

from collections.abc import Mapping
from functools import cache, lru_cache

from whosup.engine.clocks import CLOCKS, SECTIONS
from whosup.errors import Refused
from whosup.rules import optional, toml
from whosup.rules.build import Linker
from whosup.rules.declared import Mistake
from whosup.rules.fields import Value, written
from whosup.rules.model import RuleFile, with_sections
from whosup.rules.reading import read_rule_file
from whosup.rules.rule import Rule


def load(text: str, name: str, source: str | None = None) -> Rule:
    """The rule with its default settings. `source` is what errors call the file."""
    try:
        rule = _build(text, name, ())
        # A mistake in an optional part is found now, and not on the evening when it is turned on.
        _build(text, name, tuple(sorted(_switches_on(text).items())))
        return rule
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


def with_every_part(rule: Rule) -> Rule:
    """The rule with each setting turned on that one of its parts is `only_with`."""
    return with_settings(rule, {**rule.changed, **_switches_on(rule.text)})


def _switches_on(text: str) -> dict[str, Value]:
    return {setting: True for _, setting in optional.switches(_read(text))}


@cache
def file_model() -> type[RuleFile]:
    return with_sections(SECTIONS)


@lru_cache(maxsize=32)
def _read(text: str) -> RuleFile:
    return read_rule_file(text, file_model())


@lru_cache(maxsize=128)
def _build(text: str, name: str, settings: tuple[tuple[str, Value], ...]) -> Rule:
    file = optional.in_play(_read(text), dict(settings))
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
