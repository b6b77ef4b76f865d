"""The lab studies a saved fight as the board showed it at the start."""

import json

import pytest

from whosup import Fight
from whosup.campaign.table import Table
from whosup.lab.scene.lineup import line_up
from whosup.lab.scene.saved import saved_scene
from whosup.store.database import Database


def prepared(commands, seed=5):
    with Database() as database:
        table = Table(database, seed=seed)
        table.play(commands.replace(";", "\n"))
        return table.history


def studied(commands, seed=5):
    return line_up(saved_scene(prepared(commands, seed), "Ford"))


@pytest.mark.parametrize(
    "commands",
    [
        "rules dnd5e;add Goblin copies=5 hp=2d6 ac=d4+10;damage all 5;add Ann hp=30;damage Ann 2d6",
        "rules dnd5e;add Goblin copies=6 mob=yes hp=2d6 alias=Shape;damage Goblin 5",
        'rules sr3;add Ganger copies=5 mob=yes reaction=d6 hp=9;remove Ganger 2;split "Ganger 4";'
        'add Ganger copies=2 mob=yes reaction=3;rename "Ganger 1" Boss;damage Boss 3 track=stun',
        "rules dnd5e;add Mob1 hp=3;add Rat copies=3 mob=yes hp=4 ac=12;rename Rat Swarm;"
        'set "Rat 2" ac=none hp=2 max_hp=2 hidden=yes;learn "Rat 3" Bite deals=1d4',
        'rules adnd-roundless;add Ann weapon="long sword+1";add Bo copies=2 mob=yes;set Bo speed=3',
        "rules hp-bid price=2;add Ann hp=3d6;set Ann hp=4;undo;setting price=3",
    ],
)
def test_the_lab_has_what_the_board_has(commands):
    history = prepared(commands)
    board, lineup = history.board, studied(commands)
    assert lineup.rule.chosen == history.rule.chosen
    assert {
        entrant.name: [(who.name, lineup.rule.env(who.given), who.learned) for who in entrant.members]
        for entrant in lineup.entrants
    } == {
        board.name(slot.id): [
            (who.name, board.rule.env(who.given), who.learned) for who in board.standing(slot)
        ]
        for slot in board.slots.values()
        if board.stands(slot)
    }
    assert not any(who.rolled_from for who in lineup.combatants)


@pytest.mark.parametrize("rule", ["hp-bid", "adnd-roundless", "dnd5e"])
@pytest.mark.parametrize("seed", range(4))
def test_surprise_is_kept_even_if_it_is_over_at_once(rule, seed):
    cast = f"rules {rule};add Ann hp=9;add Rat copies=2 mob=yes hp=2"
    some = studied(f'{cast};start surprised="Rat 2";damage Ann 4', seed)
    assert [(e.name, e.surprised, e.stats["hp"]) for e in some.entrants] == [
        ("Ann", False, 9),
        ("Rat", False, 2),
        ("Rat 2", True, 2),
    ]
    if rule != "dnd5e":
        assert all(e.surprised for e in studied(f"{cast};start surprised=all", seed).entrants)


def test_queued_rolls_declarations_and_lots_are_kept():
    [ann] = studied("rules adnd2e;add Ann lot=2;roll Ann 4;declare Ann cast;start").entrants
    assert (ann.rolls, ann.lot, [choice.action for choice in ann.actions]) == ((4,), 2, ["cast"])


def test_simulate_fights_only_those_who_stood_at_the_start(lab):
    with Fight("Ford", seed=3) as fight:
        fight.play("rules dnd5e\nadd Goblin copies=5 hp=2d6 deals=1\ndamage foes 9")
        left = [who["hp"] for who in fight.summary()["combatants"].values() if who["hp"]]
        fight.play("add Ann side=party hp=500 deals=1\nstart\ndamage foes 20")
    assert 0 < len(left) < 5
    found = json.loads(lab.run("simulate", "--fight", "Ford", "--fights", 50, "--json"))
    # Ann takes off 1 HP a turn, so her turns count the goblins' HP.
    assert found["combatants"]["Ann"]["turns"] == pytest.approx(sum(left))
    assert len(found["combatants"]) == len(left) + 1


def test_an_attack_that_is_written_in_after_the_start_is_used():
    fight = "rules dnd5e;add Ann hp=9;add Orc hp=9 deals=3;start;damage Ann 4;set Ann,Orc hit=65% deals=1d8"
    ann, orc = (who.given for who in studied(fight).combatants)
    assert (ann["hp"], ann["hit"], ann["deals"], orc["deals"]) == (9, "65%", "1d8", "3")
