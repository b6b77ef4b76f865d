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
