import os
import shutil
import subprocess
import uuid
from pathlib import Path

import pytest
from support.cli import FROM_CONDA, P100_ON_CENTOS7
from support.projects import CPU_ONLY, c_project, compiles, gated_project, tiny_project, wait_until
from support.slurm import program, running_slurm

from mlkiln.base.files import file_digest
from mlkiln.report.manifest import read_manifest

pytestmark = [
    pytest.mark.toolchain,
    pytest.mark.skipif(not (program("slurmctld") and program("slurmd")), reason="needs slurmctld and slurmd"),
]

NVIDIA_SMI_IN_A_JOB = """#!/bin/sh
[ -n "$SLURM_JOB_ID" ] || exit 9
case $1 in
  *compute_cap*) echo 'Field "compute_cap" is not a valid field to query.'; exit 2 ;;
  --query-gpu=*) echo '470.82.01, GPU-0ab, 00000000:30:00.0, 0x102D10DE, Tesla K80' ;;
esac
"""

GENERATED_HEADER = """
add_custom_command(OUTPUT made.h COMMAND bash -c "echo 'enum { MADE };' > made.h" VERBATIM)
target_sources(tiny PRIVATE made.h)
target_include_directories(tiny PRIVATE ${CMAKE_BINARY_DIR})
add_library(in_no_share EXCLUDE_FROM_ALL part0.cpp)
"""


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    with running_slurm(tmp_path_factory.mktemp("slurm")) as variables:
        yield variables


def ask(slurm, *argv):
    return subprocess.run(argv, env=os.environ | slurm, capture_output=True, text=True, check=True).stdout.split()


def test_hello_cuda_builds_in_a_job_and_its_gpu_checks_get_a_job_on_the_partition(kiln, slurm, hello):
    target = ("--partition", "pascal", "--driver", "550.54.15", "--glibc", "2.17", "--python", "3.11", *FROM_CONDA)
    flags = ("--recipe", "hello-cuda", "--slurm", "--sbatch", "--comment 'a $b \"c\"'", *target)
    answer = kiln("build", *flags, env=slurm | {"SBATCH_PARTITION": "cpu"})
    assert "(gpu.sh) is running" in answer.stderr
    # The node's GPU is only a label.
    assert (answer.status, "computes-on-the-gpu did not run" in answer.error) == (1, True)
    checks = {check.name: check.status for check in read_manifest(kiln.cwd / "dist/hello-cuda").checks}
    assert (checks["device-code"], checks["computes-on-the-gpu"]) == ("passed", "not-run")
    jobs = subprocess.run(["scontrol", "-o", "show", "jobs"], env=os.environ | slurm, capture_output=True, text=True)
    assert any("Partition=pascal" in job and 'Comment=a $b "c"' in job for job in jobs.stdout.splitlines())


def test_a_job_only_checks_a_wheel_that_the_login_node_has_taken(kiln, slurm, tmp_path):
    c_project(tmp_path / "a", expects=1)
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    flags = ("--slurm", "--wheelhouse=lab", "--build-partition=cpu")
    first = kiln.build("--recipe=a/tiny.yaml", *flags, "--out=one", target=CPU_ONLY, env=slurm)
    taken = kiln.build("--recipe=b/tiny.yaml", *flags, "--out=two", target=CPU_ONLY, env=slurm)
    assert ("Submitted job" in taken.stderr, "Compiling" in taken.stderr) == (True, False)
    assert (taken.wheel.read_bytes(), taken.checks["value"]) == (first.wheel.read_bytes(), "passed")


@pytest.mark.slow
def test_hello_cuda_on_two_nodes_survives_a_killed_job_and_gives_the_same_wheel(kiln, slurm):
    recipe = ("--recipe", "hello-cuda", "--arch", "6.1")  # a tree that no other test reads
    command = (*recipe, "--slurm", "--nodes", "2")
    started = kiln.ok("build", *command, "--rebuild", "--detach", *P100_ON_CENTOS7, *FROM_CONDA, env=slurm).data
    log = Path(started["scripts"], "log")
    wait_until(lambda: "Configuring" in log.read_text())
    ask(slurm, "scancel", Path(started["scripts"], "attempts").read_text().split()[0])
    built = kiln.build(*command, env=slurm)
    assert (log.read_text().count("(prepare.sh) is running"), log.read_text().count("is compiling on")) == (2, 2)
    alone = kiln.build(*recipe, "--rebuild", "--no-cache", "--out", "alone")
    assert file_digest(built.wheel) == file_digest(alone.wheel)


def test_two_nodes_share_the_compiling_and_give_the_same_wheel(kiln, slurm, tmp_path):
    unique = uuid.uuid4().hex
    files = {f"part{n}.cpp": f'#include "made.h"\nint part{n}_{unique} = MADE;\n' for n in range(4)}
    command = ("--recipe", tiny_project(tmp_path, files=files, cmake=GENERATED_HEADER))
    spread = kiln.build(*command, "--slurm", "--nodes", "2", target=CPU_ONLY, env=slurm)
    assert [len(path.read_text().splitlines()) for path in spread.tree.glob("shares/*.tsv")] == [2, 2]
    assert [cache for _, cache in compiles(spread.tree)] == ["hit"] * 4

    alone = kiln.build(*command, "--rebuild", "--no-cache", "--out", "alone", target=CPU_ONLY)
    assert file_digest(spread.wheel) == file_digest(alone.wheel)
    assert (spread.out / "build.log").read_text() == (alone.out / "build.log").read_text()


