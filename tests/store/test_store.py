"""Saved fights: managing them, and keeping them whole through mistakes, rivals and crashes."""

import json
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from itertools import count

import pytest

from whosup import Fight, Refused, SavedFights
from whosup.campaign.rulebook import Rulebook
from whosup.campaign.table import Table
from whosup.rules.reading import builtin_text
from whosup.store import database as database_module
from whosup.store.checksums import StoreFailed
from whosup.store.database import Database
from whosup.store.fights import Fights

OPENING = """rules sr-roundless
add Hua reaction=7 dice=2 side=party
add Orc reaction=4 dice=1
start"""


def save(name="Docks", commands=OPENING):
    with Fight(name, seed=1) as fight:
        fight.play(commands)
        return fight.summary(), fight.log()


def reopened(name="Docks", players=False):
    with Fight(name) as fight:
        return fight.summary(players=players), fight.log(players=players)


def notes(name="Docks"):
    return [turn["note"] for turn in reopened(name)[0]["turns"]]


def whosup(*arguments, typed=""):
    command = [sys.executable, "-m", "whosup", *map(str, arguments)]
    return subprocess.run(command, input=typed, capture_output=True, encoding="utf-8", timeout=120)


def succeeds(*arguments, typed=""):
    done = whosup(*arguments, typed=typed)
    assert done.returncode == 0, done.stderr
    return done.stdout


def refusal(*arguments, typed=""):
    done = whosup(*arguments, typed=typed)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stderr


def sql(home, statement):
    with closing(sqlite3.connect(home / "whosup.sqlite", isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


# Listing, renaming and deleting


def test_the_fight_played_last_is_listed_first(monkeypatch):
    # Some clocks tick too slowly to tell two commands apart.
    monkeypatch.setattr(time, "time_ns", count(10**18, 10**9).__next__)
    assert SavedFights().names() == []
    save("Docks"), save("Ford")
    save("docks", "act")
    assert SavedFights().names() == ["Docks", "Ford"]


def test_a_fight_without_a_name_touches_no_disk(home):
    save(None)
    assert list(home.iterdir()) == []


def test_home_can_be_given(tmp_path):
    with Fight("Docks", home=tmp_path / "new" / "folder") as fight:
        fight.play(OPENING)
    assert SavedFights(tmp_path / "new" / "folder").names() == ["Docks"]
    assert SavedFights().names() == []


@pytest.mark.parametrize("name", ["DOCKS", "../up", "CON", "D'Artagnan; --", "港の戦い"])
def test_rename_keeps_the_fight(name):
    before = save()
    SavedFights().rename("docks", name)
    assert SavedFights().names() == [name]
    assert reopened(name) == before


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Docks", "ford", "already a saved fight"),
        ("Dokcs", "Pier", 'did you mean "Docks"'),
        ("Docks", " ", "empty"),
        ("Docks", "x" * 201, "limit of 200"),
        ("Docks", "caf\udce9", "not valid text"),
    ],
)
def test_a_refused_rename_changes_nothing(old, new, cause):
    save("Docks"), save("Ford")
    with pytest.raises(Refused, match=cause):
        SavedFights().rename(old, new)
    assert sorted(SavedFights().names()) == ["Docks", "Ford"]


def test_delete_takes_one_fight_and_all_its_events(home):
    save("Docks", OPENING + "\nact")
    kept = save("Ford")
    SavedFights().delete("DOCKS")
    assert SavedFights().names() == ["Ford"]
    assert reopened("Ford") == kept
    assert sql(home, "SELECT count(*) FROM log") == [(4,)]
    with pytest.raises(Refused, match="no saved fight"):
        SavedFights().delete("Docks")


def test_an_open_fight_follows_its_renaming():
    with Fight("Docks") as fight:
        fight.play(OPENING)
        SavedFights().rename("Docks", "Pier")
        fight.play("act note=after")
    assert SavedFights().names() == ["Pier"]
    assert notes("Pier") == ["after"]


def test_an_open_fight_never_writes_into_one_that_took_its_name():
    with Fight("Docks") as fight:
        fight.play(OPENING)
        SavedFights().delete("Docks")
        other = save()
        with pytest.raises(Refused, match="has been deleted"):
            fight.play("act")
    assert reopened() == other


def test_a_fight_deleted_while_it_is_being_opened_is_not_half_there(monkeypatch):
    save()
    events = Fights.events

    def delete_first(*arguments):
        SavedFights().delete("Docks")
        return events(*arguments)

    monkeypatch.setattr(Fights, "events", delete_first)
    with Database() as database:
        assert not Table(database, "Docks").begun


