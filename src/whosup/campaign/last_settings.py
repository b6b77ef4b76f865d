"""The GM's last settings for each rule, which the page offers for the next fight under it."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from whosup.engine.board import Board
from whosup.engine.loading import with_settings
from whosup.engine.state import SCREENS, Screens
from whosup.errors import Refused
from whosup.rules.fields import Value, written
from whosup.rules.rule import Rule
from whosup.store.server import ServerSettings
from whosup.text import name_key


class Settings(NamedTuple):
    """Each value is as it would be typed."""

    of_rule: dict[str, str]
    screens: dict[str, str]


_SCHEMA = TypeAdapter(Settings)
_PREFIX = "last settings of "


def _typed(of_rule: Mapping[str, Value], screens: Screens) -> Settings:
    return Settings(
        *({key: written(value) for key, value in part.items()} for part in (of_rule, asdict(screens)))
    )


def _in_force(board: Board) -> Settings:
    return _typed(board.rule.chosen, board.read(SCREENS))


def _defaults(rule: Rule) -> Settings:
    return _typed({name: setting.default for name, setting in rule.settings.items()}, Screens())


def _differing(settings: Settings, others: Settings) -> Settings:
    pairs = zip(settings, others, strict=True)
    return Settings(
        *({key: text for key, text in own.items() if other.get(key) != text} for own, other in pairs)
    )


def overlaid(settings: Settings, changes: Settings, rule: Rule) -> Settings:
    """The settings with these changes, less any that are then the defaults."""
    both = Settings(settings.of_rule | changes.of_rule, settings.screens | changes.screens)
    return _differing(both, _defaults(rule))


def _accepted(rule: Rule, typed: dict[str, str]) -> dict[str, str]:
    """As many of these settings as the rule takes today. It may have been edited since they were chosen."""
    readable: dict[str, Value] = {}
    for key, text in typed.items():
        with suppress(Refused):
            readable |= rule.read_settings({key: text})
    # Some settings may work only together, so they are tried one by one only if that fails.
    with suppress(Refused):
        return with_settings(rule, readable).changed
    for key, value in readable.items():
        with suppress(Refused):
            rule = with_settings(rule, {**rule.read_settings(rule.changed), key: value})
    return rule.changed


def stored(store: ServerSettings, rule_name: str) -> Settings:
    with suppress(ValidationError):
        return _SCHEMA.validate_json(store.get(_PREFIX + name_key(rule_name)) or "")
    return Settings({}, {})


def all_stored(store: ServerSettings) -> dict[str, Settings]:
    """By the key of the rule's name, for each rule that was not left at its defaults."""
    return {key: settings for key in store.keys_after(_PREFIX) if any(settings := stored(store, key))}


def put(store: ServerSettings, rule_name: str, settings: Settings) -> None:
    store.put(_PREFIX + name_key(rule_name), json.dumps(settings))


def recall(store: ServerSettings, rule: Rule) -> Settings:
    """The last settings that are not the rule's defaults."""
    last = stored(store, rule.name)
    return last._replace(of_rule=_accepted(rule, last.of_rule))


def remember(store: ServerSettings, board: Board) -> None:
    """The GM has chosen all of this new fight's settings."""
    put(store, board.rule.name, _differing(_in_force(board), _defaults(board.rule)))


def remember_changes(store: ServerSettings, before: Board, after: Board) -> None:
    """Only what has just changed counts, since the rest of an old fight's settings are not the GM's last."""
    if before.rule is after.rule and before.read(SCREENS) == after.read(SCREENS):
        return
    changes = _differing(_in_force(after), _in_force(before))
    put(store, after.rule.name, overlaid(stored(store, after.rule.name), changes, after.rule))
