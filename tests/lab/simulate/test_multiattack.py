"""Several attacks in one turn, and targets with no AC."""

import re
from types import SimpleNamespace

import pytest
from simulating import Maker, cast_of, check_against_the_engine, on_engine

from whosup import Refused
from whosup.lab.reports.simulate_report import simulation_report
from whosup.lab.simulate.run import simulate
from whosup.web.workshop import studies

WYRM = "learn Wyrm Bite deals=10;learn Wyrm Claw deals=3"
PLAYERS = pytest.mark.parametrize("play", [simulate, on_engine])


def lost(outcome):
    return {name: tally["lost_to_blows"] for name, tally in outcome.tallies.items() if name != "Wyrm"}


@PLAYERS
@pytest.mark.parametrize("rule", ["dnd5e", "hp-bid", "sr5", "sr-roundless"])
def test_a_bite_and_two_claws_land_in_every_turn(play, rule):
    quick = "reaction=5" if rule.startswith("sr") else ""
    wyrm = f'add Wyrm hp=9 {quick} does="Bite + Claw+claw";{WYRM}'
    outcome = play(cast_of(f"rules {rule};add Ann side=party hp=160 {quick};{wyrm}"), 1, 1)
    assert outcome.wins["foes"] == 1
    assert outcome.tallies["Wyrm"]["turns"] == 160 / (10 + 3 + 3)


@PLAYERS
def test_each_attack_finds_a_target_who_still_stands(play):
    party = "add Ann side=party hp=4;add Bo side=party hp=50"
    wyrm = f'add Wyrm hp=9 bonus=30 target=first does="Bite + Claw + Claw";{WYRM}'
    assert lost(play(cast_of(f"rules dnd5e;{party};{wyrm}", cap=1), 1, 1)) == {"Ann": 4, "Bo": 6}


@PLAYERS
def test_commas_still_part_one_turn_from_the_next(play):
    wyrm = f'add Wyrm hp=9 reaction=5 does="Claw + Claw, Bite";{WYRM}'
    outcome = play(cast_of(f"rules sr-roundless;add Ann side=party hp=22 reaction=5;{wyrm}"), 1, 1)
    assert outcome.tallies["Wyrm"]["turns"] == 3


@pytest.mark.parametrize(
    ("does", "dealt"), [("Axe +1", 5), ("Axe +1 + Axe +1", 10), ("Hook + Line", 7), ("attack + attack", 2)]
)
def test_a_plus_in_a_title_stays_in_it(does, dealt):
    titles = 'learn Wyrm "Axe +1" deals=5;learn Wyrm "Hook + Line" deals=7'
    fight = f'rules dnd5e;add Ann side=party hp=99;add Wyrm hp=9 bonus=30 deals=1 does="{does}";{titles}'
    assert lost(simulate(cast_of(fight, cap=1), 1, 1)) == {"Ann": dealt}


@pytest.mark.parametrize(
    ("does", "cause"),
    [("Bite + Clow", "Clow"), ("Bite +", "on each side"), ("+".join(["Claw"] * 21), "at most 20 attacks")],
)
def test_a_mistake_is_named(does, cause):
    with pytest.raises(Refused, match=cause):
        cast_of(f'rules dnd5e;add Ann side=party hp=9;add Wyrm hp=9 does="{does}";{WYRM}')


class Multiattackers(Maker):
    def fight(self, rule):
        def joined(pattern):
            actions = pattern[1].split(",")
            turns = (" + ".join([first, *self.choices(actions, k=self.randint(0, 3))]) for first in actions)
            return f'does="{",".join(turns)}"'

        return re.sub(r'does="([^"]*)"', joined, super().fight(rule))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("clock", ["count", "rounds"])
def test_the_kernels_and_the_engine_play_the_same_fights(clock, seed):
    maker = Multiattackers(seed)
    check_against_the_engine(maker.cast(maker.rule(clock)), 2, seed)


def test_simultaneous_turns_make_all_their_attacks():
    pair = 'add A side=party copies=2 hp=3 deals=d3 does="attack + attack";add B copies=2 hp=3 deals=d3'
    check_against_the_engine(cast_of(f"rules labyrinth-lord;{pair};add C side=wolves hp=2 deals=3"), 30, 1)


def test_a_duel_adds_up_the_attacks_of_a_turn(lab):
    """The wyrm wins only if both of its attacks hit in its one turn."""
    wyrm = 'add Wyrm hp=1 bonus=30 hit=50% deals=1 does="attack + attack"'
    assert lab.json("duel", f"rules dnd5e;{wyrm};add Ann hp=2 deals=1")["win"] == pytest.approx(1 / 4)


def test_how_deadly_uses_the_attacks_on_the_board():
    """Ann has only learned hers. The wyrm goes first and takes 16 of her HP, and then she kills it."""
    ann = "add Ann side=party hp=99;learn Ann Shout;learn Ann Spear hit=100% deals=9"
    lineup = cast_of(f'rules dnd5e;{ann};add Wyrm hp=9 bonus=30 does="Bite + Claw + Claw";{WYRM}').lineup
    report = studies.deadly(SimpleNamespace(lineup=lineup), {}, lambda done, total: None)
    assert report.json["combatants"]["Ann"]["lost_to_blows"] == 16


def test_the_report_names_the_targets_who_have_no_ac():
    party = "add Ann side=party hp=9 deals=1;add Bo side=party hp=9 ac=15 deals=1"
    wyrm = 'add Wyrm hp=9 does="attack + Bite";learn Wyrm Bite hit="d20 + 4 >= target.ac" deals=2'

    def warnings(more):
        return simulation_report(simulate(cast_of(f"rules dnd5e;{party};{wyrm};{more}"), 1, 1), 1).warnings

    [warning] = warnings("")
    assert warning.startswith("No ac is given for Ann, so attacks on them count it as 0")
    assert warnings("set Ann ac=12") == []
