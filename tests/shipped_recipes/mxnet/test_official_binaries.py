"""The shipped recipes' source, package and verify stages, on the real library and Python package.

The official wheel stands in for configuring and compiling: its files are put where `ninja install` leaves them.
"""

import shutil
from dataclasses import replace

import pytest
import yaml

from mlkiln.base.exclusive import exclusive
from mlkiln.base.files import link, remove
from mlkiln.base.paths import RECIPES, Home
from mlkiln.building.backends import backend
from mlkiln.building.environment import build_environment
from mlkiln.building.layout import lay_out
from mlkiln.building.packaging import package, prefix_folder
from mlkiln.building.sources import prepare_source
from mlkiln.building.steps import Journal
from mlkiln.building.tree import Tree
from mlkiln.building.workspace import Workspace
from mlkiln.fetch import conda
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.prefixes import ensure_prefix, prefix_path
from mlkiln.fetch.toolchain.roles import install_toolchain
from mlkiln.lock.solve import make_lock
from mlkiln.options import PlanOptions
from mlkiln.verify.in_tree import verify
from mlkiln.verify.results import read_verification
from mlkiln.workflows.planning import make_plan

pytestmark = [pytest.mark.toolchain, pytest.mark.slow]

CPU = {
    "pypi": "mxnet-1.9.1-py3-none-manylinux2014_x86_64.whl",
    "sha256": "65d5dac162c87a14d138d888b54494d515036d9047ae804ff51f770bd02197a6",
}
CU102 = {
    "pypi": "mxnet_cu102-1.9.1-py3-none-manylinux2014_x86_64.whl",
    "sha256": "0004cf942a58586a8d11a678f3b11d8e055e7ec15e264f32cbc69d573eee1cd4",
}
CUDA_10_2 = ["cudatoolkit 10.2.*", "cudnn 8.*", "nccl"]


def plan_of(folder, base, wheel, more=None, **options):
    recipe = {
        "extends": base,
        "sources": {"main": {**wheel, "subdir": "mxnet", "into": "python/mxnet"}},
        "prepare": {"write": {"LICENSE": "", "NOTICE": ""}},  # the official wheels have neither
        **(more or {}),
    }
    path = folder / "official.yaml"
    path.write_text(yaml.safe_dump(recipe))
    plan = make_plan(PlanOptions(recipe=str(path), glibc="2.17", python="3.11", **options))
    # OpenCV is linked into the official library statically.
    needs = plan.settings.needs.model_copy(update={"conda": {"openblas": ""}})
    return plan.model_copy(update={"settings": plan.settings.model_copy(update={"needs": needs})})


def workspace_of(plan, supplier, descriptor, toolkit=None):
    """Nothing is compiled but the C++ checks, so the lock has no toolkit."""
    host_only = plan.choice.model_copy(update={"cuda": None, "libraries": {}})
    lock = make_lock(plan.model_copy(update={"choice": host_only}), supplier, download=True)
    prefixes = install_toolchain(lock.plan, lock.packages, supplier)
    lock = lock.model_copy(update={"plan": plan})
    tree = Tree.of(lock, supplier.home)
    remove(tree.root)
    lay_out(tree, plan, prefixes | ({"cuda": toolkit} if toolkit else {}))
    return Workspace(lock, tree, Journal(tree, descriptor), build_environment(tree, plan), {})


def install_and_package(workspace, supplier):
    tree = workspace.tree
    with workspace.journal.stage("source"):
        prepare_source(workspace, supplier)
    official = tree.src / "python/mxnet"
    (tree / "install/lib").mkdir(parents=True)
    (official / "include").rename(tree / "install/include")
    for library in ("libmxnet.so", "libgfortran.so.3"):
        (official / library).rename(tree / "install/lib" / library)
    (official / "libopenblas.so.0").unlink()  # the recipe's own is bundled instead
    with workspace.journal.stage("package"):
        package(workspace, backend("cmake"))
    remove(tree / "install")


def verified(workspace, supplier):
    with workspace.journal.stage("verify"):
        verify(workspace, supplier)
    return {check.name: check for check in read_verification(workspace.tree).checks}


def not_passed(checks):
    return {name: (check.status, check.message) for name, check in checks.items() if check.status != "passed"}


def install_on_centos_7(glibc217, workspace, supplier, folder):
    packages = [shutil.copy(supplier.get(each), folder) for each in workspace.lock.packages["checks"]]
    wheel = next(workspace.tree.dist.glob("*.whl"))
    pip = ("python3", "-m", "pip", "install", "--no-index", "--no-compile", "--find-links=.", "--target=site")
    glibc217.run(*pip, wheel, cwd=folder, binds=[wheel.parent])
    assert packages and list(folder.glob("site/numpy-1.23.*"))


@pytest.fixture
def supplier(cache):
    return Supplier(Home(cache / "home"))


@pytest.fixture
def descriptor(supplier):
    with exclusive(supplier.home, "official-mxnet") as held:
        yield held


