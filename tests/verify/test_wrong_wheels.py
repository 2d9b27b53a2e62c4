"""A wheel is checked as its user will meet it."""

import json
import subprocess

import pytest
from support.projects import CPU_ONLY, c_project, tiny_project

pytestmark = pytest.mark.toolchain

NEEDS = {"pypi": {"cmake": ">=3.20,<4", "ninja": ">=1.11"}}
FILES = {"tiny": "{{ paths.install }}/tiny"}
LOOPS = (
    "void add(float* restrict a, float* restrict b, int n) { while (n--) *a++ += *b++; } int value(void) { return 1; }"
)


def failures(kiln, recipe, *flags):
    answer = kiln("build", "--recipe", recipe, *CPU_ONLY, *flags)
    assert answer.status == 1, answer.stderr
    assert not answer.data["verified"]
    return {check["name"]: check["message"] for check in answer.data["checks"] if check["status"] == "failed"}


def test_an_empty_wheel(kiln, tmp_path):
    (tmp_path / ".env").write_text("TOKEN=1")
    recipe = tiny_project(tmp_path, wheel={"files": {"tiny": "{{ paths.install if cuda else '' }}"}})
    assert "the wheel is empty" in failures(kiln, recipe)["contents"]


def test_a_wrong_tag_a_pointer_and_a_function_of_a_later_glibc(kiln, tmp_path):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 12\n"
    recipe = c_project(
        tmp_path,
        "int gettid(void), Py_IsInitialized(void); int value(void) { return gettid() + Py_IsInitialized(); }",
        files={"weights.bin": pointer},
        cmake="install(FILES weights.bin DESTINATION tiny)",
        wheel={"files": FILES, "python_abi": False},
    )
    failed = failures(kiln, recipe)
    assert "weights.bin is a Git LFS pointer" in failed["contents"]
    assert "libtiny.so uses Python's C API" in failed["contents"]
    assert "calls gettid, which came with glibc 2.30" in failed.get("glibc", "") or "imports-on-its-own" in failed


def test_paths_into_the_tree_and_the_toolchain_lead_nowhere(kiln, tmp_path):
    code = "#include <unistd.h>\nint value(void) { return access(TREE, F_OK) == 0 || access(TOOLS, F_OK) == 0; }"
    cmake = """
        file(REAL_PATH ${CMAKE_BINARY_DIR}/../gcc gcc)
        target_compile_definitions(tiny PRIVATE TREE="${CMAKE_SOURCE_DIR}/value.c" TOOLS="${gcc}")
    """
    built = kiln.build("--recipe", c_project(tmp_path, code, cmake=cmake, expects=0), target=CPU_ONLY)
    assert (built.checks["value"], (built.tree / "src/value.c").exists()) == ("passed", True)


def test_the_recipes_libraries_are_not_at_hand_unless_they_are_bundled(kiln, tmp_path):
    script = "import glob, sys\nassert not glob.glob(sys.base_prefix + '/lib/libdeflate*')"
    recipe = c_project(tmp_path, needs=NEEDS | {"conda": {"libdeflate": ""}}, checks={"a": {"script": script}})
    built = kiln.build("--recipe", recipe, target=CPU_ONLY)
    assert (built.checks["a"], (built.tree / "host/lib/libdeflate.so.0").exists()) == ("passed", True)


def test_what_only_the_checks_need_hides_no_requirement(kiln, tmp_path):
    checks = {"lazily": {"script": "import tiny; tiny.later()"}, "itself": {"script": "import tiny, six"}}
    keys = {"needs": NEEDS | {"checks": {"six": ""}}, "checks": checks}
    files = {"__init__.py": "def later():\n    import six\n"}
    failed = failures(kiln, c_project(tmp_path, files=files, **keys))
    assert list(failed) == ["lazily"]
    assert "imports six, and does not require it" in failed["lazily"]
    assert list(failures(kiln, c_project(tmp_path, files={"__init__.py": "import six"}, needs=keys["needs"]))) == [
        "imports-on-its-own"
    ]


def test_native_means_the_planned_cpu(kiln, tmp_path):
    recipe = c_project(tmp_path, LOOPS, cmake="target_compile_options(tiny PRIVATE -march=native)")
    for cpu, has_avx in (("nehalem", False), ("haswell", True)):
        built = kiln.build("--recipe", recipe, "--cpu", cpu, target=CPU_ONLY)
        code = subprocess.check_output([built.tree / "bin/objdump", "-d", built.tree / "stage/tiny/libtiny.so"])
        assert (b"%ymm" in code, b"%zmm" in code) == (has_avx, False)
    audit = ("audit", built.wheel, "--glibc", "2.17")
    assert [kiln(*audit, *cpu).data["runs"] for cpu in (["--cpu=nehalem"], [], ["--cpu=zen2"])] == [False, None, True]
    kept = next(built.out.glob("kept/*/manifest.json"))
    assert json.loads(kept.read_text())["plan"]["cpu"] == "nehalem"


def test_a_project_that_needs_more_cpu_throughout_is_stopped(kiln, tmp_path):
    recipe = c_project(tmp_path, LOOPS, cmake="target_compile_options(tiny PRIVATE -mavx2)")
    assert "every file is compiled for avx, avx2" in kiln("build", "--recipe", recipe, *CPU_ONLY).error


@pytest.mark.slow
def test_device_code_in_a_library_of_the_project_that_is_bundled(kiln, tmp_path):
    files = {"kernel.cu": "__global__ void kernel() {}\nint launch() { kernel<<<1, 1>>>(); return 0; }\n"}
    cmake = """
        set(CMAKE_CUDA_ARCHITECTURES 60-real)
        enable_language(CUDA)
        add_library(kernels SHARED kernel.cu)
        install(TARGETS kernels)
        target_link_libraries(tiny kernels)
    """
    files["one.cpp"] = "int launch();\nint one() { return launch(); }\n"
    built = kiln.build("--recipe", c_project(tmp_path, files=files, cmake=cmake, features={"cuda": {"default": True}}))
    assert (built.checks["device-code"], len(list(built.tree.glob("stage/*.libs/libkernels*")))) == ("passed", 1)
