"""Every compiled package of an environment is judged, alone and beside its neighbours."""

import os
import shlex

import pytest

from mlkiln.audit import AuditOptions, audit

pytestmark = pytest.mark.toolchain

P100 = {"arch": ["P100"], "driver": "550.54.15", "glibc": "2.17"}
OLD_ABI = "-D_GLIBCXX_USE_CXX11_ABI=0"
API = "#include <string>\nnamespace c10 { void warn(const std::string &); void gone(int); }\n"


@pytest.fixture(scope="module")
def libc10(workshop):
    code = API + "std::string last; void c10::warn(const std::string &text) { last = text; }"
    return workshop.library("c10/libc10.so", code, OLD_ABI, "-shared-libgcc")


@pytest.fixture
def site(install, libtorch, libc10, tmp_path):
    members = {"torch/lib/libtorch_cuda.so": libtorch, "torch/lib/libc10.so": libc10}
    return install(tmp_path / "env", "torch", "2.5.1", members)


@pytest.fixture
def add(install, site, tmp_path):
    def add(name, version, library, place=None, **more):
        place = place or f"{name}/_C.so"
        record = {f"{name.replace('-', '_')}-{version}.dist-info/RECORD": f"{place},,\n"}
        install(tmp_path / "env", name, version, {place: library} | record, **more)

    return add


def found(site, **flags):
    result = audit(AuditOptions(path=site, **P100 | flags))
    return result, {(each.package, each.cause): each for each in result.problems}


def test_another_packages_glibc_is_its_own_fault(workshop, site, add, mlkiln):
    add("fast", "1.2", workshop.needing("libm.so.6", "GLIBC_2.27"))
    result, problems = found(site)
    assert [(each.facts.name, each.runs) for each in result.packages] == [("torch", True), ("fast", False)]
    assert (result.runs, result.official, list(problems)) == (False, None, [("fast", "glibc-too-old")])
    problem = problems["fast", "glibc-too-old"]
    assert problem.message.startswith("fast 1.2: ")
    assert "--package fast==1.2 --arch P100" in problem.fix
    assert "torch" not in problem.fix
    assert found(site / "torch")[0].runs is True


@pytest.mark.parametrize(
    ("call", "abi", "cause"),
    [
        ('c10::warn("x")', OLD_ABI, None),
        ('c10::warn("x"); c10::gone(1)', OLD_ABI, "extension-torch-mismatch"),
        ('c10::warn("x")', "-D_GLIBCXX_USE_CXX11_ABI=1", "cxx-abi-mismatch"),
    ],
)
def test_an_extension_is_held_against_the_symbols_of_the_torch_beside_it(workshop, libc10, site, add, call, abi, cause):
    add("ops", "1", workshop.library("ops/_C.so", f"{API}void go() {{ {call}; }}", abi, "-Wl,--no-as-needed", libc10))
    problems = found(site, glibc="2.35")[1]
    assert list(problems) == ([("ops", cause)] if cause else [])
    if cause:
        assert shlex.split(problems["ops", cause].fix.partition("Build it: ")[2])[2:6] == [
            *("--package", "ops==1", "--against", str(site))
        ]


@pytest.mark.parametrize(("pin", "runs"), [("2.5.1+cu124", True), ("2.5.0", True), ("2.4.1", False)])
def test_an_extension_that_names_its_torch(workshop, libc10, site, add, pin, runs):
    library = workshop.library("pinned/_C.so", "", "-Wl,--no-as-needed", libc10)
    add("ops", "1", library, requires=[f"torch=={pin}"])
    result, problems = found(site, glibc="2.35")
    assert (result.runs, bool(problems)) == (runs, "+" not in pin)


@pytest.mark.parametrize(
    ("imports", "numpy", "runs"),
    [
        ("numpy.core._multiarray_umath", "2.0.2", False),
        ("numpy.core._multiarray_umath", "1.26.4", True),
        ("numpy._core._multiarray_umath", "2.0.2", True),
        ("numpy.corenumpy._core", "2.0.2", True),  # as in tokenizers, which is written in Rust
    ],
)
def test_a_module_for_numpy_1(workshop, site, add, imports, numpy, runs):
    """The two strings are those of __multiarray_api.h in NumPy 1.26 and 2.0."""
    strings = f'"{imports}", "module compiled against ABI version 0x%x"'
    add(
        "old", "1", workshop.library("np/_C.so", f'const char *all[] = {{{strings}}}; extern "C" void PyInit__C() {{}}')
    )
    (site / f"numpy-{numpy}.dist-info").mkdir()
    assert found(site)[0].runs is runs


