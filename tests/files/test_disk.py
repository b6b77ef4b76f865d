"""A file is written whole, or the one that was there survives."""

import signal
import subprocess
import sys

import pytest

import whosup

resource = pytest.importorskip("resource")


def export_over(path, most_bytes=resource.RLIM_INFINITY):
    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))

    with whosup.Fight("Alley") as fight:
        fight.play("rules dnd5e")
    command = [sys.executable, "-B", "-m", "whosup", "fights", "export", "Alley", str(path)]
    return subprocess.run(command, preexec_fn=fill_the_disk, capture_output=True, text=True)


def test_a_backup_survives_an_export_that_does_not_fit(tmp_path):
    (backup := tmp_path / "backup.json").write_text("last week's")
    run = export_over(backup, most_bytes=100)
    assert (run.returncode, "cannot be written" in run.stderr) == (1, True)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("backup.json", "last week's")]


def test_a_file_keeps_its_permissions_and_the_links_to_it(tmp_path):
    (backup := tmp_path / "backup.json").touch(0o600)
    (link := tmp_path / "link.json").symlink_to(backup)
    assert export_over(link).returncode == 0
    assert (link.is_symlink(), backup.stat().st_mode & 0o777) == (True, 0o600)
    assert whosup.SavedFights().restore(backup.read_text()) == "Alley 2"
