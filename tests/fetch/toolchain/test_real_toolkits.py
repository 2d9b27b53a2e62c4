"""The catalog against real compilers, and real builds with each provider."""

import re
import subprocess
import zipfile

import pytest

from mlkiln.base.versions import within
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.sm import parse_sm
from mlkiln.fetch.archives import unpack
from mlkiln.fetch.toolchain.providers import missing_files, provider
from mlkiln.fetch.toolchain.roles import install_role
from mlkiln.machine.detect import detect_builder
from mlkiln.machine.model import Builder

pytestmark = pytest.mark.toolchain
slow = pytest.mark.slow

CATALOG = load_catalog()


@pytest.fixture
def on_debian():
    if not detect_builder(CATALOG).has_debian_apt:
        pytest.skip("this machine's apt does not point at Debian")


def run(*argv):
    return subprocess.run(argv, capture_output=True, text=True, check=True).stdout


def check_row(version, ptxas, host_config):
    row = CATALOG.toolkit(version)
    assert f"release {version}," in run(ptxas, "--version")
    option = re.search(r"^--gpu-name.*?^--", run(ptxas, "--help"), re.DOTALL | re.MULTILINE)[0]
    assert {parse_sm(word) for word in re.findall(r"'(sm_\w+)'", option)} == set(row.sms)
    newest = int(re.search(r"#if __GNUC__ > (\d+)", host_config.read_text())[1])
    assert within(str(newest), row.gcc)
    assert not within(str(newest + 1), row.gcc)


def test_the_row_of_the_shared_toolkit(hello):
    check_row("12.4", hello.tree / "cuda/bin/ptxas", hello.tree / "cuda/include/crt/host_config.h")


@slow
@pytest.mark.parametrize("version", [row.version for row in CATALOG.toolkits if within(row.version, ">=11.7")])
def test_the_row_against_nvidias_wheel(version, real_supplier, tmp_path):
    """From 11.7, NVIDIA publishes ptxas and the compiler's headers as wheels."""
    major = version.partition(".")[0]
    names = [f"nvidia-cuda-nvcc-cu{major}"] if major in ("11", "12") else ["nvidia-cuda-nvcc", "nvidia-cuda-crt"]
    wanted = [f"{name}=={version}.*" for name in names]
    for wheel in real_supplier.solve_pypi(wanted, "2.28", "3.11"):
        if wheel.name.replace("_", "-") in names:
            unpack(real_supplier.get(wheel), tmp_path)
    ptxas = next(tmp_path.glob("nvidia/*/bin/ptxas"))
    ptxas.chmod(0o755)
    check_row(version, ptxas, next(tmp_path.glob("nvidia/*/include/crt/host_config.h")))
    ptxas.unlink()


@slow
@pytest.mark.parametrize("version", [row.version for row in CATALOG.toolkits if row.apt])
def test_debians_toolkit_has_every_part_and_matches_its_row(version, plan, real_supplier, on_debian):
    planned = plan(version, parts=CATALOG.cuda.parts, builder=Builder(has_debian_apt=True))
    packages = {"cuda": provider("apt").pin(planned, real_supplier)}
    toolkit = install_role("cuda", planned, packages, real_supplier) / "toolkit"
    assert missing_files(toolkit, planned) == []
    for name in ("include/cub/cub.cuh", "include/thrust/sort.h", "include/cuda/atomic", "lib64/libnvToolsExt.so"):
        assert (toolkit / name).is_file()
    check_row(version, toolkit / "bin/ptxas", toolkit / "include/crt/host_config.h")


def check_wheel(built, sms, cuobjdump, tmp_path):
    statuses = dict(built.checks)
    assert statuses.pop("computes-on-the-gpu") != "failed"
    assert set(statuses.values()) == {"passed"}
    with zipfile.ZipFile(built.wheel) as wheel:
        library = wheel.extract(next(name for name in wheel.namelist() if "libhello" in name), tmp_path)
    assert set(re.findall(r"sm_\d+", run(cuobjdump, "--list-elf", library))) == sms


@pytest.fixture
def cuobjdump(real_supplier, tmp_path):
    """NVIDIA's own reader, as a second opinion."""
    packages = real_supplier.solve_conda(["cuda-cuobjdump 12.9.*"], "2.28")
    unpack(real_supplier.get(next(each for each in packages if each.name == "cuda-cuobjdump")), tmp_path / "reader")
    return tmp_path / "reader/bin/cuobjdump"


def test_12_4_builds_for_pascal(hello, cuobjdump, tmp_path):
    assert "+cu124-" in hello.wheel.name
    check_wheel(hello, {"sm_60"}, cuobjdump, tmp_path)


@slow
@pytest.mark.parametrize(("cuda", "arch"), [("11.2", "sm_35"), ("11.8", "sm_37 sm_90")])
def test_debians_toolkits_build_for_kepler(cuda, arch, kiln, on_debian, tmp_path):
    target = ("--arch", arch, "--glibc", "2.17", "--python", "3.11", "--cuda", cuda, "--cuda-provider", "apt")
    built = kiln.build("--recipe", "hello-cuda", target=target)
    assert f"+cu{cuda.replace('.', '')}-cp311-cp311-manylinux_2_17" in built.wheel.name
    check_wheel(built, set(arch.split()), built.tree / "cuda/bin/cuobjdump", tmp_path)


@slow
def test_13_builds_for_blackwell(kiln, cuobjdump, tmp_path):
    target = ("--arch", "sm_120", "--driver", "595.45.04", "--python", "3.11", "--cuda-provider", "conda")
    built = kiln.build("--recipe", "hello-cuda", target=target)
    assert "+cu132-" in built.wheel.name
    check_wheel(built, {"sm_120"}, cuobjdump, tmp_path)


@slow
def test_the_builders_own_toolkit_builds(kiln, cuobjdump, tmp_path):
    toolkits = [each for each in detect_builder(CATALOG).toolkits if within(each.version, ">=10")]
    if not toolkits:
        pytest.skip("this machine has no CUDA toolkit")
    target = ("--arch", "sm_75", "--python", "3.11", "--cuda-home", toolkits[0].home)
    built = kiln.build("--recipe", "hello-cuda", target=target)
    assert (built.tree / "cuda").resolve() == toolkits[0].home
    check_wheel(built, {"sm_75"}, cuobjdump, tmp_path)


@slow
@pytest.mark.parametrize("gcc", ["7.5", "8.5"])
def test_the_compilers_of_cuda_9_and_10_work_in_the_tree(gcc, kiln, tmp_path):
    (tmp_path / "old.yaml").write_text(f'format: 1\nextends: hello-cuda\naccepts: {{gcc: "{gcc}"}}\n')
    built = kiln.build("--recipe", "old.yaml", "--without", "cuda", target=("--glibc", "2.17", "--python", "3.11"))
    assert set(built.checks.values()) == {"passed"}
    assert run(built.tree / "bin/g++", "-dumpfullversion").startswith(gcc)
