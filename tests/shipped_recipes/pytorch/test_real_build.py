"""A finished build of a `-debian` PyTorch and its extensions, on real glibc 2.17 with MLKILN_HOME out of sight.

MLKILN_TEST_PYTORCH names the build's output folder. Making one takes hours.
"""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
import yaml
from support import CHECKOUT
from support.cli import Cli

from mlkiln.base.paths import Home
from mlkiln.binary.elf import read_binary
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.roles import install_interpreter
from mlkiln.lock.replay import read_lock
from mlkiln.plan.summary import plan_json

PYTORCH = Path(os.environ.get("MLKILN_TEST_PYTORCH", "")).resolve()
DOUBLING = CHECKOUT / "tests/projects/torch-extension"

pytestmark = [
    pytest.mark.slow,
    pytest.mark.toolchain,
    pytest.mark.skipif("MLKILN_TEST_PYTORCH" not in os.environ, reason="needs MLKILN_TEST_PYTORCH"),
]


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pytorch")
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def plan():
    return read_lock(PYTORCH / "mlkiln.lock").plan


@pytest.fixture(scope="module")
def cli(place, cache):
    return Cli(place, cache / "home")


@pytest.fixture(scope="module")
def python(cli):
    """Of an installation of the build."""
    return cli.ok("install", "--build", PYTORCH, "--prefix=torch").data["python"]


@pytest.fixture(scope="module")
def official(python, plan, place):
    subprocess.run([python, "-m", "venv", place / "official"], check=True)
    program = place / "official/bin/python"
    wanted = f"torch=={plan.version}"
    subprocess.run([program, "-m", "pip", "install", "--no-compile", "--no-cache-dir", wanted], check=True)
    return program


def failing_checks(glibc217, python, build, place, binds=()):
    """The recipe's own, but for those that need a GPU."""
    plan = read_lock(build / "mlkiln.lock").plan
    failures = {}
    for name, check in plan.checks.items():
        if not check.gpu:
            (place / "check.py").write_text(check.script)
            env = {"MLKILN_PLAN": json.dumps(plan_json(plan))}
            done = glibc217.run(python, "check.py", cwd=place, env=env, binds=binds, check=False)
            failures |= {name: (done.returncode, done.stderr)} if done.returncode else {}
    return failures


def test_pip_installs_the_wheel_there_and_every_check_passes(glibc217, cache, place):
    lock = read_lock(PYTORCH / "mlkiln.lock")
    supplier = Supplier(Home(cache / "home"))
    (place / "packages").mkdir()
    for package in lock.packages["checks"]:
        shutil.copy(supplier.get(package), place / "packages")
    supplier.ensure(lock.packages["host"])
    base = install_interpreter(lock.plan, lock.packages, supplier).program  # the sandbox's own is 3.11
    binds = [PYTORCH, base.resolve().parents[1]]
    glibc217.run(base, "-m", "venv", "env", cwd=place, binds=binds)
    pip = ("env/bin/pip", "install", "--no-index", "--no-compile", "--find-links=packages")
    glibc217.run(*pip, *PYTORCH.glob("*.whl"), "numpy", cwd=place, binds=binds)
    assert "agrees-with-numpy" in lock.plan.checks
    assert failing_checks(glibc217, "env/bin/python", PYTORCH, place, binds) == {}
    shutil.rmtree(place / "env")


def test_the_official_wheel_crashes_on_the_large_product(plan, official):
    if plan.version != "2.6.0":
        pytest.skip("only 2.6 has that patch")
    script = plan.checks["large-half-precision-product"].script
    assert subprocess.run([official, "-c", script]).returncode == -signal.SIGSEGV


def test_overloads_are_in_the_order_of_the_official_wheel(python, official):
    """TorchScript takes the first that fits, and a group can change the order in which files register them."""
    script = "import json, torch; print(json.dumps([(s.name, str(s)) for s in torch._C._jit_get_all_schemas()]))"
    listed = [json.loads(subprocess.check_output([each, "-I", "-c", script])) for each in (python, official)]
    in_both = set(map(tuple, listed[0])) & set(map(tuple, listed[1]))
    ours, theirs = (sorted((row for row in each if tuple(row) in in_both), key=lambda row: row[0]) for each in listed)
    assert len(in_both) > 3000 and ours == theirs


def test_pip_builds_an_extension_in_the_shell(cli, python, glibc217, place):
    shutil.copytree(DOUBLING, place / "source")
    cli.ok("shell", "--build", PYTORCH, "--prefix=torch", "--command=cd source && pip install --no-build-isolation .")
    script = yaml.safe_load((DOUBLING / "doubling.yaml").read_text())["checks"]["doubles"]["script"]
    assert glibc217.run(python, "-c", script, cwd=place).returncode == 0


def test_a_recipe_builds_the_same_extension(cli):
    built = cli.build("--recipe", DOUBLING / "doubling.yaml", "--against", PYTORCH, target=())
    assert set(built.checks.values()) == {"passed"}


def test_torchvision_has_the_sms_of_the_build_and_runs_there(cli, plan, glibc217, place):
    series = {"1.13.1": "0.14", "2.6.0": "0.21"}[plan.version]
    built = cli.build(f"--recipe=torchvision-{series}-debian", "--against", PYTORCH, target=())
    sms = {sm for code in read_binary(built.tree / "stage/torchvision/_C.so").device_code for sm in code.sms}
    assert sms == set(plan.choice.sms)
    python = cli.ok("install", "--build", built.out, "--prefix=vision").data["python"]
    assert built.checks["nms-on-the-cpu"] == "passed"
    assert failing_checks(glibc217, python, built.out, place) == {}
