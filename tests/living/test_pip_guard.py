"""The real pip in an environment, with wheels of one line in the place of the frameworks."""

import subprocess

import pytest
from packaging.requirements import Requirement
from support.installations import SITE, lock_for, make_version, releases_in, run_pip
from support.packages import sha256
from support.projects import CPU_ONLY
from uv import find_uv_bin

from mlkiln.install.pip_guard import guard_pip, pip_constraints
from mlkiln.plan.hints import Hint

OLD_DRIVER = {"gpu": "6.0", "driver": "470.57.02"}  # which runs CUDA 11, and not 12


def admitted(lock, installed, name, *versions):
    lines = [Requirement(each.requirement) for each in pip_constraints(lock, installed) if each.name == name]
    return [version for version in versions if all(version in line.specifier for line in lines)]


def guarded(prefix, *releases):
    lock = lock_for(**OLD_DRIVER)
    root = make_version(prefix, "v1", lock, *releases)
    guard_pip(root, lock)
    return root


@pytest.mark.parametrize(
    ("installed", "name", "good", "bad"),
    [
        ({"torch": "2.0.1"}, "torch", ["2.0.1"], ["2.0.0", "2.6.0"]),
        ({"torch": "2.0.1"}, "numpy", ["1.24.0", "1.26.4"], ["2.0.0"]),
        ({"torch": "2.0.1"}, "torchvision", ["0.15.2"], ["0.16.0"]),
        ({"torch": "2.0.1", "numpy": "2.1.0"}, "numpy", ["2.1.0", "2.2.0"], []),
        ({"torch": "2.4.1+cu118"}, "torch", ["2.4.1+cu118"], ["2.4.1"]),
        ({"torch": "2.4.1+cu118"}, "torchvision", [], ["0.19.1"]),
        ({"torch": "2.4.1+cu118", "torchvision": "0.19.1+cu118"}, "torchvision", ["0.19.1+cu118"], ["0.19.1"]),
        ({"nvidia-cudnn-cu11": "8.5.0.96"}, "nvidia-cudnn-cu11", ["8.5.0.96"], ["9.1.0.70"]),
        ({"onnxruntime-gpu": "1.16.3"}, "onnxruntime", [], ["1.16.3"]),
        ({}, "tensorflow", ["2.14.1"], ["2.15.0"]),  # the first with CUDA 12
        ({}, "cupy-cuda12x", [], ["13.3.0"]),
        ({"requests": "2.0"}, "requests", ["2.0", "2.32.0"], []),
    ],
)
def test_what_is_admitted(installed, name, good, bad):
    assert admitted(lock_for(**OLD_DRIVER, python="3.11"), installed, name, *good, *bad) == good


def test_a_learnt_limit_holds_and_a_target_without_a_gpu_limits_no_framework():
    lock = lock_for(hints=[Hint(kind="works-with", package="paper", version="1", requirements=("scipy<1.3",))])
    assert admitted(lock, {"scipy": "1.2.1"}, "scipy", "1.2.3", "1.3.0") == ["1.2.3"]
    assert admitted(lock, {}, "torch", "2.6.0") == ["2.6.0"]


def test_an_absent_framework_after_a_move_and_beside_the_users_constraints(index, write, tmp_path, monkeypatch):
    for name, version in (("torch", "2.0.1"), ("torch", "2.6.0"), ("plain", "1.0"), ("plain", "2.0")):
        index.wheel(name, version)
    guarded(tmp_path / "old")
    root = (tmp_path / "old").rename(tmp_path / "my env") / "current"
    monkeypatch.setenv("PIP_CONSTRAINT", str(write("plain<2", "own.txt")))
    done = run_pip(root, "install", "torch", "plain")
    assert releases_in(root / SITE) == ["plain-1.0", "torch-2.0.1"], done.stderr
    assert "driver 470.57.02" in done.stderr


