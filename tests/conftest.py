import logging
import os
from pathlib import Path

import pytest
from support.cli import Cli
from support.glibc217 import Glibc217
from support.libraries import libtorch, objects, plain, workshop  # noqa: F401 - fixtures
from support.server import Server

from mlkiln.base.errors import BadInput
from mlkiln.base.files import link, remove


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail a test or a file that would skip.")


def _without_skips(report, config):
    if report.skipped and config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"It may not skip here. {report.longrepr[-1]}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    return _without_skips((yield), item.config)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report(collector):
    return _without_skips((yield), collector.config)


@pytest.fixture(autouse=True)
def _own_home(tmp_path, monkeypatch):
    """No test touches the user's MLKILN_HOME, or is swayed by the user's settings or CI system."""
    monkeypatch.setenv("MLKILN_HOME", str(tmp_path / "home"))
    for name in ("MLKILN_RECIPES", "MLKILN_SETTINGS", "GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "GITLAB_CI"):
        monkeypatch.delenv(name, raising=False)
    # These last for a process, which is one command for a user and hundreds here.
    monkeypatch.setattr("mlkiln.base.invocation._prefix", "mlkiln ")
    monkeypatch.setattr("mlkiln.base.variables._hidden", {})
    yield
    logging.getLogger("mlkiln").handlers.clear()


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    """Holds a worker's toolchains, which some tests damage. All workers share one folder of downloads.

    MLKILN_TEST_CACHE keeps both between runs.
    """
    worker = os.environ.get("PYTEST_XDIST_WORKER")
    base = tmp_path_factory.getbasetemp()
    shared = Path(os.environ.get("MLKILN_TEST_CACHE") or (base.parent if worker else base) / "cache").resolve()
    folder = shared / (worker or "gw0")
    (shared / "downloads").mkdir(parents=True, exist_ok=True)
    for home in ("home", "glibc217"):
        link(folder / home / "downloads", shared / "downloads")
    return folder


@pytest.fixture
def mlkiln(tmp_path):
    """The command line, with an empty MLKILN_HOME."""
    return Cli(cwd=tmp_path, home=tmp_path / "home")


@pytest.fixture
def kiln(tmp_path, cache):
    """The command line, with the MLKILN_HOME that the toolchain tests share. They share no wheelhouse."""
    remove(cache / "home/wheelhouse")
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


@pytest.fixture
def write(tmp_path):
    def write(text, name="file.yaml"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


@pytest.fixture
def mistake(write):
    """Writes a file in which `^` marks a mistake, and checks that `read` points there. Returns all that it says."""

    def mistake(read, marked, name="file.yaml"):
        before, _, after = marked.partition("^")
        line, column = before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1
        path = write(before + after, name)
        with pytest.raises(BadInput) as caught:
            read(path)
        head, _, caret = caught.value.message.split("\n")
        assert head.startswith(f"{path}:{line}:{column}: ")
        assert caret == " " * (3 + column) + "^"
        return " ".join([head.removeprefix(str(path)), *caught.value.suggestions])

    return mistake
