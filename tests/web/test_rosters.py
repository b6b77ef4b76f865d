import json
import re

import pytest
from files.bestiary import srd
from files.hostile import HOSTILE
from files.reading import xlsx


@pytest.fixture
def alley(evening):
    """The query that sends a roster to a fight with one ganger in it."""
    evening.play("rules sr2; add Ganger reaction=3")
    return f"fight={evening.path().removeprefix('/fight/')}"


def upload(evening, goal, data):
    return evening.gm.post(f"/uploads/roster?{goal}", content=data)


def reactions(evening):
    return {name: stats["reaction"] for name, stats in evening.fight()["combatants"].items()}


def test_an_upload_is_previewed_then_added_as_one_command(evening, alley):
    data = xlsx(["Character", "Init", "Qty", "Loot"], ["Zoë", "7+2D6"], ["<b>Guard", 4, 2, "pistol"])
    preview = upload(evening, alley, data).json()["open"]
    assert "Columns not used: Loot." in evening.gm.page(preview)
    assert "<b>Guard" not in evening.gm.get(preview).text
    assert reactions(evening) == {"Ganger": 3}
    assert evening.gm.ok(f"{preview}/import") == {"say": "Imported 3 combatants."}
    assert reactions(evening) == {"Ganger": 3, "Zoë": 7, "<b>Guard 1": 4, "<b>Guard 2": 4}
    assert evening.gm.post(f"{preview}/import", json={}).status_code == 404
    evening.play("undo")
    assert reactions(evening) == {"Ganger": 3}


def test_faults_are_mended_in_the_preview(evening, alley):
    text = "Name\tQuick\nAnn\t7\nBob\t\nCat\tfast\nGanger\t1"
    preview = evening.gm.ok(f"/roster?{alley}", text=text)["open"]
    for change, shown in [
        ({}, "Row 2: Ann needs reaction"),
        ({"column 2": "reaction"}, "Row 3: Bob needs reaction"),
        ({"fill reaction": "5"}, 'Row 4: reaction needs a whole number, not "fast"'),
        ({"edit 4 reaction": "9"}, 'Row 5: "Ganger" is already in the fight'),
    ]:
        assert evening.gm.ok(f"{preview}/import", stats=change) == {"open": preview}
        assert shown in re.search(r'class="fault" role="alert">(.*)', evening.gm.page(preview))[1]
        assert reactions(evening) == {"Ganger": 3}
    evening.gm.ok(f"{preview}/import", stats={"take 5": "no"})
    assert reactions(evening) == {"Ganger": 3, "Ann": 7, "Bob": 5, "Cat": 9}


def test_a_roster_joins_a_fight_under_way_or_not_at_all(evening, alley):
    preview = evening.gm.ok(f"/roster?{alley}", text="Name,Rea\nAnn,7\nBob,5")["open"]
    evening.play("start; add Bob reaction=1")
    assert "already in the fight" in evening.gm.post(f"{preview}/import", json={}).json()["detail"]
    assert reactions(evening) == {"Ganger": 3, "Bob": 1}
    evening.gm.ok(f"{preview}/import", stats={"edit 3 _name": "Rob"})
    assert reactions(evening) == {"Ganger": 3, "Bob": 1, "Ann": 7, "Rob": 5}


def test_a_roster_fills_a_party_and_later_updates_its_sheets(evening, alley):
    evening.gm.ok("/library/group", group="The crew", party=True, rule="sr2")
    for reaction, warned in ((6, False), (7, True)):
        preview = upload(evening, "group=The+crew", f"Name;Rea;HP\nAnn;{reaction};8/10").json()["open"]
        assert ("updates the one kept" in evening.gm.page(preview)) == warned
        evening.gm.ok(f"{preview}/import")
    evening.gm.ok(f"{evening.path()}/bring", group="The crew")
    assert evening.fight()["combatants"]["Ann"].items() >= {"side": "party", "reaction": 7, "hp": 8}.items()


def test_bad_files_import_nothing_and_the_server_plays_on(evening, alley):
    for kind in ("oversized", "binary", "long", "deep JSON", "unpacks", "far cell", "repeats"):
        make, cause = HOSTILE[kind]
        answer = upload(evening, alley, make())
        assert answer.status_code in (413, 422)
        assert cause in answer.json()["detail"]
    assert evening.play("start")["up"] == "Ganger"
    assert reactions(evening) == {"Ganger": 3}


def test_a_path_is_never_read_over_http(evening, alley, tmp_path):
    (file := tmp_path / "party.csv").write_text("Name,Rea\nAnn,7", encoding="utf-8")
    for line in (f'roster "{file}"', f'add Bob reaction=1\nroster "{file}"'):
        assert evening.send(line).status_code == 422
    assert "a file cannot be opened from here" in evening.send(f'roster "{file}"').text
    assert "Ann" not in evening.gm.page(evening.gm.ok(f"/roster?{alley}", text=str(file))["open"])
    assert reactions(evening) == {"Ganger": 3}


