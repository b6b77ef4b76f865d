"""A party's counters and notes follow it from fight to fight, as its wounds do."""

import random
from contextlib import suppress

import pytest

import whosup
from whosup.campaign import groups
from whosup.campaign.bringing import bring
from whosup.campaign.keeping import Keeping
from whosup.campaign.rulebook import Rulebook
from whosup.campaign.table import Table
from whosup.rules.reading import builtin_text
from whosup.store.database import Database
from whosup.store.library import Library

GEAR = "counter Bo Arrows 20; counter Bo Ki 4 refill=rest; counter Bo Dodge 2 refill=round"
FULL = {"Arrows": 20, "Ki": 4, "Dodge": 2}


class Campaign:
    def __init__(self, database):
        self.database, self.library, self.rule = database, Library(database), "dnd5e"

    def keep(self, commands, group="Crew", party=True):
        table = self.fight(f"rules {self.rule}; {commands}", group=None)
        self.keep_again(table, group, party)
        return table

    def keep_again(self, table, group="Crew", party=True):
        Keeping(self.library, table.uid, table.history.board, group, party).save()

    def fight(self, commands="", group="Crew"):
        table = Table(self.database, f"Fight {len(whosup.SavedFights().names())}")
        if group:
            with table.changing():
                table.apply(f"rules {self.rule}")
                bring(table, self.library, kept := self.library.require(group), kept.characters)
        play(table, commands)
        return table

    def next_has(self, name="Bo", group="Crew"):
        return left(self.fight(group=group), name)

    def rest(self):
        groups.rest(self.library, self.library.require("Crew"), Rulebook(self.database).find(self.rule))

    def edit(self, stats=(), **rows):
        crew, rule = self.library.require("Crew"), Rulebook(self.database).find(self.rule)
        groups.save_sheet(self.library, crew, rule, "Bo", "Bo", dict(stats), rows, None)


def play(table, commands):
    table.play(commands.replace("; ", "\n"))


def summary(table):
    with whosup.Fight(table.name) as fight:
        return fight.summary()


def left(table, name="Bo"):
    """Without the reaction that the rule gives everyone."""
    return {title: n for title, n in summary(table)["counters"].get(name, {}).items() if title != "Reaction"}


def combatant(table, name):
    return next(who for who in table.history.board.combatants.values() if who.name == name)


@pytest.fixture
def campaign():
    with Database() as database:
        database.run("PRAGMA synchronous = OFF")
        yield Campaign(database)


@pytest.fixture
def crew(campaign):
    campaign.keep(f"add Bo side=party hp=10; {GEAR}")
    return campaign


def test_what_is_spent_stays_spent_and_a_rest_refills_all_but_the_arrows(crew):
    first = crew.fight(
        "start; spend Bo Arrows 3; spend Bo Ki 2; spend Bo Dodge; spend Bo Reaction; temp Bo 5"
    )
    second = summary(crew.fight())
    assert second["counters"]["Bo"] == {"Arrows": 17, "Ki": 2, "Dodge": 2, "Reaction": 1}
    assert second["combatants"]["Bo"]["temp_hp"] == 0
    play(first, "refill Bo Ki 1; spend Bo Arrows 2")
    crew.rest()
    assert crew.next_has() == FULL | {"Arrows": 15}
    # The rest did not touch the arrows, so their undo still counts.
    play(first, "undo; undo")
    assert crew.next_has() == FULL | {"Arrows": 17}


def test_two_paused_fights_pass_on_changes_and_never_overspend(crew):
    one, other = crew.fight("start"), crew.fight("start; spend Bo Arrows 15")
    seen = []
    for command in ("spend Bo Arrows 2", "spend Bo Arrows 9", "refill Bo Arrows 1", "undo", "undo", "redo"):
        play(one, command)
        seen.append(crew.next_has()["Arrows"])
    assert seen == [3, 0, 1, 0, 3, 0]
    assert left(other)["Arrows"] == 5


