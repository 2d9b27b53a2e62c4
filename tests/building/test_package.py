import json
import subprocess
import sys
import zipfile

import pytest
from support.cli import P100_ON_CENTOS7
from support.projects import CPU_ONLY, tiny_project

from mlkiln.binary.elf import read_binary

toolchain = pytest.mark.toolchain

WITHOUT_CUDA = ("build", *P100_ON_CENTOS7, "--without", "cuda", "--recipe")
LOAD = "import ctypes, sysconfig\nlibrary = ctypes.CDLL(sysconfig.get_path('platlib') + '/{}')\n"


@toolchain
def test_a_wheel_gets_a_private_cxx_runtime_and_nothing_of_glibc(hello):
    bundled = {path.name for path in (hello.tree / "stage/hello_cuda.libs").iterdir()}
    runtime = next(name for name in bundled if name.startswith("libstdc++-"))
    assert bundled == {runtime, "libgcc_s.so.1"}
    versions = read_binary(hello.tree / "stage/hello_cuda.libs" / runtime).defines_versions
    assert "KILNCXX_3.4" in versions and "GLIBCXX_3.4" not in versions


@toolchain
def test_a_wheel_that_fails_a_check_is_kept_as_unverified(kiln, recipe_for):
    def recipe(expected):
        program = f"#include <sum.h>\nint main() {{ return sum(2, 1) != {expected}; }}"
        return recipe_for(
            "computes-wrongly",
            wheel={"files": {"sums/libsum.so": "{{ paths.install }}/lib/libsum.so"}},
            prefix={"files": {"": "{{ paths.install }}"}},
            checks={
                "in-python": {"script": LOAD.format("sums/libsum.so") + f"assert library.sum(2, 1) == {expected}"},
                "in-cxx": {"script": program, "language": "c++", "flags": ["-lsum"]},
                **({"compiles": {"script": "#error no such header", "language": "c++"}} if expected == 3 else {}),
            },
        )

    answer = kiln(*WITHOUT_CUDA, recipe(3))
    out = kiln.cwd / "dist/computes-wrongly"
    manifest = json.loads((out / "manifest.json").read_text())
    failed = {check["name"]: check["message"] for check in manifest["checks"] if check["status"] == "failed"}
    assert answer.status == 1 and not manifest["verified"]
    assert set(failed) == {"in-python", "in-cxx", "compiles"}
    assert "no such header" in failed["compiles"]
    assert not list(out.glob("*.whl")) and not (out / "prefix").exists()
    assert "sums/libsum.so" in zipfile.ZipFile(next(out.glob("unverified/*.whl"))).namelist()

    kiln.ok(*WITHOUT_CUDA, recipe(1))
    assert list(out.glob("*.whl")) and not list(out.glob("unverified/*.whl"))
    assert (out / "prefix/include/sum.h").is_file()


@toolchain
@pytest.mark.parametrize(
    ("target", "complaint"), [("nowhere", "is a link that leads nowhere"), (".", "is a link to a folder that holds it")]
)
def test_a_link_that_cannot_be_copied_is_named(kiln, recipe_for, tmp_path, target, complaint):
    source = tmp_path / "source"
    (source / "package").mkdir(parents=True)
    (source / "CMakeLists.txt").write_text("cmake_minimum_required(VERSION 3.20)\nproject(links NONE)\ninstall(CODE 1)")
    (source / "package/link").symlink_to(target)
    recipe = recipe_for("computes-wrongly", targets=["all"], wheel={"files": {"package": "{{ paths.src }}/package"}})
    answer = kiln(*WITHOUT_CUDA, recipe, "--source", source)
    assert answer.status == 1
    assert f"package/link {complaint}" in answer.error


def test_a_cxx_check_needs_a_prefix(mlkiln, recipe_for):
    recipe = recipe_for("computes-wrongly", checks={"links": {"script": "int main() {}", "language": "c++"}})
    answer = mlkiln("plan", "--arch", "P100", "--recipe", recipe)
    assert answer.status == 2
    assert "the check links has no prefix" in answer.error


@toolchain
@pytest.mark.slow
def test_nvrtc_is_bundled_with_its_builtins(kiln, recipe_for, tmp_path):
    compiles = "assert library.compile(b'__global__ void f(float* x) { *x = sinf(*x); }') == 0"
    recipe = recipe_for(
        "opens-nvrtc",
        needs={"cuda": ["nvrtc"]},
        cmake={"CMAKE_CUDA_ARCHITECTURES": "{{ cmake_architectures }}"},
        wheel={"files": {"jit/libjit.so": "{{ paths.install }}/lib/libjit.so"}, "opens": ["libnvrtc.so*"]},
        checks={"compiles-a-kernel": {"script": LOAD.format("jit/libjit.so") + compiles}},
    )
    built = kiln.build("--recipe", recipe)
    assert built.checks["compiles-a-kernel"] == "passed"

    # Without the builtins, the same call fails: so it was the bundled ones that served it.
    zipfile.ZipFile(built.wheel).extractall(tmp_path / "unpacked")
    next(tmp_path.glob("unpacked/*.libs/libnvrtc-builtins.so.12.4")).unlink()
    script = "import ctypes\nlibrary = ctypes.CDLL('unpacked/jit/libjit.so')\n" + compiles
    ran = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env={}, capture_output=True, text=True)
    assert "AssertionError" in ran.stderr


@toolchain
def test_a_program_links_with_a_library_that_uses_one_of_the_toolchain(kiln, tmp_path):
    """As PyTorch's torch_shm_manager does, through libtorch_cpu and OpenBLAS. Python brings zlib."""
    files = {
        "one.cpp": 'extern "C" const char* zlibVersion();\nconst char* version() { return zlibVersion(); }\n',
        "main.cc": "const char* version();\nint main() { return *version() != '1'; }\n",
    }
    cmake = """
        find_library(ZLIB libz.so.1 REQUIRED)
        target_link_libraries(tiny PRIVATE ${ZLIB})
        add_executable(program main.cc)
        target_link_libraries(program tiny)
        install(TARGETS program DESTINATION tiny)
    """
    built = kiln.build("--recipe", tiny_project(tmp_path, files=files, cmake=cmake), target=CPU_ONLY)
    assert subprocess.run([built.tree / "stage/tiny/program"], env={}).returncode == 0
