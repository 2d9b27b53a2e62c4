"""One lock gives one build.log and one wheel."""

import ctypes
import os
import shutil
import signal
import socket
import subprocess
import time
import warnings
from pathlib import Path

import pytest
from support import CHECKOUT
from support.cli import FROM_CONDA, P100_ON_CENTOS7, Cli

from mlkiln.options import CompareOptions
from mlkiln.report.compare.builds import compare, comparison_text

pytestmark = pytest.mark.toolchain

ELSEWHERE = {"LC_ALL": "de_DE.UTF-8", "LANGUAGE": "de", "TZ": "Asia/Kathmandu", "USER": "other", "LOGNAME": "other"}
K80_WITH_CUDA_11_2 = (
    "--arch",
    "K80",
    "--glibc",
    "2.17",
    "--python",
    "3.11",
    "--cuda",
    "11.2",
    "--cuda-provider",
    "apt",
)
_NEW_USER_AND_HOST_NAME = 0x10000000 | 0x04000000  # CLONE_NEWUSER, CLONE_NEWUTS


def become_another_user_on_another_host():
    user, group = os.getuid(), os.getgid()
    if ctypes.CDLL(None).unshare(_NEW_USER_AND_HOST_NAME):
        raise OSError("no user namespaces")
    for name, text in (("setgroups", "deny"), ("uid_map", f"4321 {user} 1"), ("gid_map", f"4321 {group} 1")):
        Path("/proc/self", name).write_text(text)
    socket.sethostname("another-host")


@pytest.fixture
def stranger():
    """How to start a build as someone else, somewhere else."""
    options = {"env": ELSEWHERE, "umask": 0o077}
    try:
        subprocess.run(["true"], preexec_fn=become_another_user_on_another_host, check=True)
    except subprocess.SubprocessError:
        warnings.warn("without user namespaces, the user id and the host name stay the same", stacklevel=1)
        return options
    return options | {"preexec_fn": become_another_user_on_another_host}


@pytest.fixture
def second(tmp_path):
    yield Cli(cwd=tmp_path, home=tmp_path / "a/second/home-with-a-path-of-quite-another-length")
    shutil.rmtree(tmp_path / "a", ignore_errors=True)  # a whole toolchain


def finish(child):
    _, stderr = child.communicate()
    assert child.returncode == 0, stderr


def signal_while_compiling(child, home, number):
    """After the first file, with one job, so that the others are still to come."""
    for line in child.stderr:
        if line.startswith("Compiling\n"):
            break
    while not any(home.glob("builds/*/records/compiles.tsv")):
        assert child.poll() is None
        time.sleep(0.01)
    child.send_signal(number)
    child.communicate()
    assert not any(home.glob("builds/*/records/compile/done"))


def assert_same(old, new):
    wheels = [[wheel.read_bytes() for wheel in out.glob("*.whl")] for out in (old, new)]
    logs = [(out / "build.log").read_bytes() for out in (old, new)]
    is_same = len(wheels[0]) == 1 and wheels[0] == wheels[1] and logs[0] == logs[1]
    assert is_same, comparison_text(compare(CompareOptions(old=old, new=new)))


def test_hello_cuda_in_another_home_through_interruptions_and_without_the_cache(hello, kiln, second, stranger):
    build = ("build", "--lock", hello.out / "mlkiln.lock", "--mirror", kiln.home / "downloads", "--offline")

    signal_while_compiling(second.start(*build, "--out", "b", "--jobs", 1, **stranger), second.home, signal.SIGKILL)
    finish(second.start(*build, "--out", "b", "--jobs", 3, **stranger))
    assert_same(hello.out, second.cwd / "b")
    assert "ninja install -j3" in (second.cwd / "b/raw.log").read_text()

    clean = second.start(*build, "--out", "c", "--jobs", 1, "--rebuild", "--no-cache")
    signal_while_compiling(clean, second.home, signal.SIGTERM)
    assert clean.returncode == 130
    assert "\n==> result\ninterrupted\n" in (second.cwd / "c/build.log").read_text()
    finish(second.start(*build, "--out", "c", "--no-cache"))
    assert "\thit\t" not in next(second.home.glob("builds/*/records/compiles.tsv")).read_text()
    assert_same(hello.out, second.cwd / "c")


# Warnings from nvcc, GCC, a system header and the linker; __FILE__; and names that nvcc makes from the file's path.
NOISE = {
    "kernel.cu": """
#include <cassert>
namespace { __global__ void unnamed(int* x) { int unused; assert(*x); } }
static __device__ int counter;
__global__ void counts() { ++counter; }
const char* launch_unnamed(int* x) { unnamed<<<1, 1>>>(x); cudaThreadSynchronize(); return __FILE__; }
""",
    # It defines no external symbol, as many of PyTorch's kernels do not. nvcc then names things by time and process id.
    "registers.cu": """
namespace {
__global__ void clear(int* x) { *x = 0; }
void (*volatile registered)(int*);
struct Registrar { Registrar() { registered = clear; } } registrar;
}
""",
    "CMakeLists.txt": "target_sources(hello PRIVATE registers.cu)\n",
    "saxpy.cpp": """
#include <cstdio>
#include <strstream>
#warning a warning of our own
const char* noisy(char* name) { std::tmpnam(name); return __FILE__; }
""",
}


@pytest.mark.slow
@pytest.mark.parametrize("target", [(*P100_ON_CENTOS7, *FROM_CONDA), K80_WITH_CUDA_11_2], ids=["12.4", "11.2"])
def test_a_source_with_warnings_whatever_the_home_and_the_cache(target, kiln, second, stranger, tmp_path):
    source = shutil.copytree(CHECKOUT / "recipes/hello-cuda", tmp_path / "source")
    for name, text in NOISE.items():
        with (source / name).open("a") as file:
            file.write(text)
    common = ("--recipe", "hello-cuda", "--source", source, "--accept-licenses", "--rebuild")
    first = kiln.build(*common, "--no-cache", "--out", "first", target=target)
    log = (first.out / "build.log").read_text()
    for warning in ('"unused"', "a warning of our own", "backward_warning.h", "`tmpnam' is dangerous"):
        assert warning in log

    locked = (*common, "--lock", first.out / "mlkiln.lock", "--mirror", kiln.home / "downloads", "--offline")
    assert_same(first.out, kiln.build(*locked, "--no-cache", "--jobs", 1, "--out", "clean", target=()).out)

    finish(second.start("build", *locked, "--out", "elsewhere", **stranger))
    assert_same(first.out, tmp_path / "elsewhere")

    # The cache replays its warnings with the paths of the home that filled it.
    shutil.copytree(second.home / "ccache", kiln.home / "ccache", dirs_exist_ok=True)
    cached = kiln.build(*locked, "--out", "cached", target=())
    assert "\tmiss\t" not in (cached.tree / "records/compiles.tsv").read_text()
    assert_same(first.out, cached.out)
