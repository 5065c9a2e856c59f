import pytest

from support.chat import Service


@pytest.fixture
def service():
    with Service() as service:
        yield service


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr("twentyfold_runner.agents.chat.http.WAITS", (0.01, 0.01))
    monkeypatch.setattr("twentyfold_proxy.matching.LONG_GAP", 0.2)
    monkeypatch.setattr("twentyfold_proxy.matching.LOST_TURN_GAP", 0.6)
