import pytest
from support.index import Index


@pytest.fixture
def index(server, monkeypatch, write):
    """The server also stands in for PyTorch's own host."""
    settings = write(f"format: 1\nrewrites:\n  https://download.pytorch.org/: {server.url}/own/\n", "settings.yaml")
    monkeypatch.setenv("MLKILN_SETTINGS", str(settings))
    return Index(server).use(monkeypatch)
