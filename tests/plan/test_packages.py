"""`plan --package`, against an index on loopback. The wheels of torch are only listed: fetching one would fail."""

import pytest
import yaml
from support.cli import P100_ON_CENTOS7
from support.index import Index
from support.packages import commit, git, tar

from mlkiln import api
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.packages import load_packages

TORCH_SETUP = """\
import os, torch
from setuptools import setup
if os.getenv("OPS_FORCE_BUILD", "FALSE") == "TRUE" and os.environ.get("WITH_CUDA") and os.getenv("CUDA_HOME"):
    setup(name="My_Ops", version="1.2", install_requires=["einops>=0.6", "dataclasses; python_version<'3.7'"])
"""
TORCH_WHEELS = [
    f"torch-{version}-cp{python}-cp{python}-{tag}_x86_64.whl"
    for version, pythons, tag in (
        ("1.10.2", ["39"], "manylinux1"),
        ("1.13.1", ["39", "311"], "manylinux1"),
        ("2.4.1", ["39", "311"], "manylinux1"),
        ("2.6.0", ["311"], "manylinux1"),
        ("2.8.0", ["311"], "manylinux_2_28"),
    )
    for python in pythons
]


@pytest.fixture
def index(server, monkeypatch):
    index = Index(server).use(monkeypatch)

    def add(project, files, yanked=()):
        for file, content in files.items():
            index.add(project, file, content, 'data-yanked=""' if file in yanked else "")

    add("torch", dict.fromkeys(TORCH_WHEELS))
    return add


@pytest.fixture
def ops(write):
    write("", "ops/kernel.cu")
    return write(TORCH_SETUP, "ops/setup.py").parent


def plan(mlkiln, package, *flags, target=P100_ON_CENTOS7):
    return mlkiln("plan", "--package", package, *target, *flags)


def test_the_toolchain_follows_from_the_torch(mlkiln, index, ops):
    data = plan(mlkiln, ops, "--against", "torch==2.4.1").data
    assert (data["recipe"], data["version"], data["torch"]) == ("my-ops", "1.2", "2.4.1")
    assert (data["cuda"]["version"], data["python"], data["sms"]) == ("12.1", "3.11", ["6.0"])
    assert (data["env"]["OPS_FORCE_BUILD"], data["env"]["WITH_CUDA"]) == ("TRUE", "1")
    assert "CUDA_HOME" not in data["env"]


@pytest.mark.parametrize(
    "spelling", ["torch==2.4.1", "torch=2.4.1", "Torch == 2.4.1", "2.4.1", "torch-2.4", "torch<2.5"]
)
def test_spellings_of_against(mlkiln, index, ops, spelling):
    assert plan(mlkiln, ops, "--against", spelling).data["torch"] == "2.4.1"


@pytest.mark.parametrize(
    ("target", "code", "torch"),
    [
        (P100_ON_CENTOS7, "", "2.6.0"),
        (("--arch=A100", "--driver=570.124.06", "--glibc=2.28"), "", "2.8.0"),
        (("--arch=K80", "--driver=470.256.02", "--glibc=2.17"), "", "1.13.1"),
        (P100_ON_CENTOS7, 'AT_DISPATCH_FLOATING_TYPES(x.type(), "f", [] {});', "2.4.1"),
        (("--arch=P100", "--glibc=2.17"), "#include <THC/THC.h>", "1.10.2"),
    ],
)
def test_with_no_torch_named_it_is_the_newest_that_fits(mlkiln, index, ops, target, code, torch):
    (ops / "kernel.cu").write_text(code)
    assert plan(mlkiln, ops, target=target).data["torch"] == torch


def test_a_torch_that_dropped_what_the_source_uses_is_warned_of(mlkiln, index, ops):
    (ops / "kernel.cu").write_text("#include <THC/THC.h>")
    warnings = plan(mlkiln, ops, "--against=torch==2.4.1").data["warnings"]
    assert "kernel.cu uses THC/THC.h, which torch 2.4.1 no longer has. It needs torch <=1.10." in warnings


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        (["--against=torch==2.8.0"], 3, "torch 2.8.0 does not run on the target"),
        (["--against=torch==1.10.2"], 3, "Python"),
        (["--against=torch==2.4.1", "--cuda=11.8"], 3, "12"),
        (["--against=torch==2.4.7"], 4, "The index has no torch==2.4.7"),
        (["--against=numpy"], 2, "not a requirement of torch"),
        (["--against=."], 2, "has no PyTorch"),
        (["--set=USE_CUDA"], 2, "NAME=VALUE"),
        (["--recipe=hello-cuda"], 2, "Both --recipe and --package"),
    ],
)
def test_refusals_come_before_torch_is_fetched(mlkiln, index, ops, flags, status, words):
    answer = mlkiln("build", "--package", ops, *P100_ON_CENTOS7, *flags)
    assert (answer.status, words in answer.error) == (status, True), answer.error


