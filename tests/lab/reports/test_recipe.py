"""The fight file at the end of a report really repeats it."""

import re
from pathlib import Path

import pytest

from whosup.cli.lab_options import Study
from whosup.lab.reports.recipe import recipe_of

ROOT = Path(__file__).parents[3]
FIGHTS = {
    "rolled HP, temporary HP and named attacks": (
        'rules dnd5e;add "Sir ""Al"" #1" hp=3d6 max_hp=30 side=party lot=2;add Bear hp=20 does="Bite + Claw"'
        ";learn Bear Bite hit=50% deals=1d8;learn Bear Claw deals=2d4;temp Bear 5;damage Bear 3;roll Bear 17"
    ),
    "crowds, with gaps and aliases": (
        "rules hp-bid price=2;add Orc hp=1d8 copies=4;add Orc hp=9 copies=2;remove Orc 2"
        ";add Spy hp=3 alias=Monk copies=2;add Rat hp=2 copies=3 mob=yes;add Rat hp=2 copies=1"
    ),
    "a mob that is hurt, split and surprised in part": (
        "rules hp-bid;add Rat hp=4 copies=4 mob=yes;learn Rat Nip deals=1;damage Rat 3 1"
        ';add Ann hp=5 side=party;start surprised="Rat 1,party" opportunists=Ann'
    ),
    "a declaration with stats": "rules adnd2e;add A hp=5;add B hp=5;declare A attack deals=3",
    "weapons and a kind of surprise": (
        "rules adnd-roundless;add A hp=5 weapon=dagger+1 side=party;add B hp=5;start surprised=foes"
    ),
}


def essence(lineup):
    """All that the lab reads of a lineup. Ids, and what dice happened to give, play no part."""

    def member(who):
        rolled = {*who.rolled_from, "does"}
        rolled |= {"max_hp"} if "hp" in rolled and who.given["max_hp"] == who.given["hp"] else set()
        stats = {name: value for name, value in who.given.items() if name not in rolled and value is not None}
        return who.name, stats, who.rolled_from, who.learned, who.temp_hp

    entrants = [
        (e.name, e.side, e.mob, e.lot, e.rolls, e.surprised, e.opportunist, [*map(member, e.members)])
        for e in lineup.entrants
    ]
    turns = [[e.strikes(step) for step in range(len(e.actions))] for e in lineup.entrants]
    return lineup.rule.text, lineup.rule.chosen, lineup.surprise, entrants, turns


def lined_up(lab, fight, *rules, sets=(), action=None):
    return Study(str(lab.file(fight)), None, sets, action).lineups(*rules or [None])


def only_fight(lineups):
    [fight] = recipe_of(lineups).fights
    return fight.lines


@pytest.mark.parametrize(
    "fight",
    [*FIGHTS.values(), *sorted((ROOT / "examples").rglob("*.fight"))],
    ids=[*FIGHTS, *(path.stem for path in sorted((ROOT / "examples").rglob("*.fight")))],
)
def test_the_lines_give_the_same_lineup(lab, fight):
    [first] = lined_up(lab, fight)
    recipe = recipe_of([first])
    for rule in recipe.rules:
        (lab.folder / rule.file_name).write_text("\n".join(rule.text), encoding="utf-8")
    [again] = lined_up(lab, ";".join(recipe.fights[0].lines))
    assert essence(again)[1:] == essence(first)[1:]
    assert again.rule.file == first.rule.file


def test_settings_and_actions_from_flags_are_in_the_lines(lab):
    fight = "rules sr-roundless;add Orc reaction=3 hp=2d6 copies=300"
    assert only_fight(lined_up(lab, fight, sets=["base=22"], action="simple,complex")) == [
        "rules sr-roundless base=22",
        "add Orc reaction=3 hp=2d6 does=simple,complex copies=300",
    ]


@pytest.mark.parametrize(
    "rules", [("sr2", "sr2 step=7", "sr-roundless"), ("sr-roundless", "dnd5e", "hp-bid")]
)
def test_a_party_under_several_rules_is_listed_once(lab, rules):
    fight = "rules sr-roundless;add Ann reaction=5 dice=2 hp=9;add Bo reaction=3 hp=7 does=complex"
    first = lined_up(lab, fight, *rules)
    again = lined_up(lab, ";".join(only_fight(first)), *rules)
    assert [*map(essence, again)] == [*map(essence, first)]
    assert len(recipe_of(first).rules) == len({rule.split()[0] for rule in rules})


def test_different_parties_are_both_listed(lab):
    lineups = [lined_up(lab, f"rules dnd5e;add Ann hp={hp}")[0] for hp in (5, 6)]
    assert [fight.lines[1] for fight in recipe_of(lineups).fights] == ["add Ann hp=5", "add Ann hp=6"]


def test_a_posted_duel_repeats_under_a_rule_that_the_reader_does_not_have(lab):
    text = (ROOT / "src/whosup/rules/builtin/hp-bid.toml").read_text(encoding="utf-8")
    (lab.folder / "mine.toml").write_text(text.replace('title = "', 'title = "My '), encoding="utf-8")
    fight = "rules mine.toml;add A hp=1d3 hit=50% deals=1d4 roll=9;add B hp=3 hit=60% deals=2 roll=8"
    post = lab.folder / "post.md"
    first = lab.json("duel", fight, "--set", "price=2", "--up-to", 4, "--out", post)
    rule, lines, command = re.findall(r"^```\w*\n(.*?)^```", post.read_text(encoding="utf-8"), re.S | re.M)
    (lab.folder / "mine.toml").write_text(rule, encoding="utf-8")
    assert command == "whosup duel FILE --set price=2 --up-to 4\n"
    assert lab.json("duel", lines, "--up-to", 4) == first
