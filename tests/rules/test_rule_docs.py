"""The pages on rules say all that there is, and their examples work."""

import re
from pathlib import Path
from typing import Literal, get_args, get_origin

import pytest
from typer.testing import CliRunner

from whosup import Fight
from whosup.cli import app
from whosup.engine.loading import file_model, load
from whosup.errors import Refused
from whosup.formula.grammar import KEYWORDS
from whosup.lab.odds.warnings import warnings
from whosup.rules.declared import INPUTS
from whosup.rules.fields import COMMON_SETTINGS, COMMON_STATS
from whosup.rules.model import Section
from whosup.rules.reading import builtin_names, builtin_text
from whosup.rules.supplied import OF_A_MOMENT, OF_A_SIDE, OF_THE_FIGHT

DOCS = Path(__file__).parents[2] / "docs" / "reference"


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page(name), re.MULTILINE | re.DOTALL)


def in_code_font(text):
    """Words that are a code span, or begin one as `word=value` does."""
    spans = re.findall(r"`([^`\n]+)`", text)
    return {span.partition("=")[0].strip() for span in spans}


def reference_parts():
    """The reference's text under each heading; a section's heading gives its key."""
    parts = (part.partition("\n") for part in page("rule-reference.md").split("\n## "))
    return {heading.strip("`[]").removesuffix(".NAME"): text for heading, _, text in parts}


@pytest.mark.parametrize("key", file_model().model_fields)
def test_the_reference_has_every_key_and_choice_under_its_section(key):
    parts, kinds = reference_parts(), get_args(file_model().model_fields[key].annotation)
    assert key in parts or key in in_code_font(parts["Top of the file"])
    for section in (kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Section)):
        notes = [field.annotation for field in section.model_fields.values()]
        notes += [kind for note in notes for kind in get_args(note)]
        choices = {f'"{word}"' for note in notes if get_origin(note) is Literal for word in get_args(note)}
        assert {*section.model_fields, *choices} - in_code_font(parts[key]) == set()


def test_the_reference_has_every_word_that_a_formula_may_use():
    words = {*KEYWORDS, *INPUTS, *OF_THE_FIGHT, *OF_A_SIDE, *OF_A_MOMENT, *COMMON_STATS, *COMMON_SETTINGS}
    assert words - in_code_font(page("rule-reference.md")) == set()


def test_the_rules_in_the_reference_load():
    titles = [load(text, "example").file.title for text in blocks("rule-reference.md", "toml")]
    assert titles == ["d20, high first", "Every ten", "Swing and recover"]


@pytest.mark.parametrize("name", builtin_names())
def test_the_rules_page_has_every_setting_stat_and_action(name):
    rule = load(builtin_text(name), name)
    words = {name, *rule.settings, *rule.file.stats, *rule.actions, *rule.reactions}
    assert words - in_code_font(page("rules.md")) == set()


def pieces(text):
    """A rule file's top lines by their key, and its sections by their heading."""
    top, *sections = re.split(r"^(?=\[)", text, flags=re.MULTILINE)
    keys = {row.partition(" = ")[0]: row for row in top.splitlines(keepends=True)}
    return keys, {section.partition("\n")[0]: section for section in sections}


def guide_steps():
    """The reader's file after each step of the guide."""
    copied = re.search(r"rules show (\S+) > mine.toml", page("writing-a-rule.md"))[1]
    keys, sections = pieces(builtin_text(copied))
    for snippet in blocks("writing-a-rule.md", "toml"):
        new_keys, new_sections = pieces(snippet)
        keys, sections = keys | new_keys, sections | new_sections
        yield "".join([*keys.values(), *sections.values()])


def test_every_step_of_the_guide_leaves_a_rule_that_loads():
    assert {load(text, "mine").file.title for text in guide_steps()} == {"Quick and the dead"}


def test_the_guides_mistake_gets_the_message_that_it_shows():
    with pytest.raises(Refused) as caught:
        load(list(guide_steps())[1].replace("if advantage", "if advantge"), "mine", "mine.toml")
    assert blocks("writing-a-rule.md", "text") == [f"Line {caught.value.line}: {caught.value.cause}\n"]


def test_the_guides_commands_keep_its_rule_and_the_fight_goes_as_its_table_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [copying, *keeping] = "".join(blocks("writing-a-rule.md", "console")).splitlines()
    command, file = copying.split(" > ")
    assert CliRunner().invoke(app, command.split()[1:]).stdout.strip() == builtin_text("dnd5e").strip()
    Path(file).write_text(list(guide_steps())[-1], encoding="utf-8")
    assert [CliRunner().invoke(app, line.split()[1:]).exit_code for line in keeping] == [0, 0]

    [party] = blocks("writing-a-rule.md", "fight")
    with Fight() as fight:
        fight.play(f"rules mine\n{party}start" + "\nact" * 4)
        turns = [(turn["who"], str(turn["score"])) for turn in fight.summary()["turns"]]
    assert turns == re.findall(r"^\| \d \| (\w+) \| (\d+) \|", page("writing-a-rule.md"), re.MULTILINE)


RECIPES = dict(zip(blocks("recipes.md", "toml"), blocks("recipes.md", "fight"), strict=True))


@pytest.mark.parametrize("rule", RECIPES, ids=lambda text: re.search('title = "(.*)"', text)[1])
def test_a_recipe_goes_as_its_comments_say(rule, tmp_path):
    (tmp_path / "mine.toml").write_text(rule, encoding="utf-8")
    (tmp_path / "trial.fight").write_text(RECIPES[rule], encoding="utf-8")
    with Fight(seed=1) as fight:
        fight.play_file(tmp_path / "trial.fight")
        assert [turn["who"] for turn in fight.summary()["turns"]] == re.findall(r"# (\w+)", RECIPES[rule])
    assert warnings(load(rule, "mine")) == []