def test_a_refusal_says_why_and_an_override_lasts(index, tmp_path, monkeypatch):
    index.wheel("torch", "2.6.0")
    index.wheel("modern", "1.0", "torch>=2.6")
    index.wheel("plain", "2.0", "torch")
    root = guarded(tmp_path / "env", "torch-2.0.1", "plain-1.0")
    refused = run_pip(root, "install", "-q", "modern")
    assert refused.returncode == 1
    assert "torch==2.0.1  # This build" in refused.stderr
    assert f"mlkiln install --prefix {tmp_path}/env --add" in refused.stderr

    with monkeypatch.context() as patch:
        patch.setenv("MLKILN_PIP_GUARD", "off")
        run_pip(root, "install", "modern")
    upgraded = run_pip(root, "install", "-U", "plain")
    assert releases_in(root / SITE) == ["modern-1.0", "plain-2.0", "torch-2.6.0"]
    assert "mlkiln" not in upgraded.stderr


@pytest.mark.slow
def test_other_ways_to_install(index, server, write, tmp_path, monkeypatch):
    for version in ("2.0.1", "2.6.0"):
        index.wheel("torch", version)
    index.wheel("numpy", "2.0.0")
    root = guarded(tmp_path / "env", "torch-2.0.1")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(write(f"[install]\nconstraint = {write('x<1', 'own.txt')}", "pip.conf")))
    python = root / "env/bin/python"
    assert run_pip(root, "install", "-U", "torch").returncode == 0
    assert run_pip(root, "--python", python, "install", "torch==2.6.0").returncode == 1
    hashed = write(f"torch==2.0.1 --hash=sha256:{sha256(server.files['/files/torch-2.0.1-py3-none-any.whl'])}", "h.txt")
    assert run_pip(root, "install", "--force-reinstall", "-r", hashed).returncode == 0
    uv = [find_uv_bin(), "pip", "install", "--no-cache", f"--python={python}", f"--index-url={server.url}/simple"]
    subprocess.run([*uv, "-U", "torch", "-c", root / "constraints.txt"], check=True)
    assert releases_in(root / SITE) == ["torch-2.0.1"]

    # What goes elsewhere is free, and so is a build's own environment.
    run_pip(root, "install", "--target", tmp_path / "elsewhere", "torch")
    assert releases_in(tmp_path / "elsewhere") == ["torch-2.6.0"]
    system = "[build-system]\nrequires = ['numpy>=2']\nbuild-backend = 'backend'\nbackend-path = ['.']"
    write(system, "source/pyproject.toml")
    write("import numpy\nraise SystemExit('built with ' + numpy.version)", "source/backend.py")
    assert "built with 2.0.0" in run_pip(root, "install", tmp_path / "source").stderr


@pytest.mark.slow
@pytest.mark.toolchain
@pytest.mark.parametrize(("python", "newest"), [("3.6", "1.10.2"), ("3.11", "2.0.1")])
def test_in_a_real_installation(kiln, index, write, tmp_path, python, newest):
    for name, version in (("setuptools", "50.0"), ("good", "1.0"), ("torch", newest), ("torch", "2.6.0")):
        index.wheel(name, version)
    index.wheel("modern", "1.0", "torch>=2.6")
    target = (*CPU_ONLY[:2], f"--python={python}", "--arch=P100", "--driver=470.57.02")
    kiln.ok("install", "--requirements", write("good", "list.txt"), "--prefix=env", *target)
    root = tmp_path / "env/current"
    refused = subprocess.run([root / "env/bin/pip", "install", "modern"], capture_output=True, text=True)
    assert (refused.returncode, "--add" in refused.stderr) == (1, True), refused.stderr
    run_pip(root, "install", "torch")
    assert f"torch=={newest}" in run_pip(root, "freeze").stdout.split()

    code = "import os, sys; print(len(os.listdir(sys.argv[1])), 'optparse' in sys.modules)"
    marks = tmp_path / "env/jobs" / root.resolve().name
    assert subprocess.check_output([root / "env/bin/python", "-c", code, marks]).split() == [b"1", b"False"]