def test_a_prepared_fight_passes_on_nothing_until_it_starts_as_the_party_is_by_then(crew):
    later = crew.fight("spend Bo Arrows 1; counter Bo Rage 3 refill=rest; spend Bo Rage")
    assert crew.next_has() == FULL
    crew.fight("start; spend Bo Arrows 4; counter Bo Ki 0; counter Bo Potions 2 secret=yes")
    play(later, "start")
    due = {"Arrows": 15, "Dodge": 2, "Rage": 2, "Potions": 2}
    assert left(later) == crew.next_has() == due
    assert combatant(later, "Bo").counters["potions"].secret
    play(later, "undo")
    assert crew.next_has() == {"Arrows": 16, "Dodge": 2, "Potions": 2}
    play(later, "redo")
    assert crew.next_has() == due


def test_undoing_the_start_leaves_what_the_library_gave(crew):
    later = crew.fight()
    crew.edit(Wand={"most": "7", "left": "5", "refill": "never"})
    play(later, "start; undo")
    assert crew.next_has() == FULL | {"Wand": 5}


def test_undoing_a_new_size_gives_back_what_the_library_had(crew):
    paused = crew.fight("start")
    crew.edit(Arrows={"most": "40", "left": "35"})
    seen = []
    for command in ("counter Bo Arrows 30", "undo", "redo"):
        play(paused, command)
        seen.append(crew.next_has()["Arrows"])
    assert seen == [30, 35, 30]
    crew.edit(Arrows={"most": "50"})
    play(paused, "undo")
    assert crew.library.require("Crew").require("Bo").counters["arrows"].most == 50


def test_a_sheet_settles_only_what_was_changed_on_it(crew):
    paused = crew.fight("start; damage Bo 4; spend Bo Ki 1; spend Bo Arrows 5")
    crew.edit(Arrows={"left": "9"})
    play(paused, "undo; undo; undo")
    assert (crew.next_has(), combatant(crew.fight(), "Bo").given["hp"]) == (FULL | {"Arrows": 9}, 10)
    play(paused, "spend Bo Ki 3")
    crew.edit({"hp": "2"})
    play(paused, "undo")
    assert crew.next_has()["Ki"] == 4


def test_keeping_again_counts_nothing_twice_and_brings_the_notes(crew):
    table = crew.fight("spend Bo Arrows 2; notes Bo owes #3 the guild 5=gp")
    for command in ("start", "spend Bo Arrows 1", "undo", "undo", "start"):
        crew.keep_again(table)
        play(table, command)
    assert crew.next_has() == FULL | {"Arrows": 18}
    assert combatant(crew.fight(), "Bo").notes == "owes #3 the guild 5=gp"


def test_foes_join_with_full_counters_and_their_notes(campaign):
    wyrm = "add Wyrm hp=90; counter Wyrm Legend 3 refill=turn; counter Wyrm Breath 1; spend Wyrm Breath"
    rats = "add Rat hp=2 copies=2 mob=yes; counter Rat Spit 2; notes Rat Afraid of fire"
    campaign.keep(f"{wyrm}; {rats}", "Lair", party=False)
    lair = campaign.fight(group="Lair")
    assert (left(lair, "Wyrm"), left(lair, "Rat 2")) == ({"Legend": 3, "Breath": 1}, {"Spit": 2})
    assert [combatant(lair, name).notes for name in ("Wyrm", "Rat 2")] == ["", "Afraid of fire"]


def test_each_copy_spends_its_own_and_a_title_may_end_in_a_number(campaign):
    slots = 'counter party Level 5 refill=rest; counter party "Level 2" 3 refill=rest'
    campaign.keep(f'add Monk side=party copies=2 mob=yes; {slots}; spend "Monk 2" Level +2')
    table = campaign.fight()
    assert [left(table, f"Monk {n}") for n in (1, 2)] == [
        {"Level": 5, "Level 2": 3},
        {"Level": 3, "Level 2": 3},
    ]


