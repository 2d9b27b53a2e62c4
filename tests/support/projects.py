"""Tiny real projects, written on the spot. They use the toolchain that hello-cuda installs."""

import subprocess
import sys
import tempfile
import textwrap
import time
import uuid
import zipfile

import yaml

CMAKE = """\
cmake_minimum_required(VERSION 3.20)
project(tiny LANGUAGES CXX)
file(GLOB sources *.cpp)
add_library(tiny SHARED ${sources})
install(TARGETS tiny LIBRARY DESTINATION tiny)
"""

CPU_ONLY = ("--glibc", "2.17", "--python", "3.11")


def tiny_project(folder, *, name="tiny", files=None, cmake="", **recipe):
    """Returns the recipe's path. Without CUDA, so a build takes a second or two."""
    source = folder / f"{name}-source"
    source.mkdir(exist_ok=True, parents=True)
    (source / "CMakeLists.txt").write_text(CMAKE + textwrap.dedent(cmake))
    for file, text in (files or {"one.cpp": "int one() { return 1; }\n"}).items():
        (source / file).write_text(text)
    values = {
        "version": "1.0",
        "accepts": {"gcc": "11"},
        "sources": {"main": {"path": source.name}},
        "needs": {"pypi": {"cmake": ">=3.20,<4", "ninja": ">=1.11"}},
        "wheel": {"files": {"tiny": "{{ paths.install }}/tiny"}},
    }
    path = folder / f"{name}.yaml"
    path.write_text(yaml.safe_dump(values | recipe))
    return path


def compiles(tree):
    """(output, "hit" or "miss") for each time that the launcher ran."""
    rows = [line.split("\t") for line in (tree / "records/compiles.tsv").read_text().splitlines()]
    return [(row[5].rpartition("/")[2], row[4]) for row in rows]


# The build stops here for as long as the file `hold` exists.
GATE = """
add_custom_command(OUTPUT gate COMMAND bash ${CMAKE_SOURCE_DIR}/gate.sh DEPENDS tiny)
add_custom_target(pass_gate ALL DEPENDS gate)
"""


def gated_project(folder):
    script = f"touch {folder}/waiting\nwhile [ -e {folder}/hold ]; do sleep 0.05; done\ntouch gate\n"
    (folder / "hold").touch()
    return tiny_project(folder, files={"one.cpp": "int one;\n", "gate.sh": script}, cmake=GATE)


def wait_until(condition):
    deadline = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def c_project(folder, code="int value(void) { return 1; }", *, files=None, cmake="", expects=None, **recipe):
    """A package `tiny` whose `value()` is that of the C code. Each gets a build tree of its own."""
    load = 'import ctypes, os\nhere = os.path.dirname(__file__)\nvalue = ctypes.CDLL(here + "/libtiny.so").value\n'
    files = {"one.cpp": f"// {uuid.uuid4()}\n", "value.c": f"{code}\n", "__init__.py": load} | (files or {})
    for name in files:
        (folder / f"{recipe.get('name', 'tiny')}-source" / name).parent.mkdir(parents=True, exist_ok=True)
    start = "enable_language(C)\ntarget_sources(tiny PRIVATE value.c)\ninstall(FILES __init__.py DESTINATION tiny)\n"
    if expects is not None:
        recipe["checks"] = {"value": {"script": f"import tiny\nassert tiny.value() == {expects}, tiny.value()"}}
    return tiny_project(folder, files=files, cmake=start + textwrap.dedent(cmake), **recipe)


def value_of(wheel, folder):
    """What a user of such a project's wheel gets."""
    site = tempfile.mkdtemp(dir=folder)
    zipfile.ZipFile(wheel).extractall(site)
    argv = [sys.executable, "-c", "import tiny; print(tiny.value())"]
    return int(subprocess.run(argv, cwd=site, capture_output=True, check=True).stdout)
