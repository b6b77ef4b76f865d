"""`whosup roster`, and the `roster` line of a fight file."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from whosup import Refused
from whosup.cli import app
from whosup.engine.loading import load
from whosup.lab.scene.lineup import line_up
from whosup.lab.scene.reading import read_scene
from whosup.rules.reading import builtin_text

PARTY = Path(__file__).parents[2] / "examples" / "party.csv"


def whosup(*words, given=None):
    return CliRunner().invoke(app, [*map(str, words)], input=given, catch_exceptions=False)


def test_the_example_prints_as_the_manual_says():
    run = whosup("roster", PARTY, "--rules", "sr2")
    manual = (PARTY.parents[1] / "docs" / "reference" / "rosters.md").read_text("utf-8")
    assert run.stdout.startswith("add Chrome reaction=9 dice=3 side=party hp=10\n")
    assert run.stderr + run.stdout in manual


def test_the_json_has_typed_stats_and_reads_back():
    printed = whosup("roster", PARTY, "--rules", "sr2", "--json").stdout
    found = json.loads(printed)
    assert list(found["combatants"]) == ["Chrome", "Wick", "Guard 1", "Guard 2", "Guard 3"]
    assert found["combatants"]["Wick"].items() >= {"reaction": 5, "hp": 7, "max_hp": 10}.items()
    assert (found["unused"], found["notes"]) == (["Player"], [])
    again = whosup("roster", "-", "--rules", "sr2", "--json", given=printed).stdout
    assert json.loads(again)["combatants"] == found["combatants"]


def test_dice_for_hp_stay_dice_and_read_back():
    flags = "roster", "-", "--rules", "dnd5e", "--json"
    printed = whosup(*flags, "--column", "LeP=hp", "--fill", "side=party", given="Name;LeP\nAnn;2d6").stdout
    assert json.loads(printed)["combatants"]["Ann"].items() >= {"hp": "2d6", "side": "party"}.items()
    assert json.loads(whosup(*flags, given=printed).stdout)["combatants"]["Ann"]["hp"] == "2d6"


def fight_file(folder, roster, commands):
    (folder / "my party.csv").write_text(roster, encoding="utf-8")
    (file := folder / "alley.fight").write_text(commands.replace(";", "\n"), encoding="utf-8")
    return file


def test_a_fight_file_loads_the_roster_beside_it_as_one_command(tmp_path):
    commands = 'rules dnd5e; add Orc; roster "my party.csv" side=party'
    file = fight_file(tmp_path, "Name,HP\nAnn,9\nBob,8", commands)
    combatants = json.loads(whosup("play", file, "--json").stdout)["combatants"]
    assert [stats["side"] for stats in combatants.values()] == ["foes", "party", "party"]
    fight_file(tmp_path, "Name,HP\nAnn,9\nBob,8", f"{commands}; undo")
    assert list(json.loads(whosup("play", file, "--json").stdout)["combatants"]) == ["Orc"]


def test_a_bad_row_is_named_with_the_line_that_loads_it(tmp_path):
    file = fight_file(tmp_path, "Name,HP\nAnn,9\nBob,lots", 'rules dnd5e; roster "my party.csv"')
    with pytest.raises(Refused, match=r"alley.fight:2: .*my party.csv: row 3: hp needs a whole number"):
        whosup("play", file)


@pytest.mark.parametrize(("cell", "noted"), [("5", False), ("", True)])
def test_the_lab_notes_a_stat_only_if_someone_lacks_it(tmp_path, cell, noted):
    def rule(name):
        return load(builtin_text(name), name)

    file = fight_file(tmp_path, f"Name,Rea,HP\nAnn,7,9\nBob,{cell},9", 'rules dnd5e; roster "my party.csv"')
    lineup = line_up(read_scene(file.read_text("utf-8"), "alley", rule, tmp_path), rule("sr2"))
    assert lineup.entrants[0].stats["reaction"] == 7
    assert any("needs reaction" in note for note in lineup.notes) == noted
