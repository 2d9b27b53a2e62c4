"""Builds on a disk that really is full, and under a real memory limit."""

import json
import os
import resource
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from support.projects import CPU_ONLY, tiny_project

from mlkiln.base.files import file_digest
from mlkiln.machine.limits import usable_cores

pytestmark = pytest.mark.toolchain

FILES = {"one.cpp": "#include <string>\nstd::string one(int n) { return std::to_string(n); }\n"}


@contextmanager
def small_disk(folder):
    """Yields a function that runs a command where `folder` is a file system of the given size. No root is needed."""
    if not (shutil.which("nsenter") and subprocess.run(["unshare", "-Urm", "true"]).returncode == 0):
        pytest.skip("needs util-linux and user namespaces")
    folder.mkdir(exist_ok=True, parents=True)
    keep_open = ["unshare", "-Urm", "sh", "-c", 'mount -t tmpfs small "$0" && echo && read line', folder]
    with subprocess.Popen(keep_open, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()

        def run(kilobytes, *argv, **options):
            inside = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]
            subprocess.run([*inside, "mount", "-o", f"remount,size={kilobytes}k", folder], check=True)
            return subprocess.run([*inside, *map(str, argv)], capture_output=True, text=True, **options)

        yield run


def build_as_the_disk_grows(kiln, tmp_path, folder, sizes):
    """Every attempt but the last must name the cause, and the last must give the wheel of an untroubled build."""
    command = ("--recipe", tiny_project(tmp_path, name="cramped", files=FILES), "--no-cache")
    expected = file_digest(kiln.build(*command, "--out=roomy", target=CPU_ONLY).wheel)
    out, env = tmp_path / "out", os.environ | {"MLKILN_HOME": str(kiln.home)}
    build = (sys.executable, "-m", "mlkiln", "build", *command, *CPU_ONLY, "--out", out, "--rebuild", "--json")
    with small_disk(folder) as run:
        for attempt, size in enumerate(sizes):
            done = run(size, *(word for word in build if not (attempt and word == "--rebuild")), env=env)
            if done.returncode == 0:
                break
            assert "Traceback" not in done.stderr, done.stderr
            assert "No space left" in done.stdout, (size, done.stderr)
            assert run(size, "find", out, "-maxdepth", "1", "-name", "*.whl").stdout == ""
        assert (done.returncode, attempt > 0) == (0, True), done.stderr
        assert run(size, "sha256sum", json.loads(done.stdout)["wheel"]).stdout.split()[0] == expected


def test_a_build_tree_on_a_full_disk(kiln, tmp_path):
    build_as_the_disk_grows(kiln, tmp_path, kiln.home / "builds", [160, 2000, 50_000])


@pytest.mark.slow
def test_a_build_tree_that_fills_its_disk_in_every_stage(kiln, tmp_path):
    build_as_the_disk_grows(kiln, tmp_path, kiln.home / "builds", [int(8 * 1.35**step) for step in range(32)])


@pytest.mark.slow
def test_an_output_folder_on_a_full_disk(kiln, tmp_path):
    build_as_the_disk_grows(kiln, tmp_path, tmp_path / "out", [8, 400, 50_000])


@pytest.mark.slow
def test_a_toolchain_on_a_full_disk(kiln, tmp_path):
    build_as_the_disk_grows(kiln, tmp_path, kiln.home / "prefixes", [50_000, 900_000, 4_000_000])


def under_ulimit(kiln, gigabytes, *args):
    limit = int(gigabytes * 1e9)
    child = kiln.start(
        "build", *args, *CPU_ONLY, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit,) * 2)
    )
    return child.communicate()[1], child.returncode


def test_ulimit_limits_each_job_and_not_their_sum(kiln, tmp_path):
    recipe = tiny_project(tmp_path, name="limited", estimate={"largest_job_gb": 1.5, "typical_job_gb": 1})
    kiln.build("--recipe", recipe, "--until=configure", "--rebuild", target=CPU_ONLY)
    (kiln.home / "history/limited.tsv").unlink(missing_ok=True)
    stderr, status = under_ulimit(kiln, 1, "--recipe", recipe)
    assert (status, "may use 1.0 GB" in stderr) == (1, True)
    stderr, status = under_ulimit(kiln, 2, "--recipe", recipe, "--until=compile")
    assert (status, f"Running {min(2, usable_cores())} job" in stderr) == (0, True)


def test_a_file_that_cannot_fit_under_ulimit_fails_for_that_reason(kiln, tmp_path):
    files = {
        "greedy.cpp": "constexpr auto all = [] { struct { long n[9000][9000]; } all{}; for (auto& row : all.n) "
        "for (auto& n : row) n = 1; return all; }();\n"
    }
    cmake = "target_compile_options(tiny PRIVATE -std=c++17 -fconstexpr-ops-limit=9000000000)"
    recipe = tiny_project(tmp_path, name="greedy", files=files, cmake=cmake, estimate={"largest_job_gb": 0.2})
    kiln.build("--recipe", recipe, "--until=configure", target=CPU_ONLY)
    stderr, status = under_ulimit(kiln, 0.3, "--recipe", recipe, "--jobs=2")
    assert status == 1
    assert "carrying on with fewer jobs" in stderr
    assert "Cause (out-of-memory" in stderr


@pytest.mark.slow
def test_a_disk_that_fills_while_cmake_writes_its_files(kiln, tmp_path):
    build_as_the_disk_grows(kiln, tmp_path, kiln.home / "builds", [*range(120, 520, 8), 50_000])
