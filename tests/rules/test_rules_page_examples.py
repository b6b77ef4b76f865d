"""Each worked example in docs/reference/rules.md, played with the dice that it names."""

import re
from pathlib import Path

import pytest

from whosup import Fight
from whosup.rules.reading import builtin_names

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "rules.md"
HUA_AND_GUARD = "add Hua reaction=9 dice=3 roll=12; add Guard reaction=3 roll=2; start"
ANN_AND_BO = "add Ann side=party; add Bo side=party"

# A rule, the commands before the last turns, and every turn with the number that the page gives it.
EXAMPLES = [
    ("sr-roundless", "add Hua reaction=7 dice=2 roll=8,10; start", "Hua 21, Hua 45"),
    (
        "hp-bid",
        "add Wren hp=9 guile=yes roll=5; add Orc hp=9 roll=9; start; bid Wren 2; go",
        "Wren 10, Orc 9, Wren 10",
    ),
    ("dnd5e", "add Ann bonus=3 roll=14; add Goblin bonus=2 roll=10; start", "Ann 17, Goblin 12, Ann 17"),
    ("gurps", "add Ann speed=6.25 hp=10; add Orc speed=6; start; damage Ann 12", "Ann 6.25, Orc 6, Ann 6.25"),
    (
        "pf2e",
        "add Ogre roll=17; add Bo side=party hp=5 roll=11; add Ann side=party roll=3; start; damage Bo 5",
        "Ogre 17, Ann, Bo 17, Ogre 17",
    ),
    (
        "adnd2e",
        'add Bo weapon="long sword" roll=2; add Witch time=3 roll=6; start; declare Witch cast; go',
        "Bo 7, Witch 9",
    ),
    (
        "bx",
        "add Bo side=party slow=yes; add Mira side=party; add Ann side=party; add Orc; "
        "roll party 5; roll foes 2; start; declare Ann shoot; declare Mira cast; go",
        "Ann 5, Mira 5, Orc 2, Bo 5",
    ),
    (
        "exalted3",
        "add Ann side=party roll=5; add Demon roll=4; add Bo side=party roll=2; start; "
        "damage Demon 3 track=initiative",
        "Ann 8, Bo 5, Demon 4, Ann 12",
    ),
    (
        "labyrinth-lord",
        "add Ann side=party lot=1; add Orc hp=4; roll party 3; roll foes 3; start; damage Orc 4",
        "Ann 3, Orc 3",
    ),
    (
        "feng-shui",
        "add Mei speed=7 roll=3; add Thug speed=5 roll=1; start",
        "Mei 10, Mei 7, Thug 6, Mei 4, Thug 3, Mei 1",
    ),
    ("sr2", HUA_AND_GUARD, "Hua 21, Hua 11, Guard 5, Hua 1"),
    ("sr-minus7", HUA_AND_GUARD, "Hua 21, Hua 14, Hua 7, Guard 5"),
    ("sr1", "add Hua reaction=10 roll=6,6; start", "Hua 16, Hua 9, Hua 16"),
    ("sr3", HUA_AND_GUARD, "Hua 21, Guard 5, Hua 11, Hua 1"),
    ("sr5", "add Hua reaction=5 intuition=4 roll=5; start", "Hua 14, Hua 4"),
    (
        "sr5",
        "add Hua reaction=5 intuition=4 roll=5,5; add Guard reaction=3 roll=1; start; act; react Hua dodge",
        "Hua 14, Guard, Hua 14",
    ),
    (
        "adnd-roundless",
        'add Lia dex=17 weapon="short bow" time=3 roll=2,8; start; act attack; act cast',
        "Lia 0, Lia 7, Lia 16",
    ),
    (
        "hackmaster",
        "add Bo speed=10 roll=4; add Goblin speed=7 roll=6; start",
        "Bo 4, Goblin 6, Goblin 13, Bo 14, Goblin 20, Bo 24",
    ),
    (
        "speed-cycle",
        "add Wren hp=9 weapon=dagger roll=11; add Orc hp=9 roll=6; start",
        "Wren 5, Wren 7, Wren 9, Orc 10",
    ),
    (
        "splittermond",
        "add Ann ini=7 roll=3; add Orc ini=7 roll=1; start; act; react Ann defend",
        "Ann 4, Orc, Orc, Ann 15",
    ),
    (
        "ll-bid",
        "add Borin hp=20 dex=7 roll=2; add Lark hp=5 dex=18 roll=4; start; bid Borin 6; go",
        "Borin 7, Lark 6",
    ),
    (
        "luck-bid",
        f"{ANN_AND_BO}; set party hp=9; add Bandit; start; bid Ann 1; go",
        "Ann 1, Bandit 1, Bo 0, Ann 1",
    ),
    (
        "sr-roundless-bid",
        "add Bo reaction=12 roll=6,1; add Ann reaction=5 roll=4; add Guard reaction=7 roll=6; "
        "start; bid Ann 2",
        "Bo, Ann 21, Guard 23",
    ),
    (
        "dragonbane",
        f"{ANN_AND_BO}; add Troll ferocity=2; deal Ann 1; deal Bo 6; deal Troll 3 8; start; "
        "swap Ann Troll; react Bo parry",
        "Troll 1, Ann 3, Troll 8",
    ),
    (
        "savage-worlds",
        "add Mae quick=yes; add Doc level_headed=1; deal Mae 3H QH; deal Doc QS 6C; start",
        "Doc, Mae",
    ),
    ("troika", f"{ANN_AND_BO}; add Owl tokens=4; draw Ann foes Ann end Bo; start", "Ann, Owl, Ann, Bo"),
    (
        "genesys",
        f"{ANN_AND_BO}; add Guard; roll Ann 2s1a; roll Guard 1s2a; roll Bo 3a; start; pick Bo",
        "Bo, Guard, Ann",
    ),
    (
        "lancer",
        f"{ANN_AND_BO}; add Cy side=party; add Elite activations=2; start; pick Bo; act; act; pick Cy",
        "Bo, Elite, Cy, Elite, Ann, Elite",
    ),
    (
        "popcorn",
        f"{ANN_AND_BO}; add Ogre; start; pick Ann; act; pick Bo; act; act; pick Ogre",
        "Ann, Bo, Ogre, Ogre",
    ),
]


def numbers_under_the_heading_of(rule):
    sections = [part.partition("\n") for part in PAGE.read_text(encoding="utf-8").split("\n### ")]
    [text] = [text for heading, _, text in sections if rule in re.split(", | and ", heading)]
    return re.findall(r"\d+(?:\.\d+)?", text.partition("\n## ")[0])


def test_every_rule_has_an_example():
    assert {rule for rule, _, _ in EXAMPLES} == set(builtin_names())


@pytest.mark.parametrize(("rule", "commands", "order"), EXAMPLES, ids=[row[0] for row in EXAMPLES])
def test_an_example_goes_as_the_page_says(rule, commands, order):
    expected = [turn.partition(" ") for turn in order.split(", ")]
    with Fight(seed=1) as fight:
        fight.play("\n".join([f"rules {rule}", *commands.split("; ")]))
        for _ in expected[len(fight.summary()["turns"]) :]:
            fight.play("act")
        turns = fight.summary()["turns"]
    for turn, (who, _, number) in zip(turns, expected, strict=True):
        assert turn["who"] == who
        if number:
            assert turn.get("start", turn.get("score")) == float(number)
            assert number in numbers_under_the_heading_of(rule)
