import pytest

import whosup
from whosup.rulebook import Rulebook
from whosup.rules.load import builtin_names, builtin_text
from whosup.store.database import Database
from whosup.store.groups import Groups
from whosup.web.workshop.runner import Runner


def keep(evening, group, rule, party=True, **sheets):
    evening.gm.ok("/library/group", group=group, party=party, rule=rule)
    for name, stats in sheets.items():
        evening.gm.ok("/library/sheet", group=group, name=name, stats=stats)


def kept(group="Crew"):
    with Database() as database:
        return {sheet.name: sheet.stats for sheet in Groups(database).require(group).sheets}


def prepare(evening, name, rule="dnd5e"):
    return evening.gm.ok("/new", rule=rule, name=name, party="Crew")


@pytest.fixture
def crew(evening):
    keep(evening, "Crew", "dnd5e", Hua={"hp": "10"}, Bo={"hp": "8"})
    prepare(evening, "Alley")


def test_hp_carry_from_fight_to_fight_until_a_rest(evening, crew):
    evening.play("start; damage Hua 4; damage Bo 3; undo; end")
    prepare(evening, "Second")
    hua = evening.fight("Second")["combatants"]["Hua"]
    assert (hua["hp"], hua["max_hp"], hua["side"], evening.hp("Bo", "Second")) == (6, 10, "party", 8)
    evening.gm.ok("/library/rest", group="crew")
    evening.play("set Hua ac=5; note Loot; undo; undo; undo")
    prepare(evening, "Third")
    assert (evening.hp("Hua", "Third"), evening.hp("Hua")) == (10, 6)


def test_a_fight_prepared_ahead_starts_with_the_present_hp_in_one_undo(evening, crew):
    prepare(evening, "Later")
    evening.play("start; damage Hua 4")
    evening.play("start", "Later")
    assert evening.hp("Hua", "Later") == 6
    evening.play("undo", "Later")
    assert (evening.hp("Hua", "Later"), kept()["Hua"]["hp"]) == (10, "6")
    evening.play("set Bo hp=2; start", "Later")
    assert (evening.hp("Hua", "Later"), evening.hp("Bo", "Later")) == (6, 2)


def test_how_deadly_it_is_goes_by_the_present_hp(evening, crew, monkeypatch):
    later = prepare(evening, "Later")["go"].rpartition("/")[2]
    evening.play("start; damage Hua 4")
    benches = []
    monkeypatch.setattr(Runner, "start", lambda self, task, study, bench, options: benches.append(bench))
    evening.gm.ok(f"/workshop/deadly?fight={later}")
    assert [entrant.stats["hp"] for entrant in benches[0].lineup.entrants] == [6, 8]


def test_wounds_and_names_reach_the_party_from_the_prompt_too(evening, crew):
    prepare(evening, "Later")
    with whosup.Fight("Alley") as alley, whosup.Fight("Later") as later:
        alley.play("start\nrename Hua Mei\ndamage Mei 3\ndamage Bo 1")
        with pytest.raises(whosup.Refused):
            alley.play("damage Bo 5\nnonsense")
        later.play("start")
    assert kept() == {"Mei": {"hp": "7", "max_hp": "10"}, "Bo": {"hp": "7", "max_hp": "8"}}
    assert evening.hp("Bo", "Later") == 7


def test_preparing_touches_nothing_on_the_table(evening, crew):
    keep(evening, "Orcs", "dnd5e", party=False, Orc={"hp": "2d8", "copies": "3"})
    evening.play("start")
    before, phone = evening.fight(), evening.phone("Hua")
    screen = phone.screen("/play/live")
    prepare(evening, "Later")
    evening.gm.ok(f"{evening.path('Later')}/bring", group="Orcs")
    evening.play("damage Hua 9; rename Hua Mei", "Later")
    evening.gm.ok("/library/rest", group="Crew")
    assert evening.fight() == before
    evening.drain(screen)
    assert not any("Orc" in message or "Mei" in message for message in screen.messages)


def test_a_rest_clears_wounds_taken_under_another_rule(evening):
    keep(evening, "Crew", "dnd5e", Hua={"hp": "10"})
    evening.play("rules sr-roundless; add Hua side=party reaction=5 dice=1")
    evening.gm.ok(f"{evening.path()}/bring", group="Crew")
    evening.play("damage Hua 2 track=stun; heal Hua 2 track=stun")
    assert kept() == {"Hua": {"hp": "10"}}
    evening.play("damage Hua 3 track=stun; damage Hua 1")
    assert kept() == {"Hua": {"hp": "9", "max_hp": "10", "stun": "3"}}
    evening.gm.ok("/library/sheet", group="Crew", was="Hua", name="Hua", stats={"hp": "12"})
    evening.gm.ok("/library/rest", group="Crew")
    assert kept() == {"Hua": {"hp": "12", "max_hp": "12"}}


def test_a_characters_hp_are_rolled_once_and_a_foes_each_time(evening):
    keep(evening, "Crew", "dnd5e", Hua={"hp": "1000d1000"})
    prepare(evening, "Alley")
    assert kept()["Hua"]["hp"] == str(evening.hp("Hua"))
    evening.play("add Orc hp=3d6; damage Orc 2")
    evening.gm.ok(f"{evening.path()}/keep", group="Orcs", party=False)
    assert kept("Orcs")["Orc"]["hp"] == "3d6"


