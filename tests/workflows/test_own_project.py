"""Working on one's own project: the first recipe, edits, and a lock for its CI."""

import shutil

import pytest
from support.packages import commit
from support.projects import CPU_ONLY, c_project, compiles, tiny_project, value_of

from mlkiln.base.files import file_digest

pytestmark = pytest.mark.toolchain


def test_an_edit_compiles_only_its_file_and_gives_the_wheel_of_a_clean_build(kiln, tmp_path):
    recipe = c_project(tmp_path, '#include "n.h"\nint value(void) { return N; }', files={"n.h": "#define N 1\n"})
    source = tmp_path / "tiny-source"
    first = kiln.build("--recipe", recipe, target=CPU_ONLY)
    (source / "n.h").write_text("#define N 2\n")
    edited = kiln.build("--recipe", recipe, target=CPU_ONLY)
    assert edited.tree == first.tree
    assert [name for name, _ in compiles(edited.tree)[2:]] == ["value.c.o"]
    assert value_of(edited.wheel, tmp_path) == 2
    clean = kiln.build("--recipe", recipe, "--rebuild", "--no-cache", "--out=clean", target=CPU_ONLY)
    for name in (clean.wheel.name, "build.log"):
        assert (clean.out / name).read_bytes() == (edited.out / name).read_bytes()

    (source / "n.h").write_text("#define N oops\n")
    assert f"{source}/n.h:1:" in kiln("build", "--recipe", recipe, *CPU_ONLY).error
    (source / "n.h").write_text("#define N 1\n")
    assert value_of(kiln.build("--recipe", recipe, target=CPU_ONLY).wheel, tmp_path) == 1


def test_an_edit_of_what_cmake_has_cached_configures_afresh(kiln, tmp_path):
    cmake = 'file(STRINGS n.h n)\nset(N "${n}" CACHE STRING "")\ntarget_compile_definitions(tiny PRIVATE N=${N})'
    recipe = c_project(tmp_path, "int value(void) { return N; }", files={"n.h": "1\n"}, cmake=cmake)
    kiln.build("--recipe", recipe, "--until=compile", target=CPU_ONLY)
    (tmp_path / "tiny-source/n.h").write_text("2\n")
    assert value_of(kiln.build("--recipe", recipe, target=CPU_ONLY).wheel, tmp_path) == 2


def test_a_lock_of_the_toolchain_alone(kiln, tmp_path):
    recipe = c_project(tmp_path / "here")
    kiln.ok("lock", "--recipe", recipe, *CPU_ONLY, "--toolchain-only")
    recipe = shutil.copytree(tmp_path / "here", tmp_path / "in CI") / recipe.name
    (recipe.parent / "tiny-source/value.c").write_text("int value(void) { return 5; }\n")
    built = kiln.build("--lock=mlkiln.lock", "--recipe", recipe, target=())
    assert value_of(built.wheel, tmp_path) == 5
    (recipe.parent / "tiny-source/value.c").write_text("int value(void) { return 6; }\n")
    assert "has changed since" in kiln("build", "--lock", built.out / "mlkiln.lock", "--recipe", recipe).error


def test_files_that_git_ignores_are_left_out_unless_the_recipe_asks(kiln, tmp_path):
    recipe, source = c_project(tmp_path), tmp_path / "tiny-source"
    commit(source, {".gitignore": "data/\n"})
    kiln.ok("lock", "--recipe", recipe, *CPU_ONLY, "--out=clean.lock")
    (source / "data").mkdir()
    (source / "data/large").write_text("many gigabytes")
    built = kiln.build("--recipe", recipe, "--until=source", target=CPU_ONLY)
    assert not (built.tree / "src/data").exists()
    assert file_digest(built.out / "mlkiln.lock") == file_digest(tmp_path / "clean.lock")

    plain = recipe.read_text()
    recipe.write_text(plain.replace("path: tiny-source", "path: tiny-source\n    with_ignored: true"))
    kiln.ok("lock", "--recipe", recipe, *CPU_ONLY, "--out=whole.lock")
    # That is also the lock that mlkiln 0.1 wrote for the plain recipe.
    recipe.write_text(plain)
    built = kiln.build("--recipe", recipe, "--lock=whole.lock", "--until=source", target=())
    assert (built.tree / "src/data/large").exists()


FIRST = """
enable_language(CUDA)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
target_sources(tiny PRIVATE kernel.cu)
"""
KERNEL = {"one.cpp": "int one;\n", "kernel.cu": "__global__ void kernel() {}\n"}


def test_a_first_recipe_needs_no_feature_no_sms_and_no_paths(kiln, tmp_path):
    recipe = tiny_project(tmp_path, files=KERNEL, cmake=FIRST, needs={"pypi": {"pybind11": "*"}})
    assert kiln.build("--recipe", recipe).checks["device-code"] == "passed"
    assert (
        "nothing is compiled for the GPU"
        in kiln.ok("plan", "--recipe", tiny_project(tmp_path / "cpu"), "--arch=60").data["warnings"][0]
    )


@pytest.mark.slow
def test_a_first_recipe_finds_nccl(kiln, tmp_path):
    cmake = "enable_language(CUDA)\ntarget_sources(tiny PRIVATE kernel.cu)\n"
    cmake += "find_library(NCCL nccl REQUIRED)\nfind_path(NCCL_HEADERS nccl.h REQUIRED)"
    recipe = tiny_project(tmp_path, files=KERNEL, cmake=cmake, features={"nccl": {"default": True}})
    built = kiln.build("--recipe", recipe, "--until=configure")
    assert f"NCCL:FILEPATH={built.tree}/nccl/lib/libnccl.so" in (built.tree / "build/CMakeCache.txt").read_text()
