"""Python 3.6: the scripts that run in it, and a real environment in the C locale and on glibc 2.17."""

import ast
import subprocess
from pathlib import Path

import pytest
from support.packages import zipped

from mlkiln.base.errors import BadInput
from mlkiln.base.paths import Home
from mlkiln.fetch.installer import Installer

ROOT = Path(__file__).parents[2]
NAMES = ("*_hook", "pack", "sitecustomize", "setuptools_leftovers", "suite_plugin")
SCRIPTS = sorted(path for name in NAMES for path in ROOT.glob(f"src/mlkiln/**/{name}.py"))
CHECKS = sorted(ROOT.glob("frameworks/*.py"))
SETUP = """\
from setuptools import Extension, setup
print(open("README").read())
setup(name="NAME", version="1.0", WHAT)
"""
EXTENSION = """\
#include <Python.h>
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "compiled"};
PyMODINIT_FUNC PyInit_compiled(void) { return PyModule_Create(&definition); }
"""
REPORT = """\
import compiled, new, os, pure, sys
from pip._vendor.packaging import tags
print(sys.version_info[:2], os.confstr("CS_GNU_LIBC_VERSION"), open("pure/README").read())
print(next(tags.sys_tags()))
"""


@pytest.mark.parametrize("path", [*SCRIPTS, *CHECKS], ids=lambda path: path.name)
def test_a_script_has_only_the_syntax_of_3_6(path):
    tree = ast.parse(path.read_text(), feature_version=(3, 6))
    assert "__future__" not in [node.module for node in tree.body if isinstance(node, ast.ImportFrom)]


def test_a_folder_that_it_cannot_name_is_refused(write, tmp_path):
    write("", "base/bin/python3.6")  # a stand-in, which is never started
    with pytest.raises(BadInput, match="not all ASCII"):
        Installer(tmp_path / "café", Home(tmp_path / "home")).create(tmp_path / "base")


@pytest.mark.slow
def test_an_environment_in_the_c_locale_with_a_private_glibc(kiln, glibc217, write, tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    sources = {"pure": 'py_modules=["pure"]', "compiled": 'ext_modules=[Extension("compiled", ["compiled.c"])]'}
    for name, what in sources.items():
        write(SETUP.replace("NAME", name).replace("WHAT", what), f"{name}/setup.py")
        write("café", f"{name}/README")
    write("", "pure/pure.py")
    write(EXTENSION, "compiled/compiled.c")
    tag = "cp36-cp36m-manylinux_2_28_x86_64"
    files = {
        "new.py": "",
        "new-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: new\nVersion: 1.0\n",
        "new-1.0.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n",
        "new-1.0.dist-info/RECORD": "new.py,,\n",
    }
    (tmp_path / f"new-1.0-{tag}.whl").write_bytes(zipped(files))
    listing = write(f"./pure\n./compiled\n./new-1.0-{tag}.whl\n", "list.txt")
    install = ("install", "--requirements", listing, "--prefix=env", "--glibc=2.17", "--python=3.6")
    python = kiln.ok(*install).data["python"]

    assert glibc217.run(python, "-c", REPORT, cwd=tmp_path).stdout.splitlines() == ["(3, 6) glibc 2.28 café", tag]
    assert list(Path(python).parents[1].glob("lib/*/site-packages/__pycache__/pure.cpython-36.pyc"))
    # Python 3.6 evaluates annotations, so only running a script shows that it can.
    for script in SCRIPTS:
        subprocess.run([python, "-c", "import runpy, sys; runpy.run_path(sys.argv[1])", script], check=True)
    # mlkiln's own pip and hook are no additions of the user's, which would forbid another Python.
    kiln.ok("install", "--requirements", write("six", "other.txt"), "--prefix=env", "--glibc=2.17", "--python=3.8")
