"""`run`, with no framework and with a real PyTorch: conda-forge's build for the CPU, which is small enough for CI."""

import re
import subprocess
import venv

import pytest
from support.cli import FROM_CONDA, P100_ON_CENTOS7

from mlkiln.base.paths import Home
from mlkiln.binary.elf import read_binary
from mlkiln.fetch import conda
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.prefixes import ensure_prefix

pytestmark = pytest.mark.toolchain

SETUP = """\
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CppExtension
setup(name="op", ext_modules=[CppExtension("op", ["op.cpp"])], cmdclass={"build_ext": BuildExtension})
"""
# It takes a std::string from libc10, so it loads only if it has PyTorch's string ABI.
CODE = """\
#include <Python.h>
#include <c10/core/DeviceType.h>
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "op"};
PyMODINIT_FUNC PyInit_op() {
  PyObject* module = PyModule_Create(&definition);
  PyModule_AddStringConstant(module, "device", c10::DeviceTypeName(c10::DeviceType::CUDA, true).c_str());
  return module;
}
"""


@pytest.fixture(scope="module")
def torch_environment(cache):
    supplier = Supplier(Home(cache / "home"))
    specs = ["python 3.11.*", "pytorch 2.5.* cpu_generic*", "pip"]

    def install(prefix):
        conda.install([supplier.get(package) for package in supplier.solve_conda(specs, "2.17")], prefix)

    return ensure_prefix(supplier.home, cache / "pytorch", install)


def test_pip_builds_an_extension_with_the_lent_toolchain(kiln, torch_environment, write, tmp_path):
    def run(*command):
        child = kiln.start("run", "--against", torch_environment, "--glibc=2.17", "--", *command)
        stdout, stderr = child.communicate()
        return child.returncode, stdout, stderr

    write(CODE, "op/op.cpp")
    write(SETUP, "op/setup.py")
    status, _, stderr = run("pip", "install", "--no-index", "--no-deps", "--target=site", "./op")
    assert (status, "to match torch 2.5" in stderr) == (0, True), stderr
    (library,) = tmp_path.glob("site/op*.so")
    assert b"conda-forge gcc" in library.read_bytes()  # and not this machine's
    argv = [torch_environment / "bin/python", "-B", "-c", "import torch, op; print(op.device)"]
    assert subprocess.check_output(argv, cwd=tmp_path / "site") == b"cuda\n"
    assert run("sh", "-c", "exit 42")[0] == 42
    assert run("no-such-command")[0] == 127


# std::filesystem came with GLIBCXX_3.4.26, and CentOS 7 has 3.4.19.
PROGRAM = """\
#include <filesystem>
#include <iostream>
int main() {
  try { std::filesystem::file_size("/absent"); }
  catch (const std::filesystem::filesystem_error& error) { std::cout << error.path1().filename().string() << "\\n"; }
}
"""


def run(kiln, *args):
    child = kiln.start("run", *args, env={"PATH": "/usr/bin:/bin", "VIRTUAL_ENV": "", "CONDA_PREFIX": ""})
    stdout, stderr = child.communicate()
    return child.returncode, stdout, stderr


def test_make_builds_for_the_target_with_no_environment(kiln, glibc217, write, tmp_path):
    write(PROGRAM, "program.cpp")
    write("__global__ void kernel() {}", "kernel.cu")
    write("all: program\n\tnvcc -c kernel.cu\n", "Makefile")
    status, _, stderr = run(kiln, *P100_ON_CENTOS7, *FROM_CONDA, "--", "make")
    assert (status, "nvcc 12.4 for SM 6.0" in stderr) == (0, True), stderr
    assert glibc217.run("./program", cwd=tmp_path).stdout == "absent\n"
    needed = re.findall(rb"\0GLIBCXX_3\.4\.(\d+)\0", (tmp_path / "program").read_bytes())
    assert max(map(int, needed)) <= 19
    assert [code.sms for code in read_binary(tmp_path / "kernel.o").device_code] == [{"6.0"}]


def test_an_environment_with_no_framework_is_activated(kiln, tmp_path):
    venv.create(tmp_path / "plain", symlinks=True)
    flags = ("--against=plain", *P100_ON_CENTOS7, "--without=cuda", "--gcc=11", "--")
    status, stdout, stderr = run(kiln, *flags, "python", "-c", "import sys; print(sys.prefix)")
    assert (status, stdout, "nvcc" in stderr) == (0, f"{tmp_path / 'plain'}\n", False), stderr
    (tmp_path / "plain/bin/python").unlink()
    status, _, stderr = run(kiln, *flags, "true")
    assert (status, "is not an environment's folder" in stderr) == (2, True)