def test_the_command_line_manages_fights(tmp_path):
    file = tmp_path / "docks.json"
    played = succeeds("play", "-", "--fight", "Docks", "--json", typed=OPENING + "\nact\nact\nundo")
    succeeds("fights", "rename", "docks", "Pier")
    assert succeeds("fights").splitlines()[1].split()[:3] == ["Pier", "sr-roundless", "7"]
    succeeds("fights", "export", "Pier", file)
    assert succeeds("fights", "export", "Pier") == file.read_text(encoding="utf-8")
    succeeds("fights", "delete", "Pier")
    assert "No fight is saved" in succeeds("fights", "list")
    assert "Imported as Quay" in succeeds("fights", "import", file, "--name", "Quay")
    assert reopened("Quay")[0] == json.loads(played)
    redone = succeeds("play", "-", "--fight", "Quay", "--json", typed="redo")
    assert len(json.loads(redone)["turns"]) == 2


# Export and import


def test_an_export_carries_undo_redo_and_the_dice_to_come(tmp_path):
    save(commands=OPENING + "\nact\ndamage Orc M\nact\nundo")
    assert SavedFights(tmp_path).restore(SavedFights().export("Docks")) == "Docks"
    with Fight("Docks") as original, Fight("Docks", home=tmp_path) as copy:
        for command in ["redo", *["undo"] * 4, "start", *["act"] * 10]:
            original.play(command)
            copy.play(command)
            assert (copy.summary(), copy.log()) == (original.summary(), original.log())


def test_import_never_replaces_a_fight():
    before, saved = save(), SavedFights()
    export = saved.export("Docks")
    assert [saved.restore(export), saved.restore(export)] == ["Docks 2", "Docks 3"]
    with pytest.raises(Refused, match="already a saved fight"):
        saved.restore(export, "docks")
    save("Docks 2", "act")
    assert reopened("Docks") == reopened("Docks 3") == before


def test_the_copy_of_a_fight_with_the_longest_name_can_be_opened():
    before = save("x" * 200)
    assert reopened(SavedFights().restore(SavedFights().export("x" * 200))) == before


def test_an_export_may_be_reformatted_by_an_editor(tmp_path):
    before, file = save(), tmp_path / "docks.json"
    export = json.dumps(json.loads(SavedFights().export("Docks")), indent=2)
    file.write_text(export, encoding="utf-16", newline="\r\n")
    succeeds("fights", "import", file)
    assert reopened("Docks 2") == before


SPOILED = {
    "empty": (lambda text: "", "not a whole fight"),
    "cut short": (lambda text: text[: len(text) // 2], "not a whole fight"),
    "a fight file": (lambda text: OPENING, "not a whole fight"),
    "other JSON": (lambda text: "[1]", "not a whole fight"),
    "nested deep": (lambda text: "[" * 100_000, "not a whole fight"),
    "another kind": (lambda text: text.replace("whosup fight", "whosup party"), "not a whole fight"),
    "no format": (lambda text: text.replace('"format":2', '"format":null'), "not a whole fight"),
    "later format": (lambda text: text.replace('"format":2', '"format":3'), "later whosup"),
    "edited event": (lambda text: text.replace('"reaction":7', '"reaction":9'), "edited or damaged"),
    "edited rule": (lambda text: text.replace("36", "30"), "edited or damaged"),
    "edited seed": (lambda text: text.replace('"seed":"1"', '"seed":"2"'), "edited or damaged"),
}


@pytest.mark.parametrize(("spoil", "cause"), SPOILED.values(), ids=SPOILED)
def test_a_spoiled_export_is_refused(spoil, cause):
    save()
    with pytest.raises(Refused, match=cause):
        SavedFights().restore(spoil(SavedFights().export("Docks")))
    assert SavedFights().names() == ["Docks"]


def test_a_refused_import_names_its_file(tmp_path):
    file = tmp_path / "docks.json"
    assert refusal("fights", "import", file).startswith(f"{file}: cannot be read")
    file.write_text("{}")
    assert refusal("fights", "import", file).startswith(f"{file}: this is not a whole fight")


# A store that cannot be used


def test_a_file_that_is_no_database_is_named_and_left_alone(home):
    file = home / "whosup.sqlite"
    file.write_text("Shopping list\n" * 100)
    said = refusal("play", "-", "--fight", "Docks", typed=OPENING)
    assert str(file) in said
    assert "not a database" in said
    assert file.read_text() == "Shopping list\n" * 100
    assert save(None)[0]["up"], "a fight that is not saved still plays"


def test_a_store_of_a_later_format_is_left_alone(home):
    save()
    sql(home, f"PRAGMA user_version = {database_module.FORMAT + 1}")
    before = (home / "whosup.sqlite").read_bytes()
    assert "later whosup" in refusal("fights", "delete", "Docks")
    with pytest.raises(Refused, match="later whosup"):
        Fight("Docks")
    assert (home / "whosup.sqlite").read_bytes() == before


def test_a_home_that_is_a_file_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Refused, match="cannot be read or written"):
        Fight("Docks", home=tmp_path / "file")


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE log SET event = replace(event, '7', '9')",
        "DELETE FROM log WHERE place = 2",
        "DELETE FROM log WHERE place = 3",
        "DELETE FROM log_ends",
        "UPDATE fights SET seed = 2",
        "UPDATE fights SET key = 'dicks'",
    ],
)
def test_a_damaged_fight_is_refused_and_can_be_deleted(home, damage):
    save()
    sql(home, damage)
    other = save("Ford")
    with pytest.raises(Refused, match="damaged"):
        Fight("Docks")
    SavedFights().delete("Docks")
    assert SavedFights().names() == ["Ford"]
    assert reopened("Ford") == other


