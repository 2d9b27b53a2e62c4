"""Real builds of projects that have no recipe."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from support.cli import FROM_CONDA, P100_ON_CENTOS7
from support.projects import CPU_ONLY, compiles

from mlkiln import api
from mlkiln.base.files import file_digest
from mlkiln.base.paths import Home
from mlkiln.fetch import conda
from mlkiln.fetch.supplier import Supplier

pytestmark = pytest.mark.toolchain

PROJECTS = Path(__file__).parents[1] / "projects"
TARGET = (*P100_ON_CENTOS7, *FROM_CONDA)

# It calls nvcc itself, by a switch of its own, and works its requirements out as it runs.
SETUP = """\
import os, subprocess
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

class WithKernel(build_ext):
    def run(self):
        if os.environ.get("HANDMADE_GPU") == "on":
            nvcc = subprocess.check_output(["which", "nvcc"], text=True).strip()
            subprocess.check_call([nvcc, "-arch=sm_80", "-Xcompiler", "-fPIC", "-c", "kernel.cu", "-o", "kernel.o"])
            self.extensions[0].extra_objects.append("kernel.o")
            self.extensions[0].libraries += ["cudart_static", "rt", "stdc++"]
        super().run()

setup(
    name="handmade", version="1.0", packages=["handmade"], cmdclass={"build_ext": WithKernel},
    ext_modules=[Extension("handmade._value", [os.path.abspath("value.c")])],
    install_requires=["s" + "ix"], setup_requires=["tom" + "li"],
)
"""
INIT = """\
import ctypes, glob, os, six
value = ctypes.CDLL(glob.glob(os.path.dirname(__file__) + "/_value*")[0]).value
"""


def sms_in(wheel):
    return set(api.audit(wheel, arch="6.0").sms)


@pytest.fixture
def handmade(write):
    write(INIT, "handmade/handmade/__init__.py")
    write("int value(void) { return 7; }\n", "handmade/value.c")
    write("__global__ void kernel(float* x) { *x = FLT_MAX; }\n", "handmade/kernel.cu")
    return write(SETUP, "handmade/setup.py").parent


def test_a_setup_py_with_habits_of_its_own(kiln, handmade, tmp_path):
    answer = kiln("build", "--package", handmade, *TARGET)
    assert (answer.status, "no device code" in answer.error, "--set HANDMADE_GPU=on" in answer.error) == (1, True, True)
    built = kiln.build("--package", handmade, "--set", "HANDMADE_GPU=on")
    assert set(built.checks.values()) == {"passed"}
    assert sms_in(built.wheel) == {"6.0"}
    learnt = kiln.ok("plan", "--lock", built.out / "mlkiln.lock").data["hints"]
    assert {hint["kind"]: hint["requirements"] for hint in learnt} == {"builds-with": ["tomli"], "runs-with": ["six"]}
    assert kiln.ok("plan", "--package", handmade, *TARGET).data["hints"] == []

    copy = shutil.copytree(handmade, tmp_path / "a longer name")
    replay = ("--lock", built.out / "mlkiln.lock", "--package", copy, "--offline")
    again = kiln.build(*replay, "--out=again", target=())
    assert again.tree != built.tree
    assert {result for _, result in compiles(again.tree)} == {"hit"}
    for name in (built.wheel.name, "build.log"):
        assert file_digest(again.out / name) == file_digest(built.out / name)
    uncached = kiln.build(*replay, "--out=uncached", "--no-cache", "--rebuild", target=())
    assert file_digest(uncached.wheel) == file_digest(built.wheel)

    (copy / "value.c").write_text("int value(void) { return missing; }\n")
    assert "has changed since" in kiln("build", *replay).error
    assert f"{copy}/value.c:1:" in kiln("build", "--package", copy, "--without=cuda", *CPU_ONLY).error


def test_scikit_build_core(kiln, tmp_path):
    project = shutil.copytree(PROJECTS / "skbuild-demo", tmp_path / "demo")
    with (project / "CMakeLists.txt").open("a") as lists:
        lists.write('set_target_properties(kernel PROPERTIES CUDA_ARCHITECTURES "80;90")\n')
    built = kiln.build("--package", project, "--set=FACTOR=30")
    assert built.checks["imports-on-its-own"] == "passed"
    assert sms_in(built.wheel) == {"6.0"}
    assert "-DFACTOR=30" in (built.tree / "build/commands").read_text()
    replay = ("build", "--lock", built.out / "mlkiln.lock", "--package", project)
    assert kiln(*replay, "--set=FACTOR=30").status == 0
    assert "--set" in kiln(*replay, "--set=FACTOR=3").error


@pytest.mark.slow
@pytest.mark.parametrize("python", ["3.6", "3.7", "3.8", "3.14"])
def test_the_oldest_and_the_newest_pythons(kiln, handmade, python):
    (handmade / "value.c").write_text("#include <Python.h>\nint value(void) { return 7; }\n")
    built = kiln.build("--package", handmade, "--without=cuda", target=("--glibc=2.17", f"--python={python}"))
    assert built.checks["imports-on-its-own"] == "passed"


@pytest.mark.slow
def test_meson_python(kiln, write, tmp_path):
    write('[build-system]\nrequires = ["meson-python"]\nbuild-backend = "mesonpy"\n', "m/pyproject.toml")
    write("option('use_cuda', type: 'boolean', value: false)\n", "m/meson.options")
    write("__global__ void kernel(float* x) { *x = 1; }\n", "m/kernel.cu")
    write("", "m/__init__.py")
    script = """\
