import logging

import pytest
from web.serving import TOKEN, in_thread

from whosup.web import network


@pytest.fixture(autouse=True)
def lan(monkeypatch):
    """The addresses that the table takes for this computer's."""
    addresses = ["127.0.0.2", "127.0.0.3"]
    monkeypatch.setattr(network, "lan_addresses", lambda: list(addresses))
    monkeypatch.setenv("WHOSUP_TOKEN", TOKEN)
    return addresses


@pytest.fixture
def evening(caplog):
    with in_thread() as running:
        logging.getLogger("uvicorn").addHandler(caplog.handler)
        yield running
    logging.getLogger("uvicorn").removeHandler(caplog.handler)
    # A picture that cannot be drawn is only logged, and would pass every search for a secret.
    assert [
        entry.getMessage() for entry in caplog.get_records("call") if entry.levelno >= logging.ERROR
    ] == []
