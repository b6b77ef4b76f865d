import re

import pytest

import whosup
from whosup.campaign.rulebook import Rulebook
from whosup.rules.reading import builtin_names, builtin_text
from whosup.store.database import Database
from whosup.store.library import Library
from whosup.web.workshop.runner import Runner


def keep(evening, group, rule, party=True, **sheets):
    evening.gm.ok("/library/group", group=group, party=party, rule=rule)
    for name, stats in sheets.items():
        evening.gm.ok("/library/sheet", group=group, name=name, stats=stats)


def kept(group="Crew"):
    with Database() as database:
        return {c.name: c.stats | (c.health or [{}])[0] for c in Library(database).require(group).characters}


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
    assert (evening.hp("Hua", "Later"), kept()["Hua"]["hp"]) == (10, 6)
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
    assert kept() == {"Mei": {"hp": 7, "max_hp": 10}, "Bo": {"hp": 7, "max_hp": 8}}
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


@pytest.mark.parametrize(
    ("path", "change"),
    [("rest", {}), ("sheet", {"was": "Hua", "name": "Hua", "stats": {"hp": "10"}})],
)
def test_phones_leave_an_ended_fight_once_the_library_has_other_hp(evening, crew, path, change):
    evening.play("start; damage Hua 4; end")
    phone = evening.phone("Hua")
    screen = phone.screen("/play/live")
    evening.gm.ok("/library/sheet", group="Crew", was="Hua", name="Hua", stats={"ac": "15"})
    assert phone.send_command("heal 1").status_code == 200
    evening.gm.ok(f"/library/{path}", group="Crew", **change)
    screen.until("no fight on the table")
    assert phone.send_command("damage 9").status_code == 422
    assert kept()["Hua"]["hp"] == 10
    prepare(evening, "Next")
    screen.until("Getting ready")


def test_an_ended_fight_stays_on_the_table_for_as_long_as_its_hp_are_true(evening, crew):
    evening.play("setting death_saves=yes; counter Hua Ki 3 refill=rest; start")
    evening.play("spend Hua Ki; spend Hua Reaction; damage Hua 10; damage Hua 1; end")
    phone = evening.phone("Hua")
    evening.gm.ok("/library/delete", group="Crew", was="Bo")
    assert "no fight on the table" not in phone.page("/play")
    for _ in range(2):
        evening.gm.ok("/library/rest", group="Crew")
        assert "no fight on the table" in phone.page("/play")
        evening.play("undo")
        assert "Round 1" in phone.page("/play")
        evening.play("end")


@pytest.mark.parametrize(
    ("orcs", "kept_orc", "name"),
    [
        ("", {}, "Orc 3"),
        ("hidden=yes", {}, "Orc"),
        ("alias=Shape", {}, "Orc"),
        ("", {"alias": "Monk"}, "Orc"),
    ],
)
def test_a_lone_foe_is_numbered_only_if_that_tells_the_players_nothing(evening, orcs, kept_orc, name):
    keep(evening, "Foes", "dnd5e", party=False, Orc={"hp": "9"} | kept_orc)
    evening.play(f"rules dnd5e; add Orc copies=2 {orcs}; start")
    evening.gm.ok(f"{evening.path()}/bring", group="Foes", name="Orc")
    assert set(evening.fight()["combatants"]) == {"Orc 1", "Orc 2", name}


def test_a_new_group_is_offered_the_latest_rule_or_none(evening):
    def offered():
        forms = re.findall(r'data-post="/library/group".*?</form>', evening.gm.page("/library"), re.S)
        return [re.findall(r'value="([^"]*)" selected', form) for form in forms]

    assert offered() == [[""], [""]]
    keep(evening, "Crew", "gurps")
    assert offered() == [["gurps"], ["gurps"]]
    evening.play("rules dnd5e")
    assert offered() == [["dnd5e"], ["dnd5e"]]