project('mesonic', 'cpp', version: '1.0')
python = import('python').find_installation(pure: false)
python.install_sources('__init__.py', subdir: 'mesonic')
if get_option('use_cuda')
  add_languages('cuda', native: false)
  python.extension_module('_k', 'kernel.cu', cuda_args: ['-arch=sm_80'], install: true, subdir: 'mesonic')
endif
"""
    project = write(script, "m/meson.build").parent
    built = kiln.build("--package", project)
    assert sms_in(built.wheel) == {"6.0"}
    replay = ("build", "--lock", built.out / "mlkiln.lock", "--package", project)
    assert kiln(*replay, "--set=use_cuda=true").status == 0
    assert "--set" in kiln(*replay, "--set=use_cuda=t").error


@pytest.mark.slow
def test_an_extension_shares_one_runtime_with_the_official_torch_on_glibc_217(kiln, glibc217, tmp_path):
    built = kiln.build("--package", PROJECTS / "paper-ops", "--against=torch==2.4.1", target=P100_ON_CENTOS7)
    assert sms_in(built.wheel) == {"6.0"}
    assert [name for name in zipfile.ZipFile(built.wheel).namelist() if ".libs/" in name] == []
    downloads = kiln.home / "downloads"
    links = [f"--find-links={wheel.parent}" for wheel in downloads.glob("*/*.whl")]

    def run(*command, **options):
        return glibc217.run(*command, cwd=tmp_path, binds=[downloads, PROJECTS], **options).stdout

    run("python", "-m", "venv", "env")
    run("env/bin/pip", "install", "--no-index", "--no-compile", *links, built.wheel)
    for first in ("torch", "paper_ops"):
        system = {"LD_PRELOAD": "/lib64/libstdc++.so.6"}  # and not the newer one beside this Python
        assert run("env/bin/python", PROJECTS / "use_paper_ops.py", first, env=system) == "60\n"
    assert kiln.ok("verify", "--build", built.out).data["verified"]
    shutil.rmtree(tmp_path / "env")


@pytest.mark.slow
def test_a_conda_environment(kiln, write, tmp_path):
    supplier = Supplier(Home(kiln.home))
    env, packages = tmp_path / "env", supplier.solve_conda(["python 3.11.*", "pytorch-cpu 2.5.*", "pip"], "2.17")
    conda.install([supplier.get(package) for package in packages], env)
    setup = "from setuptools import setup\nfrom torch.utils.cpp_extension import BuildExtension, CppExtension\n"
    setup += "setup(name='op', ext_modules=[CppExtension('op', ['op.cpp'])], cmdclass={'build_ext': BuildExtension})"
    code = "#include <torch/csrc/utils/pybind.h>\n"
    write(
        code + 'PYBIND11_MODULE(op, m) { m.def("kind", [](const at::Tensor& x) { return x.toString(); }); }',
        "op/op.cpp",
    )
    built = kiln.build("--package", write(setup, "op/setup.py").parent, "--against", env, target=())
    zipfile.ZipFile(built.wheel).extractall(tmp_path / "site")
    argv = [env / "bin/python", "-c", "import torch, op; print(op.kind(torch.ones(1)))"]
    assert subprocess.run(argv, cwd=tmp_path / "site", capture_output=True).stdout == b"CPUFloatType\n"


JIT = """\
import sys, torch
from torch.utils.cpp_extension import load
files = [sys.argv[1] + "/" + name for name in ("binding.cpp", "doubling.cu")]
load("doubling", files, build_directory=".")
assert not torch.cuda.is_available()
"""


@pytest.mark.slow
@pytest.mark.parametrize(("torch", "card", "sm"), [("1.13.1", "K80", "37"), ("2.8.0", "V100", "70")])
def test_an_environment_that_has_torch(kiln, cache, tmp_path, torch, card, sm):
    env, target = cache / f"torch-{torch}", ("--arch", card)
    if not (env / "whole").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", env], check=True)
        subprocess.run([env / "bin/pip", "install", "-q", "--no-compile", f"torch=={torch}", "numpy<2"], check=True)
        (env / "whole").touch()

    def python(*args):
        return subprocess.run([env / "bin/python", *args], cwd=tmp_path, capture_output=True, text=True, check=True)

    def run(*command):
        child = kiln.start("run", "--against", env, *target, "--", *command)
        stderr = child.communicate()[1]
        return child.returncode, stderr

    python("-m", "pip", "uninstall", "--yes", "paper-ops")
    before = python("-m", "pip", "freeze", "--all").stdout
    status, stderr = run("pip", "install", shutil.copytree(PROJECTS / "paper-ops", tmp_path / "ops"))
    assert status == 0, stderr
    assert python(PROJECTS / "use_paper_ops.py", "torch").stdout == f"{sm}\n"
    python("-m", "pip", "uninstall", "--yes", "paper-ops")
    status, stderr = run("python", "-c", JIT, PROJECTS / "torch-extension")
    assert status == 0, stderr
    assert run("sh", "-c", "exit 42")[0] == 42
    assert run("no-such-command")[0] == 127

    built = kiln.build("--package", PROJECTS / "paper-ops", "--against", env, target=target)
    assert python("-m", "pip", "freeze", "--all").stdout == before
    assert kiln.ok("verify", "--build", built.out, "--against", env).data["verified"]
    python("-m", "pip", "install", "--no-index", built.wheel)
    assert python(PROJECTS / "use_paper_ops.py", "paper_ops").stdout == f"{sm}\n"
