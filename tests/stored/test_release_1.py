"""What users stored with release 1 still opens. The files in release-1/ were written by it, or shipped with it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support import CHECKOUT
from support.cli import P100_ON_CENTOS7

from mlkiln.base.paths import Home
from mlkiln.fetch.supplier import Supplier
from mlkiln.lock.replay import read_lock, replay_lock
from mlkiln.options import PlanOptions
from mlkiln.report.manifest import read_manifest

STORED = Path(__file__).parent / "release-1"
COMMIT = "080083f"


def test_a_recipe_and_a_profile(mlkiln, tmp_path):
    shutil.copy(STORED / "recipe.yaml", tmp_path)
    plan = mlkiln.ok("plan", "--recipe", "recipe.yaml", "--target", STORED / "node.yaml", "--arch", "6.0").data
    assert (plan["sms"], plan["glibc"], plan["cpu"]) == (["6.0"], "2.28", "x86_64_v4")


def test_a_manifest_still_names_its_lock_and_its_tree():
    manifest, lock = read_manifest(STORED / "out"), read_lock(STORED / "out/mlkiln.lock")
    assert (manifest.mlkiln, manifest.verified, len(manifest.checks)) == ("0.1.0", True, 9)
    assert (manifest.lock, manifest.tree) == (lock.digest, f"hello-cuda-{lock.tree_key}")


@pytest.mark.parametrize("name", ["out/mlkiln.lock", "mxnet.lock"])
def test_a_lock_is_taken_up_unchanged(name, tmp_path):
    assert replay_lock(STORED / name, PlanOptions(), Supplier(Home(tmp_path))).text() == (STORED / name).read_text()


@pytest.mark.toolchain
def test_an_installation_can_be_replaced(kiln, hello, tmp_path):
    shutil.copytree(STORED / "installation", tmp_path / "env")
    python = kiln.ok("install", "--build", hello.out, "--prefix", "env").data["python"]
    subprocess.run([python, "-c", "import hello_cuda"], check=True)


@pytest.mark.toolchain
@pytest.mark.slow
def test_its_lock_builds_offline_from_its_home_and_from_its_mirror(mlkiln, tmp_path):
    source = subprocess.check_output(["git", "archive", "--prefix=release-1/", COMMIT], cwd=CHECKOUT)
    subprocess.run(["tar", "-x"], input=source, cwd=tmp_path, check=True)

    def release_1(*words):
        env = os.environ | {"MLKILN_HOME": str(mlkiln.home)}
        return json.loads(subprocess.check_output(["release-1/invoke", *words, "--json"], cwd=tmp_path, env=env))

    tree = release_1("build", "--recipe", "hello-cuda", *P100_ON_CENTOS7, "--out", "old")["tree"]
    release_1("fetch", "--lock", "old/mlkiln.lock", "--mirror", "mirror")
    release_1("install", "--build", "old", "--prefix", "env")

    from_home = mlkiln.build("--lock", "old/mlkiln.lock", "--offline", "--out", "new", target=())
    assert (str(from_home.tree), "Compiling" in from_home.stderr) == (tree, False)
    elsewhere = {"MLKILN_HOME": str(tmp_path / "empty")}
    mlkiln.build("--lock", "old/mlkiln.lock", "--offline", "--mirror", "mirror", target=(), env=elsewhere)
    for out in ("new", "dist/hello-cuda"):
        changed = {each["name"] for each in mlkiln.ok("compare", "--old", "old", "--new", out).data["files"]}
        # One names the release, and the other has its tags in another order.
        assert changed == {"(the wheel)", *(f"hello_cuda-*.dist-info/{n}" for n in ("sboms/mlkiln.cdx.json", "WHEEL"))}
    mlkiln.ok("shell", "--build", "old", "--prefix", "env", "--offline", "--command", "python -c 'import hello_cuda'")
    mlkiln.ok("install", "--build", "old", "--prefix", "env", "--offline")