def test_mxnet_imports_and_computes_on_glibc_2_17(tmp_path, supplier, descriptor, glibc217):
    plan = plan_of(tmp_path, "mxnet-1.9", CPU, without=["cuda"], with_=["opencv"])
    workspace = workspace_of(plan, supplier, descriptor)
    tree = workspace.tree
    install_and_package(workspace, supplier)

    checks = verified(workspace, supplier)
    assert not_passed(checks) == {}
    assert {"reports-the-plan", "computes-on-the-cpu", "decodes-an-image", "c-api-computes", "prefix"} <= set(checks)

    # The sandbox does not show MLKILN_HOME. A stray library on LD_LIBRARY_PATH must lose.
    install_on_centos_7(glibc217, workspace, supplier, tmp_path)
    (tmp_path / "stray").mkdir()
    (tmp_path / "stray/libmxnet.so").write_text("not a library")
    env = {"PYTHONPATH": "site", "LD_LIBRARY_PATH": tmp_path / "stray"}
    for name in ("mxnet_computes.py", "mxnet_decodes_an_image.py"):
        glibc217.run("python3", shutil.copy(RECIPES / "checks" / name, tmp_path), cwd=tmp_path, env=env)
    # The GPU check's own code is sound, at least with the CPU in the GPU's place.
    on_cpu = (RECIPES / "checks/mxnet_computes_on_the_gpu.py").read_text().replace("mx.gpu()", "mx.cpu(1)")
    glibc217.run("python3", "-c", on_cpu, cwd=tmp_path, env=env)

    prefix = shutil.move(prefix_folder(tree), tmp_path / "moved")
    flags = (f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lmxnet")
    with workspace.journal.stage("verify"):
        workspace.run("compile", "g++", RECIPES / "checks/mxnet_c_api.cpp", "-o", "program", *flags, cwd=tmp_path)
    assert glibc217.run("./program", cwd=tmp_path).stdout.split() == ["7", "10", "15", "22"]

    # The same library against another plan: one feature too many, and one too few.
    features = plan.choice.features | {"mkldnn": False, "int64": True}
    other = plan.model_copy(
        update={
            "choice": plan.choice.model_copy(update={"features": features}),
            "checks": {"reports-the-plan": plan.checks["reports-the-plan"]},
        }
    )
    shutil.move(prefix, prefix_folder(tree))
    mismatched = replace(workspace, lock=workspace.lock.model_copy(update={"plan": other}))
    message = verified(mismatched, supplier)["reports-the-plan"].message
    assert "MKLDNN is on, and the plan has it off" in message
    assert "INT64_TENSOR_SIZE is off, and the plan has it on" in message
    remove(tree.root)


def cuda_10_2_libraries(supplier, stub, folder):
    """conda-forge has CUDA 10.2's libraries, but neither its nvcc nor its stub of the driver."""
    packages = [each for each in supplier.solve_conda(CUDA_10_2, "2.17") if each.name in " ".join(CUDA_10_2).split()]

    def install(prefix):
        conda.install([supplier.get(each) for each in packages], prefix)

    home = supplier.home
    prefix = ensure_prefix(home, prefix_path(home, "cuda-libraries", [each.digest for each in packages]), install)
    for library in prefix.glob("lib/*.so*"):
        link(folder / "toolkit/lib64" / library.name, library)
    link(folder / "toolkit/lib64/stubs/libcuda.so", stub)
    return folder


def test_mxnet_cu102_loads_and_reports_its_features(tmp_path, supplier, descriptor, glibc217, hello):
    no_prefix = {"replace": ["prefix", "checks.c-api-computes"]}  # it would double the disk space
    more = no_prefix | {"wheel": {"extra_sms": ["3.0"]}}  # no NCCL runs there, so a plan cannot have both
    plan = plan_of(tmp_path, "mxnet-cu102", CU102, more, arch=["5.0 6.0 7.0 7.5"], with_=["nccl", "opencv"])
    stub = hello.tree / "cuda/lib64/stubs/libcuda.so"
    toolkit = cuda_10_2_libraries(supplier, stub, tmp_path / "cuda")
    workspace = workspace_of(plan, supplier, descriptor, toolkit)
    install_and_package(workspace, supplier)

    checks = verified(workspace, supplier)
    assert checks.pop("computes-on-the-gpu").status != "failed"
    assert not_passed(checks) == {}
    bundled = {path.name for path in (workspace.tree.stage / "mxnet.libs").iterdir()}
    assert {"libcublas.so.10", "libcudnn_ops_infer.so.8", "libnccl.so.2", "libnvrtc-builtins.so"} <= bundled
    assert {"bundled-nvrtc-compiles", "bundled-cudnn-makes-descriptors"} <= set(checks)

    install_on_centos_7(glibc217, workspace, supplier, tmp_path)
    shutil.copy(stub, tmp_path / "libcuda.so.1")
    script = "import mxnet.runtime as r; print(*(name for name, each in r.Features().items() if each.enabled))"
    env = {"PYTHONPATH": "site", "LD_LIBRARY_PATH": tmp_path}
    reported = glibc217.run("python3", "-c", script, cwd=tmp_path, env=env).stdout.split()
    assert {"CUDA", "CUDNN", "NCCL", "CUDA_RTC"} <= set(reported)
    remove(workspace.tree.root)
    remove(tmp_path / "site")
