"""Backing everything up, and restoring it."""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing, suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import pytest

import whosup
from whosup.campaign import groups, last_settings
from whosup.campaign.backing_up import gather
from whosup.campaign.bringing import bring
from whosup.campaign.last_settings import Settings
from whosup.campaign.restoring import restore_file, restore_folder
from whosup.campaign.rulebook import Rulebook
from whosup.campaign.table import Table
from whosup.rules.reading import builtin_text
from whosup.store import backup
from whosup.store.checksums import StoreFailed
from whosup.store.database import FORMAT, Database
from whosup.store.fights import Fights
from whosup.store.library import Character, Group, Library
from whosup.store.rules import SavedRules
from whosup.store.server import ServerSettings

SAVED = Path(__file__).parents[1] / "saved"
SAMPLE = (SAVED / "2" / "everything.whosup").read_bytes()
HOUSE = builtin_text("dnd5e")
TIMED = Settings({}, {"timer": "45"})
EVERYTHING = [
    'Rule "house"',
    'Last settings for "house"',
    'Party "Crew"',
    'Group of foes "Wolves"',
    'Fight "Ford"',
]
RENAMED, SAME = "Added under a new name, because yours is different", "Already here, unchanged"


def computer(folder):
    database = Database(folder)
    database.run("PRAGMA synchronous = OFF")
    return database


def set_up_a_campaign(database):
    """The sample holds this. Dagna has 14 − 3 − 2 HP and one rage of two, and a heal of 1 was undone."""
    Rulebook(database).save("house", HOUSE)
    last_settings.put(ServerSettings(database), "house", TIMED)
    library = Library(database)
    dagna = Character("d" * 32, "Dagna", health=({"hp": 14, "max_hp": 14},), notes="Owes Zoë 5 gp")
    library.save(crew := Group("c" * 32, "Crew", True, "house", (dagna,)))
    library.save(Group("f" * 32, "Wolves", False, "dnd5e", (Character("e" * 32, "Wolf", {"hp": "2d8"}),)))
    with (ford := Table(database, "Ford")).changing():
        ford.apply("rules house")
        bring(ford, library, crew, crew.characters)
    ford.play("start\ncounter Dagna Rage 2 refill=never\nspend Dagna Rage\ndamage Dagna 3\ndamage Dagna 2")
    ford.play("heal Dagna 1\nundo")


@pytest.fixture
def laptop(tmp_path):
    with computer(tmp_path / "laptop") as database:
        set_up_a_campaign(database)
        yield database


@pytest.fixture
def desktop(home):
    with computer(home) as database:
        yield database


def backed_up(database):
    return backup.pack(gather(database.home))


def restore(database, data):
    return dict(restore_file(database, data).parts())


def hp(database, party="Crew"):
    return Library(database).require(party).require("Dagna").health[0]["hp"]


def rows(database):
    with closing(sqlite3.connect(database.path)) as connection:
        return list(connection.iterdump())


def test_the_present_format_has_its_sample():
    assert (SAVED / str(FORMAT) / "everything.whosup").exists()


@pytest.mark.parametrize("source", ["the sample of format 2", "a new backup"])
def test_everything_comes_back_and_plays_on(laptop, desktop, source):
    assert restore(desktop, backed_up(laptop) if "new" in source else SAMPLE) == {"Added": EVERYTHING}
    library, ford = Library(desktop), Table(desktop, "Ford")
    dagna = library.require("Crew").require("Dagna")
    assert (dagna.notes, dagna.left("rage", dagna.counters["rage"])) == ("Owes Zoë 5 gp", 1)
    assert library.require("Wolves").require("Wolf").stats == {"hp": "2d8"}
    assert last_settings.recall(ServerSettings(desktop), Rulebook(desktop).find("house")) == TIMED
    after_each = [
        ford.play(line) and hp(desktop) for line in ("redo", "undo", "undo", "undo", "damage Dagna 7")
    ]
    assert after_each == [10, 9, 11, 14, 7]


