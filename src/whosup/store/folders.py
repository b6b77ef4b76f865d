"""Where the GM's data is kept.

Python from the Microsoft Store does not write where it is told to in AppData. Windows sends the files to a
private folder of that version of Python, which the next version does not see and uninstalling deletes.
"""

import os
import sys
from pathlib import Path

from platformdirs import user_data_path

FILE_NAME = "whosup.sqlite"
_STORE_PYTHON = "PythonSoftwareFoundation.Python.3"


def _usual_home() -> Path:
    return user_data_path("whosup", appauthor=False)


def default_home() -> Path:
    """A Store Python that has saved nothing yet starts outside AppData. Data is never moved."""
    if chosen := os.environ.get("WHOSUP_HOME"):
        return Path(chosen).expanduser()
    usual, outside = _usual_home(), Path.home() / "whosup-data"
    starts_outside = _STORE_PYTHON in sys.base_prefix and not (usual / FILE_NAME).exists()
    # Every later Python, from the Store or not, must find what was saved there.
    return outside if starts_outside or (outside / FILE_NAME).exists() else usual


def true_folder(home: Path) -> Path:
    """The folder as a file manager shows it. Windows redirects each file, so the file is what is resolved."""
    return (home / FILE_NAME).resolve().parent


def goes_with_python(home: Path) -> bool:
    """Whether uninstalling Python would delete this folder."""
    return _STORE_PYTHON in str(true_folder(home))


def left_by_store_pythons(home: Path) -> list[Path]:
    """The private folders, other than `home`, in which a Store Python has saved something."""
    if os.environ.get("WHOSUP_HOME"):
        return []
    files = _usual_home().parent.glob(f"Packages/{_STORE_PYTHON}*/LocalCache/Local/whosup/{FILE_NAME}")
    return sorted(file.parent for file in files if true_folder(file.parent) != true_folder(home))
