"""The shipped recipes on tests/projects/mxnet-traps, which is not MXNet but has the traps of its build."""

import email
import json
import shutil
import subprocess
import zipfile

import pytest
import yaml
from support import CHECKOUT
from support.cli import FROM_CONDA, P100_ON_CENTOS7

from mlkiln.base.documents import read_document
from mlkiln.base.paths import RECIPES
from mlkiln.base.source_folder import folder_digest
from mlkiln.binary.elf import read_binary

pytestmark = pytest.mark.toolchain

PROJECT = CHECKOUT / "tests/projects/mxnet-traps"
STORY = ("--arch", "P100", "--glibc", "2.17", "--python", "3.11", "--with", "cpp-package")
ALWAYS = {"device-code", "glibc", "prefix", "reports-the-plan", "computes-on-the-cpu", "c-api-computes"}


def write_recipe(folder, **values):
    recipe = {"extends": "mxnet-cu102", "sources": {"main": {"path": str(PROJECT)}}, **values}
    path = folder / "traps.yaml"
    path.write_text(yaml.safe_dump(recipe))
    return path


def with_cuda_11_2(folder, **values):
    """Only the source and the toolkit differ from mxnet-cu102."""
    return write_recipe(folder, accepts={"cuda": "11.2"}, **values)


def with_shared_toolchain(folder, without=(), cmake=None, **values):
    """CUDA 12.4 without its large libraries. /bin/false plays the system's nvcc, so that every machine has one."""
    blocks = read_document(RECIPES / "mxnet-1.9.yaml").data["conditional"]
    for block in blocks:
        block.get("needs", {}).pop("cuda", None)
        for group in ("cmake", "env"):
            block[group] = {name: value for name, value in block.get(group, {}).items() if name not in without}
    return write_recipe(
        folder,
        accepts={"cuda": "12.4", "gcc": "11"},
        replace=["conditional", *values.pop("replace", ())],
        conditional=blocks,
        estimate={"disk_gb": 1, "largest_job_gb": 1},
        cmake={"SYSTEM_NVCC": "/bin/false", **(cmake or {})},
        **values,
    )


def assert_verified(checks, *names):
    assert checks.pop("computes-on-the-gpu", "not-run") == "not-run"
    assert set(checks.values()) == {"passed"}
    assert {*ALWAYS, *names} <= set(checks)


