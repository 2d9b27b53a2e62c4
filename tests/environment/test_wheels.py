"""`install` and `audit` judge a wheel alike. The libraries are real, from nvcc."""

import subprocess

import pytest
from support.cli import P100_ON_CENTOS7
from support.index import Index

pytestmark = pytest.mark.toolchain

TAG = "py3-none-manylinux2014_x86_64"


@pytest.fixture(scope="module")
def library_for(hello, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernels")
    (folder / "kernel.cu").write_text("__global__ void kernel(float* x) { *x = 1; }\n")

    def library_for(sm):
        library = folder / f"{sm}.so"
        if not library.exists():
            argv = [hello.tree / "cuda/bin/nvcc", "-ccbin", hello.tree / "bin/g++", "-shared", "-Xcompiler", "-fPIC"]
            argv += ["-cudart=none", f"-gencode=arch=compute_{sm},code=sm_{sm}", "kernel.cu", "-o", library]
            subprocess.run(argv, cwd=folder, check=True)
        return library.read_bytes()

    return library_for


@pytest.mark.parametrize(
    ("libraries", "runs"),
    [
        ({"libops.so": 80}, False),
        ({"libops_cuda118.so": 60, "libops_cuda124.so": 80}, True),
        ({"libops_cuda118.so": 80, "libops_cuda124.so": 80}, False),
    ],
)
def test_a_wheel_is_locked_only_if_audit_says_that_it_runs(
    kiln, server, monkeypatch, write, library_for, libraries, runs
):
    index = Index(server).use(monkeypatch)
    index.wheel("setuptools", "80.0")
    index.wheel("ops-cuda", "1.0", tag=TAG, files={f"ops/{name}": library_for(sm) for name, sm in libraries.items()})
    file = f"ops_cuda-1.0-{TAG}.whl"
    audited = kiln("audit", write(server.files[f"/files/{file}"], file), *P100_ON_CENTOS7)
    locked = kiln("lock", "--requirements", write("ops-cuda", "list.txt"), *P100_ON_CENTOS7)
    assert (audited.data["runs"] is not False, locked.status) == (runs, 0 if runs else 3), locked.data
