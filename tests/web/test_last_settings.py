import json
import re

from web.serving import in_thread

from whosup import Fight
from whosup.campaign.rulebook import Rulebook
from whosup.rules.reading import builtin_text
from whosup.store.database import Database


def shown(evening, path):
    return re.search('name="shown" value="(.*?)">', evening.gm.page(path))[1]


def offered(evening, rule="hp-bid"):
    return json.loads(shown(evening, f"/new?rule={rule}"))


def new_fight(evening, name, rule="hp-bid", path=None, **changes):
    """As the dialog sends it: what it opened with, and the fields that were changed."""
    last = shown(evening, path or f"/new?rule={rule}")
    return evening.gm.ok("/new", rule=rule, name=name, shown=last, **changes)["go"]


def log(name):
    with Fight(name) as fight:
        return str(fight.log())


def test_settings_from_the_dialog_and_from_a_fight_outlast_a_restart():
    with in_thread() as evening:
        path = new_fight(evening, "One", stats={"price": "2"}, timer="45")
        for command in ("setting ties=added", "screens health=yes", "setting price=3", "undo"):
            evening.gm.ok(f"{path}/commands", command=command)
    with in_thread() as evening:
        assert offered(evening) == [{"price": "2", "ties": "added"}, {"timer": "45", "health": "yes"}]
        assert offered(evening, "dnd5e") == [{}, {}]
        assert 'name="price" value="2"' in evening.gm.page("/new?rule=hp-bid")
        new_fight(evening, "Two", stats={"ties": "lot"}, timer="")
        assert offered(evening) == [{"price": "2"}, {"health": "yes"}]
    assert ("Price 2" in log("Two"), "Ties" in log("Two"), "see how hurt" in log("Two")) == (
        True,
        False,
        True,
    )


def test_an_old_fight_changes_only_the_setting_that_was_changed_in_it(evening):
    old = new_fight(evening, "Old", stats={"price": "2"})
    new_fight(evening, "New", stats={"price": "5"})
    evening.gm.ok(f"{old}/commands", command="setting ties=added")
    assert offered(evening) == [{"price": "5", "ties": "added"}, {}]


def test_the_example_and_the_api_neither_use_nor_change_them(evening):
    new_fight(evening, "One", stats={"price": "7"})
    evening.gm.ok("/new", rule="hp-bid", name="Example", example=True)
    evening.play("rules hp-bid; setting ties=added; screens timer=9")
    assert "Price 7" not in log("Example") + log("Alley")
    assert offered(evening) == [{"price": "7"}, {}]


def test_going_back_to_the_defaults_keeps_the_name_and_counts_once_the_fight_is_made(evening):
    new_fight(evening, "One", stats={"price": "7"}, health="yes")
    again = evening.gm.ok("/new/defaults", rule="hp-bid", name="Ford & mill")["open"]
    assert 'value="Ford & mill"' in evening.gm.page(again)
    assert offered(evening) == [{"price": "7"}, {"health": "yes"}]
    new_fight(evening, "Two", path=again)
    assert offered(evening) == [{}, {}]


def test_what_an_edited_rule_no_longer_takes_is_dropped(evening):
    def save(settings):
        with Database() as database:
            Rulebook(database).save("mine", f"{builtin_text('dnd5e')}\n{settings}")

    save("[settings.grit]\ndefault = 1\n[settings.luck]\ndefault = 1\n")
    new_fight(evening, "One", "mine", stats={"grit": "9", "luck": "2", "ties": "added"})
    save("[settings.grit]\ndefault = 1\nmax = 5\n")
    assert offered(evening, "mine") == [{"ties": "added"}, {}]
    new_fight(evening, "Two", "mine")
    assert "Ties: added" in log("Two")
