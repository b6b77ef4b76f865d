"""Backups from the page and the command line, while a server is running."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from web.serving import in_thread

import whosup
from whosup.cli import app
from whosup.text import FILE_LIMIT

SAMPLE = Path(__file__).parents[1] / "saved" / "2" / "everything.whosup"
HUA = "rules dnd5e; add Hua side=party hp=9; start"


def run(*words):
    return app(list(map(str, words)), standalone_mode=False)


def dialog(evening, path):
    while "data-again" in (shown := evening.gm.page(path)):
        pass
    return shown


def test_the_dialog_says_what_is_left_out_or_why_there_is_no_backup(evening, home, monkeypatch):
    evening.play(HUA)
    with closing(sqlite3.connect(home / "whosup.sqlite")) as store, store:
        store.execute("UPDATE log SET event = '' WHERE place = 1")
    assert 'leaves out the fight "Alley"' in dialog(evening, evening.gm.ok("/backups")["open"])
    monkeypatch.setattr("whosup.store.backup.SIZE_LIMIT", 10)
    shown = dialog(evening, evening.gm.ok("/backups")["open"])
    assert "copy its data folder" in shown and "Save the file" not in shown


def test_a_backup_has_no_token_invitation_or_seat(evening, home):
    evening.play(HUA)
    evening.phone("Hua").ok("/play/commands", command="damage 2", id="a-receipt")
    path = evening.gm.ok("/backups")["open"]
    assert "1 fight, 0 parties" in dialog(evening, path)
    evening.gm.event_hooks = {}
    answer = evening.gm.get(f"{path}/file")
    assert answer.headers["content-disposition"].endswith(".whosup")
    with closing(sqlite3.connect(home / "whosup.sqlite")) as store:
        sql = "SELECT value FROM kept WHERE key != 'on table' UNION SELECT id FROM phones"
        secrets = [secret for (secret,) in store.execute(sql)]
    text = gzip.decompress(answer.content).decode()
    assert len(secrets) >= 3 and "Hua" in text
    assert [
        secret for secret in (*secrets, evening.link.partition("=")[2], "a-receipt") if secret in text
    ] == []


def test_a_restore_leaves_the_fight_on_the_table_and_its_phones_alone(evening):
    evening.play(HUA)
    phone = evening.phone("Hua")
    report = evening.gm.page(evening.gm.post("/uploads/backup", content=SAMPLE.read_bytes()).json()["go"])
    assert "Restored 5 items" in report and 'Party "Crew"' in report
    phone.ok("/play/commands", command="damage 2")
    assert (evening.hp("Hua"), evening.hp("Dagna", "Ford")) == (7, 9)


def test_a_backup_may_be_larger_than_other_uploads(evening):
    answer = evening.gm.post("/uploads/backup", content=SAMPLE.read_bytes() + b"x" * FILE_LIMIT)
    assert answer.status_code == 422 and "damaged" in answer.text


def test_a_backup_in_the_wrong_place_is_sent_to_the_right_one(evening):
    assert "Restore a backup" in evening.gm.post("/uploads/fight", content=SAMPLE.read_bytes()).text
    for words in (["fights", "import"], ["roster", "--rules", "bx"]):
        with pytest.raises(whosup.Refused, match=r"everything\.whosup: .*Restore a backup"):
            run(*words, SAMPLE)


def test_only_the_gm_is_told_where_the_data_is(evening, home):
    evening.play(HUA)
    phone = evening.phone("Hua")
    for path in ("/", "/play", "/display"):
        phone.get(path)
    assert str(home.resolve()) in evening.gm.page("/")
    assert home.name not in "".join(phone.heard)


def test_an_earlier_pythons_data_is_offered_until_it_is_copied(store_python_folder, tmp_path, capsys):
    def play(commands, folder):
        with whosup.Fight("Old", home=folder) as fight:
            fight.play(commands)

    play("rules bx\nadd Hua hp=9", old := store_python_folder("3.11"))
    play("rules bx", tmp_path)
    run("fights")
    assert f'whosup restore "{old}"' in capsys.readouterr().out
    with in_thread() as evening:
        assert str(old) in evening.gm.page("/")
        assert evening.gm.post("/restores", json={"folder": str(tmp_path)}).status_code == 404
        assert 'Fight "Old"' in evening.gm.page(evening.gm.ok("/restores", folder=str(old))["go"])
        assert evening.hp("Hua", "Old") == 9 and str(old) not in evening.gm.page("/")
        play("damage Hua 1", old)
        assert str(old) in evening.gm.page("/")


def test_the_commands_work_beside_a_running_server(evening, tmp_path, capsys):
    evening.play(HUA)
    run("restore", SAMPLE)
    assert capsys.readouterr().out.endswith('  Fight "Ford"\nRestored 5 items. Nothing was overwritten.\n')
    evening.play("undo", "Ford")
    assert evening.hp("Dagna", "Ford") == 11
    run("backup", file := tmp_path / "all.whosup")
    assert "2 fights, 1 party, 1 group of foes and 1 rule of your own" in capsys.readouterr().out
    run("restore", file)
    assert capsys.readouterr().out.endswith("Nothing was added, and nothing was changed.\n")


def test_a_backup_is_written_over_nothing_by_mistake(home, tmp_path):
    with pytest.raises(whosup.Refused, match="nothing has been saved"):
        run("backup", file := tmp_path / "all.whosup")
    run("restore", SAMPLE)
    file.write_text("the only copy")
    with pytest.raises(whosup.Refused, match="--replace"):
        run("backup", file)
    with pytest.raises(whosup.Refused, match="own database"):
        run("backup", home / "whosup.sqlite", "--replace")
    assert file.read_text() == "the only copy"
    run("backup", file, "--replace")
    assert b"Dagna" in gzip.decompress(file.read_bytes())
