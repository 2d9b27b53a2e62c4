import json
import os
import uuid

import pytest
from support.cli import Cli
from support.projects import CPU_ONLY, compiles, tiny_project

pytestmark = pytest.mark.toolchain

POISONED = [
    *("LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH", "PKG_CONFIG_PATH", "CC", "CXX", "CFLAGS", "CXXFLAGS", "LDFLAGS"),
    *("CUDA_HOME", "CUDA_PATH", "CUDACXX", "NVCC_PREPEND_FLAGS", "TORCH_CUDA_ARCH_LIST", "USE_CUDA", "USE_NCCL"),
    *("CMAKE_PREFIX_PATH", "CMAKE_GENERATOR", "CMAKE_TOOLCHAIN_FILE", "CCACHE_DIR", "PYTHONPATH", "CONDA_PREFIX"),
    *("CONDA_DEFAULT_ENV", "VIRTUAL_ENV", "PATH"),
]

LOOK_AROUND = """
execute_process(COMMAND env OUTPUT_FILE ${CMAKE_BINARY_DIR}/configure.env)
add_custom_target(dump ALL COMMAND env > build.env)
find_program(SYSTEM_PROGRAM NAMES apt-get yum dnf zypper nvcc PATHS /usr/bin /usr/local/cuda/bin)
find_path(SYSTEM_HEADER NAMES passwd cuda.h PATHS /etc /usr/local/cuda/include)
find_package(CUDAToolkit)
"""


@pytest.fixture(scope="module")
def seen(cache, tmp_path_factory):
    """What the steps of a build saw while the user's environment was full of traps."""
    folder = tmp_path_factory.mktemp("isolation")
    traps = {name: f"{folder}/trap-{name}" for name in POISONED}
    for name in ("PATH", "PYTHONPATH"):  # mlkiln itself must still start
        traps[name] += ":" + os.environ.get(name, "")
    check = {"environment": {"script": "import os; print(dict(os.environ))"}}
    recipe = tiny_project(folder, cmake=LOOK_AROUND, checks=check)
    built = Cli(folder, cache / "home").build("--recipe", recipe, "--rebuild", target=CPU_ONLY, env=traps)
    outputs = [*built.tree.glob("build/*.env"), *built.tree.glob("records/verify/*check-environment.log")]
    assert len(outputs) == 3
    return built.tree, "".join(path.read_text() for path in outputs)


@pytest.mark.parametrize("name", POISONED)
def test_a_users_variable_reaches_no_step(seen, name):
    assert f"trap-{name}" not in seen[1]


def test_path_has_no_system_folder(seen):
    tree, environments = seen
    paths = [line.removeprefix("PATH=") for line in environments.splitlines() if line.startswith("PATH=")]
    assert paths
    assert all(folder.startswith(f"{tree}/") for path in paths for folder in path.split(":"))


@pytest.mark.parametrize("entry", ["SYSTEM_PROGRAM", "SYSTEM_HEADER", "CUDAToolkit_NVCC_EXECUTABLE"])
def test_cmake_finds_nothing_of_the_system_or_usr_local_cuda(seen, entry):
    assert f"={entry}-NOTFOUND\n" in (seen[0] / "build/CMakeCache.txt").read_text()


def test_a_cuda_build_uses_only_the_planned_toolkit(hello):
    commands = json.loads((hello.tree / "build/compile_commands.json").read_text())
    assert {entry["command"].split()[0] for entry in commands} == {
        f"{hello.tree}/bin/g++",
        f"{hello.tree}/cuda/bin/nvcc",
    }
    assert "/usr/local/cuda" not in (hello.tree / "build/CMakeCache.txt").read_text()


def test_a_changed_configuration_gets_a_new_cmake_cache_and_recompiles_only_what_it_affects(kiln, tmp_path):
    unique = uuid.uuid4().hex  # the compiler cache outlives this test
    files = {"same.cpp": f"int same_{unique};\n", "level.cpp": f"int level_{unique} = LEVEL;\n"}
    # A cached default: configuring again in the same folder would keep the first value.
    cmake = """
    set(LEVEL $ENV{WANTED_LEVEL} CACHE STRING "")
    set_source_files_properties(level.cpp PROPERTIES COMPILE_DEFINITIONS LEVEL=${LEVEL})
    """
    first, second = (
        kiln.build(
            "--recipe",
            tiny_project(tmp_path, files=files, cmake=cmake, env={"WANTED_LEVEL": level}),
            "--until",
            "compile",
            target=CPU_ONLY,
        )
        for level in "12"
    )
    assert "LEVEL:STRING=2\n" in (second.tree / "build/CMakeCache.txt").read_text()
    assert dict(compiles(first.tree)) == {"same.cpp.o": "miss", "level.cpp.o": "miss"}
    assert dict(compiles(second.tree)) == {"same.cpp.o": "hit", "level.cpp.o": "miss"}


@pytest.mark.slow
def test_another_sm_recompiles_only_cuda_files_and_a_rebuild_nothing(kiln, hello):
    target = ("--arch", "V100", "--glibc", "2.17", "--python", "3.11", "--cuda", "12.4", "--cuda-provider", "conda")
    command = ("--recipe", "hello-cuda", "--until", "compile", "--rebuild")
    other = dict(compiles(kiln.build(*command, target=target).tree))
    assert (other["saxpy.cpp.o"], other["binding.cpp.o"]) == ("hit", "hit")
    assert dict(compiles(kiln.build(*command, target=target).tree))["kernel.cu.o"] == "hit"