def test_a_fight_keeps_the_day_on_which_it_was_played(laptop, desktop):
    restore(desktop, backed_up(laptop))
    assert Fights(desktop).listed() == Fights(laptop).listed()


def test_restoring_what_is_here_changes_nothing(laptop):
    before = rows(laptop)
    assert restore(laptop, backed_up(laptop)) == {SAME: EVERYTHING}
    assert rows(laptop) == before


def test_namesakes_are_left_alone_and_what_comes_in_stays_together(laptop, desktop):
    Rulebook(desktop).save("House", other_rule := builtin_text("bx"))
    Library(desktop).save(mine := Group("1", "crew", True, "House"))
    Table(desktop, "Ford").play("rules House")
    renamed = [
        'Rule "house", here called "house 2"',
        'Party "Crew", here called "Crew 2"',
        'Fight "Ford", here called "Ford 2"',
    ]
    added = ['Last settings for "house 2"', 'Group of foes "Wolves"']
    assert restore(desktop, data := backed_up(laptop)) == {RENAMED: renamed, "Added": added}
    before = rows(desktop)
    assert list(restore(desktop, data)) == [SAME]
    assert rows(desktop) == before

    assert (SavedRules(desktop).text("House"), SavedRules(desktop).text("house 2")) == (other_rule, HOUSE)
    assert last_settings.all_stored(ServerSettings(desktop)) == {"house 2": TIMED}
    assert Library(desktop).require("Crew 2").rule == Fights(desktop).require("Ford 2").rule_name == "house 2"
    Table(desktop, "Ford 2").play("damage Dagna 4")
    assert (hp(desktop, "Crew 2"), Library(desktop).require("crew")) == (5, mine)


def test_a_deleted_fight_comes_back_with_the_party_as_it_was(laptop):
    data, library = backed_up(laptop), Library(laptop)
    Fights(laptop).delete("Ford")
    groups.rest(library, library.require("Crew"), rule := Rulebook(laptop).find("house"))
    report = restore(laptop, data)
    assert (report[RENAMED], report["Added"]) == (['Party "Crew", here called "Crew 2"'], ['Fight "Ford"'])
    # The rest of one party must not settle what an undo gives back to the other.
    groups.rest(library, library.require("Crew"), rule)
    Table(laptop, "Ford").play("undo")
    assert (hp(laptop), hp(laptop, "Crew 2")) == (14, 11)


def test_an_undo_gives_back_no_wound_that_a_rest_has_healed(laptop, desktop):
    groups.rest(library := Library(laptop), library.require("Crew"), Rulebook(laptop).find("house"))
    Table(laptop, "Ford").play("damage Dagna 5")
    restore(desktop, backed_up(laptop))
    assert [Table(desktop, "Ford").play("undo") and hp(desktop) for _ in range(2)] == [14, 14]


def test_what_was_renamed_or_played_further_is_recognised(laptop):
    data, library = backed_up(laptop), Library(laptop)
    Table(laptop, "Ford").play("act")
    Fights(laptop).rename("Ford", "River")
    library.save(replace(library.require("Wolves"), name="Pack"))
    last_settings.put(ServerSettings(laptop), "house", Settings({}, {"timer": "10"}))
    before = rows(laptop)
    assert restore(laptop, data) == {
        "Not restored, because you have chosen others here": ['Last settings for "house"'],
        "Already here, and played further since the backup": ['Fight "Ford", here called "River"'],
        SAME: ['Rule "house"', 'Party "Crew"', 'Group of foes "Wolves", here called "Pack"'],
    }
    assert rows(laptop) == before


