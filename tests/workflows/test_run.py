"""`run`, with a real PyTorch: conda-forge's build for the CPU, which is small enough for CI."""

import subprocess

import pytest

from mlkiln.base.paths import Home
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
