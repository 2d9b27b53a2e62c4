"""mpi4py and its MPI, both real."""

import pytest
from support.projects import CPU_ONLY

pytestmark = [pytest.mark.toolchain, pytest.mark.slow]

SUM = "from mpi4py import MPI; w = MPI.COMM_WORLD; total = w.allreduce(w.rank + 1); w.rank or print(total)"


@pytest.mark.parametrize(
    ("file", "text"),
    [("list.txt", "mpi4py==3.0.3"), ("list.txt", "mpi4py==3.1.6"), ("list.yml", "dependencies: [mpich, mpi4py=4.1]")],
)
def test_two_processes_add_their_ranks(file, text, kiln, glibc217, write, tmp_path):
    done = kiln.ok("install", "--requirements", write(text, file), "--prefix=env", *CPU_ONLY).data
    assert {check["name"]: check["status"] for check in done["checks"]}["starts-mpi"] == "passed"
    script = f'. env/activate; mpiexec -launcher fork -hosts 127.0.0.1 -n 2 python -c "{SUM}"'
    assert glibc217.run("sh", "-c", script, cwd=tmp_path, network=True).stdout == "3\n"


def test_the_wheel_finds_condas_open_mpi(kiln, write):
    listing = write("dependencies: [openmpi, mpi4py=4.1]", "list.yml")
    done = kiln.ok("install", "--requirements", listing, "--prefix=env", *CPU_ONLY).data
    assert {check["name"]: check["status"] for check in done["checks"]}["starts-mpi"] == "passed"


def test_the_wheel_alone_is_said_to_need_an_mpi(kiln, write):
    done = kiln.ok("lock", "--requirements", write("mpi4py==4.1.2", "list.txt"), "--out=lock", *CPU_ONLY)
    assert "mpi4py needs an MPI" in done.stderr