def test_going_to_and_fro_between_two_computers_makes_no_needless_copies(laptop, desktop):
    restore(desktop, backed_up(laptop))
    Table(desktop, "Ford").play("damage Dagna 1")
    Table(laptop, "Ford").play("damage Dagna 2")
    for _ in range(3):
        restore(laptop, backed_up(desktop))
        restore(desktop, backed_up(laptop))
    for database, expected in ((laptop, [7, 8]), (desktop, [8, 7])):
        assert len(Fights(database).listed()) == 2
        assert [hp(database, group.name) for group in Library(database).all() if group.party] == expected


def test_a_twin_under_another_name_does_not_stand_in_for_a_lost_party(laptop):
    data, library = backed_up(laptop), Library(laptop)
    library.save(replace(crew := library.require("Crew"), id="2", name="Thursday"))
    library.discard(crew, whole=True)
    assert restore(laptop, data)["Added"] == ['Party "Crew"']
    Table(laptop, "Ford").play("damage Dagna 1")
    assert (hp(laptop), hp(laptop, "Thursday")) == (8, 9)
    groups.restore(library, library.deletions()[0].id)
    assert [(who.name, who.health[0]["hp"]) for who in library.require("Crew").characters] == [
        ("Dagna", 8),
        ("Dagna 2", 9),
    ]


def test_a_new_name_is_not_one_that_the_backup_or_a_built_in_rule_has(laptop, desktop):
    Table(laptop, "Ford 2").play("rules bx")
    SavedRules(laptop).put("bx", HOUSE + "\n# Saved before bx was built in.")
    Table(desktop, "Ford").play("rules bx")
    report = restore(desktop, backed_up(laptop))
    assert report[RENAMED] == ['Rule "bx", here called "bx 2"', 'Fight "Ford", here called "Ford 3"']
    assert 'Fight "Ford 2"' in report["Added"]


@pytest.mark.parametrize(
    ("damage", "lost", "mended"),
    [
        ("UPDATE log SET event = '{}' WHERE place = 2", 'the fight "Ford"', "Ford 2"),
        ("UPDATE fights SET name = 'Fxrd'", 'the fight "Fxrd"', "Ford 2"),
        ("UPDATE links SET body = '{}'", 'the fight "Ford"', "Ford 2"),
        ("UPDATE library SET body = '' WHERE key = 'wolves'", 'the party or group "wolves"', "Wolves 2"),
        ("UPDATE rules SET text = ''", 'the saved rule "house"', "house"),
    ],
)
def test_damage_is_named_costs_nothing_else_and_is_made_good_by_a_backup(
    laptop, desktop, damage, lost, mended
):
    whole = backed_up(laptop)
    laptop.run(damage)
    report = restore(desktop, backed_up(laptop))
    [missing] = report["Missing from the backup"]
    assert lost in missing and len(report["Added"]) == len(EVERYTHING) - 1
    report = restore(laptop, whole)
    [added] = report.get(RENAMED) or report["Added"]
    assert added.endswith(f'"{mended}"')


def rewritten(change=lambda body: None, **heading):
    """The sample as another release might have written it, with a checksum that fits."""
    first, body = map(json.loads, gzip.decompress(SAMPLE).splitlines())
    change(body)
    text = json.dumps(body) + "\n"
    first |= {"sha256": sha256(text.encode()).hexdigest()} | heading
    return gzip.compress(f"{json.dumps(first)}\n{text}".encode(), 1)