def test_a_rest_clears_wounds_taken_under_another_rule(evening):
    keep(evening, "Crew", "dnd5e", Hua={"hp": "10"})
    evening.play("rules sr-roundless; add Hua side=party reaction=5")
    evening.gm.ok(f"{evening.path()}/keep", group="Crew", party=True, confirmed=True)
    evening.play("start; damage Hua 2 track=stun; heal Hua 2 track=stun")
    hua = {"side": "party", "reaction": 5}
    assert kept() == {"Hua": hua | {"hp": 10, "max_hp": 10}}
    evening.play("damage Hua 3 track=stun; damage Hua 1")
    assert kept() == {"Hua": hua | {"hp": 9, "max_hp": 10, "stun": 3}}
    evening.gm.ok("/library/sheet", group="Crew", was="Hua", name="Hua", stats={"hp": "12"})
    evening.gm.ok("/library/rest", group="Crew")
    assert kept() == {"Hua": hua | {"hp": 12, "max_hp": 12}}


def test_a_characters_hp_are_rolled_once_and_a_foes_each_time(evening):
    keep(evening, "Crew", "dnd5e", Hua={"hp": "1000d1000"})
    prepare(evening, "Alley")
    assert kept()["Hua"]["hp"] == evening.hp("Hua")
    evening.play("add Orc hp=3d6; damage Orc 2")
    evening.gm.ok(f"{evening.path()}/keep", group="Orcs", party=False)
    assert kept("Orcs")["Orc"]["hp"] == "3d6"


def test_under_another_rule_what_is_left_out_is_listed(evening):
    evening.play("rules adnd-roundless; add Hua side=party hp=9 dex=16; learn Hua Sleep cast time=1")
    evening.gm.ok(f"{evening.path()}/keep", group="Crew", party=True)
    assert (
        prepare(evening, "Plain")["say"]
        == "This rule does not use some stats, which were left out: dex, time."
    )
    assert evening.play("start; act Sleep", "Plain")["log"]
    evening.play("rules sr-roundless; add Ganger reaction=1 dice=1; learn Ganger Burst complex", "Docks")
    evening.gm.ok(f"{evening.path('Docks')}/keep", group="Gang", party=False)
    brought = evening.gm.ok(f"{evening.path('Plain')}/bring", group="Gang")
    assert (
        brought["say"]
        == "Added Ganger. This rule does not use some stats, which were left out: Burst, dice, reaction."
    )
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
    assert (
        prepare(evening, "Mine", "mine")["say"]
        == 'This rule does not use some stats, which were left out: weapon="battle axe".'
    )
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
    evening.gm.ok("/library/delete", group="Crew", was="Bo")
    assert list(kept()) == ["Hua"]
    evening.gm.ok("/library/delete", group="Crew")
    assert evening.play("start; damage Hua 1")["log"]
    assert "<h3>Crew" not in evening.gm.page("/library")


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
            assert "no use" not in evening.gm.ok(f"{again}/bring", group=f"{rule} {party}")["say"]
        assert evening.fight(f"{rule} again")["combatants"] == cast
        started = evening.play("start", rule)
        assert started["up"] or started["phase"] in ("bids", "declare", "pick")
        assert next(iter(cast)) in evening.gm.page(example)


def test_a_group_keeps_its_rule_when_that_is_saved_again_in_capitals(evening):
    with Database() as database:
        Rulebook(database).save("mine", builtin_text("sr2"))
        keep(evening, "Crew", "mine")
        Rulebook(database).save("Mine", builtin_text("sr2"))
    assert "reaction" in evening.gm.page("/library/sheet?group=Crew")


def health(name, group="Crew"):
    with Database() as database:
        return [(own["hp"], own["max_hp"]) for own in Library(database).require(group).require(name).health]


def refused(evening, path, **body):
    response = evening.gm.post(path, json=body)
    assert response.status_code == 422
    return response.json()["detail"]


def undo_latest_deletion(evening):
    latest = re.search(r'name="deletion" value="(\d+)"', evening.gm.page("/library"))[1]
    evening.gm.ok("/library/restore", deletion=latest)
    return latest


@pytest.mark.parametrize(
    ("typed", "rested"),
    [
        ([{"hp": "30"}, {"hp": "21"}], 30),
        ([{"hp": "12/15"}], 15),
        ([{"max_hp": "15"}, {"hp": "0"}], 15),
        ([{"hp": "30"}, {"max_hp": "20"}], 20),
        ([{"hp": "30"}, {"hp": "35"}], 35),
    ],
)
def test_a_rest_brings_back_the_maximum(evening, typed, rested):
    keep(evening, "Crew", "dnd5e", Bo={})
    for stats in typed:
        evening.gm.ok("/library/sheet", group="Crew", was="Bo", name="Bo", stats=stats)
    evening.gm.ok("/library/rest", group="Crew")
    assert health("Bo") == [(rested, rested)]