# What is saved


def test_a_new_file_with_an_error_saves_nothing(tmp_path):
    file = tmp_path / "docks.fight"
    file.write_text(OPENING + "\nact\ndamage Nobody 1")
    assert refusal("play", file, "--fight", "Docks").startswith(f"{file}:6: ")
    assert SavedFights().names() == []


def test_lines_with_an_error_add_nothing_to_a_saved_fight():
    before = save(commands=OPENING + "\nact\nundo")
    export = SavedFights().export("Docks")
    with Fight("Docks") as fight:
        with pytest.raises(Refused, match="Nobody"):
            fight.play("undo\nstart\nact\ndamage Nobody 1")
        assert (fight.summary(), fight.log()) == before
        assert SavedFights().export("Docks") == export
        fight.play("redo")
        assert len(fight.summary()["turns"]) == 1


def test_text_that_cannot_be_stored_is_refused():
    before = save()
    # What Python makes of a byte typed in another encoding than the terminal's.
    with pytest.raises(Refused, match="text"):
        save(commands="act note=caf\udce9")
    assert reopened() == before


def test_secrets_stay_secret_through_saving_and_export():
    secrets = "\nadd Sniper reaction=9 dice=3 hidden=yes\nset Orc alias=Stranger" + "\nact" * 8
    for_gm = save(commands=OPENING + secrets)
    assert {turn["who"] for turn in for_gm[0]["turns"]} == {"Hua", "Orc", "Sniper"}
    for name in ("Docks", SavedFights().restore(SavedFights().export("Docks"))):
        assert reopened(name) == for_gm
        for_players = reopened(name, players=True)
        assert list(for_players[0]["combatants"]) == ["Hua", "Stranger"]
        assert "Sniper" not in str(for_players)
        assert "Orc" not in str(for_players)


@pytest.mark.parametrize("fate", ["changed", "broken", "deleted"])
def test_a_fight_outlives_its_rule_file(tmp_path, monkeypatch, fate):
    monkeypatch.chdir(tmp_path)
    file, text = tmp_path / "house.toml", builtin_text("sr-roundless").replace("36", "50")
    file.write_text(text, encoding="utf-8", newline="")
    opening = OPENING.replace("sr-roundless", "house.toml") + "\nact"
    before, expected = save(commands=opening), save(None, opening + "\nact" * 5)
    assert "50 − Reaction" in expected[1][-1]
    if fate == "deleted":
        file.unlink()
    else:
        file.write_text(text.replace("50", "20") if fate == "changed" else "[[", encoding="utf-8")
    assert reopened() == before
    export = SavedFights().export("Docks")
    assert json.loads(export)["fight"]["rule"] == {"name": "house", "text": text}
    for name in ("Docks", SavedFights().restore(export)):
        assert save(name, "act\n" * 5) == expected


def test_a_fight_outlives_the_saved_rule_that_it_began_with():
    opening = OPENING.replace("sr-roundless", "HOUSE")
    with Database() as database:
        Rulebook(database).save("House", builtin_text("sr-roundless"))
        save(commands=opening)
        expected = save(None, opening + "\nact")
        Rulebook(database).delete("house")
        assert Rulebook(database).saved() == []
    assert save(commands="act") == expected


# Failed commits


def limit_pages(database, most):
    database.run(f"PRAGMA max_page_count = {most}")


@contextmanager
def disk_full(database):
    limit_pages(database, database.run("PRAGMA page_count")[0][0])
    yield "full"
    limit_pages(database, 1_000_000)


