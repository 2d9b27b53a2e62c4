import os
import socket
import subprocess

import pytest
from support.server import Server

from mlkiln.base import settings
from mlkiln.base.paths import Home
from mlkiln.fetch import download
from mlkiln.fetch.supplier import Supplier

_SITE_VARIABLES = (
    "PIP_",
    "CONDA",
    "MAMBA",
    "SSL_CERT",
    "REQUESTS_CA",
    "CURL_CA",
    "GIT_",
    "XDG_CONFIG",
    "NETRC",
    "APT_",
)


@pytest.fixture
def user(tmp_path, monkeypatch):
    """The home folder of a user with no settings. Every registry's default is a loopback server that has nothing."""
    for name in list(os.environ):
        if name.startswith((*_SITE_VARIABLES, "MLKILN_SETTINGS")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    folder = tmp_path / "user"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setattr(settings, "SITE_FILE", tmp_path / "site.yaml")
    with Server() as public:
        monkeypatch.setattr("mlkiln.fetch.conda.public_channel", lambda: f"{public.url}/conda-forge")
        monkeypatch.setattr("mlkiln.fetch.pypi.default_index", lambda: f"{public.url}/simple")
        yield folder


@pytest.fixture
def web(user):
    with Server() as running:
        yield running


@pytest.fixture
def pauses(monkeypatch):
    """The pauses between attempts, noted instead of taken."""
    taken = []
    monkeypatch.setattr(download, "sleep", taken.append)
    return taken


@pytest.fixture
def supplier(user, pauses):
    return Supplier(Home.from_environment())


@pytest.fixture
def write_settings(user):
    def write(text):
        (user / ".config/mlkiln").mkdir(parents=True, exist_ok=True)
        (user / ".config/mlkiln/settings.yaml").write_text(text)

    return write


@pytest.fixture
def closed_port():
    """Held but not listening, so that it refuses connections and no one else can take it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def silent_port():
    """Its queue is full, so the kernel drops further connections without a word, as a firewall does."""
    with socket.create_server(("127.0.0.1", 0), backlog=0) as held, socket.create_connection(held.getsockname()):
        yield held.getsockname()[1]


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    """A folder with ca.pem, and server.pem and server.key for 127.0.0.1."""
    folder = tmp_path_factory.mktemp("authority")
    new = "openssl req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1"
    for command in (
        f"{new} -subj /CN=site-ca -addext keyUsage=keyCertSign -keyout ca.key -out ca.pem",
        f"{new} -subj /CN=mirror -CA ca.pem -CAkey ca.key -keyout server.key -out server.pem"
        " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ):
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture
def secure(user, authority):
    with Server(tls=(authority / "server.pem", authority / "server.key")) as running:
        yield running
