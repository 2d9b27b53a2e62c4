"""Real processes in real environments. Another node's job is only the file that it would leave, apart from Slurm's."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.installations import lock_for, make_version
from support.projects import CPU_ONLY, c_project
from support.slurm import running_slurm

from mlkiln.base.errors import BadInput, StepFailed
from mlkiln.base.files import link
from mlkiln.install import jobs
from mlkiln.install.versions import list_versions, remove_versions, use_version

RELEASE_2 = Path(__file__).parents[1] / "stored/release-2/installation"
NOBODY = 65534


@pytest.fixture
def prefix(tmp_path, monkeypatch):
    monkeypatch.delenv("SLURM_JOB_ID", raising=False)
    for name, releases in (("v1", ["six-1.0", "gone-1.0"]), ("v2", ["six-2.0"])):
        jobs.watch_jobs(make_version(tmp_path / "env", name, lock_for(), *releases))
    return tmp_path / "env"


@contextmanager
def job(python, **options):
    argv = [python, "-c", "print(flush=True); input()"]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options) as child:
        try:
            assert child.stdout.readline() == b"\n"
            yield child
        finally:
            child.kill()


def ids(prefix):
    return sorted(path.name for path in prefix.glob("versions/v*"))


def test_list_go_back_and_remove(prefix, mlkiln):
    old, new = mlkiln.ok("versions", "--prefix=env").data["versions"]
    assert (old["id"], old["state"], new["state"]) == ("v1", "earlier", "current")
    assert old["changes"] == {"gone": {"here": "1.0", "current": None}, "six": {"here": "1.0", "current": "2.0"}}
    said, _ = mlkiln.start("versions", "--prefix=env", "--use=v1", "--remove=old").communicate()
    assert "Removed v2" in said
    used = subprocess.check_output(["sh", "-c", ". env/activate; command -v python"], cwd=prefix.parent, text=True)
    assert (used.strip(), ids(prefix)) == (f"{prefix}/versions/v1/env/bin/python", ["v1"])


def test_a_file_that_another_version_shares_frees_nothing(prefix):
    before = list_versions(prefix)[0].frees
    for name in ("own", "shared"):
        (prefix / "versions/v1" / name).write_bytes(os.urandom(10**6))
    os.link(prefix / "versions/v1/own", prefix / "versions/v1/own-too")
    os.link(prefix / "versions/v1/shared", prefix / "versions/v2/shared")
    assert list_versions(prefix)[0].frees - before == pytest.approx(10**6, rel=0.05)


def test_what_is_refused(prefix):
    link(prefix / "failed", "versions/v1")
    (prefix / "versions/vhalf").mkdir()
    for name, said in (("v1", "failed its checks"), ("vhalf", "cut short"), ("../current", "no version")):
        with pytest.raises(BadInput, match=said):
            use_version(prefix, name)
    with pytest.raises(BadInput, match="is the current version"):
        remove_versions(prefix, ["v2"], force=True)
    remove_versions(prefix, ["old"])
    assert (ids(prefix), (prefix / "failed").is_symlink()) == (["v2"], False)


def test_a_running_job_keeps_its_version_and_a_killed_one_does_not(prefix):
    with job(prefix / "current/env/bin/python") as child:
        use_version(prefix, "v1")
        assert f"process {child.pid}" in remove_versions(prefix, ["old"], force=True).kept["v2"]
        with pytest.raises(StepFailed, match="v2 is kept"):
            remove_versions(prefix, ["v2"])
    assert list(remove_versions(prefix, ["old"]).freed) == ["v2"]


def test_a_job_that_can_leave_no_file_is_seen_by_its_lock(prefix):
    shutil.rmtree(prefix / "jobs/v2")
    with job(prefix / "current/env/bin/python"):
        use_version(prefix, "v1")
        assert "another node or user" in remove_versions(prefix, ["old"]).kept["v2"]


def test_a_job_of_another_node_without_flock(prefix):
    (prefix / "jobs/v1/node17,4242,,").touch()
    assert "process 4242 on node17" in remove_versions(prefix, ["old"]).kept["v1"]
    assert list(remove_versions(prefix, ["old"], force=True).freed) == ["v1"]


def test_python_leaves_nothing_behind_and_starts_without_the_folder(prefix):
    argv = [prefix / "current/env/bin/python", "-Werror", "-c", "import os; os.fork() and os.wait()"]
    assert subprocess.run(argv, capture_output=True, check=True).stderr == b""
    assert list(prefix.glob("jobs/v2/*")) == []
    shutil.rmtree(prefix / "jobs")
    assert subprocess.run(argv, capture_output=True, check=True).stderr == b""


def test_a_version_of_an_earlier_release(tmp_path):
    prefix = shutil.copytree(RELEASE_2, tmp_path / "env", symlinks=True)
    (stored,) = ids(prefix)
    old = make_version(prefix, "vold", lock_for())
    make_version(prefix, "vnew", lock_for())
    with job(old / "env/bin/python"):
        removal = remove_versions(prefix, ["old"], force=True)
    assert (list(removal.freed), list(removal.kept)) == ([stored], ["vold"])


@pytest.mark.slow
def test_a_slurm_job_on_another_node(prefix, tmp_path, monkeypatch):
    (tmp_path / "slurm").mkdir()
    with running_slurm(tmp_path / "slurm") as variables:
        monkeypatch.setenv("SLURM_CONF", variables["SLURM_CONF"])
        script = f"exec {prefix}/current/env/bin/python -c 'import time; time.sleep(100)'"
        submit = ["sbatch", "--parsable", "-p", "cpu", "-o", "/dev/null", "--wrap", script]
        number = subprocess.check_output(submit, text=True).strip()
        deadline = time.monotonic() + 60
        while not list(prefix.glob("jobs/v2/*")) and time.monotonic() < deadline:
            time.sleep(0.2)
        use_version(prefix, "v1")
        # All nodes are this machine, so the mark is given another's name, and the lock is hidden as a local one is.
        (mark,) = prefix.glob("jobs/v2/*")
        mark.rename(mark.with_name("node17," + mark.name.partition(",")[2]))
        (prefix / "jobs/v2.lock").unlink()
        assert f"Slurm's job {number}" in remove_versions(prefix, ["old"], force=True).kept["v2"]
        subprocess.run(["scancel", number], check=True)
        while subprocess.check_output(["squeue", "-h"]) and time.monotonic() < deadline:
            time.sleep(0.2)
        assert list(remove_versions(prefix, ["old"]).freed) == ["v2"]


@pytest.mark.slow
@pytest.mark.toolchain
@pytest.mark.skipif(os.getuid() != 0, reason="Only root can start a process as a second user.")
def test_builds_and_a_second_user(kiln, tmp_path):
    with tempfile.TemporaryDirectory() as folder:  # pytest's own are private
        Path(folder).chmod(0o755)
        prefix = Path(folder, "env")

        def install(version):
            built = kiln.build("--recipe", c_project(tmp_path, version=version), target=CPU_ONLY)
            return Path(kiln.ok("install", "--build", built.out, "--prefix", prefix).data["python"]).parents[2]

        first = install("1")
        with job(prefix / "current/env/bin/python", user=NOBODY, group=NOBODY, extra_groups=[], cwd=folder):
            install("2")
            assert list(prefix.glob("jobs/*/*")) == []
            assert jobs._is_locked(prefix / f"jobs/{first.name}.lock")  # root sees the process too, as others cannot
            assert "It is used by" in kiln("versions", "--prefix", prefix, "--remove", first.name).error
        assert "A module" in kiln.ok("versions", "--prefix", prefix, "--remove=old").data["kept"][first.name]
        kiln.ok("versions", "--prefix", prefix, "--remove", first.name)
        assert sorted(path.name for path in prefix.glob("modulefiles/tiny/*")) == ["2", "2.lua"]
        exported = kiln.ok("export", "--prefix", prefix, "--out=list.txt").data
        assert "tiny 2, which was built here" in " ".join(exported["not_held"])
