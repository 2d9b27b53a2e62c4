"""Causes provoked with real tools, so that the wordings are the tools' own."""

import io
import os
import subprocess

import pytest
from support.cli import FROM_CONDA, P100_ON_CENTOS7

from mlkiln.base.paths import Home
from mlkiln.explain import explain_stream
from mlkiln.fetch import conda
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.prefixes import ensure_prefix

pytestmark = pytest.mark.toolchain

CXX = "x86_64-conda-linux-gnu-g++"
PROJECT = "cmake_minimum_required(VERSION {})\nproject(p NONE)\n"


def installed(cache, name, specs):
    home = Home(cache / "home")

    def install(prefix):
        supplier = Supplier(home)
        conda.install([supplier.get(package) for package in supplier.solve_conda(specs, "2.17")], prefix)

    return ensure_prefix(home, cache / "explain" / name, install)


def only_finding(log):
    findings = explain_stream(io.BytesIO(log))
    assert len(findings) == 1, (findings, log)
    return findings[0]


@pytest.fixture
def shell(hello, tmp_path):
    """Runs a script with the tools of the hello build, and gives its status and output."""
    folders = [hello.tree / name / "bin" for name in ("gcc", "cuda", "python", "tools")]
    env = {"PATH": os.pathsep.join(map(str, folders)), "TMPDIR": str(tmp_path), "CXX": CXX, "LC_ALL": "C.UTF-8"}

    def run(script, **files):
        for name, text in files.items():
            (tmp_path / name.replace("_", ".")).write_text(text)
        argv = [hello.tree / "tools/bin/bash", "-ec", script]
        done = subprocess.run(argv, cwd=tmp_path, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        return done.returncode, done.stdout

    return run


@pytest.fixture
def provoke(shell):
    def run(script, **files):
        status, log = shell(script, **files)
        assert status, log
        return only_finding(log)

    return run


@pytest.mark.parametrize(
    ("sm", "cause", "fix"),
    [("37", "arch-too-old-for-toolkit", "CUDA 11.8 or older"), ("120", "arch-too-new-for-toolkit", "12.8 or newer")],
)
def test_an_sm_that_nvcc_rejects(provoke, sm, cause, fix):
    finding = provoke(f"nvcc --version; nvcc -ccbin $CXX -gencode arch=compute_{sm},code=sm_{sm} -c a.cu", a_cu="")
    assert finding.cause == cause
    assert fix in finding.fix
    assert "this build uses 12.4" in finding.summary


def test_nvccs_check_of_the_host_compiler(provoke):
    """The compiler only claims to be GCC 14, which saves CI a download. The slow test has the real one."""
    finding = provoke("nvcc -ccbin $CXX -Xcompiler -U__GNUC__,-D__GNUC__=14 -E a.cu -o a.ii", a_cu="")
    assert finding.cause == "compiler-too-new"
    assert "GCC 13 or older" in finding.fix


@pytest.mark.slow
def test_a_gcc_too_new_for_nvcc(provoke, cache):
    gcc = installed(cache, "gcc-14", ["gxx_impl_linux-64 14.*", "sysroot_linux-64 2.17.*"])
    finding = provoke(f"nvcc --version; {gcc}/bin/$CXX -v; nvcc -ccbin {gcc}/bin/$CXX -c a.cu", a_cu="")
    assert finding.cause == "compiler-too-new"
    assert "GCC 13 or older" in finding.fix and "CUDA 12.8 or newer" in finding.fix


def test_ptx_too_new_for_ptxas(provoke):
    assert provoke("ptxas a.ptx", a_ptx=".version 8.8\n.target sm_52\n").cause == "ptx-too-new"


def test_a_standard_that_the_compiler_lacks(provoke):
    assert provoke("$CXX -fdiagnostics-color=always -std=c++29 -c a.cpp", a_cpp="").cause == "compiler-too-old"


def test_out_of_memory(provoke):
    source = "#define A(x) x x x x x x x x x x\nint a[] = {A(A(A(A(A(A(A(A(1 +)))))))) 1};\n"
    assert provoke("ulimit -v 200000; $CXX -c a.cpp", a_cpp=source).cause == "out-of-memory"


def test_a_full_disk(provoke):
    assert provoke("$CXX -S a.cpp -o /dev/full", a_cpp="int f() { return 1; }").cause == "disk-full"


def test_a_program_over_two_gigabytes(provoke):
    source = "char a[1500000000], b[1500000000], c[9];\nint main() { return a[0] + b[0] + c[0]; }\n"
    assert provoke("$CXX a.cpp", a_cpp=source).cause == "binary-too-large"


def test_an_illegal_instruction(provoke):
    script = "ulimit -c 0; $CXX a.cpp; ./a.out; true"
    assert provoke(script, a_cpp="int main() { __builtin_trap(); }").cause == "illegal-instruction"


@pytest.mark.parametrize(("library", "extension"), [(0, 1), (1, 0)])
def test_the_other_cxx_abi(provoke, library, extension):
    declared = "#include <bits/stringfwd.h>\nnamespace c10 { void warn(const std::string&); }\n"
    finding = provoke(
        f"""$CXX -shared -fPIC -D_GLIBCXX_USE_CXX11_ABI={library} a.cpp -o libc10.so
            $CXX -shared -fPIC -D_GLIBCXX_USE_CXX11_ABI={extension} b.cpp ./libc10.so -o extension.so
            python -B -c 'import extension'""",
        a_cpp=declared + "void c10::warn(const std::string&) {}",
        b_cpp=declared + "void use(const std::string& text) { c10::warn(text); }",
    )
    assert finding.cause == "cxx-abi-mismatch"
    assert f"-D_GLIBCXX_USE_CXX11_ABI={library}" in finding.fix


@pytest.mark.parametrize(
    ("source", "cause", "needed"),
    [
        ("#include <bits/functexcept.h>\nvoid f() { std::__throw_bad_array_new_length(); }", "libstdcxx-too-old", "11"),
        ('extern "C" int getentropy(void*, long);\nint f() { return getentropy(0, 0); }', "glibc-too-old", "2.25"),
    ],
)
def test_a_newer_library_on_glibc_2_17(shell, glibc217, tmp_path, source, cause, needed):
    # The toolchain links against glibc 2.17, so the newer symbol comes from this machine's own libc.
    with open("/proc/self/maps") as maps:
        libc = next(line.split()[-1] for line in maps if "/libc.so" in line or "/libc-2" in line)
    assert shell(f"$CXX -shared -fPIC -nodefaultlibs a.cpp -lstdc++ {libc} -o new.so", a_cpp=source)[0] == 0
    loading = glibc217.run("python3", "-c", "import new", cwd=tmp_path, check=False)
    finding = only_finding(loading.stderr.encode())
    assert finding.cause == cause
    assert finding.summary.startswith("new.so needs") and f" {needed}" in finding.summary


def test_cmake_4(provoke, cache):
    cmake = installed(cache, "cmake-4", ["cmake 4.*"]) / "bin/cmake"
    assert provoke(f"{cmake} -GNinja -B b", CMakeLists_txt=PROJECT.format("2.8")).cause == "cmake-too-new"


def test_cmake_too_old(provoke):
    finding = provoke("cmake -GNinja -B b", CMakeLists_txt=PROJECT.format("4.1"))
    assert (finding.cause, finding.command) == ("cmake-too-old", "pip install 'cmake>=4.1'")


@pytest.mark.parametrize("then", ["cmake -G'Unix Makefiles' -B b", "mv b c; cmake -B c"])
def test_a_stale_cache(provoke, then):
    assert provoke(f"cmake -GNinja -B b; {then}", CMakeLists_txt=PROJECT.format("3.20")).cause == "stale-cmake-cache"


def test_no_toolkit(provoke):
    project = PROJECT.format("3.20") + "set(CMAKE_CUDA_COMPILER /absent/nvcc)\nenable_language(CUDA)\n"
    assert provoke("cmake -GNinja -B b", CMakeLists_txt=project).cause == "toolkit-not-found"


def test_a_failed_build_explains_itself(hello, kiln, tmp_path):
    (tmp_path / "source/third_party/gloo").mkdir(parents=True)
    (tmp_path / "source/CMakeLists.txt").write_text(PROJECT.format("3.20") + "add_subdirectory(third_party/gloo)\n")
    answer = kiln("build", "--recipe", "hello-cuda", "--source", "source", *P100_ON_CENTOS7, *FROM_CONDA)
    assert answer.status == 1
    assert [finding["cause"] for finding in answer.data["error"]["findings"]] == ["submodule-missing"]
    assert "third_party/gloo is empty" in answer.data["error"]["suggestions"][0]
    assert "-> Cause (submodule-missing" in answer.stderr


def test_a_build_that_worked_has_no_finding(hello):
    with (hello.out / "raw.log").open("rb") as log:
        assert explain_stream(log) == []