@contextmanager
def reader_in_the_way(database):
    """Every INSERT succeeds, and it is COMMIT itself that fails."""
    database.run("PRAGMA busy_timeout = 0")
    with closing(sqlite3.connect(database.path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM fights").fetchall()
        yield "locked"


@pytest.mark.parametrize("fault", [disk_full, reader_in_the_way])
def test_a_failed_commit_leaves_memory_and_disk_as_they_were(fault):
    save(commands=OPENING + "\nact\nundo")
    export, commands = SavedFights().export("Docks"), "act\n" * 50
    with Database() as database:
        table = Table(database, "Docks")

        def memory():
            history = table.history
            return history.state, list(history.log), list(history.undone), table.turn

        before = memory()
        with fault(database) as cause, pytest.raises(StoreFailed, match=cause):
            table.play(commands)
        assert memory() == before
        assert SavedFights().export("Docks") == export
        table.play(commands)
    assert reopened() == save(None, OPENING + "\n" + commands)


@pytest.mark.parametrize("fault", [disk_full, reader_in_the_way])
def test_a_failed_first_commit_leaves_no_fight(fault):
    with Database() as database:
        table = Table(database, "Docks", seed=1)
        with fault(database) as cause, pytest.raises(StoreFailed, match=cause):
            table.play(OPENING + "\nact" * 50)
        assert not table.begun
        assert SavedFights().names() == []
        table.play(OPENING)
    assert reopened() == save(None)


@pytest.mark.parametrize(("after", "kept"), [("BEGIN", []), ("INSERT", []), ("COMMIT", ["cut"])])
def test_commands_are_still_saved_after_a_ctrl_c(monkeypatch, after, kept):
    save()
    run = Database.run

    def interrupted(database, statement, *values):
        rows = run(database, statement, *values)
        if statement.startswith(after) and interrupts:
            raise interrupts.pop()
        return rows

    interrupts = [KeyboardInterrupt()]
    monkeypatch.setattr(Database, "run", interrupted)
    with Fight("Docks") as fight:
        with pytest.raises(KeyboardInterrupt):
            fight.play("act note=cut")
        fight.play("act note=next")
    assert notes() == [*kept, "next"]


# Other processes

PLAYER = """
import sys
from whosup import Fight

with Fight("Docks") as fight:
    print("ready", flush=True)
    for line in sys.stdin:
        fight.play(line)
        print("done", flush=True)
"""


@contextmanager
def player():
    """A process with the fight open, which acknowledges each command that it is sent."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", PLAYER], **pipes) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process
        finally:
            process.kill()


def acts(labels):
    return "".join(f"act note={label}\n" for label in labels)


def send(process, labels):
    process.stdin.write(acts(labels))
    process.stdin.flush()


def test_two_processes_never_lose_or_double_a_command():
    save()
    sent = {"a": [], "b": []}
    with player() as first, player() as second:
        # In bursts: left alone, one would take the lock every time until it had finished.
        for burst in range(30):
            for process, who in ((first, "a"), (second, "b")):
                sent[who] += (labels := [f"{who}{burst}-{n}" for n in range(3)])
                send(process, labels)
            assert [process.stdout.readline() for process in (first, second) * 3] == ["done\n"] * 6
    saved = notes()
    assert {who: [note for note in saved if note[0] == who] for who in sent} == sent
    # Each command was decided on the state that the one before it left, whoever sent that.
    assert reopened() == save(None, OPENING + "\n" + acts(saved))


def test_only_one_of_two_processes_begins_a_fight():
    with player() as first, player() as second:
        for process in (first, second):
            process.stdin.write("rules sr2\n")
            process.stdin.close()
        assert sorted(process.stdout.read() for process in (first, second)) == ["", "done\n"]
    assert reopened()[1] == save(None, "rules sr2")[1]


@pytest.mark.parametrize("seed", range(3))
def test_a_kill_loses_no_acknowledged_command(home, seed):
    save()
    chance, kept = random.Random(seed), []
    for life in range(5):
        labels = [f"{life}-{n}" for n in range(150)]
        with player() as process:
            send(process, labels)
            heard = [process.stdout.readline() for _ in range(chance.randrange(1, 15))]
            # A command takes a few milliseconds, so this falls anywhere in one.
            time.sleep(chance.uniform(0, 0.01))
            process.kill()
            acknowledged = [*heard, *process.stdout].count("done\n")
        assert acknowledged >= len(heard)
        # The command under way may have been committed and not yet acknowledged.
        assert notes() in (kept + labels[:acknowledged], kept + labels[: acknowledged + 1])
        kept = notes()
    assert sql(home, "PRAGMA integrity_check") == [("ok",)]
    assert reopened() == save(None, OPENING + "\n" + acts(kept))