def test_a_required_cuda_library_that_is_not_installed(workshop, site, add):
    library = workshop.needing("libcublas.so.12", "libcublas.so.12")
    add("solver", "1", library, requires=["nvidia-cublas-cu12==12.4.5.8"])
    assert "nvidia-cublas-cu12==12.4.5.8" in found(site)[1]["solver", "cuda-library-missing"].fix
    cublas = workshop.offering("libcublas.so.12", "libcublas.so.12")
    add("nvidia-cublas-cu12", "12.4.5.8", cublas, "nvidia/cublas/lib/libcublas.so.12")
    assert found(site)[0].runs is True


@pytest.mark.parametrize(("later", "runs"), [("cu11", False), ("cu12", True)])
def test_a_cuda_library_in_two_versions(workshop, site, add, later, runs):
    for variant in ("cu11", "cu12"):
        add(f"nvidia-nccl-{variant}", "2.21.5", workshop.offering("libnccl.so.2", "N"), "nvidia/nccl/lib/libnccl.so.2")
        os.utime(site / f"nvidia_nccl_{variant}-2.21.5.dist-info", (0, 2 if variant == later else 1))
    result, problems = found(site)
    assert result.runs is runs
    found_mixed = [(cause, "uninstall -y nvidia-nccl-cu11" in each.fix) for (_, cause), each in problems.items()]
    assert found_mixed == ([] if runs else [("toolkit-mixed", True)])  # the later one's files are the only ones


def test_a_library_for_later_gpus_alone_stops_nothing(workshop, objects, wheel):
    members = {
        f"att/{name}.so": workshop.library(f"{name}/att.so", "", objects[name], cuda=True) for name in ("pascal", "ptx")
    }
    path = wheel("att", "1", members)
    result = audit(AuditOptions(path=path, **P100))
    assert (result.runs, result.problems) == (True, ())
    assert any("No kernel runs on SM 6.0" in note for note in result.notes)
    assert audit(AuditOptions(path=path, **P100 | {"arch": ["A100"]})).runs is False  # nothing replaces that for Pascal


def test_a_package_with_a_library_for_each_toolkit(workshop, objects, wheel, install, site, tmp_path):
    def library(name):
        return workshop.library(f"{name}/libbits.so", "", objects[name], cuda=True)

    def members(**by_toolkit):
        return {f"bits/libbits_{toolkit}.so": library(name) for toolkit, name in by_toolkit.items()}

    alone = wheel("bits", "1", members(cuda118="pascal", cuda124="ptx"))
    assert audit(AuditOptions(path=alone, **P100 | {"driver": "470.82.01"})).runs is True
    assert audit(AuditOptions(path=alone, **P100 | {"arch": ["K80"], "driver": "470.82.01"})).runs is False
    install(tmp_path / "env", "bits", "1", members(cuda118="pascal", cuda121="pascal"))
    assert list(found(site)[1]) == [("bits", "cuda-library-missing")]  # torch has CUDA 12.4
    install(tmp_path / "env", "bits", "1", members(cuda124="ptx"))
    assert list(found(site)[1]) == [("bits", "no-kernel-image")]
    install(tmp_path / "env", "bits", "1", members(cuda124="pascal"))
    assert found(site)[0].runs is True


def test_a_plug_in_for_a_library_that_few_have_is_no_fault(workshop, plain, site, install, tmp_path):
    members = {"jit/core.so": plain, "jit/tbb.so": workshop.needing("libtbb.so.12", "TBB")}
    install(tmp_path / "env", "jit", "1", members)
    assert found(site)[0].runs is True


def test_an_installation_of_mlkilns(hello, mlkiln, tmp_path, monkeypatch):
    mlkiln.ok("install", "--build", hello.out, "--prefix", tmp_path / "installed")
    monkeypatch.setenv("PATH", str(tmp_path / "installed/current/env/bin"))
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "installed/current/env"))
    for path in (tmp_path / "installed", tmp_path / "installed/current", None):
        result = audit(AuditOptions(path=path, **P100))
        assert (result.runs, result.facts.sms, result.problems) == (True, ("6.0",), ())
        assert audit(AuditOptions(path=path, **P100 | {"arch": ["K80"]})).runs is False


@pytest.mark.parametrize(
    ("machine", "flags", "runs"),
    [
        (b"\x3e", {"arch": ["GH200"]}, False),
        (b"\x3e", {"cpu": "neoverse_v2"}, False),
        (b"\xb7", {"glibc": "2.35", "platform": "x86_64"}, False),
        (b"\xb7", {"glibc": "2.35", "platform": "arm64"}, True),
    ],
)
def test_the_platforms_are_compared(plain, wheel, machine, flags, runs):
    library = plain.read_bytes()
    result = audit(AuditOptions(path=wheel("x", "1", {"x/libx.so": library[:18] + machine + library[19:]}), **flags))
    assert (result.runs, result.problems[0].cause == "wrong-platform") == (runs, not runs)
