"""The recipes' checks pass on the official wheels of the old releases, and object to a plan that differs."""

import json
import os
import shutil
import subprocess

import pytest

from mlkiln.base.paths import Home
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.roles import install_role
from mlkiln.lock.solve import make_lock
from mlkiln.options import PlanOptions
from mlkiln.plan.summary import plan_json
from mlkiln.workflows.planning import make_plan

pytestmark = [pytest.mark.slow, pytest.mark.toolchain]

# What each official wheel was built with.
OFFICIAL = {
    "pytorch-1.5": {"cuda": {"version": "10.2"}, "sms": ["3.7", "5.0", "6.0", "6.1", "7.0", "7.5"]},
    "pytorch-1.13": {
        "cuda": {"version": "11.7"},
        "sms": ["3.7", "5.0", "6.0", "7.0", "7.5", "8.0", "8.6"],
        "libraries": {"cudnn": "8.5.0", "nccl": "2.14.3"},
    },
}


@pytest.fixture(scope="module", params=OFFICIAL)
def official(request, cache, tmp_path_factory):
    """The recipe's plan, and the Python of an environment with the official wheel of its release."""
    plan = make_plan(PlanOptions(recipe=request.param, glibc="2.17", without=["cuda"]))
    supplier = Supplier(Home(cache / "home"))
    lock = make_lock(plan.model_copy(update={"sources": {}}), supplier, download=False)
    python = install_role("host", plan, lock.packages, supplier) / "bin/python"
    folder = tmp_path_factory.mktemp("official")
    subprocess.run([python, "-I", "-m", "venv", "--without-pip", folder], check=True)
    pip = [python, "-I", "-m", "pip", "--python", folder / "bin/python", "install", "--no-compile", "--no-cache-dir"]
    packages = [supplier.get(package) for package in lock.packages["checks"]]
    subprocess.run([*pip, f"torch=={plan.version}", *packages], check=True)
    yield plan, folder / "bin/python"
    shutil.rmtree(folder)


def run_check(official, name, folder, **changes):
    plan, python = official
    features = dict.fromkeys(("cuda", "cudnn", "distributed", "nccl", "onednn"), True) | changes.pop("features", {})
    facts = plan_json(plan) | OFFICIAL[plan.recipe] | {"features": features} | changes
    script = folder / f"check-{name}.py"
    script.write_text(plan.checks[name].script)
    env = {"PATH": os.defpath, "CUDA_VISIBLE_DEVICES": "", "MLKILN_PLAN": json.dumps(facts)}
    return subprocess.run([python, script], cwd=folder, env=env, capture_output=True, text=True)


def test_every_check_that_needs_no_gpu_passes(official, tmp_path):
    results = {name: run_check(official, name, tmp_path) for name in official[0].checks}
    assert len(results) >= 5
    assert {name: done.stderr for name, done in results.items() if done.returncode} == {}


@pytest.mark.parametrize(
    "change",
    [
        {"cuda": {"version": "10.0"}},
        {"sms": ["3.5"]},
        {"libraries": {"cudnn": "8.7.0"}},
        {"libraries": {"nccl": "2.22.3"}},
        *({"features": {name: False}} for name in ("nccl", "distributed", "onednn")),
    ],
    ids=["cuda", "sms", "cudnn-version", "nccl-version", "nccl", "distributed", "onednn"],
)
def test_a_wheel_that_differs_from_the_plan_fails(official, tmp_path, change):
    if {"sms", "libraries"} & set(change) and official[0].recipe == "pytorch-1.5":
        pytest.skip("1.5 is asked neither for its SMs nor for its libraries' versions")
    assert "AssertionError" in run_check(official, "reports-the-plan", tmp_path, **change).stderr
