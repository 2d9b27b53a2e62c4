import json
import shutil

import pytest
from support import CHECKOUT

from mlkiln.files import file_digest

pytestmark = pytest.mark.toolchain


def test_quick_start_on_glibc_2_17_without_root_or_compiler(glibc217, kiln, tmp_path):
    clone, elsewhere = tmp_path / "clone", tmp_path / "elsewhere"
    shutil.copytree(CHECKOUT, clone, ignore=shutil.ignore_patterns(".*", "dist", "__pycache__", "tests"))
    facts = glibc217.run("sh", "-c", "id -u; command -v gcc cc nvcc cmake; /lib64/libc.so.6", cwd=clone).stdout
    assert facts.startswith("1000\nGNU C Library (GNU libc) stable release version 2.17")

    command = ["./invoke", "build", "--recipe", "hello-cuda", "--arch", "6.0", "--json"]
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