def test_an_imported_weapon_is_shown_and_kept(evening):
    keep(evening, "Crew", "adnd-roundless")
    preview = evening.gm.ok("/roster?group=Crew", text="Name,HP,Weapon\nBo,9,Short Bow +1")["open"]
    evening.gm.ok(f"{preview}/import")
    assert re.search(
        '<option selected value="short bow"', evening.gm.page("/library/sheet?group=Crew&name=Bo")
    )
    evening.gm.ok("/library/sheet", group="Crew", was="Bo", name="Bo", stats={"dex": "12"})
    assert kept()["Bo"].items() >= {"weapon": "short bow", "speed": 7, "plus": 1}.items()


def test_keeping_passes_on_only_what_the_fight_changed(evening):
    evening.play("rules adnd-roundless; add Hua side=party hp=9 dex=16 ac=5; learn Hua Sleep cast time=2")
    evening.gm.ok(f"{evening.path()}/keep", group="Crew", party=True)
    prepare(evening, "Plain")
    evening.gm.ok("/library/sheet", group="Crew", was="Hua", name="Hua", stats={"ac": "3", "hp": "7"})
    evening.play("set Hua bonus=2", "Plain")
    evening.gm.ok(f"{evening.path('Plain')}/keep", group="Crew", party=True)
    assert kept()["Hua"] == {"side": "party", "dex": 16, "ac": 3, "bonus": 2, "hp": 7, "max_hp": 9}
    prepare(evening, "Back", "adnd-roundless")
    evening.play("roll Hua 1; start; act Sleep", "Back")
    assert evening.fight("Back")["turns"][0]["lands"] == 2


@pytest.mark.parametrize("party", [True, False])
def test_keeping_strangers_under_a_name_that_is_taken_asks_first(evening, party):
    side = "party" if party else "foes"
    for fight, hp in (("One", 9), ("Two", 4)):
        evening.play(f"rules dnd5e; add Bo hp={hp} side={side}; add {fight} side={side}", fight)
        answer = evening.gm.ok(f"{evening.path(fight)}/keep", group="Crew", party=party)
    assert "replaces the kept <b>Bo</b>" in evening.gm.page(answer["open"])
    assert (list(kept()), kept()["Bo"]["hp"]) == (["Bo", "One"], 9)
    evening.gm.ok(f"{evening.path('Two')}/keep", group="Crew", party=party, confirmed=True)
    undo_latest_deletion(evening)
    assert {name: stats.get("hp") for name, stats in kept().items()} == {
        "Bo": 4,
        "One": None,
        "Two": None,
        "Bo 2": 9,
    }


def test_a_deletion_takes_only_what_was_opened_and_can_be_undone(evening, crew):
    assert "not in Crew" in refused(evening, "/library/delete", group="Crew", name=" ")
    evening.gm.ok("/library/delete", group="Crew", was="Hua", name="Bo")
    evening.play("start; damage Bo 1")
    assert list(kept()) == ["Bo"]
    assert "already been restored" in refused(
        evening, "/library/restore", deletion=undo_latest_deletion(evening)
    )
    evening.gm.ok("/library/delete", group="Crew")
    undo_latest_deletion(evening)
    evening.play("damage Hua 1")
    assert (health("Hua"), health("Bo")) == ([(9, 10)], [(7, 8)])


def test_a_group_is_renamed_but_never_made_twice(evening, crew):
    keep(evening, "Wolves", "sr2", party=False)
    assert "already" in refused(evening, "/library/group", group="wolves", party=False, rule="dnd5e")
    assert "already" in refused(evening, "/library/edit", group="Crew", name="WOLVES")
    assert "reaction" in evening.gm.page("/library/sheet?group=Wolves")
    evening.gm.ok("/library/edit", group="Crew", name="Company")
    evening.gm.ok("/library/sheet", group="Company", was="Hua", name="Mei")
    evening.play("start; damage Hua 1")
    assert health("Mei", "Company") == [(9, 10)]


