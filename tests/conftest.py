import logging
import os
from pathlib import Path

import pytest
from support.cli import Cli
from support.glibc217 import Glibc217
from support.server import Server


@pytest.fixture(autouse=True)
def _own_home(tmp_path, monkeypatch):
    """No test touches the user's MLKILN_HOME, or is swayed by the user's settings or CI system."""
    monkeypatch.setenv("MLKILN_HOME", str(tmp_path / "home"))
    for name in ("MLKILN_RECIPES", "MLKILN_SETTINGS", "GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "GITLAB_CI"):
        monkeypatch.delenv(name, raising=False)
    yield
    logging.getLogger("mlkiln").handlers.clear()


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    """Holds toolchains and downloads, for each worker, since some tests damage them. MLKILN_TEST_CACHE keeps them."""
    if kept := os.environ.get("MLKILN_TEST_CACHE"):
        return Path(kept, os.environ.get("PYTEST_XDIST_WORKER", "gw0")).resolve()
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def mlkiln(tmp_path):
    """The command line, with an empty MLKILN_HOME."""
    return Cli(cwd=tmp_path, home=tmp_path / "home")


@pytest.fixture
def kiln(tmp_path, cache):
    """The command line, with the MLKILN_HOME that the toolchain tests share."""
    return Cli(cwd=tmp_path, home=cache / "home")


@pytest.fixture(scope="session")
def glibc217(cache):
    return Glibc217.create(cache / "glibc217")


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Server() as running:
        yield running


@pytest.fixture(scope="session")
def hello(cache, tmp_path_factory):
    """A finished build of hello-cuda for a P100 on CentOS 7. Read it; do not change it."""
    cli = Cli(cwd=tmp_path_factory.mktemp("hello"), home=cache / "home")
    return cli.build("--recipe", "hello-cuda")