def test_the_recipe_steers_round_every_trap(kiln, tmp_path, glibc217):
    source = folder_digest(PROJECT)
    recipe = with_shared_toolchain(tmp_path)
    built = kiln.build("--recipe", recipe, "--with", "cpp-package", "--without", "cudnn,nccl")

    assert_verified(built.checks, "cpp-package-computes")
    assert folder_digest(PROJECT) == source
    assert (built.tree / "src/include/written_by_the_build.h").exists()
    assert not (built.tree / "build/unit-tests-were-built").exists()
    assert "library.cpp" in (built.tree / "records/compiles.tsv").read_text()  # so the launcher was not replaced
    with zipfile.ZipFile(built.wheel) as wheel:
        assert {"mxnet/libmxnet.so", "mxnet/include/mxnet/c_api.h"} <= set(wheel.namelist())
        metadata = email.message_from_bytes(wheel.read("mxnet-1.9.1+cu124.dist-info/METADATA"))
    assert "numpy>1.16.0,<1.24" in metadata.get_all("Requires-Dist")
    library = read_binary(built.out / "prefix/lib/libmxnet.so")
    assert {"libcuda.so.1", "libgomp.so.1", "libopenblas.so.0"} <= set(library.needed)

    # The prefix, moved, on a CentOS 7 that has neither MLKILN_HOME nor a driver.
    user = tmp_path / "user"
    shutil.copytree(built.out / "prefix", user / "mxnet")
    shutil.copy(RECIPES / "checks/mxnet_cpp_package.cpp", user / "main.cpp")
    flags = ("-Imxnet/include", "-Lmxnet/lib", f"-Wl,-rpath,{user}/mxnet/lib", "-Wl,--allow-shlib-undefined", "-lmxnet")
    compiler = (built.tree / "gcc").resolve()
    glibc217.run(compiler / "bin/x86_64-conda-linux-gnu-g++", "main.cpp", *flags, cwd=user, binds=[compiler])
    shutil.copy(built.tree / "stubs/libcuda.so.1", user)
    assert glibc217.run("./a.out", cwd=user, env={"LD_LIBRARY_PATH": user}).stdout.split() == ["2", "4", "6", "8"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"without": ["CMAKE_PROJECT_mxnet_INCLUDE"]}, "CMAKE_CUDA_COMPILER guessed: /bin/false"),
        ({"without": ["MXNET_CUDA_ARCH"], "env": {"MXNET_CUDA_ARCH": "6.0"}}, "nvcc compiles for SM 3.0, 5.0"),
        ({"replace": ["prepare.remove"]}, "Could not find NCCL"),
        (
            {"cmake": {"USE_CUDNN": "ON"}, "confirm": {"defines": {"MSHADOW_USE_CUDNN": True}}},
            "no compile command defines MSHADOW_USE_CUDNN",
        ),
        ({"cmake": {"USE_BLAS": "openblas"}}, "no compile command defines MXNET_USE_BLAS_OPEN"),
        ({"cmake": {"USE_F16C": "ON"}}, "lacks '-DMSHADOW_USE_F16C=0'"),
        ({"cmake": {"CMAKE_BUILD_TYPE": "Release"}}, "cannot find -llapack"),
        ({"without": ["LD_LIBRARY_PATH"]}, "libcuda.so.1: cannot open"),
    ],
    ids=["nvcc", "arch", "config.cmake", "cudnn", "blas", "f16c", "lapack", "driver"],
)
def test_each_trap_springs_when_its_remedy_is_taken_away(kiln, tmp_path, change, complaint):
    recipe = with_shared_toolchain(tmp_path, **change)
    answer = kiln("build", "--recipe", recipe, *P100_ON_CENTOS7, *FROM_CONDA, "--with=cpp-package", "--without=cudnn")
    assert answer.status == 1
    assert complaint in answer.error + (tmp_path / "dist/traps/raw.log").read_text()


@pytest.mark.slow
def test_cmake_4_configures_it_too(kiln, tmp_path):
    recipe = with_shared_toolchain(tmp_path, needs={"pypi": {"cmake": ">=4"}})
    built = kiln.build("--recipe", recipe, "--without", "cudnn", "--until", "configure")
    assert "CMAKE_CACHE_MAJOR_VERSION:INTERNAL=4" in (built.tree / "build/CMakeCache.txt").read_text()


@pytest.mark.slow
def test_plain_cmake_and_ninja_fail_on_compute_30(kiln, tmp_path, glibc217):
    flags = ("--without", "cudnn", "--until", "toolchain")
    tree = kiln.build("--recipe", with_cuda_11_2(tmp_path), *flags, target=STORY).tree
    shutil.copytree(PROJECT, tmp_path / "source")
    env = {
        "PATH": f"{tree}/bin:{tree}/python/bin:{tree}/cuda/bin:/bin",
        "CUDAHOSTCXX": tree / "bin/g++",
        "CMAKE_PREFIX_PATH": tree / "host",
        "LD_LIBRARY_PATH": tree / "runtime",
        "MXNET_CUDA_ARCH": "6.0",  # never read
    }
    place = {"cwd": tmp_path, "binds": [kiln.home], "env": env}
    assert "release 11.2" in glibc217.run("nvcc", "--version", **place).stdout
    glibc217.run("cmake", "-GNinja", "-Ssource", "-Bplain", "-DUSE_OPENCV=OFF", "-DUSE_CPP_PACKAGE=ON", **place)
    failed = glibc217.run("ninja", "-Cplain", **place, check=False)
    assert failed.returncode
    assert "Unsupported gpu architecture 'compute_30'" in failed.stdout


