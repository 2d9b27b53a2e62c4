import json
import subprocess
import sys

import pytest
from support.cli import FROM_CONDA, P100_ON_CENTOS7
from support.server import Server

from mlkiln.base.files import remove

pytestmark = pytest.mark.toolchain

NO_NETWORK = ("unshare", "--map-root-user", "--net")


def test_the_round_trip_to_a_machine_with_no_network(kiln, hello, tmp_path):
    """The tests' own MLKILN_HOME is the connected machine. The other one is empty, and has no route."""
    routes = subprocess.run([*NO_NETWORK, "cat", "/proc/net/route"], capture_output=True, text=True)
    if routes.returncode:
        pytest.skip(f"a network namespace needs user namespaces: {routes.stderr}")
    assert routes.stdout.splitlines()[1:] == []

    kiln.ok("lock", "--recipe", "hello-cuda", *P100_ON_CENTOS7, *FROM_CONDA, "--out", "hello.lock")
    kiln.ok("fetch", "--lock", "hello.lock", "--mirror", "mirror")
    (tmp_path / "mirror").rename(tmp_path / "carried here")

    def build():
        command = ["build", "--lock", "hello.lock", "--mirror", "carried here", "--offline", "--json"]
        done = subprocess.run(
            [*NO_NETWORK, sys.executable, "-m", "mlkiln", *command], cwd=tmp_path, capture_output=True
        )
        return done.returncode, json.loads(done.stdout)

    assert not (tmp_path / "home").exists()
    compiler = next(tmp_path.glob("carried here/*/gcc_impl*"))
    aside = compiler.rename(tmp_path / "aside")
    status, answer = build()
    assert (status, compiler.name in answer["error"]["message"]) == (4, True)

    aside.rename(compiler)
    status, answer = build()
    assert status == 0, answer
    assert (tmp_path / answer["out"] / "mlkiln.lock").read_text() == (tmp_path / "hello.lock").read_text()
    assert {check["name"]: check["status"] for check in answer["checks"]} == hello.checks
    for folder in ("home", "carried here"):  # 2 GB
        remove(tmp_path / folder)


DOWNLOADING = """\
cmake_minimum_required(VERSION 3.20)
project(downloading NONE)
file(DOWNLOAD ${URL}/a a STATUS cmake)
execute_process(COMMAND python -c "import sys, urllib.request as r; r.urlopen(sys.argv[1])" ${URL}/a
                RESULT_VARIABLE urllib ERROR_VARIABLE urllib_says)
execute_process(COMMAND ${HOST}/bin/python -m pip download ${URL}/a-1-py3-none-any.whl
                RESULT_VARIABLE pip ERROR_VARIABLE pip_says)
file(WRITE ${REPORT}/cmake "${cmake}")
file(WRITE ${REPORT}/urllib "${urllib};${urllib_says}")
file(WRITE ${REPORT}/pip "${pip};${pip_says}")
message(FATAL_ERROR "That was all")
"""


def test_a_step_that_tries_to_download_fails_at_once(kiln, hello, tmp_path):
    (tmp_path / "source").mkdir()
    (tmp_path / "source/CMakeLists.txt").write_text(DOWNLOADING)
    with Server() as server:
        server.add("/a", b"a")
        cmake = {"URL": server.url, "REPORT": str(tmp_path), "HOST": "{{ paths.host }}"}
        recipe = {"extends": "hello-cuda", "sources": {"main": {"path": "source"}}, "cmake": cmake}
        (tmp_path / "downloading.yaml").write_text(json.dumps(recipe))
        flags = ("--recipe", "downloading.yaml", *P100_ON_CENTOS7, "--without", "cuda")
        answer = kiln("build", *flags, env={"no_proxy": "127.0.0.1", "NO_PROXY": "*"})
    for tree in kiln.home.glob("builds/downloading-*"):
        remove(tree)
    assert "That was all" in answer.error
    assert server.requests == []
    said = {tool: (tmp_path / tool).read_text() for tool in ("cmake", "urllib", "pip")}
    assert not any(text.startswith("0;") for text in said.values()), said
    assert "Connection refused" in said["urllib"]
    assert "Connection refused" in said["pip"]
    assert "Retrying" not in said["pip"]
