"""Nothing that the GM does before the start reaches the players, unless it is about the party."""

import pytest
from playing import play, row, seen

from whosup.engine.viewer import DISPLAY

RULES = ["dnd5e", "adnd-roundless", "hp-bid"]


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    "preparation",
    [
        "add Strahd hp=9; remove Strahd",
        "add Strahd hp=9 side=party; damage Strahd 2; remove Strahd",
        "add Strahd hp=9 side=party; damage Strahd 9; set Strahd side=foes alias=Count",
        "add Strahd hp=9 copies=4 mob=yes; remove Strahd 4; set Strahd alias=Count",
        "add Strahd hp=9 copies=4 mob=yes alias=Count; split Strahd 2; rejoin Strahd 2",
        "add Strahd hp=9 alias=Count; damage Strahd 9; heal Strahd 9",
        "add Strahd hp=9 alias=Count; effect Strahd,Ana Charmed; clear Strahd",
        "add Strahd hp=9; effect Ana Charmed until end of Strahd; remove Strahd",
    ],
)
def test_preparation_is_not_in_the_players_log_or_view(rule, preparation):
    fight = play(f"rules {rule}; add Ana side=party hp=9; damage Ana 1; {preparation}")
    for command in ("note Before", "start", "undo", "redo"):
        play(command, fight)
        log = fight.log(players=True)
        prepared = log[: log.index("The fight starts")] if "The fight starts" in log else log
        assert prepared[1:] == ["Ana joins", "Ana takes 1 damage (HP 8/9)"]
        assert "Strahd" not in repr((log, seen(fight, DISPLAY)))


def test_a_foe_who_joins_or_leaves_after_the_start_is_told_of():
    log = play("rules dnd5e; add Ana side=party; add Rat; start; add Orc; remove Rat").log(players=True)
    assert {"Orc joins", "Rat is removed"} <= set(log)
    assert "Rat joins" not in log


def test_changing_sides_after_the_start_does_not_open_the_preparation():
    fight = play("rules dnd5e; add Ana side=party; add Orc hp=9; damage Orc 9; start; set Orc side=party")
    assert not [line for line in fight.log(players=True) if "Orc" in line]


def test_an_effect_names_the_foe_it_waits_for_once_the_fight_has_started():
    fight = play("rules dnd5e; add Ana side=party; add Orc; effect Ana Dazed until end of Orc; start")
    assert row(fight, "Ana", DISPLAY).effects[0].until == "until the end of Orc's turn"


def test_revealing_a_foe_does_not_reveal_what_they_did_while_hidden():
    fight = play("rules dnd5e; add Spy hidden=yes roll=20; add Ann side=party roll=5; start; act; act")
    told = play("set Spy hidden=no; act", fight).log(players=True)
    assert sum("Spy" in line for line in told) == 1