@pytest.mark.slow
def test_the_story_ends_well_with_nvcc_11_2_on_glibc_2_17(kiln, tmp_path, glibc217):
    """Debian's packages are fetched outside the sandbox, which has no apt. Every step then runs inside it."""
    flags = (*STORY, "--without", "cudnn,nccl")
    recipe = with_cuda_11_2(tmp_path)
    outside = kiln.build("--recipe", recipe, "--until", "fetch", target=flags)
    clone = tmp_path / "clone"
    shutil.copytree(CHECKOUT, clone, ignore=shutil.ignore_patterns(".*", "dist", "__pycache__", "tests"))
    command = ("./invoke", "build", "--lock", outside.out / "mlkiln.lock", "--rebuild", "--no-cache", "--json")
    binds = [kiln.home, tmp_path, PROJECT]
    ran = glibc217.run(
        *command, "--recipe", recipe, cwd=clone, binds=binds, network=True, env={"MLKILN_HOME": kiln.home}
    )
    built = json.loads(ran.stdout)

    assert_verified({check["name"]: check["status"] for check in built["checks"]}, "cpp-package-computes")
    assert "+cu112-py3-none-manylinux2014_x86_64.manylinux_2_17_x86_64.whl" in built["wheel"]
    library = read_binary(clone / built["out"] / "prefix/lib/libmxnet.so")
    assert {sm for code in library.device_code for sm in code.sms} == {"6.0"}
    assert not [name for name in library.needed if "cudnn" in name or "nccl" in name]


@pytest.mark.slow
def test_all_seven_features_with_nvcc_11_2(kiln, tmp_path):
    """Packaging cuDNN and NCCL takes gigabytes, and test_official_binaries.py has it."""
    flags = ("--with", "cuda,cudnn,nccl,mkldnn,opencv,int64", "--cpu", "ivybridge", "--until", "compile")
    tree = kiln.build("--recipe", with_cuda_11_2(tmp_path), *flags, target=STORY).tree
    needed = {name.partition(".")[0] for name in read_binary(tree / "install/lib/libmxnet.so").needed}
    assert {"libcuda", "libcudnn", "libnccl", "libopencv_imgcodecs"} <= needed
    assert (tree / "install/include/mxnet-cpp/op.h").exists()  # so the build could load all of them


@pytest.mark.slow
def test_a_copy_of_the_source_builds_without_cuda(kiln, tmp_path):
    archive = shutil.make_archive(tmp_path / "copy", "gztar", PROJECT.parent, PROJECT.name)
    flags = ("--source", archive, "--without", "cuda", "--with", "opencv")
    built = kiln.build("--recipe", "mxnet-1.9", *flags, target=STORY)
    assert_verified(built.checks, "cpp-package-computes", "decodes-an-image")
    assert not list(built.out.glob("prefix/lib/libavcodec*"))
    assert "cannot tell to be the recipe's apache-mxnet-src" in built.stderr


def test_openmp_is_found_with_an_nvcc_that_passes_no_option_on(mlkiln, hello, write, tmp_path):
    """No registry has nvcc 10.1. A later one stands in, without the switch that came with 10.2."""
    tree = hello.tree
    script = f'exec {tree}/cuda/bin/nvcc "${{@/#-forward-unknown-to-host-compiler/-DNOTHING}}"'
    nvcc = write(f"#!/bin/bash\n{script}\n", "bin/nvcc")
    nvcc.chmod(0o755)
    write(
        "cmake_minimum_required(VERSION 3.13)\nproject(p CXX CUDA)\nfind_package(OpenMP REQUIRED)\n", "CMakeLists.txt"
    )

    def configure(folder, settings):
        compilers = {"CXX_COMPILER": tree / "bin/g++", "CUDA_HOST_COMPILER": tree / "bin/g++", "CUDA_COMPILER": nvcc}
        flags = [f"-DCMAKE_{name}={path}" for name, path in compilers.items()]
        flags += [f"-D{name}={value}" for name, value in settings.items() if name.startswith("OpenMP")]
        env = {"PATH": f"{tree}/bin:{tree}/python/bin:{tree}/tools/bin"}
        return subprocess.run(["cmake", "-GNinja", "-B", folder, *flags], cwd=tmp_path, env=env, capture_output=True)

    assert b"Could NOT find OpenMP_CUDA" in configure("plain", {}).stderr
    for driver in ("410.79", "418.87"):
        settings = mlkiln.ok("plan", "--recipe=mxnet", "--arch=P100", f"--driver={driver}").data["cmake"]
        done = configure("planned", settings)
        assert done.returncode == 0, done.stderr
