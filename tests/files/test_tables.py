"""Text tables as people save and type them."""

import pytest
from files.reading import added, lines, read, refusal

CLEAN = "Name,Reaction,Dice,HP,Hidden\nZoë,7,2,9,no\nOld Tom,4,1,10,yes\n"
EXPECTED = ["Zoë reaction=7 dice=2 hp=9 hidden=no", '"Old Tom" reaction=4 dice=1 hp=10 hidden=yes']
HEAD, BODY = CLEAN.split("\n", 1)

SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "spaces": CLEAN.replace(",", " , "),
    "quoted with spaces": CLEAN.replace("Zoë,", '"Zoë" ,'),
    "old Mac": CLEAN.replace("\n", "\r"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "title": "Our party, session 3\nName,The Thursday game\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,,,\n\n"),
    "a million empty rows": CLEAN + ",,,,\n" * 1_000_000,
    "offset": ",,\n" + "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "other headings": "CHARACTER,rea,Init. dice,Hit Points,hidden?\n" + BODY,
    "no corner": CLEAN.removeprefix("Name"),
    "flags": CLEAN.replace("no", "FALSCH").replace("yes", "X"),
    "decimals": CLEAN.replace(",", ";").replace("7", "7,0").replace("9", "9.00"),
    "one initiative": "Name,Initiative,HP,Hidden\nZoë,7 + 2D6,9,no\nOld Tom,1d6+4,10,TRUE\n",
    "headings again": CLEAN.replace("Old", f"{HEAD}\nOld"),
    "units row": f"{HEAD}\n,-,d6,-,\n{BODY}",
    "group headings": "Character,Initiative,,,\n" + CLEAN,
    "Markdown": "```\n|" + f"{HEAD}\n:-:,--,--,--,--\n{BODY}".replace(",", "|").replace("\n", "|\n|") + "```",
    "fenced": f"```csv\n{CLEAN}```\n",
    "unused template rows": CLEAN + ",,,0,FALSE\n" * 3,
}


@pytest.mark.parametrize("form", SAVED)
def test_each_form_reads_as_the_clean_file(form):
    assert added(SAVED[form], "sr2") == EXPECTED


@pytest.mark.parametrize(
    ("rule", "heading", "cell", "stats"),
    [
        ("dnd5e", "Health", "12/15", "hp=12 max_hp=15"),
        ("dnd5e", "HP", "12 of 15", "hp=12 max_hp=15"),
        ("dnd5e", "HP", "7 (2d6)", "hp=7"),
        ("dnd5e", "HP", "3D6 + 1", "hp=3d6+1"),
        ("dnd5e", "HP", "-3", "hp=0"),
        ("gurps", "HP", "-3/10", "hp=-3 max_hp=10"),
        ("dnd5e", "HP,Current HP", "15,12", "hp=12 max_hp=15"),
        ("dnd5e", "HP (temp),HP", "3,12", "hp=12"),
        ("dnd5e", "Init", "d20−1", "bonus=-1"),
        ("dnd5e", "Init", "'+3", "bonus=3"),
        ("dnd5e", "AC", "17 (chain mail)", "ac=17"),
        ("dnd5e", "AC", "13 Natural Armor", "ac=13"),
        ("dnd5e", "AC", "12 (15 with mage armor)", "ac=12"),
        ("dnd5e", "AC", "16/12/14", "ac=16"),
        ("dnd5e", "AC", "13 - nat", "ac=13"),
        ("dnd5e", "AC", "Hide-12", "ac=12"),
        ("adnd2e", "AC", "AC −2 [21]", "ac=-2"),
        ("dnd5e", "Qty", "x3", "copies=3"),
        ("dnd5e", "Qty,Mob", "1,yes", ""),
        ("dnd5e", "Team", "Ｐａｒｔｙ.", "side=party"),
        ("dnd5e", "Side", "PC", "side=party"),
        ("dnd5e", "Adv", "✓", "advantage=yes"),
        ("hp-bid", "Max HP", "8", "hp=8 max_hp=8"),
        ("sr2", "Rea,Dice", "7,2D6", "reaction=7 dice=2"),
        ("sr2", "Rea,Dice,Initiative", "7,2,19", "reaction=7 dice=2"),
        ("sr5", "Rea,Initiative", "4,9+2d6", "reaction=4 intuition=5 dice=2"),
        ("sr5", "Initiative", "9+2d6", "reaction=9 intuition=0 dice=2"),
        ("hp-bid", "HP,Weapon,Guile", "8,dagger,TRUE", "hp=8 guile=yes weapon=dagger"),
    ],
)
def test_cells(rule, heading, cell, stats):
    [line] = added(f"Name,{heading}\nAnn,{cell}", rule)
    assert sorted(line.split()) == sorted(["Ann", *stats.split()])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Name,HP\n\nAnn,15-Dec", 'row 3: hp is "15-Dec", which the spreadsheet has made a date'),
        ("Name,HP\nAnn,12/15/2026", "made a date"),
        ("Name,AC\nAnn,15-Dec", "made a date"),
        ("Name,AC\nAnn,plate", 'ac needs a whole number, not "plate"'),
        ("Name;HP\nAnn;1.200", 'row 2: hp needs a whole number, not "1.200"'),
        ("Name,Init\nAnn,+2 (adv)", 'row 2: initiative needs a whole number, not "+2 (adv)"'),
        ("Name,Init\nAnn,7+2d6", 'row 2: "7+2d6" has dice that dnd5e does not roll'),
        ("Name,Side\nAnn,#REF!", 'row 2: side is "#REF!", a spreadsheet\'s error'),
        ("Name,HP,Max HP\nAnn,12/15,20", "row 2: max_hp is given twice, as 15 and 20"),
        ("Name,HP,HP\nAnn,1,2", "row 2: two columns give hp"),
        ("Name,HP\nAnn,1\nann,2", 'row 3: "ann" is in row 2 too'),
        ("Name,HP\nSmith, John,2", "row 2: it has more cells than there are headings"),
        ("Name,HP\nAnn,1\n,2", "row 3: the name is empty"),
        ('Name,HP\n"Big" Jim,1\n"Ann,1\nBob,2', "row 3: a double quote is opened"),
        ('Name,HP\nAnn,1\n"Bob,2', "row 3: a double quote is opened"),
        ("Ann,PC,7\nOrc,Monster,9", "there seem to be no headings"),
        ("Name,Qty\nOrc,600\nElf,600", "row 3: that is over the limit of 1,000 combatants"),
        ("Name,HP\n", "there is nobody to add"),
        ("", "the roster is empty"),
    ],
)
def test_a_refusal_names_the_row_and_the_cause(text, cause):
    assert cause in refusal(text)


