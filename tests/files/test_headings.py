"""Which column is which, where the headings are unusual, misleading or missing."""

import pytest
from files.reading import added, lines, read, refusal, xlsx


@pytest.mark.parametrize(
    "text",
    [
        "Players,Health\nAnn,9",
        "Monsters,Health\nAnn,9",
        "Token Name,HP\nAnn,9",
        "Token name,Weapon name,HP\nAnn,Sting,9",
        "Weapon name,Character,HP\nSting,Ann,9",
        "Player Name,Hero's Name,HP\nSam,Ann,9",
        "Players,Characters,HP\nSam,Ann,9",
        "Campaign name,The Deep\n\nFull name,HP\nAnn,9",
        "\tHP\nAnn\t9",
        "\t\tHP\n\tAnn\t9",
        "\tName\tHP\n1\tAnn\t9",
        "HP\tClass\nAnn\t9\tThief",
        "Name\tHP\n1\tAnn\t9",
        "Name\tHP\n\tAnn\t9",
    ],
)
def test_the_names_are_found(text):
    assert added(text) == ["Ann hp=9"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Campaign name,The Deep\n\nName,Class\nAnn,Thief", ["Ann"]),
        ("Name,Class\nNo Name,Gunman\nAnn,Thief", ["No Name", "Ann"]),
        ("Side,Name,Notes\nPC,Ann,\nFoes,Orc,Mob", ["Ann", "Orc"]),
    ],
)
def test_a_row_with_a_word_like_a_heading_is_not_taken_for_the_headings(text, names):
    assert [sheet.name for sheet in read(text).sheets] == names


@pytest.mark.parametrize(
    "text",
    [
        "Held,LeP\nAnn,9",
        ",count,results\n0,12,some text",
        ",HP\n2026-01-01,9",
        "Ann,PC\nOrc,Monster",
        "12\n15",
        "def roll(sides):\n    return x = 3",
        "It was a dark and stormy night in the old town.\nNobody saw the rider come in by the gate.\nThe end",
    ],
)
def test_without_names_a_roster_is_refused_with_the_flag_that_helps(text):
    said = refusal(text)
    assert "no column has the names" in said
    assert "--column" in said


def test_a_missing_stat_is_refused_with_the_flags_that_help():
    assert "--column HEADING=reaction or --fill reaction=VALUE" in refusal("Name,Quick\nAnn,7", "sr2")


@pytest.mark.parametrize(
    "data",
    [
        "Ann\nHero\nOld Tom\n",
        "\r\n\tAnn\r\n\tHero\r\n\r\n\tOld Tom",
        "The party:\n- Ann\n- Hero\n- Old Tom",
        "1. Ann\n2. Hero\n3. Old Tom",
        "Players\nAnn\nHero\nMonsters\nOld Tom",
        "Our party\nName\nAnn\nHero\nOld Tom",
        xlsx(["Ann"], ["Hero"], ["Old Tom"]),
    ],
    ids=["plain", "indented", "bullets", "numbered", "sections", "titled", "workbook"],
)
@pytest.mark.parametrize("rule", ["dnd5e", "adnd2e"])
def test_a_list_of_names_loses_nobody(data, rule):
    assert added(data, rule) == ["Ann", "Hero", '"Old Tom"']


def test_a_first_row_that_may_be_a_combatant_is_not_dropped_in_silence():
    assert added("Ann\nBob", columns={"1": "name"}) == ["Ann", "Bob"]
    assert "Row 1 is taken for the headings" in read("Ann,Thief\nBob,Mage", columns={"1": "name"}).notes[0]


@pytest.mark.parametrize(
    ("rule", "column", "noted"),
    [
        ("dnd5e", "23 17 4", True),
        ("dnd5e", "3 -1 10", False),
        ("dnd5e", "+14 12 3", False),
        ("hackmaster", "11 3 8", True),
        ("sr2", "23 17 4", True),
        ("sr2", "12 7 4", False),
        ("sr2", "17+2d6 7 4", False),
    ],
)
def test_initiative_that_looks_rolled_gets_a_note(rule, column, noted):
    rows = "".join(f"Orc {number},{cell}\n" for number, cell in enumerate(column.split()))
    assert any("rolled totals" in note for note in read(f"Name,Initiative\n{rows}", rule).notes) == noted


@pytest.mark.parametrize("heading", ["Bonus", "Init bonus", "Initiative Mod", "Initiative (modifier)"])
@pytest.mark.parametrize(
    ("rule", "stat"),
    [("dnd5e", "bonus"), ("hackmaster", "modifier"), ("feng-shui", "speed"), ("sr2", "reaction")],
)
def test_a_bonus_column_wins_over_initiative(rule, stat, heading):
    roster = read(f"Name,Initiative,{heading}\nAnn,23,3", rule)
    assert lines(roster) == [f"Ann {stat}=3"]
    assert roster.remarks == ["Columns not used: Initiative."]


def test_initiative_stays_if_it_has_dice_or_was_chosen():
    assert added("Name,Initiative,Bonus\nAnn,7+2d6,1", "sr2") == ["Ann reaction=7 dice=2"]
    text = "Name,Initiative,Bonus\nAnn,7,1"
    assert added(text, "sr2", columns={"2": "initiative"}) == ["Ann reaction=7"]
    assert added(text, "sr2", columns={"Bonus": ""}) == ["Ann reaction=7"]


def test_a_lone_bonus_column_is_read_only_if_it_says_initiative():
    assert added("Name,Init bonus\nAnn,2", "hackmaster") == ["Ann modifier=2"]
    assert added("Name,Bonus\nAnn,2", "hackmaster") == ["Ann"]
    assert added({"Name": "Ann", "InitiativeModifier": 2}, "hackmaster") == ["Ann"]
