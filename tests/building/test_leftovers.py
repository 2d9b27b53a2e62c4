"""Under `run`, a project's own build folder never gives the work of another toolchain."""

import os
import subprocess
import sys
import sysconfig

import pytest

pytestmark = [pytest.mark.toolchain, pytest.mark.slow]

CODE = '#ifdef __AVX2__\nchar built[] = "FOR-AVX2";\n#else\nchar built[] = "FOR-ANY";\n#endif\n'
SETUP = """\
import os
from {} import Extension, setup
extensions = [Extension("m", ["m.c"])]
if "haswell" in os.environ["CFLAGS"]:
    extensions.append(Extension("wide", ["m.c"]))
setup(name="ops", version="1", ext_modules=extensions)
"""
CMAKE = """\
cmake_minimum_required(VERSION 3.10)
project(m C)
add_library(m MODULE m.c)
set_target_properties(m PROPERTIES PREFIX "" OUTPUT_NAME "${NAME}")
"""


@pytest.fixture
def run(kiln, write, tmp_path):
    """Runs a script in `ops`, for a CPU, against a stand-in for PyTorch."""
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "v"], check=True)
    (site,) = tmp_path.glob("v/lib/python3*/site-packages")
    write("", site / "torch/__init__.py")
    write("__version__ = '2.4.1+cpu'\ncuda = None\n", site / "torch/version.py")
    write("Metadata-Version: 2.1\nName: torch\nVersion: 2.4.1\n", site / "torch-2.4.1.dist-info/METADATA")
    (site / "torch/lib").mkdir()
    for library in ("lib/libtorch_cpu.so", f"_C{sysconfig.get_config_var('EXT_SUFFIX')}"):
        argv = ["gcc", "-shared", "-nostdlib", "-xc", "-", "-o", site / "torch" / library]
        subprocess.run(argv, input=b"int f;", check=True)
    os.utime(write(CODE, "ops/m.c"), (0, 0))

    def run(cpu, script):
        child = kiln.start("run", "--against=v", f"--cpu={cpu}", "--glibc=2.17", "--", "sh", "-ec", f"cd ops; {script}")
        output = "".join(child.communicate())
        assert child.returncode == 0, output
        return output

    return run


def target_of(library):
    return "haswell" if b"FOR-AVX2" in library.read_bytes() else "nehalem"


@pytest.mark.parametrize(
    ("tool", "script", "folder"),
    [
        ("setuptools", "rm -rf ../out; pip install --no-index --target ../out .", "out"),
        ("setuptools", "rm -rf ../out; python setup.py install --root ../out", "out"),
        ("setuptools", "rm -f ../v/lib/*/site-packages/wide*; python setup.py install", "v/lib/*/site-packages"),
        ("setuptools", "rm -f wide*; python setup.py build_ext --inplace", "ops"),
        ("distutils.core", "rm -f wide*; python setup.py build_ext --inplace", "ops"),
    ],
)
def test_setuptools(run, write, tmp_path, tool, script, folder):
    write(SETUP.format(tool), "ops/setup.py")
    pattern = "out/**/*.so" if folder == "out" else f"{folder}/*.so"
    for cpu, count in (("haswell", 2), ("nehalem", 1), ("haswell", 2)):
        run(cpu, script)
        assert [target_of(library) for library in tmp_path.glob(pattern)] == [cpu] * count


def test_the_same_toolchain_compiles_nothing_twice(run, write):
    write(SETUP.format("setuptools"), "ops/setup.py")
    assert ["-c m.c" in run("nehalem", "python setup.py build") for _ in range(2)] == [True, False]


@pytest.mark.parametrize(
    ("generator", "script"),
    [
        ("Unix Makefiles", "cd build; cmake ..; make"),
        ("Unix Makefiles", "make -C build"),
        ("Ninja", "cmake --build build"),
        ("Ninja", "ninja -C build"),
    ],
)
def test_cmake_keeps_the_users_options(run, write, tmp_path, generator, script):
    write(CMAKE, "ops/CMakeLists.txt")
    run("haswell", f"cmake -B build -G '{generator}' -DNAME=chosen; cmake --build build")
    for cpu in ("nehalem", "haswell"):
        assert "configured again" in run(cpu, script)
        assert target_of(tmp_path / "ops/build/chosen.so") == cpu
    assert "configured again" not in run("haswell", script)
