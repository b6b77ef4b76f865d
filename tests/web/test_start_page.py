import re
from pathlib import Path
from typing import get_args

import pytest

import whosup
from whosup.campaign.rulebook import Rulebook
from whosup.errors import Refused
from whosup.rules.model import RuleFile
from whosup.rules.reading import builtin_text
from whosup.store.database import Database
from whosup.store.rules import SavedRules
from whosup.web.routes.home import GROUPS

BUILT_IN = sorted(path.stem for path in (Path(whosup.__file__).parent / "rules" / "builtin").glob("*.toml"))


def keep(name, title, copy_of="dnd5e"):
    """Straight into the store, as a release that had no built-in rule of this name would."""
    with Database() as database:
        SavedRules(database).put(name, re.sub("title = .*", f'title = "{title}"', builtin_text(copy_of)))


def groups(evening):
    sections = re.findall(
        r'<section class="rules.*?<h2>(.*?)</h2>(.*?)</section>', evening.gm.page("/"), re.S
    )
    return {heading: re.findall(r'data-id="(.*?)"', body) for heading, body in sections}


def last_used(evening):
    return re.findall(r'<button data-open="/new[^"]*"><b>(.*?)</b>', evening.gm.page("/"))


def test_each_rule_is_listed_once_by_how_it_feels(evening):
    listed = groups(evening)
    assert sorted(name for names in listed.values() for name in names) == BUILT_IN
    assert next(iter(listed.items())) == ("Where whosup began", ["hp-bid", "sr-roundless"])
    assert "dnd5e" in listed["One order for the whole fight"]
    assert "labyrinth-lord" in listed["A new order every round"]
    assert "feng-shui" in listed["The quick act more often"]
    assert "hackmaster" in listed["No rounds"]
    assert "luck-bid" in listed["Pay to go first"]
    assert all(listed.values())
    assert "last used" not in evening.gm.page("/")


def test_every_feel_has_a_group():
    assert set(get_args(get_args(RuleFile.model_fields["feel"].annotation)[0])) <= GROUPS.keys()


def test_the_gms_things_come_first_and_a_copy_is_not_featured(evening):
    keep("mine", "My bids", copy_of="hp-bid")
    evening.play("rules mine")
    page = evening.gm.page("/")
    parts = ["Your fights", "Rules you last used", "Find a rule", "Your own rules", "Where whosup began"]
    assert sorted(parts, key=page.index) == parts
    assert list(groups(evening).values())[:2] == [["mine"], ["hp-bid", "sr-roundless"]]


def test_the_rules_last_used_are_a_few_that_still_exist(evening):
    keep("Mine", "My rule")
    for number, rule in enumerate(["sr1", "sr3", "dnd5e", "feng-shui", "mine", "dnd5e"]):
        evening.play(f"rules {rule}", f"Fight {number}")
    assert last_used(evening) == ["D&D 5e", "My rule", "Feng Shui", "Shadowrun 3e"]
    evening.play("note Played again", "Fight 3")
    with Database() as database:
        Rulebook(database).delete("mine")
    assert last_used(evening) == ["Feng Shui", "D&D 5e", "Shadowrun 3e", "Shadowrun 1e"]


@pytest.mark.parametrize("name", ["hp-bid", "HP-Bid"])
def test_the_gms_rule_keeps_a_name_that_is_later_built_in(evening, name):
    keep(name, "Ours")
    listed, page = groups(evening), evening.gm.page("/")
    assert (listed["Your own rules"], listed["Where whosup began"]) == ([name], ["sr-roundless"])
    assert ("New fight under Ours" in page, "Try the example of Ours" in page) == (True, False)
    # A page from before the rule was saved may still ask for the example.
    evening.gm.ok("/new", rule="hp-bid", example=True)
    assert not evening.fight("Ours")["combatants"]
    assert ">Hit points for initiative<" not in evening.gm.page("/workshop?rule=hp-bid")

    with Database() as database:
        book = Rulebook(database)
        assert sorted(each.lower() for each in book.names()) == BUILT_IN
        book.save("hp-bid", builtin_text("feng-shui"))
        assert book.find("HP-BID").file.title == "Feng Shui"
        book.delete("hp-bid")
        assert book.find("hp-bid").file.title == "Hit points for initiative"
        with pytest.raises(Refused, match="the name of a built-in rule"):
            book.save(name, builtin_text("feng-shui"))


def test_a_built_in_rule_is_found_though_the_store_cannot_be_read():
    with Database() as database:
        database.path.write_text("This is not a database.")
        assert Rulebook(database).find("dnd5e").file.title == "D&D 5e"
        with pytest.raises(Refused, match="cannot be read"):
            Rulebook(database).find("mine")
