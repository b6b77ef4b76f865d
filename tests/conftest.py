import pytest
from hypothesis import HealthCheck, settings

# The same examples on every run, and no verdict that depends on how busy the machine is.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Where this test's fights are saved, so that no test can touch a GM's real ones."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("WHOSUP_HOME", str(folder))
    return folder


@pytest.fixture
def user(home, monkeypatch):
    """A made-up Windows user's folder, in which whosup picks the place for its data by itself."""
    monkeypatch.delenv("WHOSUP_HOME")
    monkeypatch.setattr("pathlib.Path.home", lambda: home)
    monkeypatch.setattr("whosup.store.folders._usual_home", lambda: home / "AppData" / "Local" / "whosup")
    return home


@pytest.fixture
def store_python_folder(user):
    """Where Windows puts the data of a version of the Microsoft Store's Python, as Python's docs give it."""
    path = "AppData/Local/Packages/PythonSoftwareFoundation.Python.{}_qbz5n2kfra8p0/LocalCache/Local/whosup"
    return lambda version: user / path.format(version)