@pytest.mark.parametrize(("kind", "media"), [("md", "text/markdown"), ("csv", "text/csv")])
def test_the_log_downloads_in_both_versions(evening, kind, media):
    evening.play("rules dnd5e; add Lurker hidden=yes; add Dracula alias=Stranger hp=7391; start", "Château")
    mine, theirs = (
        evening.gm.get(f"{evening.path('Château')}/log.{kind}?players={p}") for p in ("no", "yes")
    )
    assert mine.headers["content-type"].startswith(media)
    assert mine.headers["content-disposition"].endswith(f"Ch%C3%A2teau.{kind}")
    assert theirs.headers["content-disposition"].endswith(f"log.{kind}")
    assert "Stranger" in theirs.text
    for secret in ("Lurker", "Dracula", "7391"):
        assert secret in mine.text
        assert secret not in theirs.text


def test_the_preview_says_when_everyone_would_join_as_foes(evening, alley):
    preview = evening.gm.ok(f"/roster?{alley}", text="Name,Rea\nAnn,7")["open"]
    assert "join as <b>foes" in evening.gm.page(preview)
    evening.gm.ok(preview, stats={"fill side": "party"})
    assert "join as" not in evening.gm.page(preview)
    sided = evening.gm.ok(f"/roster?{alley}", text="Name,Rea,Team\nAnn,7,PC")["open"]
    assert "join as" not in evening.gm.page(sided)


def test_a_column_gets_its_stat_back_when_another_moves_on(evening, alley):
    preview = evening.gm.ok(f"/roster?{alley}", text="Name,Quick,Luck\nAnn,7,2")["open"]
    for change in ({"column 2": "reaction"}, {"column 3": "reaction"}):
        evening.gm.ok(preview, stats=change)
    assert "Columns not used: Quick." in evening.gm.page(preview)
    evening.gm.ok(f"{preview}/import", stats={"column 3": "dice"})
    assert evening.fight()["combatants"]["Ann"].items() >= {"reaction": 7, "dice": 2}.items()


def test_attacks_come_into_a_fight(evening):
    evening.play("rules dnd5e")
    wyrm = srd(actions=[*srd()["actions"], {"name": "Net", "attack_bonus": 4}])
    preview = upload(evening, f"fight={evening.path().removeprefix('/fight/')}", json.dumps(wyrm)).json()[
        "open"
    ]
    assert "Attacks: Bite (2d8 + 4 + 1d6), Claw (1d6 + 4), Net" in evening.gm.page(preview)
    evening.gm.ok(f"{preview}/import")
    assert evening.fight()["combatants"]["Bog Wyrm"]["does"] == "Bite + Claw + Claw"
    evening.play("start; act Claw")


def test_a_bestiary_too_large_for_a_fight_goes_into_the_library_with_its_attacks(evening):
    evening.play("rules dnd5e")
    evening.gm.ok("/library/group", group="Swamp", party=False, rule="dnd5e")
    plain = [{"name": f"Eft {n}"} for n in range(1000)]
    preview = upload(evening, "group=Swamp", json.dumps([srd(), *plain])).json()["open"]
    assert evening.gm.ok(f"{preview}/import")["say"] == "Imported 1001 combatants."
    evening.gm.ok(f"{evening.path()}/bring", group="Swamp", name="Bog Wyrm")
    assert evening.fight()["combatants"]["Bog Wyrm"]["does"] == "Bite + Claw + Claw"
    evening.play("start; act Claw")


def test_a_kept_monster_brings_its_legendary_actions(evening):
    evening.play("rules dnd5e; add Ann bonus=30")
    evening.gm.ok("/library/group", group="Swamp", party=False, rule="dnd5e")
    preview = upload(evening, "group=Swamp", json.dumps(srd(legendary_actions=[{"name": "Lash"}])))
    assert "Counters: Legendary 3" in evening.gm.get(preview.json()["open"]).text
    evening.gm.ok(f"{preview.json()['open']}/import")
    evening.gm.ok(f"{evening.path()}/bring", group="Swamp", name="Bog Wyrm")
    evening.play('start; spend "Bog Wyrm" Legendary')
    assert evening.fight()["counters"]["Bog Wyrm"]["Legendary"] == 2
    evening.play("pass")
    assert evening.fight()["counters"]["Bog Wyrm"]["Legendary"] == 3


def test_a_stat_block_goes_from_a_file_to_the_gms_card_and_keeps_what_the_gm_adds(evening):
    def import_wyrm():
        preview = upload(evening, "group=Foes", json.dumps(srd())).json()["open"]
        evening.gm.ok(f"{preview}/import")

    evening.gm.ok("/library/group", group="Foes", party=False, rule="dnd5e")
    import_wyrm()
    sheet = evening.gm.page("/library/sheet?group=Foes&name=Bog Wyrm")
    notes = re.search(r"<textarea[^>]*>([^<]*)", sheet)[1]
    assert notes.startswith("Speed: walk 20 ft.\nAbilities: Dex 14 (+2)\nActions:\n")
    evening.gm.ok("/library/sheet", group="Foes", was="Bog Wyrm", name="Bog Wyrm", notes=f"<i>Sly\n{notes}")
    import_wyrm()
    evening.play("rules dnd5e; add Hua side=party roll=1")
    evening.gm.ok(f"{evening.path()}/bring", group="Foes")
    evening.play("roll Bog Wyrm 20; start")
    card = evening.gm.get(evening.path()).text
    for shown in ("<p>&lt;i&gt;Sly</p>", "<h3>Actions</h3>", "<p><b>Belch:</b> Everyone nearby"):
        assert shown in card
    assert "Belch" not in evening.phone("Hua").page("/play")
