"""Real nvcc against real GCC: the table of pairs, the defaults that follow from it, and the way out of a bad pair."""

import shutil

import pytest
import yaml
from support import CHECKOUT
from support.cli import P100_ON_CENTOS7

from mlkiln.base.errors import Unavailable
from mlkiln.base.versions import within
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.pairs import WORKS, has_standards
from mlkiln.fetch.toolchain.probe import rejected_parts
from mlkiln.fetch.toolchain.providers import provider
from mlkiln.fetch.toolchain.roles import TRIPLET, install_role
from mlkiln.lock.solve import pin_gcc
from mlkiln.machine.model import Builder

pytestmark = pytest.mark.toolchain

CATALOG = load_catalog()
CHECK = """
import ctypes, sysconfig
for standard in (11, 14, 17):
    function = ctypes.CDLL(f"{sysconfig.get_path('platlib')}/headers/libas{standard}.so").ten_thousandth
    function.restype = ctypes.c_ulong
    assert function() == 4123659995
"""


@pytest.fixture
def common_headers(tmp_path):
    """Its recipe states no standard and no compiler."""
    recipe = {
        "features": {"cuda": {"default": True}},
        "sources": {"main": {"path": str(CHECKOUT / "tests/projects/common-headers")}},
        "needs": {"pypi": {"cmake": ">=3.20,<4", "ninja": ">=1.11"}},
        "cmake": {"CMAKE_CUDA_ARCHITECTURES": "{{ cmake_architectures }}"},
        "wheel": {"files": {"headers": "{{ paths.install }}/lib"}},
        "checks": {"draws": {"script": CHECK}},
    }
    (tmp_path / "headers.yaml").write_text(yaml.safe_dump(recipe))
    return tmp_path / "headers.yaml"


@pytest.mark.slow
@pytest.mark.parametrize("cuda", [row.version for row in CATALOG.toolkits if row.conda or row.apt])
def test_the_table_holds_what_each_pair_does(cuda, plan, real_supplier, tmp_path):
    planned = plan(cuda, sm="7.5", glibc="2.28", builder=Builder(has_debian_apt=True))
    packages = {"tools": real_supplier.solve_conda(CATALOG.host.tools, "2.17")}
    try:
        if planned.toolkit.provider == "apt":
            packages["cuda"] = provider("apt").pin(planned, real_supplier)
        else:  # all that the probe needs
            specs = [f"cuda-version {cuda}.*", "cuda-nvcc-impl", "cuda-cudart-dev"]
            packages["cuda"] = real_supplier.solve_conda(specs, planned.choice.glibc)
    except Unavailable:
        assert cuda not in CATALOG.pairs
        pytest.skip("not every mirror of conda-forge keeps this toolkit")
    tools, toolkit = (install_role(role, planned, packages, real_supplier) for role in packages)
    rows = {}
    for gcc in (gcc for gcc in CATALOG.host.gcc if within(gcc, CATALOG.toolkit(cuda).gcc)):
        compiler = install_role("gcc", planned, {"gcc": pin_gcc(gcc, planned.choice, real_supplier)}, real_supplier)
        programs, row = (toolkit / "toolkit/bin/nvcc", compiler / f"bin/{TRIPLET}-g++"), rows.setdefault(gcc, {})
        for standard in (each for each in CATALOG.cuda.standards if has_standards(CATALOG, [each], gcc, cuda)):
            for outcome in rejected_parts(tmp_path, *programs, standard, "7.5", tools / "bin") or [WORKS]:
                row[outcome] = (*row.get(outcome, ()), standard)
    assert rows == CATALOG.pairs.get(cuda), yaml.safe_dump({cuda: rows}, default_flow_style=None, sort_keys=False)


@pytest.mark.slow
@pytest.mark.parametrize("recipe", ["hello-cuda", "headers.yaml"])
@pytest.mark.parametrize(
    ("arch", "driver", "glibc"),
    [
        ("V100", "535.129.03", "2.28"),
        ("P100", "550.54.15", "2.17"),
        ("T4", "560.35.03", "2.31"),
        ("RTX5090", "570.124.06", "2.35"),
        ("GTX1080", "575.64.05", "2.39"),
        ("A100", "595.45.04", "2.34"),
    ],
)
def test_the_default_toolchain_builds_at_the_first_try(recipe, arch, driver, glibc, kiln, common_headers):
    built = kiln.build("--recipe", recipe, target=("--arch", arch, "--driver", driver, "--glibc", glibc))
    assert {status for name, status in built.checks.items() if name != "computes-on-the-gpu"} == {"passed"}
    assert "instead" not in built.stderr


@pytest.fixture
def choosy_toolkit(hello, tmp_path):
    """The real toolkit, with one header that takes no GCC after 10, as an update that nobody has tried might."""
    toolkit = tmp_path / "prefix"
    shutil.copytree((hello.tree / "cuda").resolve().parent, toolkit, symlinks=True)
    header = toolkit / "toolkit/include/cuda_fp16.h"
    header.write_text('#if __GNUC__ > 10\nstatic_assert(false, "too new");\n#endif\n' + header.read_text())
    return toolkit / "toolkit"


@pytest.mark.slow
def test_a_compiler_that_nobody_pinned_gives_way_to_the_next(kiln, choosy_toolkit):
    target = (*P100_ON_CENTOS7, "--cuda-home", choosy_toolkit)
    assert kiln.ok("plan", "--recipe", "hello-cuda", *target).data["gcc"] == "11.4"

    built = kiln.build("--recipe", "hello-cuda", "--until", "toolchain", target=target)
    assert "With GCC 11.4, nvcc 12.4 fails on <cuda_fp16.h>." in built.stderr
    assert "Building with GCC 10.4 instead" in built.stderr
    lock = yaml.safe_load((built.out / "mlkiln.lock").read_text())
    assert lock["plan"]["choice"]["gcc"] == "10.4"
    assert "10.4.0" in {each["version"] for each in lock["packages"]["gcc"] if each["name"] == "gxx_impl_linux-64"}

    again = kiln.build("--recipe", "hello-cuda", "--until", "toolchain", target=target)
    assert (again.tree, "Trying" in again.stderr) == (built.tree, False)

    pinned = kiln.build("--recipe", "hello-cuda", "--until", "toolchain", "--gcc", "11", target=target)
    assert yaml.safe_load((pinned.out / "mlkiln.lock").read_text())["plan"]["choice"]["gcc"] == "11.4"


def test_the_probe_is_compiled_as_the_recipes_standard(hello):
    assert " -std=c++11 " in (hello.out / "build.log").read_text().partition("==> toolchain: probe")[2].split("==>")[0]


@pytest.mark.slow
def test_a_pinned_pair_that_fails_is_not_advised_again(kiln, common_headers):
    answer = kiln("build", "--recipe", common_headers, "--arch", "6.0", "--cuda", "12.9", "--gcc", "14")
    assert answer.status == 1
    assert "--gcc 13" in answer.error