def test_a_card_that_is_too_old_is_refused_before_the_source_is_fetched(mlkiln, index):
    index("flash-attn", {"flash_attn-2.7.4.tar.gz": None})
    for wanted in ("flash-attn", "flash_attn==2.7.4"):
        answer = mlkiln("build", "--package", wanted, "--arch", "V100")
        assert (answer.status, "only for SM >=8.0" in answer.error) == (3, True)


def sdist(version):
    info = f"Metadata-Version: 2.1\nName: plain\nVersion: {version}\n".encode()
    return tar({f"plain-{version}/PKG-INFO": info, f"plain-{version}/setup.py": b""})


def test_a_requirement_takes_the_newest_source_as_pip_would(mlkiln, index):
    files = {f"plain-{version}.tar.gz": sdist(version) for version in ("1.9", "1.10", "1.11", "2.0rc1")}
    index("plain", files | {"plain-0.5-py3-none-any.whl": None}, yanked=["plain-1.11.tar.gz"])
    assert plan(mlkiln, "plain").data["version"] == "1.10"
    assert plan(mlkiln, "Plain==1.11").data["version"] == "1.11"
    assert plan(mlkiln, "plain").data["cuda"] is None
    assert "only wheels" in plan(mlkiln, "plain==0.5").error
    assert "Check the spelling" in plan(mlkiln, "plian").error


def test_a_git_url_with_a_tag_and_a_subdirectory(mlkiln, tmp_path):
    repository = tmp_path / "paper"
    (repository / "models/ops").mkdir(parents=True)
    tagged = commit(repository, {"models/ops/setup.py": "setup(name='ops', version='1.0')"})
    git(repository, "tag", "-a", "v1", "-m", "First")
    commit(repository, {"models/ops/setup.py": "setup(name='ops', version='2.0')"})
    url = f"git+file://{repository}"
    assert plan(mlkiln, f"ops @ {url}#egg=ops&subdirectory=models/ops").data["version"] == "2.0"
    assert plan(mlkiln, f"{url}@v1#subdirectory=models/ops", "--save-recipe=ops.yaml").data["version"] == "1.0"
    assert yaml.safe_load((tmp_path / "ops.yaml").read_text())["sources"]["main"]["commit"] == tagged
    assert "These folders have one: models/ops" in plan(mlkiln, url).error
    assert "Did you mean v1?" in plan(mlkiln, f"{url}@v1.").error
    assert plan(mlkiln, f"{url}#subdirectory=../x").status == 2


def test_a_saved_recipe_plans_the_same_and_replaces_no_edit(mlkiln, index, ops, tmp_path):
    flags = ("--against=torch==1.13.1", "--save-recipe=my-ops.yaml", "--set=WITH_CUDA=yes", "--set", "NOTE={{ 1 + 1 }}")
    direct = plan(mlkiln, ops, *flags).data
    assert (direct["env"]["WITH_CUDA"], direct["env"]["NOTE"]) == ("yes", "{{ 1 + 1 }}")
    assert mlkiln("plan", "--recipe=my-ops.yaml", *P100_ON_CENTOS7).data == direct
    saved = yaml.safe_load((tmp_path / "my-ops.yaml").read_text())
    assert saved["sources"] == {"main": {"path": "ops"}}
    assert saved["needs"]["checks"] == {"einops": ">=0.6"}
    assert (saved["needs"]["pypi"]["setuptools"], saved["needs"]["pypi"]["numpy"]) == ("<70", "<2")
    (tmp_path / "my-ops.yaml").write_text("edited")
    assert (plan(mlkiln, ops, *flags).status, (tmp_path / "my-ops.yaml").read_text()) == (2, "edited")


def test_every_row_of_the_table_has_a_source_and_can_be_planned(mlkiln, index, write):
    rows = load_packages()
    assert len({row.name for row in rows}) >= 25
    for row in rows:
        assert row.source and set(row.parts) <= load_catalog().cuda.parts.keys(), row
    for name in {row.name for row in rows if "<" not in row.versions}:
        folder = write(f"setup(name='{name}')", f"{name}/setup.py").parent
        assert api.plan(package=folder, arch="A100", glibc="2.28", python="3.11").sms == ("8.0",)
