"""The checks of an installed environment. No GPU is at hand, so nvidia-smi, the driver and torch are stand-ins."""

import os
import shutil
import subprocess
import sys
import venv

import pytest
from machine.conftest import machine  # noqa: F401 - a fixture

from mlkiln.base.artifact import Artifact
from mlkiln.base.files import write_text
from mlkiln.base.paths import Home
from mlkiln.lock.environment import EnvironmentLock, LockedPackage
from mlkiln.machine.model import Gpu, Target
from mlkiln.plan.model import PlannedCheck
from mlkiln.verify import uses
from mlkiln.verify.environment import check_environment
from mlkiln.verify.runner import CheckRunner, scratch_tree
from mlkiln.verify.surroundings import Surroundings

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
DRIVER = "470.82.01"
GT_730 = ("GeForce GT 730", 0x1287, "3.5")
V100 = ("Tesla V100-PCIE-16GB", 0x1DB4, "7.0")
ON_THE_GPU = "torch-computes-on-the-gpu"
LIBRARY_PATH = "works-with-your-library-path"

# As the real one, it can load its kernel module only outside a user namespace. Its first GPU may be reserved.
LIBCUDA = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int cuInit(unsigned flags) {
    char namespace[64] = "";
    readlink("/proc/self/ns/user", namespace, 63);
    if (!strcmp(namespace, OUTSIDE)) fclose(fopen(FOLDER "/loaded", "w"));
    return access(FOLDER "/loaded", F_OK) ? 999 : 0;
}
int cuDeviceGet(int *device, int index) { return 0; }
int cuDevicePrimaryCtxRetain(void **context, int device) {
    return !access(FOLDER "/reserved", F_OK) && !strncmp(getenv("CUDA_VISIBLE_DEVICES"), "GPU-0", 5) ? 46 : 0;
}
"""


class Installation:
    def __init__(self, folder):
        self.folder, self.root, self.members = folder, folder / "version", []
        venv.create(self.root / "env", symlinks=True)
        self.site = self.root / f"env/lib/python{PYTHON}/site-packages"

    def add(self, name, code="", *, requires="", requested=True, files=()):
        files = {f"{name}/__init__.py": code} | dict.fromkeys(files, "")
        info = f"{name}-1.0.dist-info"
        files[f"{info}/METADATA"] = f"Name: {name}\nVersion: 1.0\n" + (requires and f"Requires-Dist: {requires}\n")
        files[f"{info}/RECORD"] = "".join(f"{file},,\n" for file in files)
        for file, text in files.items():
            write_text(self.site / file, text)
        artifact = Artifact(kind="pypi", name=name, version="1.0", file=f"{name}-1.0-py3-none-any.whl")
        self.members.append(
            LockedPackage(name=name, version="1.0", route="index", reason="", artifact=artifact, is_requested=requested)
        )

    def check(self, driver=None, **flags):
        target = Target(gpus=(Gpu(sm="7.0"),), driver=driver)
        lock = EnvironmentLock(environment="e", target=target, python=PYTHON, glibc="2.17", members=self.members)
        self.checks = check_environment(self.root, lock, Home(self.folder / "home"), **flags)
        return {result.name: result for result in self.checks.results}


@pytest.fixture
def installation(machine, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.delenv("LD_LIBRARY_PATH")
    monkeypatch.setattr("mlkiln.machine.probes._ask_library", lambda name: {})
    return Installation(tmp_path)


@pytest.fixture
def nvidia_smi(machine):  # noqa: F811
    return machine.nvidia_smi


@pytest.fixture
def torch(installation, monkeypatch):
    """Call it with what torch does on the GPU."""

    def torch(code):
        installation.add("torch")
        script = f"import ctypes, os, torch\ndef compute(on_gpu):\n    if on_gpu: {code}"
        monkeypatch.setattr(uses, "check_script", lambda framework: script)

    return torch


@pytest.fixture
def compile_c(write, tmp_path):
    if not shutil.which("cc"):
        pytest.skip("it needs a C compiler")

    def compile_c(code, library, *flags):
        subprocess.run(
            ["cc", "-w", "-shared", "-fPIC", write(code, "a.c"), "-o", write("", library), *flags], check=True
        )

    return compile_c


def test_a_member_that_is_gone_is_named_whether_requested_or_not(installation):
    for name in ("uninstalled", "purged", "tidied"):
        installation.add(name, requested=False, files=[f"tests/{name}.py", f"{name}/README"])
    shutil.rmtree(installation.site / "uninstalled-1.0.dist-info")
    shutil.rmtree(installation.site / "purged")
    shutil.rmtree(installation.site / "tests")
    (installation.site / "tidied/README").unlink()
    results = installation.check()
    assert [result.name for result in installation.checks.failed] == ["has-uninstalled", "has-purged"]
    assert "purged/__init__.py is gone" in results["has-purged"].message


def test_an_import_may_need_the_users_home_but_never_gets_their_pythonpath(installation, write, tmp_path, monkeypatch):
    write("", "user/.key")
    write("", "elsewhere/undeclared.py")
    write("", f"user/.local/lib/python{PYTHON}/site-packages/undeclared.py")
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "elsewhere"))
    needs_a_key = "import os; open(os.path.expanduser('~/.key'))\n"
    installation.add("plain")
    installation.add("licensed", needs_a_key)
    installation.add("broken", needs_a_key + "import undeclared")
    results = installation.check()
    assert (results["imports-plain"].status, results["imports-plain"].message) == ("passed", "")
    assert (results["imports-licensed"].status, "your own HOME" in results["imports-licensed"].message) == (
        "passed",
        True,
    )
    assert results["imports-broken"].missing_module == "undeclared"
    assert [use.package for use, _ in installation.checks.failed_uses] == ["broken"]


def test_offline_no_attempt_reaches_a_server(installation, server, monkeypatch):
    server.add("/data", b"data")
    monkeypatch.setenv("NO_PROXY", "*")
    installation.add("fetches", f"import urllib.request; urllib.request.urlopen('{server.url}/data')")
    assert installation.check(offline=True)["imports-fetches"].status == "failed"
    assert installation.check()["imports-fetches"].status == "passed"


@pytest.mark.parametrize(
    ("cards", "targets_driver", "status"),
    [([GT_730], None, "not-run"), ([GT_730, V100], None, "passed"), ([GT_730, V100], "550.54.15", "not-run")],
)
def test_only_a_gpu_like_the_targets_is_used(installation, torch, nvidia_smi, cards, targets_driver, status):
    nvidia_smi(DRIVER, *cards)
    torch("assert os.environ['CUDA_VISIBLE_DEVICES'] == 'GPU-10ab'")
    assert installation.check(targets_driver)[ON_THE_GPU].status == status


def test_numbers_of_gpus_come_with_their_order(installation, torch, monkeypatch):
    monkeypatch.setattr("mlkiln.verify.results.detect_gpus", lambda catalog: ([Gpu(sm="7.0")], DRIVER))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    monkeypatch.setenv("CUDA_DEVICE_ORDER", "PCI_BUS_ID")
    torch("assert (os.environ['CUDA_VISIBLE_DEVICES'], os.environ['CUDA_DEVICE_ORDER']) == ('1', 'PCI_BUS_ID')")
    result = installation.check()[ON_THE_GPU]
    assert (result.status, result.message) == ("passed", "")


def test_the_driver_is_started_first_and_a_busy_gpu_is_left_alone(
    installation, torch, nvidia_smi, compile_c, tmp_path, monkeypatch
):
    outside = os.readlink("/proc/self/ns/user")
    compile_c(LIBCUDA, "driver/libcuda.so.1", f'-DFOLDER="{tmp_path}"', f'-DOUTSIDE="{outside}"')
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path / "driver"))
    torch("cuda = ctypes.CDLL('libcuda.so.1'); assert cuda.cuInit(0) == cuda.cuDevicePrimaryCtxRetain(None, 0) == 0")
    (tmp_path / "reserved").touch()
    nvidia_smi(DRIVER, V100, V100)
    assert {result.status for result in installation.check().values()} == {"passed"}
    nvidia_smi(DRIVER, V100)
    result = installation.check()[ON_THE_GPU]
    assert (result.status, "reserved" in result.message) == ("not-run", True)


def test_a_builds_check_finds_the_driver_started(installation, compile_c, tmp_path, monkeypatch):
    outside = os.readlink("/proc/self/ns/user")
    compile_c(LIBCUDA, "driver/libcuda.so.1", f'-DFOLDER="{tmp_path}"', f'-DOUTSIDE="{outside}"')
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path / "driver"))
    script = "import ctypes; assert ctypes.CDLL('libcuda.so.1').cuInit(0) == 0"
    check = PlannedCheck(script=script, gpu=True, timeout_seconds=60)
    with scratch_tree(Home(tmp_path / "home")) as (tree, journal), journal.stage("verify"):
        places = {"tree": tree, "environment": installation.root / "env", "stubs": tmp_path / "stubs"}
        surroundings = Surroundings(**places, base_variables={}, check_variables={}, gpus=[Gpu(sm="7.0")])
        assert CheckRunner(surroundings, journal).attempt("computes", check).status == 0


def test_a_module_that_breaks_an_import_fails_verify_and_only_warns_install(
    installation, compile_c, tmp_path, monkeypatch, caplog
):
    """As with nvJitLink, a RUNPATH yields to LD_LIBRARY_PATH, where an older release lacks a symbol."""
    installation.add("model", "import sparse", requires="sparse")
    load = "import ctypes; ctypes.CDLL(__path__[0] + '/libsparse.so')"
    installation.add("sparse", load, requested=False, files=["sparse/libsparse.so"])
    own = installation.site / "sparse"
    compile_c("int added_later() {}", own / "libjit.so")
    compile_c(
        "int f() { added_later(); }", own / "libsparse.so", f"-L{own}", "-ljit", "-Wl,-rpath,$ORIGIN,--enable-new-dtags"
    )
    compile_c("", "cuda/lib64/libjit.so")
    harmless = [str(tmp_path), str(tmp_path / "bin")]
    monkeypatch.setenv("LD_LIBRARY_PATH", ":".join(harmless))
    assert installation.check()[LIBRARY_PATH].status == "passed"

    monkeypatch.setenv("LD_LIBRARY_PATH", f"{harmless[0]}:{tmp_path}/cuda/lib64:{harmless[1]}:")
    message = installation.check()[LIBRARY_PATH].message
    assert [result.name for result in installation.checks.failed] == [LIBRARY_PATH]
    assert f"imports-model fails only with {tmp_path}/cuda/lib64 on" in message
    assert "undefined symbol: added_later" in message
    installation.check(installing=True)
    assert (installation.checks.failed, f"{tmp_path}/cuda/lib64" in caplog.text) == ([], True)


def test_an_import_may_need_the_users_library_path(installation, compile_c, tmp_path, monkeypatch):
    compile_c("", "mpi/libsitempi.so")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path / "mpi"))
    installation.add("parallel", "import ctypes; ctypes.CDLL('libsitempi.so')")
    result = installation.check()["imports-parallel"]
    assert (result.status, "LD_LIBRARY_PATH" in result.message) == ("passed", True)


def test_the_stubs_folder_does_harm_only_where_a_gpu_is(installation, nvidia_smi, write, monkeypatch):
    stubs = os.path.dirname(write("", "version/stubs/libcuda.so.1"))
    monkeypatch.setenv("LD_LIBRARY_PATH", stubs)
    installation.add("plain")
    assert list(installation.check()) == ["imports-plain"]
    nvidia_smi(DRIVER, V100)
    result = installation.check()[LIBRARY_PATH]
    assert (result.status, stubs in result.message) == ("failed", True)