@pytest.mark.parametrize("mob", ["yes", "no"])
def test_each_copy_carries_its_own_wounds(evening, mob):
    keep(evening, "Crew", "dnd5e", Guard={"hp": "8", "copies": "2", "mob": mob})
    prepare(evening, "Alley")
    evening.play("start; damage Guard 2 3")
    prepare(evening, "Later")
    assert [evening.hp(f"Guard {number}", "Later") for number in (1, 2)] == [8, 5]
    evening.gm.ok("/library/rest", group="Crew")
    assert health("Guard") == [(8, 8), (8, 8)]


def test_two_paused_fights_pass_on_changes_and_undo_takes_back_just_those(evening, crew):
    prepare(evening, "Other")
    evening.play("start")
    evening.play("start; damage Hua 7", "Other")
    seen = []
    for command in ("damage Hua 1", "damage Hua 6", "undo", "redo", "undo", "undo"):
        evening.play(command)
        seen.append(kept()["Hua"]["hp"])
    assert seen == [2, 0, 2, 0, 2, 3]


def test_an_undo_cannot_take_back_a_rest(evening, crew):
    evening.play("start; damage Hua 6; heal Hua 4")
    evening.gm.ok("/library/rest", group="Crew")
    evening.play("undo")
    assert health("Hua") == [(10, 10)]


def test_a_fight_changes_the_library_only_once_it_has_started(evening, crew):
    evening.play("damage Hua 3; rename Bo Cy")
    assert (list(kept()), health("Hua")) == (["Hua", "Bo"], [(10, 10)])
    evening.play("start")
    assert (evening.hp("Hua"), health("Hua")) == (7, [(7, 10)])
    evening.play("undo")
    assert health("Hua") == [(10, 10)]


def test_bringing_is_one_undo_and_says_when_nobody_was_added(evening, crew):
    assert "Already in the fight: Hua, Bo" in refused(evening, f"{evening.path()}/bring", group="Crew")
    evening.play("rules dnd5e", "Later")
    evening.gm.ok(f"{evening.path('Later')}/bring", group="Crew")
    evening.play("undo", "Later")
    assert evening.fight("Later")["combatants"] == {}
    evening.play("add Orc hp=10; start; damage Orc 5", "Later")
    assert health("Hua") == [(10, 10)]


def test_wounds_carry_from_an_imported_fight_or_the_gm_is_told(evening, crew):
    evening.play("start; damage Hua 1")
    exported = evening.gm.get(f"{evening.path()}/export").content
    evening.gm.ok(f"{evening.path()}/delete")
    assert evening.gm.post("/uploads/fight", content=exported).json()["say"] == "Imported as Alley."
    evening.play("damage Hua 2")
    assert health("Hua") == [(7, 10)]
    evening.gm.ok("/library/delete", group="Crew")
    said = evening.gm.post("/uploads/fight", content=exported).json()["say"]
    assert "The wounds of Hua, Bo will not reach the library" in said


@pytest.mark.parametrize("start", ["start; ", ""])
def test_a_level_entered_in_the_fight_and_on_the_sheet_is_gained_once(evening, crew, start):
    evening.gm.ok("/library/sheet", group="Crew", was="Hua", name="Hua", stats={"hp": "16", "max_hp": "16"})
    evening.play(f"{start}set Hua hp=16 max_hp=16")
    evening.gm.ok(f"{evening.path()}/keep", group="Crew", party=True)
    assert kept()["Hua"] == {"hp": 16, "max_hp": 16}


@pytest.mark.parametrize(
    ("command", "hp", "most"),
    [("set Hua hp=16 max_hp=16", 13, 16), ("set Hua max_hp=8", 7, 8), ("set Hua hp=4 max_hp=5", 4, 5)],
)
def test_a_new_maximum_leaves_the_wounds_of_another_fight(evening, crew, command, hp, most):
    prepare(evening, "Other")
    evening.play("start")
    evening.play("start; damage Hua 3", "Other")
    evening.play(command)
    assert kept()["Hua"] == {"hp": hp, "max_hp": most}
    evening.play("undo")
    assert kept()["Hua"] == {"hp": 7, "max_hp": 10}


def test_a_name_changed_while_preparing_is_kept_when_the_gm_asks(evening, crew):
    evening.play("rename Hua Mei")
    assert list(kept()) == ["Hua", "Bo"]
    evening.gm.ok(f"{evening.path()}/keep", group="Crew", party=True)
    assert list(kept()) == ["Mei", "Bo"]


