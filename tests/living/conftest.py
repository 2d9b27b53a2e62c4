import pytest
from support.index import Index


@pytest.fixture
def index(server, monkeypatch):
    return Index(server).use(monkeypatch)