@pytest.mark.slow
def test_a_required_recipe_is_built_in_the_same_job_or_taken_from_a_finished_build(kiln, slurm, tmp_path):
    tiny_project(tmp_path, name="below", wheel={"files": {"below": "{{ paths.install }}/tiny"}})
    command = ("--recipe", tiny_project(tmp_path, name="above", require="below"), "--slurm")
    assert "as --against" in kiln("build", *command, "--nodes=2", *CPU_ONLY, env=slurm).error
    both = kiln.build(*command, target=CPU_ONLY, env=slurm)
    flags = ("--nodes=2", "--rebuild", "--against", both.out / "required", "--out=spread")
    assert file_digest(kiln.build(*command, *flags, target=(), env=slurm).wheel) == file_digest(both.wheel)


def test_a_failed_share_costs_only_time(kiln, slurm, tmp_path):
    dies_in_a_share = 'case $MLKILN_LAUNCH_RECORDS in */shares/*) exit 1 ;; esac\nexec "$@"\n'
    cmake = "target_compile_options(tiny PRIVATE -wrapper bash,${CMAKE_SOURCE_DIR}/dies.sh)"
    files = {"one.cpp": f"int one_{uuid.uuid4().hex};\n", "dies.sh": dies_in_a_share}
    recipe = tiny_project(tmp_path, files=files, cmake=cmake)
    built = kiln.build("--recipe", recipe, "--slurm", "--nodes", "2", target=CPU_ONLY, env=slurm)
    assert (built.tree / "shares/0.tsv").read_text().split("\t")[3] == "1"
    assert built.wheel.exists()


def test_a_killed_job_is_followed_by_a_new_one_and_the_same_command_reattaches(kiln, slurm, tmp_path):
    command = ("--recipe", gated_project(tmp_path), "--slurm")
    started = kiln.ok("build", *command, "--detach", *CPU_ONLY, env=slurm).data
    wait_until((tmp_path / "waiting").exists)
    (tmp_path / "waiting").unlink()
    attempts = Path(started["scripts"], "attempts")
    ask(slurm, "scancel", attempts.read_text().strip())
    wait_until((tmp_path / "waiting").exists)

    follower = kiln.start("build", *command, *CPU_ONLY, env=slurm)
    assert any("already under way" in line for line in follower.stderr)
    (tmp_path / "hold").unlink()
    assert "pip install" in follower.communicate()[0]
    assert len(attempts.read_text().split()) == 2


def test_cancel_stops_the_job_and_its_successor(kiln, slurm, tmp_path):
    command = ("build", "--recipe", gated_project(tmp_path), "--slurm", *CPU_ONLY)
    started = kiln.ok(*command, "--detach", env=slurm).data
    wait_until((tmp_path / "waiting").exists)
    kiln.ok(*command, "--cancel", env=slurm)
    wait_until(lambda: not ask(slurm, "squeue", "-h", f"--name={started['job_name']}"))
    assert len(Path(started["scripts"], "attempts").read_text().split()) == 1


def test_a_matrix_of_jobs_reports_each_build_and_does_not_retry_a_real_failure(kiln, slurm, tmp_path):
    good, bad = tiny_project(tmp_path, name="good"), tiny_project(tmp_path, name="bad", files={"bad.cpp": "oops"})
    answer = kiln("build", "--recipe", bad, "--recipe", good, "--slurm", *CPU_ONLY, env=slurm)
    assert answer.status == 1
    failed, passed = answer.data["builds"]
    assert "'oops' does not name a type" in failed["error"]["message"]
    assert Path(passed["wheel"]).parent == tmp_path / "dist/good"
    assert answer.stderr.count("(build.sh) is running") == 2


def test_a_partition_gives_the_gpus_or_says_how_to_find_them(mlkiln, slurm):
    plan = ("plan", "--recipe", "hello-cuda", "--partition")
    assert mlkiln.ok(*plan, "pascal", env=slurm).data["sms"] == ["6.0"]
    unlabelled, misspelt = mlkiln(*plan, "unlabelled", env=slurm), mlkiln(*plan, "pascall", env=slurm)
    assert (unlabelled.status, misspelt.status) == (2, 2)
    assert "detect --slurm --partition unlabelled" in unlabelled.error
    assert "Did you mean pascal" in misspelt.error


def test_detect_in_a_job_settles_an_unlabelled_partition(mlkiln, slurm, tmp_path):
    """The job is real; its nvidia-smi is a stand-in."""
    smi = tmp_path / "bin/nvidia-smi"
    smi.parent.mkdir()
    smi.write_text(NVIDIA_SMI_IN_A_JOB)
    smi.chmod(0o755)
    env = slurm | {"PATH": f"{smi.parent}:{os.environ['PATH']}"}
    assert mlkiln.ok("detect", "--slurm", "--partition", "unlabelled", env=env).data["driver"] == "470.82.01"
    plan = mlkiln.ok("plan", "--recipe", "hello-cuda", "--partition", "unlabelled", env=env).data
    assert (plan["sms"], plan["cuda"]["version"], plan["cpu"]) == (["3.7"], "11.4", "x86_64")


@pytest.mark.slow
def test_what_a_job_finds_lacking_is_fetched_for_the_next(kiln, slurm, write):
    write("import six", "paper/paper.py")
    setup = "from setuptools import setup\nsetup(name='paper', py_modules=['paper'], install_requires=['s' + 'ix'])"
    built = kiln.build("--package", write(setup, "paper/setup.py").parent, "--slurm", target=CPU_ONLY, env=slurm)
    assert (built.checks["imports-on-its-own"], built.stderr.count("Submitted job")) == ("passed", 2)