def test_the_counters_that_a_rule_gives_are_carried_too(campaign):
    more = '[counters.Luck]\nmost = "bonus + 1"\nrefill = "rest"\n[counters.Torches]\nmost = 6\n'
    campaign.rule = Rulebook(campaign.database).save("mine", f"{builtin_text('dnd5e')}\n{more}").name
    campaign.keep("add Bo side=party bonus=2; start; spend Bo Luck; spend Bo Torches 2")
    assert campaign.next_has() == {"Luck": 2, "Torches": 4}
    campaign.edit(Torches={"left": "1"})
    campaign.rest()
    assert campaign.next_has() == {"Luck": 3, "Torches": 1}
    campaign.edit(Luck={"remove": "yes"})
    assert campaign.next_has() == {"Torches": 1}


@pytest.mark.parametrize(
    ("saves", "state"), [([], "dying"), (["success"] * 3, "stable"), (["failure"] * 3, "dead")]
)
def test_someone_at_0_hp_comes_into_the_next_fight_as_they_left_this_one(campaign, saves, state):
    campaign.rule = "dnd5e death_saves=yes"
    campaign.keep("add Bo side=party hp=10; add Cy side=party hp=10")
    ahead = campaign.fight()
    first = campaign.fight(
        "; ".join(["start; damage Bo 10", *(f"react Bo {save}; pass; pass" for save in saves)])
    )
    play(ahead, "start")
    assert [combatant(table, "Bo").state for table in (first, ahead, campaign.fight("start"))] == [state] * 3
    campaign.rule = "dnd5e"
    assert combatant(campaign.fight(), "Bo").down
    campaign.edit({"hp": "1"})
    campaign.rule = "dnd5e death_saves=yes"
    bo = combatant(campaign.fight("start; damage Bo 1"), "Bo")
    assert (bo.state, bo.given.get("successes", 0), bo.given.get("failures", 0)) == ("dying", 0, 0)


@pytest.mark.parametrize("seed", range(4))
def test_undo_then_redo_never_changes_the_librarys_counters(crew, seed):
    chance, tables = random.Random(seed), [crew.fight(), crew.fight()]
    commands = ["start", "undo", "redo", "spend Bo {} {}", "spend Bo {} {}", "refill Bo {} {}"]
    commands += ["counter Bo {} {}", "counter Bo {} {} refill=turn", "counter Bo {} {} refill=rest"]
    for _ in range(120):
        table, title = chance.choice(tables), chance.choice(["Arrows", "Ki"])
        if (luck := chance.random()) < 0.05:
            crew.rest()
        elif luck < 0.1:
            crew.edit(**{title: {"most": "9", "left": str(chance.randint(0, 9))}})
        with suppress(whosup.Refused):
            table.play(chance.choice(commands).format(title, chance.randint(0, 6)))
        before, depth = crew.library.require("Crew"), min(chance.randint(1, 3), len(table.history.done) - 2)
        if depth > 0:
            table.play("undo\n" * depth + "redo\n" * depth)
        assert crew.library.require("Crew") == before


def test_hp_that_an_effect_lends_stay_in_the_fight(campaign):
    table = campaign.keep("add Bo side=party hp=20; start; effect Bo Aid max_hp+=5; heal Bo 5")
    assert summary(table)["combatants"]["Bo"]["hp"] == 25
    assert summary(campaign.fight())["combatants"]["Bo"]["hp"] == 20
    play(table, "damage Bo 2; clear Bo Aid; damage Bo 3")
    assert summary(table)["combatants"]["Bo"]["hp"] == 17
    assert summary(campaign.fight())["combatants"]["Bo"]["hp"] == 17


def test_losing_hp_that_an_effect_lent_is_no_wound(campaign):
    campaign.keep("add Bo side=party hp=20")
    table = campaign.fight("start; effect Bo Aid max_hp+=5; heal Bo 5; damage Bo 2; clear Bo Aid")
    assert summary(table)["combatants"]["Bo"]["hp"] == 20
    assert summary(campaign.fight())["combatants"]["Bo"]["hp"] == 20
