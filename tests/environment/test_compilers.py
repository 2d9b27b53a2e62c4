"""The compilers that an environment carries. Only the slow tests have a real Triton and a real PyTorch."""

import os
import shutil
from pathlib import Path

import pytest
from support.index import Index
from support.projects import CPU_ONLY

from mlkiln.base.artifact import Artifact
from mlkiln.environment.compilers import with_compilers_planned
from mlkiln.environment.plan import EnvironmentPlan
from mlkiln.install import compiler_hook
from mlkiln.lock.environment import LockedPackage
from mlkiln.machine.model import Gpu, Target
from mlkiln.options import ToolchainOptions

PROJECTS = Path(__file__).parents[1] / "projects"
HEADERS = " nvidia-cublas-cu12==12.1 nvidia-cusparse-cu12==12.1 nvidia-cusolver-cu12==11.4"
V100_ON_CENTOS7 = ("--arch=V100", "--driver=570.124.06", "--glibc=2.17", "--python=3.11")


def planned(pins, *, sm="7.0", driver="535.104.05", indirect="", **flags):
    members = []
    for pin in pins.split():
        name, version = pin.split("==")
        wheel = Artifact(kind="pypi", file=f"{name.replace('-', '_')}-{version}-cp310-cp310-manylinux1_x86_64.whl")
        members.append(
            LockedPackage(
                name=name, version=version, route="index", reason="", artifact=wheel, is_requested=name != indirect
            )
        )
    target = Target(gpus=(Gpu(sm=sm),), driver=driver, glibc="2.17")
    plan = EnvironmentPlan(environment="e", target=target, python="3.10", glibc="2.17", members=members)
    return with_compilers_planned(plan, ToolchainOptions(**flags))


@pytest.mark.parametrize("pins", ["numpy==1.26.4", "torch==1.13.1", "ninja==1.11.1"])
def test_an_environment_that_compiles_nothing_gets_no_compiler(pins):
    assert [member.reason for member in planned(pins).members] == [""]


def test_nvcc_is_that_of_the_framework_and_comes_only_where_it_is_wanted():
    """PyPI's torch 2.3.1 is for CUDA 12.1, whose nvcc takes GCC up to 12."""
    pins = "torch==2.3.1 ninja==1.11.1" + HEADERS
    plan = planned(pins)
    assert (plan.member("ninja").reason.endswith("nvcc 12.1 and GCC 11.4."), plan.warnings) == (True, ())
    assert "nvcc" not in repr(planned(pins, indirect="ninja"))
    assert "GCC 10.4" in planned(pins, gcc="10").member("torch").reason
    assert "GCC 11.4" in planned(pins, gcc="7").member("torch").reason  # its headers refuse GCC before 9


@pytest.mark.parametrize(
    ("pins", "words"),
    [
        ("torch==1.12.1 deepspeed==0.9.5", ["GCC 8.5", "conda-forge has none for the CUDA 10.2", "mlkiln run --"]),
        ("torch==2.3.1 deepspeed==0.9.5", ["without CUDA's headers", "mlkiln run --"]),
    ],
)
def test_where_there_can_be_no_nvcc_the_plan_says_what_to_do(pins, words):
    plan = planned(pins)
    assert [word for word in words if word not in plan.member("deepspeed").reason] == []
    assert "mlkiln run --" in plan.warnings[0]


@pytest.mark.parametrize(("users", "wins"), [(12040, True), (10010, False), (None, False)])
def test_a_users_cuda_home_wins_if_it_can_work(users, wins, write, tmp_path, monkeypatch):
    for folder, version in (("own", 12010), ("users", users)):
        if version:
            write("", f"{folder}/bin/nvcc")
            write(f"#define CUDA_VERSION {version}\n", f"{folder}/include/cuda.h")
    monkeypatch.setattr(os, "environ", {"CUDA_HOME": str(tmp_path / "users")})
    compiler_hook.set_variables(str(tmp_path / "own"))
    assert os.environ["CUDA_HOME"] == str(tmp_path / ("users" if wins else "own"))


