"""What users stored with release 2 still opens. It wrote the locks, the manifest and the wheelhouse in release-2/."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from support import CHECKOUT
from support.cli import P100_ON_CENTOS7
from support.index import Index
from support.projects import CPU_ONLY

from mlkiln.base.errors import BadInput
from mlkiln.base.paths import Home
from mlkiln.fetch.supplier import Supplier
from mlkiln.lock.environment import read_environment_lock, replay_environment_lock
from mlkiln.lock.replay import read_lock
from mlkiln.options import TargetOptions, WheelhouseOptions
from mlkiln.report.manifest import read_manifest
from mlkiln.wheelhouse.house import Wheelhouse
from mlkiln.wheelhouse.members import wheel_for

STORED = Path(__file__).parent / "release-2"
COMMIT = "609cc34"


def test_a_lock_against_torch_keeps_its_text_and_its_digest():
    manifest, lock = read_manifest(STORED / "out"), read_lock(STORED / "out/mlkiln.lock")
    assert (manifest.mlkiln, manifest.verified, manifest.lock) == ("0.2.0", True, lock.digest)
    assert lock.text() == (STORED / "out/mlkiln.lock").read_text()
    dependency = lock.plan.dependency
    assert (dependency.title, dependency.abi.cuda, dependency.abi.cxx11_abi) == ("torch 2.4.1", "12.1", False)
    assert "nvidia-cublas-cu12" in [wheel.name for wheel in lock.dependency_wheels]


def test_plan_shows_it_as_the_manifest_does(mlkiln):
    shown, stored = mlkiln.ok("plan", "--lock", STORED / "out/mlkiln.lock").data, read_manifest(STORED / "out").plan
    assert {key: shown[key] for key in stored} == stored


@pytest.mark.parametrize("name", ["paper/environment.lock", "mxnet.lock", "installation/current/environment.lock"])
def test_an_environments_lock_loses_no_file_and_can_be_written_again(name, tmp_path):
    stored = yaml.safe_load((STORED / name).read_text())
    lock = read_environment_lock(STORED / name)
    files = [file["sha256"] for role in stored["packages"].values() for file in role]
    files += [member["artifact"]["sha256"] for member in stored["members"]]
    assert sorted(file.sha256 for file in lock.artifacts) == sorted(files)
    (tmp_path / "again.lock").write_text(lock.text_in(tmp_path))
    assert read_environment_lock(tmp_path / "again.lock") == lock


def test_the_libraries_of_a_member_and_patchelf_are_found():
    lock = read_environment_lock(STORED / "mxnet.lock")
    assert {"cudatoolkit", "cudnn", "nccl"} <= {file.name for file in lock.libraries["mxnet-cu102"]}
    assert "patchelf" in [file.name for file in lock.packages["patchelf"]]


@pytest.mark.parametrize(("arch", "fits"), [("6.0", True), ("6.1", True), ("5.2", False), ("7.0", False)])
def test_a_lock_for_a_p100_fits_the_cards_that_run_its_code(arch, fits):
    """NVIDIA's programming guide: code for X.y runs on X.z if z is at least y."""
    flags = TargetOptions(arch=[arch], driver="550.54.15")
    if fits:
        assert replay_environment_lock(STORED / "mxnet.lock", flags).python == "3.11"
    else:
        with pytest.raises(BadInput, match="another --arch"):
            replay_environment_lock(STORED / "mxnet.lock", flags)


def test_its_wheelhouse_serves_its_lock(tmp_path):
    paper = shutil.copytree(STORED / "paper", tmp_path / "paper")
    lock = replay_environment_lock(paper / "environment.lock", TargetOptions())
    folder = shutil.copytree(STORED / "wheelhouse", tmp_path / "wheelhouse")
    subprocess.run(["chmod", "-R", "go-w", folder], check=True)  # as that release wrote it, whatever git's umask
    wheelhouse = Wheelhouse(WheelhouseOptions(wheelhouse=str(folder)), Supplier(Home(tmp_path / "home")))
    for name in ("tidy", "quick"):
        found = wheel_for(lock.member(name), lock, wheelhouse, tmp_path)
        assert found.read_bytes() == next(STORED.glob(f"wheelhouse/*/{name}-1.0-*.whl")).read_bytes()


@pytest.mark.toolchain
def test_an_installation_can_be_replaced(kiln, server, monkeypatch, write, tmp_path):
    index = Index(server).use(monkeypatch)
    index.wheel("setuptools", "80.0")
    index.wheel("good", "1.0")
    shutil.copytree(STORED / "installation", tmp_path / "env", symlinks=True)
    earlier = (tmp_path / "env/current").resolve()
    python = kiln.ok("install", "--requirements", write("good", "list.txt"), "--prefix=env", *CPU_ONLY).data["python"]
    subprocess.run([python, "-c", "import good"], check=True)
    assert str(earlier) in (tmp_path / "env/modulefiles/requirements/py3.11").read_text()


@pytest.mark.toolchain
@pytest.mark.slow
def test_its_home_its_mirror_and_its_installation_work_offline(mlkiln, tmp_path):
    source = subprocess.check_output(["git", "archive", "--prefix=release-2/", COMMIT], cwd=CHECKOUT)
    subprocess.run(["tar", "-x"], input=source, cwd=tmp_path, check=True)
    shutil.copytree(STORED / "paper", tmp_path / "paper")

    def release_2(*words):
        env = os.environ | {"MLKILN_HOME": str(mlkiln.home)}
        return json.loads(subprocess.check_output(["release-2/invoke", *words, "--json"], cwd=tmp_path, env=env))

    request = ("--requirements", "paper/requirements.txt", *P100_ON_CENTOS7)
    old_python = release_2("install", *request, "--prefix", "env")["python"]
    release_2("lock", *request, "--out", "old.lock")
    release_2("fetch", "--lock", "old.lock", "--mirror", "mirror")
    tree = release_2("build", "--package", "paper/quick", *P100_ON_CENTOS7, "--out", "old")["tree"]

    assert mlkiln.ok("verify", "--prefix", "env").data["verified"]
    # Release 2 stored no results of its checks, so the first install makes a version beside its own.
    mlkiln.ok("install", *request, "--prefix", "env", "--offline")
    subprocess.run([old_python, "-c", "import quick, six, tidy"], check=True)
    assert "holds these packages already" in mlkiln.ok("install", *request, "--prefix", "env", "--offline").stderr
    again = mlkiln.ok("install", *request, "--prefix", "second", "--offline").data
    assert {each["name"]: each["route"] for each in again["packages"]}["quick"] == "wheelhouse"
    rebuilt = mlkiln.build("--package", "paper/quick", "--offline", "--out", "old", target=P100_ON_CENTOS7)
    assert (str(rebuilt.tree), "Compiling" in rebuilt.stderr) == (tree, False)
    elsewhere = {"MLKILN_HOME": str(tmp_path / "empty")}
    done = mlkiln.ok("install", "--lock", "old.lock", "--mirror", "mirror", "--offline", "--prefix=new", env=elsewhere)
    subprocess.run([done.data["python"], "-c", "import quick, six, tidy"], check=True)
