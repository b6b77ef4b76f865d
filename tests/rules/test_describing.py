"""What a rule says of itself, and what `rules check` says of it."""

import re

import pytest

from whosup.engine.loading import load, with_settings
from whosup.lab.odds.warnings import warnings
from whosup.rules.reading import builtin_names, builtin_text
from whosup.web.workshop.keeping import with_defaults

PLAIN = 'format = 1\ntitle = "Mine"\n'


def builtin(name):
    return load(builtin_text(name), name)


@pytest.mark.parametrize("name", builtin_names())
def test_no_rule_describes_itself_with_the_number_that_a_setting_had(name):
    rule = builtin(name)
    numbers = {
        key: each.default for key, each in rule.settings.items() if each.kind == "number" and each.default
    }
    changed = with_settings(rule, {key: number + 41 for key, number in numbers.items()}).file
    said = set(re.findall(r"\w+|[{}]", f"{changed.title} {changed.about}"))
    assert said.isdisjoint({"{", "}", *map(str, numbers.values())})


def test_a_rule_that_is_saved_with_a_setting_describes_itself_with_it():
    saved = load(with_defaults(with_settings(builtin("sr-roundless"), {"base": 28})), "mine")
    assert "you wait 28 less" in saved.file.about


def test_a_yes_or_no_setting_picks_a_wording():
    assert builtin("hp-bid").file.about.startswith("Roll d12 once.")
    assert with_settings(builtin("hp-bid"), {"reroll": True}).file.about.startswith("Roll d12 every round.")


def test_other_braces_stay_as_they_were_written():
    about = "Roll {d6} or {, then }{a|b|c}"
    assert load(f'{PLAIN}about = "{about}"\n[rounds]\nscore = "1"', "mine").file.about == about


def test_a_damage_track_is_not_said_to_change_nothing():
    stats = "[stats.strain]\ndefault = 0\ntrack = true\n[stats.idle]\ndefault = 0\n"
    found = warnings(load(f'{PLAIN}{stats}[rounds]\nscore = "1"', "mine"))
    assert found == ["The stat idle changes nothing: no formula uses it."]


@pytest.mark.parametrize(("word", "value"), [("true", 1), ("False", 0)])
def test_true_and_false_can_be_in_quotes(word, value):
    rule = load(f'{PLAIN}[rounds]\nscore = "1"\nhas_turn = "{word}"', "mine")
    assert rule.clock.earning.has_turn({}) == value


@pytest.mark.parametrize("name", ["dnd5e", "splittermond"])
def test_a_sound_rule_gets_no_warning(name):
    """One has a trigger that resets its own numbers, and the other a stat that only stands in for another."""
    assert warnings(load(builtin_text(name), name)) == []