def test_keeping_says_where_the_library_differs_from_the_fight(evening):
    keep(evening, "Crew", "dnd5e", Hua={"hp": "10"}, Mule={"hp": "6", "copies": "2"})
    prepare(evening, "Alley")
    evening.play("start; damage Hua 4; set Mule 2 ac=15")
    evening.gm.ok("/library/rest", group="Crew")
    said = evening.gm.ok(f"{evening.path()}/keep", group="Crew", party=True)["say"]
    assert "Hua has 10 HP there" in said
    assert "The copies of Mule differ" in said


def test_a_sheet_adds_sets_and_removes_counters_and_keeps_notes(evening, crew):
    sheet = {"group": "Crew", "was": "Hua", "name": "Hua"}
    arrows = {"new title 0": "Arrows", "new most 0": "20", "new left 0": "12", "new refill 0": "never"}
    spells = {"new title 1": "Level 1", "new most 1": "4", "new refill 1": "rest", "new refill 2": "rest"}
    evening.gm.ok("/library/sheet", **sheet, stats=arrows | spells, notes="Fears\r\nspiders")
    assert "Arrows 12/20, Level 1 4/4" in evening.gm.page("/library")
    page = evening.gm.page("/library/sheet?group=Crew&name=Hua")
    assert ('name="counter left arrows" value="12"' in page, ">Fears\nspiders<" in page) == (True, True)
    for stats, cause in (
        ({"counter left arrows": "21"}, "holds at most 20"),
        ({"counter most arrows": "lots"}, "whole number"),
        ({"new title 0": "Ki"}, "needs a number"),
        ({"new most 0": "3"}, "title is empty"),
        ({"counter refill arrows": "weekly"}, "kind of refill"),
    ):
        assert cause in refused(evening, "/library/sheet", **sheet, stats=stats)
    assert "limit of 10,000" in refused(evening, "/library/sheet", **sheet, notes="x" * 10_001)
    changes = {"counter remove arrows": "yes", "counter left level 1": "1"}
    evening.gm.ok("/library/sheet", **sheet, stats=changes)
    evening.play("start")
    assert evening.fight()["counters"]["Hua"] == {"Reaction": 1, "Level 1": 1}


def test_a_rest_leaves_the_dead_as_they_are_and_says_how_to_raise_them(evening):
    keep(evening, "Crew", "dnd5e", Hua={"hp": "10"}, Bo={"hp": "8"}, Cy={"hp": "6"}, Di={"hp": "4"})
    prepare(evening, "Alley")
    # Bo's 8 left over reach his maximum. Cy is dying and Di is stable, and both recover.
    evening.play("setting death_saves=yes; start; damage Hua 4; damage Bo 16; damage Cy 6; damage Di 4")
    evening.play("set Di successes=3")
    assert evening.gm.ok("/library/rest", group="Crew")["say"] == (
        "Crew has rested. Still dead: Bo. To bring someone back, open their sheet and give them HP."
    )
    assert {name: has["hp"] for name, has in kept().items()} == {"Hua": 10, "Bo": 0, "Cy": 6, "Di": 4}
    for path in ("/library", "/library/search?typed=o", "/library/more?group=Crew&skip=0"):
        assert re.findall(r'<b>(\w+) <span class="tag warn">dead<', evening.gm.page(path)) == ["Bo"]
    evening.gm.ok("/library/sheet", group="Crew", was="Bo", name="Bo", stats={"hp": "1"})
    assert evening.gm.ok("/library/rest", group="Crew")["say"] == "Crew: everyone is rested."
    assert kept()["Bo"]["hp"] == 8


def test_a_killing_blow_can_still_be_undone_after_a_rest(evening):
    keep(evening, "Crew", "gurps", Hua={"hp": "10"}, Bo={"hp": "8"}, Cy={"hp": "6"})
    prepare(evening, "Alley", "gurps")
    # Death comes at five times the maximum below 0, which Hua misses by 1.
    evening.play("start; damage Hua 59; damage Cy 36; damage Bo 48")
    assert "Still dead: Bo, Cy." in evening.gm.ok("/library/rest", group="Crew")["say"]
    assert [has["hp"] for has in kept().values()] == [10, -40, -30]
    evening.play("undo")
    assert [has["hp"] for has in kept().values()] == [10, 8, -30]