def test_under_another_rule_what_is_left_out_is_listed(evening):
    evening.play("rules adnd-roundless; add Hua side=party hp=9 dex=16; learn Hua Sleep cast time=1")
    evening.gm.ok(f"{evening.path()}/keep", group="Crew", party=True)
    assert prepare(evening, "Plain")["say"] == "This rule has no use for dex, time."
    assert evening.play("start; act Sleep", "Plain")["log"]
    evening.play("rules sr-roundless; add Ganger reaction=1 dice=1; learn Ganger Burst complex", "Docks")
    evening.gm.ok(f"{evening.path('Docks')}/keep", group="Gang", party=False)
    brought = evening.gm.ok(f"{evening.path('Plain')}/bring", group="Gang")
    assert brought["say"] == "This rule has no use for Burst, dice, reaction."
    refused = evening.gm.post("/new", json={"rule": "sr-roundless", "name": "Lost", "party": "Crew"})
    assert "Hua of Crew cannot join under this rule: Hua needs reaction=" in refused.json()["detail"]
    assert "Lost" not in whosup.SavedFights().names()


def test_a_weapon_takes_the_new_rules_speed_or_is_left_out(evening):
    evening.play('rules adnd2e; add Hua side=party hp=9 weapon="battle axe"; add Bo side=party weapon=dagger')
    evening.gm.ok(f"{evening.path()}/keep", group="Crew", party=True)
    before = kept()
    with Database() as database:
        mine = builtin_text("adnd2e").replace("battle axe", "poleaxe").replace("dagger = 2", "dagger = 9")
        Rulebook(database).save("mine", mine)
    assert prepare(evening, "Mine", "mine")["say"] == 'This rule has no use for weapon="battle axe".'
    assert [stats["speed"] for stats in evening.fight("Mine")["combatants"].values()] == [7, 9]
    assert kept() == before


def test_reinforcements_number_on_and_keep_their_named_attacks(evening):
    evening.play("rules dnd5e; add Orc hp=5 copies=2 alias=Brute; add Chief hp=9; learn Chief Roar")
    evening.play("add Rat hp=2 copies=3 mob=yes; learn Rat Gnaw; split Rat 2; damage Rat 1")
    evening.gm.ok(f"{evening.path()}/keep", group="Den", party=False)
    evening.play("rules dnd5e", "Again")
    for _ in range(2):
        evening.gm.ok(f"{evening.path('Again')}/bring", group="Den")
    there = evening.fight("Again")["combatants"]
    names = [*(f"Orc {n}" for n in range(1, 5)), "Chief", "Chief 1", *(f"Rat {n}" for n in range(1, 7))]
    assert sorted(there) == sorted(names)
    assert (there["Orc 4"]["alias"], there["Rat 6"]["hp"]) == ("Brute 4", 2)
    assert evening.play("forget Chief 1 Roar; forget Rat 6 Gnaw; forget Rat 1 Gnaw", "Again")["log"]


def test_a_sheet_is_checked_by_its_rule(evening, crew):
    for more, cause in (
        ({"name": "Cy", "stats": {"hp": "many"}}, "whole number"),
        ({"name": "Cy", "stats": {"hq": "3"}}, "no stat"),
        ({"name": "bo", "was": "Hua"}, "already in Crew"),
        ({"name": " "}, "empty"),
    ):
        assert cause in evening.gm.post("/library/sheet", json={"group": "Crew", **more}).json()["detail"]
    evening.gm.ok("/library/delete", group="Crew", name="Bo")
    assert list(kept()) == ["Hua"]
    evening.gm.ok("/library/delete", group="Crew")
    assert evening.play("start; damage Hua 1")["log"]
    assert "Crew" not in evening.gm.page("/library")


def test_every_rules_example_sets_up_starts_and_can_be_kept_and_brought_back(evening):
    start_page = evening.gm.page("/")
    for rule in builtin_names():
        assert f'name="rule" value="{rule}"' in start_page
        example = evening.gm.ok("/new", rule=rule, name=rule, example=True)["go"]
        cast = evening.fight(rule)["combatants"]
        assert {stats["side"] for stats in cast.values()} >= {"party", "foes"}
        again = evening.gm.ok("/new", rule=rule, name=f"{rule} again")["go"]
        for party in (True, False):
            evening.gm.ok(f"{example}/keep", group=f"{rule} {party}", party=party)
            assert evening.gm.ok(f"{again}/bring", group=f"{rule} {party}") == {}
        assert evening.fight(f"{rule} again")["combatants"] == cast
        started = evening.play("start", rule)
        assert started["up"] or started["phase"] in ("bids", "declare")
        assert next(iter(cast)) in evening.gm.page(example)


def test_a_group_keeps_its_rule_when_that_is_saved_again_in_capitals(evening):
    with Database() as database:
        Rulebook(database).save("mine", builtin_text("sr2"))
        keep(evening, "Crew", "mine")
        Rulebook(database).save("Mine", builtin_text("sr2"))
    assert "reaction" in evening.gm.page("/library/sheet?group=Crew")
