import re

from bestiary import keep_bestiary
from web.test_library import keep, kept, prepare, refused

from whosup.store import library
from whosup.store.database import Database

RATS = ("Pirate", "Giant Rat", "Ratfolk Chief", "Ratling", "Rat", "Wolf", "Rát-King")


def found(evening, typed, **more):
    answer = evening.gm.get(f"{evening.path()}/search", params={"typed": typed, **more})
    return re.findall("<b>(.*?)</b>", answer.text)


def test_the_best_match_comes_first_and_a_number_says_how_many(evening):
    keep_bestiary(*RATS, "Wolf 2", "Unit 731", "Bjørn", "Will-o’-Wisp", "竜")
    evening.play("rules dnd5e")
    for typed, names in {
        "RAT": ["Rat", "Ratling", "Rát-King", "Ratfolk Chief", "Giant Rat", "Pirate"],
        "rat  gi": ["Giant Rat"],
        "kíng": ["Rát-King"],
        "bjorn": ["Bjørn"],
        "will o wisp": ["Will-o’-Wisp"],
        "竜3": ["竜 ×3"],
        "gia4": ["Giant Rat ×4"],
        "gia x 12": ["Giant Rat ×12"],
        "4 gia": ["Giant Rat ×4"],
        "4x gia": ["Giant Rat ×4"],
        "wolf 2": ["Wolf ×2", "Wolf 2"],
        "unit 731": ["Unit 731"],
        "gia 0": [],
        "%": [],
    }.items():
        assert found(evening, typed) == names, typed
    assert found(evening, "gia", copies="3") == ["Giant Rat ×3"]
    assert re.search(r"Wolf</b>.*7 HP.*AC 15", evening.gm.page(f"{evening.path()}/search?typed=wo"), re.S)


def test_several_of_one_foe_join_with_their_attacks_in_one_undo(evening):
    keep_bestiary("Goblin", "Orc 2")
    evening.play("rules dnd5e")
    before, bring = kept("Bestiary"), f"{evening.path()}/bring"
    said = evening.gm.ok(bring, group="Bestiary", name="Goblin", stats={"copies": "4", "hidden": "yes"})
    assert said == {"say": "Added Goblin ×4."}
    there = evening.fight()["combatants"]
    assert {name: (stats["hp"], stats["hidden"]) for name, stats in there.items()} == {
        f"Goblin {number}": (7, True) for number in (1, 2, 3, 4)
    }
    evening.play("forget Goblin 4 Claw; undo; undo")
    evening.gm.ok(bring, group="Bestiary", name="Goblin", stats={"copies": "1"})
    evening.gm.ok(bring, group="Bestiary", name="Orc 2", stats={"copies": "2"})
    assert list(evening.fight()["combatants"]) == ["Goblin", "Orc 1", "Orc 2"]
    assert kept("Bestiary") == before
    for copies, cause in (("0", "at least 1"), ("some", "whole number"), ("1001", "limit of 1,000")):
        assert cause in refused(evening, bring, group="Bestiary", name="Goblin", stats={"copies": copies})


def test_a_party_member_is_found_until_they_have_joined_and_is_never_copied(evening):
    keep(evening, "Crew", "dnd5e", Hua={"hp": "10"})
    evening.play("rules dnd5e")
    assert found(evening, "hu 3") == ["Hua"]
    typed = {"copies": "3", "hp": "2", "hidden": "yes"}
    evening.gm.ok(f"{evening.path()}/bring", group="Crew", name="Hua", stats=typed)
    assert [(name, has["hp"], has["hidden"]) for name, has in evening.fight()["combatants"].items()] == [
        ("Hua", 10, True)
    ]
    assert (found(evening, "hu"), kept()) == ([], {"Hua": {"hp": 10, "max_hp": 10}})


def test_no_page_grows_with_the_bestiary_and_more_lists_everyone_once(evening):
    evening.play("rules dnd5e")
    paths = ["/", "/library", "/library/search?typed=o"]
    paths += [f"{evening.path()}/{end}" for end in ("dialog/add", "search?typed=o", "keep")]
    keep_bestiary(others=3000)
    large = [len(evening.gm.page(path)) for path in paths]
    evening.gm.ok("/library/delete", group="Bestiary")
    keep_bestiary(others=150)
    assert all(size < 1.05 * len(evening.gm.page(path)) for path, size in zip(paths, large, strict=True))

    names, more = [], ["/library"]
    while more:
        page = evening.gm.page(more[0])
        names += re.findall(r"<b>(Young .*?)</b>", page)
        more = re.findall('data-more="(.*?)"', page)
    assert names == list(kept("Bestiary"))


def test_a_bestiary_is_parsed_only_when_it_has_changed(evening, monkeypatch):
    keep(evening, "Crew", "dnd5e", Hua={"hp": "10"})
    keep_bestiary("Goblin")
    prepare(evening, "Alley")
    read_record, parsed = library.read_record, []
    monkeypatch.setattr(
        library, "read_record", lambda kind, text: parsed.append(text) or read_record(kind, text)
    )
    evening.play("start; damage Hua 1")
    evening.gm.page(f"{evening.path()}/dialog/damage")
    assert not any("Goblin" in text for text in parsed)
    assert found(evening, "g") == found(evening, "go") == ["Goblin"]
    assert sum("Goblin" in text for text in parsed) == 1
    # As another process would.
    with Database() as database:
        other = library.Library(database)
        other.save(other.require("Bestiary").with_characters([library.Character("new", "Gorm")]))
    assert found(evening, "go") == ["Gorm", "Goblin"]
