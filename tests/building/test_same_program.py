"""Packing does not change what the program does."""

import zipfile

import pytest
from packaging.utils import parse_wheel_filename
from support.projects import CPU_ONLY, c_project

pytestmark = pytest.mark.toolchain

BACKEND = """
add_library(k{n} SHARED kernel.c)
target_compile_definitions(k{n} PRIVATE N={n})
set_target_properties(k{n} PROPERTIES OUTPUT_NAME kernel LIBRARY_OUTPUT_DIRECTORY b{n})
add_library(user{n} SHARED user.c)
target_link_libraries(user{n} k{n})
install(TARGETS k{n} DESTINATION tiny/b{n}/lib)
install(TARGETS user{n} DESTINATION tiny/b{n})
"""
VERSIONED = """
add_library(state SHARED state.c)
set_target_properties(state PROPERTIES VERSION 1.2.0 SOVERSION 1)
target_link_libraries(tiny state)
install(TARGETS state DESTINATION tiny)
install(CODE "file(CREATE_LINK ../libstate.so.1 ${CMAKE_INSTALL_PREFIX}/tiny/b1/libstate.so.1 SYMBOLIC)")
install(FILES paths.txt DESTINATION tiny)
"""
LOAD = "import ctypes, tiny\nload = lambda name: ctypes.CDLL(f'{tiny.here}/{name}')\n"
ONE_STATE = """
for n, name in enumerate(['libstate.so', 'libstate.so.1', 'libstate.so.1.2.0', 'b1/libstate.so.1'], 1):
    load(name).set(n)
    assert tiny.value() == n, name
"""


def test_links_namesakes_and_text_survive(kiln, tmp_path):
    text = f"{kiln.home}-datasets/images\nhttps://models.example{kiln.home}/resnet.pt\n{kiln.home}/mine\n"
    files = {
        "state.c": "static int n; void set(int x) { n = x; } int get(void) { return n; }\n",
        "kernel.c": "int kernel(void) { return N; }\n",
        "user.c": "int kernel(void); int use(void) { return kernel(); }\n",
        "paths.txt": text,
    }
    checks = {f"backend-{n}": {"script": f"{LOAD}assert load('b{n}/libuser{n}.so').use() == {n}"} for n in (1, 2)}
    recipe = c_project(
        tmp_path,
        "int get(void); int value(void) { return get(); }",
        files=files,
        cmake=BACKEND.format(n=1) + BACKEND.format(n=2) + VERSIONED,
        checks=checks | {"one-state": {"script": LOAD + ONE_STATE}},
        prefix={"files": {"lib": "{{ paths.install }}/tiny"}},
    )
    built = kiln.build("--recipe", recipe, target=CPU_ONLY)
    assert {built.checks[name] for name in (*checks, "one-state")} == {"passed"}
    assert zipfile.ZipFile(built.wheel).read("tiny/paths.txt").decode() == text
    assert (built.out / "prefix/lib/libstate.so").readlink().name == "libstate.so.1"
    assert parse_wheel_filename(built.wheel.name, validate_order=True)


def test_a_program_among_the_wheels_scripts_finds_its_libraries(kiln, tmp_path):
    files = {"main.c": "int value(void); int main(void) { return value() != 1; }\n"}
    cmake = "add_executable(tool main.c)\ntarget_link_libraries(tool tiny)\ninstall(TARGETS tool)"
    wheel = {"files": {"tiny": "{{ paths.install }}/tiny", "tiny-1.0.data/scripts": "{{ paths.install }}/bin"}}
    checks = {"tool": {"script": "import subprocess; subprocess.run('tool', check=True)"}}
    recipe = c_project(tmp_path, files=files, cmake=cmake, wheel=wheel, checks=checks)
    assert kiln.build("--recipe", recipe, target=CPU_ONLY).checks["tool"] == "passed"