# It finds its compiler as the real one does.
TRITON = """\
import os, shutil, subprocess
def compiler():
    return os.environ.get("CC") or shutil.which("gcc")
def build(source, *flags):
    subprocess.run([compiler(), source, "-shared", "-fPIC", "-o", source + ".so", *flags], check=True)
    return "./" + source + ".so"
"""
# The first library asks for the system's libstdc++, and the second needs GLIBCXX_3.4.26, which that lacks.
JOB = """\
import ctypes, os
assert "CC" not in os.environ
import triton
old = triton.build("old.cpp", "-lstdc++", "-Wl,--enable-new-dtags,-rpath,/lib64")
new = triton.build("new.cpp", "-lstdc++")
ctypes.CDLL(old)
print(ctypes.CDLL(new).answer())
"""
NEW = '#include <sstream>\nextern "C" int answer() { std::stringstream s; int n; s << 42; s >> n; return n; }'


@pytest.mark.toolchain
def test_a_job_compiles_on_a_node_with_no_compiler(kiln, glibc217, server, monkeypatch, write, tmp_path):
    index = Index(server).use(monkeypatch)
    index.wheel("setuptools", "80.0")
    index.wheel("triton", "3.1.0", files={"triton.py": TRITON})
    flags = ("--prefix=my env", "--gcc=11", *CPU_ONLY)  # the GCC that other tests download
    done = kiln.ok("install", "--requirements", write("triton", "list.txt"), *flags).data
    assert {"name": "compiles-c-and-c++", "status": "passed"}.items() <= done["checks"][-1].items()

    python = tmp_path / "my env/current/env/bin/python"
    write("int *number = new int;", "old.cpp")
    write(NEW, "new.cpp")
    assert glibc217.run(python, "-c", JOB, cwd=tmp_path).stdout == "42\n"
    users_gcc = write("", "site/gcc")
    users_gcc.chmod(0o755)
    script = '. "my env/activate"; python -c "import shutil, triton; print(shutil.which(triton.compiler()))"'
    chosen = glibc217.run("sh", "-c", script, cwd=tmp_path, env={"CC": "gcc", "PATH": f"{users_gcc.parent}:/bin"})
    assert chosen.stdout == f"{users_gcc}\n"

    next(tmp_path.glob("my env/current/compilers/gcc/libexec/gcc/*/*/cc1plus")).unlink()
    assert kiln("verify", "--prefix=my env").status == 1
    next(tmp_path.glob("my env/current/env/lib/*/site-packages/_mlkiln_compilers.pth")).unlink()
    assert "not the environment's own" in str(kiln("verify", "--prefix=my env").data)


@pytest.mark.slow
@pytest.mark.parametrize(("gcc", "python"), [("7", "3.6"), ("8", "3.8"), ("15", "3.14")])
def test_the_oldest_and_the_newest_gcc_pass_the_check(gcc, python, kiln, server, monkeypatch, write):
    index = Index(server).use(monkeypatch)
    index.wheel("setuptools", "60.0")
    index.wheel("triton", "3.1.0", files={"triton.py": TRITON})
    flags = ("--prefix=env", "--glibc=2.17", f"--python={python}", f"--gcc={gcc}")
    done = kiln.ok("install", "--requirements", write("triton", "list.txt"), *flags).data
    assert (done["checks"][-1]["name"], f"GCC {gcc}." in str(done["packages"])) == ("compiles-c-and-c++", True)


@pytest.mark.slow
@pytest.mark.parametrize(("torch", "private_glibc"), [("2.5.1", None), ("2.7.1", "2.28")])
def test_the_real_pytorch_compiles_on_glibc_217(torch, private_glibc, kiln, glibc217, write, tmp_path):
    listing = write(f"torch=={torch}\nnumpy\nninja\n", "list.txt")
    done = kiln.ok("install", "--requirements", listing, "--prefix=env", *V100_ON_CENTOS7).data
    assert done["private_glibc"] == private_glibc
    ways = ("compile_a_function", "load_cxx", "load_cuda", "build_tritons_driver")
    argv = (done["python"], PROJECTS / "use_compilers.py", *ways)
    used = glibc217.run(*argv, cwd=tmp_path, binds=[PROJECTS], env={"USER": "user"})
    assert used.stdout.splitlines() == ["100", "6 [2, 3]", "7", "load_binary"]
    code = "import os, triton; print(os.environ['CC'])"
    lent = kiln.start("run", "--against=env", *V100_ON_CENTOS7, "--", "python", "-c", code).communicate()
    assert lent[0].startswith(str(kiln.home)), lent
    shutil.rmtree(tmp_path / "env")
