"""What sites and users' habits do to Slurm. The controller is real; no job runs."""

import errno
import fcntl
import json
import os
import subprocess
import threading

import pytest
from support.slurm import program, running_slurm

from mlkiln.base.errors import BadInput
from mlkiln.base.exclusive import exclusive
from mlkiln.base.paths import Home
from mlkiln.machine import slurm
from mlkiln.recipe.model import Estimate
from mlkiln.slurm import jobs as slurm_jobs
from mlkiln.slurm.requests import build_request, gpu_checks_request
from mlkiln.slurm.scripts import Jobs

needs_slurm = pytest.mark.skipif(not program("slurmctld"), reason="needs slurmctld")

SITE = """
NodeName=unsized NodeAddr=127.0.0.1 Port=1 CPUs=8 RealMemory=1 State=CLOUD
NodeName=reserving NodeAddr=127.0.0.1 Port=2 CPUs=16 RealMemory=8000 MemSpecLimit=3000 State=CLOUD
PrivateData=cloud
PartitionName=unsized Nodes=unsized
PartitionName=capped Nodes=reserving MaxCPUsPerNode=4
PartitionName=secret Nodes=n1 Hidden=YES
"""
LARGE = Estimate(largest_job_gb=6, typical_job_gb=1, cpu_minutes=600)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running_slurm(tmp_path_factory.mktemp("slurm"), more=SITE) as variables:
        yield variables


@pytest.fixture
def site(cluster, monkeypatch):
    monkeypatch.setenv("SLURM_CONF", cluster["SLURM_CONF"])


def sizes(partition, *options):
    request = build_request(LARGE, partition, options, jobs=None, nodes=1)
    return [option for option in request if option.startswith(("--mem", "--cpus"))]


@needs_slurm
def test_the_request_fits_the_site(site, monkeypatch):
    assert sizes("capped") == ["--cpus-per-task=4", "--mem=5000M"]
    assert sizes("unsized") == ["--cpus-per-task=8"]
    assert sizes("cpu", "--mem-per-cpu=1G") == ["--cpus-per-task=1", "--mem-per-cpu=1G"]
    monkeypatch.setenv("SBATCH_PARTITION", "capped")
    monkeypatch.setenv("SBATCH_MEM_PER_CPU", "100")
    assert sizes(None) == ["--cpus-per-task=4"]


@needs_slurm
def test_the_gpu_job_is_asked_about_first_and_its_gres_can_be_replaced(site):
    assert "--gres=gpu:1" in gpu_checks_request(1, "pascal", ["-pcpu"], [])
    assert "--gres=gpu:1" not in gpu_checks_request(1, "pascal", [], ["--gres=gpu:p100:1"])
    with pytest.raises(BadInput, match="would refuse the job for the GPU checks"):
        gpu_checks_request(1, "pascal", [], ["--constraint=h100"])


@needs_slurm
def test_no_variable_moves_hides_or_renames_a_job(site, monkeypatch, write, tmp_path):
    habits = {"SBATCH_PARTITION": "cpu", "SBATCH_JOB_NAME": "mine", "SBATCH_ARRAY_INX": "0-3"}
    habits |= {"SQUEUE_PARTITION": "cpu", "SQUEUE_STATES": "all", "SLURM_JOB_ID": "7", "SLURM_MEM_PER_CPU": "1"}
    for name, value in habits.items():
        monkeypatch.setenv(name, value)
    jobs = Jobs("held", tmp_path, tmp_path, tmp_path, (), (), ("--partition=secret", "--hold", "--mem=9M"), None, 1)
    number = slurm.submit(jobs.options("build.sh"), write("#!/bin/sh\n", "build.sh"))
    assert [line.split()[:2] for line in slurm.queued("held")] == [[number, "PENDING"]]
    assert "Partition=secret" in slurm.slurm("scontrol", "-a", "show", "job", number)
    slurm.cancel("held")
    assert slurm.queued("held") == []


def test_a_gpu_job_that_is_refused_hours_in_fails_the_build(tmp_path, write):
    """sbatch is a stand-in here."""
    write('#!/bin/sh\nenv >submitted\ncase "$*" in *gpu.sh) exit 1 ;; esac\n', "bin/sbatch").chmod(0o755)
    jobs = Jobs("name", tmp_path, tmp_path, tmp_path, ("true",), ("true",), (), ("--gres=gpu:1",), 1)
    env = {"PATH": f"{tmp_path}/bin:{os.defpath}", "SLURM_JOB_ID": "7", "SLURM_MEM_PER_CPU": "1", "SLURM_CONF": "c"}
    subprocess.run(["sh", "-c", jobs.scripts()["build.sh"]], cwd=tmp_path, env=env, check=True)
    assert [line for line in (tmp_path / "submitted").read_text().split() if "SLURM" in line] == ["SLURM_CONF=c"]
    (tmp_path / "log").touch()
    with pytest.raises(slurm_jobs.StepFailed, match=r"refused the job gpu\.sh"):
        slurm_jobs.follow(jobs)


def test_a_status_that_shows_late_is_waited_for(tmp_path, write, monkeypatch):
    """As on NFS. The empty queue is a stand-in."""
    monkeypatch.setattr(slurm, "queued", lambda name: [])
    write("", "log")
    write(json.dumps({"out": "out", "wheel": None, "checks": []}), "result.json")
    threading.Timer(1, lambda: write("0", "status.new").rename(tmp_path / "status")).start()
    assert slurm_jobs.follow(Jobs("name", tmp_path, tmp_path, tmp_path, (), (), (), None, 1)).out.name == "out"


def test_a_file_system_that_answers_flock_with_524(tmp_path, monkeypatch):
    def refuse(*arguments):
        raise OSError(524, errno.errorcode.get(524, "Unknown error 524"))

    monkeypatch.setattr(fcntl, "flock", refuse)
    with exclusive(Home(tmp_path), "tree"):
        assert (tmp_path / "locks/tree.lease").is_symlink()
