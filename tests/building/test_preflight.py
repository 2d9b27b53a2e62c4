import os

import pytest
from support.projects import CPU_ONLY, tiny_project

from mlkiln.machine.disk import free_bytes


@pytest.mark.parametrize("name", ["my home", "hjemmé", "a;b"])
def test_a_home_that_nvcc_cannot_take_is_refused_up_front(mlkiln, tmp_path, name):
    answer = mlkiln("build", "--recipe", "hello-cuda", "--arch", "6.0", env={"MLKILN_HOME": str(tmp_path / name)})
    assert answer.status == 2
    assert "nvcc" in answer.error
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize(("estimate", "words"), [({"disk_gb": 1e7}, "scratch"), ({"largest_job_gb": 1e7}, "memory")])
def test_too_little_disk_or_memory_stops_the_build_before_any_download(mlkiln, tmp_path, estimate, words):
    answer = mlkiln("build", "--recipe", tiny_project(tmp_path, estimate=estimate), *CPU_ONLY)
    assert answer.status == 1
    assert words in answer.error
    assert not (mlkiln.home / "downloads").exists()


@pytest.mark.parametrize(
    ("program", "output"),
    [
        (
            "quota",
            "Disk quotas for user a (uid 1):\n Filesystem blocks quota limit grace\n /home 9000* 8000 9005 6days 1 0 0",
        ),
        ("lfs", "/lustre/a/long/mount/point\n   9000   8000   9005   -   1   0   0   -"),
    ],
)
def test_a_quota_counts_as_the_free_space(tmp_path, monkeypatch, program, output):
    """The quota programs are stand-ins: setting a real quota needs a file system made for it."""
    (tmp_path / program).write_text(f"#!/bin/sh\necho '{output}'\n")
    (tmp_path / program).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert free_bytes(tmp_path) == 5 * 1024


def test_an_unknown_stage_names_the_nearest(mlkiln):
    answer = mlkiln("build", "--recipe", "hello-cuda", "--until", "config")
    assert answer.status == 2
    assert "Did you mean configure" in answer.error


@pytest.mark.parametrize("jobs", ["0", "many", "1.5"])
def test_jobs_must_be_a_positive_number(mlkiln, jobs):
    answer = mlkiln("build", "--recipe", "hello-cuda", "--jobs", jobs)
    assert answer.status == 2
    assert "--jobs" in answer.error