BAD_FILES = {
    "empty": (b"", "is empty"),
    "a roster": (b"Name,HP\nAnn,9\n", "not a whosup backup"),
    "a packed roster": (gzip.compress(b"Name,HP\nAnn,9\n"), "not a whosup backup"),
    "an export": ((SAVED / "2" / "count.json").read_bytes(), "one exported fight"),
    "a database": ((SAVED / "2" / "whosup.sqlite").read_bytes(), "give its folder"),
    "unpacked": (gzip.decompress(SAMPLE), "has been unpacked"),
    "cut early": (SAMPLE[:40], "cut short"),
    "cut in half": (SAMPLE[: len(SAMPLE) // 2], "cut short"),
    "one byte short": (SAMPLE[:-1], "cut short"),
    "two in one": (SAMPLE * 2, "edited or damaged"),
    "edited": (gzip.compress(gzip.decompress(SAMPLE).replace(b"Dagna", b"Dagny")), "edited or damaged"),
    "a later format": (rewritten(format=FORMAT + 1), "later whosup"),
    "a new kind of thing": (rewritten(lambda body: body.update(maps=[])), "later whosup"),
    "a new key in a rule": (
        rewritten(lambda body: body["rules"].update(z=f"x = 1\n{HOUSE}")),
        "later whosup",
    ),
    "a new key in an event": (
        rewritten(lambda b: b["fights"][0]["events"].append('{"x":1}')),
        "later whosup",
    ),
    "no events": (rewritten(lambda body: body["fights"][0]["events"].clear()), '"Ford" is damaged'),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_refused_before_the_store_is_touched(home, name):
    data, cause = BAD_FILES[name]
    with pytest.raises(whosup.Refused, match=cause) as caught:
        restore_file(Database(), data)
    assert not isinstance(caught.value, StoreFailed)
    assert list(home.iterdir()) == []


def test_no_flipped_bit_gives_another_backup():
    whole = backup.unpack(SAMPLE)
    for place in range(0, len(SAMPLE), 7):
        flipped = SAMPLE[:place] + bytes([SAMPLE[place] ^ 16]) + SAMPLE[place + 1 :]
        with suppress(whosup.Refused):
            assert backup.unpack(flipped) == whole


@pytest.mark.parametrize("limit", ["SIZE_LIMIT", "UNPACKED_LIMIT"])
def test_a_backup_that_is_too_large_to_restore_is_not_made_either(laptop, monkeypatch, limit):
    monkeypatch.setattr(backup, limit, 2048)
    with pytest.raises(whosup.Refused, match="over the limit of 2 KiB"):
        backup.unpack(SAMPLE)
    with pytest.raises(whosup.Refused, match="copy its data folder"):
        backed_up(laptop)


def test_a_restore_that_fails_at_its_last_step_leaves_nothing(desktop):
    desktop.run("CREATE TRIGGER full BEFORE INSERT ON carried BEGIN SELECT RAISE(FAIL, 'disk is full'); END")
    before = rows(desktop)
    with pytest.raises(StoreFailed, match="disk is full"):
        restore(desktop, SAMPLE)
    assert rows(desktop) == before


def test_a_backup_is_of_one_moment_while_play_goes_on(laptop, desktop, monkeypatch):
    listed = Fights.listed

    def after_a_blow(fights):
        Table(laptop, "Ford").play("damage Dagna 4")
        return listed(fights)

    with monkeypatch.context() as patch:
        patch.setattr(Fights, "listed", after_a_blow)
        data = backed_up(laptop)
    restore(desktop, data)
    with whosup.Fight("Ford") as ford:
        assert (hp(laptop), hp(desktop), ford.summary()["combatants"]["Dagna"]["hp"]) == (5, 9, 9)


@pytest.mark.parametrize("version", ["1", "2"])
def test_an_old_data_folder_is_restored_from_and_left_as_it_is(desktop, tmp_path, version):
    file = Path(shutil.copy(SAVED / version / "whosup.sqlite", tmp_path))
    assert list(dict(restore_folder(desktop, tmp_path).parts())) == ["Added"]
    assert list(dict(restore_folder(desktop, tmp_path).parts())) == [SAME]
    assert list(tmp_path.iterdir()) == [file]
    assert file.read_bytes() == (SAVED / version / "whosup.sqlite").read_bytes()
    expected = json.loads((SAVED / "1" / "expected.json").read_text(encoding="utf-8"))
    for name in ("count", "rounds"):
        with whosup.Fight(name) as fight:
            assert fight.log() == expected[name]["log"]
