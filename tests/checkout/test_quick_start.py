import json
import os
import re
import shlex
import shutil
import subprocess

import pytest
from support import CHECKOUT

from mlkiln.base.files import file_digest
from mlkiln.machine.apt import debian_archive

pytestmark = pytest.mark.toolchain

FIRST_COMMAND = shlex.split(re.search(r"```sh\n(.*)", (CHECKOUT / "README.md").read_text())[1], comments=True)


@pytest.fixture
def clone(tmp_path):
    yield shutil.copytree(
        CHECKOUT, tmp_path / "clone", ignore=shutil.ignore_patterns(".*", "dist", "__pycache__", "tests")
    )
    shutil.rmtree(tmp_path / "clone", ignore_errors=True)


def test_quick_start_on_this_machine_with_an_empty_home(clone):
    env = {name: value for name, value in os.environ.items() if not name.startswith(("MLKILN_", "XDG_CACHE_"))}
    done = subprocess.run(
        FIRST_COMMAND, cwd=clone, env=env | {"XDG_CACHE_HOME": str(clone / "cache")}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    *checks, _, advice = done.stdout.splitlines()
    assert "passed   computes-on-the-cpu" in checks
    assert re.fullmatch(r"pip install \S+manylinux_2_17_x86_64\S+whl", advice)
    assert (clone / advice.split()[-1]).is_file()


def test_quick_start_on_glibc_2_17_without_root_or_compiler(glibc217, kiln, clone, tmp_path):
    elsewhere = tmp_path / "elsewhere"
    facts = glibc217.run("sh", "-c", "id -u; command -v gcc cc nvcc cmake; /lib64/libc.so.6", cwd=clone).stdout
    assert facts.startswith("1000\nGNU C Library (GNU libc) stable release version 2.17")

    command = [*FIRST_COMMAND, "--json"]
    built = json.loads(glibc217.run(*command, cwd=clone, network=True, env={"MLKILN_HOME": clone / "home"}).stdout)

    statuses = {check["name"]: check["status"] for check in built["checks"]}
    assert statuses.pop("computes-on-the-gpu") == "not-run"
    assert set(statuses.values()) == {"passed"}
    assert "manylinux_2_17_x86_64" in built["wheel"]

    # That place has another distribution's /etc and another glibc than this one, and neither may show in the wheel.
    lock = clone / built["out"] / "mlkiln.lock"
    here = kiln.build("--lock", lock, "--mirror", clone / "home/downloads", "--offline", target=())
    assert file_digest(here.wheel) == file_digest(clone / built["wheel"])
    assert (here.out / "build.log").read_text() == lock.with_name("build.log").read_text()

    # The wheel alone, with the system's older C++ runtime loaded first, as NumPy would.
    elsewhere.mkdir()
    wheel = shutil.copy(clone / built["wheel"], elsewhere)
    shutil.rmtree(clone)
    glibc217.run("python3", "-m", "pip", "install", "--no-index", "--target", ".", wheel, cwd=elsewhere)
    script = """
import ctypes
ctypes.CDLL("/lib64/libstdc++.so.6", ctypes.RTLD_GLOBAL)
import hello_cuda
print(hello_cuda.cuda_version(), hello_cuda.saxpy(2, [1, 2], [3, 4]))
try:
    hello_cuda.saxpy(2, [1], [])
except RuntimeError as error:
    print(error)
"""
    assert glibc217.run("python3", "-c", script, cwd=elsewhere).stdout.splitlines() == [
        "12.4 [5.0, 8.0]",
        "x has 1 elements and y has 0",
    ]


@pytest.mark.slow
def test_a_k80_on_glibc_2_17_gets_debians_cuda_11_with_no_apt(glibc217, clone):
    (clone / "settings.yaml").write_text(f"debian_mirror: [{debian_archive()}]\n")
    env = {"MLKILN_HOME": clone / "home", "MLKILN_SETTINGS": clone / "settings.yaml"}
    assert glibc217.run("sh", "-c", "command -v apt-get dpkg", cwd=clone, check=False).stdout == ""
    command = [
        "./invoke",
        "build",
        "--recipe",
        "hello-cuda",
        "--arch",
        "K80",
        "--driver",
        "470.256.02",
        "--cuda",
        "11.2",
    ]
    built = json.loads(glibc217.run(*command, "--json", cwd=clone, network=True, env=env).stdout)
    assert "+cu112-cp311-cp311-manylinux2014_x86_64.manylinux_2_17_x86_64.whl" in built["wheel"]
    assert {check["status"] for check in built["checks"] if check["name"] != "computes-on-the-gpu"} == {"passed"}
    plan = json.loads((clone / built["out"] / "manifest.json").read_text())["plan"]
    assert (plan["sms"], plan["cuda"]["provider"]) == (["3.7"], "apt")
