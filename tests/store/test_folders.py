"""Where the data is kept, with the Microsoft Store's Python too."""

import sys

import pytest

import whosup
from whosup.store import folders
from whosup.store.database import Database

FROM_THE_STORE = r"C:\Program Files\WindowsApps\PythonSoftwareFoundation.Python.3.{}_x64__qbz5n2kfra8p0"
FROM_ELSEWHERE = r"C:\Python313"


def save(name, home=None):
    with whosup.Fight(name, home=home) as fight:
        fight.play("rules bx")


def test_what_a_store_python_saves_is_found_by_every_later_python(user, monkeypatch):
    monkeypatch.setattr(sys, "base_prefix", FROM_THE_STORE.format(12))
    save("Ford")
    assert list(user.rglob("*.sqlite")) == [user / "whosup-data" / "whosup.sqlite"]
    for python in (FROM_THE_STORE.format(13), FROM_ELSEWHERE):
        monkeypatch.setattr(sys, "base_prefix", python)
        assert whosup.SavedFights().names() == ["Ford"]


def test_data_in_the_usual_folder_stays_there(user, monkeypatch):
    monkeypatch.setattr(sys, "base_prefix", FROM_ELSEWHERE)
    save("Ford")
    monkeypatch.setattr(sys, "base_prefix", FROM_THE_STORE.format(12))
    assert whosup.SavedFights().names() == ["Ford"]
    assert list(user.rglob("*.sqlite")) == [user / "AppData" / "Local" / "whosup" / "whosup.sqlite"]


@pytest.mark.skipif(sys.platform == "win32", reason="a link stands in for what Windows does")
def test_a_redirected_file_shows_its_true_folder_and_is_not_offered_to_itself(user, store_python_folder):
    save("Old", old := store_python_folder("3.11"))
    save("Ford", own := store_python_folder("3.12"))
    (home := folders.default_home()).mkdir()
    assert not folders.goes_with_python(home)
    (home / "whosup.sqlite").symlink_to(own / "whosup.sqlite")
    assert (folders.true_folder(home), folders.goes_with_python(home)) == (own, True)
    assert folders.left_by_store_pythons(home) == [old]


def test_a_commit_is_flushed_to_the_drive_on_macos_too():
    with Database() as database:
        assert database.run("PRAGMA fullfsync") == [(1,)]