@pytest.mark.parametrize(
    "aside",
    ["Total,21", "Monsters", "Updated: May", "* at night", "# a comment", "\nKept by Sam", ",,see over"],
)
def test_an_aside_is_left_out_with_a_note(aside):
    roster = read(f"Name,HP,Notes\nAnn,9,\n{aside}")
    assert lines(roster) == ["Ann hp=9"]
    assert "left out" in roster.notes[0]


def test_a_name_alone_is_a_combatant_even_after_a_gap():
    roster = read("Name,HP,Init\nAnn,9,\n\nOld Tom")
    assert lines(roster) == ["Ann hp=9", '"Old Tom"']
    assert roster.notes[0] == 'Row 4 has only a name, "Old Tom".'
    assert "No bonus is given for Ann, Old Tom, so it is 0." in roster.notes
    assert "No hp is given for Old Tom, so it is none." in roster.notes


def test_each_table_of_a_sheet_goes_by_its_own_headings():
    roster = read("Name,HP\nAnn,9\n\nIn the cave\nMonster,AC,Qty,Hit points,Loot\nOrc,13,2,15,axe")
    assert lines(roster) == ["Ann hp=9", "Orc hp=15 ac=13 copies=2"]
    assert roster.unused == ["Loot"]


def test_a_row_of_words_is_not_taken_for_headings():
    assert added("Name,Side,Class\nBrom,PC,Fighter", "hp-bid", fill={"hp": "8"}) == ["Brom side=party hp=8"]


def test_unused_columns_are_listed_with_or_without_a_heading():
    roster = read('Name,Character,Class,,HP,\nSam,"Ann, the ""Red""","mage\nthief",x,9,')
    assert lines(roster) == ['"Ann, the ""Red""" hp=9']
    assert roster.unused == ["Name", "Class", "column 4"]


def test_columns_can_be_named_by_heading_or_by_number():
    assert added("Gruppe, Mai\nHeld,LeP\nAnn,9", columns={"held": "name", "2": "hp"}) == ["Ann hp=9"]
    assert added("Ann,9\nBob,8", columns={"1": "name", "2": "hp"}) == ["Ann hp=9", "Bob hp=8"]
    assert read("Name,HP\nAnn,lots", columns={"HP": ""}).unused == ["HP"]
    assert 'no column "Hq"' in refusal("Name,HP\nAnn,9", columns={"Hq": "hp"})


def test_filling_in_never_overrules_a_row():
    text = "Name,Max HP,Weapon\nAnn,9,dagger\nBob,,"
    roster = read(text, "adnd2e", fill={"HP": "4", "speed": "7"})
    assert lines(roster) == ["Ann weapon=dagger hp=9 max_hp=9", "Bob speed=7 hp=4"]
    assert "copies needs a whole number" in refusal("Name\nAnn", fill={"copies": "x", "mob": "yes"})


def test_an_initiative_that_disagrees_with_a_column_is_noted():
    roster = read("Name,Initiative,Dice\nAnn,7+2d6,3", "sr2")
    assert lines(roster) == ["Ann reaction=7 dice=3"]
    assert roster.notes == ["Ann's initiative says 7+2d6; dice is used, which is 3."]
